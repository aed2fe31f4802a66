//! A trace for the terminal: a line for each step, with its place, and indented by its depth.

use std::fmt::Write;

use anstyle::Style;

use super::{Step, StepKind, Trace};
use crate::console::{BAD, DOUBTFUL};
use crate::output::escape::{printable, printable_line};

const FAINT: Style = Style::new().dimmed();
/// Beyond this depth, a number takes the place of more indentation.
const DEEPEST_INDENT: u32 = 12;

fn place(step: &Step) -> String {
    let place = step.file.as_ref().zip(step.line);
    let place = place.map(|(file, line)| format!("{}:{line}", file.display()));
    printable_line(&place.unwrap_or_default())
}

impl Trace {
    pub fn for_terminal(&self) -> String {
        let width = self.steps.iter().map(|step| place(step).chars().count()).max().unwrap_or(0);
        let mut out = String::new();
        for step @ Step { depth, kind, text, .. } in &self.steps {
            let mut indent = "  ".repeat(*depth.min(&DEEPEST_INDENT) as usize);
            if *depth > DEEPEST_INDENT {
                let _ = write!(indent, "[{depth}] ");
            }
            let (style, text) = match kind {
                StepKind::Call => (Style::new().bold(), text.clone()),
                StepKind::Omitted => (DOUBTFUL, format!("… {text} …")),
                StepKind::Failure => (BAD, format!("fails: {text}")),
                _ => (Style::new(), text.clone()),
            };
            let mut place = place(step);
            for line in printable(&text).lines() {
                let place = std::mem::take(&mut place);
                let _ = writeln!(
                    out,
                    "  {FAINT}{place:width$}{FAINT:#}  {indent}{style}{line}{style:#}"
                );
            }
        }
        for note in &self.notes {
            let _ = writeln!(out, "  {DOUBTFUL}note{DOUBTFUL:#}: {}", printable(note));
        }
        out
    }
}
