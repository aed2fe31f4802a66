//! Rounding, casts, NaN and signed zero.

#[kani::proof]
fn proved_min_and_max_skip_nan() {
    let (a, b): (f32, f32) = kani::any();
    assert_eq!(a.min(b).is_nan(), a.is_nan() && b.is_nan());
    assert!(a.is_nan() || (a.min(b) <= a && a <= a.max(b)));
}

#[kani::proof]
fn refuted_clamp_lands_in_range() {
    let x: f64 = kani::any();
    assert!((0.0..=1.0).contains(&x.clamp(0.0, 1.0)));
}

#[kani::proof]
fn proved_max_then_min_lands_in_range() {
    let x: f64 = kani::any();
    assert!((0.0..=1.0).contains(&x.max(0.0).min(1.0)));
}

#[kani::proof]
fn proved_floor_and_ceil_bracket() {
    let x: f32 = kani::any();
    kani::assume(!x.is_nan());
    assert!(x.floor() <= x && x <= x.ceil());
    assert!(x.trunc().abs() <= x.abs());
}

#[kani::proof]
fn refuted_round_is_add_a_half_then_floor() {
    // Fails only on the float just below 0.5.
    let x: f32 = kani::any();
    kani::assume((0.0..1000.0).contains(&x));
    assert_eq!(x.round(), (x + 0.5).floor());
}

#[kani::proof]
fn refuted_round_breaks_ties_to_even() {
    let x: f64 = kani::any();
    kani::assume((1.0..4.0).contains(&x));
    assert_eq!(x.round(), x.round_ties_even());
}

#[kani::proof]
fn proved_signed_cast_saturates_and_truncates() {
    let x: f64 = kani::any();
    let n = x as i16;
    assert_eq!(n == i16::MIN, x <= -32768.0);
    assert_eq!(n == 0, x.is_nan() || x.abs() < 1.0);
}

#[kani::proof]
fn refuted_i64_survives_f64_just_past_the_mantissa() {
    let n: i64 = kani::any();
    kani::assume(n.unsigned_abs() <= (1 << 53) + 1);
    assert_eq!(n as f64 as i64, n);
}

#[kani::proof]
fn proved_f32_survives_f64() {
    let x: f32 = kani::any();
    assert!(x.is_nan() || (f64::from(x) as f32).to_bits() == x.to_bits());
}

#[kani::proof]
fn refuted_narrowing_stays_finite() {
    let x: f64 = kani::any();
    kani::assume(x.abs() < 3.402_823_6e38);
    assert!((x as f32).is_finite());
}

#[kani::proof]
fn proved_square_root_is_nan_only_below_zero() {
    let x: f32 = kani::any();
    assert_eq!(x.sqrt().is_nan(), x.is_nan() || x < 0.0);
}

#[kani::proof]
fn refuted_adding_zero_keeps_the_bits() {
    let x: f64 = kani::any();
    kani::assume(!x.is_nan());
    assert_eq!((x + 0.0).to_bits(), x.to_bits());
}

#[kani::proof]
fn proved_sign_operations_touch_one_bit() {
    let bits: u32 = kani::any();
    let x = f32::from_bits(bits);
    assert_eq!(x.to_bits(), bits);
    assert_eq!((-x).to_bits(), bits ^ 1 << 31);
    assert_eq!(x.abs().copysign(x).to_bits(), bits);
}

#[kani::proof]
fn refuted_there_is_only_one_nan() {
    let x: f32 = kani::any();
    kani::assume(x.is_nan());
    assert_ne!(x.to_bits(), 0xffc1_2345);
}

#[kani::proof]
fn refuted_halving_keeps_a_number_positive() {
    let x: f32 = kani::any();
    kani::assume(x > 0.0);
    assert!(x * 0.5 > 0.0);
}

#[kani::proof]
fn proved_total_order_extends_the_usual_one() {
    let (a, b): (f64, f64) = kani::any();
    assert!(!(a < b) || a.total_cmp(&b).is_lt());
}

/// `%` truncates the quotient. The IEEE remainder, which solvers offer, rounds it to nearest and
/// would never exceed 2 here.
#[kani::proof]
fn unproved_remainder_is_at_most_half_the_divisor() {
    let x = f32::from(kani::any::<u8>());
    assert!(x % 4.0 <= 2.0);
}

/// Rust leaves the sign of a computed NaN open.
#[kani::proof]
fn partial_computed_nan_is_positive() {
    let zero: f32 = kani::any();
    kani::assume(zero == 0.0);
    assert!((zero / zero).is_sign_positive());
}

#[kani::proof]
fn unproved_sine_stays_below_one() {
    let x = f64::from(kani::any::<u8>());
    assert!(x.sin() < 0.9999);
}

#[kani::proof]
fn unproved_nan_payloads_commute() {
    let (a, b): (f32, f32) = kani::any();
    assert_eq!((a + b).to_bits(), (b + a).to_bits());
}

#[kani::proof]
fn proved_sums_commute() {
    let (a, b): (f64, f64) = kani::any();
    assert!((a + b).is_nan() || -(a + b) * a == a * -(b + a) || (-(a + b) * a).is_nan());
}

#[kani::proof]
fn unproved_maximum_is_never_a_signalling_nan() {
    let (a, b): (f32, f32) = kani::any();
    let larger = a.max(b);
    assert!(!larger.is_nan() || larger.to_bits() & 1 << 22 != 0);
}

/// An optimised build gets 1e-310.
#[kani::proof]
fn bounded_integer_power_underflows() {
    assert!(10f64.powi(-310) == 0.0);
}

#[kani::proof]
fn proved_exact_integer_powers() {
    let x: f32 = kani::any();
    assert!(10f64.powi(3) == 1000.0 && 2f32.powi(-2) == 0.25);
    assert!(x.powi(2) == x * x || x.is_nan());
}

#[kani::proof]
fn refuted_euclidean_remainder_is_below_the_divisor() {
    let x: f64 = kani::any();
    kani::assume(x.is_finite());
    assert!(x.rem_euclid(360.0) < 360.0);
}

#[kani::proof]
fn proved_remainder_is_below_the_divisor() {
    let x: f64 = kani::any();
    kani::assume(x.is_finite());
    assert!((x % 360.0).abs() < 360.0);
}
