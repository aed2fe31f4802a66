//! Finds the input that passes and is most like the witness: one that differs in a single draw if
//! there is one, and in that by as little as can be.

use refute_engine::{Compare, Fate, Formula, Neighbour, Scalar, mask};

use super::leaves::{Leaves, Role};
use super::oracle::{Oracle, Search};

pub enum Nearest {
    /// With whether none is nearer for sure.
    Input(Neighbour, bool),
    /// No input passes, within these limits if there are any.
    Absent(Option<String>),
    Unknown,
}

/// Flipping these bits puts values in the order of unsigned numbers.
fn bias(scalar: Scalar) -> u128 {
    u128::from(scalar.is_signed()) << (scalar.width() - 1)
}

/// All variants are equally near.
fn distance(leaves: &Leaves, leaf: usize, value: u128) -> u128 {
    let bias = bias(leaves.all[leaf].scalar);
    let distance = (value ^ bias).abs_diff(leaves.witness[leaf] ^ bias);
    if let Role::Variant { .. } = leaves.all[leaf].role { distance.min(1) } else { distance }
}

/// The least and the greatest value within this distance of the witness's.
fn ends(leaves: &Leaves, leaf: usize, distance: u128) -> [u128; 2] {
    let scalar = leaves.all[leaf].scalar;
    let middle = leaves.witness[leaf] ^ bias(scalar);
    [middle.saturating_sub(distance), middle.saturating_add(distance).min(mask(scalar.width()))]
        .map(|end| end ^ bias(scalar))
}

/// That just this draw differs from the witness's, and by no more than this.
fn within(leaves: &Leaves, leaf: usize, distance: u128) -> Vec<Formula> {
    let (value, mut conditions) = (leaves.formula(leaf), leaves.pins(|other| other != leaf));
    if !matches!(leaves.all[leaf].role, Role::Variant { .. }) {
        let less = if leaves.all[leaf].scalar.is_signed() { Compare::Slt } else { Compare::Ult };
        let [least, greatest] = ends(leaves, leaf, distance).map(|end| value.constant_like(end));
        conditions.extend([
            value.clone().compare(less, least).negated(),
            greatest.compare(less, value).negated(),
        ]);
    }
    conditions
}

pub fn find(leaves: &Leaves, oracle: &mut Oracle) -> Nearest {
    // Values before shapes, so that a tie goes to the input that looks most like the witness.
    let mut order: Vec<usize> = (0..leaves.all.len()).collect();
    order.sort_by_key(|&leaf| !matches!(leaves.all[leaf].role, Role::Value));
    let (mut best, mut is_sure) = (next_door(leaves, &order, oracle), true);
    for &leaf in &order {
        // No input passes within `barren`, and one nearer than `limit` would be the best so far.
        let (mut barren, mut limit) =
            (0, best.as_ref().map_or(u128::MAX, |(distance, _)| *distance));
        let mut reach = limit - 1;
        while barren < limit - 1 {
            match oracle.find(&within(leaves, leaf, reach), &[Fate::Passes]) {
                Search::Found(found) => {
                    limit = distance(leaves, leaf, found.values[leaf]).max(1);
                    best = Some((limit, found));
                }
                Search::Absent(_) => barren = reach,
                Search::Unknown => (is_sure, barren) = (false, limit),
            }
            // The answer is mostly small, so this halves the number of digits before the number.
            reach = if barren < limit.isqrt() { limit.isqrt() } else { barren.midpoint(limit) };
        }
    }
    match best {
        Some((_, found)) => Nearest::Input(found, is_sure),
        None => further(leaves, oracle),
    }
}

/// Plain runs find the commonest answer sooner than a question about each draw would.
fn next_door(leaves: &Leaves, order: &[usize], oracle: &mut Oracle) -> Option<(u128, Neighbour)> {
    let changed = |&leaf: &usize| {
        ends(leaves, leaf, 1).map(|value| {
            let mut input = leaves.witness.clone();
            input[leaf] = value;
            input
        })
    };
    let tried = oracle.try_each(order.iter().flat_map(changed).collect());
    let (input, _) = tried.into_iter().find(|(_, fate)| *fate == Fate::Passes)?;
    let pins = input.iter().enumerate().map(|(leaf, &bits)| leaves.formula(leaf).is(bits));
    match oracle.find(&Vec::from_iter(pins), &[Fate::Passes]) {
        Search::Found(found) => Some((1, found)),
        _ => None,
    }
}

/// Any input that passes, with as many draws as possible put back.
fn further(leaves: &Leaves, oracle: &mut Oracle) -> Nearest {
    let mut best = match oracle.find(&[], &[Fate::Passes]) {
        Search::Found(found) => found,
        Search::Absent(limits) => return Nearest::Absent(limits),
        Search::Unknown => return Nearest::Unknown,
    };
    for leaf in 0..leaves.all.len() {
        let is_back = |other: usize| other == leaf || best.values[other] == leaves.witness[other];
        if best.values[leaf] != leaves.witness[leaf]
            && let Search::Found(found) = oracle.find(&leaves.pins(is_back), &[Fate::Passes])
        {
            best = found;
        }
    }
    Nearest::Input(best, false)
}
