//! The paths by which items can be named, and from where.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use rustdoc_types::{Id, Item, ItemEnum, Visibility};

use super::Key;
use super::read::{Reader, is_hidden};

/// Where a name is visible.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    Public,
    /// In this module, given without the crate, and below it.
    Within(Vec<String>),
}

impl Scope {
    pub fn covers(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Public, _) => true,
            (_, Self::Public) => false,
            (Self::Within(outer), Self::Within(inner)) => inner.starts_with(outer),
        }
    }

    fn meet(&self, other: &Self) -> Option<Self> {
        [(self, other), (other, self)]
            .into_iter()
            .find(|(outer, inner)| outer.covers(inner))
            .map(|(_, inner)| inner.clone())
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Route {
    pub scope: Scope,
    /// It passes something `#[doc(hidden)]`.
    pub is_hidden: bool,
    /// Without the crate.
    pub path: String,
}

/// For each item, the most public route first, and of those the shortest.
#[derive(Default)]
pub struct Paths(BTreeMap<Key, Vec<Route>>);

impl Paths {
    pub fn routes(&self, key: &Key) -> &[Route] {
        self.0.get(key).map_or(&[], Vec::as_slice)
    }

    pub(super) fn of(reader: &Reader) -> Self {
        let root = Route { scope: Scope::Public, is_hidden: false, path: String::new() };
        let (mut paths, mut seen) = (Self::default(), BTreeSet::new());
        let mut modules = VecDeque::from([(reader.json.root, root, false)]);
        while let Some((id, via, is_glob)) = modules.pop_front() {
            let Some(ItemEnum::Module(module)) = reader.item(id).map(|item| &item.inner) else {
                continue;
            };
            if !seen.insert((id, via.scope.clone(), via.is_hidden, is_glob)) {
                continue;
            }
            for item in module.items.iter().filter_map(|&id| reader.item(id)) {
                let Some((target, name)) = binding(item) else { continue };
                let Some(scope) = via.scope.meet(&reader.scope(&item.visibility)) else { continue };
                let is_hidden = via.is_hidden || is_hidden(item);
                let Some(name) = name else {
                    modules.push_front((
                        target,
                        Route { scope, is_hidden, path: via.path.clone() },
                        true,
                    ));
                    continue;
                };
                let separator = if via.path.is_empty() { "" } else { "::" };
                let path = format!("{}{separator}{}", via.path, crate::identifier(name));
                let route = Route { scope, is_hidden, path };
                modules.push_back((target, route.clone(), false));
                if let Some(key) = reader.key(target) {
                    paths.0.entry(key).or_default().push(route);
                }
            }
        }
        let rank = |route: &Route| {
            (route.scope.clone(), route.is_hidden, route.path.matches("::").count())
        };
        paths.0.values_mut().for_each(|routes| routes.sort_by_key(rank));
        paths
    }
}

/// What an item of a module names, and by which name. A glob has none.
fn binding(item: &Item) -> Option<(Id, Option<&str>)> {
    match &item.inner {
        ItemEnum::Use(import) if import.name == "_" => None,
        ItemEnum::Use(import) => Some((import.id?, (!import.is_glob).then_some(&import.name))),
        _ => Some((item.id, Some(item.name.as_deref()?))),
    }
}

impl Reader<'_> {
    pub(super) fn scope(&self, visibility: &Visibility) -> Scope {
        match visibility {
            Visibility::Public | Visibility::Default => Scope::Public,
            Visibility::Crate => Scope::Within(Vec::new()),
            Visibility::Restricted { path, .. } => Scope::Within(
                path.split("::")
                    .skip(1)
                    .map(|name| name.trim_start_matches("r#").to_owned())
                    .collect(),
            ),
        }
    }
}
