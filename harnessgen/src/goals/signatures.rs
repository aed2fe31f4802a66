//! A crate's functions and types, read from its source before anything is built.
//!
//! `cfg` is not evaluated and macros are not expanded. A type that is misread cannot mislead, since
//! rustc checks each conversion that is written from it.

use std::collections::BTreeMap;
use std::rc::Rc;

use refute_specs::goals::Family;
use refute_specs::goals::code::{Data, Function, Shape, Variant};
use syn::ext::IdentExt;
use syn::{FnArg, GenericArgument, ImplItem, Item, Pat, PathArguments, ReturnType, Type};

use crate::excerpt::{Source, is_for_proofs};
use crate::{compact, identifier};

/// A type that goes deeper holds itself.
const DEEPEST: usize = 12;
const LONGEST_TUPLE: usize = 6;

pub struct Signatures<'a> {
    source: &'a Source,
    pub functions: Vec<Rc<Function>>,
    pub enumerations: Vec<Shape>,
}

/// Where a type is written.
#[derive(Clone)]
struct Setting<'a> {
    source: &'a Source,
    module: &'a [String],
    /// `Self` and the type parameters.
    given: BTreeMap<String, Shape>,
    /// The types that it lies within.
    outer: Vec<String>,
}

fn path_of(module: &[String], name: &str) -> String {
    let segments = module.iter().map(String::as_str).chain([name]).map(identifier);
    Vec::from_iter(["crate".to_owned()].into_iter().chain(segments)).join("::")
}

impl<'a> Signatures<'a> {
    pub fn of(source: &'a Source) -> Self {
        let mut all = Self { source, functions: Vec::new(), enumerations: Vec::new() };
        for module in source.tree.modules.iter().filter(|module| source.is_ordinary(&module.path)) {
            let setting =
                Setting { source, module: &module.path, given: BTreeMap::new(), outer: Vec::new() };
            module.items.iter().for_each(|item| all.add(&setting, item));
        }
        all.functions.sort_by(|a, b| a.path.cmp(&b.path));
        all.functions.dedup_by(|a, b| a.path == b.path);
        all
    }

    /// Those that a path may mean: from the root, through imports, or by its last segments.
    pub fn find(&self, path: &str) -> Vec<Rc<Function>> {
        let segments =
            Vec::from_iter(path.trim_start_matches("crate::").split("::").map(str::to_owned));
        let resolved = self
            .source
            .own_path(&[], &segments)
            .and_then(|own| own.split_last().map(|(name, module)| path_of(module, name)));
        let ending = format!("::{}", segments.join("::"));
        let those = |test: &dyn Fn(&str) -> bool| {
            Vec::from_iter(self.functions.iter().filter(|each| test(&each.path)).cloned())
        };
        let exact = those(&|path| Some(path) == resolved.as_deref());
        if exact.is_empty() {
            those(&|path| path.replace("r#", "").ends_with(&ending))
        } else {
            exact
        }
    }

    fn add(&mut self, setting: &Setting, item: &Item) {
        let own = |name: &syn::Ident| path_of(setting.module, &name.unraw().to_string());
        match item {
            Item::Fn(item) if !is_for_proofs(&item.attrs) => {
                self.functions.push(setting.function(own(&item.sig.ident), &item.sig).into());
            }
            Item::Const(item) if !is_for_proofs(&item.attrs) => {
                self.functions.push(setting.constant(own(&item.ident), &item.ty).into());
            }
            Item::Enum(data) if !is_for_proofs(&data.attrs) && data.generics.params.is_empty() => {
                let shape = setting.definition(own(&data.ident), item, Vec::new());
                self.enumerations.extend(shape);
            }
            Item::Impl(block)
                if block.trait_.is_none()
                    && block.generics.params.is_empty()
                    && !is_for_proofs(&block.attrs) =>
            {
                let Type::Path(ty) = &*block.self_ty else { return };
                let Some((owner, ..)) = setting.item(&ty.path) else { return };
                let mut setting = setting.clone();
                setting.given.insert("Self".to_owned(), setting.shape(&block.self_ty));
                self.functions.extend(block.items.iter().filter_map(|member| match member {
                    ImplItem::Fn(it) if !is_for_proofs(&it.attrs) => {
                        Some(setting.function(format!("{owner}::{}", it.sig.ident), &it.sig).into())
                    }
                    ImplItem::Const(it) => {
                        Some(setting.constant(format!("{owner}::{}", it.ident), &it.ty).into())
                    }
                    _ => None,
                }));
            }
            _ => {}
        }
    }
}

impl<'a> Setting<'a> {
    fn constant(&self, path: String, ty: &Type) -> Function {
        let output = self.shape(ty);
        Function {
            path,
            parameters: Vec::new(),
            output,
            is_constant: true,
            changes: None,
            refusal: None,
        }
    }

    fn function(&self, path: String, signature: &syn::Signature) -> Function {
        let parameter = |input: &FnArg| match input {
            FnArg::Receiver(receiver) => {
                let written = compact(receiver);
                let own = self.given.get("Self").filter(|_| !written.contains(':')).cloned();
                let own = own.unwrap_or(Shape::Opaque(written.clone()));
                let is_mutable = written.ends_with("mut self");
                let is_borrowed = written.starts_with('&');
                (
                    "receiver".to_owned(),
                    if is_borrowed { Shape::Reference { is_mutable, to: own.into() } } else { own },
                )
            }
            FnArg::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) => (name.ident.unraw().to_string(), self.shape(&typed.ty)),
                _ => ("argument".to_owned(), self.shape(&typed.ty)),
            },
        };
        let parameters = Vec::from_iter(signature.inputs.iter().map(parameter));
        let is_changed =
            |at: &usize| matches!(parameters[*at].1, Shape::Reference { is_mutable: true, .. });
        let (output, changes) = match (
            &signature.output,
            &Vec::from_iter((0..parameters.len()).filter(is_changed))[..],
        ) {
            (ReturnType::Type(_, ty), _) => (self.shape(ty), None),
            (_, changed) => {
                (Shape::Tuple(Vec::new()), changed.first().copied().filter(|_| changed.len() == 1))
            }
        };
        let is_generic = signature.generics.type_params().count()
            + signature.generics.const_params().count()
            > 0;
        let is_unsafe = compact(signature)
            .split(' ')
            .take_while(|word| *word != "fn")
            .any(|word| word == "unsafe");
        let refusals = [
            (is_generic, "it is generic"),
            (is_unsafe, "it is `unsafe`"),
            (signature.asyncness.is_some(), "it is `async`"),
        ];
        let refusal = refusals.into_iter().find_map(|(applies, why)| applies.then_some(why));
        Function { path, parameters, output, is_constant: false, changes, refusal }
    }

    fn shape(&self, ty: &Type) -> Shape {
        self.known_shape(ty).unwrap_or_else(|| Shape::Opaque(compact(ty)))
    }

    fn known_shape(&self, ty: &Type) -> Option<Shape> {
        Some(match ty {
            Type::Paren(inner) => self.shape(&inner.elem),
            Type::Reference(it) => Shape::Reference {
                is_mutable: it.mutability.is_some(),
                to: self.shape(&it.elem).into(),
            },
            Type::Slice(slice) => Shape::List(self.shape(&slice.elem).into(), None),
            Type::Array(array) => {
                Shape::List(self.shape(&array.elem).into(), Some(self.length(&array.len)?))
            }
            Type::Tuple(tuple) if tuple.elems.len() <= LONGEST_TUPLE => {
                Shape::Tuple(tuple.elems.iter().map(|part| self.shape(part)).collect())
            }
            Type::Path(ty) if ty.qself.is_none() => self.named(&ty.path)?,
            _ => return None,
        })
    }

    /// A literal, or a constant that is one.
    fn length(&self, length: &syn::Expr) -> Option<usize> {
        match length {
            syn::Expr::Path(path)
                if let Some((_, _, Item::Const(constant))) = self.item(&path.path) =>
            {
                compact(&constant.expr).parse().ok()
            }
            literal => compact(literal).parse().ok(),
        }
    }

    /// With its path and its module.
    fn item(&self, path: &syn::Path) -> Option<(String, &'a [String], &'a Item)> {
        let segments =
            Vec::from_iter(path.segments.iter().map(|each| each.ident.unraw().to_string()));
        let own = self.source.own_path(self.module, &segments)?;
        let (name, module) = own.split_last()?;
        let mut homes = self.source.tree.modules.iter().filter(|home| home.path == module);
        homes.find_map(|home| {
            let is_it = |item: &&Item| match item {
                Item::Struct(syn::ItemStruct { ident, .. })
                | Item::Enum(syn::ItemEnum { ident, .. })
                | Item::Type(syn::ItemType { ident, .. })
                | Item::Const(syn::ItemConst { ident, .. }) => ident.unraw() == name,
                _ => false,
            };
            Some((path_of(module, name), &home.path[..], home.items.iter().find(is_it)?))
        })
    }

    fn named(&self, path: &syn::Path) -> Option<Shape> {
        let last = path.segments.last()?;
        let name = last.ident.to_string();
        if let Some(given) = self.given.get(&name).filter(|_| path.segments.len() == 1) {
            return Some(given.clone());
        }
        let arguments = match &last.arguments {
            PathArguments::AngleBracketed(list) => {
                Vec::from_iter(list.args.iter().filter_map(|each| match each {
                    GenericArgument::Type(ty) => Some(self.shape(ty)),
                    _ => None,
                }))
            }
            _ => Vec::new(),
        };
        if let Some((path, module, item)) = self.item(path) {
            return Setting { module, ..self.clone() }.definition(path, item, arguments);
        }
        let holding = |name: &str, value: Option<&Shape>| Variant {
            name: name.to_owned(),
            fields: Vec::from_iter(value.map(|shape| ("0".to_owned(), shape.clone()))),
        };
        let (family, variants) = match (&*name, &arguments[..]) {
            ("bool", []) => return Some(Shape::Bool),
            ("Vec", [item]) => return Some(Shape::List(item.clone().into(), None)),
            ("Option", [value]) => {
                (Family::Option, vec![holding("Some", Some(value)), holding("None", None)])
            }
            // Another crate's alias leaves out its error.
            ("Result", [value, rest @ ..]) => {
                let error = rest.first().cloned().unwrap_or(Shape::Opaque("Error".to_owned()));
                (Family::Result, vec![holding("Ok", Some(value)), holding("Err", Some(&error))])
            }
            _ => {
                let width = name.strip_prefix(['i', 'u'])?;
                let bits = if width == "size" { usize::BITS } else { width.parse().ok()? };
                return Some(Shape::Integer { is_signed: name.starts_with('i'), name, bits });
            }
        };
        Some(Shape::Data(Rc::new(Data { path: name, family, variants })))
    }

    fn definition(&self, path: String, item: &Item, arguments: Vec<Shape>) -> Option<Shape> {
        let (Item::Struct(syn::ItemStruct { generics, .. })
        | Item::Enum(syn::ItemEnum { generics, .. })
        | Item::Type(syn::ItemType { generics, .. })) = item
        else {
            return None;
        };
        if self.outer.contains(&path) || self.outer.len() > DEEPEST {
            return None;
        }
        let outer = [&self.outer[..], std::slice::from_ref(&path)].concat();
        let mut inside = Setting { given: BTreeMap::new(), outer, ..*self };
        let mut arguments = arguments.into_iter();
        for parameter in generics.type_params() {
            let shape = arguments.next().unwrap_or(Shape::Opaque(parameter.ident.to_string()));
            inside.given.insert(parameter.ident.to_string(), shape);
        }
        let variant = |name: &syn::Ident, fields: &syn::Fields| Variant {
            name: name.to_string(),
            fields: Vec::from_iter(
                fields
                    .members()
                    .zip(fields)
                    .map(|(member, it)| (compact(&member), inside.shape(&it.ty))),
            ),
        };
        let (family, variants) = match item {
            Item::Type(alias) => return Some(inside.shape(&alias.ty)),
            Item::Struct(data) => (Family::Record, vec![variant(&data.ident, &data.fields)]),
            Item::Enum(data) => (
                Family::Variants,
                data.variants.iter().map(|it| variant(&it.ident, &it.fields)).collect(),
            ),
            _ => return None,
        };
        Some(match (family, &variants.first()?.fields[..]) {
            (Family::Record, []) => return None,
            (Family::Record, [(name, only)]) if name == "0" => {
                Shape::Wrapper(path, only.clone().into())
            }
            _ => Shape::Data(Rc::new(Data { path, family, variants })),
        })
    }
}
