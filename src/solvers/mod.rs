//! Finds or fetches the SMT solvers. Both come as their makers' wheels.

pub mod bitwuzla;
pub mod z3;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use refute_engine::Solvers;

use crate::{console, process};

/// A Z3 that the user chose is the only solver. A missing one is warned of.
pub fn find(chosen_z3: Option<PathBuf>, offline: bool) -> Solvers {
    if chosen_z3.is_some() {
        return Solvers { z3: chosen_z3, bitwuzla: None };
    }
    let warn = |error: &anyhow::Error| {
        console::warning(&format!("{error:#}; whatever needs it will be unknown"))
    };
    Solvers {
        z3: z3::find_or_fetch(offline).inspect_err(warn).ok(),
        bitwuzla: bitwuzla::find_or_fetch(offline).ok(),
    }
}

fn install(package: &str, version: &str, folder: &Path) -> Result<()> {
    console::status("Fetching", &format!("{package} {version} with pip, into the cache"));
    let mut pip = process::command("python3");
    // Away from the user's folder, where a `pip.py` would take the module's place.
    pip.current_dir(folder).args(["-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]);
    pip.args(["--only-binary=:all:", "--target"]).arg(folder).arg(format!("{package}=={version}"));
    process::output(&mut pip).context("fetching it with pip failed").map(drop)
}
