//! Runs a witness before the debugger does, to learn how it fails today.

use std::fmt;

use anyhow::{Context, Result};
use refute_engine::{Candidate, Conclusion, Credulous, FailureKind, Frame, Goal, Report, Request};
use refute_harnessgen::Subject;
use refute_witnesses::{Ending, Kind, Witness, frames};

use super::Arguments;
use crate::build::Build;
use crate::check::{self, NAMING_TIME};
use crate::native::{Replay, Replayer};
use crate::obligation::Obligation;
use crate::project::Project;
use crate::worker::Worker;

/// The function that fails an obligation for what it returns.
const JUDGE_OF_RESULTS: &str = "kani::internal::finish";

pub struct Case<'a> {
    pub obligation: &'a Obligation<'a>,
    pub witness: &'a Witness,
    pub failure: Failure,
    /// Where it fails, innermost first.
    pub stack: Vec<Frame>,
    /// The engine's run, if one was needed.
    pub report: Option<Report>,
}

pub enum Failure {
    /// `earlier` counts the panics before it.
    Panic {
        panic: refute_witnesses::Failure,
        earlier: u64,
    },
    /// A signal or an exit, as described.
    Death {
        how: String,
        overflows: bool,
    },
    Hang,
    /// Undefined behaviour or a stray write, whose line only the engine sees.
    Hidden(String),
    /// The obligation runs to its end, and fails in this way by that.
    Return(&'static str),
    None,
}

/// Completes a sentence about the witness's file.
pub enum Unusable {
    Stale(String),
    Undecided(String),
}

impl fmt::Display for Unusable {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Stale(why) => write!(f, "is stale: {why}"),
            Self::Undecided(why) => write!(f, "cannot be replayed: {why}"),
        }
    }
}

impl<'a> Case<'a> {
    pub fn examine(
        arguments: &Arguments,
        project: &'a Project,
        all: &'a [Obligation<'a>],
        witness: &'a Witness,
    ) -> Result<Result<Self, Unusable>> {
        let Some(obligation) = all.iter().find(|each| each.id == witness.obligation) else {
            let why = "its harness is gone, or needs --tests or a feature";
            return Ok(Err(Unusable::Stale(why.to_owned())));
        };
        if let Some(refusal) = obligation.refusal() {
            return Ok(Err(Unusable::Undecided(refusal)));
        }
        let time = match witness.kind {
            Kind::UndefinedBehavior | Kind::Hang => NAMING_TIME,
            _ => obligation.package.settings.timeout(),
        };
        let replay = Replayer::new(project).run(obligation, &witness.draws, time)?;
        let ending = format!("the native run {}", replay.ending());
        let mismatch = matches!(replay.run.ending, Ending::Mismatch { .. }).then(|| ending.clone());
        if let Some(why) = replay.staleness(witness, obligation).or(mismatch) {
            return Ok(Err(Unusable::Stale(why)));
        }

        let hidden = match witness.kind {
            Kind::UndefinedBehavior => Some(FailureKind::UndefinedBehavior),
            Kind::Contract if replay.run.stray_write.is_some() => Some(FailureKind::Frame),
            _ => None,
        };
        let report = hidden.map(|_| run_in_engine(arguments, witness)).transpose()?;
        if let Some((kind, seen)) = hidden.zip(report.as_ref()) {
            let found = seen.failures.iter().find(|failure| failure.kind == kind).cloned();
            if let Some(Candidate { message, stack, .. }) = found {
                let failure = Failure::Hidden(message);
                return Ok(Ok(Self { obligation, witness, failure, stack, report }));
            }
            if seen.conclusion() == Conclusion::Unknown {
                let why = check::describe_gaps(seen, project, obligation, None);
                return Ok(Err(Unusable::Undecided(why)));
            }
        }

        let stack = frames(obligation.target.replay_binary()?, &replay.run.stack);
        let failure = match replay.run.ending {
            Ending::Exhausted => return Ok(Err(Unusable::Stale(ending))),
            Ending::Unsupported(_) => return Ok(Err(Unusable::Undecided(ending))),
            _ => Failure::seen(&replay, &stack, obligation, witness),
        };
        let is_written = obligation.recipe.is_none_or(|it| it.subject == Subject::Obligation);
        let is_at_end = failure.is_postcondition() || matches!(failure, Failure::Return(_));
        let report = match report {
            None if !obligation.target.has_llvm => None,
            None if is_at_end || arguments.at_entry && is_written => {
                Some(run_in_engine(arguments, witness)?)
            }
            report => report,
        };
        Ok(Ok(Self { obligation, witness, failure, stack, report }))
    }
}

impl Failure {
    pub fn is_postcondition(&self) -> bool {
        matches!(self, Self::Panic { panic, .. }
            if panic.kind == Kind::Contract && panic.message.starts_with("the postcondition"))
    }

    fn seen(replay: &Replay, stack: &[Frame], obligation: &Obligation, witness: &Witness) -> Self {
        let (run, should_panic) = (&replay.run, obligation.harness.should_panic);
        let is_for_result = stack.iter().any(|frame| frame.function.starts_with(JUDGE_OF_RESULTS));
        match (&run.ending, run.panic.clone()) {
            (Ending::Panicked, _) if should_panic => Self::None,
            (Ending::Panicked, _) if is_for_result => {
                Self::Return("returns an error, `None` or `false`")
            }
            (Ending::Panicked | Ending::Died(_), Some(panic)) => {
                Self::Panic { panic, earlier: run.earlier_panics }
            }
            (Ending::Panicked, None) => Self::Return("unwinds without calling the panic hook"),
            (Ending::Died(how), None) => Self::Death { how: how.clone(), overflows: run.is_deep() },
            (Ending::TimedOut, _) => Self::Hang,
            (Ending::Passed, _) if should_panic && witness.kind == Kind::MissingPanic => {
                Self::Return("returns, though it should panic")
            }
            _ => Self::None,
        }
    }
}

/// This takes the ordinary build, as the other's bitcode hides some undefined behaviour.
fn run_in_engine(arguments: &Arguments, witness: &Witness) -> Result<Report> {
    let saved = arguments.saved()?;
    let build = Build::run(&saved.project, &saved.cargo, arguments.display)?;
    let all = Obligation::all(&saved.project, &build)?;
    let obligation = all.iter().find(|each| each.id == witness.obligation);
    let obligation = obligation.context("the workspace has changed while cargo refute ran")?;
    let usual = check::request(obligation);
    let request = Request {
        draws: Some(witness.draws.clone()),
        goal: Goal::Visits,
        keep_going: false,
        time_limit: if witness.kind == Kind::Hang { NAMING_TIME } else { usual.time_limit },
        ..usual
    };
    Worker::default().check(&obligation.target.sources, &request, &mut Credulous)
}
