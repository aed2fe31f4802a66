//! The witness shape: the values of an input, as a tree of choices and draws.

use serde::{Deserialize, Serialize};

use crate::code::code;
use crate::{Assumption, Code, Sizes};

/// How many times a type may contain itself.
pub const DEPTH: u32 = 3;

/// A parameter, a field or an item.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Part {
    pub name: String,
    pub ty: Code,
    pub shape: Shape,
    /// Nothing around its value says what type that has, so a literal must.
    pub is_untyped: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Shape {
    /// A number, `bool` or `char`, with its least and greatest values if they are not the type's.
    Scalar(Option<[String; 2]>),
    /// A `String`.
    Text(Length),
    /// A `Vec`.
    List(Box<Part>, Length),
    Array(Box<Part>, usize),
    Borrow(Box<Borrow>),
    /// A choice, unless there is only one. Those that need the least depth are first.
    Forms(Vec<Form>),
    /// An index into the catalog's definitions.
    Defined(usize),
    /// Whatever the type's `kani::Arbitrary` makes.
    Generator,
}

/// What limits the length of a text or list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Length {
    /// The run's limit on bytes and numbers.
    Scalars,
    /// The run's limit on other items.
    Items,
    /// The obligation's own assumptions, so no input is left out.
    Between(u32, u32),
}

impl Length {
    pub fn ends(self, sizes: Sizes) -> (u32, u32) {
        match self {
            Self::Scalars => (0, sizes.scalars),
            Self::Items => (0, sizes.items),
            Self::Between(least, most) => (least, most),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Borrow {
    pub owner: Part,
    pub is_mutable: bool,
    /// It is a `str` or slice of a text or list.
    pub is_slice: bool,
    /// It may be held for longer than the call that it is passed to, so its owner is leaked.
    pub is_kept: bool,
}

/// One way to make a value: a variant, a struct literal or a constructor.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Form {
    /// It has one hole for each part, in order. In a method call, a last one is the receiver.
    pub code: Code,
    pub parts: Vec<Part>,
    /// For a call, the name of its method or field.
    pub label: String,
    /// A collection that a literal shows more briefly, by its `new` or `from`.
    pub from_array: Option<Code>,
    pub gives: Gives,
    /// How deeply definitions must nest to make it.
    pub height: u32,
    /// It says that it may panic, or has a precondition. Only this tool can drop such inputs.
    pub may_refuse: bool,
    pub assumptions: Vec<Assumption>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gives {
    Value,
    /// Inputs for which it gives no value are dropped.
    Option,
    Result,
    /// The value is the error of a `Result`.
    Error,
}

/// A type that has a generator function of its own.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Definition {
    pub ty: Code,
    /// A variable's name for it.
    pub noun: String,
    /// As in [`Shape::Forms`].
    pub forms: Vec<Form>,
    /// Statements, of which a few are then run on the value.
    pub calls: Vec<Form>,
    /// Its forms are constructors, not literals.
    pub is_constructed: bool,
    pub has_invariant: bool,
    pub is_debug: bool,
    /// A pattern for all that an enum is thought to be. Rustdoc sets `cfg(doc)`, so rustc must agree.
    pub every_variant: Option<Code>,
    /// Another crate could make it in the same way.
    pub is_public: bool,
    /// It contains itself, directly or through others.
    pub is_recursive: bool,
    pub assumptions: Vec<Assumption>,
}

impl Form {
    pub fn new(code: Code, parts: Vec<Part>) -> Self {
        Self {
            code,
            parts,
            gives: Gives::Value,
            label: String::new(),
            from_array: None,
            height: 0,
            may_refuse: false,
            assumptions: Vec::new(),
        }
    }
}

impl Gives {
    /// A form's code as an `Option`, unless it always gives a value.
    pub fn option(self, code: &Code) -> Option<Code> {
        match self {
            Self::Value => None,
            Self::Option => Some(code.clone()),
            Self::Result => Some(code!("{code}.ok()")),
            Self::Error => Some(code!("{code}.err()")),
        }
    }
}

/// How many of the forms may be chosen where a recursive type must end.
pub fn lowest(forms: &[Form]) -> usize {
    forms.iter().take_while(|form| form.height == forms[0].height).count()
}

impl Part {
    pub fn is_scalar(&self) -> bool {
        matches!(self.shape, Shape::Scalar(_))
    }

    /// Its direct parts. Those of a definition are not its own.
    pub fn parts(&self) -> Vec<&Self> {
        match &self.shape {
            Shape::List(item, _) | Shape::Array(item, _) => vec![item],
            Shape::Borrow(borrow) => vec![&borrow.owner],
            Shape::Forms(forms) => forms.iter().flat_map(|form| &form.parts).collect(),
            Shape::Scalar(_) | Shape::Text(_) | Shape::Defined(_) | Shape::Generator => Vec::new(),
        }
    }

    /// Whether making it uses up depth.
    pub fn recurses(&self, definitions: &[Definition]) -> bool {
        match self.shape {
            Shape::Defined(index) => definitions[index].is_recursive,
            _ => self.parts().iter().any(|part| part.recurses(definitions)),
        }
    }
}

impl Definition {
    pub fn parts(&self) -> impl Iterator<Item = &Part> {
        self.forms.iter().chain(&self.calls).flat_map(|form| &form.parts)
    }
}

/// Every part within the given ones, and each definition that they need, once.
pub fn reachable<'a>(
    parts: impl IntoIterator<Item = &'a Part>,
    definitions: &'a [Definition],
) -> (Vec<&'a Part>, Vec<usize>) {
    let (mut found, mut needed, mut next) = (Vec::from_iter(parts), Vec::new(), 0);
    while let Some(&part) = found.get(next) {
        match part.shape {
            Shape::Defined(index) if !needed.contains(&index) => {
                needed.push(index);
                found.extend(definitions[index].parts());
            }
            _ => found.extend(part.parts()),
        }
        next += 1;
    }
    (found, needed)
}
