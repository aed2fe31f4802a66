//! Where an obligation's time went, in terms of the user's own loops and lines.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::time::Duration;

use refute_engine::{Frame, Spot, Work};
use refute_witnesses::Place;

use crate::build::RUNTIME_SOURCE;
use crate::project::Project;

const MOST_PLACES: usize = 8;
/// A place with less than this share of the time is not listed.
const LEAST_SHARE: f64 = 0.02;

/// From a file as the compiler names it to the same within the workspace.
type OwnFiles<'a> = HashMap<&'a str, PathBuf>;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub total: Work,
    /// The costliest first.
    pub places: Vec<Cost>,
}

#[derive(Clone, Debug)]
pub struct Cost {
    pub place: Place,
    /// The place is the start of a loop, and the work is that of all its rounds.
    pub is_loop: bool,
    /// The function of another crate in which most of the work was done, if it was.
    pub within: Option<String>,
    pub work: Work,
}

impl Stats {
    pub fn new(project: &Project, spots: &[Spot]) -> Self {
        let total: Work = spots.iter().map(|spot| spot.work).sum();
        let files: HashSet<&str> =
            spots.iter().flat_map(|spot| &spot.stack).map(|frame| &*frame.file).collect();
        let own: OwnFiles = files
            .into_iter()
            .filter_map(|file| Some((file, project.own_file(file.as_ref())?)))
            .collect();
        let users_line = |frames: &[Frame]| {
            frames.iter().find_map(|frame| Some((own.get(&*frame.file)?, frame.line)))
        };
        let mut by_place: HashMap<_, Vec<&Spot>> = HashMap::new();
        for spot in spots {
            let start = users_line(&spot.loops);
            let is_loop = start.is_some();
            if let Some(place) = start.or_else(|| users_line(&spot.stack)) {
                by_place.entry((place, is_loop)).or_default().push(spot);
            }
        }
        let cost = |(((file, line), is_loop), spots): (((&PathBuf, _), _), Vec<&Spot>)| {
            let place = Place { file: file.clone(), line, column: 1 };
            let work: Work = spots.iter().map(|spot| spot.work).sum();
            Cost { place, is_loop, within: callee(&own, &spots, work.time / 2), work }
        };
        let mut places: Vec<Cost> = by_place.into_iter().map(cost).collect();
        places.retain(|cost| cost.work.time >= total.time.mul_f64(LEAST_SHARE));
        places.sort_by_key(|cost| std::cmp::Reverse(cost.work.time));
        places.truncate(MOST_PLACES);
        Self { total, places }
    }
}

impl Cost {
    pub fn describe(&self) -> String {
        let Place { file, line, .. } = &self.place;
        let what = if self.is_loop { "the loop at " } else { "" };
        let within = self.within.as_ref().map(|function| format!(", in `{function}`"));
        format!("{what}{}:{line}{}", file.display(), within.unwrap_or_default())
    }
}

/// The deepest function below the user's own code that accounts for more than `least`.
fn callee(own: &OwnFiles, spots: &[&Spot], least: Duration) -> Option<String> {
    let mut times: HashMap<(usize, &str), Duration> = HashMap::new();
    for spot in spots {
        let foreign = spot.stack.iter().take_while(|frame| !own.contains_key(&*frame.file));
        let foreign: Vec<_> =
            foreign.filter(|frame| !frame.file.starts_with(RUNTIME_SOURCE)).collect();
        for (depth, frame) in foreign.into_iter().rev().enumerate() {
            *times.entry((depth, &frame.function)).or_default() += spot.work.time;
        }
    }
    let heavy = times.into_iter().filter(|(_, time)| *time > least);
    heavy.map(|(key, _)| key).max().map(|(_, function)| function.to_owned())
}
