//! An address is arbitrary, apart from being aligned, not null and distinct from live neighbours.
use std::ptr;

#[kani::proof]
fn proved_addresses_are_aligned_and_not_null() {
    #[repr(align(64))]
    struct Line(#[allow(dead_code)] u8);
    let (local, boxed) = (Line(kani::any()), Box::new(Line(0)));
    for address in [ptr::from_ref(&local).addr(), ptr::from_ref(&*boxed).addr()] {
        assert!(address != 0 && address % 64 == 0);
    }
}

#[kani::proof]
fn proved_live_objects_are_distinct() {
    let (a, b) = (Box::new(0u8), Box::new(0u8));
    let first: bool = kani::any();
    assert_eq!(ptr::eq(if first { &*a } else { &*b }, &*a), first);
}

#[kani::proof]
fn proved_addresses_in_one_object_are_ordered() {
    let items = [0u32; 8];
    let (i, j): (usize, usize) = kani::any();
    kani::assume(i < j && j < 8);
    let (low, high) = (ptr::from_ref(&items[i]), ptr::from_ref(&items[j]));
    assert!(low < high);
    assert_eq!(high.addr() - low.addr(), 4 * (j - i));
}

#[kani::proof]
fn partial_first_allocation_is_lower() {
    let (a, b) = (Box::new(0u64), Box::new(0u64));
    assert!(ptr::from_ref(&*a) < ptr::from_ref(&*b));
}

#[kani::proof]
fn partial_first_allocation_is_higher() {
    let (a, b) = (Box::new(0u64), Box::new(0u64));
    assert!(ptr::from_ref(&*a) > ptr::from_ref(&*b));
}

#[kani::proof]
fn partial_byte_array_is_word_aligned() {
    let bytes: [u8; 9] = kani::any();
    assert_eq!(bytes.as_ptr().addr() % 8, 0);
}

#[kani::proof]
fn partial_freed_address_is_never_reused() {
    let first = ptr::from_ref(&*Box::new(1u64)).addr();
    let second = ptr::from_ref(&*Box::new(2u64)).addr();
    assert_ne!(first, second);
}

#[kani::proof]
fn partial_address_fits_in_48_bits() {
    let local: u8 = kani::any();
    assert_eq!(ptr::from_ref(&local).addr() as u64 >> 48, 0);
}

#[kani::proof]
fn partial_address_picks_a_bucket() {
    let boxed = Box::new(0u8);
    assert_ne!(ptr::from_ref(&*boxed).addr() % 251, 17);
}

#[kani::proof]
fn partial_arrays_are_never_adjacent() {
    let (a, b): ([u8; 4], [u8; 4]) = kani::any();
    assert!(a.as_ptr_range().end != b.as_ptr() && b.as_ptr_range().end != a.as_ptr());
}

#[kani::proof]
fn proved_address_reached_from_another_objects() {
    let (a, b) = (1u8, 2u8);
    let (x, y) = (&raw const a as usize, &raw const b as usize);
    assert_eq!(unsafe { *(x.wrapping_add(y.wrapping_sub(x)) as *const u8) }, 2);
}

#[kani::proof]
fn proved_cursor_follows_a_reallocation() {
    let mut items = vec![1u8, 2, 3];
    let (old, index) = (items.as_ptr() as usize, kani::any::<usize>() % 3);
    let cursor = old + index;
    items.reserve(100);
    let moved = cursor.wrapping_add((items.as_ptr() as usize).wrapping_sub(old));
    assert_eq!(unsafe { *(moved as *const u8) }, items[index]);
}

#[kani::proof]
fn ub_pointer_moved_into_another_object() {
    let (a, b) = (1u8, 2u8);
    let distance = (&raw const b as usize).wrapping_sub(&raw const a as usize);
    assert_eq!(unsafe { *(&raw const a).wrapping_add(distance) }, 2);
}

#[kani::proof]
fn proved_live_boxes_are_in_some_order() {
    let (a, b) = (Box::new(1u64), Box::new(2u64));
    let (x, y) = (&raw const *a as usize, &raw const *b as usize);
    assert!(x < y || y < x);
}

#[kani::proof]
fn ub_distance_between_two_objects() {
    let (a, b) = ([0u8; 4], [0u8; 4]);
    let _ = unsafe { a.as_ptr().offset_from(b.as_ptr()) };
}

#[kani::proof]
fn ub_distance_within_freed_memory() {
    let ends = vec![0u8; 4].as_ptr_range();
    let _ = unsafe { ends.end.offset_from(ends.start) };
}
