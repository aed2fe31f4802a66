//! Runs the fuzzer beside the symbolic engine and after it, and keeps their time.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use refute_engine::{Candidate, Observer};

use super::confirm::Confirmer;
use super::fuzz::{self, Builder, Fuzzing};
use crate::settings::Engine;
use crate::worker::Rival;

/// Most proofs are over by then, and so cause no instrumented build.
const HEAD_START: Duration = Duration::from_millis(600);
/// Once that build exists, the fuzzer costs little to start.
const SHORT_HEAD_START: Duration = Duration::from_millis(100);
/// The same two, when the fuzzer takes a core from nobody.
const HEAD_START_BESIDE: Duration = Duration::from_millis(200);
const SHORT_HEAD_START_BESIDE: Duration = Duration::from_millis(3);
/// How long the symbolic engine goes on after a documented panic.
const AFTER_DOCUMENTED_PANIC: Duration = Duration::from_secs(1);
const POLL_INTERVAL: Duration = Duration::from_millis(5);

/// Those that the run may use, and how many of them are deciding obligations.
pub struct Cores {
    all: usize,
    busy: AtomicUsize,
}

impl Cores {
    pub fn new(all: usize, busy: usize) -> Self {
        Self { all, busy: busy.into() }
    }

    pub fn release(&self) {
        self.busy.fetch_sub(1, Relaxed);
    }

    fn has_one_for_each_fuzzer(&self) -> bool {
        self.busy.load(Relaxed) * 2 <= self.all
    }
}

pub struct Race<'a, 'p, 'b> {
    pub confirmer: Confirmer<'a, 'p>,
    pub fuzzing: Fuzzing<'b, 'a>,
    start: Instant,
    linked_before: Duration,
    cores: &'b Cores,
    /// Whether the fuzzer's program was there at the start.
    was_built: bool,
}

impl<'a, 'p, 'b> Race<'a, 'p, 'b> {
    pub fn new(confirmer: Confirmer<'a, 'p>, builder: &'b Builder<'a>, cores: &'b Cores) -> Self {
        let was_built = fuzz::is_built(confirmer.obligation.target);
        let (start, linked_before) = (Instant::now(), confirmer.replayer.linking);
        Self { confirmer, fuzzing: Fuzzing::new(builder), start, linked_before, cores, was_built }
    }

    fn is_fuzzers_turn(&self) -> bool {
        let head_start = match (self.was_built, self.cores.has_one_for_each_fuzzer()) {
            (false, false) => HEAD_START,
            (true, false) => SHORT_HEAD_START,
            (false, true) => HEAD_START_BESIDE,
            (true, true) => SHORT_HEAD_START_BESIDE,
        };
        self.confirmer.obligation.package.settings.engine() == Engine::Auto
            && self.elapsed() >= head_start
    }

    /// The time so far, without linking the replay binary.
    pub fn elapsed(&self) -> Duration {
        self.start.elapsed().saturating_sub(self.confirmer.replayer.linking - self.linked_before)
    }

    /// The fuzzer's clock, which also stands still while its build is under way.
    pub fn fuzzers_time(&self) -> Duration {
        self.elapsed().saturating_sub(self.fuzzing.compile_time())
    }

    /// Lets the fuzzer run alone, until it ends or wins or time is up.
    pub fn finish_fuzzing(&mut self) {
        let limit = self.confirmer.obligation.package.settings.timeout();
        while !self.confirmer.ledger.is_settled() && !self.fuzzing.is_over() {
            if self.confirmer.ledger.documented_since.is_some() {
                self.fuzzing.limit_to_a_stint();
            }
            self.fuzzing.advance(&mut self.confirmer, POLL_INTERVAL);
            if self.fuzzers_time() >= limit {
                break;
            }
        }
    }
}

impl Observer for Race<'_, '_, '_> {
    fn confirm(&mut self, candidate: &Candidate) -> bool {
        self.confirmer.confirm(candidate)
    }

    fn deepening(&mut self, bound: u32) {
        self.confirmer.deepening(bound);
    }
}

impl Rival for Race<'_, '_, '_> {
    fn has_won(&mut self) -> bool {
        // The engine has just had a candidate confirmed, and is about to end with its report.
        if self.confirmer.ledger.is_settled() {
            return false;
        }
        if self.is_fuzzers_turn() {
            self.fuzzing.advance(&mut self.confirmer, Duration::ZERO);
        }
        let ledger = &self.confirmer.ledger;
        ledger.is_settled()
            || ledger.documented_since.is_some_and(|then| then.elapsed() > AFTER_DOCUMENTED_PANIC)
    }
}
