//! Inputs, functions and places, cut down to what a reader needs.

use std::fmt::Write;

use refute_witnesses::{Input, Place};

use super::escape::printable_line;
use crate::check::Call;

/// The witness's file has them all.
const MOST_INPUTS: usize = 40;
const LONGEST_VALUE: usize = 300;
const MOST_CALLS: usize = 12;

/// `x = 1, y = 2`, or one to a line if they are long.
pub fn inputs(inputs: &[Input]) -> String {
    let mut shown: Vec<_> = inputs
        .iter()
        .take(MOST_INPUTS)
        .map(|i| printable_line(&format!("{} = {}", i.name, abridged(&i.value))))
        .collect();
    shown.extend(
        (inputs.len() > MOST_INPUTS).then(|| format!("and {} more", inputs.len() - MOST_INPUTS)),
    );
    let fits_a_line = shown.iter().map(String::len).sum::<usize>() < 80;
    shown.join(if fits_a_line { ", " } else { ",\n       " })
}

fn abridged(value: &str) -> String {
    if value.len() <= LONGEST_VALUE {
        return value.to_owned();
    }
    let start = &value[..value.floor_char_boundary(LONGEST_VALUE / 2)];
    format!("{start} … {}", &value[value.ceil_char_boundary(value.len() - LONGEST_VALUE / 2)..])
}

pub fn call_chain(calls: &[Call]) -> String {
    let mut text = "calls, innermost first:".to_owned();
    for (index, Call { function, location }) in calls.iter().enumerate() {
        let left_out = MOST_CALLS / 2..calls.len().saturating_sub(MOST_CALLS / 2);
        if !left_out.contains(&index) {
            let call = format!("{} at {}", short_function(function), short_place(location));
            let _ = write!(text, "\n  {}", printable_line(&call));
        } else if index == left_out.start {
            let _ = write!(text, "\n  ({} more)", left_out.len());
        }
    }
    text
}

/// `<Iter<u8> as Iterator>::sum`, without the modules of types or the function's own type arguments.
pub fn short_function(path: &str) -> String {
    let (mut text, mut skipped_depth) = (String::new(), 0);
    for piece in path.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_' && c != ':') {
        if skipped_depth > 0 {
            // The arrow of a function type closes nothing, so its dash makes up for it.
            skipped_depth +=
                i32::from(piece.ends_with(['<', '-'])) - i32::from(piece.ends_with('>'));
            continue;
        }
        let kept = piece.strip_suffix("::<").inspect(|_| skipped_depth = 1).unwrap_or(piece);
        let mut segments = kept.match_indices("::").map(|(at, _)| &kept[at + 2..]);
        text += segments.find(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(kept);
    }
    text
}

/// A place in another crate, from that crate's folder on.
pub fn short_place(place: &Place) -> String {
    let text = place.to_string();
    let crate_folder = text.rfind("/src/").and_then(|source| text[..source].rfind('/'));
    crate_folder
        .filter(|_| place.file.is_absolute())
        .map_or(text.clone(), |at| text[at + 1..].to_owned())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_function_keeps_only_what_identifies_it() {
        let sum =
            "<core::slice::Iter<u8> as core::iter::Iterator>::sum::<fn() -> a::B<u8>>::{closure#0}";
        assert_eq!(super::short_function(sum), "<Iter<u8> as Iterator>::sum::{closure#0}");
        assert_eq!(super::short_function("sample::parse::digits"), "sample::parse::digits");
    }
}
