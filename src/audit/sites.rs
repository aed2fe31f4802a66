//! Finds where the workspace calls a function, and the public functions from which it gets there.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::PathBuf;

use refute_harnessgen::SourceTree;
use refute_harnessgen::review::{Mention, Position, Usage};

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
    /// What the runs of some entries assume of their own inputs, by their ids.
    pub premises: BTreeMap<String, String>,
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
    premises: Vec<String>,
}

pub struct Workspace<'a> {
    project: &'a Project,
    indices: &'a [Index<'a>],
    /// For each index and routine, those that refer to it.
    referrers: Vec<Vec<Vec<usize>>>,
    entries: Vec<Entry>,
    trees: Vec<&'a SourceTree>,
    /// Where in each file there is compiled code.
    compiled: HashMap<PathBuf, BTreeSet<Position>>,
}

/// Where the product's own code refers to a routine.
struct Use {
    caller: usize,
    /// `file:line`
    location: String,
    /// Otherwise its address is taken, and calls through that may be anywhere.
    is_call: bool,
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
    /// `home` gives the index of an obligation's target. `trees` are all of the source.
    pub fn new(
        project: &'a Project,
        indices: &'a [Index<'a>],
        all: &[Obligation],
        home: impl Fn(&Obligation) -> usize,
        trees: Vec<&'a SourceTree>,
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
                premises: obligation
                    .assumptions
                    .iter()
                    .filter(|each| super::handles::is_reviewed(each))
                    .map(|each| {
                        format!("`{}` is called only where {}", obligation.name, each.statement)
                    })
                    .collect(),
                routines: [own, whole]
                    .map(|roots| index.graph.reachable(roots).into_iter().collect()),
                problem: obligation
                    .skipped()
                    .or(obligation.effect.as_ref().map(ToString::to_string))
                    .or(is_private)
                    .map(|why| format!("`{}` is not checked: {why}", obligation.name)),
            })
        };
        let mut compiled: HashMap<_, BTreeSet<_>> = HashMap::new();
        for (index, routine) in indices
            .iter()
            .flat_map(|index| index.graph.routines.iter().map(move |routine| (index, routine)))
        {
            for place in
                routine.places.iter().chain(routine.references.iter().flat_map(|each| &each.place))
            {
                index.own_file(place).into_iter().for_each(|file| {
                    _ = compiled.entry(file).or_default().insert((place.line, place.column))
                });
            }
        }
        Self {
            project,
            indices,
            referrers: indices.iter().map(referrers).collect(),
            entries: all.iter().filter_map(entry).collect(),
            trees,
            compiled,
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
                for Use { caller, location, is_call } in self.uses(number, routine) {
                    let site = sites.entry(location).or_default();
                    site.caller = name(&routines[caller].name);
                    site.entries.extend(self.entries_to(number, caller));
                    let escapes = (!is_call).then(|| {
                        "it is used as a pointer there, which may be called from anywhere"
                            .to_owned()
                    });
                    site.unchecked = site
                        .unchecked
                        .take()
                        .or(escapes)
                        .or_else(|| self.other_way_in(number, caller));
                }
                for (location, mention) in self.stray_mentions(number, routine) {
                    let site = sites.entry(location.clone()).or_default();
                    site.caller = mention.within.clone().unwrap_or("an item".to_owned());
                    site.unchecked.get_or_insert(self.why_stray(&location, &mention));
                }
            }
        }
        sites.retain(|_, site| !site.entries.is_empty() || site.unchecked.is_some());
        let premises = self
            .entries
            .iter()
            .filter(|entry| !entry.premises.is_empty())
            .map(|entry| (entry.id.clone(), entry.premises.join("; ")));
        Calls { sites, own_entry, premises: premises.collect() }
    }

    /// They may go through a table of methods or the standard library.
    fn uses(&self, number: usize, routine: usize) -> Vec<Use> {
        let (index, mut found) = (&self.indices[number], Vec::new());
        let (mut pending, mut seen) = (vec![(routine, true)], HashSet::new());
        while let Some((callee, is_call)) = pending.pop() {
            for &caller in self.referrers[number][callee]
                .iter()
                .filter(|&&caller| !self.is_outside_product(index, caller))
            {
                for reference in
                    index.graph.routines[caller].references.iter().filter(|each| each.to == callee)
                {
                    let is_call = is_call && reference.is_call;
                    if index.is_product(caller) {
                        found.extend(reference.place.as_ref().map(|place| Use {
                            caller,
                            location: index.location(place),
                            is_call,
                        }));
                    } else if seen.insert((caller, is_call)) {
                        pending.push((caller, is_call));
                    }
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
    fn entries_to(&self, number: usize, routine: usize) -> Vec<String> {
        let usable =
            || self.entries.iter().filter(|entry| entry.index == number && entry.problem.is_none());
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
    fn other_way_in(&self, number: usize, routine: usize) -> Option<String> {
        let index = &self.indices[number];
        let (mut pending, mut seen) = (vec![routine], HashSet::from([routine]));
        while let Some(routine) = pending.pop() {
            match index
                .key(routine)
                .filter(|_| !index.is_closure(routine))
                .and_then(|key| self.entry(&key))
            {
                Some(Entry { problem: Some(problem), .. }) => return Some(problem.clone()),
                Some(_) => continue,
                None => {}
            }
            let (uses, own) =
                (self.uses(number, routine), name(&index.graph.routines[routine].name));
            if let Some((location, mention)) = self.stray_mentions(number, routine).first() {
                return Some(format!(
                    "`{own}` leads there, and {}",
                    self.why_stray(location, mention)
                ));
            } else if let Some(Use { location, .. }) = uses.iter().find(|each| !each.is_call) {
                return Some(format!(
                    "code of `{own}` leads there, and is used as a pointer at {location}"
                ));
            }
            // A function that only harnesses and tests call has no way in.
            let is_checked = |&each: &usize| self.is_outside_product(index, each);
            if uses.is_empty()
                && !index.is_closure(routine)
                && !self.referrers[number][routine].iter().any(is_checked)
                && !own.ends_with("Drop>::drop")
            {
                return Some(format!(
                    "`{own}` leads there, and is no public function of a library"
                ));
            }
            pending.extend(uses.iter().map(|each| each.caller).filter(|&each| seen.insert(each)));
        }
        None
    }

    /// The uses of a routine's name that no compiled call accounts for, each with its `file:line`.
    fn stray_mentions(&self, number: usize, routine: usize) -> Vec<(String, Mention)> {
        let index = &self.indices[number];
        let Some(function) = index.function(routine).filter(|_| !index.is_closure(routine)) else {
            return Vec::new();
        };
        let path = name(&index.graph.routines[routine].name);
        let owner = path
            .split(|c: char| !c.is_alphanumeric() && c != '_')
            .find(|word| word.starts_with(char::is_uppercase));
        let stray = |mention: Mention| {
            let file = self.project.own_file(&mention.file)?;
            let location = format!("{}:{}", file.display(), mention.extent.end().0);
            let is_accounted = match mention.usage {
                Usage::Call => self
                    .compiled
                    .get(&file)
                    .is_some_and(|places| places.range(mention.extent.clone()).next().is_some()),
                Usage::Value => self
                    .uses(number, routine)
                    .iter()
                    .any(|each| each.is_call && each.location == location),
                Usage::Export => false,
            };
            (!is_accounted).then_some((location, mention))
        };
        self.trees
            .iter()
            .flat_map(|tree| tree.mentions_of(&function.name(), owner))
            .filter_map(stray)
            .collect()
    }

    fn why_stray(&self, location: &str, mention: &Mention) -> String {
        let is_around = |entry: &&Entry| {
            mention.within.as_ref().is_some_and(|within| entry.id.ends_with(within))
                && entry.key.as_ref().is_some_and(|(file, _)| mention.file.ends_with(file))
        };
        let problem = self.entries.iter().filter(is_around).find_map(|entry| entry.problem.clone());
        problem.unwrap_or_else(|| {
            format!("{location} names it where no run of a library's public functions shows a call")
        })
    }
}
