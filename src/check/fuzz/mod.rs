//! The fuzz engine's part in deciding one obligation. It offers candidates, and proves nothing.

mod build;
mod session;
mod yielding;

use std::time::{Duration, Instant};

use refute_engine::Draw;
use refute_witnesses::{Attempt, Effort, Symptom, shrink};

pub use build::{Builder, is_built};

use super::confirm::{Confirmer, SHRINKING_TIME};
use session::{Coverage, Notice, Session};

/// How many inputs it tries when the obligation already has an answer.
const STINT_RUNS: u64 = 200_000;
/// Code that corrupts memory can bring the fuzzer down with it.
const MOST_RESTARTS: u64 = 8;

enum Stage {
    NotStarted,
    Building(Instant),
    Running(Session),
    /// With the reason, if it could not go on.
    Over(Option<String>),
}

pub struct Fuzzing<'b, 'a> {
    builder: &'b Builder<'a>,
    stage: Stage,
    most_runs: u64,
    restarts: u64,
    /// Of the processes that have ended, and of the current one.
    earlier: Coverage,
    current: Coverage,
    waited: Duration,
    /// The input that has run for longest without ending.
    pub slowest: Option<Vec<Draw>>,
}

impl<'b, 'a> Fuzzing<'b, 'a> {
    pub fn new(builder: &'b Builder<'a>) -> Self {
        Self {
            builder,
            stage: Stage::NotStarted,
            most_runs: u64::MAX,
            restarts: 0,
            earlier: Coverage::default(),
            current: Coverage::default(),
            waited: Duration::ZERO,
            slowest: None,
        }
    }

    pub fn is_over(&self) -> bool {
        matches!(self.stage, Stage::Over(_))
    }

    /// How long it has waited for the compiler.
    pub fn compile_time(&self) -> Duration {
        match self.stage {
            Stage::Building(since) => self.waited + since.elapsed(),
            _ => self.waited,
        }
    }

    fn coverage(&self) -> Coverage {
        let (earlier, current) = (self.earlier, self.current);
        Coverage {
            runs: earlier.runs + current.runs,
            rejected: earlier.rejected + current.rejected,
            unfinished: earlier.unfinished + current.unfinished,
            edges: earlier.edges.max(current.edges),
        }
    }

    /// Ends the current process. The next goes on from its corpus.
    fn restart(&mut self) {
        (self.earlier, self.current) = (self.coverage(), Coverage::default());
        (self.stage, self.restarts) = (Stage::NotStarted, self.restarts + 1);
    }

    /// Makes it end after a fixed number of runs, those so far included.
    pub fn limit_to_a_stint(&mut self) {
        let is_limited = std::mem::replace(&mut self.most_runs, STINT_RUNS) == STINT_RUNS;
        if !is_limited && let Stage::Running(_) = self.stage {
            self.restart();
        }
    }

    /// Does whatever is due, and waits for at most `patience` if nothing is.
    pub fn advance(&mut self, confirmer: &mut Confirmer<'a, '_>, patience: Duration) {
        let session = match &mut self.stage {
            Stage::NotStarted | Stage::Building(_) => return self.start(confirmer, patience),
            Stage::Running(session) => session,
            Stage::Over(_) => return,
        };
        let mut notice = session.notice(patience);
        while let Some(Notice::Progress(coverage)) = notice {
            (self.current, notice) = (coverage, session.notice(Duration::ZERO));
        }
        match notice {
            None | Some(Notice::Progress(_)) => {}
            Some(Notice::Found(attempt)) if attempt.symptom == Symptom::Slow => {
                self.slowest = Some(attempt.draws);
                session.go_on(false);
            }
            Some(Notice::Found(attempt)) => {
                let is_settled = examine(attempt, session, confirmer);
                session.go_on(is_settled);
            }
            Some(Notice::Done) => self.stage = Stage::Over(None),
            Some(Notice::Lost) if self.restarts < MOST_RESTARTS => self.restart(),
            Some(Notice::Lost) => self.stage = Stage::Over(Some("its process kept dying".into())),
        }
    }

    fn start(&mut self, confirmer: &mut Confirmer<'a, '_>, patience: Duration) {
        let (project, obligation) = (confirmer.project, confirmer.obligation);
        let runs = self.most_runs.saturating_sub(self.earlier.runs);
        if let Some(effect) = &obligation.effect {
            self.stage = Stage::Over(Some(format!("{effect}, which needs --allow-effects")));
            return;
        } else if runs == 0 {
            self.stage = Stage::Over(None);
            return;
        } else if let Stage::NotStarted = self.stage {
            self.stage = Stage::Building(Instant::now());
        }
        let Some(built) = self.builder.program(obligation.target) else {
            return std::thread::sleep(patience);
        };
        let seed = obligation.package.settings.seed() ^ self.restarts << 56;
        let session =
            built.map_err(|error| format!("its build failed: {error}")).and_then(|program| {
                let session = Session::start(project, obligation, &program, seed, runs);
                session.map_err(|error| format!("it cannot be started: {error:#}"))
            });
        self.waited = self.compile_time();
        self.stage = session.map_or_else(|why| Stage::Over(Some(why)), Stage::Running);
    }

    /// Why it did not run its course, if it did not.
    pub fn problem(&self) -> Option<&str> {
        if let Stage::Over(problem) = &self.stage { problem.as_deref() } else { None }
    }

    /// What it covered, for the reason of an `unknown`.
    pub fn summary(&self) -> String {
        let Coverage { runs, rejected, unfinished, edges } = self.coverage();
        if let Some(problem) = self.problem().filter(|_| runs == 0) {
            return format!("it was not fuzzed: {problem}");
        }
        let shares = [(rejected, "ruled out by assumptions"), (unfinished, "cut short")];
        let shares = shares.iter().filter(|(count, _)| *count > 0);
        let shares: String =
            shares.map(|(count, what)| format!(", {count} of them {what}")).collect();
        let end = self.problem().map(|problem| format!(", until {problem}")).unwrap_or_default();
        format!("fuzzing found no failure on {edges} edges in {runs} runs{shares}{end}")
    }
}

/// Whether the failure needs no more attention. One that the replay binary does not show is dropped.
fn examine(found: Attempt, session: &mut Session, confirmer: &mut Confirmer) -> bool {
    if matches!(found.symptom, Symptom::Panic(_)) && confirmer.obligation.harness.should_panic {
        return confirmer.adopt_from_fuzzer(&found.draws, false);
    }
    let start = Instant::now();
    let mut attempt =
        |draws: &[Draw]| (start.elapsed() < SHRINKING_TIME).then(|| session.attempt(draws))?;
    let shrunk = shrink(found.clone(), Effort::Thorough, &mut attempt);
    // The builds differ, most of all in how deep a recursion their stacks take.
    confirmer.adopt_from_fuzzer(&shrunk, false)
        || shrunk != found.draws && confirmer.adopt_from_fuzzer(&found.draws, true)
}
