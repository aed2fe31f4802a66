//! An assumption can change while its words stay the same, so its definitions are locked with it.

use std::collections::{BTreeSet, HashMap};
use std::ops::RangeInclusive;
use std::path::Path;

use refute_harnessgen::definitions::{Definitions, Root};
use refute_harnessgen::{Assumption, AssumptionOrigin, BindingKind};

use crate::assumptions::{UNREAD, is_premise, of_binding};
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
        let written = Vec::from_iter(obligation.assumptions.iter().filter(is_written));
        let place = |each: &Assumption| {
            let (file, line) =
                each.location.rsplit_once(':').filter(|_| each.statement.starts_with(UNREAD))?;
            Some((self.project.root.join(file), line.parse().ok()?))
        };
        let places = Vec::from_iter(written.iter().map(|each| place(each)));
        let mut roots =
            Vec::from_iter(written.iter().zip(&places).map(|(each, place)| match place {
                Some((file, line)) => {
                    Root::Line { file, line: *line, harness: &obligation.harness.function }
                }
                None => Root::Statement(&each.statement),
            }));
        let is_verus = obligation.recipe.is_some_and(|recipe| recipe.verus.is_some());
        let has_invariants =
            is_verus && written.iter().any(|it| it.origin == AssumptionOrigin::TypeInvariant);
        roots.extend(has_invariants.then_some(Root::TypeInvariants));
        roots.extend(bindings.iter().filter_map(|binding| match &binding.kind {
            BindingKind::Stub { replacement } => Some(Root::Body(replacement)),
            BindingKind::ProofForContract => Some(Root::Preconditions(&binding.target)),
            BindingKind::StubVerified => None,
        }));
        if roots.is_empty() {
            return BTreeSet::new();
        }
        let definitions = self.by_unit.entry(target.unit.stem.clone());
        let read = || {
            let mut definitions = Definitions::default();
            for file in target.own_sources(self.project) {
                definitions.add_file(&file, &std::fs::read_to_string(&file).unwrap_or_default());
            }
            definitions
        };
        // A flag may have remapped the folders.
        let reach = |file: &Path, lines: &RangeInclusive<u32>| {
            let mut starts = obligation.functions.iter().filter(|start| lines.contains(&start.1));
            starts.any(|start| Path::new(&start.0).file_name() == file.file_name())
        };
        definitions.or_insert_with(read).behind(&roots, &reach)
    }
}
