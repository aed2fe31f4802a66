//! Reads back what `check --format json` printed.

use refute_engine::CoverStatus;
use refute_harnessgen::Assumption;
use refute_witnesses::Place;
use serde::Deserialize;

use super::summary::{Failure, Summary};
use crate::check::{self, Verdict};
use crate::exit::Exit;
use crate::prove::ProofStatus;

#[derive(Deserialize)]
pub struct Reported {
    id: String,
    package: String,
    target: String,
    name: String,
    location: String,
    source: String,
    verdict: Verdict,
    seconds: f64,
    reason: Option<String>,
    cached: bool,
    exit_status: u8,
    documented: bool,
    allowed_because: Option<String>,
    witnesses: Vec<Failure>,
    assumptions: Vec<Assumption>,
    covers: Vec<Cover>,
    suggestions: Vec<String>,
    proof: Option<ProofStatus>,
}

#[derive(Deserialize)]
struct Cover {
    message: String,
    location: Option<Place>,
    status: String,
}

impl From<Reported> for Summary {
    fn from(result: Reported) -> Self {
        let cover = |Cover { message, location, status }| {
            let status = match &*status {
                "met" => CoverStatus::Met,
                "unmet" => CoverStatus::Unmet,
                _ => CoverStatus::Undecided,
            };
            check::Cover { message, location, status }
        };
        Self {
            id: result.id,
            target: format!("{}/{}", result.package, result.target),
            name: result.name,
            location: format!("{}:1", result.location).try_into().ok(),
            is_function: result.source == "auto",
            verdict: result.verdict,
            exit: Exit::with_status(result.exit_status),
            seconds: result.seconds,
            is_cached: result.cached,
            is_documented: result.documented,
            proof: result.proof,
            reason: result.reason,
            allowance: result.allowed_because,
            suggestions: result.suggestions,
            assumptions: result.assumptions,
            covers: result.covers.into_iter().map(cover).collect(),
            failures: result.witnesses,
            stats: Vec::new(),
        }
    }
}
