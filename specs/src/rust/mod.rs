//! The translation to Rust. Names are [`crate::Name`]s and texts are written as literals, so
//! nothing else of the source can become code.

mod expression;
mod items;
mod quantifier;

use crate::{Name, Theory, Type};

/// What the translation needs in scope, given `spec`.
pub const IMPORTS: &str = "use spec::prelude::*;";

pub struct Writer<'a> {
    theory: &'a Theory,
    /// The path to the theory's items, with its `::`.
    home: &'a str,
    /// The variables in scope, and whether each is known to be `Copy`.
    scope: Vec<(Name, bool)>,
}

impl<'a> Writer<'a> {
    pub fn new(theory: &'a Theory, home: &'a str) -> Self {
        Self { theory, home, scope: Vec::new() }
    }

    /// Makes a variable known. That only saves some `.clone()`.
    pub fn declare(&mut self, name: &Name, ty: Option<&Type>) {
        self.scope.push((name.clone(), matches!(ty, Some(Type::Bool | Type::Int | Type::Ratio))));
    }

    pub fn ty(&self, ty: &Type) -> String {
        let generic = |name: &str, arguments: &[&Type]| match arguments {
            [] => name.to_owned(),
            _ => format!("{name}<{}>", list(arguments.iter().map(|each| self.ty(each)))),
        };
        match ty {
            Type::Bool => "bool".to_owned(),
            Type::Int => "Int".to_owned(),
            Type::Ratio => "Ratio".to_owned(),
            Type::Text => "spec::Text".to_owned(),
            Type::Opaque => "spec::Opaque".to_owned(),
            Type::Seq(item) => generic("Seq", &[item]),
            Type::Set(item) => generic("Set", &[item]),
            Type::Multiset(item) => generic("Multiset", &[item]),
            Type::Map(key, value) => generic("Map", &[key, value]),
            Type::Option(item) => generic("Option", &[item]),
            Type::Result(good, bad) => generic("Result", &[good, bad]),
            Type::Tuple(parts) => tuple(parts.iter().map(|part| self.ty(part)).collect()),
            Type::Function(inputs, output) => {
                format!(
                    "Function<dyn Fn({}) -> {}>",
                    list(inputs.iter().map(|each| self.ty(each))),
                    self.ty(output)
                )
            }
            Type::Data(name, arguments) => {
                generic(&format!("{}{name}", self.home), &Vec::from_iter(arguments))
            }
            Type::Parameter(name) => name.to_string(),
        }
    }

    /// Forgets the variables that `write` declares.
    fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.len();
        let written = write(self);
        self.scope.truncate(depth);
        written
    }
}

fn list(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

fn tuple(parts: Vec<String>) -> String {
    let comma = if parts.len() == 1 { "," } else { "" };
    format!("({}{comma})", list(parts))
}
