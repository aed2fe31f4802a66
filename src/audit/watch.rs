//! Runs a public function on every input, and watches for one kind of failure.

use std::time::{Duration, Instant};

use refute_engine::{Candidate, FailureKind, Frame, Goal, Observer, Request};
use refute_witnesses::Input;

use super::question::Question;
use super::review::Entrance;
use super::sites;
use crate::check::{self, Decider, NAMING_TIME};
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::worker::Rival;

/// An engine that is stopped must be started again, so one with nothing more to find gets this long.
const TIME_TO_END: Duration = Duration::from_millis(150);

const OBJECT: &str = "kani::callers::object";

#[derive(Clone)]
pub enum Quarry {
    /// A call of the function with this name that breaks the assumption which is demanded.
    Objection(String),
    /// A failure like this one.
    Failure(Candidate),
}

/// An input on which the quarry was seen.
pub struct Sighting {
    /// The caller's name and `file:line`, for an objection.
    pub site: Option<(String, String)>,
    pub entrance: Entrance,
    /// Otherwise the probe failed before it could object, or agree.
    pub is_firm: bool,
}

pub struct Watched {
    pub sightings: Vec<Sighting>,
    /// The limits within which there is no other, or why that is not known.
    pub rest: Result<Option<String>, String>,
}

/// A failure's kind, and its lines as far as the user's innermost. Patches move columns.
fn symptom<'a>(failure: &'a Candidate, project: &Project) -> (FailureKind, Vec<(&'a str, u32)>) {
    let length = failure
        .stack
        .iter()
        .position(|frame| frame.line > 0 && project.own_file(frame.file.as_ref()).is_some());
    let frames = failure.stack.iter().take(length.map_or(0, |last| last + 1));
    // Whether a contract's own frames are there depends on the part that it plays.
    let frames = frames.filter(|frame| !frame.file.starts_with(crate::build::RUNTIME_SOURCE));
    (
        failure.kind,
        frames
            .map(|frame| (frame.file.rsplit('/').next().unwrap_or_default(), frame.line))
            .collect(),
    )
}

/// The innermost line of the workspace from which the run came to the callee, before it turned aside.
fn call_site(stack: &[Frame], callee: &str, project: &Project) -> Option<(String, String)> {
    let aside = stack
        .iter()
        .rposition(|frame| ["kani::callers::probe", OBJECT].contains(&frame.function.as_str()))?;
    let inside = stack[aside..].iter().position(|frame| {
        !frame.function.contains("{closure")
            && sites::name(&frame.function).split('<').next() == callee.split('<').next()
            && !frame.file.starts_with(crate::build::RUNTIME_SOURCE)
    })?;
    stack[aside + inside + 1..].iter().find_map(|frame| {
        Some((
            sites::name(&frame.function),
            format!("{}:{}", project.own_file(frame.file.as_ref())?.display(), frame.line),
        ))
    })
}

struct Watcher<'a, 'b> {
    entry: &'a Obligation<'a>,
    quarry: &'a Quarry,
    project: &'a Project,
    replayer: &'a mut Replayer<'b>,
    sightings: Vec<Sighting>,
    enough: usize,
    is_own_entry: bool,
    /// When the latest was made.
    latest: Instant,
}

impl Rival for Watcher<'_, '_> {
    fn has_won(&mut self) -> bool {
        self.sightings.iter().filter(|each| each.is_firm).count() >= self.enough
            && self.latest.elapsed() > TIME_TO_END
    }
}

impl Observer for Watcher<'_, '_> {
    /// What is not the quarry needs no run.
    fn confirm(&mut self, candidate: &Candidate) -> bool {
        let site = match self.quarry {
            Quarry::Objection(callee) => call_site(&candidate.stack, callee, self.project),
            Quarry::Failure(failure)
                if symptom(failure, self.project) == symptom(candidate, self.project) =>
            {
                None
            }
            Quarry::Failure(_) => return true,
        };
        let is_objection = matches!(self.quarry, Quarry::Objection(_));
        let is_firm = !is_objection || candidate.stack.iter().any(|frame| frame.function == OBJECT);
        // The harness of a recursive public function makes the outermost call itself.
        let is_harnesses = is_objection && site.is_none() && self.is_own_entry;
        if is_harnesses
            || self.sightings.iter().any(|known| (&known.site, known.is_firm) == (&site, is_firm))
        {
            return true;
        }
        let Ok(replay) = self.replayer.run(self.entry, &candidate.draws, NAMING_TIME) else {
            return false;
        };
        if replay.failure().is_none() && candidate.kind != FailureKind::UndefinedBehavior {
            return false;
        }
        // The run has also drawn where to turn aside.
        let is_argument = |input: &Input| {
            replay
                .arguments
                .iter()
                .any(|argument| input.name.split('.').next() == Some(&argument.name))
        };
        let inputs = replay.inputs.iter().filter(|input| is_argument(input)).cloned().collect();
        self.sightings.push(Sighting {
            site,
            is_firm,
            entrance: Entrance { entry_point: self.entry.name.clone(), inputs },
        });
        self.latest = Instant::now();

        true
    }
}

/// `entry` has the switches that bring the quarry about.
pub fn watch(
    entry: &Obligation,
    question: &Question,
    time_limit: Duration,
    decider: &mut Decider,
) -> Watched {
    let Decider { project, solvers, worker, replayer, .. } = decider;
    let (quarry, enough) = (&question.quarry, question.enough(&entry.id));
    let mut watcher = Watcher {
        is_own_entry: question.calls.own_entry == Some(Ok(entry.id.clone())),
        entry,
        quarry,
        project,
        replayer,
        sightings: Vec::new(),
        enough,
        latest: Instant::now(),
    };
    let goal = match quarry {
        Quarry::Failure(failure)
            if let Some(&(file, line)) = symptom(failure, project).1.last() =>
        {
            Goal::FailureAt(file.to_owned(), line)
        }
        _ => Goal::Failure,
    };
    let request = Request {
        solvers: (*solvers).clone(),
        time_limit,
        goal,
        keep_going: true,
        expects_panic: false,
        ..check::request(entry)
    };
    let rest = match worker.race(&entry.target.sources, &request, &mut watcher) {
        Ok(report) if report.gaps.is_empty() => Ok(check::limits(&report, project, entry)),
        Ok(report) => Err(check::describe_gaps_after(time_limit, &report, project, entry, None)),
        Err(error) => Err(format!("{error:#}")),
    };
    Watched {
        sightings: watcher.sightings,
        rest: rest.map_err(|why| format!("from `{}`, {why}", entry.name)),
    }
}
