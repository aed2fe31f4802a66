//! Gives inferred types their final form, and their data its names.

use std::rc::Rc;

use heck::{ToSnakeCase, ToUpperCamelCase};

use super::Lowering;
use super::types::{Fields, Kind, Label, Sum, Ty};
use crate::goals::problem::{Result, quoted};
use crate::goals::term::{DEEPEST, too_deep};
use crate::goals::{Datatype, Family, Field, Place, Prover, Sort, Variant};
use crate::{Member, Name, Names, Type};

/// The names that an obligation's file uses besides those of the language.
const TAKEN: [&str; 5] = ["Prover", "Show", "String", "Vec", "Value"];

#[derive(Default)]
pub struct Datatypes {
    pub all: Vec<Rc<Datatype>>,
    /// The records that may have more fields than the goal shows.
    open: Vec<Rc<Datatype>>,
    names: Names,
}

impl Lowering<'_> {
    pub fn ty(&mut self, ty: Ty, place: Place) -> Result<Type> {
        Ok(self.sort(ty, place)?.ty())
    }

    pub fn sort(&mut self, ty: Ty, place: Place) -> Result<Sort> {
        self.sort_named(ty, "", place, 0)
    }

    /// Data without a name of its own takes `hint`.
    pub fn sort_named(&mut self, ty: Ty, hint: &str, place: Place, depth: usize) -> Result<Sort> {
        self.spend(place)?;
        if depth > DEEPEST {
            return Err(too_deep(place));
        }
        let part = |this: &mut Self, ty: Ty| this.sort_named(ty, hint, place, depth + 1);
        Ok(match self.types.kind(ty) {
            Kind::Unknown | Kind::Int => Sort::Int,
            Kind::Bool => Sort::Bool,
            Kind::Ratio => Sort::Ratio,
            Kind::Opaque => Sort::Opaque,
            Kind::Bits(width) => Sort::Bits(width),
            Kind::Seq(item) => Sort::Seq(part(self, item)?.into()),
            Kind::Set(item) => {
                self.note_comparison(item, place)?;
                Sort::Set(part(self, item)?.into())
            }
            Kind::Map(key, value) => {
                self.note_comparison(key, place)?;
                Sort::Map(part(self, key)?.into(), part(self, value)?.into())
            }
            Kind::Tuple(parts) => {
                Sort::Tuple(parts.into_iter().map(|ty| part(self, ty)).collect::<Result<_>>()?)
            }
            Kind::Data(sum) => Sort::Data(self.datatype(&sum, hint, place, depth)?),
        })
    }

    /// Records that agree in the fields that are shown might differ in others.
    pub fn note_comparison(&mut self, ty: Ty, place: Place) -> Result<()> {
        let sort = self.sort(ty, place)?;
        if sort.has(
            &|part| matches!(part, Sort::Data(data) if self.pass.datatypes.open.contains(data)),
        ) {
            self.limit(
                "records that are compared are taken to have only the fields that the goal uses",
            );
        }
        Ok(())
    }

    fn datatype(
        &mut self,
        sum: &Sum,
        hint: &str,
        place: Place,
        depth: usize,
    ) -> Result<Rc<Datatype>> {
        let (mut names, mut variants) = (Names::default(), Vec::new());
        for (label, fields) in &sum.variants {
            let (name, theirs) =
                (fresh(&mut names, &label.text.to_upper_camel_case()), self.spelt(label));
            variants.push(Variant {
                name,
                theirs: Some(theirs),
                fields: self.fields(sum, fields, place, depth)?,
            });
        }
        if sum.family == Family::Variants && !sum.is_closed {
            if let (Prover::Pvs, [(first, _), (second, _), ..]) = (self.prover(), &sum.variants[..])
            {
                let [first, second] =
                    [first, second].map(|label| quoted(&format!("{}?", label.text)));
                self.limit(&format!(
                    "{first} and {second} are taken to recognise different constructors"
                ));
            }
            let number =
                Field { member: Member::Numbered(0), theirs: String::new(), sort: Sort::Int };
            variants.push(Variant {
                name: names.fresh("Other"),
                theirs: None,
                fields: vec![number],
            });
        }
        let known = &mut self.pass.datatypes;
        let is_same = |each: &&Rc<Datatype>| each.family == sum.family && each.variants == variants;
        let datatype = known.all.iter().find(is_same).cloned().unwrap_or_else(|| {
            let fallback = if sum.family == Family::Record { "Record" } else { "Choice" };
            let mut name = sum.name.as_deref().unwrap_or(hint).to_upper_camel_case();
            if name.is_empty() || TAKEN.contains(&&*name) || name.starts_with("Drawn") {
                name.insert_str(0, fallback);
            }
            let new =
                Rc::new(Datatype { name: known.names.fresh(&name), family: sum.family, variants });
            known.all.push(new.clone());
            new
        });
        if sum.family == Family::Record && !sum.is_closed && !known.open.contains(&datatype) {
            known.open.push(datatype.clone());
        }
        Ok(datatype)
    }

    fn fields(
        &mut self,
        sum: &Sum,
        fields: &Fields,
        place: Place,
        depth: usize,
    ) -> Result<Vec<Field>> {
        let mut names = Names::default();
        let field = |(at, (label, ty)): (usize, &(Label, Ty))| {
            let member = match sum.family {
                Family::Record => Member::Named(fresh(&mut names, &label.text.to_snake_case())),
                _ => Member::Numbered(at),
            };
            let sort = self.sort_named(*ty, &label.text, place, depth + 1)?;
            Ok(Field { member, theirs: label.text.clone(), sort })
        };
        fields.iter().enumerate().map(field).collect()
    }

    /// A variant that only Rust has named is spelt as the prover's users would.
    fn spelt(&self, label: &Label) -> String {
        match self.prover() {
            Prover::Pvs | Prover::Smt if !label.is_theirs => label.text.to_snake_case(),
            _ => label.text.clone(),
        }
    }
}

fn fresh(names: &mut Names, text: &str) -> Name {
    names.fresh(if text.is_empty() { "unnamed" } else { text })
}
