//! Keeps as many of an order's patches as compile.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::PathBuf;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use refute_harnessgen::{Edits, Patch};

use super::generation;

/// After this many failed compilations, all that are left are dropped.
const MOST_ATTEMPTS: u32 = 12;

pub struct Patches<'a> {
    all: &'a BTreeMap<usize, Patch>,
    /// The error that each was dropped for.
    pub dropped: BTreeMap<usize, String>,
    /// Where their changes were in the latest compilation.
    applied: Vec<(usize, PathBuf, Range<usize>)>,
    attempts: u32,
}

impl<'a> Patches<'a> {
    pub fn new(all: &'a BTreeMap<usize, Patch>) -> Self {
        Self { all, dropped: BTreeMap::new(), applied: Vec::new(), attempts: 0 }
    }

    /// They must be the last edits.
    pub fn add_to(&mut self, edits: &mut Edits) {
        let kept = self.all.iter().filter(|(number, _)| !self.dropped.contains_key(number));
        kept.for_each(|(&number, patch)| edits.add_patch(number, patch));
        self.applied = edits.patched();
        self.applied.retain(|(number, ..)| self.all.contains_key(number));
    }

    /// Drops some after a failed compilation. False if there was none left.
    pub fn recover(&mut self, diagnostics: &str) -> bool {
        let errors: Vec<Diagnostic> = generation::errors(diagnostics).collect();
        let mut blamed: Vec<_> =
            errors.iter().filter_map(|error| Some((self.nearest(error)?, error))).collect();
        self.attempts += 1;
        if let Some(first) =
            errors.first().filter(|_| blamed.is_empty() || self.attempts >= MOST_ATTEMPTS)
        {
            blamed.extend(self.applied.iter().map(|(number, ..)| (*number, first)));
        }
        for (number, error) in &blamed {
            self.dropped.entry(*number).or_insert_with(|| error.message.clone());
        }
        !blamed.is_empty()
    }

    /// The patch with the change that is nearest to what the error points at, and above all to its
    /// main place.
    fn nearest(&self, error: &Diagnostic) -> Option<usize> {
        let distance = |span: &DiagnosticSpan, range: &Range<usize>| {
            let (start, end) = (span.byte_start as usize, span.byte_end as usize);
            let gap =
                (start + 1).saturating_sub(range.end).max((range.start + 1).saturating_sub(end));
            (gap, !span.is_primary, range.start.abs_diff(start))
        };
        let pairs = generation::spans(error).into_iter().flat_map(|span| {
            let in_file =
                self.applied.iter().filter(|(_, file, _)| file.ends_with(&span.file_name));
            in_file.map(move |(number, _, range)| (distance(span, range), *number))
        });
        pairs.min().map(|(_, number)| number)
    }
}
