//! What the rustc wrapper notes about each crate that it compiles.

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};
use refute_harnessgen::Catalog;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Unit {
    /// The crate's name with cargo's hash, which all its files share.
    pub stem: String,
    /// Where cargo puts all that it builds for the target. Each unit is noted there, since the
    /// folders within differ between versions of cargo.
    pub home: PathBuf,
    /// That of the crate's output.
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
    fn note(home: &Path, stem: &str) -> PathBuf {
        home.join(format!("{stem}.unit.json"))
    }

    pub fn load(home: &Path, stem: &str) -> Result<Self> {
        let path = Self::note(home, stem);
        let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(&path)?)?);
        let unit: Self =
            read().with_context(|| format!("cannot read {}: try `cargo clean`", path.display()))?;
        // The target folder may have been moved.
        let folder = home.join(unit.folder.strip_prefix(&unit.home)?);
        Ok(Self { home: home.to_owned(), folder, ..unit })
    }

    /// When its latest compilation started.
    pub fn began(&self) -> std::io::Result<SystemTime> {
        Self::note(&self.home, &self.stem).metadata()?.modified()
    }

    /// Starts a compilation, which lasts until the lock is dropped.
    pub fn begin(&self) -> Result<File> {
        let lock = File::create(self.file("lock"))?;
        lock.lock()?;
        for outdated in ["replay", "doc.json"]
            .map(|extension| self.file(extension))
            .iter()
            .filter(|file| file.exists())
        {
            std::fs::remove_file(outdated)?;
        }
        std::fs::write(Self::note(&self.home, &self.stem), serde_json::to_vec(self)?)?;
        Ok(lock)
    }

    pub fn root_file(&self) -> PathBuf {
        self.compilation.folder.join(&self.compilation.root_file)
    }

    pub fn names_crate(&self, name: &str) -> bool {
        self.compilation.arguments.iter().any(|each| each.starts_with(&format!("--extern={name}=")))
    }

    pub fn catalog(&self) -> Result<Catalog> {
        let path = self.file("catalog.json");
        let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(&path)?)?);
        read().with_context(|| format!("cannot read {}: try `cargo clean`", path.display()))
    }

    /// What rustc says that it read. Each file has a rule of its own, with nothing after the colon.
    pub fn files_in(&self, dep_info: &str) -> impl Iterator<Item = PathBuf> {
        let rules = dep_info.lines().filter(|line| !line.starts_with("# "));
        rules.filter_map(|line| {
            Some(self.compilation.folder.join(line.strip_suffix(':')?.replace("\\ ", " ")))
        })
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
                let unit = Self::load(&self.home, entry.key())?;
                // Cargo starts on a crate as soon as its dependencies have metadata, before they have code.
                File::open(unit.file("lock"))?.lock_shared()?;
                pending.extend(entry.insert(unit).dependencies.iter().cloned());
            }
        }
        Ok([self.clone()].into_iter().chain(units.into_values()).collect())
    }
}
