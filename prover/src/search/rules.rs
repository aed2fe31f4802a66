//! The built-in ways to take a goal apart.

use refute_specs::{Builtin, Expr, Operator};

use super::Proposal;
use crate::sequent::Sequent;
use crate::simplify::opposite;
use crate::terms::{distinct, ground_parts, is_nonlinear};

const MOST_OF_A_KIND: usize = 3;

/// The smaller side, the larger one, and whether they may be equal.
fn order(claim: &Expr) -> Option<(&Expr, &Expr, Operator)> {
    match claim {
        Expr::Binary(operator @ (Operator::Less | Operator::AtMost), a, b) => Some((a, b, *operator)),
        Expr::Binary(Operator::Greater, a, b) => Some((b, a, Operator::Less)),
        Expr::Binary(Operator::AtLeast, a, b) => Some((b, a, Operator::AtMost)),
        _ => None,
    }
}

/// To show `a <= c` where `b <= c` is known, show `a <= b`. An equation is shown from both sides.
fn cuts(sequent: &Sequent) -> Vec<Vec<Expr>> {
    if let Expr::Binary(Operator::Equal, a, b) = &sequent.conclusion {
        return vec![[Operator::AtMost, Operator::AtLeast].map(|operator| a.clone().binary(operator, (**b).clone())).into()];
    }
    let Some((low, high, operator)) = order(&sequent.conclusion) else { return Vec::new() };
    let through = |fact: &Expr| {
        let (a, b, known) = order(fact)?;
        let operator = if known == Operator::Less { Operator::AtMost } else { operator };
        let claim = if b == high { low.clone().binary(operator, a.clone()) } else { (a == low).then(|| b.clone().binary(operator, high.clone()))? };
        Some(vec![claim])
    };
    sequent.hypotheses.iter().rev().filter_map(through).take(MOST_OF_A_KIND).collect()
}

/// The tests of choices and disjunctions, and the signs and order of factors.
fn tests(sequent: &Sequent) -> Vec<Expr> {
    let is_natural = |value: &Expr| value.clone().binary(Operator::AtLeast, Expr::int(0));
    let test = |part: &Expr| match (part, &part.parts()[..]) {
        (Expr::If(..) | Expr::Binary(Operator::Or, ..), [test, ..]) => Some((*test).clone()),
        (Expr::Builtin(Builtin::Min | Builtin::Max, _), [a, b]) => Some((*a).clone().binary(Operator::AtMost, (*b).clone())),
        (Expr::Builtin(Builtin::Abs, _), [value]) => Some(is_natural(value)),
        (Expr::Builtin(Builtin::Remainder, _), [_, Expr::Int(_)]) => Some(part.clone().binary(Operator::Equal, Expr::int(0))),
        _ => None,
    };
    let factors = ground_parts([&sequent.conclusion], is_nonlinear).into_iter().flat_map(Expr::parts);
    let signs = factors.map(|factor| factor.clone().binary(Operator::Greater, Expr::int(0)));
    let is_open = |test: &Expr| !sequent.hypotheses.contains(test) && !sequent.hypotheses.contains(&opposite(test.clone()));
    let choices = ground_parts(sequent.formulas(), |part| test(part).is_some()).into_iter().filter_map(test);
    distinct(choices.chain(signs).filter(is_open)).into_iter().take(MOST_OF_A_KIND).collect()
}

pub fn proposals(sequent: &Sequent) -> Vec<Proposal> {
    cuts(sequent).into_iter().map(Proposal::Cut).chain(tests(sequent).into_iter().map(Proposal::Cases)).collect()
}
