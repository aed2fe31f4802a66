//! The first line of a generated file, which gives its format and tells whether someone has edited
//! the rest.

use std::path::Path;

use anyhow::{Result, bail};
use refute_harnessgen::write::MARK;

use crate::output::from_here;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum State {
    Missing,
    /// It says what would be written now, though the lines that it cites may have moved.
    Current,
    Outdated,
    /// With whether what it was edited from is current. A file of the user's own is not.
    Edited {
        is_current: bool,
    },
}

/// Of generated harnesses, imported obligations and drafts. A heading without one is in the first.
const FORMAT: u64 = 1;
const FORMAT_LABEL: &str = "`, format ";
const LABEL: &str = "Checksum: ";

/// Another formatter's choices and moved lines change nothing. This must stay the same in later
/// releases, or they would take every file for an edited one.
fn checksum(body: &str) -> String {
    let without_line = |line: &str| match line.trim_start().starts_with("/// - ") {
        true => {
            line.trim_end().trim_end_matches(|c: char| c == ']' || c.is_ascii_digit()).to_owned()
        }
        false => line.to_owned(),
    };
    let text: String = body.lines().map(without_line).collect();
    let mut hasher = fnv::FnvHasher::default();
    for byte in text.bytes().filter(|byte| !byte.is_ascii_whitespace() && !b",{}".contains(byte)) {
        std::hash::Hasher::write_u8(&mut hasher, byte);
    }
    format!("{:016x}", std::hash::Hasher::finish(&hasher))
}

/// `comment` starts a comment in the file's language.
pub fn stamped(body: &str, target: &str, comment: &str) -> String {
    under(&format!("{comment}{} --target {target}`", gen_mark()), body)
}

/// The heading ends with the command that writes the file, in backticks.
pub fn under(heading: &str, body: &str) -> String {
    format!("{heading}, format {FORMAT}. {LABEL}{}\n{body}", checksum(body))
}

/// Nothing else in a file in a newer format can be relied on, not even whether it has been edited.
pub fn refuse_newer(path: &Path, text: &str) -> Result<()> {
    let command = text.lines().next().and_then(|first| first.split_once(" by `cargo refute "));
    let format = command.and_then(|(_, rest)| {
        let (_, rest) = rest.split_once(FORMAT_LABEL)?;
        rest.split(|letter: char| !letter.is_ascii_digit()).next()?.parse::<u64>().ok()
    });
    if let Some(format) = format.filter(|&format| format > FORMAT) {
        bail!("{} has format {format}, which needs a newer cargo-refute", from_here(path));
    }
    Ok(())
}

fn gen_mark() -> &'static str {
    MARK.trim_start_matches('/')
}

fn recorded<'a>(mark: &str, text: &'a str) -> Option<(&'a str, &'a str)> {
    let (first, body) = text.split_once('\n').filter(|(first, _)| first.contains(mark))?;
    Some((first.rsplit_once(LABEL)?.1.trim(), body))
}

pub fn is_generated(text: &str) -> bool {
    recorded(gen_mark(), text).is_some()
}

pub fn state(existing: &str, new: &str) -> State {
    state_by(gen_mark(), existing, new)
}

/// Of a file whose heading has these words.
pub fn state_by(mark: &str, existing: &str, new: &str) -> State {
    let recorded = |text| recorded(mark, text);
    let is_current = recorded(existing).map(|(sum, _)| sum) == recorded(new).map(|(sum, _)| sum);
    match recorded(existing) {
        _ if existing.trim().is_empty() => State::Missing,
        Some((sum, body)) if sum == checksum(body) => {
            if is_current {
                State::Current
            } else {
                State::Outdated
            }
        }
        _ => State::Edited { is_current },
    }
}
