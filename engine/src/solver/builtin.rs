//! The solvers that run in this process, cheapest first. Most questions are about a few bytes, and
//! a round trip to an SMT solver costs more than answering them.

use super::blast::has_wide_scaling;
use super::gradual::Gradual;
use super::guess::Guesser;
use super::{Answer, Assignment, exhaustive, integers, nudge, order, verified};
use crate::facts::Facts;
use crate::term::{Evaluator, Model, Term, Theories};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effort {
    /// The question can be put off.
    Quick,
    Thorough,
}

/// Steps of the SAT solver. If gates do not settle arithmetic at once, they are unlikely to at all.
const FEWEST_STEPS: u64 = 150_000;
const QUICK_STEPS: u64 = 2_000_000;
const THOROUGH_STEPS: u64 = 4_000_000;
const CREDIT_FOR_AN_ANSWER: u64 = 100_000;
/// Terms that guessing may evaluate.
const QUICK_GUESSING: u64 = 10_000;
const THOROUGH_GUESSING: u64 = 300_000;
/// How many more failures than successes it takes to stop spelling out wide scaling.
const REFINEMENTS: u32 = 6;

pub struct Question<'a> {
    /// The last is the new one.
    pub conditions: &'a [Term],
    pub hint: &'a Model,
    /// They follow from the conditions.
    pub facts: &'a Facts,
}

pub struct Builtin {
    rough: Gradual,
    fine: Gradual,
    guesser: Guesser,
    /// Steps that the SAT solver may still waste. Where it mostly gives up, it should do so sooner.
    credit: u64,
    refinements: u32,
}

impl Builtin {
    pub fn new(seed: u64) -> Self {
        let (rough, fine, guesser) = (Gradual::rough(), Gradual::default(), Guesser::new(seed));
        Self { rough, fine, guesser, credit: 4 * QUICK_STEPS, refinements: REFINEMENTS }
    }

    pub fn solve(
        &mut self,
        question: &Question<'_>,
        effort: Effort,
        evaluator: &mut Evaluator,
    ) -> Answer<Assignment> {
        let &Question { conditions, hint, facts } = question;
        let last = conditions[conditions.len() - 1];
        let (conjuncts, new) = (self.rough.split(conditions), self.rough.split(&[last]));
        if [&self.rough, &self.fine].iter().any(|gates| gates.is_refuted(&conjuncts, last))
            || order::refutes(&conjuncts, &new)
        {
            return Answer::Unsatisfiable;
        } else if let Some(values) = nudge::nudge(&conjuncts, hint, facts, evaluator) {
            return Answer::Satisfiable(values);
        } else if integers::refutes(conditions, &new) {
            return Answer::Unsatisfiable;
        }
        let is_arithmetic = Theories::of_all(conditions) != Theories::default();
        let (steps, guessing) = match effort {
            Effort::Thorough => (THOROUGH_STEPS, THOROUGH_GUESSING),
            Effort::Quick if is_arithmetic => (FEWEST_STEPS, QUICK_GUESSING),
            Effort::Quick => ((self.credit / 4).clamp(FEWEST_STEPS, QUICK_STEPS), QUICK_GUESSING),
        };
        let ask = |gates: &mut Gradual, steps: u64, evaluator: &mut Evaluator| match gates
            .solve(&conjuncts, last, hint, evaluator, steps)
        {
            Answer::Satisfiable(values) => {
                Answer::from(verified(evaluator, conditions, hint, values))
            }
            answer => answer,
        };
        let try_all = || {
            if effort == Effort::Thorough { exhaustive::solve(&conjuncts) } else { Answer::Open }
        };
        let answer = try_all().or_else(|| ask(&mut self.rough, steps, evaluator));
        self.credit = match answer {
            Answer::Open => self.credit.saturating_sub(steps),
            _ => (self.credit + CREDIT_FOR_AN_ANSWER).min(16 * QUICK_STEPS),
        };
        answer.or_else(|| self.guesser.guess(conditions, hint, evaluator, guessing).into()).or_else(
            || {
                if self.refinements == 0 || !has_wide_scaling(conditions) {
                    return Answer::Open;
                }
                let answer = ask(&mut self.fine, FEWEST_STEPS, evaluator);
                self.refinements = if matches!(answer, Answer::Open) {
                    self.refinements - 1
                } else {
                    self.refinements + 1
                };
                answer
            },
        )
    }
}
