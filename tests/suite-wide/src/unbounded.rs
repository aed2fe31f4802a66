//! `Int`, the unbounded integer of specifications.

use kani::{any, assume};
use refute::Int;

#[kani::proof]
fn proved_three_wide_factors_associate() {
    let (a, b, c): (u128, u128, u128) = any();
    assert_eq!(Int::from(a) * b * c, a * (Int::from(b) * c));
    assert!(Int::from(a) * b * c <= Int::from(u128::MAX).pow(3));
}

#[kani::proof]
fn refuted_three_wide_factors_fit_two() {
    let (a, b, c): (u128, u128, u128) = any();
    assert!(Int::from(a) * b * c <= Int::from(u128::MAX).pow(2));
}

#[kani::proof]
fn proved_division_undoes_multiplication() {
    let (a, b): (Int, Int) = any();
    assume(b != 0);
    assert_eq!(a * b / b, a);
    assert_eq!(a / b * b + a % b, a);
}

#[kani::proof]
fn proved_division_drops_a_small_addend() {
    let (a, b, c): (u128, u128, u128) = any();
    assume(c < b);
    assert_eq!((Int::from(a) * b + c) / b, a);
}

#[kani::proof]
fn refuted_division_by_zero() {
    let _ = Int::ONE / (any::<Int>() - 77);
}

#[kani::proof]
fn proved_euclidean_remainder_is_natural() {
    let (a, b): (Int, Int) = any();
    assume(b != 0);
    assert!(a.rem_euclid(b) >= 0 && a.rem_euclid(b) < b.abs());
    assert_eq!(a.div_euclid(b) * b + a.rem_euclid(b), a);
}

#[kani::proof]
fn refuted_truncating_remainder_is_natural() {
    assert!(any::<Int>() % 1000 > -999);
}

#[kani::proof]
fn proved_machine_arithmetic_meets_its_specification() {
    let (amount, price, scale): (u64, u64, u64) = any();
    assume(scale > 0);
    let result = u64::try_from(u128::from(amount) * u128::from(price) / u128::from(scale));
    assert_eq!(result.ok(), (Int::from(amount) * price / scale).to());
}

#[kani::proof]
fn proved_checked_sum_is_the_exact_one() {
    let (a, b): (i64, i64) = any();
    assert_eq!(a.checked_add(b), i64::try_from(Int::from(a) + b).ok());
}

#[kani::proof]
fn refuted_wrapping_product_is_the_exact_one() {
    let (a, b): (u64, u64) = any();
    assert_eq!(Int::from(a) * b, a.wrapping_mul(b));
}

#[kani::proof]
fn proved_bit_tricks_meet_their_specification() {
    let (a, b): (u8, u8) = any();
    assert_eq!((Int::from(a) + b) / 2, (a & b) + ((a ^ b) >> 1));
}

#[kani::proof]
fn proved_sign_and_magnitude() {
    let (a, b): (Int, Int) = any();
    assert_eq!(a.signum() * a.abs(), a);
    assert_eq!(a.min(b) + a.max(b), a + b);
    assert_eq!(a.cmp(&b), (-b).cmp(&-a));
}

/// False of the integers, but of none that a run can draw.
#[kani::proof]
fn bounded_every_integer_fits_a_machine_type() {
    assert!(any::<Int>().to::<i128>().is_some());
}

#[kani::proof]
fn refuted_least_drawable_integer() {
    let a: Int = any();
    assert!(a.abs() <= i128::MAX);
}

#[kani::proof]
fn vacuous_integer_between_neighbours() {
    let (a, b): (Int, Int) = any();
    assume(a < b && b < a + 1);
}

#[kani::proof]
fn proved_integers_survive_memory() {
    let mut items: Vec<Int> = any::<[Int; 3]>().into();
    let total: Int = items.iter().sum();
    let (from, to): (usize, usize) = any();
    assume(from < 3 && to < 3);
    items.swap(from, to);
    items[to] += u128::MAX;
    let removed = items.remove(from);
    assert_eq!(items.into_iter().sum::<Int>() + removed - total, u128::MAX);
}

#[kani::proof]
fn proved_sorted_integers_ascend() {
    let mut items: [Int; 3] = any();
    items.sort();
    assert!(items[0] <= items[2]);
}

#[derive(kani::Arbitrary)]
enum Amount {
    Exact(Int),
    Parts([u16; 7]),
    Word(u64),
}

fn total(amounts: &[Amount]) -> Int {
    let size = |amount: &Amount| match amount {
        Amount::Exact(value) => value.abs(),
        Amount::Parts(parts) => Int::from(parts[4]),
        Amount::Word(word) => Int::from(word),
    };
    amounts.iter().map(size).sum()
}

#[kani::proof]
fn proved_integers_share_bytes_with_other_variants() {
    assert!(total(&any::<[Amount; 4]>()) >= 0);
}

#[kani::proof]
fn refuted_integers_share_bytes_with_other_variants() {
    assert!(total(&any::<[Amount; 4]>()) != Int::from(u64::MAX) * 1000 + 7);
}

#[kani::proof]
fn proved_large_constants_are_exact() {
    assert_eq!((1..=35).product::<Int>().to_string(), "10333147966386144929666651337523200000000");
}

#[kani::proof]
fn unproved_integer_forged_from_a_word() {
    let forged: Int = unsafe { std::mem::transmute(any::<i64>()) };
    assert!(forged == 0);
}

/// The facade's operators must not make this ambiguous.
#[kani::proof]
fn refuted_primitives_still_infer_their_operands() {
    assert!(any::<u8>() == any());
}

#[kani::proof]
fn proved_set_of_integers() {
    let (a, b): (Int, Int) = any();
    let set = std::collections::BTreeSet::from([a, b, a + 0]);
    assert_eq!(set.len() == 1, a == b);
}

#[kani::proof]
fn proved_recursive_specification() {
    fn triangle(n: Int) -> Int {
        if n <= 0 {
            Int::ZERO
        } else {
            n + triangle(n - 1)
        }
    }
    let n: Int = any();
    assume(n >= 0 && n < 10);
    assert_eq!(2 * triangle(n), n * (n + 1));
}
