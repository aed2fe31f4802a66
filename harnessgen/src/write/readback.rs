//! Follows a harness that `gen` wrote through its inputs, in the order of `draws.rs`, and lists
//! the draws from which the obligation's own harness makes the same values.

use super::property::{Origin, Property, definitions};
use super::{COPY_OF, MARK};
use crate::recipe::shape::{DEPTH, Definition, Form, Part, Shape, lowest};
use crate::{Catalog, Sizes};

/// What another tool gave to the harness. `None` means that it had no such value.
pub trait Supply {
    type Value;

    /// The ends of a range are digits, or the `MIN` or `MAX` of the type.
    fn scalar(&mut self, ty: &str, range: Option<&[String; 2]>) -> Option<Self::Value>;
    fn choice(&mut self, count: usize) -> Option<usize>;
    /// A number of items or calls.
    fn count(&mut self, least: usize, most: usize) -> Option<usize>;
    fn text(&mut self, least: usize, most: usize) -> Option<String>;
    /// All that one call of a `kani::Arbitrary` drew.
    fn generated(&mut self) -> Option<Vec<Self::Value>>;
}

/// One draw of the obligation's own harness.
pub enum OwnDraw<V> {
    Supplied(V),
    Usize(usize),
    Bool(bool),
    Byte(u8),
}

/// The function of each harness in a file that `gen` wrote, and the name of its obligation.
pub fn originals(text: &str) -> Vec<(String, String)> {
    let original = |harness: &str| {
        let (obligation, rest) = harness.split_once("`.")?;
        let signature = rest.lines().find_map(|line| line.trim_start().strip_prefix("fn "))?;
        Some((signature.split('(').next()?.to_owned(), obligation.to_owned()))
    };
    let head = format!("/// {COPY_OF}");
    text.split(&head).skip(1).filter(|_| text.starts_with(MARK)).filter_map(original).collect()
}

impl Property {
    /// `catalog`, `origin` and `sizes` are those that the harness was written with.
    pub fn read_back<S: Supply>(
        &self,
        catalog: &Catalog,
        origin: Origin,
        sizes: Sizes,
        supply: &mut S,
    ) -> Option<Vec<OwnDraw<S::Value>>> {
        let (own, offered) = (&catalog.definitions[..], &definitions(catalog)[..]);
        let mut reader = Reader { own, offered, origin, sizes, supply, draws: Vec::new() };
        reader.parts(&self.parts, None)?;
        Some(reader.draws)
    }
}

struct Reader<'a, S: Supply> {
    own: &'a [Definition],
    /// The same, with only the forms and calls that other tools get.
    offered: &'a [Definition],
    origin: Origin<'a>,
    sizes: Sizes,
    supply: &'a mut S,
    draws: Vec<OwnDraw<S::Value>>,
}

impl<S: Supply> Reader<'_, S> {
    /// There is a `depth` only within a recursive type.
    fn parts(&mut self, parts: &[Part], depth: Option<u32>) -> Option<()> {
        parts.iter().try_for_each(|part| self.part(part, depth))
    }

    fn part(&mut self, part: &Part, depth: Option<u32>) -> Option<()> {
        match &part.shape {
            Shape::Scalar(range) => {
                let value = self.supply.scalar(&part.ty.short(), range.as_ref())?;
                self.draws.push(OwnDraw::Supplied(value));
            }
            Shape::Generator => {
                self.draws.extend(self.supply.generated()?.into_iter().map(OwnDraw::Supplied));
            }
            Shape::Text(length) => {
                let (least, most) = length.ends(self.sizes);
                let text = self.supply.text(least as usize, most as usize)?;
                self.draws.push(OwnDraw::Usize(text.len()));
                self.draws.extend(text.bytes().map(OwnDraw::Byte));
            }
            Shape::List(item, _) if depth == Some(0) && item.recurses(self.offered) => {}
            Shape::List(item, length) => {
                let (least, most) = length.ends(self.sizes);
                let count = self.supply.count(least as usize, most as usize)?;
                self.draws.push(OwnDraw::Usize(count));
                (0..count).try_for_each(|_| self.part(item, depth))?;
            }
            Shape::Array(item, count) => (0..*count).try_for_each(|_| self.part(item, depth))?,
            Shape::Borrow(borrow) => self.part(&borrow.owner, depth)?,
            Shape::Forms(forms) => self.choice(forms, forms, depth)?,
            &Shape::Defined(index) => self.defined(index, depth)?,
        }
        Some(())
    }

    fn choice(&mut self, offered: &[Form], own: &[Form], depth: Option<u32>) -> Option<()> {
        let count = |forms: &[Form]| if depth == Some(0) { lowest(forms) } else { forms.len() };
        let index = if count(offered) == 1 { 0 } else { self.supply.choice(count(offered))? };
        let form = offered.get(index)?;
        let types = |form: &Form| Vec::from_iter(form.parts.iter().map(|part| part.ty.clone()));
        let index =
            own.iter().position(|each| each.code == form.code && types(each) == types(form))?;
        self.draws.extend((count(own) > 1).then_some(match self.origin {
            Origin::Generated(_) => OwnDraw::Usize(index),
            // The only choice there is that of an `Option`.
            Origin::Written(..) => OwnDraw::Bool(index == 1),
        }));
        self.parts(&form.parts, depth)
    }

    fn defined(&mut self, index: usize, depth: Option<u32>) -> Option<()> {
        let (offered, own) = (&self.offered[index], &self.own[index]);
        let depth = own.is_recursive.then(|| depth.unwrap_or(DEPTH).saturating_sub(1));
        self.choice(&offered.forms, &own.forms, depth)?;
        let count = match offered.calls.is_empty() {
            true => 0,
            false => self.supply.count(0, self.sizes.calls as usize)?,
        };
        self.draws.extend((!own.calls.is_empty()).then_some(OwnDraw::Usize(count)));
        (0..count).try_for_each(|_| self.choice(&offered.calls, &own.calls, None))
    }
}
