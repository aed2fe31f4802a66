//! Looks for a failure one input at a time, while the exhaustive search is busy.
//!
//! A run follows its example to the end, and leaves behind each side that it did not take. The next
//! run starts from a side at the place that runs have visited least. Nothing is ever concluded from
//! a hunt that finds nothing.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::Search;
use super::findings::{Reach, Stop};
use super::world::{Offspring, Place, Rules, World};
use crate::exec::Occurrence;
use crate::solver::Answer;
use crate::strategy::Merging;
use crate::term::Model;

/// Bounds the memory that sides not yet taken hold.
const MOST_LEADS: usize = 20_000;
const MOST_LEADS_AT_A_PLACE: usize = 12;
/// A run that takes longer than this is probably stuck in a loop.
const LONGEST_RUN: u32 = 2_000_000;
/// A hunt that gets nowhere new for this long is given less time.
const STALE_AFTER: Duration = Duration::from_millis(500);
/// So is one that has had this long, by when most bugs have shown.
const EARLY_DAYS: Duration = Duration::from_secs(2);
const BLOCKS_PER_GLANCE_AT_CLOCK: u32 = 16;
const PATIENCE: Duration = Duration::from_millis(200);

#[derive(Default)]
struct Spot {
    /// Runs that came here, and leads from here that were tried.
    effort: u32,
    leads: Vec<World>,
}

pub struct Hunt {
    rules: Rules,
    running: Vec<World>,
    steps: u32,
    spots: FxHashMap<Place, Spot>,
    /// The places that have leads, by effort.
    queue: BTreeSet<(u32, Place)>,
    leads: usize,
    /// Inputs that were the first to get somewhere.
    pioneers: Vec<Model>,
    /// Failures that the quick solvers could not decide, by how often their place has been tried.
    suspects: FxHashMap<Vec<crate::ir::Origin>, (u32, Option<Reach>)>,
    solving: Duration,
    spent: Duration,
    /// What had been spent when a run last got somewhere new.
    last_discovery: Duration,
    random: fastrand::Rng,
}

impl Hunt {
    pub fn new(first: World, unwind: u32, seed: u64) -> Self {
        Self {
            rules: Rules { unwind, merging: Merging::Never },
            running: vec![first],
            steps: 0,
            spots: FxHashMap::default(),
            queue: BTreeSet::new(),
            leads: 0,
            pioneers: Vec::new(),
            suspects: FxHashMap::default(),
            solving: Duration::ZERO,
            spent: Duration::ZERO,
            last_discovery: Duration::ZERO,
            random: fastrand::Rng::with_seed(seed),
        }
    }

    /// How long to hunt, after the exhaustive search has had this long.
    pub fn share_of(&self, time: Duration) -> Duration {
        let is_stale = self.spent - self.last_discovery > STALE_AFTER.max(self.last_discovery / 2);
        time / match () {
            _ if is_stale => 10,
            _ if self.spent > EARLY_DAYS => 4,
            _ => 2,
        }
    }

    pub fn advance(&mut self, search: &mut Search<'_>, time: Duration) -> Result<(), Stop> {
        let start = Instant::now();
        search.executor.follows_example = true;
        let (mut outcome, pioneers) = (Ok(true), self.pioneers.len());
        while matches!(outcome, Ok(true))
            && let spent = start.elapsed()
            && spent < time
        {
            outcome = self.step(search, self.spent + spent);
            // The clock costs as much as a block.
            while matches!(outcome, Ok(true))
                && !self.steps.is_multiple_of(BLOCKS_PER_GLANCE_AT_CLOCK)
            {
                outcome = self.step(search, self.spent + spent);
            }
        }
        search.executor.follows_example = false;
        self.spent += start.elapsed();
        if self.pioneers.len() > pioneers {
            self.last_discovery = self.spent;
        }
        outcome.map(drop)
    }

    /// False if there is nothing left to try.
    fn step(&mut self, search: &mut Search<'_>, spent: Duration) -> Result<bool, Stop> {
        let Some(world) = self.running.last_mut().filter(|_| self.steps < LONGEST_RUN) else {
            self.running.clear();
            self.steps = 0;
            if (self.solving < spent / 4 || self.queue.is_empty())
                && self.question_suspect(search)?
            {
                return Ok(true);
            }
            return Ok(self.take_lead(search));
        };
        self.steps += 1;
        let mut offspring = Offspring::default();
        let is_alive = world.step(&mut search.executor, self.rules, &mut offspring);
        let reaches: Vec<Reach> =
            search.executor.events.drain(..).map(|event| Reach::new(event, world)).collect();
        if is_alive && self.steps.is_multiple_of(BLOCKS_PER_GLANCE_AT_CLOCK) {
            search.sample(Instant::now(), |origin| world.whereabouts(origin));
        }
        if !offspring.postponed.is_empty()
            && let Some((place, example)) =
                world.lone_state().map(|(place, state)| (place, state.example.model.clone()))
            && self.visit(place) == 0
            && self.pioneers.last().is_none_or(|last| !last.is_same(&example))
        {
            self.pioneers.push(example);
        }
        if !is_alive {
            self.running.pop();
        }
        self.running.append(&mut offspring.doomed);
        offspring.postponed.into_iter().for_each(|lead| self.keep(lead));
        for reach in reaches {
            let is_quarry = match reach.event.occurrence {
                Occurrence::Failure(..) => true,
                Occurrence::End => search.findings.quest.is_some(),
                _ => false,
            };
            if !is_quarry || !search.findings.wants(&reach) {
            } else if reach.event.example.takes_path {
                search.record(reach)?;
            } else {
                let place = reach.place.stack.clone();
                self.suspects.entry(place).or_default().1 = Some(reach);
            }
        }
        Ok(true)
    }

    /// Counts some effort at a place, and gives what it was before.
    fn visit(&mut self, place: Place) -> u32 {
        let spot = self.spots.entry(place).or_default();
        self.queue.remove(&(spot.effort, place));
        spot.effort += 1;
        if !spot.leads.is_empty() {
            self.queue.insert((spot.effort, place));
        }
        spot.effort - 1
    }

    fn keep(&mut self, mut lead: World) {
        let Some((place, _)) = lead.lone_state() else { return };
        let spot = self.spots.entry(place).or_default();
        if spot.leads.len() < MOST_LEADS_AT_A_PLACE && self.leads < MOST_LEADS {
            spot.leads.push(lead);
            self.leads += 1;
            self.queue.insert((spot.effort, place));
        } else if !spot.leads.is_empty() {
            let replaced = self.random.usize(..spot.leads.len());
            spot.leads[replaced] = lead;
        }
    }

    fn take_lead(&mut self, search: &mut Search<'_>) -> bool {
        let Some(&(_, place)) = self.queue.first() else { return false };
        let leads = &mut self.spots.get_mut(&place).expect("a queued place has leads").leads;
        let mut lead = leads.swap_remove(self.random.usize(..leads.len()));
        self.leads -= 1;
        let is_new = self.visit(place) == 0;
        let (_, state) = lead.lone_state().expect("a lead has a state");
        // Starting from an input that got far keeps what it had right beyond this point.
        let mut hint = state.example.model.clone();
        if !self.pioneers.is_empty() && self.random.bool() {
            let age = self.random.usize(..self.pioneers.len()) >> self.random.u32(..8);
            hint = self.pioneers[self.pioneers.len() - 1 - age].clone();
        }

        if let Answer::Satisfiable(model) =
            search.executor.solver.repair(&state.path.conditions(), &hint)
        {
            self.pioneers.extend(is_new.then(|| model.clone()));
            (state.example.model, state.example.takes_path) = (model, true);
            self.running.push(lead);
        }
        true
    }

    /// False if there is none.
    fn question_suspect(&mut self, search: &mut Search<'_>) -> Result<bool, Stop> {
        let waiting = self.suspects.values_mut().filter(|(_, reach)| reach.is_some());
        let Some((tries, suspect)) = waiting.min_by_key(|(tries, _)| *tries) else {
            return Ok(false);
        };
        *tries += 1;
        let (mut reach, start) =
            (suspect.take().expect("only waiting suspects are chosen"), Instant::now());
        let (conditions, example) = (reach.event.path.conditions(), &mut reach.event.example);
        let answer = search.executor.solver.decide(&conditions, &example.model, PATIENCE);
        self.solving += start.elapsed();
        if let Ok(Answer::Satisfiable(model)) = answer {
            (example.model, example.takes_path) = (model, true);
            if search.findings.wants(&reach) {
                search.record(reach)?;
            }
        }
        Ok(true)
    }
}
