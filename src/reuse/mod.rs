//! The verdicts of earlier runs, each under a key that covers all that it rests on.

mod entry;
mod identity;
mod key;
mod store;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Once;
use std::time::Instant;

use refute_engine::Solvers;

use crate::build::Toolchain;
use crate::check::{Decided, Decider, Footing, Outcome, SavedWitnesses, Verdict};
use crate::console;
use crate::obligation::Obligation;
use crate::output::from_here;
use crate::project::Project;
use crate::prove::files;
use entry::Entry;
use key::Key;
use store::Store;

/// Which of the verdicts in the cache a run takes.
pub struct Appetite<'a> {
    pub is_fresh: bool,
    /// The ids of obligations that should not be left at an earlier time-out.
    pub retried: HashSet<&'a str>,
}

pub struct Verdicts<'a> {
    project: &'a Project,
    saved: &'a SavedWitnesses,
    appetite: Appetite<'a>,
    store: Store,
    /// By id. An obligation without one is always decided anew.
    keys: HashMap<&'a str, Key>,
    /// A script may run anything, so a time-out under one says nothing of the next run.
    knows_solver: bool,
    has_warned: Once,
}

impl<'a> Verdicts<'a> {
    /// For the obligations with these indices.
    pub fn open(
        project: &'a Project,
        (toolchain, solvers): (&Toolchain, &Solvers),
        (all, wanted): (&'a [Obligation<'a>], &[usize]),
        saved: &'a SavedWitnesses,
        appetite: Appetite<'a>,
    ) -> Self {
        let keys =
            identity::of_tools(toolchain, solvers).map(|tools| key::all(&tools, all, wanted));
        Self {
            project,
            saved,
            appetite,
            store: Store::new(project.work.join("verdicts")),
            keys: keys.unwrap_or_default(),
            knows_solver: !solvers.z3.as_deref().is_some_and(identity::is_script),
            has_warned: Once::new(),
        }
    }

    pub fn recall<'b>(
        &self,
        decider: &mut Decider<'b, '_>,
        obligation: &'b Obligation<'b>,
    ) -> Option<Outcome> {
        let (key, start) = (self.keys.get(&*obligation.id)?, Instant::now());
        (!self.appetite.is_fresh && !obligation.package.settings.shows_stats()).then_some(())?;
        let entry = self.entries(obligation).into_iter().find(|entry| entry.key == key.hash)?;
        let inputs = self.saved_inputs(obligation);
        let is_retried = entry.outcome.verdict == Verdict::Unknown
            && self.appetite.retried.contains(&*obligation.id);
        let is_final = entry.outcome.footing == Footing::Code
            || entry.had_the_limits_of(obligation) && !is_retried;
        // A witness that has come since may lie beyond the bounds of the search.
        (is_final && inputs.is_subset(&entry.tried)).then_some(())?;

        let is_same_build = entry.build == key.build;
        let mut outcome = entry.outcome_now(self.project, obligation, key)?;
        // The names of inputs are in no key, and with them a witness may change or cease to be stale.
        let has_witnesses = !outcome.findings.is_empty()
            || !inputs.is_empty() && outcome.verdict != Verdict::Proved;
        if !is_same_build && has_witnesses {
            let own =
                SavedWitnesses::from_iter(outcome.findings.iter().map(|it| it.witness.clone()));
            let found = decider
                .try_again(obligation, if outcome.findings.is_empty() { self.saved } else { &own });
            outcome.findings = found.filter(|found| found.len() == outcome.findings.len())?;
            self.keep(obligation, &outcome);
        }
        if outcome.findings.first().is_some_and(|first| inputs.contains(&first.witness.file_name()))
        {
            outcome.engine = Decided::Replay;
        }
        outcome
            .proof
            .iter_mut()
            .for_each(|proof| proof.path = Some(from_here(&files::path(obligation))));
        Some(Outcome { is_cached: true, time: start.elapsed(), ..outcome })
    }

    /// The outcome must not yet have been weakened to those of its contracts.
    pub fn keep(&self, obligation: &Obligation, outcome: &Outcome) {
        let Some(key) = self.keys.get(&*obligation.id) else { return };
        let is_lasting = match outcome.footing {
            Footing::Code => true,
            Footing::Limits => self.knows_solver || outcome.verdict != Verdict::Unknown,
            Footing::Chance => false,
        };
        // A recheck can fail for lack of time, or by a fault of the solver's.
        let is_lasting = is_lasting && outcome.proof.as_ref().is_none_or(|proof| proof.holds);
        let mut entries = self.entries(obligation);
        let known = entries.len();
        entries.retain(|entry| entry.key != key.hash);
        if is_lasting {
            entries.insert(
                0,
                Entry::new(self.project, obligation, key, outcome, self.saved_inputs(obligation)),
            );
        } else if entries.len() == known {
            return;
        }
        if let Err(error) = self.store.write(&obligation.id, entries) {
            self.warn(format!(
                "verdicts cannot be cached in {}: {error}",
                from_here(self.store.folder())
            ));
        }
    }

    /// A witness's name is a hash of its input.
    fn saved_inputs(&self, obligation: &Obligation) -> BTreeSet<String> {
        self.saved.of(obligation).map(|(_, witness)| witness.file_name()).collect()
    }

    fn entries(&self, obligation: &Obligation) -> Vec<Entry> {
        self.store.read(&obligation.id).unwrap_or_else(|store::Damaged| {
            let folder = from_here(self.store.folder());
            self.warn(format!(
                "some of the verdicts cached in {folder} are damaged, and are decided anew"
            ));
            Vec::new()
        })
    }

    fn warn(&self, text: String) {
        self.has_warned.call_once(|| console::warning(&text));
    }
}
