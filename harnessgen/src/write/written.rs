//! The inputs of a harness that someone wrote, from the types that it draws.

use syn::{GenericArgument, PathArguments, Type};

use crate::code::code;
use crate::excerpt::NUMBERS;
use crate::recipe::shape::{Form, Length, Part, Shape};
use crate::{Code, compact};

/// What the call at one place draws.
#[derive(Clone)]
pub struct DrawnType {
    /// Its line and column.
    pub start: (u32, u32),
    /// As the compiler names it.
    pub name: String,
    pub most_items: Option<u32>,
}

impl DrawnType {
    /// None for a type whose values only the facade knows how to make.
    pub(super) fn part(&self, name: &str) -> Option<Part> {
        part(
            name,
            &syn::parse_str(&self.name).ok()?,
            self.most_items.map(|most| Length::Between(0, most)),
        )
    }
}

fn part(name: &str, ty: &Type, length: Option<Length>) -> Option<Part> {
    let (ty, shape) = match ty {
        Type::Tuple(tuple) => {
            let parts = tuple
                .elems
                .iter()
                .enumerate()
                .map(|(index, ty)| part(&index.to_string(), ty, None));
            let parts = parts.collect::<Option<Vec<_>>>()?;
            let list = |each: &dyn Fn(usize) -> Code| {
                code!("({})", Code::joined((0..parts.len()).map(|at| code!("{},", each(at))), " "))
            };
            (
                list(&|at| parts[at].ty.clone()),
                Shape::Forms(vec![Form::new(list(&Code::hole), parts.clone())]),
            )
        }
        Type::Array(array) => {
            let (item, count) =
                (part("item", &array.elem, None)?, compact(&array.len).parse().ok()?);
            (code!("[{}; {count}]", item.ty), Shape::Array(item.into(), count))
        }
        Type::Path(path) => {
            let last = path.path.segments.last()?;
            let argument = || match &last.arguments {
                PathArguments::AngleBracketed(list)
                    if let GenericArgument::Type(ty) = list.args.first()? =>
                {
                    part("value", ty, None)
                }
                _ => None,
            };
            match compact(&path.path).split('<').next()? {
                scalar if NUMBERS.contains(&scalar) || ["bool", "char"].contains(&scalar) => {
                    (Code::new(scalar), Shape::Scalar(None))
                }
                "alloc::string::String" => (Code::new("String"), Shape::Text(length?)),
                "Vec" | "alloc::vec::Vec" => {
                    (code!("Vec<{}>", argument()?.ty), Shape::List(argument()?.into(), length?))
                }
                "core::option::Option" => {
                    let some = Form::new(code!("Some({})", Code::hole(0)), vec![argument()?]);
                    (
                        code!("Option<{}>", argument()?.ty),
                        Shape::Forms(vec![Form::new(Code::new("None"), Vec::new()), some]),
                    )
                }
                _ => return None,
            }
        }
        _ => return None,
    };
    Some(Part { name: name.to_owned(), ty, shape, is_untyped: false })
}
