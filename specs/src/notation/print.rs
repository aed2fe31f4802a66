//! From the tree to text, with no more brackets than it needs. What the notation lacks is shown
//! well enough to be read, and does not parse.

use std::fmt;

use super::{BUILTIN_METHODS, Grip, INFIXES, Infix, limits};
use crate::{BigInt, Builtin, Constructor, Expr, Member, Operator, Pattern, Quantifier, Type};

impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&write(self).0)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int => out.write_str("int"),
            Self::Bool => out.write_str("bool"),
            Self::Seq(item) => write!(out, "Seq<{item}>"),
            other => write!(out, "{other:?}"),
        }
    }
}

impl fmt::Display for Member {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Named(name) => name.fmt(out),
            Self::Numbered(number) => number.fmt(out),
        }
    }
}

fn held(expression: &Expr, least: Grip) -> String {
    let (text, grip) = write(expression);
    if grip < least { format!("({text})") } else { text }
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

fn infix(infix: Infix, a: &Expr, b: &Expr) -> Option<(String, Grip)> {
    let &(sign, _, [grip, left, right]) = INFIXES.iter().find(|(_, own, _)| *own == infix)?;
    Some((format!("{} {sign} {}", held(a, left), held(b, right)), grip))
}

/// `0 <= j < n`.
fn chain(first: &Expr, second: &Expr) -> Option<(String, Grip)> {
    use Operator::{AtMost, Less};
    let (
        Expr::Binary(Less | AtMost, _, middle),
        Expr::Binary(operator @ (Less | AtMost), same, last),
    ) = (first, second)
    else {
        return None;
    };
    let sign = if *operator == Less { "<" } else { "<=" };
    (middle == same).then(|| (format!("{first} {sign} {}", held(last, Grip::BitOr)), Grip::Comparison))
}

fn type_name(bits: u32, is_signed: bool) -> String {
    format!("{}{bits}", if is_signed { 'i' } else { 'u' })
}

fn number(value: &BigInt) -> (String, Grip) {
    for (bits, is_signed) in
        [32, 64, 128].into_iter().flat_map(|bits| [(bits, false), (bits, true)])
    {
        let (least, most) = limits(bits, is_signed);
        if *value == most || is_signed && *value == least {
            let end = if *value == most { "MAX" } else { "MIN" };
            return (format!("{}::{end}", type_name(bits, is_signed)), Grip::Tight);
        }
    }
    (value.to_string(), if *value < BigInt::ZERO { Grip::Prefix } else { Grip::Tight })
}

fn write(expression: &Expr) -> (String, Grip) {
    let tight = |text: String| (text, Grip::Tight);
    match expression {
        Expr::Bool(value) => tight(value.to_string()),
        Expr::Int(value) => number(value),
        Expr::Variable(name) => tight(name.to_string()),
        Expr::Not(inner) => (format!("!{}", held(inner, Grip::Prefix)), Grip::Prefix),
        Expr::Negate(inner) => (format!("-{}", held(inner, Grip::Tight)), Grip::Prefix),
        Expr::Binary(Operator::And, a, b) if let Some(chained) = chain(a, b) => chained,
        Expr::Binary(operator, a, b) => {
            infix(Infix::Operator(*operator), a, b).expect("each has a sign")
        }
        Expr::Builtin(builtin, parts) => write_builtin(*builtin, parts),
        Expr::Call(name, arguments) => tight(format!("{name}({})", list(arguments))),
        Expr::Method(owner, name, arguments) => {
            let rest = match (name.as_str(), &arguments[..]) {
                ("index", [index]) => format!("[{index}]"),
                ("take", [end]) => format!("[..{end}]"),
                ("skip", [start]) => format!("[{start}..]"),
                ("subrange", [start, end]) => format!("[{start}..{end}]"),
                _ => format!(".{name}({})", list(arguments)),
            };
            tight(held(owner, Grip::Tight) + &rest)
        }
        Expr::Apply(function, arguments) => tight(format!("({function})({})", list(arguments))),
        Expr::Lambda(names, body) => {
            (format!("|{}| {body}", list(names.iter().map(|(name, _)| name))), Grip::Loose)
        }
        Expr::If(test, yes, no) => {
            let rest =
                if matches!(**no, Expr::If(..)) { no.to_string() } else { format!("{{ {no} }}") };
            (format!("if {test} {{ {yes} }} else {rest}"), Grip::Loose)
        }
        Expr::Let(bound, value, body) => {
            tight(format!("{{ let {} = {value}; {body} }}", pattern(bound)))
        }
        Expr::Match(subject, arms) => {
            let arms = arms.iter().map(|arm| {
                let guard = arm.guard.as_ref().map(|guard| format!(" if {guard}"));
                format!("{}{} => {}", pattern(&arm.pattern), guard.unwrap_or_default(), arm.value)
            });
            (format!("match {subject} {{ {} }}", list(arms)), Grip::Loose)
        }
        Expr::Quantified(quantifier, binders, body) => {
            let word = match quantifier {
                Quantifier::ForAll => "forall",
                Quantifier::Exists => "exists",
                Quantifier::Choose => "choose",
                Quantifier::SetOf => "set_of",
            };
            let binders = binders.iter().map(|each| match (&each.within, &each.ty) {
                (Some(within), _) => format!("{} in {within}", each.name),
                (_, None | Some(Type::Int)) => each.name.to_string(),
                (_, Some(ty)) => format!("{}: {ty}", each.name),
            });
            (format!("{word}|{}| {body}", list(binders)), Grip::Loose)
        }
        Expr::Tuple(parts) => tight(format!("({})", list(parts))),
        Expr::Field(whole, member) => tight(format!("{}.{member}", held(whole, Grip::Tight))),
        Expr::Construct(constructor, fields, base) => {
            let fields = fields.iter().map(|(member, value)| (member, value.to_string()));
            let base = base.as_ref().map(|base| format!(" ..{base}"));
            tight(construct(constructor, fields.collect()) + &base.unwrap_or_default())
        }
        Expr::Collection(kind, items) => {
            tight(format!("{}![{}]", format!("{kind:?}").to_lowercase(), list(items)))
        }
        Expr::Typed(inner, _) => write(inner),
        Expr::Unspecified(why) => tight(format!("unspecified({why:?})")),
    }
}

fn write_builtin(builtin: Builtin, parts: &[Expr]) -> (String, Grip) {
    let cast =
        |value: &Expr, ty: &str| (format!("{} as {ty}", held(value, Grip::Cast)), Grip::Cast);
    let method = BUILTIN_METHODS.iter().find(|(_, own, _)| *own == builtin);
    match (builtin, parts) {
        (_, [a, b]) if let Some(written) = infix(Infix::Builtin(builtin), a, b) => written,
        (_, [owner, rest @ ..]) if let Some((name, ..)) = method => {
            (format!("{}.{name}({})", held(owner, Grip::Tight), list(rest)), Grip::Tight)
        }
        (Builtin::ToInt, [value]) => cast(value, "int"),
        (Builtin::ToNatural, [value]) => cast(value, "nat"),
        (Builtin::Wrap { bits, is_signed }, [value]) => cast(value, &type_name(bits, is_signed)),
        (Builtin::Tabulate, _) => (format!("Seq::new({})", list(parts)), Grip::Tight),
        _ => (format!("{builtin:?}::of({})", list(parts)), Grip::Tight),
    }
}

fn construct(constructor: &Constructor, fields: Vec<(&Member, String)>) -> String {
    let name = match constructor {
        Constructor::Record(name) => name.to_string(),
        Constructor::Variant(name, variant) => format!("{name}::{variant}"),
        other => format!("{other:?}"),
    };
    match fields.first() {
        None => name,
        Some((Member::Numbered(_), _)) => {
            format!("{name}({})", list(fields.iter().map(|(_, value)| value)))
        }
        Some(_) => format!(
            "{name} {{ {} }}",
            list(fields.iter().map(|(member, value)| format!("{member}: {value}")))
        ),
    }
}

fn pattern(whole: &Pattern) -> String {
    match whole {
        Pattern::Any => "_".to_owned(),
        Pattern::Bind(name) => name.to_string(),
        Pattern::Bool(value) => value.to_string(),
        Pattern::Tuple(parts) => format!("({})", list(parts.iter().map(pattern))),
        Pattern::Construct(constructor, fields) => construct(
            constructor,
            fields.iter().map(|(member, part)| (member, pattern(part))).collect(),
        ),
    }
}
