//! Types as the compiler resolved them, without lifetimes.

use std::collections::BTreeMap;

/// The crate that stands for `core`, `alloc` and `std`.
pub const STD: &str = "std";

/// An item, whichever crate mentions it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Key {
    /// The stem of the compilation that defines it, or [`STD`].
    pub unit: String,
    /// Where it is defined, without the crate. In the standard library, its public path.
    pub path: String,
    pub is_alias: bool,
}

impl Key {
    pub fn name(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }

    pub fn module(&self) -> Vec<String> {
        let segments: Vec<_> = self.path.split("::").map(str::to_owned).collect();
        segments[..segments.len() - 1].to_vec()
    }

    pub fn in_std(&self) -> Option<&str> {
        (self.unit == STD).then_some(&self.path)
    }

    pub fn is(&self, crate_name: &str, name: &str) -> bool {
        self.unit.split('-').next() == Some(crate_name) && self.name() == name
    }
}

/// A type or trait with its arguments.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Named {
    pub key: Key,
    pub lifetimes: usize,
    /// Those of `Fn(A, B) -> R` are `A` and `B`.
    pub arguments: Vec<Ty>,
    /// Such as `Item = u8`, or the `Output` of a `Fn`.
    pub associated: Vec<(String, Ty)>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Ty {
    Primitive(String),
    Named(Named),
    /// A constant as a generic argument.
    Constant(String),
    Tuple(Vec<Ty>),
    Slice(Box<Ty>),
    Array(Box<Ty>, Box<Ty>),
    Reference {
        is_mutable: bool,
        is_static: bool,
        to: Box<Ty>,
    },
    Pointer {
        is_mutable: bool,
        to: Box<Ty>,
    },
    /// A generic parameter, `Self` or an `impl Trait` argument.
    Parameter(String),
    /// `T::Item`
    Associated(Box<Ty>, String),
    Dyn(Vec<Named>),
    /// The parameters, then the result.
    Callable {
        is_closure: bool,
        signature: Vec<Ty>,
    },
    /// Described for a reader.
    Other(&'static str),
}

pub type Substitution = BTreeMap<String, Ty>;

impl Named {
    pub fn map(&self, change: &mut impl FnMut(&Ty) -> Ty) -> Self {
        let arguments = self.arguments.iter().map(&mut *change).collect();
        let associated =
            self.associated.iter().map(|(name, ty)| (name.clone(), change(ty))).collect();
        Self { key: self.key.clone(), lifetimes: self.lifetimes, arguments, associated }
    }

    pub fn associated(&self, wanted: &str) -> Option<&Ty> {
        self.associated.iter().find(|(name, _)| name == wanted).map(|(_, ty)| ty)
    }

    pub fn is_callable(&self) -> bool {
        matches!(self.key.in_std(), Some("ops::Fn" | "ops::FnMut" | "ops::FnOnce"))
    }
}

impl Ty {
    pub const UNIT: Self = Self::Tuple(Vec::new());

    pub fn std(path: &str, arguments: impl IntoIterator<Item = Self>) -> Self {
        let key = Key { unit: STD.to_owned(), path: path.to_owned(), is_alias: false };
        Self::Named(Named {
            key,
            lifetimes: 0,
            arguments: Vec::from_iter(arguments),
            associated: Vec::new(),
        })
    }

    pub fn primitive(name: &str) -> Self {
        Self::Primitive(name.to_owned())
    }

    pub fn shared(self) -> Self {
        Self::Reference { is_mutable: false, is_static: false, to: self.into() }
    }

    /// The public path and the arguments of a type of the standard library.
    pub fn in_std(&self) -> Option<(&str, &[Self])> {
        let Self::Named(named) = self else { return None };
        Some((named.key.in_std()?, &named.arguments))
    }

    /// The same type with each direct part changed.
    pub fn map(&self, change: &mut impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::Named(named) => Self::Named(named.map(change)),
            Self::Tuple(parts) => Self::Tuple(parts.iter().map(change).collect()),
            Self::Slice(item) => Self::Slice(change(item).into()),
            Self::Array(item, length) => Self::Array(change(item).into(), change(length).into()),
            &Self::Reference { is_mutable, is_static, ref to } => {
                Self::Reference { is_mutable, is_static, to: change(to).into() }
            }
            &Self::Pointer { is_mutable, ref to } => {
                Self::Pointer { is_mutable, to: change(to).into() }
            }
            Self::Associated(of, name) => Self::Associated(change(of).into(), name.clone()),
            Self::Dyn(traits) => Self::Dyn(traits.iter().map(|each| each.map(change)).collect()),
            &Self::Callable { is_closure, ref signature } => {
                Self::Callable { is_closure, signature: signature.iter().map(change).collect() }
            }
            leaf => leaf.clone(),
        }
    }

    fn parts(&self) -> Vec<Self> {
        let mut parts = Vec::new();
        self.map(&mut |part| {
            parts.push(part.clone());
            Self::UNIT
        });
        parts
    }

    pub fn mentions(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.mentions(test))
    }

    pub fn is_generic(&self) -> bool {
        self.mentions(&|part| matches!(part, Self::Parameter(_)))
    }

    /// Whether a value of it may hold a reference.
    pub fn borrows(&self) -> bool {
        self.mentions(&|part| {
            matches!(part, Self::Reference { .. } | Self::Named(Named { lifetimes: 1.., .. }))
        })
    }

    pub fn substitute(&self, with: &Substitution) -> Self {
        match self {
            Self::Parameter(name) => with.get(name).unwrap_or(self).clone(),
            _ => self.map(&mut |part| part.substitute(with)),
        }
    }

    /// Extends `with` so that this pattern becomes `actual`. Arguments that one side leaves to
    /// their defaults are not compared.
    pub fn unify(&self, actual: &Self, with: &mut Substitution) -> bool {
        let has_same_head = match (self, actual) {
            (Self::Parameter(name), _) => {
                return with.entry(name.clone()).or_insert_with(|| actual.clone()) == actual;
            }
            (Self::Named(ours), Self::Named(theirs)) => ours.key == theirs.key,
            (
                Self::Reference { is_mutable: ours, .. },
                Self::Reference { is_mutable: theirs, .. },
            ) => ours == theirs,
            _ => self.map(&mut |_| Self::UNIT) == actual.map(&mut |_| Self::UNIT),
        };
        has_same_head
            && self
                .parts()
                .iter()
                .zip(actual.parts())
                .all(|(ours, theirs)| ours.unify(&theirs, with))
    }
}
