//! Has the engine run a saved witness, for the commands that go on to reason about it.

use anyhow::{Result, bail};
use refute_engine::{Candidate, Credulous, Report, Request};
use refute_harnessgen::AssumptionOrigin;
use refute_witnesses::{Ending, Kind, Witness};

use super::{Decider, NAMING_TIME, describe_gaps, request, users_line};
use crate::obligation::Obligation;
use crate::project::Project;

pub enum Reproduced {
    /// The witness with today's message and place, and the failure as the engine sees it.
    Fails(Box<Witness>, Candidate),
    /// Why the engine does not see it.
    OnlyNatively(String),
    /// Why it is no witness any more.
    Gone(String),
}

impl Decider<'_, '_> {
    pub fn reproduce(&mut self, obligation: &Obligation, witness: &Witness) -> Result<Reproduced> {
        if let Some(refusal) = obligation.refusal() {
            bail!(refusal);
        }
        let replay = self.replayer.run(obligation, &witness.draws, NAMING_TIME)?;
        let is_misfit = matches!(replay.run.ending, Ending::Mismatch { .. } | Ending::Exhausted)
            && witness.kind != Kind::UndefinedBehavior;
        if let Some(why) = replay
            .staleness(witness, obligation)
            .or(is_misfit.then(|| format!("the native run {}", replay.ending())))
        {
            return Ok(Reproduced::Gone(format!("it is stale: {why}")));
        }
        match (witness.kind, &replay.run.ending) {
            (Kind::Hang, Ending::TimedOut) => {
                return Ok(Reproduced::OnlyNatively(
                    "the engine cannot tell a hang from a long run".to_owned(),
                ));
            }
            (Kind::MissingPanic, Ending::Passed) => {
                return Ok(Reproduced::OnlyNatively(
                    "no input panics, so this one is like any other".to_owned(),
                ));
            }
            _ => {}
        }
        let request = Request {
            draws: Some(witness.draws.clone()),
            keep_going: false,
            expects_panic: false,
            ..request(obligation)
        };
        let mut report = self.worker.check(&obligation.target.sources, &request, &mut Credulous)?;
        Ok(match (report.failures.pop(), replay.failure()) {
            (Some(candidate), native) => {
                let mut now = Witness {
                    location: users_line(self.project, &candidate.stack)
                        .or(witness.location.clone()),
                    ..witness.clone()
                };
                if let Some(native) = native.filter(|_| witness.kind != Kind::UndefinedBehavior) {
                    (now.kind, now.message) = (native.kind, native.message);
                }
                Reproduced::Fails(now.into(), candidate)
            }
            (None, None) if report.gaps.is_empty() => {
                Reproduced::Gone("it no longer fails".to_owned())
            }
            (None, _) if report.gaps.is_empty() => {
                Reproduced::OnlyNatively("it fails natively, but not in the engine".to_owned())
            }
            (None, _) => Reproduced::OnlyNatively(format!(
                "the engine cannot follow its run: {}",
                describe_gaps(&report, self.project, obligation, None)
            )),
        })
    }
}

/// Within what a search that found nothing holds, unless it holds for every input.
pub fn limits(report: &Report, project: &Project, obligation: &Obligation) -> Option<String> {
    let of_search =
        report.bounds.iter().map(|bound| super::describe::describe_bound(project, bound));
    let of_inputs =
        obligation.assumptions.iter().filter(|each| each.origin == AssumptionOrigin::ToolLimit);
    Some(super::describe::join(of_search.chain(of_inputs.map(|limit| limit.statement.clone()))))
        .filter(|limits| !limits.is_empty())
}
