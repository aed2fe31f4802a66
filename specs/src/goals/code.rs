//! The user's Rust functions and types, as far as a goal can use them.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Family;

#[derive(Default)]
pub struct Code {
    pub functions: Vec<Rc<Function>>,
    pub enumerations: Vec<Shape>,
    /// What the user has bound, by the goal's names.
    pub chosen: BTreeMap<String, Rc<Function>>,
}

pub struct Function {
    /// From `crate`.
    pub path: String,
    pub parameters: Vec<(String, Shape)>,
    pub output: Shape,
    /// It is named without brackets.
    pub is_constant: bool,
    /// The parameter whose final value stands for the result, as it returns nothing.
    pub changes: Option<usize>,
    /// Why it cannot be called, as in "it is generic".
    pub refusal: Option<&'static str>,
}

#[derive(Clone)]
pub enum Shape {
    Bool,
    Integer {
        name: String,
        bits: u32,
        is_signed: bool,
    },
    /// A vector or slice, or with a length an array.
    List(Rc<Shape>, Option<usize>),
    Tuple(Vec<Shape>),
    Reference {
        is_mutable: bool,
        to: Rc<Shape>,
    },
    /// A tuple struct of one field, by its path. A goal sees only the field.
    Wrapper(String, Rc<Shape>),
    Data(Rc<Data>),
    /// Any other type, as it is written.
    Opaque(String),
}

pub struct Data {
    pub path: String,
    pub family: Family,
    /// A struct has one.
    pub variants: Vec<Variant>,
}

pub struct Variant {
    pub name: String,
    /// Those of a tuple are named by their numbers.
    pub fields: Vec<(String, Shape)>,
}

impl Function {
    pub fn name(&self) -> &str {
        last_segment(&self.path)
    }

    pub fn short_path(&self) -> &str {
        self.path.trim_start_matches("crate::")
    }
}

impl Shape {
    /// Without references and wrappers.
    pub fn bare(&self) -> &Self {
        match self {
            Self::Reference { to: inner, .. } | Self::Wrapper(_, inner) => inner.bare(),
            other => other,
        }
    }

    /// Those of a struct.
    pub fn fields(&self) -> Option<&[(String, Self)]> {
        match self.bare() {
            Self::Data(data) if data.family == Family::Record => Some(&data.variants[0].fields),
            _ => None,
        }
    }

    /// What is in a `Some` or an `Ok`.
    pub fn payload(&self) -> Option<&Self> {
        match self {
            Self::Data(data) if matches!(data.family, Family::Option | Family::Result) => {
                Some(&data.variants[0].fields[0].1)
            }
            _ => None,
        }
    }

    /// A type within it of which no value can be made.
    pub(super) fn obstacle(&self, may_borrow: bool) -> Option<&str> {
        match self {
            Self::Bool | Self::Integer { .. } => None,
            Self::Opaque(name) => Some(name),
            Self::Reference { .. } if !may_borrow => Some("&"),
            Self::List(inner, _) | Self::Wrapper(_, inner) | Self::Reference { to: inner, .. } => {
                inner.obstacle(false)
            }
            Self::Tuple(parts) => parts.iter().find_map(|part| part.obstacle(false)),
            Self::Data(data) => (data.variants.iter().flat_map(|variant| &variant.fields))
                .find_map(|(_, field)| field.obstacle(false)),
        }
    }
}

pub(super) fn last_segment(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path).trim_start_matches("r#")
}

/// Without what only a style of naming adds, or the number of a Skolem constant.
pub(super) fn essence(name: &str) -> String {
    let name = name.trim_start_matches("r#");
    let own = name.rsplit('!').find(|part| part.parse::<u32>().is_err()).unwrap_or(name);
    own.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

pub(super) fn are_alike(a: &str, b: &str) -> bool {
    essence(a) == essence(b)
}
