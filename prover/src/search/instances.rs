//! Which values to use a lemma for: those that make its products, quotients and calls the goal's own.

use std::sync::Arc;

use refute_specs::{Expr, Name, Operator};

use crate::definitions::application;
use crate::kernel::Kernel;
use crate::proof::{Lemma, Move, Step};
use crate::sequent::Sequent;
use crate::terms::{distinct, ground_parts, is_nonlinear, substitute};

const MOST_OF_ONE: usize = 24;
const MOST_IN_ALL: usize = 120;
const MOST_PARTIAL: usize = 400;

type Binding = Vec<(Name, Expr)>;

/// What a solver knows little of by itself.
fn is_subject(part: &Expr) -> bool {
    is_nonlinear(part) || application(part).is_some()
}

pub fn has_subjects(sequent: &Sequent) -> bool {
    sequent.formulas().flat_map(Expr::descendants).any(is_subject)
}

/// Its operator, without its operands.
fn head(whole: &Expr) -> Expr {
    let mut head = whole.clone();
    head.parts_mut().into_iter().for_each(|part| *part = Expr::Bool(true));
    head
}

pub fn may_fit(lemma: &Lemma, sequent: &Sequent) -> bool {
    let heads = Vec::from_iter(sequent.formulas().flat_map(Expr::descendants).filter(|part| is_subject(part)).map(head));
    ground_parts([&lemma.claim], is_subject).into_iter().any(|pattern| heads.contains(&head(pattern)))
}

/// The ways to extend a binding so that the pattern, all of whose variables are open, is the term.
fn matches(pattern: &Expr, term: &Expr, binding: Binding) -> Vec<Binding> {
    if let Expr::Variable(name) = pattern {
        return match binding.iter().find(|(own, _)| own == name) {
            Some((_, value)) => Vec::from_iter((value == term).then_some(binding)),
            None => vec![[binding, vec![(name.clone(), term.clone())]].concat()],
        };
    } else if head(pattern) != head(term) {
        return Vec::new();
    }
    let mut orders = vec![term.parts()];
    if let Expr::Binary(Operator::Add | Operator::Multiply, a, b) = term {
        orders.push(vec![b, a]);
    }
    let in_order = |terms: Vec<&Expr>| {
        let pairs = pattern.parts().into_iter().zip(terms);
        pairs.fold(vec![binding.clone()], |all, (pattern, term)| all.into_iter().flat_map(|binding| matches(pattern, term, binding)).collect())
    };
    distinct(orders.into_iter().flat_map(in_order))
}

/// Each pattern is matched or passed over. The values that match the most come first.
fn values(lemma: &Lemma, terms: &[&Expr]) -> Vec<Vec<Expr>> {
    let mut partial: Vec<(Binding, usize)> = vec![(Vec::new(), 0)];
    for pattern in ground_parts([&lemma.claim], is_subject) {
        let extend = |(binding, count): &(Binding, usize)| {
            Vec::from_iter(terms.iter().flat_map(|term| matches(pattern, term, binding.clone())).map(|binding| (binding, count + 1)))
        };
        partial = partial.iter().flat_map(extend).take(MOST_PARTIAL).chain(partial.iter().cloned()).collect();
    }
    partial.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let whole = |(binding, _): (Binding, usize)| lemma.variables.iter().map(|each| Some(binding.iter().find(|(name, _)| *name == each.name)?.1.clone())).collect();
    distinct(partial.into_iter().filter_map(whole))
}

/// Those that have not been made, and that add something.
pub fn of(lemmas: &[Arc<Lemma>], sequent: &Sequent, made: &[Move], kernel: &Kernel<'_>) -> Vec<Move> {
    let (terms, bare) = (ground_parts(sequent.formulas(), is_subject), Sequent::new(sequent.variables.clone(), [], Expr::Bool(false)));
    let is_new = |each: &Move| !made.contains(each) && kernel.apply(&bare, each, None).is_ok_and(|with| !with.hypotheses.is_empty());
    let of_one = |lemma: &Arc<Lemma>| Vec::from_iter(values(lemma, &terms).into_iter().map(|values| Move::Use(lemma.name.clone(), values)).filter(is_new).take(MOST_OF_ONE));
    distinct(lemmas.iter().flat_map(of_one).take(MOST_IN_ALL))
}

/// A step that proved one claim, in the terms of another that has the same form.
pub fn renamed(step: &Step, from: &Expr, to: &Expr) -> Step {
    let binding = matches(from, to, Vec::new()).into_iter().next().unwrap_or_default();
    step.mapped(&|value| substitute(value, &binding))
}
