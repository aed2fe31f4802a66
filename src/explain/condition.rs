//! Finds a short condition under which every input fails as the witness does.
//!
//! It picks the few clues that leave out every sample that escapes, and keep the most that fail
//! alike. The engine then proves that, or finds one more input that escapes.

use refute_engine::Formula;

use super::clues::Clue;
use super::oracle::{Oracle, Search};
use super::samples::Samples;

const MOST_ROUNDS: usize = 300;
const MOST_CLUES: usize = 12;
const BEAM: usize = 24;
/// What share of the failing samples a clue must win for each unit of its cost.
const PRICE: f64 = 0.04;

pub struct Condition {
    pub conjuncts: Vec<Formula>,
    pub limits: Option<String>,
}

/// A bit for each sample.
#[derive(Clone, Default, PartialEq)]
struct Subset(Vec<u64>);

impl Subset {
    fn of(samples: &[Vec<u128>], is_in: impl Fn(&[u128]) -> bool) -> Self {
        let word = |samples: &[Vec<u128>]| {
            samples.iter().fold(0, |word, sample| word << 1 | u64::from(is_in(sample)))
        };
        Self(samples.chunks(64).map(word).collect())
    }

    fn common(&self, other: &Self) -> impl Iterator<Item = u64> {
        self.0.iter().zip(&other.0).map(|(a, b)| a & b)
    }

    fn count_common(&self, other: &Self) -> f64 {
        self.common(other).map(u64::count_ones).sum::<u32>().into()
    }
}

/// Some clues, and the samples that meet them all.
#[derive(Clone)]
struct Pick {
    clues: Vec<usize>,
    cost: f64,
    alike: Subset,
    escapes: Subset,
}

impl Pick {
    fn and(&self, other: &Self) -> Self {
        Self {
            clues: [&self.clues[..], &other.clues].concat(),
            cost: self.cost + other.cost,
            alike: Subset(self.alike.common(&other.alike).collect()),
            escapes: Subset(self.escapes.common(&other.escapes).collect()),
        }
    }
}

/// The clues that no sample refutes, by a beam search.
fn best(singles: &[Pick], none: &Pick, given_up: &[Vec<usize>]) -> Option<Vec<usize>> {
    let (all_alike, all_escapes) =
        (none.alike.count_common(&none.alike), none.escapes.count_common(&none.escapes));
    let is_allowed =
        |clues: &[usize]| !given_up.iter().any(|hard| hard.iter().all(|clue| clues.contains(clue)));
    if all_escapes == 0.0 {
        return is_allowed(&[]).then(Vec::new);
    }
    let (mut beam, mut best) = (vec![none.clone()], None::<(f64, Vec<usize>)>);
    for _ in 0..MOST_CLUES {
        let mut open = Vec::new();
        for pick in &beam {
            let before = pick.escapes.count_common(&pick.escapes);
            for single in singles {
                let escapes = pick.escapes.count_common(&single.escapes);
                let score = pick.alike.count_common(&single.alike) / all_alike
                    - PRICE * (pick.cost + single.cost);
                // One more clue can only lower the score.
                if escapes == before || best.as_ref().is_some_and(|(known, _)| *known >= score) {
                } else if escapes > 0.0 {
                    open.push((score - 0.5 * (escapes / all_escapes).sqrt(), pick, single));
                } else if let clues = pick.and(single).clues
                    && is_allowed(&clues)
                {
                    best = Some((score, clues));
                }
            }
        }
        open.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut next: Vec<Pick> = Vec::new();
        for pick in open
            .into_iter()
            .map(|(_, pick, single)| pick.and(single))
            .filter(|pick| is_allowed(&pick.clues))
        {
            if next
                .iter()
                .all(|known| (&known.alike, &known.escapes) != (&pick.alike, &pick.escapes))
            {
                next.push(pick);
            }
            if next.len() == BEAM {
                break;
            }
        }
        beam = next;
    }
    best.map(|(_, clues)| clues)
}

/// Each once, and none before its guards.
pub fn conjuncts<'a>(clues: impl Iterator<Item = &'a Clue>) -> Vec<Formula> {
    let mut found: Vec<Formula> = Vec::new();
    for conjunct in clues.flat_map(|clue| &clue.conjuncts) {
        if !found.contains(conjunct) {
            found.push(conjunct.clone());
        }
    }
    found
}

pub fn find(clues: &[Clue], samples: &mut Samples, oracle: &mut Oracle) -> Option<Condition> {
    let pick = |clues: Vec<usize>, cost: f64, holds: &dyn Fn(&[u128]) -> bool| Pick {
        clues,
        cost,
        alike: Subset::of(&samples.alike, holds),
        escapes: Subset::of(&samples.escapes, holds),
    };
    let mut none = pick(Vec::new(), 0.0, &|_| true);
    let mut singles: Vec<Pick> = clues
        .iter()
        .enumerate()
        .map(|(index, clue)| pick(vec![index], clue.cost, &|input| clue.holds(input)))
        .collect();
    let mut given_up = Vec::new();
    for _ in 0..MOST_ROUNDS {
        let mut chosen = best(&singles, &none, &given_up).filter(|_| oracle.has_time())?;
        chosen.sort_by(|&a, &b| clues[a].cost.total_cmp(&clues[b].cost));
        let conjuncts = conjuncts(chosen.iter().map(|&index| &clues[index]));
        match oracle.find_escape(&conjuncts) {
            Search::Absent(limits) => return Some(Condition { conjuncts, limits }),
            Search::Unknown => given_up.push(chosen),
            Search::Found(found) => {
                none.escapes.0.push(1);
                singles.iter_mut().zip(clues).for_each(|(single, clue)| {
                    single.escapes.0.push(clue.holds(&found.values).into())
                });
                samples.escapes.push(found.values);
            }
        }
    }
    None
}
