//! Bit-vectors, as the unsigned integers that they spell, with SMT-LIB's total operations.

use super::numbers::power_of_two;
use super::types::Kind;
use super::{Lowering, Value, builtin, wrong_count};
use crate::Operator::{self, *};
use crate::goals::Place;
use crate::goals::problem::Result;
use crate::goals::term::{Bits, Term};
use crate::{BigInt, Builtin, Expr};

const WIDEST: u64 = 128;

pub fn checked_width(width: impl Into<u64>, place: Place) -> Result<u32> {
    match width.into() {
        width @ 1..=WIDEST => Ok(width as u32),
        _ => Err(place.problem(format!("a bit-vector must have from 1 to {WIDEST} bits"))),
    }
}

#[derive(Clone, Copy)]
struct Width(u32);

impl Width {
    fn wrap(self, value: Expr) -> Expr {
        match value {
            Expr::Int(value) => Expr::Int(value & ((BigInt::from(1) << self.0) - 1)),
            other => builtin(Builtin::Wrap { bits: self.0, is_signed: false }, [other]),
        }
    }

    fn read(self, value: Expr, is_signed: bool) -> Expr {
        match value {
            _ if !is_signed => value,
            Expr::Int(value) if value.bit(u64::from(self.0 - 1)) => {
                Expr::Int(value - (BigInt::from(1) << self.0))
            }
            Expr::Int(_) => value,
            other => builtin(Builtin::Wrap { bits: self.0, is_signed }, [other]),
        }
    }

    fn ones(self) -> Expr {
        self.wrap(Expr::int(-1))
    }

    fn inverted(self, value: Expr) -> Expr {
        self.ones().binary(Subtract, value)
    }
}

fn up(value: Expr, by: u32) -> Expr {
    if by == 0 { value } else { value.binary(Multiply, power_of_two(by)) }
}

/// It rounds down, so it also shifts a negative number.
fn down(value: Expr, by: u32) -> Expr {
    if by == 0 { value } else { builtin(Builtin::Quotient, [value, power_of_two(by)]) }
}

fn compare(a: &Expr, operator: Operator, b: i32) -> Expr {
    a.clone().binary(operator, Expr::int(b))
}

impl Lowering<'_> {
    pub fn on_bits(&mut self, term: &Term, op: Bits, values: Vec<Value>) -> Result<Value> {
        use Bits::*;
        let place = term.place();
        let wanted = match op {
            FromInt(_)
            | ToInt { .. }
            | Not
            | Negate
            | Extract { .. }
            | Extend { .. }
            | Repeat(_)
            | Rotate { .. } => 1,
            And | Or | Xor | Wrapping(_) | Concat => values.len().max(2),
            _ => 2,
        };
        let (count, mut values) = (values.len(), values.into_iter());
        let Some(first) = values.next().filter(|_| count == wanted) else {
            return Err(wrong_count(term, wanted, count));
        };
        if let FromInt(width) = op {
            let (width, integer) = (checked_width(width, place)?, self.types.make(Kind::Int));
            let expr = Width(width).wrap(self.coerce(first, integer, place)?);
            return Ok(self.value(expr, Kind::Bits(width)));
        }
        match wanted {
            1 => self.unary(term, op, first),
            _ => values.try_fold(first, |a, b| self.binary(term, op, a, b)),
        }
    }

    fn width(&self, value: &Value, place: Place) -> Result<Option<Width>> {
        match self.types.kind(value.ty) {
            Kind::Bits(width) => Ok(Some(Width(width))),
            Kind::Unknown => Ok(None),
            _ => Err(self.mismatch("a bit-vector", value.ty, place)),
        }
    }

    fn unary(&mut self, term: &Term, op: Bits, value: Value) -> Result<Value> {
        let place = term.place();
        let Some(width @ Width(bits)) = self.width(&value, place)? else {
            return Ok(self.pending(term, value.ty, None));
        };
        let x = value.expr;
        let (expr, bits) = match op {
            Bits::ToInt { is_signed } => return Ok(self.value(width.read(x, is_signed), Kind::Int)),
            Bits::Extract { high, low } if low <= high && high < bits => {
                let kept = high - low + 1;
                (if high + 1 == bits { down(x, low) } else { Width(kept).wrap(down(x, low)) }, kept)
            }
            Bits::Extract { .. } => {
                return Err(place.problem("these bits are not within the bit-vector"));
            }
            Bits::Extend { by, is_signed } => {
                let wider = checked_width(u64::from(bits) + u64::from(by), place)?;
                (if is_signed { Width(wider).wrap(width.read(x, true)) } else { x }, wider)
            }
            Bits::Repeat(count) => {
                let wider = checked_width(u64::from(bits) * u64::from(count), place)?;
                let pattern: BigInt = (0..count).map(|at| BigInt::from(1) << (at * bits)).sum();
                (x.binary(Multiply, Expr::Int(pattern)), wider)
            }
            Bits::Rotate { by, is_left } => {
                let left = if is_left { by % bits } else { bits - by % bits };
                let rotated = |[x]: [Expr; 1]| {
                    width.wrap(up(x.clone(), left)).binary(Add, down(x, bits - left))
                };
                (self.share([x], |_, x| Ok(rotated(x)))?, bits)
            }
            Bits::Not => (width.inverted(x), bits),
            _ => (width.wrap(Expr::Negate(Box::new(x))), bits),
        };
        Ok(self.value(expr, Kind::Bits(bits)))
    }

    fn binary(&mut self, term: &Term, op: Bits, a: Value, b: Value) -> Result<Value> {
        let place = term.place();
        if op != Bits::Concat {
            self.unify(b.ty, a.ty, place)?;
        }
        let (Some(width), Some(Width(low))) = (self.width(&a, place)?, self.width(&b, place)?)
        else {
            return Ok(self.pending(term, a.ty, None));
        };
        let (x, y) = (a.expr, b.expr);
        let read = |is_signed: bool| [x.clone(), y.clone()].map(|each| width.read(each, is_signed));
        let expr = match op {
            Bits::Concat => {
                let wider = checked_width(width.0 + low, place)?;
                return Ok(self.value(up(x, low).binary(Add, y), Kind::Bits(wider)));
            }
            Bits::Same => {
                return Ok(self.value(builtin(Builtin::ToInt, [x.binary(Equal, y)]), Kind::Bits(1)));
            }
            Bits::Compare { operator, is_signed } => {
                let [x, y] = read(is_signed);
                return Ok(self.value(x.binary(operator, y), Kind::Bool));
            }
            Bits::Overflows { operator, is_signed } => {
                let [x, y] = read(is_signed);
                let expr = self.share([x.binary(operator, y)], |_, [exact]| {
                    let wrapped =
                        builtin(Builtin::Wrap { bits: width.0, is_signed }, [exact.clone()]);
                    Ok(wrapped.binary(NotEqual, exact))
                })?;
                return Ok(self.value(expr, Kind::Bool));
            }
            Bits::And => builtin(Builtin::BitAnd, [x, y]),
            Bits::Or => builtin(Builtin::BitOr, [x, y]),
            Bits::Xor => builtin(Builtin::BitXor, [x, y]),
            Bits::Nand => width.inverted(builtin(Builtin::BitAnd, [x, y])),
            Bits::Nor => width.inverted(builtin(Builtin::BitOr, [x, y])),
            Bits::Xnor => width.inverted(builtin(Builtin::BitXor, [x, y])),
            Bits::Wrapping(operator) => width.wrap(x.binary(operator, y)),
            Bits::Quotient { is_signed } | Bits::Remainder { is_signed } => {
                self.share(read(is_signed), |_, both| Ok(divided(op, width, both)))?
            }
            Bits::Modulo => self.share(read(true), |_, both| Ok(divided(op, width, both)))?,
            Bits::ShiftRight { is_signed: true } => {
                width.wrap(self.shifted(width, width.read(x, true), y, &down)?)
            }
            Bits::ShiftRight { .. } => self.shifted(width, x, y, &down)?,
            _ => self.shifted(width, x, y, &|x, by| width.wrap(up(x, by)))?,
        };
        Ok(self.value(expr, Kind::Bits(width.0)))
    }

    /// A step for each bit of the amount, so that every factor is a constant.
    fn shifted(
        &mut self,
        width: Width,
        x: Expr,
        amount: Expr,
        shift: &dyn Fn(Expr, u32) -> Expr,
    ) -> Result<Expr> {
        if let Expr::Int(amount) = &amount {
            return Ok(shift(x, u32::try_from(amount).map_or(width.0, |by| by.min(width.0))));
        }
        let amount = builtin(Builtin::Min, [amount, Expr::int(width.0)]);
        self.share([amount], |this, [amount]| {
            (0..=width.0.ilog2()).try_fold(x, |x, bit| {
                let digit = builtin(Builtin::Remainder, [down(amount.clone(), bit), Expr::int(2)]);
                this.share([x], |_, [x]| {
                    Ok(compare(&digit, Equal, 1).choice(shift(x.clone(), 1 << bit), x))
                })
            })
        })
    }
}

/// The operands have been read as signed, if they are.
fn divided(op: Bits, width: Width, [x, y]: [Expr; 2]) -> Expr {
    let negative = |value: Expr| Expr::Negate(Box::new(value));
    let of_sizes =
        |how: Builtin| builtin(how, [&x, &y].map(|each| builtin(Builtin::Abs, [each.clone()])));
    let signed = |is_negative: Expr, size: Expr| is_negative.choice(negative(size.clone()), size);
    let (by_zero, result) = match op {
        Bits::Quotient { is_signed: false } => {
            (width.ones(), builtin(Builtin::Quotient, [x, y.clone()]))
        }
        Bits::Remainder { is_signed: false } => {
            (x.clone(), builtin(Builtin::Remainder, [x, y.clone()]))
        }
        Bits::Quotient { .. } => {
            let differ = compare(&x, Less, 0).binary(NotEqual, compare(&y, Less, 0));
            (
                compare(&x, Less, 0).choice(Expr::int(1), Expr::int(-1)),
                signed(differ, of_sizes(Builtin::Quotient)),
            )
        }
        Bits::Remainder { .. } => {
            (x.clone(), signed(compare(&x, Less, 0), of_sizes(Builtin::Remainder)))
        }
        _ => {
            let mirrored = negative(builtin(Builtin::Remainder, [negative(x.clone()), y.clone()]));
            (
                x.clone(),
                compare(&y, Less, 0).choice(mirrored, builtin(Builtin::Remainder, [x, y.clone()])),
            )
        }
    };
    let value = compare(&y, Equal, 0).choice(by_zero, result);
    let is_unsigned =
        matches!(op, Bits::Quotient { is_signed: false } | Bits::Remainder { is_signed: false });
    if is_unsigned { value } else { width.wrap(value) }
}
