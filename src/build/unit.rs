//! What the rustc wrapper notes about each crate that it compiles, beside the crate's output.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unit {
    /// The crate's name with cargo's hash, which all its files share.
    pub stem: String,
    pub folder: PathBuf,
    pub is_executable: bool,
    /// The stems of the crates that it names, proc macros aside.
    pub dependencies: Vec<String>,
    /// What linking it into a program takes.
    pub link_arguments: Vec<String>,
    pub compilation: RustcCall,
}

/// What cargo asked of rustc, before the tool added its own flags, `cfg`s and edits.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RustcCall {
    pub folder: PathBuf,
    pub root_file: PathBuf,
    /// Each is one word, such as `--cfg=test`. None says what to write or how to report errors.
    pub arguments: Vec<String>,
    /// The variables that cargo or a build script set for it.
    pub environment: BTreeMap<String, String>,
}

impl Unit {
    pub fn load(folder: &Path, stem: &str) -> Result<Self> {
        let path = folder.join(format!("{stem}.unit.json"));
        let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(&path)?)?);
        let unit =
            read().with_context(|| format!("cannot read {}: try `cargo clean`", path.display()))?;
        // The target folder may have been moved.
        Ok(Self { folder: folder.to_owned(), ..unit })
    }

    pub fn save(&self) -> Result<()> {
        Ok(std::fs::write(self.file("unit.json"), serde_json::to_vec(self)?)?)
    }

    pub fn file(&self, extension: &str) -> PathBuf {
        self.folder.join(format!("{}.{extension}", self.stem))
    }

    pub fn output(&self) -> PathBuf {
        match self.is_executable {
            true => self.folder.join(&self.stem),
            false => self.folder.join(format!("lib{}.rlib", self.stem)),
        }
    }

    /// This crate and all that it links, outside the standard library and the runtime.
    pub fn with_dependencies(&self) -> Result<Vec<Self>> {
        let mut units = BTreeMap::new();
        let mut pending = self.dependencies.clone();
        while let Some(stem) = pending.pop() {
            if let std::collections::btree_map::Entry::Vacant(entry) = units.entry(stem) {
                let unit = Self::load(&self.folder, entry.key())?;
                pending.extend(entry.insert(unit).dependencies.iter().cloned());
            }
        }
        Ok([self.clone()].into_iter().chain(units.into_values()).collect())
    }
}
