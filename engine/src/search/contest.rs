//! No one way of merging suits all code. Eager merging wins on bit tricks and parsers, none at all
//! where constants steer arithmetic, and the careful kind on most else. So each makes a pass of its
//! own, in turns, and the first to finish decides for all.

use std::time::{Duration, Instant};

use super::Search;
use super::exploration::Exploration;
use super::findings::Stop;
use super::world::Rules;
use crate::strategy::Merging;

const FIRST_BOUND: u32 = 4;
const BOUND_GROWTH: u32 = 4;
const TURN: Duration = Duration::from_millis(40);
/// Most passes are over by then.
const HEAD_START: Duration = Duration::from_millis(300);
/// Z3's time counts this much less for the leader, since a hard question is hard for all.
const Z3_DISCOUNT: u32 = 4;

struct Contender {
    pass: Exploration,
    /// It has won the latest pass, or is expected to win the first.
    leads: bool,
    spent: Duration,
    /// Its time, divided by its weight. The least goes next.
    charge: Duration,
}

impl Contender {
    fn weight(&self, time_left: Duration) -> f64 {
        match self.pass.rules.merging {
            // Its progress through the tree of paths says whether it can hope to finish.
            Merging::Never
                if self.spent.as_secs_f64() * (1.0 - self.pass.done)
                    < time_left.as_secs_f64() * self.pass.done =>
            {
                2.0
            }
            Merging::Never => 0.15,
            _ if self.leads => 2.0,
            _ => 1.0,
        }
    }
}

impl Search<'_> {
    /// Deepens the loop bound until no input is cut off, and gives the pass that got there.
    pub(super) fn hold_contest(&mut self) -> Result<Exploration, Stop> {
        let (cap, is_concrete) = (self.request.unwind, self.request.draws.is_some());
        let kinds = match self.request.strategy.merging {
            Some(only) => vec![only],
            None if is_concrete => vec![Merging::Careful],
            None => vec![Merging::Careful, Merging::Eager, Merging::Never],
        };
        let (mut unwind, mut leader) =
            (if is_concrete { cap } else { FIRST_BOUND.min(cap) }, kinds[0]);
        loop {
            let enter = |&merging: &Merging| Contender {
                pass: Exploration::new(self.entry.clone(), Rules { unwind, merging }),
                leads: merging == leader,
                spent: Duration::ZERO,
                charge: if merging == leader { Duration::ZERO } else { HEAD_START / 2 },
            };
            let winner = self.race(kinds.iter().map(enter).collect())?;
            if winner.is_decided() && self.findings.report.gaps.is_empty() {
                self.findings.report.deepest_bound = Some(unwind);
            }
            if winner.cut.is_none() || unwind == cap {
                return Ok(winner);
            }
            (unwind, leader) = (unwind.saturating_mul(BOUND_GROWTH).min(cap), winner.rules.merging);
            self.observer.deepening(unwind);
        }
    }

    fn race(&mut self, mut field: Vec<Contender>) -> Result<Exploration, Stop> {
        loop {
            let next =
                (0..field.len()).min_by_key(|&at| (!field[at].pass.is_decided(), field[at].charge));
            let next = next.expect("a contest has a contender");
            let (contender, start, z3_before) =
                (&mut field[next], Instant::now(), self.executor.solver.work.z3);
            match contender.pass.take_turn(self, TURN) {
                Ok(false) => {}
                Ok(true) => return Ok(field.swap_remove(next).pass),
                // A cover that is hard to decide does not weaken the verdict.
                Err(Stop::Exhausted(_)) if contender.pass.is_decided() => {
                    return Ok(field.swap_remove(next).pass);
                }
                Err(stop) => {
                    let leader = field
                        .iter()
                        .find(|each| each.leads)
                        .filter(|_| matches!(stop, Stop::Exhausted(_)));
                    self.findings.report.busy_at =
                        leader.map(|each| each.pass.busy_at()).unwrap_or_default();
                    return Err(stop);
                }
            }
            let (spent, z3) = (start.elapsed(), self.executor.solver.work.z3 - z3_before);
            let counted = if contender.leads { spent - z3 + z3 / Z3_DISCOUNT } else { spent };
            contender.spent += spent;
            contender.charge += counted
                .div_f64(contender.weight(self.limits.deadline.saturating_duration_since(start)));
        }
    }
}
