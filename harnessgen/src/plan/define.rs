//! The shapes of structs and enums: by their fields where anyone may set those, else by a generator
//! that the type has, else by its constructors.

use heck::ToSnakeCase;

use super::shaper::{Pending, Shaped, Shaper};
use crate::api::{Body, Named, Owner, Place, Scope, Substitution, Ty, Variant};
use crate::code::code;
use crate::recipe::shape::{Definition, Form, Gives, Part, Shape};
use crate::{Assumption, AssumptionOrigin, Code};

/// A type that needs more others around it than this is given up on.
const DEEPEST_NESTING: usize = 12;
const ENDLESS: u32 = u32::MAX;

pub fn location(place: &Place) -> String {
    format!("{}:{}", place.file.display(), place.line)
}

impl Shaper<'_> {
    /// The index of the type's definition.
    pub fn define(&mut self, ty: &Ty, named: &Named) -> Shaped<usize> {
        let identity = (self.scope.clone(), ty.clone());
        if let Some(why) = self.stock.failures.get(&identity).or(self.passing_failures.get(ty)) {
            return Err(why.clone());
        } else if let Some(index) = self.stock.types.iter().position(|known| *known == identity) {
            return self.revisit(ty, index);
        } else if self.pending.len() > DEEPEST_NESTING {
            return self.impossible(ty, "it is nested too deeply");
        }
        let index = self.stock.definitions.len();
        let noun =
            Some(named.key.name().to_snake_case()).filter(|noun| crate::identifier(noun) == *noun);
        let empty = Definition {
            ty: self.view.ty(ty)?,
            noun: noun.unwrap_or("value".to_owned()),
            ..Definition::default()
        };
        self.stock.definitions.push(empty.clone());
        self.stock.types.push(identity.clone());
        self.pending.push(Pending { index, is_constructed: false });
        let made = self.fill(empty, ty, named);
        self.pending.pop();
        let made = made.and_then(|definition| {
            self.stock.definitions[index] = definition;
            if self.pending.is_empty() && !settle_recursion(&mut self.stock.definitions, index) {
                return self.impossible(ty, "each of its values contains another");
            }
            Ok(index)
        });
        if let Err(why) = &made {
            // Those made meanwhile may contain it.
            self.stock.definitions.truncate(index);
            self.stock.types.truncate(index);
            self.passing_failures.insert(ty.clone(), why.clone());
        }
        if self.pending.is_empty() {
            self.stock.failures.extend(self.passing_failures.remove(ty).map(|why| (identity, why)));
            self.passing_failures.clear();
        }
        made
    }

    /// A type may contain itself, but no constructor may need what it is to make.
    fn revisit(&self, ty: &Ty, index: usize) -> Shaped<usize> {
        let mut cycle = self.pending.iter().skip_while(|pending| pending.index != index);
        match cycle.any(|pending| pending.is_constructed) {
            true => self.impossible(ty, "its constructors need one"),
            false => Ok(index),
        }
    }

    fn fill(&mut self, mut definition: Definition, ty: &Ty, named: &Named) -> Shaped<Definition> {
        let home = self.view.api.crate_of(&named.key).or_else(|why| self.impossible(ty, &why))?;
        let Some(source) = home.types.get(&named.key) else {
            return self.impossible(ty, "its definition was not found");
        };
        let crates = self.view.api.crates_around(&named.key);
        let implemented = |crate_name: &str, name: &str| {
            let mut impls = crates.iter().flat_map(|each| &each.impls);
            impls.find(|each| {
                each.of.key.is(crate_name, name)
                    && each.for_type.unify(ty, &mut Substitution::new())
            })
        };
        let (name, place) = (self.view.describe(ty), location(&source.place));
        let a = if name.starts_with(['A', 'E', 'I', 'O']) { "an" } else { "a" };
        let limit = |statement: String, reason: &str| Assumption {
            location: place.clone(),
            ..Assumption::limit(&format!("{}_values", definition.noun), statement, reason)
        };
        // A value that anyone who can name the type may write is one that a caller can cause.
        let reach = self.view.reach(&named.key);
        let is_local = named.key.unit == self.view.api.unit;
        let is_inside = is_local && *self.scope != Scope::Public;
        let is_open_to = |variant: &Variant, scope: &Scope| {
            (is_inside || !variant.is_sealed)
                && variant.fields.iter().flatten().all(|field| field.scope.covers(scope))
        };
        let is_own = |ty: &Ty| matches!(ty, Ty::Named(each) if each.key == named.key);
        let has_constructor = home.functions.iter().any(|function| {
            matches!(&function.owner, Owner::Type(owner) if is_own(owner))
                && !function.is_constant
                && !function.has_receiver()
                && function.output.mentions(&is_own)
        });
        let is_open = match &source.body {
            // A private type's fields are as visible as it is, but a constructor shows that they are guarded.
            Body::Struct(variant)
                if has_constructor
                    && variant
                        .fields
                        .iter()
                        .flatten()
                        .any(|field| field.scope == Scope::Within(named.key.module())) =>
            {
                false
            }
            Body::Struct(variant) => is_open_to(variant, &reach) && is_open_to(variant, self.scope),
            Body::Enum(_) => true,
            Body::Alias(_) | Body::Union => false,
        };
        // A derived generator makes what the fields do, and those can be written as a literal.
        let generator = |crate_name| {
            implemented(crate_name, "Arbitrary").filter(|each| !(each.is_derived && is_open))
        };
        let (with, path) = (source.substitution(named), self.view.path(&named.key)?);
        let by_generator = "a generator may leave values out";
        if generator("kani").is_some() {
            let part = Part {
                name: "value".to_owned(),
                ty: definition.ty.clone(),
                shape: Shape::Generator,
                is_untyped: false,
            };
            definition.forms = vec![Form::new(Code::hole(0), vec![part])];
            definition.assumptions.push(limit(
                format!("{a} `{name}` comes from its `kani::Arbitrary`"),
                by_generator,
            ));
        } else if let Some(key) = generator("arbitrary").map(|each| &each.of.key)
            && let Some((of, source)) =
                self.view.beside(key, "Arbitrary").zip(self.view.beside(key, "Unstructured"))
        {
            let bytes = self.part("bytes", &Ty::Slice(Ty::primitive("u8").into()).shared())?;
            let code = code!(
                "<{} as {of}>::arbitrary(&mut {source}::new({}))",
                definition.ty,
                Code::hole(0)
            );
            definition.forms = vec![Form { gives: Gives::Result, ..Form::new(code, vec![bytes]) }];
            definition.assumptions.push(limit(
                format!("{a} `{name}` comes from its `arbitrary::Arbitrary`"),
                by_generator,
            ));
        } else if let Body::Enum(variants) = &source.body {
            let mut failure = "it has no variant".to_owned();
            for variant in variants {
                let literal = match is_open_to(variant, self.scope) {
                    true => self.literal(
                        code!("{path}::{}", crate::identifier(&variant.name)),
                        variant,
                        &with,
                    ),
                    false => Err("other crates cannot make that variant".to_owned()),
                };
                match literal {
                    Ok(form) => definition.forms.push(form),
                    Err(why) => {
                        definition
                            .assumptions
                            .push(limit(format!("{a} `{name}` is never `{}`", variant.name), &why));
                        failure = why;
                    }
                }
            }
            let patterns = variants
                .iter()
                .map(|variant| code!("{path}::{} {{ .. }}", crate::identifier(&variant.name)));
            definition.every_variant =
                (is_local || source.is_exhaustive).then(|| Code::joined(patterns, " | "));
            if definition.forms.is_empty() {
                return self.impossible(ty, &failure);
            }
        } else if let (Body::Struct(variant), true) = (&source.body, is_open) {
            definition.forms = vec![self.literal(path, variant, &with)?];
        } else {
            let scope = self.scope;
            let made =
                self.construct(definition.clone(), ty, named, source, &reach).or_else(|why| {
                    match is_inside {
                        true => self.construct(definition.clone(), ty, named, source, scope),
                        false => Err(why),
                    }
                });
            match (made, &source.body) {
                (Ok((constructed, names)), _) => {
                    let made_by = limit(
                        format!("{a} `{name}` is made by {names}"),
                        "its fields are private; a call that panics makes none",
                    );
                    definition = Definition { assumptions: vec![made_by], ..constructed };
                }
                (Err(_), Body::Struct(variant)) if is_inside && is_open_to(variant, self.scope) => {
                    definition.forms = vec![self.literal(path, variant, &with)?];
                    definition.assumptions.push(Assumption {
                        origin: AssumptionOrigin::TypeInvariant,
                        ..limit(
                            format!("the private fields of {a} `{name}` can hold any values"),
                            "it has no constructor",
                        )
                    });
                }
                (Err(why), _) => return Err(why),
            }
        }
        let is_plain =
            |variant: &Variant| !variant.is_sealed && is_open_to(variant, &Scope::Public);
        definition.is_public = named.key.path.contains(super::OBLIGATION_FILE)
            || reach == Scope::Public
                && (!is_inside
                    || definition.is_constructed
                    || match &source.body {
                        Body::Struct(variant) => is_plain(variant),
                        Body::Enum(variants) => variants.iter().all(is_plain),
                        Body::Alias(_) | Body::Union => true,
                    });
        definition.is_debug = implemented("std", "Debug").is_some();
        definition.has_invariant = implemented("kani", "Invariant").is_some();
        definition.assumptions.extend(definition.has_invariant.then(|| Assumption {
            name: format!("{}_is_safe", definition.noun),
            statement: format!("`{name}::is_safe` holds"),
            location: place.clone(),
            reason: "the type implements `kani::Invariant`".to_owned(),
            origin: AssumptionOrigin::TypeInvariant,
        }));
        Ok(definition)
    }

    fn literal(&mut self, path: Code, variant: &Variant, with: &Substitution) -> Shaped<Form> {
        let Some(fields) = &variant.fields else { return Ok(Form::new(path, Vec::new())) };
        let api = self.view.api;
        let parts = fields
            .iter()
            .map(|field| self.part(&field.name, &api.normalise(&field.ty.substitute(with))));
        let code = if fields.first().is_some_and(|field| field.name == "0") {
            code!("{path}({})", super::shaper::holes(fields.len()))
        } else {
            let named = fields
                .iter()
                .enumerate()
                .map(|(at, field)| code!("{}: {}", crate::identifier(&field.name), Code::hole(at)));
            code!("{path} {{ {} }}", Code::joined(named, ", "))
        };
        Ok(Form::new(code, parts.collect::<Shaped<_>>()?))
    }
}

/// Finds which of the definitions from `first` on contain themselves, and puts the forms that end
/// soonest first. False if one never ends.
fn settle_recursion(definitions: &mut [Definition], first: usize) -> bool {
    for index in first..definitions.len() {
        let (_, needed) = crate::recipe::shape::reachable(definitions[index].parts(), definitions);
        definitions[index].is_recursive = needed.contains(&index);
    }
    let start = |definition: &Definition| if definition.is_recursive { ENDLESS } else { 0 };
    let mut heights: Vec<u32> = definitions.iter().map(start).collect();
    loop {
        let before = heights.clone();
        for (index, definition) in
            definitions.iter_mut().enumerate().filter(|(_, each)| each.is_recursive)
        {
            heights[index] = measure(&mut definition.forms, &heights).saturating_add(1);
        }
        if heights == before {
            break;
        }
    }
    let recursive = definitions[first..].iter_mut().filter(|definition| definition.is_recursive);
    recursive.for_each(|definition| order(&mut definition.forms));
    !heights.contains(&ENDLESS)
}

/// The least height of the forms, each of which learns its own.
fn measure(forms: &mut [Form], heights: &[u32]) -> u32 {
    fn height(part: &mut Part, heights: &[u32]) -> u32 {
        match &mut part.shape {
            Shape::Defined(index) => heights[*index],
            Shape::Forms(forms) => measure(forms, heights),
            Shape::Array(item, _) => height(item, heights),
            Shape::Borrow(borrow) => height(&mut borrow.owner, heights),
            // A list can be empty, and is where a recursive type must end.
            Shape::List(..) | Shape::Scalar(_) | Shape::Text(_) | Shape::Generator => 0,
        }
    }
    for form in &mut *forms {
        form.height = form.parts.iter_mut().map(|part| height(part, heights)).max().unwrap_or(0);
    }
    forms.iter().map(|form| form.height).min().unwrap_or(0)
}

fn order(forms: &mut [Form]) {
    fn within(part: &mut Part) {
        match &mut part.shape {
            Shape::Forms(forms) => order(forms),
            Shape::List(item, _) | Shape::Array(item, _) => within(item),
            Shape::Borrow(borrow) => within(&mut borrow.owner),
            Shape::Scalar(_) | Shape::Text(_) | Shape::Generator | Shape::Defined(_) => {}
        }
    }
    forms.sort_by_key(|form| form.height);
    forms.iter_mut().flat_map(|form| &mut form.parts).for_each(within);
}
