//! One build, in which each new candidate is judged.

use anyhow::Result;
use refute_harnessgen::draft::Trial;
use refute_witnesses::{Ending, Kind};

use super::candidates::{Candidate, Candidates, Source, Status};
use super::samples::{self, Sample};
use super::workshop::{Workshop, variant};
use crate::check::{Failure, NAMING_TIME, Outcome, Pool, Verdict};
use crate::console::{self, Progress};
use crate::native::Replayer;
use crate::obligation::Obligation;
use crate::project::Package;

/// A documented claim gets the whole time limit, and any other this part of it.
const PARTS_OF_LIMIT: u32 = 6;
/// After so many, the solver is taken to be no match for the function, and no template is tried.
const MOST_UNDECIDED: usize = 4;

pub struct Round<'a> {
    pool: Pool<'a>,
    obligation: &'a Obligation<'a>,
    hurried: &'a Package,
    candidates: &'a mut Candidates,
}

fn is_untried(candidate: &Candidate) -> bool {
    matches!(candidate.status, Status::Untried)
}

impl<'a> Round<'a> {
    /// Gives a failure of the function that no precondition of the contract leaves out.
    pub fn run(
        workshop: &mut Workshop,
        candidates: &mut Candidates,
        number: u32,
    ) -> Result<Option<Failure>> {
        let (function, count) = (workshop.function, candidates.having(is_untried).len());
        let noun = if count == 1 { "candidate" } else { "candidates" };
        console::status(
            "Drafting",
            &format!("`{}`, round {number}: {count} {noun}", function.name),
        );
        let compiled = candidates.having(|it| match it.status {
            Status::Untried | Status::Assumed | Status::Spare => true,
            Status::Holds(..) | Status::Undecided(_) => it.is_precondition(),
            _ => false,
        });
        workshop.build(
            function.frame(),
            &candidates.patches(function, &compiled),
            |pool, obligation| {
                for (at, error) in obligation.target.dropped_patches()? {
                    candidates[compiled[at]].status = Status::DoesNotCompile(error);
                }
                obligation.target.replay_binary()?;
                let (mut hurried, settings) =
                    (obligation.package.clone(), &obligation.package.settings);
                hurried.settings =
                    settings.hurried(settings.timeout() / PARTS_OF_LIMIT, settings.engine());
                let mut round = Round { pool, obligation, hurried: &hurried, candidates };
                round.judge_claims();
                if number == 1 {
                    round.judge_promise_not_to_fail();
                }
                Ok(round.choose_preconditions())
            },
        )
    }

    fn judge_claims(&mut self) {
        // Later claims may have no value where these do not hold.
        let is_asserted =
            |it: &Candidate| it.is_precondition() && it.is_stated() && !it.is_documented();
        for number in self.candidates.having(|it| is_untried(it) && is_asserted(it)) {
            self.judge(&[number]);
        }
        let proposed = self.candidates.having(|it| is_untried(it) && it.source != Source::Runs);
        let mut samples = self.judge(&proposed);
        if self.candidates.has_untried() {
            samples.extend(self.returning_inputs());
            self.judge_templates(samples);
        }
        // Any other precondition must earn its place by leaving out a failure.
        let guesses = self.candidates.having(|it| it.is_precondition() && !it.is_stated());
        for number in guesses {
            let status = &mut self.candidates[number].status;
            if matches!(status, Status::Untried | Status::Holds(..)) {
                *status = Status::Spare;
            }
        }
    }

    /// The strongest first. Each counterexample is tried on all that are left.
    fn judge_templates(&mut self, mut samples: Vec<Sample>) {
        loop {
            self.prune(&samples);
            let candidates = &mut *self.candidates;
            let open = candidates.having(|it| is_untried(it) && !it.is_precondition());
            let may_hold = |it: &Status| matches!(it, Status::Untried | Status::Holds(..));
            let mut next = open.clone();
            next.retain(|&number| !candidates.is_covered(number, may_hold));
            let undecided = candidates
                .having(|it| it.topic.is_some() && matches!(it.status, Status::Undecided(_)));
            if next.is_empty() || undecided.len() >= MOST_UNDECIDED {
                for number in open {
                    let is_covered =
                        candidates.is_covered(number, |it| matches!(it, Status::Holds(..)));
                    candidates[number].status = match is_covered {
                        true => Status::Covered,
                        false => Status::Abandoned,
                    };
                }
                return;
            }
            next.truncate(self.pool.jobs);
            samples = self.judge(&next);
        }
    }

    fn only_returning(&self, trial: Trial) -> Obligation<'a> {
        let claim = if let Trial::Claim(number) = trial { Some(number) } else { None };
        let trials = self
            .candidates
            .premises(claim)
            .into_iter()
            .map(Trial::Assume)
            .chain([Trial::OnlyReturning, trial]);
        Obligation { package: self.hurried, ..variant(self.obligation, trials) }
    }

    fn decide(&self, variant: Obligation) -> Outcome {
        self.pool.map(&[variant], |decider, it| decider.decide(it, &|_| ())).remove(0)
    }

    fn returning_inputs(&self) -> Vec<Sample> {
        let returning = self.only_returning(Trial::Return);
        let first = self.decide(returning.clone()).findings.into_iter().next();
        first.map(|it| samples::more_like(it.witness.draws, &returning)).unwrap_or_default()
    }

    fn prune(&mut self, samples: &[Sample]) {
        if samples.is_empty() {
            return;
        }
        let open = self.candidates.having(is_untried);
        let variants = Vec::from_iter(open.iter().map(|&it| self.only_returning(Trial::Claim(it))));
        let fail = self.pool.map(&variants, |_, variant| samples::fails_on_any(variant, samples));
        for (&number, _) in open.iter().zip(fail).filter(|(_, fails)| *fails) {
            self.candidates[number].status = Status::Pruned;
        }
    }

    /// Gives the counterexamples.
    fn judge(&mut self, numbers: &[usize]) -> Vec<Sample> {
        let job = |&number: &usize| {
            let candidate = &self.candidates[number];
            let package =
                if candidate.is_documented() { self.obligation.package } else { self.hurried };
            let variant = Obligation { package, ..self.only_returning(Trial::Claim(number)) };
            (number, candidate.clause.to_string(), variant)
        };
        let (jobs, progress) =
            (Vec::from_iter(numbers.iter().map(job)), Progress::new(numbers.len()));
        let outcomes = self.pool.map(&jobs, |decider, (number, text, variant)| {
            progress.running(*number, text.clone());
            let outcome = decider.decide(variant, &|_| ());
            progress.finished(*number, None);
            outcome
        });
        let mut counterexamples = Vec::new();
        for (&number, Outcome { verdict, reason, findings, .. }) in numbers.iter().zip(outcomes) {
            let reason = reason.as_deref().map(crate::strength::without_columns);
            self.candidates[number].status = match findings.into_iter().next().map(|it| it.witness)
            {
                Some(witness) if witness.kind == Kind::Contract => {
                    counterexamples.push(witness.draws.clone());
                    Status::Refuted(Failure::of(&witness))
                }
                Some(witness) => {
                    Status::Undecided(format!("a run failed otherwise: {}", witness.message))
                }
                None if verdict.holds() => self.candidates.qualified(number, verdict, reason),
                None if verdict == Verdict::Vacuous => {
                    Status::Undecided("no run returns".to_owned())
                }
                None => Status::Undecided(reason.unwrap_or_default()),
            };
        }
        counterexamples
    }

    /// An assertion is no excuse here, but what the documentation says of panics is.
    fn judge_promise_not_to_fail(&mut self) {
        if self.candidates.never_fails.is_some() {
            let is_excuse = |it: &Candidate| {
                it.is_precondition()
                    && it.is_documented()
                    && !matches!(it.status, Status::DoesNotCompile(_))
            };
            let excuses = self.candidates.having(is_excuse).into_iter().map(Trial::Assume);
            let outcome = self.decide(variant(self.obligation, excuses));
            let status = match outcome.findings.first() {
                Some(finding) => Status::Refuted(Failure::of(&finding.witness)),
                None if outcome.verdict.holds() => Status::Holds(outcome.verdict, outcome.reason),
                None => Status::Undecided(outcome.reason.unwrap_or_default()),
            };
            self.candidates.never_fails.iter_mut().for_each(|(_, it)| *it = status.clone());
        }
    }

    /// While the function fails, takes a spare precondition that leaves out the failing input and
    /// no input on which the function returns.
    fn choose_preconditions(&mut self) -> Option<Failure> {
        let mut replayer = Replayer::new(self.pool.project);
        loop {
            let (obligation, chosen) = (self.obligation, self.candidates.preconditions());
            let plain = Obligation { package: self.hurried, ..variant(obligation, chosen) };
            let witness = self.decide(plain.clone()).findings.into_iter().next()?.witness;
            let spare = self.candidates.having(|it| matches!(it.status, Status::Spare));
            let is_excluded = spare.into_iter().any(|number| {
                let run = replayer.run(
                    &variant(&plain, [Trial::Assume(number)]),
                    &witness.draws,
                    NAMING_TIME,
                );
                run.is_ok_and(|replay| replay.run.ending == Ending::Rejected) && {
                    self.judge(&[number]);
                    matches!(self.candidates[number].status, Status::Holds(..))
                }
            });
            if !is_excluded {
                return Some(Failure::of(&witness));
            }
        }
    }
}
