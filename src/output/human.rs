//! Results for a reader: a line for each verdict, and a rustc-like diagnostic for each witness.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::ops::Range;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use refute_engine::CoverStatus;
use refute_harnessgen::{Assumption, AssumptionOrigin, Outline, Subject};
use refute_witnesses::{Input, Kind, Place};

use super::{from_here, stats};
use crate::assumptions::NO_REASON;
use crate::check::{Call, Finding, Outcome, Verdict};
use crate::cli::DisplayArguments;
use crate::commands::{Replayed, Status};
use crate::console::{BAD, DOUBTFUL, GOOD};
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::project::Project;

/// Lines up what follows a verdict with the obligation's name.
const INDENT: &str = "           ";
/// The witness's file has them all.
const MOST_INPUTS: usize = 40;
const LONGEST_VALUE: usize = 300;
const WIDEST_NAME: usize = 60;
const MOST_CALLS: usize = 12;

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

    fn title<'o>(&self, obligation: &'o Obligation) -> &'o str {
        if self.shows_ids { &obligation.id } else { &obligation.name }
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
        let mut note = |note: &str| _ = write!(text, "\n{INDENT}{}", printable(note));
        outcome.reason.iter().for_each(|reason| note(reason));
        outcome.suggestions.iter().for_each(|idea| note(&format!("try: {idea}")));
        outcome.allowance(obligation).iter().for_each(|reason| note(&format!("allowed: {reason}")));
        if outcome.verdict.holds() {
            // The reason has the tool's limits, and the summary has those of the environment.
            for assumption in &outcome.assumptions {
                if self.display.verbose {
                    note(&format!("assuming {assumption}"));
                } else if assumption.origin == AssumptionOrigin::Stub {
                    note(&format!("assuming: {}", assumption.statement));
                }
            }
        }
        for cover in &outcome.covers {
            let status = match cover.status {
                CoverStatus::Met => "met",
                CoverStatus::Unmet => "NOT met",
                CoverStatus::Undecided => "undecided",
            };
            let place = cover.location.as_ref().map(|place| format!(" at {place}"));
            note(&format!("cover {status}: {}{}", cover.message, place.unwrap_or_default()));
        }
        outcome
            .stats_to_show(obligation)
            .into_iter()
            .flat_map(stats::lines)
            .for_each(|line| note(&line));
        Some(text)
    }

    /// The diagnostics, and then the totals.
    pub fn conclusion(&self, results: &[(&Obligation, Outcome)]) -> String {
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
            for finding in &outcome.findings {
                let witness = &finding.witness;
                let _ = match outcome.is_documented(obligation) {
                    true => writeln!(
                        documented,
                        "  {}: {}\n    input: {}",
                        self.title(obligation),
                        printable(&witness.message),
                        inputs(&witness.inputs)
                    ),
                    false => writeln!(text, "\n{}", self.diagnostic(obligation, outcome, finding)),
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
            let shared: Vec<_> = shared.into_iter().map(String::as_str).collect();
            let _ = write!(text, "\nsome also assume (-v says which): {}", shared.join("; "));
        }
        text
    }

    fn diagnostic(&self, obligation: &Obligation, outcome: &Outcome, finding: &Finding) -> String {
        let witness = &finding.witness;
        let level =
            if outcome.allowance(obligation).is_some() { Level::WARNING } else { Level::ERROR };
        let title = self.title(obligation);
        let is_function =
            obligation.recipe.is_some_and(|recipe| recipe.subject == Subject::Function);
        let mut group = Group::with_title(level.primary_title(match witness.kind {
            Kind::UndefinedBehavior => format!("{title} has undefined behaviour"),
            Kind::Panic if is_function => format!("{title} panics"),
            _ if is_function => format!("{title} fails"),
            _ => format!("{title} does not hold"),
        }));
        let message = printable(&witness.message);
        let mut notes = Vec::new();
        match witness.location.as_ref().and_then(|place| Some((place, self.excerpt(place)?))) {
            Some((place, (line, span))) => {
                let (label, rest) = message.split_once('\n').unwrap_or((&message, ""));
                let snippet = Snippet::source(line)
                    .line_start(place.line as usize)
                    .path(place.file.display().to_string());
                group =
                    group
                        .element(snippet.annotation(
                            AnnotationKind::Primary.span(span).label(label.to_owned()),
                        ));
                notes.extend((!rest.trim().is_empty()).then(|| rest.to_owned()));
            }
            None => notes.push(message.clone()),
        }
        notes.extend(
            (!witness.inputs.is_empty()).then(|| format!("input: {}", inputs(&witness.inputs))),
        );
        notes.extend((finding.calls.len() > 1).then(|| call_chain(&finding.calls)));
        // A limit or a model of the environment cannot make a real run fail.
        let is_users = |each: &&Assumption| {
            !matches!(each.origin, AssumptionOrigin::ToolLimit | AssumptionOrigin::Environment)
        };
        for Assumption { statement, reason, .. } in obligation.assumptions.iter().filter(is_users) {
            let reason = if reason == NO_REASON { String::new() } else { format!(" ({reason})") };
            notes.push(printable(&format!("assuming: {statement}{reason}")));
        }
        let confirmation = match (witness.kind, finding.replayed) {
            (Kind::UndefinedBehavior, true) => {
                "confirmed by the engine on this input; it fails natively too"
            }
            (Kind::UndefinedBehavior, false) => {
                "confirmed by the engine on this input; a native run hides it"
            }
            (Kind::MissingPanic, _) => "replayed natively: does not panic",
            _ => "replayed natively: fails",
        };
        notes.push(confirmation.to_owned());
        notes.extend(finding.path.iter().map(|path| {
            format!("next: cargo refute replay {} | cargo refute regress", from_here(path))
        }));
        let group =
            group.elements(notes.into_iter().map(|note| Level::NOTE.no_name().message(note)));
        Renderer::styled().render(&[group])
    }

    /// The source line, and the bytes in it to underline: from the place to the end of its expression.
    fn excerpt(&self, place: &Place) -> Option<(String, Range<usize>)> {
        let source = std::fs::read_to_string(self.project.root.join(&place.file)).ok()?;
        let line = source.lines().nth((place.line as usize).checked_sub(1)?)?;
        let mut characters = line.char_indices().skip((place.column as usize).saturating_sub(1));
        let (start, _) = characters.find(|(_, character)| !character.is_whitespace())?;
        let (mut depth, mut in_string) = (0, false);
        let length = line[start..].find(|character| {
            in_string ^= character == '"';
            match character {
                _ if in_string => {}
                '(' | '[' => depth += 1,
                ')' | ']' | ',' | ';' | '{' | '}' if depth == 0 => return true,
                ')' | ']' => depth -= 1,
                _ => {}
            }
            false
        });
        let end = length.map_or(line.len(), |length| start + length);
        Some((line.to_owned(), start..start + line[start..end].trim_end().len()))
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
                skipped
                    .or_else(|| obligation.refusal())
                    .map(|reason| format!("    {}", printable(&reason))),
            );
        }
        lines.join("\n")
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
    let mut text =
        format!("{style}{word:>9}{style:#}  {}  {}", printable(witness.name()), from_here(path));
    let input = (!witness.inputs.is_empty()).then(|| format!("input: {}", inputs(&witness.inputs)));
    for line in detail.iter().chain(&input).flat_map(|note| note.lines()) {
        let _ = write!(text, "\n{INDENT}{}", printable(line));
    }
    text
}

fn inputs(inputs: &[Input]) -> String {
    let mut shown: Vec<_> = inputs
        .iter()
        .take(MOST_INPUTS)
        .map(|i| format!("{} = {}", i.name, abridged(&i.value)))
        .collect();
    shown.extend(
        (inputs.len() > MOST_INPUTS).then(|| format!("and {} more", inputs.len() - MOST_INPUTS)),
    );
    let fits_a_line = shown.iter().map(String::len).sum::<usize>() < 80;
    shown.join(if fits_a_line { ", " } else { ",\n       " })
}

fn abridged(value: &str) -> String {
    if value.len() <= LONGEST_VALUE {
        return value.to_owned();
    }
    let start = &value[..value.floor_char_boundary(LONGEST_VALUE / 2)];
    format!("{start} … {}", &value[value.ceil_char_boundary(value.len() - LONGEST_VALUE / 2)..])
}

fn call_chain(calls: &[Call]) -> String {
    let mut text = "calls, innermost first:".to_owned();
    for (index, Call { function, location }) in calls.iter().enumerate() {
        let left_out = MOST_CALLS / 2..calls.len().saturating_sub(MOST_CALLS / 2);
        if !left_out.contains(&index) {
            let _ = write!(text, "\n  {} at {}", short_function(function), short_place(location));
        } else if index == left_out.start {
            let _ = write!(text, "\n  ({} more)", left_out.len());
        }
    }
    text
}

/// `<Iter<u8> as Iterator>::sum`, without the modules of types or the function's own type arguments.
fn short_function(path: &str) -> String {
    let (mut text, mut skipped_depth) = (String::new(), 0);
    for piece in path.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_' && c != ':') {
        if skipped_depth > 0 {
            // The arrow of a function type closes nothing, so its dash makes up for it.
            skipped_depth +=
                i32::from(piece.ends_with(['<', '-'])) - i32::from(piece.ends_with('>'));
            continue;
        }
        let kept = piece.strip_suffix("::<").inspect(|_| skipped_depth = 1).unwrap_or(piece);
        let mut segments = kept.match_indices("::").map(|(at, _)| &kept[at + 2..]);
        text += segments.find(|rest| rest.starts_with(char::is_uppercase)).unwrap_or(kept);
    }
    text
}

/// A place in another crate, from that crate's folder on.
fn short_place(place: &Place) -> String {
    let text = place.to_string();
    let crate_folder = text.rfind("/src/").and_then(|source| text[..source].rfind('/'));
    crate_folder
        .filter(|_| place.file.is_absolute())
        .map_or(text.clone(), |at| text[at + 1..].to_owned())
}

/// A harness's messages can hold any character, and must not steer the terminal.
pub fn printable(text: &str) -> String {
    let escape = |c: char| {
        if c.is_control() && c != '\n' { c.escape_debug().to_string() } else { c.to_string() }
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_function_keeps_only_what_identifies_it() {
        let sum =
            "<core::slice::Iter<u8> as core::iter::Iterator>::sum::<fn() -> a::B<u8>>::{closure#0}";
        assert_eq!(super::short_function(sum), "<Iter<u8> as Iterator>::sum::{closure#0}");
        assert_eq!(super::short_function("sample::parse::digits"), "sample::parse::digits");
    }
}
