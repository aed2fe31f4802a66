//! Expressions as text.

use proc_macro2::{Group, Literal, TokenStream, TokenTree};
use syn::spanned::Spanned;
use syn::{Expr, Lit};

/// Tighter than any binary operator.
const POSTFIX: u8 = u8::MAX;
const PREFIX: u8 = POSTFIX - 1;
const COMPARISON: u8 = 3;

fn precedence(operator: &str) -> u8 {
    match operator {
        "*" | "/" | "%" => 9,
        "+" | "-" => 8,
        "<<" | ">>" => 7,
        "&" => 6,
        "^" => 5,
        "|" => 4,
        "==" | "!=" | "<" | "<=" | ">" | ">=" => COMPARISON,
        "&&" => 2,
        "||" => 1,
        _ => 0,
    }
}

/// The text of a file.
#[derive(Clone, Copy)]
pub struct Source<'a>(pub &'a str);

impl<'a> Source<'a> {
    pub fn of(self, code: &impl Spanned) -> &'a str {
        &self.0[code.span().byte_range()]
    }

    fn binding(self, expression: &Expr) -> u8 {
        match expression {
            Expr::Binary(binary) => precedence(self.of(&binary.op)),
            Expr::Cast(_) => PREFIX - 1,
            Expr::Unary(_) | Expr::Reference(_) => PREFIX,
            Expr::Range(_) | Expr::Closure(_) | Expr::Assign(_) => 0,
            _ => POSTFIX,
        }
    }

    fn at_least(self, binding: u8, expression: &Expr) -> String {
        let text = self.of(expression);
        if self.binding(expression) < binding { format!("({text})") } else { text.to_owned() }
    }

    pub fn left_of(self, operator: &str, left: &Expr) -> String {
        // After a type, `<` would start its arguments.
        let binding = if operator.starts_with('<') && ends_with_type(left) {
            POSTFIX
        } else {
            precedence(operator)
        };
        format!("{} {operator}", self.at_least(binding, left))
    }

    pub fn binary(self, left: &Expr, operator: &str, right: &Expr) -> String {
        format!(
            "{} {}",
            self.left_of(operator, left),
            self.at_least(precedence(operator) + 1, right)
        )
    }

    pub fn method(self, receiver: &Expr, name: &str, argument: &Expr) -> String {
        let argument = if let Expr::Paren(inner) = argument { &inner.expr } else { argument };
        format!("{}.{name}({})", self.at_least(POSTFIX, receiver), self.of(argument))
    }

    pub fn negation(self, condition: &Expr) -> String {
        format!("!{}", self.at_least(PREFIX, condition))
    }

    /// `whole`, with other text for a part of it.
    pub fn splice(self, whole: &impl Spanned, part: &impl Spanned, text: &str) -> String {
        let (whole, part) = (whole.span().byte_range(), part.span().byte_range());
        [&self.0[whole.start..part.start], text, &self.0[part.end..whole.end]].concat()
    }
}

fn ends_with_type(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(binary) => ends_with_type(&binary.right),
        other => matches!(other, Expr::Cast(_)),
    }
}

/// For a reader.
pub fn on_one_line(text: &str) -> String {
    match text.contains('\n') {
        true => crate::pretty(&text.parse().unwrap_or_default()),
        false => text.to_owned(),
    }
}

/// The same code without comments and line breaks, for the compiler.
pub fn unbroken(text: &str) -> Option<String> {
    Some(escape_breaks(text.parse().ok()?).to_string())
}

fn escape_breaks(tokens: TokenStream) -> TokenStream {
    let escape = |token| match token {
        TokenTree::Group(group) => {
            Group::new(group.delimiter(), escape_breaks(group.stream())).into()
        }
        TokenTree::Literal(literal) if literal.to_string().contains('\n') => {
            TokenTree::from(match Lit::new(literal.clone()) {
                Lit::Str(text) => Literal::string(&text.value()),
                Lit::ByteStr(bytes) => Literal::byte_string(&bytes.value()),
                Lit::CStr(text) => Literal::c_string(&text.value()),
                _ => literal,
            })
        }
        other => other,
    };
    tokens.into_iter().map(escape).collect()
}
