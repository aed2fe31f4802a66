//! Membership of sets that need not be listed. That is also how a term gets its type.

use std::collections::BTreeMap;

use super::bits::checked_width;
use super::marks::mark;
use super::numbers::is_whole;
use super::scope::Meaning;
use super::sequences::length;
use super::types::{Kind, Label, Sum, Ty};
use super::{Guess, Lowering, Value, all, builtin, operands};
use crate::goals::problem::{Result, quoted};
use crate::goals::statement::Datatype;
use crate::goals::term::{Binding, Class, Form, Op, Set, Term};
use crate::goals::{Family, Prover};
use crate::{Builtin, Expr, Member, Operator};

/// Far less than would be refused, since a datatype that holds itself has no end.
const DEEPEST_DATATYPE: usize = 32;

impl Lowering<'_> {
    /// Whether a set is one whose members are not listed.
    pub fn is_class(&mut self, set: &Term) -> Result<bool> {
        if let Some(answer) = self.see_through(set, Self::is_class) {
            return answer;
        }
        self.deeper(set.place(), |this| match (this.operation(set), set.form()) {
            (Some((Op::Type(_), _)), _) | (_, Form::Records(_)) => Ok(true),
            (Some((Op::Set(Set::Union), [a, b])), _) => Ok(this.is_class(a)? || this.is_class(b)?),
            (Some((Op::Set(Set::Intersection | Set::Difference), [first, _])), _) => {
                this.is_class(first)
            }
            (_, Form::Bind(Binding::Filter, bound, _)) => {
                bound.domain.as_ref().map_or(Ok(true), |domain| this.is_class(domain))
            }
            (_, Form::Call(..)) => Ok(this.prover() != Prover::Tlaps),
            _ => Ok(false),
        })
    }

    pub fn type_by(&mut self, ty: Ty, set: &Term) -> Result<()> {
        if !self.is_unknown_type(set) {
            self.member(Value { expr: Expr::Bool(true), ty }, set)?;
        }
        Ok(())
    }

    pub fn member(&mut self, item: Value, set: &Term) -> Result<Expr> {
        let (ty, place) = (item.ty, set.place());
        if let Some(name) = set.as_name().filter(|it| self.statement.context.subtypes.contains(*it))
        {
            let why = format!("the members of {} are not known", quoted(name));
            self.pass.approximated = Some(place.problem(why));
        }
        self.share([item.expr], |this, [expr]| {
            let item = Value { expr, ty };
            if let Some(expr) = this.see_through(set, |this, set| this.member(item.clone(), set)) {
                return expr;
            }
            this.deeper(place, |this| this.member_of_form(item, set))
        })
    }

    /// That the item is of its type at all. Only TLA+ leaves that in doubt.
    pub fn is_of_type(&self, item: &Expr) -> Expr {
        if self.prover() == Prover::Tlaps { mark(item.clone()) } else { Expr::Bool(true) }
    }

    fn member_of_form(&mut self, item: Value, set: &Term) -> Result<Expr> {
        let place = set.place();
        match (self.operation(set), set.form()) {
            (Some((Op::Type(class), parts)), _) => Ok(all([
                self.is_of_type(&item.expr),
                self.member_of_class(item, set, class, parts)?,
            ])),
            (Some((Op::Set(Set::Interval), [low, high])), _) => {
                let whole = self.member_of_class(item.clone(), set, Class::Integers, &[])?;
                let whole = all([self.is_of_type(&item.expr), whole]);
                let ends = vec![self.lower(low)?, item, self.lower(high)?];
                Ok(all([whole, self.compared(set, Operator::AtMost, ends)?]))
            }
            (Some((Op::Set(Set::Of), members @ [_, ..])), _) => {
                let is_it = |member: &Term| {
                    let both = vec![item.clone(), self.lower(member)?];
                    self.compared(member, Operator::Equal, both)
                };
                Ok(Expr::any(members.iter().map(is_it).collect::<Result<Vec<_>>>()?))
            }
            (
                Some((Op::Set(op @ (Set::Union | Set::Intersection | Set::Difference)), [a, b])),
                _,
            ) => {
                let (a, b) = (self.member(item.clone(), a)?, self.member(item, b)?);
                Ok(match op {
                    Set::Union => Expr::any([a, b]),
                    Set::Intersection => all([a, b]),
                    _ => all([a, b.negated()]),
                })
            }
            (_, Form::Bind(Binding::Filter, bound, test)) => {
                let domain = bound.domain.as_ref().map(|domain| self.member(item.clone(), domain));
                let test = self.naming((&bound.name, set), item, |this| this.lower(test))?;
                self.require(test.ty, Kind::Bool, place)?;
                Ok(all(domain.transpose()?.into_iter().chain([test.expr])))
            }
            (_, Form::Records(fields)) => {
                let types = self.record_type(set, fields)?;
                self.unify(item.ty, types, place)?;
                let is_in = |(name, domain): &(String, Term)| {
                    let field = self.field_of_record(item.clone(), name, place)?;
                    self.member(field, domain)
                };
                let fields = fields.iter().map(is_in).collect::<Result<Vec<_>>>()?;
                Ok(all([self.is_of_type(&item.expr), all(fields)]))
            }
            (_, Form::Call(name, arguments))
                if self.prover() != Prover::Tlaps
                    && matches!(self.meaning(name, arguments.len()), Meaning::Other) =>
            {
                let ty = self.declared_type(set, &BTreeMap::new(), 0)?;
                self.unify(item.ty, ty, place).map(|()| Expr::Bool(true))
            }
            _ => {
                let (listed, ty) = (self.lower(set)?, self.slot(set, 5));
                self.require(listed.ty, Kind::Set(ty), place)?;
                self.note_comparison(ty, place)?;
                Ok(listed.expr.method("contains", vec![self.coerce(item, ty, place)?]))
            }
        }
    }

    fn member_of_class(
        &mut self,
        item: Value,
        set: &Term,
        class: Class,
        parts: &[Term],
    ) -> Result<Expr> {
        let (place, kind) = (set.place(), self.types.kind(item.ty));
        let wanted = match class {
            Class::Booleans => Kind::Bool,
            Class::BitVectors(width) => Kind::Bits(checked_width(width, place)?),
            Class::Reals if kind == Kind::Int => Kind::Int,
            Class::Reals => Kind::Ratio,
            Class::Integers if kind == Kind::Ratio => return Ok(is_whole(&item.expr)),
            Class::Integers => Kind::Int,
            Class::Naturals => {
                let whole = self.member_of_class(item.clone(), set, Class::Integers, parts)?;
                let both = vec![item, self.value(Expr::int(0), Kind::Int)];
                return Ok(all([whole, self.compared(set, Operator::AtLeast, both)?]));
            }
            Class::Texts => {
                if matches!(&kind, Kind::Data(sum) if sum.is_closed) {
                    let why =
                        format!("only {} is tried for a `STRING`", self.types.describe(item.ty));
                    self.limit(&why);
                    self.pass.approximated = Some(place.problem(why));
                }
                Kind::Data(Sum { variants: Vec::new(), ..Sum::including("") }.into())
            }
            Class::Sequences | Class::Subsets => {
                let ([members], ty) = (operands(set, parts)?, self.slot(set, 1));
                self.require(
                    item.ty,
                    if class == Class::Sequences { Kind::Seq(ty) } else { Kind::Set(ty) },
                    place,
                )?;
                return self.all_members(item.expr, ty, members);
            }
            Class::Product => {
                let types = Vec::from_iter((0..parts.len()).map(|at| self.slot(set, at + 6)));
                self.require(item.ty, Kind::Tuple(types.clone()), place)?;
                let is_in = |(at, (part, ty)): (usize, (&Term, Ty))| {
                    let expr = Expr::Field(Box::new(item.expr.clone()), Member::Numbered(at));
                    self.member(Value { expr, ty }, part)
                };
                return Ok(all(parts
                    .iter()
                    .zip(types)
                    .enumerate()
                    .map(is_in)
                    .collect::<Result<Vec<_>>>()?));
            }
            Class::Functions => return self.is_function(item, set, operands(set, parts)?),
        };
        self.require(item.ty, wanted, place).map(|()| Expr::Bool(true))
    }

    fn is_function(&mut self, item: Value, set: &Term, [from, to]: &[Term; 2]) -> Result<Expr> {
        let (key, value) = (self.slot(set, 1), self.slot(set, 2));
        let (has_domain, values) = match (self.types.kind(item.ty), self.sequence_length(from)?) {
            (Kind::Unknown, Some(_)) => {
                return Ok(self.pending(set, item.ty, Some(Guess::Kind(Kind::Seq(value)))).expr);
            }
            (Kind::Seq(_), Some(count)) => {
                self.require(item.ty, Kind::Seq(value), set.place())?;
                let count = builtin(Builtin::Max, [count, Expr::int(0)]);
                (length(item.expr.clone()).binary(Operator::Equal, count), item.expr)
            }
            _ => {
                self.require(item.ty, Kind::Map(key, value), set.place())?;
                let keys = self.lower_as(from, Kind::Set(key))?;
                let own = item.expr.clone().method("dom", Vec::new());
                (own.binary(Operator::Equal, keys), item.expr.method("values", Vec::new()))
            }
        };
        Ok(all([has_domain, self.all_members(values, value, to)?]))
    }

    /// The type of a sort, in which a datatype's parameters stand for these.
    fn declared_type(
        &mut self,
        sort: &Term,
        given: &BTreeMap<&str, Ty>,
        depth: usize,
    ) -> Result<Ty> {
        let place = sort.place();
        self.spend(place)?;
        let kind = match (self.operation(sort), sort.form()) {
            (_, Form::Call(name, _)) if let Some(&ty) = given.get(name.as_str()) => return Ok(ty),
            (Some((Op::Type(Class::Sequences), [item])), _) => {
                Kind::Seq(self.declared_type(item, given, depth)?)
            }
            (None, Form::Call(name, arguments))
                if matches!(self.meaning(name, arguments.len()), Meaning::Other) =>
            {
                self.ensure_read(name, place)?;
                let Some(datatype) = self.statement.context.datatypes.get(name) else {
                    return Err(place.problem(format!(
                        "the type {} is not supported",
                        quoted(name.trim_matches('|'))
                    )));
                };
                let arguments = arguments.iter().map(|each| self.declared_type(each, given, depth));
                let arguments = arguments.collect::<Result<Vec<_>>>()?;
                return self.instance_of(datatype, &arguments, sort, depth);
            }
            _ => {
                let ty = self.slot(sort, 0);
                return self.type_by(ty, sort).map(|()| ty);
            }
        };
        Ok(self.types.make(kind))
    }

    pub fn instance_of(
        &mut self,
        datatype: &Datatype,
        arguments: &[Ty],
        term: &Term,
        depth: usize,
    ) -> Result<Ty> {
        let Datatype { name, parameters, constructors } = datatype;
        if depth > DEEPEST_DATATYPE || self.pass.depth > super::MOST_FRAMES {
            return Err(term
                .place()
                .problem(format!("{} is recursive, which is not supported", quoted(name))));
        } else if parameters.len() != arguments.len() {
            return Err(super::wrong_count(term, parameters.len(), arguments.len()));
        }
        let given = parameters.iter().map(String::as_str).zip(arguments.iter().copied()).collect();
        let mut variants = Vec::new();
        for (constructor, selectors) in constructors {
            let field = |(name, sort): &(String, Term)| {
                Ok((Label::theirs(name), self.declared_type(sort, &given, depth + 1)?))
            };
            variants.push((
                Label::theirs(constructor),
                selectors.iter().map(field).collect::<Result<Vec<_>>>()?,
            ));
        }
        let is_record = matches!(&variants[..], [(_, fields)] if !fields.is_empty());
        let family = if is_record { Family::Record } else { Family::Variants };
        Ok(self.types.data(Sum { name: Some(name.clone()), family, is_closed: true, variants }))
    }
}
