//! Expressions, with no more brackets and copies than they need.

use super::{Writer, list, tuple};
use crate::{
    Arm, BigInt, Builtin, Collection, Constructor, Expr, Member, Name, Operator, Pattern, Type,
};

/// These take a function as an argument, by reference.
const TAKE_FUNCTIONS: [(&str, usize); 10] = [
    ("all", 0),
    ("any", 0),
    ("filter", 0),
    ("fold_left", 1),
    ("fold_left_alt", 1),
    ("fold_right", 0),
    ("fold_right_alt", 0),
    ("map", 0),
    ("map_entries", 0),
    ("map_values", 0),
];

/// How tightly an expression holds together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Grip {
    Loose,
    Or,
    And,
    Comparison,
    Sum,
    Product,
    Prefix,
    Tight,
}

impl Writer<'_> {
    /// It leaves the variables that it uses as they are.
    pub fn expression(&mut self, expression: &Expr) -> String {
        self.owned(expression, Grip::Loose)
    }

    pub(super) fn owned(&mut self, expression: &Expr, least: Grip) -> String {
        let is_place = matches!(expression, Expr::Variable(_) | Expr::Field(..));
        let text = self.borrowed(expression, least);
        if is_place && !self.is_copy(expression) { text + ".clone()" } else { text }
    }

    /// For a place that only looks at the value, or where it must be `Copy`.
    pub(super) fn borrowed(&mut self, expression: &Expr, least: Grip) -> String {
        let (text, grip) = self.write(expression);
        if grip < least { format!("({text})") } else { text }
    }

    fn is_copy(&self, expression: &Expr) -> bool {
        match expression {
            Expr::Variable(name) => {
                self.scope.iter().rfind(|(own, _)| own == name).is_some_and(|(_, is_copy)| *is_copy)
            }
            Expr::Binary(Operator::Add | Operator::Subtract | Operator::Multiply, a, b) => {
                self.is_copy(b) || self.is_copy(a)
            }
            Expr::Builtin(builtin, _) => !matches!(
                builtin,
                Builtin::Interval
                    | Builtin::Tabulate
                    | Builtin::MapOver
                    | Builtin::Unwrap
                    | Builtin::ToText
            ),
            Expr::Call(name, _) => (self.theory.definition_named(name))
                .is_some_and(|each| matches!(each.output, Type::Bool | Type::Int | Type::Ratio)),
            other => matches!(
                other,
                Expr::Bool(_) | Expr::Int(_) | Expr::Not(_) | Expr::Negate(_) | Expr::Binary(..)
            ),
        }
    }

    fn arguments(&mut self, arguments: &[Expr]) -> String {
        list(arguments.iter().map(|each| self.expression(each)))
    }

    fn write(&mut self, expression: &Expr) -> (String, Grip) {
        let text = match expression {
            Expr::Not(inner) => {
                return (format!("!{}", self.borrowed(inner, Grip::Prefix)), Grip::Prefix);
            }
            Expr::Negate(inner) => {
                return (format!("-{}", self.borrowed(inner, Grip::Prefix)), Grip::Prefix);
            }
            Expr::Binary(operator, a, b) => return self.binary(*operator, a, b),
            Expr::If(..) | Expr::Match(..) => return (self.statements(expression), Grip::Loose),
            Expr::Let(..) => {
                return (format!("{{ {} }}", self.statements(expression)), Grip::Loose);
            }
            Expr::Construct(constructor, fields, base) => {
                return self.construct(constructor, fields, base.as_deref());
            }
            Expr::Bool(value) => value.to_string(),
            Expr::Int(value) => integer(value),
            Expr::Variable(name) => name.to_string(),
            Expr::Builtin(builtin, arguments) => self.builtin(*builtin, arguments),
            Expr::Call(name, arguments) => {
                format!("{1}{name}({0})", self.arguments(arguments), self.home)
            }
            Expr::Method(owner, name, arguments) => {
                let function =
                    TAKE_FUNCTIONS.iter().find(|(own, _)| *own == name.as_str()).map(|(_, at)| *at);
                let is_defined =
                    self.theory.definitions.iter().any(|each| each.has_owner && each.name == *name);
                let arguments = self.passing(arguments, function.filter(|_| !is_defined));
                format!("{}.{name}({arguments})", self.borrowed(owner, Grip::Tight))
            }
            Expr::Apply(function, arguments) => {
                format!("({})({})", self.borrowed(function, Grip::Loose), self.arguments(arguments))
            }
            Expr::Lambda(parameters, body) => self.function_value(parameters, body),
            Expr::Quantified(quantifier, binders, body) => {
                self.quantified(*quantifier, binders, body)
            }
            Expr::Tuple(parts) => tuple(parts.iter().map(|part| self.expression(part)).collect()),
            Expr::Field(whole, field) => {
                format!("{}.{}", self.borrowed(whole, Grip::Tight), member(field))
            }
            Expr::Collection(kind, items) => {
                let kind = match kind {
                    Collection::Seq => "Seq",
                    Collection::Set => "Set",
                    Collection::Multiset => "Multiset",
                    Collection::Map => "Map",
                };
                format!("{kind}::of([{}])", self.arguments(items))
            }
            Expr::Typed(inner, ty) => {
                format!("spec::typed::<{}>({})", self.ty(ty), self.expression(inner))
            }
            Expr::Unspecified(why) => format!("spec::unspecified(&{why:?})"),
        };
        (text, Grip::Tight)
    }

    fn binary(&mut self, operator: Operator, a: &Expr, b: &Expr) -> (String, Grip) {
        use Operator::*;
        let (sign, grip, left, right) = match operator {
            Implies => return self.binary(Or, &opposite(a), b),
            Or => ("||", Grip::Or, Grip::Or, Grip::Or),
            And => ("&&", Grip::And, Grip::And, Grip::And),
            Iff | Equal => ("==", Grip::Comparison, Grip::Sum, Grip::Sum),
            NotEqual => ("!=", Grip::Comparison, Grip::Sum, Grip::Sum),
            Less => ("<", Grip::Comparison, Grip::Sum, Grip::Sum),
            AtMost => ("<=", Grip::Comparison, Grip::Sum, Grip::Sum),
            Greater => (">", Grip::Comparison, Grip::Sum, Grip::Sum),
            AtLeast => (">=", Grip::Comparison, Grip::Sum, Grip::Sum),
            Add => ("+", Grip::Sum, Grip::Sum, Grip::Product),
            Subtract => ("-", Grip::Sum, Grip::Sum, Grip::Product),
            Multiply => ("*", Grip::Product, Grip::Product, Grip::Prefix),
        };
        // Collections have these operators too, and are moved by them.
        let moves = grip >= Grip::Sum && !self.is_copy(b) && !self.is_copy(a);
        let mut side = |part: &Expr, least: Grip| {
            if moves { self.owned(part, least) } else { self.borrowed(part, least) }
        };
        let left = side(a, left);
        let right = small(b).map_or_else(|| side(b, right), |value| value.to_string());
        (format!("{left} {sign} {right}"), grip)
    }

    fn builtin(&mut self, builtin: Builtin, arguments: &[Expr]) -> String {
        let name = match (builtin, arguments) {
            (Builtin::ToInt, [inner]) if matches!(inner, Expr::Int(_)) => {
                return self.expression(inner);
            }
            (Builtin::Wrap { bits, is_signed }, [inner]) => {
                let name = if is_signed { "wrap_signed" } else { "wrap" };
                return format!("spec::{name}({}, {bits})", self.borrowed(inner, Grip::Loose));
            }
            (Builtin::Tabulate, _) => {
                return format!("Seq::new({})", self.passing(arguments, Some(1)));
            }
            (Builtin::MapOver, _) => {
                return format!("Map::new({})", self.passing(arguments, Some(1)));
            }
            (Builtin::Unwrap, _) => return format!("spec::unwrap({})", self.arguments(arguments)),
            (Builtin::ToText, _) => return format!("spec::Text({})", self.arguments(arguments)),
            (Builtin::Wrap { .. }, _) => "wrap",
            (Builtin::Quotient, _) => "div",
            (Builtin::Remainder, _) => "modulo",
            (Builtin::Min, _) => "min",
            (Builtin::Max, _) => "max",
            (Builtin::Abs, _) => "abs",
            (Builtin::Power, _) => "pow",
            (Builtin::BitAnd, _) => "bit_and",
            (Builtin::BitOr, _) => "bit_or",
            (Builtin::BitXor, _) => "bit_xor",
            (Builtin::ToInt, _) => "int",
            (Builtin::ToNatural, _) => "nat",
            (Builtin::ToRatio, _) => "ratio",
            (Builtin::Divide, _) => "divide",
            (Builtin::Floor, _) => "floor",
            (Builtin::Ceiling, _) => "ceiling",
            (Builtin::Interval, _) => "interval",
        };
        format!(
            "spec::{name}({})",
            list(arguments.iter().map(|each| self.borrowed(each, Grip::Loose)))
        )
    }

    /// Arguments, of which the one at this index is a function that is only lent.
    fn passing(&mut self, arguments: &[Expr], function: Option<usize>) -> String {
        list(arguments.iter().enumerate().map(|(at, argument)| match argument {
            _ if Some(at) != function => self.expression(argument),
            Expr::Lambda(parameters, body) => {
                self.closure(parameters, |writer| writer.expression(body))
            }
            _ => format!("&*{}", self.borrowed(argument, Grip::Tight)),
        }))
    }

    pub(super) fn closure(
        &mut self,
        parameters: &[(Name, Option<Type>)],
        body: impl FnOnce(&mut Self) -> String,
    ) -> String {
        self.scoped(|writer| {
            let parameters = list(parameters.iter().map(|(name, ty)| {
                writer.declare(name, ty.as_ref());
                ty.as_ref().map_or(name.to_string(), |ty| format!("{name}: {}", writer.ty(ty)))
            }));
            format!("|{parameters}| {}", body(writer))
        })
    }

    /// It keeps copies of the variables that it uses.
    fn function_value(&mut self, parameters: &[(Name, Option<Type>)], body: &Expr) -> String {
        let used = self.scope.iter().filter(|(name, is_copy)| !is_copy && body.mentions(name));
        let copies =
            String::from_iter(used.map(|(name, _)| format!("let {name} = {name}.clone(); ")));
        let (inputs, closure) = (
            list(parameters.iter().map(|_| "_".to_owned())),
            self.closure(parameters, |writer| writer.expression(body)),
        );
        format!(
            "Function::<dyn Fn({inputs}) -> _>(spec::Shared::new({{ {copies}move {closure} }}))"
        )
    }

    /// What goes between braces.
    pub(super) fn statements(&mut self, expression: &Expr) -> String {
        match expression {
            Expr::Let(pattern, value, body) => self.scoped(|writer| {
                let (is_copy, value) = (writer.is_copy(value), writer.subject(value, &[pattern]));
                let pattern_text = writer.pattern(pattern);
                if let Pattern::Bind(name) = pattern {
                    writer.scope.push((name.clone(), is_copy));
                }
                format!("let {pattern_text} = {value}; {}", writer.statements(body))
            }),
            Expr::If(test, yes, no) => {
                let (test, yes, rest) =
                    (self.borrowed(test, Grip::Or), self.statements(yes), self.statements(no));
                let rest =
                    if matches!(**no, Expr::If(..)) { rest } else { format!("{{ {rest} }}") };
                format!("if {test} {{ {yes} }} else {rest}")
            }
            Expr::Match(subject, arms) => {
                let subject =
                    self.subject(subject, &Vec::from_iter(arms.iter().map(|arm| &arm.pattern)));
                let arms = list(arms.iter().map(|Arm { pattern, guard, value }| {
                    self.scoped(|writer| {
                        let pattern = writer.pattern(pattern);
                        let guard = guard
                            .as_ref()
                            .map(|guard| format!(" if {}", writer.borrowed(guard, Grip::Or)));
                        format!(
                            "{pattern}{} => {}",
                            guard.unwrap_or_default(),
                            writer.expression(value)
                        )
                    })
                }));
                format!("match {subject} {{ {arms} }}")
            }
            // At the start of a statement, a block would end it.
            other => self.owned(other, Grip::Or),
        }
    }

    /// A value to match, taken out of its shell if its type is recursive.
    fn subject(&mut self, value: &Expr, patterns: &[&Pattern]) -> String {
        match patterns.iter().any(|pattern| matches!(pattern, Pattern::Construct(constructor, _) if self.shell(constructor).is_some())) {
            true => format!("(*{}).clone()", self.borrowed(value, Grip::Tight)),
            false => self.owned(value, Grip::Or),
        }
    }

    /// Declares its names.
    fn pattern(&mut self, pattern: &Pattern) -> String {
        match pattern {
            Pattern::Any => "_".to_owned(),
            Pattern::Bool(value) => value.to_string(),
            Pattern::Bind(name) => {
                self.declare(name, None);
                name.to_string()
            }
            Pattern::Tuple(parts) => tuple(parts.iter().map(|part| self.pattern(part)).collect()),
            Pattern::Construct(constructor, fields) => {
                let fields = fields
                    .iter()
                    .map(|(field, part)| format!("{}: {}, ", member(field), self.pattern(part)));
                let fields = String::from_iter(fields);
                format!("{} {{ {fields}.. }}", self.constructor(constructor))
            }
        }
    }

    fn construct(
        &mut self,
        constructor: &Constructor,
        fields: &[(Member, Expr)],
        base: Option<&Expr>,
    ) -> (String, Grip) {
        let (path, shell) = (self.constructor(constructor), self.shell(constructor));
        let is_tuple =
            fields.iter().enumerate().all(|(at, (field, _))| *field == Member::Numbered(at));
        let (text, grip) = match (fields, base) {
            ([], None) => (path, Grip::Tight),
            (_, None) if is_tuple => (
                format!("{path}({})", list(fields.iter().map(|(_, value)| self.expression(value)))),
                Grip::Tight,
            ),
            _ => {
                let mut parts = Vec::from_iter(fields.iter().map(|(field, value)| {
                    format!("{}: {}", member(field), self.expression(value))
                }));
                let pattern = Pattern::Construct(constructor.clone(), Vec::new());
                parts.extend(base.map(|base| format!("..{}", self.subject(base, &[&pattern]))));
                (format!("{path} {{ {} }}", list(parts)), Grip::Loose)
            }
        };
        match shell {
            Some(_) => (self.enclosed(constructor, &text), Grip::Tight),
            None => (text, grip),
        }
    }
}

/// The negation, as a reader would write it.
fn opposite(expression: &Expr) -> Expr {
    match expression {
        Expr::Not(inner) => *inner.clone(),
        other => other.clone().negated(),
    }
}

/// A constant that may stand as it is on the right of an operator.
fn small(expression: &Expr) -> Option<i32> {
    if let Expr::Int(value) = expression { value.try_into().ok() } else { None }
}

pub(super) fn integer(value: &BigInt) -> String {
    const PIECE: i128 = 10i128.pow(30);
    match (i32::try_from(value), i128::try_from(value)) {
        (Ok(value), _) => format!("Int::new({value})"),
        (_, Ok(value)) => format!("Int::from({value}_i128)"),
        _ => format!("({} * {PIECE}_i128 + {}_i128)", integer(&(value / PIECE)), value % PIECE),
    }
}

pub(super) fn member(member: &Member) -> String {
    match member {
        Member::Named(name) => name.to_string(),
        Member::Numbered(index) => index.to_string(),
    }
}
