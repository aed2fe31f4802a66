//! `spec!`, `invariant!` and Kani's `loop_invariant`.

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use refute_specs::{Expr, Name, Theory, notation};
use syn::{BinOp, Error, parse_quote};

use super::respan;
use crate::formula::{self, Read};

/// Stands for a variable of the user's until it gets that variable's span, and so its scope.
const STAND_IN: &str = "__refute_variable_";

fn identifiers(tokens: TokenStream) -> Vec<Ident> {
    let within = |token| match token {
        TokenTree::Group(group) => identifiers(group.stream()),
        TokenTree::Ident(word) => vec![word],
        _ => Vec::new(),
    };
    tokens.into_iter().flat_map(within).collect()
}

/// Only Rust knows the fields of a struct, so `self.len` is read as a whole.
struct Places {
    written: Vec<Ident>,
    reads: Vec<Read>,
}

impl Places {
    fn spelling(&self, name: &Name) -> Option<usize> {
        self.written.iter().position(|word| Name::new(&word.to_string()) == *name)
    }

    fn place(&self, expression: &Expr, bound: &[Name]) -> Option<String> {
        match expression {
            Expr::Variable(name) if !bound.contains(name) => {
                Some(format!("{STAND_IN}{}", self.spelling(name)?))
            }
            Expr::Field(whole, member) => Some(format!("{}.{member}", self.place(whole, bound)?)),
            _ => None,
        }
    }

    fn read(&mut self, expression: &mut Expr, bound: &[Name]) {
        let Some(place) = self.place(expression, bound) else {
            let bound = Vec::from_iter(bound.iter().chain(expression.bound_names()).cloned());
            return expression.parts_mut().into_iter().for_each(|part| self.read(part, &bound));
        };
        // Two underscores keep `a.b` apart from `a_b`.
        let name = Name::new(&expression.to_string().replace('.', "__"));
        if self.reads.iter().all(|read| read.name != name) {
            self.reads.push(Read::of_place(&name, &place));
        }
        *expression = Expr::Variable(name);
    }

    fn restore(&self, tokens: TokenStream) -> TokenStream {
        let restore = |token| match token {
            TokenTree::Group(group) => {
                Group::new(group.delimiter(), self.restore(group.stream())).into()
            }
            TokenTree::Ident(word)
                if let Some(Ok::<usize, _>(at)) =
                    word.to_string().strip_prefix(STAND_IN).map(str::parse) =>
            {
                self.written[at].clone().into()
            }
            other => other,
        };
        tokens.into_iter().map(restore).collect()
    }
}

fn start(tokens: &TokenStream) -> Span {
    tokens.clone().into_iter().next().map_or_else(Span::call_site, |token| token.span())
}

/// A `bool`, which may be in doubt.
fn evaluation(claim: TokenStream) -> syn::Result<TokenStream> {
    let mistake = |message: String| Error::new(start(&claim), message);
    let mut value = notation::parse(&claim.to_string()).map_err(|why| mistake(why.message))?;
    if let Some(Expr::Call(name, _)) =
        value.descendants().into_iter().find(|each| matches!(each, Expr::Call(..)))
    {
        return Err(mistake(format!(
            "a specification cannot call `{name}`: put its result in a variable first"
        )));
    }
    let (mut places, theory) =
        (Places { written: identifiers(claim.clone()), reads: Vec::new() }, Theory::default());
    places.read(&mut value, &[]);
    let computed = formula::computed(&value, &theory, "", &places.reads);
    let code = formula::holds(&formula::described(&value, &theory, &places.reads), &computed);
    let code = places.restore(respan(code.parse()?));
    Ok(quote!({ #[allow(warnings)] let holds: bool = #code; holds }))
}

/// A call into the facade, which fails at the place of the user's tokens.
fn call_at(place: Span, path: TokenStream, argument: TokenStream) -> TokenStream {
    // With the user's span, `::kani` would be looked for in the root of a crate of edition 2015.
    let path = path.into_iter().map(|mut token| {
        token.set_span(place);
        token
    });
    quote_spanned!(place=> { extern crate kani as __refute_kani; __refute_kani::#(#path)*(#argument) })
}

pub(super) fn spec(claim: TokenStream) -> syn::Result<TokenStream> {
    Ok(call_at(start(&claim), quote!(spec::definite), evaluation(claim)?))
}

pub(super) fn invariant(claim: TokenStream) -> syn::Result<TokenStream> {
    Ok(call_at(start(&claim), quote!(spec::clause::invariant), evaluation(claim)?))
}

fn conjuncts(whole: &syn::Expr) -> Vec<&syn::Expr> {
    match whole {
        syn::Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [conjuncts(&both.left), conjuncts(&both.right)].concat()
        }
        syn::Expr::Paren(inner) => conjuncts(&inner.expr),
        _ => vec![whole],
    }
}

/// Only `prove` evaluates it. One that needs Kani's own rewriting is left out.
pub(super) fn loop_invariant(claim: TokenStream, item: TokenStream) -> TokenStream {
    let is_rewritten = identifiers(claim.clone())
        .iter()
        .any(|word| ["on_entry", "prev"].iter().any(|own| word == own))
        || claim.to_string().contains("kani :: index");
    let (Ok(claim), Ok(mut block), false) = (
        syn::parse2::<syn::Expr>(claim),
        syn::parse2::<syn::Block>(quote!({ #item })),
        is_rewritten,
    ) else {
        return item;
    };
    let suggestions = conjuncts(&claim).into_iter().map(|part| {
        let part = part.to_token_stream();
        call_at(start(&part), quote!(logic::suggest), quote!(|| #part))
    });
    let suggestions = TokenStream::from_iter(suggestions);
    match &mut block.stmts[..] {
        [
            syn::Stmt::Expr(
                syn::Expr::While(syn::ExprWhile { body, .. })
                | syn::Expr::Loop(syn::ExprLoop { body, .. })
                | syn::Expr::ForLoop(syn::ExprForLoop { body, .. }),
                _,
            ),
        ] => body.stmts.insert(0, parse_quote!({ #suggestions })),
        _ => return item,
    }
    block.stmts[0].to_token_stream()
}
