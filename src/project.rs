//! The user's workspace, and the packages chosen in it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::{MetadataCommand, PackageId};

use crate::cli::CargoArguments;
use crate::obligation::nearest;
use crate::process;
use crate::settings::{Options, Settings};

pub struct Project {
    pub root: PathBuf,
    /// The tool's own folder under `target`.
    pub work: PathBuf,
    /// The folder of each member of the workspace, chosen or not.
    pub members: Vec<PathBuf>,
    pub packages: Vec<Package>,
}

pub struct Package {
    pub id: PackageId,
    pub name: String,
    pub folder: PathBuf,
    pub settings: Settings,
}

impl Package {
    pub fn witness_folder(&self) -> PathBuf {
        self.folder.join("refute/witnesses")
    }
}

/// A cargo command with the flags that every one of them takes.
pub fn cargo(subcommand: &str, arguments: &CargoArguments) -> Command {
    let mut cargo = process::command(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(subcommand);
    if let Some(manifest) = &arguments.manifest_path {
        cargo.arg("--manifest-path").arg(manifest);
    }
    cargo
        .args(arguments.locked.then_some("--locked"))
        .args(arguments.offline.then_some("--offline"));
    cargo
}

impl Project {
    pub fn find(arguments: &CargoArguments, options: &Options) -> Result<Self> {
        let mut command = cargo("metadata", arguments);
        let output = command.args(["--no-deps", "--format-version=1", "--color=never"]).output();
        let output = output.context("cannot run cargo")?;
        if !output.status.success() {
            let complaint = String::from_utf8_lossy(&output.stderr);
            bail!("{}", complaint.trim().trim_start_matches("error: "));
        }
        let metadata = MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))?;
        let members = metadata.workspace_packages();
        let names = || members.iter().map(|package| package.name.as_str());
        let named = |name: &String| {
            let package = members.iter().find(|package| package.name == name.as_str()).copied();
            package.ok_or_else(|| {
                anyhow!("the workspace has no package `{name}`{}", nearest(name, names()))
            })
        };
        let excluded = arguments.exclude.iter().map(named).collect::<Result<Vec<_>>>()?;
        let mut chosen = match (arguments.workspace, &arguments.packages[..]) {
            (true, _) => members.clone(),
            (false, []) => metadata.workspace_default_packages(),
            (false, packages) => packages.iter().map(named).collect::<Result<_>>()?,
        };
        chosen.retain(|package| !excluded.contains(package));
        chosen.sort_by_key(|package| &package.id);
        chosen.dedup_by_key(|package| &package.id);
        if chosen.is_empty() {
            bail!("there is no package to check in {}", metadata.workspace_root);
        }

        let folder = |package: &cargo_metadata::Package| -> PathBuf {
            package.manifest_path.parent().unwrap_or(&metadata.workspace_root).into()
        };
        let package = |package: &cargo_metadata::Package| {
            let settings =
                Settings::new(options, [&package.metadata, &metadata.workspace_metadata])?;
            let (id, name) = (package.id.clone(), package.name.to_string());
            Ok(Package { id, name, folder: folder(package), settings })
        };
        let target =
            arguments.target_dir.as_deref().unwrap_or(metadata.target_directory.as_std_path());
        Ok(Self {
            work: std::path::absolute(target)?.join("refute"),
            members: members.iter().map(|package| folder(package)).collect(),
            packages: chosen.into_iter().map(package).collect::<Result<_>>()?,
            root: metadata.workspace_root.clone().into(),
        })
    }

    /// For temporary files. It is emptied at the start of each run.
    pub fn scratch(&self) -> PathBuf {
        self.work.join("scratch")
    }

    /// A file of the user's own, as a path from the workspace's root.
    pub fn own_file(&self, file: &Path) -> Option<PathBuf> {
        // Joining leaves an absolute path as it is. Collecting drops `.` components.
        let file: PathBuf = self.root.join(file).components().collect();
        let is_own = self.members.iter().chain([&self.root]).any(|folder| file.starts_with(folder));
        // A vendored crate has this file, and a workspace in the home folder contains the registry.
        let is_fetched = |folder: &Path| {
            [".cargo-checksum.json", ".cargo-ok"].iter().any(|mark| folder.join(mark).exists())
        };
        let mut between =
            file.ancestors().take_while(|folder| !self.members.iter().any(|m| m == folder));
        (is_own && file.is_file() && !between.any(is_fetched))
            .then(|| file.strip_prefix(&self.root).unwrap_or(&file).to_owned())
    }
}
