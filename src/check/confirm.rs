//! Turns the engines' candidates into findings, by running them.

use std::time::{Duration, Instant};

use refute_engine::{Candidate, Draw, FailureKind, Frame, Observer};
use refute_witnesses::{
    Attempt, Effort, Ending, Failure, Input, Kind, Place, Probe, Symptom, Witness, frames, shrink,
};

use super::ledger::{Entry, Ledger};
use super::outcome::{Call, Decided, Finding};
use crate::build::RUNTIME_SOURCE;
use crate::native::{OUT_OF_MEMORY, Replay, Replayer, is_out_of_memory};
use crate::obligation::Obligation;
use crate::project::Project;

/// A run with undefined behaviour only supplies the inputs' names, and might never end.
pub const NAMING_TIME: Duration = Duration::from_secs(3);
/// Shrinking counts attempts. This only keeps a very slow harness from holding up the run.
pub const SHRINKING_TIME: Duration = Duration::from_secs(3);

const MOST_NUDGES: usize = 64;

/// How long a native run must last to be a hang.
pub fn hang_time(obligation: &Obligation) -> Duration {
    obligation.package.settings.timeout().clamp(NAMING_TIME, Duration::from_secs(10))
}

pub fn hang(obligation: &Obligation) -> Failure {
    let message = format!("it did not end within {} s", hang_time(obligation).as_secs_f64());
    Failure { kind: Kind::Hang, message, place: None }
}

pub struct Confirmer<'a, 'p> {
    pub project: &'p Project,
    pub obligation: &'a Obligation<'a>,
    pub replayer: &'p mut Replayer<'a>,
    pub on_deepening: &'p dyn Fn(u32),
    /// Kept here, so that the findings outlive an engine that crashes later.
    pub ledger: Ledger<'a>,
    /// To whom the symbolic engine's candidates are credited.
    pub source: Decided,
    /// Why the latest of its candidates that was turned down was.
    pub doubt: Option<String>,
}

impl Observer for Confirmer<'_, '_> {
    fn confirm(&mut self, candidate: &Candidate) -> bool {
        match self.examine(candidate) {
            Ok(entry) => {
                self.ledger.add(entry);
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

impl<'a, 'p> Confirmer<'a, 'p> {
    pub fn new(
        project: &'p Project,
        obligation: &'a Obligation<'a>,
        replayer: &'p mut Replayer<'a>,
        on_deepening: &'p dyn Fn(u32),
    ) -> Self {
        let (ledger, source) = (Ledger::new(obligation), Decided::Symbolic);
        Self { project, obligation, replayer, on_deepening, ledger, source, doubt: None }
    }

    fn examine(&mut self, candidate: &Candidate) -> Result<Entry, String> {
        let (Candidate { kind, message, stack, draws }, source) = (candidate, self.source);
        let from_engine = |kind| Failure { kind, message: message.clone(), place: None };
        if *kind == FailureKind::UndefinedBehavior {
            let replay = self.replayer.run(self.obligation, draws, NAMING_TIME).ok();
            let replayed = replay.as_ref().is_some_and(|replay| replay.failure().is_some());
            let inputs = replay.map(|replay| replay.inputs).unwrap_or_default();
            let finding = self.finding(from_engine(Kind::UndefinedBehavior), inputs, draws, stack);
            return Ok(Entry { finding: Finding { replayed, ..finding }, source, origin: None });
        }
        let replay = self.run(draws)?;
        if *kind == FailureKind::Frame
            && let Some(finding) = self.stray_write(candidate)
        {
            return Ok(Entry { finding, source, origin: None });
        }
        // Code that calls the handler itself does abort.
        if *kind != FailureKind::Abort && replay.ran_out_of_memory(self.obligation) {
            return Err(OUT_OF_MEMORY.to_owned());
        }
        let failure =
            replay.failure().ok_or_else(|| format!("the native run {}", replay.ending()))?;
        let entry = self.entry(failure, replay, draws, stack, source);
        Ok(if source == Decided::Symbolic { self.shrunk(entry) } else { entry })
    }

    /// Whether a native run fails on the fuzzer's input.
    pub fn adopt_from_fuzzer(&mut self, draws: &[Draw], should_shrink: bool) -> bool {
        let replay = self.replayer.run(self.obligation, draws, hang_time(self.obligation)).ok();
        let Some(entry) = replay.and_then(|run| self.native_entry(run, draws, Decided::Fuzz))
        else {
            return false;
        };
        let entry = if should_shrink { self.shrunk(entry) } else { entry };
        self.ledger.add(entry);
        true
    }

    /// Notes how the run failed, if it did. It must have been given [`hang_time`].
    pub fn adopt(&mut self, replay: Replay, draws: &[Draw], source: Decided) {
        if let Some(entry) = self.native_entry(replay, draws, source) {
            self.ledger.add(entry);
        }
    }

    /// The same, on the simplest input that fails in that way.
    pub fn adopt_shrunk(&mut self, replay: Replay, draws: &[Draw], source: Decided) {
        if let Some(entry) = self.native_entry(replay, draws, source) {
            let entry = self.shrunk(entry);
            self.ledger.add(entry);
        }
    }

    fn native_entry(&self, replay: Replay, draws: &[Draw], source: Decided) -> Option<Entry> {
        let failure = match replay.run.ending {
            Ending::TimedOut => hang(self.obligation),
            _ => replay.failure()?,
        };
        let stack = frames(self.obligation.target.replay_binary().ok()?, &replay.run.stack);
        // Allocation is assumed to succeed.
        (!is_out_of_memory(&stack)).then(|| self.entry(failure, replay, draws, &stack, source))
    }

    fn entry(
        &self,
        failure: Failure,
        replay: Replay,
        draws: &[Draw],
        stack: &[Frame],
        source: Decided,
    ) -> Entry {
        let (origin, taken) = (failure.place.clone(), replay.run.draws_taken.min(draws.len()));
        let finding = self.finding(failure, replay.inputs, &draws[..taken], stack);
        Entry { finding, source, origin }
    }

    /// The same failure on a simpler input, if the replay binary can find one.
    fn shrunk(&mut self, entry: Entry) -> Entry {
        let witness = &entry.finding.witness;
        let is_worthwhile = self.obligation.effect.is_none()
            && witness.kind != Kind::Hang
            && witness.draws.iter().any(|draw| draw.bits != 0)
            && self.ledger.is_news(&entry);
        // The engines have made their own inputs small already.
        let effort = if entry.source == Decided::Replay { Effort::Thorough } else { Effort::Quick };
        let simpler =
            is_worthwhile.then(|| simpler(self.obligation, &witness.draws, effort)).flatten();
        let shrunk = simpler.and_then(|draws| {
            let replay = self.replayer.run(self.obligation, &draws, NAMING_TIME).ok()?;
            replay.failure()?;
            self.native_entry(replay, &draws, entry.source)
        });
        let is_same = |shrunk: &Entry| {
            let new = &shrunk.finding.witness;
            let mut known = self.ledger.entries.iter().map(|known| &known.finding.witness);
            // One assertion of an imported goal fails for its model or for the code.
            let kind = |of: &Witness| if of.kind == Kind::Model { Kind::Panic } else { of.kind };
            (kind(new), &new.location, &shrunk.origin)
                == (kind(witness), &witness.location, &entry.origin)
                && known.all(|known| known.draws != new.draws)
        };
        match shrunk.filter(is_same) {
            // The engine's call chain is the fuller, and tells its failures apart.
            Some(shrunk) if entry.source == Decided::Symbolic && self.ledger.keeps_going() => {
                Entry {
                    finding: Finding { calls: entry.finding.calls, ..shrunk.finding },
                    ..shrunk
                }
            }
            shrunk => shrunk.unwrap_or(entry),
        }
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
        let location = self
            .project
            .place_of(&failure)
            .or_else(|| users_line(self.project, stack))
            .or_else(|| self.project.own_place(&harness.file, harness.line, 1));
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

/// A simpler input on which it fails in the same place, if the replay binary can find one.
pub fn simpler(obligation: &Obligation, draws: &[Draw], effort: Effort) -> Option<Vec<Draw>> {
    simpler_by(obligation, draws, effort, |attempt| attempt.symptom)
}

/// The same, for a failure that only `diagnose` can see.
pub fn simpler_by(
    obligation: &Obligation,
    draws: &[Draw],
    effort: Effort,
    mut diagnose: impl FnMut(&Attempt) -> Symptom,
) -> Option<Vec<Draw>> {
    let start = Instant::now();
    let (binary, entry) = (obligation.replay_command().ok()?, obligation.harness.entry());
    let memory = obligation.package.settings.memory().as_u64();
    let mut probe = Probe::start(binary, &entry, memory).ok()?;
    let mut attempt = |draws: &[Draw]| {
        let run = (start.elapsed() < SHRINKING_TIME).then(|| probe.attempt(draws))??;
        Some(Attempt { symptom: diagnose(&run), ..run })
    };
    let fails = |run: &Attempt| !matches!(run.symptom, Symptom::Harmless | Symptom::Slow);
    let failing = attempt(draws).filter(fails)?;
    Some(shrink(failing, effort, &mut attempt)).filter(|shrunk| shrunk != draws)
}

/// The innermost place in the user's own code.
pub fn users_line(project: &Project, stack: &[Frame]) -> Option<Place> {
    stack
        .iter()
        .filter(|frame| frame.line > 0)
        .find_map(|frame| project.own_place(frame.file.as_ref(), frame.line, frame.column.max(1)))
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
        let Frame { file, line, column, .. } = frame;
        let own = project.own_place(file.as_ref(), *line, *column);
        Call {
            function: frame.function.clone(),
            location: own.unwrap_or(Place { file: file.into(), line: *line, column: *column }),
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
