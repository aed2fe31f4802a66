//! The draft on a terminal.

use anstyle::Style;

use super::candidates::Source;
use super::report::{Draft, Entry, Standing};
use super::wording::count;
use crate::check::Verdict;
use crate::cli::DisplayArguments;
use crate::console::{BAD, DOUBTFUL, GOOD};
use crate::output::escape::{printable, printable_line};

const MOST_SURVIVORS: usize = 3;
const INDENT: &str = "           ";

fn row(style: Style, word: &str, title: &str, notes: &[String]) -> String {
    let notes = notes.iter().flat_map(|note| note.lines());
    let notes = String::from_iter(notes.map(|line| format!("{INDENT}{}\n", printable(line))));
    format!("{style}{word:>9}{style:#}  {}\n{notes}", printable_line(title))
}

/// Limits that are those of the whole contract are said once.
fn entry(entry: &Entry, draft: &Draft) -> String {
    let mut notes = entry.notes();
    notes.retain(|note| entry.verdict != Standing::Bounded || Some(note) != draft.reason.as_ref());
    let style = if entry.verdict == Standing::Proved { GOOD } else { DOUBTFUL };
    row(style, entry.verdict.word(), &format!("{} {}", entry.role, entry.clause), &notes)
}

/// The reviewer should know that something in the comment may be false or was left unchecked.
fn bears_on_comment(entry: &Entry) -> bool {
    let is_quoting = matches!(entry.source, Source::Model { quoting: Some(_) });
    entry.is_documented() || is_quoting && entry.repair_of.is_none() && entry.witness.is_some()
}

pub fn of(draft: &Draft, display: DisplayArguments) -> String {
    let mut parts = Vec::new();
    if !display.quiet {
        parts.push(draft.clauses.iter().map(|it| entry(it, draft)).collect());
    }
    if !display.quiet || !draft.verdict.holds() {
        parts.push(whole(draft));
    }
    parts.push(left_out(draft, display.verbose));
    for finding in &draft.findings {
        let line = |text: &str| format!("   = {}\n", printable(text).replace('\n', "\n     "));
        let notes = finding.notes().into_iter().chain(draft.unread_notes());
        parts.push(format!(
            "{BAD}error{BAD:#}: the documentation of `{}` is false\n  --> {}:{}\n   | {}\n{}",
            printable_line(&draft.name),
            printable_line(&draft.file),
            finding.sentence.line,
            printable_line(&finding.sentence.text),
            String::from_iter(notes.map(|note| line(&note))),
        ));
    }
    let mut last = Vec::new();
    if display.verbose {
        last.extend(draft.unread_notes());
    } else if !draft.unread.is_empty() && !display.quiet {
        last.push(format!(
            "no rule fits {} of the comment; the draft lists them",
            count(draft.unread.len() as u64, "sentence")
        ));
    }
    last.extend((!display.quiet).then(|| draft.effort()));
    last.extend(draft.path.iter().map(|path| format!("the draft is in {path}")));
    parts.push(last.iter().map(|line| printable_line(line) + "\n").collect());
    parts.retain(|part: &String| !part.is_empty());
    parts.join("\n").trim_end().to_owned()
}

fn whole(draft: &Draft) -> String {
    let (style, word) = match (draft.verdict, draft.verdict.word()) {
        (Verdict::Proved, word) => (GOOD, word.to_owned()),
        (Verdict::Refuted | Verdict::Vacuous, word) => (BAD, word.to_uppercase()),
        (_, word) => (DOUBTFUL, word.to_owned()),
    };
    let title = match draft.clauses.len() {
        0 => format!("`{}`, for which no clause was found", draft.name),
        clauses => format!("`{}` with {}", draft.name, count(clauses as u64, "clause")),
    };
    let mut survivors = draft.survivors();
    if survivors.len() > MOST_SURVIVORS + 1 {
        let more = format!("and {} more, which the draft lists", survivors.len() - MOST_SURVIVORS);
        survivors.splice(MOST_SURVIVORS.., [more]);
    }
    row(style, &word, &title, &[draft.notes(), survivors].concat())
}

fn left_out(draft: &Draft, is_verbose: bool) -> String {
    let shown = draft.rejected.iter().filter(|it| is_verbose || bears_on_comment(it));
    let refused = draft.model.iter().flat_map(|account| &account.refused).filter(|_| is_verbose);
    let refused =
        refused.map(|it| row(DOUBTFUL, "refused", &it.text, std::slice::from_ref(&it.reason)));
    match String::from_iter(shown.map(|it| entry(it, draft)).chain(refused)) {
        none if none.is_empty() => none,
        rows => format!("Left out:\n{rows}"),
    }
}
