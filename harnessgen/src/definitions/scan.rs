//! Finds the definitions in a file.

use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::words::words;
use super::{Definition, Definitions, Kind};

/// What surrounds some tokens.
#[derive(Clone)]
struct Setting<'a> {
    file: &'a Path,
    owner: Vec<String>,
    is_in_macro: bool,
}

impl Definitions {
    pub fn add_file(&mut self, file: &Path, text: &str) {
        let tokens = text.trim_start_matches('\u{feff}').parse().unwrap_or_default();
        self.add(tokens, &Setting { file, owner: Vec::new(), is_in_macro: false });
    }

    fn add(&mut self, tokens: TokenStream, setting: &Setting) {
        let (tokens, mut start) = (Vec::from_iter(tokens), 0);
        for (at, token) in tokens.iter().enumerate() {
            let head = &tokens[start..at];
            let has = |word: &str| head.iter().any(|it| is(it, word));
            if let TokenTree::Group(group) = token {
                let names = head.iter().filter(|it| matches!(it, TokenTree::Ident(_)));
                let (owner, is_in_macro) = (
                    names.map(TokenTree::to_string).collect(),
                    setting.is_in_macro || has("macro_rules"),
                );
                self.add(group.stream(), &Setting { owner, is_in_macro, ..*setting });
            } else if let Some((name, kind, rest)) = item(&tokens[at..]).or_else(|| {
                alias(&tokens[at..])
                    .filter(|_| has("use") || setting.owner.iter().any(|it| it == "use"))
            }) {
                let end = rest.last().unwrap_or(token).span().end().line as u32;
                let definition = Definition {
                    kind,
                    owner: setting.owner.clone(),
                    words: words(rest.iter().cloned()),
                    file: setting.file.to_owned(),
                    lines: tokens[start].span().start().line as u32..=end,
                    is_compiled: kind == Kind::Function
                        && !setting.is_in_macro
                        && !has("const")
                        && !has("spec"),
                    is_type_invariant: words(head.iter().cloned())
                        .iter()
                        .any(|it| it == "type_invariant"),
                    preconditions: head.iter().flat_map(preconditions).collect(),
                };
                self.0.entry(name).or_default().push(definition);
            }
            if is_block(token) || is(token, ";") {
                start = at + 1;
            }
        }
    }
}

/// `OLD as NEW`, within a `use`.
fn alias(tokens: &[TokenTree]) -> Option<(String, Kind, &[TokenTree])> {
    match tokens {
        [TokenTree::Ident(_), keyword, TokenTree::Ident(name), ..]
            if is(keyword, "as") && name != "_" =>
        {
            Some((name.to_string(), Kind::Alias, &tokens[..1]))
        }
        _ => None,
    }
}

fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(mark) => text.chars().eq([mark.as_char()]),
        _ => false,
    }
}

fn is_block(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

/// The name, kind and substance of the item that starts here.
fn item(tokens: &[TokenTree]) -> Option<(String, Kind, &[TokenTree])> {
    let end = |rest: &[TokenTree]| rest.iter().position(|it| is_block(it) || is(it, ";"));
    match tokens {
        [keyword, TokenTree::Ident(name), rest @ ..] if is(keyword, "fn") => {
            let end = end(rest).filter(|&end| is_block(&rest[end]))?;
            Some((name.to_string(), Kind::Function, &rest[..=end]))
        }
        [keyword, _, TokenTree::Ident(name), rest @ ..] if is(keyword, "macro_rules") => {
            Some((name.to_string(), Kind::Macro, rest.get(..1)?))
        }
        [TokenTree::Ident(name), mark, TokenTree::Group(_), ..]
            if is(mark, "!") && name != "verus" && name != "if" =>
        {
            Some((name.to_string(), Kind::Invocation, &tokens[2..3]))
        }
        [keyword, TokenTree::Ident(name), colon, rest @ ..]
            if (is(keyword, "const") || is(keyword, "static")) && is(colon, ":") =>
        {
            // A generic parameter has no value before the next block.
            let start = rest[..end(rest)?].iter().position(|it| is(it, "="))? + 1;
            Some((name.to_string(), Kind::Constant, rest[start..].split(|it| is(it, ";")).next()?))
        }
        _ => None,
    }
}

/// Also from within `cfg_attr`.
fn preconditions(attribute: &TokenTree) -> Vec<Vec<String>> {
    let TokenTree::Group(group) = attribute else { return Vec::new() };
    let clauses = |pair: &[TokenTree]| match pair {
        [name, TokenTree::Group(clause)] if is(name, "requires") => vec![words(clause.stream())],
        [.., next] => preconditions(next),
        [] => Vec::new(),
    };
    Vec::from_iter(group.stream()).windows(2).flat_map(clauses).collect()
}
