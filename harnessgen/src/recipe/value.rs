//! Reads the draws of a run back into Rust expressions, in the order in which the harness took them.

use std::ops::Range;

use super::shape::{Borrow, DEPTH, Definition, Form, Gives, Part, Shape, lowest};
use super::{Argument, Catalog, Recipe};
use crate::Code;
use crate::code::code;

struct Reader<'a> {
    definitions: &'a [Definition],
    drawn: &'a [Option<&'a str>],
    next: usize,
    /// A generator that the user wrote has made something that cannot be written.
    is_opaque: bool,
}

impl Catalog {
    /// `drawn` has the text of each value that a run drew. Each argument comes with the draws that
    /// made it. If the run ended early, the last ones are missing.
    pub fn arguments(
        &self,
        recipe: &Recipe,
        drawn: &[Option<&str>],
    ) -> Vec<(Argument, Range<usize>)> {
        let mut reader =
            Reader { definitions: &self.definitions, drawn, next: 0, is_opaque: false };
        let argument = |part: &Part| {
            let start = reader.next;
            let value = reader.part(part, DEPTH, false)?;
            let value = (!std::mem::take(&mut reader.is_opaque)).then_some(value);
            Some((
                Argument { name: part.name.clone(), ty: part.ty.clone(), value },
                start..reader.next,
            ))
        };
        recipe.parameters.iter().map_while(argument).collect()
    }
}

impl Reader<'_> {
    fn text(&mut self) -> Option<&str> {
        let text = *self.drawn.get(self.next)?;
        self.next += 1;
        self.is_opaque |= text.is_none();
        Some(text.unwrap_or_default())
    }

    /// No size is larger than the number of draws, unless the items take none.
    fn count(&mut self) -> Option<usize> {
        self.text()?.parse::<u16>().ok().map(usize::from)
    }

    fn bytes(&mut self) -> Option<Vec<u8>> {
        (0..self.count()?).map(|_| self.text()?.parse().ok()).collect()
    }

    fn string(&mut self) -> Option<Code> {
        Some(code!("{:?}", String::from_utf8(self.bytes()?).ok()?))
    }

    fn items(&mut self, item: &Part, count: usize, depth: u32, is_untyped: bool) -> Option<Code> {
        let items = (0..count).map(|index| self.part(item, depth, is_untyped && index == 0));
        let items = items.collect::<Option<Vec<_>>>()?;
        let is_run =
            count > 4 && item.is_scalar() && items[1..].iter().all(|each| *each == items[0]);
        Some(if is_run {
            code!("[{}; {count}]", items[0])
        } else {
            code!("[{}]", Code::joined(items, ", "))
        })
    }

    fn length(&mut self, item: &Part, depth: u32) -> Option<usize> {
        if depth == 0 && item.recurses(self.definitions) { Some(0) } else { self.count() }
    }

    fn part(&mut self, part: &Part, depth: u32, is_untyped: bool) -> Option<Code> {
        let is_untyped = is_untyped || part.is_untyped;
        Some(match &part.shape {
            Shape::Scalar(_) => match self.text()? {
                number
                    if is_untyped
                        && number.starts_with(|c: char| c == '-' || c.is_ascii_digit()) =>
                {
                    code!("{number}_{}", part.ty)
                }
                text => Code::new(text),
            },
            Shape::Generator => Code::verbatim(self.text()?),
            Shape::Text(_) => match self.string()? {
                empty if empty == Code::new("\"\"") => Code::new("String::new()"),
                literal => code!("String::from({literal})"),
            },
            Shape::List(item, _) => match self.length(item, depth)? {
                0 if is_untyped => code!("Vec::<{}>::new()", item.ty),
                count => code!("vec!{}", self.items(item, count, depth, is_untyped)?),
            },
            Shape::Array(item, count) => self.items(item, *count, depth, is_untyped)?,
            Shape::Borrow(borrow) => self.borrow(borrow, depth, is_untyped)?,
            Shape::Forms(forms) => self.choice(forms, depth, is_untyped)?,
            &Shape::Defined(index) => self.defined(&self.definitions[index], depth, is_untyped)?,
        })
    }

    fn borrow(&mut self, borrow: &Borrow, depth: u32, is_untyped: bool) -> Option<Code> {
        let reference = if borrow.is_mutable { "&mut " } else { "&" };
        Some(match (&borrow.owner.shape, borrow.is_slice) {
            (Shape::Text(_), true) if !borrow.is_mutable => self.string()?,
            (Shape::List(item, _), true) if item.ty == Code::new("u8") && !borrow.is_mutable => {
                let (bytes, cast) = (self.bytes()?, if is_untyped { ".as_slice()" } else { "" });
                match is_untyped
                    || bytes.iter().all(|byte| byte.is_ascii_graphic() || *byte == b' ')
                {
                    true => code!("b\"{}\"{cast}", bytes.escape_ascii()),
                    false => code!("&{bytes:?}"),
                }
            }
            (Shape::List(item, _), true) if !is_untyped => {
                let count = self.length(item, depth)?;
                code!("{reference}{}", self.items(item, count, depth, false)?)
            }
            (_, true) => code!("{reference}{}[..]", self.part(&borrow.owner, depth, is_untyped)?),
            (_, false) => {
                code!(
                    "{reference}{}",
                    self.part(
                        &borrow.owner,
                        depth,
                        is_untyped || matches!(borrow.owner.shape, Shape::Borrow(_))
                    )?
                    .as_operand()
                )
            }
        })
    }

    fn choice(&mut self, forms: &[Form], depth: u32, is_untyped: bool) -> Option<Code> {
        let count = if depth == 0 { lowest(forms) } else { forms.len() };
        let form = forms.get(if count == 1 { 0 } else { self.count()? })?;
        let parts = self.parts(form, depth, is_untyped)?;
        if let Some(collection) = &form.from_array
            && let [list] = &parts[..]
            && let Some(array) = list.to_string().strip_prefix("vec!")
        {
            return Some(if array == "[]" {
                code!("{collection}::new()")
            } else {
                code!("{collection}::from({array})")
            });
        }
        let code = form.code.fill(&parts);
        Some(match form.gives {
            Gives::Value => code,
            Gives::Option | Gives::Result => code!("{code}.unwrap()"),
            Gives::Error => code!("{code}.err().unwrap()"),
        })
    }

    fn parts(&mut self, form: &Form, depth: u32, is_untyped: bool) -> Option<Vec<Code>> {
        form.parts.iter().map(|part| self.part(part, depth, is_untyped)).collect()
    }

    fn defined(&mut self, definition: &Definition, depth: u32, is_untyped: bool) -> Option<Code> {
        let depth = if definition.is_recursive { depth.saturating_sub(1) } else { DEPTH };
        let is_generic = definition.ty.short().contains('<');
        let first = self.choice(&definition.forms, depth, is_untyped && is_generic)?;
        let (count, name) =
            (if definition.calls.is_empty() { 0 } else { self.count()? }, &definition.noun);
        if count == 0 {
            return Some(first);
        }
        let mut statements = vec![code!("let mut {name} = {first};")];
        for _ in 0..count {
            let call = definition.calls.get(if definition.calls.len() == 1 {
                0
            } else {
                self.count()?
            })?;
            let mut values = self.parts(call, DEPTH, false)?;
            values.push(Code::new(name));
            statements.push(call.code.fill(&values));
        }
        Some(code!("{{ {} {name} }}", Code::joined(statements, " ")))
    }
}
