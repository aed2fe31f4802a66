//! Puts each mutant before the obligations that reach it, the cheapest way first.

use std::time::Duration;

use refute_engine::Draw;
use refute_harnessgen::Switch;
use refute_witnesses::{Ending, Kind, Probe, Symptom};

use super::judges::{Judge, hurried};
use super::memory::Memory;
use super::result::{Fate, NO_JUDGE};
use crate::check::{Decider, NAMING_TIME, Outcome, Pool, Verdict};
use crate::console::{self, Progress};
use crate::obligation::Obligation;

/// Most mutants fail on simple inputs, and their inputs then kill others before any long proof.
const GLANCE: Duration = Duration::from_millis(400);
/// A proof gets this many times as long as on the real code, and at least this part of the limit.
const SLOWDOWN: u32 = 4;
const PARTS_OF_LIMIT: u32 = 6;

#[derive(Clone, Copy, PartialEq)]
enum Round {
    Glance,
    Proof,
}

impl Round {
    fn time(self, judge: &Judge) -> Duration {
        let share = judge.obligation.package.settings.timeout() / PARTS_OF_LIMIT;
        match self {
            Self::Glance => GLANCE,
            Self::Proof => share.max(judge.outcome.time * SLOWDOWN).max(GLANCE),
        }
    }
}

/// What is known of one mutant. Judges are known by their places in the list.
#[derive(Clone)]
struct Case {
    number: u32,
    killer: Option<usize>,
    /// Those that have yet to accept it, with why if they have been asked.
    open: Vec<(usize, Option<String>)>,
    is_bounded: bool,
}

/// The fate of each of these mutants.
pub fn hold(pool: Pool, judges: &[Judge], numbers: &[u32]) -> Vec<Fate> {
    let case = |&number: &u32| {
        let sits =
            |index: &usize| judges[*index].holds() && judges[*index].reaches.contains(&number);
        let open = (0..judges.len()).filter(sits).map(|index| (index, None)).collect();
        Case { number, killer: None, open, is_bounded: false }
    };
    let mut cases: Vec<Case> = numbers.iter().map(case).collect();
    let court = Court { judges, memory: Memory::default() };
    for round in [Round::Glance, Round::Proof] {
        let mut open: Vec<_> = cases.iter_mut().collect();
        open.retain(|case| case.killer.is_none() && !case.open.is_empty());
        if !open.is_empty() {
            court.sit(pool, round, open);
        }
    }
    cases.iter().map(|case| court.fate(case)).collect()
}

struct Court<'a> {
    judges: &'a [Judge<'a>],
    memory: Memory,
}

impl Court<'_> {
    fn sit(&self, pool: Pool, round: Round, cases: Vec<&mut Case>) {
        let manner = if round == Round::Glance { "briefly" } else { "at length" };
        let plural = if cases.len() == 1 { "" } else { "s" };
        console::status("Trying", &format!("{} mutant{plural} {manner}", cases.len()));
        let packages: Vec<_> = (self.judges.iter())
            .map(|judge| hurried(judge.obligation.package, round.time(judge)))
            .collect();
        let variant = |number: u32, index: usize| {
            let mutated = self.judges[index].obligation.with([Switch::Variant(number)]);
            // The id names the fuzzer's corpus, and that of the real code should stay as it is.
            let id = format!("{} with mutants", mutated.id);
            (index, Obligation { id, package: &packages[index], ..mutated })
        };
        let docket: Vec<(Case, Vec<_>)> = (cases.iter())
            .map(|case| {
                let variants = case.open.iter().map(|&(index, _)| variant(case.number, index));
                (Case::clone(case), variants.collect())
            })
            .collect();
        let progress = Progress::new(docket.len());
        let heard = pool.map(&docket, |decider, (case, variants)| {
            let job = case.number as usize;
            let announce = |variant: &Obligation| progress.running(job, variant.name.clone());
            let case = self.hear(decider, round, case.clone(), variants, &announce);
            progress.finished(job, None);
            case
        });
        cases.into_iter().zip(heard).for_each(|(case, heard)| *case = heard);
    }

    fn hear<'a>(
        &self,
        decider: &mut Decider<'a, '_>,
        round: Round,
        mut case: Case,
        variants: &'a [(usize, Obligation<'a>)],
        announce: &dyn Fn(&Obligation),
    ) -> Case {
        let likeliest = self.memory.killer_of_neighbour(case.number);
        let mut variants = Vec::from_iter(variants);
        variants.sort_by_key(|(index, _)| {
            (Some(*index) != likeliest, self.judges[*index].outcome.time)
        });

        for (index, variant) in &variants {
            if let Some(input) = self.known_killer(decider, *index, variant) {
                self.memory.note(case.number, *index, Some(input));
                return Case { killer: Some(*index), ..case };
            }
        }
        case.open.clear();
        for &(index, ref variant) in variants {
            announce(variant);
            let outcome = decider.decide(variant, &|_| ());
            let witness = outcome.findings.first().map(|finding| &finding.witness);
            let doubt = match outcome.verdict {
                Verdict::Refuted
                    if witness.is_some_and(|it| self.fails_anyway(decider, index, &it.draws)) =>
                {
                    Some("it fails on the real code too, beyond its bounds".to_owned())
                }
                Verdict::Refuted | Verdict::Vacuous => {
                    let repeatable =
                        witness.filter(|it| matches!(it.kind, Kind::Panic | Kind::Contract));
                    self.memory.note(case.number, index, repeatable.map(|it| it.draws.clone()));
                    return Case { killer: Some(index), ..case };
                }
                _ => doubt(round, &outcome),
            };
            match doubt {
                Some(doubt) => case.open.push((index, Some(doubt))),
                None => case.is_bounded |= outcome.verdict == Verdict::Bounded,
            }
        }
        case
    }

    /// An input that killed an earlier mutant, if it makes this one panic in a native run.
    fn known_killer(
        &self,
        decider: &mut Decider,
        index: usize,
        variant: &Obligation,
    ) -> Option<Vec<Draw>> {
        let inputs = self.memory.inputs(index);
        if inputs.is_empty() || variant.harness.should_panic {
            return None;
        }
        let memory = variant.package.settings.memory().as_u64();
        let mut probe =
            Probe::start(variant.replay_command().ok()?, &variant.harness.entry(), memory).ok()?;
        let mut attempts = inputs.iter().map_while(|input| probe.attempt(input));
        let failing = attempts.find(|attempt| attempt.symptom != Symptom::Harmless)?;
        let Symptom::Panic(_) = failing.symptom else { return None };
        let replay = decider.replayer.run(variant, &failing.draws, NAMING_TIME).ok()?;
        (replay.run.ending == Ending::Panicked
            && !self.fails_anyway(decider, index, &failing.draws))
        .then_some(failing.draws)
    }

    /// The fuzzer goes beyond the bounds within which the real code is known to be right.
    fn fails_anyway(&self, decider: &mut Decider, index: usize, input: &[Draw]) -> bool {
        let Judge { obligation, outcome, .. } = &self.judges[index];
        outcome.verdict == Verdict::Bounded
            && !obligation.harness.should_panic
            && (decider.replayer.run(obligation, input, NAMING_TIME)).is_ok_and(|replay| {
                replay.failure().is_some() || replay.run.ending == Ending::TimedOut
            })
    }

    fn fate(&self, case: &Case) -> Fate {
        let reaching = || self.judges.iter().filter(|judge| judge.reaches.contains(&case.number));
        let doubts = case.open.iter().map(|(index, doubt)| (&self.judges[*index], doubt));
        let barred = reaching().filter(|judge| judge.is_barred());
        let mut doubts = doubts.chain(barred.map(|judge| (judge, &judge.outcome.reason)));
        if let Some(killer) = case.killer {
            Fate::Killed { killed_by: self.judges[killer].obligation.id.clone() }
        } else if let Some((judge, doubt)) = doubts.next() {
            let doubt = doubt.as_deref().unwrap_or_default();
            Fate::Undecided { reason: format!("{}: {doubt}", judge.obligation.name) }
        } else if reaching().any(Judge::holds) {
            Fate::Survived { bounded: case.is_bounded, unreached: false }
        } else {
            Fate::Undecided { reason: NO_JUDGE.to_owned() }
        }
    }
}

/// Why an outcome that is no failure does not accept the mutant, if it does not.
fn doubt(round: Round, outcome: &Outcome) -> Option<String> {
    // What lies beyond the bounds is left to the fuzzer, which must have had its time.
    let was_cut_short =
        outcome.verdict == Verdict::Bounded && round == Round::Glance && outcome.time >= GLANCE;
    (!outcome.verdict.holds() || was_cut_short).then(|| outcome.reason.clone().unwrap_or_default())
}
