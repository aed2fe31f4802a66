//! Constant tables that hold digits, as formulas.
//!
//! Numbers are formatted through tables such as `"000102…99"`. As a tree of choices a lookup hides
//! the arithmetic from the integer encoding; as `48 + index / 10 % 10` it is linear.

use crate::term::{Binary, Term};

/// A smaller table is as cheap as a tree.
const FEWEST_ENTRIES: usize = 4;
const RADIX: u64 = 10;

/// `entries` are the bytes for each index from `first` on, and the index is one of those.
pub fn formula(index: Term, first: u64, entries: &[u8]) -> Option<Term> {
    let last = first + entries.len() as u64 - 1;
    let fit = |(unit, wraps): (u64, bool)| {
        let digit = |at: u64| if wraps { at / unit % RADIX } else { at / unit } as u8;
        let base = entries[0].wrapping_sub(digit(first));
        let fits = (first..).zip(entries).all(|(at, &entry)| entry == base.wrapping_add(digit(at)));
        fits.then(|| {
            let index = index.resize(index.width().max(8));
            let units = index.binary(Binary::UDiv, index.like(unit.into()));
            let digit =
                if wraps { units.binary(Binary::URem, index.like(RADIX.into())) } else { units };
            digit.resize(8).add(Term::constant(8, base.into()))
        })
    };
    let forms = [1, RADIX, RADIX * RADIX].into_iter().filter(|&unit| unit <= last);
    let is_varied =
        entries.len() >= FEWEST_ENTRIES && entries.iter().any(|&entry| entry != entries[0]);
    forms.filter(|_| is_varied).flat_map(|unit| [(unit, false), (unit, true)]).find_map(fit)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{Evaluator, Model};

    #[test]
    fn a_formula_gives_every_entry() {
        let digits =
            |unit: u64| -> Vec<u8> { (0..1000).map(|at| b'0' + (at / unit % 10) as u8).collect() };
        let (tables, mut random, mut found) =
            ([1, 10, 100].map(digits), fastrand::Rng::with_seed(0), 0);
        for _ in 0..3000 {
            let last = random.usize(..1000) >> random.u32(..6);
            let first = random.usize(..=last);
            let mut entries = tables[random.usize(..3)][first..=last].to_vec();
            let odd = random.usize(..2 * entries.len());
            entries.get_mut(odd).into_iter().for_each(|entry| *entry ^= 1);
            let index = Term::variable((usize::BITS - last.leading_zeros()).max(1), false);
            let Some(term) = formula(index, first as u64, &entries) else { continue };
            found += 1;
            for (at, entry) in (first as u128..).zip(entries) {
                assert_eq!(
                    Evaluator::default().value(&Model::default().with([(index, at)]), term),
                    entry.into()
                );
            }
        }
        assert!(found > 500, "{found}");
    }
}
