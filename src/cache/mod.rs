//! The user's cache, which every project shares.

mod custody;
mod seal;

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::console;
pub use custody::Custody;
use seal::{Inspection, Seal};

fn root() -> Result<PathBuf> {
    let variable =
        |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let shared = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let root = variable("REFUTE_CACHE").or_else(|| Some(shared?.join("cargo-refute")));
    Ok(std::path::absolute(root.context("there is no home folder: set REFUTE_CACHE to a folder")?)?)
}

/// The folder of an entry, which `fill` makes if it is missing or damaged. An entry appears whole
/// or not at all, and concurrent runs wait for the one that makes it. Its files never change.
pub fn entry(name: &str, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let root = root()?;
    let folder = root.join(name);
    if let Inspection::Intact(_) = Seal::inspect(&folder) {
        return Ok(folder);
    }
    let unwritable = || format!("cannot write to the cache {}", root.display());
    std::fs::create_dir_all(&root).with_context(unwritable)?;
    let lock = File::create(root.join(format!("{name}.lock"))).with_context(unwritable)?;
    lock.lock().with_context(unwritable)?;
    match Seal::inspect(&folder) {
        Inspection::Intact(_) => return Ok(folder),
        Inspection::Damaged(file) => warn_of_damage(&folder, &file),
        Inspection::Unsealed => {}
    }
    let partial = root.join(format!("{name}.partial"));
    make_empty(&partial).with_context(unwritable)?;
    let made = fill(&partial).and_then(|()| {
        let sealed = Seal::default().renew(&partial).and_then(|()| clear(&folder));
        sealed.and_then(|()| std::fs::rename(&partial, &folder)).with_context(unwritable)
    });
    // It may be what has filled the disk.
    made.inspect_err(|_| _ = clear(&partial)).map(|()| folder)
}

fn warn_of_damage(folder: &Path, file: &str) {
    let folder = folder.display();
    console::warning(&format!(
        "{file} in {folder} is lost or damaged, so that folder is made again"
    ));
}

/// A folder to work in, which is never cleared: it may hold witnesses.
pub fn folder(name: &str) -> Result<PathBuf> {
    let folder = root()?.join(name);
    std::fs::create_dir_all(&folder)
        .with_context(|| format!("cannot write to the cache {}", folder.display()))?;
    Ok(folder)
}

pub fn remove(name: &str) -> Result<()> {
    Ok(clear(&root()?.join(name))?)
}

/// Makes a folder of the tool's own, or clears what an earlier run left in it.
pub fn make_empty(folder: &Path) -> std::io::Result<()> {
    clear(folder)?;
    std::fs::create_dir_all(folder)
}

/// Removes a folder, or whatever is in its place.
fn clear(path: &Path) -> std::io::Result<()> {
    match path.symlink_metadata() {
        Ok(found) if found.is_dir() => std::fs::remove_dir_all(path),
        Ok(_) => std::fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

/// A short name for everything that an entry depends on.
pub fn key(parts: impl std::hash::Hash) -> String {
    let mut hasher = fnv::FnvHasher::default();
    parts.hash(&mut hasher);
    format!("{:016x}", std::hash::Hasher::finish(&hasher))
}
