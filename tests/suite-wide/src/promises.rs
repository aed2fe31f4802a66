//! What rustc tells LLVM through flags and attributes, each with a correct twin.

use std::hint::black_box;
use std::mem::{transmute, MaybeUninit};
use std::panic::catch_unwind;
use std::ptr::NonNull;

#[kani::proof]
fn proved_offset_may_go_backwards() {
    let items = [1u32, 2, 3];
    let count: isize = kani::any_where(|count| (-2..=0).contains(count));
    assert!(unsafe { *items.as_ptr().add(2).offset(count) } > 0);
}

#[kani::proof]
fn ub_add_wraps_around_to_go_backwards() {
    let items = [1u32, 2, 3];
    let count: isize = kani::any_where(|count| (-2..=0).contains(count));
    assert!(unsafe { *items.as_ptr().add(2).add(count as usize) } > 0);
}

fn is_present(item: Option<&u32>) -> bool {
    matches!(item, Some(_))
}

fn pass_element(at: usize) {
    let items = [1u32, 2];
    let pointer = if kani::any() { items.as_ptr().wrapping_add(at) } else { std::ptr::null() };
    is_present(unsafe { transmute::<*const u32, Option<&u32>>(pointer) });
}

#[kani::proof]
fn proved_optional_reference_is_inside() {
    pass_element(kani::any_where(|&at| at < 2));
}

#[kani::proof]
fn ub_optional_reference_is_past_the_end() {
    pass_element(kani::any_where(|&at| at <= 2));
}

fn call_for_non_null(address: usize) {
    let cast: fn(usize) -> *const u8 = |address| address as *const u8;
    let claimed: fn(usize) -> NonNull<u8> = unsafe { transmute(cast) };
    claimed(address);
}

#[kani::proof]
fn proved_result_is_valid_for_the_caller() {
    call_for_non_null(kani::any::<usize>() | 1);
}

#[kani::proof]
fn ub_result_is_valid_only_for_the_callee() {
    call_for_non_null(kani::any());
}

extern "C-unwind" fn fail() {
    panic!()
}

#[kani::proof]
fn proved_unwinding_through_a_pointer_that_allows_it() {
    let pointer: extern "C-unwind" fn() = black_box(fail);
    assert!(catch_unwind(|| pointer()).is_err());
}

#[kani::proof]
fn ub_unwinding_through_a_pointer_that_forbids_it() {
    let pointer: extern "C" fn() = unsafe { transmute(fail as extern "C-unwind" fn()) };
    assert!(catch_unwind(|| pointer()).is_err());
}

fn low_byte_after_writing(len: usize) -> u16 {
    let mut word = MaybeUninit::<u16>::uninit();
    unsafe { word.as_mut_ptr().cast::<u8>().write_bytes(7, len) };
    (unsafe { transmute::<MaybeUninit<u16>, u16>(word) }) & 0xFF
}

#[kani::proof]
fn proved_mask_of_a_written_word() {
    assert_eq!(low_byte_after_writing(2), 7);
}

#[kani::proof]
fn ub_mask_hides_an_unwritten_byte() {
    assert_eq!(low_byte_after_writing(1), 7);
}

fn optional_char(code: u32) -> bool {
    matches!(unsafe { transmute::<u32, Option<char>>(code) }, Some(_))
}

#[kani::proof]
fn proved_optional_char_is_below_the_surrogates() {
    assert!(optional_char(kani::any_where(|&code| code < 0xD800)));
}

#[kani::proof]
fn ub_optional_char_is_a_surrogate() {
    assert!(optional_char(kani::any_where(|&code| code <= 0xD800)));
}

#[repr(C)]
#[derive(Clone, Copy)]
struct Large([u64; 5]);

extern "C" fn take_last(mut large: Large) -> u64 {
    std::mem::take(&mut large.0[4])
}

#[kani::proof]
fn proved_c_function_gets_a_copy_of_a_large_struct() {
    let large = Large(kani::any());
    assert_eq!(take_last(large), large.0[4]);
}

#[kani::proof]
fn refuted_c_function_clears_the_original() {
    let large = Large(kani::any());
    take_last(large);
    assert_eq!(large.0[4], 0);
}
