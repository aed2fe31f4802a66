//! Slice methods and iterator adapters.

#[kani::proof]
fn proved_sort_unstable_puts_the_extremes_at_the_ends() {
    let original: [i16; 4] = kani::any();
    let mut items = original;
    items.sort_unstable();
    assert_eq!(Some(&items[0]), original.iter().min());
    assert_eq!(Some(&items[3]), original.iter().max());
}

#[kani::proof]
fn refuted_sorting_by_negation() {
    let mut items: [i32; 3] = kani::any();
    items.sort_unstable_by_key(|&x| -x);
}

#[kani::proof]
fn proved_rotation_moves_each_item() {
    let original: [u16; 6] = kani::any();
    let by: usize = kani::any();
    kani::assume(by <= 6);
    let mut items = original;
    items.rotate_left(by);
    assert!((0..6).all(|i| items[i] == original[(i + by) % 6]));
}

#[kani::proof]
fn refuted_rotation_past_the_length() {
    let mut items = [1u8, 2, 3, 4, 5];
    items.rotate_right(kani::any::<usize>() % 7);
}

#[kani::proof]
fn proved_chunks_cover_the_slice() {
    let size: usize = kani::any();
    kani::assume(size > 0);
    assert_eq!([0u8; 9].chunks(size).map(<[u8]>::len).sum::<usize>(), 9);
}

#[kani::proof]
fn refuted_last_chunk_is_whole() {
    let bytes: [u8; 8] = kani::any();
    let len = if bytes[0] == 0xe7 { 7 } else { 8 };
    for pair in bytes[..len].chunks(2) {
        let _ = u16::from_be_bytes([pair[0], pair[1]]);
    }
}

#[kani::proof]
fn proved_windows_agree_with_is_sorted() {
    let items: [i8; 6] = kani::any();
    assert_eq!(items.windows(2).all(|pair| pair[0] <= pair[1]), items.is_sorted());
}

#[kani::proof]
fn proved_palindrome_by_zip_and_rev() {
    let bytes: [u8; 7] = kani::any();
    let mut reversed = bytes;
    reversed.reverse();
    assert_eq!(bytes.iter().zip(bytes.iter().rev()).all(|(a, b)| a == b), bytes == reversed);
}

#[kani::proof]
fn proved_position_finds_the_first() {
    let (bytes, needle): ([u8; 8], u8) = kani::any();
    match bytes.iter().position(|&byte| byte == needle) {
        Some(at) => assert!(bytes[at] == needle && !bytes[..at].contains(&needle)),
        None => assert!(!bytes.contains(&needle)),
    }
}

#[kani::proof]
fn refuted_first_and_last_match_are_the_same() {
    let items: [u32; 5] = kani::any();
    let is_marker = |&item: &u32| item == 0xdead_beef;
    assert_eq!(items.iter().position(is_marker), items.iter().rposition(is_marker));
}

#[kani::proof]
fn proved_copy_within_handles_overlap() {
    let original: [u8; 8] = kani::any();
    let (from, to): (usize, usize) = kani::any();
    kani::assume(from <= 4 && to <= 4);
    let mut bytes = original;
    bytes.copy_within(from..from + 4, to);
    assert_eq!(bytes[to..to + 4], original[from..from + 4]);
}

#[kani::proof]
fn refuted_fill_spares_the_last_byte() {
    let mut bytes = [0u8; 32];
    let (start, len): (usize, usize) = kani::any();
    kani::assume(start <= 20 && len <= 12);
    bytes[start..start + len].fill(0xff);
    assert_eq!(bytes[31], 0);
}

#[kani::proof]
fn proved_bytes_compare_like_big_endian_numbers() {
    let (a, b): ([u8; 4], [u8; 4]) = kani::any();
    assert_eq!(a[..].cmp(&b[..]), u32::from_be_bytes(a).cmp(&u32::from_be_bytes(b)));
}

#[kani::proof]
fn refuted_bytes_compare_like_signed_bytes() {
    let (a, b): ([u8; 2], [u8; 2]) = kani::any();
    kani::assume(a.iter().chain(&b).all(|&byte| byte <= 128));
    assert_eq!(a[..] < b[..], a.map(|x| x as i8) < b.map(|x| x as i8));
}

#[kani::proof]
fn proved_partition_point_splits_a_sorted_slice() {
    let (items, pivot): ([u16; 6], u16) = kani::any();
    kani::assume(items.is_sorted());
    let below = items.iter().filter(|&&item| item < pivot).count();
    assert_eq!(items.partition_point(|&item| item < pivot), below);
}

#[kani::proof]
fn proved_inclusive_range_reaches_the_maximum() {
    let start: u8 = kani::any();
    kani::assume(start >= 240);
    assert_eq!((start..=u8::MAX).step_by(3).count(), usize::from(255 - start) / 3 + 1);
}

#[kani::proof]
fn refuted_swap_by_xor_of_one_cell() {
    let original: [u32; 8] = kani::any();
    let (i, j): (usize, usize) = kani::any();
    kani::assume(i < 8 && j < 8);
    let mut items = original;
    items[i] ^= items[j];
    items[j] ^= items[i];
    items[i] ^= items[j];
    assert_eq!(items[i], original[j]);
}
