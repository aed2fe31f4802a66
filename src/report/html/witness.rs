//! A witness beside the source at which it fails.

use std::ops::RangeInclusive;

use maud::{Markup, html};
use refute_witnesses::{Kind, Place};

use super::source::{Mark, Source, Sources};
use crate::output::summary::{Failure, Summary};
use crate::output::wording::{short_function, short_place};
use crate::trace::Trace;

const LINES_BEFORE: u32 = 8;
const LINES_AFTER: u32 = 4;
const LINES_AFTER_CLAUSE: u32 = 30;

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
                    (excerpt(place, failure, sources))
                }
                div.facts { (facts(failure)) }
            }
            (super::trace::details(trace))
        }
    }
}

fn excerpt(place: &Place, failure: &Failure, sources: &Sources) -> Markup {
    let mark = |line| (line == place.line).then_some(Mark::Failure(place, failure.columns()));
    html! {
        figure {
            figcaption { (place) }
            @if let Some(file) = sources.file(&place.file) {
                div.source { (file.lines(lines_around(place.line, failure, file), mark)) }
            }
        }
    }
}

/// A clause is about the function that follows it.
fn lines_around(line: u32, failure: &Failure, source: &Source) -> RangeInclusive<u32> {
    let is_clause =
        ["the precondition", "the postcondition"].map(|it| failure.message.starts_with(it));
    if failure.kind == Kind::Contract && is_clause.contains(&true) {
        let furthest = line.saturating_add(LINES_AFTER_CLAUSE);
        return line..=source.end_of_item(line).map_or(furthest, |end| end.min(furthest));
    }
    line.saturating_sub(LINES_BEFORE)..=line.saturating_add(LINES_AFTER)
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
