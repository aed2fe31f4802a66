//! Adds to the user's files. Nothing that is in them changes.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::fs::Permissions;
use std::io::{ErrorKind, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use refute_harnessgen::regress::{self, Names, Test, TestModule};

use super::layout::{Layout, Place};
use crate::{console, process};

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
        }))
    }

    /// Returns each file of tests that has got a `mod` line, and the file that holds the line.
    pub fn apply(self) -> Result<BTreeMap<PathBuf, PathBuf>> {
        let mut declared = BTreeMap::new();
        let mut parents: BTreeMap<&Path, Vec<&TestModule>> = BTreeMap::new();
        // The tests come first, so that no `mod` line is ever without its file.
        for file in self.0.values() {
            file.append()?;
            if let Some(module) = file.module.as_ref().filter(|module| !module.is_declared) {
                parents.entry(&module.parent_file).or_default().push(module);
                declared.insert(file.path.clone(), module.parent_file.clone());
            }
        }
        for (parent, modules) in parents {
            let text = read(parent)?;
            let declaration = |module: &&TestModule| {
                ensure!(
                    module.fits(&text),
                    "{} has just changed: run the command again",
                    parent.display()
                );
                let (offset, line) = module.declaration(&text);
                Ok((offset, with_line_ends_of(&text, &line)))
            };
            replace(
                parent,
                &insert_all(&text, &modules.iter().map(declaration).collect::<Result<Vec<_>>>()?),
            )?;
        }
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

    pub fn add(&mut self, test: &Test) {
        self.tests += &format!("\n{}", test.text());
    }

    fn append(&self) -> Result<()> {
        if self.tests.is_empty() {
            return Ok(());
        }
        let header = if self.existing.trim().is_empty() { HEADER } else { "" };
        let new = format!("{header}\n{}{}", self.declarations, self.tests);
        let new = self.format(new.trim_start()).unwrap_or_else(|error| {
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

    /// On standard input, rustfmt looks for its configuration from the current folder upwards.
    fn format(&self, text: &str) -> Result<String> {
        let mut input = tempfile::tempfile()?;
        input.write_all(text.as_bytes())?;
        input.rewind()?;
        let mut rustfmt = process::command(std::env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
        rustfmt.current_dir(
            self.path.ancestors().find(|folder| folder.is_dir()).unwrap_or(&self.path),
        );
        let output = rustfmt
            .args(["--edition", &self.edition])
            .stdin(input)
            .output()
            .context("cannot run rustfmt")?;
        let complaint = String::from_utf8_lossy(&output.stderr);
        ensure!(
            !output.stdout.is_empty(),
            "{}",
            complaint.lines().next().unwrap_or("rustfmt failed")
        );
        Ok(String::from_utf8(output.stdout)?)
    }
}

/// A file that is missing is empty.
fn read(path: &Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| format!("cannot read {}", path.display())),
    }
}

fn with_line_ends_of(file: &str, new: &str) -> String {
    match file.contains("\r\n") {
        true => new.replace("\r\n", "\n").replace('\n', "\r\n"),
        false => new.to_owned(),
    }
}

pub fn insert_all(text: &str, insertions: &[(usize, String)]) -> String {
    let mut insertions = insertions.to_vec();
    insertions.sort();
    let mut text = text.to_owned();
    for (offset, inserted) in insertions.iter().rev() {
        text.insert_str(*offset, inserted);
    }
    text
}

/// Whole or not at all. A link stays a link, and the permissions stay.
fn replace(path: &Path, text: &str) -> Result<()> {
    let write = || {
        let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        let folder = path.parent().unwrap_or(&path);
        std::fs::create_dir_all(folder)?;
        let readable = Permissions::from_mode(0o666);
        let mut file = tempfile::Builder::new().permissions(readable).tempfile_in(folder)?;
        if let Ok(old) = path.metadata() {
            ensure!(!old.permissions().readonly(), "it is read-only");
            file.as_file().set_permissions(old.permissions())?;
        }
        file.write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
