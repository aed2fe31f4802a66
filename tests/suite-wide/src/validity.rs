//! Uninitialised and invalid values, and promises made to the compiler, each with a correct twin.
#![allow(unnecessary_transmutes, reason = "a transmute skips the checks that std would make")]

use std::hint::{assert_unchecked, black_box, unreachable_unchecked};
use std::mem::{transmute, MaybeUninit};
use std::num::NonZeroU64;

fn sum_of_prefix(written: usize, read: usize) -> u32 {
    let mut slots = [MaybeUninit::<u8>::uninit(); 6];
    for slot in &mut slots[..written] {
        slot.write(1);
    }
    slots[..read].iter().map(|slot| u32::from(unsafe { slot.assume_init() })).sum()
}

#[kani::proof]
fn proved_only_written_slots_are_read() {
    let (written, read): (usize, usize) = kani::any();
    kani::assume(read <= written && written <= 6);
    assert_eq!(sum_of_prefix(written, read), read as u32);
}

#[kani::proof]
fn ub_one_unwritten_slot_is_read() {
    let written: usize = kani::any_where(|&n| n <= 6);
    sum_of_prefix(written, written.max(1));
}

#[kani::proof]
fn ub_read_of_spare_capacity() {
    let mut items = Vec::with_capacity(4);
    items.extend([1u32, 2, 3]);
    let at: usize = kani::any_where(|&at| at < 4);
    black_box(unsafe { *items.as_ptr().add(at) });
}

#[kani::proof]
fn ub_word_with_one_unwritten_byte() {
    let mut word = MaybeUninit::<u32>::uninit();
    let len: usize = kani::any_where(|len| (3..=4).contains(len));
    unsafe { word.as_mut_ptr().cast::<u8>().write_bytes(0, len) };
    black_box(unsafe { word.assume_init() });
}

#[kani::proof]
fn ub_copy_carries_uninitialised_bytes_along() {
    let mut slots = [MaybeUninit::new(1u16), MaybeUninit::new(2), MaybeUninit::uninit()];
    let from: usize = kani::any_where(|&from| from <= 2);
    slots.copy_within(from..=from, 0);
    black_box(unsafe { slots[0].assume_init() });
}

#[repr(C)]
struct Padded(u8, u16);

fn byte_of_padded(at: usize) -> u8 {
    let value = Padded(kani::any(), kani::any());
    unsafe { *std::ptr::from_ref(&value).cast::<u8>().add(at) }
}

#[kani::proof]
fn proved_fields_are_read_around_the_padding() {
    byte_of_padded(kani::any_where(|&at| at < 4 && at != 1));
}

#[kani::proof]
fn ub_read_of_padding() {
    byte_of_padded(kani::any_where(|&at| at < 4));
}

#[kani::proof]
fn proved_low_bit_is_a_bool() {
    let byte: u8 = kani::any();
    assert_eq!(unsafe { transmute::<u8, bool>(byte & 1) }, byte % 2 == 1);
}

#[kani::proof]
fn ub_two_loaded_as_a_bool() {
    let byte: u8 = kani::any_where(|&byte| byte <= 2);
    black_box(unsafe { *std::ptr::from_ref(&byte).cast::<bool>() });
}

#[kani::proof]
fn proved_code_below_the_surrogates_is_a_char() {
    let code: u32 = kani::any_where(|&code| code < 0xd800);
    assert_eq!(u32::from(unsafe { char::from_u32_unchecked(code) }), code);
}

#[kani::proof]
fn ub_char_above_the_maximum() {
    let code: u32 = kani::any_where(|code| (0xe000..=0x11_0000).contains(code));
    black_box(unsafe { transmute::<u32, char>(code) });
}

#[kani::proof]
fn ub_unchecked_char_is_a_surrogate() {
    black_box(unsafe { char::from_u32_unchecked(kani::any_where(|&code| code <= 0xd800)) });
}

/// A surrogate lies inside the range that the compiler declares for `char`, so bitcode does not
/// show this one.
#[kani::proof]
fn ub_transmuted_char_is_a_surrogate() {
    black_box(unsafe { transmute::<u32, char>(kani::any_where(|&code| code <= 0xd800)) });
}

#[allow(dead_code, reason = "made by transmute")]
#[derive(Clone, Copy)]
#[repr(u8)]
enum Opcode {
    Load = 1,
    Store = 2,
    Jump = 4,
}

#[kani::proof]
fn proved_declared_discriminants_are_valid() {
    let byte: u8 = kani::any_where(|byte| [1, 2, 4].contains(byte));
    assert_eq!(unsafe { transmute::<u8, Opcode>(byte) } as u8, byte);
}

#[kani::proof]
fn ub_discriminant_past_the_last() {
    let byte: u8 = kani::any_where(|byte| [1, 2, 4, 5].contains(byte));
    black_box(unsafe { transmute::<u8, Opcode>(byte) });
}

#[kani::proof]
fn ub_discriminant_in_a_gap() {
    let byte: u8 = kani::any_where(|byte| (1..=4).contains(byte));
    black_box(unsafe { transmute::<u8, Opcode>(byte) });
}

#[kani::proof]
fn proved_odd_number_is_non_zero() {
    assert!(unsafe { NonZeroU64::new_unchecked(kani::any::<u64>() | 1) }.get() > 0);
}

#[kani::proof]
fn ub_non_zero_that_wrapped() {
    black_box(unsafe { transmute::<u64, NonZeroU64>(kani::any::<u64>().wrapping_add(12_345)) });
}

#[kani::proof]
fn ub_null_reference_that_is_never_read() {
    let value = 0u32;
    let raw = if kani::any::<u32>() == 600_613 { std::ptr::null() } else { &raw const value };
    black_box(unsafe { transmute::<*const u32, &u32>(raw) });
}

#[kani::proof]
fn proved_unchecked_arithmetic_within_range() {
    let (a, b): (u32, u32) = kani::any();
    kani::assume(a <= 1 << 31 && b < 1 << 31);
    assert_eq!(unsafe { a.unchecked_add(b).unchecked_sub(a) }, b);
}

#[kani::proof]
fn ub_unchecked_addition_overflows() {
    let (a, b): (u32, u32) = kani::any();
    kani::assume(a <= 1 << 31 && b <= 1 << 31);
    black_box(unsafe { a.unchecked_add(b) });
}

#[kani::proof]
fn ub_unchecked_multiplication_overflows() {
    black_box(unsafe { kani::any::<i64>().unchecked_mul(-1) });
}

#[kani::proof]
fn proved_unchecked_cast_within_range() {
    let x: f32 = kani::any_where(|&x| -1.0 < x && x < 256.0);
    assert_eq!(unsafe { x.to_int_unchecked::<u8>() }, x as u8);
}

#[kani::proof]
fn ub_unchecked_cast_out_of_range() {
    let x: f32 = kani::any_where(|&x| -1.0 < x && x <= 256.0);
    black_box(unsafe { x.to_int_unchecked::<u8>() });
}

#[kani::proof]
fn proved_unreachable_arm_is_unreachable() {
    let x: u16 = kani::any();
    match x.wrapping_mul(x) % 4 {
        0 | 1 => {}
        _ => unsafe { unreachable_unchecked() },
    }
}

#[kani::proof]
fn ub_unreachable_arm_is_reached() {
    match kani::any::<u64>().count_ones() {
        0..64 => {}
        _ => unsafe { unreachable_unchecked() },
    }
}

#[kani::proof]
fn ub_false_hint_is_not_an_assumption() {
    let x: u32 = kani::any();
    unsafe { assert_unchecked(x != 271_828) };
    assert_ne!(x, 271_828);
}

#[kani::proof]
fn ub_misaligned_read_of_an_array() {
    let words = [0u64; 8];
    let _ = unsafe { words.as_ptr().byte_add(1).cast::<[u64; 4]>().read() };
}

#[kani::proof]
fn ub_misaligned_write_of_an_array() {
    let mut words = [0u64; 8];
    let offset = usize::from(kani::any::<bool>());
    unsafe { words.as_mut_ptr().byte_add(offset).cast::<[u64; 4]>().write([1; 4]) };
}

#[kani::proof]
fn proved_unaligned_read_of_an_array() {
    let words = [0u64; 8];
    assert_eq!(unsafe { words.as_ptr().byte_add(1).cast::<[u64; 4]>().read_unaligned() }, [0; 4]);
}

#[kani::proof]
fn ub_unused_slice_is_too_long() {
    let bytes = [0u8; 4];
    let _ = unsafe { std::slice::from_raw_parts(bytes.as_ptr(), kani::any::<usize>() % 6) };
}

#[kani::proof]
fn ub_unused_slice_of_freed_memory() {
    let start = vec![0u8; 4].as_mut_ptr();
    let _ = unsafe { std::slice::from_raw_parts_mut(start, 4) };
}

#[kani::proof]
fn ub_allocation_of_no_bytes() {
    let _ = unsafe { std::alloc::alloc(std::alloc::Layout::new::<()>()) };
}

#[kani::proof]
fn ub_reallocation_to_no_bytes() {
    let layout = std::alloc::Layout::new::<u8>();
    let _ = unsafe { std::alloc::realloc(std::alloc::alloc(layout), layout, 0) };
}

#[kani::proof]
fn unproved_float_function_called_with_integers() {
    let next: fn(u32) -> u32 = unsafe { std::mem::transmute((|x| x + 1.0) as fn(f32) -> f32) };
    assert_eq!(next(0), 1f32.to_bits());
}

#[cfg(target_arch = "x86_64")]
#[kani::proof]
fn unproved_function_called_by_another_convention() {
    let first: extern "win64" fn(u32, u32) -> u32 =
        unsafe { std::mem::transmute((|a, _| a) as fn(u32, u32) -> u32) };
    assert_eq!(first(7, 9), 7);
}
