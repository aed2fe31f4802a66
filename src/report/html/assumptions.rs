//! Each distinct assumption once, with the obligations that make it.

use std::collections::BTreeMap;

use maud::{Markup, html};
use refute_harnessgen::{Assumption, AssumptionOrigin};

use super::{anchor, counted, prose, title};
use crate::assumptions::NO_REASON;
use crate::output::summary::Summary;

pub fn section(results: &[Summary]) -> Markup {
    let mut users: BTreeMap<_, (&Assumption, Vec<usize>)> = BTreeMap::new();
    for (index, result) in results.iter().enumerate() {
        for each in &result.assumptions {
            let key = (each.origin as u8, place(each), &each.statement, &each.reason);
            let (_, indices) = users.entry(key).or_insert((each, Vec::new()));
            indices.push(index);
            indices.dedup();
        }
    }
    html! {
        h2 { "Assumptions" }
        @if users.is_empty() {
            p.quiet { "Nothing is assumed." }
        } @else {
            p.quiet {
                "A proof says nothing of inputs that break these. "
                code { "cargo refute audit" } " reviews them."
            }
            table {
                thead { tr { th { "Assumed" } th { "Because" } th { "Kind" } th { "By" } } }
                tbody { @for (each, indices) in users.values() { (row(each, indices, results)) } }
            }
        }
    }
}

/// Where it is written. The tool's own are nowhere in particular.
fn place(assumption: &Assumption) -> Option<&str> {
    let is_tools =
        matches!(assumption.origin, AssumptionOrigin::ToolLimit | AssumptionOrigin::Environment);
    (!is_tools).then_some(&assumption.location)
}

fn row(assumption: &Assumption, users: &[usize], results: &[Summary]) -> Markup {
    let links = html! {
        @for &index in users {
            div { a href={ "#" (anchor(index)) } { (title(results, &results[index])) } }
        }
    };
    html! {
        tr {
            td {
                (statement(assumption))
                @if let Some(place) = place(assumption) {
                    div.quiet { (assumption.name) " · " (place) }
                }
            }
            td { (prose(&assumption.reason)) }
            td { (assumption.origin) }
            td {
                @if users.len() == 1 { (links) } @else {
                    details { summary { (counted(users.len(), "obligation")) } (links) }
                }
            }
        }
    }
}

pub fn brief(assumption: &Assumption) -> Markup {
    html! {
        (statement(assumption))
        @if assumption.reason != NO_REASON {
            " " span.quiet { "(" (prose(&assumption.reason)) ")" }
        }
    }
}

/// It is Rust if the user wrote it, and otherwise words.
fn statement(assumption: &Assumption) -> Markup {
    let text = &assumption.statement;
    if refute_harnessgen::highlight::is_expression(text) {
        super::source::expression(text)
    } else {
        prose(text)
    }
}
