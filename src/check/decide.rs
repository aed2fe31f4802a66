//! Decides one obligation, leaving aside the contracts that it relies on.

use std::path::Path;
use std::time::Instant;

use refute_engine::{Bound, Conclusion, CoverStatus, Frame, Gap, Report, Request};
use refute_harnessgen::BindingKind;
use refute_witnesses::Kind;

use super::confirm::{Confirmer, users_line};
use super::outcome::{ContractUse, Decided, Outcome, Verdict};
use crate::assumptions::of_premise;
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::worker::Worker;

/// The runtime's own covers start with these. See `announce` in `runtime/kani/contracts.rs`.
const CHECKED: char = '\u{1}';
const REPLACED: char = '\u{2}';

/// What one thread decides obligations with.
pub struct Decider<'a> {
    pub project: &'a Project,
    pub z3: Option<&'a Path>,
    pub worker: Worker<'a>,
    pub replayer: Replayer<'a>,
}

pub fn request(obligation: &Obligation, z3: Option<&Path>) -> Request {
    let (harness, settings) = (obligation.harness, &obligation.package.settings);
    Request {
        entry: harness.entry(),
        time_limit: settings.timeout(),
        memory_limit: settings.memory().as_u64(),
        unwind: settings.unwind(harness.unwind),
        sizes: settings.sizes(),
        keep_going: settings.keep_going(),
        expects_panic: harness.should_panic,
        z3: z3.map(Path::to_owned),
        seed: settings.seed(),
        draws: None,
    }
}

impl Decider<'_> {
    pub fn decide(&mut self, obligation: &Obligation, on_deepening: &dyn Fn(u32)) -> Outcome {
        if let Some(outcome) = Outcome::without_running(obligation) {
            return outcome;
        }
        let (start, linked_before) = (Instant::now(), self.replayer.linking);
        let mut confirmer = Confirmer {
            project: self.project,
            obligation,
            replayer: &mut self.replayer,
            on_deepening,
            findings: Vec::new(),
            doubt: None,
        };
        let report = self.worker.check(
            &obligation.target.sources,
            &request(obligation, self.z3),
            &mut confirmer,
        );

        let is_expected =
            |kind| obligation.harness.should_panic && matches!(kind, Kind::Panic | Kind::Contract);
        let (expected, findings) =
            confirmer.findings.drain(..).partition::<Vec<_>, _>(|f| is_expected(f.witness.kind));
        let mut outcome = match report {
            Ok(report) => conclude(report, !expected.is_empty(), &mut confirmer),
            Err(error) => Outcome::unknown(format!("{error:#}")),
        };
        // Only what a run confirmed can refute, and nothing can outweigh it.
        if !findings.is_empty() {
            (outcome.verdict, outcome.reason, outcome.findings) =
                (Verdict::Refuted, None, findings);
        }
        let mut proofs =
            obligation.harness.bindings.iter().filter(|b| b.kind == BindingKind::ProofForContract);
        if let Some(proof) = proofs.next().filter(|_| outcome.contracts.checked.is_empty()) {
            let reason =
                format!("no contract was checked: `{}` has none, or is never called", proof.target);
            outcome.weaken(Verdict::Unknown, reason);
        }
        outcome.qualify(obligation);
        outcome.time = start.elapsed().saturating_sub(self.replayer.linking - linked_before);
        outcome
    }
}

/// The outcome if no unexpected failure was confirmed.
fn conclude(mut report: Report, has_panicked: bool, confirmer: &mut Confirmer) -> Outcome {
    let (project, obligation) = (confirmer.project, confirmer.obligation);
    let should_panic = obligation.harness.should_panic;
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

    let (marks, covers): (Vec<_>, _) =
        report.covers.into_iter().partition(|c| c.label.starts_with([CHECKED, REPLACED]));
    let marked = |mark: char, counts: fn(CoverStatus) -> bool| {
        let counted = marks.iter().filter(|cover| counts(cover.status));
        counted.filter_map(|cover| cover.label.strip_prefix(mark).map(str::to_owned)).collect()
    };
    let contracts = ContractUse {
        checked: marked(CHECKED, |status| status == CoverStatus::Met),
        replaced: marked(REPLACED, |status| status != CoverStatus::Unmet),
    };
    Outcome {
        verdict,
        reason: Some(reason).filter(|reason| !reason.is_empty()),
        time: Default::default(),
        findings,
        engine: Decided::Symbolic,
        assumptions: report
            .premises
            .iter()
            .map(|&premise| of_premise(premise, &obligation.location))
            .collect(),
        covers: covers.into_iter().map(Into::into).collect(),
        contracts,
    }
}

fn at(project: &Project, stack: &[Frame]) -> String {
    users_line(project, stack).map(|place| format!(" at {place}")).unwrap_or_default()
}

fn describe_bound(project: &Project, bound: &Bound) -> String {
    match bound {
        Bound::Unwind { limit, stack } => {
            format!("a loop or recursion{} was cut off after {limit} rounds", at(project, stack))
        }
        Bound::Choice(choice) => choice.clone(),
    }
}

/// `doubt` says why the latest unconfirmed candidate was turned down.
pub fn describe_gaps(
    report: &Report,
    project: &Project,
    obligation: &Obligation,
    doubt: Option<&str>,
) -> String {
    let settings = &obligation.package.settings;
    let describe = |gap: &Gap| match gap {
        Gap::Time => {
            format!("the time limit of {} s was reached", settings.timeout().as_secs_f64())
        }
        Gap::Memory => format!("the memory limit of {} was reached", settings.memory()),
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
fn join(reasons: impl Iterator<Item = String>) -> String {
    const SHOWN: usize = 3;
    let mut seen = std::collections::HashSet::new();
    let mut reasons: Vec<_> = reasons.filter(|reason| seen.insert(reason.clone())).collect();
    if reasons.len() > SHOWN {
        let more = format!("and {} more", reasons.len() - SHOWN);
        reasons.splice(SHOWN.., [more]);
    }
    reasons.join("; ")
}
