//! Types, expressions and definitions.
//!
//! Every value is mathematical: integers do not overflow, and nothing is borrowed or changed. Every
//! operation is total. Where a logic leaves a result open, as for `x / 0`, it is *unspecified*, and
//! a claim that depends on it is neither true nor false. The tree is not checked: rustc does that
//! to its translation.

use num_bigint::BigInt;
use serde::{Deserialize, Serialize};

use crate::Name;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    Bool,
    /// Also machine integers, bit-vectors and characters.
    Int,
    /// An exact fraction.
    Ratio,
    /// A string, whose `view` is its characters.
    Text,
    /// Indexed from zero.
    Seq(Box<Type>),
    /// Finite, as are maps and multisets.
    Set(Box<Type>),
    Multiset(Box<Type>),
    Map(Box<Type>, Box<Type>),
    Option(Box<Type>),
    Result(Box<Type>, Box<Type>),
    Tuple(Vec<Type>),
    Function(Vec<Type>, Box<Type>),
    /// A [`Data`] of the theory, with its arguments.
    Data(Name, Vec<Type>),
    Parameter(Name),
    /// Nothing is known of such a value, not even whether it equals itself.
    Opaque,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Expr {
    Bool(bool),
    Int(BigInt),
    Variable(Name),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Builtin(Builtin, Vec<Expr>),
    /// Of a [`Definition`] without an owner.
    Call(Name, Vec<Expr>),
    /// Of a collection, as `runtime/kani/spec` has them, or a [`Definition`] with an owner. The
    /// receiver's type decides.
    Method(Box<Expr>, Name, Vec<Expr>),
    /// Of a value that is a function.
    Apply(Box<Expr>, Vec<Expr>),
    Lambda(Vec<(Name, Option<Type>)>, Box<Expr>),
    If(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The pattern always matches.
    Let(Pattern, Box<Expr>, Box<Expr>),
    Match(Box<Expr>, Vec<Arm>),
    Quantified(Quantifier, Vec<Binder>, Box<Expr>),
    Tuple(Vec<Expr>),
    Field(Box<Expr>, Member),
    /// With the value that gives the other fields.
    Construct(Constructor, Vec<(Member, Expr)>, Option<Box<Expr>>),
    /// The items of a map are pairs.
    Collection(Collection, Vec<Expr>),
    /// Says the type where nothing else would, as of an empty collection.
    Typed(Box<Expr>, Type),
    /// With the reason, as a clause: "the index is out of range".
    Unspecified(String),
}

/// Both sides have one type. `And`, `Or` and `Implies` look at the right side only if they must.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Operator {
    And,
    Or,
    Implies,
    /// On `Bool`. It is `Equal`, for a front end that knows the type.
    Iff,
    Equal,
    NotEqual,
    Less,
    AtMost,
    Greater,
    AtLeast,
    /// Also joins sequences, sets and multisets.
    Add,
    Subtract,
    Multiply,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Builtin {
    /// Euclidean: the remainder is never negative. Unspecified for a divisor of zero.
    Quotient,
    Remainder,
    /// Of two `Int` or two `Ratio`.
    Min,
    Max,
    Abs,
    /// Unspecified for a negative exponent.
    Power,
    /// On two's complement, of values that fit 128 bits. `BitXor` and the like also take `Bool`.
    BitAnd,
    BitOr,
    BitXor,
    /// An `Int` as it is, and a `Bool` as 0 or 1.
    ToInt,
    /// Unspecified if it is negative.
    ToNatural,
    /// The integer of a machine type that is congruent to it.
    Wrap {
        bits: u32,
        is_signed: bool,
    },
    ToRatio,
    /// From a sequence of characters.
    ToText,
    /// Of two `Ratio`. Unspecified for a divisor of zero.
    Divide,
    /// From `Ratio` to `Int`.
    Floor,
    Ceiling,
    /// The set of the integers from the first to the second, both included.
    Interval,
    /// A sequence, from its length and a function of the index.
    Tabulate,
    /// A map, from a set of keys and a function of the key.
    MapOver,
    /// What is in a `Some` or an `Ok`.
    Unwrap,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Quantifier {
    ForAll,
    Exists,
    /// Some value of its one binder that meets the condition.
    Choose,
    /// The set of all such values.
    SetOf,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Binder {
    pub name: Name,
    pub ty: Option<Type>,
    /// A set or sequence. Without one, the range is taken from the guards in the body.
    pub within: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Collection {
    Seq,
    Set,
    Multiset,
    Map,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Member {
    Named(Name),
    Numbered(usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constructor {
    Record(Name),
    Variant(Name, Name),
    Some,
    None,
    Ok,
    Err,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Pattern {
    Any,
    Bind(Name),
    Bool(bool),
    Tuple(Vec<Pattern>),
    /// Fields may be left out. That of a recursive type must not lie within another pattern.
    Construct(Constructor, Vec<(Member, Pattern)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Arm {
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub value: Expr,
}

/// What expressions may name.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Theory {
    pub data: Vec<Data>,
    pub definitions: Vec<Definition>,
}

pub type Fields = Vec<(Member, Type)>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Data {
    pub name: Name,
    pub generics: Vec<Name>,
    pub form: Form,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Record(Fields),
    /// There is at least one.
    Variants(Vec<(Name, Fields)>),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Definition {
    pub name: Name,
    /// It is a method of its first parameter, whose type is a [`Data`].
    pub has_owner: bool,
    pub generics: Vec<Name>,
    pub parameters: Vec<(Name, Type)>,
    pub output: Type,
    pub body: Expr,
}

impl Expr {
    pub fn int(value: impl Into<BigInt>) -> Self {
        Self::Int(value.into())
    }

    pub fn variable(name: &Name) -> Self {
        Self::Variable(name.clone())
    }

    /// Over integers, with the range left to the body.
    pub fn quantified(self, quantifier: Quantifier, names: &[Name]) -> Self {
        let binder = |name: &Name| Binder { name: name.clone(), ty: Some(Type::Int), within: None };
        match names {
            [] => self,
            _ => Self::Quantified(quantifier, names.iter().map(binder).collect(), Box::new(self)),
        }
    }

    pub fn binary(self, operator: Operator, right: Self) -> Self {
        Self::Binary(operator, Box::new(self), Box::new(right))
    }

    pub fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    pub fn method(self, name: &str, arguments: Vec<Self>) -> Self {
        Self::Method(Box::new(self), Name::new(name), arguments)
    }

    pub fn choice(self, yes: Self, no: Self) -> Self {
        Self::If(Box::new(self), Box::new(yes), Box::new(no))
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().reduce(|a, b| a.binary(Operator::And, b)).unwrap_or(Self::Bool(true))
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        parts.into_iter().reduce(|a, b| a.binary(Operator::Or, b)).unwrap_or(Self::Bool(false))
    }
}
