//! One pass over every input, up to a loop bound.

use std::time::{Duration, Instant};

use super::Search;
use super::findings::{Reach, Stop, frames};
use super::world::{Offspring, Rules, World};
use crate::exec::Occurrence;
use crate::solver::Answer;
use crate::{Bound, Frame, Gap};

const BLOCKS_PER_POLL: u32 = 4;
const MEMORY_POLL: Duration = Duration::from_millis(100);

/// How long states run before open events get a first look.
const SLICE: Duration = Duration::from_millis(1500);
const FIRST_PATIENCE: Duration = Duration::from_millis(1000);
const PATIENCE_GROWTH: u32 = 2;

pub struct Exploration {
    pub rules: Rules,
    worlds: Vec<World>,
    /// Events that no input is yet known to reach.
    pub open: Vec<Reach>,
    /// Where the loop bound first stopped an input.
    pub cut: Option<Bound>,
    /// The shares of the worlds that have ended.
    pub done: f64,
    /// In its latest turn, more patience settled nothing.
    pub is_stuck: bool,
    /// For how long states have run since open events were last looked at.
    since_glance: Duration,
    /// What each open event is given, once no state is left.
    patience: Duration,
}

impl Exploration {
    pub fn new(first: World, rules: Rules) -> Self {
        Self {
            rules,
            worlds: vec![first],
            open: Vec::new(),
            cut: None,
            done: 0.0,
            is_stuck: false,
            since_glance: Duration::ZERO,
            patience: FIRST_PATIENCE,
        }
    }

    /// Works for about this long, or until a solver's patience is over. True if the pass has ended.
    pub fn take_turn(&mut self, search: &mut Search<'_>, time: Duration) -> Result<bool, Stop> {
        let until = Instant::now() + time;
        if !self.advance(search, until)? {
            self.since_glance += time;
            if self.since_glance >= SLICE {
                self.since_glance = Duration::ZERO;
                self.settle(search, FIRST_PATIENCE / 4, Instant::now() + SLICE / 3)?;
            }
            return Ok(false);
        }
        // A deeper pass will ask about the other events again.
        let cap = search.request.unwind;
        let is_superseded = |pass: &Self| pass.cut.is_some() && pass.rules.unwind < cap;
        let (patience, time) = if is_superseded(self) {
            (FIRST_PATIENCE / 2, SLICE / 3)
        } else {
            (self.patience, time)
        };
        let open_before = self.open.len();
        self.settle(search, patience, Instant::now() + time)?;
        self.is_stuck = patience > FIRST_PATIENCE && self.open.len() == open_before;
        search.limits.check([])?;
        self.prune(search);
        if self.open.iter().all(|reach| reach.patience >= self.patience) {
            self.patience *= PATIENCE_GROWTH;
        }
        Ok(is_superseded(self) || self.open.iter().all(|reach| reach.trouble.is_some()))
    }

    /// Whether all that is left to learn is which covers are met.
    pub fn is_decided(&self) -> bool {
        self.worlds.is_empty()
            && self.open.iter().all(|reach| matches!(reach.event.occurrence, Occurrence::Cover(_)))
    }

    /// Runs states until there are none left, which gives true, or until the time has come.
    fn advance(&mut self, search: &mut Search<'_>, until: Instant) -> Result<bool, Stop> {
        let (mut offspring, mut next_memory_poll) = (Offspring::default(), Instant::now());
        while !self.worlds.is_empty() {
            for _ in 0..BLOCKS_PER_POLL {
                let Some(world) = self.worlds.last_mut() else { break };
                let is_alive = world.step(&mut search.executor, self.rules, &mut offspring);
                if !search.executor.events.is_empty() {
                    let events = std::mem::take(&mut search.executor.events);
                    let reaches: Vec<Reach> =
                        events.into_iter().map(|event| Reach::new(event, world)).collect();
                    reaches.into_iter().try_for_each(|reach| self.consider(search, reach))?;
                }
                if !is_alive {
                    self.done += self.worlds.pop().map_or(0.0, |world| world.share);
                } else if !offspring.postponed.is_empty() {
                    let below = self.worlds.len() - 1;
                    self.worlds.splice(below..below, offspring.postponed.drain(..));
                }
                self.worlds.append(&mut offspring.doomed);
            }
            let now = Instant::now();
            if let Some(world) = self.worlds.last() {
                search.sample(now, |origin| world.whereabouts(origin));
            }
            search.share_time(now)?;
            if now >= next_memory_poll {
                search.limits.check([])?;
                next_memory_poll = now + MEMORY_POLL;
            }
            if now >= until {
                return Ok(self.worlds.is_empty());
            }
        }
        Ok(true)
    }

    /// Where states are still running, or else an event that is still open.
    pub fn busy_at(&self) -> Vec<Frame> {
        match self.worlds.last() {
            Some(world) => frames(world.stack()),
            None => self
                .open
                .iter()
                .min_by_key(|reach| reach.urgency())
                .map(Reach::frames)
                .unwrap_or_default(),
        }
    }

    fn wants(&self, search: &Search<'_>, reach: &Reach) -> bool {
        match reach.event.occurrence {
            Occurrence::Cut => self.cut.is_none(),
            _ => search.findings.wants(reach),
        }
    }

    fn consider(&mut self, search: &mut Search<'_>, reach: Reach) -> Result<(), Stop> {
        match reach.event.occurrence {
            _ if !self.wants(search, &reach) => {}
            _ if !reach.event.example.takes_path => self.open.push(reach),
            Occurrence::Cut => {
                self.cut = Some(Bound::Unwind { limit: self.rules.unwind, stack: reach.frames() })
            }
            _ => search.record(reach)?,
        }
        Ok(())
    }

    /// Asks the solvers about each open event that has not yet had this much patience.
    fn settle(
        &mut self,
        search: &mut Search<'_>,
        patience: Duration,
        until: Instant,
    ) -> Result<(), Stop> {
        let mut rest = std::mem::take(&mut self.open);
        rest.sort_by_key(Reach::urgency);
        let mut rest = rest.into_iter();
        let outcome = rest.by_ref().try_for_each(|mut reach| {
            if let Err(stop) = search.share_time(Instant::now()) {
                self.open.push(reach);
                return Err(stop);
            }
            if !self.wants(search, &reach) {
                return Ok(());
            } else if reach.patience >= patience || Instant::now() >= until {
                self.open.push(reach);
                return Ok(());
            }
            let (conditions, example) = (reach.event.path.conditions(), &mut reach.event.example);

            let answer = search.executor.solver.decide(&conditions, &example.model, patience);
            search.sample(Instant::now(), |_| reach.place.clone());
            match answer {
                Ok(Answer::Unsatisfiable) => Ok(()),
                Ok(Answer::Satisfiable(model)) => {
                    (example.model, example.takes_path) = (model, true);
                    self.consider(search, reach)
                }
                Ok(Answer::Open) => {
                    self.open.push(Reach { patience, ..reach });
                    Ok(())
                }
                Err(gap @ (Gap::Time | Gap::Memory)) => {
                    self.open.push(reach);
                    Err(gap.into())
                }
                Err(gap) => {
                    self.open.push(Reach { patience: Duration::MAX, trouble: Some(gap), ..reach });
                    Ok(())
                }
            }
        });
        self.open.extend(rest);
        outcome
    }

    /// Drops the open events that no longer matter.
    fn prune(&mut self, search: &Search<'_>) {
        let open = std::mem::take(&mut self.open);
        self.open = open.into_iter().filter(|reach| self.wants(search, reach)).collect();
    }
}
