//! A witness beside the source at which it fails.

use maud::{Markup, html};
use refute_witnesses::Place;

use super::source::{Mark, Sources};
use crate::output::human::{short_function, short_place};
use crate::output::source_line::Columns;
use crate::output::summary::{Failure, Summary};
use crate::trace::Trace;

const LINES_BEFORE: u32 = 8;
const LINES_AFTER: u32 = 4;

pub fn article(
    result: &Summary,
    failure: &Failure,
    trace: &Result<Trace, String>,
    sources: &Sources,
) -> Markup {
    html! {
        article.witness {
            h3 {
                span.refuted { (result.name) " " (result.predicate(failure)) ": " }
                (failure.message)
            }
            div.sides {
                @if let Some(place) = &failure.location {
                    (excerpt(place, failure.columns(), sources))
                }
                div.facts { (facts(failure)) }
            }
            (super::trace::details(trace))
        }
    }
}

fn excerpt(place: &Place, columns: Columns, sources: &Sources) -> Markup {
    let lines = place.line.saturating_sub(LINES_BEFORE)..=place.line.saturating_add(LINES_AFTER);
    let mark = |line| (line == place.line).then_some(Mark::Failure(place, columns));
    html! {
        figure {
            figcaption { (place) }
            @if let Some(file) = sources.file(&place.file) {
                div.source { (file.lines(lines, mark)) }
            }
        }
    }
}

fn facts(failure: &Failure) -> Markup {
    html! {
        h4 { "Input" }
        @if failure.inputs.is_empty() { p.quiet { "It takes none." } }
        ul.inputs {
            @for input in &failure.inputs {
                li {
                    b { (input.name) } span.quiet { ": " (input.type_name) } " = "
                    (super::source::expression(&input.value))
                }
            }
        }
        @if failure.calls.len() > 1 {
            h4 { "Calls, innermost first" }
            ol.calls {
                @for call in &failure.calls {
                    li {
                        (short_function(&call.function)) " "
                        span.quiet { (short_place(&call.location)) }
                    }
                }
            }
        }
        h4 { "Evidence" }
        p { (failure.confirmation()) }
        @if failure.path.is_some() { h4 { "Next" } }
        @for command in ["explain", "debug"].iter().filter_map(|name| failure.command(name)) {
            p { code.command { (command) } }
        }
    }
}
