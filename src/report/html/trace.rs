//! A witness's run, a step to a line.

use maud::{Markup, html};

use super::source::expression;
use super::{counted, prose};
use crate::trace::{Step, StepKind, Trace};

const DEEPEST_INDENT: u32 = 16;
const ARROWS: [char; 2] = ['←', '→'];

pub fn details(trace: &Result<Trace, String>) -> Markup {
    html! {
        @match trace {
            Err(why) => p.quiet { "There is no trace: " (prose(why)) },
            Ok(Trace { steps, notes }) => details.trace open {
                summary { "Trace, " (counted(steps.len(), "step")) }
                div { ol { @for each in steps { (step(each)) } } }
                @for note in notes { p.quiet { (prose(note)) } }
            },
        }
    }
}

fn step(Step { depth, kind, file, line, text }: &Step) -> Markup {
    html! {
        li.call[*kind == StepKind::Call] {
            span.quiet {
                @if let (Some(file), Some(line)) = (file, line) { (file.display()) ":" (line) }
            }
            span style={ "padding-left:" (2 * (*depth).min(DEEPEST_INDENT)) "ch" } {
                @match kind {
                    StepKind::Omitted => span.unknown { "… " (text) " …" },
                    StepKind::Failure => b.refuted { "fails: " (text) },
                    StepKind::End => (text),
                    _ => (code(text)),
                }
            }
        }
    }
}

/// The arrows between the parts of a step are not Rust.
fn code(text: &str) -> Markup {
    html! {
        @for part in text.split_inclusive(ARROWS) {
            @let rust = part.trim_end_matches(ARROWS);
            (expression(rust)) span.quiet { (&part[rust.len()..]) }
        }
    }
}
