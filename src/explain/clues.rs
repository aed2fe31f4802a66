//! Things that are true of the witness, from which a condition can be put together.

use std::collections::HashSet;

use refute_engine::{Binary, Compare, Formula, Trail};

use super::leaves::{Leaves, Role};
use super::types::{Type, is_expressible};

/// Each pair of these is compared.
const MOST_COMPARED: usize = 48;
/// Of a larger input, only the draws that matter get clues of their own.
const MOST_LEAVES: usize = 64;

pub struct Clue {
    /// The last is the clue itself. Without the others it has no meaning, or would panic.
    pub conjuncts: Vec<Formula>,
    /// How hard it is to read.
    pub cost: f64,
}

/// `is_free` says which draws are known not to matter.
pub fn all(leaves: &Leaves, trail: &Trail, is_free: &[bool]) -> Vec<Clue> {
    let mut order: Vec<usize> = (0..leaves.all.len()).collect();
    order.sort_by_key(|&leaf| is_free[leaf]);
    order.truncate(MOST_LEAVES.max(is_free.iter().filter(|is_free| !**is_free).count()));
    let is_variant = |leaf: usize| matches!(leaves.all[leaf].role, Role::Variant { .. });
    let is_readable =
        |formula: &&Formula| is_expressible(formula) && !Leaves::within(formula).any(is_variant);

    let mut facts: Vec<Formula> = trail.conditions.iter().filter(is_readable).cloned().collect();
    order.iter().for_each(|&leaf| of_leaf(leaves, leaf, &mut facts));
    let named =
        trail.values.iter().filter(is_readable).filter(|value| matches!(value, Formula::Named(..)));
    let mut variables: Vec<Formula> = named.take(MOST_COMPARED / 3).cloned().collect();
    // An input is compared with a variable in the width that the code has cast it to.
    let is_cast = |part: &&Formula| {
        matches!(part, Formula::Resize { .. })
            && part
                .parts()
                .iter()
                .all(|each| each.operands().len() < 2 && !matches!(each, Formula::Named(..)))
    };
    for cast in trail
        .values
        .iter()
        .chain(&trail.conditions)
        .filter(is_readable)
        .flat_map(Formula::parts)
        .filter(is_cast)
    {
        if !variables.contains(cast) && variables.len() < MOST_COMPARED * 2 / 3 {
            variables.push(cast.clone());
        }
    }
    facts.extend(variables.iter().map(|value| value.clone().is(0)));
    let numbers = order.iter().filter(|&&leaf| !is_variant(leaf)).map(|&leaf| leaves.formula(leaf));
    let compared: Vec<_> = variables
        .into_iter()
        .chain(numbers)
        .filter(|each| each.width() > 1)
        .take(MOST_COMPARED)
        .collect();
    for (index, a) in compared.iter().enumerate() {
        compared[..index].iter().for_each(|b| facts.extend(comparisons(a, b)));
    }

    let mut seen = HashSet::new();
    let as_in_witness =
        |fact: Formula| if fact.holds(&leaves.witness) { fact } else { fact.negated() };
    let clues = facts
        .into_iter()
        .map(as_in_witness)
        .filter(|fact| seen.insert(fact.clone()))
        .map(|fact| Clue::new(fact, leaves));
    clues.filter(|clue| clue.conjuncts.iter().all(|each| each.holds(&leaves.witness))).collect()
}

/// Each may yet be negated.
fn comparisons(a: &Formula, b: &Formula) -> Vec<Formula> {
    let (of_a, of_b) = (Type::of(a), Type::of(b));
    let less = if of_a.is_signed || of_b.is_signed { Compare::Slt } else { Compare::Ult };
    let ways = [(less, a, b), (less, b, a), (Compare::Eq, a, b)]
        .map(|(op, a, b)| (op, Box::new([a.clone(), b.clone()])));
    match (of_a.is_float(), of_b.is_float()) {
        _ if a.width() != b.width() => Vec::new(),
        (false, false) => ways.map(|(op, both)| Formula::Compare(op, both)).into(),
        (true, true) => ways.map(|(op, both)| Formula::CompareFloats(op, both)).into(),
        _ => Vec::new(),
    }
}

fn of_leaf(leaves: &Leaves, leaf: usize, facts: &mut Vec<Formula>) {
    let value = leaves.formula(leaf);
    facts.push(leaves.pin(leaf));
    match &leaves.all[leaf].role {
        _ if value.width() == 1 => {}
        Role::Variant { patterns, .. } => {
            let known =
                patterns.iter().enumerate().filter(|(_, pattern)| !pattern.short().is_empty());
            facts.extend(known.map(|(index, _)| value.clone().is(index as u128)));
        }
        Role::Value | Role::Length => {
            let is_float = leaves.all[leaf].scalar.is_float();
            facts.extend(is_float.then(|| {
                Formula::CompareFloats(Compare::Eq, [value.clone(), value.clone()].into())
            }));
            for bits in [0, leaves.witness[leaf]] {
                let constant = value.constant_like(bits);
                let ways =
                    comparisons(&value, &if is_float { value.clone() } else { constant.clone() })
                        .into_iter()
                        .enumerate();
                facts.extend(ways.map(|(way, fact)| match fact {
                    Formula::CompareFloats(op, mut both) => {
                        both[usize::from(way != 1)] = constant.clone();
                        Formula::CompareFloats(op, both)
                    }
                    other => other,
                }));
            }
        }
    }
}

impl Clue {
    pub fn new(fact: Formula, leaves: &Leaves) -> Self {
        let mut conjuncts: Vec<Formula> = Vec::new();
        for part in fact.parts() {
            let guards = match part {
                Formula::Draw(leaf, _) => leaves.all[*leaf].guards.clone(),
                Formula::Binary(_, both) if matches!(both[1], Formula::Constant(..)) => Vec::new(),
                Formula::Binary(
                    Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem,
                    both,
                ) => vec![both[1].clone().is(0).negated()],
                Formula::Binary(Binary::Shl | Binary::LShr | Binary::AShr, both) => {
                    vec![
                        both[1]
                            .clone()
                            .compare(Compare::Ult, both[1].constant_like(part.width().into())),
                    ]
                }
                _ => Vec::new(),
            };
            for guard in guards {
                if !conjuncts.contains(&guard) {
                    conjuncts.push(guard);
                }
            }
        }
        let cost = cost(&fact, leaves) + 0.3 * conjuncts.len() as f64;
        conjuncts.push(fact);
        Self { conjuncts, cost }
    }

    pub fn holds(&self, input: &[u128]) -> bool {
        self.conjuncts.iter().all(|each| each.holds(input))
    }
}

fn cost(formula: &Formula, leaves: &Leaves) -> f64 {
    let operands: f64 = formula.operands().iter().map(|operand| cost(operand, leaves)).sum();
    match formula {
        // What Rust cannot name makes no precondition.
        Formula::Draw(leaf, _) => {
            if leaves.all[*leaf].rust.is_some() {
                0.5
            } else {
                2.0
            }
        }
        Formula::Constant(_, bits) => {
            if *bits < 3 {
                0.3
            } else {
                0.6
            }
        }
        // The reader knows the name from the source.
        Formula::Named(..) => 0.5 + operands / 8.0,
        Formula::Not(_) | Formula::Resize { .. } => 0.05 + operands,
        _ => 0.5 + operands,
    }
}
