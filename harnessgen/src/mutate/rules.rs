//! What one operator or call may be changed to. Types are unknown here, so rustc weeds these out.

use proc_macro2::Span;
use syn::spanned::Spanned;
use syn::{Expr, ExprBinary, ExprCall, ExprMethodCall, UnOp};

use super::RUNTIME;
use super::text::Source;

/// Something to write in an expression's place.
pub struct Alternative {
    /// The operator or name that a reader is pointed to.
    pub focus: Span,
    pub shown: String,
    /// What is compiled. It differs where the plain spelling would not always compile.
    pub code: String,
}

impl Alternative {
    pub fn new(focus: &impl Spanned, text: String) -> Self {
        Self { focus: focus.span(), code: text.clone(), shown: text }
    }
}

fn other_operators(operator: &str) -> &'static [&'static str] {
    match operator {
        "+" => &["-", "*"],
        "-" => &["+"],
        "*" => &["+", "/"],
        "/" => &["*"],
        "%" => &["/"],
        "&" => &["|"],
        "|" => &["&"],
        "^" => &["|", "&"],
        "<<" => &[">>"],
        ">>" => &["<<"],
        "+=" => &["-="],
        "-=" => &["+="],
        "*=" => &["+=", "/="],
        "/=" => &["*="],
        "%=" => &["/="],
        "&=" => &["|="],
        "|=" => &["&="],
        "^=" => &["|=", "&="],
        "<<=" => &[">>="],
        ">>=" => &["<<="],
        "&&" => &["||"],
        "||" => &["&&"],
        "==" => &["!="],
        "!=" => &["=="],
        "<" => &["<=", ">="],
        "<=" => &["<", ">"],
        ">" => &[">=", "<="],
        ">=" => &[">", "<"],
        _ => &[],
    }
}

/// Within each group, any method may stand for any other.
const KINDRED_METHODS: &[&[&str]] = &[
    &["min", "max"],
    &["min_by", "max_by"],
    &["min_by_key", "max_by_key"],
    &["floor", "ceil", "round", "trunc"],
    &["checked_add", "checked_sub"],
    &["overflowing_add", "overflowing_sub"],
    &["saturating_add", "saturating_sub"],
    &["wrapping_add", "wrapping_sub"],
    &["saturating_add", "wrapping_add"],
    &["saturating_sub", "wrapping_sub"],
    &["saturating_mul", "wrapping_mul"],
    &["saturating_pow", "wrapping_pow"],
    &["checked_div", "checked_rem"],
    &["checked_shl", "checked_shr"],
    &["wrapping_shl", "wrapping_shr"],
    &["rotate_left", "rotate_right"],
    &["leading_zeros", "trailing_zeros"],
    &["is_some", "is_none"],
    &["is_ok", "is_err"],
    &["any", "all"],
    &["eq", "ne"],
    &["lt", "le"],
    &["gt", "ge"],
];

fn kindred(name: &str) -> impl Iterator<Item = &'static str> {
    let groups = KINDRED_METHODS.iter().filter(move |group| group.contains(&name));
    let others = groups.flat_map(|group| group.iter().copied());
    others.filter(move |other| *other != name)
}

pub fn alternatives(source: Source, expression: &Expr) -> Vec<Alternative> {
    match expression {
        Expr::Binary(binary) if !binds(expression) => of_operator(source, binary),
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => {
            vec![Alternative::new(&unary.op, source.of(&unary.expr).to_owned())]
        }
        Expr::MethodCall(call) => of_method(source, call),
        Expr::Call(call) => of_function(source, call),
        _ => Vec::new(),
    }
}

/// The negation of a condition, unless one of its own mutants says as much.
pub fn of_condition(source: Source, condition: &Expr) -> Option<Alternative> {
    let has_own = match condition {
        Expr::Paren(inner) => {
            return of_condition(source, &inner.expr).map(|_| negated(source, condition));
        }
        Expr::MethodCall(call) => ["is_some", "is_none", "is_ok", "is_err", "eq", "ne"]
            .iter()
            .any(|name| call.method == name),
        other => matches!(
            other,
            Expr::Binary(_)
                | Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), .. })
                | Expr::Lit(_)
                | Expr::Let(_)
                | Expr::Macro(_)
        ),
    };
    (!has_own).then(|| negated(source, condition))
}

fn negated(source: Source, condition: &Expr) -> Alternative {
    Alternative::new(condition, source.negation(condition))
}

/// A chain with a `let` is no expression of its own.
fn binds(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(binary) => binds(&binary.left) || binds(&binary.right),
        other => matches!(other, Expr::Let(_)),
    }
}

fn of_operator(
    source: Source,
    ExprBinary { left, op, right, .. }: &ExprBinary,
) -> Vec<Alternative> {
    let swap = |other: &&str| Alternative::new(op, source.binary(left, other, right));
    let mut all: Vec<_> = other_operators(source.of(op)).iter().map(swap).collect();
    if source.of(op) == "/" {
        all.push(Alternative {
            code: format!("{RUNTIME}::div_ceil({}, {})", source.of(left), source.of(right)),
            ..Alternative::new(op, source.method(left, "div_ceil", right))
        });
    }
    all
}

fn of_method(source: Source, call: &ExprMethodCall) -> Vec<Alternative> {
    let (name, receiver) = (call.method.to_string(), &*call.receiver);
    let renamed = |other: &str| source.splice(call, &call.method, other);
    let mut texts: Vec<String> = kindred(&name).map(renamed).collect();
    match (name.as_str(), &Vec::from_iter(&call.args)[..]) {
        ("div_ceil" | "div_euclid" | "div_floor", [divisor]) => {
            texts.push(source.binary(receiver, "/", divisor));
        }
        ("rem_euclid", [divisor]) => texts.push(source.binary(receiver, "%", divisor)),
        ("abs", []) | ("next_multiple_of", [_]) => texts.push(source.of(receiver).to_owned()),
        ("clamp", [least, most]) => {
            texts.extend([
                source.method(receiver, "max", least),
                source.method(receiver, "min", most),
            ]);
        }
        ("checked_add" | "checked_sub" | "checked_mul" | "checked_pow" | "checked_neg", _) => {
            texts.push(format!("Some({})", renamed(&name.replace("checked", "wrapping"))));
        }
        _ => {}
    }
    texts.into_iter().map(|text| Alternative::new(&call.method, text)).collect()
}

/// `cmp::min(a, b)`, `f64::floor(x)` and the like.
fn of_function(source: Source, call: &ExprCall) -> Vec<Alternative> {
    let Expr::Path(function) = &*call.func else { return Vec::new() };
    let Some(name) = function.path.segments.last().map(|last| &last.ident) else {
        return Vec::new();
    };
    let rename = |other: &str| {
        let plain = Alternative::new(name, source.splice(call, name, other));
        match function.path.get_ident() {
            None => Some(plain),
            // Its opposite need not have been imported.
            Some(_) => ["min", "max"].contains(&other).then(|| Alternative {
                code: source.splice(call, name, &format!("{RUNTIME}::{other}")),
                ..plain
            }),
        }
    };
    kindred(&name.to_string()).filter_map(rename).collect()
}
