//! Decides one obligation, leaving aside the contracts that it relies on.

use std::time::Duration;

use refute_engine::{Bound, Conclusion, CoverStatus, Frame, Gap, Goal, Report, Request, Solvers};
use refute_harnessgen::BindingKind;
use refute_witnesses::Kind;

use super::confirm::{Confirmer, NAMING_TIME, users_line};
use super::fuzz::Builder;
use super::ledger::Ledger;
use super::outcome::{ContractUse, Cover, Decided, Outcome, Verdict};
use super::race::{Cores, Race};
use super::saved::SavedWitnesses;
use super::{Stats, advice};
use crate::assumptions::{of_bound, of_premise};
use crate::console;
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::settings::Engine;
use crate::worker::Worker;

/// The runtime's own covers start with these. See `announce` in `runtime/kani/contracts.rs`.
const CHECKED: char = '\u{1}';
const REPLACED: char = '\u{2}';

pub fn is_runtimes(cover: &refute_engine::Cover) -> bool {
    cover.label.starts_with([CHECKED, REPLACED])
}

/// Whether it is that a clause has no value on some input. `runtime/kani/spec/clause.rs` says which.
pub(super) fn is_of_clause(gap: &Gap) -> bool {
    matches!(gap, Gap::Unsupported { what, .. } if what.starts_with("the clause at "))
}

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
    pub fn decide(
        &mut self,
        obligation: &'a Obligation<'a>,
        on_deepening: &dyn Fn(u32),
    ) -> Outcome {
        if let Some(outcome) = Outcome::without_running(obligation) {
            return outcome;
        }
        let confirmer = Confirmer {
            project: self.project,
            obligation,
            replayer: &mut self.replayer,
            on_deepening,
            ledger: Ledger::new(obligation),
            source: Decided::Symbolic,
            doubt: None,
        };
        let (mut race, engine) =
            (Race::new(confirmer, self.builder, self.cores), obligation.package.settings.engine());
        self.saved.try_again(&mut race.confirmer, &mut self.worker);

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
        }
        if engine == Engine::Auto {
            look_for_undefined_behaviour(&mut race.confirmer, &mut self.worker);
        }

        let fuzzers_time = race.fuzzers_time();
        // Only what a run confirmed can refute, and nothing can outweigh it.
        if let Some((findings, source)) = race.confirmer.ledger.into_findings() {
            (outcome.verdict, outcome.reason) = (Verdict::Refuted, None);
            (outcome.findings, outcome.engine) = (findings, source);
        }
        if outcome.verdict != Verdict::Unknown {
            outcome.suggestions.clear();
        }
        let is_fuzzers = outcome.engine == Decided::Fuzz;
        outcome.time = fuzzers_time.max(if is_fuzzers { Duration::ZERO } else { symbolic_time });
        outcome
    }
}

/// The outcome if no failure was confirmed. There is no report unless the symbolic engine ran.
fn judge(report: Option<Result<Report, String>>, confirmer: &mut Confirmer) -> Outcome {
    let obligation = confirmer.obligation;
    let mut outcome = match report {
        Some(Ok(report)) => conclude(report, confirmer),
        Some(Err(error)) => Outcome::unknown(error),
        None => {
            let reason = confirmer.ledger.has_panicked.then(|| "it panics, as it should".into());
            Outcome { engine: Decided::Fuzz, reason, ..Outcome::unknown(String::new()) }
        }
    };
    require_contract(obligation, &mut outcome);
    outcome.qualify(obligation);
    outcome
}

/// A `proof_for_contract` harness must call its function.
pub(super) fn require_contract(obligation: &Obligation, outcome: &mut Outcome) {
    let mut proofs = obligation.harness.bindings.iter().filter(|b| b.kind == BindingKind::ProofForContract);
    if let Some(proof) = proofs.next().filter(|_| outcome.contracts.checked.is_empty()) {
        let reason = format!("no contract was checked: `{}` has none, or is never called", proof.target);
        outcome.weaken(Verdict::Unknown, reason);
    }
}

/// Tells the runtime's own covers from the user's.
pub(super) fn contracts_and_covers(all: Vec<refute_engine::Cover>) -> (ContractUse, Vec<Cover>) {
    let (marks, covers): (Vec<_>, Vec<_>) = all.into_iter().partition(is_runtimes);
    let marked = |mark: char, counts: fn(CoverStatus) -> bool| {
        let counted = marks.iter().filter(|cover| counts(cover.status));
        counted.filter_map(|cover| cover.label.strip_prefix(mark).map(str::to_owned)).collect()
    };
    let contracts = ContractUse {
        checked: marked(CHECKED, |status| status == CoverStatus::Met),
        replaced: marked(REPLACED, |status| status != CoverStatus::Unmet),
    };
    (contracts, covers.into_iter().map(Into::into).collect())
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

fn conclude(mut report: Report, confirmer: &mut Confirmer) -> Outcome {
    let (project, obligation) = (confirmer.project, confirmer.obligation);
    let should_panic = obligation.harness.should_panic;
    // What is left of the verdict then says whether the search was complete.
    let has_panicked = confirmer.ledger.has_panicked || !confirmer.ledger.entries.is_empty();
    let bounds = join(report.bounds.iter().map(|bound| describe_bound(project, bound)));
    let mut findings = Vec::new();
    if has_panicked {
        report.failures.clear();
    }
    let (verdict, reason) = match (report.conclusion(), &report.passing) {
        (Conclusion::Fails, _) => {
            (Verdict::Unknown, "the engine reports a failure that was not run".to_owned())
        }
        (Conclusion::Unknown, _) => (
            Verdict::Unknown,
            describe_gaps(&report, project, obligation, confirmer.doubt.as_deref()),
        ),
        (Conclusion::Bounded, _) if should_panic && !has_panicked => {
            (Verdict::Unknown, format!("no panic was found, but {bounds}"))
        }
        (Conclusion::Bounded, _) => (Verdict::Bounded, bounds),
        (Conclusion::Holds | Conclusion::Vacuous, _) if has_panicked => {
            (Verdict::Proved, String::new())
        }
        (Conclusion::Vacuous, _) => {
            (Verdict::Vacuous, "no input satisfies the assumptions".to_owned())
        }
        (Conclusion::Holds, Some(draws)) if should_panic => match confirmer.missing_panic(draws) {
            Ok(finding) => {
                findings.push(finding);
                (Verdict::Refuted, String::new())
            }
            Err(doubt) => (Verdict::Unknown, doubt),
        },
        (Conclusion::Holds, _) => (Verdict::Proved, String::new()),
    };

    let stats = Stats::new(project, &report.spots);
    let suggestions = advice::suggestions(&report, &stats, obligation);
    let premises = report.premises.iter().map(|&premise| of_premise(premise, &obligation.location));
    let choices = report
        .bounds
        .iter()
        .map(|bound| of_bound(describe_bound(project, bound), &obligation.location));
    let (contracts, covers) = contracts_and_covers(report.covers);
    Outcome {
        verdict,
        suggestions,
        stats: (!report.spots.is_empty()).then_some(stats),
        reason: Some(reason).filter(|reason| !reason.is_empty()),
        time: Default::default(),
        findings,
        engine: Decided::Symbolic,
        assumptions: premises.chain(choices).collect(),
        covers,
        contracts,
        proof: None,
    }
}

fn at(project: &Project, stack: &[Frame]) -> String {
    users_line(project, stack).map(|place| format!(" at {place}")).unwrap_or_default()
}

pub(super) fn describe_bound(project: &Project, bound: &Bound) -> String {
    match bound {
        Bound::Unwind { limit, stack } => {
            format!("a loop or recursion{} was cut off after {limit} rounds", at(project, stack))
        }
        Bound::Choice(choice) => choice.clone(),
        Bound::Hashes { may_fail_under_others } => {
            let doubt = if *may_fail_under_others { ", and another may fail" } else { "" };
            format!("only one seed was tried for the standard hasher{doubt}")
        }
        Bound::MaybeVacuous => {
            "no input is known to meet the assumptions under a real hash".to_owned()
        }
    }
}

/// `doubt` says why the latest unconfirmed candidate was turned down.
pub fn describe_gaps(
    report: &Report,
    project: &Project,
    obligation: &Obligation,
    doubt: Option<&str>,
) -> String {
    describe_gaps_after(obligation.package.settings.timeout(), report, project, obligation, doubt)
}

/// For a search that had this time limit.
pub fn describe_gaps_after(
    time_limit: Duration,
    report: &Report,
    project: &Project,
    obligation: &Obligation,
    doubt: Option<&str>,
) -> String {
    let settings = &obligation.package.settings;
    let describe = |gap: &Gap| match gap {
        Gap::Time => {
            format!(
                "the time limit of {} s was reached{}",
                time_limit.as_millis() as f64 / 1e3,
                at(project, &report.busy_at)
            )
        }
        Gap::Memory => format!("the memory limit of {} was reached", settings.memory()),
        Gap::Unsupported { what, .. } if is_of_clause(gap) => what.clone(),
        Gap::Unsupported { what, stack } => format!("not supported: {what}{}", at(project, stack)),
        Gap::Solver(problem) => problem.clone(),
        Gap::Unconfirmed(candidate) => format!(
            "a possible failure{} ({}) was not confirmed{}",
            at(project, &candidate.stack),
            candidate.message,
            doubt.map(|doubt| format!(": {doubt}")).unwrap_or_default(),
        ),
    };
    let depth =
        report.deepest_bound.map(|bound| format!("; it holds up to a loop bound of {bound}"));
    join(report.gaps.iter().map(describe)) + &depth.unwrap_or_default()
}

/// The first few distinct reasons.
pub(super) fn join(reasons: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 3;
    let mut seen = std::collections::HashSet::new();
    let mut reasons: Vec<_> = reasons.filter(|reason| seen.insert(reason.clone())).collect();
    if reasons.len() > SHOWN {
        let more = format!("and {} more", reasons.len() - SHOWN);
        reasons.splice(SHOWN.., [more]);
    }
    reasons.join("; ")
}
