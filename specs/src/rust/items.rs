//! Data types and definitions.
//!
//! A recursive type is a shell that shares its parts, so nothing else need know about boxes.

use super::expression::member;
use super::{Writer, list};
use crate::{Constructor, Data, Definition, Fields, Form, Member, Name, Type};

impl Writer<'_> {
    /// The name of the constructor's type, if that is recursive.
    pub(super) fn shell<'c>(&self, constructor: &'c Constructor) -> Option<&'c Name> {
        match constructor {
            Constructor::Record(name) | Constructor::Variant(name, _) => {
                Some(name).filter(|name| self.theory.is_recursive(name))
            }
            _ => None,
        }
    }

    /// The path that takes the fields. Its value must then be [`Self::enclosed`].
    pub fn constructor(&self, constructor: &Constructor) -> String {
        let (home, parts) =
            (self.home, if self.shell(constructor).is_some() { "Parts" } else { "" });
        match constructor {
            Constructor::Record(name) => format!("{home}{name}{parts}"),
            Constructor::Variant(name, variant) => format!("{home}{name}{parts}::{variant}"),
            Constructor::Some => "Some".to_owned(),
            Constructor::None => "None".to_owned(),
            Constructor::Ok => "Ok".to_owned(),
            Constructor::Err => "Err".to_owned(),
        }
    }

    pub fn enclosed(&self, constructor: &Constructor, value: &str) -> String {
        match self.shell(constructor) {
            Some(name) => format!("{}{name}(spec::Shared::new({value}))", self.home),
            None => value.to_owned(),
        }
    }

    pub fn data(&self, Data { name, generics, form }: &Data) -> String {
        let (declared, used) = (bounded(generics), angled(generics.iter().map(Name::to_string)));
        let is_recursive = self.theory.is_recursive(name);
        let own = if is_recursive { format!("{name}Parts") } else { name.to_string() };
        let (item, constructor, fields) = match form {
            Form::Record(fields) => {
                let end =
                    if matches!(fields.first(), Some((Member::Named(_), _))) { "" } else { ";" };
                (
                    format!("struct {own}{used}{}{end}", self.fields(fields, "pub ")),
                    Constructor::Record(name.clone()),
                    fields,
                )
            }
            Form::Variants(variants) => {
                let all = list(
                    variants
                        .iter()
                        .map(|(variant, fields)| format!("{variant}{}", self.fields(fields, ""))),
                );
                let simplest = variants
                    .iter()
                    .min_by_key(|(_, fields)| (self.theory.may_hold(fields, name), fields.len()));
                let (variant, fields) = simplest.expect("an enumeration has a variant");
                (
                    format!("enum {own}{used} {{ {all} }}"),
                    Constructor::Variant(name.clone(), variant.clone()),
                    fields,
                )
            }
        };
        let fields = list(
            fields
                .iter()
                .map(|(field, _)| format!("{}: spec::Value::placeholder()", member(field))),
        );
        let placeholder = self
            .enclosed(&constructor, &format!("{} {{ {fields} }}", self.constructor(&constructor)));
        let mut text = format!(
            "#[derive(Clone, PartialEq)] pub {item} \
             impl{declared} spec::Value for {name}{used} {{ fn placeholder() -> Self {{ {placeholder} }} }}"
        );
        if is_recursive {
            text += &format!(
                " #[derive(Clone, PartialEq)] pub struct {name}{used}(pub spec::Shared<{own}{used}>); \
                 impl{used} spec::Deref for {name}{used} {{ type Target = {own}{used}; fn deref(&self) -> &Self::Target {{ &self.0 }} }}"
            );
        }
        text
    }

    fn fields(&self, fields: &Fields, visibility: &str) -> String {
        let each = |(field, ty): &(Member, Type)| match field {
            Member::Named(name) => format!("{visibility}{name}: {}", self.ty(ty)),
            Member::Numbered(_) => format!("{visibility}{}", self.ty(ty)),
        };
        match fields.first() {
            None => String::new(),
            Some((Member::Named(_), _)) => format!(" {{ {} }}", list(fields.iter().map(each))),
            Some(_) => format!("({})", list(fields.iter().map(each))),
        }
    }

    pub fn definition(&mut self, definition: &Definition) -> String {
        let Definition { name, has_owner, generics, parameters, output, body } = definition;
        let mut reached = self.theory.reached_from(body).into_iter();
        let step = if reached.any(|index| self.theory.definitions[index].name == *name) {
            "spec::step(); "
        } else {
            ""
        };
        let body = self.scoped(|writer| {
            parameters.iter().for_each(|(name, ty)| writer.declare(name, Some(ty)));
            writer.statements(body)
        });
        let mut inputs =
            Vec::from_iter(parameters.iter().map(|(name, ty)| format!("{name}: {}", self.ty(ty))));
        let output = self.ty(output);
        let Some((receiver, owner)) = parameters.first().filter(|_| *has_owner) else {
            return format!(
                "pub fn {name}{}({}) -> {output} {{ {step}{body} }}",
                bounded(generics),
                list(inputs)
            );
        };
        let is_owners = |name: &Name| owner.descendants().contains(&&Type::Parameter(name.clone()));
        let (outer, inner): (Vec<Name>, Vec<Name>) = generics.iter().cloned().partition(is_owners);
        inputs[0] = "&self".to_owned();
        format!(
            "impl{} {} {{ pub fn {name}{}({}) -> {output} {{ {step}let {receiver} = self.clone(); {body} }} }}",
            bounded(&outer),
            self.ty(owner),
            bounded(&inner),
            list(inputs),
        )
    }
}

fn angled(parts: impl Iterator<Item = String>) -> String {
    Some(list(parts))
        .filter(|text| !text.is_empty())
        .map(|text| format!("<{text}>"))
        .unwrap_or_default()
}

fn bounded(generics: &[Name]) -> String {
    angled(generics.iter().map(|name| format!("{name}: spec::Value")))
}
