//! Conditions on one small variable, as the sets of its values that meet them.
//!
//! Parsers test one byte in many ways. With sets, equal tests are one term, the tests on paths that
//! rejoin cancel exactly, and a path's facts decide them with no solver.

use std::ops::{BitAnd, BitOr, Not};

use smallvec::SmallVec;

use super::{Binary, Node, Range, Term, Width, arena};

pub(super) const WIDTHS: std::ops::RangeInclusive<Width> = 2..=8;
/// A larger tree costs too much to evaluate on every value.
const MOST_NODES: u8 = 40;

/// For a variable of under eight bits, the set repeats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ByteSet([u128; 2]);

impl ByteSet {
    pub const EMPTY: Self = Self([0; 2]);
    pub const FULL: Self = Self([u128::MAX; 2]);

    pub fn of(mut has: impl FnMut(u8) -> bool) -> Self {
        Self(
            [0, 128]
                .map(|start| (0..128).fold(0, |bits, at| bits | u128::from(has(start + at)) << at)),
        )
    }

    pub fn contains(self, value: u8) -> bool {
        self.0[usize::from(value / 128)] >> (value % 128) & 1 == 1
    }

    /// None if the set is empty.
    pub fn range(self, width: Width) -> Option<Range> {
        let members = (0..=u8::MAX >> (8 - width)).filter(|&value| self.contains(value));
        let (least, most) = (members.clone().next()?, members.clone().next_back()?);
        Range::unsigned(width, least.into(), most.into()).tightened()
    }
}

impl BitAnd for ByteSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self([0, 1].map(|half| self.0[half] & other.0[half]))
    }
}

impl BitOr for ByteSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        !(!self & !other)
    }
}

impl Not for ByteSet {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0.map(|half| !half))
    }
}

/// A term whose only unknown is a small variable.
#[derive(Clone, Copy)]
pub(super) struct OfByte {
    pub variable: Term,
    /// What must be evaluated to get its values. A condition's are kept.
    pub nodes: u8,
}

impl OfByte {
    pub fn of(node: Node) -> Option<Self> {
        if matches!(node, Node::Float(..) | Node::Integer(..)) {
            return None;
        }
        let mut found: Option<Self> = None;
        for operand in node.operands().into_iter().filter(|operand| !operand.is_constant()) {
            let Self { variable, nodes } = arena::entry(operand.index()?, |entry| entry.of_byte)?;
            let so_far = found.get_or_insert(Self { variable, nodes: 1 });
            so_far.nodes += if operand.width() == 1 { 1 } else { nodes };
            if so_far.variable != variable || so_far.nodes > MOST_NODES {
                return None;
            }
        }
        found
    }
}

/// Of a condition that is [`OfByte`].
pub(super) fn set_of(node: Node) -> ByteSet {
    match node {
        Node::Not(a) if let Some((_, set)) = a.as_byte_set() => !set,
        Node::Binary(Binary::And, a, b)
            if let (Some((_, left)), Some((_, right))) = (a.as_byte_set(), b.as_byte_set()) =>
        {
            left & right
        }
        _ => {
            let values = values(node, 1);
            ByteSet::of(|byte| values[usize::from(byte)] == 1)
        }
    }
}

fn values(node: Node, width: Width) -> Vec<u128> {
    let of_term = |term: Term| match (term.node(), term.as_byte_set()) {
        (_, Some((_, set))) => (0..=u8::MAX).map(|byte| set.contains(byte).into()).collect(),
        (Node::Constant(value), _) => vec![value; 256],
        (Node::Variable { .. }, _) => {
            (0..256).map(|byte| byte & super::mask(term.width())).collect()
        }
        (node, _) => values(node, term.width()),
    };
    let operands = node.operands();
    let tables: SmallVec<[Vec<u128>; 3]> = operands.iter().map(|&term| of_term(term)).collect();
    let table = |term: Term| &tables[operands.iter().position(|&each| each == term).unwrap_or(0)];
    (0..256).map(|byte| node.apply(width, |operand| table(operand)[byte])).collect()
}

impl Term {
    /// For a condition on one small variable: that, and the values for which it holds.
    #[inline]
    pub fn as_byte_set(self) -> Option<(Self, ByteSet)> {
        let variable =
            arena::entry(self.index().filter(|_| self.width() == 1)?, |entry| entry.of_byte)?
                .variable;
        Some((variable, arena::byte_set(self)))
    }
}
