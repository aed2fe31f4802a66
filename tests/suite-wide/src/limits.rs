//! Assumptions that leave nothing, and loops that are cut off.

#[kani::proof]
fn vacuous_assume_false() {
    kani::assume(false);
}

#[kani::proof]
fn vacuous_cycle_of_comparisons() {
    let (a, b, c): (i64, i64, i64) = kani::any();
    kani::assume(a < b);
    kani::assume(b < c);
    kani::assume(c < a);
    panic!("never reached");
}

#[kani::proof]
fn vacuous_on_both_branches() {
    let x: u32 = kani::any();
    if x % 2 == 0 {
        kani::assume(x & 1 == 1)
    } else {
        kani::assume(x.trailing_zeros() > 0)
    }
}

#[kani::proof]
fn vacuous_surrogate_character() {
    let _: char = kani::any_where(|&c| u32::from(c) == 0xd800);
}

#[kani::proof]
fn vacuous_nan_with_an_order() {
    let x: f32 = kani::any();
    kani::assume(x.is_nan() && x >= 0.0);
}

#[kani::proof]
fn proved_one_input_remains() {
    let x: u32 = kani::any();
    kani::assume(x.wrapping_mul(3) == 1);
    assert_eq!(x, 0xaaaa_aaab);
}

#[kani::proof]
fn proved_one_branch_is_assumed_away() {
    let x: u8 = kani::any();
    if x > 9 {
        kani::assume(false);
    }
    assert!(x <= 9);
}

#[kani::proof]
fn refuted_assumption_comes_too_late() {
    let x: u32 = kani::any();
    assert_ne!(x, 1_000_003);
    kani::assume(x < 10);
}

#[kani::proof]
fn refuted_assumption_holds_on_one_branch_only() {
    let (x, checked): (u32, bool) = kani::any();
    if checked {
        kani::assume(x != 1_000_003);
    }
    assert_ne!(x, 1_000_003);
}

fn count_down(mut n: u32) -> u32 {
    let mut steps = 0;
    while n > 0 {
        n -= 1;
        steps += 1;
    }
    steps
}

#[kani::proof]
#[kani::unwind(12)]
fn proved_unwind_is_large_enough() {
    let n = kani::any_where(|&n| n <= 10);
    assert_eq!(count_down(n), n);
}

#[kani::proof]
#[kani::unwind(5)]
fn bounded_unwind_is_too_small() {
    let n = kani::any_where(|&n| n <= 10);
    assert_eq!(count_down(n), n);
}

#[kani::proof]
#[kani::unwind(5)]
fn refuted_within_a_small_unwind() {
    assert_ne!(count_down(kani::any()), 2);
}

#[kani::proof]
#[kani::unwind(5)]
fn partial_failure_lies_past_the_unwind() {
    assert_ne!(count_down(kani::any_where(|&n| n <= 20)), 20);
}

/// Every input is cut off, which is not the same as having no input.
#[kani::proof]
#[kani::unwind(3)]
fn partial_every_path_lies_past_the_unwind() {
    assert_ne!(count_down(kani::any_where(|n| (10..=20).contains(n))), 20);
}

#[kani::proof]
fn partial_failure_lies_past_the_default_cap() {
    assert_ne!(count_down(kani::any_where(|&n| n <= 3000)), 3000);
}

#[kani::proof]
fn partial_failure_lies_deep_in_a_recursion() {
    fn depth(n: u16) -> u16 {
        if n == 0 {
            0
        } else {
            1 + depth(n - 1)
        }
    }
    assert_ne!(depth(kani::any_where(|&n| n <= 2000)), 2000);
}

#[kani::proof]
fn partial_loop_never_ends_on_one_input() {
    let mut x: u32 = kani::any();
    while x % 2 == 0 {
        x /= 2;
    }
}

#[kani::proof]
fn bounded_loop_waits_for_ever() {
    let is_busy: bool = kani::any();
    while is_busy {}
}

#[kani::unwind(3)]
#[kani::proof]
fn bounded_event_loop() {
    let mut total = 0u32;
    loop {
        total = total.wrapping_add(kani::any::<u8>().into());
    }
}

#[kani::proof]
fn proved_long_loop_draws_inputs() {
    let bytes: [u8; 1000] = kani::any();
    assert!(bytes[999] / 2 < 128);
}
