//! Comparisons of terms that only choose between variables, in terms of those between the variables.

use std::rc::Rc;

use super::Blaster;
use crate::solver::circuit::Circuit;
use crate::solver::ranking::MOST_KEYS;
use crate::solver::sat::Literal;
use crate::term::{Compare, Node, Term, Width};

/// The variables and constants that a term chooses between, each with the gate that says when.
pub type Alternatives = Rc<[(Term, Literal)]>;

/// Some bits of a term, as when keys are moved about within a struct.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Field {
    term: Term,
    low: Width,
    width: Width,
}

impl Blaster {
    /// None unless both sides only choose between keys.
    pub(super) fn compare_keys(&mut self, op: Compare, a: Term, b: Term) -> Option<Literal> {
        let whole = |term: Term| Field { term, low: 0, width: term.width() };
        let right = self.alternatives(whole(b)).filter(|_| !b.is_constant())?;
        let left = self.alternatives(whole(a))?;
        let mut variables = left
            .iter()
            .chain(right.iter())
            .map(|each| each.0)
            .filter(|key| !key.is_constant())
            .peekable();
        let order = match (op, variables.peek()?.node()) {
            (Compare::Eq, Node::Variable { is_signed: true, .. }) => Compare::Slt,
            (Compare::Eq, _) => Compare::Ult,
            _ => op,
        };
        variables.all(|key| self.ranking.admit(order, key, &mut self.circuit)).then_some(())?;
        let is_less = self.less(order, &left, &right);
        if op != Compare::Eq {
            return Some(is_less);
        }
        let is_greater = self.less(order, &right, &left);
        Some(self.circuit.and(!is_less, !is_greater))
    }

    fn less(&mut self, order: Compare, low: &Alternatives, high: &Alternatives) -> Literal {
        self.pick(low, |this, x| {
            this.pick(high, |this, y| {
                if x.is_constant() || y.is_constant() {
                    let less =
                        if order == Compare::Slt { Circuit::signed_less } else { Circuit::less };
                    let (x, y) = (this.word(x), this.word(y));
                    return less(&mut this.circuit, &x, &y);
                }
                this.ranking.less(order, x, y)
            })
        })
    }

    /// The gate for whichever key is chosen.
    fn pick(
        &mut self,
        alternatives: &Alternatives,
        gate: impl Fn(&mut Self, Term) -> Literal,
    ) -> Literal {
        let first = gate(self, alternatives[0].0);
        alternatives[1..].iter().fold(first, |otherwise, &(key, when)| {
            let chosen = gate(self, key);
            self.circuit.mux(when, chosen, otherwise)
        })
    }

    fn alternatives(&mut self, field: Field) -> Option<Alternatives> {
        let Field { term, low, width } = field;
        let within = |term: Term, low: Width| {
            (low + width <= term.width()).then_some(Field { term, low, width })
        };
        match term.node() {
            Node::Constant(_) => Some([(term.extract(low, width), Literal::TRUE)].into()),
            Node::Variable { .. } => {
                (width == term.width()).then(|| [(term, Literal::TRUE)].into())
            }
            Node::Extract(whole, start) => self.alternatives(within(whole, start + low)?),
            Node::ZExt(inner) => self.alternatives(within(inner, low)?),
            Node::Concat(high, rest) if low >= rest.width() => {
                self.alternatives(within(high, low - rest.width())?)
            }
            Node::Concat(_, rest) => self.alternatives(within(rest, low)?),
            Node::Ite(..) if let Some(known) = self.alternatives.get(&field) => known.clone(),
            Node::Ite(test, yes, no) => {
                let merged = self.choice(test, within(yes, low)?, within(no, low)?);
                self.alternatives.insert(field, merged.clone());
                merged
            }
            _ => None,
        }
    }

    fn choice(&mut self, test: Term, yes: Field, no: Field) -> Option<Alternatives> {
        let (yes, no) = (self.alternatives(yes)?, self.alternatives(no)?);
        let mut keys: Vec<Term> = yes.iter().chain(no.iter()).map(|&(key, _)| key).collect();
        keys.sort_unstable();
        keys.dedup();
        let test = self.word(test)[0];
        let when = |side: &Alternatives, key: Term| {
            side.iter().find(|each| each.0 == key).map_or(Literal::FALSE, |each| each.1)
        };
        let choose = |&key: &Term| (key, self.circuit.mux(test, when(&yes, key), when(&no, key)));
        (keys.len() <= MOST_KEYS).then(|| keys.iter().map(choose).collect())
    }
}
