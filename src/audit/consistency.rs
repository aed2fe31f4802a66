//! Whether an obligation's assumptions can all hold, and what no input gets to under them.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use refute_engine::{CoverStatus, Landmark, Report};
use refute_harnessgen::{AssumptionOrigin, Outline};

use super::handles::Handle;
use super::review::{Check, Consistency, Unreachable};
use crate::check::{self, Cover, Decider};
use crate::obligation::Obligation;
use crate::own_code::Index;

pub struct Assertion {
    landmark: Landmark,
    text: String,
    location: String,
    /// It is the obligation's own, not part of the code under test.
    is_for_checking: bool,
}

/// Those that are compiled into what the obligation refers to.
pub fn assertions(obligation: &Obligation, index: &Index) -> Vec<Assertion> {
    let mut found: Vec<Assertion> = Vec::new();
    for routine in index.graph.reachable(obligation.routine(&index.graph)) {
        let (Some(function), places) =
            (index.function(routine), &index.graph.routines[routine].places)
        else {
            continue;
        };
        let file = index.graph.routines[routine].definition.as_ref().map(|place| &place.file);
        for assertion in function.assertions() {
            let Some(place) = places.iter().find(|place| {
                Some(&place.file) == file && assertion.extent.contains(&(place.line, place.column))
            }) else {
                continue;
            };
            let landmark = Landmark {
                file: place.file.clone(),
                start: assertion.extent.start,
                end: (assertion.extent.end.0, assertion.extent.end.1 - 1),
            };
            if found.iter().all(|known| known.landmark != landmark) {
                let location = index
                    .location(&refute_engine::Frame { line: landmark.start.0, ..place.clone() });
                found.push(Assertion {
                    landmark,
                    text: assertion.text,
                    location,
                    is_for_checking: function.is_for_checking,
                });
            }
        }
    }
    found.sort_by(|a, b| {
        (&a.landmark.file, a.landmark.start).cmp(&(&b.landmark.file, b.landmark.start))
    });
    found
}

pub struct Inquiry<'a, 'b, 'c> {
    pub obligation: &'a Obligation<'a>,
    pub handles: &'a [Handle],
    pub decider: &'a mut Decider<'b, 'c>,
    pub time_limit: Duration,
}

fn is_vacuous(report: &Report) -> bool {
    report.passing.is_none() && report.gaps.is_empty() && report.bounds.is_empty()
}

impl Inquiry<'_, '_, '_> {
    fn reach(&mut self, dropped: &BTreeSet<usize>, landmarks: &[Landmark]) -> Result<Report> {
        let variant = self
            .obligation
            .with(dropped.iter().flat_map(|&index| self.handles[index].waivers.clone()));
        self.decider.reach(&variant, landmarks, self.time_limit)
    }

    fn droppable(&self) -> BTreeSet<usize> {
        (0..self.handles.len()).filter(|&index| !self.handles[index].waivers.is_empty()).collect()
    }

    /// `has_run` says that some input is already known to meet the assumptions.
    pub fn run(
        &mut self,
        assertions: &[Assertion],
        has_run: bool,
    ) -> Result<(Consistency, Vec<Unreachable>)> {
        // Those of the code under test count only if an assumption is to blame.
        let droppable = self.droppable();
        let assertions: Vec<_> = assertions
            .iter()
            .filter(|each| each.is_for_checking || !droppable.is_empty())
            .collect();
        let landmarks: Vec<_> = assertions.iter().map(|each| each.landmark.clone()).collect();
        let report = self.reach(&BTreeSet::new(), &landmarks)?;
        let (project, obligation) = (self.decider.project, self.obligation);
        let limits = check::limits(&report, project, obligation);
        let consistency = match () {
            _ if has_run || report.passing.is_some() => Consistency::Consistent,
            _ if is_vacuous(&report) => return Ok((self.conflict(limits)?, Vec::new())),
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
    fn conflict(&mut self, limits: Option<String>) -> Result<Consistency> {
        let (mut dropped, mut minimal) = (BTreeSet::new(), true);
        for index in self.droppable().into_iter().rev() {
            dropped.insert(index);
            let report = self.reach(&dropped, &[])?;
            if !is_vacuous(&report) {
                dropped.remove(&index);
                minimal &= report.passing.is_some() && !self.handles[index].is_shared;
            }
        }
        let (assumptions, kept) = (&self.obligation.assumptions, &self.droppable() - &dropped);
        let mut conflict: Vec<_> = kept.into_iter().map(|index| &assumptions[index]).collect();
        if conflict.is_empty() {
            let is_fixed = |&index: &usize| {
                self.handles[index].waivers.is_empty()
                    && assumptions[index].origin != AssumptionOrigin::ToolLimit
            };
            (conflict, minimal) = (
                (0..assumptions.len()).filter(is_fixed).map(|index| &assumptions[index]).collect(),
                false,
            );
        }
        let names: Vec<String> = conflict.iter().map(|each| each.name.clone()).collect();
        // The tool's limits are to blame if the conflict may be about an input that they leave values of out.
        let mentions = |input: &Outline| {
            conflict.iter().any(|each| {
                each.statement
                    .split(|c: char| !c.is_alphanumeric() && c != '_')
                    .any(|word| word == input.name)
            })
        };
        let (limited, whole): (Vec<_>, Vec<_>) =
            self.obligation.inputs.iter().partition(|input| is_limited(input));
        Ok(
            match limits
                .filter(|_| limited.into_iter().any(mentions) || !whole.into_iter().any(mentions))
            {
                Some(limits) => Consistency::Unknown {
                    reason: format!(
                        "no input meets {} within these limits: {limits}",
                        names.join(" and ")
                    ),
                },
                None => Consistency::Contradictory { conflict: names, minimal },
            },
        )
    }
}

/// Anything but plain numbers, and structures and variants of them, may be.
fn is_limited(input: &Outline) -> bool {
    input.constraint.is_some()
        || input.name.contains("::")
            && input
                .name
                .rsplit("::")
                .next()
                .is_some_and(|last| last.starts_with(char::is_lowercase))
        || input.parts.iter().any(is_limited)
}
