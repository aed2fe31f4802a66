//! The user's rustc, and the runtime compiled with it.

use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Context, Result, ensure};
use cargo_metadata::semver::Version;
use refute_runtime::{FACADE_ROOT, IDLE_ROOT, MACROS_ROOT, SOURCES, SourceFile};
use serde::{Deserialize, Serialize};

use crate::{cache, console, process};

const OLDEST: (u64, u64) = (1, 95);

/// How every crate that the engine reads is compiled: nothing is inlined or optimised away, so
/// undefined behaviour stays visible and any function can be redirected.
pub const CODEGEN_FLAGS: &[&str] = &[
    "-Copt-level=1",
    "-Cno-prepopulate-passes",
    "-Zmir-opt-level=0",
    "-Zcross-crate-inline-threshold=never",
    "-Ccodegen-units=1",
    "-Cdebuginfo=line-tables-only",
    "-Coverflow-checks=on",
    "-Cdebug-assertions=on",
    "-Cpanic=unwind",
    "-Csymbol-mangling-version=v0",
    "-Cembed-bitcode=no",
    "--cap-lints=allow",
    // Machine code is only for replays, so it should be quick to make rather than quick to run.
    // The fast register allocator is no option: above level 0, it crashes LLVM on some code.
    "-Cllvm-args=-fast-isel",
];

/// If LLVM cannot be loaded, the survey reads text, and the fuzzer links machine code to which rustc
/// has added the coverage. Any other program then needs [`IDLE_OBJECT`].
const FLAGS_WITHOUT_LLVM: &[&str] = &[
    "--emit=llvm-ir,obj",
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-trace-pc-guard",
    "-Cllvm-args=-sanitizer-coverage-trace-compares",
    "-Cllvm-args=-sanitizer-coverage-prune-blocks=0",
];

/// In the runtime's folder.
pub const IDLE_OBJECT: &str = "refute_idle.o";

/// What a build is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    Checking,
    /// The engine cannot rely on its bitcode, which does not say when a local dies.
    Debugging,
}

impl Purpose {
    /// These go after [`CODEGEN_FLAGS`], and override some.
    pub fn flags(self, has_llvm: bool) -> Vec<&'static str> {
        const DEBUGGING: &[&str] = &["-Copt-level=0", "-Cdebuginfo=2", "-Cdwarf-version=4"];
        match (self, has_llvm) {
            (Self::Checking, true) => Vec::new(),
            (Self::Checking, false) => FLAGS_WITHOUT_LLVM.into(),
            (Self::Debugging, true) => DEBUGGING.into(),
            (Self::Debugging, false) => [DEBUGGING, &["--emit=llvm-ir"]].concat(),
        }
    }
}

/// Where the runtime's source appears to be.
pub const RUNTIME_SOURCE: &str = "/cargo-refute";

#[derive(Clone)]
pub struct Toolchain {
    pub rustc: PathBuf,
    /// All that `rustc -vV` prints.
    pub identity: String,
    pub release: String,
    pub host: String,
    pub sysroot: PathBuf,
    pub target_libdir: PathBuf,
    /// Whether the engine can load its LLVM.
    pub has_llvm: bool,
}

/// Says what is lost if it cannot, once however many builds a command makes.
fn load_llvm(sysroot: &Path) -> bool {
    static WARNING: Once = Once::new();
    let warn = |error: &_| {
        let loss = "nothing can be proved without it, but fuzzing and replays work";
        let remedy = "rustup's toolchains come with one";
        WARNING.call_once(|| console::warning(&format!("{error}; {loss} ({remedy})")));
    };
    refute_engine::load_llvm(sysroot).inspect_err(warn).is_ok()
}

/// The fuzzer is compiled apart, when it is first needed.
fn sources() -> impl Iterator<Item = &'static SourceFile> {
    SOURCES.iter().filter(|file| !file.is_fuzzers())
}

impl Toolchain {
    pub fn find() -> Result<Self> {
        let chosen = std::env::var_os("RUSTC").map(PathBuf::from);
        let rustc = chosen.clone().unwrap_or("rustc".into());
        let folders = process::output(
            process::command(&rustc).args(["--print=sysroot", "--print=target-libdir"]),
        )?;
        let (sysroot, libdir) =
            folders.trim_end().split_once('\n').context("rustc names no sysroot")?;
        // Going past rustup's proxy saves time on every crate.
        let direct = Some(Path::new(sysroot).join("bin/rustc")).filter(|path| path.is_file());
        let rustc = chosen.or(direct).unwrap_or(rustc);
        let identity = process::output(process::command(&rustc).arg("-vV"))?;
        let field = |name| {
            let value = identity.lines().find_map(|line| line.strip_prefix(name));
            value.map(str::to_owned).with_context(|| format!("`rustc -vV` prints no `{name}`"))
        };
        let (release, host) = (field("release: ")?, field("host: ")?);
        let (version, (major, minor)) = (Version::parse(&release)?, OLDEST);
        ensure!(
            (version.major, version.minor) >= OLDEST,
            "cargo refute needs Rust {major}.{minor} or later, and this toolchain is {release}"
        );
        Ok(Self {
            rustc,
            identity,
            release,
            host,
            sysroot: sysroot.into(),
            target_libdir: libdir.into(),
            has_llvm: load_llvm(sysroot.as_ref()),
        })
    }

    /// Where the standard library's debug information says that its source is.
    pub fn library_source(&self) -> Option<String> {
        let hash = self.identity.lines().find_map(|line| line.strip_prefix("commit-hash: "))?;
        Some(format!("/rustc/{hash}"))
    }

    /// The folder that holds `libkani.rlib`, `kani.bc` and the macros.
    pub fn runtime(&self) -> Result<PathBuf> {
        let texts: Vec<_> = sources().map(|file| file.text).collect();
        let name = format!("runtime-{}", cache::key((&self.identity, self.facade_flags(), texts)));
        cache::entry(&name, |folder| self.compile_runtime(folder))
            .context("cannot prepare the runtime")
    }

    fn compile_runtime(&self, folder: &Path) -> Result<()> {
        console::status("Preparing", &format!("the runtime for Rust {}", self.release));
        for file in sources() {
            let path = folder.join(file.path);
            std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
            std::fs::write(path, file.text)?;
        }
        let rustc = |name: &str, root: &str| {
            let mut rustc = process::command(&self.rustc);
            rustc.env("RUSTC_BOOTSTRAP", "1").arg(folder.join(root));
            rustc.args(["--edition=2024", "-Cmetadata=cargo-refute", "--crate-name", name]);
            rustc.arg(format!("--remap-path-prefix={}={RUNTIME_SOURCE}", folder.display()));
            rustc.arg("--out-dir").arg(folder).arg("-L").arg(folder);
            rustc
        };
        let macros =
            ["--crate-type=proc-macro", "--extern=proc_macro", "-Copt-level=1", "-Cstrip=symbols"];
        process::output(rustc("kani_macros", MACROS_ROOT).args(macros))?;
        if !self.has_llvm {
            let idle = ["--crate-type=rlib", "--emit=obj", "-Copt-level=1", "-Ccodegen-units=1"];
            process::output(rustc("refute_idle", IDLE_ROOT).args(idle))?;
        }
        let facade = ["--crate-type=rlib", "--extern=kani_macros", "--emit=link,llvm-bc"];
        process::output(rustc("kani", FACADE_ROOT).args(facade).args(self.facade_flags())).map(drop)
    }

    fn facade_flags(&self) -> Vec<&'static str> {
        [CODEGEN_FLAGS, &Purpose::Checking.flags(self.has_llvm)].concat()
    }
}
