//! Decides one request: explores with ever deeper loop bounds until no input is cut off.

mod activation;
mod contest;
mod exploration;
mod findings;
mod hashes;
mod hunt;
mod near;
mod profile;
mod trail;
mod world;

use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::exec::{Executor, Occurrence};
use crate::image::{Callee, Image};
use crate::ir::{Function, Origin};
use crate::limits::Limits;
use crate::shims::{Environment, Hashes};
use crate::solver::Solver;
use crate::state::State;
use crate::symbols::Symbols;
use crate::visits::Tally;
use crate::{
    Bound, Candidate, Cover, CoverStatus, Credulous, Draw, Gap, Goal, Observer, Report, Request,
    landmarks, survey,
};
use exploration::Exploration;
use findings::{Findings, Stop};
use hunt::Hunt;
use profile::{Profile, Whereabouts};
use world::World;

/// Most proofs are over before the hunt starts.
const HUNT_DELAY: Duration = Duration::from_millis(100);
const TIME_BETWEEN_HUNTS: Duration = Duration::from_millis(60);

struct Search<'a> {
    request: &'a Request,
    observer: &'a mut dyn Observer,
    entry: Rc<Function>,
    /// The state before the entry is called.
    start: State,
    executor: Executor<'a>,
    findings: Findings,
    limits: Limits,
    /// Taken out while it runs.
    hunt: Option<Hunt>,
    /// When the hunt last had a turn.
    hunted: Instant,
    profile: Profile,
}

pub fn run(symbols: &Symbols, request: &Request, observer: &mut dyn Observer) -> Report {
    let deadline = Instant::now() + request.time_limit;
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let attempt = |image: &Image<'_>, observer: &mut dyn Observer| {
        let request = Request { time_limit: time_left(), ..request.clone() };
        match &request.goal {
            Goal::Near { witness, question } => {
                Some((near::answer(image, &request, witness, question)?, 0))
            }
            _ => run_on(image, &request, Hashes::Fixed, observer),
        }
    };
    let mut image = Image::new(symbols, request.expects_panic, &request.goal);
    let (report, hashes) = attempt(&image, observer).unwrap_or_else(|| {
        image = Image::new(symbols, true, &request.goal);
        attempt(&image, observer).expect("the image has landing pads")
    });
    let mut report = match request.goal {
        Goal::Failure | Goal::FailureAt(..) => hashes::try_every(
            report,
            hashes,
            &image,
            Request { time_limit: time_left(), ..request.clone() },
        ),
        _ => report,
    };
    landmarks::separate(&mut report);
    report
}

/// Also gives the number of distinct hashes. None if a panic is caught, and the image has no landing pads.
fn run_on(
    image: &Image<'_>,
    request: &Request,
    hashes: Hashes,
    observer: &mut dyn Observer,
) -> Option<(Report, usize)> {
    let mut search = match Search::new(image, request, hashes, observer) {
        Ok(search) => search,
        Err(gap) => return Some((Report { gaps: vec![gap], ..Report::default() }, 0)),
    };
    for label in survey::cover_labels(image.symbols, &request.entry) {
        search.findings.set_cover(&label, CoverStatus::Undecided);
    }
    let unvisited =
        |index| Cover { label: landmarks::label(index), status: CoverStatus::Undecided };
    search.findings.report.covers.extend((0..request.goal.landmarks().len()).map(unvisited));
    let mut report = search.finish()?;
    report.visits = search.executor.tally.take().map(Tally::into_visits).unwrap_or_default();
    if matches!(request.goal, Goal::Failure) && request.draws.is_none() {
        report.spots = search.profile.into_spots(search.executor.solver.work);
    }
    Some((report, search.executor.environment.hasher.hashes()))
}

impl<'a> Search<'a> {
    fn new(
        image: &'a Image<'a>,
        request: &'a Request,
        hashes: Hashes,
        observer: &'a mut dyn Observer,
    ) -> Result<Self, Gap> {
        let limits =
            Limits { deadline: Instant::now() + request.time_limit, memory: request.memory_limit };
        let entry = match image.exported(&request.entry).and_then(|id| image.callee(id)) {
            Some(Callee::Body(entry)) if entry.parameters.is_empty() => entry,
            _ => {
                let what =
                    format!("a harness whose entry `{}` is not in the bitcode", request.entry);
                return Err(Gap::Unsupported { what, stack: Vec::new() });
            }
        };
        let solver = Solver::new(request.solvers.clone(), request.seed, request.strategy, limits);
        let environment = Environment::new(request, hashes);
        let mut executor = Executor::new(image, solver, environment, entry.blocks[0].exit_origin);
        executor.expects_panic = request.expects_panic;
        executor.failure_is_end = matches!(request.goal, Goal::Reach(_));
        executor.tally = matches!(request.goal, Goal::Visits).then(Default::default);
        let (mut findings, hunted) = (Findings::default(), Instant::now() + HUNT_DELAY);
        if let Goal::FailureAt(file, line) = &request.goal {
            findings.only_at = Some((file.clone(), *line));
        }
        let (start, profile) = (State::new(), Profile::start());
        Ok(Self {
            request,
            observer,
            entry,
            start,
            executor,
            findings,
            limits,
            hunt: None,
            hunted,
            profile,
        })
    }

    fn first_world(&self) -> World {
        World::new(self.entry.clone(), self.start.clone())
    }

    /// Runs the search. None if a panic is caught, and the image has no landing pads.
    fn finish(&mut self) -> Option<Report> {
        let Request { draws, strategy, unwind, seed, .. } = self.request;
        self.hunt = (draws.is_none() && !strategy.is_plain)
            .then(|| Hunt::new(self.first_world(), *unwind, *seed));
        let outcome = self.hold_contest().map(|last_pass| self.conclude(last_pass));
        let mut report = std::mem::take(&mut self.findings.report);
        match outcome {
            Err(Stop::Exhausted(gap)) => report.gaps.push(gap),
            Err(Stop::MustUnwind) => return None,
            Err(Stop::Found) | Ok(()) => {}
        }
        if self.executor.solver.has_limited_integers {
            report
                .bounds
                .push(Bound::Choice("each drawn `Int` is within the range of `i128`".to_owned()));
        }
        report.premises = self.executor.premises.iter().copied().collect();
        Some(report)
    }

    /// `place` is given the instruction that ran last.
    fn sample(&mut self, now: Instant, place: impl FnOnce(Origin) -> Whereabouts) {
        self.profile.sample(self.executor.solver.work, now, || place(self.executor.origin));
    }

    /// Gives the hunt its share of the time, if the exhaustive search has had a turn's worth.
    fn share_time(&mut self, now: Instant) -> Result<(), Stop> {
        let waited = now - self.hunted;
        let Some(mut hunt) = self.hunt.take_if(|_| waited >= TIME_BETWEEN_HUNTS) else {
            return Ok(());
        };
        let left = self.limits.deadline.saturating_duration_since(Instant::now());
        hunt.advance(self, hunt.share_of(waited).min(left))?;
        (self.hunt, self.hunted) = (Some(hunt), Instant::now());
        Ok(())
    }

    fn conclude(&mut self, exploration: Exploration) {
        let findings = &mut self.findings;
        if findings.report.gaps.is_empty() {
            let undecided = findings
                .report
                .covers
                .iter_mut()
                .filter(|cover| cover.status == CoverStatus::Undecided);
            undecided.for_each(|cover| cover.status = CoverStatus::Unmet);
        }
        for occurrence in std::mem::take(&mut findings.doubtful) {
            let report = &mut findings.report;
            match occurrence {
                Occurrence::Cover(label) => {
                    let unmet =
                        report.covers.iter_mut().filter(|cover| cover.status == CoverStatus::Unmet);
                    unmet
                        .filter(|cover| *cover.label == *label)
                        .for_each(|cover| cover.status = CoverStatus::Undecided);
                }
                _ => report.bounds.extend(report.passing.is_none().then_some(Bound::MaybeVacuous)),
            }
        }
        findings.report.bounds.extend(exploration.cut);
        let mut trouble = None;
        for reach in exploration.open {
            match reach.event.occurrence {
                Occurrence::Cover(label) => findings.set_cover(&label, CoverStatus::Undecided),
                _ => trouble = trouble.or(reach.trouble).or(Some(Gap::Time)),
            }
        }
        findings.report.gaps.extend(trouble);
    }

    /// A native run may hide undefined behaviour, so the engine runs the one input itself.
    fn fails_concretely(&mut self, candidate: &Candidate) -> bool {
        let failures = self.run_concretely(candidate.draws.clone()).failures;
        failures.iter().any(|failure| failure.kind == candidate.kind)
    }

    fn run_concretely(&self, draws: Vec<Draw>) -> Report {
        let request = Request {
            draws: Some(draws),
            time_limit: self.limits.deadline.saturating_duration_since(Instant::now()),
            keep_going: true,
            goal: if let Goal::Near { .. } = self.request.goal {
                Goal::Failure
            } else {
                self.request.goal.clone()
            },
            ..self.request.clone()
        };
        run_on(self.executor.image, &request, Hashes::Fixed, &mut Credulous).unwrap_or_default().0
    }
}
