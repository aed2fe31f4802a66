//! Samples where a search is, and charges each place with the work since the sample before.

use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::ir::Origin;
use crate::{Frame, Spot, Work};

const INTERVAL: Duration = Duration::from_millis(1);

/// Calls and running loops, both innermost first.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Whereabouts {
    pub stack: Vec<Origin>,
    pub loops: Vec<Origin>,
}

pub struct Profile {
    start: Instant,
    charged: Work,
    places: FxHashMap<Whereabouts, Work>,
}

impl Profile {
    pub fn start() -> Self {
        Self { start: Instant::now(), charged: Work::default(), places: FxHashMap::default() }
    }

    /// `so_far` is all the work since the start, but for its time.
    pub fn sample(&mut self, so_far: Work, now: Instant, place: impl FnOnce() -> Whereabouts) {
        if now - self.start >= self.charged.time + INTERVAL {
            self.charge(so_far, now, place());
        }
    }

    fn charge(&mut self, so_far: Work, now: Instant, place: Whereabouts) {
        let so_far = Work { time: now - self.start, ..so_far };
        let work = self.places.entry(place).or_default();
        *work = *work + (so_far - std::mem::replace(&mut self.charged, so_far));
    }

    /// The costliest first.
    pub fn into_spots(mut self, in_all: Work) -> Vec<Spot> {
        self.charge(in_all, Instant::now(), Whereabouts::default());
        let mut known: FxHashMap<Origin, Vec<Frame>> = FxHashMap::default();
        let mut frames = |origins: &[Origin]| -> Vec<Frame> {
            let read = |origin: &Origin| {
                let mut frames = origin.0.source_frames();
                frames.retain(|frame| frame.line > 0 && !frame.is_in_library());
                frames
            };
            origins
                .iter()
                .flat_map(|&at| known.entry(at).or_insert_with_key(read).clone())
                .collect()
        };
        let mut folded: FxHashMap<_, Work> = FxHashMap::default();
        for (place, work) in self.places {
            let sum = folded.entry((frames(&place.stack), frames(&place.loops))).or_default();
            *sum = *sum + work;
        }
        let mut spots: Vec<Spot> =
            folded.into_iter().map(|((stack, loops), work)| Spot { stack, loops, work }).collect();
        spots.sort_by_key(|spot| std::cmp::Reverse(spot.work.time));
        spots
    }
}
