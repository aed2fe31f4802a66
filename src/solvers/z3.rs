//! Z3 takes every kind of question, and is the only solver for integers.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};

use crate::{cache, process};

/// Older releases time out on wide arithmetic.
const OLDEST: (u32, u32) = (4, 13);
/// The makers' wheel, which holds the `z3` binary.
const PINNED: &str = "5.5.0.0";
const VERSION_TIME: Duration = Duration::from_secs(5);

/// The one that the user names in `REFUTE_Z3`. It is an error if that is not Z3.
pub fn chosen() -> Result<Option<PathBuf>> {
    let Some(path) = std::env::var_os("REFUTE_Z3").filter(|path| !path.is_empty()) else {
        return Ok(None);
    };
    let path = PathBuf::from(path);
    version(&path).with_context(|| format!("REFUTE_Z3 is {}, which is not Z3", path.display()))?;
    Ok(Some(path))
}

/// A recent one on the path, or else the pinned one in the cache.
pub fn find_or_fetch(offline: bool) -> Result<PathBuf> {
    let on_path = Path::new("z3");
    if version(on_path).is_ok_and(|version| version >= OLDEST) {
        return Ok(on_path.to_owned());
    }
    let (major, minor) = OLDEST;
    let fetch = |folder: &Path| {
        ensure!(!offline, "--offline forbids fetching it");
        fetch(folder)
    };
    let folder = cache::entry(&format!("z3-{PINNED}"), fetch).with_context(|| {
        format!("no Z3 {major}.{minor} or later is on the path or in REFUTE_Z3")
    })?;
    Ok(folder.join("bin/z3"))
}

fn fetch(folder: &Path) -> Result<()> {
    super::install("z3-solver", PINNED, folder)?;
    version(&folder.join("bin/z3")).context("the fetched Z3 does not run").map(drop)
}

pub fn version(z3: &Path) -> Result<(u32, u32)> {
    let text = process::first_words(process::command(z3).arg("--version"), VERSION_TIME)?;
    let number = text.strip_prefix("Z3 version ").unwrap_or_default();
    let mut parts = number.split(['.', ' ']).map(str::parse);
    match (parts.next(), parts.next()) {
        (Some(Ok(major)), Some(Ok(minor))) => Ok((major, minor)),
        _ => bail!("it does not print a version of Z3"),
    }
}
