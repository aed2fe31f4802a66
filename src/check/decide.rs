//! Decides one obligation, leaving aside the contracts that it relies on.

use std::time::Duration;

use refute_engine::{Goal, Request, Solvers};
use refute_witnesses::Kind;

use super::conclude::judge;
use super::confirm::{Confirmer, NAMING_TIME};
use super::describe::is_of_clause;
use super::fuzz::Builder;
use super::outcome::{Decided, Finding, Footing, Outcome, Verdict};
use super::race::{Cores, Race};
use super::saved::SavedWitnesses;
use crate::console;
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::settings::Engine;
use crate::worker::Worker;

/// What one thread decides obligations with.
pub struct Decider<'a, 'b> {
    pub project: &'a Project,
    pub solvers: &'a Solvers,
    pub worker: Worker,
    pub cores: &'b Cores,
    pub replayer: Replayer<'a>,
    pub builder: &'b Builder<'a>,
    pub saved: &'b SavedWitnesses,
}

/// With no solvers, as for a run on given draws.
pub fn request(obligation: &Obligation) -> Request {
    let (harness, settings) = (obligation.harness, &obligation.package.settings);
    Request {
        entry: harness.entry(),
        time_limit: settings.timeout(),
        memory_limit: settings.memory().as_u64(),
        unwind: settings.unwind(harness.unwind),
        sizes: settings.sizes(),
        keep_going: settings.keep_going(),
        expects_panic: harness.should_panic
            || obligation.documents_panics() && !settings.keep_going(),
        solvers: Solvers::default(),
        seed: settings.seed(),
        strategy: settings.strategy,
        draws: None,
        switches: obligation.switches.iter().map(|switch| switch.key()).collect(),
        goal: Goal::Failure,
    }
}

impl<'a> Decider<'a, '_> {
    /// What new runs show of these witnesses, with no search. None if a fault kept one from being run.
    pub fn try_again(
        &mut self,
        obligation: &'a Obligation<'a>,
        witnesses: &SavedWitnesses,
    ) -> Option<Vec<Finding>> {
        let mut confirmer = Confirmer::new(self.project, obligation, &mut self.replayer, &|_| ());
        let could_run = witnesses.try_again(&mut confirmer, &mut self.worker);
        could_run
            .then(|| confirmer.ledger.into_findings().map(|(found, _)| found).unwrap_or_default())
    }

    pub fn decide(
        &mut self,
        obligation: &'a Obligation<'a>,
        on_deepening: &dyn Fn(u32),
    ) -> Outcome {
        if let Some(outcome) = Outcome::without_running(obligation) {
            return outcome;
        }
        let confirmer = Confirmer::new(self.project, obligation, &mut self.replayer, on_deepening);
        let (mut race, engine) =
            (Race::new(confirmer, self.builder, self.cores), obligation.package.settings.engine());
        let has_tried_saved = self.saved.try_again(&mut race.confirmer, &mut self.worker);

        let sources = &obligation.target.sources;
        let request = Request { solvers: self.solvers.clone(), ..request(obligation) };
        let report = (engine != Engine::Fuzz && !race.confirmer.ledger.is_settled())
            .then(|| self.worker.race(sources, &request, &mut race).map_err(|e| format!("{e:#}")));
        let symbolic_time = race.elapsed();
        let mut outcome = judge(report.clone(), &mut race.confirmer);
        if engine != Engine::Symbolic && !race.confirmer.ledger.is_settled() {
            let had_panicked = race.confirmer.ledger.has_panicked;
            // The fuzzer could do no more with such a clause, and all else has been searched.
            let gaps = report.iter().flatten().flat_map(|report| &report.gaps);
            if gaps.clone().next().is_some() && gaps.clone().all(is_of_clause) {
                race.fuzzing.limit_to_a_stint();
            }
            fuzz_on(&mut race, outcome.verdict);
            if race.confirmer.ledger.has_panicked != had_panicked {
                outcome = judge(report, &mut race.confirmer);
            }
            if outcome.verdict == Verdict::Unknown {
                let reasons = outcome.reason.take().into_iter().chain([race.fuzzing.summary()]);
                outcome.reason = Some(reasons.collect::<Vec<_>>().join("; "));
            }
            if race.fuzzing.problem().is_some() && obligation.effect.is_none() {
                outcome.footing = Footing::Chance;
            } else if matches!(outcome.verdict, Verdict::Bounded | Verdict::Unknown) {
                // With more time, the fuzzer may find what it did not.
                outcome.footing = outcome.footing.max(Footing::Limits);
            }
        }
        if engine == Engine::Auto {
            look_for_undefined_behaviour(&mut race.confirmer, &mut self.worker);
        }

        if !has_tried_saved {
            outcome.footing = Footing::Chance;
        }

        let fuzzers_time = race.fuzzers_time();
        // Only what a run confirmed can refute, and nothing can outweigh it.
        if let Some((findings, source)) = race.confirmer.ledger.into_findings() {
            (outcome.verdict, outcome.reason) = (Verdict::Refuted, None);
            (outcome.findings, outcome.engine) = (findings, source);
            // Otherwise the search went on, and what it missed depends on how that ended.
            if !obligation.package.settings.keep_going() && !outcome.is_documented(obligation) {
                let hangs = outcome.findings.iter().any(|each| each.witness.kind == Kind::Hang);
                outcome.footing = if hangs { Footing::Limits } else { Footing::Code };
            }
        }
        // A native run may then depend on C libraries and files, which no key covers.
        if obligation.has_effect
            && obligation.effect.is_none()
            && outcome.verdict != Verdict::Proved
        {
            outcome.footing = Footing::Chance;
        }
        if outcome.verdict != Verdict::Unknown {
            outcome.suggestions.clear();
        }
        let is_fuzzers = outcome.engine == Decided::Fuzz;
        outcome.time = fuzzers_time.max(if is_fuzzers { Duration::ZERO } else { symbolic_time });
        outcome
    }
}

/// Gives the fuzzer whatever is left to it after the symbolic engine's verdict.
fn fuzz_on(race: &mut Race, verdict: Verdict) {
    let obligation = race.confirmer.obligation;
    match verdict {
        Verdict::Unknown => {}
        Verdict::Bounded => race.fuzzing.limit_to_a_stint(),
        _ => return,
    }
    race.finish_fuzzing();
    // A `bounded` does not say what fuzzing covered, so it would hide that the fuzzer broke down.
    if let Some(problem) = race.fuzzing.problem()
        && verdict == Verdict::Bounded
        && obligation.effect.is_none()
    {
        console::warning(&format!("{} was not fuzzed to the end: {problem}", obligation.name));
    }
    // A run that is merely long is a hang only by the clock, on which no other verdict depends.
    if let Some(draws) = race.fuzzing.slowest.take()
        && obligation.package.settings.engine() == Engine::Fuzz
        && !race.confirmer.ledger.is_settled()
    {
        race.confirmer.adopt_from_fuzzer(&draws, false);
    }
}

/// A crash that the fuzzer finds may be undefined behaviour, which only the engine can name.
fn look_for_undefined_behaviour(confirmer: &mut Confirmer, worker: &mut Worker) {
    let obligation = confirmer.obligation;
    let crashes = confirmer.ledger.entries.extract_if(.., |entry| {
        entry.source == Decided::Fuzz && entry.finding.witness.kind == Kind::Abort
    });
    for crash in Vec::from_iter(crashes) {
        let draws = crash.finding.witness.draws.clone();
        let request =
            Request { draws: Some(draws.clone()), time_limit: NAMING_TIME, ..request(obligation) };
        confirmer.source = Decided::Fuzz;
        let report = worker.check(&obligation.target.sources, &request, confirmer);
        if !report.is_ok_and(|report| !report.failures.is_empty()) {
            confirmer.ledger.add(crash);
        }
    }
}
