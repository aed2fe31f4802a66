//! Finds the saved witnesses that a command is asked about, and builds what they need.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use refute_witnesses::Witness;

use crate::cli::CargoArguments;
use crate::obligation::nearest;
use crate::project::Project;
use crate::settings::Options;

pub struct Saved {
    /// With just the packages that the witnesses belong to.
    pub project: Project,
    /// With `--tests` if a witness needs it.
    pub cargo: CargoArguments,
    pub witnesses: Vec<(PathBuf, Witness)>,
}

impl Saved {
    /// Each of `given` is a file or an obligation's name. None means every saved witness.
    pub fn find(given: &[PathBuf], cargo: &CargoArguments, options: &Options) -> Result<Self> {
        let mut cargo = cargo.clone();
        // A file says which package it belongs to, so any member's may be named.
        cargo.workspace |=
            cargo.packages.is_empty() && given.iter().any(|given| is_file_name(given));
        let mut project = Project::find(&cargo, options)?;
        let witnesses = match load(&project, given) {
            // A name that means nothing in the current package may be another member's.
            Err(_) if !given.is_empty() && !cargo.workspace && cargo.packages.is_empty() => {
                return Self::find(given, &CargoArguments { workspace: true, ..cargo }, options);
            }
            loaded => loaded?,
        };
        let part = |witness: &Witness, index| {
            witness.obligation.split('/').nth(index).unwrap_or_default().to_owned()
        };
        project.packages.retain(|package| {
            witnesses.iter().any(|(_, witness)| part(witness, 0) == package.name)
        });
        ensure!(
            !project.packages.is_empty(),
            "the witnesses belong to no chosen package of this workspace"
        );
        cargo.tests |= witnesses.iter().any(|(_, witness)| part(witness, 1).starts_with("test:"));
        project.wanted = witnesses.iter().map(|(_, witness)| witness.obligation.clone()).collect();
        Ok(Self { project, cargo, witnesses })
    }
}

fn is_file_name(given: &Path) -> bool {
    given.is_file() || given.extension().is_some_and(|extension| extension == "json")
}

fn load(project: &Project, given: &[PathBuf]) -> Result<Vec<(PathBuf, Witness)>> {
    let load = |path: &PathBuf| Ok((path.clone(), Witness::load(path)?));
    let (files, names): (Vec<_>, Vec<_>) = given.iter().partition(|given| is_file_name(given));
    let mut chosen = files.into_iter().map(load).collect::<Result<Vec<_>>>()?;
    if names.is_empty() && !given.is_empty() {
        return Ok(chosen);
    }
    let mut saved = saved_files(project)?.iter().map(load).collect::<Result<Vec<_>>>()?;
    ensure!(!saved.is_empty(), "no witness is saved in refute/witnesses");
    let is_of = |witness: &Witness, name: &Path| {
        let name = name.to_string_lossy();
        witness.obligation == name
            || format!("::{}", witness.name()).ends_with(&format!("::{name}"))
    };
    if let Some(name) =
        names.iter().find(|name| !saved.iter().any(|(_, witness)| is_of(witness, name)))
    {
        let (name, known) =
            (name.to_string_lossy(), saved.iter().map(|(_, witness)| witness.name()));
        bail!(
            "`{name}` is neither a file nor an obligation with a witness{}",
            nearest(&name, known)
        );
    }
    saved.retain(|(_, witness)| names.is_empty() || names.iter().any(|name| is_of(witness, name)));
    chosen.append(&mut saved);
    Ok(chosen)
}

pub fn saved_files(project: &Project) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for folder in project
        .packages
        .iter()
        .map(|package| package.witness_folder())
        .filter(|folder| folder.is_dir())
    {
        for entry in
            folder.read_dir().with_context(|| format!("cannot read {}", folder.display()))?
        {
            files.push(entry?.path());
        }
    }
    files.retain(|file| file.extension().is_some_and(|extension| extension == "json"));
    files.sort();
    Ok(files)
}
