//! `--format json`. Fields may be added, but never changed or removed: see `docs/commands.md`.

use anyhow::Result;
use refute_engine::CoverStatus;
use refute_harnessgen::{Assumption, Outline, Subject};
use refute_witnesses::{GoalFailure, Input, Kind, Place};
use serde::Serialize;
use serde_json::{Map, Value};

use super::{from_here, stats};
use crate::check::{self, Call, Decided, Finding, Outcome, Verdict};
use crate::commands::{Replayed, Status};
use crate::obligation::Obligation;
use crate::prove::ProofStatus;
use crate::trace::Trace;

pub const FORMAT: u32 = 1;

pub fn document<T: Serialize>(results: impl Iterator<Item = T>) -> Result<String> {
    document_with(results, Map::new())
}

/// With more fields beside the results.
pub fn document_with<T: Serialize>(
    results: impl Iterator<Item = T>,
    more: Map<String, Value>,
) -> Result<String> {
    #[derive(Serialize)]
    struct Document<T> {
        format: u32,
        results: Vec<T>,
        #[serde(flatten)]
        more: Map<String, Value>,
    }
    Ok(serde_json::to_string_pretty(&Document {
        format: FORMAT,
        results: results.collect(),
        more,
    })?)
}

#[derive(Serialize)]
struct Identity<'a> {
    id: &'a str,
    package: &'a str,
    target: &'a str,
    name: &'a str,
    location: &'a str,
    source: &'static str,
}

impl<'a> Identity<'a> {
    fn of(obligation: &'a Obligation) -> Self {
        let Obligation { id, name, package, target, .. } = obligation;
        Self {
            id,
            package: &package.name,
            target: &target.label,
            name,
            location: &obligation.location,
            source: match obligation.recipe.map(|recipe| &recipe.subject) {
                None => "harness",
                Some(Subject::Obligation) => "obligation",
                Some(Subject::Contract { .. }) => "contract",
                Some(Subject::Function) => "auto",
            },
        }
    }
}

#[derive(Serialize)]
struct Checked<'a> {
    #[serde(flatten)]
    identity: Identity<'a>,
    verdict: Verdict,
    engine: Decided,
    seconds: f64,
    reason: Option<&'a str>,
    cached: bool,
    exit_status: u8,
    documented: bool,
    allowed: bool,
    allowed_because: Option<&'a str>,
    witnesses: Vec<Witness<'a>>,
    assumptions: &'a [Assumption],
    covers: Vec<Cover<'a>>,
    suggestions: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    stats: Option<stats::Json<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    proof: Option<&'a ProofStatus>,
}

#[derive(Serialize)]
struct Witness<'a> {
    path: Option<String>,
    kind: Kind,
    replayed: bool,
    confirmed_by: &'static str,
    message: &'a str,
    location: Option<&'a Place>,
    inputs: &'a [Input],
    calls: &'a [Call],
    #[serde(skip_serializing_if = "Option::is_none")]
    goal: Option<GoalFailure<'a>>,
}

impl<'a> From<&'a Finding> for Witness<'a> {
    fn from(Finding { witness, path, replayed, calls }: &'a Finding) -> Self {
        Self {
            path: path.as_deref().map(from_here),
            kind: witness.kind,
            replayed: *replayed,
            confirmed_by: if witness.kind == Kind::UndefinedBehavior { "engine" } else { "native" },
            message: &witness.message,
            location: witness.location.as_ref(),
            inputs: &witness.inputs,
            calls,
            goal: GoalFailure::in_message(&witness.message),
        }
    }
}

#[derive(Serialize)]
struct Cover<'a> {
    message: &'a str,
    location: Option<&'a Place>,
    status: &'static str,
}

impl<'a> From<&'a check::Cover> for Cover<'a> {
    fn from(cover: &'a check::Cover) -> Self {
        let status = match cover.status {
            CoverStatus::Met => "met",
            CoverStatus::Unmet => "unmet",
            CoverStatus::Undecided => "undecided",
        };
        Self { message: &cover.message, location: cover.location.as_ref(), status }
    }
}

pub fn checked(obligation: &Obligation, outcome: &Outcome) -> Result<Value> {
    Ok(serde_json::to_value(Checked {
        identity: Identity::of(obligation),
        verdict: outcome.verdict,
        engine: outcome.engine,
        seconds: outcome.time.as_micros() as f64 / 1e6,
        reason: outcome.reason.as_deref(),
        cached: outcome.is_cached,
        exit_status: outcome.exit(obligation).status(),
        documented: outcome.is_documented(obligation),
        allowed: outcome.allowance(obligation).is_some(),
        allowed_because: outcome.allowance(obligation),
        witnesses: outcome.findings.iter().map(Witness::from).collect(),
        assumptions: &outcome.assumptions,
        covers: outcome.covers.iter().map(Cover::from).collect(),
        suggestions: &outcome.suggestions,
        stats: outcome.stats_to_show(obligation).map(Into::into),
        proof: outcome.proof.as_ref(),
    })?)
}

pub fn list(obligations: &[&Obligation]) -> Result<String> {
    #[derive(Serialize)]
    struct Listed<'a> {
        #[serde(flatten)]
        identity: Identity<'a>,
        unwind: Option<u32>,
        should_panic: bool,
        skipped: bool,
        inputs: &'a [Outline],
        assumptions: &'a [Assumption],
        reason: Option<String>,
    }
    document(obligations.iter().map(|obligation| Listed {
        identity: Identity::of(obligation),
        unwind: obligation.harness.unwind,
        should_panic: obligation.harness.should_panic,
        assumptions: &obligation.assumptions,
        skipped: obligation.skipped().is_some(),
        inputs: &obligation.inputs,
        reason: obligation.skipped().or_else(|| obligation.refusal()),
    }))
}

pub fn replay(results: &[Replayed]) -> Result<String> {
    #[derive(Serialize)]
    struct Entry<'a> {
        id: &'a str,
        name: &'a str,
        path: String,
        status: Status,
        reason: Option<&'a str>,
        inputs: &'a [Input],
        #[serde(skip_serializing_if = "Option::is_none")]
        trace: Option<Trace>,
    }
    let without_steps = |why| Trace { steps: Vec::new(), notes: vec![why] };
    document(results.iter().map(|Replayed { path, witness, status, detail, trace }| Entry {
        id: &witness.obligation,
        name: witness.name(),
        path: from_here(path),
        status: *status,
        reason: detail.as_deref(),
        inputs: &witness.inputs,
        trace: trace.clone().map(|trace| trace.unwrap_or_else(without_steps)),
    }))
}
