//! The words for what a search left out.

use std::time::Duration;

use refute_engine::{Bound, Frame, Gap, Report};

use super::confirm::users_line;
use crate::obligation::Obligation;
use crate::project::Project;

const LOOP: &str = "a loop or recursion";
const CUT: &str = " was cut off after ";

/// Whether it is that a clause has no value on some input. `runtime/kani/spec/clause.rs` says which.
pub(super) fn is_of_clause(gap: &Gap) -> bool {
    matches!(gap, Gap::Unsupported { what, .. } if what.starts_with("the clause at "))
}

fn at(project: &Project, stack: &[Frame]) -> String {
    users_line(project, stack).map(|place| format!(" at {place}")).unwrap_or_default()
}

pub(super) fn describe_bound(project: &Project, bound: &Bound) -> String {
    match bound {
        Bound::Unwind { limit, stack } => {
            format!("{LOOP}{}{CUT}{limit} rounds", at(project, stack))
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

/// The words for a loop's bound without the loop's place. None for those of any other bound.
pub fn unplaced_loop_bound(statement: &str) -> Option<String> {
    let (_place, rounds) = statement.strip_prefix(LOOP)?.rsplit_once(CUT)?;
    Some(format!("{LOOP}{CUT}{rounds}"))
}
