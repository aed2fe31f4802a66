//! Gives the SAT solver only as much of a question as it needs.
//!
//! A path's conditions are mostly about other bytes than the new one is. So the solver starts with
//! the new condition and its closest neighbours, and gets each other one only when a model breaks it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::blast::Blaster;
use super::{Answer, Assignment};
use crate::term::{Binary, Evaluator, Model, Node, Term};

/// After this many models have failed, the solver gets everything.
const MOST_ROUNDS: usize = 2;
const MOST_CORES: usize = 24;

#[derive(Default)]
pub struct Gradual {
    blaster: Blaster,
    conjuncts: FxHashMap<Term, Rc<[Term]>>,
    /// For each condition that came last, sets of conjuncts that were found to exclude it.
    cores: FxHashMap<Term, Vec<Vec<Term>>>,
}

impl Gradual {
    pub fn rough() -> Self {
        Self { blaster: Blaster::rough(), ..Self::default() }
    }

    /// The conditions, with conjunctions taken apart.
    pub fn split(&mut self, conditions: &[Term]) -> Vec<Term> {
        let mut all = Vec::with_capacity(conditions.len());
        for &condition in conditions {
            match halves(condition) {
                Some(_) => all.extend_from_slice(
                    self.conjuncts.entry(condition).or_insert_with(|| conjuncts(condition)),
                ),
                None => all.push(condition),
            }
        }
        all
    }

    /// Whether an earlier question shows that `last` contradicts the conjuncts.
    pub fn is_refuted(&self, conjuncts: &[Term], last: Term) -> bool {
        let is_within = |core: &Vec<Term>| core.iter().all(|term| conjuncts.contains(term));
        self.cores.get(&last).is_some_and(|cores| cores.iter().rev().any(is_within))
    }

    /// The conjuncts include those of `last`. As for [`Blaster::solve`], a model is only a guess.
    pub fn solve(
        &mut self,
        conjuncts: &[Term],
        last: Term,
        hint: &Model,
        evaluator: &mut Evaluator,
        budget: u64,
    ) -> Answer<Assignment> {
        let focus = last.support();
        let (mut given, mut rest): (Vec<Term>, Vec<Term>) =
            conjuncts.iter().partition(|each| each.support().union(focus) == focus);
        let (mut round, mut model) = (0, hint.clone());
        let mut changes = Assignment::new();
        loop {
            match self.blaster.solve(&given, &model, budget) {
                Answer::Satisfiable(values) => {
                    changes.extend(
                        values.into_iter().filter(|&(unknown, value)| model.get(unknown) != value),
                    );
                    model = hint.with(changes.iter().copied());
                }
                Answer::Unsatisfiable => {
                    let cores = self.cores.entry(last).or_default();
                    cores.drain(..cores.len().saturating_sub(MOST_CORES));
                    cores.push(self.blaster.core(&given));
                    return Answer::Unsatisfiable;
                }
                Answer::Open if rest.is_empty() => return Answer::Open,
                Answer::Open => round = MOST_ROUNDS,
            }
            round += 1;
            let known = given.len();
            if round <= MOST_ROUNDS {
                given.extend(rest.extract_if(.., |each| !evaluator.holds(&model, *each)));
            }
            if given.len() == known {
                if rest.is_empty() || round <= MOST_ROUNDS && evaluator.all_hold(&model, &given) {
                    return Answer::Satisfiable(changes);
                }
                given = conjuncts.to_vec();
                rest.clear();
            }
        }
    }
}

/// A condition on one byte is kept whole, since it is shared with many questions.
fn halves(condition: Term) -> Option<[Term; 2]> {
    match condition.node() {
        Node::Binary(Binary::And, a, b) if condition.as_byte_set().is_none() => Some([a, b]),
        _ => None,
    }
}

fn conjuncts(condition: Term) -> Rc<[Term]> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![condition]);
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            match halves(term) {
                Some(halves) => pending.extend(halves),
                None => found.push(term),
            }
        }
    }
    found.into()
}
