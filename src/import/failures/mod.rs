//! Makes witnesses of the failures that Kani, libFuzzer and bolero have found.

mod copy;
mod crash;
mod fuzz_harness;
mod fuzzer;
mod kani;
mod playback;
mod tally;

use anyhow::Result;

use super::File;
use crate::exit::Exit;

#[derive(clap::Args)]
#[group(id = "failures")]
pub struct Arguments {
    /// The harness, fuzz target or bolero test that the failure is from [default: the one that the file or its path names]
    #[arg(long, value_name = "NAME")]
    harness: Option<String>,
}

pub fn recognises(arguments: &super::Arguments, file: &File) -> bool {
    arguments.failures.harness.is_some()
        || playback::is_in(&file.text)
        || crash::is_named_as_one(&file.path)
        || !is_text(&file.bytes)
}

pub fn import(arguments: &super::Arguments, file: &File) -> Result<Exit> {
    match playback::is_in(&file.text) && !crash::is_named_as_one(&file.path) {
        true => kani::import(arguments, file),
        false => crash::import(arguments, file),
    }
}

/// Text may have a few stray bytes, from a terminal or an old encoding.
fn is_text(bytes: &[u8]) -> bool {
    const UTF_16_MARKS: [&[u8]; 2] = [b"\xff\xfe", b"\xfe\xff"];
    const ESCAPE: char = '\x1b';
    let is_stray = |c: &char| {
        *c == char::REPLACEMENT_CHARACTER || c.is_control() && !c.is_whitespace() && *c != ESCAPE
    };
    UTF_16_MARKS.iter().any(|mark| bytes.starts_with(mark))
        || String::from_utf8_lossy(bytes).chars().filter(is_stray).count() <= bytes.len() / 20
}

/// Whether `given` is the Rust path, or an end of it.
fn is_called(path: &str, given: &str) -> bool {
    path.strip_suffix(given).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

/// For a message.
fn listed<'a>(names: impl Iterator<Item = &'a String>) -> String {
    Vec::from_iter(names.map(|name| format!("`{name}`"))).join(", ")
}

#[cfg(test)]
mod tests {
    use super::is_text;

    #[test]
    fn text_is_told_from_a_fuzzers_bytes() {
        assert!(is_text(b"\x1b[1m(assert (> x 0))\x1b[0m\r\n\t; caf\xe9 au lait"));
        assert!(is_text(b"\xff\xfe(\0a\0)\0"));
        assert!(!is_text(b"ab\0"));
        assert!(!is_text(b"\x9c\xf1key=value"));
    }
}
