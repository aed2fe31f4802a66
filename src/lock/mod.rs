//! `refute.lock`: what was shown of each obligation, for review. It is compared with, never believed.

mod difference;
mod entry;
mod file;
mod meanings;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use anyhow::{Result, ensure};

pub use difference::Difference;
use difference::Kind;

use crate::check::{Outcome, Verdict};
use crate::cli::{CargoArguments, Filters};
use crate::console;
use crate::obligation::{self, Obligation};
use crate::output::from_here;
use crate::project::{Package, Project};
use crate::settings::{Bounds, Engine};
use entry::Entry;
use meanings::Meanings;

/// The entries that a run is about, as they were when it began.
pub struct Locks {
    /// The options that choose what is compiled. Each set of them has entries of its own.
    build: String,
    /// For each chosen package, by id. None if it has no file.
    packages: Vec<Option<BTreeMap<String, Entry>>>,
}

/// What a run has decided, and what it was asked to.
pub struct Run<'a> {
    pub project: &'a Project,
    pub all: &'a [Obligation<'a>],
    pub filters: &'a Filters,
    pub results: &'a [(&'a Obligation<'a>, Outcome)],
}

impl Locks {
    /// A file that cannot be read is an error, before anything is built.
    pub fn read(project: &Project, cargo: &CargoArguments) -> Result<Self> {
        let build = cargo.selection().join(" ");
        let read = |package: &Package| {
            Ok(file::read(&package.lock_file)?.map(|entries| {
                // A build that was never locked is held to the plain one, or else to any.
                let builds = entries.iter().map(|entry| &entry.build);
                let nearest = builds.min_by_key(|each| (**each != build, each.len())).cloned();
                let own =
                    entries.into_iter().filter(|entry| Some(&entry.build) == nearest.as_ref());
                own.map(|entry| (entry.id.clone(), entry)).collect()
            }))
        };
        Ok(Self { packages: project.packages.iter().map(read).collect::<Result<_>>()?, build })
    }

    /// Has each obligation run as it did when it was locked.
    pub fn impose(&self, project: &mut Project) {
        for (package, entries) in project.packages.iter_mut().zip(&self.packages) {
            let entries = || entries.iter().flat_map(BTreeMap::values);
            package.settings =
                package.settings.with(Bounds::default(), entries().any(|it| it.auto));
            let mut shared: HashMap<Bounds, Arc<Package>> = HashMap::new();
            let variant = |entry: &Entry| {
                let bounds = entry.options?;
                let with = || package.with(package.settings.with(bounds, false));
                Some((
                    entry.id.clone(),
                    shared.entry(bounds).or_insert_with(|| with().into()).clone(),
                ))
            };
            package.variants = Arc::new(entries().filter_map(variant).collect());
        }
    }

    /// Deleting a file must not be a way to pass.
    pub fn require(&self, project: &Project, all: &[Obligation]) -> Result<()> {
        let standard = standard(all);
        for (package, entries) in project.packages.iter().zip(&self.packages) {
            ensure!(
                entries.is_some()
                    || !all
                        .iter()
                        .any(|it| it.package.id == package.id && standard.contains(&*it.id)),
                "--ci needs {}: run `cargo refute check`, and commit the file that it writes",
                from_here(&package.lock_file)
            );
        }
        Ok(())
    }

    /// The ids of those that were not left `unknown`.
    pub fn decided(&self) -> HashSet<&str> {
        let entries = self.packages.iter().flatten().flat_map(BTreeMap::values);
        entries.filter(|entry| entry.verdict != Verdict::Unknown).map(|entry| &*entry.id).collect()
    }

    /// In the order of the packages, and then of the ids.
    pub fn differences(&self, run: &Run) -> Vec<Difference> {
        let (mut found, standard) = (Vec::new(), standard(run.all));
        let mut meanings = Meanings::new(run.project);
        for (package, locked) in run.project.packages.iter().zip(&self.packages) {
            let lock =
                package.lock_file.strip_prefix(&run.project.root).unwrap_or(&package.lock_file);
            let mut pairs: BTreeMap<&str, (Option<&Entry>, Option<Entry>)> = BTreeMap::new();
            for (id, entry) in locked.iter().flatten() {
                if !standard.contains(&**id) && run.filters.admit(id) {
                    pairs.insert(id, (Some(entry), None));
                }
            }
            for (obligation, outcome) in run.of(package) {
                let old = locked.as_ref().and_then(|entries| entries.get(&obligation.id));
                pairs.insert(
                    &obligation.id,
                    (old, Some(Entry::of(obligation, outcome, &self.build, &mut meanings))),
                );
            }
            for (id, (old, new)) in pairs {
                found.extend(difference::between(id, lock, old, new.as_ref()));
            }
        }
        found
    }

    /// The verdicts stand even if a file cannot be written.
    pub fn update(&self, run: &Run) {
        let (standard, mut meanings) = (standard(run.all), Meanings::new(run.project));
        let is_whole = run.filters.are_empty() && run.filters.partition.is_none();
        for (package, locked) in run.project.packages.iter().zip(&self.packages) {
            let has_auto = run.all.iter().any(|it| it.package.id == package.id && it.is_auto());
            let is_gone = |entry: &Entry| {
                is_whole
                    && entry.build == self.build
                    && !standard.contains(&*entry.id)
                    && (!entry.auto || has_auto || package.settings.is_auto())
            };
            // The fuzzer alone decides nothing but a failure.
            let is_fuzzing = package.settings.engine() == Engine::Fuzz;
            let new = run.of(package).filter(|(obligation, outcome)| {
                standard.contains(&*obligation.id)
                    && (!is_fuzzing || outcome.verdict == Verdict::Refuted)
            });
            let new = new.map(|(obligation, outcome)| {
                Entry::of(obligation, outcome, &self.build, &mut meanings)
            });
            let (new, name) = (Vec::from_iter(new), from_here(&package.lock_file));
            let lowered = lowered(locked.as_ref(), &new);
            match file::update(&package.lock_file, is_gone, new) {
                Err(error) => console::warning(&format!("{name} is left as it was: {error:#}")),
                Ok(()) if let [first, ..] = &lowered[..] => console::warning(&format!(
                    "{name} now has lower bounds for {} of its obligations, such as {first}: they were locked with other options",
                    lowered.len()
                )),
                Ok(()) => {}
            }
        }
    }
}

impl<'a> Run<'a> {
    fn of(&self, package: &Package) -> impl Iterator<Item = &'a (&'a Obligation<'a>, Outcome)> {
        self.results.iter().filter(|(obligation, _)| obligation.package.id == package.id)
    }
}

/// The ids of those whose bounds have fallen with the command line's options, which is easily missed.
fn lowered(locked: Option<&BTreeMap<String, Entry>>, new: &[Entry]) -> Vec<String> {
    let is_lowered = |new: &&Entry| {
        let old = locked.and_then(|entries| entries.get(&new.id));
        let old = old.filter(|old| old.build == new.build && old.options != new.options);
        let differences = difference::between(&new.id, "".as_ref(), old, Some(new));
        differences.iter().any(|it| it.weakens && it.kind == Kind::Bound)
    };
    new.iter().filter(is_lowered).map(|entry| entry.id.clone()).collect()
}

/// The ids of the obligations that a run without filters checks.
fn standard<'a>(all: &'a [Obligation]) -> HashSet<&'a str> {
    let chosen = obligation::matching(all, &Filters::default()).unwrap_or_default();
    chosen.into_iter().map(|index| &*all[index].id).collect()
}
