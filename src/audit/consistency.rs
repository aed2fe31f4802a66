//! Whether an obligation's assumptions can all hold, and what no input gets to under them.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use refute_engine::{CoverStatus, Landmark, Report};
use refute_harnessgen::AssumptionOrigin;

use super::handles::Handle;
use super::prospect::{Assertion, Prospect};
use super::review::{Check, Consistency, Unreachable};
use crate::check::{self, Cover, Decider};
use crate::obligation::Obligation;

pub struct Inquiry<'a, 'b, 'c> {
    pub obligation: &'a Obligation<'a>,
    pub handles: &'a [Handle],
    pub prospect: &'a Prospect,
    pub decider: &'a mut Decider<'b, 'c>,
    pub time_limit: Duration,
}

/// How far the inputs get.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    /// An assumption leaves each out.
    Vacuous,
    /// Some fail or return, but none is left after the last assumption.
    Stopped,
    Beyond,
    Unknown,
}

impl Inquiry<'_, '_, '_> {
    fn reach(&mut self, dropped: &BTreeSet<usize>, landmarks: &[Landmark]) -> Result<Report> {
        let variant = self
            .obligation
            .with(dropped.iter().flat_map(|&index| self.handles[index].waivers.clone()));
        let landmarks = Vec::from_iter(landmarks.iter().chain(&self.prospect.beyond).cloned());
        self.decider.reach(&variant, &landmarks, self.time_limit)
    }

    fn progress(&self, report: &Report) -> Progress {
        let is_complete = report.gaps.is_empty() && report.bounds.is_empty();
        match (self.prospect.beyond.as_ref().and(report.landmarks.last()), &report.passing) {
            (Some(CoverStatus::Met), _) | (None, Some(_)) => Progress::Beyond,
            (_, None) if is_complete => Progress::Vacuous,
            (Some(CoverStatus::Unmet), _) if is_complete => Progress::Stopped,
            _ => Progress::Unknown,
        }
    }

    fn droppable(&self) -> BTreeSet<usize> {
        (0..self.handles.len()).filter(|&index| !self.handles[index].waivers.is_empty()).collect()
    }

    /// A proof says that some input gets to the end.
    pub fn run(&mut self, is_proved: bool) -> Result<(Consistency, Vec<Unreachable>)> {
        // Those of the code under test count only if an assumption is to blame.
        let droppable = self.droppable();
        let assertions: Vec<_> = self
            .prospect
            .assertions
            .iter()
            .filter(|each| each.is_for_checking || !droppable.is_empty())
            .collect();
        let landmarks: Vec<_> = assertions.iter().map(|each| each.landmark.clone()).collect();
        let report = self.reach(&BTreeSet::new(), &landmarks)?;
        let (project, obligation) = (self.decider.project, self.obligation);
        let limits = check::limits(&report, project, obligation);
        let consistency = match self.progress(&report) {
            Progress::Beyond => Consistency::Consistent,
            progress @ (Progress::Vacuous | Progress::Stopped) => {
                return Ok((self.conflict(progress, limits)?, Vec::new()));
            }
            _ if is_proved && self.prospect.beyond.is_none() => Consistency::Consistent,
            _ if report.gaps.is_empty() => Consistency::Unknown {
                reason: format!(
                    "no input meets them within these limits: {}",
                    limits.clone().unwrap_or_default()
                ),
            },
            _ => Consistency::Unknown {
                reason: check::describe_gaps_after(
                    self.time_limit,
                    &report,
                    project,
                    obligation,
                    None,
                ),
            },
        };

        let unmet: Vec<_> = assertions
            .into_iter()
            .zip(report.landmarks)
            .filter(|(_, status)| *status == CoverStatus::Unmet)
            .map(|(each, _)| each)
            .collect();
        let covers = |report: Vec<refute_engine::Cover>, status| {
            report
                .into_iter()
                .filter(move |cover| cover.status == status && !check::is_runtimes(cover))
        };
        let unmet_covers: Vec<_> = covers(report.covers, CoverStatus::Unmet).collect();
        let mut without = Report::default();
        if !droppable.is_empty() && unmet.len() + unmet_covers.len() > 0 {
            without = self.reach(
                &droppable,
                &Vec::from_iter(unmet.iter().map(|each| each.landmark.clone())),
            )?;
        }
        let mut unreachable = Vec::new();
        for (index, Assertion { text, location, is_for_checking, .. }) in
            unmet.into_iter().enumerate()
        {
            let because_of_assumptions = without.landmarks.get(index) == Some(&CoverStatus::Met);
            if because_of_assumptions || *is_for_checking {
                let (text, location, limits) = (text.clone(), location.clone(), limits.clone());
                unreachable.push(Unreachable {
                    kind: Check::Assertion,
                    text,
                    location,
                    because_of_assumptions,
                    limits,
                });
            }
        }
        let met_without: Vec<_> =
            covers(without.covers, CoverStatus::Met).map(|cover| cover.label).collect();
        for cover in unmet_covers {
            let (because_of_assumptions, Cover { message, location, .. }) =
                (met_without.contains(&cover.label), cover.into());
            let location = location.map_or(obligation.location.clone(), |place| {
                format!("{}:{}", place.file.display(), place.line)
            });
            unreachable.push(Unreachable {
                kind: Check::Cover,
                text: message,
                location,
                because_of_assumptions,
                limits: limits.clone(),
            });
        }
        Ok((consistency, unreachable))
    }

    /// Drops one assumption after another, for as long as still no input is left.
    fn conflict(&mut self, progress: Progress, limits: Option<String>) -> Result<Consistency> {
        let (mut dropped, mut minimal) = (BTreeSet::new(), true);
        for index in self.droppable().into_iter().rev() {
            dropped.insert(index);
            let report = self.reach(&dropped, &[])?;
            let now = self.progress(&report);
            if now != Progress::Vacuous && now != progress {
                dropped.remove(&index);
                minimal &= now != Progress::Unknown && !self.handles[index].is_shared;
            }
        }
        let (assumptions, prospect) = (&self.obligation.assumptions, self.prospect);
        let mut conflict = Vec::from_iter(&self.droppable() - &dropped);
        if progress == Progress::Stopped && !conflict.iter().any(|&index| prospect.is_last[index]) {
            return Ok(Consistency::Unknown {
                reason: "every input fails or returns before the last of them".to_owned(),
            });
        } else if conflict.is_empty() {
            let is_fixed = |&index: &usize| {
                self.handles[index].waivers.is_empty()
                    && assumptions[index].origin != AssumptionOrigin::ToolLimit
            };
            (conflict, minimal) = ((0..assumptions.len()).filter(is_fixed).collect(), false);
        }
        let names: Vec<String> =
            conflict.iter().map(|&index| assumptions[index].name.clone()).collect();
        let is_limited = conflict.iter().any(|&index| prospect.is_limited[index])
            || prospect.is_any_limited && (progress == Progress::Stopped || !minimal);
        Ok(match limits.filter(|_| is_limited) {
            Some(limits) => Consistency::Unknown {
                reason: format!(
                    "no input meets {} within these limits: {limits}",
                    names.join(" and ")
                ),
            },
            None => Consistency::Contradictory { conflict: names, minimal },
        })
    }
}
