//! Meets one more condition by changing a few variables of a model that meets the rest. Whatever
//! a change breaks is mended in the same way. This is often much quicker than any search.

use super::Assignment;
use crate::facts::Facts;
use crate::term::{Binary, Compare, Evaluator, Model, Node, Term, mask, signed};

/// How many terms of a condition are looked at.
const MOST_TERMS: u32 = 48;
const MOST_MENDS: usize = 10;

/// The last condition is the new one, and `facts` follow from all of them.
pub fn nudge(
    conditions: &[Term],
    start: &Model,
    facts: &Facts,
    evaluator: &mut Evaluator,
) -> Option<Assignment> {
    let mut changes = clamped(*conditions.last()?, start, facts);
    let mut settled = 0;
    for _ in 0..MOST_MENDS {
        let model =
            if changes.is_empty() { start.clone() } else { start.with(changes.iter().copied()) };
        let Some(&broken) = conditions.iter().rfind(|&&each| !evaluator.holds(&model, each)) else {
            return Some(changes);
        };
        // Undoing the latest change would only break the condition that it mended.
        let barred = changes[std::mem::replace(&mut settled, changes.len())..]
            .iter()
            .map(|change| change.0)
            .collect();
        Inverse {
            model: &model,
            evaluator,
            facts,
            changes: &mut changes,
            barred,
            fuel: MOST_TERMS,
        }
        .aim(broken, 1)?;
    }
    None
}

/// Moves each variable near the top of a condition to a value that the facts allow.
fn clamped(condition: Term, start: &Model, facts: &Facts) -> Assignment {
    let (mut changes, mut pending) = (Assignment::new(), vec![condition]);
    for _ in 0..MOST_TERMS {
        let Some(term) = pending.pop() else { break };
        match term.node() {
            Node::Variable { .. } if changes.iter().all(|(changed, _)| *changed != term) => {
                let nearest =
                    nearest(term, start.get(term), facts).filter(|&value| value != start.get(term));
                changes.extend(nearest.map(|value| (term, value)));
            }
            node => {
                pending.extend(node.operands().into_iter().filter(|each| each.index().is_some()))
            }
        }
    }
    changes
}

fn nearest(variable: Term, value: u128, facts: &Facts) -> Option<u128> {
    let (range, width, bytes) =
        (facts.range(variable), variable.width(), facts.values_of(variable));
    let is_allowed = |&value: &u128| range.contains(value) && bytes.contains(value as u8);
    match variable.node() {
        _ if is_allowed(&value) => Some(value),
        _ if width <= 8 => (range.umin..=range.umax).find(is_allowed),
        Node::Variable { is_signed: true, .. } => {
            Some(signed(value, width).clamp(range.smin, range.smax) as u128 & mask(width))
        }
        _ => Some(value.clamp(range.umin, range.umax)),
    }
}

/// Works back from the value that a term should have to the variables that would give it that.
struct Inverse<'a> {
    model: &'a Model,
    evaluator: &'a mut Evaluator,
    facts: &'a Facts,
    changes: &'a mut Assignment,
    barred: Vec<Term>,
    fuel: u32,
}

impl Inverse<'_> {
    fn value(&mut self, term: Term) -> u128 {
        self.evaluator.value(self.model, term)
    }

    /// Changes nothing if it fails.
    fn aim(&mut self, term: Term, wanted: u128) -> Option<()> {
        let (wanted, before) = (wanted & mask(term.width()), self.changes.len());
        if self.value(term) == wanted {
            return Some(());
        }
        self.fuel = self.fuel.checked_sub(1).filter(|_| term.range().contains(wanted))?;
        let outcome = self.invert(term, wanted);
        self.changes.truncate(outcome.map_or(before, |()| usize::MAX));
        outcome
    }

    fn invert(&mut self, term: Term, wanted: u128) -> Option<()> {
        if let Some((variable, set)) = term.as_byte_set() {
            let fitting = self.facts.values_of(variable) & if wanted == 1 { set } else { !set };
            let range = self.facts.range(variable);
            return self.aim(
                variable,
                (range.umin..=range.umax).find(|&value| fitting.contains(value as u8))?,
            );
        }
        match term.node() {
            Node::Variable { .. } => {
                let is_free = !self.barred.contains(&term)
                    && nearest(term, wanted, self.facts) == Some(wanted);
                is_free.then(|| self.changes.push((term, wanted)))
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
                    Binary::Add => [wanted.wrapping_sub(y), wanted.wrapping_sub(x)].map(Some),
                    Binary::Sub => [wanted.wrapping_add(y), x.wrapping_sub(wanted)].map(Some),
                    Binary::Xor => [wanted ^ y, wanted ^ x].map(Some),
                    Binary::And | Binary::Or => [Some(wanted); 2],
                    Binary::Mul => [wanted.checked_div(y), wanted.checked_div(x)],
                    Binary::UDiv => [wanted.checked_mul(y), x.checked_div(wanted)],
                    Binary::URem => {
                        [x.checked_rem(y).map(|rest| (x - rest).wrapping_add(wanted)), None]
                    }
                    _ => return None,
                };
                self.aim_either([(a, left), (b, right)])
            }
            Node::Compare(op, a, b) => {
                let gap = u128::from((op == Compare::Eq) != (wanted == 1));
                let moved = [self.value(b).wrapping_sub(gap), self.value(a).wrapping_add(gap)]
                    .map(|value| value & mask(a.width()));
                // A step past the end of the type is no use.
                let left = op.apply(a.width(), moved[0], self.value(b)) == (wanted == 1);
                let right = op.apply(a.width(), self.value(a), moved[1]) == (wanted == 1);
                let aims = [(a, left.then_some(moved[0])), (b, right.then_some(moved[1]))];
                // Values start low, so there is more room above them.
                let rises = |&(term, value): &(Term, Option<u128>)| {
                    value > Some(self.evaluator.value(self.model, term))
                };
                let (upward, downward): (Vec<_>, Vec<_>) = aims.into_iter().partition(rises);
                self.aim_either(upward).or_else(|| self.aim_either(downward))
            }
            _ => None,
        }
    }

    /// A variable is tried before a compound term, and a new variable before an old one, which the
    /// path is likelier to have constrained.
    fn aim_either(&mut self, mut aims: impl AsMut<[(Term, Option<u128>)]>) -> Option<()> {
        let aims = aims.as_mut();
        aims.sort_by_key(|&(term, _)| {
            std::cmp::Reverse((matches!(term.node(), Node::Variable { .. }), term))
        });
        aims.iter().find_map(|&(term, wanted)| {
            let wanted = wanted.filter(|wanted| self.value(term) != wanted & mask(term.width()))?;
            self.aim(term, wanted)
        })
    }
}
