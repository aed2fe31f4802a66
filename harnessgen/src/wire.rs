//! Tokens as they travel to and from the facade's proc-macro crate.
//!
//! A stream is a line of words `<kind><number>:<text in hex>`, and `)` ends a group. In a request
//! the number is the token's line in the source. In an answer it is the index of the request's
//! token whose span it takes, and is left out for new tokens.

use std::fmt::Write;

use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};

/// Stands for `$crate`, which only the compiler can make.
const DOLLAR_CRATE: &str = "__refute_dollar_crate";

/// Where the tokens of one request came from.
pub(crate) struct Origins {
    /// The span of token `n` starts on line `n + 2` of a made-up file. New tokens are on line 1.
    spans: Vec<Span>,
    lines: Vec<u32>,
}

impl Origins {
    pub(crate) fn decode(words: &[&str]) -> (TokenStream, Self) {
        let file: TokenStream = "\nx".repeat(words.len()).parse().expect("identifiers are tokens");
        let spans = file.into_iter().map(|token| token.span()).collect();
        let mut origins = Self { spans, lines: Vec::new() };
        (origins.stream(&mut words.iter().copied()), origins)
    }

    /// The line in the user's source.
    pub(crate) fn line(&self, span: Span) -> u32 {
        index(span).and_then(|index| self.lines.get(index)).copied().unwrap_or(0)
    }

    fn stream<'a>(&mut self, words: &mut impl Iterator<Item = &'a str>) -> TokenStream {
        let mut tokens = Vec::new();
        while let Some((head, text)) = words.next().and_then(|word| word.split_once(':')) {
            let (kind, line) = head.split_at(1);
            let span = self.spans[self.lines.len()];
            self.lines.push(line.parse().unwrap_or(0));
            let text = unhex(text);
            let mut group = |delimiter| Group::new(delimiter, self.stream(words)).into();
            let punct = |spacing| Punct::new(text.chars().next().unwrap_or(';'), spacing).into();
            let mut token: TokenTree = match kind {
                "(" => group(Delimiter::Parenthesis),
                "[" => group(Delimiter::Bracket),
                "{" => group(Delimiter::Brace),
                "<" => group(Delimiter::None),
                "j" => punct(Spacing::Joint),
                "p" => punct(Spacing::Alone),
                "l" => text.parse::<Literal>().expect("rustc sends whole literals").into(),
                _ if text == "$crate" => Ident::new(DOLLAR_CRATE, span).into(),
                _ => match text.strip_prefix("r#") {
                    Some(raw) => Ident::new_raw(raw, span).into(),
                    None => Ident::new(&text, span).into(),
                },
            };
            token.set_span(span);
            tokens.push(token);
        }
        tokens.into_iter().collect()
    }
}

fn index(span: Span) -> Option<usize> {
    span.start().line.checked_sub(2)
}

/// Source text that names the same thing as `text`, within the crate that is being compiled.
pub(crate) fn without_dollar_crate(text: &str) -> String {
    text.replace(DOLLAR_CRATE, "crate")
}

pub(crate) fn encode(tokens: TokenStream, out: &mut String) {
    for token in tokens {
        let (kind, text) = match &token {
            TokenTree::Group(group) => match group.delimiter() {
                Delimiter::Parenthesis => ('(', String::new()),
                Delimiter::Bracket => ('[', String::new()),
                Delimiter::Brace => ('{', String::new()),
                Delimiter::None => ('<', String::new()),
            },
            TokenTree::Ident(ident) if ident == DOLLAR_CRATE => ('i', "$crate".to_owned()),
            TokenTree::Ident(ident) => ('i', ident.to_string()),
            TokenTree::Literal(literal) => ('l', literal.to_string()),
            TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => {
                ('j', punct.to_string())
            }
            TokenTree::Punct(punct) => ('p', punct.to_string()),
        };
        let index = index(token.span()).map(|index| index.to_string()).unwrap_or_default();
        let _ = write!(out, " {kind}{index}:");
        text.bytes().for_each(|byte| _ = write!(out, "{byte:02x}"));
        if let TokenTree::Group(group) = token {
            encode(group.stream(), out);
            out.push_str(" )");
        }
    }
}

pub(crate) fn unhex(digits: &str) -> String {
    let byte = |at| u8::from_str_radix(digits.get(at..at + 2)?, 16).ok();
    let bytes: Vec<u8> = (0..digits.len()).step_by(2).filter_map(byte).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}
