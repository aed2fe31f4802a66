//! Meets one more condition by changing a variable or two of a model that meets the rest. For a
//! short condition after a long path, this is much quicker than any search.

use super::Assignment;
use crate::facts::Facts;
use crate::term::{Binary, Compare, Evaluator, Model, Node, Term, mask, signed};

/// How many terms of the condition are looked at.
const MOST_TERMS: u32 = 48;

/// The last condition is the new one, and `facts` follow from all of them.
pub fn nudge(
    conditions: &[Term],
    start: &Model,
    facts: &Facts,
    evaluator: &mut Evaluator,
) -> Option<Assignment> {
    let &last = conditions.last()?;
    let mut inverse = Inverse { start, evaluator, facts, changes: Vec::new(), fuel: MOST_TERMS };
    let inverted = inverse.aim(last, 1).map(|()| inverse.changes);
    let clamped = clamped(last, start, facts);
    [clamped, inverted.unwrap_or_default()].into_iter().filter(|changes| !changes.is_empty()).find(
        |changes| {
            let trial = start.with(changes.iter().copied());
            conditions.iter().rev().all(|&condition| evaluator.holds(&trial, condition))
        },
    )
}

/// Moves each variable near the top of a condition to a value that the facts allow.
fn clamped(condition: Term, start: &Model, facts: &Facts) -> Assignment {
    let (mut changes, mut pending) = (Assignment::new(), vec![condition]);
    for _ in 0..MOST_TERMS {
        let Some(term) = pending.pop() else { break };
        let Node::Variable { is_signed, .. } = term.node() else {
            pending
                .extend(term.node().operands().into_iter().filter(|each| each.index().is_some()));
            continue;
        };
        let (value, range, width) = (start.get(term), facts.range(term), term.width());
        let bytes = facts.values_of(term);
        let is_allowed = |&value: &u128| range.contains(value) && bytes.contains(value as u8);
        let nearest = match width {
            _ if is_allowed(&value) || changes.iter().any(|(changed, _)| *changed == term) => None,
            ..=8 => (range.umin..=range.umax).find(is_allowed),
            _ if is_signed => {
                Some(signed(value, width).clamp(range.smin, range.smax) as u128 & mask(width))
            }
            _ => Some(value.clamp(range.umin, range.umax)),
        };
        changes.extend(nearest.map(|value| (term, value)));
    }
    changes
}

/// Works back from the value that a term should have to the variables that would give it that.
struct Inverse<'a> {
    start: &'a Model,
    evaluator: &'a mut Evaluator,
    facts: &'a Facts,
    changes: Assignment,
    fuel: u32,
}

impl Inverse<'_> {
    fn value(&mut self, term: Term) -> u128 {
        self.evaluator.value(self.start, term)
    }

    fn aim(&mut self, term: Term, wanted: u128) -> Option<()> {
        let wanted = wanted & mask(term.width());
        if self.value(term) == wanted {
            return Some(());
        }
        self.fuel = self.fuel.checked_sub(1).filter(|_| term.range().contains(wanted))?;
        match term.node() {
            Node::Variable { .. } => {
                self.facts.range(term).contains(wanted).then(|| self.changes.push((term, wanted)))
            }
            Node::Not(a) => self.aim(a, !wanted),
            Node::ZExt(a) | Node::SExt(a) => self.aim(a, wanted),
            Node::Extract(a, low) => {
                let rest = self.value(a) & !(mask(term.width()) << low);
                self.aim(a, rest | wanted << low)
            }
            Node::Concat(high, low) => {
                self.aim(high, wanted >> low.width()).and_then(|()| self.aim(low, wanted))
            }
            Node::Ite(test, yes, no) => {
                let holds = self.value(test);
                let (taken, other) = if holds == 1 { (yes, no) } else { (no, yes) };
                self.aim(taken, wanted)
                    .or_else(|| self.aim(other, wanted).and_then(|()| self.aim(test, !holds)))
            }
            Node::Binary(Binary::And, a, b) if term.width() == 1 && wanted == 1 => {
                self.aim(a, 1).and_then(|()| self.aim(b, 1))
            }
            Node::Binary(op, a, b) => {
                let (x, y) = (self.value(a), self.value(b));
                let [left, right] = match op {
                    Binary::Add => [wanted.wrapping_sub(y), wanted.wrapping_sub(x)],
                    Binary::Sub => [wanted.wrapping_add(y), x.wrapping_sub(wanted)],
                    Binary::Xor => [wanted ^ y, wanted ^ x],
                    Binary::And | Binary::Or => [wanted; 2],
                    Binary::Mul => [wanted.checked_div(y)?, wanted.checked_div(x).unwrap_or(y)],
                    Binary::UDiv => [wanted.checked_mul(y)?, y],
                    Binary::URem => [(x - x.checked_rem(y)?).wrapping_add(wanted), y],
                    _ => return None,
                };
                self.aim_either([(a, left), (b, right)])
            }
            Node::Compare(op, a, b) => {
                let gap = u128::from((op == Compare::Eq) != (wanted == 1));
                let (x, y) = (self.value(a), self.value(b));
                self.aim_either([(a, y.wrapping_sub(gap)), (b, x.wrapping_add(gap))])
            }
            _ => None,
        }
    }

    /// A variable is tried before a compound term, and a new variable before an old one, which the
    /// path is likelier to have constrained.
    fn aim_either(&mut self, mut aims: [(Term, u128); 2]) -> Option<()> {
        aims.sort_by_key(|&(term, _)| {
            std::cmp::Reverse((matches!(term.node(), Node::Variable { .. }), term))
        });
        aims.into_iter().find_map(|(term, wanted)| {
            let (before, is_change) =
                (self.changes.len(), self.value(term) != wanted & mask(term.width()));
            let outcome = is_change.then(|| self.aim(term, wanted)).flatten();
            self.changes.truncate(if outcome.is_some() { usize::MAX } else { before });
            outcome
        })
    }
}
