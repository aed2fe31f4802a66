//! The workspace's own code, as it is written and as it is compiled.

mod index;
mod script;

use std::path::Path;

use anyhow::Result;
use refute_engine::{CallGraph, Program};
use refute_harnessgen::SourceTree;

pub use index::{FunctionKey, Index};
pub use script::{Script, is_assumption};

use crate::build::{Target, Unit, obligation_files};
use crate::project::Project;

/// The crates of the workspace that a target links, itself first, with their places in its sources.
fn units(project: &Project, target: &Target) -> Result<Vec<(usize, Unit)>> {
    let all = target.unit.with_dependencies()?.into_iter().enumerate();
    Ok(all.filter(|(_, unit)| project.own_file(&unit.root_file()).is_some()).collect())
}

/// The source of each of those crates, with the files of `refute/` in their places. Patches are
/// made for these.
pub fn trees(project: &Project, target: &Target) -> Result<Vec<SourceTree>> {
    let tree = |(_, unit): (usize, Unit)| {
        let edition =
            unit.compilation.arguments.iter().find_map(|each| each.strip_prefix("--edition="));
        let mut tree = SourceTree::load(&unit.root_file(), edition.unwrap_or("2015"));
        for (package, _) in project.root_files.iter().filter(|(_, root)| *root == unit.root_file())
        {
            for file in obligation_files(&package.join("refute"))? {
                place(&mut tree, package, &file);
            }
        }
        Ok(tree)
    };
    units(project, target)?.into_iter().map(tree).collect()
}

/// Adds a file from the package's `refute/` folder to its crate.
pub fn place(tree: &mut SourceTree, package: &Path, file: &Path) -> refute_harnessgen::Placement {
    tree.place(file, &file.strip_prefix(package.join("refute")).unwrap_or(file).with_extension(""))
}

/// All of those crates' compiled code. The entries are the target's harnesses, in order.
pub fn call_graph(project: &Project, target: &Target) -> Result<CallGraph> {
    let entries: Vec<String> = target.harnesses.iter().map(|harness| harness.entry()).collect();
    let whole: Vec<usize> = units(project, target)?.into_iter().map(|(index, _)| index).collect();
    Ok(Program::open(&target.sources)?.call_graph(&entries, &whole))
}
