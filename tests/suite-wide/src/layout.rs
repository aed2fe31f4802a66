//! Niches, unions, padding and unsized values: one piece of memory seen in more than one way.
use std::mem::{size_of_val, transmute};
use std::num::NonZeroU32;

#[kani::proof]
fn proved_nested_options_share_one_byte() {
    let choice: u8 = kani::any();
    let value = match choice {
        0 => None,
        1 => Some(None),
        _ => Some(Some(choice == 2)),
    };
    assert_eq!(value.is_some(), choice > 0);
    assert_eq!(value.flatten() == Some(true), choice == 2);
}

#[kani::proof]
fn refuted_last_character_is_taken_for_the_niche() {
    let value: Option<Option<char>> = kani::any();
    assert_ne!(value, Some(Some(char::MAX)));
}

#[kani::proof]
fn proved_zero_is_the_niche_of_non_zero() {
    let x: u32 = kani::any();
    assert_eq!(unsafe { transmute::<Option<NonZeroU32>, u32>(NonZeroU32::new(x)) }, x);
}

#[derive(Clone, PartialEq)]
enum Value {
    Nothing,
    Byte(u8),
    Wide(u64),
    Boxed(Box<u16>),
}

fn classify(x: u64) -> Value {
    match x {
        0 => Value::Nothing,
        1..=0xff => Value::Byte(x as u8),
        0x100..=0x1_0000 => Value::Boxed(Box::new(x as u16)),
        _ => Value::Wide(x),
    }
}

#[kani::proof]
fn proved_overlapping_payloads_survive_a_clone() {
    let value = classify(kani::any());
    assert!(value.clone() == value);
}

#[kani::proof]
fn refuted_overlapping_payloads_keep_the_number() {
    let x: u64 = kani::any();
    let back = match classify(x) {
        Value::Nothing => 0,
        Value::Byte(byte) => byte.into(),
        Value::Wide(wide) => wide,
        Value::Boxed(boxed) => u64::from(*boxed),
    };
    assert_eq!(back, x);
}

#[kani::proof]
fn proved_negative_discriminants_extend() {
    #[derive(Clone, Copy)]
    #[repr(i8)]
    enum Slope {
        Down = -100,
        Up = 100,
    }
    let up: bool = kani::any();
    let slope = if up { Slope::Up } else { Slope::Down };
    assert_eq!(slope as i64 > 0, up);
}

#[repr(C)]
union Word {
    whole: u32,
    bytes: [u8; 4],
    real: f32,
}

#[kani::proof]
fn proved_union_write_changes_one_byte() {
    let (whole, byte, at): (u32, u8, usize) = kani::any();
    kani::assume(at < 4);
    let mut word = Word { whole };
    let mut expected = whole.to_ne_bytes();
    expected[at] = byte;
    unsafe {
        word.bytes[at] = byte;
        assert_eq!(word.whole, u32::from_ne_bytes(expected));
    }
}

#[kani::proof]
fn refuted_union_word_is_never_pi() {
    let word = Word { bytes: kani::any() };
    assert_ne!(unsafe { word.real }, std::f32::consts::PI);
}

#[kani::proof]
fn proved_packed_fields_read_from_bytes() {
    #[derive(Clone, Copy)]
    #[repr(C, packed)]
    struct Header {
        kind: u8,
        len: u32,
        flags: u16,
    }
    let bytes: [u8; 7] = kani::any();
    let header = unsafe { &*bytes.as_ptr().cast::<Header>() };
    assert_eq!(header.kind, bytes[0]);
    assert_eq!({ header.len }.to_ne_bytes(), bytes[1..5]);
    assert_eq!({ header.flags }.to_ne_bytes(), bytes[5..]);
}

#[kani::proof]
fn refuted_unaligned_write_stays_in_one_word() {
    let mut words = [0u32; 4];
    let at: usize = kani::any();
    kani::assume(at <= 5);
    unsafe { words.as_mut_ptr().byte_add(at).write_unaligned(u32::MAX) };
    assert_eq!(words[2], 0);
}

#[kani::proof]
fn proved_padding_may_be_copied_and_swapped() {
    let (a, b): ((u8, u32), (u8, u32)) = kani::any();
    let mut pairs = vec![a, b];
    pairs.swap(0, 1);
    let [first, second] = &mut pairs[..] else { unreachable!() };
    std::mem::swap(first, second);
    assert_eq!(pairs, [a, b]);
}

#[kani::proof]
fn proved_unsized_tail_knows_its_size() {
    #[repr(C)]
    struct Packet<T: ?Sized> {
        id: u16,
        body: T,
    }
    let packet: Box<Packet<[u16]>> = if kani::any() {
        Box::new(Packet { id: 1, body: [0; 1] })
    } else {
        Box::new(Packet { id: 5, body: [0; 5] })
    };
    assert_eq!(packet.body.len(), usize::from(packet.id));
    assert_eq!(size_of_val(&*packet), 2 + 2 * packet.body.len());
}
