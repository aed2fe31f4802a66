//! The `use` items of a crate, for following names that the compiler never sees.

use std::collections::BTreeMap;
use std::ops::Range;

use syn::UseTree;
use syn::visit::Visit;

use super::extent;
use crate::SourceTree;

/// Verus's own crates.
const LIBRARIES: [&str; 5] =
    ["vstd", "builtin", "builtin_macros", "verus_builtin", "verus_builtin_macros"];
const LONGEST_CHAIN: usize = 8;

/// One name or glob that a module imports.
pub(super) struct Import {
    pub file: usize,
    path: Vec<String>,
    /// `None` for a glob.
    name: Option<String>,
    /// What to blank in order to do without it.
    pub range: Range<usize>,
    /// Of the `use` item that holds it.
    pub item: Range<usize>,
}

impl Import {
    pub fn is_from_verus(&self) -> bool {
        self.path.first().is_some_and(|root| LIBRARIES.contains(&root.as_str()))
    }
}

/// Those in functions count as their module's.
struct Uses<'a>(Vec<&'a syn::ItemUse>);

impl<'a> Visit<'a> for Uses<'a> {
    fn visit_item_use(&mut self, import: &'a syn::ItemUse) {
        self.0.push(import);
    }

    fn visit_item_mod(&mut self, _: &'a syn::ItemMod) {}
}

pub(super) struct Imports(BTreeMap<Vec<String>, Vec<Import>>);

impl Imports {
    pub fn of(tree: &SourceTree) -> Self {
        let mut all: BTreeMap<_, Vec<Import>> = BTreeMap::new();
        for module in &tree.modules {
            let found = all.entry(module.path.clone()).or_default();
            let mut uses = Uses(Vec::new());
            module.items.iter().for_each(|item| uses.visit_item(item));
            for import in uses.0 {
                let mut add = |path, name, range| {
                    found.push(Import {
                        file: module.file,
                        path,
                        name,
                        range,
                        item: extent(import),
                    })
                };
                leaves(&import.tree, Vec::new(), extent(import), &mut add);
            }
        }
        Self(all)
    }

    pub fn all(&self) -> impl Iterator<Item = &Import> {
        self.0.values().flatten()
    }

    /// The path from the crate's root of what `path` names in `module`, if `exists` knows it.
    pub fn resolve(
        &self,
        module: &[String],
        path: &[String],
        exists: &dyn Fn(&[String]) -> bool,
    ) -> Option<Vec<String>> {
        self.follow(module, path, exists, &mut Vec::new()).filter(|found| exists(found))
    }

    fn follow(
        &self,
        module: &[String],
        path: &[String],
        exists: &dyn Fn(&[String]) -> bool,
        pending: &mut Vec<Vec<String>>,
    ) -> Option<Vec<String>> {
        path.iter().try_fold(module.to_vec(), |within, name| match name.as_str() {
            "crate" => Some(Vec::new()),
            "self" => Some(within),
            "super" => Some(within.split_last()?.1.to_vec()),
            _ => self.member(&within, name, exists, pending),
        })
    }

    fn member(
        &self,
        within: &[String],
        name: &String,
        exists: &dyn Fn(&[String]) -> bool,
        pending: &mut Vec<Vec<String>>,
    ) -> Option<Vec<String>> {
        let own = [within, std::slice::from_ref(name)].concat();
        if exists(&own) || self.0.contains_key(&own) {
            return Some(own);
        }
        let imports = self
            .0
            .get(within)
            .filter(|_| !pending.contains(&own) && pending.len() < LONGEST_CHAIN)?;
        pending.push(own);
        let found = match imports.iter().find(|import| import.name.as_ref() == Some(name)) {
            Some(import) => self.follow(within, &import.path, exists, pending),
            None => imports
                .iter()
                .filter(|import| import.name.is_none() && !import.is_from_verus())
                .find_map(|glob| {
                    let source = self.follow(within, &glob.path, exists, pending)?;
                    self.member(&source, name, exists, pending)
                }),
        };
        pending.pop();
        found
    }

    /// The path as `vstd` spells it, unless its first name is imported from somewhere else.
    pub fn in_library(&self, module: &[String], path: &[String]) -> Option<Vec<String>> {
        let (first, rest) = path.split_first()?;
        match self
            .0
            .get(module)
            .into_iter()
            .flatten()
            .find(|import| import.name.as_ref() == Some(first))
        {
            Some(import) => import.is_from_verus().then(|| [&import.path[..], rest].concat()),
            None => Some(path.to_vec()),
        }
    }
}

/// Each name that a `use` item brings in, with its path.
pub(super) fn named_by(import: proc_macro2::TokenStream) -> Vec<(String, Vec<String>)> {
    let mut found = Vec::new();
    if let Ok(import) = syn::parse2::<syn::ItemUse>(import) {
        leaves(&import.tree, Vec::new(), 0..0, &mut |path, name, _| {
            found.extend(name.map(|name| (name, path)))
        });
    }
    found
}

fn leaves(
    tree: &UseTree,
    mut path: Vec<String>,
    range: Range<usize>,
    add: &mut dyn FnMut(Vec<String>, Option<String>, Range<usize>),
) {
    match tree {
        UseTree::Path(step) => {
            path.push(step.ident.to_string());
            leaves(&step.tree, path, range, add);
        }
        UseTree::Group(group) => group
            .items
            .pairs()
            .for_each(|pair| leaves(pair.value(), path.clone(), extent(&pair), add)),
        UseTree::Glob(_) => add(path, None, range),
        UseTree::Name(syn::UseName { ident }) | UseTree::Rename(syn::UseRename { ident, .. }) => {
            path.extend((ident != "self").then(|| ident.to_string()));
            let name = if let UseTree::Rename(renamed) = tree {
                Some(renamed.rename.to_string())
            } else {
                path.last().cloned()
            };
            add(path, name, range);
        }
    }
}
