//! The body of a hand-written harness, with its draws' values in place.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use heck::ToSnakeCase;
use syn::Expr;

use super::arguments::{is_self_evident, shorten};
use super::{Draft, early_return, last_segment};
use crate::excerpt::text::{self, fresh};
use crate::excerpt::{
    Assume, Draw, Function, NUMBERS, Obstacle, Parameter, Replacement, Rewrite, Viewpoint, is_atom,
};

const PRELUDE: [&str; 5] = ["Box", "Option", "Result", "String", "Vec"];

/// What one call of `kani::any` or its like gave.
#[derive(Clone, Debug)]
pub struct Value {
    pub file: PathBuf,
    /// The line and column of the call.
    pub start: (u32, u32),
    /// As `std::any::type_name` gives them: its own type, then those of its parts.
    pub types: Vec<String>,
    /// `None` if a hand-written generator made it.
    pub expression: Option<String>,
}

/// `crate_name` is that of the harness's crate.
pub fn of_harness(
    function: &Function,
    crate_name: &str,
    values: &[Value],
    viewpoint: &Viewpoint,
) -> Result<Draft, Obstacle> {
    let paths = values.iter().flat_map(|value| &value.types).flat_map(|ty| paths_in(ty));
    let paths = paths.filter_map(|path| importable(path, crate_name));
    let mut filling = Filling {
        values,
        used: BTreeSet::new(),
        paths: paths.map(|path| (last_segment(&path).to_owned(), path)).collect(),
        taken: function.words(),
        hoisted: String::new(),
    };
    let excerpt = function.lift(viewpoint, &mut filling)?;
    if filling.used.len() < values.len() {
        return Err(Obstacle("it draws an input within a macro or code that a test cannot copy".to_owned()));
    }
    Ok(excerpt.into())
}

fn is_in_path(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == ':'
}

fn paths_in(ty: &str) -> impl Iterator<Item = &str> {
    ty.split(|c| !is_in_path(c)).filter(|path| path.contains("::"))
}

/// The compiler names a type by where it is defined, which in `std` is often a private module.
fn importable(path: &str, crate_name: &str) -> Option<String> {
    match Vec::from_iter(path.split("::"))[..] {
        ["core" | "alloc" | "std", .., name] if PRELUDE.contains(&name) => None,
        ["core" | "alloc" | "std", module, .., name] => Some(format!("std::{module}::{name}")),
        [first, ..] if first == crate_name => Some(path.replacen(first, "crate", 1)),
        _ => Some(path.to_owned()),
    }
}

fn short_type(ty: &str) -> String {
    ty.split_inclusive(|c| !is_in_path(c)).filter_map(|path| path.rsplit("::").next()).collect()
}

struct Filling<'a> {
    values: &'a [Value],
    used: BTreeSet<usize>,
    /// The types that the values name, by their last segments.
    paths: BTreeMap<String, String>,
    taken: BTreeSet<String>,
    /// Variables for the values whose types could not be inferred in place.
    hoisted: String,
}

impl Filling<'_> {
    /// `None` if the run never got there.
    fn value(&mut self, Draw { site, .. }: &Draw) -> Result<Option<(String, String)>, Obstacle> {
        let is_here = |(_, value): &(usize, &Value)| {
            value.start == site.start && text::is_same_file(&value.file, site.file)
        };
        let mut here = self.values.iter().enumerate().filter(is_here);
        let Some((index, value)) = here.next() else { return Ok(None) };
        if here.next().is_some() || site.repeats {
            return Err(Obstacle("it draws inputs in a loop, or in code that it calls more than once".to_owned()));
        }
        self.used.insert(index);
        let ty = short_type(&value.types[0]);
        let opaque = || Obstacle(format!("its `{ty}` comes from a generator, and has no literal form"));
        Ok(Some((shorten(value.expression.as_ref().ok_or_else(opaque)?), ty.clone())))
    }

    /// An expression whose type does not depend on what surrounds it.
    fn typed(&mut self, value: String, ty: &str, draw: &Draw) -> String {
        let is_literal = value.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
        let value = match (NUMBERS.contains(&ty) && is_literal, is_self_evident(&value, ty)) {
            (true, _) => format!("{value}_{ty}"),
            (_, true) => value,
            _ if draw.site.in_helper => format!("std::convert::identity::<{ty}>({value})"),
            _ => {
                let noun = ty.split('<').next().filter(|name| name.starts_with(char::is_uppercase));
                let name = fresh(&noun.unwrap_or("input").to_snake_case(), &mut self.taken);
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
        early_return(assume)
    }

    fn draw(&mut self, draw: &Draw) -> Result<Replacement, Obstacle> {
        let cannot_return = || Obstacle("a helper or closure of its draws an input that the witness lacks or a fix could rule out".to_owned());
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
                    Some((pattern, _)) => format!("let Some({pattern}) = {accepted} else {{ return }};"),
                    None => {
                        let value = format!("match {accepted} {{ Some(value) => value, None => return }}");
                        if draw.is_delimited { value } else { format!("({value})") }
                    }
                }
            }
            (_, Some((pattern, None))) if is_self_evident(&value, &ty) => {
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
        self.paths.get(name).cloned()
    }
}
