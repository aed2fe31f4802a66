//! Unbounded integers.
//!
//! A program holds one as a word, so that registers, memory and merges need not know of them. An
//! integer term is a word-wide [`Node::Integer`], a constant code, or a choice between integer
//! terms. Only [`Node::Integer`] looks at its value. To any other node, its bits are arbitrary.

use std::ops::Range;

use num_bigint::BigInt;
use num_traits::{Euclid, One, Zero};
use rustc_hash::FxHashMap;

use super::arena::{self, intern};
use super::{Binary, Compare, MAX_WIDTH, Node, Term, WORD, Width, mask, signed};

/// These codes stand for themselves, as in the runtime. Those above number the large constants.
const SMALL: Range<i64> = -(1 << 62)..1 << 62;
/// How many different mixtures of parts of words one integer may be recovered from.
const MOST_MIXTURES: usize = 4096;
/// Longer sums are easier as integers.
const DEEPEST_SUM: u32 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Division {
    Truncating,
    Euclidean,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntegerOp {
    /// Any integer. A model can only give it the value of its operand, a variable of its own.
    Unknown,
    /// The value of a bit-vector.
    Widen {
        is_signed: bool,
    },
    Add,
    Sub,
    Mul,
    /// A zero divisor gives zero, for both of these.
    Quotient(Division),
    Remainder(Division),
    Less,
    Equal,
    /// The bit-vector with this value, or zero if there is none.
    Narrow {
        is_signed: bool,
    },
}

/// The least and greatest values of a machine type.
pub fn limits(width: Width, is_signed: bool) -> (BigInt, BigInt) {
    let least = if is_signed { -(BigInt::one() << (width - 1)) } else { BigInt::zero() };
    (least.clone(), least + mask(width))
}

impl IntegerOp {
    pub fn arity(self) -> usize {
        if matches!(self, Self::Unknown | Self::Widen { .. } | Self::Narrow { .. }) { 1 } else { 2 }
    }

    pub fn gives_integer(self) -> bool {
        !matches!(self, Self::Less | Self::Equal | Self::Narrow { .. })
    }

    pub(super) fn widen(self, width: Width, bits: u128) -> BigInt {
        match self {
            Self::Widen { is_signed: false } => bits.into(),
            _ => signed(bits, width).into(),
        }
    }

    /// For an operation from integers to an integer.
    pub(super) fn compute(self, a: &BigInt, b: &BigInt) -> BigInt {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Quotient(_) | Self::Remainder(_) if b.is_zero() => BigInt::zero(),
            Self::Quotient(Division::Truncating) => a / b,
            Self::Remainder(Division::Truncating) => a % b,
            Self::Quotient(Division::Euclidean) => a.div_euclid(b),
            Self::Remainder(Division::Euclidean) => a.rem_euclid(b),
            _ => unreachable!("{self:?} is not arithmetic"),
        }
    }

    /// For an operation from integers to bits.
    pub(super) fn observe(self, width: Width, a: &BigInt, b: &BigInt) -> u128 {
        match self {
            Self::Less => (a < b).into(),
            Self::Equal => (a == b).into(),
            Self::Narrow { is_signed } => bits_of(a, width, is_signed).unwrap_or(0),
            _ => unreachable!("{self:?} gives an integer"),
        }
    }
}

fn bits_of(value: &BigInt, width: Width, is_signed: bool) -> Option<u128> {
    match is_signed {
        true => (i128::try_from(value).ok())
            .filter(|&value| signed(value as u128, width) == value)
            .map(|value| value as u128 & mask(width)),
        false => u128::try_from(value).ok().filter(|&value| value <= mask(width)),
    }
}

impl Term {
    pub fn integer(value: BigInt) -> Self {
        let small = i64::try_from(&value).ok().filter(|value| SMALL.contains(value));
        Self::word(small.unwrap_or_else(|| SMALL.end + arena::intern_integer(value) as i64) as u64)
    }

    /// The value of a constant integer term.
    pub fn as_integer(self) -> Option<BigInt> {
        match self.as_u64()? as i64 {
            code if SMALL.contains(&code) => Some(code.into()),
            code => arena::integer(code.checked_sub(SMALL.end)?.try_into().ok()?),
        }
    }

    /// Any integer. The variable must be used for nothing else.
    pub fn unknown_integer(variable: Self) -> Self {
        intern(WORD, Node::Integer(IntegerOp::Unknown, [variable, Self::zero(WORD)]))
    }

    /// The integer that these bits stand for.
    pub fn widen(self, is_signed: bool) -> Self {
        let op = IntegerOp::Widen { is_signed };
        match self.node() {
            Node::Constant(bits) => Self::integer(op.widen(self.width(), bits)),
            Node::ZExt(inner) => inner.widen(false),
            Node::SExt(inner) if is_signed => inner.widen(true),
            _ => (self.map_leaves(&|leaf| leaf.widen(is_signed)))
                .unwrap_or_else(|| intern(WORD, Node::Integer(op, [self, Self::zero(WORD)]))),
        }
    }

    fn as_widened(self) -> Option<(Self, bool)> {
        match self.node() {
            Node::Integer(IntegerOp::Widen { is_signed }, [bits, _]) => Some((bits, is_signed)),
            _ => None,
        }
    }

    pub fn narrow(self, width: Width, is_signed: bool) -> Self {
        let (op, zero) = (IntegerOp::Narrow { is_signed }, BigInt::zero());
        match self.as_widened() {
            Some((bits, same)) if (bits.width(), same) == (width, is_signed) => bits,
            _ if let Some((bits, own)) = self.as_bits(DEEPEST_SUM) => {
                let (least, most) = limits(width, is_signed);
                let is_outside = self
                    .integer_binary(IntegerOp::Less, Self::integer(least))
                    .or(Self::integer(most).integer_binary(IntegerOp::Less, self));
                is_outside.ite(
                    Self::zero(width),
                    if own { bits.resize_signed(width) } else { bits.resize(width) },
                )
            }
            _ => self
                .map_leaves(&|leaf| {
                    let value = leaf.as_integer().expect("a leaf of an integer term is one");
                    Self::constant(width, op.observe(width, &value, &zero))
                })
                .unwrap_or_else(|| intern(width, Node::Integer(op, [self, Self::zero(WORD)]))),
        }
    }

    /// Arithmetic on two integer terms, or a comparison of them.
    pub fn integer_binary(self, op: IntegerOp, other: Self) -> Self {
        use IntegerOp::*;
        if let (Some(a), Some(b)) = (self.as_integer(), other.as_integer()) {
            return match op.gives_integer() {
                true => Self::integer(op.compute(&a, &b)),
                false => Self::constant(1, op.observe(1, &a, &b)),
            };
        }
        let (a, b) =
            if matches!(op, Add | Mul | Equal) { self.ordered(other) } else { (self, other) };
        let (zero, one) = (Self::zero(WORD), Self::word(1));
        let simpler = match (op, a.node()) {
            _ if b.is_constant() && a.constant_leaves().is_some() => {
                a.map_leaves(&|leaf| leaf.integer_binary(op, b))
            }
            _ if a.is_constant() && b.constant_leaves().is_some() => {
                b.map_leaves(&|leaf| a.integer_binary(op, leaf))
            }
            (Less | Equal, _) if a == b => Some(Self::truth(op == Equal)),
            (Less | Equal, _) => a.compare_as_bits(op, b),
            (Add | Sub, _) if b == zero => Some(a),
            (Mul | Quotient(_), _) if b == one => Some(a),
            (Mul, _) if b == zero => Some(zero),
            (Quotient(_), Node::Integer(Mul, [x, y])) if b == x || b == y => {
                Some(b.integer_binary(Equal, zero).ite(zero, if b == x { y } else { x }))
            }
            (Remainder(_), Node::Integer(Mul, [x, y])) if b == x || b == y => Some(zero),
            (Quotient(_) | Remainder(_), _) => a.divide_as_bits(op, b),
            _ => None,
        };
        let width = if op.gives_integer() { WORD } else { 1 };
        simpler.unwrap_or_else(|| intern(width, Node::Integer(op, [a, b])))
    }

    /// A specification that divides as its code does then has the very same term.
    fn divide_as_bits(self, op: IntegerOp, divisor: Self) -> Option<Self> {
        let (bits, _) = self.as_widened().filter(|(_, is_signed)| !is_signed)?;
        let divisor =
            bits_of(&divisor.as_integer()?, bits.width(), false).filter(|&value| value != 0)?;
        let op = if matches!(op, IntegerOp::Quotient(_)) { Binary::UDiv } else { Binary::URem };
        Some(bits.binary(op, bits.like(divisor)).widen(false))
    }

    /// Bits with its value, and whether they are signed, if it is a short sum of bit-vectors.
    fn as_bits(self, depth: u32) -> Option<(Self, bool)> {
        let signed = |part: Self| match part.as_integer() {
            Some(value) => {
                let width = Some(value.bits() as Width + 1).filter(|&width| width <= MAX_WIDTH)?;
                Some(Self::constant(width, bits_of(&value, width, true)?))
            }
            None => match part.as_bits(depth.checked_sub(1)?)? {
                (bits, true) => Some(bits),
                (bits, false) => (bits.width() < MAX_WIDTH).then(|| bits.zext(bits.width() + 1)),
            },
        };
        let (op, a, b) = match self.node() {
            Node::Integer(IntegerOp::Add, [a, b]) => (Binary::Add, a, b),
            Node::Integer(IntegerOp::Sub, [a, b]) => (Binary::Sub, a, b),
            Node::Integer(IntegerOp::Mul, [a, b])
                if b.as_integer().is_some_and(|factor| factor.bits() <= 4) =>
            {
                (Binary::Mul, a, b)
            }
            _ => return self.as_widened(),
        };
        let (a, b) = (signed(a)?, signed(b)?);
        let width =
            if op == Binary::Mul { a.width() + b.width() } else { a.width().max(b.width()) + 1 };
        (width <= MAX_WIDTH).then(|| (a.sext(width).binary(op, b.sext(width)), true))
    }

    /// Intervals and the built-in solver learn only from comparisons of bit-vectors.
    fn compare_as_bits(self, op: IntegerOp, other: Self) -> Option<Self> {
        let relation = |is_signed: bool| match op {
            IntegerOp::Equal => Compare::Eq,
            _ if is_signed => Compare::Slt,
            _ => Compare::Ult,
        };
        let sides = [self, other].map(|side| side.as_bits(DEEPEST_SUM));
        if let [Some(a), Some(b)] = sides {
            let is_signed = a.1 || b.1;
            let needs = |(bits, own): (Self, bool)| bits.width() + u32::from(own != is_signed);
            let width = Some(needs(a).max(needs(b))).filter(|&width| width <= MAX_WIDTH)?;
            let [a, b] =
                [a, b].map(|(bits, own)| if own { bits.sext(width) } else { bits.zext(width) });
            return Some(a.compare(relation(is_signed), b));
        }
        let (bits, is_signed) = sides[0].or(sides[1])?;
        let constant = self.as_integer().or_else(|| other.as_integer())?;
        Some(match (bits_of(&constant, bits.width(), is_signed), self.is_constant()) {
            (Some(value), true) => bits.like(value).compare(relation(is_signed), bits),
            (Some(value), false) => bits.compare(relation(is_signed), bits.like(value)),
            // Every value of the type lies on the same side of the constant as zero does.
            (None, true) => Self::constant(1, op.observe(1, &constant, &BigInt::zero())),
            (None, false) => Self::constant(1, op.observe(1, &BigInt::zero(), &constant)),
        })
    }

    /// The integer term that a word holds, and the condition under which it holds one. Memory may
    /// have cut the word up, and merged the parts with those of an enum's other variants.
    pub fn recover_integer(self) -> (Self, Self) {
        self.recover(&mut FxHashMap::default(), &mut { MOST_MIXTURES })
    }

    fn recover(self, known: &mut FxHashMap<Self, (Self, Self)>, fuel: &mut usize) -> (Self, Self) {
        let (test, yes, no) = match self.node() {
            Node::Integer(op, _) if op.gives_integer() => return (self, Self::TRUE),
            Node::Constant(_) if self.as_integer().is_some() => return (self, Self::TRUE),
            _ if let Some(&found) = known.get(&self) => return found,
            Node::Ite(test, yes, no) => (test, yes, no),
            _ if let Some(test) = self.first_choice().filter(|_| *fuel > 0) => {
                *fuel -= 1;
                (test, self.choosing(test, true), self.choosing(test, false))
            }
            _ => return (Self::zero(WORD), Self::FALSE),
        };
        let found = match (yes.recover(known, fuel), no.recover(known, fuel)) {
            ((_, Self::FALSE), (integer, holds)) => (integer, test.not().and(holds)),
            ((integer, holds), (_, Self::FALSE)) => (integer, test.and(holds)),
            (yes, no) => (test.ite(yes.0, no.0), test.ite(yes.1, no.1)),
        };
        known.insert(self, found);
        found
    }

    /// The test of a choice between the parts that a word was put together from.
    fn first_choice(self) -> Option<Self> {
        match self.node() {
            Node::Ite(test, ..) => Some(test),
            Node::Extract(part, _) | Node::ZExt(part) => part.first_choice(),
            Node::Concat(high, low) => low.first_choice().or_else(|| high.first_choice()),
            _ => None,
        }
    }

    fn choosing(self, test: Self, holds: bool) -> Self {
        let chosen = |part: Self| part.choosing(test, holds);
        match self.node() {
            Node::Ite(same, yes, no) if same == test => chosen(if holds { yes } else { no }),
            Node::Extract(whole, low) => chosen(whole).extract(low, self.width()),
            Node::ZExt(part) => chosen(part).zext(self.width()),
            Node::Concat(high, low) => chosen(high).concat(chosen(low)),
            _ => self,
        }
    }

    /// The unknown integers that the terms mention.
    pub fn unknown_integers(roots: &[Self]) -> Vec<Self> {
        Self::find(roots, |node| matches!(node, Node::Integer(IntegerOp::Unknown, _)))
    }
}
