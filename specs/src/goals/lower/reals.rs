//! A PVS sequent does not show types. A number is taken for an integer, unless there is a sign
//! that it is a real.

use std::collections::BTreeSet;

use super::types::Kind;
use super::{Lowering, Value};
use crate::Expr;
use crate::goals::problem::Result;
use crate::goals::{Goal, Place, Prover, Statement, code::Code};

/// Each takes another lowering.
const MOST_TRIALS: usize = 32;

/// Inputs, by their names and first places.
pub type Reals = BTreeSet<(String, Place)>;

/// What a lowering has seen of its numbers.
#[derive(Default)]
pub struct Signs {
    reals: Reals,
    /// How often a fraction is given where only an integer will do.
    pub misuses: usize,
}

impl Statement {
    /// A use that needs an integer, as a Rust function's does, outweighs any sign.
    pub fn lower(&self, code: &Code) -> Result<Goal> {
        let (mut reals, mut tried) = (Reals::new(), Reals::new());
        let (mut goal, mut signs) = self.lower_with(code, &reals)?;
        while let Some(input) = signs.reals.difference(&tried).next().cloned() {
            if tried.len() == MOST_TRIALS {
                goal.limits.push("some numbers that may be reals are taken for integers".into());
                break;
            }
            tried.insert(input.clone());
            reals.insert(input.clone());
            match self.lower_with(code, &reals) {
                Ok((wider, seen))
                    if seen.misuses <= signs.misuses
                        && wider.bindings.len() >= goal.bindings.len() =>
                {
                    (goal, signs) = (wider, seen);
                }
                _ => _ = reals.remove(&input),
            }
        }
        Ok(goal)
    }
}

impl Lowering<'_> {
    /// Notes that the value is used as a real would be.
    pub fn note_real(&mut self, value: &Value) {
        if self.prover() != Prover::Pvs || self.types.kind(value.ty) == Kind::Ratio {
            return;
        }
        let mut pending = vec![&value.expr];
        while let Some(expr) = pending.pop() {
            if matches!(expr, Expr::Binary(..) | Expr::Negate(_)) {
                pending.extend(expr.parts());
            }
            let input = self.variable_of(expr).and_then(|id| self.variables[id].input.as_ref());
            let input = input.filter(|input| input.is_inferred);
            self.pass.signs.reals.extend(input.map(|it| (it.theirs.clone(), it.place)));
        }
    }

    /// A quotient of variables is no sign, since goals about integers are full of them.
    pub fn note_compared(&mut self, values: &[Value]) {
        let is_variable = |expr: &Expr| matches!(expr, Expr::Variable(_));
        let is_real = |Value { expr, ty }: &Value| {
            self.types.kind(*ty) == Kind::Ratio
                && (is_variable(expr) || !expr.descendants().into_iter().any(is_variable))
        };
        if values.iter().any(is_real) {
            values.iter().for_each(|value| self.note_real(value));
        }
    }

    /// `r!1` is likely made from the theory's variable `r`.
    pub fn note_skolem(&mut self, name: &str, value: &Value) {
        let own = name.split_once('!').and_then(|it| self.statement.context.variables.get(it.0));
        if let Some(Ok(domain)) = own {
            let ty = self.slot(domain, 2000);
            if self.at_top(domain, |this| this.type_by(ty, domain)).is_ok()
                && self.types.kind(ty) == Kind::Ratio
            {
                self.note_real(value);
            }
        }
    }
}
