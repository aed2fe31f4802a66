//! Small steps on claims.

use refute_specs::{Builtin, Expr, Name, Operator};

/// Its value when the function was called.
pub fn old(value: Expr) -> Expr {
    Expr::Call(Name::new("old"), vec![value])
}

pub fn inside_old(value: &Expr) -> Option<&Expr> {
    match value {
        Expr::Call(name, inside) if name.as_str() == "old" && inside.len() == 1 => inside.first(),
        _ => None,
    }
}

pub fn ask(owner: &Expr, method: &str) -> Expr {
    owner.clone().method(method, Vec::new())
}

pub fn unwrapped(value: &Expr) -> Expr {
    Expr::Builtin(Builtin::Unwrap, vec![value.clone()])
}

pub fn implication(condition: Expr, claim: Expr) -> Expr {
    match condition {
        Expr::Bool(true) => claim,
        condition => condition.binary(Operator::Implies, claim),
    }
}

/// As a person would write it.
pub fn negation(claim: &Expr) -> Expr {
    use Operator::*;
    const OPPOSITES: [[Operator; 2]; 3] = [[Equal, NotEqual], [Less, AtLeast], [Greater, AtMost]];
    let opposite = |operator: &Operator| {
        let pair = OPPOSITES.iter().find(|pair| pair.contains(operator))?;
        pair.iter().copied().find(|other| other != operator)
    };
    match claim {
        Expr::Bool(value) => Expr::Bool(!value),
        Expr::Not(inner) => (**inner).clone(),
        Expr::Binary(And, a, b) => negation(a).binary(Or, negation(b)),
        Expr::Binary(Or, a, b) => negation(a).binary(And, negation(b)),
        Expr::Binary(operator, a, b) if let Some(opposite) = opposite(operator) => {
            Expr::Binary(opposite, a.clone(), b.clone())
        }
        _ if let Some(inside) = inside_old(claim) => old(negation(inside)),
        _ => claim.clone().negated(),
    }
}

pub fn conjuncts(claim: &Expr) -> Vec<&Expr> {
    match claim {
        Expr::Binary(Operator::And, a, b) => [conjuncts(a), conjuncts(b)].concat(),
        _ => vec![claim],
    }
}

/// The same for `a < b` and `b > a`, so that a claim is not made twice.
pub fn normal(claim: &Expr) -> Expr {
    use Operator::*;
    let mut claim = claim.clone();
    claim.parts_mut().into_iter().for_each(|part| *part = normal(part));
    match claim {
        Expr::Binary(Greater, a, b) => Expr::Binary(Less, b, a),
        Expr::Binary(AtLeast, a, b) => Expr::Binary(AtMost, b, a),
        Expr::Binary(Iff, a, b) => normal(&Expr::Binary(Equal, a, b)),
        Expr::Binary(operator @ (Equal | NotEqual | Multiply), a, b)
            if a.to_string() > b.to_string() =>
        {
            Expr::Binary(operator, b, a)
        }
        other => other,
    }
}

pub fn is_sorted(items: &Expr, index: &Name) -> Expr {
    let at = Expr::variable(index);
    let item = |at: Expr| items.clone().method("index", vec![at]);
    let ordered = item(at.clone().binary(Operator::Subtract, Expr::int(1)));
    for_each_index(items, index, 1, ordered.binary(Operator::AtMost, item(at)))
}

pub fn for_each_index(items: &Expr, index: &Name, first: u8, claim: Expr) -> Expr {
    let at = Expr::variable(index);
    let range = [
        Expr::int(first).binary(Operator::AtMost, at.clone()),
        at.binary(Operator::Less, ask(items, "len")),
    ];
    implication(Expr::all(range), claim)
        .quantified(refute_specs::Quantifier::ForAll, std::slice::from_ref(index))
}

/// See [`super::Clause::defines`]. A term that is a part or a measure goes with its whole.
pub fn defines(claim: &Expr, term: &Expr, case: &Expr) -> bool {
    let tested = |test: &Expr, methods: [&str; 2]| match test {
        Expr::Method(owner, name, _) if methods.contains(&name.as_str()) => Some((**owner).clone()),
        _ => None,
    };
    let is_whole = |it: &Expr| term.descendants().contains(&it);
    let divides_by = |divisor: &Expr| {
        claim.descendants().iter().any(|part| {
            matches!(part, Expr::Builtin(Builtin::Quotient | Builtin::Remainder, parts) if parts[1] == *divisor)
        })
    };
    match claim {
        Expr::Binary(Operator::Equal | Operator::Iff, a, b) => is_whole(a) || is_whole(b),
        Expr::Binary(Operator::And, a, b) => defines(a, term, case) || defines(b, term, case),
        Expr::Binary(Operator::Implies, guard, rest) => {
            let has_value =
                tested(guard, ["is_some", "is_ok"]).is_some_and(|it| is_whole(&unwrapped(&it)));
            let can_divide = matches!(&**guard, Expr::Binary(Operator::NotEqual, a, b) if divides_by(a) && **b == Expr::int(0));
            (has_value || can_divide || normal(guard) == normal(case)) && defines(rest, term, case)
        }
        Expr::Not(inner) => {
            is_whole(&tested(inner, ["is_some", "is_ok"]).unwrap_or((**inner).clone()))
        }
        _ => is_whole(&tested(claim, ["is_none", "is_err"]).unwrap_or(claim.clone())),
    }
}
