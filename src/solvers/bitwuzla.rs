//! Bitwuzla is several times faster than Z3 on bit-vectors and floats. Nothing needs it.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use refute_engine::Bitwuzla;

use crate::{cache, process};

pub const PINNED: &str = "0.10.0";
/// Names the interpreter that the module was made for.
const PYTHON: &str = "python.txt";
/// Says why it could not be had, so that every run does not try again.
const FAILURE: &str = "failure.txt";

pub fn find_or_fetch(offline: bool) -> Result<Bitwuzla> {
    let folder = cache::entry(&entry(), |folder| {
        ensure!(!offline, "--offline forbids fetching it");
        Ok(match fetch(folder) {
            Ok(python) => std::fs::write(folder.join(PYTHON), python),
            Err(error) => std::fs::write(folder.join(FAILURE), format!("{error:#}")),
        }?)
    })?;
    let read = |file: &str| std::fs::read_to_string(folder.join(file));
    let python =
        read(PYTHON).map_err(|error| anyhow!(read(FAILURE).unwrap_or(error.to_string())))?;
    ensure!(Path::new(&python).is_file(), "it was fetched for {python}, which is gone");
    Ok(Bitwuzla { python: python.into(), folder })
}

/// The same, but an earlier failure does not count.
pub fn set_up(offline: bool) -> Result<Bitwuzla> {
    find_or_fetch(true).or_else(|_| {
        cache::remove(&entry())?;
        find_or_fetch(offline)
    })
}

fn entry() -> String {
    format!("bitwuzla-{PINNED}")
}

/// Gives the path of the interpreter.
fn fetch(folder: &Path) -> Result<String> {
    super::install("bitwuzla", PINNED, folder)?;
    let mut python = process::command("python3");
    python.current_dir(folder).args(["-c", "import bitwuzla, sys; print(end=sys.executable)"]);
    process::output(&mut python).context("the fetched Bitwuzla does not load")
}
