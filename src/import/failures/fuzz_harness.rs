//! Finds the fuzz target or bolero test that a crash file is from, without building anything.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cargo_metadata::{Package, Target};
use refute_harnessgen::{BoleroTest, SourceTree};

use super::copy::copies_in;
use super::{is_called, listed};
use crate::cli::CargoArguments;
use crate::layout::Manifests;
use crate::obligation::nearest;
use crate::output::from_here;

pub struct FuzzHarness {
    pub name: String,
    pub fuzzer: Fuzzer,
    /// The root file of its crate.
    pub root_file: PathBuf,
    /// The obligation that `gen` wrote it from.
    pub original: Option<String>,
    /// The folder of the package that has its obligation.
    package: PathBuf,
    /// Where its fuzzer keeps files for it.
    folders: Vec<PathBuf>,
}

pub enum Fuzzer {
    LibFuzzer,
    Bolero(BoleroTest),
}

impl FuzzHarness {
    /// Also gives the arguments that choose its package.
    pub fn find(
        crash: &Path,
        name: Option<&str>,
        cargo: &CargoArguments,
    ) -> Result<(Self, CargoArguments)> {
        let (workspace, crash) =
            (Manifests::read(cargo)?, crash.canonicalize().unwrap_or_default());
        let harness = choose(candidates(&workspace, &crash, cargo)?, &crash, name)?;
        let mut cargo = CargoArguments { workspace: false, exclude: Vec::new(), ..cargo.clone() };
        cargo.packages =
            Vec::from_iter(member(&workspace, &harness.package).map(|p| p.name.to_string()));
        if cargo.packages.is_empty() {
            cargo.manifest_path = Some(harness.package.join("Cargo.toml"));
        }
        Ok((harness, cargo))
    }

    fn of_libfuzzer(package: &Path, target: &Target) -> Option<Self> {
        let root_file = PathBuf::from(&target.src_path);
        SourceTree::load(&root_file, "2021").mentions(&["fuzz_target!"]).then_some(())?;
        let original = copies_in(&root_file).pop().map(|(_, obligation)| obligation);
        Some(Self {
            name: target.name.clone(),
            fuzzer: Fuzzer::LibFuzzer,
            root_file,
            package: if original.is_some() { package.parent()? } else { package }.to_owned(),
            original,
            folders: ["artifacts", "corpus"]
                .map(|kind| package.join(kind).join(&target.name))
                .into(),
        })
    }

    fn of_bolero(package: &Path, target: &Target, test: BoleroTest) -> Self {
        let copy = copies_in(&test.file).into_iter().find(|(copy, _)| is_called(&test.name, copy));
        Self {
            name: test.name.clone(),
            root_file: target.src_path.clone().into(),
            original: copy.map(|(_, obligation)| obligation),
            package: package.to_owned(),
            folders: vec![test.file.with_file_name("__fuzz__").join(&test.folder)],
            fuzzer: Fuzzer::Bolero(test),
        }
    }

    /// How many components of one of its folders, counted from the end, the path has in a row. A
    /// file may have come from another machine, with only the end of its path.
    fn claim(&self, crash: &Path) -> usize {
        let shared = |folder: &Path, above: &Path| {
            folder
                .iter()
                .rev()
                .zip(above.iter().rev())
                .take_while(|(own, other)| own == other)
                .count()
        };
        let pairs =
            self.folders.iter().flat_map(|own| crash.ancestors().map(move |each| (own, each)));
        pairs.map(|(folder, above)| shared(folder, above)).max().unwrap_or_default()
    }

    /// Tells it from others of its name.
    fn full_name(&self) -> String {
        format!("{}::{}", from_here(&self.root_file), self.name)
    }
}

fn folder(package: &Package) -> &Path {
    package.manifest_path.parent().unwrap_or(&package.manifest_path).as_std_path()
}

fn member<'a>(workspace: &'a Manifests, place: &Path) -> Option<&'a Package> {
    workspace.packages().iter().find(|package| folder(package) == place)
}

/// Those of the workspace, of its members' `fuzz` folders, and of the package whose artifact it is.
fn candidates(
    workspace: &Manifests,
    crash: &Path,
    cargo: &CargoArguments,
) -> Result<Vec<FuzzHarness>> {
    let is_chosen =
        |each: &&Package| cargo.packages.is_empty() || cargo.packages.contains(&each.name);
    let chosen = workspace.packages().iter().filter(is_chosen);
    let mut found = Vec::from_iter(chosen.clone().flat_map(harnesses));
    let owner =
        crash.ancestors().nth(2).filter(|kind| kind.ends_with("artifacts")).and_then(Path::parent);
    let others =
        chosen.map(|package| folder(package).join("fuzz")).chain(owner.map(Path::to_owned));
    for place in std::collections::BTreeSet::from_iter(others) {
        let manifest = place.join("Cargo.toml");
        if manifest.is_file() && member(workspace, &place).is_none() {
            let other = Manifests::read(&CargoArguments {
                manifest_path: Some(manifest),
                ..cargo.clone()
            })?;
            found.extend(member(&other, &place).into_iter().flat_map(harnesses));
        }
    }
    Ok(found)
}

fn harnesses(package: &Package) -> Vec<FuzzHarness> {
    let depends_on = |name| package.dependencies.iter().any(|each| each.name == name);
    let mut found = Vec::new();
    for target in &package.targets {
        if target.is_bin() && depends_on("libfuzzer-sys") {
            found.extend(FuzzHarness::of_libfuzzer(folder(package), target));
        }
        if depends_on("bolero") {
            let tests = SourceTree::load(target.src_path.as_ref(), "2021").all_bolero_tests();
            found.extend(
                tests.into_iter().map(|test| FuzzHarness::of_bolero(folder(package), target, test)),
            );
        }
    }
    found
}

fn choose(mut found: Vec<FuzzHarness>, crash: &Path, name: Option<&str>) -> Result<FuzzHarness> {
    /// The harness's own folder, and the fuzzer's around it.
    const LEAST_CLAIM: usize = 2;
    let names = Vec::from_iter(found.iter().map(|each| each.name.clone()));
    if found.is_empty() {
        bail!(
            "this is taken for a fuzzer's crash file, but there is no `fuzz_target!` or bolero test here"
        );
    }
    if let Some(name) = name {
        found.retain(|each| {
            is_called(&each.full_name(), name) || each.original.as_deref() == Some(name)
        });
    }
    let best = found.iter().map(|each| each.claim(crash)).max().unwrap_or_default();
    if best >= LEAST_CLAIM {
        found.retain(|each| each.claim(crash) == best);
    }
    let is_unique = |name: &String| names.iter().filter(|each| *each == name).count() == 1;
    let shown = |each: &FuzzHarness| {
        if is_unique(&each.name) { each.name.clone() } else { each.full_name() }
    };
    match (found.len(), name) {
        (1, _) => Ok(found.remove(0)),
        (0, Some(name)) => bail!(
            "there is no fuzz target or bolero test `{name}`{}",
            nearest(name, names.iter().map(String::as_str))
        ),
        _ => bail!(
            "this crash file could be from any of {}; choose one with --harness",
            listed(Vec::from_iter(found.iter().map(shown)).iter())
        ),
    }
}
