//! Every clause that was proposed, and what became of it.

use std::ops::{Index, IndexMut};

use refute_harnessgen::Patch;
use refute_harnessgen::draft::templates::{self, Topic};
use refute_harnessgen::draft::{CheckKind, Clause, Function, Reading, Role, Sentence, Trial};
use serde::Serialize;

use crate::check::{Failure, Verdict};
use crate::strength::Tally;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Source {
    Documentation(Sentence),
    Assertion {
        line: u32,
    },
    Guard {
        line: u32,
    },
    /// A template that no run has broken.
    Runs,
    /// With the sentence that it says it has read.
    Model {
        quoting: Option<Sentence>,
    },
}

#[derive(Clone)]
pub enum Status {
    Untried,
    /// A precondition that the documentation demands of callers. Nothing can show it right or wrong.
    Assumed,
    /// On each run that returns. So a precondition leaves out only inputs on which the function fails.
    Holds(Verdict, Option<String>),
    Refuted(Failure),
    Undecided(String),
    /// A native run broke it.
    Pruned,
    /// No run broke it, but the solver was no match for others like it.
    Abandoned,
    /// A stronger clause holds.
    Covered,
    /// A precondition that no known failure calls for.
    Spare,
    DoesNotCompile(String),
}

pub struct Candidate {
    pub clause: Clause,
    pub source: Source,
    pub status: Status,
    pub topic: Option<Topic>,
    /// The candidate that it is a repair of.
    pub parent: Option<usize>,
    pub strength: Option<Tally>,
    is_repaired: bool,
}

impl Candidate {
    /// Whether the function's author said just this.
    pub fn is_stated(&self) -> bool {
        self.parent.is_none() && !matches!(self.source, Source::Runs | Source::Model { .. })
    }

    pub fn is_documented(&self) -> bool {
        self.is_stated() && matches!(self.source, Source::Documentation(_))
    }

    pub fn is_precondition(&self) -> bool {
        self.clause.role == Role::Requires
    }

    fn is_in_contract(&self) -> bool {
        match self.status {
            Status::Assumed | Status::Holds(..) => true,
            Status::Undecided(_) => self.is_precondition() && self.is_stated(),
            _ => false,
        }
    }
}

/// A candidate's number is its place here.
#[derive(Default)]
pub struct Candidates {
    all: Vec<Candidate>,
    /// Where the documentation says that the function never panics, and what became of that.
    pub never_fails: Option<(Sentence, Status)>,
}

impl Index<usize> for Candidates {
    type Output = Candidate;

    fn index(&self, number: usize) -> &Candidate {
        &self.all[number]
    }
}

impl IndexMut<usize> for Candidates {
    fn index_mut(&mut self, number: usize) -> &mut Candidate {
        &mut self.all[number]
    }
}

impl Candidates {
    pub fn from_source(function: &Function) -> Self {
        let mut candidates = Self::default();
        for (sentence, reading) in &function.documentation.readings {
            let source = Source::Documentation(sentence.clone());
            match reading {
                // A demand and a claim may say the same, and the claim may still be false.
                Reading::Claim(clause) | Reading::Demand(clause) => {
                    let is_demand = matches!(reading, Reading::Demand(_));
                    let is_twin = |known: &Candidate| {
                        known.clause.says_the_same_as(clause)
                            && matches!(known.status, Status::Assumed) == is_demand
                    };
                    if !candidates.iter().any(is_twin) {
                        candidates.push(clause.clone(), source).status =
                            if is_demand { Status::Assumed } else { Status::Untried };
                    }
                }
                Reading::NeverFails => {
                    candidates.never_fails = Some((sentence.clone(), Status::Untried))
                }
            }
        }
        for check in &function.checks {
            let source = match check.kind {
                CheckKind::Assertion => Source::Assertion { line: check.line },
                CheckKind::Guard => Source::Guard { line: check.line },
            };
            candidates.add(check.clause.clone(), source);
        }
        candidates.add_templates(templates::postconditions(function));
        candidates
    }

    fn add_templates(&mut self, templates: Vec<(Clause, Topic)>) {
        for (clause, topic) in templates {
            if let Some(added) = self.add(clause, Source::Runs) {
                added.topic = Some(topic);
            }
        }
    }

    /// `None` if it has been proposed before.
    pub fn add(&mut self, clause: Clause, source: Source) -> Option<&mut Candidate> {
        self.same_as(&clause).is_none().then(|| self.push(clause, source))
    }

    fn push(&mut self, clause: Clause, source: Source) -> &mut Candidate {
        let (topic, parent, strength, status) = (None, None, None, Status::Untried);
        self.all.push(Candidate {
            clause,
            source,
            status,
            topic,
            parent,
            strength,
            is_repaired: false,
        });
        self.all.last_mut().expect("it has just been added")
    }

    /// For a model's clause. It takes the place of a template that says the same, so that it gets
    /// a verdict and a counterexample of its own.
    pub fn propose(&mut self, clause: Clause, source: Source) -> usize {
        let Some(number) = self.same_as(&clause) else {
            self.add(clause, source);
            return self.all.len() - 1;
        };
        let known = &mut self[number];
        if known.source == Source::Runs && matches!(known.status, Status::Untried | Status::Pruned)
        {
            (known.source, known.status) = (source, Status::Untried);
        }
        number
    }

    fn same_as(&self, clause: &Clause) -> Option<usize> {
        self.all.iter().position(|known| known.clause.says_the_same_as(clause))
    }

    /// What may be left of those that failed, and preconditions if the function itself does.
    pub fn repair(&mut self, function: &Function, function_fails: bool) {
        for number in self.having(|it| !it.is_repaired && it.source != Source::Runs) {
            let Candidate { clause, status, source, .. } = &self[number];
            let (source, repairs) = match status {
                Status::Refuted(_) => (source.clone(), clause.weakenings(&function.scope)),
                Status::DoesNotCompile(_) => (source.clone(), clause.retypings(&function.scope)),
                _ => continue,
            };
            self[number].is_repaired = true;
            for repair in repairs {
                if let Some(added) = self.add(repair, source.clone()) {
                    added.parent = Some(number);
                }
            }
        }
        if function_fails {
            templates::preconditions(function)
                .into_iter()
                .for_each(|it| _ = self.add(it, Source::Runs));
        }
    }

    /// For the outputs that the contract leaves open.
    pub fn split_into_cases(&mut self, function: &Function) {
        let known = Vec::from_iter(self.contract().into_iter().map(|number| &self[number].clause));
        self.add_templates(templates::by_cases(function, &known));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Candidate> {
        self.all.iter()
    }

    pub fn having(&self, fits: impl Fn(&Candidate) -> bool) -> Vec<usize> {
        (0..self.all.len()).filter(|&number| fits(&self[number])).collect()
    }

    pub fn has_untried(&self) -> bool {
        self.iter().any(|it| matches!(it.status, Status::Untried))
    }

    /// The preconditions first.
    pub fn contract(&self) -> Vec<usize> {
        let mut kept = self.having(Candidate::is_in_contract);
        let all = kept.clone();
        kept.retain(|&number| {
            !all.iter().any(|&earlier| {
                earlier < number && self[earlier].clause.says_the_same_as(&self[number].clause)
            })
        });
        kept.sort_by_key(|&number| self[number].clause.role);
        kept
    }

    /// Whether a template would add nothing if those that `count` held.
    pub fn is_covered(&self, number: usize, count: impl Fn(&Status) -> bool) -> bool {
        let Some(topic) = &self[number].topic else { return false };
        self.all.iter().enumerate().any(|(at, other)| {
            (at < number || other.topic.is_none())
                && count(&other.status)
                && topic.is_covered_by(&other.clause, other.topic.as_ref())
        })
    }

    /// All that is taken for granted while a claim is judged: what the documentation demands, and
    /// what the body is known to insist on. No guess is among it, so none can make a claim pass.
    pub fn premises(&self, of_claim: Option<usize>) -> Vec<usize> {
        let is_premise = |it: &Candidate| match it.status {
            Status::Assumed => {
                of_claim.is_none_or(|claim| !it.clause.says_the_same_as(&self[claim].clause))
            }
            Status::Holds(..) => it.is_precondition() && it.is_stated() && !it.is_documented(),
            _ => false,
        };
        self.having(is_premise)
    }

    /// A claim is no stronger than its premises: one that is only `bounded` may leave out runs that return.
    pub fn qualified(&self, claim: usize, verdict: Verdict, reason: Option<String>) -> Status {
        let weak = self
            .premises(Some(claim))
            .into_iter()
            .find(|&it| matches!(self[it].status, Status::Holds(Verdict::Bounded, _)));
        match weak.filter(|_| verdict == Verdict::Proved) {
            Some(it) => Status::Holds(
                Verdict::Bounded,
                Some(format!("it rests on `{}`, which is only `bounded`", self[it].clause)),
            ),
            None => Status::Holds(verdict, reason),
        }
    }

    /// Those of the contract.
    pub fn preconditions(&self) -> Vec<Trial> {
        let kept = self.having(|it| it.is_in_contract() && it.is_precondition());
        kept.into_iter().map(Trial::Assume).collect()
    }

    pub fn patches(&self, function: &Function, numbers: &[usize]) -> Vec<Patch> {
        numbers.iter().map(|&number| function.trial(number, &self[number].clause)).collect()
    }
}
