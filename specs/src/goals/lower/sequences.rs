//! Finite sequences, and TLA+'s tuples and functions, which are written like them.

use super::numbers::combined;
use super::types::{Kind, Ty};
use super::{Guess, Lowering, Value, all, builtin, operands, wrong_count};
use crate::Operator::*;
use crate::goals::Prover;
use crate::goals::problem::Result;
use crate::goals::term::{Sequence, Term};
use crate::{Binder, Builtin, Collection, Expr, Quantifier, Type};

pub fn length(sequence: Expr) -> Expr {
    sequence.method("len", Vec::new())
}

impl Lowering<'_> {
    /// With the type of its items.
    fn sequence(&mut self, term: &Term, part: &Term) -> Result<(Value, Ty)> {
        let (value, item) = (self.lower(part)?, self.slot(term, 1));
        self.require(value.ty, Kind::Seq(item), part.place())?;
        Ok((value, item))
    }

    pub fn collection(
        &mut self,
        term: &Term,
        kind: Collection,
        values: Vec<Value>,
    ) -> Result<Value> {
        let (items, item) = self.join(values, term)?;
        let ty = self.types.make(if kind == Collection::Seq {
            Kind::Seq(item)
        } else {
            Kind::Set(item)
        });
        let expr = match (items.is_empty(), Expr::Collection(kind, items)) {
            (true, empty) => Expr::Typed(Box::new(empty), self.ty(ty, term.place())?),
            (false, expr) => expr,
        };
        Ok(Value { expr, ty })
    }

    /// As the language counts, from zero.
    pub fn offset(&self, index: Expr) -> Expr {
        if self.prover() == Prover::Tlaps { combined(index, Subtract, Expr::int(1)) } else { index }
    }

    pub fn on_sequences(&mut self, term: &Term, op: Sequence, parts: &[Term]) -> Result<Value> {
        use Sequence::*;
        let wanted = match op {
            Of | Angled => parts.len(),
            Concat => parts.len().max(1),
            Length | Head | Tail | Reverse | IsEmpty | IsNotEmpty => 1,
            Between | Extract => 3,
            _ => 2,
        };
        match op {
            _ if parts.len() != wanted => return Err(wrong_count(term, wanted, parts.len())),
            Of => {
                return self
                    .lower_all(parts)
                    .and_then(|all| self.collection(term, Collection::Seq, all));
            }
            Angled => return self.angled(term, parts),
            Index => return self.application(term, parts),
            _ => {}
        }
        let own = usize::from(matches!(op, Prepend | Has));
        let (Value { expr: whole, ty }, item) = self.sequence(term, &parts[own])?;
        let other_type = match op {
            Append | Prepend | Has => item,
            Between | Extract | At => self.types.make(Kind::Int),
            _ => ty,
        };
        let others = parts[..own]
            .iter()
            .chain(&parts[own + 1..])
            .map(|part| self.lower_to(part, other_type));
        let mut others = others.collect::<Result<Vec<_>>>()?;
        if matches!(op, Has | IsPrefix | IsSuffix | IsPart) {
            self.note_comparison(item, term.place())?;
        }
        let [truth, integer] = [Kind::Bool, Kind::Int].map(|kind| self.types.make(kind));
        let (expr, ty) = match op {
            Length => (length(whole), integer),
            IsEmpty => (length(whole).binary(Equal, Expr::int(0)), truth),
            IsNotEmpty => (length(whole).binary(Greater, Expr::int(0)), truth),
            Head => (whole.method("first", others), item),
            Tail => (whole.method("drop_first", others), ty),
            Reverse => (whole.method("reverse", others), ty),
            Append => (whole.method("push", others), ty),
            Prepend => (Expr::Collection(Collection::Seq, others).binary(Add, whole), ty),
            Has => (whole.method("contains", others), truth),
            IsPrefix => (whole.method("is_prefix_of", others), truth),
            IsSuffix => (whole.method("is_suffix_of", others), truth),
            IsPart => (self.has_part(whole, others.remove(0))?, truth),
            Between => (self.between(whole, others.remove(0), others.remove(0))?, ty),
            Extract => (self.extract(whole, others.remove(0), others.remove(0))?, ty),
            At => (self.extract(whole, others.remove(0), Expr::int(1))?, ty),
            Of | Angled | Index | Concat => {
                (others.into_iter().fold(whole, |a, b| a.binary(Add, b)), ty)
            }
        };
        Ok(Value { expr, ty })
    }

    fn between(&mut self, whole: Expr, first: Expr, last: Expr) -> Result<Expr> {
        self.share([first, last], |this, [first, last]| {
            let is_empty = first.clone().binary(Greater, last.clone());
            let part = whole.method("subrange", vec![this.offset(first), last]);
            Ok(is_empty.choice(Expr::Collection(Collection::Seq, Vec::new()), part))
        })
    }

    /// It is empty if the start is out of range.
    fn extract(&mut self, whole: Expr, start: Expr, count: Expr) -> Result<Expr> {
        self.share([whole, start, count], |_, [whole, start, count]| {
            let is_within = all([
                start.clone().binary(AtLeast, Expr::int(0)),
                start.clone().binary(Less, length(whole.clone())),
                count.clone().binary(Greater, Expr::int(0)),
            ]);
            let end =
                builtin(Builtin::Min, [start.clone().binary(Add, count), length(whole.clone())]);
            let part = whole.method("subrange", vec![start, end]);
            Ok(is_within.choice(part, Expr::Collection(Collection::Seq, Vec::new())))
        })
    }

    fn has_part(&mut self, whole: Expr, part: Expr) -> Result<Expr> {
        self.share([whole, part], |this, [whole, part]| {
            let name = this.temporary("start");
            let within = Some(super::terms::interval(Expr::int(0), length(whole.clone())));
            let rest = whole.method("skip", vec![Expr::Variable(name.clone())]);
            let binders = vec![Binder { name, ty: Some(Type::Int), within }];
            Ok(Expr::Quantified(
                Quantifier::Exists,
                binders,
                Box::new(part.method("is_prefix_of", vec![rest])),
            ))
        })
    }

    fn angled(&mut self, term: &Term, parts: &[Term]) -> Result<Value> {
        let (values, slot) = (self.lower_all(parts)?, self.slot(term, 0));
        let value = match self.types.kind(slot) {
            Kind::Unknown => {
                let kinds = values.iter().map(|value| self.types.kind(value.ty));
                let kinds = Vec::from_iter(kinds.filter(|kind| *kind != Kind::Unknown));
                let are_alike = kinds.windows(2).all(|pair| match pair {
                    [Kind::Data(a), Kind::Data(b)] => a.family == b.family,
                    _ => std::mem::discriminant(&pair[0]) == std::mem::discriminant(&pair[1]),
                });
                let guess = match are_alike {
                    true => Kind::Seq(self.slot(term, 1)),
                    false => Kind::Tuple(values.iter().map(|value| value.ty).collect()),
                };
                return Ok(self.pending(term, slot, Some(Guess::Kind(guess))));
            }
            Kind::Tuple(_) => self.tuple(values),
            _ => self.collection(term, Collection::Seq, values)?,
        };
        self.unify(value.ty, slot, term.place()).map(|()| value)
    }

    fn application(&mut self, term: &Term, parts: &[Term]) -> Result<Value> {
        let [function, index] = operands(term, parts)?;
        if let Some(value) = self.indexed_call(term, function, index) {
            return value;
        }
        let (function, index) = (self.lower(function)?, self.lower(index)?);
        self.index(term, function, index)
    }

    /// A function of integers is taken for a sequence, unless something says otherwise.
    pub fn guess_indexed(&mut self, term: &Term, index: Ty) -> Guess {
        let value = self.slot(term, 2);
        match self.types.kind(index) {
            Kind::Int | Kind::Unknown => Guess::Kind(Kind::Seq(value)),
            _ => Guess::Kind(Kind::Map(index, value)),
        }
    }

    pub fn index(&mut self, term: &Term, whole: Value, index: Value) -> Result<Value> {
        let (place, integer) = (term.place(), self.types.make(Kind::Int));
        let (index, ty) = match (self.types.kind(whole.ty), &index.expr) {
            (Kind::Unknown, _) => {
                let guess = self.guess_indexed(term, index.ty);
                return Ok(self.pending(term, whole.ty, Some(guess)));
            }
            (Kind::Tuple(_), Expr::Int(number))
                if let Ok(number @ 1..) = usize::try_from(number) =>
            {
                return self.part(term, whole, number - 1);
            }
            (Kind::Seq(item), _) => {
                (self.coerce(index, integer, place).map(|it| self.offset(it))?, item)
            }
            (Kind::Map(key, value), _) => (self.coerce(index, key, place)?, value),
            _ => return Err(self.mismatch("a sequence or a function", whole.ty, place)),
        };
        let slot = self.slot(term, 0);
        self.unify(ty, slot, place)?;
        Ok(Value { expr: whole.expr.method("index", vec![index]), ty })
    }
}
