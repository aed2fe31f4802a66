//! From rustdoc's JSON to a [`Crate`].

use rustdoc_types::{
    self as json, AssocItemConstraintKind, Attribute, GenericArg, GenericArgs, GenericBound,
    GenericParamDefKind, Id, Item, ItemEnum, ItemKind, StructKind, Term, TraitBoundModifier, Type,
    VariantKind, WherePredicate,
};

use super::paths::Paths;
use super::{
    Body, Crate, Field, Function, Generic, Key, Named, Owner, Place, STD, Substitution, TraitImpl,
    Ty, TypeDefinition, Variant,
};
use crate::expand::Declaration;

/// Modules of the standard library whose items are not public one level up.
const NESTED_STD_MODULES: &[&str] = &["sync::atomic", "sync::mpsc", "os::raw", "os::fd"];

pub(super) struct Reader<'a> {
    pub json: &'a json::Crate,
    unit: &'a str,
}

pub(super) fn read(unit: &str, text: &[u8]) -> Result<Crate, String> {
    let json: json::Crate = serde_json::from_slice(text).map_err(|why| unreadable(text, &why))?;
    let reader = Reader { json: &json, unit };
    let mut found = Crate { paths: Paths::of(&reader), ..Crate::default() };
    let mut items: Vec<&Item> = json.index.values().filter(|item| item.crate_id == 0).collect();
    items.sort_by_key(|item| (place(item), item.id));
    items.into_iter().for_each(|item| _ = reader.add(item, &mut found));
    Ok(found)
}

/// Most changes of the format leave what is read here alone, so its number only explains a failure.
fn unreadable(text: &[u8], why: &serde_json::Error) -> String {
    #[derive(serde::Deserialize)]
    struct Header {
        format_version: u32,
    }
    match serde_json::from_slice(text) {
        Ok(Header { format_version }) if format_version != json::FORMAT_VERSION => format!(
            "this toolchain's rustdoc writes format {format_version}, and this cargo refute reads format {}: update it, or use an older toolchain",
            json::FORMAT_VERSION
        ),
        _ => format!("this toolchain's rustdoc writes JSON that cannot be read: {why}"),
    }
}

fn place(item: &Item) -> Place {
    let place =
        |span: &json::Span| Place { file: span.filename.clone(), line: span.begin.0 as u32 };
    item.span.as_ref().map(place).unwrap_or_default()
}

pub(super) fn is_hidden(item: &Item) -> bool {
    item.attrs.iter().any(
        |attribute| matches!(attribute, Attribute::Other(text) if text.starts_with("#[doc(hidden")),
    )
}

fn documents_panics(item: &Item) -> bool {
    let headings = item
        .docs
        .iter()
        .flat_map(|docs| docs.lines())
        .filter_map(|line| line.trim().strip_prefix('#'));
    headings
        .map(|heading| heading.trim_matches(['#', ' ', ':']))
        .any(|heading| ["Panics", "Panic"].contains(&heading))
}

impl Reader<'_> {
    pub fn item(&self, id: Id) -> Option<&Item> {
        self.json.index.get(&id)
    }

    pub fn key(&self, id: Id) -> Option<Key> {
        let summary = self.json.paths.get(&id)?;
        let (crate_name, path) = summary.path.split_first()?;
        let is_alias = summary.kind == ItemKind::TypeAlias;
        if summary.crate_id != 0 && ["core", "alloc", "std"].contains(&crate_name.as_str()) {
            let full = path.join("::");
            let nested = NESTED_STD_MODULES.iter().copied().find(|module| full.starts_with(module));
            let path = format!("{}::{}", nested.unwrap_or(path.first()?), path.last()?);
            return Some(Key { unit: STD.to_owned(), path, is_alias });
        }
        let unit = match summary.crate_id {
            0 => self.unit,
            other => self
                .json
                .external_crates
                .get(&other)?
                .path
                .file_stem()?
                .to_str()?
                .strip_prefix("lib")?,
        };
        Some(Key { unit: unit.to_owned(), path: path.join("::"), is_alias })
    }

    fn add(&self, item: &Item, found: &mut Crate) -> Option<()> {
        let (generics, body) = match &item.inner {
            ItemEnum::Struct(inner) => {
                let fields = match &inner.kind {
                    StructKind::Unit => None,
                    StructKind::Tuple(fields) => Some(fields.clone()),
                    StructKind::Plain { fields, .. } => {
                        Some(fields.iter().copied().map(Some).collect())
                    }
                };
                (&inner.generics, Body::Struct(self.variant(item, fields)?))
            }
            ItemEnum::Enum(inner) => {
                let variant = |&id: &Id| {
                    let ItemEnum::Variant(variant) = &self.item(id)?.inner else { return None };
                    let fields = match &variant.kind {
                        VariantKind::Plain => None,
                        VariantKind::Tuple(fields) => Some(fields.clone()),
                        VariantKind::Struct { fields, .. } => {
                            Some(fields.iter().copied().map(Some).collect())
                        }
                    };
                    self.variant(self.item(id)?, fields)
                };
                (
                    &inner.generics,
                    Body::Enum(inner.variants.iter().map(variant).collect::<Option<_>>()?),
                )
            }
            ItemEnum::TypeAlias(alias) => {
                (&alias.generics, Body::Alias(self.ty(&alias.type_, &mut None)))
            }
            ItemEnum::Union(inner) => (&inner.generics, Body::Union),
            ItemEnum::Function(_) => {
                let is_free = self.json.paths.get(&item.id)?.kind == ItemKind::Function;
                let key = self
                    .key(item.id)
                    .filter(|key| is_free && !found.paths.routes(key).is_empty())?;
                found.functions.extend(self.function(item, Owner::Module(key), Vec::new()));
                return Some(());
            }
            ItemEnum::Impl(block)
                if !block.is_synthetic && !block.is_negative && block.blanket_impl.is_none() =>
            {
                return self.add_impl(item, block, found);
            }
            ItemEnum::Trait(definition) => return self.add_provided(item, definition, found),
            _ => return None,
        };
        let parameter = |parameter: &json::GenericParamDef| {
            let default = match &parameter.kind {
                GenericParamDefKind::Lifetime { .. } => return None,
                GenericParamDefKind::Type { default, .. } => {
                    default.as_ref().map(|ty| self.ty(ty, &mut None))
                }
                GenericParamDefKind::Const { default, .. } => default.as_deref().map(constant),
            };
            Some((parameter.name.clone(), default))
        };
        let parameters = generics.params.iter().filter_map(parameter).collect();
        found.types.insert(
            self.key(item.id)?,
            TypeDefinition {
                parameters,
                body,
                is_exhaustive: !item.attrs.contains(&Attribute::NonExhaustive),
                place: place(item),
            },
        );
        Some(())
    }

    fn variant(&self, item: &Item, fields: Option<Vec<Option<Id>>>) -> Option<Variant> {
        let field = |id: Option<Id>| {
            let item = self.item(id?)?;
            let ItemEnum::StructField(ty) = &item.inner else { return None };
            let scope = if is_hidden(item) {
                super::Scope::Within(Vec::new())
            } else {
                self.scope(&item.visibility)
            };
            Some(Field { name: item.name.clone()?, ty: self.ty(ty, &mut None), scope })
        };
        let fields = match fields {
            Some(fields) => Some(fields.into_iter().map(field).collect::<Option<_>>()?),
            None => None,
        };
        let is_hidden_variant = is_hidden(item) && matches!(item.inner, ItemEnum::Variant(_));
        Some(Variant {
            name: item.name.clone()?,
            fields,
            is_sealed: is_hidden_variant || item.attrs.contains(&Attribute::NonExhaustive),
        })
    }

    fn add_impl(&self, item: &Item, block: &json::Impl, found: &mut Crate) -> Option<()> {
        let members = || block.items.iter().filter_map(|&id| self.item(id));
        let (for_type, is_derived) = (
            self.ty(&block.for_, &mut None),
            item.attrs.contains(&Attribute::AutomaticallyDerived),
        );
        let own = Substitution::from([("Self".to_owned(), for_type.clone())]);
        let (mut owner, mut declared) = (Owner::Type(for_type.clone()), &[][..]);
        if let Some(path) = &block.trait_ {
            let mut of = self.named(path, &mut None)?.map(&mut |ty| ty.substitute(&own));
            owner = Owner::Trait(for_type.clone(), of.clone());
            for member in members() {
                if let ItemEnum::AssocType { type_: Some(ty), .. } = &member.inner {
                    of.associated
                        .push((member.name.clone()?, self.ty(ty, &mut None).substitute(&own)));
                }
            }
            found.impls.push(TraitImpl { of, for_type, is_derived });
            if let Some(ItemEnum::Trait(definition)) = self.item(path.id).map(|item| &item.inner) {
                declared = &definition.items;
            }
        }
        for member in members() {
            let Some(mut function) = self.function(
                member,
                owner.clone(),
                self.generics(&block.generics, false, Vec::new()),
            ) else {
                continue;
            };
            // A trait's documentation speaks for its implementations.
            let mut in_trait = declared
                .iter()
                .filter_map(|&id| self.item(id))
                .filter(|each| each.name == member.name);
            function.documents_panics |= in_trait.any(documents_panics);
            function.is_derived = is_derived;
            function.is_hidden |= is_hidden(item);
            function.output = function.output.substitute(&own);
            function.parameters.iter_mut().for_each(|(_, ty)| *ty = ty.substitute(&own));
            let bounds = function.generics.iter_mut().flat_map(|generic| &mut generic.bounds);
            bounds.for_each(|bound| *bound = bound.map(&mut |ty| ty.substitute(&own)));
            found.functions.push(function);
        }
        Some(())
    }

    fn add_provided(&self, item: &Item, definition: &json::Trait, found: &mut Crate) -> Option<()> {
        let mut generics = self.generics(&definition.generics, false, Vec::new());
        let arguments =
            generics.iter().map(|generic| Ty::Parameter(generic.name.clone())).collect();
        let of = Named { key: self.key(item.id)?, lifetimes: 0, arguments, associated: Vec::new() };
        generics.push(Generic {
            name: "Self".to_owned(),
            bounds: vec![of.clone()],
            constant: None,
            is_explicit: false,
        });
        let owner = Owner::Trait(Ty::Parameter("Self".to_owned()), of);
        let members = definition.items.iter().filter_map(|&id| self.item(id));
        let provided = members.filter(
            |member| matches!(&member.inner, ItemEnum::Function(function) if function.has_body),
        );
        found.functions.extend(
            provided.filter_map(|member| self.function(member, owner.clone(), generics.clone())),
        );
        Some(())
    }

    fn function(&self, item: &Item, owner: Owner, outer: Vec<Generic>) -> Option<Function> {
        let mut function = Function {
            name: item.name.clone()?,
            owner,
            generics: outer,
            parameters: Vec::new(),
            output: Ty::UNIT,
            scope: self.scope(&item.visibility),
            place: place(item),
            declaration: item.docs.as_deref().and_then(Declaration::in_documentation),
            is_constant: false,
            is_unsafe: false,
            is_async: false,
            is_derived: false,
            is_hidden: is_hidden(item),
            documents_panics: documents_panics(item),
        };
        let inner = match &item.inner {
            ItemEnum::Function(inner) => inner,
            ItemEnum::AssocConst { type_, .. } => {
                return Some(Function {
                    is_constant: true,
                    output: self.ty(type_, &mut None),
                    ..function
                });
            }
            _ => return None,
        };
        let mut generics = Some(self.generics(&inner.generics, true, function.generics));
        function.parameters = inner
            .sig
            .inputs
            .iter()
            .map(|(name, ty)| (name.clone(), self.ty(ty, &mut generics)))
            .collect();
        function.generics = generics?;
        function.output = inner.sig.output.as_ref().map_or(Ty::UNIT, |ty| self.ty(ty, &mut None));
        (function.is_unsafe, function.is_async) = (inner.header.is_unsafe, inner.header.is_async);
        Some(function)
    }

    /// Adds parameters to those from further out, and `where` clauses to both.
    fn generics(
        &self,
        generics: &json::Generics,
        is_explicit: bool,
        mut all: Vec<Generic>,
    ) -> Vec<Generic> {
        for parameter in &generics.params {
            let (bounds, constant) = match &parameter.kind {
                GenericParamDefKind::Type { bounds, is_synthetic: false, .. } => {
                    (self.bounds(bounds, &mut None), None)
                }
                GenericParamDefKind::Const { type_, .. } => {
                    (Vec::new(), Some(self.ty(type_, &mut None)))
                }
                _ => continue,
            };
            all.push(Generic { name: parameter.name.clone(), bounds, constant, is_explicit });
        }
        for predicate in &generics.where_predicates {
            if let WherePredicate::BoundPredicate { type_: Type::Generic(name), bounds, .. } =
                predicate
                && let Some(generic) = all.iter_mut().find(|generic| generic.name == *name)
            {
                generic.bounds.extend(self.bounds(bounds, &mut None));
            }
        }
        all
    }

    fn bounds(&self, bounds: &[GenericBound], generics: &mut Option<Vec<Generic>>) -> Vec<Named> {
        let bound = |bound: &GenericBound| match bound {
            GenericBound::TraitBound { trait_, modifier, .. }
                if *modifier != TraitBoundModifier::Maybe =>
            {
                self.named(trait_, generics)
            }
            _ => None,
        };
        bounds.iter().filter_map(bound).collect()
    }

    fn named(&self, path: &json::Path, generics: &mut Option<Vec<Generic>>) -> Option<Named> {
        let mut named = Named {
            key: self.key(path.id)?,
            lifetimes: 0,
            arguments: Vec::new(),
            associated: Vec::new(),
        };
        match path.args.as_deref() {
            Some(GenericArgs::AngleBracketed { args, constraints }) => {
                for argument in args {
                    match argument {
                        GenericArg::Lifetime(_) => named.lifetimes += 1,
                        GenericArg::Type(ty) => named.arguments.push(self.ty(ty, generics)),
                        GenericArg::Const(given) => named
                            .arguments
                            .push(constant(given.value.as_ref().unwrap_or(&given.expr))),
                        GenericArg::Infer => return None,
                    }
                }
                for constraint in constraints {
                    if let AssocItemConstraintKind::Equality(Term::Type(ty)) = &constraint.binding {
                        named.associated.push((constraint.name.clone(), self.ty(ty, generics)));
                    }
                }
            }
            Some(GenericArgs::Parenthesized { inputs, output }) => {
                named.arguments = inputs.iter().map(|ty| self.ty(ty, generics)).collect();
                named.associated.push((
                    "Output".to_owned(),
                    output.as_ref().map_or(Ty::UNIT, |ty| self.ty(ty, generics)),
                ));
            }
            _ => {}
        }
        Some(named)
    }

    /// In a parameter's type, each `impl Trait` is added to `generics`. In a result it is taken for a
    /// trait object, since only its traits are known.
    fn ty(&self, ty: &Type, generics: &mut Option<Vec<Generic>>) -> Ty {
        let mut part = |ty: &Type| self.ty(ty, generics);
        match ty {
            Type::ResolvedPath(path) => {
                self.named(path, generics).map_or(Ty::Other("a type without a path"), Ty::Named)
            }
            Type::DynTrait(object) => Ty::Dyn(
                object
                    .traits
                    .iter()
                    .filter_map(|each| self.named(&each.trait_, generics))
                    .collect(),
            ),
            Type::Generic(name) => Ty::Parameter(name.clone()),
            Type::Primitive(name) => Ty::Primitive(name.clone()),
            Type::FunctionPointer(pointer) if pointer.header.abi == json::Abi::Rust => {
                let mut signature: Vec<Ty> =
                    pointer.sig.inputs.iter().map(|(_, ty)| part(ty)).collect();
                signature.push(pointer.sig.output.as_ref().map_or(Ty::UNIT, part));
                Ty::Callable { is_closure: false, signature }
            }
            Type::FunctionPointer(_) => Ty::Other("a foreign function pointer"),
            Type::Tuple(parts) => Ty::Tuple(parts.iter().map(part).collect()),
            Type::Slice(item) => Ty::Slice(part(item).into()),
            Type::Array { type_, len } => Ty::Array(part(type_).into(), constant(len).into()),
            Type::ImplTrait(bounds) => {
                let bounds = self.bounds(bounds, generics);
                let Some(generics) = generics else { return Ty::Dyn(bounds) };
                let names: Vec<_> = bounds.iter().map(|bound| bound.key.name()).collect();
                let mut name = format!("impl {}", names.join(" + "));
                while generics.iter().any(|generic| generic.name == name) {
                    name.push('\'');
                }
                generics.push(Generic {
                    name: name.clone(),
                    bounds,
                    constant: None,
                    is_explicit: false,
                });
                Ty::Parameter(name)
            }
            &Type::RawPointer { is_mutable, ref type_ } => {
                Ty::Pointer { is_mutable, to: part(type_).into() }
            }
            &Type::BorrowedRef { ref lifetime, is_mutable, ref type_ } => Ty::Reference {
                is_mutable,
                is_static: lifetime.as_deref() == Some("'static"),
                to: part(type_).into(),
            },
            Type::QualifiedPath { name, self_type, .. } => {
                Ty::Associated(part(self_type).into(), name.clone())
            }
            Type::Pat { .. } | Type::Infer => Ty::Other("an unstable kind of type"),
        }
    }
}

/// Rustdoc gives a literal, a parameter's name, or an expression that it did not evaluate.
fn constant(text: &str) -> Ty {
    let is_name = syn::parse_str::<syn::Ident>(text).is_ok();
    if is_name { Ty::Parameter(text.to_owned()) } else { Ty::Constant(text.to_owned()) }
}
