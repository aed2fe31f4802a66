//! `cargo refute replay`

use std::path::PathBuf;

use anyhow::{Result, bail};
use refute_engine::{Candidate, Conclusion, Observer, Request};
use refute_witnesses::{Ending, Kind, Witness};
use serde::Serialize;

use super::saved::Saved;
use crate::build::Build;
use crate::check::{self, NAMING_TIME};
use crate::cli::{Format, ReplayArguments};
use crate::console;
use crate::exit::Exit;
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::output::{human, json};
use crate::project::Project;
use crate::settings::Options;
use crate::worker::Worker;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Fails,
    Passes,
    /// The harness no longer takes the witness's inputs.
    Stale,
    Unknown,
}

pub struct Replayed {
    pub path: PathBuf,
    pub witness: Witness,
    pub status: Status,
    /// How it fails now, or why it is stale or unknown.
    pub detail: Option<String>,
}

pub fn replay(arguments: &ReplayArguments) -> Result<Exit> {
    console::configure(arguments.display);
    let options = Options::with_timeout(arguments.timeout);
    let Saved { project, cargo, witnesses } =
        Saved::find(&arguments.witnesses, &arguments.cargo, &options)?;
    let build = Build::run(&project, &cargo, arguments.display)?;
    let all = Obligation::all(&project, &build)?;
    let scratch = project.scratch();
    let mut judge = Judge {
        project: &project,
        replayer: Replayer::new(&project),
        worker: Worker::new(&scratch),
    };
    let mut results = Vec::new();
    for (path, witness) in witnesses {
        let (status, detail) =
            match all.iter().find(|obligation| obligation.id == witness.obligation) {
                Some(obligation) => judge
                    .judge(obligation, &witness)
                    .unwrap_or_else(|e| (Status::Unknown, Some(format!("{e:#}")))),
                None => (
                    Status::Stale,
                    Some("its harness is gone, or needs --tests or a feature".to_owned()),
                ),
            };
        results.push(Replayed { path, witness, status, detail });
    }
    match arguments.display.format {
        Format::Human => results.iter().for_each(|result| console::print(&human::replayed(result))),
        Format::Json => console::print_data(&json::replay(&results)?),
    }
    let exit = |result: &Replayed| match result.status {
        Status::Fails => Exit::Failure,
        Status::Passes => Exit::Success,
        Status::Stale | Status::Unknown => Exit::Unknown,
    };
    Ok(results.iter().map(exit).max().unwrap_or(Exit::Success))
}

struct Judge<'a> {
    project: &'a Project,
    replayer: Replayer<'a>,
    worker: Worker<'a>,
}

impl Judge<'_> {
    fn judge(
        &mut self,
        obligation: &Obligation,
        witness: &Witness,
    ) -> Result<(Status, Option<String>)> {
        if let Some(refusal) = obligation.refusal() {
            bail!(refusal);
        }
        let is_undefined = witness.kind == Kind::UndefinedBehavior;
        let time = if is_undefined { NAMING_TIME } else { obligation.package.settings.timeout() };
        let replay = self.replayer.run(obligation, &witness.draws, time)?;
        let ending = format!("the native run {}", replay.ending());
        if let Some(difference) = witness.difference(&replay.inputs) {
            return Ok((Status::Stale, Some(difference)));
        }
        if let Ending::Mismatch { .. } = replay.run.ending {
            return Ok((Status::Stale, Some(ending)));
        }
        if is_undefined && let Some(judgement) = self.judge_in_engine(obligation, witness)? {
            return Ok(judgement);
        }
        let stray_write = replay.run.stray_write.clone().filter(|_| witness.kind == Kind::Contract);
        let should_panic = obligation.harness.should_panic;
        Ok(match (stray_write.or_else(|| replay.failure()), &replay.run.ending) {
            (Some(_), Ending::Panicked) if should_panic => (Status::Passes, None),
            (Some(failure), _) => (Status::Fails, Some(failure.message)),
            (None, Ending::Passed) if should_panic && witness.kind == Kind::MissingPanic => {
                (Status::Fails, Some("it does not panic".to_owned()))
            }
            (None, Ending::Passed) => (Status::Passes, None),
            (None, Ending::Rejected) => {
                (Status::Passes, Some("an assumption now rules it out".to_owned()))
            }
            (None, Ending::Exhausted) => (Status::Stale, Some(ending)),
            (None, _) => (Status::Unknown, Some(ending)),
        })
    }

    /// `None` if there is no undefined behaviour, so that the native run can be believed.
    fn judge_in_engine(
        &mut self,
        obligation: &Obligation,
        witness: &Witness,
    ) -> Result<Option<(Status, Option<String>)>> {
        struct Trusting;
        impl Observer for Trusting {
            fn confirm(&mut self, _: &Candidate) -> bool {
                true
            }
        }
        let request =
            Request { draws: Some(witness.draws.clone()), ..check::request(obligation, None) };
        let report = self.worker.check(&obligation.target.sources, &request, &mut Trusting)?;
        let mut failures = report.failures.iter();
        Ok(
            match failures
                .find(|failure| failure.kind == refute_engine::FailureKind::UndefinedBehavior)
            {
                Some(failure) => Some((
                    Status::Fails,
                    Some(format!("{} (confirmed by the engine)", failure.message)),
                )),
                None if report.conclusion() == Conclusion::Unknown => Some((
                    Status::Unknown,
                    Some(check::describe_gaps(&report, self.project, obligation, None)),
                )),
                None => None,
            },
        )
    }
}
