//! Makes a package of a single `.rs` file, in the user's cache.
//!
//! It links to all that is beside the file, so modules are found and places read as the user has them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cache;

/// The modules of `vstd` with executable code for which the runtime has no stand-in.
const REAL_MODULES: [&str; 21] = [
    "contrib",
    "modes",
    "overflow",
    "proph",
    "resource",
    "shared",
    "std_specs",
    "string",
    "atomic",
    "atomic_ghost",
    "bytes",
    "cell",
    "hash_map",
    "hash_set",
    "invariant",
    "layout",
    "raw_ptr",
    "rwlock",
    "simple_pptr",
    "thread",
    "tokens",
];
/// They take half a minute to build, so most files do without.
const REAL_CRATES: &str = "[dependencies]
vstd = \"=0.0.0-2026-11-29-0413\"
verus_builtin_macros = \"=0.0.0-2026-11-22-0344\"
verus_state_machines_macros = \"=0.0.0-2026-11-29-0413\"
";

pub struct SingleFile {
    pub manifest: PathBuf,
    /// Beside the file, where the user can keep them.
    pub witnesses: PathBuf,
    pub proofs: PathBuf,
    pub lock_file: PathBuf,
}

pub fn is_source(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

fn needs_real_crates(source: &str) -> bool {
    let statements =
        source.split(';').filter_map(|statement| Some(statement.split_once("vstd::")?.1));
    let mut words = statements
        .flat_map(|rest| rest.split(|letter: char| !letter.is_alphanumeric() && letter != '_'));
    words.any(|word| REAL_MODULES.contains(&word))
        || [
            "extern crate verus_",
            "state_machines_macros",
            "struct_with_invariants",
            "SpecImpl",
            "vstd::*",
        ]
        .iter()
        .any(|text| source.contains(text))
}

impl SingleFile {
    pub fn prepare(path: &Path) -> Result<Self> {
        let file =
            path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        ensure!(file.is_file(), "{} is not a file", path.display());
        let (beside, name) = file
            .parent()
            .zip(file.file_name().and_then(|name| name.to_str()))
            .context("the file's name is not UTF-8")?;
        let stem = refute_specs::Name::new(name.trim_end_matches(".rs"));
        let folder = cache::folder(&format!("file-{}", cache::key(&file)))?;
        let source = std::fs::read_to_string(&file)
            .with_context(|| format!("cannot read {}", path.display()))?;
        let crates = if needs_real_crates(&source) { REAL_CRATES } else { "" };
        let manifest = format!(
            "[workspace]\n[package]\nname = \"{stem}\"\nedition = \"2021\"\nbuild = false\nautobins = false\nautotests = false\nautoexamples = false\nautobenches = false\n[lib]\npath = {}\n{crates}",
            serde_json::to_string(name)?
        );
        if std::fs::read_to_string(folder.join("Cargo.toml")).ok().as_ref() != Some(&manifest) {
            crate::source_files::replace(&folder.join("Cargo.toml"), &manifest)?;
        }
        let is_ours = |entry: &std::fs::DirEntry| {
            ["Cargo.toml", "Cargo.lock", "target", "refute"]
                .iter()
                .any(|own| entry.file_name() == *own)
        };
        for entry in beside.read_dir()?.flatten().filter(|entry| !is_ours(entry)) {
            let link = folder.join(entry.file_name());
            if link.symlink_metadata().is_err() {
                std::os::unix::fs::symlink(entry.path(), link)?;
            }
        }
        Ok(Self {
            manifest: folder.join("Cargo.toml"),
            witnesses: beside.join("refute/witnesses").join(stem.as_str()),
            lock_file: beside.join(format!("refute/{stem}.lock")),
            proofs: beside.join("refute/proofs").join(stem.as_str()),
        })
    }
}
