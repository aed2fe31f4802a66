//! The code under test: the workspace's own functions that some obligations reach.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use refute_harnessgen::mutate::{self, Mutation};

use crate::obligation::Obligation;
use crate::own_code;
use crate::project::Project;

/// In the order of the source. Those of one target must be next to each other in `obligations`.
pub fn mutations(project: &Project, obligations: &[&Obligation]) -> Result<Vec<Mutation>> {
    let mut found = BTreeMap::new();
    for of_target in obligations.chunk_by(|a, b| std::ptr::eq(a.target, b.target)) {
        let (target, reached) = (of_target[0].target, reached_lines(project, of_target)?);
        let trees = own_code::trees(project, target)?;
        // The first is the target's own crate, and all of a test is for checking.
        for (index, tree) in trees.iter().enumerate().skip(target.label.starts_with("test:").into())
        {
            let harnesses = if index == 0 { &target.harnesses[..] } else { &[] };
            for function in mutate::functions(tree, harnesses) {
                let Some(file) = project.own_file(function.file()) else { continue };
                let lines = reached.get(&file);
                if lines.is_some_and(|lines| lines.range(function.lines.clone()).next().is_some()) {
                    for (order, mutation) in function.mutations().into_iter().enumerate() {
                        found.insert(
                            (file.clone(), mutation.line, mutation.column, order),
                            mutation,
                        );
                    }
                }
            }
        }
    }
    Ok(found.into_values().collect())
}

/// The lines of the functions that they reach, by file. They share a target.
fn reached_lines(
    project: &Project,
    obligations: &[&Obligation],
) -> Result<BTreeMap<PathBuf, BTreeSet<u32>>> {
    let graph = own_code::call_graph(project, obligations[0].target)?;
    let runnable = obligations.iter().filter(|obligation| obligation.skipped().is_none());
    let mut lines: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    for index in graph.reachable(runnable.filter_map(|obligation| obligation.routine(&graph))) {
        let routine = &graph.routines[index];
        // What was inlined has no routine of its own.
        for place in routine.definition.iter().chain(&routine.places) {
            lines.entry(&place.file).or_default().insert(place.line);
        }
    }
    let mut own: BTreeMap<PathBuf, BTreeSet<u32>> = BTreeMap::new();
    for (file, lines) in lines {
        if let Some(file) = project.own_file(file.as_ref()) {
            own.entry(file).or_default().extend(lines);
        }
    }
    Ok(own)
}
