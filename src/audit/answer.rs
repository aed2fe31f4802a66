//! What the runs of public functions say to a question.

use std::collections::{BTreeMap, BTreeSet};

use super::question::Question;
use super::review::{CallSite, Callers, Keeping, Label, Labelled};
use super::watch::{Sighting, Watched};

/// By the id of each entry that has run.
pub type Runs<'a> = BTreeMap<&'a String, Watched>;

/// That of the obligation with this id.
fn name(id: &str) -> String {
    id.splitn(3, '/').last().unwrap_or_default().to_owned()
}

impl Question {
    pub fn unanswered(&self, reason: &str) -> Callers {
        let (function, public) = (self.callee.name.clone(), self.calls.own_entry.is_some());
        Callers {
            function,
            public,
            status: Keeping::Unknown,
            reason: Some(reason.to_owned()),
            sites: Vec::new(),
        }
    }

    /// All that the runs of these entries leave out.
    fn limits<'a>(&self, entries: impl Iterator<Item = &'a String>, runs: &Runs) -> Option<String> {
        let of_entry =
            |id: &String| runs[id].rest.iter().flatten().chain(self.calls.premises.get(id));
        let distinct =
            BTreeSet::from_iter(entries.flat_map(of_entry).flat_map(|limits| limits.split("; ")));
        (!distinct.is_empty()).then(|| Vec::from_iter(distinct).join("; "))
    }

    pub fn keeping(&self, runs: &Runs) -> Callers {
        let mut sites = BTreeMap::new();
        for (location, site) in &self.calls.sites {
            let reason = site
                .unchecked
                .clone()
                .or_else(|| site.entries.iter().find_map(|id| runs[id].rest.clone().err()));
            let (status, limits) = match reason {
                Some(_) => (Keeping::Unknown, None),
                None => (Keeping::Guaranteed, self.limits(site.entries.iter(), runs)),
            };
            let (caller, entry_points) =
                (site.caller.clone(), site.entries.iter().map(|id| name(id)).collect());
            sites.insert(
                location.clone(),
                CallSite {
                    caller,
                    location: location.clone(),
                    status,
                    entry_points,
                    reason,
                    limits,
                    witness: None,
                },
            );
        }
        for (id, Sighting { site, entrance, is_firm }) in runs
            .iter()
            .flat_map(|(id, run)| run.sightings.iter().map(move |sighting| (id, sighting)))
        {
            let (caller, location) = site.clone().unwrap_or_else(|| (name(id), String::new()));
            let (status, reason) = match is_firm {
                true => (Keeping::Violated, None),
                false => (
                    Keeping::Unknown,
                    Some("the obligation fails before it has judged the assumption".to_owned()),
                ),
            };
            let known = sites.get(&location);
            // The entry point that is itself the caller is the easiest to follow.
            if known.is_none_or(|known| {
                known.status < status
                    || known.status == status
                        && (known.witness.is_none() || name(id).ends_with(&caller))
            }) {
                let (entry_points, witness) = (
                    known.map_or_else(|| vec![name(id)], |known| known.entry_points.clone()),
                    Some(entrance.clone()),
                );
                sites.insert(
                    location.clone(),
                    CallSite {
                        caller,
                        location,
                        status,
                        entry_points,
                        reason,
                        limits: None,
                        witness,
                    },
                );
            }
        }
        let sites: Vec<_> = sites.into_values().collect();
        match sites.iter().map(|site| site.status).max() {
            Some(status) => Callers { status, reason: None, sites, ..self.unanswered("") },
            None => self.unanswered("nothing in the workspace calls it"),
        }
    }

    pub fn label(&self, runs: &Runs, witness: &mut Labelled) {
        witness.reached_by = runs
            .values()
            .flat_map(|run| &run.sightings)
            .map(|sighting| sighting.entrance.clone())
            .collect();
        let missed = |is_sure: bool| {
            runs.iter()
                .filter(move |(_, run)| run.sightings.is_empty() && run.rest.is_ok() == is_sure)
                .map(|(id, _)| *id)
        };
        (witness.not_reached_by, witness.undecided_for) =
            (missed(true).map(|id| name(id)).collect(), missed(false).map(|id| name(id)).collect());
        witness.limits = self.limits(missed(true), runs);
        let unchecked = self
            .calls
            .sites
            .values()
            .filter_map(|site| site.unchecked.clone())
            .chain(self.calls.own_entry.clone().and_then(Result::err));
        let mut doubts = unchecked
            .chain(runs.values().filter_map(|run| run.rest.clone().err()))
            .chain(self.doubt.map(str::to_owned));
        let is_public = self.calls.own_entry.is_some() && witness.limits.is_some();
        (witness.label, witness.reason) = match doubts.next() {
            _ if !witness.reached_by.is_empty() => (Label::PublicApi, None),
            Some(doubt) => (Label::Unknown, Some(doubt)),
            None if is_public => (
                Label::Unknown,
                Some(format!("`{}` is public, and was not tried on every input", self.callee.name)),
            ),
            None => (Label::LocalOnly, None),
        };
    }
}
