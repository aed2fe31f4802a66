//! No one way of merging suits all code. Eager merging wins where pointers are chosen, none at all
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
const HEAD_START: Duration = Duration::from_millis(80);
/// Until the leader is stuck, the SMT solvers' time counts this much less for it, since a hard
/// question is often hard for all.
const SMT_DISCOUNT: u32 = 4;

/// Shares of the time. A pass without merging that will finish is the surest way to a verdict, and
/// one that will not is the least useful.
const WEIGHT_ON_COURSE: f64 = 4.0;
const WEIGHT_OFF_COURSE: f64 = 0.2;
const WEIGHT_OF_LEADER: f64 = 2.0;
const WEIGHT_OF_RIVAL: f64 = 0.75;

struct Contender {
    pass: Exploration,
    /// It has won the latest pass, or is expected to win the first.
    leads: bool,
    spent: Duration,
    /// What it had spent and done at two points, of which the first lies at least halfway back.
    milestones: [(Duration, f64); 2],
    /// Its time, divided by its weight. The least goes next.
    charge: Duration,
}

impl Contender {
    /// Without merging, its recent pace through the tree of paths says whether it can hope to finish.
    fn weight(&self, time_left: Duration) -> f64 {
        let (then, done_then) = self.milestones[0];
        let pace = (self.pass.done - done_then) / (self.spent - then).as_secs_f64();
        match self.pass.rules.merging {
            Merging::Never if 1.0 - self.pass.done < pace * time_left.as_secs_f64() => {
                WEIGHT_ON_COURSE
            }
            Merging::Never => WEIGHT_OFF_COURSE,
            _ if self.leads => WEIGHT_OF_LEADER,
            _ => WEIGHT_OF_RIVAL,
        }
    }

    fn account(&mut self, spent: Duration) {
        self.spent += spent;
        if self.spent >= 2 * self.milestones[1].0 {
            self.milestones = [self.milestones[1], (self.spent, self.pass.done)];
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
                pass: Exploration::new(self.first_world(), Rules { unwind, merging }),
                leads: merging == leader,
                spent: Duration::ZERO,
                milestones: Default::default(),
                charge: if merging == leader { Duration::ZERO } else { HEAD_START / 2 },
            };
            let winner = self.compete(kinds.iter().map(enter).collect())?;
            let report = &mut self.findings.report;
            // A bound within which no input ends says little.
            if winner.is_decided() && report.gaps.is_empty() && report.passing.is_some() {
                report.deepest_bound = Some(unwind);
            }
            if winner.cut.is_none() || unwind == cap {
                return Ok(winner);
            }
            (unwind, leader) = (self.deeper(unwind), winner.rules.merging);

            self.observer.deepening(unwind);
        }
    }

    fn deeper(&self, unwind: u32) -> u32 {
        unwind.saturating_mul(BOUND_GROWTH).min(self.request.unwind)
    }

    fn compete(&mut self, mut field: Vec<Contender>) -> Result<Exploration, Stop> {
        loop {
            let next =
                (0..field.len()).min_by_key(|&at| (!field[at].pass.is_decided(), field[at].charge));
            let next = next.expect("a contest has a contender");
            let (contender, start, smt_before) =
                (&mut field[next], Instant::now(), self.executor.solver.work.smt);
            match contender.pass.take_turn(self, TURN) {
                Ok(false) => {}
                // Without merging, every round that forks counts. So its cuts say nothing of the others.
                Ok(true)
                    if contender.pass.cut.is_some()
                        && contender.pass.rules.merging == Merging::Never
                        && !contender.leads =>
                {
                    let Rules { unwind, merging } = contender.pass.rules;
                    if unwind == self.request.unwind {
                        field.swap_remove(next);
                        continue;
                    }
                    contender.pass = Exploration::new(
                        self.first_world(),
                        Rules { unwind: self.deeper(unwind), merging },
                    );
                    (contender.spent, contender.milestones) = Default::default();
                }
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
            let (spent, smt) = (start.elapsed(), self.executor.solver.work.smt - smt_before);
            let counted = if contender.leads && !contender.pass.is_stuck {
                spent - smt + smt / SMT_DISCOUNT
            } else {
                spent
            };
            contender.account(spent);

            contender.charge += counted
                .div_f64(contender.weight(self.limits.deadline.saturating_duration_since(start)));
        }
    }
}
