//! Joins a target's compiled code to its source.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;

use refute_engine::{CallGraph, Frame};
use refute_harnessgen::SourceTree;
use refute_harnessgen::review::Function;

use crate::obligation::Obligation;
use crate::project::Project;

/// A file, from the workspace's root, and the line of a function's name.
pub type FunctionKey = (PathBuf, u32);

pub struct Index<'a> {
    pub graph: CallGraph,
    project: &'a Project,
    /// By the file's path from the workspace's root.
    functions: HashMap<PathBuf, Vec<Function<'a>>>,
    own_files: RefCell<HashMap<String, Option<PathBuf>>>,
}

impl<'a> Index<'a> {
    pub fn new(project: &'a Project, graph: CallGraph, trees: &'a [SourceTree]) -> Self {
        let mut functions: HashMap<_, Vec<_>> = HashMap::new();
        let all: Vec<_> = trees.iter().flat_map(SourceTree::all_functions).collect();
        for of_file in all.chunk_by(|a, b| a.file == b.file) {
            if let Some(file) = project.own_file(of_file[0].file) {
                functions.entry(file).or_default().extend_from_slice(of_file);
            }
        }
        Self { graph, project, functions, own_files: RefCell::default() }
    }

    /// From the workspace's root, if it is in the workspace.
    pub fn own_file(&self, place: &Frame) -> Option<PathBuf> {
        let mut known = self.own_files.borrow_mut();
        known
            .entry(place.file.clone())
            .or_insert_with(|| self.project.own_file(place.file.as_ref()))
            .clone()
    }

    /// `file:line`
    pub fn location(&self, place: &Frame) -> String {
        format!(
            "{}:{}",
            self.own_file(place).unwrap_or_else(|| place.file.clone().into()).display(),
            place.line
        )
    }

    /// The innermost function around a routine: itself, unless it is a closure.
    pub fn function(&self, routine: usize) -> Option<Function<'a>> {
        let routine = &self.graph.routines[routine];
        let place = routine.definition.as_ref()?;
        let is_around = |function: &&Function| {
            let extent = function.extent();
            (extent.start.0..=extent.end.0).contains(&place.line)
                && routine.name.contains(&function.name())
        };
        self.functions
            .get(&self.own_file(place)?)?
            .iter()
            .filter(is_around)
            .max_by_key(|function| function.extent().start)
            .copied()
    }

    /// What all instances of a function of the workspace, and its closures, have in common.
    pub fn key(&self, routine: usize) -> Option<FunctionKey> {
        let place = self.graph.routines[routine].definition.as_ref()?;
        Some((
            self.own_file(place)?,
            self.function(routine).map_or(place.line, |function| function.line()),
        ))
    }

    pub fn is_closure(&self, routine: usize) -> bool {
        self.graph.routines[routine]
            .name
            .trim_end_matches(|c: char| c.is_ascii_digit() || c == '}')
            .ends_with("{closure#")
    }

    /// Whether it is the workspace's, and not there just to check the rest.
    pub fn is_product(&self, routine: usize) -> bool {
        let is_own = self.graph.routines[routine]
            .definition
            .as_ref()
            .is_some_and(|place| self.own_file(place).is_some());
        let is_generated = ["refute_harness.", "__refute_", "as kani::"]
            .iter()
            .any(|mark| self.graph.routines[routine].name.contains(mark));
        is_own
            && !is_generated
            && self.function(routine).is_none_or(|function| !function.is_for_checking)
    }

    /// The instances of the function that an obligation is written as, or is generated for.
    pub fn routines_of(&self, obligation: &Obligation) -> Vec<usize> {
        let Some(key) = self
            .project
            .own_file(&obligation.harness.file)
            .map(|file| (file, obligation.harness.line))
        else {
            return Vec::new();
        };
        let is_it = |&routine: &usize| {
            let name = &self.graph.routines[routine].name;
            !self.is_closure(routine)
                && !name.starts_with("refute_harness.")
                && self.key(routine).as_ref() == Some(&key)
        };
        self.graph.reachable(obligation.routine(&self.graph)).into_iter().filter(is_it).collect()
    }
}
