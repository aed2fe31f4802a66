//! The attributes that mark code as there only to check other code.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Token};

pub fn is_for_checking(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| marks_checking(&attribute.meta))
}

/// The same for a statement, an arm or anything else that starts with its attributes.
pub fn starts_gated(code: &impl ToTokens) -> bool {
    let leading = |input: ParseStream| {
        let attributes = input.call(Attribute::parse_outer)?;
        input.parse::<proc_macro2::TokenStream>().map(|_| attributes)
    };
    leading.parse2(code.to_token_stream()).is_ok_and(|attributes| is_for_checking(&attributes))
}

pub fn marks_checking(meta: &Meta) -> bool {
    let Some(name) = meta.path().segments.last() else { return false };
    match name.ident.to_string().as_str() {
        "cfg" => arguments(meta).first().and_then(in_production) == Some(false),
        // A gate that is itself conditional may not apply.
        "cfg_attr" => (arguments(meta).iter().skip(1))
            .any(|inner| !inner.path().is_ident("cfg") && marks_checking(inner)),
        name => ["proof", "proof_for_contract", "obligation", "test"].contains(&name),
    }
}

fn arguments(meta: &Meta) -> Vec<Meta> {
    let list = meta.require_list();
    let parsed =
        list.and_then(|list| list.parse_args_with(Punctuated::<_, Token![,]>::parse_terminated));
    parsed.map(Vec::from_iter).unwrap_or_default()
}

/// The value of a `cfg` predicate in an ordinary build, unless it depends on more than that.
fn in_production(predicate: &Meta) -> Option<bool> {
    let parts: BTreeSet<_> = arguments(predicate).iter().map(in_production).collect();
    let settled_by = |value: bool| match parts.contains(&Some(value)) {
        true => Some(value),
        false => (!parts.contains(&None)).then_some(!value),
    };
    match predicate.path().get_ident()?.to_string().as_str() {
        "kani" | "refute" | "test" | "fuzzing" => Some(false),
        "all" => settled_by(false),
        "any" => settled_by(true),
        "not" => parts.first()?.map(|value| !value),
        _ => None,
    }
}
