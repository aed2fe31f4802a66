//! Makes a library into a program that can replay its harnesses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::Unit;
use crate::process;

/// Foreign functions that nothing defines. A harness may well stub them, or never reach them.
#[derive(Default)]
pub struct Undefined(BTreeSet<String>);

impl Undefined {
    /// Notes those that the linker complains of, and says whether any is new.
    pub fn learn(&mut self, complaint: &str) -> bool {
        let known = self.0.len();
        for introduction in ["undefined symbol: ", "undefined reference to `"] {
            for rest in complaint.split(introduction).skip(1) {
                let name = rest.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
                self.0.extend(name.filter(|name| !name.is_empty()).map(str::to_owned));
            }
        }
        self.0.len() > known
    }

    /// Sends them to the runtime, which ends the run as unsupported.
    pub fn arguments(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|name| format!("-Clink-arg=-Wl,--defsym={name}=__refute_undefined"))
    }
}

/// The wrapper removes the program whenever it compiles the library again.
pub(super) fn replay_binary(unit: &Unit, rustc: &Path, runtime: &Path) -> Result<PathBuf> {
    if unit.is_executable {
        return Ok(unit.output());
    }
    let (binary, partial, main) = (unit.file("replay"), unit.file("partial"), unit.file("main.rs"));
    if binary.is_file() {
        return Ok(binary);
    }
    // The runtime takes over before `main`.
    std::fs::write(&main, "extern crate subject;\nfn main() {}\n")?;
    let mut undefined = Undefined::default();
    loop {
        let mut link = process::command(rustc);
        link.arg(&main).args(["--crate-name=refute_replay", "--cap-lints=allow"]);
        link.arg(format!("--extern=subject={}", unit.output().display()));
        for folder in [&unit.folder, runtime] {
            link.arg(format!("-Ldependency={}", folder.display()));
        }
        link.args(&unit.link_arguments).args(undefined.arguments()).arg("-o").arg(&partial);
        match process::output(&mut link) {
            Ok(_) => break,
            Err(error) if undefined.learn(&error.to_string()) => {}
            Err(error) => return Err(error).context("cannot link the replay binary"),
        }
    }
    std::fs::rename(partial, &binary)?;
    Ok(binary)
}
