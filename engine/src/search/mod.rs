//! Decides one request: explores with ever deeper loop bounds until no input is cut off.

mod exploration;
mod findings;
mod hunt;
mod profile;
mod world;

use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::exec::{Executor, Occurrence};
use crate::image::{Callee, Image};
use crate::ir::{Function, Origin};
use crate::limits::Limits;
use crate::shims::Environment;
use crate::solver::Solver;
use crate::symbols::Symbols;
use crate::{Bound, Candidate, CoverStatus, Gap, Observer, Report, Request, survey};
use exploration::Exploration;
use findings::{Findings, Stop};
use hunt::Hunt;
use profile::{Profile, Whereabouts};
use world::Rules;

const FIRST_BOUND: u32 = 4;
const BOUND_GROWTH: u32 = 4;
/// How long states run before open events get a first look.
const SLICE: Duration = Duration::from_millis(1500);
/// Most proofs are over before the hunt starts.
const HUNT_DELAY: Duration = Duration::from_millis(700);
const TURN: Duration = Duration::from_millis(300);
/// The exhaustive search gets this many times as long as the hunt.
const HUNT_SHARE: u32 = 2;
const FIRST_PATIENCE: Duration = Duration::from_millis(1000);
const PATIENCE_GROWTH: u32 = 4;

struct Search<'a> {
    request: &'a Request,
    observer: &'a mut dyn Observer,
    entry: Rc<Function>,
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
    let start = Instant::now();
    run_on(&Image::new(symbols, request.expects_panic), request, observer).unwrap_or_else(|| {
        let time_limit = request.time_limit.saturating_sub(start.elapsed());
        run_on(&Image::new(symbols, true), &Request { time_limit, ..request.clone() }, observer)
            .expect("the image has landing pads")
    })
}

/// None if a panic is caught, and the image has no landing pads.
fn run_on(image: &Image<'_>, request: &Request, observer: &mut dyn Observer) -> Option<Report> {
    let limits =
        Limits { deadline: Instant::now() + request.time_limit, memory: request.memory_limit };
    let entry = match image.exported(&request.entry).and_then(|id| image.callee(id)) {
        Some(Callee::Body(entry)) if entry.parameters.is_empty() => entry,
        _ => {
            let what = format!("a harness whose entry `{}` is not in the bitcode", request.entry);
            let gaps = vec![Gap::Unsupported { what, stack: Vec::new() }];
            return Some(Report { gaps, ..Report::default() });
        }
    };
    let solver = Solver::new(request.z3.clone(), request.seed, request.strategy, limits);
    let environment = Environment::new(request.draws.clone(), request.sizes);
    let mut executor = Executor::new(image, solver, environment, entry.blocks[0].exit_origin);
    executor.expects_panic = request.expects_panic;
    let hunt = (request.draws.is_none() && !request.strategy.is_plain)
        .then(|| Hunt::new(entry.clone(), request.unwind, request.seed));
    let (findings, hunted) = (Findings::default(), Instant::now() + HUNT_DELAY);
    let mut search = Search {
        request,
        observer,
        entry,
        executor,
        findings,
        limits,
        hunt,
        hunted,
        profile: Profile::start(),
    };
    for label in survey::cover_labels(image.symbols, &request.entry) {
        search.findings.set_cover(&label, CoverStatus::Undecided);
    }

    let outcome = search.deepen();

    let Search { findings: Findings { mut report, .. }, executor, profile, .. } = search;
    report.spots = profile.into_spots(executor.solver.work);
    match outcome {
        Err(Stop::Exhausted(gap)) => report.gaps.push(gap),
        Err(Stop::MustUnwind) => return None,
        Err(Stop::Failed) | Ok(()) => {}
    }
    if executor.solver.has_limited_integers {
        report
            .bounds
            .push(Bound::Choice("each drawn `Int` is within the range of `i128`".to_owned()));
    }
    report.premises = executor.premises.into_iter().collect();
    Some(report)
}

impl Search<'_> {
    fn deepen(&mut self) -> Result<(), Stop> {
        let cap = self.request.unwind;
        let mut unwind = if self.request.draws.is_some() { cap } else { FIRST_BOUND.min(cap) };
        loop {
            let mut exploration = Exploration::new(
                self.entry.clone(),
                Rules { unwind, merges: self.request.strategy.merges },
            );
            let outcome = self.explore(&mut exploration);
            if let Err(Stop::Exhausted(_)) = outcome {
                self.findings.report.busy_at = exploration.busy_at();
            }
            outcome?;
            if exploration
                .open
                .iter()
                .all(|reach| matches!(reach.event.occurrence, Occurrence::Cover(_)))
                && self.findings.report.gaps.is_empty()
            {
                self.findings.report.deepest_bound = Some(unwind);
            }
            if exploration.cut.is_none() || unwind == cap {
                self.conclude(exploration);
                return Ok(());
            }
            unwind = unwind.saturating_mul(BOUND_GROWTH).min(cap);
            self.observer.deepening(unwind);
        }
    }

    fn explore(&mut self, exploration: &mut Exploration) -> Result<(), Stop> {
        while !exploration.advance(self, Instant::now() + SLICE)? {
            exploration.settle(self, FIRST_PATIENCE / 4, Instant::now() + SLICE / 3)?;
        }
        self.finish(exploration)
    }

    /// `place` is given the instruction that ran last.
    fn sample(&mut self, now: Instant, place: impl FnOnce(Origin) -> Whereabouts) {
        self.profile.sample(self.executor.solver.work, now, || place(self.executor.origin));
    }

    /// Gives the hunt its share of the time, if the exhaustive search has had a turn's worth.
    fn share_time(&mut self, now: Instant) -> Result<(), Stop> {
        let waited = now - self.hunted;
        let Some(mut hunt) = self.hunt.take_if(|_| waited >= TURN) else { return Ok(()) };
        let left = self.limits.deadline.saturating_duration_since(Instant::now());
        hunt.advance(self, (waited / HUNT_SHARE).min(left))?;
        (self.hunt, self.hunted) = (Some(hunt), Instant::now());
        Ok(())
    }

    /// Settles the open events. A pass that a deeper one will replace gets only a little time.
    fn finish(&mut self, exploration: &mut Exploration) -> Result<(), Stop> {
        let mut patience = FIRST_PATIENCE;
        loop {
            let is_superseded =
                |pass: &Exploration| pass.cut.is_some() && pass.rules.unwind < self.request.unwind;
            let until = if is_superseded(exploration) {
                Instant::now() + SLICE
            } else {
                self.limits.deadline
            };
            let (is_last, cap) = (is_superseded(exploration), self.request.unwind);
            let outcome = exploration
                .settle(self, patience, until)
                .and_then(|()| Ok(self.limits.check([])?));
            exploration.prune(self);
            // A cover that is hard to decide does not weaken the verdict.
            let only_covers = exploration
                .open
                .iter()
                .all(|reach| matches!(reach.event.occurrence, Occurrence::Cover(_)));
            match outcome {
                Err(Stop::Exhausted(_)) if only_covers => return Ok(()),
                other => other?,
            }
            let is_stuck = exploration.open.iter().all(|reach| reach.trouble.is_some());
            if is_last || is_stuck || exploration.cut.is_some() && exploration.rules.unwind < cap {
                return Ok(());
            }
            patience *= PATIENCE_GROWTH;
        }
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
        struct Credulous;
        impl Observer for Credulous {
            fn confirm(&mut self, _: &Candidate) -> bool {
                true
            }
        }
        let request = Request {
            draws: Some(candidate.draws.clone()),
            time_limit: self.limits.deadline.saturating_duration_since(Instant::now()),
            keep_going: true,
            ..self.request.clone()
        };
        run_on(self.executor.image, &request, &mut Credulous).is_some_and(|report| {
            report.failures.iter().any(|failure| failure.kind == candidate.kind)
        })
    }
}
