//! The constants, functions and macros that give an assumption its meaning. They are found by name
//! among tokens, so those within `verus! {}` count too, and a namesake may be taken for one.

use std::collections::{BTreeSet, HashMap};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A longer definition is shown as a hash.
const LONGEST: usize = 60;

#[derive(Default)]
pub struct Definitions(HashMap<String, Vec<Definition>>);

struct Definition {
    kind: Kind,
    /// The head of the block that it is in, such as an `impl`.
    owner: Vec<String>,
    /// A constant's value, or all of a function after its name.
    words: Vec<String>,
    /// Of each `requires` attribute.
    preconditions: Vec<Vec<String>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Constant,
    Function,
    Macro,
}

/// Where to start looking.
pub enum Root<'a> {
    /// Rust, or words with the path of a function between backticks.
    Statement(&'a str),
    /// The path of a function, whose body is meant.
    Body(&'a str),
    /// The same, for its `requires` clauses.
    Preconditions(&'a str),
}

impl Definitions {
    pub fn add_file(&mut self, text: &str) {
        self.add(text.trim_start_matches('\u{feff}').parse().unwrap_or_default(), &[]);
    }

    fn add(&mut self, tokens: TokenStream, owner: &[String]) {
        let (tokens, mut start) = (Vec::from_iter(tokens), 0);
        for (at, token) in tokens.iter().enumerate() {
            if let TokenTree::Group(group) = token {
                let head = tokens[start..at].iter().filter(|it| matches!(it, TokenTree::Ident(_)));
                self.add(group.stream(), &Vec::from_iter(head.map(TokenTree::to_string)));
            } else if let Some((name, kind, rest)) = item(&tokens[at..]) {
                let preconditions = tokens[start..at].iter().flat_map(preconditions).collect();
                let definition = Definition {
                    kind,
                    owner: owner.to_vec(),
                    words: words(rest.iter().cloned()),
                    preconditions,
                };
                self.0.entry(name).or_default().push(definition);
            }
            if is_block(token) || is(token, ";") {
                start = at + 1;
            }
        }
    }

    /// A line for each definition that these lead to, which changes when its code does.
    pub fn behind(&self, roots: &[Root]) -> BTreeSet<String> {
        let lex = |text: &str| words(text.parse::<TokenStream>().unwrap_or_default());
        let call = |path: &str| lex(&format!("{}()", path.split("::<").next().unwrap_or(path)));
        let (mut lines, mut pending) = (BTreeSet::new(), Vec::new());
        for root in roots {
            match *root {
                Root::Statement(text) if !text.contains('`') => pending.push((lex(text), true)),
                Root::Statement(text) => pending
                    .extend(text.split('`').skip(1).step_by(2).map(|path| (call(path), true))),
                Root::Body(path) => pending.push((call(path), true)),
                Root::Preconditions(path) => {
                    for (name, definition) in self.named_in(&call(path), true) {
                        for clause in &definition.preconditions {
                            lines.insert(format!(
                                "`{name}` requires {}",
                                crate::canonical(&clause.join(" "))
                            ));
                            pending.push((clause.clone(), true));
                        }
                    }
                }
            }
        }
        while let Some((words, is_root)) = pending.pop() {
            for (name, definition) in self.named_in(&words, is_root) {
                if lines.insert(definition.line(name)) {
                    pending.push((definition.words.clone(), false));
                }
            }
        }
        lines
    }

    /// A name that several functions share counts only at a root, or `new` would lead everywhere.
    fn named_in<'s>(&'s self, words: &[String], is_root: bool) -> Vec<(&'s str, &'s Definition)> {
        let mut found = Vec::new();
        for (at, word) in words.iter().enumerate() {
            let Some((name, all)) = self.0.get_key_value(word) else { continue };
            let kind = match &Vec::from_iter(words[at + 1..].iter().take(2).map(String::as_str))[..]
            {
                ["(", ..] | ["::", "<"] => Kind::Function,
                ["!", ..] => Kind::Macro,
                _ => Kind::Constant,
            };
            let mut fitting = Vec::from_iter(all.iter().filter(|it| it.kind == kind));
            if let [.., owner, separator] = &words[..at]
                && separator == "::"
                && owner.starts_with(char::is_uppercase)
                && owner != "Self"
            {
                fitting.retain(|it| it.owner.contains(owner));
            }
            if is_root || kind != Kind::Function || fitting.len() == 1 {
                found.extend(fitting.into_iter().map(|it| (name.as_str(), it)));
            }
        }
        found
    }
}

impl Definition {
    fn line(&self, name: &str) -> String {
        let text = self.words.join(" ");
        match self.kind {
            Kind::Constant if text.len() <= LONGEST => {
                format!("`{name}` is {}", crate::canonical(&text))
            }
            // By its bytes, as the way in which std hashes a text may change.
            _ => {
                let mut hasher = fnv::FnvHasher::default();
                std::hash::Hasher::write(&mut hasher, text.as_bytes());
                format!(
                    "the code of `{name}` has the hash {:016x}",
                    std::hash::Hasher::finish(&hasher)
                )
            }
        }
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

/// Without documentation, nor the commas and braces that rustfmt adds and removes.
fn words(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<String> {
    let (mut all, mut is_joined): (Vec<String>, _) = (Vec::new(), false);
    for token in tokens {
        let last = all.last().map_or("", String::as_str);
        match &token {
            TokenTree::Group(group) => {
                let mut inner = words(group.stream());
                inner.pop_if(|word| word == ",");
                let is_optional =
                    ["=>", "|", "||"].contains(&last) && !inner.iter().any(|it| it == ";");
                let ends = match group.delimiter() {
                    Delimiter::Bracket
                        if last == "#" && inner.first().is_some_and(|it| it == "doc") =>
                    {
                        all.pop();
                        continue;
                    }
                    Delimiter::Brace if is_optional => None,
                    Delimiter::Brace => Some(["{", "}"]),
                    Delimiter::Bracket => Some(["[", "]"]),
                    Delimiter::Parenthesis | Delimiter::None => Some(["(", ")"]),
                };
                // Between the arms of a `match`, a comma may stand or not.
                if inner.iter().any(|it| it == "=>") {
                    inner.retain(|it| it != ",");
                }
                all.extend(
                    ends.map(|[open, _]| open.to_owned())
                        .into_iter()
                        .chain(inner)
                        .chain(ends.map(|[_, close]| close.to_owned())),
                );
            }
            TokenTree::Punct(mark)
                if is_joined && OPERATORS.contains(&&*format!("{last}{mark}")) =>
            {
                all.last_mut().into_iter().for_each(|last| last.push(mark.as_char()));
            }
            other => all.push(other.to_string()),
        }
        is_joined = matches!(token, TokenTree::Punct(mark) if mark.spacing() == proc_macro2::Spacing::Joint);
    }
    all
}

/// Any other marks that touch do so by layout alone, as in `x<-1`.
const OPERATORS: [&str; 13] =
    ["::", "=>", "->", "==", "!=", "<=", ">=", "&&", "||", "..", "..=", "<<", ">>"];

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "
        const LOW: i8 = -1;
        const UNUSED: u8 = 1;
        impl Age { fn is_safe(&self) -> bool { match self.0 { 0 => false, x => x>LOW&&even!(x) } } }
        impl Height { fn is_safe(&self) -> bool { true } }
        macro_rules! even { ($x:expr) => { $x % 2 == 0 }; }
        #[cfg_attr(kani, kani::requires(x>=LOW))]
        fn next(x: i8) -> i8 { x + 1 }";

    fn lines(source: &str) -> BTreeSet<String> {
        let mut definitions = Definitions::default();
        definitions.add_file(source);
        definitions.behind(&[Root::Statement("`Age::is_safe` holds"), Root::Preconditions("next")])
    }

    #[test]
    fn only_a_change_of_meaning_shows() {
        let before = lines(SOURCE);
        assert!(
            before.contains("`LOW` is -1") && before.contains("`next` requires x >= LOW"),
            "{before:?}"
        );
        for (from, to) in
            [("-1", "-2"), ("% 2", "% 4"), ("0 => false", "1 => false"), ("x>=", "x>")]
        {
            assert_ne!(lines(&SOURCE.replace(from, to)), before, "{from}");
        }
        let harmless = [
            ("0 => false,", "0 => { /* none */ false }"),
            ("x>LOW&&even!(x)", "x > LOW\n && even!(x),"),
            ("{ true }", "{ false }"),
            ("x + 1", "x + 2"),
            ("u8 = 1", "u8 = 2"),
        ];
        for (from, to) in harmless {
            assert_eq!(lines(&SOURCE.replace(from, to)), before, "{from}");
        }
    }
}
