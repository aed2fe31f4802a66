//! Bounds, lifetimes, allocation and alignment, each with a correct twin.
use std::alloc::{alloc, alloc_zeroed, dealloc, realloc, Layout};
use std::hint::black_box;
use std::mem::ManuallyDrop;
use std::ptr;

fn up_to(limit: usize) -> usize {
    kani::any_where(|&n| n <= limit)
}

/// True for one input in four billion.
fn rarely() -> bool {
    kani::any::<u32>() == 0x5eed_1e55
}

#[kani::proof]
fn proved_write_to_the_last_element() {
    let mut items = [0u16; 10];
    unsafe { items.as_mut_ptr().add(up_to(9)).write(1) };
    assert!(items.contains(&1));
}

#[kani::proof]
fn ub_write_past_the_last_element() {
    let mut items = [0u16; 10];
    unsafe { items.as_mut_ptr().add(up_to(10)).write(1) };
}

#[kani::proof]
fn ub_read_before_the_start() {
    let items = Box::new([0u8; 8]);
    black_box(unsafe { *items.as_ptr().wrapping_add(7).wrapping_sub(up_to(8)) });
}

#[kani::proof]
fn ub_wide_read_straddles_the_end() {
    static BYTES: [u8; 10] = *b"0123456789";
    black_box(unsafe { BYTES.as_ptr().add(up_to(7)).cast::<u32>().read_unaligned() });
}

#[kani::proof]
fn ub_read_past_an_allocation_of_symbolic_size() {
    let bytes = vec![7u8; 1 + up_to(7)].into_boxed_slice();
    black_box(unsafe { *bytes.as_ptr().add(up_to(1)) });
}

#[kani::proof]
fn proved_offset_to_one_past_the_end() {
    let items = [0u32; 4];
    let count = up_to(4);
    assert_eq!(unsafe { items.as_ptr().add(count).offset_from(items.as_ptr()) }, count as isize);
}

#[kani::proof]
fn ub_offset_to_two_past_the_end() {
    let items = [0u32; 4];
    black_box(unsafe { items.as_ptr().add(up_to(5)) });
}

#[kani::proof]
fn proved_wrapping_offset_may_leave_and_return() {
    let value: u32 = kani::any();
    let distance: usize = kani::any();
    assert_eq!(
        unsafe { *ptr::from_ref(&value).wrapping_add(distance).wrapping_sub(distance) },
        value
    );
}

#[kani::proof]
fn proved_get_unchecked_behind_a_mask() {
    let table: [u8; 16] = kani::any();
    let at = kani::any::<usize>() & 15;
    assert_eq!(unsafe { *table.get_unchecked(at) }, table[at]);
}

#[kani::proof]
fn ub_get_unchecked_past_the_end() {
    let table = [0u8; 15];
    black_box(unsafe { *table.get_unchecked(kani::any::<usize>() & 15) });
}

#[kani::proof]
fn ub_write_after_free() {
    let raw = Box::into_raw(Box::new(0u64));
    drop(unsafe { Box::from_raw(raw) });
    let _same_size = Box::new(1u64);
    if rarely() {
        unsafe { *raw = 2 };
    }
}

#[kani::proof]
fn ub_read_after_the_scope_ends() {
    let outer = 1u32;
    let mut raw = ptr::from_ref(&outer);
    {
        let inner: u32 = kani::any();
        if inner == 77_777 {
            raw = &inner;
        }
    }
    black_box(unsafe { *raw });
}

#[kani::proof]
fn ub_local_of_the_previous_iteration() {
    let mut previous = ptr::null::<u32>();
    for round in 0..2 {
        let local = black_box(round);
        if round == 1 && rarely() {
            black_box(unsafe { *previous });
        }
        previous = &local;
    }
}

#[kani::proof]
fn proved_local_of_the_current_iteration() {
    for round in 0..3 {
        let mut local: u32 = kani::any();
        let raw = &raw mut local;
        unsafe { *raw = round };
        assert_eq!(local, round);
    }
}

#[kani::proof]
fn proved_pointer_survives_a_push_within_capacity() {
    let mut items = Vec::with_capacity(4);
    items.push(9u32);
    let first = items.as_ptr();
    for _ in 0..up_to(3) {
        items.push(0);
    }
    assert_eq!(unsafe { *first }, 9);
}

#[kani::proof]
fn ub_pointer_after_a_push_reallocates() {
    let mut items = Vec::with_capacity(4);
    items.push(9u32);
    let first = items.as_ptr();
    for _ in 0..up_to(4) {
        items.push(0);
    }
    black_box(unsafe { *first });
}

#[kani::proof]
fn ub_owner_duplicated_by_a_read() {
    let name = String::from("once");
    let mut copy = ManuallyDrop::new(unsafe { ptr::read(&name) });
    if rarely() {
        unsafe { ManuallyDrop::drop(&mut copy) };
    }
}

#[kani::proof]
fn proved_allocate_grow_and_free() {
    let size = 1 + up_to(15);
    let layout = Layout::from_size_align(size, 8).unwrap();
    unsafe {
        let block = alloc_zeroed(layout);
        kani::assume(!block.is_null());
        let block = realloc(block, layout, 32);
        kani::assume(!block.is_null());
        assert_eq!(*block.add(size - 1), 0);
        dealloc(block, Layout::from_size_align(32, 8).unwrap());
    }
}

#[kani::proof]
fn ub_free_with_the_wrong_size() {
    let size = if rarely() { 12 } else { 16 };
    unsafe { dealloc(alloc(Layout::new::<[u8; 16]>()), Layout::array::<u8>(size).unwrap()) };
}

#[kani::proof]
fn ub_free_with_the_wrong_alignment() {
    let raw = Box::into_raw(Box::new(0u32));
    if rarely() {
        drop(unsafe { Box::from_raw(raw.cast::<[u8; 4]>()) });
    }
}

#[kani::proof]
fn ub_free_from_the_middle() {
    let layout = Layout::new::<[u8; 16]>();
    unsafe { dealloc(alloc(layout).add(usize::from(rarely())), layout) };
}

#[kani::proof]
fn ub_free_a_local() {
    let mut local = 0u64;
    if rarely() {
        drop(unsafe { Box::from_raw(&raw mut local) });
    }
}

#[kani::proof]
fn proved_aligned_read_inside_a_buffer() {
    let words: [u32; 4] = kani::any();
    let at = up_to(3);
    assert_eq!(unsafe { *words.as_ptr().byte_add(4 * at) }, words[at]);
}

#[kani::proof]
fn ub_misaligned_dereference() {
    let words = [0u32; 4];
    black_box(unsafe { *words.as_ptr().byte_add(if rarely() { 6 } else { 8 }) });
}

#[kani::proof]
fn ub_misaligned_call_to_read() {
    let words = [0u64; 2];
    black_box(unsafe { words.as_ptr().byte_add(if rarely() { 4 } else { 8 }).read() });
}

#[kani::proof]
fn proved_copy_between_adjacent_ranges() {
    let mut bytes: [u8; 8] = kani::any();
    let len = up_to(4);
    let start = bytes.as_mut_ptr();
    unsafe { ptr::copy_nonoverlapping(start, start.add(4), len) };
    assert_eq!(bytes[..len], bytes[4..4 + len]);
}

#[kani::proof]
fn ub_copy_between_overlapping_ranges() {
    let mut bytes = [0u8; 12];
    let start = bytes.as_mut_ptr();
    unsafe { ptr::copy_nonoverlapping(start, start.add(4), up_to(5)) };
}

#[kani::proof]
fn ub_fill_one_byte_too_many() {
    let mut bytes = [0u8; 12];
    unsafe { bytes.as_mut_ptr().write_bytes(0xff, up_to(13)) };
}

#[kani::proof]
fn proved_empty_copy_needs_no_allocation() {
    let mut target = [1u8; 4];
    let source: Vec<u8> = if kani::any() { Vec::new() } else { vec![1, 1] };
    unsafe { ptr::copy_nonoverlapping(source.as_ptr(), target.as_mut_ptr(), source.len()) };
    assert_eq!(target, [1; 4]);
}

#[kani::proof]
fn ub_write_to_a_string_literal() {
    let mut buffer = *b"scratch";
    let target = if rarely() { "literal".as_ptr().cast_mut() } else { buffer.as_mut_ptr() };
    unsafe { *target = b'L' };
}

#[kani::proof]
fn ub_read_through_null() {
    let value = 1u8;
    let raw = if rarely() { ptr::null() } else { ptr::from_ref(&value) };
    black_box(unsafe { *raw });
}
