//! The fuzzing loop. It counts runs and steps, never time, so a seed and a corpus decide its course.

use std::collections::BTreeMap;

use crate::channel::{Channel, Order};
use crate::corpus::{self, Corpus};
use crate::coverage::{Attention, TRACE};
use crate::draw::Draw;
use crate::heap::ARENA;
use crate::hooks::{Filler, TAPE};
use crate::mutate::Mutator;
use crate::random::Random;
use crate::run::{self, Ending, Runner};
use crate::sequence::invalid_utf8;
use crate::values::Extreme;
use crate::{Options, system};

const RANDOM_SEEDS: usize = 128;
const RUNS_IN_A_TURN: usize = 96;
/// Edges alone lead to most bugs sooner, so distances count only after this many runs.
const RUNS_BEFORE_DISTANCES: u64 = 1 << 16;
/// The steps that any run may take.
const SHORT_RUN: u64 = 1 << 15;
/// A limit on runs is also one on steps, at this many for each.
const STEPS_FOR_A_RUN: u64 = 400;
/// What a run costs apart from its edges, and what one costs that had to be woken up.
const OVERHEAD_STEPS: u64 = 32;
const STUCK_STEPS: u64 = 1 << 22;
/// With inputs of so few bits, the search ends after this many runs for each possible input.
const FEW_BITS: u32 = 14;
const RUNS_FOR_EACH_INPUT: u64 = 256;

#[derive(Default)]
struct Tally {
    runs: u64,
    rejected: u64,
    unfinished: u64,
    steps: u64,
    /// The most bits that an input has had.
    entropy: u32,
}

/// Lets some of the runs that are cut short go on for longer, with up to half of all steps.
struct Patience {
    usual: u64,
    long: u64,
    spent: u64,
}

pub struct Search {
    options: Options,
    channel: Channel,
    runner: Runner,
    corpus: Corpus,
    random: Random,
    tally: Tally,
    patience: Patience,
    /// How often each failure has been seen, unless it is muted.
    failures: BTreeMap<Ending, Option<u64>>,
}

impl Search {
    pub fn new(options: Options, channel: Channel) -> Self {
        let mut random = Random::new(options.seed);
        TAPE.get().prepare(options.sizes, random.word());
        TRACE.get().prepare();
        ARENA.get().prepare(options.memory);
        Self {
            corpus: Corpus::new(TRACE.get().edge_count()),
            runner: Runner::new(options.entry),
            patience: Patience { usual: SHORT_RUN, long: SHORT_RUN * 4, spent: 0 },
            tally: Tally::default(),
            failures: BTreeMap::new(),
            options,
            channel,
            random,
        }
    }

    pub fn run(mut self) -> ! {
        for extreme in Extreme::ALL {
            self.attempt(&[], Filler::Fixed(extreme));
        }
        for draws in corpus::saved(&self.options.corpus) {
            self.attempt(&draws, Filler::Fixed(Extreme::Zero));
        }
        self.corpus.save_to(&self.options.corpus);
        for _ in 0..RANDOM_SEEDS {
            self.attempt(&[], Filler::Random);
        }
        while !self.is_done() {
            self.take_turn();
        }
        self.report_progress();
        self.channel.say("done".to_owned());
        system::_exit(0)
    }

    fn is_done(&self) -> bool {
        let (Tally { runs, steps, entropy, unfinished, .. }, most) =
            (&self.tally, self.options.most_runs);
        let has_seen_all =
            *entropy <= FEW_BITS && *unfinished == 0 && *runs >= RUNS_FOR_EACH_INPUT << entropy;
        has_seen_all || *runs >= most || *steps >= most.saturating_mul(STEPS_FOR_A_RUN)
    }

    fn take_turn(&mut self) {
        let (parent, steps_before) = (self.corpus.begin_turn(), self.tally.steps);
        TRACE.get().attention = Attention::Operands;
        self.execute(self.corpus.draws(parent), self.patience.usual);
        let measures = self.tally.runs >= RUNS_BEFORE_DISTANCES;
        TRACE.get().attention = if measures { Attention::Distances } else { Attention::None };
        let is_text = invalid_utf8(self.corpus.draws(parent)).is_none();
        for _ in 0..RUNS_IN_A_TURN {
            let draws = &mut TAPE.get().given;
            self.corpus.draws(parent).clone_into(draws);
            let other = self.corpus.draws(self.random.below(self.corpus.len()));
            let comparisons = &TRACE.get().comparisons;
            Mutator { draws, other, comparisons, is_text, random: &mut self.random }.mutate();
            self.attempt_given(Filler::Random);
        }
        self.corpus.end_turn(parent, self.tally.steps - steps_before);
    }

    /// Runs exactly this input.
    fn execute(&self, draws: &[Draw], steps: u64) -> Ending {
        draws.clone_into(&mut TAPE.get().given);
        self.runner.run(Filler::Fixed(Extreme::Zero), steps)
    }

    fn attempt(&mut self, draws: &[Draw], filler: Filler) {
        draws.clone_into(&mut TAPE.get().given);
        self.attempt_given(filler);
    }

    fn attempt_given(&mut self, filler: Filler) {
        let mut ending = self.runner.run(filler, self.patience.usual);
        self.tally.runs += 1;
        self.tally.steps += TRACE.get().steps() + OVERHEAD_STEPS;
        let Patience { long, spent, .. } = self.patience;
        let goes_on = ending == Ending::Slow && 2 * spent + long <= self.tally.steps;
        if goes_on {
            ending = self.run_for_longer();
        }
        let taken = &TAPE.get().taken;
        if self.tally.entropy <= FEW_BITS {
            let entropy = taken.iter().map(|draw| draw.shape.entropy()).sum();
            self.tally.entropy = self.tally.entropy.max(entropy);
        }
        // Mutants of an input that fails or takes long mostly do the same.
        if matches!(ending, Ending::Passed | Ending::Rejected) || self.corpus.len() == 0 {
            self.corpus.consider(TRACE.get(), taken);
        }
        match ending {
            Ending::Passed => {}
            Ending::Rejected => self.tally.rejected += 1,
            Ending::Unsupported => self.tally.unfinished += 1,
            Ending::Slow => {
                self.tally.unfinished += 1;
                if goes_on {
                    self.report(ending);
                }
            }
            Ending::Panicked(_) | Ending::Crashed(_) | Ending::Stuck => self.on_failure(ending),
        }
        if run::has_ticked() {
            self.report_progress();
        }
    }

    fn run_for_longer(&mut self) -> Ending {
        let ending = self.execute(&TAPE.get().taken.clone(), self.patience.long);
        let (steps, patience) = (TRACE.get().steps(), &mut self.patience);
        self.tally.steps += steps;
        patience.spent += steps;
        if ending == Ending::Slow {
            patience.long = patience.long.saturating_mul(2);
        } else if self.tally.unfinished * 10 >= self.tally.runs * 9 {
            // The harness is a long one, whatever its input.
            patience.usual = patience.usual.max(steps * 2);
        }
        ending
    }

    /// A failure that no native run confirms is offered again, at ever longer intervals.
    fn on_failure(&mut self, ending: Ending) {
        if ending == Ending::Stuck {
            self.tally.steps += STUCK_STEPS;
        }
        if let Some(count) = self.failures.entry(ending).or_insert(Some(0)) {
            *count += 1;
            if *count <= 4 || count.is_power_of_two() {
                self.report(ending);
            }
        }
    }

    /// Tells the command of the latest run, and takes its orders.
    fn report(&mut self, ending: Ending) {
        let steps = match ending {
            Ending::Stuck => TRACE.get().steps().max(SHORT_RUN),
            _ => TRACE.get().steps() * 2 + SHORT_RUN,
        };
        let attention = std::mem::replace(&mut TRACE.get().attention, Attention::None);
        self.report_progress();
        self.channel.describe(ending, &TAPE.get().taken);
        loop {
            match self.channel.order() {
                Order::Try(draws) => {
                    let ending = self.execute(&draws, steps);
                    self.channel.describe(ending, &TAPE.get().taken);
                    continue;
                }
                Order::Mute => _ = self.failures.insert(ending, None),
                Order::Resume => {}
            }
            break TRACE.get().attention = attention;
        }
    }

    fn report_progress(&mut self) {
        let (Tally { runs, rejected, unfinished, .. }, edges) =
            (&self.tally, self.corpus.edges_taken);
        self.channel.say(format!("progress {runs} {rejected} {unfinished} {edges}"));
    }
}
