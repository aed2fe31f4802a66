//! What a crate declares in `verus!`, by its path.

use std::collections::BTreeMap;

use refute_specs::{Name, Names};
use verus_syn::{
    Attribute, Block, Expr, Fields, FnMode, Generics, ImplItem, Item, ItemImpl, Signature,
    TraitItem, Type,
};

use super::imports::Imports;
use super::{Blocks, erase, is_marked, segments};
use crate::SourceTree;

/// Where something is written.
#[derive(Clone, Copy)]
pub(super) struct Home<'a> {
    pub file: usize,
    pub blocks: &'a Blocks,
    pub module: &'a [String],
    pub within: Option<&'a ItemImpl>,
}

#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    pub home: Home<'a>,
    pub attributes: &'a [Attribute],
    pub signature: &'a Signature,
    pub body: Option<&'a Block>,
    /// Where an attribute can go.
    pub start: usize,
}

#[derive(Clone)]
pub(super) struct Datatype<'a> {
    pub home: Home<'a>,
    pub item: &'a Item,
    pub ident: &'a verus_syn::Ident,
    pub name: Name,
    pub generics: &'a Generics,
    /// A struct has one, without a name.
    pub variants: Vec<(Option<String>, &'a Fields)>,
}

#[derive(Clone)]
pub(super) enum Entry<'a> {
    Spec(Name, Function<'a>),
    /// Its preconditions are definitions, numbered after this name.
    Lemma(Name, Function<'a>),
    /// With whether it exists in the compiled code.
    Constant(Name, Home<'a>, &'a Type, Option<&'a Expr>, bool),
    Data(Datatype<'a>),
    Variant(Name, String),
    Alias(Home<'a>, &'a verus_syn::ItemType),
    /// The declaration of a trait's executable method.
    Required(Function<'a>),
    Trait,
    /// It is declared several times, presumably under `cfg`.
    Ambiguous,
}

pub(super) struct Index<'a> {
    pub entries: BTreeMap<Vec<String>, Entry<'a>>,
    pub imports: Imports,
    /// The executable functions that have bodies.
    pub executable: Vec<Function<'a>>,
    /// For a type, the methods that say what all its values meet.
    pub invariants: BTreeMap<Name, Name>,
    names: Names,
}

impl<'a> Index<'a> {
    pub fn of(tree: &'a SourceTree) -> Self {
        let mut index = Self {
            entries: BTreeMap::new(),
            imports: Imports::of(tree),
            executable: Vec::new(),
            invariants: BTreeMap::new(),
            names: Names::default(),
        };
        let files = tree
            .files
            .iter()
            .enumerate()
            .filter_map(|(file, source)| Some((file, source.verus.as_ref()?)));
        let items = Vec::from_iter(files.flat_map(|(file, blocks)| {
            blocks
                .items
                .iter()
                .map(move |(module, item)| (Home { file, blocks, module, within: None }, item))
        }));
        items.iter().for_each(|&(home, item)| index.add_item(home, item));
        // An `impl` may come before its type.
        for (home, item) in items {
            if let Item::Impl(block) = item {
                index.add_impl(Home { within: Some(block), ..home }, block);
            }
        }
        index.executable.clone().iter().for_each(|function| _ = index.add_stand_in(function));
        index
    }

    /// `#[verifier::when_used_as_spec(other)]` gives an executable function the meaning of `other`.
    fn add_stand_in(
        &mut self,
        Function { home, attributes, signature, .. }: &Function,
    ) -> Option<()> {
        let mark = attributes
            .iter()
            .map(|attribute| crate::compact(&attribute.meta))
            .find(|text| text.contains("when_used_as_spec("))?;
        let other = Vec::from_iter(
            mark.rsplit('(').next()?.trim_end_matches(')').split("::").map(str::to_owned),
        );
        let within =
            home.within.map_or(Some(home.module.to_vec()), |block| self.owner(*home, block))?;
        let found =
            self.entries.get(&[&within[..], &other].concat()).or_else(|| self.find(*home, &other));
        let (Entry::Spec(_, meaning), written) = (found?.clone(), signature.ident.to_string())
        else {
            return None;
        };
        let name = if meaning.signature.receiver().is_some() {
            Name::new(&written)
        } else {
            self.names.fresh(&written)
        };
        self.insert(&within, &written, Entry::Spec(name, meaning));
        Some(())
    }

    pub fn path(&self, module: &[String], path: &[String]) -> Option<Vec<String>> {
        self.imports.resolve(module, path, &|path| self.entries.contains_key(path))
    }

    /// `Self` is the type of the `impl` around.
    pub fn find(&self, home: Home, path: &[String]) -> Option<&Entry<'a>> {
        let (first, rest) = path.split_first()?;
        let found = match home.within {
            Some(block) if first == "Self" => [&self.owner(home, block)?[..], rest].concat(),
            _ => self.path(home.module, path)?,
        };
        self.entries.get(&found)
    }

    /// The `spec fn`s and lemmas of any type that could be called by this name on a receiver.
    pub fn methods(&self, name: &verus_syn::Ident) -> Vec<&Entry<'a>> {
        let named =
            self.entries.iter().filter(|(path, _)| path.last().is_some_and(|last| name == last));
        let has_receiver = |entry: &&Entry| matches!(entry, Entry::Spec(_, function) | Entry::Lemma(_, function) if function.signature.receiver().is_some());
        named.map(|(_, entry)| entry).filter(has_receiver).collect()
    }

    /// The trait that a method is of, if that may have preconditions that are not in this crate's blocks.
    pub fn foreign_trait(&self, function: &Function) -> Option<String> {
        const WITHOUT: [&str; 16] = [
            "AsRef",
            "Clone",
            "Debug",
            "Default",
            "Deref",
            "DerefMut",
            "Display",
            "Drop",
            "From",
            "Hash",
            "Into",
            "Iterator",
            "Ord",
            "PartialEq",
            "PartialOrd",
            "TryFrom",
        ];
        let path = segments(&function.home.within?.trait_.as_ref()?.1);
        path.last()
            .filter(|name| {
                !WITHOUT.contains(&name.as_str()) && self.find(function.home, &path).is_none()
            })
            .cloned()
    }

    fn owner(&self, home: Home, block: &ItemImpl) -> Option<Vec<String>> {
        let Type::Path(owner) = &*block.self_ty else { return None };
        self.path(home.module, &segments(&owner.path))
            .filter(|path| matches!(self.entries[path], Entry::Data(_)))
    }

    /// The declaration whose contract a method of a trait's `impl` inherits.
    pub fn declaration(&self, function: &Function) -> Option<Function<'a>> {
        let (_, path, _) = function.home.within?.trait_.as_ref()?;
        match self.find(
            function.home,
            &[segments(path), vec![function.signature.ident.to_string()]].concat(),
        )? {
            Entry::Required(declaration) => Some(*declaration),
            _ => None,
        }
    }

    fn insert(&mut self, within: &[String], name: &impl ToString, entry: Entry<'a>) {
        let slot = self.entries.entry([within, &[name.to_string()]].concat());
        slot.and_modify(|known| *known = Entry::Ambiguous).or_insert(entry);
    }

    fn add_item(&mut self, home: Home<'a>, item: &'a Item) {
        let start = super::extent(item).start;
        match item {
            Item::Fn(own) => {
                let body = own.semi_token.is_none().then_some(&*own.block);
                self.add_function(
                    Some(home.module),
                    Function { home, attributes: &own.attrs, signature: &own.sig, body, start },
                );
            }
            Item::Const(own) => {
                self.add_constant(
                    home.module,
                    home,
                    (&own.ident, &own.mode),
                    &own.ty,
                    own.expr.as_deref(),
                );
            }
            Item::Struct(own)
                if !["external_body", "external", "external_type_specification"]
                    .iter()
                    .any(|mark| is_marked(&own.attrs, mark)) =>
            {
                self.add_data(home, item, &own.ident, &own.generics, vec![(None, &own.fields)]);
            }
            Item::Enum(own) if !own.variants.is_empty() => {
                let variants = own
                    .variants
                    .iter()
                    .map(|variant| (Some(variant.ident.to_string()), &variant.fields));
                self.add_data(home, item, &own.ident, &own.generics, variants.collect());
            }
            Item::Type(own) => self.insert(home.module, &own.ident, Entry::Alias(home, own)),
            Item::Trait(own) if !is_marked(&own.attrs, "external_trait_specification") => {
                self.insert(home.module, &own.ident, Entry::Trait);
                for method in &own.items {
                    let TraitItem::Fn(inner) = method else { continue };
                    let function = Function {
                        home,
                        attributes: &inner.attrs,
                        signature: &inner.sig,
                        body: inner.default.as_ref(),
                        start: super::extent(method).start,
                    };
                    if !erase::is_ghost(&inner.sig.mode) {
                        self.insert(
                            &[home.module, &[own.ident.to_string()]].concat(),
                            &inner.sig.ident,
                            Entry::Required(function),
                        );
                        self.add_function(None, function);
                    }
                }
            }
            _ => {}
        }
    }

    fn add_constant(
        &mut self,
        within: &[String],
        home: Home<'a>,
        (ident, mode): (&verus_syn::Ident, &FnMode),
        ty: &'a Type,
        value: Option<&'a Expr>,
    ) {
        let name = self.names.fresh(&ident.to_string());
        self.insert(within, ident, Entry::Constant(name, home, ty, value, !erase::is_ghost(mode)));
    }

    fn add_data(
        &mut self,
        home: Home<'a>,
        item: &'a Item,
        ident: &'a verus_syn::Ident,
        generics: &'a Generics,
        variants: Vec<(Option<String>, &'a Fields)>,
    ) {
        let (name, path) =
            (self.names.fresh(&ident.to_string()), [home.module, &[ident.to_string()]].concat());
        // The parts of a recursive type take this name.
        self.names.fresh(&format!("{name}Parts"));
        for variant in variants.iter().filter_map(|(variant, _)| variant.as_ref()) {
            self.insert(&path, variant, Entry::Variant(name.clone(), variant.clone()));
        }
        self.insert(
            home.module,
            ident,
            Entry::Data(Datatype { home, item, ident, name, generics, variants }),
        );
    }

    fn add_impl(&mut self, home: Home<'a>, block: &'a ItemImpl) {
        let owner = self.owner(home, block);
        for item in block.items.iter().filter(|_| !is_marked(&block.attrs, "external")) {
            match (item, &owner) {
                (ImplItem::Fn(own), _) => {
                    let body = own.semi_token.is_none().then_some(&own.block);
                    self.add_function(
                        owner.as_deref(),
                        Function {
                            home,
                            attributes: &own.attrs,
                            signature: &own.sig,
                            body,
                            start: super::extent(item).start,
                        },
                    );
                }
                (ImplItem::Const(own), Some(owner)) => {
                    self.add_constant(
                        owner,
                        home,
                        (&own.ident, &own.mode),
                        &own.ty,
                        own.expr.as_deref(),
                    );
                }
                _ => {}
            }
        }
    }

    /// Without a path, no specification can name it.
    fn add_function(&mut self, within: Option<&[String]>, function: Function<'a>) {
        let Function { signature, attributes, .. } = function;
        let written = signature.ident.to_string();
        match (&signature.mode, within) {
            (FnMode::Exec(_) | FnMode::Default, _) => {
                let is_external = is_marked(attributes, "external")
                    || is_marked(attributes, "external_fn_specification");
                self.executable.extend(function.body.filter(|_| !is_external).map(|_| function));
            }
            (FnMode::Spec(_) | FnMode::SpecChecked(_), Some(within)) => {
                let name = if signature.receiver().is_some() {
                    Name::new(&written)
                } else {
                    self.names.fresh(&written)
                };
                if let Some(Entry::Data(owner)) =
                    self.entries.get(within).filter(|_| is_marked(attributes, "type_invariant"))
                {
                    self.invariants.insert(owner.name.clone(), name.clone());
                }
                self.insert(within, &written, Entry::Spec(name, function));
            }
            (_, Some(within)) => {
                let name = self.names.fresh(&format!("{written}_requires"));
                self.insert(within, &written, Entry::Lemma(name, function));
            }
            (_, None) => {}
        }
    }
}
