//! A witness's run through the user's code.
//!
//! The workspace is built again with a step at each call, branch and assignment, and run natively.
//! How the run ends is known from the ordinary build, and the traced run must agree.

mod narrate;
mod print;
mod run;

use std::path::PathBuf;

use anyhow::Result;
use refute_harnessgen::trace::Instrumented;
use refute_witnesses::{Kind, Witness};
use serde::Serialize;

use crate::build::Build;
use crate::cli::{CargoArguments, DisplayArguments};
use crate::commands::{Judge, Judgement, Status};
use crate::obligation::Obligation;
use crate::own_code;
use crate::project::Project;
use crate::worker::Worker;

/// Enough to take a function through each level of detail, and to compile without it.
const MOST_BUILDS: usize = 4;

#[derive(Clone, Debug, Serialize)]
pub struct Trace {
    pub steps: Vec<Step>,
    /// What a reader should know of how far to trust it.
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Step {
    /// How many calls it is within.
    pub depth: u32,
    pub kind: StepKind,
    /// From the workspace's root. Steps that are left out have no place, and an end may have none.
    pub file: Option<PathBuf>,
    pub line: Option<u32>,
    /// It may hold any character.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum StepKind {
    Call,
    Return,
    Branch,
    Value,
    /// Stands for the steps that are left out.
    Omitted,
    Failure,
    /// The last step of a run that does not fail.
    End,
}

/// A trace for each witness, or why it has none. The caller must hold no build.
pub fn record(
    project: &Project,
    cargo: &CargoArguments,
    display: DisplayArguments,
    witnesses: &[&Witness],
) -> Result<Vec<Result<Trace, String>>> {
    if witnesses.is_empty() {
        return Ok(Vec::new());
    }
    let build = Build::run(project, cargo, display)?;
    let (all, mut judge) = (Obligation::all(project, &build)?, Judge::new(project));
    let judgements = Vec::from_iter(witnesses.iter().map(|witness| judge.judge(&all, witness)));
    let judged = Vec::from_iter(witnesses.iter().copied().zip(&judgements));
    record_judged(project, cargo, display, build, &judged)
}

/// For witnesses that have been replayed in this ordinary build.
pub fn record_judged(
    project: &Project,
    cargo: &CargoArguments,
    display: DisplayArguments,
    ordinary: Build,
    judged: &[(&Witness, &Judgement)],
) -> Result<Vec<Result<Trace, String>>> {
    let mut trees = Vec::new();
    for target in &ordinary.targets {
        let is_wanted = |(witness, judgement): &(&Witness, &Judgement)| {
            judgement.status != Status::Stale
                && target.harnesses.iter().any(|harness| target.id(harness) == witness.obligation)
        };
        if judged.iter().any(is_wanted) {
            trees.extend(own_code::trees(project, target)?);
        }
    }
    drop(ordinary);
    let stale = || "the witness is stale".to_owned();
    if trees.is_empty() {
        return Ok(judged.iter().map(|_| Err(stale())).collect());
    }

    let (mut code, mut builds) = (Instrumented::new(&trees), 1);
    let build = loop {
        let build = Build::patched(project, cargo, display, &code.patches)?;
        let mut dropped = Vec::new();
        for target in &build.targets {
            for (patch, error) in target.dropped_patches()? {
                if display.verbose
                    && let Some(patch) = code.patches.get(patch)
                {
                    crate::console::status(
                        "Reducing",
                        &format!("the trace of {}: {error}", patch.file.display()),
                    );
                }
                dropped.push(patch);
            }
        }
        if dropped.is_empty() || builds == MOST_BUILDS {
            break build;
        }
        (code, builds) = (code.without(dropped.into_iter(), &trees), builds + 1);
    };

    let (all, mut worker) = (Obligation::all(project, &build)?, Worker::default());
    let length = if display.verbose { run::Length::LONG } else { run::Length::SHORT };
    let trace = |&(witness, judgement): &(&Witness, &Judgement)| {
        if judgement.status == Status::Stale {
            return Err(stale());
        }
        let obligation = all.iter().find(|obligation| obligation.id == witness.obligation);
        let obligation = obligation.ok_or("its harness does not compile with a trace")?;
        obligation.refusal().map_or(Ok(()), Err)?;
        let is_undefined = judgement.failure == Some(Kind::UndefinedBehavior);
        let stop =
            is_undefined.then(|| run::steps_before_undefined(&mut worker, obligation, witness));
        let runner =
            run::Runner { project, obligation, witness, judgement, length, stop: stop.flatten() };
        let recording = runner.record().map_err(|error| format!("{error:#}"))?;
        Ok(narrate::trace(project, &code, &recording, judgement))
    };
    Ok(judged.iter().map(trace).collect())
}
