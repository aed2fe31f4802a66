//! Collects what the page shows.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use refute_engine::CoverStatus;
use refute_witnesses::Witness;

use super::page::Page;
use crate::check::{self, LineCoverage, Outcome, Pool};
use crate::cli::{CargoArguments, CheckArguments, DisplayArguments};
use crate::commands::{self, Checked};
use crate::console;
use crate::obligation::Obligation;
use crate::output::summary::Summary;
use crate::project::Project;
use crate::trace::{self, Trace};

/// Runs `check`, which prints as it always does. Also gives the tool's folder under `target`.
pub fn page(arguments: &CheckArguments) -> anyhow::Result<(Page, PathBuf)> {
    let Checked { project, differences, gathered: (mut page, witnesses), .. } =
        commands::check_then(arguments, None, |pool, results| {
            let findings = results.iter().flat_map(|(_, outcome)| &outcome.findings);
            let witnesses = Vec::from_iter(findings.map(|finding| finding.witness.clone()));
            (without_traces(pool, results, &arguments.cargo), witnesses)
        })?;
    let mut traces = traces(&project, arguments, &witnesses).into_iter();
    let of_result = |result: &Summary| traces.by_ref().take(result.failures.len()).collect();
    page.traces = page.results.iter().map(of_result).collect();
    add_witnessed(&mut page);
    Ok((Page { differences, ..page }, project.work))
}

/// The verdicts stand, whatever becomes of the traced build.
fn traces(
    project: &Project,
    arguments: &CheckArguments,
    witnesses: &[Witness],
) -> Vec<Result<Trace, String>> {
    if !witnesses.is_empty() {
        console::status("Tracing", "the run of each witness");
    }
    let display = arguments.display.general();
    let display = DisplayArguments { quiet: !display.verbose, ..display };
    let (cargo, _tidy) = arguments.for_build(project);
    trace::record(project, &cargo, display, &Vec::from_iter(witnesses)).unwrap_or_else(|error| {
        vec![Err(format!("the traced build failed: {error:#}")); witnesses.len()]
    })
}

fn without_traces(pool: Pool, results: &[(&Obligation, Outcome)], cargo: &CargoArguments) -> Page {
    let project = pool.project;
    let obligations = Vec::from_iter(results.iter().map(|(obligation, _)| *obligation));
    let results = Summary::all(results, cargo);
    console::status("Finding", "the lines that no input reaches");
    let mut coverage = check::line_coverage(pool, &obligations).map_err(|e| format!("{e:#}"));
    if let Err(problem) = &coverage {
        console::warning(&format!("the report has no lines: {problem}"));
    }
    let failures = results.iter().flat_map(|result| &result.failures);
    let failing = failures.filter_map(|failure| Some(&failure.location.as_ref()?.file));
    let files = BTreeSet::from_iter(coverage.iter().flat_map(LineCoverage::keys).chain(failing));
    let read = |file: &PathBuf| {
        Some((file.clone(), std::fs::read_to_string(project.root.join(file)).ok()?))
    };
    let sources = files.into_iter().filter_map(read).collect();
    coverage.iter_mut().for_each(|coverage| drop_trivia(coverage, &sources));
    Page {
        title: title(project),
        results,
        differences: Vec::new(),
        traces: Vec::new(),
        coverage,
        sources,
    }
}

/// The fuzzer can get to places that the symbolic engine does not.
fn add_witnessed(Page { results, traces, coverage, .. }: &mut Page) {
    let Ok(coverage) = coverage else { return };
    let stacks = results.iter().flat_map(|result| &result.failures).flat_map(|failure| {
        let calls = failure.calls.iter().map(|call| &call.location);
        calls.chain(&failure.location).map(|place| (&place.file, place.line))
    });
    let steps = traces.iter().flatten().flatten().flat_map(|trace| &trace.steps);
    for (file, line) in stacks.chain(steps.filter_map(|step| step.file.as_ref().zip(step.line))) {
        if let Some(status) = coverage.get_mut(file).and_then(|lines| lines.get_mut(&line)) {
            *status = CoverStatus::Met;
        }
    }
}

/// The compiler gives lines to closing braces and to derived code, and nobody tests those.
fn drop_trivia(coverage: &mut LineCoverage, sources: &BTreeMap<PathBuf, String>) {
    let is_trivial = |line: &&str| {
        let line = line.trim();
        let is_derive = line.starts_with("#[") && line.ends_with(']') && line.contains("derive(");
        is_derive || line.chars().all(|character| "{}()[];,".contains(character))
    };
    coverage.retain(|file, lines| {
        let texts = Vec::from_iter(sources.get(file).into_iter().flat_map(|text| text.lines()));
        lines.retain(|&line, _| !texts.get(line as usize - 1).is_some_and(is_trivial));
        !lines.is_empty()
    });
}

pub(super) fn title(project: &Project) -> String {
    match &project.packages[..] {
        [package] => package.name.clone(),
        _ => project.root.file_name().unwrap_or_default().display().to_string(),
    }
}
