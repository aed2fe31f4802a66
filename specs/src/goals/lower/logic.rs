//! Connectives, comparisons and quantifiers.

use super::numbers::power_of_two;
use super::types::Kind;
use super::{Lowering, Value, all, builtin, implies, operands, wrong_count};
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{Binding, Bits, Bound, Form, Logic, Op, Sequence, Term};
use crate::goals::{Family, Prover, Sort};
use crate::{Binder, Builtin, Constructor, Expr, Member, Operator, Quantifier};

/// Whether a counterexample makes a formula true or false.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Assumed,
    Claimed,
}

impl Side {
    pub fn opposite(self) -> Self {
        if self == Self::Assumed { Self::Claimed } else { Self::Assumed }
    }

    /// Whether a counterexample needs only one value of this binder's variable, which is then an input.
    pub fn frees(self, binding: Binding) -> bool {
        binding == if self == Self::Claimed { Binding::ForAll } else { Binding::Exists }
    }
}

const MOST_PAIRS: usize = 500;

impl Lowering<'_> {
    pub fn formula(&mut self, side: Option<Side>, term: &Term) -> Result<Expr> {
        let value = self.lower_on(side, term)?;
        self.require(value.ty, Kind::Bool, term.place()).map(|()| value.expr)
    }

    pub fn connective(
        &mut self,
        side: Option<Side>,
        term: &Term,
        logic: Logic,
        parts: &[Term],
    ) -> Result<Value> {
        let side_of = |at: usize| match logic {
            Logic::Xor | Logic::Iff => None,
            Logic::Implies if at + 1 < parts.len() => side.map(Side::opposite),
            Logic::Not => side.map(Side::opposite),
            _ => side,
        };
        let values = parts.iter().enumerate().map(|(at, part)| self.lower_on(side_of(at), part));
        let values = values.collect::<Result<Vec<_>>>()?;
        let on_bits = [
            (Logic::Not, Bits::Not),
            (Logic::And, Bits::And),
            (Logic::Or, Bits::Or),
            (Logic::Xor, Bits::Xor),
        ];
        if let Some((_, bits)) = on_bits.into_iter().find(|(own, _)| *own == logic)
            && self.has_pvs_bits(&values)
        {
            return self.on_bits(term, bits, values);
        }
        for (value, part) in values.iter().zip(parts) {
            self.require(value.ty, Kind::Bool, part.place())?;
        }
        let exprs = values.into_iter().map(|value| value.expr);
        let expr = match logic {
            Logic::Not => operands::<1>(term, parts).map(|_| negation(Expr::all(exprs)))?,
            Logic::And => all(exprs),
            Logic::Or => Expr::any(exprs),
            Logic::Xor => {
                exprs.reduce(|a, b| a.binary(Operator::NotEqual, b)).unwrap_or(Expr::Bool(false))
            }
            Logic::Iff => Expr::all(exprs.reduce(|a, b| a.binary(Operator::Iff, b))),
            Logic::Implies => Expr::all(exprs.rev().reduce(|b, a| implies(a, b))),
        };
        Ok(self.value(expr, Kind::Bool))
    }

    /// PVS has the same operators for bit-vectors as for numbers and truth values.
    pub fn has_pvs_bits(&self, values: &[Value]) -> bool {
        let is_bits = |value: &Value| matches!(self.types.kind(value.ty), Kind::Bits(_));
        self.prover() == Prover::Pvs && values.iter().any(is_bits)
    }

    pub fn comparison(&mut self, term: &Term, operator: Operator, parts: &[Term]) -> Result<Value> {
        let angled = |part: &'_ Term| matches!(part.form(), Form::Op(Op::Seq(Sequence::Angled), _));
        let expr = match parts {
            [] | [_] => return Err(wrong_count(term, 2, parts.len())),
            // Their parts may be of any types.
            [a, b] if operator == Operator::Equal && angled(a) && angled(b) => {
                let (a, b) = (a.form().parts(), b.form().parts());
                let pairs = a.iter().zip(&b).map(|(&a, &b)| {
                    self.deeper(a.place(), |this| {
                        this.comparison(a, operator, &[a.clone(), b.clone()])
                    })
                });
                let pairs = pairs.collect::<Result<Vec<_>>>()?.into_iter().map(|pair| pair.expr);
                all([Expr::Bool(a.len() == b.len())].into_iter().chain(pairs))
            }
            _ => {
                let values = self.lower_all(parts)?;
                self.compared(term, operator, values)?
            }
        };
        Ok(self.value(expr, Kind::Bool))
    }

    /// Each against the next.
    pub fn compared(
        &mut self,
        term: &Term,
        operator: Operator,
        values: Vec<Value>,
    ) -> Result<Expr> {
        let is_unsigned = self.has_pvs_bits(&values);
        self.note_compared(&values);
        let (mut exprs, ty) = self.join(values, term)?;
        if matches!(operator, Operator::Equal | Operator::NotEqual) {
            self.note_comparison(ty, term.place())?;
        } else if !is_unsigned {
            self.require_number(ty, term.place())?;
        }
        if exprs.len() == 2 {
            return Ok(constant_last(exprs.remove(0), operator, exprs.remove(0)));
        }
        self.share_all(exprs, |_, exprs| {
            Ok(Expr::all(
                exprs
                    .windows(2)
                    .map(|pair| constant_last(pair[0].clone(), operator, pair[1].clone())),
            ))
        })
    }

    pub fn distinct(&mut self, term: &Term, parts: &[Term]) -> Result<Value> {
        if parts.len() <= 2 {
            return self.comparison(term, Operator::NotEqual, parts);
        } else if parts.len() * (parts.len() - 1) / 2 > MOST_PAIRS {
            return Err(crate::goals::term::too_deep(term.place()));
        }
        let values = self.lower_all(parts)?;
        let (exprs, _) = self.join(values, term)?;
        let expr = self.share_all(exprs, |_, exprs| {
            let pairs = exprs
                .iter()
                .enumerate()
                .flat_map(|(at, a)| exprs[..at].iter().map(move |b| (b, a)));
            Ok(Expr::all(pairs.map(|(a, b)| a.clone().binary(Operator::NotEqual, b.clone()))))
        })?;
        Ok(self.value(expr, Kind::Bool))
    }

    /// TLA+ takes any arm whose guard holds, so the value is open unless all those agree.
    pub fn guarded(&mut self, term: &Term, parts: &[Term]) -> Result<Value> {
        let guards = parts.chunks_exact(2).map(|arm| self.lower_as(&arm[0], Kind::Bool));
        let guards = guards.collect::<Result<Vec<_>>>()?;
        let values = parts.chunks(2).map(|arm| self.lower(&arm[arm.len() - 1]));
        let values = values.collect::<Result<Vec<_>>>()?;
        let (mut values, ty) = self.join(values, term)?;
        let open = |why: &str| Expr::Unspecified(why.to_owned());
        let other =
            values.split_off(guards.len()).pop().unwrap_or(open("no arm of a `CASE` applies"));
        if are_exclusive(&guards) {
            let arms = guards.into_iter().zip(values).rev();
            return Ok(Value {
                expr: arms.fold(other, |rest, (guard, value)| guard.choice(value, rest)),
                ty,
            });
        }
        let none = Expr::Construct(Constructor::None, Vec::new(), None);
        let some =
            |value| Expr::Construct(Constructor::Some, vec![(Member::Numbered(0), value)], None);
        let offers = guards
            .into_iter()
            .zip(values)
            .map(|(guard, value)| guard.choice(some(value), none.clone()));
        let expr = self.share_all(offers.collect(), |this, offers| {
            let is_none = |offer: &Expr| offer.clone().method("is_none", Vec::new());
            let first = offers
                .iter()
                .cloned()
                .rev()
                .reduce(|rest, offer| is_none(&offer).choice(rest, offer));
            this.share([first.unwrap_or(none)], |_, [first]| {
                let agrees = |offer: &Expr| {
                    Expr::any([
                        is_none(offer),
                        offer.clone().binary(Operator::Equal, first.clone()),
                    ])
                };
                let value = builtin(Builtin::Unwrap, [first.clone()]);
                let value = Expr::all(offers.iter().map(agrees))
                    .choice(value, open("the arms of a `CASE` disagree"));
                Ok(is_none(&first).choice(other, value))
            })
        })?;
        Ok(Value { expr, ty })
    }

    /// Brings a quantifier's variable into scope as an input, and gives the condition on it.
    pub fn free(&mut self, term: &Term, bound: &Bound) -> Result<Expr> {
        let outer = self.position.clone();
        let id = self.skolem(&bound.name, term);
        let input = self.mention(id);
        let domain = bound.domain.as_ref().filter(|domain| !self.is_unknown_type(domain));
        let Some(domain) = domain else { return Ok(Expr::Bool(true)) };
        self.note_typed(id);
        self.at(outer, |this| this.member(input, domain))
    }

    /// A PVS type that the file does not declare.
    pub fn is_unknown_type(&self, domain: &Term) -> bool {
        let is_unknown = |name: &str| {
            matches!(self.meaning(name, 0), super::scope::Meaning::Other)
                && !self.statement.context.datatypes.contains_key(name)
                && !self.statement.context.unread.contains_key(name)
        };
        self.prover() == Prover::Pvs && domain.as_name().is_some_and(is_unknown)
    }

    pub fn quantifier(
        &mut self,
        side: Option<Side>,
        term: &Term,
        binding: Binding,
        bound: &Bound,
        body: &Term,
    ) -> Result<Value> {
        let guarded = |guard: Expr, body: Expr| match binding {
            Binding::ForAll => implies(guard, body),
            _ => all([guard, body]),
        };
        if side.is_some_and(|side| side.frees(binding)) {
            let expr = self
                .scoped(|this| Ok(guarded(this.free(term, bound)?, this.formula(side, body)?)))?;
            return Ok(self.value(expr, Kind::Bool));
        }
        // A guess at its type could be too large for one quantifier and too small for the other.
        if self.prover() == Prover::Pvs
            && bound.domain.as_ref().is_none_or(|it| self.is_unknown_type(it))
        {
            let name = quoted(&bound.name);
            return Err(term.place().problem(format!(
                "the type of {name} is not known: add its declaration to the file"
            )));
        }
        let (ty, outer) = (self.slot(term, 1), self.position.clone());
        let (within, class) = match &bound.domain {
            Some(domain) if !self.is_class(domain)? => {
                (Some(self.lower_as(domain, Kind::Set(ty))?), None)
            }
            class => (None, class.as_ref()),
        };
        let (name, body) = self.scoped(|this| {
            let name = this.bind(&bound.name, ty, term, 0);
            let variable = Value { expr: Expr::Variable(name.clone()), ty };
            this.pass.approximated = None;
            let guard =
                class.map(|class| this.at(outer, |this| this.member(variable.clone(), class)));
            let mut guards = Vec::from_iter(guard.transpose()?);
            this.pass.approximated.take().map_or(Ok(()), Err)?;
            if let Kind::Bits(width) = this.types.kind(ty) {
                guards.push(Expr::int(0).binary(Operator::AtMost, variable.expr.clone()));
                guards.push(variable.expr.binary(Operator::Less, power_of_two(width)));
            }
            Ok((name, guarded(all(guards), this.formula(None, body)?)))
        })?;
        // Its few values would all be tried, and be taken for all that there are.
        let is_few = |sort: &Sort| match sort {
            Sort::Data(data) => {
                data.family != Family::Record && data.variants.iter().all(|it| it.theirs.is_some())
            }
            other => *other == Sort::Bool,
        };
        if bound.domain.is_none() && self.sort(ty, term.place())?.has(&is_few) {
            return Err(term.place().problem(format!("{} needs a domain", quoted(&bound.name))));
        }
        let binder = Binder { name, ty: Some(self.ty(ty, term.place())?), within };
        let (quantifier, ty) = match binding {
            Binding::ForAll => (Quantifier::ForAll, self.types.make(Kind::Bool)),
            Binding::Exists => (Quantifier::Exists, self.types.make(Kind::Bool)),
            _ => (Quantifier::Choose, ty),
        };
        Ok(Value { expr: Expr::Quantified(quantifier, vec![binder], Box::new(body)), ty })
    }
}

/// A constant reads better on the right, where Rust needs no conversion for it.
fn constant_last(a: Expr, operator: Operator, b: Expr) -> Expr {
    let mirrored = match operator {
        Operator::Less => Operator::Greater,
        Operator::AtMost => Operator::AtLeast,
        Operator::Greater => Operator::Less,
        Operator::AtLeast => Operator::AtMost,
        same => same,
    };
    if matches!(a, Expr::Int(_)) { b.binary(mirrored, a) } else { a.binary(operator, b) }
}

pub fn negation(expr: Expr) -> Expr {
    match expr {
        Expr::Not(inner) => *inner,
        Expr::Binary(Operator::Equal, a, b) => Expr::Binary(Operator::NotEqual, a, b),
        Expr::Binary(Operator::NotEqual, a, b) => Expr::Binary(Operator::Equal, a, b),
        other => other.negated(),
    }
}

/// Whether they all compare one thing, each with another constant.
fn are_exclusive(guards: &[Expr]) -> bool {
    let is_constant = |side: &Expr| match side {
        Expr::Construct(_, fields, None) => fields.is_empty(),
        other => matches!(other, Expr::Int(_)),
    };
    let excludes = |a: &Expr, b: &Expr| match (a, b) {
        (Expr::Binary(Operator::Equal, x, first), Expr::Binary(Operator::Equal, y, second)) => {
            x == y && is_constant(first) && is_constant(second) && first != second
        }
        _ => false,
    };
    guards.iter().enumerate().all(|(at, a)| guards[..at].iter().all(|b| excludes(a, b)))
}
