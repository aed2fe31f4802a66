//! A result as plain data, which needs neither the build nor the project.

use refute_engine::CoverStatus;
use refute_harnessgen::{Assumption, AssumptionOrigin};
use refute_witnesses::{Input, Kind, Place};

use super::escape::{printable, printable_line};
use super::source_line::Columns;
use super::{from_here, stats, wording};
use crate::assumptions::NO_REASON;
use crate::check::{Call, Cover, Finding, Outcome, Verdict};
use crate::cli::CargoArguments;
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::prove::ProofStatus;

#[derive(Clone)]
pub struct Summary {
    pub id: String,
    /// `package/target`
    pub target: String,
    pub name: String,
    pub location: Option<Place>,
    /// Whether it is a public function, of which nothing is claimed but that it does not fail.
    pub is_function: bool,
    pub verdict: Verdict,
    pub exit: Exit,
    pub seconds: f64,
    pub is_cached: bool,
    /// All that fails is what the function's documentation says may panic.
    pub is_documented: bool,
    pub proof: Option<ProofStatus>,
    pub reason: Option<String>,
    /// Why it does not affect the exit status, though it would.
    pub allowance: Option<String>,
    pub suggestions: Vec<String>,
    pub assumptions: Vec<Assumption>,
    pub covers: Vec<Cover>,
    pub failures: Vec<Failure>,
    /// The lines of `--stats`.
    pub stats: Vec<String>,
}

#[derive(Clone, serde::Deserialize)]
pub struct Failure {
    pub kind: Kind,
    pub message: String,
    pub location: Option<Place>,
    pub inputs: Vec<Input>,
    /// Innermost first.
    pub calls: Vec<Call>,
    pub replayed: bool,
    /// The witness's file.
    pub path: Option<String>,
    /// What another command needs to make the build in which it fails.
    #[serde(skip)]
    build_options: Vec<String>,
}

impl Summary {
    pub fn all(results: &[(&Obligation, Outcome)], cargo: &CargoArguments) -> Vec<Self> {
        results.iter().map(|(obligation, outcome)| Self::of(obligation, outcome, cargo)).collect()
    }

    pub fn of(obligation: &Obligation, outcome: &Outcome, cargo: &CargoArguments) -> Self {
        Self {
            id: obligation.id.clone(),
            target: format!("{}/{}", obligation.package.name, obligation.target.label),
            name: obligation.name.clone(),
            location: format!("{}:1", obligation.location).try_into().ok(),
            is_function: obligation.is_auto(),
            verdict: outcome.verdict,
            exit: outcome.exit(obligation),
            seconds: outcome.time.as_secs_f64(),
            is_cached: outcome.is_cached,
            is_documented: outcome.is_documented(obligation),
            proof: outcome.proof.clone(),
            reason: outcome.reason.clone(),
            allowance: outcome.allowance(obligation).map(str::to_owned),
            suggestions: outcome.suggestions.clone(),
            assumptions: outcome.assumptions.clone(),
            covers: outcome.covers.clone(),
            failures: outcome.findings.iter().map(|each| Failure::of(each, cargo)).collect(),
            stats: outcome.stats_to_show(obligation).map(stats::lines).unwrap_or_default(),
        }
    }

    /// What follows its name in a sentence about one of its failures.
    pub fn predicate(&self, failure: &Failure) -> &'static str {
        match failure.kind {
            Kind::UndefinedBehavior => "has undefined behaviour",
            Kind::Panic if self.is_function => "panics",
            _ if self.is_function => "fails",
            _ => "does not hold",
        }
    }

    /// The first line of what most needs saying about the verdict.
    pub fn gist(&self) -> Option<&str> {
        let failure = self.failures.first().map(|failure| &failure.message);
        failure.or(self.reason.as_ref())?.lines().next()
    }

    /// What there is to say of a failure besides its message and place. All of it is printable.
    pub fn notes(&self, failure: &Failure) -> Vec<String> {
        let Failure { inputs, calls, .. } = failure;
        let mut notes = Vec::new();
        notes.extend((!inputs.is_empty()).then(|| format!("input: {}", wording::inputs(inputs))));
        notes.extend((calls.len() > 1).then(|| wording::call_chain(calls)));
        // A limit or a model of the environment cannot make a real run fail.
        let is_users = |each: &&Assumption| {
            !matches!(each.origin, AssumptionOrigin::ToolLimit | AssumptionOrigin::Environment)
        };
        for Assumption { statement, reason, .. } in self.assumptions.iter().filter(is_users) {
            let reason = if reason == NO_REASON { String::new() } else { format!(" ({reason})") };
            notes.push(printable(&format!("assuming: {statement}{reason}")));
        }
        notes.push(failure.confirmation().to_owned());
        let explain = failure.command("explain");
        notes.extend(explain.map(|explain| format!("next: {explain} (or debug, replay, regress)")));
        notes
    }
}

impl Failure {
    fn of(Finding { witness, path, replayed, calls }: &Finding, cargo: &CargoArguments) -> Self {
        Self {
            kind: witness.kind,
            message: witness.message.clone(),
            location: witness.location.clone(),
            inputs: witness.inputs.clone(),
            calls: calls.clone(),
            replayed: *replayed,
            path: path.as_deref().map(from_here),
            build_options: build_options(cargo),
        }
    }

    /// Its location is either that of one of its calls, or a panic's own.
    pub fn columns(&self) -> Columns {
        let is_call = self.calls.iter().any(|call| Some(&call.location) == self.location.as_ref());
        if is_call { Columns::Bytes } else { Columns::Cells }
    }

    pub fn confirmation(&self) -> &'static str {
        match (self.kind, self.replayed) {
            (Kind::UndefinedBehavior, true) => {
                "confirmed by the engine on this input; it fails natively too"
            }
            (Kind::UndefinedBehavior, false) => {
                "confirmed by the engine on this input; a native run hides it"
            }
            (Kind::MissingPanic, _) => "replayed natively: does not panic",
            _ => "replayed natively: fails",
        }
    }

    /// A subcommand on the witness's file, to paste into a shell.
    pub fn command(&self, subcommand: &str) -> Option<String> {
        let words = [self.path.as_ref()?].into_iter().chain(&self.build_options);
        let words = Vec::from_iter(words.map(|word| printable_line(word)));
        let words = shlex::try_join(words.iter().map(String::as_str)).ok()?;
        Some(format!("cargo refute {subcommand} {words}"))
    }
}

/// A witness names its own package, so the choice of packages is not among them.
fn build_options(cargo: &CargoArguments) -> Vec<String> {
    let paths = [("--manifest-path", &cargo.manifest_path), ("--target-dir", &cargo.target_dir)];
    let paths =
        paths.into_iter().filter_map(|(name, path)| Some((name, from_here(path.as_ref()?))));
    paths.flat_map(|(name, value)| [name.to_owned(), value]).chain(cargo.selection()).collect()
}

pub fn cover_line(Cover { message, location, status }: &Cover) -> String {
    let status = match status {
        CoverStatus::Met => "met",
        CoverStatus::Unmet => "NOT met",
        CoverStatus::Undecided => "undecided",
    };
    let place = location.as_ref().map(|place| format!(" at {place}"));
    format!("cover {status}: {message}{}", place.unwrap_or_default())
}
