//! Hands each form of term to the module that knows it.

use super::logic::Side;
use super::scope::Position;
use super::types::Kind;
use super::{Lowering, Value, builtin, operands};
use crate::goals::problem::Result;
use crate::goals::term::{Binding, Class, Form, Op, Sequence, Term};
use crate::{Builtin, Collection, Expr, Member};

impl Lowering<'_> {
    pub fn lower(&mut self, term: &Term) -> Result<Value> {
        self.lower_on(None, term)
    }

    /// `side` is given if only connectives lie between the term and the sequent.
    pub fn lower_on(&mut self, side: Option<Side>, term: &Term) -> Result<Value> {
        self.deeper(term.place(), |this| match term.form() {
            Form::Bool(value) => Ok(this.value(Expr::Bool(*value), Kind::Bool)),
            Form::Int(value) => Ok(this.value(Expr::Int(value.clone()), Kind::Int)),
            Form::Text(text) => this.text(term, text),
            Form::Call(name, arguments) => this.call(side, term, name, arguments),
            Form::Op(op, parts) => this.operate(side, term, *op, parts),
            Form::Field(whole, name) => {
                let whole = this.lower(whole)?;
                this.field(term, whole, name)
            }
            Form::Record(fields) => this.record(term, fields),
            Form::Records(_) => Err(unlisted(term)),
            Form::Bind(
                binding @ (Binding::ForAll | Binding::Exists | Binding::Choose),
                bound,
                body,
            ) => this.quantifier(side, term, *binding, bound, body),
            Form::Bind(binding, bound, body) => this.comprehension(term, *binding, bound, body),
            Form::Let(definitions, body) => this.local(side, definitions, body),
            Form::Update(whole, step, value) => this.update(term, whole, step, value),
            Form::Is(name, subject) => {
                let subject = this.lower(subject)?;
                this.recognise(term, name, subject)
            }
            Form::Match(subject, cases) => this.cases(term, subject, cases),
        })
    }

    pub fn operate(
        &mut self,
        side: Option<Side>,
        term: &Term,
        op: Op,
        parts: &[Term],
    ) -> Result<Value> {
        match op {
            Op::Logic(logic) => self.connective(side, term, logic, parts),
            Op::Number(number) => self.arithmetic(term, number, parts),
            Op::Bits(bits) => {
                let values = self.lower_all(parts)?;
                self.on_bits(term, bits, values)
            }
            Op::Seq(sequence) => self.on_sequences(term, sequence, parts),
            Op::Set(set) => self.on_sets(term, set, parts),
            Op::Type(Class::Booleans) => {
                let both =
                    Expr::Collection(Collection::Set, vec![Expr::Bool(false), Expr::Bool(true)]);
                let item = self.types.make(Kind::Bool);
                Ok(self.value(both, Kind::Set(item)))
            }
            Op::Type(_) => Err(unlisted(term)),
            Op::Compare(operator) => self.comparison(term, operator, parts),
            Op::Distinct => self.distinct(term, parts),
            Op::If => {
                let [test, yes, no] = operands(term, parts)?;
                let test = self.lower_as(test, Kind::Bool)?;
                let branches = vec![self.lower_on(side, yes)?, self.lower_on(side, no)?];
                let (mut branches, ty) = self.join(branches, term)?;
                Ok(Value { expr: test.choice(branches.remove(0), branches.remove(0)), ty })
            }
            Op::Case => self.guarded(term, parts),
            Op::Tuple => {
                let values = self.lower_all(parts)?;
                Ok(self.tuple(values))
            }
            Op::Part(at) => {
                let whole = self.lower(&operands::<1>(term, parts)?[0])?;
                self.part(term, whole, at)
            }
            Op::Ascribe => {
                let ([inner, domain], ty) = (operands(term, parts)?, self.slot(term, 0));
                self.type_by(ty, domain)?;
                Ok(Value { expr: self.lower_to(inner, ty)?, ty })
            }
            Op::Prime => {
                let [inner] = operands(term, parts)?;
                self.primed(term, |this| this.lower_on(side, inner))
            }
            Op::Unchanged => {
                let expr = self.unchanged(&operands::<1>(term, parts)?[0])?;
                Ok(self.value(expr, Kind::Bool))
            }
            Op::Unspecified => {
                let why = "a function is applied outside its domain".to_owned();
                Ok(Value { expr: Expr::Unspecified(why), ty: self.slot(term, 0) })
            }
        }
    }

    pub fn tuple(&mut self, values: Vec<Value>) -> Value {
        let (exprs, types) = values.into_iter().map(|value| (value.expr, value.ty)).unzip();
        self.value(Expr::Tuple(exprs), Kind::Tuple(types))
    }

    pub fn part(&mut self, term: &Term, whole: Value, at: usize) -> Result<Value> {
        match self.types.kind(whole.ty) {
            Kind::Unknown => Ok(self.pending(term, whole.ty, None)),
            Kind::Tuple(parts) if let Some(&ty) = parts.get(at) => {
                let slot = self.slot(term, 0);
                self.unify(ty, slot, term.place())?;
                Ok(Value { expr: Expr::Field(Box::new(whole.expr), Member::Numbered(at)), ty })
            }
            _ => Err(self.mismatch(
                &format!("a tuple with a part {}", at + 1),
                whole.ty,
                term.place(),
            )),
        }
    }

    fn primed<T>(&mut self, term: &Term, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.position.is_primed {
            return Err(term.place().problem("this is primed twice"));
        }
        self.at(Position { is_primed: true, ..self.position.clone() }, work)
    }

    /// The parts of a tuple may be of any types.
    fn unchanged(&mut self, term: &Term) -> Result<Expr> {
        if let Some(expr) = self.see_through(term, Self::unchanged) {
            return expr;
        } else if let Form::Op(Op::Seq(Sequence::Angled), parts) = term.form() {
            let each =
                parts.iter().map(|part| self.deeper(part.place(), |this| this.unchanged(part)));
            return Ok(Expr::all(each.collect::<Result<Vec<_>>>()?));
        }
        let both = vec![self.primed(term, |this| this.lower(term))?, self.lower(term)?];
        self.compared(term, crate::Operator::Equal, both)
    }
}

fn unlisted(term: &Term) -> crate::goals::Problem {
    term.place().problem("this set is supported only where it is asked for a member")
}

pub fn interval(low: Expr, high: Expr) -> Expr {
    builtin(Builtin::Interval, [low, high])
}
