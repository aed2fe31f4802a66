//! The neighbours of a constant.

use proc_macro2::Literal;
use syn::{Expr, Lit, LitInt};

pub fn of_literal(literal: &Lit, is_negated: bool) -> Vec<String> {
    let neighbours = |byte: u8| [byte.checked_add(1), byte.checked_sub(1)].into_iter().flatten();
    match literal {
        Lit::Bool(truth) => vec![(!truth.value).to_string()],
        Lit::Int(number) => of_integer(number, is_negated),
        Lit::Float(number) => {
            let value: f64 = number.base10_parse().unwrap_or_default();
            let mut others = vec![value + 1.0, (value - 1.0).max(0.0), 0.0];
            others.dedup();
            others.retain(|other| *other != value && other.is_finite());
            // `0.1 + 1.0` should read as 1.1.
            let short = |other: f64| format!("{other:.14e}").parse().unwrap_or(other);
            others
                .into_iter()
                .map(|other| format!("{:?}{}", short(other), number.suffix()))
                .collect()
        }
        Lit::Byte(byte) => neighbours(byte.value())
            .map(|other| Literal::byte_character(other).to_string())
            .collect(),
        Lit::Char(letter) if letter.value().is_ascii() => neighbours(letter.value() as u8)
            .map(|other| Literal::character(other.into()).to_string())
            .collect(),
        _ => Vec::new(),
    }
}

fn of_integer(number: &LitInt, is_negated: bool) -> Vec<String> {
    let Ok(value) = number.base10_parse::<u128>() else { return Vec::new() };
    // Lints are off, so a literal that is too large for its type would silently wrap.
    let may_be_largest = [8, 16, 32, 64, 128].into_iter().any(|bits| {
        let largest = u128::MAX >> (128 - bits);
        value == largest || value == largest / 2 + u128::from(is_negated)
    });
    let above = (!may_be_largest).then(|| value + 1);
    let others = [above, value.checked_sub(1), (value > 1).then_some(0)];
    let (written, suffix) = (number.to_string(), number.suffix());
    let spell = |other: u128| match written.get(..2) {
        Some("0x") => format!("{other:#x}{suffix}"),
        Some("0o") => format!("{other:#o}{suffix}"),
        Some("0b") => format!("{other:#b}{suffix}"),
        _ => format!("{other}{suffix}"),
    };
    others.into_iter().flatten().map(spell).collect()
}

/// The steps to take from a name such as `FEE` or `u8::MAX`. Only rustc knows if it is a number.
pub fn steps_from(expression: &Expr) -> &'static [&'static str] {
    let Expr::Path(path) = expression else { return &[] };
    let name = path.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
    match name.as_str() {
        "MAX" => &["-"],
        "MIN" => &["+"],
        _ if name.contains(char::is_uppercase) && !name.contains(char::is_lowercase) => &["+", "-"],
        _ => &[],
    }
}

/// Whether the compiler might give it a place that lasts for ever, or a type from a cast around it.
pub fn is_constant(expression: &Expr) -> bool {
    match expression {
        Expr::Lit(_) => true,
        Expr::Path(path) => (path.path.segments.last())
            .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase)),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
        | Expr::Repeat(syn::ExprRepeat { expr, .. })
        | Expr::Index(syn::ExprIndex { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, mutability: None, .. }) => is_constant(expr),
        Expr::Binary(binary) => is_constant(&binary.left) && is_constant(&binary.right),
        Expr::Array(syn::ExprArray { elems, .. }) | Expr::Tuple(syn::ExprTuple { elems, .. }) => {
            elems.iter().all(is_constant)
        }
        Expr::Call(call) => is_constant(&call.func) && call.args.iter().all(is_constant),
        Expr::Struct(value) => value.fields.iter().all(|field| is_constant(&field.expr)),
        Expr::Block(syn::ExprBlock { block, .. }) => {
            matches!(&block.stmts[..], [syn::Stmt::Expr(value, None)] if is_constant(value))
        }
        _ => false,
    }
}
