//! What the lock file says of one obligation. Nothing in it depends on lines, layout or the clock.

use std::ops::Not;

use refute_harnessgen::{Assumption, AssumptionOrigin, short_type};
use serde::{Deserialize, Serialize};

use super::meanings::Meanings;
use crate::assumptions::{NO_REASON, is_premise};
use crate::check::{Outcome, Verdict, unplaced_loop_bound};
use crate::obligation::Obligation;
use crate::settings::Bounds;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub id: String,
    /// Cargo's options, such as `--features std`.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub build: String,
    /// It is that a public function does not fail.
    #[serde(default, skip_serializing_if = "<&bool>::not")]
    pub auto: bool,
    #[serde(default, rename = "should-panic", skip_serializing_if = "<&bool>::not")]
    pub should_panic: bool,
    pub verdict: Verdict,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub bounds: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub assumptions: Vec<String>,
    /// Of what the assumptions name.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<String>,
    /// What the model of the environment assumes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub environment: Vec<String>,
    /// Those that came from the command line, which a later run has no other way to know.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub options: Option<Bounds>,
}

impl Entry {
    pub fn of(
        obligation: &Obligation,
        outcome: &Outcome,
        build: &str,
        meanings: &mut Meanings,
    ) -> Self {
        // What else a search met before it ended depends on which engine was first.
        let all =
            if outcome.verdict.holds() { &outcome.assumptions } else { &obligation.assumptions };
        let (mut bounds, mut assumptions, mut environment) = (Vec::new(), Vec::new(), Vec::new());
        for each @ Assumption { statement, origin, .. } in all {
            match origin {
                AssumptionOrigin::ToolLimit => {
                    bounds.push(unplaced_loop_bound(statement).unwrap_or(statement.clone()))
                }
                _ if is_premise(each) => environment.push(statement.clone()),
                _ => assumptions.push(line(each)),
            }
        }
        bounds.extend(obligation.drawn.iter().filter_map(|drawn| {
            Some(format!(
                "a drawn `{}` has at most {} items",
                short_type(&drawn.name),
                drawn.most_items?
            ))
        }));
        [&mut bounds, &mut assumptions, &mut environment].into_iter().for_each(|list| list.sort());
        bounds.dedup();
        environment.dedup();
        Self {
            id: obligation.id.clone(),
            build: build.to_owned(),
            auto: obligation.is_auto(),
            should_panic: obligation.harness.should_panic,
            verdict: outcome.verdict,
            options: Some(options(obligation, all)).filter(|given| *given != Bounds::default()),
            bounds,
            assumptions,
            definitions: meanings.lines(obligation).into_iter().collect(),
            environment,
        }
    }
}

fn line(Assumption { statement, reason, origin, .. }: &Assumption) -> String {
    let words = Vec::from_iter(reason.split_whitespace()).join(" ");
    let reason = if reason == NO_REASON { String::new() } else { format!(" ({words})") };
    format!("{}{reason} [{origin}]", refute_harnessgen::canonical(statement))
}

/// Only those that made a difference.
fn options(obligation: &Obligation, assumptions: &[Assumption]) -> Bounds {
    let (settings, declared) =
        (&obligation.package.settings, obligation.package.settings.declared());
    let [unwind, usual] = [settings, &declared].map(|each| each.unwind(obligation.harness.unwind));
    let is_cut = assumptions.iter().any(|each| unplaced_loop_bound(&each.statement).is_some());
    let has_limits = assumptions.iter().any(|each| {
        each.origin == AssumptionOrigin::ToolLimit && unplaced_loop_bound(&each.statement).is_none()
    });
    let (sizes, usual_sizes) = (settings.sizes(), declared.sizes());
    let has_other_lengths =
        (sizes.scalars, sizes.items) != (usual_sizes.scalars, usual_sizes.items);
    Bounds {
        unwind: (unwind > usual || unwind < usual && is_cut).then_some(unwind),
        max_len: (has_limits && has_other_lengths).then_some(sizes.scalars),
        max_calls: (has_limits && sizes.calls != usual_sizes.calls).then_some(sizes.calls),
    }
}
