//! Puts questions about a witness to the engine.

use std::time::{Duration, Instant};

use anyhow::Result;
use refute_engine::{
    Credulous, Draw, Fate, Formula, Goal, Neighbour, Question, Reply, Report, Request, Solvers,
};

use crate::check::{self};
use crate::obligation::Obligation;
use crate::project::Project;
use crate::worker::Worker;

/// Most questions take milliseconds. One that is hard should not use up the time of the rest.
const SHARE_OF_ONE_QUESTION: u32 = 8;

pub struct Oracle<'a> {
    pub project: &'a Project,
    pub obligation: &'a Obligation<'a>,
    pub witness: &'a [Draw],
    pub solvers: &'a Solvers,
    pub worker: &'a mut Worker,
    /// Of the present step. After it, every answer is [`Search::Unknown`].
    pub deadline: Instant,
}

pub enum Search {
    Found(Neighbour),
    /// There is no such input, within these limits if there are any.
    Absent(Option<String>),
    Unknown,
}

impl Oracle<'_> {
    /// Starts a step that may take this part of the obligation's time limit.
    pub fn allow(&mut self, share: f64) {
        self.deadline = Instant::now() + self.obligation.package.settings.timeout().mul_f64(share);
    }

    pub fn has_time(&self) -> bool {
        Instant::now() < self.deadline
    }

    pub fn ask(&mut self, question: Question) -> Result<Report> {
        let time_limit = self.deadline.saturating_duration_since(Instant::now());
        self.ask_within(
            question,
            time_limit.min(self.obligation.package.settings.timeout() / SHARE_OF_ONE_QUESTION),
        )
    }

    pub fn ask_within(&mut self, question: Question, time_limit: Duration) -> Result<Report> {
        let goal = Goal::Near { witness: self.witness.to_vec(), question };
        let request = Request {
            goal,
            time_limit,
            solvers: self.solvers.clone(),
            ..check::request(self.obligation)
        };
        self.worker.check(&self.obligation.target.sources, &request, &mut Credulous)
    }

    /// The inputs that there was time for, with their fates. Those that break an assumption are left out.
    pub fn try_each(&mut self, inputs: Vec<Vec<u128>>) -> Vec<(Vec<u128>, Fate)> {
        let Ok(Report { reply: Some(Reply::Tried(fates)), .. }) =
            self.ask(Question::Try(inputs.clone()))
        else {
            return Vec::new();
        };
        inputs.into_iter().zip(fates).filter_map(|(input, fate)| Some((input, fate?))).collect()
    }

    pub fn find(&mut self, conditions: &[Formula], fates: &[Fate]) -> Search {
        let question =
            Question::Find { condition: Formula::all(conditions), fates: fates.to_vec() };
        let report = self.has_time().then(|| self.ask(question).ok()).flatten();
        report.map_or(Search::Unknown, |report| self.read(report))
    }

    pub fn read(&self, report: Report) -> Search {
        match report.reply {
            Some(Reply::Found(Some(neighbour))) => Search::Found(neighbour),
            Some(Reply::Found(None)) if report.gaps.is_empty() => {
                Search::Absent(check::limits(&report, self.project, self.obligation))
            }
            _ => Search::Unknown,
        }
    }

    /// An input that meets the conditions, and does not fail as the witness does.
    pub fn find_escape(&mut self, conditions: &[Formula]) -> Search {
        self.find(conditions, &[Fate::Passes, Fate::FailsOtherwise])
    }

    /// False only if no input that meets the assumptions meets these too, whatever the limits.
    pub fn is_possible(&mut self, conditions: &[Formula]) -> bool {
        !matches!(
            self.find(conditions, &[Fate::Passes, Fate::FailsAlike, Fate::FailsOtherwise]),
            Search::Absent(None)
        )
    }
}
