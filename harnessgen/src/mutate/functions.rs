//! The functions of a crate that are code under test, not the code that checks it.

use std::ops::RangeInclusive;
use std::path::Path;

use syn::ext::IdentExt;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Ident, Item};

use super::{Mutation, gates, macros, walk};
use crate::plan::OBLIGATION_FILE;
use crate::source::{Module, SourceFile};
use crate::{Binding, BindingKind, Harness, Located, SourceTree};

pub struct Function<'a> {
    source: &'a SourceFile,
    path: String,
    /// From its name to its end.
    pub lines: RangeInclusive<u32>,
    body: Block,
}

impl Function<'_> {
    pub fn file(&self) -> &Path {
        &self.source.path
    }

    pub fn mutations(&self) -> Vec<Mutation> {
        walk::mutations(self.source, &self.path, &self.body)
    }
}

/// The stubs of `harnesses`, which are this crate's, are left out wherever they are written.
pub fn functions<'a>(tree: &'a SourceTree, harnesses: &[Harness]) -> Vec<Function<'a>> {
    let stubs: Vec<u64> = harnesses.iter().flat_map(|harness| stubs(tree, harness)).collect();
    let mut found = Vec::new();
    for module in tree.modules.iter().filter(|module| !is_for_checking(tree, module)) {
        let (source, scope) = (&tree.files[module.file], module.path.clone());
        let mut finder = Finder { source, scope, stubs: &stubs, found: &mut found };
        // Each of the tree's modules has its own turn.
        let items = module.items.iter().filter(|item| !matches!(item, Item::Mod(_)));
        items.for_each(|item| finder.visit_item(item));
    }
    found
}

fn stubs(tree: &SourceTree, harness: &Harness) -> Vec<u64> {
    let module = format!("crate::{}", harness.scope.join("::"));
    let sites = |binding: &Binding| {
        let BindingKind::Stub { replacement } = &binding.kind else { return None };
        let binding = Binding { target: replacement.clone(), ..binding.clone() };
        tree.sites(&Located { module: module.trim_end_matches(':').to_owned(), binding }).ok()
    };
    harness.bindings.iter().filter_map(sites).flatten().collect()
}

/// A module has a twin for each `cfg` under which it is declared, and one that is not gated counts.
fn is_for_checking(tree: &SourceTree, module: &Module) -> bool {
    let text = &tree.files[module.file].text;
    let has_inner_gate = || {
        text.contains("#![cfg(")
            && syn::parse_file(text).is_ok_and(|file| gates::is_for_checking(&file.attrs))
    };
    let is_within_gate = module.path.split_last().is_some_and(|(name, path)| {
        let mut parents = tree.modules.iter().filter(|parent| parent.path == path);
        name.starts_with(OBLIGATION_FILE)
            || parents.all(|parent| {
                let is_open = |item: &Item| {
                    matches!(item, Item::Mod(child)
                        if child.ident.unraw() == name && !gates::is_for_checking(&child.attrs))
                };
                !parent.items.iter().any(is_open) || is_for_checking(tree, parent)
            })
    });
    is_within_gate || text.starts_with(crate::write::MARK) || has_inner_gate()
}

struct Finder<'a, 'b> {
    source: &'a SourceFile,
    scope: Vec<String>,
    stubs: &'b [u64],
    found: &'b mut Vec<Function<'a>>,
}

impl Finder<'_, '_> {
    fn within(&mut self, name: String, attributes: &[Attribute], visit: impl FnOnce(&mut Self)) {
        if !gates::is_for_checking(attributes) {
            self.scope.push(name);
            visit(self);
            self.scope.pop();
        }
    }

    fn add(&mut self, attributes: &[Attribute], name: &Ident, body: &Block) {
        let (first, last) = (name.span().start().line, body.brace_token.span.close().end().line);
        if self.stubs.contains(&crate::site::site(&self.source.path, first as u32, name)) {
            return;
        }
        // In a macro, the name may be a variable.
        self.within(self.source.text[name.span().byte_range()].to_owned(), attributes, |finder| {
            finder.found.push(Function {
                source: finder.source,
                path: finder.scope.join("::"),
                lines: first as u32..=last as u32,
                body: body.clone(),
            });
            finder.visit_block(body);
        });
    }
}

impl Visit<'_> for Finder<'_, '_> {
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        self.add(&function.attrs, &function.sig.ident, &function.block);
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.add(&function.attrs, &function.sig.ident, &function.block);
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        if let Some(body) = &function.default {
            self.add(&function.attrs, &function.sig.ident, body);
        }
    }

    fn visit_item_impl(&mut self, block: &syn::ItemImpl) {
        let implemented = block.trait_.as_ref().and_then(|(path, ..)| path.segments.last());
        let is_generator = implemented.is_some_and(|name| {
            ["Arbitrary", "BoundedArbitrary", "Invariant"].iter().any(|own| name.ident == own)
        });
        if !is_generator {
            let owner = crate::compact(&block.self_ty);
            self.within(owner, &block.attrs, |finder| visit::visit_item_impl(finder, block));
        }
    }

    fn visit_item_trait(&mut self, item: &syn::ItemTrait) {
        let name = item.ident.to_string();
        self.within(name, &item.attrs, |finder| visit::visit_item_trait(finder, item));
    }

    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        let name = item.ident.to_string();
        self.within(name, &item.attrs, |finder| visit::visit_item_mod(finder, item));
    }

    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        // Another crate's compilation could not drop a patch that fails in its own expansions.
        let is_exported = item.attrs.iter().any(|each| each.path().is_ident("macro_export"));
        let own = item.ident.as_ref().or(item.mac.path.segments.last().map(|name| &name.ident));
        if let Some(own) = own.filter(|_| !is_exported) {
            self.within(format!("{own}!"), &item.attrs, |finder| {
                for (name, body) in macros::functions(item.mac.tokens.clone()) {
                    finder.add(&[], &name, &body);
                }
            });
        }
    }
}
