//! Keeps as much of the translation of a crate's `verus!` blocks as compiles.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticSpan};
use refute_harnessgen::verus::{Part, Refusals, Translation};
use refute_harnessgen::{Columns, Edits, SourceTree};

use super::{Shadow, generation};
use crate::build::Unit;

const THEORY: &str = "theory.rs";
/// An import that does not resolve, or is private. A ghost item's looks like that once it is erased.
const BAD_IMPORTS: [&str; 5] = ["E0432", "E0433", "E0603", "E0364", "E0365"];
const UNRESOLVED: [&str; 5] = ["E0405", "E0412", "E0425", "E0433", "E0599"];
const CALL_IN_CONSTANT: &str = "E0015";

/// Whether a crate may have such a block. This is much quicker than parsing it.
pub fn is_suspected(unit: &Unit) -> bool {
    fn is_below(path: &Path) -> bool {
        let is_apart = |folder: &Path| {
            folder.is_symlink()
                || ["Cargo.toml", "CACHEDIR.TAG", "HEAD"]
                    .iter()
                    .any(|mark| folder.join(mark).exists())
        };
        let is_in = |entry: PathBuf| {
            if entry.is_dir() { !is_apart(&entry) && is_below(&entry) } else { has_block(&entry) }
        };
        path.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).any(is_in)
    }
    fn has_block(file: &Path) -> bool {
        file.extension().is_some_and(|extension| extension == "rs")
            && std::fs::read_to_string(file)
                .is_ok_and(|text| text.contains("verus!") || text.contains("verus !"))
    }
    let root = unit.root_file();
    unit.names_crate("vstd") || has_block(&root) || root.parent().is_some_and(is_below)
}

/// Reports an error as rustc would, so that cargo does not go on to print its whole command.
pub fn report(error: &anyhow::Error) {
    let message = format!("{error:#}");
    let rendered = format!("error: {}\n", crate::output::escape::printable_line(&message));
    eprintln!(
        "{}",
        serde_json::json!({"message": message, "level": "error", "rendered": rendered, "spans": [], "children": []})
    );
}

pub struct Recovery {
    /// A function has lost all its checks, so it must not keep its harness.
    pub changes_plan: bool,
}

pub struct Verus<'a> {
    tree: &'a SourceTree,
    unit: &'a Unit,
    refusals: Refusals,
    translation: Translation,
    /// Where the parts were in the latest compilation, and whether each is an import.
    extents: Vec<(Part, PathBuf, Range<usize>, bool)>,
}

impl<'a> Verus<'a> {
    pub fn new(tree: &'a SourceTree, unit: &'a Unit) -> Result<Self> {
        let mut verus = Self {
            tree,
            unit,
            refusals: Refusals::new(),
            translation: Translation::default(),
            extents: Vec::new(),
        };
        verus.translate().map(|()| verus)
    }

    fn translate(&mut self) -> Result<()> {
        let translation = Translation::of(
            self.tree,
            &self.unit.compilation.folder,
            self.unit.names_crate("vstd"),
            &self.refusals,
        );
        self.translation =
            translation.map_err(|error| anyhow!("cannot read a `verus!` block: {error}"))?;
        Ok(())
    }

    /// What to add to the errors of a build that has failed for good.
    pub fn advice(&self, diagnostics: &str) -> Option<&'static str> {
        let is_unresolved =
            |error: Diagnostic| error.code.is_some_and(|code| UNRESOLVED.contains(&&*code.code));
        let may_be_missing =
            !self.unit.names_crate("vstd") && generation::errors(diagnostics).any(is_unresolved);
        may_be_missing.then_some("note: only a little of `vstd` is built in; for the rest, check a package that depends on it")
    }

    pub fn add_to(&self, edits: &mut Edits, shadow: &Shadow) -> Result<()> {
        let folder = shadow.path_of(&generation::folder());
        std::fs::create_dir_all(&folder)?;
        std::fs::write(folder.join(THEORY), self.translation.theory())?;
        self.translation.add_to(edits, &folder.join(THEORY));
        Ok(())
    }

    /// To be called after the last edit.
    pub fn locate(&mut self, edits: &Edits) -> Columns {
        self.extents = self.translation.extents(&edits.patched());
        edits.columns(|number| self.translation.stands_for(number))
    }

    /// Does without the parts that a failed compilation points at. `None` if it points at none.
    pub fn recover(&mut self, diagnostics: &str) -> Result<Option<Recovery>> {
        let (known, unchecked) = (self.refusals.len(), self.translation.unchecked);
        for error in generation::errors(diagnostics) {
            for part in self.culprits(&error) {
                self.refusals.entry(part).or_insert_with(|| {
                    format!("its translation does not compile ({})", error.message)
                });
            }
        }
        self.translate()?;
        let changes_plan = self.translation.unchecked != unchecked;
        Ok((self.refusals.len() > known).then_some(Recovery { changes_plan }))
    }

    fn culprits(&self, error: &Diagnostic) -> Vec<Part> {
        let code = error.code.as_ref().map_or("", |code| &code.code);
        let holder = |span: &DiagnosticSpan| {
            if Path::new(&span.file_name)
                .ends_with(generation::folder().join(THEORY).strip_prefix("/").ok()?)
            {
                return self.translation.part_of_theory(span.line_start);
            }
            // An unresolved path may start before the name that is left out.
            let touches = |range: &Range<usize>, is_import: bool| match is_import {
                true => {
                    BAD_IMPORTS.contains(&code)
                        && span.is_primary
                        && range.start < span.byte_end as usize
                        && (span.byte_start as usize) < range.end
                }
                false => range.contains(&(span.byte_start as usize)),
            };
            let mut parts = self.extents.iter().filter(|(_, file, range, is_import)| {
                file.ends_with(&span.file_name) && touches(range, *is_import)
            });
            parts.next().map(|(part, ..)| *part)
        };
        let mut spans = generation::spans(error);
        spans.sort_by_key(|span| !span.is_primary);
        match spans.into_iter().find_map(holder) {
            Some(part) => vec![part],
            None if code == CALL_IN_CONSTANT => {
                self.translation.constant_functions_in(&error.message)
            }
            None => Vec::new(),
        }
    }
}
