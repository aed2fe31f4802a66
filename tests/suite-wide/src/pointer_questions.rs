//! `kani::mem`, `kani::shadow` and the pointer generator. A native run cannot answer a question
//! about a pointer, so a wrong answer here shows as undefined behaviour.
use std::mem::MaybeUninit;
use std::num::NonZero;
use std::ptr::{null, slice_from_raw_parts};

use kani::mem::*;
use kani::{AllocationStatus, PointerGenerator};

fn promise(holds: bool) {
    unsafe { std::hint::assert_unchecked(holds) }
}

#[kani::proof]
fn proved_bounds_are_exact_for_an_unknown_size() {
    let (size, start, length): (u8, usize, usize) = kani::any();
    let buffer = Vec::<u8>::with_capacity(size.into());
    let part = slice_from_raw_parts(buffer.as_ptr().wrapping_add(start), length);
    let fits = start.checked_add(length).is_some_and(|end| end <= size.into());
    assert_eq!(is_inbounds(part), fits || length == 0);
}

#[kani::proof]
fn ub_the_end_of_an_array_is_not_in_bounds() {
    let (items, index) = ([0u32; 9], kani::any_where(|index: &usize| *index <= 9));
    promise(is_inbounds(items.as_ptr().wrapping_add(index)));
}

#[kani::proof]
fn unproved_a_false_claim_is_never_proved() {
    assert!(can_dereference([0u8; 3].as_ptr().wrapping_add(3)));
}

#[kani::proof]
fn refuted_null_needs_no_engine() {
    assert!(can_dereference(null::<u8>()));
}

#[kani::proof]
fn proved_dead_objects_and_integers_lead_nowhere() {
    let freed = Box::into_raw(Box::new(1u8));
    drop(unsafe { Box::from_raw(freed) });
    let ended = {
        let local: u8 = kani::any();
        &raw const local
    };
    assert!(!is_inbounds(freed) && !can_dereference(ended) && !can_write(ended.cast_mut()));
    assert!(!is_inbounds(kani::any::<usize>() as *const u8));
    assert!(!same_allocation(freed, freed));
    assert!(is_inbounds(freed.cast::<()>()) && can_dereference(null::<()>()));
}

#[kani::proof]
fn proved_constants_are_read_only() {
    static FIXED: u32 = 1;
    static mut COUNT: u32 = 1;
    assert!(can_dereference(&FIXED) && !can_write_unaligned(&FIXED));
    assert!(can_dereference("text") && !can_write_unaligned("text"));
    assert!(can_write(&raw mut COUNT));
}

#[kani::proof]
fn proved_alignment_matters_only_where_it_is_asked_for() {
    let (mut words, offset) = ([0u32; 3], kani::any_where(|offset: &usize| *offset <= 8));
    let pointer = words.as_mut_ptr().wrapping_byte_add(offset);
    assert!(can_read_unaligned(pointer) && can_write_unaligned(pointer));
    assert_eq!(can_dereference(pointer), offset % 4 == 0);
    assert_eq!(can_write(pointer), offset % 4 == 0);
}

#[kani::proof]
fn proved_one_allocation_includes_its_end() {
    let (first, second, offset) = ([0u8; 4], [0u8; 4], kani::any::<usize>());
    let start = first.as_ptr();
    assert_eq!(same_allocation(start, start.wrapping_add(offset)), offset <= 4);
    assert!(!same_allocation(start, second.as_ptr()));
}

#[kani::proof]
fn proved_values_must_be_valid() {
    let bits: u32 = kani::any();
    let (pointer, bytes) = (&raw const bits, bits.to_ne_bytes());
    assert_eq!(can_dereference(pointer.cast::<char>()), char::from_u32(bits).is_some());
    assert_eq!(can_dereference(pointer.cast::<NonZero<u32>>()), bits != 0);
    assert_eq!(can_dereference(pointer.cast::<[bool; 4]>()), bytes.iter().all(|byte| *byte < 2));
    assert!(can_dereference(pointer.cast::<f32>()));
}

#[kani::proof]
fn proved_values_must_be_initialised() {
    let (mut slots, length) = ([MaybeUninit::<u16>::uninit(); 4], kani::any::<usize>());
    slots[..2].fill(MaybeUninit::new(7));
    let numbers = slice_from_raw_parts(slots.as_ptr().cast::<u16>(), length);
    assert_eq!(can_dereference(numbers), length <= 2);
    assert!(can_dereference(&slots));
}

#[repr(C)]
struct Padded {
    tag: u8,
    value: u32,
}

#[kani::proof]
fn proved_padding_need_not_be_initialised() {
    let mut slot = MaybeUninit::<Padded>::uninit();
    let pointer = slot.as_mut_ptr();
    unsafe { (*pointer).value = 1 };
    assert!(!can_dereference(pointer));
    unsafe { (*pointer).tag = 1 };
    assert!(can_dereference(pointer));
}

#[kani::proof]
fn unproved_a_bad_tag_is_not_taken_to_be_valid() {
    assert!(can_dereference([9u8, 0].as_ptr().cast::<Option<u8>>()));
}

#[repr(C)]
struct Packet<T: ?Sized> {
    id: u64,
    kind: u8,
    body: T,
}

#[kani::proof]
fn proved_sizes_follow_the_metadata() {
    let length: usize = kani::any();
    let packet = slice_from_raw_parts(null::<u16>(), length) as *const Packet<[u16]>;
    let size = (10 + 2 * length as u128).next_multiple_of(8);
    let size = isize::try_from(size).ok().map(isize::cast_unsigned);
    assert_eq!((checked_size_of_raw(packet), checked_align_of_raw(packet)), (size, Some(8)));
    let object: &dyn Send = &[0u16; 3];
    assert_eq!((checked_size_of_raw(object), checked_align_of_raw(object)), (Some(6), Some(2)));
}

#[kani::proof]
fn proved_generated_pointers_have_their_status() {
    let mut generator = kani::pointer_generator::<u32, 2>();
    let made = generator.any_alloc_status::<u32>();
    assert_eq!(is_inbounds(made.ptr), made.status == AllocationStatus::InBounds);
    assert_eq!(can_read_unaligned(made.ptr), made.is_initialized);
}

#[kani::proof]
fn refuted_generated_pointers_may_overlap() {
    let mut generator = PointerGenerator::<8>::new();
    let (first, second) = (generator.any_in_bounds::<u32>().ptr, generator.any_in_bounds().ptr);
    assert!(first.wrapping_byte_add(3) != second);
}

#[kani::requires(can_dereference(place) && can_write(place))]
#[kani::modifies(place)]
#[kani::ensures(|_| unsafe { *place } % 2 == 0)]
unsafe fn make_even(place: *mut u16) {
    unsafe { *place &= !1 }
}

#[kani::proof_for_contract(make_even)]
fn proved_a_precondition_leaves_only_good_pointers() {
    unsafe { make_even(PointerGenerator::<5>::new().any_alloc_status().ptr) }
}

#[kani::requires(can_write(place))]
unsafe fn peek(place: *mut u16) -> bool {
    unsafe { *place == 0 }
}

#[kani::proof_for_contract(peek)]
fn ub_a_precondition_that_allows_uninitialised_memory() {
    unsafe { peek(PointerGenerator::<5>::new().any_alloc_status().ptr) };
}

#[kani::proof]
#[kani::stub_verified(make_even)]
fn ub_a_caller_passes_a_pointer_past_the_end() {
    let (mut items, index) = ([1u16; 4], kani::any_where(|index: &usize| *index <= 4));
    unsafe { make_even(items.as_mut_ptr().wrapping_add(index)) }
}

#[kani::proof]
#[kani::should_panic]
fn unrefuted_a_broken_precondition_is_the_expected_panic() {
    unsafe { make_even([1u16].as_mut_ptr().wrapping_add(1)) }
}

#[kani::proof]
fn proved_shadow_memory_is_by_object_and_byte() {
    let (first, second) = ([0u8; 4], [0u8; 4]);
    let (marked, asked) = kani::any_where(|&(a, b): &(usize, usize)| a < 4 && b < 4);
    let mut shadow = kani::shadow::ShadowMem::new(0);
    shadow.set(&first[marked], 1);
    shadow.set(&first[marked], 2);
    assert_eq!(shadow.get(&first[asked]), if asked == marked { 2 } else { 0 });
    assert_eq!(shadow.get(&second[asked]), 0);
}
