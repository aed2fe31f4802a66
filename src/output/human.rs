//! Results for a reader: a line for each verdict, then the witnesses and the totals.

use std::collections::BTreeMap;
use std::fmt::Write;

use refute_harnessgen::{AssumptionOrigin, Outline};

pub use super::escape::printable;
use super::escape::printable_line;
use super::summary::{Summary, cover_line};
pub use super::wording::{inputs, short_function};
use super::{diagnostic, from_here, stats};
use crate::check::{Outcome, Verdict};
use crate::cli::{CargoArguments, DisplayArguments};
use crate::commands::{Replayed, Status};
use crate::console::{BAD, DOUBTFUL, GOOD};
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::project::Project;

/// Lines up what follows a verdict with the obligation's name.
const INDENT: &str = "           ";
const WIDEST_NAME: usize = 60;

pub struct Human<'a> {
    project: &'a Project,
    display: DisplayArguments,
    /// Names alone are ambiguous when there is more than one target.
    shows_ids: bool,
    width: usize,
}

impl<'a> Human<'a> {
    pub fn new<'o>(
        project: &'a Project,
        display: DisplayArguments,
        obligations: impl Iterator<Item = &'o Obligation<'o>>,
    ) -> Self {
        let obligations: Vec<_> = obligations.collect();
        let shows_ids =
            obligations.windows(2).any(|pair| !std::ptr::eq(pair[0].target, pair[1].target));
        let human = Self { project, display, shows_ids, width: 0 };
        let widths = obligations.iter().map(|obligation| human.title(obligation).chars().count());
        Self { width: widths.max().unwrap_or_default().min(WIDEST_NAME), ..human }
    }

    fn title(&self, obligation: &Obligation) -> String {
        printable_line(if self.shows_ids { &obligation.id } else { &obligation.name })
    }

    pub fn verdict(&self, obligation: &Obligation, outcome: &Outcome) -> Option<String> {
        let (word, exit) = (outcome.verdict.word(), outcome.exit(obligation));
        let (style, word) = match (outcome.verdict, exit) {
            (_, Exit::Success) if self.display.quiet => return None,
            (Verdict::Proved, _) => (GOOD, word.to_owned()),
            (_, Exit::Failure) => (BAD, word.to_uppercase()),
            _ => (DOUBTFUL, word.to_owned()),
        };
        let (title, width, seconds) =
            (self.title(obligation), self.width, outcome.time.as_secs_f64());
        let mut text = format!("{style}{word:>9}{style:#}  {title:width$}  {seconds:4.1}s");
        let mut note = |note: &str| text += &indented(note);
        outcome.reason.iter().for_each(|reason| note(reason));
        outcome.proof.iter().flat_map(|proof| proof.lines(self.display.verbose)).for_each(|line| note(&line));
        outcome.suggestions.iter().for_each(|idea| note(&format!("try: {idea}")));
        outcome.allowance(obligation).iter().for_each(|reason| note(&format!("allowed: {reason}")));
        if outcome.verdict.holds() {
            // The reason has the tool's limits, and the summary has those of the environment.
            for assumption in &outcome.assumptions {
                if self.display.verbose {
                    note(&format!("assuming {assumption}"));
                } else if assumption.origin == AssumptionOrigin::Stub
                    || crate::assumptions::narrows_a_goal(assumption)
                {
                    note(&format!("assuming: {}", assumption.statement));
                }
            }
        }
        outcome.covers.iter().for_each(|cover| note(&cover_line(cover)));
        outcome
            .stats_to_show(obligation)
            .into_iter()
            .flat_map(stats::lines)
            .for_each(|line| note(&line));
        Some(text)
    }

    /// The diagnostics, and then the totals.
    pub fn conclusion(&self, results: &[(&Obligation, Outcome)], cargo: &CargoArguments) -> String {
        let (mut text, mut documented) = (String::new(), String::new());
        let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
        let mut shared = std::collections::BTreeSet::new();
        for (obligation, outcome) in results {
            *counts.entry(outcome.verdict).or_default() += 1;
            let relied_on = outcome.assumptions.iter().filter(|_| outcome.verdict.holds());
            shared.extend(
                relied_on
                    .filter(|each| each.origin == AssumptionOrigin::Environment)
                    .map(|each| &each.statement),
            );
            let (title, summary) =
                (self.title(obligation), Summary::of(obligation, outcome, cargo));
            for failure in &summary.failures {
                let _ = match outcome.is_documented(obligation) {
                    true => writeln!(
                        documented,
                        "  {title}: {}\n    input: {}",
                        printable_line(&failure.message),
                        inputs(&failure.inputs)
                    ),
                    false => {
                        let root = &self.project.root;
                        writeln!(text, "\n{}", diagnostic::render(root, &title, &summary, failure))
                    }
                };
            }
        }
        if !documented.is_empty() && !self.display.quiet {
            text =
                format!("\nThese panic, as their documentation says they may:\n{documented}{text}");
        }
        let counts: Vec<_> =
            counts.iter().map(|(verdict, count)| format!("{count} {}", verdict.word())).collect();
        let _ = write!(text, "\n{}", counts.join(", "));
        let allowed =
            results.iter().filter(|(obligation, outcome)| outcome.allowance(obligation).is_some());
        if let allowed @ 1.. = allowed.count() {
            let _ = write!(text, " ({allowed} allowed)");
        }
        if !shared.is_empty() && !self.display.quiet && !self.display.verbose {
            let shared: Vec<_> = shared.into_iter().map(|each| printable_line(each)).collect();
            let _ = write!(text, "\nsome also assume (-v says which): {}", shared.join("; "));
        }
        text
    }

    pub fn list(&self, obligations: &[&Obligation]) -> String {
        let mut lines = Vec::new();
        for obligation in obligations {
            let (title, width, harness) = (self.title(obligation), self.width, obligation.harness);
            lines.push(format!("{title:width$}  {}", obligation.location));
            outline(&obligation.inputs, 1, &mut lines);
            lines.extend(
                obligation.documents_panics().then(|| "    documents its panics".to_owned()),
            );
            lines.extend(harness.should_panic.then(|| "    should panic".to_owned()));
            lines.extend(harness.unwind.map(|bound| format!("    loop bound: {bound}")));
            lines.extend(
                obligation
                    .assumptions
                    .iter()
                    .map(|assumption| format!("    assuming {assumption}")),
            );
            let skipped = obligation.skipped().map(|reason| format!("skipped: {reason}"));
            lines.extend(
                skipped.or_else(|| obligation.refusal()).map(|reason| format!("    {reason}")),
            );
        }
        Vec::from_iter(lines.iter().map(|line| printable_line(line))).join("\n")
    }
}

fn outline(nodes: &[Outline], depth: usize, lines: &mut Vec<String>) {
    for Outline { name, type_name, constraint, parts } in nodes {
        let type_name = type_name.as_ref().map(|name| format!(": {name}")).unwrap_or_default();
        let constraint = constraint.as_ref().map(|words| format!(", {words}")).unwrap_or_default();
        lines.push(format!("{}{name}{type_name}{constraint}", "    ".repeat(depth)));
        outline(parts, depth + 1, lines);
    }
}

pub fn replayed(Replayed { path, witness, status, detail, .. }: &Replayed) -> String {
    let (style, word) = match status {
        Status::Fails => (BAD, "FAILS"),
        Status::Passes => (GOOD, "passes"),
        Status::Stale => (DOUBTFUL, "stale"),
        Status::Unknown => (DOUBTFUL, "unknown"),
    };
    let subject = printable_line(&format!("{}  {}", witness.name(), from_here(path)));
    let mut text = format!("{style}{word:>9}{style:#}  {subject}");
    let input = (!witness.inputs.is_empty()).then(|| format!("input: {}", inputs(&witness.inputs)));
    text.extend(detail.iter().chain(&input).map(|note| indented(note)));
    text
}

/// Each line starts with a break and the indent, so that none can pass for a verdict.
fn indented(note: &str) -> String {
    note.lines().map(|line| format!("\n{INDENT}{}", printable(line))).collect()
}
