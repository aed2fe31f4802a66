//! Code that makes a value of a shape by one draw after another. `recipe/value.rs` reads the draws
//! of [`Own`] back, so the two must agree on their order.

use crate::Code;
use crate::code::code;
use crate::recipe::shape::{Borrow, DEPTH, Definition, Form, Length, Part, Shape, lowest};

/// How one tool is asked for values.
pub trait Dialect {
    fn scalar(&self, ty: &Code, range: Option<&[String; 2]>) -> Code;
    /// A `usize` below `count`.
    fn choice(&self, count: &Code) -> Code;
    fn call_count(&self) -> Code;
    fn text(&self, length: Length) -> Code;
    fn list(&self, item: &Part, draw: &Code, length: Length) -> Code;
    /// A list of which only a slice is passed, if that is made otherwise.
    fn slice(&self, _item: &Part, _length: Length) -> Option<Code> {
        None
    }
    fn array(&self, item: &Code, length: usize) -> Code {
        code!("std::array::from_fn::<_, {length}, _>(|_| {item})")
    }
    /// What is in an `Option`. The input is dropped if there is nothing.
    fn valid(&self, option: &Code) -> Code;
    /// The input is dropped if the value breaks the invariant of this definition.
    fn safe(&self, value: &Code, _definition: usize) -> Code {
        self.valid(&code!("Some({value}).filter(kani::Invariant::is_safe)"))
    }
    /// A value from the type's `kani::Arbitrary`.
    fn generated(&self, ty: &Code) -> Code {
        code!("kani::any::<{ty}>()")
    }
    /// A call of a generator function.
    fn call(&self, name: &str, depth: Option<Code>) -> Code {
        code!("{name}({})", depth.unwrap_or_default())
    }
    /// A generator function, from its statements and result.
    fn function(
        &self,
        name: &str,
        depth: &str,
        ty: &Code,
        statements: &Code,
        result: &Code,
    ) -> Code {
        code!("fn {name}({depth}) -> {ty} {{ {statements} {result} }}")
    }
}

/// This tool's own runtime, where the limits on sizes belong to the run.
pub struct Own;

impl Dialect for Own {
    fn scalar(&self, ty: &Code, range: Option<&[String; 2]>) -> Code {
        range.map_or_else(
            || code!("kani::draw::scalar::<{ty}>()"),
            |[low, high]| code!("kani::draw::within::<{ty}>({low}, {high})"),
        )
    }

    fn choice(&self, count: &Code) -> Code {
        code!("kani::draw::choice({count})")
    }

    fn call_count(&self) -> Code {
        Code::new("kani::draw::calls()")
    }

    fn text(&self, length: Length) -> Code {
        code!("kani::draw::text({})", own_length(length))
    }

    fn list(&self, item: &Part, draw: &Code, length: Length) -> Code {
        numbers(item, length, false)
            .unwrap_or_else(|| code!("kani::draw::list({}, || {draw})", own_length(length)))
    }

    fn slice(&self, item: &Part, length: Length) -> Option<Code> {
        numbers(item, length, true)
    }

    fn array(&self, item: &Code, length: usize) -> Code {
        code!("kani::draw::array::<_, {length}>(|| {item})")
    }

    fn valid(&self, option: &Code) -> Code {
        code!("kani::draw::valid({option})")
    }

    fn safe(&self, value: &Code, definition: usize) -> Code {
        code!("kani::draw::safe({value}, {definition})")
    }
}

fn numbers(item: &Part, length: Length, is_for_slice: bool) -> Option<Code> {
    matches!(item.shape, Shape::Scalar(None)).then(|| {
        code!("kani::draw::numbers::<{}>({}, {is_for_slice})", item.ty, own_length(length))
    })
}

fn own_length(length: Length) -> Code {
    match length {
        Length::Scalars => Code::new("kani::draw::scalars()"),
        Length::Items => Code::new("kani::draw::items()"),
        Length::Between(least, most) => code!("kani::draw::between({least}, {most})"),
    }
}

pub struct Draws<'a> {
    pub dialect: &'a dyn Dialect,
    pub definitions: &'a [Definition],
    /// The name of each definition's generator function.
    pub name: &'a dyn Fn(usize) -> String,
}

pub fn borrowed(borrow: &Borrow, owner: &Code) -> Code {
    let mutability = if borrow.is_mutable { "mut " } else { "" };
    match (borrow.is_kept, borrow.is_slice) {
        (true, true) => code!("&{mutability}*{owner}.leak()"),
        (true, false) => code!("&{mutability}*Box::leak(Box::new({owner}))"),
        (false, true) => code!("&{mutability}{owner}[..]"),
        (false, false) => code!("&{mutability}{}", owner.as_operand()),
    }
}

impl Draws<'_> {
    /// A `let` for each parameter, by the name that `variable` gives it.
    pub fn parameters(&self, parts: &[Part], variable: impl Fn(usize, &Part) -> String) -> Code {
        let binding = |(index, part): (usize, &Part)| {
            let name = variable(index, part);
            match &part.shape {
                Shape::Borrow(borrow) if !borrow.is_kept => {
                    let (owner, mutability) =
                        (&borrow.owner, if borrow.is_mutable { "mut " } else { "" });
                    let reference = borrowed(borrow, &Code::new(&name));
                    code!(
                        "let {mutability}{name}: {} = {}; let {name} = {reference};",
                        owner.ty,
                        self.owner(borrow, false)
                    )
                }
                _ if part.ty.full().contains("impl Fn") => {
                    code!("let {name} = {};", self.part(part, false))
                }
                _ => code!("let {name}: {} = {};", part.ty, self.part(part, false)),
            }
        };
        Code::joined(parts.iter().enumerate().map(binding), " ")
    }

    fn owner(&self, borrow: &Borrow, has_depth: bool) -> Code {
        match &borrow.owner.shape {
            Shape::List(item, length) if borrow.is_slice => self.dialect.slice(item, *length),
            _ => None,
        }
        .unwrap_or_else(|| self.part(&borrow.owner, has_depth))
    }

    /// `has_depth`: the code is in a function with a variable `depth`.
    fn part(&self, part: &Part, has_depth: bool) -> Code {
        match &part.shape {
            Shape::Scalar(range) => self.dialect.scalar(&part.ty, range.as_ref()),
            Shape::Generator => self.dialect.generated(&part.ty),
            Shape::Text(length) => self.dialect.text(*length),
            Shape::List(item, length) => {
                let list = self.dialect.list(item, &self.part(item, has_depth), *length);
                match has_depth && item.recurses(self.definitions) {
                    true => code!("if depth == 0 {{ Vec::new() }} else {{ {list} }}"),
                    false => list,
                }
            }
            Shape::Array(item, length) => self.dialect.array(&self.part(item, has_depth), *length),
            Shape::Borrow(borrow) => borrowed(borrow, &self.owner(borrow, has_depth)),
            Shape::Forms(forms) => self.choice(forms, has_depth),
            &Shape::Defined(index) => {
                let depth = if has_depth { Code::new("depth") } else { code!("{DEPTH}") };
                self.dialect.call(
                    &(self.name)(index),
                    self.definitions[index].is_recursive.then_some(depth),
                )
            }
        }
    }

    fn parts(&self, form: &Form, has_depth: bool) -> Vec<Code> {
        form.parts.iter().map(|part| self.part(part, has_depth)).collect()
    }

    fn choice(&self, forms: &[Form], has_depth: bool) -> Code {
        let arm = |form: &Form| {
            let code = form.code.fill(&self.parts(form, has_depth));
            form.gives.option(&code).map_or(code, |option| self.dialect.valid(&option))
        };
        let (count, least) = (forms.len(), if has_depth { lowest(forms) } else { forms.len() });
        let choose = |count: usize| {
            if count == 1 { Code::new("0") } else { self.dialect.choice(&code!("{count}")) }
        };
        let index = if least == count {
            choose(count)
        } else {
            code!("if depth == 0 {{ {} }} else {{ {} }}", choose(least), choose(count))
        };
        select(&index, forms.iter().map(arm).collect())
    }

    /// The generator function of a definition.
    pub fn function(&self, index: usize) -> Code {
        let Definition { ty, noun, forms, calls, has_invariant, is_recursive, .. } =
            &self.definitions[index];
        let (mut statements, mut result) = (Vec::new(), self.choice(forms, *is_recursive));
        if *is_recursive {
            statements.push(Code::new("let depth = depth.saturating_sub(1);"));
        }
        if !calls.is_empty() {
            let call = |call: &Form| {
                code!(
                    "{{ {} }}",
                    call.code.fill(&[self.parts(call, false), vec![Code::new(noun)]].concat())
                )
            };
            let call = select(
                &self.dialect.choice(&code!("{}", calls.len())),
                calls.iter().map(call).collect(),
            );
            let body = if calls.len() == 1 { call } else { code!("{{ {call} }}") };
            statements.push(code!(
                "let mut {noun} = {result}; for _ in 0..{} {body}",
                self.dialect.call_count()
            ));
            result = Code::new(noun);
        }
        if *has_invariant {
            result = self.dialect.safe(&result, index);
        }
        let depth = if *is_recursive { "depth: u32" } else { "" };
        self.dialect.function(
            &(self.name)(index),
            depth,
            &ty.outliving(),
            &Code::joined(statements, " "),
            &result,
        )
    }
}

/// `index` is not evaluated if there is only one arm.
fn select(index: &Code, mut arms: Vec<Code>) -> Code {
    let last = arms.pop().unwrap_or_default();
    if arms.is_empty() {
        return last;
    }
    let arms = arms.iter().enumerate().map(|(number, arm)| code!("{number} => {arm},"));
    code!("match {index} {{ {} _ => {last}, }}", Code::joined(arms, " "))
}
