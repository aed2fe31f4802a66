//! Lets a value be shown by its fields, for when its type has no `Debug` or that fails.

use syn::ext::IdentExt;
use syn::{Attribute, Fields, Generics, Ident};

use super::code::{IMPORT, RUNTIME};
use super::shapes::is_conditional;
use crate::compact;

pub struct Variant<'a> {
    /// `Self`, or a path from there.
    pub path: String,
    pub name: &'a Ident,
    pub attributes: &'a [Attribute],
    pub fields: &'a Fields,
}

pub fn conditions(attributes: &[Attribute]) -> String {
    let conditions = attributes.iter().filter(|each| is_conditional(each));
    conditions.map(|each| quote::ToTokens::to_token_stream(each).to_string()).collect()
}

/// An item to put after the type's definition, if it needs one and can have one.
pub fn implementation(
    attributes: &[Attribute],
    name: &Ident,
    generics: &Generics,
    variants: &[Variant],
) -> Option<String> {
    let has = |attribute: &str, word: &str| {
        attributes
            .iter()
            .any(|each| each.path().is_ident(attribute) && compact(each).contains(word))
    };
    // The fields of a packed struct cannot be borrowed.
    if has("repr", "packed") || has("derive", "Debug") && generics.type_params().next().is_none() {
        return None;
    }
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (parameters, rest) = (quote::quote!(#parameters), quote::quote!(#name #arguments #bounds));
    let arms: String = variants.iter().map(arm).collect();
    Some(format!(
        " {} const _: () = {{ {IMPORT} impl {parameters} {RUNTIME}::Fields for {rest} {{ \
         fn print(&self, __refute_printer: &mut {RUNTIME}::Printer) -> {RUNTIME}::Printed {{ \
         match *self {{ {arms} }} }} }} }};",
        conditions(attributes)
    ))
}

fn arm(Variant { path, name, attributes, fields }: &Variant) -> String {
    let is_tuple = matches!(fields, Fields::Unnamed(_));
    let (mut pattern, mut values) = (String::new(), String::new());
    for (index, (field, member)) in fields.iter().zip(fields.members()).enumerate() {
        match field.attrs.iter().any(is_conditional) {
            // The numbers of the later ones are not known.
            true if is_tuple => break,
            true => continue,
            false => pattern += &format!("{}: ref __refute_{index}, ", compact(&member)),
        }
        values += &match &field.ident {
            Some(name) => format!("(\"{}\", &__refute_{index}), ", name.unraw()),
            None => format!("&__refute_{index}, "),
        };
    }
    let (method, name) = (if is_tuple { "tuple" } else { "record" }, name.unraw());
    format!(
        "{} {path} {{ {pattern} .. }} => __refute_printer.{method}(\"{name}\", &[{values}]),",
        conditions(attributes)
    )
}
