//! The structure of a witness's inputs, from what a native run of it drew.

use refute_harnessgen::{Anatomy, Build, Code, Pattern};
use refute_witnesses::{Drawn, Origin};

use crate::native::{Replay, Replayer};
use crate::obligation::Obligation;

/// No part of the result is [`Build::Generated`].
pub fn of(obligation: &Obligation, replay: &Replay, replayer: &mut Replayer) -> Vec<Anatomy> {
    let drawn = &replay.run.drawn;
    let texts: Vec<_> = drawn.iter().map(|each| each.value.as_deref()).collect();
    let generated =
        obligation.recipe.and_then(|recipe| obligation.target.catalog.anatomy(recipe, &texts));
    let (mut inputs, taken) = generated.unwrap_or_default();
    inputs.iter_mut().for_each(|input| expand(input, drawn));
    let mut names: Vec<String> = Vec::new();
    let mut variable = |pattern: Option<&Pattern>| {
        let name = match pattern {
            Some(Pattern::Name(name)) => name.clone(),
            _ => "input".to_owned(),
        };
        names.push(name.clone());
        match names.iter().filter(|known| **known == name).count() {
            1 if pattern.is_some() => Anatomy::variable(&name),
            1 => Anatomy { rust: None, ..Anatomy::variable(&name) },
            count => Anatomy::variable(&format!("{name}#{count}")),
        }
    };
    for each in &drawn[taken..] {
        match replayer.pattern(obligation, each) {
            Some(Pattern::Tuple(patterns)) if patterns.len() == each.parts.len() => {
                inputs.extend(
                    each.parts
                        .iter()
                        .zip(&patterns)
                        .map(|(part, pattern)| value(part, &variable(pattern.as_ref()))),
                );
            }
            pattern => inputs.push(value(each, &variable(pattern.as_ref()))),
        }
    }
    inputs
}

fn expand(anatomy: &mut Anatomy, drawn: &[Drawn]) {
    match &mut anatomy.build {
        &mut Build::Generated(index) => *anatomy = value(&drawn[index], anatomy),
        Build::Parts(parts) | Build::Items { items: parts, .. } | Build::Variant { parts, .. } => {
            parts.iter_mut().for_each(|part| expand(part, drawn));
        }
        Build::Scalar => {}
    }
}

fn label(drawn: &Drawn) -> Option<&str> {
    match &drawn.origin {
        Origin::Label(label) => Some(label),
        _ => None,
    }
}

fn is_draw(drawn: &Drawn) -> bool {
    matches!(drawn.origin, Origin::Bare) && drawn.parts.is_empty()
}

fn value(drawn: &Drawn, at: &Anatomy) -> Anatomy {
    match drawn {
        _ if is_draw(drawn) => at.with(Build::Scalar),
        Drawn { type_name, parts, value, .. } => made_of(type_name, parts, value.as_deref(), at),
    }
}

/// Follows the generators in `runtime/kani` and the derive of `Arbitrary`. Only they give a value a
/// `text`, and what any other draws is known only by its place among the draws.
fn made_of(type_name: &str, parts: &[Drawn], text: Option<&str>, at: &Anatomy) -> Anatomy {
    let argument =
        |outer: &str| type_name.strip_prefix(outer)?.strip_prefix('<')?.strip_suffix('>');
    let array =
        type_name.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')?.rsplit_once("; "));
    let list =
        argument("alloc::vec::Vec").or_else(|| type_name.strip_prefix("&[")?.strip_suffix(']'));
    let build = match parts {
        _ if text.is_none() => None,
        [only] if is_draw(only) && only.type_name == type_name => Some(Build::Scalar),
        _ if let Some(inner) =
            argument("alloc::boxed::Box").filter(|inner| !inner.starts_with('[')) =>
        {
            return made_of(inner, parts, text, &at.indirect());
        }
        _ if let Some((item, count)) = array => count
            .parse()
            .ok()
            .and_then(|count| items(item, count, parts, "", at))
            .map(|items| Build::Items { length: None, items }),
        [length, rest @ ..]
            if label(length) == Some("len")
                && (list.is_some() || type_name.ends_with("::String")) =>
        {
            let (item, bytes) = list.map_or(("u8", ".as_bytes()"), |item| (item, ""));
            let count = length.value.as_ref().and_then(|count| count.parse().ok());
            count
                .and_then(|count| items(item, count, rest, bytes, at))
                .map(|items| Build::Items { length: Some(at.part(".len()").into()), items })
        }
        [is_some, rest @ ..] if let Some(inner) = argument("core::option::Option") => {
            let content = at.bound_part("value", true);
            let binding = Code::new(format!(
                "Some({})",
                content.rust.as_ref().map_or("_", |variable| &variable.text)
            ));
            let parts = (is_some.value.as_deref() == Some("true"))
                .then(|| made_of(inner, rest, text, &content));
            Some(Build::Variant {
                patterns: ["None", "Some(_)"].map(Code::new).into(),
                binding,
                parts: parts.into_iter().collect(),
            })
        }
        [index, fields @ ..] if label(index) == Some("variant") => {
            text.and_then(|text| variant(index, fields, text, at))
        }
        _ => parts
            .iter()
            .map(|part| Some(value(part, &at.part(&format!(".{}", label(part)?)))))
            .collect::<Option<_>>()
            .map(Build::Parts),
    };
    let unexplained = |(index, part): (usize, &Drawn)| {
        value(
            part,
            &at.hidden_part(
                &label(part).map_or(format!(".draws[{index}]"), |label| format!(".{label}")),
            ),
        )
    };
    at.with(
        build.unwrap_or_else(|| Build::Parts(parts.iter().enumerate().map(unexplained).collect())),
    )
}

/// `None` unless each item is plainly made of as many parts as the first.
fn items(
    type_name: &str,
    count: usize,
    parts: &[Drawn],
    view: &str,
    at: &Anatomy,
) -> Option<Vec<Anatomy>> {
    let chunks = parts.chunks((parts.len() / count.max(1)).max(1));
    let is_regular = chunks.len() == count
        && !type_name.contains("Option<")
        && parts.iter().all(|part| label(part) != Some("variant"))
        && parts
            .iter()
            .zip(parts.iter().skip(parts.len() / count.max(1)))
            .all(|(a, b)| (label(a), &a.type_name) == (label(b), &b.type_name));
    let item =
        |(index, parts)| made_of(type_name, parts, Some(""), &at.part(&format!("{view}[{index}]")));
    is_regular.then(|| chunks.enumerate().map(item).collect())
}

/// A derived generator tells only of the variant that it made.
fn variant(index: &Drawn, fields: &[Drawn], text: &str, at: &Anatomy) -> Option<Build> {
    let path = text.split(['(', ' ']).next().filter(|path| {
        path.contains("::") && path.chars().all(|c| c.is_alphanumeric() || "_:".contains(c))
    })?;
    let places: Vec<_> = fields
        .iter()
        .map(|field| Some((label(field)?, at.bound_part(label(field)?, false))))
        .collect::<Option<_>>()?;
    let bound = places
        .iter()
        .filter_map(|(field, place)| Some(format!("{field}: {}, ", place.rust.as_ref()?.text)));
    let mut patterns = vec![Code::default(); index.value.as_ref()?.parse::<u16>().ok()?.into()];
    patterns.push(Code::new(if fields.is_empty() {
        path.to_owned()
    } else {
        format!("{path} {{ .. }}")
    }));
    let (binding, parts) = (
        Code::new(format!("{path} {{ {}.. }}", String::from_iter(bound))),
        fields.iter().zip(&places),
    );
    Some(Build::Variant {
        patterns,
        binding,
        parts: parts.map(|(field, (_, place))| value(field, place)).collect(),
    })
}
