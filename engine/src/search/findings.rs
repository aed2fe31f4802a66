//! From events that an input really reaches to the report.

use std::time::Duration;

use rustc_hash::FxHashMap;

use super::Search;
use super::near::Quest;
use super::profile::Whereabouts;
use super::world::World;
use crate::exec::{Event, Occurrence};
use crate::ir::Origin;
use crate::{Bound, Candidate, Cover, CoverStatus, Draw, FailureKind, Frame, Gap, Report};

/// How many candidates for one failure are tried before giving up on it.
const MOST_ATTEMPTS: u32 = 3;
pub const MOST_FRAMES: usize = 64;

/// Why a search ends early.
pub enum Stop {
    /// It has all that it looked for.
    Found,
    Exhausted(Gap),
    /// The search must start over on an image that has landing pads.
    MustUnwind,
}

impl From<Gap> for Stop {
    fn from(gap: Gap) -> Self {
        Self::Exhausted(gap)
    }
}

/// An event, and what has been done to learn whether an input reaches it.
pub struct Reach {
    pub event: Event,
    pub place: Whereabouts,
    pub patience: Duration,
    /// Why no more patience would help.
    pub trouble: Option<Gap>,
}

pub fn frames(stack: impl Iterator<Item = Origin>) -> Vec<Frame> {
    stack.take(MOST_FRAMES).flat_map(|origin| origin.0.source_frames()).collect()
}

impl Reach {
    pub fn new(event: Event, world: &World) -> Self {
        let place = world.whereabouts(event.origin);
        Self { event, place, patience: Duration::ZERO, trouble: None }
    }

    pub fn frames(&self) -> Vec<Frame> {
        frames(self.place.stack.iter().copied())
    }

    /// Lower comes first. A cut goes first because a deeper pass will ask the rest again.
    pub fn urgency(&self) -> u8 {
        match self.event.occurrence {
            Occurrence::Cut => 0,
            Occurrence::Failure(..) => 1,
            Occurrence::Cover(_) => 3,
            _ => 2,
        }
    }
}

#[derive(Default)]
pub struct Findings {
    pub report: Report,
    /// For each event that was reached, how many more times it is of interest.
    chances: FxHashMap<(Occurrence, Vec<Origin>), u32>,
    ignores_panics: bool,
    /// Covers and ends that were reached, but perhaps only under made-up hashes.
    pub doubtful: Vec<Occurrence>,
    /// It takes the place of the search for failures.
    pub quest: Option<Quest>,
    /// As in [`crate::Goal::FailureAt`].
    pub only_at: Option<(String, u32)>,
}

fn key(reach: &Reach) -> (Occurrence, Vec<Origin>) {
    let is_failure = matches!(reach.event.occurrence, Occurrence::Failure(..));
    (
        reach.event.occurrence.clone(),
        if is_failure { reach.place.stack.clone() } else { Vec::new() },
    )
}

impl Findings {
    pub fn wants(&self, reach: &Reach) -> bool {
        if let Some(is_wanted) = self.quest.as_ref().and_then(|quest| quest.wants(reach)) {
            return is_wanted;
        }
        if let (Some((file, line)), Occurrence::Failure(..)) =
            (&self.only_at, &reach.event.occurrence)
            && !reach.frames().iter().any(|frame| frame.line == *line && frame.file.ends_with(file))
        {
            return false;
        }
        let is_panic = matches!(reach.event.occurrence, Occurrence::Failure(FailureKind::Panic, _));
        !(is_panic && self.ignores_panics) && self.chances.get(&key(reach)) != Some(&0)
    }

    pub fn set_cover(&mut self, label: &str, status: CoverStatus) {
        match self.report.covers.iter_mut().find(|cover| cover.label == label) {
            Some(cover) => cover.status = status,
            None => self.report.covers.push(Cover { label: label.to_owned(), status }),
        }
    }
}

impl Search<'_> {
    /// The event's example must take its path.
    pub(super) fn record(&mut self, reach: Reach) -> Result<(), Stop> {
        if let Some(fate) = self.findings.quest.as_ref().and_then(|quest| quest.fate(&reach)) {
            return Err(self.end_quest(fate, &reach.event));
        }
        let chances = self.findings.chances.insert(key(&reach), 0).unwrap_or(MOST_ATTEMPTS);
        match &reach.event.occurrence {
            Occurrence::Failure(kind, message) => {
                // A smaller input may fail in some other way, if the path rests on a guess.
                let draws = self.draws(&reach.event, chances == MOST_ATTEMPTS);
                let candidate = Candidate {
                    kind: *kind,
                    message: message.to_string(),
                    stack: reach.frames(),
                    draws,
                };
                if self.confirm(&candidate) {
                    return self.accept(candidate);
                }
                self.findings.chances.insert(key(&reach), chances - 1);
                if chances == MOST_ATTEMPTS {
                    self.findings.report.gaps.push(Gap::Unconfirmed(candidate));
                }
            }
            Occurrence::Unsupported(what) => {
                self.findings
                    .report
                    .gaps
                    .push(Gap::Unsupported { what: what.to_string(), stack: reach.frames() });
            }
            Occurrence::Choice(why) => {
                self.findings.report.bounds.push(Bound::Choice(why.to_string()))
            }
            Occurrence::FixedHash => {
                self.findings.report.bounds.push(Bound::Hashes { may_fail_under_others: false })
            }
            Occurrence::Cover(_) | Occurrence::End
                if !self.occurs_under_real_hashes(&reach.event) =>
            {
                self.findings.chances.insert(key(&reach), chances - 1);
                self.findings.doubtful.push(reach.event.occurrence);
            }
            Occurrence::Cover(label) => self.findings.set_cover(label, CoverStatus::Met),
            Occurrence::End => {
                self.findings.report.passing =
                    Some(self.draws(&reach.event, self.request.expects_panic))
            }
            Occurrence::Catch => return Err(Stop::MustUnwind),
            Occurrence::Cut => unreachable!("a cut belongs to one exploration"),
        }
        let Report { passing, covers, .. } = &self.findings.report;
        if self.executor.failure_is_end
            && passing.is_some()
            && covers.iter().all(|cover| cover.status == CoverStatus::Met)
        {
            return Err(Stop::Found);
        }
        Ok(())
    }

    fn accept(&mut self, failure: Candidate) -> Result<(), Stop> {
        let is_expected = self.request.expects_panic && failure.kind == FailureKind::Panic;
        self.findings.ignores_panics |= is_expected;
        let report = &mut self.findings.report;
        let is_explained = |gap: &Gap| match gap {
            Gap::Unconfirmed(other) => {
                other.kind == failure.kind && (is_expected || other.stack == failure.stack)
            }
            _ => false,
        };
        report.gaps.retain(|gap| !is_explained(gap));
        // The run that confirmed it may have just panicked, which would not excuse stopping here.
        if self.request.expects_panic && !is_expected {
            report.gaps.push(Gap::Unconfirmed(failure.clone()));
        }
        report.failures.push(failure);
        if is_expected || self.request.keep_going { Ok(()) } else { Err(Stop::Found) }
    }

    fn confirm(&mut self, candidate: &Candidate) -> bool {
        let is_hidden =
            candidate.kind == FailureKind::UndefinedBehavior && self.request.draws.is_none();
        (!is_hidden || self.fails_concretely(candidate)) && self.observer.confirm(candidate)
    }

    pub(super) fn draws(&mut self, event: &Event, should_shrink: bool) -> Vec<Draw> {
        let (solver, mut model) = (&mut self.executor.solver, event.example.model.clone());
        if should_shrink && self.request.draws.is_none() {
            let drawn = event.draws.under(&model, &mut solver.evaluator);
            let variables: Vec<_> = drawn.into_iter().map(|(_, variable)| variable).collect();
            model = solver.shrink(&event.path.conditions(), model, &variables);
        }
        let drawn = event.draws.under(&model, &mut solver.evaluator);
        drawn
            .into_iter()
            .map(|(scalar, value)| Draw { scalar, bits: solver.evaluator.value(&model, value) })
            .collect()
    }
}
