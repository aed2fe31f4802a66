//! Adds to the user's files. Nothing that is in them changes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use refute_harnessgen::regress::{self, Names, Test, TestModule};

use crate::console;
use crate::layout::{Layout, Place};
use crate::source_files::{declare, format, read, replace, with_line_ends_of};

const HEADER: &str = "\
//! Inputs on which `cargo refute` found a failure.
//!
//! `cargo refute regress` only appends to this file, so any test may be edited, renamed or moved.
";

/// Nothing is written until all is known.
#[derive(Default)]
pub struct Changes(BTreeMap<PathBuf, TestFile>);

pub struct TestFile {
    pub path: PathBuf,
    pub names: Names,
    edition: String,
    /// Unless it is an integration test.
    module: Option<TestModule>,
    existing: String,
    declarations: String,
    tests: String,
    /// Other files that they need, with their texts.
    support: BTreeMap<PathBuf, &'static str>,
}

impl Changes {
    pub fn file(&mut self, layout: &Layout, place: &Place) -> Result<&mut TestFile> {
        let (path, module) = match place {
            Place::Outside => (layout.outside.clone(), None),
            Place::Inside(parent) => {
                let module = layout.module(parent);
                (module.as_ref().map(|module| module.file.clone()), module)
            }
        };
        let vacant = match self.0.entry(path.context("a test has no file to go in")?) {
            Entry::Occupied(known) => return Ok(known.into_mut()),
            Entry::Vacant(vacant) => vacant,
        };
        let path = vacant.key().clone();
        let existing = read(&path)?;
        if let Some(error) = regress::syntax_error(&existing) {
            bail!("nothing was written, because {} does not parse: {error}", path.display());
        }
        Ok(vacant.insert(TestFile {
            path,
            names: Names::taken_in(&existing),
            edition: layout.edition.clone(),
            module,
            existing,
            declarations: String::new(),
            tests: String::new(),
            support: BTreeMap::new(),
        }))
    }

    /// Returns each file of tests that has got a `mod` line, and the file that holds the line.
    pub fn apply(self) -> Result<BTreeMap<PathBuf, PathBuf>> {
        let mut declared = BTreeMap::new();
        // The tests come first, so that no `mod` line is ever without its file.
        for file in self.0.values() {
            file.append()?;
            if let Some(module) = file.module.as_ref().filter(|module| !module.is_declared) {
                declared.insert(file.path.clone(), module.parent_file.clone());
            }
        }
        declare(self.0.values().filter_map(|file| file.module.as_ref()))?;
        Ok(declared)
    }
}

impl TestFile {
    pub fn contains(&self, marker: &str) -> bool {
        self.existing.contains(marker)
    }

    /// The 2015 edition needs this for each crate that a `use` names.
    pub fn declare_crates<'a>(&mut self, names: impl Iterator<Item = &'a String>) {
        for line in names.map(|name| format!("extern crate {name};")) {
            if !self.existing.contains(&line) && !self.declarations.contains(&line) {
                self.declarations += &format!("{line}\n");
            }
        }
    }

    pub fn add(&mut self, test: &Test, package: &Path) {
        let support = super::support::needed_by(&test.text());
        self.support.extend(support.map(|(path, text)| (package.join(path), text.as_str())));
        self.tests += &format!("\n{}", test.text());
    }

    fn append(&self) -> Result<()> {
        if self.tests.is_empty() {
            return Ok(());
        }
        for (path, text) in self.support.iter().filter(|(path, _)| !path.exists()) {
            replace(path, &format(text, path, "2021").unwrap_or_else(|_| text.to_string()))?;
        }
        let header = if self.existing.trim().is_empty() { HEADER } else { "" };
        let new = format!("{header}\n{}{}", self.declarations, self.tests);
        let new = format(new.trim_start(), &self.path, &self.edition).unwrap_or_else(|error| {
            console::warning(&format!(
                "the new tests in {} are not formatted: {error:#}",
                self.path.display()
            ));
            new
        });
        let existing = read(&self.path)?;
        let gap = match &existing {
            text if text.is_empty() || text.ends_with("\n\n") || text.ends_with("\n\r\n") => "",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        replace(
            &self.path,
            &(existing.clone() + &with_line_ends_of(&existing, &(gap.to_owned() + &new))),
        )
    }
}
