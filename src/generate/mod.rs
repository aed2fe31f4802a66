//! `cargo refute gen`

mod fuzz_package;
mod plan;
mod readback;
pub mod stamp;

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use refute_harnessgen::{SourceTree, write};
use serde::Serialize;

use crate::build::Build;
use crate::cli::{CargoArguments, DisplayArguments, Filters, Format};
use crate::console::{self, BAD, DOUBTFUL, GOOD};
use crate::exit::Exit;
use crate::layout::{Layout, Manifests};
use crate::obligation::{self, Obligation};
use crate::output::{escape::printable_line, from_here, json};
use crate::project::{Package, Project};
use crate::settings::Options;
use crate::source_files;
use plan::{File, Plan};
pub use readback::read_back;
use stamp::State;

const CHECK_CFG: &str =
    "[lints.rust]\nunexpected_cfgs = { level = \"warn\", check-cfg = [\"cfg(kani)\"] }";

#[derive(Args)]
pub struct Arguments {
    /// The tool to write harnesses for
    #[arg(long, value_enum)]
    target: Tool,
    /// Write nothing, and fail if a harness is missing or out of date
    #[arg(long, conflicts_with = "force")]
    check: bool,
    /// Overwrite files that have been edited
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    filters: Filters,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    cargo: CargoArguments,
    #[command(flatten)]
    display: DisplayArguments,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Tool {
    Kani,
    Bolero,
    Proptest,
    Libfuzzer,
}

impl From<Tool> for write::Tool {
    fn from(tool: Tool) -> Self {
        match tool {
            Tool::Kani => Self::Kani,
            Tool::Bolero => Self::Bolero,
            Tool::Proptest => Self::Proptest,
            Tool::Libfuzzer => Self::LibFuzzer,
        }
    }
}

impl fmt::Display for Tool {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Written,
    Current,
    Outdated,
    /// It was left alone.
    Edited,
    Skipped,
}

#[derive(Serialize)]
struct Entry {
    status: Status,
    path: Option<String>,
    obligations: Vec<String>,
    reason: Option<String>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { target: tool, filters, options, cargo, display, .. } = arguments;
    console::configure(*display);
    let mut project = Project::find(cargo, options)?;
    let earlier: Vec<(PathBuf, String)> =
        project.packages.iter().flat_map(|package| generated_files(&project, package)).collect();
    // They may no longer compile, and are not obligations of their own here.
    project.hides_generated = !earlier.is_empty();
    let build = Build::run(&project, cargo, *display)?;
    let all = Obligation::all(&project, &build)?;
    let chosen = obligation::select(&all, filters)?;
    let (manifests, mut plan) = (Manifests::read(cargo)?, Plan::default());
    for target in &build.targets {
        let own: Vec<_> = chosen
            .iter()
            .map(|&index| &all[index])
            .filter(|each| std::ptr::eq(each.target, target))
            .collect();
        plan.add(*tool, target, Layout::of(&project, target, &manifests)?, &own)?;
    }
    let mut advice = Vec::new();
    for package in &project.packages {
        advice.extend(set_up(*tool, package, &mut plan)?);
    }

    for file in &plan.files {
        stamp::refuse_newer(&file.path, &source_files::read(&file.path)?)?;
    }
    let mut entries =
        plan.files.iter().map(|file| settle(file, arguments)).collect::<Result<Vec<_>>>()?;
    if !arguments.check {
        let modules = || plan.files.iter().filter_map(|file| file.module.as_ref());
        source_files::declare(modules())?;
        let added = modules().filter(|module| !module.is_declared);
        advice.extend(added.map(|module| {
            format!(
                "added the `mod` line of {} to {}",
                from_here(&module.file),
                from_here(&module.parent_file)
            )
        }));
    }
    let is_whole = filters.names.is_empty() && filters.harness.is_empty();
    let is_orphan = |(path, first): &&(PathBuf, String)| {
        first.contains(&format!("--target {tool}`"))
            && plan.files.iter().all(|file| file.path != *path)
    };
    entries.extend(earlier.iter().filter(|_| is_whole).filter(is_orphan).map(|(path, _)| Entry {
        status: Status::Outdated,
        path: Some(from_here(path)),
        obligations: Vec::new(),
        reason: Some(
            "its obligations are gone, or need --auto; delete it if they are gone".to_owned(),
        ),
    }));
    let skipped = |(name, why)| Entry {
        status: Status::Skipped,
        path: None,
        obligations: vec![name],
        reason: Some(why),
    };
    entries.extend(plan.skipped.into_iter().map(skipped));
    match display.format {
        Format::Human => entries.iter().for_each(print),
        Format::Json => console::print_data(&json::document(entries.iter())?),
    }
    advice.dedup();
    advice.iter().for_each(|advice| console::status("Note", advice));
    ensure!(!plan.files.is_empty(), "no harness for {tool} could be written");
    let has = |status: Status| entries.iter().any(|entry| entry.status == status);
    Ok(match arguments.check {
        true if has(Status::Outdated) => Exit::Failure,
        false if has(Status::Edited) => Exit::Error,
        _ => Exit::Success,
    })
}

/// Each with its first line.
pub fn generated_files(project: &Project, package: &Package) -> Vec<(PathBuf, String)> {
    let roots = project.root_files.iter().filter(|(folder, _)| *folder == package.folder);
    let modules = roots.flat_map(|(_, root)| {
        Vec::from_iter(SourceTree::load(root, "2021").files().map(Path::to_owned))
    });
    let folders = [package.folder.join("tests"), plan::fuzz_targets(&package.folder)];
    let listed = folders
        .into_iter()
        .filter_map(|folder| folder.read_dir().ok())
        .flatten()
        .flatten()
        .map(|file| file.path());
    let first_line = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).ok().filter(|text| stamp::is_generated(text))?;
        Some((path, text.lines().next()?.to_owned()))
    };
    modules.chain(listed).filter_map(first_line).collect()
}

/// Plans what else the tool needs, or says what the user must add.
fn set_up(tool: Tool, package: &Package, plan: &mut Plan) -> Result<Option<String>> {
    let has_files = plan.files.iter().any(|file| file.path.starts_with(&package.folder));
    Ok(match tool {
        Tool::Libfuzzer => {
            let (manifest, missing) = fuzz_package::manifest(package, &plan.files)?;
            plan.files.extend(manifest);
            (!missing.is_empty())
                .then(|| format!("fuzz/Cargo.toml is yours, and needs these entries:\n{missing}"))
        }
        Tool::Bolero | Tool::Proptest if has_files && !package.depends_on(&tool.to_string()) => {
            Some(format!("these need `cargo add --dev {tool} -p {}`", package.name))
        }
        Tool::Kani
            if has_files
                && !source_files::read(&package.folder.join("Cargo.toml"))?
                    .contains("cfg(kani)") =>
        {
            Some(format!(
                "to keep rustc from warning of `cfg(kani)`, add this to the manifest of {}:\n{CHECK_CFG}",
                package.name
            ))
        }
        _ => None,
    })
}

fn settle(file: &File, Arguments { check, force, .. }: &Arguments) -> Result<Entry> {
    let existing = source_files::read(&file.path)?;
    let is_undeclared = file.module.as_ref().is_some_and(|module| !module.is_declared);
    let (status, reason) = match (stamp::state(&existing, &file.text), check) {
        (State::Missing, true) => (Status::Outdated, Some("it is missing")),
        (_, true) if is_undeclared => (Status::Outdated, Some("its `mod` line is missing")),
        (State::Outdated | State::Edited { is_current: false }, true) => {
            (Status::Outdated, Some("its obligations have changed"))
        }
        (State::Current | State::Edited { is_current: true }, true) => (Status::Current, None),
        (State::Edited { .. }, false) if !force => {
            (Status::Edited, Some("it has been edited, so only --force overwrites it"))
        }
        _ if existing == file.text => (Status::Current, None),
        _ => source_files::replace(&file.path, &file.text).map(|()| (Status::Written, None))?,
    };
    Ok(Entry {
        status,
        path: Some(from_here(&file.path)),
        obligations: file.obligations.clone(),
        reason: reason.map(str::to_owned),
    })
}

fn print(Entry { status, path, obligations, reason }: &Entry) {
    let (style, word) = match status {
        Status::Written => (GOOD, "written"),
        Status::Current => (GOOD, "current"),
        Status::Outdated => (BAD, "OUTDATED"),
        Status::Edited => (BAD, "EDITED"),
        Status::Skipped => (DOUBTFUL, "skipped"),
    };
    let subject = path.clone().unwrap_or_else(|| obligations.join(", "));
    let count = if path.is_some() && obligations.len() > 1 {
        format!(" ({} harnesses)", obligations.len())
    } else {
        String::new()
    };
    let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
    let text = printable_line(&format!("{subject}{count}{reason}"));
    console::print(&format!("{style}{word:>9}{style:#}  {text}"));
}
