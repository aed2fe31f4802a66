//! An explanation for a reader.

use anstyle::Style;

use super::explanation::{Explanation, Free, Passing, Precondition, Sufficient};
use crate::check::{Failure, Verdict};
use crate::output::escape::{printable, printable_line};
use crate::output::human::inputs;

const HEADING: Style = Style::new().bold();
const MOST_LISTED: usize = 12;

#[derive(Default)]
struct Text(Vec<String>);

impl Text {
    fn heading(&mut self, words: &str) {
        self.0.extend([String::new(), format!("{HEADING}{}{HEADING:#}", printable_line(words))]);
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.0
            .extend(printable(text).lines().map(|line| format!("{}{line}", "    ".repeat(depth))));
    }

    fn limits(&mut self, limits: Option<&String>) {
        limits.iter().for_each(|limits| self.line(1, &format!("(only within bounds: {limits})")));
    }

    fn failure(&mut self, Failure { message, location, inputs: given, .. }: &Failure) {
        let place = location.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
        self.line(1, &format!("{place}{message}"));
        if !given.is_empty() {
            self.line(1, &format!("input: {}", inputs(given)));
        }
    }

    fn free(&mut self, Free { inputs, fixed, complete, limits }: &Free) {
        self.heading("Inputs that can be anything");
        match (&inputs[..], &fixed[..]) {
            (_, []) => self.line(1, "all of them"),
            ([], _) => self.line(1, if *complete { "none" } else { "none that was found in time" }),
            _ => {
                self.line(1, &list(inputs));
                self.line(1, &format!("as long as {}", list(fixed)));
                if !complete {
                    self.line(1, "(time ran out, so there may be more)");
                }
            }
        }
        self.limits(limits.as_ref());
    }

    fn condition(&mut self, Sufficient { lines, limits, .. }: &Sufficient) {
        if lines.is_empty() {
            self.heading("It fails in this way on every input that meets the assumptions");
        } else {
            self.heading("It always fails in this way if the assumptions hold, and");
            lines.iter().for_each(|line| self.line(1, line));
            self.line(1, "(this is sufficient: other inputs may fail too)");
        }
        self.limits(limits.as_ref());
    }

    fn passing(&mut self, Passing { inputs: given, changes, minimal }: &Passing) {
        self.heading(if *minimal {
            "The nearest input that passes"
        } else {
            "A near input that passes"
        });
        self.line(1, &format!("input: {}", inputs(given)));
        self.line(1, &format!("changed: {}", list(changes)));
    }

    fn precondition(&mut self, Precondition { pasted, verdict, reason, next }: &Precondition) {
        self.heading(&format!("A precondition that excludes it, to go before {}", pasted.before));
        self.line(1, &pasted.rust);
        let reason = reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        match verdict {
            Verdict::Refuted => self.heading("With that, it still fails on other inputs"),
            other => self.heading(&format!("With that, it is {}{reason}", other.word())),
        }
        next.iter().for_each(|failure| self.failure(failure));
    }
}

fn list(items: &[String]) -> String {
    let more =
        (items.len() > MOST_LISTED).then(|| format!("and {} more", items.len() - MOST_LISTED));
    Vec::from_iter(items.iter().take(MOST_LISTED).cloned().chain(more)).join(", ")
}

pub fn of(explanation: &Explanation) -> String {
    let mut text = Text::default();
    text.heading(&format!("{}  {}", explanation.name, explanation.path));
    text.failure(&explanation.failure);
    explanation.reason.iter().for_each(|reason| text.heading(&format!("Not explained: {reason}")));
    explanation.free.iter().for_each(|free| text.free(free));
    explanation.condition.iter().for_each(|condition| text.condition(condition));
    explanation.nearest_passing.iter().for_each(|passing| text.passing(passing));
    explanation.precondition.iter().for_each(|precondition| text.precondition(precondition));
    for note in &explanation.notes {
        text.line(0, &format!("\nnote: {note}"));
    }
    text.0[1..].join("\n")
}
