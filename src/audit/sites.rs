//! Finds where the workspace calls a function, and the public functions from which it gets there.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use refute_harnessgen::review::Function;

use crate::obligation::Obligation;
use crate::output::human::short_function;
use crate::own_code::{FunctionKey, Index};
use crate::project::Project;

/// The calls of one function, wherever they are.
#[derive(Clone, Default)]
pub struct Calls {
    /// By `file:line`.
    pub sites: BTreeMap<String, Site>,
    /// The function's own obligation if it is public, or why that cannot be run.
    pub own_entry: Option<Result<String, String>>,
}

#[derive(Clone, Default)]
pub struct Site {
    pub caller: String,
    /// The ids of the obligations of the public functions that get here.
    pub entries: BTreeSet<String>,
    /// Why those may not be all the ways to get here.
    pub unchecked: Option<String>,
}

/// A public function.
struct Entry {
    id: String,
    key: Option<FunctionKey>,
    /// Its index, and the routines that the function itself and its whole harness refer to.
    index: usize,
    routines: [HashSet<usize>; 2],
    /// Why it has no harness to run.
    problem: Option<String>,
}

pub struct Workspace<'a> {
    project: &'a Project,
    indices: &'a [Index<'a>],
    /// For each index and routine, those that refer to it.
    referrers: Vec<Vec<Vec<usize>>>,
    entries: Vec<Entry>,
    /// Functions of the product that no call graph has, with the words in each.
    uncompiled: Vec<(Function<'a>, BTreeSet<String>)>,
}

/// Without the crate, or the closures within it.
pub fn name(routine: &str) -> String {
    let short = short_function(routine.split("::{closure").next().unwrap_or(routine));
    match short.strip_prefix('<').and_then(|rest| rest.split_once(">::")) {
        Some((owner, method)) if !owner.contains(" as ") => format!("{owner}::{method}"),
        Some(_) => short,
        None => short
            .split_once("::")
            .filter(|(first, _)| first.starts_with(char::is_lowercase))
            .map_or(short.clone(), |(_, rest)| rest.to_owned()),
    }
}

impl<'a> Workspace<'a> {
    /// `home` gives the index of an obligation's target. `written` is every function of the source.
    pub fn new(
        project: &'a Project,
        indices: &'a [Index<'a>],
        all: &[Obligation],
        home: impl Fn(&Obligation) -> usize,
        written: Vec<Function<'a>>,
    ) -> Self {
        let referrers = |index: &Index| {
            let mut referrers = vec![Vec::new(); index.graph.routines.len()];
            for (from, routine) in index.graph.routines.iter().enumerate() {
                routine.references.iter().for_each(|reference| referrers[reference.to].push(from));
            }
            referrers
        };
        let entry = |obligation: &Obligation| {
            let (catalog, index) = (&obligation.target.catalog, &indices[home(obligation)]);
            let recipe = obligation.recipe.filter(|recipe| catalog.is_entry_point(recipe))?;
            let (own, whole) =
                (index.routines_of(obligation), Vec::from_iter(obligation.routine(&index.graph)));
            let is_private = (!catalog.has_public_inputs(recipe))
                .then(|| "the harness for its contract sets private fields".to_owned());
            Some(Entry {
                id: obligation.id.clone(),
                key: own
                    .first()
                    .and_then(|&routine| index.key(routine))
                    .or_else(|| Some((project.own_file(&recipe.file)?, recipe.line))),
                index: home(obligation),
                routines: [own, whole]
                    .map(|roots| index.graph.reachable(roots).into_iter().collect()),
                problem: obligation
                    .skipped()
                    .or(obligation.effect.as_ref().map(ToString::to_string))
                    .or(is_private)
                    .map(|why| format!("`{}` is not checked: {why}", obligation.name)),
            })
        };
        let compiled: HashSet<_> = indices
            .iter()
            .flat_map(|index| {
                (0..index.graph.routines.len()).filter_map(|routine| index.key(routine))
            })
            .collect();
        let mut seen = HashSet::new();
        let is_missing = |function: &Function| {
            let key = project.own_file(function.file).map(|file| (file, function.line()));
            !function.is_for_checking
                && key.is_some_and(|key| !compiled.contains(&key) && seen.insert(key))
        };
        let uncompiled = written
            .into_iter()
            .filter(is_missing)
            .map(|function| (function, function.words()))
            .collect();
        Self {
            project,
            indices,
            referrers: indices.iter().map(referrers).collect(),
            entries: all.iter().filter_map(entry).collect(),
            uncompiled,
        }
    }

    fn entry(&self, key: &FunctionKey) -> Option<&Entry> {
        self.entries
            .iter()
            .filter(|entry| entry.key.as_ref() == Some(key))
            .max_by_key(|entry| entry.problem.is_some())
    }

    pub fn calls(&self, callee: &FunctionKey) -> Calls {
        let own_entry =
            self.entry(callee).map(|entry| entry.problem.clone().map_or(Ok(entry.id.clone()), Err));
        let mut sites: BTreeMap<String, Site> = BTreeMap::new();
        for (number, index) in self.indices.iter().enumerate() {
            let routines = &index.graph.routines;
            for routine in (0..routines.len())
                .filter(|&each| !index.is_closure(each) && index.key(each).as_ref() == Some(callee))
            {
                for (caller, location) in self
                    .users(number, routine)
                    .into_iter()
                    .filter(|(caller, _)| index.key(*caller).as_ref() != Some(callee))
                {
                    let site = sites.entry(location).or_default();
                    site.caller = name(&routines[caller].name);
                    site.entries.extend(self.entries_to(number, caller, callee));
                    site.unchecked =
                        site.unchecked.take().or_else(|| self.other_way_in(number, caller, callee));
                }
                for function in self.mentions(index, routine) {
                    let file = self.project.own_file(function.file).unwrap_or_default();
                    let site = Site {
                        caller: function.name(),
                        entries: BTreeSet::new(),
                        unchecked: Some(self.not_compiled(function)),
                    };
                    sites.insert(format!("{}:{}", file.display(), function.line()), site);
                }
            }
        }
        sites.retain(|_, site| !site.entries.is_empty() || site.unchecked.is_some());
        Calls { sites, own_entry }
    }

    /// The product's own code that refers to a routine, if need be through a table of methods or the
    /// standard library, with the `file:line` at which it does.
    fn users(&self, number: usize, routine: usize) -> Vec<(usize, String)> {
        let (index, mut found) = (&self.indices[number], Vec::new());
        let (mut pending, mut seen) = (vec![routine], HashSet::new());
        while let Some(callee) = pending.pop() {
            for &caller in self.referrers[number][callee]
                .iter()
                .filter(|&&caller| !self.is_outside_product(index, caller))
            {
                if index.is_product(caller) {
                    let places = index.graph.routines[caller]
                        .references
                        .iter()
                        .filter(|each| each.to == callee)
                        .filter_map(|each| each.place.as_ref());
                    found.extend(places.map(|place| (caller, index.location(place))));
                } else if seen.insert(caller) {
                    pending.push(caller);
                }
            }
        }
        found
    }

    /// A harness, a test, or what they are made of.
    fn is_outside_product(&self, index: &Index, routine: usize) -> bool {
        let name = &index.graph.routines[routine].name;
        let is_harness = name.starts_with("refute_harness.")
            || name.split("::<").next().is_some_and(|path| path.contains("__refute_"));
        is_harness || index.key(routine).is_some() && !index.is_product(routine)
    }

    /// A harness also reaches the functions that make its inputs, but those have harnesses of their own.
    fn entries_to(&self, number: usize, routine: usize, callee: &FunctionKey) -> Vec<String> {
        let usable = || {
            self.entries.iter().filter(|entry| {
                entry.index == number
                    && entry.problem.is_none()
                    && entry.key.as_ref() != Some(callee)
            })
        };
        let reaching = |way: usize| {
            Vec::from_iter(
                usable()
                    .filter(|entry| entry.routines[way].contains(&routine))
                    .map(|entry| entry.id.clone()),
            )
        };
        Some(reaching(0)).filter(|direct| !direct.is_empty()).unwrap_or_else(|| reaching(1))
    }

    /// A way to the routine that no checked public function lies on.
    fn other_way_in(&self, number: usize, routine: usize, callee: &FunctionKey) -> Option<String> {
        let index = &self.indices[number];
        let (mut pending, mut seen) = (vec![(routine, routine)], HashSet::from([routine]));
        while let Some((routine, mut outermost)) = pending.pop() {
            let key = index.key(routine).filter(|_| !index.is_closure(routine));
            match key.as_ref().and_then(|key| self.entry(key)) {
                _ if self.is_outside_product(index, routine) || key.as_ref() == Some(callee) => {
                    continue;
                }
                Some(Entry { problem: Some(problem), .. }) => return Some(problem.clone()),
                Some(_) => continue,
                None if key.is_some() => outermost = routine,
                None => {}
            }
            if let Some(function) = self.mentions(index, routine).next() {
                return Some(self.not_compiled(function));
            }
            let referrers = &self.referrers[number][routine];
            if referrers.is_empty() {
                return Some(format!(
                    "`{}` is no public function of a library",
                    name(&index.graph.routines[outermost].name)
                ));
            }
            pending.extend(
                referrers.iter().filter(|&&each| seen.insert(each)).map(|&each| (each, outermost)),
            );
        }
        None
    }

    /// Code that is not compiled can only be judged by the names in it.
    fn mentions(&self, index: &Index, routine: usize) -> impl Iterator<Item = &Function<'a>> {
        let own = index
            .function(routine)
            .filter(|_| !index.is_closure(routine))
            .map(|function| function.name());
        let path = name(&index.graph.routines[routine].name);
        let owner = path
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .find(|word| word.starts_with(char::is_uppercase))
            .map(str::to_owned);
        let mentions = move |(function, words): &&(Function, BTreeSet<String>)| {
            own.as_ref().is_some_and(|own| words.contains(own))
                && owner.as_ref().is_none_or(|owner| function.is_in_file_with(owner))
        };
        self.uncompiled.iter().filter(mentions).map(|(function, _)| function)
    }

    fn not_compiled(&self, function: &Function) -> String {
        let key = self.project.own_file(function.file).map(|file| (file, function.line()));
        let problem = key.and_then(|key| self.entry(&key)?.problem.clone());
        problem.unwrap_or_else(|| {
            format!(
                "`{}` may call it, but no public function of a library leads there",
                function.name()
            )
        })
    }
}
