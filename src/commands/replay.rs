//! `cargo refute replay`

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use refute_engine::{Conclusion, Credulous, Request};
use refute_witnesses::{Ending, Kind, Place, Run, Witness, frames};
use serde::Serialize;

use super::saved::Saved;
use crate::build::Build;
use crate::check::{self, NAMING_TIME};
use crate::cli::{CargoArguments, Format, ReplayArguments};
use crate::console;
use crate::exit::Exit;
use crate::layout::{Layout, Manifests};
use crate::native::{OUT_OF_MEMORY, Replay, Replayer};
use crate::obligation::Obligation;
use crate::output::{escape::printable, from_here, human, json};
use crate::project::Project;
use crate::settings::Options;
use crate::source_files;
use crate::trace::{self, Trace};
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
    /// If it was asked for. An error says why there is none.
    pub trace: Option<Result<Trace, String>>,
}

pub fn replay(arguments: &ReplayArguments) -> Result<Exit> {
    console::configure(arguments.display);
    let options = Options::with_timeout(arguments.timeout);
    let Saved { project, cargo, witnesses } =
        Saved::find(&arguments.witnesses, &arguments.cargo, &options)?;
    let build = Build::run(&project, &cargo, arguments.display)?;
    let all = Obligation::all(&project, &build)?;
    let (mut judge, mut judgements) = (Judge::new(&project), Vec::new());
    let (mut results, mut exit) = (Vec::new(), Exit::Success);
    for (path, witness) in witnesses {
        let obligation = all.iter().find(|obligation| obligation.id == witness.obligation);
        let judgement = judge.judge(&all, &witness);
        let Judgement { status, failure, .. } = judgement;
        let mut detail = judgement.detail.clone();
        judgements.push(judgement);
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
            source_files::remove(&path)?;
            note("deleted");
        } else if status == Status::Passes {
        } else if let Some(reason) = obligation
            .and_then(|each| each.allowance(failure.is_some_and(|kind| each.documents(kind))))
        {
            note(&format!("allowed: {reason}"));
        } else {
            exit = exit.max(if status == Status::Fails { Exit::Failure } else { Exit::Unknown });
        }
        results.push(Replayed { path, witness, status, detail, trace: None });
    }
    if arguments.trace {
        let judged = Vec::from_iter(results.iter().map(|each| &each.witness).zip(&judgements));
        // The statuses stand, whatever becomes of the traced build.
        let traces = trace::record_judged(&project, &cargo, arguments.display, build, &judged)
            .unwrap_or_else(|error| {
                vec![Err(format!("the traced build failed: {error:#}")); judged.len()]
            });
        results.iter_mut().zip(traces).for_each(|(result, trace)| result.trace = Some(trace));
    }
    match arguments.display.format {
        Format::Human => results.iter().for_each(print),
        Format::Json => console::print_data(&json::replay(&results)?),
    }
    Ok(exit)
}

fn print(result: &Replayed) {
    console::print(&human::replayed(result));
    match &result.trace {
        Some(Ok(trace)) => console::print(&format!("\n{}", trace.for_terminal())),
        Some(Err(why)) => console::print(&format!("{:11}no trace: {}", "", printable(why))),
        None => {}
    }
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

pub struct Judgement {
    pub status: Status,
    pub detail: Option<String>,
    /// How it fails now, which need not be how it did.
    pub failure: Option<Kind>,
    /// The innermost line of the user's own code at which it does.
    pub place: Option<Place>,
    pub run: Option<Run>,
}

impl Judgement {
    const PASSES: Self =
        Self { status: Status::Passes, detail: None, failure: None, place: None, run: None };

    fn new(status: Status, detail: impl Into<String>) -> Self {
        Self { status, detail: Some(detail.into()), ..Self::PASSES }
    }

    fn fails(kind: Kind, detail: impl Into<String>) -> Self {
        Self { failure: Some(kind), ..Self::new(Status::Fails, detail) }
    }
}

pub struct Judge<'a> {
    project: &'a Project,
    replayer: Replayer<'a>,
    worker: Worker,
}

impl<'a> Judge<'a> {
    pub fn new(project: &'a Project) -> Self {
        Self { project, replayer: Replayer::new(project), worker: Worker::default() }
    }

    pub fn judge(&mut self, all: &[Obligation], witness: &Witness) -> Judgement {
        match all.iter().find(|obligation| obligation.id == witness.obligation) {
            Some(obligation) => self
                .run(obligation, witness)
                .unwrap_or_else(|error| Judgement::new(Status::Unknown, format!("{error:#}"))),
            None => {
                Judgement::new(Status::Stale, "its harness is gone, or needs --tests or a feature")
            }
        }
    }

    fn run(&mut self, obligation: &Obligation, witness: &Witness) -> Result<Judgement> {
        if let Some(refusal) = obligation.refusal() {
            bail!(refusal);
        }
        let time = match witness.kind {
            Kind::UndefinedBehavior => NAMING_TIME,
            Kind::Hang => check::hang_time(obligation),
            _ => obligation.package.settings.timeout(),
        };
        let replay = self.replayer.run(obligation, &witness.draws, time)?;
        let mut judgement = self.weigh(obligation, witness, &replay)?;
        if judgement.place.is_none() && judgement.failure.is_some() {
            let stack = frames(obligation.target.replay_binary()?, &replay.run.stack);
            judgement.place = check::users_line(self.project, &stack);
        }
        Ok(Judgement { run: Some(replay.run), ..judgement })
    }

    fn weigh(
        &mut self,
        obligation: &Obligation,
        witness: &Witness,
        replay: &Replay,
    ) -> Result<Judgement> {
        let is_undefined = witness.kind == Kind::UndefinedBehavior;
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
        if witness.kind != Kind::Abort && replay.ran_out_of_memory(obligation) {
            return Ok(Judgement::new(Status::Unknown, OUT_OF_MEMORY));
        }
        let stray_write = replay.run.stray_write.clone().filter(|_| witness.kind == Kind::Contract);
        let should_panic = obligation.harness.should_panic;
        Ok(match (stray_write.or_else(|| replay.failure()), &replay.run.ending) {
            (Some(_), Ending::Panicked) if should_panic => Judgement::PASSES,
            (Some(failure), _) => Judgement {
                place: self.project.place_of(&failure),
                ..Judgement::fails(failure.kind, failure.message)
            },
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
                Some(failure) => Some(Judgement {
                    place: check::users_line(self.project, &failure.stack),
                    ..Judgement::fails(
                        Kind::UndefinedBehavior,
                        format!("{} (confirmed by the engine)", failure.message),
                    )
                }),
                None if report.conclusion() == Conclusion::Unknown => Some(Judgement::new(
                    Status::Unknown,
                    check::describe_gaps(&report, self.project, obligation, None),
                )),
                None => None,
            },
        )
    }
}
