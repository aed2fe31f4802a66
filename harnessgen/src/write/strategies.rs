//! Shapes as proptest's strategies, which are built up rather than drawn one after another.

use heck::ToUpperCamelCase;

use super::dialects::range;
use super::draws::borrowed;
use crate::code::code;
use crate::recipe::shape::{DEPTH, Definition, Form, Part, Shape, lowest, reachable};
use crate::{Code, Sizes};

/// Longer tuples are no strategies.
const WIDEST_TUPLE: usize = 10;

pub const OPAQUE: &str =
    "/// Proptest prints each input, so one without `Debug` is wrapped in this.
struct Opaque<T>(T);

impl<T> std::fmt::Debug for Opaque<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(std::any::type_name::<T>())
    }
}";

pub struct Strategies<'a> {
    pub definitions: &'a [Definition],
    pub name: &'a dyn Fn(usize) -> String,
    pub sizes: Sizes,
}

/// A strategy, and how its value becomes that of a part.
pub struct Input {
    pub strategy: Code,
    pub ty: Code,
    pub pattern: Code,
    pub value: Code,
}

pub fn variable(part: &Part) -> String {
    match part.name.trim_start_matches("r#") {
        "self" => "this".to_owned(),
        number if number.starts_with(char::is_numeric) => format!("field_{number}"),
        name => crate::identifier(name),
    }
}

fn tuple(mut parts: Vec<Code>) -> Code {
    if parts.len() > WIDEST_TUPLE {
        let rest = tuple(parts.split_off(WIDEST_TUPLE - 1));
        parts.push(rest);
    }
    if parts.len() == 1 {
        parts.remove(0)
    } else {
        code!("({})", Code::joined(parts.iter().map(Code::unparenthesised), ", "))
    }
}

fn one_of(mut strategies: Vec<Code>) -> Code {
    if strategies.len() == 1 {
        strategies.remove(0)
    } else {
        code!("prop_oneof![{}]", Code::joined(strategies, ", "))
    }
}

fn wrapped(value: Code, is_opaque: bool) -> Code {
    if is_opaque { code!("Opaque({value})") } else { value }
}

impl Strategies<'_> {
    fn is_opaque<'p>(&self, parts: impl IntoIterator<Item = &'p Part>) -> bool {
        let parts: Vec<Part> = parts.into_iter().cloned().collect();
        let (parts, needed) = reachable(&parts, self.definitions);
        let is_unprintable =
            |part: &&Part| ["impl Fn", "dyn "].iter().any(|word| part.ty.full().contains(word));
        parts.iter().any(is_unprintable)
            || needed.iter().any(|&index| !self.definitions[index].is_debug)
    }

    pub fn input(&self, part: &Part, variable: &str, has_depth: bool) -> Input {
        if let Shape::Borrow(borrow) = &part.shape {
            let owner = self.input(&borrow.owner, variable, has_depth);
            let is_changed =
                borrow.is_mutable && !borrow.is_kept && owner.value == Code::new(variable);
            let pattern = if is_changed {
                wrapped(code!("mut {variable}"), self.is_opaque([&borrow.owner]))
            } else {
                owner.pattern
            };
            return Input { value: borrowed(borrow, &owner.value), pattern, ..owner };
        }
        let (is_opaque, ty) = (self.is_opaque([part]), part.ty.outliving());
        Input {
            strategy: self.strategy(part, is_opaque, has_depth),
            ty: if is_opaque { code!("Opaque<{ty}>") } else { ty },
            pattern: wrapped(Code::new(variable), is_opaque),
            value: Code::new(variable),
        }
    }

    fn strategy(&self, part: &Part, is_opaque: bool, has_depth: bool) -> Code {
        let converted = |strategy: Code, item: &Input, each: &str, end: &str| match item.pattern
            == item.value
        {
            true => strategy,
            false => {
                let items = code!("items{each}.map(|{}| {}){end}", item.pattern, item.value);
                code!("{strategy}.prop_map(|items| {})", wrapped(items, is_opaque))
            }
        };
        match &part.shape {
            Shape::Scalar(Some(ends)) => code!("({})", range(&part.ty, ends)),
            // `any` leaves out infinities and NaN.
            Shape::Scalar(None) if part.ty.full().starts_with('f') => {
                code!("prop::num::{}::ANY", part.ty)
            }
            Shape::Scalar(None) | Shape::Generator | Shape::Borrow(_) => {
                code!("any::<{}>()", part.ty)
            }
            Shape::Text(length) => {
                let (least, most) = length.ends(self.sizes);
                code!("\"(?s).{{{least},{most}}}\"")
            }
            Shape::List(item, length) => {
                let ((least, most), input) =
                    (length.ends(self.sizes), self.input(item, "item", has_depth));
                let list = code!(
                    "prop::collection::vec({}, {least}..={most})",
                    input.strategy.unparenthesised()
                );
                let list = converted(list, &input, ".into_iter()", ".collect::<Vec<_>>()");
                match has_depth && item.recurses(self.definitions) {
                    true => self.by_depth(
                        &code!("LazyJust::new(|| {})", wrapped(Code::new("Vec::new()"), is_opaque)),
                        &list,
                    ),
                    false => list,
                }
            }
            Shape::Array(item, length) => {
                let input = self.input(item, "item", has_depth);
                converted(
                    code!("prop::array::uniform::<_, {length}>({})", input.strategy),
                    &input,
                    "",
                    "",
                )
            }
            Shape::Forms(forms) => self.choice(forms, is_opaque, has_depth),
            &Shape::Defined(index) => {
                let depth = if has_depth { "depth".to_owned() } else { DEPTH.to_string() };
                code!(
                    "{}({})",
                    (self.name)(index),
                    if self.definitions[index].is_recursive { &depth } else { "" }
                )
            }
        }
    }

    fn by_depth(&self, last: &Code, other: &Code) -> Code {
        code!("if depth == 0 {{ {last}.boxed() }} else {{ {other}.boxed() }}")
    }

    fn inputs(&self, form: &Form, has_depth: bool) -> Vec<Input> {
        form.parts.iter().map(|part| self.input(part, &variable(part), has_depth)).collect()
    }

    fn choice(&self, forms: &[Form], is_opaque: bool, has_depth: bool) -> Code {
        let strategy = |form: &Form| {
            let inputs = self.inputs(form, has_depth);
            let all =
                |pick: fn(&Input) -> &Code| inputs.iter().map(pick).cloned().collect::<Vec<_>>();
            let values = all(|input| &input.value);
            let code = values
                .iter()
                .fold(form.code.fill(&values), |code, value| code.with_shorthand(value));
            let (source, pattern) = match inputs.is_empty() {
                true => (Code::new("Just(())"), Code::new("()")),
                false => (tuple(all(|input| &input.strategy)), tuple(all(|input| &input.pattern))),
            };
            match form.gives.option(&code) {
                None if inputs.is_empty() => {
                    code!("LazyJust::new(|| {})", wrapped(code, is_opaque))
                }
                None => code!("{source}.prop_map(|{pattern}| {})", wrapped(code, is_opaque)),
                Some(option) => {
                    let wrap = if is_opaque { ".map(Opaque)" } else { "" };
                    code!(
                        "{source}.prop_filter_map(\"it makes no value\", |{pattern}| {option}{wrap})"
                    )
                }
            }
        };
        let all: Vec<Code> = forms.iter().map(strategy).collect();
        match lowest(forms) {
            least if has_depth && least < forms.len() => {
                self.by_depth(&one_of(all[..least].to_vec()), &one_of(all))
            }
            _ => one_of(all),
        }
    }

    /// The function that gives a definition's strategy.
    pub fn function(&self, index: usize) -> Code {
        let Definition { ty, noun, forms, calls, is_recursive, is_debug, .. } =
            &self.definitions[index];
        let is_opaque = !is_debug || self.is_opaque(self.definitions[index].parts());
        let (name, first) = ((self.name)(index), self.choice(forms, is_opaque, *is_recursive));
        let ty = if is_opaque { code!("Opaque<{}>", ty.outliving()) } else { ty.outliving() };
        if *is_recursive {
            return code!(
                "fn {name}(depth: u32) -> BoxedStrategy<{ty}> {{ let depth = depth.saturating_sub(1); {first}.boxed() }}"
            );
        } else if calls.is_empty() {
            return code!("fn {name}() -> impl Strategy<Value = {ty}> {{ {first} }}");
        }
        let (mut variants, mut strategies, mut arms) = (Vec::new(), Vec::new(), Vec::new());
        let mut taken = std::collections::BTreeSet::new();
        for call in calls {
            let inputs = self.inputs(call, false);
            let all =
                |pick: fn(&Input) -> &Code| inputs.iter().map(pick).cloned().collect::<Vec<_>>();
            let variant =
                crate::excerpt::text::fresh(&call.label.to_upper_camel_case(), &mut taken)
                    .replace('_', "");
            let fields = |list: Vec<Code>| {
                if list.is_empty() { Code::default() } else { code!("({})", tuple(list)) }
            };
            variants.push(code!("{variant}{},", fields(all(|input| &input.ty))));
            strategies.push(match inputs.is_empty() {
                true => code!("LazyJust::new(|| Call::{variant})"),
                false => code!("{}.prop_map(Call::{variant})", tuple(all(|input| &input.strategy))),
            });
            let statement =
                call.code.fill(&[all(|input| &input.value), vec![Code::new(noun)]].concat());
            arms.push(code!(
                "Call::{variant}{} => {{ {statement} }}",
                fields(all(|input| &input.pattern))
            ));
        }
        let (variants, arms) = (Code::joined(variants, " "), Code::joined(arms, " "));
        let (before, after) =
            (wrapped(code!("mut {noun}"), is_opaque), wrapped(Code::new(noun), is_opaque));
        code!(
            "fn {name}() -> impl Strategy<Value = {ty}> {{ #[derive(Debug)] enum Call {{ {variants} }}\n\n\
             let first = {first}; let calls = prop::collection::vec({}, 0..={});\
             (first, calls).prop_map(|({before}, calls)| {{ for call in calls {{ match call {{ {arms} }} }} {after} }}) }}",
            one_of(strategies),
            self.sizes.calls,
        )
    }
}
