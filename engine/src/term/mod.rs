//! Bit-vector terms, hash-consed and simplified as they are built.
//!
//! A condition is a term one bit wide, a float is its bit pattern, and a pointer is an object's
//! unknown address plus an offset. Small constants and pointers with a constant offset live in the
//! handle itself, so concrete execution never touches the arena.

mod arena;
mod arithmetic;
mod bits;
mod bytes;
mod compare;
mod float;
mod float_range;
mod integer;
mod logic;
mod model;
mod node;
mod range;
mod transfer;

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

use std::fmt;

pub use arena::{ObjectId, Region, Support, Theories, reset};
pub use bytes::ByteSet;
pub use float::{FloatOp, Rounding, from_f64, to_f64};
pub use integer::{Division, IntegerOp, limits};
pub use model::{Evaluator, Model};
pub use node::{Binary, Compare, Node, Overflow, mask, signed};
pub use range::Range;

/// A width in bits, from 1 to 128.
pub type Width = u32;

pub const MAX_WIDTH: Width = 128;
pub const WORD: Width = 64;

/// The low two bits are a tag. The rest is a width and a payload, or an object and an offset.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u64);

const SMALL_CONSTANT: u64 = 0;
const LARGE_CONSTANT: u64 = 1;
const POINTER: u64 = 2;
const INTERNED: u64 = 3;
const PAYLOAD_SHIFT: u32 = 9;

impl Term {
    pub const FALSE: Self = Self::zero(1);
    pub const TRUE: Self = Self::ones(1);

    const fn pack(tag: u64, width: Width, payload: i64) -> Self {
        Self(tag | ((width as u64 - 1) << 2) | ((payload as u64) << PAYLOAD_SHIFT))
    }

    fn tag(self) -> u64 {
        self.0 & 3
    }

    fn payload(self) -> i64 {
        self.0 as i64 >> PAYLOAD_SHIFT
    }

    pub const fn zero(width: Width) -> Self {
        Self::pack(SMALL_CONSTANT, width, 0)
    }

    pub const fn ones(width: Width) -> Self {
        Self::pack(SMALL_CONSTANT, width, -1)
    }

    /// Bits of `value` beyond the width are dropped.
    #[inline]
    pub fn constant(width: Width, value: u128) -> Self {
        let extended = signed(value, width);
        let limit = 1i128 << (63 - PAYLOAD_SHIFT);
        if (-limit..limit).contains(&extended) {
            Self::pack(SMALL_CONSTANT, width, extended as i64)
        } else {
            Self::pack(LARGE_CONSTANT, width, arena::intern_constant(value & mask(width)))
        }
    }

    pub fn word(value: u64) -> Self {
        Self::constant(WORD, value.into())
    }

    pub fn truth(value: bool) -> Self {
        if value { Self::TRUE } else { Self::FALSE }
    }

    /// A new unknown. Solvers try the signed reading of its bits first if `is_signed`.
    pub fn variable(width: Width, is_signed: bool) -> Self {
        arena::variable(width, is_signed)
    }

    #[inline]
    pub fn pointer(object: ObjectId, offset: Self) -> Self {
        if offset.tag() == SMALL_CONSTANT
            && let Ok(small) = i32::try_from(offset.payload())
        {
            return Self(POINTER | (u64::from(object.index()) << 2) | ((small as u64) << 32));
        }
        arena::intern(WORD, Node::Offset(object, offset))
    }

    pub fn address(object: ObjectId) -> Self {
        Self::pointer(object, Self::zero(WORD))
    }

    #[inline]
    pub fn width(self) -> Width {
        if self.tag() == POINTER { WORD } else { ((self.0 >> 2) & 127) as Width + 1 }
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        self.tag() <= LARGE_CONSTANT
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.tag() == SMALL_CONSTANT && self.payload() == 0
    }

    #[inline]
    pub fn is_ones(self) -> bool {
        self.tag() == SMALL_CONSTANT && self.payload() == -1
    }

    #[inline]
    pub fn as_constant(self) -> Option<u128> {
        match self.tag() {
            SMALL_CONSTANT => Some(i128::from(self.payload()) as u128 & mask(self.width())),
            LARGE_CONSTANT => Some(arena::constant(self.payload())),
            _ => None,
        }
    }

    #[inline]
    pub fn as_u64(self) -> Option<u64> {
        self.as_constant().and_then(|value| value.try_into().ok())
    }

    /// The object and offset, if both are known and the offset is small.
    #[inline]
    pub fn as_fixed_pointer(self) -> Option<(ObjectId, i64)> {
        let object = ObjectId::from_index(self.0 as u32 >> 2);
        (self.tag() == POINTER).then_some((object, self.0 as i64 >> 32))
    }

    #[inline]
    pub fn as_pointer(self) -> Option<(ObjectId, Self)> {
        if let Some((object, offset)) = self.as_fixed_pointer() {
            return Some((object, Self::pack(SMALL_CONSTANT, WORD, offset)));
        }
        match (self.tag() == INTERNED && self.width() == WORD).then(|| self.node()) {
            Some(Node::Offset(object, offset)) => Some((object, offset)),
            _ => None,
        }
    }

    /// A dense number for each compound term or variable.
    #[inline]
    pub fn index(self) -> Option<usize> {
        (self.tag() == INTERNED).then(|| self.payload() as usize)
    }

    pub fn node(self) -> Node {
        if let Some(index) = self.index() {
            return arena::entry(index, |entry| entry.node);
        }
        match self.as_pointer() {
            Some((object, offset)) if offset.is_zero() => Node::Address(object),
            Some((object, offset)) => Node::Offset(object, offset),
            None => Node::Constant(self.as_constant().expect("the only tags left are constants")),
        }
    }

    /// What is known of the value whatever the variables are.
    pub fn range(self) -> Range {
        match self.index() {
            Some(index) => arena::entry(index, |entry| entry.range),
            None => Range::of(self.node(), self.width(), Self::range),
        }
    }

    pub fn support(self) -> Support {
        match (self.index(), self.as_fixed_pointer()) {
            (Some(index), _) => arena::entry(index, |entry| entry.support),
            (_, Some((object, _))) => Support::of_address(object),
            _ => Support::default(),
        }
    }

    pub fn theories(self) -> Theories {
        self.index().map(|index| arena::entry(index, |entry| entry.theories)).unwrap_or_default()
    }

    /// Whether the term is a choice, and some alternative is a pointer.
    #[inline]
    pub fn chooses_pointer(self) -> bool {
        self.index().is_some_and(|index| arena::entry(index, |entry| entry.chooses_pointer))
    }

    /// The number of leaves, if the term is a small tree of choices between constants.
    fn constant_leaves(self) -> Option<u8> {
        match self.index() {
            Some(index) => arena::entry(index, |entry| entry.constant_leaves),
            None => self.is_constant().then_some(1),
        }
    }

    /// Applies `operation` to each leaf of a small tree of choices between constants.
    fn map_leaves(self, operation: &impl Fn(Self) -> Self) -> Option<Self> {
        self.constant_leaves()?;
        Some(match self.node() {
            Node::Ite(test, yes, no) => {
                test.ite(yes.map_leaves(operation)?, no.map_leaves(operation)?)
            }
            _ => operation(self),
        })
    }

    /// The variables and addresses that the terms mention, in order of first appearance.
    pub fn unknowns(roots: &[Self]) -> Vec<Self> {
        Self::find(roots, |node| matches!(node, Node::Variable { .. } | Node::Address(_)))
    }

    /// The outermost terms of a kind.
    pub fn find(roots: &[Self], is_wanted: impl Fn(Node) -> bool) -> Vec<Self> {
        let mut seen = rustc_hash::FxHashSet::default();
        let mut pending: Vec<Self> = roots.iter().rev().copied().collect();
        let mut found = Vec::new();
        while let Some(term) = pending.pop() {
            if !term.is_constant() && seen.insert(term) {
                match term.node() {
                    node if is_wanted(node) => found.push(term),
                    node => pending.extend(node.operands()),
                }
            }
        }
        found
    }
}

impl fmt::Debug for Term {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Terms are graphs; printed in full as trees they can be exponentially long.
        let depth = out.precision().unwrap_or(5);
        match self.node() {
            Node::Constant(value) => {
                write!(out, "{}i{}", signed(value, self.width()), self.width())
            }
            Node::Variable { number, .. } => write!(out, "v{number}"),
            Node::Address(object) => write!(out, "@{}", object.index()),
            _ if depth == 0 => write!(out, "t{}", self.payload()),
            node => {
                write!(out, "({}:{}", node.name(), self.width())?;
                for operand in node.operands() {
                    write!(out, " {operand:.*?}", depth - 1)?;
                }
                write!(out, ")")
            }
        }
    }
}
