//! Recognises the facade's calls and macros, however they are imported.

use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, Ident, Item, ItemFn, LitStr, ReturnType, Stmt, Token, Type};

use super::scope::{Position, Target};
use super::source::Source;
use super::text::{self, Usage};

const DRAWS: [&str; 7] = [
    "any",
    "any_where",
    "bounded_any",
    "any_vec",
    "exact_vec",
    "any_slice_of_array",
    "any_slice_of_array_mut",
];

/// Helpers call each other no deeper than this, unless they are recursive.
const MAX_DEPTH: usize = 8;

pub(super) fn is_draw(name: &str) -> bool {
    DRAWS.contains(&name)
}

fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.unraw().to_string()).collect()
}

/// The names of one module.
#[derive(Clone, Copy)]
pub(super) struct Names<'a> {
    pub source: &'a Source,
    pub module: &'a [String],
}

/// A statement or expression that is a call of `assume` or `assume!`.
pub(super) struct Assumed {
    pub condition: Expr,
    pub reason: Option<String>,
}

impl<'a> Names<'a> {
    /// The last segment, if the path leads into the facade.
    pub fn facade_name(self, path: &syn::Path) -> Option<String> {
        self.facade_item(&segments(path))
    }

    fn facade_item(self, path: &[String]) -> Option<String> {
        let target = self.source.resolve(self.module, path, Position::Last);
        let Target::Foreign(full) = &target else { return None };
        let name = full.last()?;
        let is_from_glob = || {
            let others = ["assume", "cover", "implies", "forall", "exists"];
            let is_facade_glob =
                |(name, target): &(Option<String>, Target)| name.is_none() && target.is_facade();
            path.len() == 1
                && (is_draw(name) || others.contains(&name.as_str()))
                && self.source.unnamed_needs(self.module).iter().any(is_facade_glob)
        };
        (full.len() > 1 && target.is_facade() || is_from_glob()).then(|| name.clone())
    }

    /// The name of the facade's function that `expr` calls.
    pub fn callee(self, expr: &Expr) -> Option<(String, &syn::ExprCall)> {
        let Expr::Call(call) = expr else { return None };
        let Expr::Path(callee) = &*call.func else { return None };
        Some((self.facade_name(&callee.path)?, call))
    }

    pub fn assumed(self, expr: &Expr) -> Option<Assumed> {
        if let Expr::Macro(call) = expr {
            return self
                .facade_name(&call.mac.path)
                .filter(|name| name == "assume")
                .and_then(|_| call.mac.parse_body().ok());
        }
        let (_, call) = self.callee(expr).filter(|(name, _)| name == "assume")?;
        Some(Assumed { condition: call.args.first()?.clone(), reason: None })
    }

    /// The helper that `expr` calls, if it returns `()` and makes assumptions.
    pub fn guard(self, expr: &Expr) -> Option<(Self, &'a ItemFn)> {
        let Expr::Call(call) = expr else { return None };
        let Expr::Path(callee) = &*call.func else { return None };
        self.helper(&segments(&callee.path)).filter(|(names, helper)| names.is_guard(helper))
    }

    pub fn is_guard(self, helper: &ItemFn) -> bool {
        self.assumes(helper, MAX_DEPTH)
    }

    fn assumes(self, helper: &ItemFn, depth: usize) -> bool {
        let body = || syn::spanned::Spanned::span(&helper.block).source_text().unwrap_or_default();
        let calls_guard = |mention: text::Mention| {
            let path = Vec::from_iter(mention.segments.into_iter().map(|(name, _)| name));
            let is_other = |(_, other): &(Self, &ItemFn)| !std::ptr::eq(*other, helper);
            matches!(mention.usage, Usage::Call | Usage::Macro)
                && (self.facade_item(&path).is_some_and(|name| name == "assume")
                    || self
                        .helper(&path)
                        .filter(is_other)
                        .is_some_and(|(names, other)| names.assumes(other, depth - 1)))
        };
        depth > 0
            && matches!(helper.sig.output, ReturnType::Default)
            && text::mentions(&body()).into_iter().any(calls_guard)
    }

    fn helper(self, path: &[String]) -> Option<(Self, &'a ItemFn)> {
        let Target::Own(path) = self.source.resolve(self.module, path, Position::Last) else {
            return None;
        };
        let id = self.source.only_for_proofs(&path)?;
        let Item::Fn(function) = self.source.item(id) else { return None };
        Some((Self { module: &self.source.tree.modules[id.0].path, ..self }, function))
    }
}

/// A macro in a statement's place is taken for the expression that it also is.
pub(super) fn expression(statement: &Stmt) -> Option<std::borrow::Cow<'_, Expr>> {
    match statement {
        Stmt::Expr(expr, _) => Some(std::borrow::Cow::Borrowed(expr)),
        Stmt::Macro(call) => {
            let call = syn::ExprMacro { attrs: Vec::new(), mac: call.mac.clone() };
            Some(std::borrow::Cow::Owned(Expr::Macro(call)))
        }
        _ => None,
    }
}

/// `[name:] condition [, "reason"] [, origin = ..]`
impl Parse for Assumed {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        if input.peek(Ident) && input.peek2(Token![:]) && !input.peek2(Token![::]) {
            input.parse::<Ident>()?;
            input.parse::<Token![:]>()?;
        }
        let condition = input.parse()?;
        input.parse::<Option<Token![,]>>()?;
        let reason = input.parse::<Option<LitStr>>()?.map(|reason| reason.value());
        input.parse::<proc_macro2::TokenStream>()?;
        Ok(Self { condition, reason })
    }
}

/// `premise => conclusion`
pub(super) struct Implication(pub Expr, pub Expr);

impl Parse for Implication {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let premise = input.parse()?;
        input.parse::<Token![=>]>()?;
        Ok(Self(premise, input.parse()?))
    }
}

/// `|index [: type] in (low, high)| condition`
pub(super) struct Quantifier {
    pub index: Ident,
    pub ty: Option<Type>,
    pub low: Expr,
    pub high: Expr,
    pub condition: Expr,
}

impl Parse for Quantifier {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        input.parse::<Token![|]>()?;
        let index = input.parse()?;
        let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        input.parse::<Token![in]>()?;
        let range;
        syn::parenthesized!(range in input);
        let (low, _, high) = (range.parse()?, range.parse::<Token![,]>()?, range.parse()?);
        input.parse::<Token![|]>()?;
        Ok(Self { index, ty, low, high, condition: input.parse()? })
    }
}

/// The expressions that a macro's arguments start with, as in `assert!`, `vec!` and `matches!`.
pub(super) fn leading_expressions(call: &syn::Macro) -> Vec<Expr> {
    let parse = |input: ParseStream| {
        let mut found = Vec::new();
        while input.fork().parse::<Expr>().is_ok() {
            found.push(input.parse()?);
            if input.parse::<Token![,]>().is_err() && input.parse::<Token![;]>().is_err() {
                break;
            }
        }
        input.parse::<proc_macro2::TokenStream>().map(|_| found)
    };
    call.parse_body_with(parse).unwrap_or_default()
}
