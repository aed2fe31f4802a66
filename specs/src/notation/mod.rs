//! The tree as text, for `spec!`, proofs, lemmas and a model's replies. `docs/notation.md` has the
//! language. Nothing in it has an effect, and it can call only what a [`crate::Theory`] defines.

mod parse;
mod print;

#[cfg(test)]
mod tests;

pub use parse::{Mistake, parse, parse_type};

use crate::{BigInt, Builtin, Operator};

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Grip {
    Loose,
    Iff,
    Implies,
    Or,
    And,
    Comparison,
    BitOr,
    BitXor,
    BitAnd,
    Sum,
    Product,
    Cast,
    Prefix,
    Tight,
}

#[derive(Clone, Copy, PartialEq)]
enum Infix {
    Operator(Operator),
    Builtin(Builtin),
}

/// Each has its own grip, and the least that its left and right sides may have.
const INFIXES: [(&str, Infix, [Grip; 3]); 18] = {
    use {Grip as G, Infix::Builtin as B, Infix::Operator as O, Operator::*};
    const COMPARISON: [Grip; 3] = [G::Comparison, G::BitOr, G::BitOr];
    const SUM: [Grip; 3] = [G::Sum, G::Sum, G::Product];
    const PRODUCT: [Grip; 3] = [G::Product, G::Product, G::Cast];
    [
        ("<==>", O(Iff), [G::Iff, G::Implies, G::Implies]),
        ("==>", O(Implies), [G::Implies, G::Or, G::Implies]),
        ("||", O(Or), [G::Or, G::Or, G::And]),
        ("&&", O(And), [G::And, G::And, G::Comparison]),
        ("==", O(Equal), COMPARISON),
        ("!=", O(NotEqual), COMPARISON),
        ("<=", O(AtMost), COMPARISON),
        (">=", O(AtLeast), COMPARISON),
        ("<", O(Less), COMPARISON),
        (">", O(Greater), COMPARISON),
        ("|", B(Builtin::BitOr), [G::BitOr, G::BitOr, G::BitXor]),
        ("^", B(Builtin::BitXor), [G::BitXor, G::BitXor, G::BitAnd]),
        ("&", B(Builtin::BitAnd), [G::BitAnd, G::BitAnd, G::Sum]),
        ("+", O(Add), SUM),
        ("-", O(Subtract), SUM),
        ("*", O(Multiply), PRODUCT),
        ("/", B(Builtin::Quotient), PRODUCT),
        ("%", B(Builtin::Remainder), PRODUCT),
    ]
};

/// Those written as methods, with how many arguments follow the receiver.
const BUILTIN_METHODS: [(&str, Builtin, usize); 5] = [
    ("min", Builtin::Min, 1),
    ("max", Builtin::Max, 1),
    ("abs", Builtin::Abs, 0),
    ("pow", Builtin::Power, 1),
    ("unwrap", Builtin::Unwrap, 0),
];

/// The tree's names for `count` and `sum`, which Verus's sequences lack and its users may define.
pub const COUNT: &str = "__count";
pub const SUM: &str = "__sum";

/// The least and the greatest value of a machine type.
pub fn limits(bits: u32, is_signed: bool) -> (BigInt, BigInt) {
    let count: BigInt = BigInt::from(1) << bits;
    let least = if is_signed { -(&count / BigInt::from(2)) } else { BigInt::ZERO };
    (least.clone(), least + count - 1)
}
