//! Edits to source text, and the paths that it mentions.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};
use syn::ext::IdentExt;
use unicode_width::UnicodeWidthChar;

pub(crate) struct Edited<'a> {
    text: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

impl<'a> Edited<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, edits: Vec::new() }
    }

    /// It takes the place of any earlier edits within `range`.
    pub fn replace(&mut self, range: Range<usize>, with: impl Into<String>) {
        self.edits.retain(|(inner, _)| !contains(&range, inner));
        self.edits.push((range, with.into()));
    }

    /// If nothing else is on its lines, they go too, with the comments just above and beside them.
    pub fn remove_statement(&mut self, range: Range<usize>) {
        let line_start = |at: usize| self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let after = self.text[range.end..].split_inclusive('\n').next().unwrap_or_default();
        let mut start = line_start(range.start);
        let is_last = after.trim().is_empty() || after.trim_start().starts_with("//");
        if !is_last || !self.text[start..range.start].trim().is_empty() {
            return self.replace(range, "");
        }
        while start > 0 && self.text[line_start(start - 1)..start].trim_start().starts_with("//") {
            start = line_start(start - 1);
        }
        self.replace(start..range.end + after.len(), "");
    }

    pub fn get(&self, range: Range<usize>) -> String {
        let mut edits: Vec<_> =
            self.edits.iter().filter(|(inner, _)| contains(&range, inner)).collect();
        edits.sort_by_key(|(inner, _)| (inner.start, inner.end));
        let (mut out, mut at) = (String::new(), range.start);
        for (inner, with) in edits {
            out.extend([&self.text[at..inner.start.max(at)], with]);
            at = inner.end.max(at);
        }
        out + &self.text[at..range.end]
    }

    /// The column of an offset as `Location::caller` counts it: from 1, and by width on a screen.
    pub fn column(&self, offset: usize) -> u32 {
        let line = self.text[..offset].rsplit('\n').next().unwrap_or_default();
        let width = |c: char| if c == '\t' { 4 } else { c.width().unwrap_or(1) as u32 };
        1 + line.chars().map(width).sum::<u32>()
    }

    pub fn whole(&self) -> String {
        self.get(0..self.text.len())
    }
}

fn contains(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// A run of names joined by `::`, which does not follow a `.`.
pub(crate) struct Mention {
    pub segments: Vec<(String, Range<usize>)>,
    pub usage: Usage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Usage {
    Call,
    Macro,
    /// More of the path follows, as in `a::{b, c}`.
    Prefix,
    /// A field's or a variable's name before a colon.
    Label,
    /// Captured by a format string.
    Captured,
    Other,
}

/// This works on tokens, so that it reaches into every macro call.
pub(crate) fn mentions(text: &str) -> Vec<Mention> {
    let mut found = Vec::new();
    scan(text.parse().unwrap_or_default(), &mut found);
    found
}

fn scan(tokens: TokenStream, found: &mut Vec<Mention>) {
    let tokens = Vec::from_iter(tokens);
    let punct = |index: usize, wanted: char| match tokens.get(index) {
        Some(TokenTree::Punct(punct)) if punct.as_char() == wanted => Some(punct.spacing()),
        _ => None,
    };
    let is = |index, wanted| punct(index, wanted).is_some();
    let is_separator = |index| punct(index, ':') == Some(Spacing::Joint) && is(index + 1, ':');
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        let before = |distance: usize| index.wrapping_sub(distance);
        let is_member = is(before(1), '.') && !is(before(2), '.')
            || is(before(1), '\'')
            || is(before(1), '$')
            || is_separator(before(2)) && is(before(3), '>');
        match token {
            TokenTree::Group(group) => scan(group.stream(), found),
            TokenTree::Literal(literal) => found.extend(captures(literal)),
            TokenTree::Ident(_) if !is_member => {
                let mut segments = Vec::new();
                while let TokenTree::Ident(name) = &tokens[index] {
                    segments.push((name.unraw().to_string(), name.span().byte_range()));
                    let goes_on = matches!(tokens.get(index + 3), Some(TokenTree::Ident(_)));
                    if !(is_separator(index + 1) && goes_on) {
                        break;
                    }
                    index += 3;
                }
                let usage = match (tokens.get(index + 1), tokens.get(index + 2)) {
                    (Some(TokenTree::Group(group)), _)
                        if group.delimiter() == Delimiter::Parenthesis =>
                    {
                        Usage::Call
                    }
                    (_, Some(TokenTree::Group(_))) if is(index + 1, '!') => Usage::Macro,
                    _ if is_separator(index + 1) && is(index + 3, '<') => Usage::Call,
                    _ if is_separator(index + 1) => Usage::Prefix,
                    _ if is(index + 1, ':') => Usage::Label,
                    _ => Usage::Other,
                };
                found.push(Mention { segments, usage });
            }
            _ => {}
        }
        index += 1;
    }
}

fn captures(literal: &proc_macro2::Literal) -> Vec<Mention> {
    let capture = |rest: &str| {
        let name = &rest[..rest.find(['}', ':'])?];
        let segments = vec![(name.to_owned(), literal.span().byte_range())];
        (!name.is_empty() && name.chars().all(is_word))
            .then_some(Mention { segments, usage: Usage::Captured })
    };
    literal.to_string().split('{').skip(1).filter_map(capture).collect()
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Comments and literals included.
pub(crate) fn words(text: &str) -> BTreeSet<String> {
    text.split(|c| !is_word(c)).filter(|word| !word.is_empty()).map(str::to_owned).collect()
}

/// `wanted`, with a number if it is taken or a keyword. It is taken from then on.
pub(crate) fn fresh(wanted: &str, taken: &mut BTreeSet<String>) -> String {
    let is_keyword = wanted == "gen" || syn::parse_str::<syn::Ident>(wanted).is_err();
    let numbered = (2..).map(|number| format!("{wanted}_{number}"));
    let mut names = (!is_keyword).then(|| wanted.to_owned()).into_iter().chain(numbered);
    names.find(|name| taken.insert(name.clone())).expect("there is no last number")
}

/// Gives a variable another name.
pub(crate) fn rename(text: &str, from: &str, to: &str) -> String {
    let mut edited = Edited::new(text);
    for Mention { segments, usage } in mentions(text) {
        let [(name, range)] = &segments[..] else { continue };
        let is_declared = || {
            text[..range.start]
                .split_whitespace()
                .next_back()
                .is_some_and(|word| word == "let" || word == "mut")
        };
        if name == from && (usage == Usage::Other || usage == Usage::Label && is_declared()) {
            edited.replace(range.clone(), to);
        }
    }
    edited.whole()
}

pub(crate) fn is_same_file(a: &Path, b: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| PathBuf::from(path));
    a == b || a.file_name() == b.file_name() && real(a) == real(b)
}
