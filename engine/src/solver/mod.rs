//! Whether conditions can hold together. Every model is checked by evaluation before it is used.

mod activity;
mod algebra;
mod bitvectors;
mod blast;
mod builtin;
mod circuit;
mod descendants;
mod exhaustive;
mod gradual;
mod guess;
mod integers;
mod linear;
mod nudge;
mod order;
mod process;
mod race;
mod ranking;
mod sat;
mod script;
mod small;
mod unbounded;

#[cfg(test)]
mod tests;

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::facts::Facts;
use crate::limits::Limits;
use crate::strategy::{Encoding, Strategy};
use crate::term::{Evaluator, IntegerOp, Model, Support, Term, Theories};
use crate::{Gap, Solvers, Work};
use builtin::{Builtin, Effort, Question};
use race::Race;

/// For a question that can be put off, under a strategy that has nothing but an SMT solver.
const SOLE_PATIENCE: Duration = Duration::from_secs(1);

type Assignment = Vec<(Term, u128)>;

#[derive(Clone, Debug)]
pub enum Answer<T> {
    Satisfiable(T),
    Unsatisfiable,
    Open,
}

/// No value is no answer.
impl<T> From<Option<T>> for Answer<T> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Open, Self::Satisfiable)
    }
}

impl<T> Answer<T> {
    fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Open) { next() } else { self }
    }

    fn map<U>(self, change: impl FnOnce(T) -> U) -> Answer<U> {
        match self {
            Self::Satisfiable(value) => Answer::Satisfiable(change(value)),
            Self::Unsatisfiable => Answer::Unsatisfiable,
            Self::Open => Answer::Open,
        }
    }
}

pub struct Solver {
    pub evaluator: Evaluator,
    /// Some "unsatisfiable" holds only while the unknown integers fit their variables.
    pub has_limited_integers: bool,
    pub strategy: Strategy,
    /// The search adds its own counts.
    pub work: Work,
    limits: Limits,
    builtin: Builtin,
    race: Race,
    answers: FxHashMap<Vec<Term>, (Answer<Assignment>, Effort)>,
}

/// The conditions that share unknowns with `seed`, directly or through others, and the rest.
pub fn connected(conditions: &[Term], seed: Support) -> (Vec<Term>, Vec<Term>) {
    let supports: Vec<Support> = conditions.iter().map(|condition| condition.support()).collect();
    let mut reach = seed;
    loop {
        let before = reach;
        for &support in supports.iter().rev() {
            if support.meets(reach) {
                reach = reach.union(support);
            }
        }
        if reach == before {
            break;
        }
    }
    let mut parts = (Vec::new(), Vec::new());
    for (&condition, support) in conditions.iter().zip(supports) {
        if support.meets(reach) { &mut parts.0 } else { &mut parts.1 }.push(condition);
    }
    parts
}

impl Solver {
    pub fn new(solvers: Solvers, seed: u64, strategy: Strategy, limits: Limits) -> Self {
        Self {
            strategy,
            work: Work::default(),
            limits,
            evaluator: Evaluator::default(),
            has_limited_integers: false,
            builtin: Builtin::new(seed),
            race: Race::new(solvers),
            answers: FxHashMap::default(),
        }
    }

    /// An answer within a few milliseconds, or none. A model is `hint`, changed where it must be.
    pub fn quick(&mut self, conditions: &[Term], hint: &Model) -> Answer<Model> {
        self.quick_given(conditions, hint, &Facts::default())
    }

    /// The same, with the help of facts that follow from the conditions.
    pub fn quick_given(
        &mut self,
        conditions: &[Term],
        hint: &Model,
        facts: &Facts,
    ) -> Answer<Model> {
        self.in_process(conditions, hint, facts, Effort::Quick).map(|values| hint.with(values))
    }

    /// The same for conditions that may fall into independent parts, most of which `hint` meets.
    pub fn repair(&mut self, conditions: &[Term], hint: &Model) -> Answer<Model> {
        let quickly = |this: &mut Self, part: &[Term], hint: &Model| {
            Ok(this.in_process(part, hint, &Facts::default(), Effort::Quick))
        };
        self.by_parts(conditions, hint, quickly).unwrap_or(Answer::Open)
    }

    /// Uses every means, for up to `patience` on each independent part. Open means that it ran out.
    pub fn decide(
        &mut self,
        conditions: &[Term],
        hint: &Model,
        patience: Duration,
    ) -> Result<Answer<Model>, Gap> {
        self.by_parts(conditions, hint, |this, part, hint| this.decide_part(part, hint, patience))
    }

    fn by_parts(
        &mut self,
        conditions: &[Term],
        hint: &Model,
        mut solve: impl FnMut(&mut Self, &[Term], &Model) -> Result<Answer<Assignment>, Gap>,
    ) -> Result<Answer<Model>, Gap> {
        let (mut model, mut rest, mut outcome) = (hint.clone(), conditions.to_vec(), None);
        while let Some(&broken) = rest.iter().rfind(|&&each| !self.evaluator.holds(&model, each)) {
            if broken == Term::FALSE {
                return Ok(Answer::Unsatisfiable);
            }
            let part;
            (part, rest) = connected(&rest, broken.support());
            match solve(self, &part, &model) {
                Ok(Answer::Satisfiable(values)) => model = model.with(values),
                Ok(Answer::Unsatisfiable) => return Ok(Answer::Unsatisfiable),
                undecided => outcome = Some(undecided.map(|_| Answer::Open)),
            }
        }
        outcome.unwrap_or(Ok(Answer::Satisfiable(model)))
    }

    fn decide_part(
        &mut self,
        conditions: &[Term],
        hint: &Model,
        patience: Duration,
    ) -> Result<Answer<Assignment>, Gap> {
        match self.in_process(conditions, hint, &Facts::default(), Effort::Thorough) {
            Answer::Open => self.ask_smt(conditions, hint, patience),
            answer => Ok(answer),
        }
    }

    fn ask_smt(
        &mut self,
        conditions: &[Term],
        hint: &Model,
        patience: Duration,
    ) -> Result<Answer<Assignment>, Gap> {
        let until = (Instant::now() + patience).min(self.limits.deadline);
        let only = self.strategy.only;
        let encodings =
            if only.is_some() { only.as_slice() } else { Encoding::suited_to(conditions) };
        let mut race = |question: &[Term]| {
            let accept = |values| verified(&mut self.evaluator, conditions, hint, values);
            let start = Instant::now();
            let answer = self.race.run(question, encodings, until, &self.limits, accept);
            let (work, spent) = (&mut self.work, start.elapsed());
            (work.smt, work.smt_questions) = (work.smt + spent, work.smt_questions + 1);
            match Theories::of_all(question) {
                Theories { floats: true, .. } => work.floats += spent,
                Theories { nonlinear: true, .. } => work.nonlinear += spent,
                _ => {}
            }
            answer
        };
        let answer = match race(conditions) {
            // The solver may have found integers that no run can draw.
            Err(Gap::Solver(_)) if let Some(drawable) = with_drawable_integers(conditions) => {
                let answer = race(&drawable)?;
                self.has_limited_integers |= matches!(answer, Answer::Unsatisfiable);
                answer
            }
            answer => answer?,
        };
        if !self.strategy.is_plain {
            self.answers.insert(conditions.to_vec(), (answer.clone(), Effort::Thorough));
        }
        Ok(answer)
    }

    fn in_process(
        &mut self,
        conditions: &[Term],
        hint: &Model,
        facts: &Facts,
        effort: Effort,
    ) -> Answer<Assignment> {
        match self.answers.get(conditions).cloned() {
            Some((Answer::Open, spent)) if spent < effort => {}
            // The values may have leant on parts of another hint.
            Some((Answer::Satisfiable(values), _)) => {
                if let Some(values) = verified(&mut self.evaluator, conditions, hint, values) {
                    return Answer::Satisfiable(values);
                }
            }
            Some((answer, _)) => return answer,
            None => {}
        }
        if self.strategy.only.is_some() {
            return self.ask_smt(conditions, hint, SOLE_PATIENCE).unwrap_or(Answer::Open);
        }
        let start = Instant::now();
        let answer =
            self.builtin.solve(&Question { conditions, hint, facts }, effort, &mut self.evaluator);
        (self.work.solving, self.work.questions) =
            (self.work.solving + start.elapsed(), self.work.questions + 1);
        self.answers.insert(conditions.to_vec(), (answer.clone(), effort));
        answer
    }
}

/// None if the conditions have no unknown integers.
fn with_drawable_integers(conditions: &[Term]) -> Option<Vec<Term>> {
    let [least, most] = [i128::MIN, i128::MAX].map(|limit| Term::integer(limit.into()));
    let less = |a: Term, b: Term| a.integer_binary(IntegerOp::Less, b);
    let fits = |integer: Term| less(integer, least).or(less(most, integer)).not();
    let limits: Vec<Term> = Term::unknown_integers(conditions).into_iter().map(fits).collect();
    (!limits.is_empty()).then(|| [conditions, &limits].concat())
}

fn verified(
    evaluator: &mut Evaluator,
    conditions: &[Term],
    hint: &Model,
    values: Assignment,
) -> Option<Assignment> {
    let is_possible = values.iter().all(|&(unknown, value)| unknown.range().contains(value));
    (is_possible && evaluator.all_hold(&hint.with(values.iter().copied()), conditions))
        .then_some(values)
}
