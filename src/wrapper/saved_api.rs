//! Keeps rustdoc's JSON for a crate, for as long as only plain code in functions' bodies changes.
//!
//! A stale one could leave inputs out of a proof, so any doubt means that rustdoc runs again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use refute_harnessgen::{MovedLines, SourceTree};
use serde::{Deserialize, Serialize};

use crate::build::Unit;
use crate::cache;

const EXTENSION: &str = "api.json";
/// With these a constant can depend on a line's number, or on a function that is not `const fn`.
const REVEALING: [&str; 4] = ["line!", "column!", "::caller", "const_trait"];

#[derive(Serialize, Deserialize)]
pub struct SavedApi {
    pub json: String,
    circumstances: String,
    /// The text of each, as rustdoc read it.
    modules: BTreeMap<PathBuf, String>,
    /// Hashes of the other files and of the variables that the compiler read.
    files: BTreeMap<PathBuf, String>,
    variables: BTreeMap<String, String>,
}

/// A hash of the flags, the dependencies and the tool's own `edits` to the source. `None` if a
/// procedural macro is within reach, since that can read anything and tell nobody.
pub fn circumstances(unit: &Unit, edits: impl std::hash::Hash) -> Option<String> {
    let mut libraries = Vec::new();
    for each in unit.with_dependencies().ok()? {
        let arguments = each.compilation.arguments.iter();
        for (_, file) in
            arguments.filter_map(|flag| flag.strip_prefix("--extern=")?.split_once('='))
        {
            let is_library = file.ends_with(".rmeta") || file.ends_with(".rlib");
            let file = is_library.then(|| Path::new(file).metadata().ok())??;
            libraries.push((file.len(), file.modified().ok()?));
        }
    }
    let call = serde_json::to_string(&unit.compilation).ok()?;
    Some(cache::key((call, libraries, edits, std::env::var_os("RUSTDOC"))))
}

fn file_hash(path: &Path) -> Option<String> {
    std::fs::read(path).ok().map(cache::key)
}

fn variable_hash(name: &str) -> String {
    cache::key(std::env::var_os(name))
}

impl SavedApi {
    /// If it still holds, with the moves in each file that was edited.
    pub fn load(
        unit: &Unit,
        circumstances: impl FnOnce() -> Option<String>,
    ) -> Option<(Self, BTreeMap<PathBuf, MovedLines>)> {
        let saved: Self =
            serde_json::from_slice(&std::fs::read(unit.file(EXTENSION)).ok()?).ok()?;
        let is_current = saved.circumstances == circumstances()?
            && saved.files.iter().all(|(path, hash)| file_hash(path).as_ref() == Some(hash))
            && saved.variables.iter().all(|(name, hash)| variable_hash(name) == *hash);
        if !is_current {
            return None;
        }
        let mut moves = BTreeMap::new();
        for (path, old) in &saved.modules {
            let new = std::fs::read_to_string(path).ok()?;
            if new != *old {
                let moved = MovedLines::between(old, &new).filter(|_| !saved.may_reveal(path))?;
                moves.insert(path.canonicalize().ok()?, moved);
            }
        }
        Some((saved, moves))
    }

    /// Whether the crate's items could depend on the very text of this module.
    fn may_reveal(&self, module: &Path) -> bool {
        let quoted = format!("{}\"", module.file_name().unwrap_or_default().display());
        self.modules.values().any(|text| {
            REVEALING.iter().any(|word| text.contains(word))
                || text.contains("include") && text.contains(&quoted)
        })
    }

    /// To be called once the crate has compiled. `dep_info` is what rustc says that it read.
    pub fn save(
        unit: &Unit,
        json: String,
        circumstances: String,
        tree: &SourceTree,
        dep_info: &str,
    ) -> Result<()> {
        let began = unit.began()?;
        // What was written since then may not be what rustdoc saw.
        let is_settled = |path: &Path| {
            path.metadata().and_then(|file| file.modified()).is_ok_and(|at| at < began)
        };
        let module = |path: &Path| {
            let text = std::fs::read_to_string(path).ok()?;
            is_settled(path).then(|| (path.to_owned(), text))
        };
        let Some(modules) = tree.files().map(module).collect::<Option<BTreeMap<_, _>>>() else {
            return Ok(());
        };
        let other_file = |path: PathBuf| {
            let hash = file_hash(&path)?;
            is_settled(&path).then_some((path, hash))
        };
        let read =
            unit.files_in(dep_info).filter(|path| !path.starts_with(super::generation::folder()));
        let Some(files) = read.filter(|path| !modules.contains_key(path)).map(other_file).collect()
        else {
            return Ok(());
        };
        let variables = (dep_info.lines())
            .filter_map(|line| line.strip_prefix("# env-dep:")?.split('=').next())
            .map(|name| (name.to_owned(), variable_hash(name)))
            .collect();
        let saved = Self { json, circumstances, modules, files, variables };
        Ok(std::fs::write(unit.file(EXTENSION), serde_json::to_vec(&saved)?)?)
    }
}
