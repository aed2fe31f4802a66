//! Changes to the user's source that last for one build.

use std::ops::Range;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

/// Changes to one file, which are kept or dropped together. Lines keep their numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Patch {
    /// As the [`super::SourceTree`] of the file's crate spells it.
    pub file: PathBuf,
    /// The ranges are in that tree's text, and no range of any patch lies within another.
    pub changes: Vec<Change>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    pub range: Range<usize>,
    pub text: String,
    /// Among insertions at one offset, the lower comes first.
    pub rank: i64,
}

impl Change {
    pub fn insert(at: usize, text: impl ToString) -> Self {
        Self::replace(at..at, text)
    }

    pub fn replace(range: Range<usize>, text: impl ToString) -> Self {
        Self { range, text: text.to_string(), rank: 0 }
    }

    /// Text around a range. Such pairs nest as their ranges do.
    pub fn wrap(range: Range<usize>, before: impl ToString, after: impl ToString) -> [Self; 2] {
        let length = range.len() as i64;
        [
            Self { rank: i64::MAX / 2 - length, ..Self::insert(range.start, before) },
            Self { rank: i64::MIN / 2 + length, ..Self::insert(range.end, after) },
        ]
    }
}
