//! The values of expressions on given data. It finds counterexamples and prunes guesses, and no proof
//! rests on it: a quantifier is only tried on the integers near those in the data.

use std::collections::BTreeMap;
use std::fmt;

use num_traits::{Euclid, Signed, ToPrimitive};
use refute_specs::notation::limits;
use refute_specs::{BigInt, Builtin, Collection, Expr, Name, Operator, Quantifier};

use crate::definitions::{Definitions, application};
use crate::simplify::{calculate, compare};
use crate::terms::distinct;

const MOST_STEPS: usize = 30_000;
const DEEPEST_CALL: usize = 200;
const LONGEST_SEQUENCE: usize = 300;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Value {
    Int(BigInt),
    Bool(bool),
    Seq(Vec<Value>),
}

/// A value for each of some variables.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assignment(pub BTreeMap<Name, Value>);

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => Expr::Int(value.clone()).fmt(out),
            Self::Bool(value) => value.fmt(out),
            Self::Seq(items) => write!(out, "[{}]", Vec::from_iter(items.iter().map(Self::to_string)).join(", ")),
        }
    }
}

/// What the engine has made up is left out.
impl fmt::Display for Assignment {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let named = self.0.iter().filter(|(name, _)| !name.as_str().starts_with('_'));
        out.write_str(&Vec::from_iter(named.map(|(name, value)| format!("{name} = {value}"))).join(", "))
    }
}

impl Assignment {
    /// None if it is unspecified, or takes too long.
    pub fn value(&self, whole: &Expr, definitions: &Definitions) -> Option<Value> {
        Evaluator { definitions, given: self, bound: Vec::new(), sample: None, steps: 0, calls: 0 }.value(whole)
    }

    pub fn truth(&self, claim: &Expr, definitions: &Definitions) -> Option<bool> {
        if let Value::Bool(holds) = self.value(claim, definitions)? { Some(holds) } else { None }
    }

    fn sample(&self) -> Vec<BigInt> {
        let (mut near, mut longest) = (Vec::new(), 3);
        let mut pending = Vec::from_iter(self.0.values());
        while let Some(value) = pending.pop() {
            match value {
                Value::Int(value) => near.extend([value - 1, value.clone(), value + 1]),
                Value::Bool(_) => {}
                Value::Seq(items) => {
                    longest = longest.max(items.len() as i64);
                    pending.extend(items);
                }
            }
        }
        distinct((-1..=longest + 1).map(BigInt::from).chain(near))
    }
}

struct Evaluator<'a> {
    definitions: &'a Definitions,
    given: &'a Assignment,
    bound: Vec<(Name, Value)>,
    sample: Option<Vec<BigInt>>,
    steps: usize,
    calls: usize,
}

impl Evaluator<'_> {
    fn int(&mut self, whole: &Expr) -> Option<BigInt> {
        if let Value::Int(value) = self.value(whole)? { Some(value) } else { None }
    }

    fn truth(&mut self, whole: &Expr) -> Option<bool> {
        if let Value::Bool(value) = self.value(whole)? { Some(value) } else { None }
    }

    fn with<T>(&mut self, values: impl IntoIterator<Item = (Name, Value)>, work: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.bound.len();
        self.bound.extend(values);
        let result = work(self);
        self.bound.truncate(depth);
        result
    }

    /// Whether some values of the names give the body this truth.
    fn is_ever(&mut self, names: &[&Name], body: &Expr, wanted: bool) -> Option<bool> {
        let Some((&first, rest)) = names.split_first() else { return self.truth(body).map(|holds| holds == wanted) };
        let mut answer = Some(false);
        for value in self.sample.get_or_insert_with(|| self.given.sample()).clone() {
            match self.with([(first.clone(), Value::Int(value))], |this| this.is_ever(rest, body, wanted)) {
                Some(true) => return Some(true),
                Some(false) => {}
                None => answer = None,
            }
        }
        answer
    }

    fn value(&mut self, whole: &Expr) -> Option<Value> {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return None;
        }
        Some(match whole {
            Expr::Bool(value) => Value::Bool(*value),
            Expr::Int(value) => Value::Int(value.clone()),
            Expr::Variable(name) => self.bound.iter().rfind(|(own, _)| own == name).map(|(_, value)| value).or(self.given.0.get(name))?.clone(),
            Expr::Not(inner) => Value::Bool(!self.truth(inner)?),
            Expr::Negate(inner) => Value::Int(-self.int(inner)?),
            Expr::Typed(inner, _) => self.value(inner)?,
            Expr::Binary(operator, a, b) => self.binary(*operator, a, b)?,
            Expr::If(test, yes, no) => if self.truth(test)? { self.value(yes) } else { self.value(no) }?,
            Expr::Quantified(Quantifier::Exists, _, body) => Value::Bool(self.is_ever(&whole.bound_names(), body, true)?),
            Expr::Quantified(Quantifier::ForAll, _, body) => Value::Bool(!self.is_ever(&whole.bound_names(), body, false)?),
            Expr::Collection(Collection::Seq, items) => Value::Seq(items.iter().map(|item| self.value(item)).collect::<Option<_>>()?),
            Expr::Builtin(builtin, operands) => self.builtin(*builtin, operands)?,
            _ if let Some((name, arguments)) = application(whole) => {
                let (function, body) = self.definitions.simple_body(&name).filter(|_| self.calls < DEEPEST_CALL)?;
                let values: Vec<Value> = arguments.into_iter().map(|argument| self.value(argument)).collect::<Option<_>>()?;
                self.calls += 1;
                let value = self.with(function.parameters.iter().map(|(name, _)| name.clone()).zip(values), |this| this.value(body));
                self.calls -= 1;
                value?
            }
            Expr::Method(owner, name, arguments) if let Some(Value::Seq(items)) = self.value(owner) => {
                method(items, name.as_str(), &arguments.iter().map(|argument| self.value(argument)).collect::<Option<Vec<_>>>()?)?
            }
            _ => return None,
        })
    }

    fn binary(&mut self, operator: Operator, a: &Expr, b: &Expr) -> Option<Value> {
        if let Operator::And | Operator::Or | Operator::Implies = operator {
            // Either side may settle it.
            let settling = operator != Operator::And;
            let first = self.truth(a).map(|holds| holds != (operator == Operator::Implies));
            let second = if first == Some(settling) { first } else { self.truth(b) };
            return if second == Some(settling) { second } else { first.and(second) }.map(Value::Bool);
        }
        Some(match (operator, self.value(a)?, self.value(b)?) {
            (Operator::Add, Value::Int(a), Value::Int(b)) => Value::Int(a + b),
            (Operator::Add, Value::Seq(a), Value::Seq(b)) => Value::Seq([a, b].concat()),
            (Operator::Subtract, Value::Int(a), Value::Int(b)) => Value::Int(a - b),
            (Operator::Multiply, Value::Int(a), Value::Int(b)) if a.bits() + b.bits() < 1 << 12 => Value::Int(a * b),
            (_, a, b) => Value::Bool(compare(operator, a.cmp(&b))?),
        })
    }

    fn builtin(&mut self, builtin: Builtin, operands: &[Expr]) -> Option<Value> {
        if let (Builtin::Tabulate, [count, item @ Expr::Lambda(_, body)]) = (builtin, operands) {
            let (count, name) = (self.int(count)?.to_usize().filter(|count| *count <= LONGEST_SEQUENCE)?, item.bound_names().pop()?);
            let items = (0..count).map(|at| self.with([(name.clone(), Value::Int(at.into()))], |this| this.value(body)));
            return Some(Value::Seq(items.collect::<Option<_>>()?));
        }
        let values: Vec<Value> = operands.iter().map(|operand| self.value(operand)).collect::<Option<_>>()?;
        Some(Value::Int(match (builtin, &values[..]) {
            (_, [Value::Int(a), Value::Int(b)]) => calculate(builtin, a, b)?,
            (Builtin::ToInt, [Value::Bool(value)]) => u8::from(*value).into(),
            (Builtin::ToInt, [Value::Int(value)]) => value.clone(),
            (Builtin::ToNatural, [Value::Int(value)]) if !value.is_negative() => value.clone(),
            (Builtin::Abs, [Value::Int(value)]) => value.abs(),
            (Builtin::Wrap { bits, is_signed }, [Value::Int(value)]) => {
                let (least, _) = limits(bits, is_signed);
                (value - &least).rem_euclid(&(BigInt::from(1) << bits)) + least
            }
            _ => return None,
        }))
    }
}

fn method(mut items: Vec<Value>, name: &str, arguments: &[Value]) -> Option<Value> {
    let position = |value: &Value| if let Value::Int(at) = value { at.to_usize() } else { None };
    let part = match (name, arguments) {
        ("len", []) => return Some(Value::Int(items.len().into())),
        ("first", []) => return items.first().cloned(),
        ("last", []) => return items.pop(),
        ("index", [at]) => return items.get(position(at)?).cloned(),
        ("contains", [item]) => return Some(Value::Bool(items.contains(item))),
        ("push", [item]) => return Some(Value::Seq([items, vec![item.clone()]].concat())),
        ("update", [at, item]) => {
            *items.get_mut(position(at)?)? = item.clone();
            0..items.len()
        }
        ("drop_first", []) => 1..items.len(),
        ("drop_last", []) => 0..items.len().checked_sub(1)?,
        ("take", [end]) => 0..position(end)?,
        ("skip", [start]) => position(start)?..items.len(),
        ("subrange", [start, end]) => position(start)?..position(end)?,
        _ => return None,
    };
    Some(Value::Seq(items.get(part)?.to_vec()))
}
