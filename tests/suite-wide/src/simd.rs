//! SSE2, which every x86-64 processor has.
use std::arch::x86_64::*;
use std::hint::black_box;
use std::mem::transmute;

fn load(bytes: &[u8; 16]) -> __m128i {
    unsafe { _mm_loadu_si128(bytes.as_ptr().cast()) }
}

fn lanes(vector: __m128i) -> [u8; 16] {
    unsafe { transmute(vector) }
}

#[kani::proof]
fn proved_mask_finds_the_first_match() {
    let (bytes, needle): ([u8; 16], u8) = kani::any();
    let mask =
        unsafe { _mm_movemask_epi8(_mm_cmpeq_epi8(load(&bytes), _mm_set1_epi8(needle as i8))) };
    let found = (mask != 0).then(|| mask.trailing_zeros() as usize);
    assert_eq!(found, bytes.iter().position(|&byte| byte == needle));
}

#[kani::proof]
fn refuted_lane_comparison_is_unsigned() {
    let bytes: [u8; 16] = kani::any();
    kani::assume(bytes[11] <= 128);
    let above = unsafe { _mm_cmpgt_epi8(load(&bytes), _mm_set1_epi8(31)) };
    assert_eq!(lanes(above)[11] != 0, bytes[11] > 31);
}

#[kani::proof]
fn proved_lanes_saturate_separately() {
    let (a, b): ([u8; 16], [u8; 16]) = kani::any();
    let sums = lanes(unsafe { _mm_adds_epu8(load(&a), load(&b)) });
    assert_eq!(sums, std::array::from_fn(|i| a[i].saturating_add(b[i])));
}

#[kani::proof]
fn refuted_carry_crosses_lanes() {
    let x: u64 = kani::any();
    let sum = unsafe {
        _mm_cvtsi128_si64(_mm_add_epi32(_mm_cvtsi64_si128(x as i64), _mm_cvtsi64_si128(1)))
    };
    assert_eq!(sum as u64, x.wrapping_add(1));
}

#[kani::proof]
fn proved_shuffle_reverses_the_words() {
    let [a, b, c, d]: [i32; 4] = kani::any();
    let reversed: [i32; 4] =
        unsafe { transmute(_mm_shuffle_epi32::<0b00_01_10_11>(_mm_setr_epi32(a, b, c, d))) };
    assert_eq!(reversed, [d, c, b, a]);
}

#[kani::proof]
fn ub_vector_load_past_the_end() {
    let bytes = [0u8; 24];
    let at: usize = kani::any();
    kani::assume(at <= 9);
    black_box(unsafe { _mm_loadu_si128(bytes.as_ptr().add(at).cast()) });
}

#[kani::proof]
fn unproved_inline_assembly_changes_its_operand() {
    let before: u64 = kani::any();
    let mut after = before;
    unsafe { std::arch::asm!("btr {0}, 40", inout(reg) after) };
    assert_eq!(after, before);
}
