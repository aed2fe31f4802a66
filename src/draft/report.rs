//! The draft for a reviewer. The JSON is these types as they stand.

use std::path::Path;

use refute_harnessgen::draft::{Function, Role, Sentence};
use serde::Serialize;

use super::adviser::Account;
use super::candidates::{Candidate, Candidates, Source, Status};
use crate::check::{Failure, Outcome, Verdict};
use crate::exit::Exit;
use crate::strength::{Mutant, Tally, without_columns};

#[derive(Serialize)]
pub struct Draft {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// Where it was written.
    pub path: Option<String>,
    /// Of the whole contract, as `check` gives it once that is pasted.
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub witness: Option<Failure>,
    /// The function has a `requires` already, on which every verdict rests.
    pub has_precondition: bool,
    /// Of the claim that it never panics, if its comment makes that.
    pub never_panics: Option<Verdict>,
    pub clauses: Vec<Entry>,
    /// The documented claims that are false.
    pub findings: Vec<Finding>,
    /// What was proposed and is in neither list, but for the templates that are false or were not needed.
    pub rejected: Vec<Entry>,
    pub templates: Templates,
    /// The sentences of the doc comment that no rule fits.
    pub unread: Vec<Sentence>,
    pub strength: Option<Tally>,
    pub mutants: Vec<Mutant>,
    pub rounds: u32,
    pub model: Option<Account>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Standing {
    Proved,
    Bounded,
    Assumed,
    Unknown,
    Refuted,
    /// It does not compile.
    Invalid,
    Unneeded,
}

#[derive(Serialize)]
pub struct Entry {
    pub role: Role,
    pub clause: String,
    pub attribute: String,
    /// The function has this attribute already.
    pub is_present: bool,
    pub verdict: Standing,
    pub reason: Option<String>,
    pub witness: Option<Failure>,
    pub source: Source,
    pub repair_of: Option<String>,
    pub strength: Option<Tally>,
}

#[derive(Serialize)]
pub struct Finding {
    pub sentence: Sentence,
    /// How it was read. There is none for "never panics".
    pub reading: Option<Entry>,
    pub witness: Failure,
}

#[derive(Serialize)]
pub struct Templates {
    pub tried: usize,
    /// By a run or by the solver.
    pub refuted: usize,
    pub undecided: usize,
    /// These did not compile.
    pub invalid: usize,
}

/// A place in a build with clauses has another column, or is in a clause that the source lacks.
fn placeless(failure: &Failure) -> Failure {
    Failure { location: None, ..failure.clone() }
}

impl Entry {
    fn new(function: &Function, candidates: &Candidates, candidate: &Candidate) -> Self {
        let (verdict, reason, witness) = match candidate.status.clone() {
            Status::Assumed => (Standing::Assumed, None, None),
            Status::Holds(Verdict::Proved, reason) => (Standing::Proved, reason, None),
            Status::Holds(_, reason) => (Standing::Bounded, reason, None),
            Status::Refuted(failure) => (Standing::Refuted, None, Some(placeless(&failure))),
            Status::Pruned => (Standing::Refuted, None, None),
            Status::Undecided(reason) => (Standing::Unknown, Some(reason), None),
            Status::Untried | Status::Abandoned => (Standing::Unknown, None, None),
            Status::Covered | Status::Spare => (Standing::Unneeded, None, None),
            Status::DoesNotCompile(error) => (Standing::Invalid, Some(error), None),
        };
        Self {
            role: candidate.clause.role,
            clause: candidate.clause.to_string(),
            attribute: candidate.clause.attribute(&function.scope),
            is_present: function.has(&candidate.clause),
            verdict,
            reason,
            witness,
            source: candidate.source.clone(),
            repair_of: candidate.parent.map(|parent| candidates[parent].clause.to_string()),
            strength: candidate.strength,
        }
    }

    pub fn is_documented(&self) -> bool {
        matches!(self.source, Source::Documentation(_)) && self.repair_of.is_none()
    }
}

impl Draft {
    pub fn new(
        function: &Function,
        file: &Path,
        candidates: &Candidates,
        outcome: &Outcome,
        mutants: Vec<Mutant>,
    ) -> Self {
        let entry = |number: usize| Entry::new(function, candidates, &candidates[number]);
        let (contract, mut findings, mut rejected) =
            (candidates.contract(), Vec::new(), Vec::new());
        let proposed = candidates
            .having(|it| it.source != Source::Runs || matches!(it.status, Status::Undecided(_)))
            .into_iter();
        for entry in proposed.filter(|number| !contract.contains(number)).map(entry) {
            match (entry.source.clone(), entry.witness.clone()) {
                (Source::Documentation(sentence), Some(witness)) if entry.is_documented() => {
                    findings.push(Finding { sentence, reading: Some(entry), witness });
                }
                _ => rejected.push(entry),
            }
        }
        if let Some((sentence, Status::Refuted(failure))) = &candidates.never_fails {
            findings.push(Finding {
                sentence: sentence.clone(),
                reading: None,
                witness: failure.clone(),
            });
        }
        let templates = |fits: fn(&Status) -> bool| {
            candidates.having(|it| it.source == Source::Runs && fits(&it.status)).len()
        };
        Self {
            name: function.name.clone(),
            file: file.display().to_string(),
            line: function.line,
            path: None,
            verdict: outcome.verdict,
            reason: outcome.reason.as_deref().map(without_columns),
            witness: outcome.findings.first().map(|finding| Failure::of(&finding.witness)),
            has_precondition: function.has_precondition(),
            never_panics: candidates.never_fails.as_ref().map(|(_, status)| match status {
                Status::Holds(verdict, _) => *verdict,
                Status::Refuted(_) => Verdict::Refuted,
                _ => Verdict::Unknown,
            }),
            clauses: contract.iter().copied().map(entry).collect(),
            findings,
            rejected,
            templates: Templates {
                tried: templates(|_| true),
                invalid: templates(|it| matches!(it, Status::DoesNotCompile(_))),
                refuted: templates(|it| matches!(it, Status::Pruned | Status::Refuted(_))),
                undecided: templates(|it| matches!(it, Status::Undecided(_) | Status::Abandoned)),
            },
            unread: function.documentation.unread.clone(),
            strength: (!mutants.is_empty()).then(|| Tally::of(mutants.iter().map(|it| &it.fate))),
            mutants,
            rounds: 0,
            model: None,
        }
    }

    pub fn exit(&self) -> Exit {
        let is_open = |it: &Entry| it.is_documented() && it.verdict == Standing::Unknown;
        if !self.findings.is_empty() || matches!(self.verdict, Verdict::Refuted | Verdict::Vacuous)
        {
            Exit::Failure
        } else if self.never_panics == Some(Verdict::Unknown)
            || !self.verdict.holds()
            || self.clauses.iter().chain(&self.rejected).any(is_open)
        {
            Exit::Unknown
        } else {
            Exit::Success
        }
    }
}
