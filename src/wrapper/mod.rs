//! This binary as cargo's `RUSTC_WRAPPER`.

mod arguments;
mod bindings;
mod generation;
mod member;
mod patches;
mod redirects;
mod rustdoc;
mod saved_api;
mod shadow;
mod verus;

use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, anyhow};
use refute_engine::Sources;
use refute_harnessgen::Compilation;
use serde::{Deserialize, Serialize};

use crate::build::{CODEGEN_FLAGS, IDLE_OBJECT, Purpose, Unit};
use crate::process;
use arguments::Arguments;
use member::Member;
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
    pub purpose: Purpose,
    pub runtime: PathBuf,
    /// The folders of the packages whose harnesses can be chosen.
    pub members: Vec<PathBuf>,
    pub scratch: PathBuf,
    /// The folder of the members' [`crate::build::Order`]s.
    pub orders: PathBuf,
    /// See [`Unit::home`].
    pub units: PathBuf,
    pub sysroot: PathBuf,
    pub target_libdir: PathBuf,
    pub has_llvm: bool,
}

impl Setup {
    /// What linking takes, if it falls to rustc to instrument code for the fuzzer.
    fn coverage_link_argument(&self) -> Option<String> {
        (!self.has_llvm).then(|| format!("-Clink-arg={}", self.runtime.join(IDLE_OBJECT).display()))
    }

    /// All the code that a crate can reach.
    pub fn sources(&self, unit: &Unit) -> Result<Sources> {
        let crates = unit.with_dependencies()?.into_iter().map(|unit| unit.file("bc"));
        Ok(Sources {
            sysroot: self.sysroot.clone(),
            target_libdir: self.target_libdir.clone(),
            crates: crates.chain([self.runtime.join("kani.bc")]).collect(),
        })
    }

    pub fn install(&self, cargo: &mut Command) -> Result<()> {
        // The second displaces the user's own. So would an empty one, but cargo could then not keep
        // what it learns about the compiler, and would ask again on every run.
        let tool = std::env::current_exe()?;
        cargo.env("RUSTC_WRAPPER", &tool).env("RUSTC_WORKSPACE_WRAPPER", &tool);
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
            let (mut arguments, tool) = (Vec::new(), std::env::current_exe()?);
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
            let wrappers = arguments.iter().take_while(|each| tool == Path::new(each)).count();
            arguments.drain(..wrappers);
            let (rustc, arguments) = arguments.split_first().context("cargo named no compiler")?;
            Ok(Self {
                setup: serde_json::from_str(&setup)?,
                rustc: rustc.clone(),
                arguments: arguments.to_vec(),
            })
        })
    }

    fn rustc(
        &self,
        arguments: &Arguments,
        unit: &Unit,
        compilation: &Compilation,
    ) -> Result<Command> {
        let mut rustc = process::command(&self.rustc);
        rustc.args(arguments.rewritten()).args(CODEGEN_FLAGS);
        rustc.args(self.setup.purpose.flags(self.setup.has_llvm));
        rustc.args(self.setup.coverage_link_argument());
        self.add_runtime(&mut rustc, unit, compilation)?;
        Ok(rustc)
    }

    /// For rustc or rustdoc.
    fn add_runtime(
        &self,
        compiler: &mut Command,
        unit: &Unit,
        compilation: &Compilation,
    ) -> Result<()> {
        let runtime = &self.setup.runtime;
        // One crate has both names, unless the user's own crates have taken ours.
        for name in ["kani", "refute"].into_iter().filter(|name| !unit.names_crate(name)) {
            compiler.arg(format!("--extern={name}={}", runtime.join("libkani.rlib").display()));
        }
        compiler.args(CFG_FLAGS).arg(format!("-Ldependency={}", runtime.display()));
        compiler.env("RUSTC_BOOTSTRAP", "1").env("REFUTE_EXPANDER", std::env::current_exe()?);
        compiler.env(COMPILATION, serde_json::to_string(compilation)?).env_remove(SETUP);
        Ok(())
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

    let mut unit = arguments.unit(&invocation.setup.units)?;
    unit.link_arguments.extend(invocation.setup.coverage_link_argument());
    let _unfinished = unit.begin()?;
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from).unwrap_or_default();
    let status = match invocation.setup.members.contains(&package) {
        true => Member::new(&invocation, &arguments, &unit, &package).compile()?,
        false => invocation
            .rustc(&arguments, &unit, &Compilation::default())?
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

/// Serves the proc-macro crate of the rustc that started this process.
pub fn expand_macros() -> Result<()> {
    let compilation = std::env::var(COMPILATION).context("only rustc runs this command")?;
    let (requests, answers) = (std::io::stdin().lock(), std::io::stdout().lock());
    Ok(refute_harnessgen::serve(&serde_json::from_str(&compilation)?, requests, answers)?)
}
