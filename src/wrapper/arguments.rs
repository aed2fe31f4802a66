//! Reads cargo's arguments to rustc, and leaves out those that the tool sets itself.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::INHERITED;
use crate::build::{RustcCall, Unit};

/// Options whose value may be the next argument.
const WITH_VALUE: &[&str] = &[
    "-C",
    "-L",
    "-l",
    "-Z",
    "-A",
    "-W",
    "-D",
    "-F",
    "-o",
    "--codegen",
    "--cfg",
    "--check-cfg",
    "--extern",
    "--crate-name",
    "--crate-type",
    "--edition",
    "--emit",
    "--out-dir",
    "--target",
    "--cap-lints",
    "--sysroot",
    "--remap-path-prefix",
    "--allow",
    "--warn",
    "--deny",
    "--forbid",
    "--force-warn",
    "--print",
];

const OVERRIDDEN_CODEGEN_OPTIONS: &[&str] = &[
    "opt-level",
    "lto",
    "linker-plugin-lto",
    "embed-bitcode",
    "incremental",
    "codegen-units",
    "debuginfo",
    "split-debuginfo",
    "strip",
    "panic",
    "overflow-checks",
    "debug-assertions",
    "symbol-mangling-version",
    "passes",
    "instrument-coverage",
    "profile-generate",
    "profile-use",
];

/// Crate types that other Rust crates cannot link. An rlib is made in their place.
const FOREIGN_LIBRARIES: &[(&str, &str)] = &[("cdylib", "so"), ("staticlib", "a")];

pub struct Arguments {
    /// Each option with its value, which is empty for a switch.
    options: Vec<(String, String)>,
    pub root_file: Option<PathBuf>,
}

impl Arguments {
    pub fn parse(arguments: &[String]) -> Self {
        let (mut options, mut root_file) = (Vec::new(), None);
        let mut arguments = arguments.iter();
        while let Some(argument) = arguments.next() {
            let (name, value) = match argument.as_str() {
                name if WITH_VALUE.contains(&name) => {
                    (name, arguments.next().map_or("", String::as_str))
                }
                long if long.starts_with("--") => long.split_once('=').unwrap_or((long, "")),
                short if short.starts_with('-') => short.split_at_checked(2).unwrap_or((short, "")),
                file => {
                    root_file = Some(file.into());
                    continue;
                }
            };
            options.push((name.replace("--codegen", "-C"), value.to_owned()));
        }
        Self { options, root_file }
    }

    fn values(&self, wanted: &str) -> impl Iterator<Item = &str> {
        self.options.iter().filter(move |(name, _)| name == wanted).map(|(_, value)| value.as_str())
    }

    pub fn value(&self, name: &str) -> Option<&str> {
        self.values(name).last()
    }

    pub fn unit(&self, home: &Path) -> Result<Unit> {
        let name = self.value("--crate-name").context("cargo named no crate")?;
        let suffix = self.values("-C").find_map(|option| option.strip_prefix("extra-filename="));
        let folder =
            PathBuf::from(self.value("--out-dir").context("cargo named no output folder")?);
        // Proc macros are built for the host, in another folder.
        let dependency = |(_, file): (&str, &str)| {
            let file = Some(Path::new(file)).filter(|file| file.starts_with(home))?;
            Some(file.file_stem()?.to_str()?.strip_prefix("lib")?.to_owned())
        };
        let externs = self.values("--extern").filter_map(|value| value.split_once('='));
        let is_for_linking = |(name, value): &&(String, String)| {
            name == "-L"
                || name == "--sysroot"
                || name == "-C" && (value.starts_with("link") || value.starts_with("target-"))
        };
        Ok(Unit {
            stem: format!("{name}{}", suffix.unwrap_or_default()),
            is_executable: self.value("--test").is_some()
                || self.values("--crate-type").all(|ty| ty == "bin"),
            dependencies: externs
                .filter(|(name, _)| *name != "kani")
                .filter_map(dependency)
                .collect(),
            link_arguments: self.kept().filter(is_for_linking).map(join).collect(),
            home: home.to_owned(),
            folder,
            compilation: self.call()?,
        })
    }

    fn call(&self) -> Result<RustcCall> {
        let is_about_output = |name: &str| {
            ["--emit", "--out-dir", "--json", "--error-format", "--diagnostic-width"]
                .contains(&name)
        };
        let inherited: Vec<String> =
            serde_json::from_str(&std::env::var(INHERITED).unwrap_or_default())?;
        let is_added = |name: &String| {
            !inherited.contains(name)
                && !name.starts_with("REFUTE_")
                && !name.starts_with("RUSTC")
                && name != "CARGO_MAKEFLAGS"
        };
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Ok(RustcCall {
            folder: std::env::current_dir()?,
            root_file: self.root_file.clone().unwrap_or_default(),
            arguments: self.kept().filter(|(name, _)| !is_about_output(name)).map(join).collect(),
            environment: variables.filter(|(name, _)| is_added(name)).collect(),
        })
    }

    /// The extensions of the libraries that cargo expects, but that are not made.
    pub fn replaced_libraries(&self) -> impl Iterator<Item = &'static str> {
        let is_asked_for = |ty| self.values("--crate-type").any(|asked| asked == ty);
        FOREIGN_LIBRARIES
            .iter()
            .filter(move |(ty, _)| is_asked_for(*ty))
            .map(|(_, extension)| *extension)
    }

    /// All but the root file, with the bitcode added to the outputs.
    pub fn rewritten(&self) -> Vec<String> {
        let rewrite = |option: &(String, String)| match (option.0.as_str(), option.1.as_str()) {
            ("--emit", outputs) => format!("--emit={outputs},llvm-bc"),
            ("--crate-type", ty)
                if ty == "lib" || FOREIGN_LIBRARIES.iter().any(|(foreign, _)| *foreign == ty) =>
            {
                "--crate-type=rlib".to_owned()
            }
            _ => join(option),
        };
        self.kept().map(rewrite).collect()
    }

    fn kept(&self) -> impl Iterator<Item = &(String, String)> {
        self.options.iter().filter(|(name, value)| {
            let key = value.split('=').next().unwrap_or_default().replace('_', "-");
            match name.as_str() {
                "-C" => !OVERRIDDEN_CODEGEN_OPTIONS.contains(&key.as_str()),
                // The facade takes the place of any crate that stands in for Kani's.
                "--extern" => key != "kani",
                "--cap-lints" | "--remap-path-prefix" | "-O" | "-g" => false,
                _ => true,
            }
        })
    }
}

fn join((name, value): &(String, String)) -> String {
    let separator = if name.starts_with("--") && !value.is_empty() { "=" } else { "" };
    format!("{name}{separator}{value}")
}
