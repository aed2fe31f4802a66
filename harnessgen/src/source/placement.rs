//! Finds the module in which a file from `refute/` can see the private items that it uses.

use std::collections::BTreeSet;
use std::path::Path;

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::{ImplItem, Item, Visibility};

use super::resolve::declared;
use super::{Module, SourceTree};
use crate::plan::OBLIGATION_FILE;

/// A file that is compiled as a child of one of the crate's modules.
pub struct Placement {
    pub parent: Vec<String>,
    pub name: String,
}

impl Placement {
    pub fn module(&self) -> Vec<String> {
        [&self.parent[..], std::slice::from_ref(&self.name)].concat()
    }
}

pub(crate) fn words(tokens: TokenStream, found: &mut BTreeSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Ident(word) => _ = found.insert(word.to_string()),
            TokenTree::Group(group) => words(group.stream(), found),
            _ => {}
        }
    }
}

impl SourceTree {
    /// `stem` is the file's path below `refute/`, without `.rs`. A child of a module sees all that
    /// its ancestors do, so a deeper place never hides what a shallower one shows.
    pub fn place(&mut self, file: &Path, stem: &Path) -> Placement {
        let segments: Vec<String> =
            stem.iter().map(|part| part.to_string_lossy().replace('-', "_")).collect();
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let mut used = BTreeSet::new();
        words(text.parse().unwrap_or_default(), &mut used);
        for item in syn::parse_file(&text).iter().flat_map(|file| &file.items) {
            // A path may still lead to another item of that name.
            let own = declared(item).filter(|(name, _)| !text.contains(&format!("::{name}")));
            own.iter().for_each(|(name, _)| _ = used.remove(name));
        }
        let own = || self.modules.iter().filter(|module| is_always_there(self, module));
        let namesake = own()
            .filter(|module| module.path.ends_with(&segments))
            .min_by_key(|module| module.path.len());
        let needed = own()
            .map(|module| (need(module, &used, is_private), module))
            .filter(|(need, _)| *need > 0)
            .max_by_key(|(need, _)| *need);
        let parent = match (namesake, needed) {
            (Some(namesake), _) if need(namesake, &used, is_private) > 0 => Some(namesake),
            (namesake, needed) => needed.map(|(_, module)| module).or(namesake),
        };
        let name = segments.join("_").replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let mut placement = Placement {
            parent: parent.map(|module| module.path.clone()).unwrap_or_default(),
            name: format!("{OBLIGATION_FILE}{name}"),
        };
        while self.modules.iter().any(|module| module.path == placement.module()) {
            placement.name.push('_');
        }
        self.add_file(file, placement.module(), true);
        placement
    }

    /// Whether `text` may name something that only this crate can, of its ordinary modules.
    pub(crate) fn has_private(&self, text: &str, is_ordinary: impl Fn(&[String]) -> bool) -> bool {
        let mut used = BTreeSet::new();
        words(text.parse().unwrap_or_default(), &mut used);
        let is_hidden = |visibility: &Visibility| !matches!(visibility, Visibility::Public(_));
        self.modules
            .iter()
            .any(|module| is_ordinary(&module.path) && need(module, &used, is_hidden) > 0)
    }

    pub fn module_paths(&self) -> BTreeSet<Vec<String>> {
        self.modules.iter().map(|module| module.path.clone()).collect()
    }
}

/// A file that is placed in a module for tests would vanish from an ordinary build.
fn is_always_there(tree: &SourceTree, module: &Module) -> bool {
    let is_for_tests = |depth: usize| {
        tree.items(&module.path[..depth]).any(|(_, item)| match item {
            Item::Mod(child) if child.ident == module.path[depth] => child
                .attrs
                .iter()
                .any(|each| crate::compact(each).contains("test") && each.path().is_ident("cfg")),
            _ => false,
        })
    };
    !module.path.is_empty()
        && !tree.files[module.file].text.starts_with(crate::write::MARK)
        && !module.path.iter().any(|name| name.starts_with(OBLIGATION_FILE))
        && !(0..module.path.len()).any(is_for_tests)
}

fn is_private(visibility: &Visibility) -> bool {
    match visibility {
        Visibility::Restricted(to) => !to.path.is_ident("crate"),
        other => matches!(other, Visibility::Inherited),
    }
}

/// How many of a module's private names are used. A method or field counts only with its type.
fn need(module: &Module, used: &BTreeSet<String>, is_private: fn(&Visibility) -> bool) -> usize {
    let is_needed = |name: &str, visibility: &Visibility| {
        usize::from(used.contains(name) && is_private(visibility))
    };
    let count = |item: &Item| {
        let own = declared(item).map_or(0, |(name, visibility)| is_needed(&name, visibility));
        own + match item {
            Item::Const(constant) => is_needed(&constant.ident.to_string(), &constant.vis),
            Item::Static(variable) => is_needed(&variable.ident.to_string(), &variable.vis),
            Item::Struct(data) if used.contains(&data.ident.to_string()) => data
                .fields
                .iter()
                .map(|field| is_needed(&field.ident.to_token_stream().to_string(), &field.vis))
                .sum(),
            Item::Impl(block) if block.trait_.is_none() => {
                let mut names = BTreeSet::new();
                words(block.self_ty.to_token_stream(), &mut names);
                let method = |member: &ImplItem| match member {
                    ImplItem::Fn(method) if !names.is_disjoint(used) => {
                        is_needed(&method.sig.ident.to_string(), &method.vis)
                    }
                    _ => 0,
                };
                block.items.iter().map(method).sum()
            }
            _ => 0,
        }
    };
    module.items.iter().map(count).sum()
}
