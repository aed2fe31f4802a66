//! Small parsers, codecs, buffers, state machines and calendars, each with and without a slip.

/// Sums the values of tag-length-value records. `header` is what the length check allows for.
fn sum_records(mut input: &[u8], header: usize) -> Option<u32> {
    let mut sum = 0;
    while let [tag, len, ..] = *input {
        let len = usize::from(len);
        if tag != 0xa5 || input.len() < header + len {
            return None;
        }
        sum += input[2..2 + len].iter().map(|&byte| u32::from(byte)).sum::<u32>();
        input = &input[2 + len..];
    }
    Some(sum)
}

#[kani::proof]
fn proved_records_stay_inside_the_packet() {
    sum_records(&kani::any::<[u8; 8]>(), 2);
}

#[kani::proof]
fn refuted_records_forget_the_length_byte() {
    sum_records(&kani::any::<[u8; 8]>(), 1);
}

const BASE64: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

fn base64_round_trip([a, b, c]: [u8; 3], last_symbol: u8) -> Option<[u8; 3]> {
    let group = u32::from_be_bytes([0, a, b, c]);
    let mut decoded = 0;
    for shift in [18, 12, 6, 0] {
        let value = match BASE64[(group >> shift & 63) as usize] {
            symbol @ b'A'..=b'Z' => symbol - b'A',
            symbol @ b'a'..=b'z' => symbol - b'a' + 26,
            symbol @ b'0'..=b'9' => symbol - b'0' + 52,
            b'+' => 62,
            symbol if symbol == last_symbol => 63,
            _ => return None,
        };
        decoded = decoded << 6 | u32::from(value);
    }
    let [_, bytes @ ..] = decoded.to_be_bytes();
    Some(bytes)
}

#[kani::proof]
fn proved_base64_round_trip() {
    let bytes = kani::any();
    assert_eq!(base64_round_trip(bytes, b'/'), Some(bytes));
}

#[kani::proof]
fn refuted_base64_with_mixed_alphabets() {
    let bytes = kani::any();
    assert_eq!(base64_round_trip(bytes, b'_'), Some(bytes));
}

#[kani::proof]
fn proved_run_length_round_trip() {
    let bytes: [u8; 5] = kani::any();
    let mut runs: Vec<(u8, usize)> = Vec::new();
    for byte in bytes {
        match runs.last_mut() {
            Some((value, count)) if *value == byte => *count += 1,
            _ => runs.push((byte, 1)),
        }
    }
    assert!(runs
        .into_iter()
        .flat_map(|(value, count)| std::iter::repeat_n(value, count))
        .eq(bytes));
}

const fn crc8_shift(mut crc: u8) -> u8 {
    let mut bit = 0;
    while bit < 8 {
        crc = if crc & 0x80 == 0 { crc << 1 } else { crc << 1 ^ 7 };
        bit += 1;
    }
    crc
}

static CRC8: [u8; 256] = {
    let mut table = [0; 256];
    let mut at = 0;
    while at < 256 {
        table[at] = crc8_shift(at as u8);
        at += 1;
    }
    table
};

#[kani::proof]
fn proved_crc_table_matches_the_loop() {
    let byte: u8 = kani::any();
    assert_eq!(CRC8[usize::from(byte)], crc8_shift(byte));
}

#[kani::proof]
fn refuted_crc_tells_all_messages_apart() {
    let crc = |bytes: [u8; 2]| bytes.iter().fold(0, |crc, byte| CRC8[usize::from(crc ^ byte)]);
    let forged: [u8; 2] = kani::any();
    assert!(forged == *b"ok" || crc(forged) != crc(*b"ok"));
}

/// A queue whose counters run freely and wrap, which is right only if `N` divides 256.
struct Ring<const N: usize> {
    slots: [u16; N],
    head: u8,
    tail: u8,
}

impl<const N: usize> Ring<N> {
    fn push(&mut self, item: u16) {
        assert!(usize::from(self.tail.wrapping_sub(self.head)) < N);
        self.slots[usize::from(self.tail) % N] = item;
        self.tail = self.tail.wrapping_add(1);
    }

    fn pop(&mut self) -> Option<u16> {
        if self.head == self.tail {
            return None;
        }
        let item = self.slots[usize::from(self.head) % N];
        self.head = self.head.wrapping_add(1);
        Some(item)
    }
}

fn check_ring<const N: usize>() {
    let (start, first, second): (u8, u16, u16) = kani::any();
    let mut ring = Ring { slots: [0; N], head: start, tail: start };
    ring.push(first);
    ring.push(second);
    assert_eq!([ring.pop(), ring.pop(), ring.pop()], [Some(first), Some(second), None]);
}

#[kani::proof]
fn proved_ring_of_four_keeps_its_order() {
    check_ring::<4>();
}

#[kani::proof]
fn refuted_ring_of_five_keeps_its_order() {
    check_ring::<5>();
}

#[derive(Clone, Copy, PartialEq)]
enum Session {
    Closed,
    Greeted,
    Challenged { tries: u8 },
    Open,
}

/// Whether some sequence of messages opens the session without the password.
fn opens_without_password(messages: [u8; 7], max_tries: u8) -> bool {
    const PASSWORD: u8 = 0x5a;
    let last = messages.iter().fold(Session::Closed, |state, &message| match (state, message) {
        (Session::Closed, b'H') => Session::Greeted,
        (Session::Greeted, b'L') => Session::Challenged { tries: 0 },
        (Session::Challenged { .. }, PASSWORD) => Session::Open,
        (Session::Challenged { tries: 3 }, b'R') => Session::Open,
        (Session::Challenged { tries }, b'T') if tries < max_tries => {
            Session::Challenged { tries: tries + 1 }
        }
        (Session::Open, _) => Session::Open,
        _ => Session::Closed,
    });
    last == Session::Open && !messages.contains(&PASSWORD)
}

#[kani::proof]
fn proved_session_needs_the_password() {
    assert!(!opens_without_password(kani::any(), 2));
}

#[kani::proof]
fn refuted_session_with_one_more_try() {
    assert!(!opens_without_password(kani::any(), 3));
}

fn is_leap(year: u16) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

fn days_before(year: u16) -> u32 {
    let years = u32::from(year) - 1;
    365 * years + years / 4 - years / 100 + years / 400
}

#[kani::proof]
fn proved_years_have_the_right_length() {
    let year: u16 = kani::any();
    kani::assume((1..9999).contains(&year));
    assert_eq!(days_before(year + 1) - days_before(year), 365 + u32::from(is_leap(year)));
}

#[kani::proof]
fn refuted_every_fourth_year_is_leap() {
    let year: u16 = kani::any();
    kani::assume((1901..=2100).contains(&year));
    assert_eq!(days_before(year + 1) - days_before(year), 365 + u32::from(year % 4 == 0));
}

fn month_and_day(mut day: u16, leap: bool) -> (usize, u16) {
    let lengths = [31, 28 + u16::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let mut month = 0;
    while day > lengths[month] {
        day -= lengths[month];
        month += 1;
    }
    (month + 1, day)
}

#[kani::proof]
fn proved_day_of_the_year_has_a_month() {
    let (day, leap): (u16, bool) = kani::any();
    kani::assume((1..=365 + u16::from(leap)).contains(&day));
    let (month, day) = month_and_day(day, leap);
    assert!((1..=12).contains(&month) && (1..=31).contains(&day));
}

#[kani::proof]
fn refuted_day_366_of_any_year() {
    let (day, leap): (u16, bool) = kani::any();
    kani::assume((1..=366).contains(&day));
    month_and_day(day, leap);
}

fn evaluate(program: [u8; 4], divide: fn(i8, i8) -> Option<i8>) -> Option<i8> {
    let mut stack: Vec<i8> = Vec::new();
    for op in program {
        let value = match op {
            b'+' => stack.pop()?.checked_add(stack.pop()?)?,
            b'/' => {
                let divisor = stack.pop()?;
                divide(stack.pop()?, divisor)?
            }
            literal => literal as i8,
        };
        stack.push(value);
    }
    stack.pop()
}

#[kani::proof]
fn proved_stack_machine_never_panics() {
    evaluate(kani::any(), i8::checked_div);
}

#[kani::proof]
fn refuted_stack_machine_checks_only_for_zero() {
    evaluate(kani::any(), |a, b| (b != 0).then(|| a / b));
}

#[kani::proof]
fn proved_union_find_joins_its_arguments() {
    fn root(parents: &[usize; 4], mut node: usize) -> usize {
        while parents[node] != node {
            node = parents[node];
        }
        node
    }
    let mut parents = [0, 1, 2, 3];
    let edges = kani::any::<[(usize, usize); 2]>().map(|(a, b)| (a % 4, b % 4));
    for (a, b) in edges {
        parents[root(&parents, a)] = root(&parents, b);
    }
    assert!(edges.iter().all(|&(a, b)| root(&parents, a) == root(&parents, b)));
}
