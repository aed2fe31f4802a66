//! Finds the Rust function for a name, and fits the goal's arguments and types to it.

use std::rc::Rc;

use super::types::{Kind, Label, Sum, Ty};
use super::{Guess, Lowering, Retreat};
use crate::goals::code::{self, Function, Shape, are_alike, essence, last_segment};
use crate::goals::goal::{order, pairs};
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{Definition, Term};
use crate::goals::{Argument, Family, Prover};

/// Each way to take structs apart is tried.
const MOST_STRUCTS: usize = 10;
/// How similar a name must be to be suggested, from zero to one.
const NEAR: f64 = 0.8;

pub struct Bridge {
    pub function: Rc<Function>,
    pub names: Vec<String>,
    pub arguments: Vec<Argument>,
    pub unwraps: bool,
}

/// Why a function does not fit.
type Misfit = String;

impl Lowering<'_> {
    /// `valid?` may be `is_valid`.
    pub fn namesakes(&self, name: &str) -> Vec<Rc<Function>> {
        let predicate = name.ends_with('?').then(|| format!("is {name}"));
        let is_namesake = |function: &&Rc<Function>| {
            predicate
                .as_deref()
                .into_iter()
                .chain([name])
                .any(|name| are_alike(function.name(), name))
        };
        let is_skolem =
            name.rsplit_once('!').is_some_and(|(_, number)| number.parse::<u32>().is_ok());
        self.code.functions.iter().filter(|_| !is_skolem).filter(is_namesake).cloned().collect()
    }

    pub fn function_for(
        &mut self,
        term: &Term,
        name: &str,
        arity: usize,
        is_defined: bool,
    ) -> Result<Option<Rc<Function>>> {
        if let Some(function) = self.code.chosen.get(name) {
            return Ok(Some(function.clone()));
        } else if self.retreats.get(name).is_some_and(|(retreat, _)| *retreat == Retreat::Code) {
            return Ok(None);
        }
        let mut found = self.namesakes(name);
        let fits = |function: &Rc<Function>| {
            function.refusal.is_none() && !layouts(function, arity).is_empty()
        };
        if found.iter().any(fits) {
            found.retain(fits);
        }
        if let [first, second, ..] = &found[..] {
            self.retreat = is_defined.then(|| (name.to_owned(), Retreat::Code));
            let (first, second) = (first.short_path(), second.short_path());
            let message =
                format!("{} could be `{first}` or `{second}`: choose with `--bind`", quoted(name));
            return Err(term.place().problem(message));
        }
        Ok(found.pop())
    }

    /// Reports a name that has neither a definition nor code.
    pub fn lack(&self, name: &str, arity: usize) -> String {
        if self.prover() == Prover::Smt && !self.statement.context.declarations.contains_key(name) {
            return format!("{} is neither declared nor a supported operator", quoted(name));
        }
        let likeness = |function: &&Rc<Function>| {
            let fits = !layouts(function, arity).is_empty();
            strsim::jaro_winkler(&essence(name), &essence(function.name()))
                - if fits { 0.0 } else { 0.1 }
        };
        let nearest = self.code.functions.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
        let advice = match nearest.filter(|function| likeness(function) >= NEAR) {
            Some(function) => format!(
                "did you mean {}?",
                format_args!("`--bind {name}={}`", function.short_path())
            ),
            None => "`--bind` can name one".to_owned(),
        };
        format!("{} has no definition, and no Rust function has its name ({advice})", quoted(name))
    }

    pub fn bridge(
        &mut self,
        term: &Term,
        index: usize,
        function: &Rc<Function>,
        definition: Option<&Definition>,
        arguments: &[Term],
    ) -> Result<()> {
        let theirs = self.instances.all[index].theirs.clone();
        let bridge = self.fit(term, index, function, definition, arguments).map_err(|why| {
            let is_optional = definition.is_some() && !self.code.chosen.contains_key(&theirs);
            self.retreat = is_optional.then(|| (theirs.clone(), Retreat::Code));
            term.place().problem(format!(
                "`{}` does not fit {}: {why}",
                function.short_path(),
                quoted(&theirs)
            ))
        })?;
        self.instances.all[index].bridge = Some(bridge);
        Ok(())
    }

    fn fit(
        &mut self,
        term: &Term,
        index: usize,
        function: &Rc<Function>,
        definition: Option<&Definition>,
        given: &[Term],
    ) -> std::result::Result<Bridge, Misfit> {
        let instance = &self.instances.all[index];
        let (types, output) = (instance.parameters.clone(), instance.output);
        if let Some(refusal) = function.refusal {
            return Err(refusal.to_owned());
        } else if let Some(input) =
            instance.captured.iter().find_map(|&id| self.variables[id].input.as_ref())
        {
            return Err(format!(
                "the definition depends on {}, which is no argument",
                quoted(&input.theirs)
            ));
        } else if let Some(ty) =
            function.parameters.iter().find_map(|(_, shape)| shape.obstacle(true))
        {
            return Err(format!("it takes a `{ty}`, which a goal cannot make"));
        }
        let names = Vec::from_iter(match definition {
            Some(definition) => Vec::from_iter(definition.parameters.iter().map(|it| &*it.name)),
            None => given.iter().map(|argument| argument.as_name().unwrap_or_default()).collect(),
        });
        let arguments = arrange(function, &names, definition.is_some())?;
        let mut names = vec![String::new(); names.len()];
        for (argument, (name, shape)) in arguments.iter().zip(&function.parameters) {
            let parts = match argument {
                Argument::Whole(at) => vec![(*at, name, shape)],
                Argument::Fields(all) => all
                    .iter()
                    .zip(shape.fields().unwrap_or_default())
                    .map(|(at, it)| (*at, &it.0, &it.1))
                    .collect(),
            };
            for (at, name, shape) in parts {
                self.conform(types[at], shape).map_err(|why| format!("for its `{name}`, {why}"))?;
                names[at].clone_from(name);
            }
        }
        let result = function.changes.map_or(&function.output, |at| &function.parameters[at].1);
        let unwraps = match (result.payload(), self.types.kind(output)) {
            (None, _) => false,
            (Some(_), Kind::Unknown) => {
                self.pending(term, output, Some(Guess::Rust(result.clone())));
                return Ok(Bridge { function: function.clone(), names, arguments, unwraps: false });
            }
            (Some(_), Kind::Data(sum)) => !["Some", "None", "Ok", "Err"].iter().any(|standard| {
                let Shape::Data(data) = result else { return false };
                let is_it = |label: &Label| {
                    are_alike(
                        crate::goals::goal::standard_variant(&label.text, data.family),
                        standard,
                    )
                };
                sum.variants.iter().any(|(label, _)| is_it(label))
            }),
            (Some(_), _) => true,
        };
        let shape = result.payload().filter(|_| unwraps).unwrap_or(result);
        self.conform(output, shape).map_err(|why| format!("for its result, {why}"))?;
        Ok(Bridge { function: function.clone(), names, arguments, unwraps })
    }

    pub fn type_of(&mut self, shape: &Shape) -> Ty {
        let label = |text: &str| Label { text: last_segment(text).to_owned(), is_theirs: false };
        let kind = match shape {
            Shape::Bool => Kind::Bool,
            Shape::Integer { .. } => Kind::Int,
            Shape::Opaque(_) => Kind::Opaque,
            Shape::List(item, _) => Kind::Seq(self.type_of(item)),
            Shape::Tuple(parts) => {
                Kind::Tuple(parts.iter().map(|part| self.type_of(part)).collect())
            }
            Shape::Reference { to: inner, .. } | Shape::Wrapper(_, inner) => {
                return self.type_of(inner);
            }
            Shape::Data(data) => {
                let variant = |variant: &code::Variant| {
                    let fields = variant
                        .fields
                        .iter()
                        .map(|(name, shape)| (label(name), self.type_of(shape)));
                    (label(&variant.name), fields.collect())
                };
                let (name, variants) =
                    (Some(label(&data.path).text), data.variants.iter().map(variant).collect());
                return self.types.data(Sum {
                    name,
                    family: data.family,
                    is_closed: true,
                    variants,
                });
            }
        };
        self.types.make(kind)
    }

    /// Makes sure that values can cross between the two.
    fn conform(&mut self, ty: Ty, shape: &Shape) -> std::result::Result<(), Misfit> {
        match (self.types.kind(ty), shape.bare()) {
            (Kind::Bits(width), Shape::Integer { bits, .. }) if width == *bits => Ok(()),
            (Kind::Bits(width), Shape::Integer { name, .. }) => {
                Err(format!("`{name}` does not have {width} bits"))
            }
            (Kind::Seq(item), Shape::List(inner, _)) => self.conform(item, inner),
            (Kind::Tuple(types), Shape::Tuple(parts)) if types.len() == parts.len() => {
                types.into_iter().zip(parts).try_for_each(|(ty, part)| self.conform(ty, part))
            }
            (Kind::Data(sum), Shape::Data(data))
                if sum.is_closed
                    && (sum.family == Family::Record) == (data.family == Family::Record) =>
            {
                let texts = |fields: &[(Label, Ty)]| {
                    fields.iter().map(|(label, _)| label.text.clone()).collect()
                };
                let own = Vec::from_iter(
                    sum.variants.iter().map(|(label, fields)| (label.text.clone(), texts(fields))),
                );
                let pairs = pairs(&own, data).ok_or_else(|| {
                    format!("`{}` has other fields or variants", last_segment(&data.path))
                })?;
                for ((at, fields), variant) in pairs.into_iter().zip(&data.variants) {
                    let mut fields = fields.into_iter().zip(&variant.fields);
                    fields.try_for_each(|(field, (_, shape))| {
                        self.conform(sum.variants[at].1[field].1, shape)
                    })?;
                }
                Ok(())
            }
            _ => {
                let wanted = self.type_of(shape);
                self.types.unify(ty, wanted)
            }
        }
    }
}

/// The ways to give a function so many arguments: for each parameter, whether it is taken apart.
fn layouts(function: &Function, count: usize) -> Vec<Vec<bool>> {
    let sizes =
        Vec::from_iter(function.parameters.iter().map(|(_, shape)| shape.fields().map(<[_]>::len)));
    if sizes.len() == count {
        return vec![vec![false; count]];
    }
    let mut partial = vec![(0, Vec::new())];
    let mut structs = 0;
    for size in sizes {
        let size = size.filter(|size| *size > 1 && structs < MOST_STRUCTS);
        structs += usize::from(size.is_some());
        let ways = || [(1, false)].into_iter().chain(size.map(|size| (size, true)));
        let longer = |(used, layout): &(usize, Vec<bool>)| {
            Vec::from_iter(
                ways().map(|(more, is_apart)| (used + more, [&layout[..], &[is_apart]].concat())),
            )
        };
        partial = partial.iter().flat_map(longer).collect();
    }
    partial.into_iter().filter(|(used, _)| *used == count).map(|(_, layout)| layout).collect()
}

/// Arguments go in order, unless their names are just those of a struct's fields. The names of a
/// definition's parameters count for all of the function's too. Those at one call might be swapped
/// on purpose.
fn arrange(
    function: &Function,
    names: &[&str],
    is_defined: bool,
) -> std::result::Result<Vec<Argument>, Misfit> {
    let arranged = |layout: &Vec<bool>| {
        let groups = function.parameters.iter().zip(layout).map(|((name, shape), is_apart)| {
            let fields = shape.fields().filter(|_| *is_apart);
            fields.map_or(vec![&**name], |fields| fields.iter().map(|(name, _)| &**name).collect())
        });
        let groups = Vec::from_iter(groups);
        let leaves = groups.concat();
        let mut sources = order(names, &leaves).filter(|_| is_defined).unwrap_or_else(|| {
            let mut sources = Vec::new();
            for group in &groups {
                let start = sources.len();
                let own = order(&names[start..start + group.len()], group)
                    .unwrap_or((0..group.len()).collect());
                sources.extend(own.into_iter().map(|at| start + at));
            }
            sources
        });
        let matches =
            sources.iter().zip(&leaves).filter(|(at, leaf)| are_alike(names[**at], leaf)).count();
        let arguments = groups.iter().zip(layout).map(|(group, is_apart)| match is_apart {
            true => Argument::Fields(sources.drain(..group.len()).collect()),
            false => Argument::Whole(sources.remove(0)),
        });
        (matches, Vec::from_iter(arguments))
    };
    let mut ways = Vec::from_iter(layouts(function, names.len()).iter().map(arranged));
    ways.sort_by_key(|(matches, _)| *matches);
    match (ways.pop(), ways.last()) {
        (Some((best, _)), Some((next, _))) if best == *next => {
            Err("the arguments could fill its structs in more than one way".to_owned())
        }
        (Some((_, arguments)), _) => Ok(arguments),
        (None, _) => Err(format!(
            "it takes {} arguments, and the goal gives {}",
            function.parameters.len(),
            names.len()
        )),
    }
}
