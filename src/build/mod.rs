//! One cargo build, which gives both the bitcode for the engine and the machine code for replays.

mod link;
pub mod objects;
mod order;
mod toolchain;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{File, TryLockError};
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, ensure};
use cargo_metadata::{Artifact, Message};
use refute_engine::Sources;
use refute_harnessgen::{Catalog, Columns, Harness, Patch, Recipe};

pub use link::Undefined;
pub use order::{Order, obligation_files};
pub use toolchain::{CODEGEN_FLAGS, IDLE_OBJECT, Purpose, RUNTIME_SOURCE, Toolchain};
pub use unit::{RustcCall, Unit};

use crate::cli::{CargoArguments, DisplayArguments};
use crate::project::{self, Package, Project};
use crate::{cache, console, process, wrapper};

pub struct Build<'a> {
    /// Only those with harnesses.
    pub targets: Vec<Target<'a>>,
    /// Dropped before the lock.
    _custody: cache::Custody,
    /// Keeps another run from changing the files while this one reads them.
    _lock: File,
}

/// Cargo has already said why.
#[derive(Debug, thiserror::Error)]
#[error("nothing was checked, because the build failed")]
pub struct BuildFailed;

/// A library, binary or test of a chosen package.
pub struct Target<'a> {
    pub package: &'a Package,
    /// `lib`, `bin:name` or `test:name`
    pub label: String,
    pub root_file: PathBuf,
    pub harnesses: Vec<Harness>,
    pub catalog: Catalog,
    pub sources: Sources,
    pub unit: Unit,
    pub rustc: PathBuf,
    pub runtime: PathBuf,
    /// See [`Toolchain::has_llvm`].
    pub has_llvm: bool,
    binary: OnceLock<Result<PathBuf, String>>,
}

impl Target<'_> {
    pub fn recipe(&self, harness: &Harness) -> Option<&Recipe> {
        self.catalog.recipes.get(harness.recipe?)
    }

    pub fn name(&self, harness: &Harness) -> String {
        self.recipe(harness).map_or_else(|| harness.name(), |recipe| recipe.name.clone())
    }

    /// `package/target/name`
    pub fn id(&self, harness: &Harness) -> String {
        format!("{}/{}/{}", self.package.name, self.label, self.name(harness))
    }

    /// The patches that did not compile, by their places in the list, each with the error.
    pub fn dropped_patches(&self) -> Result<BTreeMap<usize, String>> {
        let files =
            self.unit.with_dependencies()?.into_iter().map(|unit| unit.file("dropped.json"));
        let read = |bytes: Vec<u8>| serde_json::from_slice::<BTreeMap<usize, String>>(&bytes);
        let lists: Result<Vec<_>, _> =
            files.filter_map(|file| std::fs::read(file).ok()).map(read).collect();
        Ok(lists?.into_iter().flatten().collect())
    }

    /// Changes whenever one of its crates is compiled again.
    pub fn build_stamp(&self) -> std::io::Result<String> {
        let version =
            |file: &PathBuf| file.metadata().and_then(|file| Ok((file.len(), file.modified()?)));
        let versions = self.sources.crates.iter().map(version).collect::<Result<Vec<_>, _>>()?;
        Ok(cache::key(versions))
    }

    /// The user's own Rust files that it and its dependencies were compiled from.
    pub fn own_sources(&self, project: &Project) -> BTreeSet<PathBuf> {
        let mut files = BTreeSet::new();
        for unit in self.unit.with_dependencies().unwrap_or_default() {
            if project.own_file(&unit.root_file()).is_some() {
                let dep_info = std::fs::read_to_string(unit.file("d")).unwrap_or_default();
                files.extend(unit.files_in(&dep_info));
            }
        }
        files.retain(|file| {
            !file.starts_with(&project.work) && file.extension().is_some_and(|it| it == "rs")
        });
        files
    }

    /// All but those that `--auto` adds.
    fn declared(&self) -> impl Iterator<Item = &Harness> {
        self.harnesses.iter().filter(|harness| self.recipe(harness).is_none_or(Recipe::is_declared))
    }

    /// The program that replays harnesses. It is linked when it is first needed.
    pub fn replay_binary(&self) -> Result<&Path> {
        let link = || {
            link::replay_binary(&self.unit, &self.rustc, &self.runtime)
                .map_err(|e| format!("{e:#}"))
        };
        self.binary.get_or_init(link).as_deref().map_err(|error| anyhow!("{error}"))
    }

    /// Starts a program that holds its code.
    pub fn command(&self, program: &Path) -> Command {
        let mut command = process::command(program);
        // As under `cargo run`, shared libraries are found where the linker found them.
        let searched = self.unit.link_arguments.iter().filter_map(|flag| flag.strip_prefix("-L"));
        let searched =
            searched.map(|path| path.split_once('=').map_or(path, |(_kind, path)| path).into());
        let inherited = std::env::var_os("LD_LIBRARY_PATH");
        let own = [self.unit.folder.clone(), self.sources.target_libdir.clone()];
        let folders = searched.chain(own).chain(inherited.iter().flat_map(std::env::split_paths));
        if let Ok(folders) = std::env::join_paths(folders) {
            command.env("LD_LIBRARY_PATH", folders);
        }
        command.current_dir(&self.package.folder);
        command
    }
}

impl<'a> Build<'a> {
    pub fn run(
        project: &'a Project,
        arguments: &CargoArguments,
        display: DisplayArguments,
    ) -> Result<Self> {
        Self::patched(project, arguments, display, &[])
    }

    /// It takes the place of the ordinary build, which must have been dropped.
    pub fn patched(
        project: &'a Project,
        arguments: &CargoArguments,
        display: DisplayArguments,
        patches: &[Patch],
    ) -> Result<Self> {
        Self::run_with(Toolchain::find()?, project, arguments, display, patches)
    }

    pub fn run_with(
        toolchain: Toolchain,
        project: &'a Project,
        arguments: &CargoArguments,
        display: DisplayArguments,
        patches: &[Patch],
    ) -> Result<Self> {
        Self::make(Purpose::Checking, toolchain, project, arguments, display, patches)
    }

    /// Unoptimised and with full debug information. The project must have a work folder of its own.
    pub fn for_debugging(
        project: &'a Project,
        arguments: &CargoArguments,
        display: DisplayArguments,
    ) -> Result<Self> {
        Self::make(Purpose::Debugging, Toolchain::find()?, project, arguments, display, &[])
    }

    fn make(
        purpose: Purpose,
        toolchain: Toolchain,
        project: &'a Project,
        arguments: &CargoArguments,
        display: DisplayArguments,
        patches: &[Patch],
    ) -> Result<Self> {
        let runtime = toolchain.runtime()?;
        let unwritable = || format!("cannot write to {}", project.work.display());
        let lock = lock(&project.work).with_context(unwritable)?;
        let (folder, _custody) =
            prepare_folders(project, &runtime, toolchain.has_llvm).with_context(unwritable)?;
        let setup = wrapper::Setup {
            purpose,
            runtime,
            members: project.members.clone(),
            scratch: project.scratch(),
            orders: project.work.join("orders"),
            units: folder.join(&toolchain.host),
            sysroot: toolchain.sysroot.clone(),
            target_libdir: toolchain.target_libdir.clone(),
            has_llvm: toolchain.has_llvm,
        };
        let builder = Builder { project, arguments, display, toolchain, setup, folder };
        let mut orders = order::Orders::place(project, &builder.setup.orders, patches)?;
        let mut targets = builder.targets()?;

        // Only a build can tell whether anything is declared.
        let is_found = |id: &String| {
            targets.iter().any(|target| target.declared().any(|harness| target.id(harness) == *id))
        };
        let is_needed =
            targets.iter().all(|target| target.declared().all(|harness| harness.is_copy))
                || project.needs_auto
                || !project.wanted.iter().all(is_found);
        let is_auto = |package: &Package| is_needed || package.settings.is_auto();
        if orders.set_auto(project, is_auto)? {
            targets = builder.targets()?;
        }
        for target in targets.iter_mut().filter(|target| !is_auto(target.package)) {
            target.harnesses = target.declared().cloned().collect();
        }
        targets.retain(|target| !target.harnesses.is_empty());
        let mut columns = Columns::default();
        for target in &targets {
            let files = target
                .unit
                .with_dependencies()?
                .into_iter()
                .filter_map(|unit| std::fs::read(unit.file("columns.json")).ok());
            files
                .filter_map(|bytes| serde_json::from_slice(&bytes).ok())
                .for_each(|own| columns.merge(own));
        }
        project.set_columns(columns);
        Ok(Self { targets, _custody, _lock: lock })
    }
}

struct Builder<'a, 'b> {
    project: &'a Project,
    arguments: &'b CargoArguments,
    display: DisplayArguments,
    toolchain: Toolchain,
    setup: wrapper::Setup,
    /// Cargo's target folder.
    folder: PathBuf,
}

impl<'a> Builder<'a, '_> {
    fn targets(&self) -> Result<Vec<Target<'a>>> {
        let Self { project, arguments, toolchain, setup, folder, .. } = self;
        let tests = arguments.tests || project.packages.iter().any(Package::needs_tests);
        let mut cargo = cargo_build(project, arguments, self.display);
        // Naming the target is what tells its crates apart from build scripts and proc macros.
        cargo.args(tests.then_some("--tests")).args(["--target", &toolchain.host]);
        cargo.arg("--target-dir").arg(folder).env("CARGO_BUILD_BUILD_DIR", folder);
        cargo.env("RUSTC", &toolchain.rustc);
        setup.install(&mut cargo)?;

        let mut targets = Vec::new();
        for artifact in artifacts(cargo)? {
            let package = project.packages.iter().find(|package| package.id == artifact.package_id);
            let Some((package, label)) = package.zip(label(&artifact)) else { continue };
            let is_wanted = artifact.profile.test == (tests && artifact.target.test);
            let Some((unit, harnesses)) =
                is_wanted.then(|| own_harnesses(&artifact, &setup.units)).transpose()?.flatten()
            else {
                continue;
            };
            targets.push(Target {
                package,
                label,
                root_file: artifact.target.src_path.into(),
                harnesses,
                catalog: unit.catalog()?,
                sources: setup.sources(&unit)?,
                unit,
                rustc: toolchain.rustc.clone(),
                runtime: setup.runtime.clone(),
                has_llvm: toolchain.has_llvm,
                binary: OnceLock::new(),
            });
        }
        Ok(targets)
    }
}

fn lock(work: &Path) -> Result<File> {
    std::fs::create_dir_all(work)?;
    let lock = File::create(work.join("lock"))?;
    match lock.try_lock() {
        Err(TryLockError::WouldBlock) => {
            console::status(
                "Blocking",
                "waiting for another run of cargo refute in this workspace",
            );
            lock.lock()?;
        }
        other => other?,
    }
    Ok(lock)
}

/// Returns cargo's target folder. Cargo cannot see what the wrapper adds to each compilation, so
/// the folder is emptied when any of that changes.
fn prepare_folders(
    project: &Project,
    runtime: &Path,
    has_llvm: bool,
) -> Result<(PathBuf, cache::Custody)> {
    cache::make_empty(&project.scratch())?;
    let tool = std::env::current_exe()?.metadata()?;
    let stamp = cache::key((runtime, has_llvm, &project.members, tool.len(), tool.modified()?));
    let folder = project.work.join("build");
    let custody = cache::Custody::take(&folder)?;
    if !std::fs::read_to_string(folder.join("stamp")).is_ok_and(|found| found == stamp) {
        cache::make_empty(&folder)?;
        std::fs::write(folder.join("stamp"), stamp)?;
    }
    Ok((folder, custody))
}

fn cargo_build(
    project: &Project,
    arguments: &CargoArguments,
    display: DisplayArguments,
) -> Command {
    let mut cargo = project::cargo("build", arguments);
    cargo.arg("--message-format=json-render-diagnostics").arg(format!("--color={}", display.color));
    cargo.args(project.packages.iter().map(|package| format!("--package={}", package.id)));
    cargo.args(arguments.features.iter().map(|features| format!("--features={features}")));
    cargo.args(arguments.jobs.map(|jobs| format!("--jobs={jobs}")));
    let switches = [
        (arguments.all_features, "--all-features"),
        (arguments.no_default_features, "--no-default-features"),
        (display.quiet, "--quiet"),
        (display.verbose, "--verbose"),
    ];
    cargo.args(switches.iter().filter(|(on, _)| *on).map(|(_, switch)| switch));
    cargo.env("CARGO_INCREMENTAL", "0");
    // Nobody debugs build scripts and proc macros from here, and they compile faster without.
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false");
    cargo
}

/// Cargo shows its own progress and rustc's errors.
fn artifacts(mut cargo: Command) -> Result<Vec<Artifact>> {
    let mut child =
        cargo.stdin(Stdio::null()).stdout(Stdio::piped()).spawn().context("cannot run cargo")?;
    let messages = BufReader::new(child.stdout.take().context("cargo has no output")?);
    let mut artifacts = Vec::new();
    for message in Message::parse_stream(messages) {
        if let Message::CompilerArtifact(artifact) = message? {
            artifacts.push(artifact);
        }
    }
    ensure!(child.wait()?.success(), BuildFailed);
    Ok(artifacts)
}

fn label(Artifact { target, .. }: &Artifact) -> Option<String> {
    if target.is_custom_build() || target.is_proc_macro() {
        return None;
    }
    let kinds = [
        (target.is_bin(), "bin"),
        (target.is_test(), "test"),
        (target.is_bench(), "bench"),
        (target.is_example(), "example"),
    ];
    let kind = kinds.iter().find(|(is, _)| *is);
    Some(kind.map_or("lib".to_owned(), |(_, kind)| format!("{kind}:{}", target.name)))
}

/// The harnesses of the artifact's own crate, in the order of the source, if it has any.
fn own_harnesses(artifact: &Artifact, units: &Path) -> Result<Option<(Unit, Vec<Harness>)>> {
    // The wrapper puts an rlib in the place of a `cdylib` or `staticlib`.
    let mut libraries = artifact.filenames.iter().filter(|file| file.extension() != Some("rmeta"));
    let library =
        libraries.clone().find(|file| file.extension() == Some("rlib")).or(libraries.next());
    let Some(file) = artifact.executable.as_ref().or(library) else { return Ok(None) };
    let mut harnesses = objects::harnesses(file.as_std_path())?;
    harnesses.sort_by(|a, b| (&a.unit, a.ordinal).cmp(&(&b.unit, b.ordinal)));
    for of_one_unit in harnesses.chunk_by(|a, b| a.unit == b.unit) {
        let unit = Unit::load(units, &of_one_unit[0].unit)?;
        if unit.is_executable == artifact.executable.is_some() {
            return Ok(Some((unit, of_one_unit.to_vec())));
        }
    }
    Ok(None)
}
