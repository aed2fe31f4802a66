//! What to ask of a function's callers, and how to run them for the answer.

use std::collections::BTreeSet;

use refute_engine::Candidate;
use refute_harnessgen::review::Relation;
use refute_harnessgen::{AssumptionOrigin, Switch};

use super::handles::{self, Handle};
use super::review::{Callers, Label};
use super::sites::{Calls, Workspace};
use super::subject::{Callee, ProbePatches, Subject};
use super::watch::Quarry;
use crate::obligation::Obligation;
use crate::own_code::Index;

/// A question that runs of public functions will answer.
pub struct Question {
    pub callee: Callee,
    pub calls: Calls,
    pub quarry: Quarry,
    pub probe: Option<ProbePatches>,
    /// Of the obligation's assumptions.
    pub demanded: Option<usize>,
    pub waived: Vec<usize>,
    /// Why it would not be enough that no run brings the failure about.
    pub doubt: Option<&'static str>,
}

/// All that is known of one obligation.
pub struct Asker<'a> {
    pub obligation: &'a Obligation<'a>,
    pub handles: &'a [Handle],
    pub subjects: &'a [Subject],
    pub index: &'a Index<'a>,
    pub workspace: &'a Workspace<'a>,
}

impl Asker<'_> {
    fn question(&self, callee: &Callee, quarry: Quarry, probe: Option<ProbePatches>) -> Question {
        Question {
            calls: self.workspace.calls(&callee.key),
            callee: callee.clone(),
            quarry,
            probe,
            demanded: None,
            waived: Vec::new(),
            doubt: None,
        }
    }

    /// One of the product's functions that the obligation reaches.
    fn any_callee(&self) -> Option<Callee> {
        let mut reachable =
            self.index.graph.reachable(self.obligation.routine(&self.index.graph)).into_iter();
        reachable.find_map(|routine| {
            Callee::of(routine, self.index).filter(|_| self.index.is_product(routine))
        })
    }

    /// For each function, whether its callers keep the assumption with this index. An error is an
    /// answer that needs no run.
    pub fn about_assumption(&self, at: usize) -> Vec<Result<Question, Callers>> {
        let (handle, assumption) = (&self.handles[at], &self.obligation.assumptions[at]);
        let ask = |callee: &Callee, probe| Question {
            demanded: Some(at),
            ..self.question(callee, Quarry::Objection(callee.name.clone()), probe)
        };
        if let Some(routine) = handle.contract {
            return Vec::from_iter(
                Callee::of(routine, self.index)
                    .filter(|_| !handle.is_empty_contract())
                    .map(|callee| Ok(ask(&callee, None))),
            );
        }
        if self.subjects.iter().all(|subject| subject.relations[at].is_none()) {
            let is_claim = handles::is_reviewed(assumption)
                && matches!(
                    assumption.origin,
                    AssumptionOrigin::Callers | AssumptionOrigin::Precondition
                );
            let callee = is_claim
                .then(|| {
                    self.subjects
                        .first()
                        .map(|subject| subject.callee.clone())
                        .or_else(|| self.any_callee())
                })
                .flatten();
            let reason =
                "it is not made by a plain statement of the obligation before a call under test";
            return Vec::from_iter(callee.map(|callee| Err(ask(&callee, None).unanswered(reason))));
        }
        // If some call shows the very values, nothing more is learnt from what is made of them.
        let is_shown = self
            .subjects
            .iter()
            .any(|subject| subject.relations[at] == Some(Relation::OnArguments));
        let of_subject = |Subject { callee, patches, relations, .. }: &Subject| {
            // Each assumption is judged by itself, so no other may leave a call out.
            let waived = (0..self.handles.len()).filter(|&other| other != at).collect();
            let question = Question { waived, ..ask(callee, Some(*patches)) };
            Some(match relations[at]? {
                Relation::Behind if !is_shown => Err(question.unanswered(
                    "it is about what the arguments are made from, which a call does not show",
                )),
                Relation::Behind | Relation::Unrelated => return None,
                Relation::OnArguments if handle.is_shared || handle.waivers.is_empty() => {
                    Err(question.unanswered("it cannot be told from the other assumptions"))
                }
                Relation::OnArguments => Ok(question),
            })
        };
        self.subjects.iter().filter_map(of_subject).collect()
    }

    /// Whether a public function can fail in this way, once some assumptions are waived. An error is
    /// an answer that needs no run, with its reason.
    pub fn about_failure(
        &self,
        failure: &Candidate,
        waived: Vec<usize>,
    ) -> Result<Question, (Label, Option<String>)> {
        let (index, quarry) = (self.index, Quarry::Failure(failure.clone()));
        let mut own = failure.stack.iter().filter(|frame| index.own_file(frame).is_some());
        let routine = own.clone().next().and_then(|frame| {
            index.graph.routines.iter().position(|routine| routine.name == frame.function)
        });
        if let Some(callee) = routine
            .filter(|&routine| index.is_product(routine))
            .and_then(|routine| Callee::of(routine, index))
        {
            return Ok(Question { waived, ..self.question(&callee, quarry, None) });
        }
        let line = own.next_back().map_or(0, |outermost| outermost.line);
        match self
            .subjects
            .iter()
            .find(|subject| subject.can_rehearse && subject.first_line <= line)
        {
            Some(subject) => Ok(Question {
                waived,
                doubt: (self.subjects.len() > 1).then_some(
                    "it comes of several calls, and only the callers of one were checked",
                ),
                ..self.question(&subject.callee, quarry, Some(subject.patches))
            }),
            None if self.any_callee().is_none() => Err((Label::LocalOnly, None)),
            None => Err((
                Label::Unknown,
                Some(
                    "it is the obligation's own, and the arguments of no one call decide it"
                        .to_owned(),
                ),
            )),
        }
    }
}

impl Question {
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
        let waivers = self.waived.iter().flat_map(|&at| handles[at].waivers.clone());
        let mut switches: Vec<_> =
            waivers.filter(|each| matches!(each, Switch::Waive(_))).collect();
        switches.extend(self.probe.map(ProbePatches::switch));
        match (self.demanded, self.probe) {
            (Some(at), _) => switches.extend(handles[at].demands().chain([Switch::WatchCalls])),
            (None, None) => switches.push(Switch::OptionalContracts),
            (None, Some(_)) if self.waived.is_empty() => {
                switches.extend([Switch::WatchCalls, Switch::Rehearse])
            }
            (None, Some(_)) => {
                switches.extend([Switch::WatchCalls, Switch::Rehearse, Switch::OnlyHidden])
            }
        }
        switches
    }
}
