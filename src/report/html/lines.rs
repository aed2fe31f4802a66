//! For each file, the lines that no input reached, among their neighbours.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use maud::{Markup, html};
use refute_engine::CoverStatus;

use super::counted;
use super::source::{Mark, Sources};
use crate::check::LineCoverage;

type Lines = BTreeMap<u32, CoverStatus>;

const CONTEXT: u32 = 3;
/// With more lines to show than this, the files start closed.
const MOST_OPEN: usize = 40;

pub fn section(coverage: &Result<LineCoverage, String>, sources: &Sources) -> Markup {
    html! {
        h2 { "Lines not reached" }
        @match coverage {
            Err(problem) => p { "They could not be found: " (problem) },
            Ok(files) => {
                @let are_few = files.values().flat_map(doubtful).count() <= MOST_OPEN;
                p.quiet {
                    span.tag.refuted { "not reached" }
                    " No input of these obligations gets there, within their assumptions and \
                      limits, such as loop bounds and lengths. Other callers may. "
                    br;
                    span.tag.unknown { "undecided" }
                    " The search ran out of time, or met something that it cannot run. "
                    br;
                    "Only compiled code counts, which leaves out private, generic and inline \
                     functions that nothing uses."
                }
                div.rows { @for (path, lines) in files { (file(path, lines, are_few, sources)) } }
            }
        }
    }
}

fn doubtful(lines: &Lines) -> impl Iterator<Item = u32> {
    lines.iter().filter(|(_, status)| **status != CoverStatus::Met).map(|(line, _)| *line)
}

fn file(path: &Path, lines: &Lines, may_open: bool, sources: &Sources) -> Markup {
    let count = |wanted| lines.values().filter(|status| **status == wanted).count();
    let [reached, unreached, undecided] =
        [CoverStatus::Met, CoverStatus::Unmet, CoverStatus::Undecided].map(count);
    let mark = |line| {
        lines.get(&line).map(|status| match status {
            CoverStatus::Met => Mark::Reached,
            CoverStatus::Unmet => Mark::Unreached,
            CoverStatus::Undecided => Mark::Undecided,
        })
    };
    let shares = [("proved", reached), ("unknown", undecided), ("refuted", unreached)];
    let stretches = stretches(lines);
    html! {
        details open[may_open && !stretches.is_empty()] {
            summary {
                span.name { (path.display()) }
                @if unreached > 0 { span.tag.refuted { (unreached) " not reached" } }
                @if undecided > 0 { span.tag.unknown { (undecided) " undecided" } }
                span.gist {}
                span.figure { (reached) " of " (counted(lines.len(), "line")) " reached" }
                span.bar {
                    @for (tone, share) in shares {
                        i.(tone) style={ "flex:" (share) } {}
                    }
                }
            }
            @if stretches.is_empty() { p.body.quiet { "Some input reaches every line." } }
            @if let Some(source) = sources.file(path) {
                @for stretch in stretches { div.source { (source.lines(stretch, mark)) } }
            }
        }
    }
}

/// The doubtful lines with those around them, joined where they touch.
fn stretches(lines: &Lines) -> Vec<RangeInclusive<u32>> {
    let lines = Vec::from_iter(doubtful(lines));
    let runs = lines.chunk_by(|a, b| b - a <= 2 * CONTEXT + 1);
    runs.map(|run| run[0].saturating_sub(CONTEXT)..=run[run.len() - 1] + CONTEXT).collect()
}
