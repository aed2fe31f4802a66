//! Writes types and calls so that they resolve from one place.

use super::{Api, Function, Key, Named, Owner, STD, Scope, Substitution, Ty};
use crate::Code;
use crate::code::code;

const PRELUDE: &[&str] = &[
    "boxed::Box",
    "clone::Clone",
    "convert::AsMut",
    "convert::AsRef",
    "convert::From",
    "convert::Into",
    "default::Default",
    "iter::IntoIterator",
    "iter::Iterator",
    "option::Option",
    "result::Result",
    "string::String",
    "vec::Vec",
];

#[derive(Clone, Copy)]
pub struct Viewpoint<'a> {
    pub api: &'a Api<'a>,
    /// What a name must be visible in. With none, names are for a reader only, and never fail.
    pub scope: Option<&'a Scope>,
}

/// The error says what cannot be named.
type Written = Result<Code, String>;

impl<'a> Viewpoint<'a> {
    pub fn reader(api: &'a Api<'a>) -> Self {
        Self { api, scope: None }
    }

    pub fn describe(self, ty: &Ty) -> String {
        Self::reader(self.api).ty(ty).unwrap_or_default().short()
    }

    /// The widest scope in which an item has a name, leaving out hidden ones.
    pub fn reach(self, key: &Key) -> Scope {
        let mut routes = self.api.local.paths.routes(key).iter();
        match routes.find(|route| !route.is_hidden) {
            _ if key.unit != self.api.unit => Scope::Public,
            Some(route) => route.scope.clone(),
            None => Scope::Within(Vec::new()),
        }
    }

    pub fn path(self, key: &Key) -> Written {
        if key.unit == STD {
            let is_known = PRELUDE.contains(&key.path.as_str());
            return Ok(if is_known {
                Code::new(key.name())
            } else {
                Code::path(&format!("std::{}", key.path))
            });
        }
        let mut routes = self.api.local.paths.routes(key).iter();
        if let Some(route) =
            routes.find(|route| self.scope.is_none_or(|scope| route.scope.covers(scope)))
        {
            return Ok(Code::path(&format!("crate::{}", route.path)));
        } else if self.scope.is_none() {
            return Ok(Code::path(&key.path));
        } else if key.unit == "kani" {
            let module = if key.path.contains("verus::") { "verus::" } else { "" };
            return Ok(Code::path(&format!("kani::{module}{}", key.name())));
        } else if key.is("verus_builtin", key.name()) {
            // Crates depend on `vstd` alone, which hands these on.
            return Ok(Code::path(&format!("vstd::prelude::{}", key.name())));
        }
        let unnameable = || format!("`{}` cannot be named from outside its module", key.name());
        let crate_name = self.api.dependencies.name(&key.unit).ok_or_else(unnameable)?;
        let home = self.api.crate_of(key)?;
        let route = home.paths.routes(key).first().filter(|route| route.scope == Scope::Public);
        Ok(Code::path(&format!("{crate_name}::{}", route.ok_or_else(unnameable)?.path)))
    }

    /// An item of a direct dependency's root, which needs no documentation to name.
    pub fn beside(self, key: &Key, name: &str) -> Option<Code> {
        Some(Code::path(&format!("{}::{name}", self.api.dependencies.name(&key.unit)?)))
    }

    fn list(self, types: &[Ty]) -> Written {
        Ok(Code::joined(types.iter().map(|ty| self.ty(ty)).collect::<Result<Vec<_>, _>>()?, ", "))
    }

    pub fn result(self, ty: &Ty) -> Written {
        Ok(if *ty == Ty::UNIT { Code::default() } else { code!(" -> {}", self.ty(ty)?) })
    }

    pub fn named(self, named: &Named) -> Written {
        if named.is_callable() {
            let result = self.result(named.associated("Output").unwrap_or(&Ty::UNIT))?;
            return Ok(code!("{}({}){result}", named.key.name(), self.list(&named.arguments)?));
        }
        let mut arguments =
            vec![Code::new("'_"); if self.scope.is_some() { named.lifetimes } else { 0 }];
        for ty in &named.arguments {
            arguments.push(self.ty(ty)?);
        }
        for (name, ty) in &named.associated {
            arguments.push(code!("{name} = {}", self.ty(ty)?));
        }
        let path = self.path(&named.key)?;
        Ok(if arguments.is_empty() {
            path
        } else {
            code!("{path}<{}>", Code::joined(arguments, ", "))
        })
    }

    pub fn ty(self, ty: &Ty) -> Written {
        let unresolved = |text: String| match self.scope {
            Some(_) => Err(format!("the type `{text}` could not be resolved")),
            None => Ok(Code::new(text)),
        };
        Ok(match ty {
            Ty::Primitive(name) if name == "never" => Code::new("!"),
            Ty::Primitive(text) | Ty::Constant(text) => Code::new(text),
            Ty::Named(named) => self.named(named)?,
            Ty::Tuple(parts) => {
                code!("({}{})", self.list(parts)?, if parts.len() == 1 { "," } else { "" })
            }
            Ty::Slice(item) => code!("[{}]", self.ty(item)?),
            Ty::Array(item, length) => code!("[{}; {}]", self.ty(item)?, self.ty(length)?),
            Ty::Reference { is_mutable, is_static, to } => {
                let (lifetime, mutability) = (
                    if *is_static { "'static " } else { "" },
                    if *is_mutable { "mut " } else { "" },
                );
                match &**to {
                    Ty::Dyn(traits) if traits.len() > 1 => {
                        code!("&{lifetime}{mutability}({})", self.ty(to)?)
                    }
                    _ => code!("&{lifetime}{mutability}{}", self.ty(to)?),
                }
            }
            Ty::Pointer { is_mutable, to } => {
                code!("*{} {}", if *is_mutable { "mut" } else { "const" }, self.ty(to)?)
            }
            Ty::Dyn(traits) => {
                code!(
                    "dyn {}",
                    Code::joined(
                        traits
                            .iter()
                            .map(|each| self.named(each))
                            .collect::<Result<Vec<_>, _>>()?,
                        " + "
                    )
                )
            }
            Ty::Callable { is_closure, signature } => {
                let (result, parameters) =
                    signature.split_last().expect("a signature has a result");
                code!(
                    "{}({}){}",
                    if *is_closure { "impl Fn" } else { "fn" },
                    self.list(parameters)?,
                    self.result(result)?
                )
            }
            Ty::Parameter(name) => unresolved(name.clone())?,
            Ty::Associated(of, name) => unresolved(format!("{}::{name}", self.describe(of)))?,
            Ty::Other(what) => unresolved((*what).to_owned())?,
        })
    }

    /// Empty if there are no arguments. A closure's type has no name, and is left to inference.
    fn turbofish(self, arguments: &[Ty]) -> Written {
        let argument = |ty: &Ty| match ty {
            Ty::Callable { is_closure: true, .. } => Ty::primitive("_"),
            other => other.clone(),
        };
        let list = self.list(&Vec::from_iter(arguments.iter().map(argument)))?;
        Ok(if arguments.is_empty() { list } else { code!("::<{list}>") })
    }

    /// A function's name with its own type arguments.
    pub fn segment(self, function: &Function, with: &Substitution) -> Written {
        let explicit = function.generics.iter().filter(|generic| generic.is_explicit);
        let arguments: Vec<Ty> =
            explicit.map(|generic| Ty::Parameter(generic.name.clone()).substitute(with)).collect();
        let name = if matches!(function.owner, Owner::Module(_)) {
            String::new()
        } else {
            crate::identifier(&function.name)
        };
        Ok(code!("{name}{}", self.turbofish(&arguments)?))
    }

    /// The path of one instance of a function.
    pub fn function(self, function: &Function, with: &Substitution) -> Written {
        let segment = self.segment(function, with)?;
        let resolve = |ty: &Ty| self.api.normalise(&ty.substitute(with));
        Ok(match &function.owner {
            Owner::Module(key) => code!("{}{segment}", self.path(key)?),
            Owner::Type(ty) => match resolve(ty) {
                Ty::Named(named) => code!(
                    "{}{}::{segment}",
                    self.path(&named.key)?,
                    self.turbofish(&named.arguments)?
                ),
                other => code!("<{}>::{segment}", self.ty(&other)?),
            },
            Owner::Trait(ty, of) => {
                code!(
                    "<{} as {}>::{segment}",
                    self.ty(&resolve(ty))?,
                    self.named(&of.map(&mut |ty| resolve(ty)))?
                )
            }
        })
    }
}
