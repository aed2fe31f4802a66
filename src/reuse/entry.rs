//! One cached outcome, in a form that can follow its code to other lines.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use refute_engine::{Frame, Pin};
use refute_harnessgen::Assumption;
use serde::{Deserialize, Serialize};

use super::key::Key;
use crate::check::{Cover, Outcome, users_line};
use crate::obligation::Obligation;
use crate::project::Project;

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub key: String,
    pub build: String,
    timeout: Duration,
    memory: u64,
    /// The names of the witnesses that the outcome takes into account.
    pub tried: BTreeSet<String>,
    /// Without the obligation's own assumptions, which are read anew.
    pub outcome: Outcome,
    /// The statements of those that it does without.
    lifted: Vec<String>,
    /// Each place that its texts may name, with the instruction there. None if one has none.
    places: Option<Vec<(Pin, String)>>,
    labels: Vec<String>,
}

fn place(project: &Project, frame: &Frame) -> Option<String> {
    users_line(project, std::slice::from_ref(frame)).map(String::from)
}

impl Entry {
    pub fn new(
        project: &Project,
        obligation: &Obligation,
        key: &Key,
        outcome: &Outcome,
        mut tried: BTreeSet<String>,
    ) -> Self {
        let (settings, mut outcome) = (&obligation.package.settings, outcome.clone());
        tried.extend(outcome.findings.iter().map(|finding| finding.witness.file_name()));
        let lifted = obligation.assumptions.iter().filter(|own| !outcome.assumptions.contains(own));
        let lifted = lifted.map(|own| own.statement.clone()).collect();
        outcome.assumptions.retain(|found| !obligation.assumptions.contains(found));
        let pin = |frame: &Frame| key.code.pin(frame).zip(place(project, frame));
        Self {
            key: key.hash.clone(),
            build: key.build.clone(),
            timeout: settings.timeout(),
            memory: settings.memory().as_u64(),
            tried,
            lifted,
            places: outcome.mentions.iter().map(pin).collect(),
            labels: key.code.labels().map(str::to_owned).collect(),
            outcome,
        }
    }

    /// Whether its search had at least as much time and memory.
    pub fn had_the_limits_of(&self, obligation: &Obligation) -> bool {
        let settings = &obligation.package.settings;
        self.timeout >= settings.timeout() && self.memory >= settings.memory().as_u64()
    }

    /// With today's lines in all but its findings. None if a place cannot be followed.
    pub fn outcome_now(
        self,
        project: &Project,
        obligation: &Obligation,
        key: &Key,
    ) -> Option<Outcome> {
        let Self { mut outcome, places, labels, lifted, build, .. } = self;
        let mut moves = HashMap::new();
        for (pin, old) in places.or_else(|| (build == key.build).then(Vec::new))? {
            let frame = key.code.frame(pin)?;
            let new = place(project, &frame)?;
            let line = |place: &str| place.rsplit_once(':').map(|(line, _)| line.to_owned());
            moves.extend(line(&old).zip(line(&new)).into_iter().chain([(old, new)]));
            outcome.mentions.push(frame);
        }
        let relabelled =
            Vec::from_iter(labels.into_iter().zip(key.code.labels().map(str::to_owned)));
        for cover in &mut outcome.covers {
            let as_cover = |label: &String| {
                Cover::from(refute_engine::Cover { label: label.clone(), status: cover.status })
            };
            let is_its =
                |old: Cover| (&old.message, &old.location) == (&cover.message, &cover.location);
            if let Some((_, new)) = relabelled.iter().find(|(old, _)| is_its(as_cover(old))) {
                *cover = as_cover(new);
            }
        }
        moves.extend(relabelled);
        moves.retain(|old, new| old != new && !old.is_empty());
        let statements = outcome.assumptions.iter_mut().map(|found| &mut found.statement);
        for text in outcome.reason.iter_mut().chain(&mut outcome.suggestions).chain(statements) {
            *text = moved(text, &moves);
        }
        outcome
            .assumptions
            .iter_mut()
            .for_each(|found| found.location.clone_from(&obligation.location));
        let is_new = |found: &Assumption| !obligation.assumptions.contains(found);
        outcome.assumptions.retain(is_new);
        let own = obligation.assumptions.iter().filter(|own| !lifted.contains(&own.statement));
        outcome.assumptions.splice(..0, own.cloned());
        Some(outcome)
    }
}

/// In one pass, since one place may have moved to where another was.
fn moved(text: &str, moves: &HashMap<String, String>) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some(letter) = rest.chars().next() {
        let is_whole =
            |after: &str| !after.trim_start_matches(':').starts_with(|c: char| c.is_ascii_digit());
        let found =
            moves.iter().find(|(old, _)| rest.strip_prefix(old.as_str()).is_some_and(is_whole));
        let (length, new) = found
            .map_or((letter.len_utf8(), &rest[..letter.len_utf8()]), |(old, new)| (old.len(), new));
        result += new;
        rest = &rest[length..];
    }
    result
}

#[cfg(test)]
mod tests {
    #[test]
    fn places_move_whole_and_once() {
        let moves = [("a.rs:1:5", "a.rs:2:5"), ("a.rs:2:5", "a.rs:3:9"), ("a.rs:1", "a.rs:2")];
        let moves = moves.map(|(old, new)| (old.to_owned(), new.to_owned())).into();
        assert_eq!(
            super::moved("é a.rs:1:5, a.rs:2:5, a.rs:1: a.rs:1:50 a.rs:10", &moves),
            "é a.rs:2:5, a.rs:3:9, a.rs:2: a.rs:1:50 a.rs:10"
        );
    }
}
