//! Reads, formats and writes files of the user's own.

use std::collections::BTreeMap;
use std::io::{ErrorKind, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use refute_harnessgen::regress::TestModule;
use refute_witnesses::write_whole;

use crate::process;

/// Adds the `mod` line of each that lacks one.
pub fn declare<'a>(modules: impl Iterator<Item = &'a TestModule>) -> Result<()> {
    let mut parents: BTreeMap<&Path, Vec<&TestModule>> = BTreeMap::new();
    for module in modules.filter(|module| !module.is_declared) {
        parents.entry(&module.parent_file).or_default().push(module);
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
    Ok(())
}

/// On standard input, rustfmt looks for its configuration from the current folder upwards.
pub fn format(text: &str, path: &Path, edition: &str) -> Result<String> {
    let mut input = tempfile::tempfile()?;
    input.write_all(text.as_bytes())?;
    input.rewind()?;
    let mut rustfmt = process::command(std::env::var_os("RUSTFMT").unwrap_or("rustfmt".into()));
    rustfmt.current_dir(path.ancestors().find(|folder| folder.is_dir()).unwrap_or(path));
    let output =
        rustfmt.args(["--edition", edition]).stdin(input).output().context("cannot run rustfmt")?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(!output.stdout.is_empty(), "{}", complaint.lines().next().unwrap_or("rustfmt failed"));
    Ok(String::from_utf8(output.stdout)?)
}

/// A file that is missing is empty.
pub fn read(path: &Path) -> Result<String> {
    match std::fs::read_to_string(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => read.with_context(|| format!("cannot read {}", path.display())),
    }
}

pub fn with_line_ends_of(file: &str, new: &str) -> String {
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
pub fn replace(path: &Path, text: &str) -> Result<()> {
    write_whole(path, text.as_bytes()).with_context(|| format!("cannot write {}", path.display()))
}

/// Another run may have been first.
pub fn remove(path: &Path) -> Result<()> {
    match std::fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot delete {}", path.display())),
    }
}
