//! The operations on bits and on unbounded integers.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use refute_specs::program::{Fact, Variable};
use refute_specs::{Builtin, Expr, Operator, Type};

use super::{Translator, power_of_two};
use crate::logic::sums::{Bounds, Sum};
use crate::term::{Binary, Division, IntegerOp, Node, Term, limits, signed};

/// A larger value gets a name, since terms share their parts and expressions do not.
const LARGEST_ATOM: usize = 48;

impl Translator<'_> {
    fn atom(&mut self, mut value: Expr, bounds: Bounds) -> Sum {
        if !self.scope.is_under_binder && value.descendants().len() > LARGEST_ATOM {
            let name = self.vocabulary.abbreviation(&value);
            if self.variables.iter().all(|known| known.name != name) {
                self.variables.push(Variable { name: name.clone(), ty: Type::Int, limits: None });
                self.facts.push(Fact::Defines(name.clone(), value));
            }
            value = Expr::Variable(name);
        }
        self.scope.sums.atom(value, bounds)
    }

    /// The value within the signed or the unsigned range.
    pub(super) fn read(&mut self, term: Term, is_signed: bool) -> Sum {
        let (sum, (least, most)) = (self.congruent(term), limits(term.width(), is_signed));
        let ((low, high), modulus) = (self.scope.sums.bounds(&sum), power_of_two(term.width()));
        let shift = (&least - low).div_ceil(&modulus) * modulus;
        match term.node() {
            _ if high + &shift <= most => sum.plus(shift.into()),
            Node::Ite(test, yes, no) if term.width() > 1 => {
                let (yes, no) = (self.read(yes, is_signed), self.read(no, is_signed));
                self.choice(test, yes, no)
            }
            // The notation has casts only to Rust's types.
            _ if !term.width().is_power_of_two() || term.width() < 8 => self
                .divide(sum.minus(least.clone().into()), power_of_two(term.width()).into())
                .1
                .plus(least.into()),
            _ => {
                let wrapped = Expr::Builtin(
                    Builtin::Wrap { bits: term.width(), is_signed },
                    vec![self.scope.sums.expression(&sum)],
                );
                self.atom(wrapped, (least, most))
            }
        }
    }

    pub(super) fn congruent(&mut self, term: Term) -> Sum {
        if let Some(known) = self.scope.numbers.get(&term) {
            return known.clone();
        }
        let sum = match term.as_constant() {
            Some(value) if term.width() == 1 => value.into(),
            Some(value) => signed(value, term.width()).into(),
            None if self.is_spent() => Sum::default(),
            None if term.width() == 1 => self.choice(term, 1.into(), 0.into()),
            None => self.operation(term),
        };
        self.scope.numbers.insert(term, sum.clone());
        sum
    }

    fn choice(&mut self, test: Term, yes: Sum, no: Sum) -> Sum {
        let test = self.condition(test, true);
        self.chosen(test, yes, no)
    }

    fn chosen(&mut self, test: Expr, yes: Sum, no: Sum) -> Sum {
        if let Expr::Bool(is_so) = test {
            return if is_so { yes } else { no };
        }
        let sums = &self.scope.sums;
        let (a, b) = (sums.bounds(&yes), sums.bounds(&no));
        self.atom(
            test.choice(sums.expression(&yes), sums.expression(&no)),
            (a.0.min(b.0), a.1.max(b.1)),
        )
    }

    pub(super) fn operation(&mut self, term: Term) -> Sum {
        match term.node() {
            Node::Variable { .. } | Node::Address(_) => {
                let value = self.unknown(term);
                self.atom(value, self.vocabulary.bounds(term))
            }
            Node::Offset(object, offset) => {
                self.congruent(Term::address(object)).plus(self.congruent(offset))
            }
            Node::Not(a) => Sum::from(-1).minus(self.congruent(a)),
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Ite(test, yes, no) => {
                let (yes, no) = (self.congruent(yes), self.congruent(no));
                self.choice(test, yes, no)
            }
            Node::Extract(a, low) => {
                let whole = self.congruent(a);
                self.divide(whole, power_of_two(low).into()).0
            }
            Node::Concat(high, low) => {
                self.congruent(high).times(&power_of_two(low.width())).plus(self.read(low, false))
            }
            Node::ZExt(a) => self.read(a, false),
            Node::SExt(a) => self.read(a, true),
            Node::Integer(IntegerOp::Narrow { is_signed }, [integer, _]) => {
                let (value, (low, high)) = (self.integer(integer), limits(term.width(), is_signed));
                let fits = [
                    Expr::Int(low.clone()).binary(Operator::AtMost, value.clone()),
                    value.clone().binary(Operator::AtMost, Expr::Int(high.clone())),
                ];
                self.atom(Expr::all(fits).choice(value, Expr::int(0)), (low, high))
            }
            _ => {
                let value = self.opaque(term);
                self.atom(value, self.vocabulary.bounds(term))
            }
        }
    }

    pub(super) fn arithmetic(&mut self, op: Binary, a: Sum, b: Sum) -> Sum {
        match (op, a.as_constant(), b.as_constant()) {
            (Binary::Add, ..) => a.plus(b),
            (Binary::Sub, ..) => a.minus(b),
            (_, Some(factor), _) => b.times(factor),
            (_, _, Some(factor)) => a.clone().times(factor),
            _ => {
                let sums = &self.scope.sums;
                let ((a_low, a_high), (b_low, b_high)) = (sums.bounds(&a), sums.bounds(&b));
                let mut corners =
                    [&a_low * &b_low, &a_low * &b_high, &a_high * b_low, a_high * b_high];
                corners.sort();
                let [low, _, _, high] = corners;
                self.atom(
                    sums.expression(&a).binary(Operator::Multiply, sums.expression(&b)),
                    (low, high),
                )
            }
        }
    }

    /// Euclidean. No path divides by zero, as that is checked first.
    pub(super) fn divide(&mut self, a: Sum, b: Sum) -> (Sum, Sum) {
        if let Some(quotient) = b.as_constant().and_then(|divisor| a.divided(divisor)) {
            return (quotient.clone(), a.minus(quotient.times(&b.constant)));
        }
        let sums = &self.scope.sums;
        let ((low, high), (least, most), operands) =
            (sums.bounds(&a), sums.bounds(&b), vec![sums.expression(&a), sums.expression(&b)]);
        let size = low.abs().max(high.abs());
        let bounds = match b.as_constant() {
            Some(divisor) if divisor.is_positive() => {
                (low.div_floor(divisor), high.div_floor(divisor))
            }
            _ if !low.is_negative() && !least.is_negative() => {
                (BigInt::zero(), high.div_floor(&least.clone().max(BigInt::one())))
            }
            _ => (-&size, size),
        };
        let largest: BigInt = least.abs().max(most.abs()) - 1;
        let rest = (BigInt::zero(), if low.is_negative() { largest } else { largest.min(high) });
        let quotient = self.atom(Expr::Builtin(Builtin::Quotient, operands.clone()), bounds);
        let rest = self.atom(Expr::Builtin(Builtin::Remainder, operands), rest);
        if !low.is_negative() && least.is_positive() {
            self.scope.sums.learn(&a.minus(quotient.clone()));
            self.scope.sums.learn(&b.minus(rest.clone()).minus(1.into()));
        }
        (quotient, rest)
    }

    fn binary(&mut self, op: Binary, a: Term, b: Term) -> Sum {
        use Binary::*;
        let width = a.width();
        match op {
            Add | Sub => {
                let (a, b) = (self.congruent(a), self.congruent(b));
                self.arithmetic(op, a, b)
            }
            // A large constant factor is read as the overflow check before it does.
            Mul => {
                let first = self.congruent(a);
                let is_natural = !self.scope.sums.bounds(&first).0.is_negative();
                let second = match b.as_constant() {
                    Some(factor) if is_natural && signed(factor, width) < -(1 << (width / 2)) => {
                        factor.into()
                    }
                    _ => self.congruent(b),
                };
                self.arithmetic(op, first, second)
            }
            UDiv | URem | SDiv | SRem => {
                let (a, b) = (
                    self.read(a, matches!(op, SDiv | SRem)),
                    self.read(b, matches!(op, SDiv | SRem)),
                );
                let is_natural = self.scope.sums.is_natural(&a);
                let mut result = |a: Sum| match (self.divide(a, b.clone()), op) {
                    ((quotient, _), UDiv | SDiv) => quotient,
                    ((_, rest), _) => rest,
                };
                if is_natural == Expr::Bool(true) {
                    return result(a);
                }
                let (plain, mirrored) = (result(a.clone()), result(Sum::default().minus(a)));
                self.chosen(is_natural, plain, Sum::default().minus(mirrored))
            }
            Shl | LShr | AShr => {
                let value = if op == Shl { self.congruent(a) } else { self.read(a, op == AShr) };
                let factor = match b.as_constant() {
                    Some(amount) => power_of_two(amount.min(width.into()) as u32).into(),
                    None => {
                        self.is_approximate = true;
                        let amount = Expr::Builtin(
                            Builtin::Min,
                            vec![self.number(b, false), Expr::int(width)],
                        );
                        self.atom(
                            Expr::Builtin(Builtin::Power, vec![Expr::int(2), amount]),
                            (BigInt::one(), power_of_two(width)),
                        )
                    }
                };
                if op == Shl {
                    self.arithmetic(Mul, value, factor)
                } else {
                    self.divide(value, factor).0
                }
            }
            And if let Some(mask) = b.as_constant()
                && let field = mask >> mask.trailing_zeros()
                && field & field.wrapping_add(1) == 0 =>
            {
                let (whole, low) = (self.congruent(a), power_of_two(mask.trailing_zeros()));
                let lowered = self.divide(whole, low.clone().into()).0;
                self.divide(lowered, (BigInt::from(field) + BigInt::one()).into()).1.times(&low)
            }
            Or | Xor if a.range().zeros | b.range().zeros == crate::term::mask(width) => {
                self.read(a, false).plus(self.read(b, false))
            }
            And | Or | Xor => {
                self.is_approximate = true;
                let builtin = match op {
                    And => Builtin::BitAnd,
                    Or => Builtin::BitOr,
                    _ => Builtin::BitXor,
                };
                let value =
                    Expr::Builtin(builtin, vec![self.number(a, false), self.number(b, false)]);
                self.atom(value, limits(width, false))
            }
        }
    }

    pub(super) fn integer(&mut self, term: Term) -> Expr {
        if self.is_spent() {
            return Expr::int(0);
        }
        let (op, [a, b]) = match term.node() {
            Node::Ite(test, yes, no) => {
                return self.condition(test, true).choice(self.integer(yes), self.integer(no));
            }
            Node::Integer(op, operands) if term.as_integer().is_none() => (op, operands),
            _ => return Expr::Int(term.as_integer().expect("the rest are constants")),
        };
        let (builtin, kind) = match op {
            IntegerOp::Unknown => return Expr::Variable(self.name(a)),
            IntegerOp::Widen { is_signed } => {
                let sum = self.read(a, is_signed);
                return self.scope.sums.expression(&sum);
            }
            IntegerOp::Add => return self.integer(a).binary(Operator::Add, self.integer(b)),
            IntegerOp::Sub => return self.integer(a).binary(Operator::Subtract, self.integer(b)),
            IntegerOp::Mul => return self.integer(a).binary(Operator::Multiply, self.integer(b)),
            IntegerOp::Quotient(kind) => (Builtin::Quotient, kind),
            IntegerOp::Remainder(kind) => (Builtin::Remainder, kind),
            _ => unreachable!("{op:?} gives no integer"),
        };
        let (a, b) = (self.integer(a), self.integer(b));
        let of = |a: Expr| Expr::Builtin(builtin, vec![a, b.clone()]);
        match kind {
            Division::Euclidean => of(a),
            Division::Truncating => a
                .clone()
                .binary(Operator::AtLeast, Expr::int(0))
                .choice(of(a.clone()), Expr::Negate(of(Expr::Negate(a.into())).into())),
        }
    }
}
