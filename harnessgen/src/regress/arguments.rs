//! The values of a generated harness's parameters, as statements.

use std::collections::BTreeSet;

use syn::spanned::Spanned;
use syn::{Expr, Pat, Stmt};

use super::qualified::simplify;
use super::{Types, early_return, last_segment};
use crate::excerpt::text;
use crate::excerpt::{
    Assume, Draw, Import, NUMBERS, Obstacle, Parameter, Replacement, Rewrite, Source,
};
use crate::{Argument, Code, Imports, compact};

/// Shorter arrays are written out.
const LONG_ARRAY: usize = 5;

/// What a generated harness was given in one run.
#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub values: &'a [Argument],
    pub types: &'a Types,
    pub source: &'a Source,
}

impl Arguments<'_> {
    pub(super) fn are_complete(&self, recipe: &crate::Recipe) -> Result<(), Obstacle> {
        let is_complete = self.values.len() == recipe.parameters.len();
        is_complete
            .then_some(())
            .ok_or(Obstacle("the run ended before it had all its arguments".to_owned()))
    }
}

/// An [`Argument`] as text.
pub(super) struct Written {
    pub name: String,
    pub ty: String,
    pub value: String,
}

impl Written {
    pub fn all(
        arguments: &[Argument],
        mut write: impl FnMut(&Code) -> String,
    ) -> Result<Vec<Self>, Obstacle> {
        let one = |Argument { name, ty, value }: &Argument| {
            let opaque = || {
                Obstacle(format!("its `{name}` comes from a generator, and has no literal form"))
            };
            let value = shorten(&write(value.as_ref().ok_or_else(opaque)?));
            Ok(Self { name: name.clone(), ty: write(ty), value })
        };
        arguments.iter().map(one).collect()
    }

    /// `&`, `&mut ` or nothing, and the value behind it.
    pub fn unborrowed(&self) -> (&'static str, &str) {
        match syn::parse_str(&self.value) {
            Ok(Expr::Reference(reference)) => {
                let borrow = if reference.mutability.is_some() { "&mut " } else { "&" };
                let inner = if let Expr::Paren(inner) = &*reference.expr {
                    &inner.expr
                } else {
                    &reference.expr
                };
                (borrow, &self.value[inner.span().byte_range()])
            }
            _ => ("", &self.value),
        }
    }

    /// Whether the value is a block that makes something and calls its methods.
    pub fn is_sequence(&self) -> bool {
        matches!(syn::parse_str(self.unborrowed().1), Ok(Expr::Block(_)))
    }

    /// Statements that leave the value, or what it borrows, in `variable`.
    pub fn hold(&self, variable: &str, is_mutable: bool) -> String {
        let (borrow, value) = self.unborrowed();
        let ty = self.ty.strip_prefix(borrow).unwrap_or(&self.ty);
        let (first, rest) = sequence(value, variable).unwrap_or((value.to_owned(), String::new()));
        let is_mutable = is_mutable || borrow == "&mut " || !rest.is_empty();
        let pattern = format!("{}{variable}", if is_mutable { "mut " } else { "" });
        // An array is borrowed as a slice.
        let element = ty.strip_prefix('[').and_then(|ty| ty.strip_suffix(']'));
        match (element, syn::parse_str(&first), syn::parse_str(ty)) {
            (Some(element), Ok(Expr::Array(items)), Ok(syn::Type::Slice(_))) => {
                binding(&pattern, &format!("[{element}; {}]", items.elems.len()), &first)
            }
            (Some(element), Ok(Expr::Repeat(items)), Ok(syn::Type::Slice(_))) => {
                binding(&pattern, &format!("[{element}; {}]", compact(&items.len)), &first)
            }
            _ => binding(&pattern, ty, &first) + &rest,
        }
    }

    /// Statements that bind `pattern` to the value, as a call would.
    pub fn bind(&self, pattern: &str, ty: &str) -> String {
        let variable = pattern.strip_prefix("mut ").unwrap_or(pattern);
        if !self.is_sequence() || syn::parse_str::<syn::Ident>(variable).is_err() {
            return binding(pattern, ty, &self.value);
        }
        match self.unborrowed().0 {
            "" => self.hold(variable, variable != pattern),
            borrow => {
                format!("{}let {pattern} = {borrow}{variable};\n", self.hold(variable, false))
            }
        }
    }
}

fn binding(pattern: &str, ty: &str, value: &str) -> String {
    // No variable can be declared as an `impl Trait`.
    match is_self_evident(value, ty) || text::words(ty).contains("impl") {
        true => format!("let {pattern} = {value};\n"),
        false => format!("let {pattern}: {ty} = {value};\n"),
    }
}

/// The `first` and the `calls` of `{ let mut it = first; calls; it }`, with `variable` for `it`.
fn sequence(block: &str, variable: &str) -> Option<(String, String)> {
    let Ok(Expr::Block(syntax)) = syn::parse_str(block) else { return None };
    let [Stmt::Local(local), calls @ .., Stmt::Expr(result, None)] = &syntax.block.stmts[..] else {
        return None;
    };
    let pattern = if let Pat::Type(typed) = &local.pat { &typed.pat } else { &local.pat };
    let Pat::Ident(own) = pattern else { return None };
    let own = own.ident.to_string();
    let is_plain = compact(result) == own
        && !calls
            .iter()
            .any(|call| matches!(call, Stmt::Local(local) if compact(&local.pat) != "_"));
    let call = |call: &Stmt| text::rename(&block[call.span().byte_range()], &own, variable) + "\n";
    let first = block[local.init.as_ref()?.expr.span().byte_range()].to_owned();
    is_plain.then(|| (first, calls.iter().map(call).collect()))
}

/// Whether the value has that type with no annotation.
pub(super) fn is_self_evident(value: &str, ty: &str) -> bool {
    let behind = |borrow| value.strip_prefix(borrow).zip(ty.strip_prefix(borrow));
    if let Some((value, ty)) = behind("&mut ").or_else(|| behind("&")) {
        return is_self_evident(value, ty);
    }
    let rest = value.strip_prefix(&ty.replacen('<', "::<", 1));
    ["bool", "char", "()", "&str"].contains(&ty)
        || ty.starts_with(char::is_alphabetic)
            && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with([':', ' ', '(']))
}

/// The value, with a suffix if it is a number, unless its type would depend on what surrounds it.
pub(super) fn with_own_type(value: &str, ty: &str) -> Option<String> {
    let is_literal = value.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    match NUMBERS.contains(&ty) && is_literal && !value.ends_with(ty) {
        true => Some(format!("{value}_{ty}")),
        false => (is_literal && value.ends_with(ty) || is_self_evident(value, ty))
            .then(|| value.to_owned()),
    }
}

/// `[0; 32]` for a long array of one literal.
pub(super) fn shorten(value: &str) -> String {
    let start = value.find('[').unwrap_or_default();
    match syn::parse_str::<syn::ExprArray>(&value[start..]) {
        Ok(syn::ExprArray { elems, .. })
            if elems.len() >= LONG_ARRAY
                && elems.iter().all(|item| {
                    matches!(item, Expr::Lit(_)) && compact(item) == compact(&elems[0])
                }) =>
        {
            format!(
                "{}[{}; {}]",
                &value[..start],
                &value[start..][elems[0].span().byte_range()],
                elems.len()
            )
        }
        _ => value.to_owned(),
    }
}

/// Lifts a function whose parameters are its inputs.
pub(super) struct Binder<'a> {
    pub arguments: Vec<Written>,
    /// The parameters' own types name generics, so they cannot be used.
    pub is_generic: bool,
    /// The function can end early with `Ok(())`.
    pub returns_ok: bool,
    paths: Vec<Import>,
    types: &'a Types,
}

impl<'a> Binder<'a> {
    /// `others` is further code that the function will hold. It is returned as text.
    pub fn new(
        Arguments { values, types, source }: Arguments<'a>,
        others: &Code,
        in_full: bool,
    ) -> Result<(Self, String), Obstacle> {
        let mut imports = Imports::new("crate", BTreeSet::new());
        let mut write = |code: &Code| {
            if in_full { code.full() } else { simplify(&imports.write(code), source) }
        };
        let (arguments, others) = (Written::all(values, &mut write)?, write(others));
        Ok((
            Self {
                arguments,
                is_generic: false,
                returns_ok: false,
                types,
                paths: Import::parse(&imports.lines()),
            },
            others,
        ))
    }
}

impl Rewrite for Binder<'_> {
    fn assume(&mut self, assume: &Assume) -> Result<Option<String>, Obstacle> {
        early_return(assume, self.returns_ok)
    }

    fn draw(&mut self, _: &Draw) -> Result<Replacement, Obstacle> {
        Err(Obstacle("it draws inputs beyond its parameters".to_owned()))
    }

    fn prologue(&mut self, parameters: &[Parameter]) -> Result<String, Obstacle> {
        if parameters.len() != self.arguments.len() {
            return Err(Obstacle("the run ended before it had all its arguments".to_owned()));
        }
        let bind = |(parameter, argument): (&Parameter, &Written)| {
            let is_own = !self.is_generic && !text::words(&parameter.ty).contains("impl");
            argument.bind(&parameter.pattern, if is_own { &parameter.ty } else { &argument.ty })
        };
        let bindings: String = parameters.iter().zip(&self.arguments).map(bind).collect();
        Ok(if bindings.is_empty() { bindings } else { bindings + "\n" })
    }

    fn path_of(&self, name: &str) -> Option<String> {
        let import = self.paths.iter().find(|import| last_segment(&import.path) == name);
        import.map(|import| import.path.clone()).or_else(|| self.types.path_of(name))
    }
}
