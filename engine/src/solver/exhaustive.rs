//! Tries every value of the variables, where they have few bits. Products, quotients and floats
//! then cost no more than sums do.

use rustc_hash::FxHashMap;

use super::{Answer, Assignment};
use crate::term::{Node, Term, mask};

/// Values are tried this many at a time, so that each term is decoded seldom.
const LANES: usize = 256;
/// In terms times inputs.
const MOST_WORK: u64 = 20_000_000;

struct Step {
    term: Term,
    node: Node,
    operands: [(Term, usize); 3],
    is_condition: bool,
}

/// Open if there are too many values.
pub fn solve(conditions: &[Term]) -> Answer<Assignment> {
    let unknowns = Term::unknowns(conditions);
    let bits: u32 = unknowns.iter().map(|unknown| unknown.width()).sum();
    if bits > MOST_WORK.ilog2() || conditions.iter().any(|each| each.theories().integers) {
        return Answer::Open;
    }
    let (mut steps, mut slots) = (Vec::new(), FxHashMap::default());
    for &condition in conditions {
        let slot = schedule(condition, &mut steps, &mut slots);
        steps[slot].is_condition = true;
    }
    if (steps.len() as u64) << bits > MOST_WORK {
        return Answer::Open;
    }
    let starts = unknowns
        .iter()
        .scan(0, |start, each| Some(std::mem::replace(start, *start + each.width())));
    let starts: FxHashMap<Term, u32> = unknowns.iter().copied().zip(starts).collect();
    let part =
        |code: usize, variable: Term| code as u128 >> starts[&variable] & mask(variable.width());
    let mut values = vec![[0u128; LANES]; steps.len()];
    for first in (0..1usize << bits).step_by(LANES) {
        let mut alive: Vec<usize> = (0..LANES).collect();
        for (slot, step) in steps.iter().enumerate() {
            let (earlier, rest) = values.split_at_mut(slot);
            for &lane in &alive {
                let operand = |term: Term| {
                    step.operands
                        .iter()
                        .find(|each| each.0 == term)
                        .map_or(0, |each| earlier[each.1][lane])
                };
                rest[0][lane] = match step.node {
                    Node::Variable { .. } => part(first + lane, step.term),
                    node => node.apply(step.term.width(), operand),
                };
            }
            if step.is_condition {
                alive.retain(|&lane| rest[0][lane] == 1);
            }
        }
        if let Some(lane) = alive.first() {
            return Answer::Satisfiable(
                unknowns.iter().map(|&each| (each, part(first + lane, each))).collect(),
            );
        }
    }
    Answer::Unsatisfiable
}

/// Puts a term after its operands, and gives its place.
fn schedule(term: Term, steps: &mut Vec<Step>, slots: &mut FxHashMap<Term, usize>) -> usize {
    if let Some(&slot) = slots.get(&term) {
        return slot;
    }
    let (node, mut operands) = (term.node(), [(term, 0); 3]);
    for (entry, operand) in operands.iter_mut().zip(node.operands()) {
        *entry = (operand, schedule(operand, steps, slots));
    }
    steps.push(Step { term, node, operands, is_condition: false });
    slots.insert(term, steps.len() - 1);
    steps.len() - 1
}
