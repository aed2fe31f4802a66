//! What a type is to a specification, as far as its spelling shows. Rustc has the last word.

use refute_specs::{Member, Name};
use syn::{GenericArgument, Item, PathArguments, Type};

use crate::{SourceTree, compact};

/// Types may be recursive, and no clause looks deeper.
const DEEPEST: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum Sort {
    Integer {
        bits: u32,
        is_signed: bool,
    },
    Bool,
    Text,
    Sequence(Box<Sort>),
    Option(Box<Sort>),
    Result(Box<Sort>),
    /// Also a tuple.
    Record(Vec<(Member, Sort)>),
    Other,
}

impl Sort {
    pub const LENGTH: Self = Self::Integer { bits: usize::BITS, is_signed: false };

    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Integer { .. })
    }

    pub fn is_scalar(&self) -> bool {
        self.is_integer() || *self == Self::Bool
    }

    pub fn is_signed(&self) -> bool {
        matches!(self, Self::Integer { is_signed: true, .. })
    }

    /// What it may hold, and the method that says whether it does.
    pub fn payload(&self) -> Option<(&Self, &'static str)> {
        match self {
            Self::Option(inside) => Some((inside, "is_some")),
            Self::Result(inside) => Some((inside, "is_ok")),
            _ => None,
        }
    }
}

pub struct Types<'a> {
    pub tree: &'a SourceTree,
    /// What `Self` is.
    pub owner: Option<&'a Type>,
}

impl Types<'_> {
    pub fn sort(&self, ty: &Type) -> Sort {
        self.within(ty, DEEPEST)
    }

    /// Whether a value that was passed to the body is sure to be there still.
    pub fn is_copied(&self, ty: &Type) -> bool {
        let derives_copy = |attributes: &[syn::Attribute]| {
            let mut derived = attributes.iter().filter(|each| each.path().is_ident("derive"));
            derived.any(|each| compact(&each.meta).contains("Copy"))
        };
        match (ty, self.sort(ty)) {
            (Type::Reference(to), _) => to.mutability.is_none(),
            (Type::Tuple(tuple), _) => tuple.elems.iter().all(|part| self.is_copied(part)),
            (Type::Array(array), _) => self.is_copied(&array.elem),
            (_, Sort::Option(inside)) => inside.is_scalar(),
            (Type::Path(path), sort) => match (path.path.segments.last(), self.owner) {
                (Some(last), Some(owner)) if last.ident == "Self" => {
                    Self { owner: None, ..*self }.is_copied(owner)
                }
                (last, _) => match last.and_then(|last| self.definition(&last.ident)) {
                    Some(Item::Struct(item)) => derives_copy(&item.attrs),
                    _ => sort.is_scalar(),
                },
            },
            _ => false,
        }
    }

    /// Paths are not resolved, so a name that the crate defines twice is unknown.
    fn definition(&self, name: &syn::Ident) -> Option<&Item> {
        let items = self.tree.modules.iter().flat_map(|module| &module.items);
        let mut found = items.filter(|item| match item {
            Item::Struct(item) => item.ident == *name,
            Item::Type(item) => item.ident == *name,
            _ => false,
        });
        found.next().filter(|_| found.next().is_none())
    }

    fn within(&self, ty: &Type, depth: usize) -> Sort {
        let Some(depth) = depth.checked_sub(1) else { return Sort::Other };
        let inner = |ty| self.within(ty, depth);
        match ty {
            Type::Reference(to) => self.within(&to.elem, depth + 1),
            Type::Paren(group) => inner(&group.elem),
            Type::Slice(slice) => Sort::Sequence(inner(&slice.elem).into()),
            Type::Array(array) => Sort::Sequence(inner(&array.elem).into()),
            Type::Tuple(tuple) => Sort::Record(
                (0..).map(Member::Numbered).zip(tuple.elems.iter().map(inner)).collect(),
            ),
            Type::Path(path) if let Some(last) = path.path.segments.last() => {
                self.named(last, depth)
            }
            _ => Sort::Other,
        }
    }

    fn named(&self, last: &syn::PathSegment, depth: usize) -> Sort {
        let inner = |ty: &Type| self.within(ty, depth);
        let argument = || match &last.arguments {
            PathArguments::AngleBracketed(list)
                if let Some(GenericArgument::Type(first)) = list.args.first() =>
            {
                inner(first)
            }
            _ => Sort::Other,
        };
        let field = |(place, field): (usize, &syn::Field)| {
            let member = match field.ident.as_ref().map(ToString::to_string) {
                Some(name) if Name::new(&name).as_str() != name => return None,
                Some(name) => Member::Named(Name::new(&name)),
                None => Member::Numbered(place),
            };
            Some((member, inner(&field.ty)))
        };
        match last.ident.to_string().as_str() {
            "bool" => Sort::Bool,
            "char" => Sort::Integer { bits: 32, is_signed: false },
            "str" | "String" => Sort::Text,
            "Vec" => Sort::Sequence(argument().into()),
            "Option" => Sort::Option(argument().into()),
            "Result" => Sort::Result(argument().into()),
            "Box" => argument(),
            "Self" => self.owner.map_or(Sort::Other, inner),
            name if let Some(integer) = integer(name) => integer,
            _ => match self.definition(&last.ident) {
                Some(Item::Type(alias)) => inner(&alias.ty),
                Some(Item::Struct(item)) => {
                    Sort::Record(item.fields.iter().enumerate().filter_map(field).collect())
                }
                _ => Sort::Other,
            },
        }
    }
}

fn integer(name: &str) -> Option<Sort> {
    let size = name.strip_prefix(['u', 'i'])?;
    let bits = if size == "size" { usize::BITS } else { size.parse().ok()? };
    let is_signed = name.starts_with('i');
    [8, 16, 32, 64, 128].contains(&bits).then_some(Sort::Integer { bits, is_signed })
}
