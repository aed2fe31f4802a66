//! Runs code in `verus! {}` without Verus.
//!
//! `erase` blanks all that is not Rust, so the rest of the tool reads such a file as any other.
//! `lower` takes the specifications to `refute_specs`, and `checks` puts them back as insertions.

mod checks;
mod erase;
mod imports;
mod index;
mod invariants;
mod lower;
mod parse;
mod plain;
mod theory;
mod translation;

pub use checks::{Claim, ClaimKind};
pub(crate) use parse::Blocks;
pub use plain::{PlainContract, Read};
pub use translation::{Part, Refusals, Translation};

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;

/// Why something is not translated, as a clause of a sentence.
type Why = String;

/// Its bytes in the file. Printing may add tokens that are nowhere.
fn extent(syntax: &impl ToTokens) -> Range<usize> {
    let ranges = syntax.to_token_stream().into_iter().map(|token| token.span().byte_range());
    let whole = ranges
        .filter(|range| !range.is_empty())
        .reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
    whole.unwrap_or_default()
}

fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        TokenTree::Ident(ident) => ident == word,
        _ => false,
    })
}

/// Whether it has `#[verifier::name]` or `#[verifier(name)]`.
fn is_marked(attributes: &[verus_syn::Attribute], name: &str) -> bool {
    attributes.iter().any(|attribute| {
        let tokens = attribute.meta.to_token_stream();
        mentions(tokens.clone(), "verifier") && mentions(tokens, name)
    })
}

fn segments(path: &verus_syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| segment.ident.to_string()).collect()
}
