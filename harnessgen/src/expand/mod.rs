//! Expands the facade's procedural macros, on behalf of the crate that rustc loads.

mod claims;
mod contract;
mod declaration;
mod derive;
mod harness;

use std::io::{self, BufRead, Write};
use std::path::PathBuf;

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use serde::{Deserialize, Serialize};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Meta, Signature, Visibility};

pub use declaration::{Contract, Declaration, NEEDS_PLAN, Planning, Verus};
pub(crate) use harness::PARTIAL;

use crate::Plan;
use crate::wire::{self, Origins};

/// What the macros need to know about the crate that they are used in.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Compilation {
    /// Unique in a build. `None` for a crate whose harnesses can never be chosen.
    pub unit: Option<String>,
    pub plan: Plan,
    pub planning: Planning,
}

/// One use of a macro.
struct Invocation<'a> {
    compilation: &'a Compilation,
    /// Its number among the uses in this compilation.
    ordinal: usize,
    file: PathBuf,
    origins: Origins,
}

/// Answers requests, one on each line, until the input ends.
pub fn serve(
    compilation: &Compilation,
    input: impl BufRead,
    mut out: impl Write,
) -> io::Result<()> {
    for (ordinal, request) in input.lines().enumerate() {
        let request = request?;
        let words: Vec<&str> = request.split(' ').collect();
        let [name, file, words @ ..] = &words[..] else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let (tokens, origins) = Origins::decode(words);
        let mut parts = tokens.into_iter().map(|part| match part {
            TokenTree::Group(group) => group.stream(),
            other => other.into(),
        });
        let (arguments, item) =
            (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let file = PathBuf::from(wire::unhex(file));
        let invocation = Invocation {
            compilation,
            ordinal,
            file: std::path::absolute(&file).unwrap_or(file),
            origins,
        };
        let mut answer = String::new();
        let expansion = expand(&invocation, name, arguments, item);
        wire::encode(expansion.unwrap_or_else(syn::Error::into_compile_error), &mut answer);
        writeln!(out, "{answer}")?;
        out.flush()?;
        proc_macro2::extra::invalidate_current_thread_spans();
    }
    Ok(())
}

fn expand(
    invocation: &Invocation,
    name: &str,
    arguments: TokenStream,
    item: TokenStream,
) -> syn::Result<TokenStream> {
    let clause = Clause { name: name.to_owned(), arguments };
    match name {
        "Arbitrary" => derive::arbitrary(&syn::parse2(item)?),
        "BoundedArbitrary" => derive::bounded_arbitrary(&syn::parse2(item)?),
        "Invariant" => derive::invariant(&syn::parse2(item)?),
        "obligation" => declaration::obligation(invocation, clause.arguments, syn::parse2(item)?),
        "__verus" => declaration::verus(invocation, clause.arguments, syn::parse2(item)?),
        "spec" => claims::spec(clause.arguments),
        "invariant" => claims::invariant(clause.arguments),
        "loop_invariant" => Ok(claims::loop_invariant(clause.arguments, item)),
        // `prove` finds these out by itself.
        "loop_modifies" | "loop_decreases" => Ok(item),
        _ if contract::ATTRIBUTES.contains(&name) => {
            contract::expand(invocation, clause, syn::parse2(item)?)
        }
        _ => harness::expand(invocation, clause, syn::parse2(item)?),
    }
}

/// One of the facade's attributes.
struct Clause {
    name: String,
    arguments: TokenStream,
}

/// A function whose body stays as tokens.
struct Function {
    attributes: Vec<Attribute>,
    visibility: Visibility,
    signature: Signature,
    /// A block, or a semicolon.
    body: TokenStream,
}

impl Parse for Function {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        Ok(Self {
            attributes: input.call(Attribute::parse_outer)?,
            visibility: input.parse()?,
            signature: input.parse()?,
            body: input.parse()?,
        })
    }
}

impl ToTokens for Function {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { attributes, visibility, signature, body } = self;
        tokens.extend(quote!(#(#attributes)* #visibility #signature #body));
    }
}

impl Function {
    /// The first attribute of a family to be expanded handles the rest of it too.
    fn take_clauses(&mut self, family: &[&str]) -> Vec<Clause> {
        let clause = |attribute: &Attribute| {
            let path: Vec<_> =
                attribute.path().segments.iter().map(|s| s.ident.to_string()).collect();
            let name = match &path[..] {
                [name] => name,
                [facade, name] if facade == "kani" || facade == "refute" => name,
                _ => return None,
            };
            let arguments = match &attribute.meta {
                Meta::List(list) => list.tokens.clone(),
                _ => TokenStream::new(),
            };
            family.contains(&name.as_str()).then(|| Clause { name: name.clone(), arguments })
        };
        let clauses = self.attributes.iter().filter_map(clause).collect();
        self.attributes.retain(|attribute| clause(attribute).is_none());
        clauses
    }
}

/// Makes tokens count as the macro's own.
pub(crate) fn respan(tokens: TokenStream) -> TokenStream {
    let respan_one = |token| {
        let mut token = match token {
            TokenTree::Group(group) => Group::new(group.delimiter(), respan(group.stream())).into(),
            other => other,
        };
        token.set_span(Span::call_site());
        token
    };
    tokens.into_iter().map(respan_one).collect()
}
