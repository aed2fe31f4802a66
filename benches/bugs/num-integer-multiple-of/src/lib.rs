use num_integer::Integer;

/// Rounding to a multiple agrees with wider arithmetic whenever the answer fits.
/// As documented, a negative step swaps the two directions.
pub fn property(value: i32, step: i32) {
    if step == 0 {
        return;
    }
    let (wide, size) = (value as i64, (step as i64).abs());
    let below = wide - wide.rem_euclid(size);
    let above = if below == wide { wide } else { below + size };
    let (next, prev) = if step > 0 { (above, below) } else { (below, above) };
    if let Ok(next) = i32::try_from(next) {
        assert_eq!(Integer::next_multiple_of(&value, &step), next);
    }
    if let Ok(prev) = i32::try_from(prev) {
        assert_eq!(Integer::prev_multiple_of(&value, &step), prev);
    }
}

#[cfg(kani)]
#[kani::proof]
fn check() {
    property(kani::any(), kani::any());
}
