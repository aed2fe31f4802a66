//! The untyped terms that all three formats are read into.

use std::rc::Rc;

use super::Place;
use super::problem::{Problem, Result, quoted};
use crate::{BigInt, Operator};

pub const DEEPEST: usize = 500;
const MOST_DIGITS: usize = 1000;
/// In the value of a [`Form::Update`], the value that it replaces.
pub const REPLACED: &str = "@";

#[derive(Clone)]
pub struct Term(Rc<Node>);

struct Node {
    form: Form,
    place: Place,
    depth: usize,
}

pub enum Form {
    Bool(bool),
    Int(BigInt),
    /// A member of an enumeration, as TLA+ writes one.
    Text(String),
    /// A variable is a call without arguments.
    Call(String, Vec<Term>),
    Op(Op, Vec<Term>),
    Field(Term, String),
    Record(Vec<(String, Term)>),
    /// The set of the records whose fields are in these sets.
    Records(Vec<(String, Term)>),
    Bind(Binding, Bound, Term),
    /// None of the definitions sees another, though one with parameters sees itself.
    Let(Vec<Rc<Definition>>, Term),
    Update(Term, Step, Term),
    /// Whether this constructor made the value.
    Is(String, Term),
    Match(Term, Vec<Case>),
}

#[derive(Clone)]
pub struct Bound {
    pub name: String,
    pub domain: Option<Term>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Binding {
    ForAll,
    Exists,
    Choose,
    /// The members of a set that meet a condition.
    Filter,
    /// The items of a sequence that do.
    Select,
    /// The set of the body's values.
    Image,
    Function,
    /// A sequence. Its length stands in the place of the domain.
    Tabulate,
}

#[derive(Clone)]
pub enum Step {
    Field(String),
    Index(Term),
}

pub struct Case {
    /// `None` matches anything, and may bind the whole.
    pub constructor: Option<String>,
    pub names: Vec<String>,
    pub value: Term,
}

pub struct Definition {
    pub name: String,
    pub parameters: Vec<Bound>,
    pub domain: Option<Term>,
    pub body: Term,
    /// It is applied as a TLA+ function is, with square brackets.
    pub is_indexed: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Logic(Logic),
    Number(Number),
    Bits(Bits),
    Seq(Sequence),
    Set(Set),
    /// A set that is only asked for membership.
    Type(Class),
    /// Each against the next.
    Compare(Operator),
    Distinct,
    If,
    /// Guards and values in turn, and perhaps a last value for when no guard holds.
    Case,
    Tuple,
    /// A part of a tuple, counted from zero.
    Part(usize),
    /// The first, which is of the type that is the second.
    Ascribe,
    Prime,
    Unchanged,
    Unspecified,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logic {
    Not,
    And,
    Or,
    Xor,
    Implies,
    Iff,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Number {
    Add,
    /// Of one operand, its negative.
    Subtract,
    Multiply,
    /// Exact.
    Divide,
    /// Euclidean.
    Quotient,
    Remainder,
    /// The same, but only for a positive divisor.
    PositiveQuotient,
    PositiveRemainder,
    Power,
    Min,
    Max,
    Abs,
    Floor,
    Ceiling,
    ToRatio,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bits {
    /// With the width.
    FromInt(u32),
    ToInt {
        is_signed: bool,
    },
    Not,
    Negate,
    And,
    Or,
    Xor,
    Nand,
    Nor,
    Xnor,
    /// Add, subtract or multiply.
    Wrapping(Operator),
    Overflows {
        operator: Operator,
        is_signed: bool,
    },
    Quotient {
        is_signed: bool,
    },
    Remainder {
        is_signed: bool,
    },
    /// With the divisor's sign.
    Modulo,
    ShiftLeft,
    ShiftRight {
        is_signed: bool,
    },
    Compare {
        operator: Operator,
        is_signed: bool,
    },
    /// One bit, which says whether they are equal.
    Same,
    Concat,
    Extract {
        high: u32,
        low: u32,
    },
    Extend {
        by: u32,
        is_signed: bool,
    },
    Repeat(u32),
    Rotate {
        by: u32,
        is_left: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sequence {
    Of,
    /// TLA+'s `<<..>>`, which may also be a tuple.
    Angled,
    Length,
    /// From one in TLA+, where it also applies a function, and elsewhere from zero.
    Index,
    Concat,
    Append,
    Prepend,
    Head,
    Tail,
    Reverse,
    IsEmpty,
    IsNotEmpty,
    /// The item, and then the sequence.
    Has,
    /// TLA+'s `SubSeq`.
    Between,
    /// From an offset and at most so long, as SMT-LIB's `seq.extract`.
    Extract,
    At,
    IsPrefix,
    IsSuffix,
    IsPart,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Set {
    Of,
    Interval,
    In,
    Subset,
    Union,
    Intersection,
    Difference,
    /// Of all the members of a set.
    Flatten,
    Size,
    IsFinite,
    Domain,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Booleans,
    Integers,
    Naturals,
    Reals,
    Texts,
    BitVectors(u32),
    Sequences,
    Subsets,
    Functions,
    Product,
}

impl Term {
    pub fn new(form: Form, place: Place) -> Result<Self> {
        // Operands that are joined one by one are as deep as they are many.
        let chain = match &form {
            Form::Op(Op::Seq(Sequence::Of | Sequence::Angled) | Op::If, _) => 1,
            Form::Op(_, parts) | Form::Call(_, parts) if parts.len() > 3 => parts.len() - 1,
            Form::Records(fields) => fields.len(),
            Form::Let(definitions, _) => definitions.len().max(1),
            _ => 1,
        };
        let deepest = form.parts().iter().map(|part| part.0.depth).max();
        match deepest.map_or(0, |deepest| deepest + chain) {
            depth @ ..=DEEPEST => Ok(Self(Rc::new(Node { form, place, depth }))),
            _ => Err(too_deep(place)),
        }
    }

    pub fn op(op: Op, parts: impl Into<Vec<Self>>, place: Place) -> Result<Self> {
        Self::new(Form::Op(op, parts.into()), place)
    }

    pub fn name(name: &str, place: Place) -> Self {
        Self(Rc::new(Node { form: Form::Call(name.to_owned(), Vec::new()), place, depth: 0 }))
    }

    pub fn negated(self) -> Result<Self> {
        match self.form() {
            Form::Op(Op::Logic(Logic::Not), parts) if let [inner] = &parts[..] => Ok(inner.clone()),
            _ => Self::op(Op::Logic(Logic::Not), [self.clone()], self.place()),
        }
    }

    /// An integer, or a decimal fraction.
    pub fn number(digits: &str, radix: u32, place: Place) -> Result<Self> {
        if digits.len() > MOST_DIGITS {
            return Err(place.problem(format!("this number has over {MOST_DIGITS} digits")));
        }
        let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
        let all = [whole, fraction].concat();
        let value = BigInt::parse_bytes(all.as_bytes(), radix)
            .filter(|_| all.chars().all(|digit| digit.is_digit(radix)))
            .ok_or_else(|| place.problem(format!("{} is not a number", quoted(digits))))?;
        let value = Self::new(Form::Int(value), place)?;
        match fraction.trim_end_matches('0') {
            _ if !digits.contains('.') => Ok(value),
            "" => {
                let whole = Self::number(whole, radix, place)?;
                Self::op(Op::Number(Number::ToRatio), [whole], place)
            }
            _ => {
                let scale = Form::Int(BigInt::from(radix).pow(fraction.len() as u32));
                Self::op(Op::Number(Number::Divide), [value, Self::new(scale, place)?], place)
            }
        }
    }

    /// One binder within another.
    pub fn bind(binding: Binding, bounds: Vec<Bound>, body: Self, place: Place) -> Result<Self> {
        let mut bounds = bounds.into_iter().rev();
        bounds.try_fold(body, |body, bound| Self::new(Form::Bind(binding, bound, body), place))
    }

    pub fn form(&self) -> &Form {
        &self.0.form
    }

    pub fn place(&self) -> Place {
        self.0.place
    }

    /// Tells it from every other term that exists.
    pub fn id(&self) -> usize {
        Rc::as_ptr(&self.0).addr()
    }

    pub fn as_name(&self) -> Option<&str> {
        match self.form() {
            Form::Call(name, arguments) if arguments.is_empty() => Some(name),
            _ => None,
        }
    }
}

impl Form {
    pub fn parts(&self) -> Vec<&Term> {
        match self {
            Self::Bool(_) | Self::Int(_) | Self::Text(_) => Vec::new(),
            Self::Call(_, parts) | Self::Op(_, parts) => parts.iter().collect(),
            Self::Field(whole, _) | Self::Is(_, whole) => vec![whole],
            Self::Record(fields) | Self::Records(fields) => {
                fields.iter().map(|(_, value)| value).collect()
            }
            Self::Bind(_, bound, body) => bound.domain.iter().chain([body]).collect(),
            Self::Let(definitions, body) => {
                definitions.iter().map(|each| &each.body).chain([body]).collect()
            }
            Self::Update(whole, Step::Index(index), value) => vec![whole, index, value],
            Self::Update(whole, Step::Field(_), value) => vec![whole, value],
            Self::Match(subject, cases) => {
                cases.iter().map(|case| &case.value).chain([subject]).collect()
            }
        }
    }

    /// Replaces what lies at the end of a path.
    pub fn update(whole: Term, path: &[Step], value: Term, place: Place) -> Result<Term> {
        let mut steps = path.iter().enumerate().rev();
        steps.try_fold(value, |value, (at, step)| {
            let whole = if at == 0 { whole.clone() } else { Term::name(REPLACED, place) };
            Term::new(Self::Update(whole, step.clone(), value), place)
        })
    }
}

impl Definition {
    pub fn new(name: &str, parameters: Vec<Bound>, body: Term) -> Self {
        Self { name: name.to_owned(), parameters, domain: None, body, is_indexed: false }
    }
}

pub fn too_deep(place: Place) -> Problem {
    place.excess(format!("this is nested or chained over {DEEPEST} deep"))
}
