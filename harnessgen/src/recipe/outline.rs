//! A recipe for a reader: its inputs as a tree, and what it assumes.

use std::collections::BTreeSet;

use serde::Serialize;

use super::shape::{DEPTH, Form, Gives, Length, Part, Shape, reachable};
use super::{Catalog, Recipe, Sizes};
use crate::{Assumption, AssumptionOrigin, Code};

/// One node of a witness shape.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Outline {
    /// A parameter or field, or the code of a variant, constructor or call.
    pub name: String,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub constraint: Option<String>,
    pub parts: Vec<Outline>,
}

struct Outliner<'a> {
    catalog: &'a Catalog,
    sizes: Sizes,
    shown: BTreeSet<usize>,
}

impl Catalog {
    pub fn outline(&self, recipe: &Recipe, sizes: Sizes) -> Vec<Outline> {
        let mut outliner = Outliner { catalog: self, sizes, shown: BTreeSet::new() };
        recipe.parameters.iter().map(|part| outliner.part(part)).collect()
    }

    /// Whether the harness makes every argument that any caller could pass, lengths aside.
    pub fn makes_every_input(&self, recipe: &Recipe) -> bool {
        let (parts, needed) = reachable(&recipe.parameters, &self.definitions);
        let is_literal = |form: &Form| form.gives == Gives::Value && !form.may_refuse && form.assumptions.is_empty();
        let is_whole = |part: &&Part| match &part.shape {
            Shape::Generator | Shape::Scalar(Some(_)) => false,
            Shape::Forms(forms) => forms.iter().all(is_literal),
            _ => true,
        };
        let is_open = |definition: &super::shape::Definition| {
            !(definition.is_constructed || definition.has_invariant || definition.is_recursive)
                && definition.calls.is_empty()
                && definition.assumptions.is_empty()
                && definition.forms.iter().all(is_literal)
        };
        recipe.assumptions.iter().all(|each| each.origin == AssumptionOrigin::Precondition)
            && parts.iter().all(is_whole)
            && needed.iter().all(|&index| is_open(&self.definitions[index]))
    }

    /// All that the harness takes for granted in making its inputs. One without a place is about
    /// the harness as a whole.
    pub fn assumptions(&self, recipe: &Recipe, sizes: Sizes) -> Vec<Assumption> {
        let (parts, needed) = reachable(&recipe.parameters, &self.definitions);
        let definitions = || needed.iter().map(|&index| &self.definitions[index]);
        let mut all = recipe.assumptions.clone();
        for part in &parts {
            let size = |name, statement| Assumption::limit(name, statement, Assumption::BY_MAX_LEN);
            match &part.shape {
                Shape::Text(Length::Scalars) => all.push(size(
                    "text_length",
                    format!("a text has at most {} bytes", sizes.scalars),
                )),
                Shape::List(_, Length::Scalars) => all.push(size(
                    "number_count",
                    format!("a sequence has at most {} numbers", sizes.scalars),
                )),
                Shape::List(_, Length::Items) => all.push(size(
                    "item_count",
                    format!("a collection has at most {} items", sizes.items),
                )),
                Shape::Forms(forms) => {
                    all.extend(forms.iter().flat_map(|form| form.assumptions.clone()))
                }
                _ => {}
            }
        }
        for definition in definitions() {
            all.extend(definition.forms.iter().flat_map(|form| form.assumptions.clone()));
            all.extend_from_slice(&definition.assumptions);
        }
        if definitions().any(|definition| !definition.calls.is_empty()) {
            let statement =
                format!("at most {} methods are called on a value after it is made", sizes.calls);
            all.push(Assumption::limit("call_count", statement, Assumption::BY_MAX_CALLS));
        }
        if definitions().any(|definition| definition.is_recursive) {
            let statement = format!("a recursive type nests at most {DEPTH} deep");
            all.push(Assumption::limit("depth", statement, "an input must be finite"));
        }
        let mut seen = BTreeSet::new();
        all.retain(|assumption| seen.insert(assumption.statement.clone()));
        all.sort_by_key(|assumption| assumption.origin == AssumptionOrigin::ToolLimit);
        all
    }
}

impl Outliner<'_> {
    fn part(&mut self, part: &Part) -> Outline {
        let (constraint, parts) = self.shape(&part.shape);
        Outline { name: part.name.clone(), type_name: Some(part.ty.short()), constraint, parts }
    }

    fn shape(&mut self, shape: &Shape) -> (Option<String>, Vec<Outline>) {
        let sizes @ Sizes { calls, .. } = self.sizes;
        let count = |length: &Length, unit: &str| match length.ends(sizes) {
            (0, most) => Some(format!("at most {most} {unit}")),
            (least, most) => Some(format!("from {least} to {most} {unit}")),
        };
        match shape {
            Shape::Scalar(range) => {
                (range.as_ref().map(|[low, high]| format!("from {low} to {high}")), Vec::new())
            }
            Shape::Generator => (Some("from its `kani::Arbitrary`".to_owned()), Vec::new()),
            Shape::Text(length) => (count(length, "bytes"), Vec::new()),
            Shape::List(item, length) => (
                count(length, "items"),
                Vec::from_iter((!item.is_scalar()).then(|| self.part(item))),
            ),
            Shape::Array(item, _) => {
                (None, Vec::from_iter((!item.is_scalar()).then(|| self.part(item))))
            }
            Shape::Borrow(borrow) => self.shape(&borrow.owner.shape),
            Shape::Forms(forms) => self.forms(forms, false),
            &Shape::Defined(index) => {
                let definition = &self.catalog.definitions[index];
                if !self.shown.insert(index) {
                    return (Some("as above".to_owned()), Vec::new());
                }
                let (choice, mut parts) = self.forms(&definition.forms, definition.is_constructed);
                if !definition.calls.is_empty() {
                    let made = definition
                        .calls
                        .iter()
                        .map(|call| self.form(call, &definition.noun))
                        .collect();
                    parts.push(Outline {
                        name: format!("then at most {calls} of"),
                        parts: made,
                        ..Outline::default()
                    });
                }
                let invariant =
                    definition.has_invariant.then(|| "where `is_safe` holds".to_owned());
                let depth = definition.is_recursive.then(|| format!("at most {DEPTH} deep"));
                let constraints: Vec<_> =
                    [invariant, depth, choice].into_iter().flatten().collect();
                (Some(constraints.join(", ")).filter(|text| !text.is_empty()), parts)
            }
        }
    }

    fn forms(&mut self, forms: &[Form], are_calls: bool) -> (Option<String>, Vec<Outline>) {
        match forms {
            [only] if !are_calls && only.gives == Gives::Value => {
                (None, only.parts.iter().map(|part| self.part(part)).collect())
            }
            _ => {
                let words = if forms.len() == 1 { "made by" } else { "one of" };
                (Some(words.to_owned()), forms.iter().map(|form| self.form(form, "")).collect())
            }
        }
    }

    fn form(&mut self, form: &Form, receiver: &str) -> Outline {
        let names = form
            .parts
            .iter()
            .map(|part| if part.name.starts_with(char::is_numeric) { "_" } else { &part.name });
        let names: Vec<_> = names.chain([receiver]).map(Code::new).collect();
        let code = names
            .iter()
            .fold(form.code.fill(&names), |code, name| code.with_shorthand(name))
            .short();
        Outline {
            name: code.trim_start_matches("let _ = ").trim_end_matches(';').to_owned(),
            type_name: None,
            constraint: match form.gives {
                Gives::Value => None,
                Gives::Option | Gives::Result => Some("where it succeeds".to_owned()),
                Gives::Error => Some("as its error".to_owned()),
            },
            parts: form.parts.iter().map(|part| self.part(part)).collect(),
        }
    }
}
