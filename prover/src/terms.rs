//! Small questions about expressions, and substitution.

use refute_specs::{Builtin, Expr, Name, Names, Operator, Pattern};

pub type Values = [(Name, Expr)];

fn bound_in(pattern: &mut Pattern) -> Vec<&mut Name> {
    match pattern {
        Pattern::Any | Pattern::Bool(_) => Vec::new(),
        Pattern::Bind(name) => vec![name],
        Pattern::Tuple(parts) => parts.iter_mut().flat_map(bound_in).collect(),
        Pattern::Construct(_, fields) => fields.iter_mut().flat_map(|(_, part)| bound_in(part)).collect(),
    }
}

/// Its parts, grouped with the names that it binds in them.
fn scopes(whole: &mut Expr) -> Vec<(Vec<&mut Name>, Vec<&mut Expr>)> {
    match whole {
        Expr::Let(pattern, value, body) => vec![(Vec::new(), vec![value]), (bound_in(pattern), vec![body])],
        Expr::Lambda(parameters, body) => vec![(parameters.iter_mut().map(|(name, _)| name).collect(), vec![body])],
        Expr::Match(subject, arms) => {
            let arms = arms.iter_mut().map(|arm| (bound_in(&mut arm.pattern), arm.guard.iter_mut().chain([&mut arm.value]).collect()));
            [(Vec::new(), vec![&mut **subject])].into_iter().chain(arms).collect()
        }
        Expr::Quantified(_, binders, body) => {
            let (names, ranges): (Vec<_>, Vec<_>) = binders.iter_mut().map(|each| (&mut each.name, &mut each.within)).unzip();
            vec![(names, ranges.into_iter().flatten().chain([&mut **body]).collect())]
        }
        other => vec![(Vec::new(), other.parts_mut())],
    }
}

/// Puts values in the place of free variables, all at once. A binder in the way is renamed.
pub fn substitute(whole: &Expr, values: &Values) -> Expr {
    let mut copy = whole.clone();
    replace(&mut copy, values);
    copy
}

fn replace(whole: &mut Expr, values: &Values) {
    if let Expr::Variable(own) = whole {
        if let Some((_, value)) = values.iter().find(|(name, _)| name == own) {
            *whole = value.clone();
        }
        return;
    }
    for (bound, mut parts) in scopes(whole) {
        if bound.is_empty() {
            parts.into_iter().for_each(|part| replace(part, values));
            continue;
        }
        let is_used = |name: &Name| bound.iter().all(|own| **own != *name) && parts.iter().any(|part| part.mentions(name));
        let mut inner = Vec::from_iter(values.iter().filter(|(name, _)| is_used(name)).cloned());
        let neighbours = Vec::from_iter(bound.iter().map(|name| Expr::variable(name)));
        let mut taken = names_in(parts.iter().map(|part| &**part).chain(inner.iter().map(|(_, value)| value)).chain(&neighbours));
        for name in bound {
            if inner.iter().any(|(_, value)| value.free_names().contains(&&*name)) {
                let fresh = taken.fresh(name.as_str());
                inner.push((std::mem::replace(name, fresh.clone()), Expr::Variable(fresh)));
            }
        }
        parts.iter_mut().for_each(|part| replace(part, &inner));
    }
}

/// Every name of a variable in them is taken.
pub fn names_in<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Names {
    let mut names = Names::default();
    for part in expressions.into_iter().flat_map(Expr::descendants) {
        let own = if let Expr::Variable(name) = part { vec![name] } else { part.bound_names() };
        own.into_iter().for_each(|name| names.take(name));
    }
    names
}

/// Puts `new` wherever `old` is. It is only for guesses, as it pays no heed to binders.
pub fn rewrite(whole: &Expr, old: &Expr, new: &Expr) -> Expr {
    if whole == old {
        return new.clone();
    }
    let mut copy = whole.clone();
    copy.parts_mut().into_iter().for_each(|part| *part = rewrite(part, old, new));
    copy
}

pub fn conjuncts(whole: &Expr) -> Vec<&Expr> {
    match whole {
        Expr::Binary(Operator::And, a, b) => [conjuncts(a), conjuncts(b)].concat(),
        Expr::Bool(true) => Vec::new(),
        _ => vec![whole],
    }
}

/// The distinct parts that mention no bound variable, outermost first.
pub fn ground_parts<'a>(wholes: impl IntoIterator<Item = &'a Expr>, is_wanted: impl Fn(&Expr) -> bool) -> Vec<&'a Expr> {
    let (mut found, mut pending) = (Vec::new(), Vec::from_iter(wholes.into_iter().map(|whole| (whole, Vec::<&Name>::new()))));
    pending.reverse();
    while let Some((part, mut bound)) = pending.pop() {
        if is_wanted(part) && !found.contains(&part) && bound.iter().all(|name| !part.mentions(name)) {
            found.push(part);
        }
        bound.extend(part.bound_names());
        pending.extend(part.parts().into_iter().rev().map(|inner| (inner, bound.clone())));
    }
    found
}

/// A product of unknowns, or a division by one.
pub fn is_nonlinear(part: &Expr) -> bool {
    match part {
        Expr::Binary(Operator::Multiply, a, b) => !matches!(**a, Expr::Int(_)) && !matches!(**b, Expr::Int(_)),
        Expr::Builtin(Builtin::Quotient | Builtin::Remainder, operands) => !matches!(operands[1], Expr::Int(_)),
        _ => false,
    }
}

pub fn is_quantified(whole: &Expr) -> bool {
    whole.descendants().into_iter().any(|part| matches!(part, Expr::Quantified(..)))
}

pub fn length(sequence: Expr) -> Expr {
    sequence.method("len", Vec::new())
}

/// `low <= value < high`
pub fn within(low: Expr, value: Expr, high: Expr) -> Expr {
    Expr::all([low.binary(Operator::AtMost, value.clone()), value.binary(Operator::Less, high)])
}

/// Keeps the first of each.
pub fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}
