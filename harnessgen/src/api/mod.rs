//! A crate's types and functions as the compiler sees them, from rustdoc's JSON. So aliases,
//! re-exports, `cfg`s and macros have all been resolved.

mod paths;
mod read;
mod ty;
mod write;

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use paths::Scope;
pub use ty::{Key, Named, STD, Substitution, Ty};
pub use write::Viewpoint;

use crate::MovedLines;
use crate::expand::Declaration;

/// No real alias or associated type is defined in terms of this many others.
const DEEPEST_ALIAS: u32 = 16;

/// The compilations that a crate is built from.
pub trait Dependencies {
    /// Rustdoc's JSON for one of them.
    fn documentation(&self, unit: &str) -> Result<Vec<u8>, String>;

    /// What the crate calls it, if it is a direct dependency.
    fn name(&self, unit: &str) -> Option<String>;
}

#[derive(Default)]
pub struct Crate {
    pub types: BTreeMap<Key, TypeDefinition>,
    /// In the order of the source.
    pub functions: Vec<Function>,
    pub impls: Vec<TraitImpl>,
    paths: paths::Paths,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: PathBuf,
    pub line: u32,
}

pub struct TypeDefinition {
    /// With their defaults.
    pub parameters: Vec<(String, Option<Ty>)>,
    pub body: Body,
    pub is_exhaustive: bool,
    pub place: Place,
}

pub enum Body {
    Struct(Variant),
    Enum(Vec<Variant>),
    Alias(Ty),
    Union,
}

pub struct Variant {
    pub name: String,
    /// `None` for a unit. The fields of a tuple are named by their numbers.
    pub fields: Option<Vec<Field>>,
    /// Other crates cannot make it, or are not meant to.
    pub is_sealed: bool,
}

pub struct Field {
    pub name: String,
    pub ty: Ty,
    pub scope: Scope,
}

pub struct TraitImpl {
    /// With the associated types that this gives it.
    pub of: Named,
    pub for_type: Ty,
    pub is_derived: bool,
}

#[derive(Clone)]
pub enum Owner {
    Module(Key),
    Type(Ty),
    /// For a method with a default body, the type is the parameter `Self`.
    Trait(Ty, Named),
}

#[derive(Clone)]
pub struct Generic {
    pub name: String,
    pub bounds: Vec<Named>,
    /// The type of a `const` parameter.
    pub constant: Option<Ty>,
    /// It is written after the function's name, unlike those of its `impl` and `impl Trait`.
    pub is_explicit: bool,
}

/// A function, or an associated constant, which is a function without parentheses.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub owner: Owner,
    pub generics: Vec<Generic>,
    pub parameters: Vec<(String, Ty)>,
    pub output: Ty,
    pub scope: Scope,
    pub place: Place,
    pub declaration: Option<Declaration>,
    pub is_constant: bool,
    pub is_unsafe: bool,
    pub is_async: bool,
    pub is_derived: bool,
    pub is_hidden: bool,
    pub documents_panics: bool,
}

impl Function {
    pub fn has_receiver(&self) -> bool {
        self.parameters.first().is_some_and(|(name, _)| name == "self")
    }
}

pub struct Api<'a> {
    pub unit: String,
    pub local: Rc<Crate>,
    dependencies: &'a dyn Dependencies,
    /// Each is documented when one of its items is first needed.
    loaded: RefCell<BTreeMap<String, Result<Rc<Crate>, String>>>,
}

impl<'a> Api<'a> {
    pub fn new(
        unit: &str,
        json: &[u8],
        dependencies: &'a dyn Dependencies,
    ) -> Result<Self, String> {
        Ok(Self::of(unit, read::read(unit, json)?, dependencies))
    }

    /// From JSON that is older than some edits, which are listed by canonical path. `None` if an
    /// item cannot be followed to its new line.
    pub fn after_edits(
        unit: &str,
        json: &[u8],
        moves: &BTreeMap<PathBuf, MovedLines>,
        dependencies: &'a dyn Dependencies,
    ) -> Option<Self> {
        let mut local = read::read(unit, json).ok()?;
        let mut files = BTreeMap::new();
        let mut follow = |file: &Path, line: u32| {
            let find = || moves.get(&file.canonicalize().ok()?);
            let moved = files.entry(file.to_owned()).or_insert_with(find);
            moved.map_or(Some(line), |moved| moved.follow(line))
        };
        for TypeDefinition { place, .. } in local.types.values_mut() {
            place.line = follow(&place.file, place.line)?;
        }
        for Function { name, place, declaration, .. } in &mut local.functions {
            place.line = follow(&place.file, place.line)?;
            if let Some(declaration) = declaration {
                declaration.move_to(follow(&declaration.file, declaration.line)?, name)?;
            }
        }
        Some(Self::of(unit, local, dependencies))
    }

    fn of(unit: &str, local: Crate, dependencies: &'a dyn Dependencies) -> Self {
        let local = Rc::new(local);
        let loaded = RefCell::new([(unit.to_owned(), Ok(local.clone()))].into());
        Self { unit: unit.to_owned(), local, dependencies, loaded }
    }

    pub fn crate_of(&self, key: &Key) -> Result<Rc<Crate>, String> {
        let load =
            || Ok(Rc::new(read::read(&key.unit, &self.dependencies.documentation(&key.unit)?)?));
        self.loaded.borrow_mut().entry(key.unit.clone()).or_insert_with(load).clone()
    }

    /// The impls that can be about an item: those of its own crate and of this one.
    pub fn crates_around(&self, key: &Key) -> Vec<Rc<Crate>> {
        let is_foreign = key.unit != self.unit && key.unit != STD;
        let own = is_foreign.then(|| self.crate_of(key).ok()).flatten();
        own.into_iter().chain([self.local.clone()]).collect()
    }

    /// With aliases, and the associated types that can be found, replaced by what they stand for.
    pub fn normalise(&self, ty: &Ty) -> Ty {
        self.normalise_within(ty, DEEPEST_ALIAS)
    }

    fn normalise_within(&self, ty: &Ty, depth: u32) -> Ty {
        let ty = ty.map(&mut |part| self.normalise_within(part, depth));
        let meaning = match &ty {
            _ if depth == 0 => None,
            Ty::Named(alias) if alias.key.is_alias => self.expand(alias),
            Ty::Named(named) => self.with_defaults(named),
            Ty::Associated(of, name) if !matches!(**of, Ty::Parameter(_)) => {
                self.associated(of, name)
            }
            _ => None,
        };
        meaning.map_or(ty, |meaning| self.normalise_within(&meaning, depth - 1))
    }

    /// So that `Map<K, V>` is not taken to match a `Map<K, V, S>` with any `S`.
    fn with_defaults(&self, named: &Named) -> Option<Ty> {
        let definition = self
            .local
            .types
            .get(&named.key)
            .filter(|each| each.parameters.len() > named.arguments.len())?;
        let with = definition.substitution(named);
        let arguments = definition
            .parameters
            .iter()
            .map(|(name, _)| with.get(name).cloned())
            .collect::<Option<_>>()?;
        Some(Ty::Named(Named { arguments, ..named.clone() }))
    }

    fn expand(&self, alias: &Named) -> Option<Ty> {
        if let Some(path) = alias.key.in_std() {
            return std_alias(path, &alias.arguments);
        }
        let home = self.crate_of(&alias.key).ok()?;
        let definition = home.types.get(&alias.key)?;
        let Body::Alias(meaning) = &definition.body else { return None };
        Some(meaning.substitute(&definition.substitution(alias)))
    }

    fn associated(&self, of: &Ty, name: &str) -> Option<Ty> {
        if let (Some(("vec::Vec" | "vec::IntoIter", [item, ..])), "Item") = (of.in_std(), name) {
            return Some(item.clone());
        }
        let crates = match of {
            Ty::Named(named) => self.crates_around(&named.key),
            _ => vec![self.local.clone()],
        };
        crates.iter().flat_map(|each| &each.impls).find_map(|each| {
            let (meaning, mut with) = (each.of.associated(name)?, Substitution::new());
            each.for_type.unify(of, &mut with).then(|| meaning.substitute(&with))
        })
    }
}

impl TypeDefinition {
    pub fn substitution(&self, instance: &Named) -> Substitution {
        let mut with = Substitution::from([("Self".to_owned(), Ty::Named(instance.clone()))]);
        for (index, (name, default)) in self.parameters.iter().enumerate() {
            let default = || default.as_ref().map(|default| default.substitute(&with));
            let argument = instance.arguments.get(index).cloned().or_else(default);
            with.extend(argument.map(|argument| (name.clone(), argument)));
        }
        with
    }
}

/// The standard library ships no JSON.
fn std_alias(path: &str, arguments: &[Ty]) -> Option<Ty> {
    let result = |value: Ty, error: &str| Ty::std("result::Result", [value, Ty::std(error, [])]);
    if let Some(integer) = path.strip_prefix("num::NonZero") {
        return Some(Ty::std("num::NonZero", [Ty::primitive(&integer.to_lowercase())]));
    }
    Some(Ty::primitive(match path.rsplit("::").next()? {
        _ if path == "io::Result" => return Some(result(arguments.first()?.clone(), "io::Error")),
        _ if path == "fmt::Result" => return Some(result(Ty::UNIT, "fmt::Error")),
        "c_schar" => "i8",
        "c_uchar" => "u8",
        "c_short" => "i16",
        "c_ushort" => "u16",
        "c_int" => "i32",
        "c_uint" => "u32",
        "c_long" | "c_longlong" => "i64",
        "c_ulong" | "c_ulonglong" => "u64",
        "c_float" => "f32",
        "c_double" => "f64",
        _ => return None,
    }))
}
