//! Guesses at types that fit a function's generic parameters. The compiler has the last word.

use super::standard::parse;
use crate::api::{Api, Function, Generic, Named, Substitution, Ty};

const MOST_INSTANCES: usize = 32;

/// For a parameter whose bounds suggest nothing. A signed number has the most edge cases.
const COMMON: &[&str] = &[
    "i32",
    "u32",
    "u8",
    "i64",
    "u64",
    "usize",
    "f64",
    "char",
    "string::String",
    "&[u8]",
    "vec::Vec<u8>",
    "&str",
    "bool",
];

/// By the trait. `T` is its argument, or its `Item`.
const SUGGESTIONS: &[(&str, &[&str])] = &[
    ("convert::AsRef", &["&T", "boxed::Box<T>"]),
    ("borrow::Borrow", &["&T", "T"]),
    ("convert::AsMut", &["&mut T"]),
    ("borrow::BorrowMut", &["&mut T"]),
    ("ops::Deref", &["boxed::Box<T>"]),
    ("ops::DerefMut", &["boxed::Box<T>"]),
    ("convert::Into", &["T"]),
    ("convert::TryInto", &["T"]),
    ("convert::From", &["T"]),
    ("iter::IntoIterator", &["vec::Vec<T>"]),
    ("iter::Iterator", &["vec::IntoIter<T>"]),
    ("iter::DoubleEndedIterator", &["vec::IntoIter<T>"]),
    ("iter::ExactSizeIterator", &["vec::IntoIter<T>"]),
    ("iter::FromIterator", &["vec::Vec<T>", "string::String"]),
    ("iter::Extend", &["vec::Vec<T>"]),
    ("ops::RangeBounds", &["(ops::Bound<T>, ops::Bound<T>)"]),
    ("io::Seek", &["io::Cursor<vec::Vec<u8>>"]),
    ("io::Read", &["&[u8]"]),
    ("io::BufRead", &["&[u8]"]),
    ("io::Write", &["vec::Vec<u8>"]),
    ("fmt::Write", &["string::String"]),
    ("hash::Hasher", &["hash::DefaultHasher"]),
    ("hash::BuildHasher", &["hash::RandomState"]),
    ("error::Error", &["fmt::Error"]),
];

fn suggested(bound: &Named) -> Vec<Ty> {
    if bound.is_callable() {
        let result = bound.associated("Output").cloned().unwrap_or(Ty::UNIT);
        return vec![Ty::Callable {
            is_closure: true,
            signature: [&bound.arguments[..], &[result]].concat(),
        }];
    }
    let Some((_, patterns)) = SUGGESTIONS.iter().find(|(path, _)| bound.key.in_std() == Some(path))
    else {
        return Vec::new();
    };
    let given = bound.associated("Item").or(bound.arguments.first());
    let arguments = given.map_or_else(
        || ["i32", "u8", "&str", "char"].map(parse).into(),
        |given| vec![given.clone()],
    );
    let mut all = Vec::new();
    for argument in arguments {
        let with = Substitution::from([("T".to_owned(), argument)]);
        all.extend(patterns.iter().map(|pattern| parse(pattern).substitute(&with)));
    }
    all
}

/// The types that a trait outside the standard library is implemented for.
fn implementors(api: &Api, bound: &Named) -> Vec<Ty> {
    fn concrete(ty: &Ty) -> Ty {
        if let Ty::Parameter(_) = ty { parse(COMMON[0]) } else { ty.map(&mut concrete) }
    }
    let crates = api.crates_around(&bound.key);
    let impls = crates.iter().flat_map(|each| &each.impls).filter(|each| each.of.key == bound.key);
    let mut types: Vec<Ty> = impls
        .filter(|each| !matches!(each.for_type, Ty::Parameter(_)))
        .map(|each| concrete(&each.for_type))
        .collect();
    // An array of one item or none shows little.
    let is_trivial = |ty: &Ty| matches!(ty, Ty::Array(_, length) if matches!(&**length, Ty::Constant(digit) if digit == "0" || digit == "1"));
    types.sort_by_key(is_trivial);
    types.sort_by_cached_key(|ty| {
        COMMON.iter().position(|common| parse(common) == *ty).unwrap_or(COMMON.len())
    });
    types
}

/// Types that are known to meet at least one of the bounds, the likeliest first.
pub fn likely(api: &Api, bounds: &[Named]) -> Vec<Ty> {
    let foreign = bounds.iter().filter(|bound| bound.key.in_std().is_none());
    bounds
        .iter()
        .flat_map(suggested)
        .chain(foreign.flat_map(|bound| implementors(api, bound)))
        .collect()
}

fn for_generic(api: &Api, generic: &Generic) -> Vec<Ty> {
    let constants =
        |values: &[&str]| values.iter().map(|value| Ty::Constant((*value).to_owned())).collect();
    match &generic.constant {
        Some(Ty::Primitive(name)) if name == "bool" => return constants(&["true"]),
        Some(Ty::Primitive(name)) if name == "char" => return constants(&["'a'"]),
        Some(_) => return constants(&["3", "4", "1"]),
        None => {}
    }
    // No common type is a closure, a hasher, a range or an iterator.
    let is_special = |bound: &Named| {
        bound.is_callable()
            || ["Hasher", "BuildHasher", "RangeBounds", "Iterator"].contains(&bound.key.name())
                && bound.key.in_std().is_some()
    };
    let common = if generic.bounds.iter().any(is_special) { &[] } else { COMMON };
    let mut all = Vec::new();
    for ty in likely(api, &generic.bounds).into_iter().chain(common.iter().copied().map(parse)) {
        if !all.contains(&ty) {
            all.push(ty);
        }
    }
    all
}

/// Ways to give types to the parameters that `fixed` leaves open, the likeliest first.
pub fn instances(api: &Api, function: &Function, fixed: &Substitution) -> Vec<Substitution> {
    let mut ranked = vec![(0, fixed.clone())];
    for generic in function.generics.iter().filter(|generic| !fixed.contains_key(&generic.name)) {
        let candidates = for_generic(api, generic);
        let extend = |(rank, with): &(usize, Substitution), (index, ty): (usize, &Ty)| {
            let mut with = with.clone();
            with.insert(generic.name.clone(), ty.clone());
            (rank + index, with)
        };
        ranked = ranked
            .iter()
            .flat_map(|each| candidates.iter().enumerate().map(move |ty| extend(each, ty)))
            .collect();
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.truncate(MOST_INSTANCES);
    }
    // One parameter's bounds may mention another, as in `F: Fn(T)`.
    let resolve = |(_, mut with): (usize, Substitution)| {
        for _ in 1..function.generics.len() {
            with = with.iter().map(|(name, ty)| (name.clone(), ty.substitute(&with))).collect();
        }
        with.into_iter().map(|(name, ty)| (name, api.normalise(&ty))).collect()
    };
    ranked.into_iter().map(resolve).collect()
}
