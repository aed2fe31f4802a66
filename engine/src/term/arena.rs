//! The table of terms and objects. There is one for each thread, so that a term can be a plain
//! word with methods.

use std::cell::RefCell;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::bytes::{self, ByteSet, OfByte};
use super::{Binary, INTERNED, IntegerOp, Node, Overflow, Range, Term, Width};

/// Operations are pushed into choices between at most this many constants.
const MOST_CONSTANT_LEAVES: u8 = 12;

/// A superset of the unknowns in a term. Terms whose supports do not meet are independent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Support(u128);

impl Support {
    const VARIABLE_BITS: u32 = 116;

    pub(super) fn of_address(object: ObjectId) -> Self {
        Self(1 << (Self::VARIABLE_BITS + object.0 % (u128::BITS - Self::VARIABLE_BITS)))
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn has_address(self) -> bool {
        self.0 >> Self::VARIABLE_BITS != 0
    }
}

/// What a solver must be good at to decide a term.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Theories {
    pub floats: bool,
    /// Multiplication or division of two unknown operands.
    pub nonlinear: bool,
    /// Multiplication or division of any kind, or unbounded integers.
    pub scaling: bool,
    /// Unbounded ones.
    pub integers: bool,
}

impl Theories {
    pub fn union(self, other: Self) -> Self {
        Self {
            floats: self.floats | other.floats,
            nonlinear: self.nonlinear | other.nonlinear,
            scaling: self.scaling | other.scaling,
            integers: self.integers | other.integers,
        }
    }

    pub fn of_all(terms: &[Term]) -> Self {
        terms.iter().map(|term| term.theories()).fold(Self::default(), Self::union)
    }

    fn of(node: Node) -> Self {
        use Binary::{Mul, SDiv, SRem, UDiv, URem};
        match node {
            Node::Float(..) => Self { floats: true, ..Self::default() },
            Node::Integer(op, [_, right]) => {
                let multiplies =
                    matches!(op, IntegerOp::Mul | IntegerOp::Quotient(_) | IntegerOp::Remainder(_));
                Self {
                    floats: false,
                    nonlinear: multiplies && !right.is_constant(),
                    scaling: true,
                    integers: true,
                }
            }
            Node::Binary(Mul | UDiv | URem | SDiv | SRem, _, right)
            | Node::Overflows(Overflow::UMul | Overflow::SMul, _, right) => {
                Self { nonlinear: !right.is_constant(), scaling: true, ..Self::default() }
            }
            _ => Self::default(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Region {
    Stack,
    Heap,
    Static,
    /// Read-only data, which the linker may overlay with other read-only data.
    Constant,
    Function,
}

/// One allocation. An identifier is never used again, so a dangling pointer stays dangling.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ObjectId(u32);

impl ObjectId {
    pub fn new(region: Region, align: u64) -> Self {
        ARENA.with_borrow_mut(|arena| {
            assert!(arena.objects.len() < 1 << 30, "too many allocations");
            arena.objects.push((region, align.trailing_zeros() as u8));
            Self(arena.objects.len() as u32 - 1)
        })
    }

    pub(super) fn from_index(index: u32) -> Self {
        Self(index)
    }

    pub fn index(self) -> u32 {
        self.0
    }

    pub fn region(self) -> Region {
        self.region_and_align().0
    }

    #[inline]
    pub fn region_and_align(self) -> (Region, u64) {
        let (region, exponent) = ARENA.with_borrow(|arena| arena.objects[self.0 as usize]);
        (region, 1 << exponent)
    }

    pub fn align(self) -> u64 {
        self.region_and_align().1
    }
}

pub(super) struct Entry {
    pub node: Node,
    pub range: Range,
    pub support: Support,
    pub theories: Theories,
    pub constant_leaves: Option<u8>,
    pub chooses_pointer: bool,
    pub of_byte: Option<OfByte>,
}

#[derive(Default)]
struct Arena {
    entries: Vec<Entry>,
    terms: FxHashMap<(Width, Node), Term>,
    constants: Vec<u128>,
    constant_indices: FxHashMap<u128, i64>,
    /// Floats with an unknown NaN, and the same floats without.
    numeric: FxHashMap<Term, Term>,
    byte_sets: FxHashMap<Term, ByteSet>,
    /// The one condition for each variable and set.
    byte_conditions: FxHashMap<(Term, ByteSet), Term>,
    integers: Vec<BigInt>,
    integer_indices: FxHashMap<BigInt, usize>,
    objects: Vec<(Region, u8)>,
    variables: u32,
}

thread_local! {
    static ARENA: RefCell<Arena> = RefCell::default();
}

/// Frees every term and object of this thread. None made earlier may be used afterwards.
pub fn reset() {
    ARENA.take();
}

#[inline]
pub(super) fn entry<T>(index: usize, read: impl FnOnce(&Entry) -> T) -> T {
    ARENA.with_borrow(|arena| read(&arena.entries[index]))
}

pub(super) fn constant(index: i64) -> u128 {
    ARENA.with_borrow(|arena| arena.constants[index as usize])
}

pub(super) fn intern_constant(value: u128) -> i64 {
    ARENA.with_borrow_mut(|arena| {
        *arena.constant_indices.entry(value).or_insert_with(|| {
            arena.constants.push(value);
            arena.constants.len() as i64 - 1
        })
    })
}

pub(super) fn integer(index: usize) -> Option<BigInt> {
    ARENA.with_borrow(|arena| arena.integers.get(index).cloned())
}

pub(super) fn intern_integer(value: BigInt) -> usize {
    ARENA.with_borrow_mut(|arena| {
        *arena.integer_indices.entry(value).or_insert_with_key(|value| {
            arena.integers.push(value.clone());
            arena.integers.len() - 1
        })
    })
}

pub(super) fn numeric(float: Term) -> Option<Term> {
    ARENA.with_borrow(|arena| arena.numeric.get(&float).copied())
}

pub(super) fn set_numeric(float: Term, numeric: Term) {
    ARENA.with_borrow_mut(|arena| arena.numeric.insert(float, numeric));
}

pub(super) fn byte_set(condition: Term) -> ByteSet {
    ARENA.with_borrow(|arena| arena.byte_sets[&condition])
}

pub(super) fn variable(width: Width, is_signed: bool) -> Term {
    let number = ARENA.with_borrow_mut(|arena| {
        arena.variables += 1;
        arena.variables - 1
    });
    intern(width, Node::Variable { number, is_signed })
}

/// The term for a node, or a constant if the node can have just one value.
pub(super) fn intern(width: Width, node: Node) -> Term {
    if let Some(term) = ARENA.with_borrow(|arena| arena.terms.get(&(width, node)).copied()) {
        return term;
    }
    let range = Range::of(node, width, Term::range);
    let term = match range.as_constant() {
        Some(value) => Term::constant(width, value),
        None => match OfByte::of(node) {
            Some(of_byte) if width == 1 => byte_condition(node, of_byte),
            of_byte => add(node, range, of_byte),
        },
    };
    ARENA.with_borrow_mut(|arena| arena.terms.insert((width, node), term));
    term
}

fn add(node: Node, range: Range, of_byte: Option<OfByte>) -> Term {
    let mut entry = describe(node, range, of_byte);
    ARENA.with_borrow_mut(|arena| {
        let term = Term::pack(INTERNED, range.width, arena.entries.len() as i64);
        if matches!(node, Node::Variable { .. }) && bytes::WIDTHS.contains(&range.width) {
            entry.of_byte = Some(OfByte { variable: term, nodes: 1 });
        }
        arena.entries.push(entry);
        term
    })
}

/// The first condition that was made for the same set, or the negation of that for its complement.
fn byte_condition(node: Node, of_byte: OfByte) -> Term {
    let (variable, set) = (of_byte.variable, bytes::set_of(node));
    let known = |set: ByteSet| {
        ARENA.with_borrow(|arena| arena.byte_conditions.get(&(variable, set)).copied())
    };
    let node = match (known(set), known(!set)) {
        _ if set == ByteSet::EMPTY || set == ByteSet::FULL => {
            return Term::truth(set == ByteSet::FULL);
        }
        (Some(term), _) => return term,
        (_, Some(opposite)) => Node::Not(opposite),
        _ => node,
    };
    let term = add(node, Range::full(1), Some(of_byte));
    ARENA.with_borrow_mut(|arena| {
        arena.byte_sets.insert(term, set);
        arena.byte_conditions.insert((variable, set), term);
    });
    term
}

fn describe(node: Node, range: Range, of_byte: Option<OfByte>) -> Entry {
    let mut support = match node {
        Node::Variable { number, .. } => Support(1 << (number % Support::VARIABLE_BITS)),
        _ => Support::default(),
    };
    let mut theories = Theories::of(node);
    for operand in node.operands() {
        support = support.union(operand.support());
        theories = theories.union(operand.theories());
    }
    let constant_leaves = match node {
        Node::Ite(_, yes, no) => (yes.constant_leaves().zip(no.constant_leaves()))
            .map(|(left, right)| left + right)
            .filter(|&leaves| leaves <= MOST_CONSTANT_LEAVES),
        _ => None,
    };
    let points = |side: Term| side.as_pointer().is_some() || side.chooses_pointer();
    let chooses_pointer = matches!(node, Node::Ite(_, yes, no) if points(yes) || points(no));
    Entry { node, range, support, theories, constant_leaves, chooses_pointer, of_byte }
}
