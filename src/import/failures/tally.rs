//! Gathers what became of each imported input into a verdict for each obligation.

use std::time::{Duration, Instant};

use anyhow::Result;

use crate::check::{Decided, Finding, Outcome, SavedWitnesses, Verdict};
use crate::cli::{CargoArguments, DisplayArguments, VerdictFormat};
use crate::console;
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::output::conclusion::Conclusion;
use crate::output::human::Human;
use crate::project::Project;

#[derive(Default)]
pub struct Tally<'a>(Vec<Account<'a>>);

struct Account<'a> {
    obligation: &'a Obligation<'a>,
    findings: Vec<Finding>,
    /// Why each of the other inputs is no witness.
    doubts: Vec<String>,
    time: Duration,
}

impl<'a> Tally<'a> {
    /// `place` is where the input stands, and `start` when work on it began.
    pub fn add(
        &mut self,
        obligation: &'a Obligation<'a>,
        place: &str,
        start: Instant,
        result: Result<Finding, String>,
    ) {
        let known = self.0.iter().position(|account| account.obligation.id == obligation.id);
        let index = known.unwrap_or_else(|| {
            let (findings, doubts, time) = Default::default();
            self.0.push(Account { obligation, findings, doubts, time });
            self.0.len() - 1
        });
        let account = &mut self.0[index];
        account.time += start.elapsed();
        let failure = |Finding { witness, .. }: &Finding| (witness.kind, witness.location.clone());
        match result {
            Ok(new) if account.findings.iter().any(|old| failure(old) == failure(&new)) => {}
            Ok(new) => account.findings.push(new),
            Err(doubt) => account.doubts.push(format!("{place} gives no witness: {doubt}")),
        }
    }

    /// Saves the witnesses, and prints the verdicts as `check` does.
    pub fn conclude(
        self,
        project: &Project,
        cargo: &CargoArguments,
        display: DisplayArguments<VerdictFormat>,
    ) -> Result<Exit> {
        let saved = SavedWitnesses::load(project);
        let results = Vec::from_iter(self.0.into_iter().map(|account| account.settle(&saved)));
        let human = Human::new(project, display.general(), results.iter().map(|(each, _)| *each));
        let lines = results.iter().filter_map(|(each, outcome)| human.verdict(each, outcome));
        if display.format == VerdictFormat::Human {
            lines.for_each(|line| console::print(&line));
        }
        Conclusion::of(&results, cargo)?.print(&human, display.format)
    }
}

impl<'a> Account<'a> {
    /// One input that does not fail proves nothing, so the verdict is then `unknown`.
    fn settle(self, saved: &SavedWitnesses) -> (&'a Obligation<'a>, Outcome) {
        let Self { obligation, findings, doubts, time } = self;
        let unknown = Outcome::unknown(doubts.join("; "));
        let mut outcome = Outcome { engine: Decided::Replay, time, findings, ..unknown };
        if !outcome.findings.is_empty() {
            (outcome.verdict, outcome.reason) = (Verdict::Refuted, None);
            doubts.iter().for_each(|doubt| console::warning(doubt));
        }
        outcome.qualify(obligation);
        saved.save(obligation, &mut outcome);
        (obligation, outcome)
    }
}
