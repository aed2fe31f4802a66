//! Runs a traced build. `runtime/kani/trace/recorder.rs` is the other end.
//!
//! Counting a step is cheap, and showing its values is not. So a long run is made twice: once to
//! learn its length, and once to keep its start and its end.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use refute_engine::{CoverStatus, Credulous, FailureKind, Request};
use refute_witnesses::{Ending, Feed, Kind, Limits, Run, Witness, run_natively};

use crate::check::{self, NAMING_TIME};
use crate::commands::Judgement;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::worker::Worker;

/// The sizes of the runtime's `Tally`.
const OPEN_CALLS: usize = 16;
const LATEST_STEPS: usize = 32;
/// What the run gets beyond its own time, for each step whose values are shown.
const SHOWING_TIME: Duration = Duration::from_millis(12);
/// A failure that depends on the order of a hash map needs luck, so a quick run is tried again.
const MOST_TRIES: usize = 20;
const RETRYING_TIME: Duration = Duration::from_secs(5);

/// In steps.
#[derive(Clone, Copy)]
pub struct Length {
    /// A run that is no longer is kept whole.
    whole: u64,
    start: u64,
    end: u64,
}

impl Length {
    pub const SHORT: Self = Self { whole: 400, start: 60, end: 120 };
    pub const LONG: Self = Self { whole: 5000, start: 2000, end: 3000 };
}

pub struct Taken {
    pub site: usize,
    /// The outermost function's steps have 1.
    pub depth: u32,
    /// Fewer than the site has names, if the step was not meant to be kept.
    pub values: Vec<String>,
}

pub struct Recording {
    /// By their numbers in the run.
    pub steps: BTreeMap<u64, Taken>,
    pub count: u64,
    /// How many calls were open at the end.
    pub depth: u32,
    /// The first steps of the outermost of those.
    calls: Vec<u64>,
    pub fidelity: Fidelity,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Fidelity {
    /// It ends where the ordinary run does.
    Faithful,
    OutOfTime,
    Different,
    /// It is not known which step the undefined behaviour comes after.
    Unplaced,
}

pub struct Runner<'a> {
    pub project: &'a Project,
    pub obligation: &'a Obligation<'a>,
    pub witness: &'a Witness,
    pub judgement: &'a Judgement,
    pub length: Length,
    pub stop: Option<Stop>,
}

/// The last step before undefined behaviour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stop {
    count: u64,
    site: usize,
}

/// A native run goes on after undefined behaviour, so the engine counts the steps that lead to it.
pub fn steps_before_undefined(
    worker: &mut Worker,
    obligation: &Obligation,
    witness: &Witness,
) -> Option<Stop> {
    let request = Request { draws: Some(witness.draws.clone()), ..check::request(obligation) };
    let report = worker.check(&obligation.target.sources, &request, &mut Credulous).ok()?;
    report.failures.iter().find(|failure| failure.kind == FailureKind::UndefinedBehavior)?;
    let met = report.covers.iter().filter(|cover| cover.status == CoverStatus::Met);
    let labels = met.filter_map(|cover| cover.label.strip_prefix('\u{4}'));
    let last = labels.filter_map(|label| u64::from_str_radix(label, 16).ok()).max()?;
    Some(Stop { count: last >> 32, site: last as u32 as usize })
}

impl Runner<'_> {
    pub fn record(&self) -> Result<Recording> {
        let Length { whole, start, end } = self.length;
        let mut first = self.run_faithfully(std::slice::from_ref(&(0..whole)))?;
        if first.count <= whole {
            return Ok(first);
        }
        let last = first.count - end;
        // The recorder keeps the last steps by itself when it loses patience.
        if first.steps.range(last..).count() as u64 == end {
            first.steps.retain(|&number, _| {
                number < start || number >= last || first.calls.contains(&number)
            });
            return Ok(first);
        }
        let calls = first.calls.iter().filter(|call| (start..last).contains(call));
        let calls = calls.map(|&call| call..call + 1);
        // The next run may be longer, as when it sorts what a hash map gives it.
        let ranges =
            std::iter::once(0..start).chain(calls).chain(std::iter::once(last..last + 2 * end));
        self.run_faithfully(&Vec::from_iter(ranges))
    }

    fn run_faithfully(&self, wanted: &[Range<u64>]) -> Result<Recording> {
        let (start, mut recording) = (Instant::now(), self.run(wanted)?);
        for _ in 1..MOST_TRIES {
            if recording.fidelity != Fidelity::Different || start.elapsed() > RETRYING_TIME {
                break;
            }
            recording = self.run(wanted)?;
        }
        Ok(recording)
    }

    fn run(&self, wanted: &[Range<u64>]) -> Result<Recording> {
        let Self { project, obligation, witness, judgement, length, stop } = self;
        let settings = &obligation.package.settings;
        let patience = match judgement.failure {
            Some(Kind::Hang | Kind::UndefinedBehavior) => NAMING_TIME,
            _ => settings.timeout().max(NAMING_TIME),
        };
        let folder = tempfile::tempdir_in(project.scratch())?;
        let head =
            [patience.as_millis() as u64, length.end, stop.map_or(u64::MAX, |stop| stop.count)];
        let plan = head.into_iter().chain(wanted.iter().flat_map(|range| [range.start, range.end]));
        let plan = Vec::from_iter(plan.map(|number| number.to_string())).join(" ");
        std::fs::write(folder.path().join("plan"), plan)?;

        let mut binary = obligation.replay_command()?;
        binary.env("REFUTE_TRACE", folder.path());
        let limits = Limits {
            time: patience + SHOWING_TIME * length.whole as u32,
            memory: settings.memory().as_u64(),
        };
        let entry = obligation.harness.entry();
        let run = run_natively(binary, &entry, Feed::Draws(&witness.draws), limits);
        let run = run.context("cannot run the traced binary")?;
        let (recording, was_stopped) = read(folder.path()).unwrap_or((Recording::EMPTY, false));
        Ok(Recording { fidelity: self.fidelity(&run, &recording, was_stopped), ..recording })
    }

    fn fidelity(&self, run: &Run, recording: &Recording, was_stopped: bool) -> Fidelity {
        let last = recording.steps.values().next_back();
        let end = last.map(|step| Stop { count: recording.count, site: step.site });
        let is_unfinished = was_stopped || run.ending == Ending::TimedOut;
        let place = |run: &Run| {
            let place = run.panic.as_ref()?.place.as_ref()?;
            Some((self.project.own_file(&place.file), place.line))
        };
        match (self.judgement.failure, &self.judgement.run) {
            (Some(Kind::UndefinedBehavior), _) if self.stop == end => Fidelity::Faithful,
            (Some(Kind::UndefinedBehavior), _) => Fidelity::Unplaced,
            (Some(Kind::Hang), _) if is_unfinished => Fidelity::Faithful,
            _ if is_unfinished => Fidelity::OutOfTime,
            (_, Some(ordinary))
                if (&ordinary.ending, place(ordinary)) == (&run.ending, place(run)) =>
            {
                Fidelity::Faithful
            }
            _ => Fidelity::Different,
        }
    }
}

impl Recording {
    const EMPTY: Self = Self {
        steps: BTreeMap::new(),
        count: 0,
        depth: 0,
        calls: Vec::new(),
        fidelity: Fidelity::Faithful,
    };
}

/// Also whether the recorder stopped the run. `None` if it took no step.
fn read(folder: &Path) -> Option<(Recording, bool)> {
    let tally = std::fs::read(folder.join("tally")).ok()?;
    let tally = Vec::from_iter(tally.as_chunks().0.iter().map(|&word| u64::from_ne_bytes(word)));
    let (&[count, depth, was_stopped], rest) = tally.split_first_chunk()?;
    let (calls, latest) = rest.split_at_checked(OPEN_CALLS)?;
    let taken = |site: u64, depth: u64| Taken {
        site: site as usize,
        depth: depth as u32,
        values: Vec::new(),
    };

    let mut steps = BTreeMap::new();
    for line in String::from_utf8_lossy(&std::fs::read(folder.join("steps")).ok()?).split('\n') {
        let numbers = || Vec::from_iter(line.split(' ').map_while(|each| each.parse::<u64>().ok()));
        if let Some((value, mut step)) = line.strip_prefix('=').zip(steps.last_entry()) {
            let step: &mut Taken = step.get_mut();
            step.values.push(value.to_owned());
        } else if let [number, site, depth] = numbers()[..] {
            steps.insert(number, taken(site, depth));
        }
    }
    for number in count.saturating_sub(LATEST_STEPS as u64)..count {
        let &[site, depth] = latest.as_chunks().0.get(number as usize % LATEST_STEPS)?;
        steps.entry(number).or_insert_with(|| taken(site, depth));
    }
    let calls = calls.iter().copied().take(depth as usize).collect();
    let recording = Recording { steps, count, depth: depth as u32, calls, ..Recording::EMPTY };
    Some((recording, was_stopped != 0))
}
