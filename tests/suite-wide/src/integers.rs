//! Integer methods and casts at every width.

#[kani::proof]
fn proved_cube_fits_up_to_1625() {
    let x: u32 = kani::any();
    kani::assume(x <= 1625);
    assert!(x.pow(3) >= x);
}

#[kani::proof]
fn refuted_cube_fits_up_to_1626() {
    let x: u32 = kani::any();
    kani::assume(x <= 1626);
    assert!(x.pow(3) >= x);
}

#[kani::proof]
fn proved_power_of_two_is_a_shift() {
    let n: u32 = kani::any();
    kani::assume(n < 70);
    assert_eq!(2u64.checked_pow(n), 1u64.checked_shl(n));
}

#[kani::proof]
fn proved_ilog2_finds_the_top_bit() {
    let x: u128 = kani::any();
    kani::assume(x > 0);
    assert_eq!(x >> x.ilog2(), 1);
}

#[kani::proof]
fn proved_ilog10_counts_digits() {
    let x: u32 = kani::any();
    kani::assume(x > 0);
    assert_eq!(x.ilog10() == 6, (1_000_000..10_000_000).contains(&x));
}

#[kani::proof]
fn refuted_ilog10_of_a_difference() {
    let x: u64 = kani::any();
    let _ = x.abs_diff(86_400_000_000_007).ilog10();
}

#[kani::proof]
fn proved_isqrt_brackets_the_root() {
    let x: u16 = kani::any();
    let root = u32::from(x.isqrt());
    assert!((root * root..(root + 1) * (root + 1)).contains(&u32::from(x)));
}

#[kani::proof]
fn refuted_square_above_the_root_fits() {
    let x: u16 = kani::any();
    kani::assume(x <= 65_025);
    let above = x.isqrt() + 1;
    assert!(above * above > x);
}

#[kani::proof]
fn proved_checked_mul_matches_the_wide_product() {
    let (a, b): (i8, i8) = kani::any();
    let wide = i16::from(a) * i16::from(b);
    assert_eq!(a.checked_mul(b), i8::try_from(wide).ok());
    assert_eq!(a.saturating_mul(b), wide.clamp(-128, 127) as i8);
}

#[kani::proof]
fn refuted_wrapping_negation_changes_the_sign() {
    let x: i128 = kani::any();
    kani::assume(x < 0);
    assert!(x.wrapping_neg() > 0);
}

#[kani::proof]
fn proved_two_limb_addition_carries() {
    let (a, b): (u128, u128) = kani::any();
    let (low, carry) = (a as u64).overflowing_add(b as u64);
    let high = ((a >> 64) as u64).wrapping_add((b >> 64) as u64).wrapping_add(carry.into());
    assert_eq!(u128::from(high) << 64 | u128::from(low), a.wrapping_add(b));
}

#[kani::proof]
fn refuted_carry_into_a_full_limb() {
    let (a, b): (u64, u64) = kani::any();
    let (partial, first) = a.overflowing_add(b);
    let (_, second) = partial.overflowing_add(1);
    assert_eq!(first || second, first);
}

#[kani::proof]
fn proved_euclidean_division_by_a_day() {
    let seconds: i32 = kani::any();
    let (days, rest) = (seconds.div_euclid(86_400), seconds.rem_euclid(86_400));
    assert_eq!(i64::from(days) * 86_400 + i64::from(rest), i64::from(seconds));
}

#[kani::proof]
fn refuted_whole_days_fit_the_same_type() {
    let seconds: i32 = kani::any();
    let _ = seconds.div_euclid(86_400) * 86_400;
}

#[kani::proof]
fn proved_signed_division_truncates() {
    let (a, b): (i8, i8) = kani::any();
    if let (Some(quotient), Some(rest)) = (a.checked_div(b), a.checked_rem(b)) {
        assert_eq!(quotient.unsigned_abs(), a.unsigned_abs() / b.unsigned_abs());
        assert!(rest == 0 || (rest < 0) == (a < 0));
    }
}

#[kani::proof]
fn refuted_arithmetic_shift_is_division() {
    let x: i64 = kani::any();
    kani::assume(x >= -1);
    assert_eq!(x >> 3, x / 8);
}

#[kani::proof]
fn proved_wrapping_shift_masks_the_amount() {
    let (x, n): (i16, u32) = kani::any();
    assert_eq!(x.wrapping_shl(n), x << (n % 16));
    assert_eq!(x.wrapping_shr(n), x >> (n % 16));
}

#[kani::proof]
fn refuted_widening_goes_through_the_sign() {
    let x: u8 = kani::any();
    kani::assume(x <= 128);
    assert_eq!(x as i8 as u64, u64::from(x));
}

#[kani::proof]
fn refuted_wrapped_product_is_zero_only_for_zero() {
    let x: u64 = kani::any();
    kani::assume(x != 0);
    assert_ne!(x.wrapping_mul(6), 0);
}

#[kani::proof]
fn proved_next_power_of_two_is_tight() {
    let x: usize = kani::any();
    match x.checked_next_power_of_two() {
        Some(power) => assert!(power >= x && (power == 1 || power / 2 < x)),
        None => assert!(x > 1 << (usize::BITS - 1)),
    }
}

#[kani::proof]
fn refuted_next_multiple_overflows() {
    let len: u32 = kani::any();
    kani::assume(len <= u32::MAX - 4094);
    let _ = len.next_multiple_of(4096);
}

#[kani::proof]
fn proved_mixed_sign_addition() {
    let (base, delta): (u64, i64) = kani::any();
    let wide = i128::from(base) + i128::from(delta);
    assert_eq!(base.checked_add_signed(delta), u64::try_from(wide).ok());
}

#[kani::proof]
fn proved_three_way_comparison_is_the_sign() {
    let (a, b): (i32, i32) = kani::any();
    assert_eq!(a.cmp(&b) as i64, (i64::from(a) - i64::from(b)).signum());
}

#[kani::proof]
fn refuted_leading_zeros_make_a_valid_shift() {
    let x: u32 = kani::any();
    assert!(x << x.leading_zeros() >= x);
}

#[kani::proof]
fn proved_full_product_with_a_power_of_two_is_a_shift() {
    let x: u128 = kani::any();
    assert_eq!(x.carrying_mul(1 << 70, 0), (x << 70, x >> 58));
}

#[kani::proof]
fn refuted_carry_never_reaches_the_high_half() {
    assert_eq!(kani::any::<u128>().carrying_mul(1, 1).1, 0);
}

#[kani::proof]
fn proved_the_widest_integer_is_formatted() {
    assert_eq!(u128::MAX.to_string(), "340282366920938463463374607431768211455");
}
