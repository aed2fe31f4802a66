//! The inputs that each did something new, and whose turn it is.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::fs::File;
use std::io::Write;
use std::path::Path;

use crate::coverage::Trace;
use crate::draw::{self, Draw};

/// Beyond this many draws in all, only an input with a new edge is kept.
const MOST_DRAWS: usize = 1 << 21;

/// Why an input is kept. The value is how much longer it waits for each turn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Novelty {
    Edge = 1,
    /// It took an edge for a number of times of a new magnitude.
    Count = 2,
    Distance = 8,
}

struct Entry {
    draws: Vec<Draw>,
    novelty: Novelty,
    /// Its edge that the fewest runs had taken.
    rarest: usize,
    turns: u64,
}

#[derive(Clone, Copy, Default)]
struct Edge {
    /// A bit for each magnitude of the number of times that a run took it.
    counts: u32,
    runs: u32,
}

pub struct Corpus {
    entries: Vec<Entry>,
    edges: Vec<Edge>,
    pub edges_taken: usize,
    draws: usize,
    /// When each entry is next due, on a clock that each turn moves on.
    queue: BinaryHeap<Reverse<(u64, usize)>>,
    now: u64,
    file: Option<File>,
}

/// The inputs that earlier searches left in the file.
pub fn saved(path: &Path) -> Vec<Vec<Draw>> {
    std::fs::read_to_string(path).unwrap_or_default().lines().map(draw::read).collect()
}

impl Corpus {
    pub fn new(edges: usize) -> Self {
        Self {
            entries: Vec::new(),
            edges: vec![Edge::default(); edges],
            edges_taken: 0,
            draws: 0,
            queue: BinaryHeap::new(),
            now: 0,
            file: None,
        }
    }

    /// Replaces the file by the inputs so far, and adds each later one. Fuzzing can do without it.
    pub fn save_to(&mut self, path: &Path) {
        let partial = path.with_extension("partial");
        let lasting = self.entries.iter().filter(|entry| entry.novelty != Novelty::Distance);
        let text: String = lasting.map(|entry| draw::write(&entry.draws) + "\n").collect();
        let saved = std::fs::write(&partial, text).and_then(|()| std::fs::rename(&partial, path));
        self.file = saved.and_then(|()| File::options().append(true).open(path)).ok();
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn draws(&self, entry: usize) -> &[Draw] {
        &self.entries[entry].draws
    }

    /// Keeps the input of the latest run if it did something new.
    pub fn consider(&mut self, trace: &Trace, draws: &[Draw]) {
        let mut novelty = trace.has_new_distance.then_some(Novelty::Distance);
        for (index, count) in trace.edges() {
            let edge = &mut self.edges[index];
            let magnitude = 1 << if count < 4 { count } else { count.ilog2().min(8) + 2 };
            edge.runs = edge.runs.saturating_add(1);
            if edge.counts & magnitude == 0 {
                let new = if edge.counts == 0 { Novelty::Edge } else { Novelty::Count };
                self.edges_taken += usize::from(new == Novelty::Edge);
                novelty = Some(novelty.map_or(new, |old| old.min(new)));
                edge.counts |= magnitude;
            }
        }
        let novelty = novelty.filter(|&why| why == Novelty::Edge || self.draws < MOST_DRAWS);
        let Some(novelty) = novelty.or(self.entries.is_empty().then_some(Novelty::Edge)) else {
            return;
        };
        if let Some(file) = self.file.as_mut().filter(|_| novelty != Novelty::Distance) {
            let _ = file.write_all((draw::write(draws) + "\n").as_bytes());
        }
        let taken = trace.edges().map(|(index, _)| index);
        let rarest = taken.min_by_key(|&index| self.edges[index].runs).unwrap_or_default();
        self.draws += draws.len();
        self.queue.push(Reverse((self.now, self.entries.len())));
        self.entries.push(Entry { draws: draws.to_vec(), novelty, rarest, turns: 0 });
    }

    /// The entry to mutate next. It waits until [`Self::end_turn`].
    pub fn begin_turn(&mut self) -> usize {
        let Reverse((due, entry)) = self.queue.pop().expect("the first input is always kept");
        self.now = due;
        entry
    }

    /// An entry is due again the sooner, the cheaper and newer it is and the rarer its edges are.
    pub fn end_turn(&mut self, index: usize, steps: u64) {
        let entry = &mut self.entries[index];
        entry.turns += 1;
        let runs = self.edges.get(entry.rarest).map_or(0, |edge| edge.runs);
        let familiarity = (u64::from(runs) + 1).isqrt() * entry.turns.isqrt();
        let wait = (steps.isqrt() + 1) * familiarity * entry.novelty as u64;
        self.queue.push(Reverse((self.now.saturating_add(wait), index)));
    }
}
