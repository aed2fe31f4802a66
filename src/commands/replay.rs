//! `cargo refute replay`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use refute_engine::{Conclusion, Credulous, Request};
use refute_witnesses::{Ending, Kind, Witness};
use serde::Serialize;

use super::saved::Saved;
use crate::build::Build;
use crate::check::{self, NAMING_TIME};
use crate::cli::{CargoArguments, Format, ReplayArguments};
use crate::console;
use crate::exit::Exit;
use crate::layout::{Layout, Manifests};
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::output::{from_here, human, json};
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
    let mut judge =
        Judge { project: &project, replayer: Replayer::new(&project), worker: Worker::default() };
    let (mut results, mut exit) = (Vec::new(), Exit::Success);
    for (path, witness) in witnesses {
        let obligation = all.iter().find(|obligation| obligation.id == witness.obligation);
        let Judgement { status, mut detail, failure } = match obligation {
            Some(obligation) => judge
                .judge(obligation, &witness)
                .unwrap_or_else(|error| Judgement::new(Status::Unknown, format!("{error:#}"))),
            None => {
                Judgement::new(Status::Stale, "its harness is gone, or needs --tests or a feature")
            }
        };
        let mut note = |note: &str| {
            detail = Some(detail.take().map_or(note.to_owned(), |text| format!("{text}\n{note}")));
        };
        let is_pruned = arguments.prune && matches!(status, Status::Passes | Status::Stale);
        let user = obligation
            .filter(|_| is_pruned)
            .map(|each| test_that_runs(&path, &project, each, &cargo))
            .transpose()?;
        if let Some(test) = user.flatten() {
            note(&format!("kept, because a test in {} runs it", from_here(&test)));
        } else if is_pruned {
            std::fs::remove_file(&path)
                .with_context(|| format!("cannot delete {}", path.display()))?;
            note("deleted");
        } else if status == Status::Passes {
        } else if let Some(reason) = obligation
            .and_then(|each| each.allowance(failure.is_some_and(|kind| each.documents(kind))))
        {
            note(&format!("allowed: {reason}"));
        } else {
            exit = exit.max(if status == Status::Fails { Exit::Failure } else { Exit::Unknown });
        }
        results.push(Replayed { path, witness, status, detail });
    }
    match arguments.display.format {
        Format::Human => results.iter().for_each(|result| console::print(&human::replayed(result))),
        Format::Json => console::print_data(&json::replay(&results)?),
    }
    Ok(exit)
}

/// The file of a test from `regress` that has this witness among its arguments.
fn test_that_runs(
    witness: &Path,
    project: &Project,
    obligation: &Obligation,
    cargo: &CargoArguments,
) -> Result<Option<PathBuf>> {
    let layout = Layout::of(project, obligation.target, &Manifests::read(cargo)?)?;
    Ok(layout.file_with(&format!("{}\"", witness.file_name().unwrap_or_default().display())))
}

struct Judgement {
    status: Status,
    detail: Option<String>,
    /// How it fails now, which need not be how it did.
    failure: Option<Kind>,
}

impl Judgement {
    const PASSES: Self = Self { status: Status::Passes, detail: None, failure: None };

    fn new(status: Status, detail: impl Into<String>) -> Self {
        Self { status, detail: Some(detail.into()), failure: None }
    }

    fn fails(kind: Kind, detail: impl Into<String>) -> Self {
        Self { failure: Some(kind), ..Self::new(Status::Fails, detail) }
    }
}

struct Judge<'a> {
    project: &'a Project,
    replayer: Replayer<'a>,
    worker: Worker,
}

impl Judge<'_> {
    fn judge(&mut self, obligation: &Obligation, witness: &Witness) -> Result<Judgement> {
        if let Some(refusal) = obligation.refusal() {
            bail!(refusal);
        }
        let is_undefined = witness.kind == Kind::UndefinedBehavior;
        let time = match witness.kind {
            Kind::UndefinedBehavior => NAMING_TIME,
            Kind::Hang => check::hang_time(obligation),
            _ => obligation.package.settings.timeout(),
        };
        let replay = self.replayer.run(obligation, &witness.draws, time)?;
        let ending = format!("the native run {}", replay.ending());
        if let Some(difference) = replay.staleness(witness, obligation) {
            return Ok(Judgement::new(Status::Stale, difference));
        }
        if let Ending::Mismatch { .. } = replay.run.ending {
            return Ok(Judgement::new(Status::Stale, ending));
        }
        if is_undefined && let Some(judgement) = self.judge_in_engine(obligation, witness)? {
            return Ok(judgement);
        }
        let stray_write = replay.run.stray_write.clone().filter(|_| witness.kind == Kind::Contract);
        let should_panic = obligation.harness.should_panic;
        Ok(match (stray_write.or_else(|| replay.failure()), &replay.run.ending) {
            (Some(_), Ending::Panicked) if should_panic => Judgement::PASSES,
            (Some(failure), _) => Judgement::fails(failure.kind, failure.message),
            (None, Ending::Passed) if should_panic && witness.kind == Kind::MissingPanic => {
                Judgement::fails(Kind::MissingPanic, "it does not panic")
            }
            (None, Ending::Passed) => Judgement::PASSES,
            (None, Ending::Rejected) => {
                Judgement::new(Status::Passes, "an assumption now rules it out")
            }
            (None, Ending::Exhausted) => Judgement::new(Status::Stale, ending),
            (None, Ending::TimedOut) if witness.kind == Kind::Hang => {
                Judgement::fails(Kind::Hang, check::hang(obligation).message)
            }
            (None, _) => Judgement::new(Status::Unknown, ending),
        })
    }

    /// `None` if there is no undefined behaviour, so that the native run can be believed.
    fn judge_in_engine(
        &mut self,
        obligation: &Obligation,
        witness: &Witness,
    ) -> Result<Option<Judgement>> {
        let request = Request { draws: Some(witness.draws.clone()), ..check::request(obligation) };
        let report = self.worker.check(&obligation.target.sources, &request, &mut Credulous)?;
        let mut failures = report.failures.iter();
        Ok(
            match failures
                .find(|failure| failure.kind == refute_engine::FailureKind::UndefinedBehavior)
            {
                Some(failure) => Some(Judgement::fails(
                    Kind::UndefinedBehavior,
                    format!("{} (confirmed by the engine)", failure.message),
                )),
                None if report.conclusion() == Conclusion::Unknown => Some(Judgement::new(
                    Status::Unknown,
                    check::describe_gaps(&report, self.project, obligation, None),
                )),
                None => None,
            },
        )
    }
}
