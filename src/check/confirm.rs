//! Turns the engine's candidates into findings, by running them.

use std::time::Duration;

use refute_engine::{Candidate, Draw, FailureKind, Frame, Observer};
use refute_witnesses::{Ending, Failure, Input, Kind, Place, Witness};

use super::outcome::{Call, Finding};
use crate::build::RUNTIME_SOURCE;
use crate::native::{Replay, Replayer};
use crate::obligation::Obligation;
use crate::project::Project;

/// A run with undefined behaviour only supplies the inputs' names, and might never end.
pub const NAMING_TIME: Duration = Duration::from_secs(3);

const MOST_NUDGES: usize = 64;

pub struct Confirmer<'a, 'p> {
    pub project: &'p Project,
    pub obligation: &'a Obligation<'a>,
    pub replayer: &'a mut Replayer<'p>,
    pub on_deepening: &'a dyn Fn(u32),
    /// Kept here, so that they outlive an engine that crashes later.
    pub findings: Vec<Finding>,
    /// Why the latest candidate that was turned down was.
    pub doubt: Option<String>,
}

impl Observer for Confirmer<'_, '_> {
    fn confirm(&mut self, candidate: &Candidate) -> bool {
        match self.examine(candidate) {
            Ok(finding) => {
                let place = |finding: &Finding| {
                    (finding.witness.kind, finding.witness.location.clone(), finding.route())
                };
                if self.findings.iter().all(|known| place(known) != place(&finding)) {
                    self.findings.push(finding);
                }
                true
            }
            Err(doubt) => {
                self.doubt = Some(doubt);
                false
            }
        }
    }

    fn deepening(&mut self, bound: u32) {
        (self.on_deepening)(bound);
    }
}

impl Confirmer<'_, '_> {
    fn examine(&mut self, candidate: &Candidate) -> Result<Finding, String> {
        let Candidate { kind, message, stack, draws } = candidate;
        let from_engine = |kind| Failure { kind, message: message.clone(), place: None };
        if *kind == FailureKind::UndefinedBehavior {
            let replay = self.replayer.run(self.obligation, draws, NAMING_TIME).ok();
            let replayed = replay.as_ref().is_some_and(|replay| replay.failure().is_some());
            let inputs = replay.map(|replay| replay.inputs).unwrap_or_default();
            return Ok(Finding {
                replayed,
                ..self.finding(from_engine(Kind::UndefinedBehavior), inputs, draws, stack)
            });
        }
        let replay = self.run(draws)?;
        if *kind == FailureKind::Frame
            && let Some(finding) = self.stray_write(candidate)
        {
            return Ok(finding);
        }
        let failure =
            replay.failure().ok_or_else(|| format!("the native run {}", replay.ending()))?;
        Ok(self.finding(
            failure,
            replay.inputs,
            &draws[..replay.run.draws_taken.min(draws.len())],
            stack,
        ))
    }

    /// A native run sees a write only if it changes a byte, and the solver's small values are often
    /// just what is written. So inputs that differ in one bit are tried as well.
    fn stray_write(&mut self, Candidate { stack, draws, .. }: &Candidate) -> Option<Finding> {
        let nudged = |index: usize| {
            let mut draws = draws.clone();
            draws[index].bits ^= 1;
            draws
        };
        let nearby = (0..draws.len().min(MOST_NUDGES)).map(nudged);
        [draws.clone()].into_iter().chain(nearby).find_map(|draws| {
            let Replay { run, inputs, .. } =
                self.replayer.run(self.obligation, &draws, NAMING_TIME).ok()?;
            // The engine knows the line of the write, where a native run knows only the function.
            let failure = Failure { place: None, ..run.stray_write? };
            Some(self.finding(failure, inputs, &draws, stack))
        })
    }

    /// The finding that a harness which should panic runs to its end on these draws.
    pub fn missing_panic(&mut self, draws: &[Draw]) -> Result<Finding, String> {
        let replay = self.run(draws)?;
        if replay.run.ending != Ending::Passed {
            return Err(format!("the engine found no panic, but a native run {}", replay.ending()));
        }
        let message = "no input makes it panic, though it is marked `should_panic`".to_owned();
        Ok(self.finding(
            Failure { kind: Kind::MissingPanic, message, place: None },
            replay.inputs,
            draws,
            &[],
        ))
    }

    fn run(&mut self, draws: &[Draw]) -> Result<Replay, String> {
        let time = self.obligation.package.settings.timeout().max(NAMING_TIME);
        self.replayer.run(self.obligation, draws, time).map_err(|error| format!("{error:#}"))
    }

    fn finding(
        &self,
        failure: Failure,
        inputs: Vec<Input>,
        draws: &[Draw],
        stack: &[Frame],
    ) -> Finding {
        let harness = self.obligation.harness;
        let own = |place: Place| Some(Place { file: self.project.own_file(&place.file)?, ..place });
        let at_harness = Place { file: harness.file.clone(), line: harness.line, column: 1 };
        let location = failure
            .place
            .and_then(own)
            .or_else(|| users_line(self.project, stack))
            .or_else(|| own(at_harness));
        let witness = Witness {
            obligation: self.obligation.id.clone(),
            kind: failure.kind,
            message: failure.message,
            location,
            inputs,
            draws: draws.to_vec(),
        };
        Finding { witness, path: None, replayed: true, calls: calls(self.project, stack) }
    }
}

/// The innermost place in the user's own code.
pub fn users_line(project: &Project, stack: &[Frame]) -> Option<Place> {
    stack.iter().filter(|frame| frame.line > 0).find_map(|frame| {
        Some(Place {
            file: project.own_file(frame.file.as_ref())?,
            line: frame.line,
            column: frame.column.max(1),
        })
    })
}

/// The stack without the machinery of panics, closures and the runtime.
fn calls(project: &Project, stack: &[Frame]) -> Vec<Call> {
    let is_machinery = |frame: &Frame| {
        let files = ["/src/panicking.rs", "/src/panic.rs", "/src/ops/function.rs"];
        frame.file.starts_with(RUNTIME_SOURCE)
            || frame.line == 0
            || frame.function.contains("__refute_")
            || frame.function.starts_with("refute_harness.")
            || frame.file.contains("/library/")
                && files.iter().any(|file| frame.file.ends_with(file))
    };
    let call = |frame: &Frame| {
        let file =
            project.own_file(frame.file.as_ref()).unwrap_or_else(|| frame.file.clone().into());
        Call {
            function: frame.function.clone(),
            location: Place { file, line: frame.line, column: frame.column },
        }
    };
    let mut calls: Vec<Call> = Vec::new();
    let mut is_in_contract = false;
    for frame in stack {
        if is_machinery(frame) {
            is_in_contract |= frame.function.contains("kani::contracts::");
            continue;
        }
        // A contract makes its function's body a closure, which the user did not write.
        let is_body_of = |inner: &&mut Call| {
            inner
                .function
                .strip_prefix(&frame.function)
                .is_some_and(|rest| rest.starts_with("::{closure"))
        };
        match calls.last_mut().filter(is_body_of) {
            Some(body) if is_in_contract => body.function.clone_from(&frame.function),
            _ => calls.push(call(frame)),
        }
        is_in_contract = false;
    }
    calls
}
