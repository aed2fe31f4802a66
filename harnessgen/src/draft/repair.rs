//! What may be left of a clause that is false or does not compile. A repair only ever claims less.

use refute_specs::{Expr, Operator};

use super::logic::{ask, conjuncts, implication, unwrapped};
use super::sort::Sort;
use super::{Clause, Scope};

impl Clause {
    /// After a counterexample.
    pub fn weakenings(&self, scope: &Scope) -> Vec<Self> {
        self.rewritten(scope, &|claim| weaker(claim, scope))
    }

    /// After a compiler's error: its parts, and what it may mean of the value in the result.
    pub fn retypings(&self, scope: &Scope) -> Vec<Self> {
        self.rewritten(scope, &|claim| match conjuncts(claim) {
            parts if parts.len() > 1 => parts.into_iter().cloned().collect(),
            _ => Vec::from_iter(of_payload(claim, scope)),
        })
    }

    fn rewritten(&self, scope: &Scope, rule: &dyn Fn(&Expr) -> Vec<Expr>) -> Vec<Self> {
        fn under_conditions(claim: &Expr, rule: &dyn Fn(&Expr) -> Vec<Expr>) -> Vec<Expr> {
            let Expr::Binary(Operator::Implies, condition, claim) = claim else {
                return rule(claim);
            };
            let repairs = under_conditions(claim, rule).into_iter();
            repairs.map(|repair| implication((**condition).clone(), repair)).collect()
        }
        let repairs = self.claim.iter().flat_map(|claim| under_conditions(claim, rule));
        repairs.filter_map(|claim| scope.clause(self.role, &claim).ok()).collect()
    }
}

fn weaker(claim: &Expr, scope: &Scope) -> Vec<Expr> {
    use Operator::*;
    let Expr::Binary(operator, a, b) = claim else { return Vec::new() };
    let with = |operator| Expr::Binary(operator, a.clone(), b.clone());
    let is_a =
        |sort: fn(&Sort) -> bool| [a, b].iter().any(|it| scope.sort_of(it).is_some_and(sort));
    let both_ways = || vec![with(Implies), Expr::Binary(Implies, b.clone(), a.clone())];
    match operator {
        And => conjuncts(claim).into_iter().cloned().collect(),
        Iff => both_ways(),
        Equal if is_a(|sort| *sort == Sort::Bool) => both_ways(),
        Equal if is_a(Sort::is_integer) => vec![with(AtMost), with(AtLeast)],
        Less => vec![with(AtMost)],
        Greater => vec![with(AtLeast)],
        _ => Vec::new(),
    }
}

fn of_payload(claim: &Expr, scope: &Scope) -> Option<Expr> {
    let (result, (_, has)) = (scope.result(), scope.output.payload()?);
    let is_unwrapped = claim.descendants().contains(&&unwrapped(&result));
    let inside = claim.substituted(&[(&scope.result, &unwrapped(&result))])?;
    (!is_unwrapped).then(|| implication(ask(&result, has), inside))
}
