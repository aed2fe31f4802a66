//! The functions through which a goal calls the user's code.
//!
//! Each conversion is given a place, which it only reads.

use refute_specs::goals::code::{self, Shape};
use refute_specs::goals::{Argument, Binding, Datatype, Family, Goal, Sort};
use refute_specs::rust::Writer;
use refute_specs::{Member, Name, Names};

use super::inputs::shown;
use super::obligation::assume;

/// One variant of a type, as Rust writes it.
pub struct Side {
    pub path: String,
    pub members: Vec<String>,
}

pub fn list(parts: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(parts).join(", ")
}

pub fn tuple(parts: impl IntoIterator<Item = String>) -> String {
    format!("({})", String::from_iter(parts.into_iter().map(|part| part + ",")))
}

/// A place as a method's receiver, a field's owner or a reference.
pub fn within(place: &str) -> &str {
    place.strip_prefix('*').unwrap_or(place)
}

pub fn borrowed(place: &str) -> String {
    place.strip_prefix('*').map_or(format!("&{place}"), str::to_owned)
}

impl Side {
    pub fn ours(writer: &Writer, datatype: &Datatype, variant: usize) -> Self {
        let members = datatype.variants[variant].fields.iter().map(|field| match &field.member {
            Member::Named(name) => name.to_string(),
            Member::Numbered(index) => index.to_string(),
        });
        Self {
            path: writer.constructor(&datatype.constructor(variant)),
            members: members.collect(),
        }
    }

    fn rust(data: &code::Data, variant: &code::Variant) -> Self {
        let path = match data.family {
            Family::Record => data.path.clone(),
            Family::Variants => format!("{}::{}", data.path, variant.name),
            Family::Option | Family::Result => variant.name.clone(),
        };
        Self { path, members: variant.fields.iter().map(|(name, _)| name.clone()).collect() }
    }

    /// An expression or a pattern.
    pub fn holding(&self, values: Vec<String>) -> String {
        let Self { path, members } = self;
        match members.first().map(String::as_str) {
            None => path.clone(),
            Some("0") => format!("{path}({})", list(values)),
            _ => format!(
                "{path} {{ {} }}",
                list(members.iter().zip(values).map(|(name, value)| format!("{name}: {value}")))
            ),
        }
    }
}

/// What `each` makes of the value's variant and the places of its fields.
pub fn by_variant(
    place: &str,
    family: Family,
    sides: &[Side],
    each: impl Fn(usize, Vec<String>) -> String,
) -> String {
    if family == Family::Record {
        return each(
            0,
            sides[0].members.iter().map(|member| format!("{}.{member}", within(place))).collect(),
        );
    }
    let arms = sides.iter().enumerate().map(|(at, side)| {
        let names =
            Vec::from_iter((1..=side.members.len()).map(|number| format!("field_{number}")));
        let value = each(at, names.iter().map(|name| format!("*{name}")).collect());
        format!("{} => {value}", side.holding(names))
    });
    format!("match {} {{ {} }}", borrowed(place), list(arms))
}

/// A Rust type's variants, each with the goal's and the order of its fields there.
struct Pairing<'a> {
    datatype: &'a Datatype,
    data: &'a code::Data,
    pairs: Vec<(usize, Vec<usize>)>,
    ours: Vec<Side>,
    rust: Vec<Side>,
}

impl<'a> Pairing<'a> {
    fn new(writer: &Writer, datatype: &'a Datatype, data: &'a code::Data) -> Self {
        let pairs = datatype.pairs(data).expect("the lowering has matched them");
        let ours = pairs.iter().map(|(at, _)| Side::ours(writer, datatype, *at)).collect();
        let rust = data.variants.iter().map(|variant| Side::rust(data, variant)).collect();
        Self { datatype, data, pairs, ours, rust }
    }

    /// In Rust's order, each with its index in the goal's.
    fn fields(&self, variant: usize) -> impl Iterator<Item = (usize, &Shape, &Sort)> {
        let (own, order) = &self.pairs[variant];
        let both = order.iter().zip(&self.data.variants[variant].fields);
        both.map(|(&at, (_, shape))| (at, shape, &self.datatype.variants[*own].fields[at].sort))
    }
}

struct Bridge<'a>(&'a Writer<'a>);

impl Bridge<'_> {
    /// The conditions under which the goal's value is one of the Rust type.
    fn conditions(&self, place: &str, shape: &Shape, sort: &Sort) -> Vec<String> {
        let all = |parts: Vec<String>| {
            if parts.is_empty() { "true".to_owned() } else { parts.join(" && ") }
        };
        match (shape.bare(), sort) {
            (Shape::Integer { name, .. }, Sort::Int) => {
                vec![format!("goal::fits::<{name}>({place})")]
            }
            (Shape::List(shape, length), Sort::Seq(sort)) => {
                let each =
                    Some(self.conditions("item", shape, sort)).filter(|each| !each.is_empty());
                let length =
                    length.map(|length| format!("goal::has_length({}, {length})", borrowed(place)));
                length
                    .into_iter()
                    .chain(each.map(|each| format!("{}.all(|item| {})", within(place), all(each))))
                    .collect()
            }
            (Shape::Tuple(shapes), Sort::Tuple(sorts)) => (shapes.iter().zip(sorts).enumerate())
                .flat_map(|(at, (shape, sort))| {
                    self.conditions(&format!("{}.{at}", within(place)), shape, sort)
                })
                .collect(),
            (Shape::Data(data), Sort::Data(datatype)) => {
                let pairing = Pairing::new(self.0, datatype, data);
                let text = by_variant(place, datatype.family, &pairing.ours, |variant, places| {
                    let fields = pairing.fields(variant);
                    all(fields
                        .flat_map(|(at, shape, sort)| self.conditions(&places[at], shape, sort))
                        .collect())
                });
                let text =
                    if datatype.family == Family::Record { text } else { format!("({text})") };
                Vec::from_iter(text.contains("goal::").then_some(text))
            }
            _ => Vec::new(),
        }
    }

    /// Without the reference that the shape may start with.
    fn to_rust(&self, place: &str, shape: &Shape, sort: &Sort) -> String {
        match (shape, sort) {
            (Shape::Reference { to, .. }, _) => self.to_rust(place, to, sort),
            (Shape::Wrapper(path, inner), _) => {
                format!("{path}({})", self.to_rust(place, inner, sort))
            }
            (Shape::Integer { name, is_signed: true, .. }, Sort::Bits(width)) => {
                format!("goal::narrow::<{name}>(spec::wrap_signed({place}, {width}))")
            }
            (Shape::Integer { name, .. }, _) => format!("goal::narrow::<{name}>({place})"),
            (Shape::List(shape, length), Sort::Seq(sort)) => {
                let items = format!(
                    "goal::vector({}, |item| {})",
                    borrowed(place),
                    self.to_rust("*item", shape, sort)
                );
                if length.is_some() { format!("goal::array({items})") } else { items }
            }
            (Shape::Tuple(shapes), Sort::Tuple(sorts)) => {
                tuple((shapes.iter().zip(sorts).enumerate()).map(|(at, (shape, sort))| {
                    self.to_rust(&format!("{}.{at}", within(place)), shape, sort)
                }))
            }
            (Shape::Data(data), Sort::Data(datatype)) => {
                let pairing = Pairing::new(self.0, datatype, data);
                by_variant(place, datatype.family, &pairing.ours, |variant, places| {
                    let values = pairing
                        .fields(variant)
                        .map(|(at, shape, sort)| self.to_rust(&places[at], shape, sort));
                    pairing.rust[variant].holding(values.collect())
                })
            }
            _ => place.to_owned(),
        }
    }

    fn to_goal(&self, place: &str, shape: &Shape, sort: &Sort) -> String {
        match (shape, sort) {
            (Shape::Reference { to, .. }, _) => self.to_goal(&format!("(*{place})"), to, sort),
            (Shape::Wrapper(_, inner), _) => {
                self.to_goal(&format!("{}.0", within(place)), inner, sort)
            }
            (Shape::Integer { is_signed: true, .. }, Sort::Bits(width)) => {
                format!("spec::wrap({place}, {width})")
            }
            (Shape::Integer { .. }, _) => format!("Int::from({place})"),
            (Shape::List(shape, _), Sort::Seq(sort)) => {
                format!(
                    "goal::sequence({}, |item| {})",
                    borrowed(place),
                    self.to_goal("*item", shape, sort)
                )
            }
            (Shape::Tuple(shapes), Sort::Tuple(sorts)) => {
                tuple((shapes.iter().zip(sorts).enumerate()).map(|(at, (shape, sort))| {
                    self.to_goal(&format!("{}.{at}", within(place)), shape, sort)
                }))
            }
            (Shape::Data(data), Sort::Data(datatype)) => {
                let pairing = Pairing::new(self.0, datatype, data);
                by_variant(place, data.family, &pairing.rust, |variant, places| {
                    let fields = pairing.fields(variant).zip(places);
                    let mut values =
                        Vec::from_iter(fields.map(|((at, shape, sort), place)| {
                            (at, self.to_goal(&place, shape, sort))
                        }));
                    values.sort();
                    pairing.ours[variant]
                        .holding(values.into_iter().map(|(_, value)| value).collect())
                })
            }
            (Shape::Opaque(_), _) => "spec::Opaque".to_owned(),
            _ => place.to_owned(),
        }
    }
}

pub fn function(goal: &Goal, writer: &Writer, binding: &Binding) -> String {
    let Binding { theirs, name, function, parameters, arguments, output, unwraps } = binding;
    let (bridge, ours, mut names) = (Bridge(writer), function.short_path(), Names::default());
    let (mut lines, mut narrowings) = (vec!["goal::before_call();".to_owned()], Vec::new());
    parameters.iter().for_each(|(name, _)| _ = names.fresh(name.as_str()));
    let mut convert = |at: usize, shape: &Shape| {
        let (parameter, sort) = &parameters[at];
        let conditions = bridge.conditions(parameter.as_str(), shape, sort).join(" && ");
        let label = Name::new(&format!("{}_{parameter}_fits", function.name().to_lowercase()));
        narrowings.extend((!conditions.is_empty()).then_some((label, conditions)));
        bridge.to_rust(parameter.as_str(), shape, sort)
    };
    let values =
        Vec::from_iter(arguments.iter().zip(&function.parameters).map(|(argument, (_, shape))| {
            match argument {
                Argument::Whole(at) => convert(*at, shape),
                Argument::Fields(all) => {
                    let values = all
                        .iter()
                        .zip(shape.fields().unwrap_or_default())
                        .map(|(at, (_, shape))| convert(*at, shape));
                    assembled(shape, values.collect())
                }
            }
        }));
    let model = goal.theory.definition_named(name).map(|_| {
        let copy = |(name, sort): &(Name, Sort)| format!("{name}{}", copying(sort));
        format!("{name}({})", list(parameters.iter().map(copy)))
    });
    if let Some(model) = model.as_ref().filter(|_| !narrowings.is_empty()) {
        let fit =
            Vec::from_iter(narrowings.iter().map(|(_, conditions)| &**conditions)).join(" && ");
        lines.push(format!("if goal::is_beyond_code({fit}) {{ return {model}; }}"));
    }
    let reason = format!("`{ours}` can be given no other value");
    lines.extend(narrowings.iter().map(|(label, it)| assume(label, it, &reason, "type_invariant")));
    let mut given = Vec::new();
    for ((name, shape), value) in function.parameters.iter().zip(values) {
        let local = names.fresh(&format!("{name}_in_rust"));
        let (mutability, sign) = match shape {
            Shape::Reference { is_mutable: true, .. } => ("mut ", "&mut "),
            Shape::Reference { .. } => ("", "&"),
            _ => ("", ""),
        };
        lines.push(format!("let {mutability}{local} = {value};"));
        given.push((format!("{sign}{local}"), local));
    }
    let brackets = format!("({})", list(given.iter().map(|(argument, _)| argument.clone())));
    let (call, result) = (
        [&*function.path, if function.is_constant { "" } else { &brackets }].concat(),
        names.fresh("result"),
    );
    let (value, shape) = match function.changes.map(|at| (at, &function.parameters[at].1)) {
        Some((at, Shape::Reference { to, .. })) => {
            lines.push(format!("{call};"));
            (given[at].1.to_string(), &**to)
        }
        _ => (call, &function.output),
    };
    let (value, shape) = match (shape.payload().filter(|_| *unwraps), shape) {
        (Some(payload), Shape::Data(data)) => {
            let (to_option, failure) =
                if data.family == Family::Result { (".ok()", "an error") } else { ("", "`None`") };
            (
                format!("{value}{to_option}.expect({:?})", format!("`{ours}` returns {failure}")),
                payload,
            )
        }
        _ => (value, shape),
    };
    lines.push(format!("let {result} = {value};"));
    let lifted = bridge.to_goal(result.as_str(), shape, output);
    if let Some(model) = model {
        let [model, code] =
            [model, format!("{result}{}", copying(output))].map(|value| shown(&value, output));
        lines.push(format!("let {result} = {lifted};"));
        lines.push(format!(
            "goal::compare(PROVER, [{theirs:?}, {ours:?}], {model}, {code});\n{result}"
        ));
    } else {
        lines.push(lifted);
    }
    let inputs =
        list(parameters.iter().map(|(name, sort)| format!("{name}: {}", writer.ty(&sort.ty()))));
    let (name, output) = (Goal::name_in_code(name), writer.ty(&output.ty()));
    format!("fn {name}({inputs}) -> {output} {{\n    {}\n}}", lines.join("\n    "))
}

fn copying(sort: &Sort) -> &'static str {
    if matches!(sort, Sort::Bool | Sort::Int | Sort::Bits(_)) { "" } else { ".clone()" }
}

/// A struct from its fields, within any wrappers.
fn assembled(shape: &Shape, fields: Vec<String>) -> String {
    match shape {
        Shape::Reference { to, .. } => assembled(to, fields),
        Shape::Wrapper(path, inner) => format!("{path}({})", assembled(inner, fields)),
        Shape::Data(data) => Side::rust(data, &data.variants[0]).holding(fields),
        _ => unreachable!("only a struct is taken apart"),
    }
}
