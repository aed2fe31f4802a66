//! From the symbolic engine's report to an outcome.

use std::path::Path;

use refute_engine::{Bound, Conclusion, CoverStatus, Frame, Gap, Report};
use refute_harnessgen::BindingKind;
use refute_witnesses::Place;

use super::confirm::{Confirmer, users_line};
use super::describe::{describe_bound, describe_gaps, join};
use super::outcome::{ContractUse, Cover, Decided, Footing, Outcome, Verdict};
use super::{Stats, advice};
use crate::assumptions::{of_bound, of_premise};
use crate::obligation::Obligation;
use crate::project::Project;

/// The runtime's own covers start with these. See `announce` in `runtime/kani/contracts.rs`.
const CHECKED: char = '\u{1}';
const REPLACED: char = '\u{2}';

pub fn is_runtimes(cover: &refute_engine::Cover) -> bool {
    cover.label.starts_with([CHECKED, REPLACED])
}

/// The outcome if no failure was confirmed. There is no report unless the symbolic engine ran.
pub(super) fn judge(report: Option<Result<Report, String>>, confirmer: &mut Confirmer) -> Outcome {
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
    let mut proofs =
        obligation.harness.bindings.iter().filter(|b| b.kind == BindingKind::ProofForContract);
    if let Some(proof) = proofs.next().filter(|_| outcome.contracts.checked.is_empty()) {
        let reason =
            format!("no contract was checked: `{}` has none, or is never called", proof.target);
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
    let (footing, mentions) = (footing(&report), mentions(project, &report, &stats));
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
        footing,
        is_cached: false,
        mentions,
    }
}

fn footing(report: &Report) -> Footing {
    let has = |test: fn(&Gap) -> bool| report.gaps.iter().any(test);
    // Hashes get a second search only if there is time for one.
    let is_hurried = |bound: &Bound| matches!(bound, Bound::Hashes { .. } | Bound::MaybeVacuous);
    if has(|gap| matches!(gap, Gap::Solver(_) | Gap::Unconfirmed(_))) {
        Footing::Chance
    } else if has(|gap| matches!(gap, Gap::Time | Gap::Memory))
        || report.bounds.iter().any(is_hurried)
    {
        Footing::Limits
    } else {
        Footing::Code
    }
}

/// The frames by which its bounds, its gaps and the advice on them are described.
fn mentions(project: &Project, report: &Report, stats: &Stats) -> Vec<Frame> {
    let of_bounds = report.bounds.iter().filter_map(|bound| match bound {
        Bound::Unwind { stack, .. } => Some(stack),
        _ => None,
    });
    let of_gaps = report.gaps.iter().filter_map(|gap| match gap {
        Gap::Unsupported { stack, .. } => Some(stack),
        _ => None,
    });
    let is_own = |frame: &&Frame| users_line(project, std::slice::from_ref(frame)).is_some();
    let stacks = of_bounds.chain(of_gaps).chain([&report.busy_at]);
    let costliest = stats.places.first().filter(|_| !report.gaps.is_empty()).and_then(|cost| {
        let mut frames = report.spots.iter().flat_map(|spot| spot.loops.iter().chain(&spot.stack));
        let Place { file, line, .. } = &cost.place;
        frames.find(|frame| frame.line == *line && Path::new(&frame.file).ends_with(file))
    });
    stacks.filter_map(|stack| stack.iter().find(is_own)).chain(costliest).cloned().collect()
}
