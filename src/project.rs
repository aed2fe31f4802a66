//! The user's workspace, and the packages chosen in it.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, PoisonError, RwLock};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{Dependency, Metadata, MetadataCommand, PackageId, Target};
use refute_harnessgen::{Columns, Patch};
use refute_witnesses::{Failure, Place};
use wildmatch::WildMatch;

use crate::cli::CargoArguments;
use crate::obligation::nearest;
use crate::process;
use crate::settings::{Options, Settings};
use crate::single_file::{self, SingleFile};

pub struct Project {
    pub root: PathBuf,
    /// The tool's own folder under `target`.
    pub work: PathBuf,
    /// The folder of each member of the workspace, chosen or not, and of what its fuzz targets test.
    pub members: Vec<PathBuf>,
    /// For each member's folder, the root of its library or else of its first binary.
    pub root_files: Vec<(PathBuf, PathBuf)>,
    pub packages: Vec<Package>,
    /// The ids of obligations that the build should have, even if that takes `--auto`.
    pub wanted: Vec<String>,
    /// Whether it should have them for all public functions, whatever is declared.
    pub needs_auto: bool,
    /// Whether the build leaves out the files that `gen` wrote.
    pub hides_generated: bool,
    /// Patches that give functions contracts. Unlike others, rustdoc sees them and they must compile.
    pub declarations: Vec<Patch>,
    /// How the latest build moved code along its lines.
    columns: RwLock<Columns>,
}

#[derive(Clone)]
pub struct Package {
    pub id: PackageId,
    pub name: String,
    pub edition: String,
    pub folder: PathBuf,
    witnesses: PathBuf,
    pub proofs: PathBuf,
    pub lock_file: PathBuf,
    pub settings: Settings,
    pub dependencies: Vec<Dependency>,
    /// The root files of its library and its binaries.
    pub product_roots: Vec<PathBuf>,
    /// The same package with other settings, by the ids of the obligations that have them.
    pub variants: Arc<HashMap<String, Arc<Package>>>,
}

impl Package {
    pub fn with(&self, settings: Settings) -> Self {
        Self { settings, ..self.clone() }
    }

    /// Whether obligations are looked for in its tests.
    pub fn needs_tests(&self) -> bool {
        self.settings.tests() || self.depends_on("bolero")
    }

    pub fn depends_on(&self, name: &str) -> bool {
        self.dependencies.iter().any(|each| each.name == name && !each.optional)
    }

    pub fn witness_folder(&self) -> PathBuf {
        self.witnesses.clone()
    }
}

/// A cargo command with the flags that every one of them takes.
pub fn cargo(subcommand: &str, arguments: &CargoArguments) -> Command {
    let mut cargo = process::command(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.arg(subcommand);
    if let Some(manifest) = &arguments.manifest_path {
        // `Project::find` has reported any error.
        let single =
            single_file::is_source(manifest).then(|| SingleFile::prepare(manifest).ok()).flatten();
        cargo
            .arg("--manifest-path")
            .arg(single.as_ref().map_or(manifest, |single| &single.manifest));
    }
    cargo
        .args(arguments.locked.then_some("--locked"))
        .args(arguments.offline.then_some("--offline"));
    cargo
}

fn read_metadata(arguments: &CargoArguments) -> Result<Metadata> {
    let mut command = cargo("metadata", arguments);
    let output = command.args(["--no-deps", "--format-version=1", "--color=never"]).output();
    let output = output.context("cannot run cargo")?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        bail!("{}", complaint.trim().trim_start_matches("error: "));
    }
    Ok(MetadataCommand::parse(String::from_utf8_lossy(&output.stdout))?)
}

/// The packages that are no members, but that a package of cargo-fuzz's is there to test. That is
/// often a workspace of its own, within their folder.
fn fuzzed_packages(
    metadata: &Metadata,
    arguments: &CargoArguments,
) -> Result<Vec<cargo_metadata::Package>> {
    let mut manifests = BTreeSet::new();
    for fuzz in metadata.packages.iter().filter(|each| each.metadata["cargo-fuzz"] == true) {
        let around = fuzz.manifest_path.ancestors().nth(2);
        let folders = fuzz.dependencies.iter().filter_map(|each| each.path.as_ref());
        let tested =
            folders.filter(|folder| around.is_some_and(|around| folder.starts_with(around)));
        manifests.extend(tested.map(|folder| folder.join("Cargo.toml")));
    }
    manifests
        .retain(|manifest| metadata.packages.iter().all(|each| each.manifest_path != *manifest));
    let mut found = Vec::new();
    for manifest in manifests {
        let manifest_path = Some(manifest.clone().into());
        let around = read_metadata(&CargoArguments { manifest_path, ..arguments.clone() })?;
        found.extend(around.packages.into_iter().find(|each| each.manifest_path == manifest));
    }
    Ok(found)
}

impl Project {
    pub fn find(arguments: &CargoArguments, options: &Options) -> Result<Self> {
        let single = arguments.manifest_path.as_deref().filter(|path| single_file::is_source(path));
        let single = single.map(SingleFile::prepare).transpose()?;
        let metadata = read_metadata(arguments)?;
        let members = metadata.workspace_packages();
        let names = || members.iter().map(|package| package.name.as_str());
        // As for cargo, a name may have a version or wildcards.
        let named = |specs: &[String]| {
            let mut found = Vec::new();
            for spec in specs {
                let (name, version) = spec.split_once('@').unwrap_or((spec, ""));
                let matches = |package: &&&cargo_metadata::Package| {
                    WildMatch::new(name).matches(&package.name)
                        && package.version.to_string().starts_with(version)
                };
                let known = found.len();
                found.extend(members.iter().filter(matches).copied());
                ensure!(
                    found.len() > known,
                    "the workspace has no package `{spec}`{}",
                    nearest(name, names())
                );
            }
            Ok(found)
        };
        let excluded = named(&arguments.exclude)?;
        let mut chosen = match (arguments.workspace, &arguments.packages[..]) {
            (true, _) => members.clone(),
            (false, []) => metadata.workspace_default_packages(),
            (false, packages) => named(packages)?,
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
            let dependencies = package.dependencies.clone();
            let is_product = |target: &&Target| {
                !(target.is_test()
                    || target.is_bench()
                    || target.is_example()
                    || target.is_custom_build())
            };
            let product_roots = package
                .targets
                .iter()
                .filter(is_product)
                .map(|target| target.src_path.clone().into())
                .collect();
            let folder = folder(package);
            let witnesses = single
                .as_ref()
                .map_or(folder.join("refute/witnesses"), |single| single.witnesses.clone());
            let edition = package.edition.as_str().to_owned();
            Ok(Package {
                id,
                name,
                edition,
                proofs: single
                    .as_ref()
                    .map_or(folder.join("refute/proofs"), |single| single.proofs.clone()),
                lock_file: single
                    .as_ref()
                    .map_or(folder.join("refute/refute.lock"), |single| single.lock_file.clone()),
                variants: Arc::default(),
                folder,
                witnesses,
                settings,
                dependencies,
                product_roots,
            })
        };
        let root_file = |package: &&cargo_metadata::Package| {
            let is_library = |target: &&Target| {
                target.is_lib()
                    || target.is_rlib()
                    || target.is_dylib()
                    || target.is_cdylib()
                    || target.is_staticlib()
            };
            let main = package
                .targets
                .iter()
                .find(is_library)
                .or_else(|| package.targets.iter().find(|target| target.is_bin()));
            Some((folder(package), main?.src_path.clone().into()))
        };
        let fuzzed = fuzzed_packages(&metadata, arguments)?;
        let own = Vec::from_iter(members.iter().copied().chain(&fuzzed));
        let target =
            arguments.target_dir.as_deref().unwrap_or(metadata.target_directory.as_std_path());
        Ok(Self {
            work: std::path::absolute(target)?.join("refute"),
            members: own.iter().map(|package| folder(package)).collect(),
            root_files: own.iter().filter_map(root_file).collect(),
            wanted: Vec::new(),
            needs_auto: false,
            hides_generated: false,
            declarations: Vec::new(),
            columns: RwLock::default(),
            packages: chosen.into_iter().map(package).collect::<Result<_>>()?,
            root: metadata.workspace_root.clone().into(),
        })
    }

    /// The chosen packages and the members that depend on them, with a harness for every public function.
    pub fn with_dependents(&self, arguments: &CargoArguments, options: &Options) -> Result<Self> {
        let everything = CargoArguments { workspace: true, ..arguments.clone() };
        let mut whole = Self::find(&everything, options)?;
        let mut names: Vec<String> =
            self.packages.iter().map(|package| package.name.clone()).collect();
        while let Some(dependent) = whole.packages.iter().find(|each| {
            !names.contains(&each.name) && names.iter().any(|name| each.depends_on(name))
        }) {
            names.push(dependent.name.clone());
        }
        whole.packages.retain(|package| names.contains(&package.name));
        whole.needs_auto = true;
        Ok(whole)
    }

    /// For temporary files. It is emptied at the start of each run.
    pub fn scratch(&self) -> PathBuf {
        self.work.join("scratch")
    }

    /// The folder of the member that a file lies in.
    pub fn member_of(&self, file: &Path) -> Option<&PathBuf> {
        self.members
            .iter()
            .filter(|folder| file.starts_with(folder))
            .max_by_key(|folder| folder.as_os_str().len())
    }

    pub fn set_columns(&self, columns: Columns) {
        *self.columns.write().unwrap_or_else(PoisonError::into_inner) = columns;
    }

    /// A place in the compiled code, as it is in the user's own source.
    pub fn own_place(&self, file: &Path, line: u32, column: u32) -> Option<Place> {
        let columns = self.columns.read().unwrap_or_else(PoisonError::into_inner);
        let (file, (line, column)) =
            columns.as_written(&self.root.join(self.own_file(file)?), line, column);
        Some(Place { file: self.own_file(&file)?, line, column })
    }

    pub fn place_of(&self, failure: &Failure) -> Option<Place> {
        let Place { file, line, column } = failure.place.as_ref()?;
        self.own_place(file, *line, *column)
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
        (is_own && file.is_file() && !between.any(is_fetched)).then_some(())?;
        let from = |(steps, folder)| {
            Some(Path::new(&"../".repeat(steps)).join(file.strip_prefix(folder).ok()?))
        };
        self.root.ancestors().enumerate().find_map(from)
    }
}
