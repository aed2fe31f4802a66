//! What the `proof` attribute leaves in the object file about each harness that really exists.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Binding;

/// Holds one line for each harness: its module's path, a space, and a [`Harness`] as JSON.
pub const RECORD_SECTION: &str = "refute_records";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Harness {
    /// The compilation that made it.
    pub unit: String,
    /// Starts with the crate's name. Only the compiler knows it, so the macro leaves it empty.
    pub module: String,
    pub function: String,
    pub file: PathBuf,
    pub line: u32,
    pub unwind: Option<u32>,
    pub should_panic: bool,
    pub bindings: Vec<Binding>,
}

impl Harness {
    /// The Rust path, without the crate.
    pub fn name(&self) -> String {
        let modules = self.module.split("::").skip(1);
        modules.chain([self.function.as_str()]).collect::<Vec<_>>().join("::")
    }

    /// The symbol of the function that sets up its stubs and runs it.
    pub fn entry(&self) -> String {
        self.entry_prefix() + &self.module
    }

    pub(crate) fn entry_prefix(&self) -> String {
        format!("refute_harness.{}.{}.{}.", self.unit, self.function, self.line)
    }
}

pub fn read_records(section: &[u8]) -> serde_json::Result<Vec<Harness>> {
    let text = String::from_utf8_lossy(section);
    let lines = text.lines().filter_map(|line| line.trim_start_matches('\0').split_once(' '));
    lines
        .map(|(module, json)| {
            Ok(Harness { module: module.to_owned(), ..serde_json::from_str(json)? })
        })
        .collect()
}
