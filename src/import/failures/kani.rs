//! Imports the playback tests in a file.

use std::time::Instant;

use anyhow::{Result, anyhow, bail, ensure};
use refute_witnesses::{Ending, Feed, Run};

use super::copy::{self, Transcript};
use super::playback::{self, Playback, SyntaxError};
use super::tally::Tally;
use super::{is_called, listed};
use crate::build::Build;
use crate::check::{Examiner, Finding, doubt, hang_time};
use crate::cli::CargoArguments;
use crate::console;
use crate::exit::Exit;
use crate::generate::{self, Tool};
use crate::import::{Arguments, File};
use crate::obligation::{Obligation, nearest};
use crate::project::Project;

pub fn import(arguments: &Arguments, file: &File) -> Result<Exit> {
    let Arguments { failures, options, cargo, display, .. } = arguments;
    let path = file.path.display();
    let mut tests = playback::parse(&file.text).map_err(|SyntaxError { position, expected }| {
        anyhow!("{path}:{position}: expected {expected}, as in a playback test that Kani writes")
    })?;
    ensure!(!tests.is_empty(), "the playback tests in {path} are all commented out");
    if let Some(name) = &failures.harness {
        choose(&mut tests, name);
    }
    let mut project = Project::find(cargo, options)?;
    want_originals(&mut project, &tests);
    let build = Build::run(&project, cargo, display.general())?;
    let all = Obligation::all(&project, &build)?;

    let mut player =
        Player { project: &project, cargo, all: &all, examiner: Examiner::new(&project) };
    let mut tally = Tally::default();
    for test in &tests {
        let place = format!("{path}:{}", test.position);
        let harness = player.harness(test, file).map_err(|error| anyhow!("{place}: {error}"))?;
        harness.target.replay_binary()?;
        let start = Instant::now();
        let (obligation, result) = player.play(harness, test, &place)?;
        tally.add(obligation, &place, start, result);
    }
    tally.conclude(&project, cargo, *display)
}

/// Keeps the tests of this harness. If there are none, it has been renamed, and gets them all.
fn choose(tests: &mut Vec<Playback>, name: &str) {
    let is_own = |test: &Playback| is_called(&test.harness, name) || is_called(name, &test.harness);
    if tests.iter().any(is_own) {
        tests.retain(is_own);
    }
    for test in tests.iter_mut().filter(|test| !is_called(&test.harness, name)) {
        test.harness = name.to_owned();
    }
}

fn want_originals(project: &mut Project, tests: &[Playback]) {
    let mut wanted = Vec::new();
    for package in &project.packages {
        let files = generate::generated_files(project, package);
        let copies = files.iter().flat_map(|(file, _)| copy::copies_in(file));
        let played = copies.filter(|(copy, _)| tests.iter().any(|t| is_called(&t.harness, copy)));
        wanted.extend(played.map(|(_, original)| (package.name.clone(), original)));
    }
    wanted.iter().for_each(|(package, name)| copy::want(project, package, name));
}

struct Player<'a> {
    project: &'a Project,
    cargo: &'a CargoArguments,
    all: &'a [Obligation<'a>],
    examiner: Examiner<'a>,
}

impl<'a> Player<'a> {
    fn harness(&self, test: &Playback, file: &File) -> Result<&'a Obligation<'a>> {
        let (name, harnesses) =
            (&test.harness, self.all.iter().filter(|each| each.recipe.is_none()));
        let is_named = |each: &&Obligation| each.id == *name || is_called(&each.name, name);
        let mut found = Vec::from_iter(harnesses.clone().filter(is_named));
        // Kani puts a test just after its harness.
        let source = file.path.canonicalize().ok();
        let is_beside = |each: &&Obligation| {
            source.is_some()
                && self.project.root.join(&each.harness.file).canonicalize().ok() == source
        };
        for is_likelier in [&is_beside as &dyn Fn(&&Obligation) -> bool, &|each| each.name == *name]
        {
            if found.iter().any(is_likelier) {
                found.retain(is_likelier);
            }
        }
        match found[..] {
            [only] => Ok(only),
            [] => bail!(
                "there is no harness `{name}`, unless it needs --tests, --workspace or a feature{}",
                nearest(name, harnesses.map(|each| &*each.name))
            ),
            _ => bail!(
                "`{name}` could be any of {}; choose one with --harness",
                listed(found.iter().map(|each| &each.id))
            ),
        }
    }

    /// The obligation that the input belongs to, and how it fails there.
    fn play(
        &mut self,
        harness: &'a Obligation<'a>,
        test: &Playback,
        place: &str,
    ) -> Result<(&'a Obligation<'a>, Result<Finding, String>)> {
        if let Some(refusal) = harness.refusal() {
            return Ok((harness, Err(refusal)));
        }
        let feed = Feed::Playback(&test.values);
        let replay = self.examiner.replayer.feed(harness, feed, hang_time(harness))?;
        if self.has_surplus(harness, test, &replay.run)? {
            console::warning(&format!(
                "{place} has more values than `{}` draws, so it may be for another version of it",
                harness.name
            ));
        }
        if let Some((original, finding)) = self.in_original(harness, &replay.run) {
            return Ok((original, Ok(finding)));
        }
        // Kani's values stop at undefined behaviour, which a native run may go past.
        let result = self.examiner.examine(harness, &replay.run.transcript);
        let is_cut_short = matches!(replay.run.ending, Ending::Mismatch { .. } | Ending::Rejected);
        Ok((harness, result.map_err(|why| if is_cut_short { doubt(&replay) } else { why })))
    }

    /// Whether the run goes the same way without the last value.
    fn has_surplus(
        &mut self,
        harness: &'a Obligation<'a>,
        test: &Playback,
        run: &Run,
    ) -> Result<bool> {
        let (Some((_, fewer)), Ending::Passed | Ending::Panicked) =
            (test.values.split_last(), &run.ending)
        else {
            return Ok(false);
        };
        let replay =
            self.examiner.replayer.feed(harness, Feed::Playback(fewer), hang_time(harness))?;
        Ok(replay.run.ending == run.ending && replay.run.transcript == run.transcript)
    }

    /// `None` unless the harness is a copy of an obligation that fails on the same values.
    fn in_original(
        &mut self,
        copy: &Obligation,
        run: &Run,
    ) -> Option<(&'a Obligation<'a>, Finding)> {
        let copies = copy::copies_in(&self.project.root.join(&copy.harness.file));
        let (_, name) = copies.iter().find(|(function, _)| *function == copy.harness.function)?;
        let original = copy::original(self.all, copy.package, name)?;
        let mut transcript = Transcript::of(run);
        let draws =
            generate::read_back(self.project, self.cargo, original, Tool::Kani, &mut transcript);
        let draws = Vec::from_iter(draws.ok()??.into_iter().chain(transcript.rest()));
        Some((original, self.examiner.examine(original, &draws).ok()?))
    }
}
