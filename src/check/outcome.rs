//! What became of one obligation.

use std::path::PathBuf;
use std::time::Duration;

use refute_engine::{CoverStatus, Frame};
use refute_harnessgen::{Assumption, AssumptionOrigin};
use refute_witnesses::{Input, Kind, Place, Witness};
use serde::{Deserialize, Serialize};

use super::Stats;
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::prove::ProofStatus;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Bounded,
    Skipped,
    Unknown,
    Vacuous,
    Refuted,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::Bounded => "bounded",
            Self::Skipped => "skipped",
            Self::Unknown => "unknown",
            Self::Vacuous => "vacuous",
            Self::Refuted => "refuted",
        }
    }

    pub fn holds(self) -> bool {
        self <= Self::Bounded
    }
}

/// The engine whose answer it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decided {
    Symbolic,
    Fuzz,
    /// A saved witness still fails.
    Replay,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub engine: Decided,
    /// Why it is bounded, unknown or vacuous.
    pub reason: Option<String>,
    /// Without compilation.
    pub time: Duration,
    pub findings: Vec<Finding>,
    pub assumptions: Vec<Assumption>,
    pub covers: Vec<Cover>,
    pub contracts: ContractUse,
    /// Of the symbolic engine, if it ran to the end of its search or its time.
    #[serde(skip)]
    pub stats: Option<Stats>,
    /// What to try, if the verdict is unknown.
    pub suggestions: Vec<String>,
    /// If one is stored, or was sought.
    pub proof: Option<ProofStatus>,
    pub footing: Footing,
    /// It is that of an earlier run.
    pub is_cached: bool,
    /// The places in the user's code that its texts may name.
    #[serde(skip)]
    pub mentions: Vec<Frame>,
}

/// What an outcome depends on, which says whether a later run may reuse it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Footing {
    /// The code and the settings.
    Code,
    /// The limit on time or memory too.
    Limits,
    /// A fault, or something else that need not happen again.
    Chance,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cover {
    pub message: String,
    pub location: Option<Place>,
    pub status: CoverStatus,
}

impl From<refute_engine::Cover> for Cover {
    /// `cover!` puts its place after its message.
    fn from(refute_engine::Cover { label, status }: refute_engine::Cover) -> Self {
        let (message, place) = label.rsplit_once('\0').unwrap_or((&label, ""));
        Self { message: message.to_owned(), location: place.to_owned().try_into().ok(), status }
    }
}

/// Instances of functions with contracts, by their full paths.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ContractUse {
    /// Some input was seen to run their bodies against their contracts.
    pub checked: Vec<String>,
    /// Their contracts may have stood in for them.
    pub replaced: Vec<String>,
}

/// A confirmed failure.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    pub witness: Witness,
    /// Where the witness is saved, once it is.
    #[serde(skip)]
    pub path: Option<PathBuf>,
    /// Whether the native run failed. For undefined behaviour it need not.
    pub replayed: bool,
    /// Innermost first.
    pub calls: Vec<Call>,
}

impl Finding {
    /// The lines in other crates that lie between the user's line and the failure. They tell apart
    /// failures that the user's code reaches from one place.
    pub fn route(&self) -> String {
        let foreign = self.calls.iter().take_while(|call| call.location.file.is_absolute());
        foreign.map(|call| format!("{}:{} ", call.function, call.location.line)).collect()
    }
}

/// What a witness means, without what it takes to run it.
#[derive(Clone, Serialize)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
    pub location: Option<Place>,
    pub inputs: Vec<Input>,
}

impl Failure {
    pub fn of(witness: &Witness) -> Self {
        let Witness { kind, message, location, inputs, .. } = witness.clone();
        Self { kind, message, location, inputs }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Call {
    pub function: String,
    pub location: Place,
}

impl Outcome {
    pub fn unknown(reason: String) -> Self {
        Self {
            verdict: Verdict::Unknown,
            engine: Decided::Symbolic,
            reason: Some(reason),
            time: Duration::ZERO,
            findings: Vec::new(),
            assumptions: Vec::new(),
            covers: Vec::new(),
            contracts: ContractUse::default(),
            stats: None,
            suggestions: Vec::new(),
            proof: None,
            footing: Footing::Chance,
            is_cached: false,
            mentions: Vec::new(),
        }
    }

    /// The outcome of an obligation that no engine can be given.
    pub fn without_running(obligation: &Obligation) -> Option<Self> {
        let skipped = obligation
            .skipped()
            .map(|reason| Self { verdict: Verdict::Skipped, ..Self::unknown(reason) });
        skipped.or_else(|| obligation.refusal().map(Self::unknown))
    }

    /// Adds the obligation's own assumptions to an engine's answer, with the limits among them.
    pub fn qualify(&mut self, obligation: &Obligation) {
        self.assumptions.retain(|found| !obligation.assumptions.contains(found));
        self.assumptions.splice(..0, obligation.assumptions.iter().cloned());
        let limits =
            obligation.assumptions.iter().filter(|each| each.origin == AssumptionOrigin::ToolLimit);
        let limits = limits.map(|limit| &*limit.statement).collect::<Vec<_>>().join("; ");
        if limits.is_empty() {
            return;
        } else if self.verdict == Verdict::Vacuous {
            self.verdict = Verdict::Unknown;
            self.reason =
                Some(format!("no input satisfies the assumptions within these limits: {limits}"));
        }
        self.weaken(Verdict::Bounded, limits);
    }

    /// Whether all that fails is what the function's documentation says may panic.
    pub fn is_documented(&self, obligation: &Obligation) -> bool {
        let only_panics = self.findings.iter().all(|finding| finding.witness.kind == Kind::Panic);
        self.verdict == Verdict::Refuted && obligation.documents_panics() && only_panics
    }

    pub fn stats_to_show(&self, obligation: &Obligation) -> Option<&Stats> {
        self.stats.as_ref().filter(|_| obligation.package.settings.shows_stats())
    }

    /// Lowers a verdict that holds, and says why.
    pub fn weaken(&mut self, verdict: Verdict, reason: String) {
        if self.verdict.holds() && verdict >= self.verdict {
            let earlier = self.reason.take().filter(|_| verdict == self.verdict);
            self.reason = Some(earlier.into_iter().chain([reason]).collect::<Vec<_>>().join("; "));
            self.verdict = verdict;
        }
    }

    /// What it would do to the exit status if no `allow` entry covered it.
    fn severity(&self, obligation: &Obligation) -> Exit {
        match self.verdict {
            Verdict::Bounded if obligation.package.settings.denies_bounded() => Exit::Failure,
            Verdict::Skipped if obligation.package.settings.denies_skipped() => Exit::Failure,
            Verdict::Proved | Verdict::Bounded | Verdict::Skipped => Exit::Success,
            Verdict::Unknown => Exit::Unknown,
            Verdict::Vacuous | Verdict::Refuted => Exit::Failure,
        }
    }

    /// The reason for which it is accepted, if it needs to be and is.
    pub fn allowance<'a>(&self, obligation: &Obligation<'a>) -> Option<&'a str> {
        let allowance = obligation.allowance(self.is_documented(obligation));
        allowance.filter(|_| self.severity(obligation) != Exit::Success)
    }

    pub fn exit(&self, obligation: &Obligation) -> Exit {
        if self.allowance(obligation).is_some() { Exit::Success } else { self.severity(obligation) }
    }
}
