//! What each draw of a run is a part of, and how Rust names that part.

use super::shape::{DEPTH, Definition, Form, Gives, Part, Shape, lowest};
use super::{Catalog, Recipe};
use crate::Code;
use crate::code::code;

/// A value. Its draws are those of its parts in order, after its own if it has one.
#[derive(Clone, Debug)]
pub struct Anatomy {
    /// For people, such as `limits.max` or `items[0]`.
    pub label: String,
    /// `None` if Rust cannot get at it, as for an argument of a constructor.
    pub rust: Option<Expression>,
    pub build: Build,
}

#[derive(Clone, Debug)]
pub enum Build {
    /// One draw.
    Scalar,
    Parts(Vec<Anatomy>),
    /// Items whose draws come from one place in the code, and first their number unless it is fixed.
    Items {
        length: Option<Box<Anatomy>>,
        items: Vec<Anatomy>,
    },
    /// One draw chooses among these patterns, of which the empty ones are not known.
    Variant {
        patterns: Vec<Code>,
        /// The chosen pattern, with the variables that the parts' expressions use.
        binding: Code,
        parts: Vec<Anatomy>,
    },
    /// A generator made it, as the value with this index among those that the run drew.
    Generated(usize),
}

/// A place or a method call, which a `.` may follow.
#[derive(Clone, Debug)]
pub struct Expression {
    pub text: String,
    /// How many references or boxes lie between it and the value.
    pub indirections: usize,
}

impl Expression {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), indirections: 0 }
    }

    pub fn value(&self) -> String {
        "*".repeat(self.indirections) + &self.text
    }
}

impl Anatomy {
    /// A variable of the source, or something with a name that Rust would not take for one.
    pub fn variable(name: &str) -> Self {
        let is_variable = name == "self" || syn::parse_str::<syn::Ident>(name).is_ok();
        Self {
            label: name.to_owned(),
            rust: is_variable.then(|| Expression::new(name)),
            build: Build::Scalar,
        }
    }

    /// The part that a suffix such as `.len()` or `[0]` gives.
    pub fn part(&self, suffix: &str) -> Self {
        let rust =
            self.rust.as_ref().map(|whole| Expression::new(format!("{}{suffix}", whole.text)));
        Self { label: format!("{}{suffix}", self.label), rust, build: Build::Scalar }
    }

    pub fn hidden_part(&self, suffix: &str) -> Self {
        Self { rust: None, ..self.part(suffix) }
    }

    pub fn indirect(&self) -> Self {
        let rust = self
            .rust
            .clone()
            .map(|whole| Expression { indirections: whole.indirections + 1, ..whole });
        Self { rust, ..self.clone() }
    }

    /// A field of a variant, which a pattern binds by reference.
    pub fn bound_part(&self, field: &str, is_alone: bool) -> Self {
        let label = if is_alone && field == "value" {
            format!("{}.unwrap()", self.label)
        } else {
            format!("{}.{field}", self.label)
        };
        let words = self
            .label
            .split(|c: char| !c.is_alphanumeric())
            .chain([field])
            .filter(|word| !word.is_empty() && *word != "unwrap");
        let variable = Vec::from_iter(words).join("_");
        Self {
            label,
            rust: self.rust.as_ref().map(|_| Expression::new(variable)),
            build: Build::Scalar,
        }
        .indirect()
    }

    pub fn with(&self, build: Build) -> Self {
        Self { build, ..self.clone() }
    }
}

impl Catalog {
    /// The parameters, and how many of the drawn values they took. `drawn` is as for
    /// [`Catalog::arguments`].
    pub fn anatomy(
        &self,
        recipe: &Recipe,
        drawn: &[Option<&str>],
    ) -> Option<(Vec<Anatomy>, usize)> {
        let mut reader = Reader { definitions: &self.definitions, drawn, next: 0 };
        let parameters = recipe
            .parameters
            .iter()
            .map(|part| reader.part(part, &Anatomy::variable(&part.name), DEPTH));
        Some((parameters.collect::<Option<_>>()?, reader.next))
    }
}

/// Whether a form can be read backwards, as a pattern.
fn is_literal(form: &Form) -> bool {
    let holes: Vec<Code> = (0..=form.parts.len()).map(|_| Code::new("hole")).collect();
    let is_type = |path: &syn::Path| {
        path.segments
            .last()
            .is_some_and(|last| last.ident.to_string().starts_with(char::is_uppercase))
    };
    form.gives == Gives::Value
        && match syn::parse_str(&form.code.fill(&holes).short()) {
            Ok(syn::Expr::Tuple(_) | syn::Expr::Struct(_)) => true,
            Ok(syn::Expr::Path(path)) => is_type(&path.path),
            Ok(syn::Expr::Call(call)) => {
                matches!(&*call.func, syn::Expr::Path(path) if is_type(&path.path))
            }
            _ => false,
        }
}

/// The part of the only form of a value.
fn only_part(whole: &Anatomy, form: &Form, part: &Part) -> Anatomy {
    let filled = form.code.fill(&vec![Code::new("_"); form.parts.len() + 1]).short();
    let by_position = || {
        format!(
            ".{}",
            form.parts.iter().position(|each| std::ptr::eq(each, part)).unwrap_or_default()
        )
    };
    match filled.as_str() {
        "_" => whole.clone(),
        "Box::new(_)" | "Rc::new(_)" | "Arc::new(_)" => whole.indirect(),
        "NonZero::new(_)" | "Cell::new(_)" => whole.part(".get()"),
        "_.._" | "_.." | ".._" | "..=_" => whole.part(&format!(".{}", part.name)),
        "_..=_" => whole.part(&format!(".{}()", part.name)).indirect(),
        "VecDeque::from(_)" | "Vec::into_boxed_slice(_)" | "Box::<str>::from(_)" => whole.clone(),
        _ if !is_literal(form) => whole.hidden_part(&format!(".{}", part.name)),
        _ if filled.ends_with('}') => whole.part(&format!(".{}", crate::identifier(&part.name))),
        _ => whole.part(&by_position()),
    }
}

/// It takes the draws in the order that `value.rs` does.
struct Reader<'a> {
    definitions: &'a [Definition],
    drawn: &'a [Option<&'a str>],
    next: usize,
}

impl Reader<'_> {
    fn take(&mut self) -> Option<usize> {
        self.next += 1;
        (self.next <= self.drawn.len()).then_some(self.next - 1)
    }

    fn count(&mut self) -> Option<usize> {
        self.drawn[self.take()?]?.parse::<u16>().ok().map(usize::from)
    }

    fn part(&mut self, part: &Part, at: &Anatomy, depth: u32) -> Option<Anatomy> {
        let length = || Some(at.part(".len()").into());
        let items = |this: &mut Self, item: &Part, count: usize| {
            (0..count)
                .map(|index| this.part(item, &at.part(&format!("[{index}]")), depth))
                .collect::<Option<_>>()
        };
        Some(at.with(match &part.shape {
            Shape::Scalar(_) => self.take().map(|_| Build::Scalar)?,
            Shape::Generator => Build::Generated(self.take()?),
            Shape::Text(_) => {
                let bytes = (0..self.count()?)
                    .map(|index| self.take().map(|_| at.part(&format!(".as_bytes()[{index}]"))));
                Build::Items { length: length(), items: bytes.collect::<Option<_>>()? }
            }
            Shape::List(item, _) if depth == 0 && item.recurses(self.definitions) => {
                Build::Parts(Vec::new())
            }
            Shape::List(item, _) => {
                let count = self.count()?;
                Build::Items { length: length(), items: items(self, item, count)? }
            }
            Shape::Array(item, count) => {
                Build::Items { length: None, items: items(self, item, *count)? }
            }
            Shape::Borrow(borrow) => return self.part(&borrow.owner, &at.indirect(), depth),
            Shape::Forms(forms) => return self.choice(forms, at, depth),
            &Shape::Defined(index) => return self.defined(&self.definitions[index], at, depth),
        }))
    }

    fn choice(&mut self, forms: &[Form], at: &Anatomy, depth: u32) -> Option<Anatomy> {
        let count = if depth == 0 { lowest(forms) } else { forms.len() };
        if count > 1 {
            let is_pattern = forms.iter().all(is_literal);
            return self.variant(
                &forms[..count],
                &Anatomy { rust: at.rust.clone().filter(|_| is_pattern), ..at.clone() },
                depth,
            );
        }
        let form = forms.first()?;
        let at = Anatomy { rust: at.rust.clone().filter(|_| forms.len() == 1), ..at.clone() };
        let parts =
            form.parts.iter().map(|part| self.part(part, &only_part(&at, form, part), depth));
        Some(at.with(Build::Parts(parts.collect::<Option<_>>()?)))
    }

    fn variant(&mut self, forms: &[Form], at: &Anatomy, depth: u32) -> Option<Anatomy> {
        let form = forms.get(self.count()?)?;
        let places: Vec<_> = form
            .parts
            .iter()
            .map(|part| at.bound_part(&part.name, form.parts.len() == 1))
            .collect();
        let parts =
            form.parts.iter().zip(&places).map(|(part, place)| self.part(part, place, depth));
        let variables = places
            .iter()
            .map(|place| Code::new(place.rust.as_ref().map_or("_", |variable| &variable.text)));
        let pattern = |form: &Form| match form.label.as_str() {
            "" => form.code.fill(&vec![Code::new("_"); form.parts.len() + 1]),
            method => code!("{method}(..)"),
        };
        let binding = form.code.fill(&Vec::from_iter(variables.chain([Code::new("_")])));
        Some(at.with(Build::Variant {
            patterns: forms.iter().map(pattern).collect(),
            binding,
            parts: parts.collect::<Option<_>>()?,
        }))
    }

    fn defined(&mut self, definition: &Definition, at: &Anatomy, depth: u32) -> Option<Anatomy> {
        let depth = if definition.is_recursive { depth.saturating_sub(1) } else { DEPTH };
        let made =
            Anatomy { rust: at.rust.clone().filter(|_| definition.calls.is_empty()), ..at.clone() };
        let first = self.choice(&definition.forms, &made, depth)?;
        if definition.calls.is_empty() {
            return Some(first);
        }
        let (calls, count) = (at.hidden_part(".calls"), self.count()?);
        let call = |index: usize| {
            let at = calls.part(&format!("[{index}]"));
            match &definition.calls[..] {
                only @ [_] => self.choice(only, &at, DEPTH),
                several => self.variant(several, &at, DEPTH),
            }
        };
        let (length, items) =
            (Some(calls.part(".len()").into()), (0..count).map(call).collect::<Option<_>>()?);
        Some(at.with(Build::Parts(vec![first, calls.with(Build::Items { length, items })])))
    }
}
