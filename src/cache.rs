//! The user's cache, which every project shares.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

fn root() -> Result<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let root = variable("REFUTE_CACHE").or_else(|| Some(shared?.join("cargo-refute")));
    Ok(std::path::absolute(root.context("there is no home folder: set REFUTE_CACHE to a folder")?)?)
}

/// The folder of an entry, which `fill` makes if it is missing. An entry appears whole or not at
/// all, and concurrent runs wait for the one that makes it.
pub fn entry(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = root()?;
    let folder = root.join(name);
    if folder.is_dir() {
        return Ok(folder);
    }
    let unwritable = || format!("cannot write to the cache {}", root.display());
    std::fs::create_dir_all(&root).with_context(unwritable)?;
    let lock = File::create(root.join(format!("{name}.lock"))).with_context(unwritable)?;
    lock.lock().with_context(unwritable)?;
    if !folder.is_dir() {
        let partial = root.join(format!("{name}.partial"));
        make_empty(&partial).with_context(unwritable)?;
        fill(&partial)?;
        std::fs::rename(&partial, &folder).with_context(unwritable)?;
    }
    Ok(folder)
}

pub fn remove(name: &str) -> Result<()> {
    let folder = root()?.join(name);
    Ok(if folder.exists() { std::fs::remove_dir_all(folder) } else { Ok(()) }?)
}

/// Makes a folder of the tool's own, or clears what an earlier run left in it.
pub fn make_empty(folder: &Path) -> std::io::Result<()> {
    if folder.exists() {
        std::fs::remove_dir_all(folder)?;
    }
    std::fs::create_dir_all(folder)
}

/// A short name for everything that an entry depends on.
pub fn key(parts: impl std::hash::Hash) -> String {
    let mut hasher = fnv::FnvHasher::default();
    parts.hash(&mut hasher);
    format!("{:016x}", std::hash::Hasher::finish(&hasher))
}
