//! Where the inputs of an obligation get to.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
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
}

/// By file, from the workspace's root, and line.
pub type LineCoverage = BTreeMap<PathBuf, BTreeMap<u32, CoverStatus>>;

/// For each line of the workspace that has compiled code, whether an input of one of these
/// obligations gets there, within their limits.
pub fn line_coverage(pool: Pool, obligations: &[&Obligation]) -> Result<LineCoverage> {
    let (mut coverage, mut questions) = (LineCoverage::new(), Vec::new());
    let mut own_files: BTreeMap<String, Option<PathBuf>> = BTreeMap::new();
    let mut own = |file: &String| {
        own_files
            .entry(file.clone())
            .or_insert_with(|| pool.project.own_file(file.as_ref()))
            .clone()
    };
    for of_target in obligations.chunk_by(|a, b| std::ptr::eq(a.target, b.target)) {
        let graph = own_code::call_graph(pool.project, of_target[0].target)?;
        for place in graph.routines.iter().flat_map(|routine| &routine.places) {
            if let Some(file) = own(&place.file) {
                coverage.entry(file).or_default().insert(place.line, CoverStatus::Unmet);
            }
        }
        for &obligation in
            of_target.iter().filter(|each| each.refusal().or(each.skipped()).is_none())
        {
            let places = graph
                .reachable(obligation.routine(&graph))
                .into_iter()
                .flat_map(|index| &graph.routines[index].places);
            let lines: BTreeSet<_> = places
                .filter(|place| own(&place.file).is_some())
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
    let answers = pool.map(&questions, |decider, (obligation, lines)| {
        let time = obligation.package.settings.timeout().min(COVERAGE_TIME);
        let report = decider.reach(obligation, lines, time);
        report.map_or_else(|_| vec![CoverStatus::Undecided; lines.len()], |report| report.landmarks)
    });
    for (line, status) in
        questions.iter().flat_map(|(_, lines)| lines).zip(answers.into_iter().flatten())
    {
        let known =
            own(&line.file).and_then(|file| coverage.get_mut(&file)?.get_mut(&line.start.0));
        if let Some(known) =
            known.filter(|known| **known != CoverStatus::Met && status != CoverStatus::Unmet)
        {
            *known = status;
        }
    }
    Ok(coverage)
}
