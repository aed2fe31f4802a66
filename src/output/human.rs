//! Results for a reader: a line for each verdict, then the witnesses and the totals.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;

use refute_harnessgen::{AssumptionOrigin, Outline};

pub use super::escape::printable;
use super::escape::printable_line;
use super::summary::{Summary, cover_line};
pub use super::wording::{inputs, short_function};
use super::{diagnostic, from_here};
use crate::check::{Outcome, Verdict};
use crate::cli::{CargoArguments, DisplayArguments};
use crate::commands::{Replayed, Status};
use crate::console::{BAD, DOUBTFUL, GOOD};
use crate::exit::Exit;
use crate::lock::Difference;
use crate::obligation::Obligation;
use crate::project::Project;

/// Lines up what follows a verdict with the obligation's name.
const INDENT: &str = "           ";
const WIDEST_NAME: usize = 60;

pub struct Human<'a> {
    /// The workspace's.
    pub root: &'a Path,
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
        Self::for_names(
            &project.root,
            display,
            obligations.map(|it| (&*it.id, &*it.name)).collect(),
        )
    }

    /// For results with these ids and names.
    pub fn for_names(root: &'a Path, display: DisplayArguments, all: Vec<(&str, &str)>) -> Self {
        let targets = Vec::from_iter(all.iter().map(|(id, name)| id.strip_suffix(name)));
        let shows_ids = targets.windows(2).any(|pair| pair[0] != pair[1]);
        let human = Self { root, display, shows_ids, width: 0 };
        let widths = all.iter().map(|(id, name)| human.title(id, name).chars().count());
        Self { width: widths.max().unwrap_or_default().min(WIDEST_NAME), ..human }
    }

    fn title(&self, id: &str, name: &str) -> String {
        printable_line(if self.shows_ids { id } else { name })
    }

    pub fn verdict(&self, obligation: &Obligation, outcome: &Outcome) -> Option<String> {
        self.line(&Summary::of(obligation, outcome, &CargoArguments::default()))
    }

    /// A verdict, with the notes below it.
    pub fn line(&self, result: &Summary) -> Option<String> {
        let word = result.verdict.word();
        let (style, word) = match (result.verdict, result.exit) {
            (_, Exit::Success) if self.display.quiet => return None,
            (Verdict::Proved, _) => (GOOD, word.to_owned()),
            (_, Exit::Failure) => (BAD, word.to_uppercase()),
            _ => (DOUBTFUL, word.to_owned()),
        };
        let (title, width) = (self.title(&result.id, &result.name), self.width);
        let time =
            if result.is_cached { "cached".to_owned() } else { format!("{:4.1}s", result.seconds) };
        let mut text = format!("{style}{word:>9}{style:#}  {title:width$}  {time}");
        let mut note = |note: &str| text += &indented(note);
        result.reason.iter().for_each(|reason| note(reason));
        let proof = result
            .proof
            .iter()
            .flat_map(|it| it.lines(result.verdict.holds(), self.display.verbose));
        proof.for_each(|line| note(&line));
        result.suggestions.iter().for_each(|idea| note(&format!("try: {idea}")));
        result.allowance.iter().for_each(|reason| note(&format!("allowed: {reason}")));
        if result.verdict.holds() {
            // The reason has the tool's limits, and the summary has those of the environment.
            for assumption in &result.assumptions {
                if self.display.verbose {
                    note(&format!("assuming {assumption}"));
                } else if assumption.origin == AssumptionOrigin::Stub
                    || crate::assumptions::narrows_a_goal(assumption)
                {
                    note(&format!("assuming: {}", assumption.statement));
                }
            }
        }
        result.covers.iter().for_each(|cover| note(&cover_line(cover)));
        result.stats.iter().for_each(|line| note(line));
        Some(text)
    }

    /// The diagnostics, and then the totals.
    pub fn conclusion(&self, results: &[Summary]) -> String {
        let (mut text, mut documented) = (String::new(), String::new());
        for result in results {
            let title = self.title(&result.id, &result.name);
            for failure in &result.failures {
                let _ = match result.is_documented {
                    true => writeln!(
                        documented,
                        "  {title}: {}\n    input: {}",
                        printable_line(&failure.message),
                        inputs(&failure.inputs)
                    ),
                    false => writeln!(
                        text,
                        "\n{}",
                        diagnostic::render(self.root, &title, result, failure)
                    ),
                };
            }
        }
        if !documented.is_empty() && !self.display.quiet {
            text =
                format!("\nThese panic, as their documentation says they may:\n{documented}{text}");
        }
        let _ = write!(text, "\n{}", totals(results));
        let relied_on =
            results.iter().filter(|it| it.verdict.holds()).flat_map(|it| &it.assumptions);
        let shared = relied_on.filter(|each| each.origin == AssumptionOrigin::Environment);
        let shared = BTreeSet::from_iter(shared.map(|each| printable_line(&each.statement)));
        if !shared.is_empty() && !self.display.quiet && !self.display.verbose {
            let _ = write!(
                text,
                "\nsome also assume (-v says which): {}",
                Vec::from_iter(shared).join("; ")
            );
        }
        text
    }

    /// Those that fail the run come last.
    pub fn differences(&self, all: &[Difference]) -> Option<String> {
        let mut text = String::new();
        for of_lock in all.chunk_by(|a, b| a.lock == b.lock) {
            let lock = printable_line(&of_lock[0].lock.to_string_lossy());
            let (weaker, others): (Vec<_>, Vec<_>) =
                Difference::by_obligation(of_lock).partition(|own| own.iter().any(|it| it.weakens));
            let others = if self.display.quiet { Vec::new() } else { others };
            let heads = [
                (
                    others,
                    format!(
                        "{DOUBTFUL}note{DOUBTFUL:#}: these differ from {lock}, but are no weaker"
                    ),
                ),
                (weaker, format!("{BAD}error{BAD:#}: these are weaker than {lock} says")),
            ];
            for (obligations, head) in heads.into_iter().filter(|(it, _)| !it.is_empty()) {
                let _ = write!(text, "\n{head}\n");
                for own in obligations {
                    let _ = writeln!(text, "  {}", printable_line(&own[0].id));
                    let lines = own.iter().flat_map(Difference::lines);
                    lines.for_each(|line| _ = writeln!(text, "    {}", printable_line(&line)));
                }
            }
        }
        let advice = "to accept this, run `cargo refute check` with the options that it was locked with, and commit the lock file";
        (!text.is_empty()).then(|| format!("{text}\n{advice}"))
    }

    pub fn list(&self, obligations: &[&Obligation]) -> String {
        let mut lines = Vec::new();
        for obligation in obligations {
            let (title, width, harness) =
                (self.title(&obligation.id, &obligation.name), self.width, obligation.harness);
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

fn totals(results: &[Summary]) -> String {
    let mut counts: BTreeMap<Verdict, usize> = BTreeMap::new();
    results.iter().for_each(|result| *counts.entry(result.verdict).or_default() += 1);
    let counts =
        Vec::from_iter(counts.iter().map(|(verdict, count)| format!("{count} {}", verdict.word())));
    let allowed = results.iter().filter(|result| result.allowance.is_some()).count();
    match (counts.join(", "), allowed) {
        _ if results.is_empty() => "no obligation falls to this run".to_owned(),
        (counts, 0) => counts,
        (counts, _) => format!("{counts} ({allowed} allowed)"),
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
