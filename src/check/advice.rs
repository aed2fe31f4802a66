//! What to try when an obligation is `unknown`.

use std::time::Duration;

use refute_engine::{Gap, Report, Work};

use refute_harnessgen::Assumption;

use super::stats::Stats;
use crate::obligation::Obligation;
use crate::settings::Engine;

/// The likeliest remedy first.
pub fn suggestions(report: &Report, stats: &Stats, obligation: &Obligation) -> Vec<String> {
    let has = |test: fn(&Gap) -> bool| report.gaps.iter().any(test);
    let settings = &obligation.package.settings;
    let mut ideas = Vec::new();
    if has(is_of_call) {
        ideas.push("replace the call that is not supported with `#[kani::stub]`".to_owned());
    }
    if has(|gap| matches!(gap, Gap::Time | Gap::Memory)) {
        ideas.extend(
            report
                .deepest_bound
                .map(|bound| format!("`--unwind {bound}`, for a `bounded` verdict")),
        );
        if obligation.assumptions.iter().any(Assumption::is_size_limit) {
            ideas.push("a smaller `--max-len` or `--max-calls`".to_owned());
        }
        ideas.extend(for_the_costliest_place(stats));
        ideas.push(match has(|gap| matches!(gap, Gap::Memory)) {
            true => "a higher `--memory`".to_owned(),
            false => "a longer `--timeout`".to_owned(),
        });
    }
    if settings.engine() == Engine::Symbolic
        && !report.gaps.is_empty()
        && obligation.effect.is_none()
    {
        ideas.push("`--engine auto`, which also fuzzes".to_owned());
    }
    ideas
}

/// No stub helps a specification that has no definite value.
fn is_of_call(gap: &Gap) -> bool {
    matches!(gap, Gap::Unsupported { what, .. } if !what.starts_with("a claim that has no "))
        && !super::describe::is_of_clause(gap)
}

fn for_the_costliest_place(stats: &Stats) -> Option<String> {
    let cost = stats.places.first()?;
    let Work { time, solving, smt, nonlinear, floats, .. } = cost.work;
    let is_most = |part: Duration| part > time / 2;
    let (cause, remedy) = match () {
        _ if is_most(nonlinear) => {
            ("products or quotients of two unknowns", "fix one operand, or narrow both")
        }
        _ if is_most(floats) => ("float arithmetic", "narrow the inputs"),
        _ if is_most(solving + smt) => ("hard conditions", "narrow the inputs with an assumption"),
        _ => ("many paths", "shorten the input"),
    };
    let stub = cost.within.as_ref().map(|_| ", or stub that function").unwrap_or_default();
    let share = 100.0 * time.div_duration_f64(stats.total.time);
    Some(format!(
        "{remedy}{stub}: {} took {share:.0}% of the time, mostly on {cause}",
        cost.describe()
    ))
}
