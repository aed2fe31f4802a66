//! Types, and the little that a mathematical value forgets of them.

use refute_specs::{BigInt, Expr, Name, Operator, Type};
use verus_syn::{GenericArgument, PathArguments, ReturnType};

use super::Lowering;
use crate::verus::index::Entry;
use crate::verus::segments;

/// More aliases than this in a row are taken for a cycle.
const DEEPEST: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::verus) enum Declared {
    Machine { bits: u32, is_signed: bool },
    Natural,
    Integer,
    Character,
    Other,
}

impl Declared {
    pub fn named(name: &str) -> Self {
        let bits = match name.get(1..) {
            Some("size") => Some(usize::BITS),
            other => other
                .and_then(|bits| bits.parse().ok())
                .filter(|bits| [8, 16, 32, 64, 128].contains(bits)),
        };
        match (name, bits) {
            ("nat", _) => Self::Natural,
            ("int", _) => Self::Integer,
            ("char", _) => Self::Character,
            (_, Some(bits)) if name.starts_with(['i', 'u']) => {
                Self::Machine { bits, is_signed: name.starts_with('i') }
            }
            _ => Self::Other,
        }
    }

    /// The least and the greatest value.
    pub fn limits(self) -> (Option<BigInt>, Option<BigInt>) {
        let power = |bits: u32| BigInt::from(1) << bits;
        match self {
            Self::Machine { bits, is_signed: true } => {
                (Some(-power(bits - 1)), Some(power(bits - 1) - 1))
            }
            Self::Machine { bits, is_signed: false } => (Some(0.into()), Some(power(bits) - 1)),
            Self::Character => (Some(0.into()), Some(u32::from(char::MAX).into())),
            Self::Natural => (Some(0.into()), None),
            _ => (None, None),
        }
    }

    /// What makes an integer one of this type.
    pub fn guards(self, variable: &Name) -> Vec<Expr> {
        let ((least, most), variable) = (self.limits(), || Expr::Variable(variable.clone()));
        let least = least.map(|least| variable().binary(Operator::AtLeast, Expr::Int(least)));
        least
            .into_iter()
            .chain(most.map(|most| variable().binary(Operator::AtMost, Expr::Int(most))))
            .collect()
    }
}

impl Lowering<'_> {
    pub fn declared(&self, ty: &verus_syn::Type) -> Declared {
        let (mut ty, mut home) = (ty, self.home);
        for _ in 0..DEEPEST {
            match ty {
                verus_syn::Type::Reference(inner) => ty = &inner.elem,
                verus_syn::Type::Paren(inner) => ty = &inner.elem,
                verus_syn::Type::Path(named) => match self.index.find(home, &segments(&named.path))
                {
                    Some(Entry::Alias(own, alias)) => (ty, home) = (&alias.ty, *own),
                    Some(_) => break,
                    None => {
                        return segments(&named.path)
                            .last()
                            .map_or(Declared::Other, |name| Declared::named(name));
                    }
                },
                _ => break,
            }
        }
        Declared::Other
    }

    pub fn ty(&self, ty: &verus_syn::Type) -> Type {
        self.nested_type(ty, &[], 0)
    }

    pub fn output(&self, output: &ReturnType) -> Type {
        match output {
            ReturnType::Default => Type::Tuple(Vec::new()),
            ReturnType::Type(.., ty) => self.ty(ty),
        }
    }

    /// `None` if rustc had better infer it. In running code a parameter is not yet its mathematical type.
    pub(super) fn annotation(&self, ty: &verus_syn::Type) -> Option<Type> {
        let is_unclear = |part: &&Type| {
            **part == Type::Opaque
                || matches!(part, Type::Parameter(_)) && self.moment != super::Moment::Always
        };
        Some(self.ty(ty)).filter(|ty| !ty.descendants().iter().any(is_unclear))
    }

    /// `given` are the arguments of the alias that it is written in.
    fn nested_type(&self, ty: &verus_syn::Type, given: &[(String, Type)], depth: usize) -> Type {
        use verus_syn::Type as Written;
        let of = |inner: &Written| self.nested_type(inner, given, depth);
        let named = match ty {
            Written::Reference(inner) => return of(&inner.elem),
            Written::Paren(inner) => return of(&inner.elem),
            Written::Slice(inner) => return Type::Seq(of(&inner.elem).into()),
            Written::Array(inner) => return Type::Seq(of(&inner.elem).into()),
            Written::Tuple(parts) => return Type::Tuple(parts.elems.iter().map(of).collect()),
            Written::FnSpec(function) => {
                return Type::Function(
                    function.inputs.iter().map(|input| of(&input.ty)).collect(),
                    self.output(&function.output).into(),
                );
            }
            Written::Path(named) if named.qself.is_none() && depth < DEEPEST => named,
            _ => return Type::Opaque,
        };
        let arguments = match named.path.segments.last().map(|last| &last.arguments) {
            Some(PathArguments::AngleBracketed(list)) => {
                Vec::from_iter(list.args.iter().filter_map(|each| {
                    if let GenericArgument::Type(ty) = each { Some(ty) } else { None }
                }))
            }
            _ => Vec::new(),
        };
        let (path, arguments) =
            (segments(&named.path), Vec::from_iter(arguments.into_iter().map(of)));
        match (&path[..], self.home.within) {
            ([name], _) if let Some((_, ty)) = given.iter().find(|(own, _)| own == name) => {
                return ty.clone();
            }
            ([name], _) if self.generics.contains(name) => return Type::Parameter(Name::new(name)),
            ([name], Some(block)) if name == "Self" => {
                return self.nested_type(&block.self_ty, given, depth + 1);
            }
            ([owner, name], Some(block)) if owner == "Self" => {
                let own = block.items.iter().find_map(|item| match item {
                    verus_syn::ImplItem::Type(alias) if alias.ident == name => Some(&alias.ty),
                    _ => None,
                });
                return own.map_or(Type::Opaque, |ty| self.nested_type(ty, given, depth + 1));
            }
            _ => {}
        }
        match self.index.find(self.home, &path) {
            // A constant argument looks like a type.
            Some(Entry::Data(data)) => {
                let kinds = data
                    .generics
                    .params
                    .iter()
                    .filter(|each| !matches!(each, verus_syn::GenericParam::Lifetime(_)));
                let is_exact = kinds.clone().count() == arguments.len();
                let kept = arguments.into_iter().zip(kinds).filter(|(_, kind)| {
                    !is_exact || matches!(kind, verus_syn::GenericParam::Type(_))
                });
                let kept = Vec::from_iter(kept.map(|(ty, _)| ty));
                if kept.len() == data.generics.type_params().count() {
                    Type::Data(data.name.clone(), kept)
                } else {
                    Type::Opaque
                }
            }
            Some(Entry::Alias(home, alias)) => {
                let given = Vec::from_iter(
                    alias.generics.type_params().map(|each| each.ident.to_string()).zip(arguments),
                );
                Lowering::new(self.index, *home, None).nested_type(&alias.ty, &given, depth + 1)
            }
            Some(_) => Type::Opaque,
            None => library_type(path.last().map_or("", String::as_str), arguments),
        }
    }
}

fn library_type(name: &str, arguments: Vec<Type>) -> Type {
    let boxed = Vec::from_iter(arguments.into_iter().map(Box::new));
    match (name, &boxed[..]) {
        ("bool", []) => Type::Bool,
        ("str" | "String", []) => Type::Text,
        (_, []) if Declared::named(name) != Declared::Other => Type::Int,
        ("Box" | "Rc" | "Arc", [inner]) => *inner.clone(),
        ("Seq" | "Vec" | "VecDeque", [item]) => Type::Seq(item.clone()),
        ("Set" | "ISet" | "HashSet" | "BTreeSet", [item]) => Type::Set(item.clone()),
        ("Multiset", [item]) => Type::Multiset(item.clone()),
        ("Map" | "IMap" | "HashMap" | "BTreeMap", [key, value]) => {
            Type::Map(key.clone(), value.clone())
        }
        ("Option", [item]) => Type::Option(item.clone()),
        ("Result", [good, bad]) => Type::Result(good.clone(), bad.clone()),
        _ => Type::Opaque,
    }
}
