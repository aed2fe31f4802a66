//! Frozen: `tests/cli/formats.rs` reads what was stored for this code.

#[refute::ensures(|sum| refute::spec!(sum == items.sum()))]
pub fn sum(items: &[u32]) -> u128 {
    let mut sum = 0;
    for &item in items {
        sum += u128::from(item);
    }
    sum
}

#[refute::ensures(|half| *half < x)]
pub fn halve(x: u8) -> u8 {
    x / 2
}

#[kani::proof]
fn panics() {
    let unsigned: (u8, u16, u32, u64, u128, usize) = kani::any();
    let signed: (i8, i16, i32, i64, i128, isize) = kani::any();
    let others: (bool, char, f32, f64) = kani::any();
    assert!(unsigned.4 != u128::MAX || signed.0 != -1 || others.1 != 'é' || others.3 != 1.5);
}

#[kani::proof]
fn reads_beyond() {
    let at: usize = kani::any();
    kani::assume(at <= 2);
    let _ = unsafe { [1u8, 2].as_ptr().add(at).read() };
}

#[kani::proof]
fn aborts() {
    if kani::any() {
        std::process::abort();
    }
}

#[kani::proof]
fn hangs() {
    let spins: bool = kani::any();
    while std::hint::black_box(spins) {}
}

#[kani::proof]
#[kani::should_panic]
fn never_panics() {}

#[cfg(kani)]
mod refute_kani;
