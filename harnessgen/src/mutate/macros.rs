//! The functions that are written out within a macro's definition or call.

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::Block;

use super::gates;

/// Their names and bodies. A body with a repetition is no Rust, and is left out.
pub fn functions(tokens: TokenStream) -> Vec<(Ident, Block)> {
    let mut found = Vec::new();
    search(without_variables(tokens), &mut found);
    found
}

fn search(tokens: TokenStream, found: &mut Vec<(Ident, Block)>) {
    // What is known of the item that the tokens so far belong to.
    let (mut name, mut is_gated) = (None, false);
    let mut previous = String::new();
    for token in tokens {
        match &token {
            TokenTree::Ident(word) if previous == "fn" => name = Some(word.clone()),
            TokenTree::Ident(word) => is_gated |= word == "Arbitrary",
            TokenTree::Punct(mark) if mark.as_char() == ';' => (name, is_gated) = (None, false),
            TokenTree::Group(group) if previous == "#" => {
                is_gated |= syn::parse2(group.stream()).is_ok_and(|it| gates::marks_checking(&it));
            }
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                match (name.take(), std::mem::take(&mut is_gated)) {
                    (_, true) => {}
                    (None, _) => search(group.stream(), found),
                    (Some(name), _) => {
                        found.extend(syn::parse2(token.clone().into()).map(|body| (name, body)));
                    }
                }
            }
            TokenTree::Group(group) if name.is_none() => search(group.stream(), found),
            _ => {}
        }
        previous = if let TokenTree::Group(_) = token { String::new() } else { token.to_string() };
    }
}

/// Makes each `$name` one word, which spans both.
fn without_variables(tokens: TokenStream) -> TokenStream {
    let mut out: Vec<TokenTree> = Vec::new();
    for token in tokens {
        let is_dollar =
            |last: &mut TokenTree| matches!(last, TokenTree::Punct(mark) if mark.as_char() == '$');
        let token = match token {
            TokenTree::Ident(name) => match out.pop_if(is_dollar) {
                Some(dollar) => {
                    Ident::new("variable", dollar.span().join(name.span()).unwrap_or(name.span()))
                }
                None => name,
            }
            .into(),
            TokenTree::Group(group) => {
                let mut plain = Group::new(group.delimiter(), without_variables(group.stream()));
                plain.set_span(group.span());
                plain.into()
            }
            other => other,
        };
        out.push(token);
    }
    out.into_iter().collect()
}
