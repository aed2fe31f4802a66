//! Finite sets and functions whose members are listed.

use super::sequences::length;
use super::terms::interval;
use super::types::{Kind, Ty};
use super::{Guess, Lowering, Value, all, builtin, operands};
use crate::goals::Prover;
use crate::goals::problem::Result;
use crate::goals::term::{Binding, Bound, Form, Op, Set, Term};
use crate::{Binder, Builtin, Collection, Expr, Operator, Quantifier, Type};

impl Lowering<'_> {
    /// With the type of its members.
    fn set(&mut self, term: &Term, part: &Term) -> Result<(Value, Ty)> {
        let (value, item) = (self.lower(part)?, self.slot(term, 1));
        self.require(value.ty, Kind::Set(item), part.place())?;
        self.note_comparison(item, term.place())?;
        Ok((value, item))
    }

    pub fn on_sets(&mut self, term: &Term, op: Set, parts: &[Term]) -> Result<Value> {
        let place = term.place();
        let (expr, kind) = match op {
            Set::Of => {
                return self
                    .lower_all(parts)
                    .and_then(|all| self.collection(term, Collection::Set, all));
            }
            Set::Interval => {
                let [low, high] = operands(term, parts)?;
                let expr =
                    interval(self.lower_as(low, Kind::Int)?, self.lower_as(high, Kind::Int)?);
                (expr, Kind::Set(self.types.make(Kind::Int)))
            }
            Set::In => {
                let [item, set] = operands(term, parts)?;
                let item = self.lower(item)?;
                (self.member(item, set)?, Kind::Bool)
            }
            Set::Subset => {
                let [small, large] = operands(term, parts)?;
                let (small, item) = self.set(term, small)?;
                (self.all_members(small.expr, item, large)?, Kind::Bool)
            }
            Set::Union | Set::Intersection | Set::Difference => {
                let [a, b] = operands(term, parts)?;
                let (a, item) = self.set(term, a)?;
                let expr = match op {
                    Set::Union => a.expr.method("union", vec![self.lower_to(b, a.ty)?]),
                    _ => self.scoped(|this| {
                        let name = this.temporary("member");
                        let is_in =
                            this.member(Value { expr: Expr::Variable(name.clone()), ty: item }, b)?;
                        let test = if op == Set::Difference { is_in.negated() } else { is_in };
                        let test =
                            Expr::Lambda(vec![(name, Some(this.ty(item, place)?))], Box::new(test));
                        Ok(a.expr.method("filter", vec![test]))
                    })?,
                };
                (expr, Kind::Set(item))
            }
            Set::Flatten => {
                let ((sets, inner), item) =
                    (self.set(term, &operands::<1>(term, parts)?[0])?, self.slot(term, 2));
                self.require(inner, Kind::Set(item), place)?;
                (sets.expr.method("flatten", Vec::new()), Kind::Set(item))
            }
            Set::Size => {
                (length(self.set(term, &operands::<1>(term, parts)?[0])?.0.expr), Kind::Int)
            }
            Set::IsFinite => {
                // Only a set that can be listed is known to be finite.
                let expr = match self.set(term, &operands::<1>(term, parts)?[0])?.0.expr {
                    Expr::Builtin(Builtin::Interval, ends) => self
                        .share_all(ends, |this, ends| {
                            Ok(all(ends.iter().map(|end| this.is_of_type(end))))
                        })?,
                    set => length(set).binary(Operator::AtLeast, Expr::int(0)),
                };
                (expr, Kind::Bool)
            }
            Set::Domain => {
                let function = self.lower(&operands::<1>(term, parts)?[0])?;
                return self.domain(term, function);
            }
        };
        Ok(self.value(expr, kind))
    }

    pub fn domain(&mut self, term: &Term, function: Value) -> Result<Value> {
        let (expr, key) = match self.types.kind(function.ty) {
            Kind::Seq(_) => {
                (interval(Expr::int(1), length(function.expr)), self.types.make(Kind::Int))
            }
            Kind::Map(key, _) => (function.expr.method("dom", Vec::new()), key),
            Kind::Unknown => {
                let guess = Kind::Map(self.slot(term, 3), self.slot(term, 4));
                return Ok(self.pending(term, function.ty, Some(Guess::Kind(guess))));
            }
            _ => return Err(self.mismatch("a sequence or a function", function.ty, term.place())),
        };
        Ok(self.value(expr, Kind::Set(key)))
    }

    /// Whether all the items of a set or sequence are in a set.
    pub fn all_members(&mut self, items: Expr, ty: Ty, set: &Term) -> Result<Expr> {
        self.scoped(|this| {
            let name = this.temporary("item");
            let test = this.member(Value { expr: Expr::Variable(name.clone()), ty }, set)?;
            let binders =
                vec![Binder { name, ty: Some(this.ty(ty, set.place())?), within: Some(items) }];
            Ok(match test {
                Expr::Bool(true) => test,
                _ => Expr::Quantified(Quantifier::ForAll, binders, Box::new(test)),
            })
        })
    }

    /// The `n` of `1..n`, however that is named.
    pub fn sequence_length(&mut self, domain: &Term) -> Result<Option<Expr>> {
        match (self.see_through(domain, Self::sequence_length), domain.form()) {
            (Some(found), _) => found,
            (_, Form::Op(Op::Set(Set::Interval), ends)) if matches!(ends[0].form(), Form::Int(first) if *first == 1.into()) => {
                self.lower_as(&ends[1], Kind::Int).map(Some)
            }
            _ => Ok(None),
        }
    }

    pub fn comprehension(
        &mut self,
        term: &Term,
        binding: Binding,
        bound: &Bound,
        body: &Term,
    ) -> Result<Value> {
        let place = term.place();
        let is_lambda = binding == Binding::Function && self.prover() == Prover::Pvs;
        let Some(domain) = bound.domain.as_ref().filter(|_| !is_lambda) else {
            return Err(place.problem("a function or set without a finite domain cannot be run"));
        };
        if binding == Binding::Filter && self.is_class(domain)? {
            let mut value = self.quantifier(None, term, Binding::Choose, bound, body)?;
            if let Expr::Quantified(quantifier, ..) = &mut value.expr {
                *quantifier = Quantifier::SetOf;
            }
            return Ok(self.value(value.expr, Kind::Set(value.ty)));
        }
        let (slot, item) = (self.slot(term, 0), self.slot(term, 1));
        let count = match binding {
            Binding::Tabulate => Some(self.lower_as(domain, Kind::Int)?),
            Binding::Function if !matches!(self.types.kind(slot), Kind::Map(..)) => {
                self.sequence_length(domain)?
            }
            _ => None,
        };
        let source = match (&count, binding) {
            (Some(count), _) => self.require(item, Kind::Int, place).map(|()| count.clone())?,
            (None, Binding::Select) => self.lower_as(domain, Kind::Seq(item))?,
            (None, _) => self.lower_as(domain, Kind::Set(item))?,
        };
        let (function, result) = self.scoped(|this| {
            let name = this.bind(&bound.name, item, term, 0);
            let Value { mut expr, ty } = this.lower(body)?;
            if count.is_some() && binding == Binding::Function {
                let from_one = Expr::Variable(name.clone()).binary(Operator::Add, Expr::int(1));
                expr = super::scope::bound(name.clone(), from_one, expr);
            }
            let item: Type = this.ty(item, place)?;
            Ok((Expr::Lambda(vec![(name, Some(item))], Box::new(expr)), ty))
        })?;
        let (expr, kind) = match binding {
            Binding::Filter | Binding::Select => {
                self.require(result, Kind::Bool, body.place())?;
                let kind =
                    if binding == Binding::Filter { Kind::Set(item) } else { Kind::Seq(item) };
                (source.method("filter", vec![function]), kind)
            }
            Binding::Image => (source.method("map", vec![function]), Kind::Set(result)),
            _ if count.is_none() => {
                (builtin(Builtin::MapOver, [source, function]), Kind::Map(item, result))
            }
            _ if self.types.kind(slot) == Kind::Unknown => {
                return Ok(self.pending(term, slot, Some(Guess::Kind(Kind::Seq(result)))));
            }
            _ => (builtin(Builtin::Tabulate, [source, function]), Kind::Seq(result)),
        };
        self.require(slot, kind, place)?;
        Ok(Value { expr, ty: slot })
    }
}
