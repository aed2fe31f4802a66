//! A crate's source, indexed by module.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::Path;

use syn::ext::IdentExt;
use syn::{Attribute, Item, ItemFn, Visibility};

use super::text::is_same_file;
use super::{Function, imports, items};
use crate::{SourceTree, compact};

pub struct Source {
    pub(crate) tree: SourceTree,
    pub(super) scopes: BTreeMap<Vec<String>, Scope>,
    /// As in the 2015 edition.
    pub(super) imports_from_root: bool,
}

/// A module, with all its `cfg` variants in one.
#[derive(Default)]
pub(super) struct Scope {
    pub is_for_proofs: bool,
    pub conditions: Vec<String>,
    pub declared: Vec<Declared>,
    pub uses: Vec<Use>,
}

/// Indices into the tree's modules and that module's items.
pub(super) type ItemId = (usize, usize);

pub(super) struct Declared {
    pub name: String,
    pub id: ItemId,
    pub reach: Reach,
    pub is_for_proofs: bool,
}

pub(super) struct Use {
    /// `None` for a glob.
    pub name: Option<String>,
    pub path: Vec<String>,
    pub reach: Reach,
    pub is_for_proofs: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reach {
    Module,
    Parent,
    Crate,
    Everywhere,
}

impl From<&Visibility> for Reach {
    fn from(visibility: &Visibility) -> Self {
        match visibility {
            Visibility::Public(_) => Self::Everywhere,
            Visibility::Restricted(to) if to.path.is_ident("crate") => Self::Crate,
            Visibility::Restricted(to) if !to.path.is_ident("self") => Self::Parent,
            _ => Self::Module,
        }
    }
}

impl Source {
    pub fn load(root: &Path, edition: &str) -> Self {
        let tree = SourceTree::load(root, edition);
        let mut source =
            Self { tree, scopes: BTreeMap::new(), imports_from_root: edition == "2015" };
        source.index(0);
        source
    }

    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.tree.files()
    }

    pub fn is_no_std(&self) -> bool {
        let root = self.tree.files.first().map(|file| inner_attributes(&file.text));
        root.iter().flatten().any(|attribute| {
            super::text::words(&compact(&attribute.meta)).contains("no_std")
                && !attribute.path().is_ident("doc")
        })
    }

    /// No other code can name the items of an integration test, so whatever is needed is copied.
    pub fn copy_everything(&mut self) {
        self.scopes.values_mut().for_each(|scope| scope.is_for_proofs = true);
    }

    /// Adds a file of `refute/` as a child of `parent`, unless it is known already.
    pub fn attach(&mut self, file: &Path, parent: &[String]) {
        if self.files().any(|known| is_same_file(known, file)) {
            return;
        }
        let own = [parent, &[format!("__refute_file_{}", self.tree.files.len())]].concat();
        let (attached, first) = (SourceTree::load(file, "2021"), self.tree.modules.len());
        let offset = self.tree.files.len();
        self.tree.files.extend(attached.files);
        for mut module in attached.modules {
            (module.path, module.file) = ([&own[..], &module.path].concat(), module.file + offset);
            self.tree.modules.push(module);
        }
        self.scopes.entry(own.clone()).or_default().is_for_proofs = true;
        self.index(first);
        let glob = |from: &str| Use {
            name: None,
            path: vec![from.to_owned()],
            reach: Reach::Module,
            is_for_proofs: true,
        };
        self.scopes.entry(own).or_default().uses.extend(["super", "crate"].map(glob));
    }

    /// The free function of that name whose signature is nearest to `line`.
    pub fn function(&self, file: &Path, line: u32, name: &str) -> Option<Function<'_>> {
        let functions = self.tree.modules.iter().flat_map(|module| {
            module.items.iter().filter_map(move |item| match item {
                Item::Fn(function) if function.sig.ident.unraw() == name => {
                    Some((module, function))
                }
                _ => None,
            })
        });
        let distance =
            |function: &ItemFn| (line as usize).abs_diff(function.sig.ident.span().start().line);
        let (module, function) = functions
            .filter(|(module, _)| is_same_file(&self.tree.files[module.file].path, file))
            .min_by_key(|(_, function)| distance(function))?;
        let file = &self.tree.files[module.file];
        Some(Function {
            source: self,
            module: module.path.clone(),
            file: &file.path,
            text: Cow::Borrowed(&file.text),
            syntax: Cow::Borrowed(function),
        })
    }

    /// The function that `text` defines, as if it were written in `module`.
    pub fn snippet(&self, module: &[String], text: String) -> syn::Result<Function<'_>> {
        let (syntax, text) = (Cow::Owned(syn::parse_str(&text)?), Cow::Owned(text));
        Ok(Function { source: self, module: module.to_vec(), file: Path::new(""), text, syntax })
    }

    /// The nearest of `module` and its parents that exists in an ordinary build, or else the root.
    pub fn ordinary_ancestor(&self, module: &[String]) -> Vec<String> {
        let mut ancestors = (1..=module.len()).rev().map(|length| &module[..length]);
        ancestors.find(|path| self.is_ordinary(path)).unwrap_or_default().to_vec()
    }

    /// Whether the module exists in a build that is neither for proofs nor for tests.
    pub fn is_ordinary(&self, module: &[String]) -> bool {
        self.scopes.get(module).is_some_and(|scope| !scope.is_for_proofs)
    }

    pub(super) fn conditions(&self, module: &[String]) -> Vec<String> {
        let scopes = (0..=module.len()).filter_map(|length| self.scopes.get(&module[..length]));
        scopes.flat_map(|scope| scope.conditions.iter().cloned()).collect()
    }

    pub(super) fn item(&self, (module, item): ItemId) -> &Item {
        &self.tree.modules[module].items[item]
    }

    /// Indexes the modules from `first` on. The tree lists children before their parents.
    fn index(&mut self, first: usize) {
        for (number, module) in self.tree.modules.iter().enumerate().skip(first).rev() {
            let (mut is_for_proofs, mut conditions) = (false, Vec::new());
            let mut is_inline = false;
            if let Some((name, parent)) = module.path.split_last()
                && let Some(parent) = self.scopes.get(parent)
            {
                let declarations = parent.declared.iter().filter(|known| known.name == *name);
                let declarations = declarations.filter_map(|known| match self.item(known.id) {
                    Item::Mod(declaration) => Some(declaration),
                    _ => None,
                });
                let declarations = Vec::from_iter(declarations);
                is_inline = declarations.iter().any(|declaration| declaration.content.is_some());
                is_for_proofs = parent.is_for_proofs
                    || declarations.iter().all(|module| items::is_for_proofs(&module.attrs));
                if let [only] = declarations[..] {
                    conditions = items::other_conditions(&only.attrs);
                }
            }
            let own = if is_inline {
                Vec::new()
            } else {
                inner_attributes(&self.tree.files[module.file].text)
            };
            let scope = self.scopes.entry(module.path.clone()).or_default();
            scope.is_for_proofs |= is_for_proofs || items::is_for_proofs(&own);
            scope.conditions = [conditions, items::other_conditions(&own)].concat();
            for (index, item) in module.items.iter().enumerate() {
                scope.add(item, (number, index));
            }
        }
    }
}

impl Scope {
    fn add(&mut self, item: &Item, id: ItemId) {
        let mut declare = |name: &syn::Ident, reach, attributes| {
            let (name, is_for_proofs) =
                (name.unraw().to_string(), items::is_for_proofs(attributes));
            self.declared.push(Declared { name, id, reach, is_for_proofs });
        };
        match item {
            Item::Use(item) => {
                let mut bindings = Vec::new();
                imports::flatten(&item.tree, &[], &mut bindings);
                let (reach, is_for_proofs) =
                    ((&item.vis).into(), items::is_for_proofs(&item.attrs));
                let binding = |(name, path)| Use { name, path, reach, is_for_proofs };
                self.uses.extend(bindings.into_iter().map(binding));
            }
            Item::Macro(syn::ItemMacro { ident: Some(name), attrs, .. }) => {
                let is_exported = attrs.iter().any(|a| compact(a.path()) == "macro_export");
                declare(name, if is_exported { Reach::Everywhere } else { Reach::Module }, attrs);
            }
            _ => {
                if let Some((name, visibility, attributes)) = items::header(item) {
                    declare(name, visibility.into(), attributes);
                }
            }
        }
    }
}

/// The `#![..]` at the top of a file.
fn inner_attributes(text: &str) -> Vec<Attribute> {
    let parse = |input: syn::parse::ParseStream| {
        let attributes = Attribute::parse_inner(input)?;
        input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
    };
    match text.contains("#![") {
        true => syn::parse::Parser::parse_str(parse, text).unwrap_or_default(),
        false => Vec::new(),
    }
}
