//! Stands for `x \in Int` and the like until it is known what the facts say of `x`.
//!
//! Such a test is true of any value of the type that is inferred. But TLA+ has no types: it is
//! open for an input that no fact confines, and for an expression that has no value.

use super::{all, implies};
use crate::{Builtin, Expr, Name, Operator, Pattern, Quantifier};

/// No function of a goal has this name.
const MARK: &str = "is_of_its_type";

pub fn mark(item: Expr) -> Expr {
    Expr::Call(Name::new(MARK), vec![item])
}

pub fn marked(expr: &Expr) -> Option<&Expr> {
    match expr {
        Expr::Call(name, item) if name.as_str() == MARK => item.first(),
        _ => None,
    }
}

/// Takes the marks for true, but still evaluates an item that may have no value or run code.
/// Says whether there were any.
pub fn erase(expr: &mut Expr) -> bool {
    if marked(expr).is_some() {
        *expr = Expr::Bool(true);
        return true;
    }
    let mut had_marks = false;
    for part in expr.parts_mut() {
        had_marks |= erase(part);
    }
    if had_marks {
        *expr = match std::mem::replace(expr, Expr::Bool(true)) {
            Expr::Binary(Operator::And, a, b) => all([*a, *b]),
            Expr::Binary(Operator::Implies, a, b) => implies(*a, *b),
            Expr::Let(Pattern::Bind(name), value, body)
                if cannot_fail(&value) && !body.mentions(&name) =>
            {
                *body
            }
            Expr::Quantified(Quantifier::ForAll, binders, body)
                if *body == Expr::Bool(true)
                    && binders.iter().all(|it| it.within.as_ref().is_some_and(cannot_fail)) =>
            {
                *body
            }
            other => other,
        };
    }
    had_marks
}

fn cannot_fail(expr: &Expr) -> bool {
    expr.descendants().into_iter().all(|part| match part {
        Expr::Method(_, name, _) => ["len", "dom", "values"].contains(&name.as_str()),
        Expr::Builtin(builtin, _) => *builtin == Builtin::Interval,
        Expr::Bool(_) | Expr::Int(_) | Expr::Variable(_) | Expr::Field(..) => true,
        other => matches!(other, Expr::Binary(..) | Expr::Negate(_) | Expr::Not(_)),
    })
}
