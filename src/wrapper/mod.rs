//! This binary as cargo's `RUSTC_WRAPPER`.

mod arguments;
mod bindings;
mod redirects;
mod shadow;

use std::io::Write;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow};
use refute_harnessgen::{Compilation, Plan};
use serde::{Deserialize, Serialize};

use crate::build::{CODEGEN_FLAGS, Undefined, Unit};
use crate::process;
use arguments::Arguments;
use bindings::Bindings;
pub use shadow::Shadow;

/// Holds the [`Setup`], and says that this process is the wrapper.
const SETUP: &str = "REFUTE_WRAPPER";
/// Holds the [`Compilation`] for the macros.
const COMPILATION: &str = "REFUTE_COMPILATION";
/// Names the variables that are the user's own, which may hold secrets and are never saved.
const INHERITED: &str = "REFUTE_INHERITED";
const CFG_FLAGS: [&str; 2] = ["--cfg=kani", "--cfg=refute"];

#[derive(Serialize, Deserialize)]
pub struct Setup {
    pub runtime: PathBuf,
    /// The folders of the packages whose harnesses can be chosen.
    pub members: Vec<PathBuf>,
    pub scratch: PathBuf,
}

impl Setup {
    pub fn install(&self, cargo: &mut Command) -> Result<()> {
        cargo.env("RUSTC_WRAPPER", std::env::current_exe()?).env("RUSTC_WORKSPACE_WRAPPER", "");
        cargo.env(SETUP, serde_json::to_string(self)?);
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        // An outer cargo sets these for its own package, and this one sets them again.
        let is_cargos = |name: &String| {
            name == "OUT_DIR"
                || name.starts_with("CARGO_PKG_")
                || name.starts_with("CARGO_MANIFEST_")
        };
        cargo.env(
            INHERITED,
            serde_json::to_string(&Vec::from_iter(names.filter(|name| !is_cargos(name))))?,
        );
        Ok(())
    }
}

pub struct Invocation {
    setup: Setup,
    rustc: String,
    arguments: Vec<String>,
}

impl Invocation {
    pub fn of_this_process() -> Option<Result<Self>> {
        std::env::var(SETUP).ok().map(|setup| {
            let mut arguments = Vec::new();
            for argument in std::env::args_os().skip(1) {
                let argument =
                    argument.into_string().map_err(|bad| anyhow!("{bad:?} is not UTF-8"))?;
                // Cargo moves a very long command line into a file.
                match argument.strip_prefix('@') {
                    Some(file) => {
                        arguments.extend(std::fs::read_to_string(file)?.lines().map(str::to_owned))
                    }
                    None => arguments.push(argument),
                }
            }
            let (rustc, arguments) = arguments.split_first().context("cargo named no compiler")?;
            Ok(Self {
                setup: serde_json::from_str(&setup)?,
                rustc: rustc.clone(),
                arguments: arguments.to_vec(),
            })
        })
    }

    fn rustc(&self, arguments: &Arguments, compilation: &Compilation) -> Result<Command> {
        let runtime = &self.setup.runtime;
        let mut rustc = process::command(&self.rustc);
        rustc.args(arguments.rewritten()).args(CODEGEN_FLAGS).args(CFG_FLAGS);
        // One crate has both names, unless the user's own crates have taken ours.
        for name in ["kani", "refute"].into_iter().filter(|name| !arguments.names_crate(name)) {
            rustc.arg(format!("--extern={name}={}", runtime.join("libkani.rlib").display()));
        }
        rustc.arg(format!("-Ldependency={}", runtime.display()));
        rustc.env("RUSTC_BOOTSTRAP", "1").env("REFUTE_EXPANDER", std::env::current_exe()?);
        rustc.env(COMPILATION, serde_json::to_string(compilation)?).env_remove(SETUP);
        Ok(rustc)
    }
}

pub fn run(invocation: Invocation) -> Result<ExitCode> {
    rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL))?;
    let arguments = Arguments::parse(&invocation.arguments);
    let is_for_target = arguments.value("--target").is_some();
    // Build scripts probe the compiler through the wrapper too, but without cargo's `--json`.
    let is_from_cargo = arguments.value("--json").is_some();
    let Some(root_file) = arguments.root_file.as_deref().filter(|_| is_for_target && is_from_cargo)
    else {
        let mut rustc = Command::new(&invocation.rustc);
        rustc.args(&invocation.arguments);
        // This is how cargo learns to use `[target.'cfg(kani)'.dependencies]`.
        if is_for_target && arguments.value("--print").is_some() {
            rustc.args(CFG_FLAGS);
        }
        return Err(rustc.exec()).context("cannot run rustc");
    };

    let unit = arguments.unit()?;
    unit.save()?;
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let status = match invocation.setup.members.contains(&package) {
        true => compile_member(&invocation, &arguments, root_file, &unit)?,
        false => invocation
            .rustc(&arguments, &Compilation::default())?
            .arg(root_file)
            .status()?
            .success(),
    };
    if !status {
        return Ok(ExitCode::FAILURE);
    }
    for extension in arguments.replaced_libraries() {
        let expected = unit.output().with_extension(extension);
        // Cargo has linked the old file elsewhere, so it must be replaced, not written to.
        let _ = std::fs::remove_file(&expected);
        std::fs::copy(unit.output(), expected)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Compiles until every stub and contract is either applied or refused. That is once, unless one
/// names a private, generic or foreign function.
fn compile_member(
    invocation: &Invocation,
    arguments: &Arguments,
    root_file: &Path,
    unit: &Unit,
) -> Result<bool> {
    if unit.file("replay").exists() {
        std::fs::remove_file(unit.file("replay"))?;
    }
    let edition = arguments.value("--edition").unwrap_or("2015");
    let mut bindings = Bindings::new(std::path::absolute(root_file)?, edition);
    let mut undefined = Undefined::default();
    loop {
        let plan: Plan = bindings.plan().clone();
        let mut rustc =
            invocation.rustc(arguments, &Compilation { unit: Some(unit.stem.clone()), plan })?;
        let shadow = bindings
            .edited_files()
            .map(|(files, edited)| Shadow::new(&invocation.setup.scratch, &files, &edited));
        let shadow = shadow.transpose()?;
        match &shadow {
            Some(shadow) => rustc.args(shadow.arguments(root_file)?),
            None => rustc.arg(root_file),
        };
        let output = rustc.args(undefined.arguments()).output().context("cannot run rustc")?;
        let diagnostics = String::from_utf8_lossy(&output.stderr);
        let try_again = match output.status.success() {
            true => bindings.review(unit)?,
            false => {
                unit.is_executable && undefined.learn(&diagnostics)
                    || bindings.recover(&diagnostics)
            }
        };
        if try_again {
            continue;
        }
        if let Some(shadow) = shadow.filter(|_| output.status.success()) {
            shadow.restore_paths(&unit.file("d"))?;
        }
        std::io::stdout().write_all(&output.stdout)?;
        std::io::stderr().write_all(&output.stderr)?;
        return Ok(output.status.success());
    }
}

/// Serves the proc-macro crate of the rustc that started this process.
pub fn expand_macros() -> Result<()> {
    let compilation = std::env::var(COMPILATION).context("only rustc runs this command")?;
    let (requests, answers) = (std::io::stdin().lock(), std::io::stdout().lock());
    Ok(refute_harnessgen::serve(&serde_json::from_str(&compilation)?, requests, answers)?)
}
