//! Puts each mutant before the obligations that reach it, the cheapest way first.

use refute_engine::Draw;
use refute_harnessgen::Switch;
use refute_witnesses::{Ending, Kind, Probe, Symptom};

use super::judges::Judge;
use super::memory::Memory;
use super::result::{Fate, NO_JUDGE, without_columns};
use super::rounds::Round;
use super::text::mutants;
use crate::check::{Decider, NAMING_TIME, Outcome, Pool, Verdict};
use crate::console::{self, Progress};
use crate::obligation::Obligation;

/// What one obligation has said of a mutant so far.
#[derive(Clone, PartialEq)]
enum Opinion {
    Unasked,
    Rejects,
    Proved,
    /// It is not final until the fuzzer has looked beyond the bounds.
    Bounded {
        is_final: bool,
    },
    Doubts(String),
}

/// What is known of one mutant.
#[derive(Clone)]
struct Case {
    number: u32,
    /// Of the judges that reach it, by their places in the list.
    opinions: Vec<(usize, Opinion)>,
}

impl Case {
    fn killer(&self) -> Option<usize> {
        self.opinions.iter().find(|(_, said)| *said == Opinion::Rejects).map(|&(judge, _)| judge)
    }

    /// The judges that are still to be asked.
    fn open(&self) -> impl Iterator<Item = usize> {
        let is_dead = self.killer().is_some();
        let is_final =
            |said: &Opinion| matches!(said, Opinion::Proved | Opinion::Bounded { is_final: true });
        self.opinions
            .iter()
            .filter(move |(_, said)| !is_dead && !is_final(said))
            .map(|&(judge, _)| judge)
    }

    fn opinion(&mut self, judge: usize) -> &mut Opinion {
        let found = self.opinions.iter_mut().find(|(each, _)| *each == judge);
        &mut found.expect("only the judges of a case are asked").1
    }
}

/// The fate of each of these mutants.
pub fn hold(pool: Pool, judges: &[Judge], numbers: &[u32]) -> Vec<Fate> {
    let case = |&number: &u32| {
        let sits =
            |&index: &usize| judges[index].holds() && judges[index].reaches.contains(&number);
        let opinions = (0..judges.len()).filter(sits).map(|index| (index, Opinion::Unasked));
        Case { number, opinions: opinions.collect() }
    };
    settle(pool, judges, numbers.iter().map(case).collect())
}

/// The fate of each mutant before one judge alone, which is known by its place in the list.
pub fn hold_apart(pool: Pool, judges: &[Judge], pairs: &[(usize, u32)]) -> Vec<Fate> {
    let case = |&(judge, number): &(usize, u32)| {
        let opinion = judges[judge].holds().then_some((judge, Opinion::Unasked));
        Case { number, opinions: Vec::from_iter(opinion) }
    };
    settle(pool, judges, pairs.iter().map(case).collect())
}

fn settle(pool: Pool, judges: &[Judge], mut cases: Vec<Case>) -> Vec<Fate> {
    let court = Court { judges, memory: Memory::default() };
    Round::ALL.into_iter().for_each(|round| court.sit(pool, round, &mut cases));
    cases.iter().map(|case| court.fate(case)).collect()
}

struct Court<'a> {
    judges: &'a [Judge<'a>],
    memory: Memory,
}

impl Court<'_> {
    fn sit(&self, pool: Pool, round: Round, cases: &mut [Case]) {
        let packages: Vec<_> = self.judges.iter().map(|judge| round.package(judge)).collect();
        let variant = |number: u32, index: usize| {
            let mutated = self.judges[index].obligation.with([Switch::Variant(number)]);
            // The id names the fuzzer's corpus, and that of the real code should stay as it is.
            let id = format!("{} with mutants", mutated.id);
            (index, Obligation { id, package: &packages[index], ..mutated })
        };
        let variants = |(at, case): (usize, &Case)| {
            let asked = case.open().filter(|&index| round.is_for(&self.judges[index]));
            let variants: Vec<_> = asked.map(|index| variant(case.number, index)).collect();
            (!variants.is_empty()).then_some((at, variants))
        };
        let docket: Vec<_> = cases.iter().enumerate().filter_map(variants).collect();
        if docket.is_empty() {
            return;
        }
        console::status(round.verb(), &mutants(docket.len()));
        let progress = Progress::new(docket.len());
        let heard = pool.map(&docket, |decider, (at, variants)| {
            let mut case = cases[*at].clone();
            let announce = |variant: &Obligation| progress.running(*at, variant.name.clone());
            self.hear(decider, round, &mut case, variants, &announce);
            progress.finished(*at, None);
            (*at, case)
        });
        heard.into_iter().for_each(|(at, case)| cases[at] = case);
    }

    fn hear<'a>(
        &self,
        decider: &mut Decider<'a, '_>,
        round: Round,
        case: &mut Case,
        variants: &'a [(usize, Obligation<'a>)],
        announce: &dyn Fn(&Obligation),
    ) {
        let likeliest = self.memory.killer_of_neighbour(case.number);
        let mut variants = Vec::from_iter(variants);
        variants.sort_by_key(|(index, _)| {
            (Some(*index) != likeliest, self.judges[*index].outcome.time)
        });

        for (index, variant) in &variants {
            if let Some(input) = self.known_killer(decider, *index, variant) {
                *case.opinion(*index) = Opinion::Rejects;
                return self.memory.note(case.number, *index, Some(input));
            }
        }
        for &(index, ref variant) in variants {
            announce(variant);
            let outcome = decider.decide(variant, &|_| ());
            let said =
                self.opinion(decider, round, (index, variant), &outcome, case.opinion(index));
            *case.opinion(index) = said;
            if case.killer().is_some() {
                let witness = outcome.findings.into_iter().next().map(|finding| finding.witness);
                let panic = witness.filter(|it| matches!(it.kind, Kind::Panic | Kind::Contract));
                return self.memory.note(case.number, index, panic.map(|it| it.draws));
            }
        }
    }

    fn opinion(
        &self,
        decider: &mut Decider,
        round: Round,
        (index, variant): (usize, &Obligation),
        outcome: &Outcome,
        earlier: &Opinion,
    ) -> Opinion {
        if let Some(witness) = outcome.findings.first().map(|finding| &finding.witness) {
            // The fuzzer alone takes a run that is merely long for a hang.
            return if witness.kind == Kind::Hang && round == Round::Search {
                Opinion::Doubts(format!("on some input {}", witness.message))
            } else if self.fails_anyway(decider, index, &witness.draws) {
                Opinion::Doubts("it fails on the real code too, beyond its bounds".to_owned())
            } else {
                Opinion::Rejects
            };
        }
        let is_symbolic = !Round::Search.is_for(&self.judges[index]);
        let had_time = round == Round::Glance && outcome.time < variant.package.settings.timeout();
        match (outcome.verdict, round) {
            (_, Round::Search) => earlier.clone(),
            (Verdict::Vacuous, _) => Opinion::Rejects,
            (Verdict::Proved, _) => Opinion::Proved,
            (Verdict::Bounded, _) => Opinion::Bounded { is_final: is_symbolic || had_time },
            _ => Opinion::Doubts(without_columns(outcome.reason.as_deref().unwrap_or_default())),
        }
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
        let (binary, memory) = (variant.replay_command().ok()?, variant.package.settings.memory());
        let mut probe = Probe::start(binary, &variant.harness.entry(), memory.as_u64()).ok()?;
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
        let doubts = case.opinions.iter().filter_map(|(index, said)| match said {
            Opinion::Doubts(why) => Some((&self.judges[*index], why)),
            _ => None,
        });
        let barred = (self.judges.iter())
            .filter(|judge| judge.is_barred() && judge.reaches.contains(&case.number))
            .filter_map(|judge| Some((judge, judge.outcome.reason.as_ref()?)));
        if let Some(killer) = case.killer() {
            Fate::Killed { killed_by: self.judges[killer].obligation.id.clone() }
        } else if let Some((judge, why)) = doubts.chain(barred).next() {
            Fate::Undecided { reason: format!("{}: {why}", judge.obligation.name) }
        } else if case.opinions.is_empty() {
            Fate::Undecided { reason: NO_JUDGE.to_owned() }
        } else {
            let bounded = case.opinions.iter().any(|(_, said)| *said != Opinion::Proved);
            Fate::Survived { bounded, unreached: false }
        }
    }
}
