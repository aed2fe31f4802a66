//! Operations on values, simplified with what the path is known to imply.

use super::{Executor, Occurrence, Step};
use crate::facts::Facts;
use crate::ir::Pure;
use crate::state::State;
use crate::term::{Binary, Compare, ObjectId, Region, Term};
use crate::value::Value;

impl Executor<'_> {
    #[inline]
    pub(super) fn compute(
        &mut self,
        state: &mut State,
        operation: Pure,
        operands: &[Value],
    ) -> Step<Value> {
        let (a, facts) = (operands[0], &state.facts);
        let bits = |index: usize| operands[index].bits;
        let result = match operation {
            Pure::Copy => return Ok(a),
            Pure::Binary(op) => {
                let (x, y) = (self.settled(state, a.bits)?, self.settled(state, bits(1))?);
                let op = unsigned_if_possible(op, x, y, facts);
                return Ok(Value { bits: x, ..a }.binary(op, Value { bits: y, ..operands[1] }));
            }
            Pure::Select => {
                let chosen = match facts.decide(a.bits) {
                    Some(holds) => operands[if holds { 1 } else { 2 }],
                    None => Value::choice(a.bits, operands[1], operands[2]),
                };
                return Ok(chosen.poisoned_if(a.undefined));
            }
            Pure::PoisonUnless => {
                return Ok(a.poisoned_if(facts.refine(bits(1).or(operands[1].undefined)).not()));
            }
            Pure::Freeze => {
                let undefined = facts.refine(a.undefined);
                if undefined.is_zero() {
                    return Ok(a.bits.into());
                }
                let arbitrary = Term::variable(a.width(), false).and(undefined);
                return Ok(a.bits.and(undefined.not()).or(arbitrary).into());
            }
            Pure::Extract { low, width } => return Ok(a.extract(low, width)),
            Pure::Concat => return Ok(a.concat(operands[1])),
            Pure::Reverse { part } => return Ok(a.rearranged(|term| term.reverse(part))),
            Pure::ZExt(width) => return Ok(a.rearranged(|term| term.zext(width))),
            Pure::SExt(width) => return Ok(a.rearranged(|term| term.sext(width))),
            Pure::FunnelLeft | Pure::FunnelRight => {
                let shift = if matches!(operation, Pure::FunnelLeft) {
                    Term::funnel_left
                } else {
                    Term::funnel_right
                };
                let undefined = shift(a.undefined, operands[1].undefined, bits(2));
                let shifted = Value { bits: shift(a.bits, bits(1), bits(2)), undefined };
                return Ok(shifted.poisoned_if(operands[2].undefined.nonzero()));
            }
            Pure::Offset => self.settled(state, a.bits)?.offset_by(bits(1)),
            Pure::Compare(op) => self.compare(state, op, a.bits, bits(1))?,
            Pure::Overflows(op) => a.bits.overflows(op, bits(1)),
            Pure::CountOnes => a.bits.count_ones(),
            Pure::LeadingZeros => a.bits.leading_zeros(),
            Pure::TrailingZeros => a.bits.trailing_zeros(),
            Pure::Float(op, width) => {
                Term::float(op, width, &operands.iter().map(|value| value.bits).collect::<Vec<_>>())
            }
            Pure::FloatEq => a.bits.float_eq(bits(1)),
            Pure::FloatLt => a.bits.float_lt(bits(1)),
            Pure::Unordered => a.bits.unordered(bits(1)),
            Pure::FloatNeg => a.bits.float_neg(),
            Pure::FloatAbs => a.bits.float_abs(),
            Pure::CopySign => a.bits.copy_sign(bits(1)),
            Pure::FloatExtreme { is_max } => a.bits.float_extreme(bits(1), is_max),
            Pure::IntegerPower => self.integer_power(state, a.bits, bits(1)),
            Pure::Math(function) => self.math(function, a.bits, bits(operands.len() - 1)),
        };
        Ok(Value::computed(result, operands))
    }

    #[inline]
    fn compare(&mut self, state: &State, op: Compare, a: Term, b: Term) -> Step<Term> {
        if a.is_constant() || b.is_constant() {
            return Ok(a.compare(op, b));
        }
        let (a, b) = (self.settled(state, a)?, self.settled(state, b)?);
        let (Some((left, x)), Some((right, y))) = (a.as_pointer(), b.as_pointer()) else {
            return Ok(a.compare(op, b));
        };
        let made = &self.environment.generated;
        let is_nameable = |id: ObjectId| {
            made.contains(&id) || matches!(id.region(), Region::Static | Region::Constant)
        };
        if left != right
            && (made.contains(&left) || made.contains(&right))
            && is_nameable(left)
            && is_nameable(right)
        {
            self.note(
                state,
                Occurrence::Choice("no input is at the address of another, or of a static".into()),
            );
        }
        let is_modest = |offset: Term| state.facts.range(offset).is_modest_offset();
        Ok(match op {
            Compare::Eq if left != right && self.are_apart(state, [(left, x), (right, y)]) => {
                Term::FALSE
            }
            // They differ, so one question serves for both orders.
            Compare::Ult if left > right && self.are_apart(state, [(left, x), (right, y)]) => {
                b.ult(a).not()
            }
            Compare::Ult | Compare::Slt if left == right && is_modest(x) && is_modest(y) => {
                x.slt(y)
            }
            _ => a.compare(op, b),
        })
    }

    /// Pointers into two live objects differ. Anything else may be equal: one past an end, a freed
    /// address that was used again, or constants and functions that the linker folded.
    fn are_apart(&self, state: &State, pointers: [(ObjectId, Term); 2]) -> bool {
        let is_inside = |&(id, offset): &(ObjectId, Term)| match self.size(state, id) {
            Some(size) => state.facts.decide(offset.ult(size)) == Some(true),
            None => id.region() == Region::Function && offset.is_zero(),
        };
        let is_foldable =
            |(id, _): &(ObjectId, Term)| matches!(id.region(), Region::Constant | Region::Function);
        pointers.iter().all(is_inside) && !pointers.iter().all(is_foldable)
    }
}

fn unsigned_if_possible(op: Binary, a: Term, b: Term, facts: &Facts) -> Binary {
    let is_natural = |term: Term| facts.range(term).smin >= 0;
    match op {
        Binary::SDiv if is_natural(a) && is_natural(b) && !facts.range(b).contains(0) => {
            Binary::UDiv
        }
        Binary::SRem if is_natural(a) && is_natural(b) => Binary::URem,
        _ => op,
    }
}
