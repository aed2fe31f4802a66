//! By which path other code can name a definition.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::imports::join;
use super::scope::{Target, child};
use super::source::{Reach, Use};
use super::{Import, Source, Viewpoint};

pub(super) struct Paths<'a> {
    root: &'a str,
    visible: BTreeMap<Vec<String>, Vec<String>>,
}

impl<'a> Paths<'a> {
    pub fn new(source: &Source, viewpoint: &'a Viewpoint) -> Self {
        Self { root: viewpoint.root(), visible: source.visible_paths(viewpoint) }
    }

    /// If no path is visible, the one to its definition, which the compiler will refuse.
    pub fn to(&self, target: &Target) -> String {
        match target {
            // Only the crate itself has declared `alloc`.
            Target::Foreign(path) if path[0] == "alloc" => {
                join(&[&["std".to_owned()], &path[1..]].concat())
            }
            Target::Foreign(path) => join(path),
            Target::Own(path) => {
                let visible =
                    |length| Some([self.visible.get(&path[..length])?, &path[length..]].concat());
                let path = (1..=path.len()).rev().find_map(visible).unwrap_or_else(|| path.clone());
                join(&[&[self.root.to_owned()], &path[..]].concat())
            }
        }
    }
}

impl Source {
    /// `path` starts with `crate` or another crate's name, and need not be visible.
    pub fn import_of(&self, path: &str, viewpoint: &Viewpoint) -> Import {
        Import {
            path: Paths::new(self, viewpoint).to(&self.resolve_absolute(path)),
            is_guess: false,
        }
    }

    /// The shortest path from the root to each definition that can be named from `viewpoint`.
    fn visible_paths(&self, viewpoint: &Viewpoint) -> BTreeMap<Vec<String>, Vec<String>> {
        let mut paths = BTreeMap::new();
        // Each module, and the path by which its contents are reached.
        let mut pending = VecDeque::from([(Vec::new(), Vec::new())]);
        let mut opened = BTreeSet::new();
        while let Some((module, prefix)) = pending.pop_front() {
            let Some(scope) = self.scopes.get(&module) else { continue };
            if scope.is_for_proofs || !opened.insert(module.clone()) {
                continue;
            }
            let is_visible = |reach| match (viewpoint, reach) {
                (_, Reach::Everywhere) | (Viewpoint::Inside(_), Reach::Crate) => true,
                (Viewpoint::Outside(_), _) => false,
                (Viewpoint::Inside(from), Reach::Module) => from.starts_with(&module),
                (Viewpoint::Inside(from), Reach::Parent) => {
                    from.starts_with(&module[..module.len().saturating_sub(1)])
                }
            };
            let declared =
                scope.declared.iter().filter(|it| is_visible(it.reach) && !it.is_for_proofs);
            let mut found = Vec::from_iter(declared.map(|it| (&it.name, child(&module, &it.name))));
            // A private import may go at any time.
            let is_export =
                |it: &&Use| it.reach != Reach::Module && is_visible(it.reach) && !it.is_for_proofs;
            for binding in scope.uses.iter().filter(is_export) {
                match (&binding.name, self.resolve_use(&module, binding)) {
                    (Some(name), Target::Own(path)) if name != "_" => found.push((name, path)),
                    (None, Target::Own(source)) => pending.push_front((source, prefix.clone())),
                    _ => {}
                }
            }
            for (name, definition) in found {
                let path = child(&prefix, name);
                pending.push_back((definition.clone(), path.clone()));
                paths.entry(definition).or_insert(path);
            }
        }
        paths
    }
}
