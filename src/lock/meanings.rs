//! An assumption can change while its words stay the same, so its definitions are locked with it.

use std::collections::{BTreeSet, HashMap};

use refute_harnessgen::definitions::{Definitions, Root};
use refute_harnessgen::{Assumption, AssumptionOrigin, BindingKind};

use crate::assumptions::{is_premise, of_binding};
use crate::build::Target;
use crate::obligation::Obligation;
use crate::project::Project;

/// Reads the source of a target only if one of its obligations assumes something.
pub struct Meanings<'a> {
    project: &'a Project,
    by_unit: HashMap<String, Definitions>,
}

impl<'a> Meanings<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, by_unit: HashMap::new() }
    }

    pub fn lines(&mut self, obligation: &Obligation) -> BTreeSet<String> {
        let (bindings, target) = (&obligation.harness.bindings, obligation.target);
        let is_written = |each: &&Assumption| {
            each.origin != AssumptionOrigin::ToolLimit
                && !is_premise(each)
                && !bindings.iter().any(|it| of_binding(it, "").statement == each.statement)
        };
        let written = obligation.assumptions.iter().filter(is_written);
        let mut roots = Vec::from_iter(written.map(|each| Root::Statement(&each.statement)));
        roots.extend(bindings.iter().filter_map(|binding| match &binding.kind {
            BindingKind::Stub { replacement } => Some(Root::Body(replacement)),
            BindingKind::ProofForContract => Some(Root::Preconditions(&binding.target)),
            BindingKind::StubVerified => None,
        }));
        if roots.is_empty() {
            return BTreeSet::new();
        }
        let definitions = self.by_unit.entry(target.unit.stem.clone());
        definitions.or_insert_with(|| read(self.project, target)).behind(&roots)
    }
}

/// Those of the user's own files that it and its dependencies were compiled from.
fn read(project: &Project, target: &Target) -> Definitions {
    let mut files = BTreeSet::new();
    for unit in target.unit.with_dependencies().unwrap_or_default() {
        if project.own_file(&unit.root_file()).is_some() {
            let dep_info = std::fs::read_to_string(unit.file("d")).unwrap_or_default();
            files.extend(unit.files_in(&dep_info).filter(|file| !file.starts_with(&project.work)));
        }
    }
    let mut definitions = Definitions::default();
    let sources = files.iter().filter(|file| file.extension().is_some_and(|it| it == "rs"));
    sources
        .filter_map(|file| std::fs::read_to_string(file).ok())
        .for_each(|text| definitions.add_file(&text));
    definitions
}
