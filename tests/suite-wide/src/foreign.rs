//! The C library may give any answer that its standard allows.

use std::ffi::c_void;

use kani::any;

unsafe extern "C" {
    fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32;
    fn memchr(start: *const u8, byte: i32, len: usize) -> *const u8;
    fn malloc(size: usize) -> *mut c_void;
    fn realloc(old: *mut c_void, size: usize) -> *mut c_void;
    fn posix_memalign(new: *mut *mut c_void, align: usize, size: usize) -> i32;
    fn free(old: *mut c_void);
}

#[kani::proof]
fn unproved_comparison_gives_at_most_one() {
    let (a, b): (u8, u8) = any();
    assert!(unsafe { memcmp(&a, &b, 1) } <= 1);
}

#[kani::proof]
fn proved_comparison_has_the_right_sign() {
    let (a, b): (u8, u8) = any();
    assert_eq!(unsafe { memcmp(&a, &b, 1) }.cmp(&0), a.cmp(&b));
}

#[kani::proof]
fn proved_search_stops_at_the_first_match() {
    let text = [any(), 0u8];
    assert!(!unsafe { memchr(text.as_ptr(), 0, 100) }.is_null());
}

#[kani::proof]
fn ub_search_runs_past_the_end() {
    let text = [1, any::<u8>()];
    unsafe { memchr(text.as_ptr(), 0, 3) };
}

#[kani::proof]
fn refuted_impossible_size_is_never_asked_for() {
    let size: usize = any();
    unsafe { free(malloc(size)) };
    assert!(size <= isize::MAX as usize);
}

#[kani::proof]
fn refuted_shrinking_to_nothing_gives_a_pointer() {
    assert!(!unsafe { realloc(malloc(4), 0) }.is_null());
}

#[kani::proof]
fn refuted_any_alignment_is_accepted() {
    assert_eq!(unsafe { posix_memalign(&mut std::ptr::null_mut(), 2, 8) }, 0);
}
