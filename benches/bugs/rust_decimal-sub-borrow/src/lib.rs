use rust_decimal::Decimal;

fn whole_part(value: Decimal) -> i128 {
    value.mantissa() / 10i128.pow(value.scale())
}

/// Subtraction may round fractional digits away, but nothing more: the whole part of
/// the difference stays within two of the difference of the whole parts.
pub fn property(
    a: [u32; 3],
    a_negative: bool,
    a_scale: u8,
    b: [u32; 3],
    b_negative: bool,
    b_scale: u8,
) {
    if a_scale as u32 > Decimal::MAX_SCALE || b_scale as u32 > Decimal::MAX_SCALE {
        return;
    }
    let a = Decimal::from_parts(a[0], a[1], a[2], a_negative, a_scale as u32);
    let b = Decimal::from_parts(b[0], b[1], b[2], b_negative, b_scale as u32);
    if let Some(difference) = a.checked_sub(b) {
        let estimate = whole_part(a) - whole_part(b);
        assert!((whole_part(difference) - estimate).abs() <= 2);
    }
}

#[cfg(kani)]
#[kani::proof]
fn check() {
    property(kani::any(), kani::any(), kani::any(), kani::any(), kani::any(), kani::any());
}
