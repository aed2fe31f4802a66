//! The cheapest tier: puts definitions in place, takes known constructors apart and folds constants.
//! What is left is over integers, truths and sequences, unless no solver could read it.

use num_traits::{CheckedEuclid, One, Zero};
use refute_specs::{Arm, BigInt, Builtin, Collection, Constructor, Expr, Member, Name, Operator, Pattern, Quantifier, Type};

use crate::definitions::Definitions;
use crate::terms::{length, substitute};

/// Definitions that each call the last one twice would otherwise take for ever.
const MOST_STEPS: usize = 400_000;

pub fn simplify(whole: &Expr, definitions: &Definitions) -> Expr {
    Simplifier { definitions, steps: 0 }.simplify(whole.clone())
}

/// The negation, as a reader would write it.
pub fn opposite(claim: Expr) -> Expr {
    use Operator::*;
    match claim {
        Expr::Bool(value) => Expr::Bool(!value),
        Expr::Not(inner) => *inner,
        Expr::Binary(And, a, b) => a.binary(Implies, opposite(*b)),
        Expr::Binary(Or, a, b) => opposite(*a).binary(And, opposite(*b)),
        Expr::Binary(Implies, a, b) => a.binary(And, opposite(*b)),
        Expr::Binary(operator @ (Equal | NotEqual | Less | AtMost | Greater | AtLeast), a, b) => {
            let pairs = [(Equal, NotEqual), (Less, AtLeast), (Greater, AtMost)];
            let other = pairs.into_iter().find_map(|(x, y)| [(x, y), (y, x)].into_iter().find(|pair| pair.0 == operator));
            a.binary(other.expect("each is in a pair").1, *b)
        }
        Expr::Quantified(Quantifier::Exists, binders, body) => Expr::Quantified(Quantifier::ForAll, binders, opposite(*body).into()),
        Expr::Quantified(Quantifier::ForAll, binders, body) => Expr::Quantified(Quantifier::Exists, binders, opposite(*body).into()),
        other => other.negated(),
    }
}

/// Each occurrence of an unspecified value may be another, so no two expressions with one are known to agree.
pub fn is_definite(whole: &Expr) -> bool {
    !matches!(whole, Expr::Unspecified(_)) && whole.parts().into_iter().all(is_definite)
}

fn is_built(value: &Expr) -> bool {
    match value {
        Expr::If(_, yes, no) => is_built(yes) || is_built(no),
        other => matches!(other, Expr::Construct(_, _, None) | Expr::Tuple(_)),
    }
}

/// Whether the value fits, if that is known, and what the pattern's names then are.
fn fit(pattern: &Pattern, value: &Expr, names: &mut Vec<(Name, Expr)>) -> Option<Expr> {
    let parts: Vec<(&Pattern, &Expr)> = match (pattern, value) {
        (Pattern::Any, _) => Vec::new(),
        (Pattern::Bind(name), _) => {
            names.push((name.clone(), value.clone()));
            Vec::new()
        }
        (Pattern::Bool(wanted), _) => return Some(if *wanted { value.clone() } else { opposite(value.clone()) }),
        (Pattern::Tuple(patterns), Expr::Tuple(values)) => patterns.iter().zip(values).collect(),
        (Pattern::Construct(wanted, _), Expr::Construct(own, _, None)) if wanted != own => return Some(Expr::Bool(false)),
        (Pattern::Construct(_, patterns), Expr::Construct(_, values, None)) => {
            patterns.iter().map(|(member, pattern)| Some((pattern, &values.iter().find(|(own, _)| own == member)?.1))).collect::<Option<_>>()?
        }
        _ => return None,
    };
    Some(Expr::all(parts.into_iter().map(|(pattern, value)| fit(pattern, value, names)).collect::<Option<Vec<_>>>()?))
}

struct Simplifier<'a> {
    definitions: &'a Definitions,
    steps: usize,
}

impl Simplifier<'_> {
    fn simplify(&mut self, mut whole: Expr) -> Expr {
        self.steps += 1;
        let is_foreign = matches!(&whole, Expr::Quantified(_, binders, _) if binders.iter().any(|each| each.ty != Some(Type::Int)));
        if is_foreign || self.steps > MOST_STEPS {
            return whole;
        }
        // A body is simplified once its names have their values.
        let parts = match &mut whole {
            Expr::Let(_, value, _) | Expr::Match(value, _) => vec![&mut **value],
            other => other.parts_mut(),
        };
        parts.into_iter().for_each(|part| *part = self.simplify(std::mem::replace(part, Expr::Bool(true))));
        match self.expansion(&whole) {
            Some(expanded) => self.simplify(expanded),
            None => fold(whole),
        }
    }

    /// Something equal, which is to be simplified in turn.
    fn expansion(&self, whole: &Expr) -> Option<Expr> {
        let field = |fields: &[(Member, Expr)], member: &Member| fields.iter().find(|(own, _)| own == member).map(|(_, value)| value.clone());
        let takes_apart = matches!(whole, Expr::Field(..) | Expr::Match(..) | Expr::Method(..) | Expr::Builtin(Builtin::Unwrap, _) | Expr::Binary(Operator::Equal | Operator::NotEqual, ..));
        let subjects = if matches!(whole, Expr::Binary(..)) { 2 } else { usize::from(takes_apart) };
        let choice = whole.parts().into_iter().take(subjects).position(|part| matches!(part, Expr::If(..)) && is_built(part));
        if let Some(at) = choice.filter(|_| takes_apart)
            && let Expr::If(test, yes, no) = whole.parts()[at]
        {
            let [yes, no] = [yes, no].map(|side| {
                let mut copy = whole.clone();
                *copy.parts_mut()[at] = (**side).clone();
                copy
            });
            return Some(test.clone().choice(yes, no));
        }
        match whole {
            Expr::Call(name, _) => self.definitions.get(name.as_str()).filter(|function| !function.is_recursive)?.body_for(&whole.parts()),
            // Only an empty sequence of truths needs its type.
            Expr::Typed(inner, ty) if *ty != Type::Seq(Type::Bool.into()) => Some((**inner).clone()),
            Expr::Let(pattern, value, body) => {
                let arm = Arm { pattern: pattern.clone(), guard: None, value: (**body).clone() };
                Some(Expr::Match(value.clone(), vec![arm]))
            }
            Expr::Match(subject, arms) => {
                let ((first, rest), mut names) = (arms.split_first()?, Vec::new());
                let fits = fit(&first.pattern, subject, &mut names)?;
                let (value, other) = (substitute(&first.value, &names), Expr::Match(subject.clone(), rest.to_vec()));
                Some(match fits {
                    Expr::Bool(false) => other,
                    // The last arm is what is left.
                    _ if rest.is_empty() || fits == Expr::Bool(true) && first.guard.is_none() => value,
                    _ => Expr::all([fits].into_iter().chain(first.guard.iter().map(|guard| substitute(guard, &names)))).choice(value, other),
                })
            }
            Expr::Apply(function, arguments) if let Expr::Lambda(parameters, body) = &**function => {
                Some(substitute(body, &Vec::from_iter(parameters.iter().map(|(name, _)| name.clone()).zip(arguments.iter().cloned()))))
            }
            Expr::Field(inner, member) => match (&**inner, member) {
                (Expr::Tuple(parts), &Member::Numbered(at)) => parts.get(at).cloned(),
                (Expr::Construct(_, fields, None), _) => field(fields, member),
                _ => None,
            },
            Expr::Construct(constructor, fields, Some(base)) if let Expr::Construct(_, rest, None) = &**base => {
                let all = rest.iter().map(|(member, value)| (member.clone(), field(fields, member).unwrap_or_else(|| value.clone())));
                Some(Expr::Construct(constructor.clone(), all.collect(), None))
            }
            Expr::Builtin(Builtin::Unwrap, parts) if let Expr::Construct(Constructor::Some | Constructor::Ok, fields, _) = &parts[0] => Some(fields[0].1.clone()),
            Expr::Binary(Operator::NotEqual, a, b) if is_built(a) && is_built(b) => Some(a.clone().binary(Operator::Equal, (**b).clone()).negated()),
            Expr::Binary(Operator::Equal, a, b) => {
                let pairs: Vec<(Expr, Expr)> = match (&**a, &**b) {
                    (Expr::Tuple(a), Expr::Tuple(b)) if a.len() == b.len() => a.iter().cloned().zip(b.iter().cloned()).collect(),
                    (Expr::Construct(a, _, None), Expr::Construct(b, _, None)) if a != b => return Some(Expr::Bool(false)),
                    (Expr::Construct(_, a, None), Expr::Construct(_, b, None)) => a.iter().map(|(member, value)| Some((value.clone(), field(b, member)?))).collect::<Option<_>>()?,
                    _ => return None,
                };
                Some(Expr::all(pairs.into_iter().map(|(a, b)| a.binary(Operator::Equal, b))))
            }
            Expr::Method(owner, name, _) => self.method(whole, owner, name),
            _ => None,
        }
    }

    fn method(&self, whole: &Expr, owner: &Expr, name: &Name) -> Option<Expr> {
        let mut own = self.definitions.methods.iter().filter(|each| each.name == *name);
        let is_plain = own.clone().next().is_none()
            || matches!(owner, Expr::Variable(_) | Expr::Int(_) | Expr::Bool(_) | Expr::Typed(..) | Expr::Collection(..) | Expr::Builtin(Builtin::Tabulate, _))
            || matches!(owner, Expr::Method(_, name, _) if ["take", "subrange"].contains(&name.as_str()) && self.definitions.methods.iter().all(|each| each.name != *name));
        match (owner, name.as_str()) {
            (_, "ghost_value") => Some(owner.clone()),
            (Expr::Construct(Constructor::Record(data) | Constructor::Variant(data, _), ..), _) => {
                let method = own.find(|each| matches!(&each.parameters[0].1, Type::Data(own, _) if own == data))?;
                Some(substitute(&method.body, &Vec::from_iter(method.parameters.iter().map(|(name, _)| name.clone()).zip(whole.parts().into_iter().cloned()))))
            }
            (Expr::Construct(constructor, ..), "is_some" | "is_none" | "is_ok" | "is_err") => {
                Some(Expr::Bool(name.as_str()[3..] == format!("{constructor:?}").to_lowercase()))
            }
            (Expr::Construct(Constructor::Some, fields, _), "arrow_0") => Some(fields[0].1.clone()),
            (_, "view" | "deep_view") if is_plain => Some(owner.clone()),
            (_, "is_empty") if is_plain => Some(length(owner.clone()).binary(Operator::Equal, Expr::int(0))),
            (Expr::Method(items, to, _), "count" | "contains") if to.as_str() == "to_multiset" => {
                Some(items.clone().method(name.as_str(), whole.parts()[1..].iter().map(|&part| part.clone()).collect()))
            }
            (Expr::Method(rest, push, item), "drop_last" | "last") if push.as_str() == "push" => {
                Some(if name.as_str() == "last" { item.first()?.clone() } else { (**rest).clone() })
            }
            (Expr::Collection(Collection::Seq, items), "len") => Some(Expr::int(items.len())),
            _ => None,
        }
    }
}

/// The value of an operation on two integers, where it has one.
pub fn calculate(builtin: Builtin, a: &BigInt, b: &BigInt) -> Option<BigInt> {
    match builtin {
        Builtin::Quotient => a.checked_div_euclid(b),
        Builtin::Remainder => a.checked_rem_euclid(b),
        Builtin::Min => Some(a.min(b).clone()),
        Builtin::Max => Some(a.max(b).clone()),
        Builtin::Power => Some(a.pow(u32::try_from(b).ok().filter(|&exponent| u64::from(exponent) * a.bits() <= 1 << 12)?)),
        Builtin::BitAnd => Some(a & b),
        Builtin::BitOr => Some(a | b),
        Builtin::BitXor => Some(a ^ b),
        _ => None,
    }
}

/// None unless the operator compares.
pub fn compare(operator: Operator, order: std::cmp::Ordering) -> Option<bool> {
    Some(match operator {
        Operator::Equal | Operator::Iff => order.is_eq(),
        Operator::NotEqual => order.is_ne(),
        Operator::Less => order.is_lt(),
        Operator::AtMost => order.is_le(),
        Operator::Greater => order.is_gt(),
        Operator::AtLeast => order.is_ge(),
        _ => return None,
    })
}

/// Of an expression whose parts are simple.
fn fold(whole: Expr) -> Expr {
    match whole {
        Expr::Not(inner) => opposite(*inner),
        Expr::Negate(ref inner) if let Expr::Int(value) = &**inner => Expr::Int(-value),
        Expr::Binary(operator, a, b) => fold_binary(operator, *a, *b),
        Expr::If(test, yes, no) => match (*test, *yes, *no) {
            (Expr::Bool(value), yes, no) => if value { yes } else { no },
            (test, Expr::Bool(true), no) => fold_binary(Operator::Or, test, no),
            (test, Expr::Bool(false), no) => fold_binary(Operator::And, opposite(test), no),
            (test, yes, Expr::Bool(true)) => fold_binary(Operator::Implies, test, yes),
            (test, yes, Expr::Bool(false)) => fold_binary(Operator::And, test, yes),
            (test, yes, no) => test.choice(yes, no),
        },
        Expr::Builtin(builtin, ref parts) if let [Expr::Int(a), Expr::Int(b)] = &parts[..] && let Some(value) = calculate(builtin, a, b) => Expr::Int(value),
        Expr::Quantified(Quantifier::ForAll | Quantifier::Exists, binders, body) if matches!(*body, Expr::Bool(_)) && binders.iter().all(|each| each.within.is_none()) => *body,
        other => other,
    }
}

fn fold_binary(operator: Operator, a: Expr, b: Expr) -> Expr {
    use Operator::*;
    match (operator, a, b) {
        (Add, Expr::Int(a), Expr::Int(b)) => Expr::Int(a + b),
        (Subtract, Expr::Int(a), Expr::Int(b)) => Expr::Int(a - b),
        (Multiply, Expr::Int(a), Expr::Int(b)) => Expr::Int(a * b),
        (_, Expr::Int(a), Expr::Int(b)) if let Some(holds) = compare(operator, a.cmp(&b)) => Expr::Bool(holds),
        (Add | Subtract, other, Expr::Int(zero)) | (Add, Expr::Int(zero), other) if zero.is_zero() => other,
        (Multiply, other, Expr::Int(one)) | (Multiply, Expr::Int(one), other) if one.is_one() => other,
        (Subtract, Expr::Binary(Add, other, step), back @ Expr::Int(_)) if *step == back => *other,
        (And | Or, Expr::Bool(value), other) | (And | Or, other, Expr::Bool(value)) => if value == (operator == And) { other } else { Expr::Bool(value) },
        (Implies, premise, Expr::Bool(value)) => if value { Expr::Bool(true) } else { opposite(premise) },
        (Implies, Expr::Bool(value), conclusion) => if value { conclusion } else { Expr::Bool(true) },
        (Iff | Equal | NotEqual, Expr::Bool(value), other) | (Iff | Equal | NotEqual, other, Expr::Bool(value)) => {
            if value == (operator != NotEqual) { other } else { opposite(other) }
        }
        (_, a, b) if a == b && is_definite(&a) && let Some(holds) = compare(operator, std::cmp::Ordering::Equal) => Expr::Bool(holds),
        (_, a, b) => a.binary(operator, b),
    }
}
