//! Where a crate's tests can go, and which it has already.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result};
use cargo_metadata::{Metadata, MetadataCommand};
use refute_harnessgen::excerpt::{Source, Viewpoint};
use refute_harnessgen::regress::{MODULE, TestModule};

use crate::build::Target;
use crate::cli::CargoArguments;
use crate::process;
use crate::project::{self, Project};

pub struct Manifests(Metadata);

impl Manifests {
    pub fn read(arguments: &CargoArguments) -> Result<Self> {
        let mut cargo = project::cargo("metadata", arguments);
        let text = process::output(cargo.args(["--no-deps", "--format-version=1"]))?;
        Ok(Self(MetadataCommand::parse(text)?))
    }

    pub fn packages(&self) -> &[cargo_metadata::Package] {
        &self.0.packages
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// The package's integration test.
    Outside,
    /// A child of this module.
    Inside(Vec<String>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CrateKind {
    Library,
    /// A library that Rust code cannot link.
    ForeignLibrary,
    Binary,
    IntegrationTest,
}

pub struct Layout {
    pub source: Source,
    pub crate_name: String,
    pub kind: CrateKind,
    pub edition: String,
    /// Each feature of the package, and what it turns on.
    pub features: BTreeMap<String, Vec<String>>,
    /// The integration test, unless cargo would not find it.
    pub outside: Option<PathBuf>,
    has_unit_tests: bool,
    shares_folder: bool,
    /// The text of each file that might hold a test.
    texts: Vec<(PathBuf, String)>,
}

impl Layout {
    pub fn of(project: &Project, target: &Target, manifests: &Manifests) -> Result<Self> {
        let package = manifests.0.packages.iter().find(|package| package.id == target.package.id);
        let package = package.context("the workspace has changed while cargo refute ran")?;
        let is_own = |known: &&cargo_metadata::Target| known.src_path == target.root_file;
        let own = package.targets.iter().find(is_own).context("cargo does not list the target")?;
        let kind = if own.is_lib() || own.is_rlib() || own.is_dylib() {
            CrateKind::Library
        } else if own.is_cdylib() || own.is_staticlib() {
            CrateKind::ForeignLibrary
        } else if own.is_bin() {
            CrateKind::Binary
        } else {
            CrateKind::IntegrationTest
        };
        let edition = own.edition.as_str().to_owned();
        let mut source = Source::load(&project.root.join(&target.root_file), &edition);
        if kind == CrateKind::IntegrationTest {
            source.copy_everything();
        }

        let tests = Vec::from_iter(package.targets.iter().filter(|known| known.is_test()));
        let listed =
            tests.iter().find(|test| test.name == MODULE).map(|test| test.src_path.clone().into());
        let manifest = std::fs::read_to_string(&package.manifest_path)?;
        let usual = target.package.folder.join(format!("tests/{MODULE}.rs"));
        let outside = listed.or(finds_tests(&manifest, package.edition.as_str()).then_some(usual));

        let folder = own.src_path.parent();
        let is_beside =
            |other: &cargo_metadata::Target| other != own && other.src_path.parent() == folder;
        // Cargo takes every file in `src/bin` for a binary.
        let is_crowded = package.targets.iter().any(is_beside)
            || folder.is_some_and(|folder| folder.ends_with("bin"));

        // The user may have moved a test.
        let of_tests = tests.iter().map(|test| Source::load(test.src_path.as_std_path(), &edition));
        let of_tests = Vec::from_iter(of_tests);
        let files = of_tests.iter().chain([&source]).flat_map(Source::files);
        let read =
            |file: &std::path::Path| Some((file.to_owned(), std::fs::read_to_string(file).ok()?));
        Ok(Self {
            texts: files.filter_map(read).collect(),
            source,
            crate_name: own.name.replace('-', "_"),
            kind,
            edition,
            features: package.features.clone(),
            outside,
            has_unit_tests: own.test,
            shares_folder: kind == CrateKind::Binary && is_crowded,
        })
    }

    pub fn file_with(&self, marker: &str) -> Option<PathBuf> {
        self.texts.iter().find(|(_, text)| text.contains(marker)).map(|(file, _)| file.clone())
    }

    pub fn module(&self, parent: &[String]) -> Option<TestModule> {
        self.named_module(parent, MODULE).filter(|_| self.has_unit_tests)
    }

    pub fn named_module(&self, parent: &[String], name: &str) -> Option<TestModule> {
        TestModule::within(&self.source, parent, name, self.shares_folder)
    }

    /// Where a test that names nothing of the crate goes.
    pub fn any_place(&self) -> Option<Place> {
        let root = || self.module(&[]).map(|_| Place::Inside(Vec::new()));
        self.outside.as_ref().map(|_| Place::Outside).or_else(root)
    }

    /// The places to try for a test of what `home` can name, best first.
    pub fn places(&self, home: &[String]) -> Vec<Place> {
        let is_linked = matches!(self.kind, CrateKind::Library | CrateKind::IntegrationTest);
        let first = match self.any_place() {
            Some(Place::Outside) if !is_linked => None,
            first => first,
        };
        let beside = self.module(home).map(|_| Place::Inside(home.to_vec()));
        let mut places = Vec::from_iter(first.into_iter().chain(beside));
        places.dedup();
        places
    }

    pub fn viewpoint(&self, place: &Place) -> Viewpoint {
        match place {
            Place::Outside => Viewpoint::Outside(self.crate_name.clone()),
            Place::Inside(module) => Viewpoint::Inside(module.clone()),
        }
    }
}

/// Whether cargo takes each file in `tests/` for a test. Its metadata does not say.
fn finds_tests(manifest: &str, edition: &str) -> bool {
    let squeeze = |line: &str| line.split('#').next().unwrap_or(line).replace([' ', '\t'], "");
    let has = |setting: &str| {
        manifest.lines().map(squeeze).any(|line| line.trim_start_matches("package.") == setting)
    };
    has("autotests=true") || !(has("autotests=false") || edition == "2015" && has("[[test]]"))
}
