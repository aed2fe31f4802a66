//! Tokens in a form that formatting does not change.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// None if it is not Rust, as words with backticks are not.
pub fn lex(text: &str) -> Option<Vec<String>> {
    text.parse::<TokenStream>().ok().map(words)
}

/// Without documentation, nor the commas and braces that rustfmt adds and removes.
pub fn words(tokens: impl IntoIterator<Item = TokenTree>) -> Vec<String> {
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
