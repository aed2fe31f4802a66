//! Takes the draws from the values of a Kani playback test: the bytes of one primitive each, in the
//! order in which Kani's own generators ask for them. Each draw that results goes in the transcript.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

use super::hooks::__refute_native_transcribe;
use super::{DRAWS, end, lock};

type Draw = (&'static str, u128);

/// How Kani makes a value that the facade makes from other draws. `item` makes one item.
pub enum Layout {
    /// An `i32` picks the variant, where the facade draws this type.
    Variant { scalar: &'static str, last: u32 },
    /// `Included`, `Excluded` and `Unbounded` are 0, 1 and the rest.
    Bound,
    /// The nanoseconds come first.
    Duration,
    /// The length, then `most` items whatever the length.
    Padded { most: usize, item: fn() },
    /// The same, but an empty list has no items.
    PaddedUnlessEmpty { most: usize, item: fn() },
    /// `most` bytes, of which the text is the longest valid prefix.
    Text { most: usize },
    /// `most` times a `bool`, and an item if it is true.
    Flagged { most: usize, item: fn() },
}

static VALUES: OnceLock<Mutex<VecDeque<Vec<u8>>>> = OnceLock::new();
/// An item is being made only to learn its draws, so the log must not hear of it.
static IS_REHEARSING: AtomicBool = AtomicBool::new(false);
static REHEARSED: Mutex<Vec<Draw>> = Mutex::new(Vec::new());

/// `bytes` are numbers with spaces between them.
pub(super) fn add_value(bytes: &str) {
    let bytes = bytes.split(' ').filter_map(|byte| byte.parse().ok()).collect();
    lock(VALUES.get_or_init(Mutex::default)).push_back(bytes);
}

pub(super) fn is_rehearsing() -> bool {
    IS_REHEARSING.load(Relaxed)
}

/// `None` unless this run is a playback.
pub(super) fn next_draw(scalar: &'static str) -> Option<u128> {
    VALUES.get()?;
    let queued = lock(&DRAWS).pop_front();
    let bits = queued.map_or_else(|| read(scalar), |(_, bits)| bits);
    match is_rehearsing() {
        true => lock(&REHEARSED).push((scalar, bits)),
        false => __refute_native_transcribe(scalar, bits),
    }
    Some(bits)
}

fn read(scalar: &str) -> u128 {
    let size = match scalar {
        "bool" => 1,
        "char" => size_of::<char>(),
        number => number[1..].parse().unwrap_or(usize::BITS as usize) / 8,
    };
    let value = VALUES.get().and_then(|values| lock(values).pop_front());
    let value = value.unwrap_or_else(|| end(&["exhausted"]));
    if value.len() != size {
        end(&["mismatch", scalar, &format!("[u8; {}]", value.len())]);
    }
    let bits = value.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
    if scalar == "bool" && bits > 1 { end(&["rejected"]) } else { bits }
}

fn rehearse(item: fn()) -> Vec<Draw> {
    let (start, was_rehearsing) = (lock(&REHEARSED).len(), IS_REHEARSING.swap(true, Relaxed));
    item();
    IS_REHEARSING.store(was_rehearsing, Relaxed);
    lock(&REHEARSED).split_off(start)
}

/// Reads the next value as Kani would, and queues the draws from which the facade makes the same.
pub(super) fn translate(layout: &Layout) {
    // Draws that are still queued are those of an enclosing value, and so of this one.
    if VALUES.get().is_none() || !lock(&DRAWS).is_empty() {
        return;
    }
    let list =
        |items: &[Vec<Draw>]| [vec![("usize", items.len() as u128)], items.concat()].concat();
    let draws = match *layout {
        Layout::Variant { scalar, last } => vec![(scalar, read("i32").min(last.into()))],
        Layout::Bound => vec![("u8", (read("u8").min(2) + 1) % 3)],
        Layout::Duration => {
            let nanoseconds = read("u32");
            vec![("u64", read("u64")), ("u32", nanoseconds)]
        }
        Layout::Padded { most, item } | Layout::PaddedUnlessEmpty { most, item } => {
            let length = read("usize") as usize;
            if length > most {
                end(&["rejected"]);
            }
            let has_items = length > 0 || matches!(layout, Layout::Padded { .. });
            let items = (0..if has_items { most } else { 0 }).map(|_| rehearse(item));
            list(&Vec::from_iter(items)[..length])
        }
        Layout::Text { most } => {
            let bytes = Vec::from_iter((0..most).map(|_| read("u8") as u8));
            let text = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            list(&Vec::from_iter(text.bytes().map(|byte| vec![("u8", byte.into())])))
        }
        Layout::Flagged { most, item } => {
            list(&Vec::from_iter((0..most).filter(|_| read("bool") == 1).map(|_| rehearse(item))))
        }
    };
    lock(&DRAWS).extend(draws.into_iter().map(|(scalar, bits)| (scalar.to_owned(), bits)));
}
