//! Where the inputs of an obligation get to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use refute_engine::{CoverStatus, Credulous, Goal, Landmark, Report, Request};

use super::{Decider, Pool, request};
use crate::obligation::Obligation;
use crate::own_code;

/// Showing that no input reaches a line is a proof, and a report should not wait for hundreds.
const COVERAGE_TIME: Duration = Duration::from_secs(5);

impl Decider<'_, '_> {
    /// The report has a status for each landmark, also if the engine had to be stopped.
    pub fn reach(
        &mut self,
        obligation: &Obligation,
        landmarks: &[Landmark],
        time_limit: Duration,
    ) -> Result<Report> {
        let (goal, solvers) = (Goal::Reach(landmarks.to_vec()), self.solvers.clone());
        let request = Request { goal, solvers, time_limit, ..request(obligation) };
        let mut report = self.worker.check(&obligation.target.sources, &request, &mut Credulous)?;
        report.landmarks.resize(landmarks.len(), CoverStatus::Undecided);
        Ok(report)
    }

    /// Nothing is known of where an obligation gets to if it cannot be run.
    fn statuses(&mut self, obligation: &Obligation, lines: &[Landmark]) -> Vec<CoverStatus> {
        let time = obligation.package.settings.timeout().min(COVERAGE_TIME);
        let is_runnable = obligation.refusal().or(obligation.skipped()).is_none();
        (is_runnable && !lines.is_empty())
            .then(|| self.reach(obligation, lines, time).ok())
            .flatten()
            .map_or_else(|| vec![CoverStatus::Undecided; lines.len()], |report| report.landmarks)
    }
}

/// By file, from the workspace's root, and line.
pub type LineCoverage = BTreeMap<PathBuf, BTreeMap<u32, CoverStatus>>;

/// For each line of the workspace that has compiled code, whether an input of one of these
/// obligations gets there, within their limits.
pub fn line_coverage(pool: Pool, obligations: &[&Obligation]) -> Result<LineCoverage> {
    let (mut coverage, mut questions) = (LineCoverage::new(), Vec::new());
    let mut own_files: BTreeMap<String, PathBuf> = BTreeMap::new();
    for of_target in obligations.chunk_by(|a, b| std::ptr::eq(a.target, b.target)) {
        let graph = own_code::call_graph(pool.project, of_target[0].target)?;
        let places = || graph.routines.iter().flat_map(|routine| &routine.places);
        let files = BTreeSet::from_iter(places().map(|place| &place.file));
        let own = |file: &String| Some((file.clone(), pool.project.own_file(file.as_ref())?));
        own_files.extend(files.into_iter().filter_map(own));
        for place in places() {
            if let Some(file) = own_files.get(&place.file) {
                coverage.entry(file.clone()).or_default().insert(place.line, CoverStatus::Unmet);
            }
        }
        for &obligation in of_target {
            let routines = graph.reachable(obligation.routine(&graph)).into_iter();
            let lines: BTreeSet<_> = routines
                .flat_map(|index| &graph.routines[index].places)
                .filter(|place| own_files.contains_key(&place.file))
                .map(|place| (&place.file, place.line))
                .collect();
            let whole_line = |(file, line): (&String, u32)| Landmark {
                file: file.clone(),
                start: (line, 0),
                end: (line, u32::MAX),
            };
            questions.push((obligation, Vec::from_iter(lines.into_iter().map(whole_line))));
        }
    }
    let coverage = Mutex::new(coverage);
    let lock = || coverage.lock().unwrap_or_else(PoisonError::into_inner);
    pool.map(&questions, |decider, (obligation, lines)| {
        // One input is enough, so a line that another obligation has reached is not asked about.
        let is_open =
            |line: &&Landmark| lock()[&own_files[&line.file]][&line.start.0] != CoverStatus::Met;
        let open = Vec::from_iter(lines.iter().filter(is_open).cloned());
        let statuses = decider.statuses(obligation, &open);
        let mut coverage = lock();
        for (line, status) in open.iter().zip(statuses) {
            let lines = coverage.entry(own_files[&line.file].clone()).or_default();
            if status != CoverStatus::Unmet && lines[&line.start.0] != CoverStatus::Met {
                lines.insert(line.start.0, status);
            }
        }
    });
    Ok(coverage.into_inner().unwrap_or_else(PoisonError::into_inner))
}
