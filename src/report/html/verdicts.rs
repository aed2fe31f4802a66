//! A row for each obligation, worst first, which opens to show what is known of it.

use std::cmp::Reverse;

use maud::{Markup, html};
use refute_engine::CoverStatus;

use super::source::Sources;
use super::{anchor, assumptions, counted, prose, title, witness};
use crate::check::{Cover, Verdict};
use crate::exit::Exit;
use crate::output::summary::Summary;
use crate::report::page::Page;

/// With more failures than this, the rows start closed, so that they can be seen together.
const MOST_OPEN: usize = 3;

pub fn section(page: &Page, sources: &Sources) -> Markup {
    let mut order = Vec::from_iter(page.results.iter().enumerate());
    order.sort_by_key(|(_, result)| Reverse((result.verdict, result.exit)));
    let fails = |result: &Summary| result.exit == Exit::Failure;
    let are_few = page.results.iter().filter(|result| fails(result)).count() <= MOST_OPEN;
    html! {
        h2 { "Verdicts" }
        @for group in order.chunk_by(|(_, a), (_, b)| a.verdict == b.verdict) {
            div.rows id=(group[0].1.verdict.word()) {
                @for &(index, result) in group {
                    details open[are_few && fails(result)] {
                        summary { (row(title(&page.results, result), result)) }
                        div.body id=(anchor(index)) { (body(page, index, sources)) }
                    }
                }
            }
        }
    }
}

fn row(title: &str, result: &Summary) -> Markup {
    let unmet = result.covers.iter().filter(|cover| cover.status == CoverStatus::Unmet).count();
    html! {
        span.badge.(result.verdict.word()) { (result.verdict.word()) }
        span.name { (title) }
        @if result.allowance.is_some() { span.tag { "allowed" } }
        @if result.exit == Exit::Failure && result.verdict < Verdict::Unknown {
            span.tag.refuted { "denied" }
        }
        @if result.failures.len() > 1 { span.tag { (result.failures.len()) " witnesses" } }
        @if unmet > 0 { span.tag.unknown { (counted(unmet, "cover")) " not met" } }
        span.gist { (result.gist().unwrap_or_default()) }
        span.figure { (format!("{:.1} s", result.seconds)) }
    }
}

fn body(page: &Page, index: usize, sources: &Sources) -> Markup {
    let result = &page.results[index];
    html! {
        @for (failure, trace) in result.failures.iter().zip(&page.traces[index]) {
            (witness::article(result, failure, trace, sources))
        }
        dl {
            @if let Some(place) = &result.location {
                dt { "Obligation" }
                dd { code { (place.file.display()) ":" (place.line) } }
            }
            @if let Some(reason) = &result.reason { dt { "Reason" } dd { (prose(reason)) } }
            @if let Some(reason) = &result.allowance { dt { "Allowed" } dd { (prose(reason)) } }
            @if !result.suggestions.is_empty() { dt { "Try" } }
            @for idea in &result.suggestions { dd { (prose(idea)) } }
            @if !result.assumptions.is_empty() { dt { "Assuming" } }
            @for assumption in &result.assumptions { dd { (assumptions::brief(assumption)) } }
            @if !result.covers.is_empty() { dt { "Covers" } }
            @for each in &result.covers { dd { (cover(each)) } }
            @if !result.stats.is_empty() { dt { "Work" } dd { pre { (result.stats.join("\n")) } } }
        }
    }
}

fn cover(Cover { message, location, status }: &Cover) -> Markup {
    let (tone, word) = match status {
        CoverStatus::Met => ("proved", "met"),
        CoverStatus::Unmet => ("refuted", "not met"),
        CoverStatus::Undecided => ("unknown", "undecided"),
    };
    html! {
        span.tag.(tone) { (word) } " " (message)
        @if let Some(place) = location { " " span.quiet { (place) } }
    }
}
