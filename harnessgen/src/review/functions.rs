//! Every function with a body, wherever it is nested.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Attribute, Block, Item, Signature};

use super::{Bindings, Position, position, positions};
use crate::plan::OBLIGATION_FILE;
use crate::source::{Module, words};
use crate::{SourceTree, compact};

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub file: &'a Path,
    /// It is no part of the product: it is in `refute/`, or compiled only for proofs or tests.
    pub is_for_checking: bool,
    pub(super) file_text: &'a str,
    pub(super) attributes: &'a [Attribute],
    pub(super) signature: &'a Signature,
    pub(super) block: &'a Block,
}

impl Function<'_> {
    pub fn name(&self) -> String {
        syn::ext::IdentExt::unraw(&self.signature.ident).to_string()
    }

    /// Where its name is.
    pub fn line(&self) -> u32 {
        position(self.signature.ident.span().start()).0
    }

    /// From its attributes, where debug information puts a function that a macro rewrites.
    pub fn extent(&self) -> Range<Position> {
        let outer = self
            .attributes
            .iter()
            .find(|attribute| matches!(attribute.style, syn::AttrStyle::Outer));
        position(outer.map_or(self.signature.span(), Spanned::span).start())
            ..positions(self.block.span()).end
    }

    /// Those of its body that are not within another.
    pub fn statements(&self) -> Vec<Range<Position>> {
        self.block.stmts.iter().map(|statement| positions(statement.span())).collect()
    }

    /// Whether a parameter or a pattern in its body has this name.
    pub fn binds(&self, name: &str) -> bool {
        let mut found = Bindings::default();
        found.visit_signature(self.signature);
        found.visit_block(self.block);
        found.0.iter().any(|(bound, _)| bound == name)
    }

    /// Where code can go before a statement, moving as few of its columns as possible.
    pub(super) fn offset_before(&self, statement: usize) -> usize {
        let (braces, statements) = (self.block.brace_token.span, &self.block.stmts);
        let has_inner_attribute = self
            .attributes
            .iter()
            .any(|attribute| !matches!(attribute.style, syn::AttrStyle::Outer));
        match statements[..statement].last() {
            None if has_inner_attribute => {
                statements.first().map_or(braces.close(), Spanned::span).byte_range().start
            }
            previous => previous.map_or(braces.open(), Spanned::span).byte_range().end,
        }
    }
}

pub(super) fn is_for_checking(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let mut found = BTreeSet::new();
        words(attribute.meta.to_token_stream(), &mut found);
        let has = |wanted: &[&str]| wanted.iter().any(|word| found.contains(*word));
        match compact(attribute.path()).as_str() {
            // `any(test, feature = "x")` may well be the product.
            "cfg" => {
                has(&["kani", "refute", "test"])
                    && !has(&["not"])
                    && !(has(&["any"]) && has(&["feature"]))
            }
            "cfg_attr" => has(&["proof", "proof_for_contract", "obligation"]),
            path => ["test", "proof", "proof_for_contract", "obligation"]
                .iter()
                .any(|last| path.rsplit("::").next() == Some(last)),
        }
    })
}

struct Finder<'a> {
    file: &'a Path,
    file_text: &'a str,
    is_for_checking: bool,
    found: Vec<Function<'a>>,
}

impl<'a> Finder<'a> {
    fn within(
        &mut self,
        attributes: &'a [Attribute],
        function: Option<(&'a Signature, &'a Block)>,
        visit: impl FnOnce(&mut Self),
    ) {
        let outer = self.is_for_checking;
        self.is_for_checking |= is_for_checking(attributes);
        let Self { file, file_text, is_for_checking, .. } = *self;
        self.found.extend(function.map(|(signature, block)| Function {
            file,
            is_for_checking,
            file_text,
            attributes,
            signature,
            block,
        }));
        visit(self);
        self.is_for_checking = outer;
    }
}

impl<'a> Visit<'a> for Finder<'a> {
    fn visit_item_mod(&mut self, module: &'a syn::ItemMod) {
        self.within(&module.attrs, None, |this| visit::visit_item_mod(this, module));
    }

    fn visit_item_impl(&mut self, block: &'a syn::ItemImpl) {
        self.within(&block.attrs, None, |this| visit::visit_item_impl(this, block));
    }

    fn visit_item_fn(&mut self, item: &'a syn::ItemFn) {
        self.within(&item.attrs, Some((&item.sig, &item.block)), |this| {
            visit::visit_item_fn(this, item)
        });
    }

    fn visit_impl_item_fn(&mut self, item: &'a syn::ImplItemFn) {
        self.within(&item.attrs, Some((&item.sig, &item.block)), |this| {
            visit::visit_impl_item_fn(this, item)
        });
    }

    fn visit_trait_item_fn(&mut self, item: &'a syn::TraitItemFn) {
        self.within(&item.attrs, item.default.as_ref().map(|block| (&item.sig, block)), |this| {
            visit::visit_trait_item_fn(this, item)
        });
    }
}

impl SourceTree {
    pub fn all_functions(&self) -> Vec<Function<'_>> {
        let mut all = Vec::new();
        for module in &self.modules {
            let (file, is_for_checking) =
                (&self.files[module.file], self.is_module_for_checking(module));
            let mut finder = Finder {
                file: &file.path,
                file_text: &file.text,
                is_for_checking,
                found: Vec::new(),
            };
            // A module among these has an entry of its own.
            module
                .items
                .iter()
                .filter(|item| !matches!(item, Item::Mod(_)))
                .for_each(|item| finder.visit_item(item));
            all.append(&mut finder.found);
        }
        all
    }

    pub(super) fn is_module_for_checking(&self, module: &Module) -> bool {
        let is_marked = |depth: usize| {
            let parents = self.modules.iter().filter(|parent| parent.path == module.path[..depth]);
            module.path[depth].starts_with(OBLIGATION_FILE)
                || parents.flat_map(|parent| &parent.items).any(|item| matches!(item, Item::Mod(child) if child.ident == module.path[depth] && is_for_checking(&child.attrs)))
        };
        (0..module.path.len()).any(is_marked)
    }
}
