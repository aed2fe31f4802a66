//! What became of each witness.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use refute_harnessgen::regress::MODULE;
use refute_witnesses::Witness;
use serde::Serialize;

use crate::cli::{DisplayArguments, Format};
use crate::console::{self, DOUBTFUL, GOOD};
use crate::exit::Exit;
use crate::output::{escape::printable_line, from_here, json};

pub enum Outcome {
    Written {
        test: String,
        file: PathBuf,
        replays_because: Option<String>,
    },
    /// An earlier run wrote its test, which is in this file.
    Present(PathBuf),
    /// It should not have a test.
    Skipped(String),
    Stale(String),
    /// It could not be run, or its test has nowhere to go.
    Unknown(String),
}

impl Outcome {
    pub fn exit(&self) -> Exit {
        match self {
            Self::Written { .. } | Self::Present(_) | Self::Skipped(_) => Exit::Success,
            Self::Stale(_) | Self::Unknown(_) => Exit::Unknown,
        }
    }
}

pub struct Entry<'a> {
    pub path: &'a Path,
    pub witness: &'a Witness,
    pub outcome: Outcome,
}

/// See `docs/regress.md`.
#[derive(Serialize)]
struct Row<'a> {
    id: &'a str,
    name: &'a str,
    path: String,
    status: &'static str,
    reason: Option<&'a str>,
    test: Option<&'a str>,
    file: Option<String>,
    replays: bool,
    declared_in: Option<String>,
}

impl<'a> Row<'a> {
    fn new(entry: &'a Entry, declared: &BTreeMap<PathBuf, PathBuf>) -> Self {
        let (status, test, file, reason) = match &entry.outcome {
            Outcome::Written { test, file, replays_because } => {
                ("written", Some(test), Some(file), replays_because.as_ref())
            }
            Outcome::Present(file) => ("present", None, Some(file), None),
            Outcome::Skipped(reason) => ("skipped", None, None, Some(reason)),
            Outcome::Stale(reason) => ("stale", None, None, Some(reason)),
            Outcome::Unknown(reason) => ("unknown", None, None, Some(reason)),
        };
        Self {
            id: &entry.witness.obligation,
            name: entry.witness.name(),
            path: from_here(entry.path),
            status,
            reason: reason.map(String::as_str),
            test: test.map(String::as_str),
            file: file.map(|file| from_here(file)),
            replays: test.is_some() && reason.is_some(),
            declared_in: file.and_then(|file| declared.get(file)).map(|parent| from_here(parent)),
        }
    }

    fn lines(&self) -> String {
        let style = if self.file.is_some() { GOOD } else { DOUBTFUL };
        let (name, file) =
            (self.test.unwrap_or(self.name), self.file.as_ref().unwrap_or(&self.path));
        let mut text = format!(
            "{style}{:>9}{style:#}  {}  {}",
            self.status,
            printable_line(name),
            printable_line(file)
        );
        if let Some(reason) = self.reason {
            let replays =
                if self.replays { "it calls `cargo refute replay`, because " } else { "" };
            text += &format!("\n{:11}{replays}{}", "", printable_line(reason));
        }
        text
    }
}

/// `declared` gives the file to which each new module's `mod` line was added.
pub fn print(
    entries: &[Entry],
    declared: &BTreeMap<PathBuf, PathBuf>,
    display: DisplayArguments,
) -> Result<()> {
    let rows = Vec::from_iter(entries.iter().map(|entry| Row::new(entry, declared)));
    if display.format == Format::Json {
        console::print_data(&json::document(rows.iter())?);
        return Ok(());
    }
    let needs_attention = |entry: &Entry| entry.outcome.exit() != Exit::Success;
    for (row, _) in
        rows.iter().zip(entries).filter(|(_, entry)| !display.quiet || needs_attention(entry))
    {
        console::print(&row.lines());
    }
    for (file, parent) in declared {
        let line = format!("#[cfg(test)] mod {MODULE};");
        console::print(&format!(
            "{GOOD}{:>9}{GOOD:#}  `{line}` to {}, for {}",
            "added",
            from_here(parent),
            from_here(file)
        ));
    }
    if rows.iter().any(|row| row.test.is_some()) {
        console::status("Next", "`cargo test` fails on each of these until its bug is fixed");
    }
    Ok(())
}
