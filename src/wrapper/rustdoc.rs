//! Runs rustdoc on a crate as cargo compiled it, to learn its types.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use refute_harnessgen::{Compilation, Dependencies, Planning};

use super::Invocation;
use crate::build::Unit;
use crate::process;

/// Those of rustc's options that bear on what a crate's items are.
const SHARED_OPTIONS: &[&str] = &[
    "--crate-name=",
    "--edition=",
    "--cfg=",
    "--extern=",
    "--target=",
    "--sysroot=",
    "-L",
    "-Ctarget-",
    "-Zcrate-attr",
];

pub struct Rustdoc<'a> {
    pub invocation: &'a Invocation,
    pub unit: &'a Unit,
}

impl Rustdoc<'_> {
    /// `RUSTC` may name a script, with no rustdoc beside it.
    fn program(&self) -> PathBuf {
        let Invocation { rustc, setup, .. } = self.invocation;
        let own = [Path::new(rustc).with_file_name("rustdoc"), setup.sysroot.join("bin/rustdoc")];
        let own = own.into_iter().find(|path| path.is_absolute() && path.is_file());
        std::env::var_os("RUSTDOC").map(PathBuf::from).or(own).unwrap_or("rustdoc".into())
    }

    /// `source` names the root file, and says how to show paths.
    pub fn run(&self, unit: &Unit, source: &[String]) -> Result<Vec<u8>> {
        let call = &unit.compilation;
        let mut rustdoc = process::command(self.program());
        rustdoc.current_dir(&call.folder).envs(&call.environment).args(source);
        let shared = call
            .arguments
            .iter()
            .filter(|each| SHARED_OPTIONS.iter().any(|start| each.starts_with(start)));
        rustdoc
            .args(shared)
            .args(call.arguments.iter().any(|each| each == "--test").then_some("--cfg=test"));
        rustdoc.args([
            "-Zunstable-options",
            "--output-format=json",
            "--output=-",
            "--crate-type=lib",
            "--cap-lints=allow",
        ]);
        rustdoc.args([
            "--document-private-items",
            "--document-hidden-items",
            "-Cdebug-assertions=on",
        ]);
        let compilation = Compilation {
            unit: Some(unit.stem.clone()),
            planning: Planning::Reading,
            ..Compilation::default()
        };
        self.invocation.add_runtime(&mut rustdoc, unit, &compilation)?;
        let output = rustdoc.output().context("cannot run rustdoc")?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!(
                "rustdoc failed: {}",
                complaint.lines().find(|line| line.starts_with("error")).unwrap_or_default()
            );
        }
        Ok(output.stdout)
    }

    /// The wrapper removes the result whenever it compiles that crate again.
    fn run_once(&self, stem: &str) -> Result<Vec<u8>> {
        let unit = Unit::load(&self.unit.home, stem)?;
        let saved = unit.file("doc.json");
        std::fs::read(&saved).or_else(|_| {
            let json = self.run(&unit, &[unit.compilation.root_file.display().to_string()])?;
            let file = tempfile::NamedTempFile::new_in(&unit.folder)?;
            std::fs::write(&file, &json)?;
            file.persist(saved)?;
            Ok(json)
        })
    }

    /// By the stem of each.
    fn extern_names(&self) -> BTreeMap<&str, &str> {
        let externs = self
            .unit
            .compilation
            .arguments
            .iter()
            .filter_map(|each| each.strip_prefix("--extern=")?.split_once('='));
        let stem = |file| Path::new(file).file_stem()?.to_str()?.strip_prefix("lib");
        externs.filter_map(|(name, file)| Some((stem(file)?, name.rsplit(':').next()?))).collect()
    }
}

impl Dependencies for Rustdoc<'_> {
    fn documentation(&self, unit: &str) -> Result<Vec<u8>, String> {
        self.run_once(unit).map_err(|error| format!("{error:#}"))
    }

    fn name(&self, unit: &str) -> Option<String> {
        self.extern_names().get(unit).map(|&name| name.to_owned())
    }
}
