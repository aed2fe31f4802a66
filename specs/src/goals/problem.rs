//! What is wrong with a file, and where.

use std::fmt;

/// Both count from one, and the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    pub place: Place,
    pub message: String,
    /// Something is too large or too deep, so the whole file is refused.
    pub is_excess: bool,
}

pub(super) type Result<T> = std::result::Result<T, Problem>;

impl Place {
    pub(super) fn problem(self, message: impl Into<String>) -> Problem {
        Problem { place: self, message: message.into(), is_excess: false }
    }

    pub(super) fn excess(self, message: impl Into<String>) -> Problem {
        Problem { is_excess: true, ..self.problem(message) }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}: {}", self.place.line, self.place.column, self.message)
    }
}

impl std::error::Error for Problem {}

/// For the use of a name whose declaration has a problem.
pub(super) fn unread(name: &str, why: &Problem, place: Place) -> Problem {
    place.problem(format!("the declaration of {} is not understood ({why})", quoted(name)))
}

/// Imported text, as a message cites it.
pub(super) fn quoted(text: &str) -> String {
    const LONGEST: usize = 60;
    let end = text.floor_char_boundary(LONGEST);
    format!("`{}{}`", &text[..end], if end < text.len() { "…" } else { "" })
}
