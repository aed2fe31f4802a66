//! Small changes to a function, of which a strong property rejects each.
//!
//! A mutant turns an expression into `if off { expression } else { changed copy }`. Only one is on
//! at a time, so the copy is of the plain source and holds no other mutant. Operands are evaluated
//! once, nesting costs no more than its depth, and each patch compiles or fails by itself.

mod constants;
mod functions;
mod gates;
mod macros;
mod rules;
mod text;
mod walk;

use std::ops::Range;
use std::path::PathBuf;

pub use functions::{Function, functions};

use crate::{Change, Patch};

/// The name under which a patch has `runtime/kani/switches/mutants.rs`.
const RUNTIME: &str = "__refute_kani::switches::mutants";

#[derive(Clone, Debug)]
pub struct Mutation {
    /// As its [`crate::SourceTree`] spells it.
    pub file: PathBuf,
    /// The path from the crate's root.
    pub function: String,
    /// Of the operator, method or constant. Columns count characters, from 1.
    pub line: u32,
    pub column: u32,
    pub source_line: String,
    /// The expression before and after, each on one line.
    pub original: String,
    pub replacement: String,
    /// The line on which a run chooses between the two.
    pub switch_line: u32,
    /// The expression that the patch goes around, which may be more than what changes.
    site: Range<usize>,
    /// What runs in the site's place.
    code: String,
}

impl Mutation {
    /// Puts it behind [`crate::Switch::Variant`] of this number.
    pub fn patch(&self, number: u32) -> Patch {
        let import = "extern crate kani as __refute_kani;";
        // The real code comes first, so that rustc blames the copy if their types differ.
        let before = format!("(if {{ {import} {RUNTIME}::is_off::<{number}>() }} {{ (");
        let after = format!(") }} else {{ {import} ({}) }})", self.code);
        // Pairs around the same range must nest too.
        let extent = (self.site.len() as i64) << 32 | i64::from(number);
        let changes = vec![
            Change { rank: i64::MAX - extent, ..Change::insert(self.site.start, before) },
            Change { rank: i64::MIN + extent, ..Change::insert(self.site.end, after) },
        ];
        Patch { file: self.file.clone(), changes }
    }
}

/// The number of the mutant whose patch calls the compiled function of this name, if one does.
pub fn number_of_switch(function: &str) -> Option<u32> {
    function.strip_prefix("kani::switches::mutants::is_off::<")?.strip_suffix('>')?.parse().ok()
}

#[cfg(test)]
mod tests;
