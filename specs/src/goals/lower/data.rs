//! Records, enumerations and the changing of their parts.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::sequences::length;
use super::types::{Kind, Label, Sum, Ty};
use super::{Guess, Lowering, Value, all, wrong_count};
use crate::goals::code::{Shape, are_alike, essence};
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{Case, REPLACED, Step, Term};
use crate::goals::{Datatype, Family, Place, Prover, Sort};
use crate::{Arm, Expr, Member, Operator, Pattern};

impl Lowering<'_> {
    fn data_of(&mut self, ty: Ty, place: Place) -> Result<(Rc<Sum>, Rc<Datatype>)> {
        match (self.types.kind(ty), self.sort(ty, place)?) {
            (Kind::Data(sum), Sort::Data(datatype)) => Ok((sum, datatype)),
            _ => Err(self.mismatch("a record or a member of an enumeration", ty, place)),
        }
    }

    /// Makes it a type with this variant, and gives its index.
    fn variant(&mut self, ty: Ty, name: &str, place: Place) -> Result<usize> {
        if !matches!(self.types.kind(ty), Kind::Data(sum) if sum.family == Family::Record) {
            let including = self.types.data(Sum::including(name));
            self.unify(including, ty, place)?;
        }
        let (sum, _) = self.data_of(ty, place)?;
        sum.variant(name).ok_or_else(|| self.mismatch(&quoted(name), ty, place))
    }

    pub fn text(&mut self, term: &Term, text: &str) -> Result<Value> {
        let ty = self.slot(term, 0);
        self.construct(term, ty, text, Vec::new())
    }

    pub fn construct(
        &mut self,
        term: &Term,
        ty: Ty,
        name: &str,
        arguments: Vec<Value>,
    ) -> Result<Value> {
        let place = term.place();
        let at = self.variant(ty, name, place)?;
        let (sum, _) = self.data_of(ty, place)?;
        let fields = &sum.variants[at].1;
        if fields.len() != arguments.len() {
            return Err(wrong_count(term, fields.len(), arguments.len()));
        }
        let values = arguments
            .into_iter()
            .zip(fields)
            .map(|(value, (_, ty))| self.coerce(value, *ty, place));
        let values = values.collect::<Result<Vec<_>>>()?;
        let (_, datatype) = self.data_of(ty, place)?;
        let members = datatype.variants[at].fields.iter().map(|field| field.member.clone());
        let expr = Expr::Construct(datatype.constructor(at), members.zip(values).collect(), None);
        // Nothing else may say what the other variant holds.
        let is_generic = matches!(datatype.family, Family::Option | Family::Result);
        Ok(Value {
            expr: if is_generic { Expr::Typed(Box::new(expr), self.ty(ty, place)?) } else { expr },
            ty,
        })
    }

    pub fn record_type(&mut self, term: &Term, fields: &[(String, Term)]) -> Result<Ty> {
        if BTreeSet::from_iter(fields.iter().map(|(name, _)| name)).len() != fields.len().max(1) {
            return Err(term.place().problem("a record must have fields, and each only once"));
        }
        let types = fields
            .iter()
            .enumerate()
            .map(|(at, (name, _))| (Label::theirs(name), self.slot(term, at + 6)));
        let (sum, slot) = (Sum::record(types.collect(), true), self.slot(term, 0));
        let ty = self.types.data(sum);
        self.unify(ty, slot, term.place()).map(|()| slot)
    }

    pub fn record(&mut self, term: &Term, fields: &[(String, Term)]) -> Result<Value> {
        let (ty, place, mut values) = (self.record_type(term, fields)?, term.place(), Vec::new());
        for (name, value) in fields {
            let (member, wanted) = self.member_named(ty, name, place)?;
            values.push((member, self.lower_to(value, wanted)?));
        }
        Ok(Value {
            expr: Expr::Construct(self.data_of(ty, place)?.1.constructor(0), values, None),
            ty,
        })
    }

    fn member_named(&mut self, record: Ty, name: &str, place: Place) -> Result<(Member, Ty)> {
        let (sum, datatype) = self.data_of(record, place)?;
        let at = sum
            .field(0, name)
            .ok_or_else(|| self.mismatch(&format!("a field {}", quoted(name)), record, place))?;
        Ok((datatype.variants[0].fields[at].member.clone(), sum.variants[0].1[at].1))
    }

    pub fn field_of_record(&mut self, whole: Value, name: &str, place: Place) -> Result<Value> {
        let (member, ty) = self.member_named(whole.ty, name, place)?;
        Ok(Value { expr: Expr::Field(Box::new(whole.expr), member), ty })
    }

    fn require_field(&mut self, term: &Term, record: Ty, name: &str, field: Ty) -> Result<()> {
        let having = self.types.data(Sum::record(vec![(Label::theirs(name), field)], false));
        self.unify(record, having, term.place())
    }

    pub fn field(&mut self, term: &Term, whole: Value, name: &str) -> Result<Value> {
        let slot = self.slot(term, 0);
        match (self.prover(), name, self.types.kind(whole.ty)) {
            (Prover::Pvs, "length" | "seq", Kind::Unknown) => {
                let guess = Guess::Kind(Kind::Seq(self.slot(term, 1)));
                Ok(self.pending(term, whole.ty, Some(guess)))
            }
            (Prover::Pvs, "length", Kind::Seq(_)) => Ok(self.value(length(whole.expr), Kind::Int)),
            _ => {
                self.require_field(term, whole.ty, name, slot)?;
                self.field_of_record(whole, name, term.place())
            }
        }
    }

    pub fn recognise(&mut self, term: &Term, name: &str, subject: Value) -> Result<Value> {
        let at = self.variant(subject.ty, name, term.place())?;
        let (_, datatype) = self.data_of(subject.ty, term.place())?;
        let constructor = datatype.constructor(at);
        let expr = match datatype.family {
            Family::Record => Expr::Bool(true),
            Family::Option => subject.expr.method(["is_some", "is_none"][at], Vec::new()),
            Family::Result => subject.expr.method(["is_ok", "is_err"][at], Vec::new()),
            _ if datatype.variants[at].fields.is_empty() => {
                subject.expr.binary(Operator::Equal, Expr::Construct(constructor, Vec::new(), None))
            }
            _ => either(
                subject.expr,
                Pattern::Construct(constructor, Vec::new()),
                Expr::Bool(true),
                Expr::Bool(false),
            ),
        };
        Ok(self.value(expr, Kind::Bool))
    }

    /// The variant and the field that an accessor of this name reads.
    pub fn accessor(&self, ty: Ty, name: &str) -> Option<(usize, usize)> {
        let Kind::Data(sum) = self.types.kind(ty) else { return None };
        match (sum.family, &*essence(name)) {
            (Family::Option | Family::Result, "val" | "value" | "down") => Some((0, 0)),
            (Family::Result, "err" | "error") => Some((1, 0)),
            _ => (0..sum.variants.len())
                .find_map(|variant| Some((variant, sum.field(variant, name)?))),
        }
    }

    pub fn select(
        &mut self,
        term: &Term,
        subject: Value,
        (variant, field): (usize, usize),
    ) -> Result<Value> {
        let (sum, datatype) = self.data_of(subject.ty, term.place())?;
        let (member, ty) = (
            datatype.variants[variant].fields[field].member.clone(),
            sum.variants[variant].1[field].1,
        );
        if datatype.family == Family::Record {
            return Ok(Value { expr: Expr::Field(Box::new(subject.expr), member), ty });
        }
        let name = self.scoped(|this| Ok(this.temporary("field")))?;
        let pattern = Pattern::Construct(
            datatype.constructor(variant),
            vec![(member, Pattern::Bind(name.clone()))],
        );
        let open = Expr::Unspecified("it reads a field of another constructor".to_owned());
        Ok(Value { expr: either(subject.expr, pattern, Expr::Variable(name), open), ty })
    }

    /// What a value is taken for, if all that is known is that it may be this variant.
    pub fn guess_enumeration(&self, variant: &str) -> Guess {
        let has_it = |shape: &&Shape| matches!(shape, Shape::Data(data) if data.variants.iter().any(|own| are_alike(&own.name, variant)));
        match Vec::from_iter(self.code.enumerations.iter().filter(has_it))[..] {
            [only] => Guess::Namesake(only.clone()),
            _ => Guess::Kind(Kind::Data(Rc::new(Sum::including(variant)))),
        }
    }

    pub fn cases(&mut self, term: &Term, subject: &Term, cases: &[Case]) -> Result<Value> {
        let (subject, place) = (self.lower(subject)?, term.place());
        let first = cases.iter().find_map(|case| case.constructor.as_deref());
        match (self.types.kind(subject.ty), first) {
            (Kind::Unknown | Kind::Seq(_), Some("null" | "cons")) => {
                return self.list_cases(term, subject, cases);
            }
            (Kind::Unknown, Some(first)) => {
                let guess = self.guess_enumeration(first);
                return Ok(self.pending(term, subject.ty, Some(guess)));
            }
            _ => {}
        }
        let (mut patterns, mut values, mut count) = (Vec::new(), Vec::new(), 0);
        for case in cases {
            let (pattern, value) = self.scoped(|this| {
                Ok((this.pattern(term, subject.ty, case, &mut count)?, this.lower(&case.value)?))
            })?;
            patterns.push(pattern);
            values.push(value);
        }
        let (values, ty) = self.join(values, term)?;
        let open = (Pattern::Any, Expr::Unspecified("no case applies".to_owned()));
        let is_complete = patterns.iter().any(|pattern| !matches!(pattern, Pattern::Construct(..)))
            || BTreeSet::from_iter(cases.iter().map(|case| &case.constructor)).len()
                == self.data_of(subject.ty, place)?.1.variants.len();
        let arms = patterns.into_iter().zip(values).chain((!is_complete).then_some(open));
        let arms = arms.map(|(pattern, value)| Arm { pattern, guard: None, value });
        Ok(Value { expr: Expr::Match(Box::new(subject.expr), arms.collect()), ty })
    }

    /// `count` numbers the variables of all the cases.
    fn pattern(&mut self, term: &Term, ty: Ty, case: &Case, count: &mut usize) -> Result<Pattern> {
        let place = case.value.place();
        let mut bind = |this: &mut Self, name: &str, ty: Ty| {
            *count += 1;
            Pattern::Bind(this.bind(name, ty, term, *count))
        };
        let Some(name) = &case.constructor else { return Ok(Pattern::Any) };
        let is_variant = self.data_of(ty, place)?.0.variant(name).is_some();
        if self.prover() == Prover::Smt && case.names.is_empty() && !is_variant {
            return Ok(bind(self, name, ty));
        }
        let at = self.variant(ty, name, place)?;
        let (sum, datatype) = self.data_of(ty, place)?;
        let fields = &sum.variants[at].1;
        if fields.len() != case.names.len() {
            return Err(place.problem(format!("{} has {} fields", quoted(name), fields.len())));
        }
        let members = datatype.variants[at].fields.iter().map(|field| field.member.clone());
        let parts = case.names.iter().zip(fields).map(|(name, (_, ty))| bind(self, name, *ty));
        Ok(Pattern::Construct(datatype.constructor(at), members.zip(parts).collect()))
    }

    fn list_cases(&mut self, term: &Term, subject: Value, cases: &[Case]) -> Result<Value> {
        let (item, ty) = (self.slot(term, 1), subject.ty);
        self.require(ty, Kind::Seq(item), term.place())?;
        let case = |name: &str| {
            let found =
                cases.iter().find(|case| case.constructor.as_deref().is_none_or(|own| own == name));
            found.ok_or_else(|| term.place().problem(format!("there is no case for `{name}`")))
        };
        let (empty, longer, result) = (case("null")?, case("cons")?, self.slot(term, 0));
        let expr = self.share([subject.expr], |this, [list]| {
            let if_empty = this.lower_to(&empty.value, result)?;
            let parts = longer.names.iter().zip([(item, "first"), (ty, "drop_first")]).enumerate();
            let parts = Vec::from_iter(
                parts.map(|(at, (name, (ty, method)))| (this.bind(name, ty, term, at), method)),
            );
            let otherwise = parts.into_iter().rfold(
                this.lower_to(&longer.value, result)?,
                |body, (name, method)| {
                    super::scope::bound(name, list.clone().method(method, Vec::new()), body)
                },
            );
            Ok(length(list).binary(Operator::Equal, Expr::int(0)).choice(if_empty, otherwise))
        })?;
        Ok(Value { expr, ty: result })
    }

    pub fn update(
        &mut self,
        term: &Term,
        whole: &Term,
        step: &Step,
        value: &Term,
    ) -> Result<Value> {
        let (Value { expr, ty }, place, part) =
            (self.lower(whole)?, term.place(), self.slot(term, 2));
        let new = |this: &mut Self, old: Expr| {
            let old = Value { expr: old, ty: part };
            let new = this.naming((REPLACED, term), old, |this| {
                Ok(Value { expr: this.lower_to(value, part)?, ty: part })
            });
            new.map(|new| new.expr)
        };
        let index = match step {
            Step::Index(index) => self.lower(index)?,
            Step::Field(name) => {
                self.require_field(term, ty, name, part)?;
                let expr = self.share([expr], |this, [whole]| {
                    let (member, _) = this.member_named(ty, name, place)?;
                    let changed = vec![(
                        member.clone(),
                        new(this, Expr::Field(Box::new(whole.clone()), member))?,
                    )];
                    Ok(Expr::Construct(
                        this.data_of(ty, place)?.1.constructor(0),
                        changed,
                        Some(Box::new(whole)),
                    ))
                })?;
                return Ok(Value { expr, ty });
            }
        };
        let is_map = match self.types.kind(ty) {
            Kind::Unknown => {
                let guess = self.guess_indexed(term, index.ty);
                return Ok(Value { ty, ..self.pending(term, ty, Some(guess)) });
            }
            kind => matches!(kind, Kind::Map(..)),
        };
        self.require(ty, if is_map { Kind::Map(index.ty, part) } else { Kind::Seq(part) }, place)?;
        let key = if is_map {
            index.expr
        } else {
            self.require(index.ty, Kind::Int, place).map(|()| self.offset(index.expr))?
        };
        let expr = self.share([expr, key], |this, [whole, key]| {
            let new = new(this, whole.clone().method("index", vec![key.clone()]))?;
            let changed = whole
                .clone()
                .method(if is_map { "insert" } else { "update" }, vec![key.clone(), new]);
            let is_within = match is_map {
                true => whole.clone().method("contains_key", vec![key]),
                false => all([
                    key.clone().binary(Operator::AtLeast, Expr::int(0)),
                    key.binary(Operator::Less, length(whole.clone())),
                ]),
            };
            // `EXCEPT` changes nothing outside the domain.
            Ok(if this.prover() == Prover::Tlaps {
                is_within.choice(changed, whole)
            } else {
                changed
            })
        })?;
        Ok(Value { expr, ty })
    }
}

fn either(subject: Expr, pattern: Pattern, yes: Expr, no: Expr) -> Expr {
    let arms = [(pattern, yes), (Pattern::Any, no)].map(|(pattern, value)| Arm {
        pattern,
        guard: None,
        value,
    });
    Expr::Match(Box::new(subject), arms.into())
}
