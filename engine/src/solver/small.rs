//! Makes the values in a model small, so that a witness is easy to read.

use std::time::{Duration, Instant};

use super::{Answer, Solver, connected};
use crate::term::{Model, Node, Term, signed};

/// Small values are a courtesy, and not worth a long wait.
const PATIENCE: Duration = Duration::from_millis(400);

impl Solver {
    /// Another model of the conditions, with each variable in turn as near zero as comes cheaply.
    pub fn shrink(&mut self, conditions: &[Term], mut model: Model, variables: &[Term]) -> Model {
        let until = Instant::now() + PATIENCE;
        let mut conditions = conditions.to_vec();
        for &variable in variables {
            let is_signed = matches!(variable.node(), Node::Variable { is_signed: true, .. });
            let size = |model: &Model| match is_signed {
                true => signed(model.get(variable), variable.width()).unsigned_abs(),
                false => model.get(variable),
            };
            // No larger than `limit`, which is less than the largest size.
            let at_most = |limit: u128| match is_signed {
                true => variable.add(variable.like(limit)).ule(variable.like(2 * limit)),
                false => variable.ule(variable.like(limit)),
            };
            let (related, _) = connected(&conditions, variable.support());
            let (mut least, mut limit) = (0, 0);
            while least < size(&model) && Instant::now() < until {
                let direct = model.with([(variable, limit)]);
                if self.evaluator.all_hold(&direct, &related) {
                    model = direct;
                } else if let Answer::Satisfiable(smaller) =
                    self.quick(&[&related[..], &[at_most(limit)]].concat(), &model)
                {
                    model = smaller;
                } else {
                    least = limit + 1;
                }
                // Grow quickly from zero, then halve what is left.
                let halfway = least + size(&model).saturating_sub(least) / 2;
                limit = halfway.min(least.saturating_mul(least).saturating_add(1));
            }
            conditions.push(variable.equals(variable.like(model.get(variable))));
        }
        model
    }
}
