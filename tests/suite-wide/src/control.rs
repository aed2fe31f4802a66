//! Closures, recursion, destructors, and effects that must not be lost where branches rejoin.
use std::cell::RefCell;

#[kani::proof]
fn proved_closure_keeps_its_state() {
    let steps: [u8; 4] = kani::any();
    let mut total = 0u16;
    let mut add = |step: u8| {
        total += u16::from(step);
        total
    };
    assert!(steps.map(&mut add).is_sorted());
}

#[kani::proof]
fn refuted_composed_closures_overflow() {
    fn then(first: impl Fn(u32) -> u32 + 'static, add: u32) -> Box<dyn Fn(u32) -> u32> {
        Box::new(move |x| first(x) + add)
    }
    let _ = then(then(|x| x / 2, 1 << 30), 1 << 30 | 1)(kani::any());
}

#[kani::proof]
fn proved_recursive_gcd_divides_both() {
    fn gcd(a: u8, b: u8) -> u8 {
        if b == 0 {
            a
        } else {
            gcd(b, a % b)
        }
    }
    let (a, b): (u8, u8) = kani::any();
    kani::assume((1..32).contains(&a) && b < 32);
    let divisor = gcd(a, b);
    assert!(a % divisor == 0 && b % divisor == 0);
}

#[kani::proof]
fn proved_mutual_recursion_finds_parity() {
    fn is_even(n: u8) -> bool {
        n == 0 || is_odd(n - 1)
    }
    fn is_odd(n: u8) -> bool {
        n != 0 && is_even(n - 1)
    }
    let n: u8 = kani::any();
    kani::assume(n < 30);
    assert_eq!(is_even(n), n % 2 == 0);
}

#[kani::proof]
fn refuted_factorial_of_twenty_one() {
    fn factorial(n: u64) -> u64 {
        if n == 0 {
            1
        } else {
            n * factorial(n - 1)
        }
    }
    factorial(kani::any_where(|&n| n <= 21));
}

#[kani::proof]
fn proved_labelled_break_leaves_both_loops() {
    let grid: [[u8; 3]; 3] = kani::any();
    let mut seen = 0;
    'rows: for row in &grid {
        for &cell in row {
            if cell == 0 {
                break 'rows;
            }
            seen += 1;
        }
    }
    assert_eq!(seen, grid.iter().flatten().take_while(|&&cell| cell != 0).count());
}

#[kani::proof]
fn proved_values_drop_in_reverse_unless_moved() {
    struct Logged<'a>(u8, &'a RefCell<Vec<u8>>);
    impl Drop for Logged<'_> {
        fn drop(&mut self) {
            self.1.borrow_mut().push(self.0);
        }
    }
    let log = RefCell::new(Vec::new());
    let early: bool = kani::any();
    {
        let first = Logged(1, &log);
        let _second = Logged(2, &log);
        if early {
            drop(first);
        }
    }
    assert_eq!(log.into_inner(), if early { [1, 2] } else { [2, 1] });
}

#[kani::proof]
fn refuted_early_return_trips_a_destructor() {
    struct Transaction;
    impl Drop for Transaction {
        fn drop(&mut self) {
            panic!("neither committed nor rolled back");
        }
    }
    fn transfer(amount: u64) -> Option<u64> {
        let transaction = Transaction;
        let with_fee = amount.checked_add(1)?;
        std::mem::forget(transaction);
        Some(with_fee)
    }
    transfer(kani::any());
}

#[kani::proof]
fn refuted_write_through_a_chosen_reference() {
    let (mut usual, mut rare) = (0u8, 0u8);
    let target = if kani::any::<u32>() == 0x0bad_cafe { &mut rare } else { &mut usual };
    *target = 1;
    assert_eq!(rare, 0);
}

#[kani::proof]
fn refuted_fact_from_one_branch_outlives_it() {
    let x: u32 = kani::any();
    let mut small = 0;
    if x < 100 {
        small = x + 1;
    }
    assert!(small <= 100);
    assert_ne!(x, 4_000_000_000);
}

#[kani::proof]
fn refuted_gap_between_match_arms() {
    match kani::any::<i64>() {
        ..=-1 | 0 | 7 | 1000.. => {}
        1..=6 | 8..=498 | 500..=999 => {}
        _ => unreachable!(),
    }
}

#[kani::proof]
fn refuted_debug_assertion_counts() {
    debug_assert_ne!(kani::any::<u64>(), 0x0123_4567_89ab_cdef);
}

#[kani::proof]
fn refuted_abort_on_a_rare_input() {
    if kani::any::<u32>() == 0x0000_dead {
        std::process::abort();
    }
}

#[kani::proof]
fn refuted_panic_without_a_message() {
    let code: u32 = kani::any();
    if code == 70_000 {
        std::panic::panic_any(code);
    }
}

#[kani::proof]
fn unproved_panic_after_a_caught_one() {
    let x: u32 = kani::any();
    let outcome = std::panic::catch_unwind(|| assert_ne!(x, 123_456));
    assert!(outcome.is_ok());
}

/// Instruction selection folds the inner test, and leaves a block that nothing leads to.
#[kani::proof]
fn proved_a_branch_that_code_generation_removes() {
    let (mut row, mut a, mut b): ([u16; 3], u16, u16) = kani::any();
    for (i, n) in row.into_iter().enumerate() {
        if n > a {
            a = n;
            if (i as u64) <= (i as u64) {
                if b as u8 <= 7 {
                    break;
                }
            } else {
                b ^= row[..i % row.len()].iter().min().map_or(0, |least| *least);
                for k in 1..row.len() {
                    if row[k - 1] > row[k] {
                        row.swap(k - 1, k);
                    }
                }
            }
        }
    }
    assert!(a >= row[0]);
}
