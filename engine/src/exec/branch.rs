//! Conditions on the input: forking on one, assuming one, and checking one.
//!
//! Only quick answers are sought here. A side that is not ruled out is kept, and whether any input
//! takes it is settled later, if it comes to matter.

use super::{Executor, Occurrence, Step, Stop};
use crate::FailureKind;
use crate::solver::{Answer, connected};
use crate::state::{Example, Role, State};
use crate::term::Term;
use crate::value::Value;

impl Executor<'_> {
    /// None if no input takes the path and meets the condition.
    fn example(&mut self, state: &State, condition: Term) -> Option<Example> {
        let Example { model, takes_path } = &state.example;
        let (mut related, others) = if self.solver.strategy.is_plain {
            (state.path.conditions(), Vec::new())
        } else if *takes_path && self.solver.evaluator.holds(model, condition) {
            return Some(state.example.clone());
        } else {
            connected(&state.path.conditions(), condition.support())
        };
        related.push(condition);
        let mut facts = state.facts.clone();
        facts.assume(condition).ok()?;
        match self.solver.quick_given(&related, model, &facts) {
            Answer::Unsatisfiable => None,
            Answer::Open => Some(Example { model: model.clone(), takes_path: false }),
            Answer::Satisfiable(model) => {
                let takes_path = *takes_path || self.solver.evaluator.all_hold(&model, &others);
                Some(Example { model, takes_path })
            }
        }
    }

    /// Examples for where the condition holds, and for where it does not.
    fn examples(&mut self, state: &State, condition: Term) -> [Option<Example>; 2] {
        // If the side that the state's example does not take is ruled out, the other needs no work.
        let likely = self.solver.evaluator.holds(&state.example.model, condition);
        let side = |holds: bool| if holds { condition } else { condition.not() };
        let unlikely = self.example(state, side(!likely));
        let other = match unlikely {
            None => Some(state.example.clone()),
            Some(_) => self.example(state, side(likely)),
        };
        if likely { [other, unlikely] } else { [unlikely, other] }
    }

    fn examples_for(&mut self, state: &State, condition: Term, role: Role) -> [Option<Example>; 2] {
        if !self.follows_example || role == Role::Given {
            return self.examples(state, condition);
        }
        let Example { model, takes_path } = &state.example;
        let holds = self.solver.evaluator.holds(model, condition);
        [holds, !holds].map(|is_taken| {
            Some(Example { model: model.clone(), takes_path: *takes_path && is_taken })
        })
    }

    /// The state where the condition holds and where it does not, each with its role if both exist.
    pub(super) fn fork(
        &mut self,
        state: Box<State>,
        condition: Term,
        roles: [Role; 2],
    ) -> [Option<Box<State>>; 2] {
        let side =
            |mut state: Box<State>, condition: Term, role: Option<Role>, example: Example| {
                state.narrow(condition, role, example).ok().map(|()| state)
            };
        match state.facts.decide(condition) {
            Some(true) => [Some(state), None],
            Some(false) => [None, Some(state)],
            None => match self.examples_for(&state, condition, roles[0]) {
                [Some(yes), Some(no)] => {
                    self.solver.work.forks += 1;
                    [
                        side(state.clone(), condition, Some(roles[0]), yes),
                        side(state, condition.not(), Some(roles[1]), no),
                    ]
                }
                [Some(yes), None] => [side(state, condition, None, yes), None],
                [None, Some(no)] => [None, side(state, condition.not(), None, no)],
                [None, None] => [None, None],
            },
        }
    }

    pub fn assume(&mut self, state: &mut State, condition: Term) -> Step {
        match state.facts.decide(condition) {
            Some(true) => Ok(()),
            Some(false) => Err(Stop::Ended),
            None => {
                let example = self.example(state, condition).ok_or(Stop::Ended)?;
                state.narrow(condition, Some(Role::Given), example)
            }
        }
    }

    /// Notes an occurrence for the inputs that meet the condition.
    pub fn note_where(&mut self, state: &State, condition: Term, occurrence: Occurrence) {
        if state.facts.decide(condition) != Some(false)
            && let Some(example) = self.example(state, condition)
        {
            self.note_if(state, condition, example, occurrence);
        }
    }

    /// Undefined behaviour unless the condition holds.
    #[inline]
    pub fn require(&mut self, state: &mut State, condition: Term, broken: &str) -> Step {
        if condition == Term::TRUE {
            return Ok(());
        }
        self.check(state, condition, FailureKind::UndefinedBehavior, broken)
    }

    pub fn check(
        &mut self,
        state: &mut State,
        condition: Term,
        kind: FailureKind,
        broken: &str,
    ) -> Step {
        let [passing, failing] = match state.facts.decide(condition) {
            Some(true) => return Ok(()),
            Some(false) => return Err(self.fail(state, kind, broken)),
            None => self.examples(state, condition),
        };
        let role = failing.is_some().then_some(Role::Given);
        if let Some(example) = failing {
            self.note_if(state, condition.not(), example, Occurrence::Failure(kind, broken.into()));
        }
        state.narrow(condition, role, passing.ok_or(Stop::Ended)?)
    }

    /// The bits of a value that the program observes.
    #[inline]
    pub fn defined(&mut self, state: &mut State, value: Value) -> Step<Term> {
        if !value.is_defined() {
            self.require(
                state,
                value.undefined.nonzero().not(),
                "use of an uninitialised or invalid value",
            )?;
        }
        Ok(value.bits)
    }
}

impl State {
    /// A condition without a role already follows from the path.
    fn narrow(&mut self, condition: Term, role: Option<Role>, example: Example) -> Step {
        self.facts.assume(condition).map_err(|_| Stop::Ended)?;
        if let Some(role) = role {
            self.path.push(condition, role);
        }
        self.example = example;
        Ok(())
    }
}
