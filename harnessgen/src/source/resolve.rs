//! Follows a path to the functions it names, through imports and without regard to privacy.

use syn::ext::IdentExt;
use syn::{
    Block, ExprPath, ForeignItem, Generics, Ident, ImplItem, Item, ItemForeignMod, ItemImpl,
};
use syn::{Signature, TraitItem, Type, UseTree, Visibility};

use super::{MAX_DEPTH, Module, SourceTree};
use crate::compact;

/// The path of an item from the crate's root.
pub(super) type ItemPath = Vec<String>;

pub(super) struct Definition<'a> {
    pub module: &'a Module,
    pub signature: &'a Signature,
    /// `None` in a trait or its implementation.
    pub visibility: Option<&'a Visibility>,
    /// The type or trait that it belongs to, if that is in this crate.
    pub owner: Option<ItemPath>,
    pub outer_generics: Option<&'a Generics>,
    pub body: Body<'a>,
}

pub(super) enum Body<'a> {
    Block(&'a Block),
    Foreign(&'a ItemForeignMod, &'a syn::ForeignItemFn),
}

fn text(name: &Ident) -> String {
    name.unraw().to_string()
}

fn segments(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|segment| text(&segment.ident)).collect()
}

/// The name and visibility of an item that a path can go through or end at.
pub(super) fn declared(item: &Item) -> Option<(String, &Visibility)> {
    let (name, visibility) = match item {
        Item::Fn(item) => (&item.sig.ident, &item.vis),
        Item::Mod(item) => (&item.ident, &item.vis),
        Item::Struct(item) => (&item.ident, &item.vis),
        Item::Enum(item) => (&item.ident, &item.vis),
        Item::Union(item) => (&item.ident, &item.vis),
        Item::Trait(item) => (&item.ident, &item.vis),
        Item::Type(item) => (&item.ident, &item.vis),
        _ => return None,
    };
    Some((text(name), visibility))
}

fn foreign_functions(item: &Item) -> impl Iterator<Item = (&ItemForeignMod, &syn::ForeignItemFn)> {
    let block = if let Item::ForeignMod(block) = item { Some(block) } else { None };
    block.into_iter().flat_map(|block| {
        block.items.iter().filter_map(move |item| match item {
            ForeignItem::Fn(function) => Some((block, function)),
            _ => None,
        })
    })
}

/// Flattens a `use` into the names that it binds, with their paths. A glob has no name.
fn imports(tree: &UseTree, prefix: &[String], out: &mut Vec<(Option<String>, Vec<String>)>) {
    let extended = |name: &Ident| match name == "self" && !prefix.is_empty() {
        true => prefix.to_vec(),
        false => [prefix, &[text(name)]].concat(),
    };
    match tree {
        UseTree::Path(path) => imports(&path.tree, &extended(&path.ident), out),
        UseTree::Name(name) => out.push((extended(&name.ident).pop(), extended(&name.ident))),
        UseTree::Rename(name) => out.push((Some(text(&name.rename)), extended(&name.ident))),
        UseTree::Glob(_) => out.push((None, prefix.to_vec())),
        UseTree::Group(group) => group.items.iter().for_each(|tree| imports(tree, prefix, out)),
    }
}

impl SourceTree {
    pub(super) fn items<'a>(
        &'a self,
        module: &[String],
    ) -> impl Iterator<Item = (&'a Module, &'a Item)> {
        let variants = self.modules.iter().filter(move |known| known.path == module);
        variants.flat_map(|module| module.items.iter().map(move |item| (module, item)))
    }

    /// The definitions that `path` names in `module`, whose own path starts with the crate's name.
    pub(super) fn functions(
        &self,
        module: &str,
        path: &str,
    ) -> Result<Vec<Definition<'_>>, String> {
        let scope = module.split("::").skip(1).map(|name| name.trim_start_matches("r#").to_owned());
        let scope: Vec<String> = scope.collect();
        let missing = || format!("`{path}` is not written out in this crate's source");
        let path: ExprPath = syn::parse_str(path).map_err(|_| missing())?;
        let mut found = Vec::new();
        if path.qself.is_none() {
            for item in self.resolve(&scope, &segments(&path.path), &mut Vec::new()) {
                found.extend(self.free_functions(&item));
            }
        }
        if found.is_empty() {
            found = self.methods(&scope, &path)?;
        }
        if found.is_empty() { Err(missing()) } else { Ok(found) }
    }

    /// `pending` holds the look-ups that led here, since imports may form cycles.
    fn resolve(
        &self,
        scope: &[String],
        path: &[String],
        pending: &mut Vec<ItemPath>,
    ) -> Vec<ItemPath> {
        let mut reached = vec![scope.to_vec()];
        for segment in path {
            let step = |from: ItemPath| match segment.as_str() {
                "crate" => vec![Vec::new()],
                "self" => vec![from],
                "super" => {
                    from.split_last().map(|(_, parent)| parent.to_vec()).into_iter().collect()
                }
                name => self.look_up(&from, name, pending),
            };
            reached = reached.into_iter().flat_map(step).collect();
            reached.sort();
            reached.dedup();
        }
        reached
    }

    fn look_up(&self, module: &[String], name: &str, pending: &mut Vec<ItemPath>) -> Vec<ItemPath> {
        let own = [module, &[name.to_owned()]].concat();
        if pending.contains(&own) || pending.len() > MAX_DEPTH {
            return Vec::new();
        }
        pending.push(own.clone());
        let (mut found, mut uses) = (Vec::new(), Vec::new());
        for (_, item) in self.items(module) {
            let is_named = declared(item).is_some_and(|(declared, _)| declared == name)
                || foreign_functions(item).any(|(_, function)| text(&function.sig.ident) == name);
            match item {
                Item::Use(item) => imports(&item.tree, &[], &mut uses),
                Item::Type(alias) if is_named => {
                    found.extend(self.resolve_type(module, &alias.ty, pending))
                }
                _ if is_named => found.push(own.clone()),
                _ => {}
            }
        }
        let mut shadows_globs = !found.is_empty();
        for (_, path) in uses.iter().filter(|(bound, _)| bound.as_deref() == Some(name)) {
            shadows_globs = true;
            found.extend(self.resolve_import(module, path, pending));
        }
        for (_, path) in uses.iter().filter(|(bound, _)| bound.is_none() && !shadows_globs) {
            for source in self.resolve_import(module, path, pending) {
                found.extend(self.look_up(&source, name, pending));
            }
        }
        pending.pop();
        found
    }

    fn resolve_import(
        &self,
        module: &[String],
        path: &[String],
        pending: &mut Vec<ItemPath>,
    ) -> Vec<ItemPath> {
        match self.resolve(module, path, pending) {
            // In the 2015 edition an import starts at the crate's root.
            found if found.is_empty() && self.imports_from_root => self.resolve(&[], path, pending),
            found => found,
        }
    }

    fn resolve_type(
        &self,
        scope: &[String],
        ty: &Type,
        pending: &mut Vec<ItemPath>,
    ) -> Vec<ItemPath> {
        match ty {
            Type::Path(ty) if ty.qself.is_none() => {
                self.resolve(scope, &segments(&ty.path), pending)
            }
            _ => Vec::new(),
        }
    }

    fn free_functions(&self, path: &[String]) -> Vec<Definition<'_>> {
        let Some((name, parent)) = path.split_last() else { return Vec::new() };
        let mut found = Vec::new();
        for (module, item) in self.items(parent) {
            let mut add = |signature, visibility, body| {
                let (visibility, owner, outer_generics) = (Some(visibility), None, None);
                found.push(Definition {
                    module,
                    signature,
                    visibility,
                    owner,
                    outer_generics,
                    body,
                });
            };
            if let Item::Fn(function) = item {
                add(&function.sig, &function.vis, Body::Block(&function.block));
            }
            for (block, function) in foreign_functions(item) {
                add(&function.sig, &function.vis, Body::Foreign(block, function));
            }
        }
        found.retain(|definition| text(&definition.signature.ident) == *name);
        found
    }

    /// `Type::method`, `<Type as Trait>::method` or `Trait::method`.
    fn methods(&self, scope: &[String], path: &ExprPath) -> Result<Vec<Definition<'_>>, String> {
        let all: Vec<_> = path.path.segments.iter().collect();
        let Some((method, before)) = all.split_last() else { return Ok(Vec::new()) };
        let (ty, wanted_trait) = match &path.qself {
            Some(qself) => ((*qself.ty).clone(), before.last()),
            None if before.is_empty() => return Ok(Vec::new()),
            None => (syn::parse_quote!(#(#before)::*), None),
        };
        let owners = self.resolve_type(scope, &ty, &mut Vec::new());
        let mut candidates: Vec<(&ItemImpl, Definition)> = Vec::new();
        for module in &self.modules {
            for item in &module.items {
                let Item::Impl(block) = item else { continue };
                for item in &block.items {
                    let ImplItem::Fn(function) = item else { continue };
                    if function.sig.ident != method.ident {
                        continue;
                    }
                    let own = self.resolve_type(&module.path, &block.self_ty, &mut Vec::new());
                    let owner = own.iter().find(|owner| owners.contains(owner)).cloned();
                    let same_foreign_type = own.is_empty() && plain(&block.self_ty) == plain(&ty);
                    let same_trait = |wanted: &&syn::PathSegment| {
                        trait_of(block).is_some_and(|implemented| implemented.ident == wanted.ident)
                    };
                    if (owner.is_some() || same_foreign_type) && wanted_trait.is_none_or(same_trait)
                    {
                        let definition = Definition {
                            module,
                            signature: &function.sig,
                            visibility: block.trait_.is_none().then_some(&function.vis),
                            owner,
                            outer_generics: Some(&block.generics),
                            body: Body::Block(&function.block),
                        };
                        candidates.push((block, definition));
                    }
                }
            }
        }
        prefer(&mut candidates, |block| block.trait_.is_none());
        prefer(&mut candidates, |block| last_segment(&block.self_ty) == last_segment(&ty));
        prefer(&mut candidates, |block| trait_of(block).map(plain) == wanted_trait.map(plain));
        let header = |block: &ItemImpl| (trait_of(block).map(plain), plain(&block.self_ty));
        if candidates.iter().any(|(block, _)| header(block) != header(candidates[0].0)) {
            return Err(format!("`{}` could name more than one method", compact(path)));
        }
        let provided = owners.iter().flat_map(|owner| self.provided_methods(owner, &method.ident));
        Ok(candidates.into_iter().map(|(_, definition)| definition).chain(provided).collect())
    }

    fn provided_methods(&self, owner: &[String], method: &Ident) -> Vec<Definition<'_>> {
        let Some((name, parent)) = owner.split_last() else { return Vec::new() };
        let mut found = Vec::new();
        for (module, item) in self.items(parent) {
            let Item::Trait(definition) = item else { continue };
            for item in definition.items.iter().filter(|_| text(&definition.ident) == *name) {
                if let TraitItem::Fn(function) = item
                    && let Some(block) = &function.default
                    && function.sig.ident == *method
                {
                    found.push(Definition {
                        module,
                        signature: &function.sig,
                        visibility: None,
                        owner: Some(owner.to_vec()),
                        outer_generics: Some(&definition.generics),
                        body: Body::Block(block),
                    });
                }
            }
        }
        found
    }
}

/// Keeps only the better candidates, if there are any.
fn prefer(candidates: &mut Vec<(&ItemImpl, Definition)>, better: impl Fn(&ItemImpl) -> bool) {
    if candidates.iter().any(|(block, _)| better(block)) {
        candidates.retain(|(block, _)| better(block));
    }
}

fn trait_of(block: &ItemImpl) -> Option<&syn::PathSegment> {
    block.trait_.as_ref()?.0.segments.last()
}

fn last_segment(ty: &Type) -> Option<String> {
    let Type::Path(ty) = ty else { return None };
    ty.path.segments.last().map(plain)
}

/// Text in which a turbofish makes no difference.
fn plain(tokens: &impl quote::ToTokens) -> String {
    compact(tokens).replace("::<", "<")
}
