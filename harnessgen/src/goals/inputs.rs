//! How a goal's inputs are drawn, and shown in its prover's syntax.
//!
//! A harness can draw integers, vectors and plain data. Any other value is made from those.

use refute_specs::goals::{Datatype, Family, Prover, Sort};
use refute_specs::rust::Writer;

use super::bridge::{Side, borrowed, by_variant, list, tuple, within};

/// Whether it is drawn as it is.
pub fn is_plain(sort: &Sort) -> bool {
    !sort.has(&|part| !matches!(part, Sort::Bool | Sort::Int | Sort::Tuple(_) | Sort::Data(_)))
}

fn machine_width(width: u32) -> u32 {
    width.next_power_of_two().max(u8::BITS)
}

pub fn drawn_type(writer: &Writer, sort: &Sort) -> String {
    let of = |sort: &Sort| drawn_type(writer, sort);
    match sort {
        Sort::Bits(width) => format!("u{}", machine_width(*width)),
        Sort::Ratio => "(Int, Int)".to_owned(),
        Sort::Seq(item) | Sort::Set(item) => format!("goal::Vec<{}>", of(item)),
        Sort::Map(key, value) => format!("goal::Vec<({}, {})>", of(key), of(value)),
        Sort::Tuple(parts) => tuple(parts.iter().map(of)),
        Sort::Data(data) if !is_plain(sort) => match data.family {
            Family::Option | Family::Result => {
                let payloads = data.variants.iter().flat_map(|variant| &variant.fields);
                format!("{:?}<{}>", data.family, list(payloads.map(|field| of(&field.sort))))
            }
            _ => format!("Drawn{}", data.name),
        },
        _ => writer.ty(&sort.ty()),
    }
}

fn drawn_side(writer: &Writer, data: &Datatype, variant: usize) -> Side {
    let side = Side::ours(writer, data, variant);
    if data.has_own_type() { Side { path: format!("Drawn{}", side.path), ..side } } else { side }
}

/// The type that is drawn for data that is not plain.
pub fn drawn_data(writer: &Writer, data: &Datatype) -> String {
    let variant = |at: usize| {
        let side = Side::ours(writer, data, at);
        let fields = data.variants[at].fields.iter().map(|field| drawn_type(writer, &field.sort));
        match data.family {
            Family::Record => {
                list(side.members.iter().zip(fields).map(|(name, ty)| format!("pub {name}: {ty}")))
            }
            _ => {
                Side { path: data.variants[at].name.to_string(), ..side }.holding(fields.collect())
            }
        }
    };
    let keyword = if data.family == Family::Record { "struct" } else { "enum" };
    format!(
        "pub {keyword} Drawn{} {{ {} }}",
        data.name,
        list((0..data.variants.len()).map(variant))
    )
}

/// The value that a drawn one stands for.
pub fn value_of(writer: &Writer, place: &str, sort: &Sort) -> String {
    let items = |item: &Sort| {
        format!("goal::sequence({}, |item| {})", borrowed(place), value_of(writer, "*item", item))
    };
    match sort {
        Sort::Bool | Sort::Int | Sort::Opaque => place.to_owned(),
        _ if is_plain(sort) => format!("{}.clone()", within(place)),
        Sort::Bits(width) if *width == machine_width(*width) => format!("Int::from({place})"),
        Sort::Bits(width) => format!("Int::from({place} & {:#x})", (1u128 << width) - 1),
        Sort::Ratio => format!("goal::fraction({place})"),
        Sort::Seq(item) => items(item),
        Sort::Set(item) => format!("{}.to_set()", items(item)),
        Sort::Map(key, value) => {
            format!("Map::listing({})", items(&Sort::Tuple(vec![*key.clone(), *value.clone()])))
        }
        Sort::Tuple(parts) => tuple(
            parts
                .iter()
                .enumerate()
                .map(|(at, part)| value_of(writer, &format!("{}.{at}", within(place)), part)),
        ),
        Sort::Data(data) => {
            let sides =
                Vec::from_iter((0..data.variants.len()).map(|at| drawn_side(writer, data, at)));
            by_variant(place, data.family, &sides, |at, places| {
                let fields = places.iter().zip(&data.variants[at].fields);
                Side::ours(writer, data, at).holding(
                    fields.map(|(place, field)| value_of(writer, place, &field.sort)).collect(),
                )
            })
        }
    }
}

/// The same value, in a type that shows bit-vectors as such.
pub fn shown(value: &str, sort: &Sort) -> String {
    match sort {
        Sort::Bits(width) => format!("goal::Bits({value}, {width})"),
        Sort::Seq(item) if shown("item", item) != "item" => {
            format!("{}.map_values(|item| {})", within(value), shown("item", item))
        }
        _ => value.to_owned(),
    }
}

/// A name as a string literal, in the bars that SMT-LIB may need.
pub fn name_literal(prover: Prover, name: &str) -> String {
    let is_simple =
        name.chars().all(|it| it.is_ascii_alphanumeric() || "~!@$%^&*_-+=<>.?/".contains(it))
            && name.starts_with(|first: char| !first.is_ascii_digit());
    let name = name.replace('\n', " ");
    format!("{:?}", if prover == Prover::Smt && !is_simple { format!("|{name}|") } else { name })
}

pub fn show_impl(writer: &Writer, prover: Prover, data: &Datatype) -> String {
    let sides = Vec::from_iter((0..data.variants.len()).map(|at| Side::ours(writer, data, at)));
    let body = by_variant("*self", data.family, &sides, |at, places| {
        let variant = &data.variants[at];
        let Some(theirs) = &variant.theirs else { return format!("prover.other({})", places[0]) };
        let fields = variant.fields.iter().zip(&places).map(|(field, place)| {
            format!("({:?}, {})", field.theirs, borrowed(&shown(place, &field.sort)))
        });
        let form = if data.family == Family::Record { "record" } else { "variant" };
        format!("prover.{form}({}, &[{}])", name_literal(prover, theirs), list(fields))
    });
    format!(
        "impl goal::Show for {} {{ fn show(&self, prover: goal::Prover) -> goal::String {{ {body} }} }}",
        data.name
    )
}
