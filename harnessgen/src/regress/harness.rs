//! The body of a hand-written harness, with its draws' values in place.

use std::collections::BTreeSet;
use std::path::PathBuf;

use heck::ToSnakeCase;
use syn::Expr;

use super::arguments::{is_self_evident, shorten, with_own_type};
use super::{Draft, Types, early_return};
use crate::excerpt::text::{self, fresh};
use crate::excerpt::{
    Assume, Draw, Function, Obstacle, Parameter, Replacement, Rewrite, Viewpoint, is_atom,
};

/// What one call of `kani::any` or its like gave.
#[derive(Clone, Debug)]
pub struct Value {
    pub file: PathBuf,
    /// The line and column of the call.
    pub start: (u32, u32),
    /// As `std::any::type_name` gives it.
    pub ty: String,
    /// What the witness calls it.
    pub name: Option<String>,
    /// `None` if a hand-written generator made it.
    pub expression: Option<String>,
}

pub fn of_harness(
    function: &Function,
    values: &[Value],
    types: &Types,
    viewpoint: &Viewpoint,
) -> Result<Draft, Obstacle> {
    let mut filling = Filling {
        values,
        used: BTreeSet::new(),
        types,
        taken: function.words(),
        hoisted: String::new(),
    };
    let excerpt = function.lift(viewpoint, &mut filling)?;
    if filling.used.len() < values.len() {
        return Err(Obstacle(
            "it draws an input within a macro or code that a test cannot copy".to_owned(),
        ));
    }
    Ok(Draft::new(excerpt, false))
}

struct Filling<'a> {
    values: &'a [Value],
    used: BTreeSet<usize>,
    types: &'a Types,
    taken: BTreeSet<String>,
    /// Variables for the values whose types could not be inferred in place.
    hoisted: String,
}

impl<'a> Filling<'a> {
    fn drawn_at(&self, Draw { site, .. }: &Draw) -> std::vec::IntoIter<(usize, &'a Value)> {
        let is_here = |(_, value): &(usize, &Value)| {
            value.start == site.start && text::is_same_file(&value.file, site.file)
        };
        Vec::from_iter(self.values.iter().enumerate().filter(is_here)).into_iter()
    }

    /// `None` if the run never got there.
    fn value(&mut self, draw: &Draw) -> Result<Option<(String, String)>, Obstacle> {
        let mut here = self.drawn_at(draw);
        let Some((index, value)) = here.next() else { return Ok(None) };
        if here.next().is_some() || draw.site.repeats {
            return Err(Obstacle(
                "it draws inputs in a loop, or in code that it calls more than once".to_owned(),
            ));
        }
        self.used.insert(index);
        let ty = crate::short_type(&value.ty);
        let opaque =
            || Obstacle(format!("its `{ty}` comes from a generator, and has no literal form"));
        Ok(Some((shorten(value.expression.as_ref().ok_or_else(opaque)?), ty.clone())))
    }

    /// An expression whose type does not depend on what surrounds it.
    fn typed(&mut self, value: String, ty: &str, draw: &Draw) -> String {
        let value = match with_own_type(&value, ty) {
            Some(value) => value,
            _ if draw.site.in_helper => format!("std::convert::identity::<{ty}>({value})"),
            _ => {
                let noun = match ty.split(['<', ';']).next().unwrap_or(ty) {
                    "Option" | "Result" => None,
                    name if name == "Vec" || name.starts_with('[') => Some("items"),
                    name => Some(name).filter(|name| name.starts_with(char::is_uppercase)),
                };
                let given = self.drawn_at(draw).find_map(|(_, value)| value.name.as_deref());
                let given = given.filter(|name| syn::parse_str::<syn::Ident>(name).is_ok());
                let name =
                    fresh(&given.or(noun).unwrap_or("input").to_snake_case(), &mut self.taken);
                self.hoisted += &format!("let {name}: {ty} = {value};\n");
                name
            }
        };
        let is_atom = syn::parse_str::<Expr>(&value).is_ok_and(|value| is_atom(&value));
        if is_atom || draw.is_delimited { value } else { format!("({value})") }
    }
}

/// `&items[range]`, for the argument of `any_slice_of_array`.
fn subslice(draw: &Draw, array: &str, range: &str) -> String {
    let borrow = if draw.function.ends_with("_mut") { "&mut " } else { "&" };
    let place = array.strip_prefix(borrow).unwrap_or(array);
    match syn::parse_str::<Expr>(place).is_ok_and(|place| is_atom(&place)) {
        true => format!("{borrow}{place}[{range}]"),
        false => format!("{borrow}({array})[{range}]"),
    }
}

impl Rewrite for Filling<'_> {
    fn assume(&mut self, assume: &Assume) -> Result<Option<String>, Obstacle> {
        early_return(assume, false)
    }

    fn draw(&mut self, draw: &Draw) -> Result<Replacement, Obstacle> {
        let cannot_return = || {
            Obstacle("a helper or closure of its draws an input that the witness lacks or a fix could rule out".to_owned())
        };
        let Some((value, ty)) = self.value(draw)? else {
            return draw.site.can_return.then_some(Replacement::Stop).ok_or_else(cannot_return);
        };
        let is_whole = |written: &&str| !text::words(written).contains("_");
        let written = draw.binding.and_then(|(_, written)| written);
        let text = match (draw.argument, draw.binding) {
            (Some(array), binding) if draw.function.contains("slice") => {
                let slice = subslice(draw, array, &value);
                let annotation = written.map(|ty| format!(": {ty}")).unwrap_or_default();
                match binding {
                    Some((pattern, _)) => format!("let {pattern}{annotation} = {slice};"),
                    None if draw.is_delimited => slice,
                    None => format!("({slice})"),
                }
            }
            (Some(filter), binding) if !draw.is_settled => {
                draw.site.can_return.then_some(()).ok_or_else(cannot_return)?;
                let accepted = format!("Some::<{ty}>({value}).filter({filter})");
                match binding {
                    Some((pattern, _)) => {
                        format!("let Some({pattern}) = {accepted} else {{ return }};")
                    }
                    None => {
                        let value =
                            format!("match {accepted} {{ Some(value) => value, None => return }}");
                        if draw.is_delimited { value } else { format!("({value})") }
                    }
                }
            }
            (_, Some((pattern, _))) if is_self_evident(&value, &ty) => {
                format!("let {pattern} = {value};")
            }
            (_, Some((pattern, _))) => {
                format!("let {pattern}: {} = {value};", written.filter(is_whole).unwrap_or(&ty))
            }
            (_, None) => self.typed(value, &ty, draw),
        };
        Ok(Replacement::Text(text))
    }

    fn prologue(&mut self, _: &[Parameter]) -> Result<String, Obstacle> {
        Ok(std::mem::take(&mut self.hoisted))
    }

    fn path_of(&self, name: &str) -> Option<String> {
        self.types.path_of(name)
    }
}
