//! Names that say what a test expects.

use std::collections::BTreeSet;

use heck::ToSnakeCase;

use crate::excerpt::text;

/// What an obligation says of its function.
pub enum Promise<'a> {
    /// The user has named it.
    Stated,
    Contract,
    /// It did panic, with this message.
    NoPanic(&'a str),
}

/// The words of the standard library's panics, and what a function that avoids each does.
const PANICS: [(&str, &str); 9] = [
    ("divide by zero", "does_not_divide_by_zero"),
    ("divisor of zero", "does_not_divide_by_zero"),
    ("overflow", "does_not_overflow"),
    ("char boundary", "keeps_to_char_boundaries"),
    ("out of bounds", "stays_in_bounds"),
    ("out of range for", "stays_in_bounds"),
    ("on a `None` value", "does_not_unwrap_none"),
    ("on an `Err` value", "does_not_unwrap_an_error"),
    ("", "does_not_panic"),
];

/// The names in one file.
pub struct Names(BTreeSet<String>);

impl Names {
    pub fn taken_in(file: &str) -> Self {
        let functions = file.split("fn ").skip(1);
        let name = |rest: &str| rest.split(['(', '<']).next().unwrap_or_default().trim().to_owned();
        Self(functions.map(name).collect())
    }

    /// `path` is the obligation's name.
    pub fn choose(&mut self, path: &str, promise: &Promise) -> String {
        let subject = match promise {
            Promise::Stated => path.rsplit("::").next().unwrap_or(path).to_owned(),
            // Modules are left out, but types and traits are not.
            _ => {
                let segments = Vec::from_iter(path.split("::"));
                let is_kept = |(index, segment): &(usize, &&str)| {
                    index + 1 == segments.len()
                        || segment
                            .contains(|c: char| !c.is_lowercase() && !c.is_numeric() && c != '_')
                };
                let kept = segments.iter().enumerate().filter(is_kept).map(|(_, segment)| *segment);
                Vec::from_iter(kept).join("_").replace(" as ", "_")
            }
        };
        let outcome = match promise {
            Promise::Stated => "",
            Promise::Contract => "keeps_its_contract",
            Promise::NoPanic(message) => {
                PANICS.iter().find(|(words, _)| message.contains(words)).map_or("", |known| known.1)
            }
        };
        text::fresh(&format!("{subject}_{outcome}").to_snake_case(), &mut self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_what_is_expected_and_is_new() {
        let mut names = Names::taken_in("#[test]\nfn sums() {}");
        assert_eq!(names.choose("proofs::sums", &Promise::Stated), "sums_2");
        assert_eq!(names.choose("match", &Promise::Stated), "match_2");
        let overflow = Promise::NoPanic("attempt to add with overflow");
        assert_eq!(
            names.choose("ring::RingBuffer::push", &overflow),
            "ring_buffer_push_does_not_overflow"
        );
        let other = Promise::NoPanic("no");
        assert_eq!(
            names.choose("<Size as FromStr>::from_str", &other),
            "size_from_str_from_str_does_not_panic"
        );
    }
}
