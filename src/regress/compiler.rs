//! Compiles tests as `cargo test` would, but away from the user's files.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel, DiagnosticSpan};
use refute_harnessgen::regress::MODULE;
use tempfile::TempDir;

use crate::build::Target;
use crate::layout::{CrateKind, Layout, Place};
use crate::process;
use crate::source_files::insert_all;
use crate::wrapper::Shadow;

/// The function of one test, which is named [`name`] of its position.
pub struct Attempt<'a> {
    pub place: &'a Place,
    /// Lints may fire on these too.
    pub attributes: String,
    pub function: String,
}

pub fn name(position: usize) -> String {
    format!("trial_{position}")
}

pub struct Remark {
    /// The attempt that it is about, and the lines of its function, counted from 0.
    pub about: Option<(usize, BTreeSet<usize>)>,
    /// `None` for an error.
    pub lint: Option<String>,
    pub message: String,
}

pub type Features = BTreeSet<String>;

pub struct Compiler<'a> {
    target: &'a Target<'a>,
    layout: &'a Layout,
    scratch: PathBuf,
    /// For each set of features that is turned off: the library's folder, or its errors.
    libraries: BTreeMap<Features, Result<TempDir, String>>,
}

/// Where an attempt is.
struct Extent {
    file: PathBuf,
    lines: Range<usize>,
    function: usize,
}

/// The crates that an integration test can name.
pub fn crate_names(target: &Target, layout: &Layout) -> BTreeSet<String> {
    let arguments = target.unit.compilation.arguments.iter();
    let externs =
        arguments.filter_map(|argument| argument.strip_prefix("--extern=")?.split('=').next());
    let own = (layout.kind == CrateKind::Library).then_some(layout.crate_name.as_str());
    externs.chain(own).chain(["core"]).map(str::to_owned).collect()
}

fn feature(argument: &str) -> Option<&str> {
    argument.strip_prefix("--cfg=feature=\"")?.strip_suffix('"')
}

impl<'a> Compiler<'a> {
    pub fn new(target: &'a Target<'a>, layout: &'a Layout, scratch: PathBuf) -> Self {
        Self { target, layout, scratch, libraries: BTreeMap::new() }
    }

    pub fn active_features(&self) -> Features {
        let arguments = self.target.unit.compilation.arguments.iter();
        arguments.filter_map(|argument| feature(argument)).map(str::to_owned).collect()
    }

    /// The attempts are either all outside the crate or all inside it.
    pub fn compile(&mut self, attempts: &[Attempt], without: &Features) -> Result<Vec<Remark>> {
        let folder = tempfile::tempdir_in(&self.scratch)?;
        let mut texts: BTreeMap<&Place, (PathBuf, String)> = BTreeMap::new();
        let mut lines = Vec::new();
        for (position, Attempt { place, attributes, function }) in attempts.iter().enumerate() {
            let new = folder.path().join(format!("trial_{}.rs", texts.len()));
            let (file, text) = texts.entry(place).or_insert_with(|| (new, self.preamble(place)));
            // Inside, `--test` would wake the crate's own tests, whose dependencies are not built.
            *text += &match place {
                Place::Outside => "#[test]\n".to_owned(),
                Place::Inside(_) => format!("const _: fn() = {};\n", name(position)),
            };
            let start = text.lines().count() + 1;
            text.extend([
                attributes.as_str(),
                &super::support::for_trial(function, folder.path())?,
            ]);
            lines.push(Extent {
                file: file.clone(),
                lines: start..text.lines().count() + 1,
                function: start + attributes.lines().count(),
            });
        }
        for (file, text) in texts.values() {
            std::fs::write(file, text)?;
        }
        let mut rustc = self.command(folder.path(), without, true);
        if let Some((file, _)) = texts.get(&Place::Outside) {
            if self.layout.kind == CrateKind::Library {
                let name = &self.layout.crate_name;
                match self.library(without)? {
                    Ok(library) => {
                        rustc.arg(format!("--extern={name}={}/lib{name}.rmeta", library.display()))
                    }
                    Err(message) => return Ok(vec![Remark { about: None, lint: None, message }]),
                };
            }
            return remarks(rustc.args(["--test", "--crate-name", MODULE]).arg(file), &lines);
        }
        let shadow = self.shadow(&texts)?;
        let [root, ..] = shadow.arguments(&self.target.root_file)?;
        let read = folder.path().join("read.d");
        rustc.arg(format!("--emit=dep-info={}", read.display()));
        let mut remarks = remarks(self.as_crate(&mut rustc).arg(root), &lines)?;
        // A module that a `cfg` turns off has no errors either.
        if remarks.iter().all(|remark| remark.lint.is_some()) {
            let read = std::fs::read_to_string(read)?.replace("\\ ", " ");
            let unread = lines
                .iter()
                .enumerate()
                .filter(|(_, extent)| !read.contains(&*extent.file.to_string_lossy()));
            remarks.extend(unread.map(|(attempt, _)| Remark {
                about: Some((attempt, BTreeSet::new())),
                lint: None,
                message: "an ordinary build leaves its module out".to_owned(),
            }));
        }
        Ok(remarks)
    }

    fn preamble(&self, place: &Place) -> String {
        let declare = |name: &String| format!("extern crate {name};\n");
        match *place == Place::Outside && self.layout.edition == "2015" {
            true => crate_names(self.target, self.layout).iter().map(declare).collect(),
            false => String::new(),
        }
    }

    /// The crate, with a module for each place.
    fn shadow(&self, texts: &BTreeMap<&Place, (PathBuf, String)>) -> Result<Shadow> {
        let mut parents: BTreeMap<PathBuf, (String, Vec<_>)> = BTreeMap::new();
        for (place, (file, _)) in texts {
            let Place::Inside(parent) = place else { continue };
            let module = self.layout.module(parent).context("a test has no module to go in")?;
            let text = std::fs::read_to_string(&module.parent_file)?;
            let declaration = module.trial_declaration(&text, file);
            parents.entry(module.parent_file).or_insert((text, Vec::new())).1.push(declaration);
        }
        let edited =
            parents.iter().map(|(file, (text, added))| (file.as_path(), insert_all(text, added)));
        let files = Vec::from_iter(self.layout.source.files());
        Shadow::new(&self.scratch, &files, &Vec::from_iter(edited))
    }

    /// The folder of the library as it is without `cfg(kani)`, or its first error.
    fn library(&mut self, without: &Features) -> Result<Result<PathBuf, String>> {
        if !self.libraries.contains_key(without) {
            let folder = tempfile::tempdir_in(&self.scratch)?;
            let mut rustc = self.command(folder.path(), without, false);
            self.as_crate(&mut rustc).arg("--emit=metadata").arg(&self.target.root_file);
            let error = remarks(&mut rustc, &[])?.into_iter().find(|it| it.lint.is_none());
            self.libraries.insert(without.clone(), error.map_or(Ok(folder), |it| Err(it.message)));
        }
        Ok(self.libraries[without]
            .as_ref()
            .map(|folder| folder.path().to_owned())
            .map_err(String::clone))
    }

    fn as_crate<'c>(&self, rustc: &'c mut Command) -> &'c mut Command {
        let ty = if self.layout.kind == CrateKind::Binary { "bin" } else { "rlib" };
        rustc.args(["--crate-name", &self.layout.crate_name, "--crate-type", ty])
    }

    /// Cargo's call, but for what says which crate to compile.
    fn command(&self, output: &Path, without: &Features, with_clippy: bool) -> Command {
        let call = &self.target.unit.compilation;
        let clippy = self.target.rustc.with_file_name("clippy-driver");
        let mut rustc = process::command(if with_clippy && clippy.is_file() {
            &clippy
        } else {
            &self.target.rustc
        });
        let is_kept = |argument: &&String| {
            let dropped = ["--crate-name", "--crate-type", "-Cextra-filename"];
            *argument != "--test"
                && !dropped.iter().any(|option| argument.starts_with(option))
                && !feature(argument).is_some_and(|feature| without.contains(feature))
        };
        rustc
            .current_dir(&call.folder)
            .envs(&call.environment)
            .args(call.arguments.iter().filter(is_kept));
        // The dependencies were compiled against the facade.
        rustc.arg(format!("-Ldependency={}", self.target.runtime.display()));
        // Overflow and division by zero are noticed only on the way to MIR.
        rustc
            .args(["--emit=mir", "--error-format=json", "--cap-lints=warn", "--out-dir"])
            .arg(output);
        rustc
    }
}

fn remarks(rustc: &mut Command, lines: &[Extent]) -> Result<Vec<Remark>> {
    let output = rustc.output().context("cannot run rustc")?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    let diagnostics =
        stderr.lines().filter_map(|line| serde_json::from_str::<Diagnostic>(line).ok());
    let mut remarks =
        Vec::from_iter(diagnostics.filter_map(|diagnostic| remark(diagnostic, lines)));
    if !output.status.success() && remarks.iter().all(|remark| remark.lint.is_some()) {
        let message = stderr.lines().next().unwrap_or("the compiler failed").to_owned();
        remarks.push(Remark { about: None, lint: None, message });
    }
    Ok(remarks)
}

fn remark(
    Diagnostic { level, code, mut spans, message, .. }: Diagnostic,
    lines: &[Extent],
) -> Option<Remark> {
    let lint = match level {
        DiagnosticLevel::Warning => Some(code?.code),
        DiagnosticLevel::Error if !message.starts_with("aborting due to") => None,
        _ => return None,
    };
    spans.sort_by_key(|span| !span.is_primary);
    let locate = |span: &DiagnosticSpan| {
        let mut calls =
            std::iter::successors(Some(span), |span| Some(&span.expansion.as_ref()?.span));
        calls.find_map(|span| {
            let holds = |extent: &Extent| {
                extent.file == Path::new(&span.file_name) && extent.lines.contains(&span.line_start)
            };
            let attempt = lines.iter().position(holds)?;
            Some((
                attempt,
                span.line_start.saturating_sub(lines[attempt].function),
                span.is_primary,
            ))
        })
    };
    let found = Vec::from_iter(spans.iter().filter_map(locate));
    let about = found.first().map(|&(attempt, _, is_primary)| {
        let like_first = found.iter().filter(|other| (other.0, other.2) == (attempt, is_primary));
        (attempt, like_first.map(|(_, line, _)| *line).collect())
    });
    // An item that was copied into an attempt has that in its path.
    let scope = about.as_ref().map(|(attempt, _)| format!("{}::", name(*attempt)));
    let message = scope.map_or(message.clone(), |scope| message.replace(&scope, ""));
    Some(Remark { about, lint, message })
}
