//! The mutants for a reader, line by line.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::result::{Fate, Mutant, NO_JUDGE, Strength};
use crate::console::{DOUBTFUL, GOOD};
use crate::output::human::printable;

/// How many characters are shown on each side of a change within a long expression.
const CONTEXT: usize = 24;
/// A mark further right than this would push the change off the screen.
const LAST_MARKED_COLUMN: usize = 100;

impl Strength {
    pub fn text(&self) -> String {
        if self.mutants.is_empty() {
            return "strength: no mutants, as the obligations reach nothing to change in the \
                    workspace's own functions"
                .to_owned();
        }
        let having = |fits: fn(&Fate) -> bool| -> Vec<&Mutant> {
            self.mutants.iter().filter(|mutant| fits(&mutant.fate)).collect()
        };
        let survivors = having(|fate| matches!(fate, Fate::Survived { .. }));
        let undecided = having(|fate| matches!(fate, Fate::Undecided { .. }));
        let (unjudged, tried): (Vec<&Mutant>, Vec<_>) = undecided.iter().partition(
            |mutant| matches!(&mutant.fate, Fate::Undecided { reason } if reason == NO_JUDGE),
        );

        let mut text = String::new();
        let mut section = |title: &str, body: String| {
            if !body.is_empty() {
                let _ = write!(text, "{DOUBTFUL}{title}{DOUBTFUL:#}\n{}\n", printable(&body));
            }
        };
        section("Mutants that every obligation accepts:", by_line(&survivors));
        section("Mutants that are undecided:", by_line(&tried));
        section(
            "Mutants that are undecided, as no obligation that holds reaches them:",
            by_function(&unjudged),
        );
        section(
            "Obligations that judge nothing, as they are not known to hold on the real code:",
            self.set_aside(),
        );

        let (all, killed) =
            (self.mutants.len(), having(|it| matches!(it, Fate::Killed { .. })).len());
        let style = if killed == all { GOOD } else { DOUBTFUL };
        let _ = write!(
            text,
            "{style}strength{style:#}: {}: {killed} killed, {} survived, {} undecided",
            mutants(all),
            survivors.len(),
            undecided.len()
        );
        if !survivors.is_empty() {
            text += "\nA survivor shows what the obligations leave open, unless it is equivalent to the real code.";
        }
        text
    }

    fn set_aside(&self) -> String {
        let mut text = String::new();
        for each in self.obligations.iter().filter(|each| !each.verdict.holds()) {
            let reason = each.reason.as_ref().map(|why| format!(": {why}")).unwrap_or_default();
            let _ = writeln!(text, "  {} is {}{reason}", each.name, each.verdict.word());
        }
        text
    }
}

pub fn mutants(count: usize) -> String {
    format!("{count} mutant{}", if count == 1 { "" } else { "s" })
}

fn by_line(mutants: &[&Mutant]) -> String {
    let mut text = String::new();
    let is_same_line = |a: &&Mutant, b: &&Mutant| {
        (&a.location.file, a.location.line) == (&b.location.file, b.location.line)
    };
    for of_line in mutants.chunk_by(is_same_line) {
        let Mutant { location, function, source_line, .. } = of_line[0];
        let (file, line) = (location.file.display(), location.line);
        let is_unreached = |it: &&Mutant| matches!(it.fate, Fate::Survived { unreached: true, .. });
        let note = if of_line.iter().all(is_unreached) { ": no input gets here" } else { "" };
        let _ =
            writeln!(text, "\n{file}:{line}, in `{function}`{note}\n    {}", source_line.trim());
        for (index, mutant) in of_line.iter().enumerate() {
            let before: String =
                source_line.chars().take(mutant.location.column as usize - 1).collect();
            let indent = printable(before.trim_start()).chars().count();
            let mark = match indent <= LAST_MARKED_COLUMN {
                true => format!("{:indent$}^", ""),
                false => format!("column {}:", mutant.location.column),
            };
            let (original, replacement) = around_difference(&mutant.original, &mutant.replacement);
            let _ = write!(text, "    {mark} `{original}` to `{replacement}`");
            let _ = match &mutant.fate {
                Fate::Survived { bounded: true, .. } => writeln!(text, " (bounded)"),
                // Once for all the mutants that share it.
                Fate::Undecided { reason }
                    if of_line.get(index + 1).is_none_or(|next| next.fate != mutant.fate) =>
                {
                    writeln!(text, "\n  = {reason}")
                }
                _ => writeln!(text),
            };
        }
    }
    text
}

fn by_function(all: &[&Mutant]) -> String {
    let mut counts = BTreeMap::new();
    for Mutant { location, function, .. } in all {
        *counts.entry((&location.file, function)).or_default() += 1;
    }
    let line = |((file, function), count): ((&std::path::PathBuf, _), _)| {
        format!("  {} in `{function}`, in {}\n", mutants(count), file.display())
    };
    counts.into_iter().map(line).collect()
}

/// Both texts, without most of what they start and end with alike.
fn around_difference(a: &str, b: &str) -> (String, String) {
    let (a, b): (Vec<char>, Vec<char>) = (a.chars().collect(), b.chars().collect());
    let start = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let ends = a[start..].iter().rev().zip(b[start..].iter().rev());
    let end = ends.take_while(|(a, b)| a == b).count();
    let surplus = |shared: usize| if shared > 2 * CONTEXT { shared - CONTEXT } else { 0 };
    let (start, end) = (surplus(start), surplus(end));
    let dots = |cut: usize| if cut > 0 { "…" } else { "" };
    let shorten = |text: &[char]| {
        format!("{}{}{}", dots(start), String::from_iter(&text[start..text.len() - end]), dots(end))
    };
    (shorten(&a), shorten(&b))
}
