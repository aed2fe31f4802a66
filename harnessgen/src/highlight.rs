//! Which parts of a Rust file deserve a colour.

use std::ops::Range;

use proc_macro2::{TokenStream, TokenTree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Plain,
    Comment,
    Keyword,
    Type,
    Macro,
    Number,
    Text,
}

/// Byte ranges, in order, that make up the whole source. What cannot be split into tokens is plain.
pub fn highlight(source: &str) -> Vec<(Range<usize>, TokenClass)> {
    let Ok(stream) = source.parse() else { return vec![(0..source.len(), TokenClass::Plain)] };
    let mut tokens = Vec::new();
    classify(source, stream, &mut tokens);
    tokens.push((source.len()..source.len(), TokenClass::Plain));
    let (mut pieces, mut end) = (Vec::new(), 0);
    for (range, class) in tokens {
        if let Some(gap) = source.get(end..range.start).filter(|gap| !gap.is_empty()) {
            let class = if gap.contains('/') { TokenClass::Comment } else { TokenClass::Plain };
            pieces.push((end..range.start, class));
        }
        if range.start >= end {
            end = range.end;
            pieces.push((range, class));
        }
    }
    pieces
}

pub fn is_expression(text: &str) -> bool {
    syn::parse_str::<syn::Expr>(text).is_ok()
}

fn classify(source: &str, stream: TokenStream, tokens: &mut Vec<(Range<usize>, TokenClass)>) {
    for token in stream {
        let range = token.span().byte_range();
        let Some((text, rest)) = source.get(range.clone()).zip(source.get(range.end..)) else {
            continue;
        };
        // A doc comment is read as an attribute, each of whose tokens has the comment's span.
        if text.starts_with("//") || text.starts_with("/*") {
            continue;
        }
        let class = match &token {
            TokenTree::Group(group) => {
                tokens.push((group.span_open().byte_range(), TokenClass::Plain));
                classify(source, group.stream(), tokens);
                tokens.push((group.span_close().byte_range(), TokenClass::Plain));
                continue;
            }
            TokenTree::Punct(_) => TokenClass::Plain,
            TokenTree::Literal(_) if text.starts_with(|c: char| c.is_ascii_digit()) => {
                TokenClass::Number
            }
            TokenTree::Literal(_) => TokenClass::Text,
            TokenTree::Ident(_) if syn::parse2::<syn::Ident>(token.clone().into()).is_err() => {
                TokenClass::Keyword
            }
            TokenTree::Ident(_) if rest.starts_with('!') && !rest.starts_with("!=") => {
                TokenClass::Macro
            }
            TokenTree::Ident(_) if text.starts_with(char::is_uppercase) => TokenClass::Type,
            TokenTree::Ident(_) => TokenClass::Plain,
        };
        tokens.push((range, class));
    }
}

#[cfg(test)]
mod tests {
    use super::TokenClass::*;
    use super::highlight;

    #[test]
    fn the_pieces_make_up_the_source() {
        let source = "\u{feff}/// é\nfn f() -> É { /* a /* b */ */ m!(r#\"// \"#, 1 / 2) } // end";
        let pieces = highlight(source).into_iter().map(|(range, class)| (&source[range], class));
        assert_eq!(pieces.clone().map(|(text, _)| text).collect::<String>(), source);
        let coloured: Vec<_> = pieces.filter(|(_, class)| *class != Plain).collect();
        let expected = [
            ("\u{feff}/// é\n", Comment),
            ("fn", Keyword),
            ("É", Type),
            (" /* a /* b */ */ ", Comment),
            ("m", Macro),
            ("r#\"// \"#", Text),
            ("1", Number),
            ("2", Number),
            (" // end", Comment),
        ];
        assert_eq!(coloured, expected);
        assert_eq!(highlight("fn f( \""), [(0..7, Plain)]);
    }
}
