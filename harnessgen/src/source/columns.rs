//! Takes a column in an edited line back to the line as it is written.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// A file, a line and a column.
pub type Elsewhere = (PathBuf, (u32, u32));

/// One edit, in the columns of the line as it is written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Shift {
    pub column: u32,
    pub removed: u32,
    pub added: u32,
    /// What it adds was written there.
    pub stands_for: Option<Elsewhere>,
}

/// For each file and line, its edits from left to right.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Columns(pub(super) BTreeMap<PathBuf, BTreeMap<u32, Vec<Shift>>>);

impl Columns {
    pub fn merge(&mut self, other: Self) {
        self.0.extend(other.0);
    }

    /// A place in text that was added is where it was added, unless that text stands for other.
    pub fn as_written(&self, file: &Path, line: u32, mut column: u32) -> Elsewhere {
        for shift in self.0.get(file).and_then(|lines| lines.get(&line)).into_iter().flatten() {
            if column < shift.column {
                break;
            } else if column < shift.column + shift.added {
                return shift.stands_for.clone().unwrap_or((file.to_owned(), (line, shift.column)));
            }
            column = column - shift.added + shift.removed;
        }
        (file.to_owned(), (line, column))
    }
}
