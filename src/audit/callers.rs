//! Whether callers keep an assumption, and whether they can bring a failure about.

use std::collections::{BTreeMap, BTreeSet};

use refute_engine::Candidate;
use refute_harnessgen::Switch;
use refute_harnessgen::review::Relation;

use super::handles::Handle;
use super::review::{CallSite, Callers, Keeping, Label, Labelled};
use super::sites::{Calls, Workspace};
use super::subject::{Callee, Subject};
use super::watch::{Quarry, Watched};
use crate::own_code::Index;

/// A question that runs of public functions will answer.
pub struct Question {
    pub callee: Callee,
    pub calls: Calls,
    pub quarry: Quarry,
    /// The number of the probe that it needs.
    pub probe: Option<u32>,
    /// Of the obligation's assumptions.
    pub demanded: Option<usize>,
    pub waived: Vec<usize>,
}

impl Question {
    /// Whether callers keep the assumption with this index. An error is an answer that needs no run.
    pub fn of_assumption(
        at: usize,
        handles: &[Handle],
        subject: Option<&Subject>,
        index: &Index,
        workspace: &Workspace,
    ) -> Option<Result<Self, Callers>> {
        let new = |callee: Callee, probe, waived| Self {
            calls: workspace.calls(&callee.key),
            quarry: Quarry::Objection(callee.name.clone()),
            callee,
            probe,
            demanded: Some(at),
            waived,
        };
        if let Some(routine) = handles[at].contract {
            return Some(Ok(new(Callee::of(routine, index)?, None, Vec::new())));
        }
        let Subject { callee, number, relations, .. } = subject?;
        // Each assumption is judged by itself, so no other may leave a call out.
        let others = (0..handles.len()).filter(|&other| {
            other != at && relations[other] == Relation::OnArguments
                || relations[other] == Relation::Behind
        });
        let question = new(callee.clone(), Some(*number), others.collect());
        match relations[at] {
            Relation::Unrelated => None,
            Relation::Behind => Some(Err(question.unanswered(
                "it is about what the arguments are made from, which a call does not show",
            ))),
            Relation::OnArguments if handles[at].is_shared || handles[at].waivers.is_empty() => {
                Some(Err(question.unanswered("it cannot be told from the other assumptions")))
            }
            Relation::OnArguments => Some(Ok(question)),
        }
    }

    /// Whether a public function can fail in this way, once some assumptions are waived. An error says
    /// why that cannot be asked.
    pub fn of_failure(
        failure: &Candidate,
        waived: Vec<usize>,
        subject: Option<&Subject>,
        index: &Index,
        workspace: &Workspace,
    ) -> Result<Self, String> {
        let innermost = failure.stack.iter().find(|frame| index.own_file(frame).is_some());
        let routine = innermost.and_then(|frame| {
            index.graph.routines.iter().position(|routine| routine.name == frame.function)
        });
        let (callee, probe) = match (routine.filter(|&routine| index.is_product(routine)).and_then(|routine| Callee::of(routine, index)), subject) {
            (Some(callee), _) => (callee, None),
            (None, Some(subject)) if subject.can_rehearse => (subject.callee.clone(), Some(subject.number)),
            (None, _) => return Err("it is the obligation's own, and that passes its inputs to no function of the workspace as they are".to_owned()),
        };
        Ok(Self {
            calls: workspace.calls(&callee.key),
            callee,
            quarry: Quarry::Failure(failure.clone()),
            probe,
            demanded: None,
            waived,
        })
    }

    /// The ids of the obligations to run. A public function can be given anything, so it would break
    /// every assumption about itself.
    pub fn entries(&self) -> BTreeSet<&String> {
        let own = self.calls.own_entry.iter().flatten().filter(|_| self.demanded.is_none());
        self.calls.sites.values().flat_map(|site| &site.entries).chain(own).collect()
    }

    /// How many sightings leave nothing to learn from this entry.
    pub fn enough(&self, entry: &String) -> usize {
        match self.demanded {
            Some(_) => {
                self.calls.sites.values().filter(|site| site.entries.contains(entry)).count()
            }
            None => 1,
        }
    }

    /// Whether the entry need not run if the function's own has seen the failure. For what an
    /// assumption hides, the question about its callers already tells of the others.
    pub fn is_fallback(&self, entry: &String) -> bool {
        self.demanded.is_none()
            && !self.waived.is_empty()
            && matches!(&self.calls.own_entry, Some(Ok(own)) if own != entry)
    }

    /// `handles` are those of the build that will run.
    pub fn switches(&self, handles: &[Handle]) -> Vec<Switch> {
        let mut switches: Vec<_> = self
            .waived
            .iter()
            .flat_map(|&at| handles[at].waivers.clone())
            .filter(|each| matches!(each, Switch::Waive(_)))
            .collect();
        switches.extend(self.demanded.iter().flat_map(|&at| handles[at].demands()));
        switches.extend(self.probe.map(Switch::Variant));
        switches.extend(
            (self.demanded.is_some() || self.probe.is_some()).then_some(Switch::WatchCalls),
        );
        if self.demanded.is_none() && self.probe.is_some() {
            switches.push(Switch::Rehearse);
            switches.extend((!self.waived.is_empty()).then_some(Switch::OnlyHidden));
        }
        switches
    }

    pub fn unanswered(&self, reason: &str) -> Callers {
        let (function, public) = (self.callee.name.clone(), self.calls.own_entry.is_some());
        Callers {
            function,
            public,
            status: Keeping::Unknown,
            reason: Some(reason.to_owned()),
            sites: Vec::new(),
        }
    }

    /// `runs` has one for each of the entries.
    pub fn keeping(&self, runs: &BTreeMap<&String, Watched>) -> Callers {
        let mut sites = BTreeMap::new();
        for (location, site) in &self.calls.sites {
            let rests = || site.entries.iter().map(|id| &runs[id].rest);
            let reason =
                site.unchecked.clone().or_else(|| rests().find_map(|rest| rest.clone().err()));
            let (status, limits) = if reason.is_some() {
                (Keeping::Unknown, None)
            } else {
                (Keeping::Guaranteed, join(rests().flatten().flatten()))
            };
            let (caller, entry_points) =
                (site.caller.clone(), site.entries.iter().map(|id| name(id)).collect());
            sites.insert(
                location.clone(),
                CallSite {
                    caller,
                    location: location.clone(),
                    status,
                    entry_points,
                    reason,
                    limits,
                    witness: None,
                },
            );
        }
        for (id, sighting) in runs
            .iter()
            .flat_map(|(id, run)| run.sightings.iter().map(move |sighting| (id, sighting)))
        {
            let (caller, location) =
                sighting.site.clone().unwrap_or_else(|| (name(id), String::new()));
            // A call through a pointer is not where the pointer was taken, so that place is not in the clear.
            if !self.calls.sites.contains_key(&location) {
                sites.retain(|known, site| {
                    site.status == Keeping::Violated
                        || !self.calls.sites[known].entries.contains(*id)
                });
            }
            let entry_points = sites
                .get(&location)
                .map_or_else(|| vec![name(id)], |known: &CallSite| known.entry_points.clone());
            // The entry point that is itself the caller is the easiest to follow.
            if sites
                .get(&location)
                .is_none_or(|known| known.witness.is_none() || name(id).ends_with(&caller))
            {
                let witness = Some(sighting.entrance.clone());
                sites.insert(
                    location.clone(),
                    CallSite {
                        caller,
                        location,
                        status: Keeping::Violated,
                        entry_points,
                        reason: None,
                        limits: None,
                        witness,
                    },
                );
            }
        }
        let sites: Vec<_> = sites.into_values().collect();
        match sites.iter().map(|site| site.status).max() {
            Some(status) => Callers { status, reason: None, sites, ..self.unanswered("") },
            None => self.unanswered("nothing in the workspace calls it"),
        }
    }

    pub fn label(&self, runs: &BTreeMap<&String, Watched>, witness: &mut Labelled) {
        witness.reached_by = runs
            .values()
            .flat_map(|run| &run.sightings)
            .map(|sighting| sighting.entrance.clone())
            .collect();
        let missed = |is_sure: bool| {
            runs.iter()
                .filter(move |(_, run)| run.sightings.is_empty() && run.rest.is_ok() == is_sure)
                .map(|(id, _)| name(id))
                .collect()
        };
        (witness.not_reached_by, witness.undecided_for) = (missed(true), missed(false));
        let unchecked = self
            .calls
            .sites
            .values()
            .filter_map(|site| site.unchecked.clone())
            .chain(self.calls.own_entry.clone().and_then(Result::err));
        let doubt = unchecked.chain(runs.values().filter_map(|run| run.rest.clone().err())).next();
        (witness.label, witness.reason) = match doubt {
            _ if !witness.reached_by.is_empty() => (Label::PublicApi, None),
            Some(doubt) => (Label::Unknown, Some(doubt)),
            None => (Label::LocalOnly, None),
        };
        witness.limits = join(
            runs.values()
                .filter(|run| run.sightings.is_empty())
                .flat_map(|run| &run.rest)
                .flatten(),
        );
    }
}

/// That of the obligation with this id.
fn name(id: &str) -> String {
    id.splitn(3, '/').last().unwrap_or_default().to_owned()
}

fn join<'a>(limits: impl Iterator<Item = &'a String>) -> Option<String> {
    let distinct = BTreeSet::from_iter(limits.flat_map(|limits| limits.split("; ")));
    (!distinct.is_empty()).then(|| Vec::from_iter(distinct).join("; "))
}
