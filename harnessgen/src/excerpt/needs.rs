//! Follows the names in lifted text: what an ordinary build has is imported, and the rest is copied.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::visit::Visit;
use syn::{Item, Type};

use super::conditions::Bound;
use super::imports::join;
use super::items::{self, FACADE_TRAITS};
use super::paths::Paths;
use super::plain::{Plain, Role};
use super::scope::{Position, Target};
use super::source::{ItemId, Reach};
use super::text::{self, Edited, Mention, Usage};
use super::{Import, Obstacle, Rewrite, Source, Viewpoint};

pub(super) struct Needs<'a> {
    source: &'a Source,
    viewpoint: &'a Viewpoint,
    rewrite: &'a mut dyn Rewrite,
    paths: Paths<'a>,
    /// What each name means in the excerpt, where all the modules' names share one scope.
    bound: BTreeMap<String, Target>,
    imports: BTreeSet<Import>,
    modules: BTreeSet<Vec<String>>,
    copied: BTreeSet<ItemId>,
    pending: VecDeque<ItemId>,
    repeated: BTreeSet<String>,
}

impl<'a> Needs<'a> {
    pub fn new(
        source: &'a Source,
        viewpoint: &'a Viewpoint,
        rewrite: &'a mut dyn Rewrite,
        repeated: BTreeSet<String>,
    ) -> Self {
        Self {
            source,
            viewpoint,
            rewrite,
            paths: Paths::new(source, viewpoint),
            bound: BTreeMap::new(),
            imports: BTreeSet::new(),
            modules: BTreeSet::new(),
            copied: BTreeSet::new(),
            pending: VecDeque::new(),
            repeated,
        }
    }

    /// Notes what `text` needs, and returns it with paths that do not depend on `module`.
    pub fn follow(&mut self, module: &[String], text: &str) -> Result<String, Obstacle> {
        self.modules.insert(module.to_vec());
        let mut variables = Bound::default();
        for statement in syn::Block::parse_within.parse_str(text).unwrap_or_default() {
            variables.visit_stmt(&statement);
        }
        let is_variable = |name: &String| {
            !name.starts_with(char::is_uppercase)
                && variables.0.iter().any(|(known, _)| known == name)
        };
        let mut edited = Edited::new(text);
        for Mention { segments, usage } in text::mentions(text) {
            let path = Vec::from_iter(segments.iter().map(|(name, _)| name.clone()));
            match (&path[..], usage) {
                ([_], Usage::Label) => {}
                ([name], Usage::Other | Usage::Captured) if is_variable(name) || name == "self" => {
                }
                ([name], Usage::Macro) => self.follow_macro(module, name)?,
                _ => {
                    if let Some((length, prefix)) = self.follow_path(module, &path, usage)? {
                        edited.replace(segments[0].1.start..segments[length - 1].1.end, prefix);
                    }
                }
            }
        }
        Ok(edited.whole())
    }

    /// If the path's first segments must change: how many, and to what.
    fn follow_path(
        &mut self,
        module: &[String],
        path: &[String],
        usage: Usage,
    ) -> Result<Option<(usize, String)>, Obstacle> {
        let position = |length: usize| match length == path.len() && usage != Usage::Prefix {
            true => Position::Last,
            false => Position::BeforeSeparator,
        };
        let first = &path[0];
        let is_relative = ["crate", "self", "super"].contains(&first.as_str());
        let hinted = || Some(self.source.resolve_absolute(&self.rewrite.path_of(first)?));
        let known = self.source.look_up(module, first, position(1)).or_else(hinted);
        let whole = self.source.resolve(module, path, position(path.len()));
        if whole.is_facade() && (known.is_some() || path.len() > 1) {
            let Target::Foreign(full) = &whole else { unreachable!("the facade is another crate") };
            let name = full[..full.len().min(2)].join("::");
            if !self.rewrite.keeps(&name) {
                return Err(Obstacle(format!("it uses `{name}`, which an ordinary build lacks")));
            }
        }
        let is_for_proofs = |target: &Target| matches!(target, Target::Own(path) if self.source.scopes.get(path).is_some_and(|scope| scope.is_for_proofs));
        match known {
            Some(target) if !is_for_proofs(&target) => {
                return self.bind(first, target).map(|()| None);
            }
            None if !is_relative => return Ok(None),
            _ => {}
        }
        // The modules at the start of the path are left behind.
        let reach = |length: usize| {
            (length, self.source.resolve(module, &path[..length], position(length)))
        };
        let mut steps = (1..path.len()).map(reach);
        let (length, target) = steps
            .find(|(_, target)| !self.source.is_module(target))
            .unwrap_or_else(|| reach(path.len()));
        Ok(Some((length, self.path_to(&target)?)))
    }

    fn follow_macro(&mut self, module: &[String], name: &str) -> Result<(), Obstacle> {
        let definitions = self.source.scopes.iter().flat_map(|(path, scope)| {
            let named = scope.declared.iter().filter(|declared| declared.name == name);
            let macros = named.filter(|it| matches!(self.source.item(it.id), Item::Macro(_)));
            macros.map(move |it| (path, scope.is_for_proofs || it.is_for_proofs, it))
        });
        let shared = |path: &[String]| path.iter().zip(module).take_while(|(a, b)| a == b).count();
        match (definitions.max_by_key(|(path, ..)| shared(path)), self.viewpoint) {
            (Some((_, true, definition)), _) => self.copy(definition.id),
            (Some((_, _, definition)), Viewpoint::Outside(root))
                if definition.reach == Reach::Everywhere =>
            {
                self.imports.insert(Import { path: format!("{root}::{name}"), is_guess: false });
            }
            (Some(_), _) => {}
            (None, _) => {
                if let Some(target @ Target::Foreign(_)) =
                    self.source.look_up(module, name, Position::Last)
                {
                    self.bind(name, target)?;
                }
            }
        }
        Ok(())
    }

    fn bind(&mut self, name: &str, target: Target) -> Result<(), Obstacle> {
        if self.claim(name, &target)? {
            let path = self.path_to(&target)?;
            self.import(name, path, false);
        }
        Ok(())
    }

    /// Whether the name is new.
    fn claim(&mut self, name: &str, target: &Target) -> Result<bool, Obstacle> {
        match self.bound.insert(name.to_owned(), target.clone()) {
            Some(other)
                if other != *target
                    && !self.source.is_module(&other)
                    && !self.source.is_module(target) =>
            {
                Err(Obstacle(format!("it and its helpers mean different things by `{name}`")))
            }
            other => Ok(other.as_ref() != Some(target)),
        }
    }

    fn import(&mut self, name: &str, path: String, is_guess: bool) {
        let name = join(&[name.to_owned()]);
        let is_renamed = path.rsplit("::").next() != Some(&name);
        if is_renamed || path.contains("::") {
            let path = if is_renamed { format!("{path} as {name}") } else { path };
            self.imports.insert(Import { path, is_guess });
        }
    }

    /// How the excerpt names `target`, which is copied if it must be.
    fn path_to(&mut self, target: &Target) -> Result<String, Obstacle> {
        if let Target::Own(path) = target {
            for length in 1..=path.len() {
                if let Some(id) = self.source.only_for_proofs(&path[..length]) {
                    let (name, own) = (&path[length - 1], Target::Own(path[..length].to_vec()));
                    if !self.copied.contains(&id) && self.bound.get(name) != Some(&own) {
                        self.claim(name, &own)?;
                    }
                    self.copy(id);
                    return Ok(join(&path[length - 1..]));
                }
            }
        }
        Ok(self.paths.to(target))
    }

    /// A type comes with its implementations.
    fn copy(&mut self, id: ItemId) {
        if !self.copied.insert(id) {
            return;
        }
        self.pending.push_back(id);
        let Some((name, ..)) = items::header(self.source.item(id)) else { return };
        let is_trait = matches!(self.source.item(id), Item::Trait(_));
        for (index, item) in self.source.tree.modules[id.0].items.iter().enumerate() {
            let Item::Impl(block) = item else { continue };
            let last = |path: &syn::Path| path.segments.last().map(|segment| segment.ident.clone());
            let implemented = block.trait_.as_ref().and_then(|(path, _)| last(path));
            let owner = match &*block.self_ty {
                _ if is_trait => implemented.clone(),
                Type::Path(ty) => last(&ty.path),
                _ => None,
            };
            let is_facades =
                implemented.is_some_and(|it| FACADE_TRAITS.iter().any(|name| it == name));
            if owner.as_ref() == Some(name) && !is_facades {
                self.copy((id.0, index));
            }
        }
    }

    pub fn finish(mut self) -> Result<(Vec<Import>, Vec<String>), Obstacle> {
        let mut copies = BTreeMap::new();
        while let Some(id) = self.pending.pop_front() {
            let (module, item) = (&self.source.tree.modules[id.0], self.source.item(id));
            let file = &self.source.tree.files[module.file];
            let repeats = match item {
                Item::Fn(function) => self.repeated.contains(&function.sig.ident.to_string()),
                _ => true,
            };
            let role = Role::Helper { repeats };
            let mut plain =
                Plain::new(self.source, &module.path, &file.path, &file.text, self.rewrite, role);
            plain.helper(item);
            let (text, repeated) = plain.finish(item.span().byte_range())?;
            self.repeated.extend(repeated);
            // A macro must come before its uses.
            let order = (!matches!(item, Item::Macro(_)), id);
            copies.insert(order, self.follow(&module.path, text.trim())?);
        }
        for module in std::mem::take(&mut self.modules) {
            self.guess(&module);
        }
        Ok((self.imports.into_iter().collect(), copies.into_values().collect()))
    }

    fn guess(&mut self, module: &[String]) {
        for (name, target) in self.source.unnamed_needs(module) {
            let is_for_proofs = match &target {
                Target::Own(path) => {
                    self.source.scopes.get(path).is_some_and(|scope| scope.is_for_proofs)
                }
                Target::Foreign(_) => target.is_facade(),
            };
            let copy = match &target {
                Target::Own(path) => self.source.only_for_proofs(path).zip(path.last()),
                Target::Foreign(_) => None,
            };
            match (name, copy) {
                _ if is_for_proofs => {}
                // The variants of an enum that has been copied.
                (None, Some((id, owner))) if self.copied.contains(&id) => {
                    self.imports.insert(Import { path: format!("{owner}::*"), is_guess: true });
                }
                (_, Some(_)) => {}
                (None, None) => {
                    let path = format!("{}::*", self.paths.to(&target));
                    self.imports.insert(Import { path, is_guess: true });
                }
                (Some(name), None) if name == "_" || !self.bound.contains_key(&name) => {
                    self.import(&name, self.paths.to(&target), true);
                    self.bound.insert(name, target);
                }
                _ => {}
            }
        }
    }
}
