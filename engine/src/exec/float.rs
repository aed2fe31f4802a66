//! Float functions whose precision Rust leaves open.

use super::{Executor, Occurrence};
use crate::Premise;
use crate::ir::MathFunction;
use crate::state::State;
use crate::term::{FloatOp, Term, from_f64, to_f64};

impl Executor<'_> {
    /// On unknown operands, any result, though always the same one for the same terms.
    pub fn math(&mut self, function: MathFunction, a: Term, b: Term) -> Term {
        self.premises.insert(Premise::LocalMaths);
        let (a, b, width) = (a.numeric(), b.numeric(), a.width());
        let (Some(x), Some(y)) = (a.as_constant(), b.as_constant()) else {
            return self.environment.uninterpreted(function.name, a, b).with_any_nan();
        };
        let (x, y) = (to_f64(width, x), to_f64(width, y));
        let result = if width == 32 {
            (function.narrow)(x as f32, y as f32).into()
        } else {
            (function.wide)(x, y)
        };
        a.like(from_f64(width, result)).with_any_nan()
    }

    /// Squares and multiplies, as an unoptimised build does. An optimiser may multiply in another
    /// order, or fold constants with `pow`, so where that could differ this is only one choice.
    pub(super) fn integer_power(&mut self, state: &State, base: Term, exponent: Term) -> Term {
        self.premises.insert(Premise::LocalMaths);
        let (base, width) = (base.numeric(), base.width());
        let apply = |op: FloatOp, a: Term, b: Term| Term::float(op, width, &[a, b]).numeric();
        let magnitude = exponent.is_negative().ite(exponent.neg(), exponent);
        let one = base.like(from_f64(width, 1.0));
        let (mut power, mut square) = (one, base);
        for position in 0..u128::BITS - state.facts.range(magnitude).umax.leading_zeros() {
            let product = if power == one { square } else { apply(FloatOp::Mul, power, square) };
            power = magnitude.bit(position).ite(product, power);
            square = apply(FloatOp::Mul, square, square);
        }
        let power = exponent.is_negative().ite(apply(FloatOp::Div, one, power), power);
        let may_differ = match (base.as_constant(), exponent.as_constant()) {
            (Some(base), Some(exponent)) => {
                let folded = to_f64(width, base).powf((exponent as i32).into());
                Term::truth(!folded.is_nan() && power != power.like(from_f64(width, folded)))
            }
            _ => exponent.like(2).ult(exponent),
        };
        let choice = "`powi` rounds as it does in an unoptimised build";
        self.note_where(state, may_differ, Occurrence::Choice(choice.into()));
        power.with_any_nan()
    }
}
