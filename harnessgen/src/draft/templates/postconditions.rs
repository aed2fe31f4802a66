//! The templates for each output, and which make others needless.

use refute_specs::Expr;

use super::MOST_TEMPLATES;
use super::terms::{Inputs, Term, gather};
use crate::draft::logic::{implication, negation};
use crate::draft::scope::Passing;
use crate::draft::sort::Sort;
use crate::draft::{Clause, Function, Role, Scope};

const MOST_OUTPUTS: usize = 6;

/// What a template is about, by which a stronger one makes it needless.
#[derive(Clone, Debug, PartialEq)]
pub struct Topic {
    term: Expr,
    /// The branch of the body that it speaks of, or `true`.
    case: Expr,
    /// In one family, each template implies those after it.
    family: usize,
}

impl Topic {
    /// By a clause that holds, which comes earlier if it is a template too.
    pub fn is_covered_by(&self, clause: &Clause, topic: Option<&Self>) -> bool {
        clause.defines(&self.term, &self.case) || topic == Some(self)
    }
}

/// The lists come last, as they are the hardest to decide.
fn outputs(scope: &Scope) -> Vec<Term> {
    let mut outputs = Vec::new();
    gather(scope.result(), &scope.output, &Expr::Bool(true), &mut outputs);
    for changed in scope.parameters.iter().filter(|each| each.passing == Passing::Mutable) {
        gather(Expr::variable(&changed.name), &changed.sort, &Expr::Bool(true), &mut outputs);
    }
    outputs.sort_by_key(|it| !it.sort.is_scalar());
    outputs.truncate(MOST_OUTPUTS);
    outputs
}

/// For each output in each case, its families of claims. They share the limit on their number.
fn clauses(scope: &Scope, subjects: Vec<(&Term, Expr, Vec<Vec<Expr>>)>) -> Vec<(Clause, Topic)> {
    let (mut all, count) = (Vec::new(), subjects.len());
    for (done, (output, case, mut families)) in subjects.into_iter().enumerate() {
        let share = MOST_TEMPLATES.saturating_sub(all.len()) / (count - done);
        // The most elaborate give way first.
        while families.iter().map(Vec::len).sum::<usize>() > share {
            let size = |at: &usize| families[*at].last().map_or(0, |it| it.descendants().len());
            families.remove((0..families.len()).max_by_key(size).expect("some are left"));
        }
        for (family, claims) in families.into_iter().enumerate() {
            let topic = Topic { term: output.value.clone(), case: case.clone(), family };
            let whole = |claim| implication(case.clone(), implication(output.guard.clone(), claim));
            let clauses =
                claims.into_iter().filter_map(|it| scope.clause(Role::Ensures, &whole(it)).ok());
            all.extend(clauses.map(|clause| (clause, topic.clone())));
        }
    }
    all
}

pub fn postconditions(function: &Function) -> Vec<(Clause, Topic)> {
    let (inputs, outputs) = (Inputs::of(function), outputs(&function.scope));
    let families = |output: &Term| match output.sort {
        Sort::Bool => inputs.of_truth(&output.value),
        Sort::Sequence(_) => inputs.of_list(&output.value),
        _ => inputs.of_number(output),
    };
    clauses(
        &function.scope,
        outputs.iter().map(|it| (it, Expr::Bool(true), families(it))).collect(),
    )
}

/// Where no one formula gives an output its value, one may do so for each branch of the body.
pub fn by_cases(function: &Function, known: &[&Clause]) -> Vec<(Clause, Topic)> {
    let (inputs, outputs) = (Inputs::of(function), outputs(&function.scope));
    let mut subjects = Vec::new();
    for case in &function.cases {
        for output in
            outputs.iter().filter(|it| !known.iter().any(|clause| clause.defines(&it.value, case)))
        {
            let claims = match output.sort {
                Sort::Bool => vec![output.value.clone(), negation(&output.value)],
                Sort::Sequence(_) => continue,
                _ => inputs.definitions(output),
            };
            subjects.push((output, case.clone(), claims.into_iter().map(|it| vec![it]).collect()));
        }
    }
    clauses(&function.scope, subjects)
}
