//! What a name means in a module.

use std::collections::BTreeSet;

use syn::Item;

use super::items::FACADE;
use super::source::{Declared, ItemId, Reach, Source, Use};

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Target {
    /// The path from the crate's root to where it is defined.
    Own(Vec<String>),
    /// A path that starts with another crate's name.
    Foreign(Vec<String>),
}

/// A function and a module may have one name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Position {
    Last,
    BeforeSeparator,
}

/// The look-ups made so far, since imports may form cycles.
type Tried = BTreeSet<(Vec<String>, String, Position)>;

pub(super) fn child(module: &[String], name: &str) -> Vec<String> {
    [module, &[name.to_owned()]].concat()
}

impl Target {
    pub fn is_facade(&self) -> bool {
        matches!(self, Self::Foreign(path) if FACADE.contains(&path[0].as_str()))
    }

    fn child(&self, name: &str) -> Self {
        match self {
            Self::Own(path) => Self::Own(child(path, name)),
            Self::Foreign(path) => Self::Foreign(child(path, name)),
        }
    }
}

impl Source {
    pub(super) fn look_up(&self, module: &[String], name: &str, at: Position) -> Option<Target> {
        self.search(module, name, at, &mut Tried::new())
    }

    /// A path as an expression or type in `module` has it.
    pub(super) fn resolve(&self, module: &[String], path: &[String], at: Position) -> Target {
        self.walk(module, path, at, &mut Tried::new())
    }

    /// Where in this crate the item is defined that a path in `module` names.
    pub(crate) fn own_path(&self, module: &[String], path: &[String]) -> Option<Vec<String>> {
        match self.resolve(module, path, Position::Last) {
            Target::Own(path) => Some(path),
            Target::Foreign(_) => None,
        }
    }

    /// `path` starts with `crate` or another crate's name.
    pub(super) fn resolve_absolute(&self, path: &str) -> Target {
        let path =
            Vec::from_iter(path.split("::").map(|name| name.trim_start_matches("r#").to_owned()));
        if path[0] == "crate" {
            self.resolve(&[], &path, Position::Last)
        } else {
            Target::Foreign(path)
        }
    }

    pub(super) fn resolve_use(&self, module: &[String], binding: &Use) -> Target {
        self.import(module, binding, Position::Last, &mut Tried::new())
    }

    pub(super) fn is_module(&self, target: &Target) -> bool {
        matches!(target, Target::Own(path) if self.scopes.contains_key(path))
    }

    fn import(&self, module: &[String], binding: &Use, at: Position, tried: &mut Tried) -> Target {
        let is_relative = ["self", "super"].contains(&binding.path[0].as_str());
        let from = if self.imports_from_root && !is_relative { &[] } else { module };
        let at = if binding.name.is_some() { at } else { Position::BeforeSeparator };
        self.walk(from, &binding.path, at, tried)
    }

    fn walk(
        &self,
        module: &[String],
        path: &[String],
        last: Position,
        tried: &mut Tried,
    ) -> Target {
        let mut reached = Target::Own(module.to_vec());
        for (index, name) in path.iter().enumerate() {
            let at = if index + 1 == path.len() { last } else { Position::BeforeSeparator };
            reached = match (name.as_str(), &reached) {
                ("crate", _) => Target::Own(Vec::new()),
                ("self", _) => reached,
                ("super", Target::Own(own)) => {
                    Target::Own(own[..own.len().saturating_sub(1)].to_vec())
                }
                (_, Target::Own(own)) => {
                    // Each step starts afresh, or two imports through one module would hide each other.
                    match self.search(own, name, at, &mut tried.clone()) {
                        Some(found) => found,
                        None if index == 0 => Target::Foreign(vec![name.clone()]),
                        None => reached.child(name),
                    }
                }
                _ => reached.child(name),
            };
        }
        reached
    }

    fn search(
        &self,
        module: &[String],
        name: &str,
        at: Position,
        tried: &mut Tried,
    ) -> Option<Target> {
        let scope = self.scopes.get(module)?;
        tried.insert((module.to_vec(), name.to_owned(), at)).then_some(())?;
        let own = Target::Own(child(module, name));
        let mut is_module = false;
        for declared in scope.declared.iter().filter(|declared| declared.name == name) {
            match (self.item(declared.id), at) {
                (Item::Mod(_), Position::Last) => is_module = true,
                (Item::Macro(_), _) | (Item::Fn(_), Position::BeforeSeparator) => {}
                _ => return Some(own),
            }
        }
        if let Some(binding) = scope.uses.iter().find(|known| known.name.as_deref() == Some(name)) {
            return Some(self.import(module, binding, at, tried));
        }
        if is_module {
            return Some(own);
        }
        let mut globs = scope.uses.iter().filter(|binding| binding.name.is_none());
        globs.find_map(|glob| match self.import(module, glob, at, tried) {
            Target::Own(source) if self.exposes(&source, name, module) => {
                self.search(&source, name, at, tried)
            }
            _ => None,
        })
    }

    /// False if `module` keeps the name to itself, so that a glob in `to` does not see it.
    fn exposes(&self, module: &[String], name: &str, to: &[String]) -> bool {
        let Some(scope) = self.scopes.get(module) else { return false };
        let declared = scope.declared.iter().filter(|it| it.name == name).map(|it| it.reach);
        let used = scope.uses.iter().filter(|it| it.name.as_deref() == Some(name));
        let reaches = Vec::from_iter(declared.chain(used.map(|it| it.reach)));
        to.starts_with(module)
            || reaches.is_empty()
            || reaches.iter().any(|it| *it != Reach::Module)
    }

    /// The item at `path`, if it has no definition in an ordinary build.
    pub(super) fn only_for_proofs(&self, path: &[String]) -> Option<ItemId> {
        let (name, module) = path.split_last()?;
        let scope = self.scopes.get(module)?;
        let is_item = |declared: &&Declared| {
            declared.name == *name
                && !matches!(self.item(declared.id), Item::Mod(_) | Item::Macro(_))
        };
        let mut definitions = scope.declared.iter().filter(is_item);
        let first = definitions.clone().next()?;
        (scope.is_for_proofs || definitions.all(|it| it.is_for_proofs)).then_some(first.id)
    }

    /// The globs that `module` sees through, and the names that may bring traits into it.
    pub(super) fn unnamed_needs(&self, module: &[String]) -> Vec<(Option<String>, Target)> {
        let mut found = Vec::new();
        let (mut pending, mut seen) = (vec![module.to_vec()], BTreeSet::new());
        while let Some(from) = pending.pop() {
            let Some(scope) = self.scopes.get(&from).filter(|_| seen.insert(from.clone())) else {
                continue;
            };
            found.push((None, Target::Own(from.clone())));
            let is_visible = |reach| reach != Reach::Module || module.starts_with(&from);
            let is_trait = |it: &Declared| matches!(self.item(it.id), Item::Trait(_));
            let traits = scope.declared.iter().filter(|it| is_visible(it.reach) && is_trait(it));
            found.extend(
                traits.map(|it| (Some(it.name.clone()), Target::Own(child(&from, &it.name)))),
            );
            for binding in scope.uses.iter().filter(|it| is_visible(it.reach)) {
                let target = self.resolve_use(&from, binding);
                let may_be_trait = match &target {
                    Target::Foreign(path) => path[path.len() - 1].starts_with(char::is_uppercase),
                    Target::Own(path) => path.split_last().is_some_and(|(name, parent)| {
                        let scope = self.scopes.get(parent);
                        scope.is_some_and(|scope| {
                            scope.declared.iter().any(|it| it.name == *name && is_trait(it))
                        })
                    }),
                };
                match (&binding.name, target) {
                    (None, Target::Own(source)) if self.scopes.contains_key(&source) => {
                        pending.push(source)
                    }
                    (name, target) if name.is_none() || may_be_trait => {
                        found.push((name.clone(), target))
                    }
                    _ => {}
                }
            }
        }
        found
    }
}
