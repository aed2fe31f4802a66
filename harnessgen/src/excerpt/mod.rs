//! A function lifted out of its module, with the items that it needs.
//!
//! The user's text is edited, never printed anew, so comments and layout survive. First the facade's
//! calls become plain Rust (`plain`), then the names that remain are followed (`needs`).

mod conditions;
mod facade;
mod imports;
mod items;
mod needs;
mod paths;
mod plain;
mod scope;
mod source;
pub(crate) mod text;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::Path;

use syn::spanned::Spanned;
use syn::{FnArg, ItemFn, ReturnType};

pub use imports::Import;
pub use source::Source;

pub(crate) use conditions::{NUMBERS, is_atom};
pub(crate) use items::is_for_proofs;

use needs::Needs;
use plain::{Plain, Role};

/// From where the lifted text names the crate's items.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// A child of this module of the crate.
    Inside(Vec<String>),
    /// Another crate, which knows it by this name.
    Outside(String),
}

impl Viewpoint {
    /// What it calls the crate.
    pub fn root(&self) -> &str {
        match self {
            Self::Inside(_) => "crate",
            Self::Outside(name) => name,
        }
    }
}

/// Why a function cannot be lifted, as a clause such as "it draws an input in a loop".
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle(pub String);

/// All text is valid Rust, but needs formatting.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    pub imports: Vec<Import>,
    /// The helpers, constants and types that do not exist in an ordinary build. A helper that only
    /// returns `()` and makes assumptions has become one that returns whether they hold.
    pub items: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// The result's type, unless that is `()`.
    pub output: Option<String>,
    /// Without its braces.
    pub body: String,
}

impl Excerpt {
    /// A statement that fails if `call`, a call of the function, returns an error, `None` or `false`.
    pub(crate) fn judging(&self, call: &str) -> String {
        match self.output.as_deref().map(|ty| ty.split('<').next().unwrap_or(ty).trim()) {
            Some("bool") => format!("assert!({call});"),
            Some(name) if name.ends_with("Option") => format!("assert!({call}.is_some());"),
            Some(name) if name.ends_with("Result") => {
                format!("assert!({call}.is_ok(), \"it returned an error\");")
            }
            Some(_) => format!("let _ = {call};"),
            None => format!("{call};"),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub pattern: String,
    pub ty: String,
}

/// Where a call of the facade is.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    pub file: &'a Path,
    /// The line and column at which it starts, as `Location::caller` gives them.
    pub start: (u32, u32),
    pub in_helper: bool,
    /// It is in a loop or closure, or its helper is called from one.
    pub repeats: bool,
    /// It is in the lifted function's own body, and in no closure.
    pub is_outermost: bool,
    /// `return;` would end the lifted function here.
    pub can_return: bool,
}

/// `assume`, `assume!`, or a call of a helper that makes assumptions.
pub struct Assume<'a> {
    pub site: Site<'a>,
    pub condition: &'a str,
    pub negation: &'a str,
    pub reason: Option<&'a str>,
    /// It calls no code, cannot panic and reads only inputs, so no fix could change its value.
    pub is_settled: bool,
    /// Nothing that could fail runs between the latest draw, or the function's start, and here.
    pub follows_inputs: bool,
}

/// `any`, `any_where`, `bounded_any`, `any_vec`, `exact_vec` or `any_slice_of_array`.
pub struct Draw<'a> {
    pub site: Site<'a>,
    /// The function's name.
    pub function: &'a str,
    /// What is in its turbofish.
    pub generics: &'a [String],
    /// The array or the filter.
    pub argument: Option<&'a str>,
    /// There is no filter that calls code or reads more than inputs.
    pub is_settled: bool,
    /// The pattern and any type, if the draw is all that a `let` binds. Then the whole statement
    /// is replaced.
    pub binding: Option<(&'a str, Option<&'a str>)>,
    /// Any expression can take its place without parentheses.
    pub is_delimited: bool,
}

pub enum Replacement {
    Text(String),
    /// The lifted function returns here, and whatever follows in the block is left out.
    Stop,
}

/// What takes the place of the facade. Any text that it gives is searched for names too.
pub trait Rewrite {
    /// A statement, or `None` to leave the assumption out. The statements of a helper that has become
    /// a predicate do not come here, but its calls do.
    fn assume(&mut self, assume: &Assume) -> Result<Option<String>, Obstacle>;

    fn draw(&mut self, draw: &Draw) -> Result<Replacement, Obstacle>;

    /// Statements to put before the body, asked for after its draws and assumptions.
    fn prologue(&mut self, _parameters: &[Parameter]) -> Result<String, Obstacle> {
        Ok(String::new())
    }

    /// The path, from `crate` or another crate's name, of a name that the module does not know.
    fn path_of(&self, _name: &str) -> Option<String> {
        None
    }

    /// Whether the text may go on using some other part of the facade, such as `refute::Int`.
    fn keeps(&self, _path: &str) -> bool {
        false
    }
}

/// A function of a [`Source`].
pub struct Function<'a> {
    source: &'a Source,
    module: Vec<String>,
    file: &'a Path,
    text: Cow<'a, str>,
    syntax: Cow<'a, ItemFn>,
}

impl Function<'_> {
    /// The nearest module around it that exists in an ordinary build.
    pub fn home(&self) -> Vec<String> {
        self.source.ordinary_ancestor(&self.module)
    }

    /// Every word of its text, so that a new variable can avoid them.
    pub fn words(&self) -> BTreeSet<String> {
        text::words(&self.text[self.syntax.span().byte_range()])
    }

    /// The type of its result, unless that is `()`.
    pub fn output(&self) -> Option<String> {
        let ReturnType::Type(_, ty) = &self.syntax.sig.output else { return None };
        Some(self.text[ty.span().byte_range()].to_owned()).filter(|ty| ty != "()")
    }

    pub fn is_generic(&self) -> bool {
        !self.syntax.sig.generics.params.is_empty()
    }

    /// The `cfg` predicates on it and its modules, but for those that name `kani`, `refute` or `test`.
    pub fn conditions(&self) -> Vec<String> {
        let mut conditions = self.source.conditions(&self.module);
        conditions.extend(items::other_conditions(&self.syntax.attrs));
        conditions
    }

    pub fn lift(
        &self,
        viewpoint: &Viewpoint,
        rewrite: &mut dyn Rewrite,
    ) -> Result<Excerpt, Obstacle> {
        let ItemFn { sig, block, .. } = &*self.syntax;
        if sig.asyncness.is_some() {
            return Err(Obstacle("it is `async`, so it needs an executor".to_owned()));
        }
        if sig.inputs.iter().any(|input| crate::compact(input).starts_with("#[cfg")) {
            return Err(Obstacle("it has a parameter under a `cfg`".to_owned()));
        }
        let written = |node: &dyn Spanned| self.text[node.span().byte_range()].to_owned();
        let parameter = |input: &FnArg| match input {
            FnArg::Typed(typed) => {
                Some(Parameter { pattern: written(&typed.pat), ty: written(&typed.ty) })
            }
            FnArg::Receiver(_) => None,
        };
        let mut parameters: Vec<_> = sig.inputs.iter().filter_map(parameter).collect();
        let output = self.output();

        let role = Role::Lifted { returns_unit: output.is_none() };
        let mut plain = Plain::new(self.source, &self.module, self.file, &self.text, rewrite, role);
        plain.function(sig, block);
        let braces = block.brace_token.span;
        let (body, repeated) =
            plain.finish(braces.open().byte_range().end..braces.close().byte_range().start)?;
        let body = format!("{}{}", rewrite.prologue(&parameters)?, body.trim());

        let mut needs = Needs::new(self.source, viewpoint, rewrite, repeated);
        let body = needs.follow(&self.module, &body)?;
        for Parameter { pattern, ty } in &mut parameters {
            (*pattern, *ty) =
                (needs.follow(&self.module, pattern)?, needs.follow(&self.module, ty)?);
        }
        let output = output.map(|ty| needs.follow(&self.module, &ty)).transpose()?;
        let (imports, items) = needs.finish()?;
        Ok(Excerpt { imports, items, parameters, output, body })
    }
}
