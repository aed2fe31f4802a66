//! Reads what `verus --error-format=json` prints, also by way of cargo.

use std::path::PathBuf;

use anyhow::{Result, bail};
use refute_harnessgen::verus::ClaimKind;
use serde::Deserialize;
use serde_json::Value;

#[derive(Deserialize)]
pub struct Diagnostic {
    pub message: String,
    level: String,
    pub spans: Vec<Span>,
}

#[derive(Deserialize)]
pub struct Span {
    pub file_name: PathBuf,
    pub line_start: u32,
    pub column_start: u32,
    pub line_end: u32,
    pub column_end: u32,
    pub is_primary: bool,
    /// The source, as Verus read it.
    #[serde(default)]
    pub text: Vec<Line>,
}

#[derive(Deserialize)]
pub struct Line {
    pub text: String,
}

/// What Verus could not show.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Subject {
    Clause(&'static [ClaimKind]),
    /// That an operation does not panic.
    Safety,
}

impl Diagnostic {
    /// `None` for a kind of error that is not checked.
    pub fn subject(&self) -> Option<Subject> {
        use ClaimKind::*;
        let says = |words: &str| self.message.contains(words);
        Some(match () {
            _ if says("postcondition not satisfied") => Subject::Clause(&[Postcondition, LoopExit]),
            _ if says("precondition not") => Subject::Clause(&[Precondition]),
            _ if says("invariant not satisfied") || says("loop ensures not satisfied") => {
                Subject::Clause(&[Invariant, LoopExit])
            }
            _ if says("assertion failed")
                || says("assertion not satisfied")
                || says("requires not satisfied") =>
            {
                Subject::Clause(&[Assertion])
            }
            _ if self.message.starts_with("possible ") => Subject::Safety,
            _ => return None,
        })
    }

    pub fn primary(&self) -> &Span {
        self.spans.iter().find(|span| span.is_primary).unwrap_or(&self.spans[0])
    }
}

impl Span {
    pub fn place(&self) -> String {
        format!("{}:{}:{}", self.file_name.display(), self.line_start, self.column_start)
    }
}

/// The start of each object that may be a diagnostic. Other output may come before it on its line.
fn starts(text: &str) -> impl Iterator<Item = usize> {
    let is_opening = |rest: &str| {
        [
            "\"$message_type\"",
            "\"message\"",
            "\"reason\"",
            "\"rendered\"",
            "\"children\"",
            "\"level\"",
            "\"spans\"",
        ]
        .iter()
        .any(|key| rest.trim_start().starts_with(key))
    };
    text.match_indices('{').map(|(at, _)| at).filter(move |&at| is_opening(&text[at + 1..]))
}

pub fn are_in(text: &str) -> bool {
    starts(text).next().is_some()
}

/// The errors that point at some source. An error starts with `line:column`.
pub fn errors(text: &str) -> Result<Vec<Diagnostic>> {
    let (mut found, mut done) = (Vec::new(), 0);
    for start in starts(text) {
        if start < done {
            continue;
        }
        let place = |line: usize, column: usize| {
            let before = &text[..start];
            let indent = if line == 1 {
                before.rsplit('\n').next().unwrap_or_default().chars().count()
            } else {
                0
            };
            format!("{}:{}", before.matches('\n').count() + line, indent + column.max(1))
        };
        let mut stream = serde_json::Deserializer::from_str(&text[start..]).into_iter::<Value>();
        let mut object = match stream.next() {
            Some(Err(error)) => bail!(
                "{}: this JSON is not valid: {}",
                place(error.line(), error.column()),
                error.to_string().split(" at line").next().unwrap_or_default()
            ),
            other => other.and_then(Result::ok).unwrap_or_default(),
        };
        done = start + stream.byte_offset();
        if object["reason"] == "compiler-message" {
            object = object["message"].take();
        }
        if object.get("spans").is_some() {
            match serde_json::from_value::<Diagnostic>(object) {
                Ok(diagnostic) => found.extend(
                    Some(diagnostic).filter(|each| each.level == "error" && !each.spans.is_empty()),
                ),
                Err(error) => bail!("{}: this is not a diagnostic: {error}", place(1, 1)),
            }
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use super::errors;

    const SAMPLE: &str = r#"note: {"reason":"compiler-message","message":{"message":"assertion failed","level":"error","spans":[{"file_name":"é.rs","line_start":3,"column_start":9,"line_end":3,"column_end":10,"is_primary":true}]}}
{"$message_type":"diagnostic","message":"aborting","level":"error","spans":[]}"#;

    #[test]
    fn any_damage_gives_diagnostics_or_an_error_with_a_place() {
        assert_eq!(errors(SAMPLE).unwrap()[0].primary().place(), "é.rs:3:9");
        let letters = Vec::from_iter(SAMPLE.chars());
        let mut refused = 0;
        for at in 0..letters.len() {
            for other in ["", "{", "}", "\"", "[", "\n", "-1", "é", "null", &"[".repeat(600)] {
                let text = String::from_iter(&letters[..at])
                    + other
                    + &String::from_iter(&letters[at + 1..]);
                match errors(&text) {
                    Ok(found) => {
                        assert!(found.iter().all(|each| !each.primary().place().is_empty()))
                    }
                    Err(error) => {
                        let error = error.to_string();
                        assert!(
                            error.split(':').take(2).all(|part| part.parse::<u32>().is_ok()),
                            "{error}"
                        );
                        refused += 1;
                    }
                }
            }
        }
        assert!(refused > 100);
    }
}
