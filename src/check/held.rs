//! Confirms and shrinks an input that comes from another tool.

use refute_engine::{Candidate, Credulous, Draw, FailureKind, Observer, Request};
use refute_witnesses::{Attempt, Effort, Ending, Symptom};

use super::confirm::{Confirmer, NAMING_TIME, hang_time, simpler_by, users_line};
use super::decide::request;
use super::outcome::{Decided, Finding};
use crate::native::{Replay, Replayer};
use crate::obligation::Obligation;
use crate::project::Project;
use crate::worker::Worker;

pub struct Examiner<'a> {
    project: &'a Project,
    pub replayer: Replayer<'a>,
    worker: Worker,
}

impl<'a> Examiner<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, replayer: Replayer::new(project), worker: Worker::default() }
    }

    /// An error says why the input is no witness.
    pub fn examine(
        &mut self,
        obligation: &'a Obligation<'a>,
        draws: &[Draw],
    ) -> Result<Finding, String> {
        obligation.refusal().map_or(Ok(()), Err)?;
        let replay = self.replayer.run(obligation, draws, hang_time(obligation));
        let replay = replay.map_err(|error| format!("{error:#}"))?;
        let (draws, doubt) = (&draws[..replay.run.draws_taken.min(draws.len())], doubt(&replay));
        let hidden =
            self.hidden_failure(obligation, draws).map(|found| self.shrunk(obligation, found));
        let mut confirmer = Confirmer::new(self.project, obligation, &mut self.replayer, &|_| ());
        confirmer.source = Decided::Replay;
        if let Some(candidate) = hidden {
            confirmer.confirm(&candidate);
        }
        if confirmer.ledger.entries.is_empty() {
            confirmer.adopt_shrunk(replay, draws, Decided::Replay);
        }
        match confirmer.ledger.entries.pop() {
            Some(entry) => Ok(entry.finding),
            None if confirmer.ledger.has_panicked => Err("it panics, as it should".to_owned()),
            None => Err(doubt),
        }
    }

    /// One that a native run may not show. If the engine breaks down, that run still counts.
    fn hidden_failure(&mut self, obligation: &Obligation, draws: &[Draw]) -> Option<Candidate> {
        let request =
            Request { draws: Some(draws.to_vec()), time_limit: NAMING_TIME, ..request(obligation) };
        let report =
            self.worker.check(&obligation.target.sources, &request, &mut Credulous).ok()?;
        let hidden = [FailureKind::UndefinedBehavior, FailureKind::Frame];
        report.failures.into_iter().find(|failure| hidden.contains(&failure.kind))
    }

    fn shrunk(&mut self, obligation: &Obligation, failure: Candidate) -> Candidate {
        if obligation.effect.is_some() {
            return failure;
        }
        let project = self.project;
        let identity = |each: &Candidate| (each.kind, users_line(project, &each.stack));
        let mut reproduce = |draws: &[Draw]| {
            self.hidden_failure(obligation, draws).filter(|new| identity(new) == identity(&failure))
        };
        let diagnose =
            |run: &Attempt| reproduce(&run.draws).map_or(Symptom::Harmless, |_| Symptom::Crash(0));
        let simpler = simpler_by(obligation, &failure.draws, Effort::Quick, diagnose);
        simpler.and_then(|draws| reproduce(&draws)).unwrap_or(failure)
    }
}

/// Why this run gives no witness, if it turns out to give none.
pub fn doubt(replay: &Replay) -> String {
    match replay.run.ending {
        Ending::Passed => "it does not fail on this input".to_owned(),
        Ending::Rejected => "an assumption rules this input out".to_owned(),
        Ending::Exhausted | Ending::Mismatch { .. } => {
            format!("this input does not fit the harness, which {}", replay.ending())
        }
        Ending::Panicked | Ending::Died(_) => "the native run ran out of memory".to_owned(),
        Ending::Unsupported(_) | Ending::TimedOut => format!("the native run {}", replay.ending()),
    }
}
