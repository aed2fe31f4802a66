//! Arithmetic on integers and exact fractions.

use super::types::{Kind, Ty};
use super::{Lowering, Value, builtin, operands, wrong_count};
use crate::goals::problem::Result;
use crate::goals::term::{Bits, Number, Term};
use crate::goals::{Place, Prover};
use crate::{BigInt, Builtin, Expr, Operator};

/// A constant power is worked out at once if it has no more bits.
const WIDEST_CONSTANT: u64 = 2048;
/// A power with no larger constant exponent becomes a product.
const MOST_FACTORS: u32 = 16;

pub fn power_of_two(exponent: u32) -> Expr {
    Expr::Int(BigInt::from(1) << exponent)
}

pub fn is_whole(fraction: &Expr) -> Expr {
    let floor = builtin(Builtin::ToRatio, [builtin(Builtin::Floor, [fraction.clone()])]);
    floor.binary(Operator::Equal, fraction.clone())
}

/// Constants are worked out, since a guard's range and a divisor are better for being one.
pub fn combined(a: Expr, operator: Operator, b: Expr) -> Expr {
    match (&a, operator, &b) {
        (Expr::Int(a), Operator::Add, Expr::Int(b)) => Expr::Int(a + b),
        (Expr::Int(a), Operator::Subtract, Expr::Int(b)) => Expr::Int(a - b),
        _ => a.binary(operator, b),
    }
}

impl Lowering<'_> {
    pub fn require_number(&mut self, ty: Ty, place: Place) -> Result<()> {
        match self.types.kind(ty) {
            Kind::Ratio => Ok(()),
            _ => self.require(ty, Kind::Int, place),
        }
    }

    pub fn arithmetic(&mut self, term: &Term, number: Number, parts: &[Term]) -> Result<Value> {
        use Number::*;
        let place = term.place();
        let wanted = match number {
            Add | Subtract | Multiply => parts.len().max(1),
            Divide | Quotient => parts.len().max(2),
            Abs | Floor | Ceiling | ToRatio => 1,
            _ => 2,
        };
        if parts.len() != wanted {
            return Err(wrong_count(term, wanted, parts.len()));
        } else if number == Power {
            return self.power(term, parts);
        }
        let mut values = self.lower_all(parts)?;
        match (number, parts.len()) {
            (Add, 2) if self.has_pvs_bits(&values) => {
                return self.on_bits(term, Bits::Wrapping(Operator::Add), values);
            }
            (Subtract, 2) if self.has_pvs_bits(&values) => {
                return self.on_bits(term, Bits::Wrapping(Operator::Subtract), values);
            }
            _ => values
                .iter()
                .zip(parts)
                .try_for_each(|(value, part)| self.require_number(value.ty, part.place()))?,
        }
        if matches!(number, Floor | Ceiling) {
            self.note_real(&values[0]);
        }
        let fixed = match number {
            Divide | ToRatio => Some(Kind::Ratio),
            Quotient | Remainder | PositiveQuotient | PositiveRemainder => Some(Kind::Int),
            _ => None,
        };
        if let Some(ty) = fixed.map(|kind| self.types.make(kind)) {
            let each = values
                .into_iter()
                .map(|value| Ok(Value { expr: self.coerce(value, ty, place)?, ty }));
            values = each.collect::<Result<_>>()?;
        }
        let (mut exprs, ty) = self.join(values, term)?;
        let (first, mut rest) = (exprs.remove(0), exprs.into_iter());
        let mut folded =
            |first: Expr, how: Builtin| rest.by_ref().fold(first, |a, b| builtin(how, [a, b]));
        let expr = match number {
            Subtract if parts.len() == 1 => match first {
                Expr::Int(value) => Expr::Int(-value),
                other => Expr::Negate(Box::new(other)),
            },
            Add => rest.fold(first, |a, b| combined(a, Operator::Add, b)),
            Subtract => rest.fold(first, |a, b| combined(a, Operator::Subtract, b)),
            Multiply => rest.fold(first, |a, b| a.binary(Operator::Multiply, b)),
            Divide => folded(first, Builtin::Divide),
            Quotient => folded(first, Builtin::Quotient),
            Remainder => folded(first, Builtin::Remainder),
            Min => folded(first, Builtin::Min),
            Max => folded(first, Builtin::Max),
            Abs => builtin(Builtin::Abs, [first]),
            Floor | Ceiling if self.types.kind(ty) == Kind::Ratio => {
                let how = if number == Floor { Builtin::Floor } else { Builtin::Ceiling };
                return Ok(self.value(builtin(how, [first]), Kind::Int));
            }
            PositiveQuotient => {
                rest.try_fold(first, |a, b| self.by_positive(Builtin::Quotient, a, b))?
            }
            PositiveRemainder => {
                rest.try_fold(first, |a, b| self.by_positive(Builtin::Remainder, a, b))?
            }
            Floor | Ceiling | ToRatio | Power => first,
        };
        Ok(Value { expr, ty })
    }

    fn by_positive(&mut self, how: Builtin, dividend: Expr, divisor: Expr) -> Result<Expr> {
        if matches!(&divisor, Expr::Int(value) if *value > 0.into()) {
            return Ok(builtin(how, [dividend, divisor]));
        }
        self.share([divisor], |_, [divisor]| {
            let is_positive = divisor.clone().binary(Operator::Greater, Expr::int(0));
            let open = Expr::Unspecified("a divisor is not positive".to_owned());
            Ok(is_positive.choice(builtin(how, [dividend, divisor]), open))
        })
    }

    fn power(&mut self, term: &Term, parts: &[Term]) -> Result<Value> {
        let [base, exponent] = operands(term, parts)?;
        let (Value { expr, ty }, exponent) =
            (self.lower(base)?, self.lower_as(exponent, Kind::Int)?);
        self.require_number(ty, base.place())?;
        let constant =
            if let Expr::Int(value) = &exponent { u32::try_from(value).ok() } else { None };
        let expr = match (&expr, constant) {
            (Expr::Int(base), Some(count @ 1..))
                if base.bits() * u64::from(count) <= WIDEST_CONSTANT =>
            {
                Expr::Int(base.pow(count))
            }
            (_, Some(count @ 1..=MOST_FACTORS)) => self.share([expr], |_, [base]| {
                Ok((1..count)
                    .fold(base.clone(), |power, _| power.binary(Operator::Multiply, base.clone())))
            })?,
            _ if self.types.kind(ty) == Kind::Ratio => {
                return Err(term
                    .place()
                    .problem("a power of a fraction needs a small positive constant exponent"));
            }
            _ if self.prover() == Prover::Pvs => builtin(Builtin::Power, [expr, exponent]),
            _ => self.share([expr, exponent], |_, both| {
                let are_zero =
                    Expr::all(both.clone().map(|each| each.binary(Operator::Equal, Expr::int(0))));
                Ok(are_zero.choice(
                    Expr::Unspecified("it takes `0 ^ 0`".to_owned()),
                    builtin(Builtin::Power, both),
                ))
            })?,
        };
        Ok(Value { expr, ty })
    }
}
