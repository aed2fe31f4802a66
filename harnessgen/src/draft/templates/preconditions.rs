//! What keeps a function from the usual failures: an index, a divisor, an overflow or a shift.

use refute_specs::{Expr, Operator, notation};

use super::MOST_TEMPLATES;
use super::terms::Inputs;
use crate::draft::sort::Sort;
use crate::draft::{Clause, Function, Role};

pub fn preconditions(function: &Function) -> Vec<Clause> {
    use Operator::*;
    let (inputs, mut all) = (Inputs::of(function), Vec::new());
    let fits = |value: Expr, sort: &Sort| {
        let &Sort::Integer { bits, is_signed } = sort else { return Expr::Bool(true) };
        let (least, most) = notation::limits(bits, is_signed);
        let low = is_signed.then(|| Expr::Int(least).binary(AtMost, value.clone()));
        Expr::all(low.into_iter().chain([value.binary(AtMost, Expr::Int(most))]))
    };
    for (at, a) in inputs.numbers.iter().enumerate() {
        let to = |operator, other: &Expr| a.value.clone().binary(operator, other.clone());
        all.push(to(Greater, &Expr::int(0)));
        if let Sort::Integer { bits, is_signed } = a.sort {
            let (least, most) = notation::limits(bits, is_signed);
            if is_signed {
                all.extend([AtLeast, NotEqual].map(|operator| to(operator, &Expr::int(0))));
                all.push(to(Greater, &Expr::Int(least)));
            }
            all.push(to(Less, &Expr::Int(most)));
        }
        let others = inputs.numbers.iter().enumerate().filter(|(other, _)| *other != at);
        for limit in others.map(|(_, it)| &it.value).chain(&inputs.constants) {
            all.extend([Less, AtMost].map(|operator| to(operator, limit)));
        }
    }
    for (a, b) in inputs.pairs() {
        let (with, sort) = (|operator| a.value.clone().binary(operator, b.value.clone()), &a.sort);
        let operators = [Add, Multiply].into_iter().chain(sort.is_signed().then_some(Subtract));
        all.extend(operators.map(|operator| fits(with(operator), sort)));
        if let Sort::Integer { bits, is_signed } = *sort {
            all.push(b.value.clone().binary(Less, Expr::int(bits)));
            let least = Expr::Int(notation::limits(bits, is_signed).0);
            let divides = [(a, least), (b, Expr::int(-1))]
                .map(|(it, bad)| it.value.clone().binary(NotEqual, bad));
            all.extend(is_signed.then(|| Expr::any(divides)));
        }
    }
    if let [only] = &inputs.numbers[..] {
        let factors = inputs.constants.iter().chain([&only.value]);
        all.extend(
            factors.map(|it| fits(only.value.clone().binary(Multiply, it.clone()), &only.sort)),
        );
    }
    all.truncate(MOST_TEMPLATES);
    all.iter().filter_map(|claim| function.scope.clause(Role::Requires, claim).ok()).collect()
}
