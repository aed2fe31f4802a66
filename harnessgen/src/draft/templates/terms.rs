//! The values that a template can speak of.

use refute_specs::Expr;

use crate::draft::logic::{ask, inside_old, old, unwrapped};
use crate::draft::scope::measured;
use crate::draft::sort::Sort;
use crate::draft::{Function, Scope};

const MOST_INPUTS: usize = 6;
const MOST_CONSTANTS: usize = 4;
pub const MOST_PAIRED: usize = 3;

#[derive(Clone)]
pub struct Term {
    pub value: Expr,
    pub sort: Sort,
    /// When it has a value.
    pub guard: Expr,
}

/// The numbers, truths and lists of numbers in a value.
pub fn gather(value: Expr, sort: &Sort, guard: &Expr, found: &mut Vec<Term>) {
    let mut add =
        |value, sort: &Sort| found.push(Term { value, sort: sort.clone(), guard: guard.clone() });
    match sort {
        Sort::Integer { .. } | Sort::Bool => add(value, sort),
        Sort::Text => add(ask(&value, "len"), &Sort::LENGTH),
        Sort::Sequence(item) => {
            item.is_integer().then(|| add(value.clone(), sort));
            add(ask(&value, "len"), &Sort::LENGTH);
        }
        Sort::Record(fields) => fields.iter().for_each(|(member, sort)| {
            gather(Expr::Field(value.clone().into(), member.clone()), sort, guard, found);
        }),
        _ if let (Some((inside, has)), Expr::Bool(true)) = (sort.payload(), guard) => {
            add(ask(&value, has), &Sort::Bool);
            gather(unwrapped(&value), inside, &ask(&value, has), found);
        }
        _ => {}
    }
}

pub struct Inputs<'a> {
    pub scope: &'a Scope,
    pub numbers: Vec<Term>,
    pub lists: Vec<Expr>,
    pub truths: Vec<Expr>,
    pub constants: Vec<Expr>,
}

impl<'a> Inputs<'a> {
    pub fn of(function: &'a Function) -> Self {
        let (scope, mut terms) = (&function.scope, Vec::new());
        // A receiver has many fields, which must not crowd out the arguments.
        let (receiver, others) =
            scope.parameters.iter().partition::<Vec<_>, _>(|it| it.spelling == "self");
        for parameter in others.into_iter().chain(receiver) {
            gather(Expr::variable(&parameter.name), &parameter.sort, &Expr::Bool(true), &mut terms);
        }
        terms.retain(|term| term.guard == Expr::Bool(true));
        terms.iter_mut().for_each(|term| term.value = old(term.value.clone()));
        let having = |fits: fn(&Sort) -> bool| {
            terms.iter().filter(move |term| fits(&term.sort)).take(MOST_INPUTS).cloned()
        };
        let constants = function.constants.iter().filter(|it| **it != Expr::int(0));
        Self {
            scope,
            numbers: having(Sort::is_integer).collect(),
            lists: having(|it| matches!(it, Sort::Sequence(_))).map(|it| it.value).collect(),
            truths: having(|it| *it == Sort::Bool).map(|it| it.value).collect(),
            constants: constants.take(MOST_CONSTANTS).cloned().collect(),
        }
    }

    /// The numbers that a list may be searched for or given, which its own length is not.
    pub fn items(&self) -> impl Iterator<Item = &Term> {
        let is_length = |term: &Term| inside_old(&term.value).and_then(measured).is_some();
        self.numbers.iter().filter(move |term| !is_length(term)).take(MOST_PAIRED)
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&Term, &Term)> {
        let first = &self.numbers[..self.numbers.len().min(MOST_PAIRED)];
        first
            .iter()
            .enumerate()
            .flat_map(move |(at, a)| first[at + 1..].iter().map(move |b| (a, b)))
    }
}
