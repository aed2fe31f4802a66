//! Strings, characters, parsing and formatting.
use std::borrow::Cow;
use std::ffi::CStr;

fn ascii<const N: usize>() -> String {
    let bytes: [u8; N] = kani::any();
    kani::assume(bytes.is_ascii());
    String::from_utf8(bytes.to_vec()).unwrap()
}

#[kani::proof]
fn proved_two_characters_parse_to_two_digits() {
    if let Ok(x) = ascii::<2>().parse::<i8>() {
        assert!((-9..=99).contains(&x));
    }
}

#[kani::proof]
fn refuted_parsed_offset_can_be_negated() {
    if let Ok(x) = ascii::<4>().parse::<i8>() {
        let _ = -x;
    }
}

#[kani::proof]
fn proved_split_gives_one_more_than_the_separators() {
    let text = ascii::<4>();
    assert_eq!(text.split(',').count(), text.bytes().filter(|&byte| byte == b',').count() + 1);
}

#[kani::proof]
fn refuted_line_with_a_newline_has_a_second_line() {
    let text = ascii::<3>();
    if text.contains('\n') {
        text.lines().nth(1).unwrap();
    }
}

#[kani::proof]
fn proved_trim_leaves_no_space_at_either_end() {
    let text = ascii::<4>();
    let trimmed = text.trim();
    assert!(!trimmed.starts_with(' ') && !trimmed.ends_with(' '));
}

#[kani::proof]
fn refuted_both_trims_agree_on_ascii() {
    // They disagree on the vertical tab.
    let text = ascii::<2>();
    assert_eq!(text.trim(), text.trim_ascii());
}

#[kani::proof]
fn proved_find_points_at_the_needle() {
    let text = ascii::<4>();
    if let Some(at) = text.find("ab") {
        assert!(text[at..].starts_with("ab"));
    }
}

#[kani::proof]
fn proved_unquoting_by_stripping() {
    let text = ascii::<3>();
    if let Some(inner) = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) {
        assert_eq!(inner.len(), 1);
    }
}

#[kani::proof]
fn refuted_unquoting_by_slicing() {
    // A lone quote both starts and ends the text.
    let text = ascii::<3>();
    let text = text.trim_ascii();
    if text.starts_with('"') && text.ends_with('"') {
        let _ = &text[1..text.len() - 1];
    }
}

#[kani::proof]
fn proved_width_pads_every_byte() {
    let x: i8 = kani::any();
    let text = format!("{x:>5}");
    assert!(text.len() == 5 && text.starts_with(' '));
}

#[kani::proof]
fn refuted_width_also_truncates() {
    let year: u16 = kani::any();
    kani::assume(year <= 10_000);
    assert_eq!(format!("{year:04}").len(), 4);
}

#[kani::proof]
fn proved_derived_debug_names_the_variant() {
    #[derive(Debug)]
    enum Reply {
        Busy,
        Ready(#[allow(dead_code)] bool),
    }
    let ready: bool = kani::any();
    let reply = if ready { Reply::Ready(kani::any()) } else { Reply::Busy };
    assert_eq!(format!("{reply:?}").starts_with("Ready("), ready);
}

#[kani::proof]
fn refuted_debug_only_adds_quotes() {
    let byte: u8 = kani::any();
    kani::assume(byte.is_ascii_graphic());
    assert_eq!(format!("{:?}", char::from(byte)).len(), 3);
}

#[kani::proof]
fn proved_lossy_borrows_exactly_valid_text() {
    let bytes: [u8; 3] = kani::any();
    let borrowed = matches!(String::from_utf8_lossy(&bytes), Cow::Borrowed(_));
    assert_eq!(borrowed, std::str::from_utf8(&bytes).is_ok());
}

#[kani::proof]
fn refuted_replacement_character_means_invalid_text() {
    let bytes: [u8; 3] = kani::any();
    if String::from_utf8_lossy(&bytes) == "\u{fffd}" {
        assert!(std::str::from_utf8(&bytes).is_err());
    }
}

#[kani::proof]
fn proved_push_then_pop_any_character() {
    let c: char = kani::any();
    let mut text = String::from("é");
    text.push(c);
    assert_eq!(text.len(), 2 + c.len_utf8());
    assert_eq!(text.pop(), Some(c));
}

#[kani::proof]
fn proved_utf16_round_trip() {
    let c: char = kani::any();
    let mut units = [0; 2];
    let units = c.encode_utf16(&mut units).iter().copied();
    assert_eq!(char::decode_utf16(units).next(), Some(Ok(c)));
}

#[kani::proof]
fn refuted_next_code_point_is_a_character() {
    let c: char = kani::any();
    kani::assume(c != char::MAX);
    char::from_u32(u32::from(c) + 1).unwrap();
}

#[kani::proof]
fn proved_digits_round_trip_in_any_radix() {
    let (digit, radix): (u32, u32) = kani::any();
    kani::assume((2..=36).contains(&radix) && digit < radix);
    assert_eq!(char::from_digit(digit, radix).unwrap().to_digit(radix), Some(digit));
}

#[kani::proof]
fn proved_c_string_ends_at_the_first_nul() {
    let bytes: [u8; 5] = kani::any();
    let len = CStr::from_bytes_until_nul(&bytes).ok().map(CStr::count_bytes);
    assert_eq!(len, bytes.iter().position(|&byte| byte == 0));
}
