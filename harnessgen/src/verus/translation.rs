//! All that is added to a crate's erased text.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};

use refute_specs::rust::{IMPORTS, Writer};

use super::checks::{Checks, Claim};
use super::index::{Entry, Index};
use super::theory::{self, Builder};
use super::{Why, extent};
use crate::source::Elsewhere;
use crate::{Change, Edits, Patch, SourceTree};

/// The module with the theory, and the path to its items.
const MODULE: &str = "__refute_theory";
pub(super) const HOME: &str = "crate::__refute_theory::";

/// Something that the crate can do without, if rustc refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Part {
    file: usize,
    offset: usize,
    /// Tells apart those at one offset.
    layer: usize,
}

impl Part {
    pub(super) fn at(file: usize, offset: usize, layer: usize) -> Self {
        Self { file, offset, layer }
    }
}

pub type Refusals = BTreeMap<Part, Why>;

pub(super) struct Addition {
    pub file: usize,
    pub change: Change,
    pub part: Option<Part>,
    /// Where the clause that it checks is written.
    pub stands_for: Option<Elsewhere>,
}

#[derive(Default)]
pub struct Translation {
    pub(super) changes: Vec<Addition>,
    /// The theory's module, with an item on each line.
    lines: Vec<(String, Option<Part>)>,
    /// The imports that could be left out, with their bytes in the erased text.
    imports: Vec<(Part, Range<usize>)>,
    /// The `const fn`s that have been made ordinary, so that they can hold checks.
    pub(super) constant_functions: Vec<(String, Part)>,
    pub claims: Vec<Claim>,
    /// Where ghost code is, and the calls in it that are checked.
    pub proofs: Vec<Claim>,
    /// How many functions have no checks at all.
    pub unchecked: usize,
    paths: Vec<PathBuf>,
}

impl Translation {
    /// Edits that belong to no [`Patch`] of an order have numbers from here on.
    const FIRST_NUMBER: usize = usize::MAX / 2;

    /// Places are shown from `root`. Without `has_vstd`, the runtime stands in for that crate.
    pub fn of(
        tree: &SourceTree,
        root: &Path,
        has_vstd: bool,
        refusals: &Refusals,
    ) -> Result<Self, String> {
        let paths = Vec::from_iter(tree.files().map(Path::to_owned));
        let shown =
            Vec::from_iter(paths.iter().map(|path| path.strip_prefix(root).unwrap_or(path)));
        let mut errors = tree
            .files
            .iter()
            .zip(&shown)
            .filter_map(|(file, path)| Some((path, file.verus.as_ref()?.errors.first()?)));
        if let Some((path, error)) = errors.next() {
            return Err(format!("{}:{error}", path.display()));
        }
        let index = Index::of(tree);
        let Builder { theory, definitions, data, .. } = Builder::run(&index, refusals);
        let mut translation = Self { paths: paths.clone(), ..Self::default() };
        for (file, source) in tree.files.iter().enumerate() {
            let repairs = source.verus.iter().flat_map(|blocks| &blocks.repairs);
            repairs.for_each(|change| translation.add(file, change.clone(), None));
        }
        let mut reached = BTreeSet::new();
        for function in &index.executable {
            Checks::add(
                function,
                &index,
                &theory,
                refusals,
                &shown,
                &mut translation,
                &mut reached,
            );
        }

        let mut writer = Writer::new(&theory, "");
        translation
            .lines
            .push((format!("use ::kani::spec; {IMPORTS} use ::core::prelude::v1::*;"), None));
        translation.lines.extend(
            theory.data.iter().zip(data).map(|(each, part)| (writer.data(each), Some(part))),
        );
        translation.lines.extend(
            reached.into_iter().map(|at: usize| {
                (writer.definition(&theory.definitions[at]), Some(definitions[at]))
            }),
        );
        for entry in index.entries.values() {
            let Entry::Data(data) = entry else { continue };
            let part = Part::at(data.home.file, extent(data.ident).start, 1);
            let text =
                theory::mirror(data, &data.ident.to_string(), &theory, &Writer::new(&theory, HOME))
                    .map(|it| it.mirror + &it.description)
                    .filter(|_| !refusals.contains_key(&part));
            let change = |text| Change {
                rank: -1,
                ..Change::insert(
                    extent(data.item).end,
                    format!(" const _: () = {{ use ::kani::spec; {text} }};"),
                )
            };
            text.into_iter()
                .for_each(|text| translation.add(data.home.file, change(text), Some(part)));
        }
        translation.add_imports(&index, has_vstd, refusals);
        Ok(translation)
    }

    pub(super) fn add(&mut self, file: usize, change: Change, part: Option<Part>) {
        self.changes.push(Addition { file, change, part, stands_for: None });
    }

    /// For the edit with this number.
    pub fn stands_for(&self, number: usize) -> Option<Elsewhere> {
        self.changes.get(number.checked_sub(Self::FIRST_NUMBER)?)?.stands_for.clone()
    }

    fn add_imports(&mut self, index: &Index, has_vstd: bool, refusals: &Refusals) {
        let mut replaced = BTreeSet::new();
        for import in index.imports.all() {
            let part = Part::at(import.file, import.range.start, 0);
            if import.is_from_verus() && !has_vstd {
                if replaced.insert((import.file, import.item.start)) {
                    self.add(
                        import.file,
                        Change::replace(import.item.clone(), "use ::kani::verus::*;"),
                        None,
                    );
                }
            } else if refusals.contains_key(&part) {
                self.add(
                    import.file,
                    Change::replace(import.range.clone(), " ".repeat(import.range.len())),
                    None,
                );
            } else {
                self.imports.push((part, import.range.clone()));
            }
        }
    }

    pub fn theory(&self) -> String {
        self.lines.iter().map(|(text, _)| format!("{text}\n")).collect()
    }

    /// `theory` is the file that holds [`Self::theory`].
    pub fn add_to(&self, edits: &mut Edits, theory: &Path) {
        edits.add_child(&[], MODULE, theory);
        let marks = self.imports.iter().flat_map(|(part, range)| {
            [range.start, range.end].map(|at| (part.file, Change::insert(at, "")))
        });
        let changes = self.changes.iter().map(|each| (each.file, each.change.clone())).chain(marks);
        for (number, (file, change)) in changes.enumerate() {
            edits.add_patch(
                Self::FIRST_NUMBER + number,
                &Patch { file: self.paths[file].clone(), changes: vec![change] },
            );
        }
    }

    /// Given [`Edits::patched`], where each part is in the edited text, and whether it is an import.
    pub fn extents(
        &self,
        patched: &[(usize, PathBuf, Range<usize>)],
    ) -> Vec<(Part, PathBuf, Range<usize>, bool)> {
        let found = BTreeMap::from_iter(patched.iter().filter_map(|(number, file, range)| {
            Some((number.checked_sub(Self::FIRST_NUMBER)?, (file, range)))
        }));
        let changes = self.changes.iter().enumerate().filter_map(|(at, Addition { part, .. })| {
            Some(((*part)?, found.get(&at)?.0.clone(), found[&at].1.clone(), false))
        });
        let imports = self.imports.iter().enumerate().filter_map(|(at, (part, _))| {
            let [start, end] = [0, 1].map(|side| found.get(&(self.changes.len() + 2 * at + side)));
            Some((*part, start?.0.clone(), start?.1.start..end?.1.end, true))
        });
        changes.chain(imports).collect()
    }

    pub fn part_of_theory(&self, line: usize) -> Option<Part> {
        self.lines.get(line.checked_sub(1)?)?.1
    }

    /// The functions that an error about a call in a constant may mean.
    pub fn constant_functions_in(&self, message: &str) -> Vec<Part> {
        let is_named = |name: &str| {
            message
                .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
                .any(|word| word == name)
        };
        self.constant_functions
            .iter()
            .filter(|(name, _)| is_named(name))
            .map(|(_, part)| *part)
            .collect()
    }
}
