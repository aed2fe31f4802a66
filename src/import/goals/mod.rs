//! Writes the goals of PVS, tlapm or an SMT-LIB script as obligations in `refute/`, and checks them.

mod binding;
mod folder;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use refute_harnessgen::excerpt::Source;
use refute_harnessgen::goals::{Signatures, obligation};
use refute_specs::goals::{self, Entry, Goal, Problem};

use super::File;
use crate::build::{Build, BuildFailed};
use crate::cli::{CargoArguments, CheckArguments, Filters};
use crate::exit::Exit;
use crate::project::Project;
use crate::{cache, commands, console, source_files};
use binding::Choice;
use folder::Folder;

#[derive(clap::Args)]
#[group(id = "goals")]
pub struct Arguments {
    /// Use this Rust function for a function of the goal, as in `Withdraw=wallet::withdraw`
    #[arg(long, value_name = "THEIRS=rust::path")]
    bind: Vec<Choice>,
}

pub fn import(arguments: &super::Arguments, file: &File) -> Result<Exit> {
    let cargo = with_a_package(&arguments.cargo, file)?;
    let mut folder = write(arguments, &cargo, file)?;
    let filters = Filters { names: folder.names(), exact: true, ..Filters::default() };
    let (options, display) = (&arguments.options, arguments.display);
    let check = CheckArguments::new(filters, options.clone(), cargo.clone(), display);
    let builds = || {
        let project = Project::find(&cargo, options);
        project.is_ok_and(|project| Build::run(&project, &cargo, display.general()).is_ok())
    };
    let checked = commands::check(&check).or_else(|error| {
        let is_unbuilt = error.is::<BuildFailed>();
        if is_unbuilt && folder.isolate(builds)? { commands::check(&check) } else { Err(error) }
    });
    checked.inspect_err(|_| folder.withdraw())
}

/// Outside any package, a goal is checked in an empty one in the user's cache.
fn with_a_package(cargo: &CargoArguments, file: &File) -> Result<CargoArguments> {
    let here = std::env::current_dir().context("cannot find the current folder")?;
    if cargo.manifest_path.is_some() || here.ancestors().any(|it| it.join("Cargo.toml").is_file()) {
        return Ok(cargo.clone());
    }
    let folder = cache::folder(&format!("goals-{}", cache::key((here, &file.path))))?;
    let manifest = "[workspace]\n[package]\nname = \"goals\"\nedition = \"2024\"\n";
    for (path, text) in [("src/lib.rs", ""), ("Cargo.toml", manifest)] {
        let path = folder.join(path);
        if !std::fs::read(&path).is_ok_and(|found| found == text.as_bytes()) {
            source_files::replace(&path, text)?;
        }
    }
    Ok(CargoArguments { manifest_path: Some(folder.join("Cargo.toml")), ..cargo.clone() })
}

fn write(arguments: &super::Arguments, cargo: &CargoArguments, file: &File) -> Result<Folder> {
    let is_piped = file.path == Path::new("-");
    let shown = if is_piped { "<stdin>".into() } else { file.path.to_string_lossy() };
    let located = |problem: &Problem| format!("{shown}:{problem}");
    let entries = goals::read(&file.text, &|name| module(&file.path, name))
        .map_err(|it| anyhow!(located(&it)))?;

    let project = Project::find(cargo, &arguments.options)?;
    let [package] = &project.packages[..] else {
        bail!("the obligations must go into one package: choose it with `-p`");
    };
    let (_, root) = (project.root_files.iter().find(|(folder, _)| *folder == package.folder))
        .with_context(|| format!("{} has neither a library nor a binary", package.name))?;
    let source = Source::load(root, &package.edition);
    let signatures = Signatures::of(&source);
    let code = binding::code(&signatures, &arguments.goals.bind, &package.name)?;

    let lower = |entry: &Entry| entry.statement.as_ref().map_err(Problem::clone)?.lower(&code);
    let lowered = Vec::from_iter(entries.iter().map(lower));
    let problems = Vec::from_iter(lowered.iter().filter_map(|goal| goal.as_ref().err()));
    if let Some(excess) = problems.iter().find(|problem| problem.is_excess) {
        bail!(located(excess));
    } else if problems.len() == lowered.len() {
        bail!(Vec::from_iter(problems.into_iter().map(located)).join("\n       "));
    } else if problems.is_empty() {
        binding::ensure_used(&arguments.goals.bind, lowered.iter().flatten())?;
    }

    let stem = file
        .path
        .file_stem()
        .filter(|_| !is_piped)
        .map_or("goal".into(), |it| it.to_string_lossy());
    let mut folder = Folder::open(&project, package, &signatures)?;
    for (entry, goal) in entries.iter().zip(&lowered) {
        let label = entry.label.as_deref().unwrap_or(&stem);
        match goal {
            Ok(goal) => {
                let about = format!("{label}\n\n{}\n\n{}", entry.text, goal.notes.join("\n"));
                let about = about.trim_end();
                let calls = goal.bindings.iter().map(|it| it.function.short_path().to_owned());
                let path =
                    folder.add(label, calls.collect(), |name| obligation(goal, name, about))?;
                announce(goal, &path);
            }
            Err(problem) => {
                let name = folder.add_untranslated(label, &located(problem))?;
                console::warning(&format!("{name} is not imported: {}", located(problem)));
            }
        }
    }
    Ok(folder)
}

/// tlapm names a module from the folder that it ran in, which is likely the log's or this one.
fn module(log: &Path, name: &str) -> Option<String> {
    let (name, beside) = (Path::new(name), log.parent()?);
    let places = [beside.join(name), name.to_owned(), beside.join(name.file_name()?)];
    let is_module = |path: &&std::path::PathBuf| {
        path.is_file() && path.extension().is_some_and(|it| it == "tla")
    };
    File::read(places.iter().find(is_module)?).ok().map(|file| file.text)
}

fn announce(goal: &Goal, path: &Path) {
    let bound = goal
        .bindings
        .iter()
        .map(|each| format!("{} is `{}`", each.theirs, each.function.short_path()));
    let bound = Some(Vec::from_iter(bound).join(", ")).filter(|list| !list.is_empty());
    let bound = bound.map(|list| format!(", where {list}")).unwrap_or_default();
    console::status("Imported", &format!("{}{bound}", crate::output::from_here(path)));
    goal.notes.iter().for_each(|note| console::status("Note", note));
}
