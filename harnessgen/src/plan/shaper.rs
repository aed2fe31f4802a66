//! From a type to the shape of its values.

use std::collections::BTreeMap;

use super::{Culprit, Feedback, Probe, candidates, standard};
use crate::api::{Named, Scope, Ty, Viewpoint};
use crate::code::code;
use crate::recipe::shape::{Borrow, Definition, Form, Length, Part, Shape};
use crate::{Assumption, Code};

const MOST_IMPLEMENTORS: usize = 4;
const SCALARS: &[&str] = &[
    "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32",
    "u64", "u128", "usize",
];

/// The error says why no value can be made.
pub type Shaped<T> = Result<T, String>;

/// What all the harnesses of a crate share.
#[derive(Default)]
pub struct Stock {
    pub definitions: Vec<Definition>,
    /// What each definition is of.
    pub types: Vec<(Scope, Ty)>,
    pub failures: BTreeMap<(Scope, Ty), String>,
    pub probes: Vec<Probe>,
}

/// A type whose definition is being made.
pub struct Pending {
    pub index: usize,
    pub is_constructed: bool,
}

pub struct Shaper<'a> {
    pub view: Viewpoint<'a>,
    pub scope: &'a Scope,
    pub feedback: &'a Feedback,
    pub stock: &'a mut Stock,
    /// Outermost first.
    pub pending: Vec<Pending>,
    /// Failures that may be due only to what was pending then.
    pub passing_failures: BTreeMap<Ty, String>,
}

impl Shaper<'_> {
    pub fn part(&mut self, name: &str, ty: &Ty) -> Shaped<Part> {
        let shape = self.shape(ty)?;
        Ok(Part { name: name.to_owned(), ty: self.view.ty(ty)?, shape, is_untyped: false })
    }

    pub fn impossible<T>(&self, ty: &Ty, why: &str) -> Shaped<T> {
        Err(format!("no `{}` can be made: {why}", self.view.describe(ty)))
    }

    fn shape(&mut self, ty: &Ty) -> Shaped<Shape> {
        if let Some(message) =
            self.feedback.rejected.get(&Culprit::Type(self.scope.clone(), ty.clone()))
        {
            return self.impossible(ty, message);
        } else if let Some(object) = self.object(ty) {
            return object;
        }
        let rows = if matches!(ty, Ty::Reference { .. }) || ty.in_std().is_some() {
            standard::rows(ty)
        } else {
            Vec::new()
        };
        if !rows.is_empty() {
            return self.standard(ty, rows);
        }
        Ok(match ty {
            Ty::Primitive(name) if SCALARS.contains(&name.as_str()) => Shape::Scalar(None),
            Ty::Tuple(types) => {
                let parts =
                    types.iter().enumerate().map(|(index, ty)| self.part(&index.to_string(), ty));
                let (holes, comma) = (holes(types.len()), if types.len() == 1 { "," } else { "" });
                Shape::Forms(vec![Form::new(
                    code!("({holes}{comma})"),
                    parts.collect::<Shaped<_>>()?,
                )])
            }
            Ty::Array(item, length) => match &**length {
                Ty::Constant(digits) if let Ok(length) = digits.parse() => {
                    Shape::Array(self.part("item", item)?.into(), length)
                }
                _ => return self.impossible(ty, "its length is not known"),
            },
            &Ty::Reference { is_mutable, ref to, .. } => {
                let owner = match &**to {
                    Ty::Primitive(name) if name == "str" => Some(Ty::std("string::String", [])),
                    Ty::Slice(item) => Some(Ty::std("vec::Vec", [(**item).clone()])),
                    _ => None,
                };
                let (is_slice, owner) =
                    (owner.is_some(), self.part("value", owner.as_ref().unwrap_or(to))?);
                Shape::Borrow(Borrow { owner, is_mutable, is_slice, is_kept: true }.into())
            }
            &Ty::Pointer { is_mutable, ref to } => {
                let target = self.part(
                    "target",
                    &Ty::Reference { is_mutable, is_static: true, to: to.clone() },
                )?;
                let form =
                    Form::new(code!("{} as {}", Code::hole(0), self.view.ty(ty)?), vec![target]);
                limited(vec![form], "pointer", "a raw pointer leads to one valid value".to_owned())
            }
            &Ty::Callable { is_closure, ref signature } => {
                self.callable(ty, is_closure, signature)?
            }
            Ty::Named(named) => match (named.key.in_std(), &named.arguments[..]) {
                (Some("string::String"), _) => Shape::Text(Length::Scalars),
                (Some("vec::Vec"), [item, ..]) => {
                    let item = self.part("item", item)?;
                    let length = if item.is_scalar() { Length::Scalars } else { Length::Items };
                    Shape::List(item.into(), length)
                }
                (Some(_), _) => {
                    return self
                        .impossible(ty, "this type of the standard library is not supported");
                }
                _ if named.key.is("kani", "Int") => Shape::Generator,
                // Verus's wrappers have no value at run time.
                _ if ["kani", "verus_builtin"].iter().any(|unit| {
                    ["Ghost", "Tracked"].iter().any(|name| named.key.is(unit, name))
                }) =>
                {
                    Shape::Forms(vec![Form::new(
                        code!("<{}>::assume_new()", self.view.ty(ty)?),
                        Vec::new(),
                    )])
                }
                _ if named.key.unit == "kani" && named.key.path.contains("verus::") => {
                    return self.impossible(ty, "it exists only in specifications");
                }
                _ => Shape::Defined(self.define(ty, named)?),
            },
            _ => return self.impossible(ty, "this kind of type is not supported"),
        })
    }

    fn standard(&mut self, ty: &Ty, rows: Vec<standard::Row>) -> Shaped<Shape> {
        let mut forms = Vec::new();
        for row in rows {
            let part = |each: &standard::RowPart| {
                let mut part = self.part(each.name, &each.ty)?;
                match &mut part.shape {
                    Shape::Scalar(range) => {
                        *range = each.range.map(|ends| <[&str; 2]>::from(ends).map(str::to_owned))
                    }
                    // Each key is compared with others, which costs far more than a number does.
                    Shape::List(_, length) if each.name == "keys" => *length = Length::Items,
                    _ => {}
                }
                Ok(part)
            };
            match row.parts.iter().map(part).collect() {
                Ok(parts) => forms.push(Form {
                    gives: row.gives,
                    from_array: standard::collection(ty),
                    ..Form::new(row.code, parts)
                }),
                Err(why) if forms.is_empty() => return Err(why),
                Err(why) => {
                    let statement =
                        format!("a `{}` has only its first variant", self.view.describe(ty));
                    forms[0].assumptions.push(Assumption::limit("variants", statement, &why));
                }
            }
        }
        Ok(match standard::limit(ty) {
            Some(limit) => limited(forms, "std_value", limit.to_owned()),
            None => Shape::Forms(forms),
        })
    }

    /// A trait object behind a reference or smart pointer is one of a few types that implement it.
    fn object(&mut self, ty: &Ty) -> Option<Shaped<Shape>> {
        let traits: &[Named] = match (ty, ty.in_std()) {
            (Ty::Reference { to, .. }, _) if let Ty::Dyn(traits) = &**to => traits,
            (_, Some(("boxed::Box" | "rc::Rc" | "sync::Arc", [Ty::Dyn(traits), ..]))) => traits,
            _ => return None,
        };
        let mut candidates = candidates::likely(self.view.api, traits);
        let is_universal = |each: &Named| {
            matches!(
                each.key.in_std(),
                Some("fmt::Debug" | "fmt::Display" | "any::Any" | "string::ToString")
            )
        };
        candidates.extend(traits.iter().any(is_universal).then(|| Ty::primitive("i32")));
        let (mut forms, mut names) = (Vec::new(), Vec::new());
        for candidate in candidates.iter().map(|candidate| self.view.api.normalise(candidate)) {
            if forms.len() < MOST_IMPLEMENTORS
                && let Ok(object) = self.view.ty(ty)
                && let Ok(part) = self.part("value", &ty.map(&mut |_| candidate.clone()))
            {
                forms.push(Form::new(
                    code!("{} as {object}", Code::hole(0)),
                    vec![Part { is_untyped: true, ..part }],
                ));
                names.push(format!("`{}`", self.view.describe(&candidate)));
            }
        }
        Some(match forms.is_empty() {
            true => self.impossible(ty, "no type that implements the trait can be"),
            false => Ok(limited(
                forms,
                "trait_object",
                format!("a `{}` is a {}", self.view.describe(ty), names.join(" or ")),
            )),
        })
    }

    fn callable(&mut self, ty: &Ty, is_closure: bool, signature: &[Ty]) -> Shaped<Shape> {
        let (result, parameters) = signature.split_last().expect("a signature has a result");
        let parameters = parameters.iter().map(|ty| Ok(code!("_: {}", self.view.ty(ty)?)));
        let (head, output) =
            (Code::joined(parameters.collect::<Shaped<Vec<_>>>()?, ", "), self.view.ty(result)?);
        let form = match (is_closure, result) {
            (false, _) => Form::new(
                code!("(|{head}| Default::default()) as {}", self.view.ty(ty)?),
                Vec::new(),
            ),
            (true, unit) if *unit == Ty::UNIT => Form::new(code!("|{head}| {{}}"), Vec::new()),
            (true, _) => {
                let part = self.part("result", result)?;
                let copy = if part.is_scalar() { "result" } else { "Clone::clone(&result)" };
                Form::new(
                    code!("{{ let result: {output} = {}; move |{head}| {copy} }}", Code::hole(0)),
                    vec![part],
                )
            }
        };
        Ok(limited(
            vec![form],
            "callback",
            "a callback does nothing but return one value".to_owned(),
        ))
    }
}

pub fn holes(count: usize) -> Code {
    Code::joined((0..count).map(Code::hole), ", ")
}

fn limited(mut forms: Vec<Form>, name: &str, statement: String) -> Shape {
    forms[0].assumptions.push(Assumption::limit(
        name,
        statement,
        "its type has more values than a harness can make",
    ));
    Shape::Forms(forms)
}
