//! Values for the unknowns, and the value of any term under them.

use std::rc::Rc;

use num_bigint::BigInt;
use rustc_hash::FxHashMap;

use super::{IntegerOp, Node, Range, Term};

/// An operation on integers takes about as long as this many on bits.
const INTEGER_STEPS: u64 = 12;

/// An unknown that is left out is zero, or for an address a place of its own.
#[derive(Clone, Debug, Default)]
pub struct Model(Rc<FxHashMap<Term, u128>>);

impl Model {
    pub fn with(&self, changes: impl IntoIterator<Item = (Term, u128)>) -> Self {
        let mut values = (*self.0).clone();
        values.extend(changes);
        Self(Rc::new(values))
    }

    pub fn get(&self, unknown: Term) -> u128 {
        self.0.get(&unknown).copied().unwrap_or_else(|| match unknown.as_fixed_pointer() {
            Some((object, _)) => {
                let range = Range::of_address(object);
                (((u128::from(object.index()) + 1) << 24) & !range.zeros).max(range.umin)
            }
            None => 0,
        })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

/// Remembers the values of terms for as long as it is asked about one model.
#[derive(Default)]
pub struct Evaluator {
    model: Model,
    epoch: u32,
    stamps: Vec<u32>,
    values: Vec<u128>,
    integers: FxHashMap<Term, BigInt>,
    /// Terms evaluated so far: a measure of work that does not depend on the clock.
    pub steps: u64,
}

impl Evaluator {
    pub fn value(&mut self, model: &Model, term: Term) -> u128 {
        if !self.model.is_same(model) || self.epoch == 0 {
            self.model = model.clone();
            self.epoch += 1;
            self.integers.clear();
        }
        self.evaluate(term)
    }

    pub fn holds(&mut self, model: &Model, condition: Term) -> bool {
        self.value(model, condition) == 1
    }

    pub fn all_hold(&mut self, model: &Model, conditions: &[Term]) -> bool {
        conditions.iter().all(|&condition| self.holds(model, condition))
    }

    fn integer(&mut self, term: Term) -> BigInt {
        if let Some(known) = term.as_integer().or_else(|| self.integers.get(&term).cloned()) {
            return known;
        }
        self.steps += INTEGER_STEPS;
        let value = match term.node() {
            Node::Ite(test, yes, no) => {
                let chosen = if self.evaluate(test) == 1 { yes } else { no };
                self.integer(chosen)
            }
            Node::Integer(op @ (IntegerOp::Unknown | IntegerOp::Widen { .. }), [bits, _]) => {
                op.widen(bits.width(), self.evaluate(bits))
            }
            Node::Integer(op, [a, b]) => op.compute(&self.integer(a), &self.integer(b)),
            _ => unreachable!("{term:?} is not an integer term"),
        };
        self.integers.insert(term, value.clone());
        value
    }

    fn evaluate(&mut self, term: Term) -> u128 {
        let index = term.index();
        match (term.as_constant(), index) {
            (Some(value), _) => return value,
            (_, Some(index)) if self.stamps.get(index) == Some(&self.epoch) => {
                return self.values[index];
            }
            _ => self.steps += 1,
        }
        let value = match term.node() {
            Node::Variable { .. } | Node::Address(_) => self.model.get(term),
            Node::Integer(op, _) if op.gives_integer() => 0,
            Node::Integer(op, [a, b]) => {
                op.observe(term.width(), &self.integer(a), &self.integer(b))
            }
            node => node.apply(term.width(), |operand| self.evaluate(operand)),
        };
        if let Some(index) = index {
            if index >= self.stamps.len() {
                self.stamps.resize(index + 1024, 0);
                self.values.resize(index + 1024, 0);
            }
            (self.stamps[index], self.values[index]) = (self.epoch, value);
        }
        value
    }
}
