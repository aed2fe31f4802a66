//! A goal in the one language: typed inputs, named assumptions and a claim.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::Prover;
use super::code::{self, are_alike};
use crate::{Builtin, Constructor, Data, Expr, Form, Member, Name, Theory, Type};

pub struct Goal {
    pub prover: Prover,
    pub inputs: Vec<Input>,
    /// The prover's names for what the goal tests the type of, though no fact gives it one. Such a
    /// goal can be refuted, but not proved.
    pub untyped: Vec<String>,
    /// Those that cannot fail or be unspecified come first, since they may guard the others.
    pub assumptions: Vec<Assumption>,
    pub claim: Expr,
    /// The model. It lacks the functions that only the code has.
    pub theory: Theory,
    /// The theory's data, with the prover's names.
    pub datatypes: Vec<Rc<Datatype>>,
    pub bindings: Vec<Binding>,
    /// Choices that leave inputs out, so that the verdict is at best `bounded`.
    pub limits: Vec<String>,
    /// What the user should know of how it was read.
    pub notes: Vec<String>,
}

pub struct Input {
    pub name: Name,
    pub theirs: String,
    pub sort: Sort,
    /// The goal does not say its type.
    pub is_inferred: bool,
}

pub struct Assumption {
    pub name: Name,
    /// Where the prover has it, in words.
    pub origin: String,
    pub condition: Expr,
}

/// A [`Type`] that still knows its bit-vectors and its prover's names.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sort {
    Bool,
    Int,
    Ratio,
    Bits(u32),
    Seq(Box<Sort>),
    Set(Box<Sort>),
    Map(Box<Sort>, Box<Sort>),
    Tuple(Vec<Sort>),
    Data(Rc<Datatype>),
    Opaque,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Record,
    Variants,
    Option,
    Result,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Datatype {
    pub name: Name,
    pub family: Family,
    /// A record has one. `Some` and `Ok` come first.
    pub variants: Vec<Variant>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Variant {
    pub name: Name,
    /// `None` for the one that stands for all that the goal does not name.
    pub theirs: Option<String>,
    pub fields: Vec<Field>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    pub member: Member,
    pub theirs: String,
    pub sort: Sort,
}

/// A function of the goal that a Rust function computes.
pub struct Binding {
    pub theirs: String,
    /// What expressions call. The theory defines it, if the goal does.
    pub name: Name,
    pub function: Rc<code::Function>,
    pub parameters: Vec<(Name, Sort)>,
    /// For each parameter of the Rust function.
    pub arguments: Vec<Argument>,
    pub output: Sort,
    /// The Rust function gives its value in a `Some` or an `Ok`.
    pub unwraps: bool,
}

/// By the indices of the goal's parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Argument {
    Whole(usize),
    /// One for each field of a struct.
    Fields(Vec<usize>),
}

/// How the names of definitions start, and those of their counterparts that call the code.
pub(super) const MODEL: &str = "model_";
pub(super) const CODE: &str = "code_";

impl Sort {
    pub fn ty(&self) -> Type {
        let boxed = |sort: &Self| Box::new(sort.ty());
        match self {
            Self::Bool => Type::Bool,
            Self::Int | Self::Bits(_) => Type::Int,
            Self::Ratio => Type::Ratio,
            Self::Opaque => Type::Opaque,
            Self::Seq(item) => Type::Seq(boxed(item)),
            Self::Set(item) => Type::Set(boxed(item)),
            Self::Map(key, value) => Type::Map(boxed(key), boxed(value)),
            Self::Tuple(parts) => Type::Tuple(parts.iter().map(Self::ty).collect()),
            Self::Data(data) => {
                let payload = |at: usize| boxed(&data.variants[at].fields[0].sort);
                match data.family {
                    Family::Option => Type::Option(payload(0)),
                    Family::Result => Type::Result(payload(0), payload(1)),
                    _ => Type::Data(data.name.clone(), Vec::new()),
                }
            }
        }
    }

    /// Whether it or a part of it passes the test.
    pub fn has(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::Seq(item) | Self::Set(item) => item.has(test),
                Self::Map(key, value) => key.has(test) || value.has(test),
                Self::Tuple(parts) => parts.iter().any(|part| part.has(test)),
                Self::Data(data) => (data.variants.iter().flat_map(|variant| &variant.fields))
                    .any(|field| field.sort.has(test)),
                _ => false,
            }
    }
}

impl Datatype {
    pub fn constructor(&self, variant: usize) -> Constructor {
        match (self.family, variant) {
            (Family::Record, _) => Constructor::Record(self.name.clone()),
            (Family::Variants, _) => {
                Constructor::Variant(self.name.clone(), self.variants[variant].name.clone())
            }
            (Family::Option, 0) => Constructor::Some,
            (Family::Option, _) => Constructor::None,
            (Family::Result, 0) => Constructor::Ok,
            (Family::Result, _) => Constructor::Err,
        }
    }

    /// The language has `Option` and `Result` already.
    pub fn has_own_type(&self) -> bool {
        matches!(self.family, Family::Record | Family::Variants)
    }

    pub(super) fn data(&self) -> Option<Data> {
        let fields = |variant: &Variant| {
            variant.fields.iter().map(|field| (field.member.clone(), field.sort.ty())).collect()
        };
        let form = match self.family {
            Family::Record => Form::Record(fields(&self.variants[0])),
            Family::Variants => Form::Variants(
                self.variants.iter().map(|it| (it.name.clone(), fields(it))).collect(),
            ),
            Family::Option | Family::Result => return None,
        };
        Some(Data { name: self.name.clone(), generics: Vec::new(), form })
    }

    /// For each variant of a Rust type, the index of the one here, and the same for its fields.
    pub fn pairs(&self, rust: &code::Data) -> Option<Vec<(usize, Vec<usize>)>> {
        let names =
            |variant: &Variant| Vec::from_iter(variant.fields.iter().map(|it| it.theirs.clone()));
        let own = self.variants.iter().map(|it| Some((it.theirs.clone()?, names(it))));
        pairs(&own.collect::<Option<Vec<_>>>()?, rust)
    }
}

/// Variants are matched by name. So are fields, but for those that Rust does not name.
pub(super) fn pairs(
    own: &[(String, Vec<String>)],
    rust: &code::Data,
) -> Option<Vec<(usize, Vec<usize>)>> {
    let variants = match own.len() {
        1 if rust.family == Family::Record => vec![0],
        _ => order(
            &Vec::from_iter(own.iter().map(|(name, _)| standard_variant(name, rust.family))),
            &Vec::from_iter(rust.variants.iter().map(|variant| &*variant.name)),
        )?,
    };
    let pair = |(at, variant): (usize, &code::Variant)| {
        let theirs = Vec::from_iter(own[at].1.iter().map(String::as_str));
        let ours = Vec::from_iter(variant.fields.iter().map(|(name, _)| &**name));
        let is_tuple = ours.first() == Some(&"0") && ours.len() == theirs.len();
        Some((at, if is_tuple { (0..ours.len()).collect() } else { order(&theirs, &ours)? }))
    };
    variants.into_iter().zip(&rust.variants).map(pair).collect()
}

/// Other names that provers give to the variants of `Option` and `Result`.
pub(super) fn standard_variant(name: &str, family: Family) -> &str {
    match (family, &*code::essence(name)) {
        (Family::Option, "up" | "just") => "Some",
        (Family::Option, "bottom" | "nothing") => "None",
        (Family::Result, "error") => "Err",
        _ => name,
    }
}

/// Where each of `wanted` is among `names`, if the two lists are alike but for their order.
pub(super) fn order(names: &[&str], wanted: &[&str]) -> Option<Vec<usize>> {
    let find = |wanted: &&str| names.iter().position(|name| are_alike(name, wanted));
    let found = wanted.iter().map(find).collect::<Option<Vec<_>>>()?;
    let is_each_once = BTreeSet::from_iter(&found).len() == names.len();
    (is_each_once && found.len() == names.len()).then_some(found)
}

impl Goal {
    pub fn binding(&self, name: &Name) -> Option<&Binding> {
        self.bindings.iter().find(|binding| binding.name == *name)
    }

    /// The functions that evaluating this may call. With `in_code`, not those that the definition
    /// of a bound function calls.
    pub fn calls<'a>(&'a self, start: &'a Expr, in_code: bool) -> BTreeSet<&'a Name> {
        let (mut called, mut pending) = (BTreeSet::new(), vec![start]);
        while let Some(expression) = pending.pop() {
            pending.extend(expression.parts());
            if let Expr::Call(name, _) = expression
                && called.insert(name)
                && !(in_code && self.binding(name).is_some())
            {
                pending.extend(self.theory.definition_named(name).map(|each| &each.body));
            }
        }
        called
    }

    pub fn uses_code(&self, expression: &Expr) -> bool {
        self.calls(expression, true).iter().any(|name| self.binding(name).is_some())
    }

    /// Whether it has a value without any Rust code.
    pub fn has_model(&self, expression: &Expr) -> bool {
        self.calls(expression, false)
            .iter()
            .all(|name| self.theory.definition_named(name).is_some())
    }

    /// The name of a function's counterpart that calls the code.
    pub fn name_in_code(name: &Name) -> Name {
        name.as_str()
            .strip_prefix(MODEL)
            .map_or(name.clone(), |own| Name::new(&[CODE, own].concat()))
    }

    /// The same, calling the code wherever it can.
    pub fn in_code(&self, expression: &Expr) -> Expr {
        fn redirect(goal: &Goal, expression: &mut Expr) {
            if let Expr::Call(name, _) = expression
                && goal.uses_code(&Expr::Call(name.clone(), Vec::new()))
            {
                *name = Goal::name_in_code(name);
            }
            expression.parts_mut().into_iter().for_each(|part| redirect(goal, part));
        }
        let mut copy = expression.clone();
        redirect(self, &mut copy);
        copy
    }

    /// False if its value may be unspecified.
    pub fn is_total(&self, expression: &Expr) -> bool {
        let is_total = |part: &Expr| match part {
            Expr::Builtin(Builtin::Quotient | Builtin::Remainder, operands) => {
                matches!(&operands[1], Expr::Int(divisor) if *divisor != 0.into())
            }
            Expr::Builtin(builtin, _) => {
                !matches!(builtin, Builtin::Power | Builtin::Divide | Builtin::Unwrap)
            }
            Expr::Method(_, name, _) => ["len", "contains", "push"].contains(&name.as_str()),
            Expr::Call(name, _) => self
                .binding(name)
                .is_none_or(|binding| !binding.output.has(&|sort| *sort == Sort::Opaque)),
            other => !matches!(other, Expr::Unspecified(_) | Expr::Quantified(..)),
        };
        let reached = self.theory.reached_from(expression).into_iter();
        let mut bodies = reached.map(|at| &self.theory.definitions[at].body).chain([expression]);
        bodies.all(|body| body.descendants().into_iter().all(is_total))
    }
}
