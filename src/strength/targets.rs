//! The code under test: the workspace's own functions that some obligations reach.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;
use refute_engine::CallGraph;
use refute_harnessgen::SourceTree;
use refute_harnessgen::mutate::{self, Mutation};

use crate::build::Target;
use crate::obligation::Obligation;
use crate::own_code::{self, Index};
use crate::project::Project;

/// By file, line, column and order within the function.
type Found = BTreeMap<(PathBuf, u32, u32, usize), Mutation>;

/// In the order of the source. Those of one target must be next to each other in `obligations`.
pub fn mutations(project: &Project, obligations: &[&Obligation]) -> Result<Vec<Mutation>> {
    let mut found = Found::new();
    for of_target in obligations.chunk_by(|a, b| std::ptr::eq(a.target, b.target)) {
        let target = of_target[0].target;
        let graph = own_code::call_graph(project, target)?;
        let runnable = of_target.iter().filter(|obligation| obligation.skipped().is_none());
        let roots = runnable.filter_map(|obligation| obligation.routine(&graph)).collect();
        let (trees, reached) =
            (own_code::trees(project, target)?, reached_lines(project, &graph, roots));
        gather(project, target, &trees, &reached, &mut found);
    }
    Ok(found.into_values().collect())
}

/// Of the function that a harness is generated for and of what that calls, but not of the code
/// that makes its inputs.
pub fn mutations_of_function(project: &Project, obligation: &Obligation) -> Result<Vec<Mutation>> {
    let (target, mut found) = (obligation.target, Found::new());
    let trees = own_code::trees(project, target)?;
    let index = Index::new(project, own_code::call_graph(project, target)?, &trees);
    let reached = reached_lines(project, &index.graph, index.routines_of(obligation));
    gather(project, target, &trees, &reached, &mut found);
    Ok(found.into_values().collect())
}

fn gather(
    project: &Project,
    target: &Target,
    trees: &[SourceTree],
    reached: &BTreeMap<PathBuf, BTreeSet<u32>>,
    found: &mut Found,
) {
    // The first is the target's own crate, and all of a test is for checking.
    for (index, tree) in trees.iter().enumerate().skip(target.label.starts_with("test:").into()) {
        let harnesses = if index == 0 { &target.harnesses[..] } else { &[] };
        for function in mutate::functions(tree, harnesses) {
            let Some(file) = project.own_file(function.file()) else { continue };
            let lines = reached.get(&file);
            if lines.is_some_and(|lines| lines.range(function.lines.clone()).next().is_some()) {
                for (order, mutation) in function.mutations().into_iter().enumerate() {
                    found.insert((file.clone(), mutation.line, mutation.column, order), mutation);
                }
            }
        }
    }
}

/// The lines of the functions that these routines reach, by file.
fn reached_lines(
    project: &Project,
    graph: &CallGraph,
    roots: Vec<usize>,
) -> BTreeMap<PathBuf, BTreeSet<u32>> {
    let mut lines: BTreeMap<&str, BTreeSet<u32>> = BTreeMap::new();
    for index in graph.reachable(roots) {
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
    own
}
