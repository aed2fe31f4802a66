//! The page as HTML. `maud` escapes all that is put into it.

mod assumptions;
mod lines;
mod source;
mod trace;
mod verdicts;
mod witness;

use std::collections::BTreeMap;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::page::Page;
use crate::exit::Exit;
use crate::lock::Difference;
use crate::output::escape::printable;
use crate::output::summary::Summary;
use source::Sources;

const STYLE: &str = include_str!("style.css");
/// The page has no scripts and loads nothing, and a browser can hold it to that.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

pub fn document(page: &Page) -> String {
    let sources = Sources::new(&page.sources);
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (page.title) " · cargo refute" }
                style { (PreEscaped(STYLE)) }
            }
            body {
                (header(page))
                main {
                    @if !page.differences.is_empty() { section #lock { (differences(&page.differences)) } }
                    section #verdicts { (verdicts::section(page, &sources)) }
                    section #assumptions { (assumptions::section(&page.results)) }
                    section #lines { (lines::section(&page.coverage, &sources)) }
                }
                footer { "cargo refute " (env!("CARGO_PKG_VERSION")) }
            }
        }
    };
    // The Rust escapes of unprintable characters have no markup in them.
    printable(&markup.into_string())
}

fn header(page @ Page { title, results, .. }: &Page) -> Markup {
    let mut counts = BTreeMap::new();
    results.iter().for_each(|result| *counts.entry(result.verdict).or_insert(0) += 1);
    let allowed = results.iter().filter(|result| result.allowance.is_some()).count();
    let (tone, conclusion) = match page.exit() {
        Exit::Success => ("proved", "passes"),
        Exit::Unknown => ("unknown", "is undecided"),
        Exit::Failure | Exit::Error => ("refuted", "fails"),
    };
    html! {
        header {
            h1 { (title) " " span.conclusion.(tone) { (conclusion) } }
            nav {
                a href="#verdicts" { "Verdicts" }
                a href="#assumptions" { "Assumptions" }
                a href="#lines" { "Lines not reached" }
            }
            p.tally {
                @for (verdict, count) in counts.iter().rev() {
                    a.badge.(verdict.word()) href={ "#" (verdict.word()) } {
                        (count) " " (verdict.word())
                    }
                    " "
                }
                @if allowed > 0 { span.quiet { "(" (allowed) " allowed)" } }
            }
        }
    }
}

fn differences(all: &[Difference]) -> Markup {
    html! {
        h2 { "Differences from the lock file" }
        @for own in Difference::by_obligation(all) {
            p {
                code { (own[0].id) }
                @if own.iter().any(|it| it.weakens) { " " span.tag.refuted { "weaker" } }
                @for line in own.iter().flat_map(Difference::lines) { br; (prose(&line)) }
            }
        }
    }
}

/// Names alone are ambiguous when there is more than one target.
fn title<'a>(results: &[Summary], result: &'a Summary) -> &'a str {
    let is_alone = results.iter().all(|other| other.target == result.target);
    if is_alone { &result.name } else { &result.id }
}

/// The id of the element for the result at this index.
fn anchor(index: usize) -> String {
    format!("obligation-{index}")
}

/// The tool's messages put code between backticks.
fn prose(text: &str) -> Markup {
    let is_paired = text.matches('`').count().is_multiple_of(2);
    html! {
        @if is_paired {
            @for (index, part) in text.split('`').enumerate() {
                @if index % 2 == 1 { code { (part) } } @else { (part) }
            }
        } @else { (text) }
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
