//! Clauses of common forms over a function's parameters and result. Runs refute nearly all.

use refute_specs::{BigInt, Builtin, Expr, Operator, notation};

use super::logic::{ask, for_each_index, implication, is_sorted, negation, old, unwrapped};
use super::scope::{Passing, truncated};
use super::sort::Sort;
use super::{Clause, Function, Role, Scope};

/// Each is compiled, so these limit the time of the build.
const MOST_TEMPLATES: usize = 160;
const MOST_OUTPUTS: usize = 6;
const MOST_INPUTS: usize = 6;
const MOST_PAIRED: usize = 3;
const MOST_CONSTANTS: usize = 4;

/// What a template is about, by which a stronger one makes it needless.
#[derive(Clone, Debug)]
pub struct Topic {
    term: Expr,
    /// In one family, each template implies those after it.
    family: usize,
}

impl Topic {
    /// By a clause that holds, which comes earlier if it is a template too.
    pub fn is_covered_by(&self, clause: &Clause, topic: Option<&Self>) -> bool {
        clause.defines(&self.term)
            || topic.is_some_and(|it| it.term == self.term && it.family == self.family)
    }
}

#[derive(Clone)]
struct Term {
    value: Expr,
    sort: Sort,
    /// When it has a value.
    guard: Expr,
}

/// The numbers, truths and lists of numbers in a value.
fn gather(value: Expr, sort: &Sort, guard: &Expr, found: &mut Vec<Term>) {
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

struct Inputs<'a> {
    scope: &'a Scope,
    numbers: Vec<Term>,
    lists: Vec<Expr>,
    truths: Vec<Expr>,
    constants: Vec<Expr>,
}

impl<'a> Inputs<'a> {
    fn of(function: &'a Function) -> Self {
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

    fn pairs(&self) -> impl Iterator<Item = (&Term, &Term)> {
        let first = &self.numbers[..self.numbers.len().min(MOST_PAIRED)];
        first
            .iter()
            .enumerate()
            .flat_map(move |(at, a)| first[at + 1..].iter().map(move |b| (a, b)))
    }

    /// What a number may be equal to.
    fn formulas(&self, output: &Expr) -> Vec<Expr> {
        use Operator::*;
        let before = old(output.clone());
        let mut all = vec![Expr::int(0)];
        all.extend(self.numbers.iter().map(|it| it.value.clone()));
        if self.numbers.iter().any(|it| it.value == before) {
            let steps = self.numbers.iter().take(MOST_PAIRED).map(|it| it.value.clone());
            for step in [Expr::int(1)].into_iter().chain(steps.filter(|it| *it != before)) {
                all.extend([Add, Subtract].map(|sign| before.clone().binary(sign, step.clone())));
            }
        }
        for list in &self.lists {
            all.push(ask(list, "sum"));
            let items = self.numbers.iter().take(1);
            all.extend(items.map(|it| list.clone().method("count", vec![it.value.clone()])));
        }
        for (a, b) in self.pairs() {
            let (is_signed, a, b) = (a.sort.is_signed(), &a.value, &b.value);
            let of = |builtin| Expr::Builtin(builtin, vec![a.clone(), b.clone()]);
            let [sum, difference, product] =
                [Add, Subtract, Multiply].map(|it| a.clone().binary(it, b.clone()));
            all.extend([
                sum.clone(),
                difference.clone(),
                b.clone().binary(Subtract, a.clone()),
                product,
            ]);
            all.extend([Builtin::Min, Builtin::Max].map(of));
            all.push(Expr::Builtin(Builtin::Quotient, vec![sum, Expr::int(2)]));
            all.push(Expr::Builtin(Builtin::Abs, vec![difference]));
            let divided =
                |operation| if is_signed { truncated(operation, a, b) } else { of(operation) };
            all.extend([Builtin::Quotient, Builtin::Remainder].map(divided));
        }
        if let [Term { value, sort, .. }] = &self.numbers[..] {
            all.extend([Add, Subtract].map(|sign| value.clone().binary(sign, Expr::int(1))));
            all.extend([Expr::int(2), value.clone()].map(|it| it.binary(Multiply, value.clone())));
            if sort.is_signed() {
                all.push(Expr::Negate(value.clone().into()));
                all.push(Expr::Builtin(Builtin::Abs, vec![value.clone()]));
            }
        }
        all
    }

    /// In families, the strongest first.
    fn of_number(&self, output: &Term) -> Vec<Vec<Expr>> {
        use Operator::*;
        let (value, index) = (&output.value, self.scope.fresh("j"));
        let to = |operator, other: &Expr| value.clone().binary(operator, other.clone());
        let mut all = Vec::from_iter(self.formulas(value).iter().map(|it| vec![to(Equal, it)]));
        let zero = Expr::int(0);
        let sign = output.sort.is_signed().then(|| to(AtLeast, &zero));
        let mut bounds = vec![[to(Greater, &zero)].into_iter().chain(sign).collect()];
        for other in self.numbers.iter().map(|it| &it.value) {
            bounds.push(vec![to(Less, other), to(AtMost, other)]);
            bounds.push(vec![to(Greater, other), to(AtLeast, other)]);
        }
        let (mut literals, named): (Vec<_>, Vec<_>) =
            self.constants.iter().partition(|it| matches!(it, Expr::Int(_)));
        literals.sort_by_key(|it| {
            if let Expr::Int(number) = it { number.clone() } else { BigInt::ZERO }
        });
        for limits in named.into_iter().map(|it| vec![it]).chain([literals]) {
            bounds.push(limits.into_iter().flat_map(|it| [to(Less, it), to(AtMost, it)]).collect());
        }
        for list in &self.lists {
            let item = |at: Expr| list.clone().method("index", vec![at]);
            let is_item = list.clone().method("contains", vec![value.clone()]);
            bounds
                .push(vec![is_item.clone(), implication(ask(list, "is_empty").negated(), is_item)]);
            for operator in [AtLeast, AtMost] {
                let claim = to(operator, &item(Expr::variable(&index)));
                bounds.push(vec![for_each_index(list, &index, 0, claim)]);
            }
            if output.sort == Sort::LENGTH {
                let found = |wanted: &Term| {
                    let is_there = item(value.clone()).binary(Equal, wanted.value.clone());
                    vec![to(Less, &ask(list, "len")).binary(And, is_there)]
                };
                bounds.extend(self.numbers.iter().take(MOST_PAIRED).map(found));
            }
        }
        all.extend(bounds);
        all
    }

    fn tests(&self) -> Vec<Expr> {
        use Operator::*;
        let mut all = self.truths.clone();
        for Term { value, sort, .. } in &self.numbers {
            all.push(value.clone().binary(Equal, Expr::int(0)));
            all.extend(sort.is_signed().then(|| value.clone().binary(Less, Expr::int(0))));
        }
        for list in &self.lists {
            let items = self.numbers.iter().take(1);
            all.extend(items.map(|it| list.clone().method("contains", vec![it.value.clone()])));
            all.push(is_sorted(list, &self.scope.fresh("j")));
        }
        for (a, b) in self.pairs() {
            all.extend([Equal, Less, AtMost].map(|it| a.value.clone().binary(it, b.value.clone())));
        }
        if let [only] = &self.numbers[..] {
            let parity = Expr::Builtin(Builtin::Remainder, vec![only.value.clone(), Expr::int(2)]);
            all.push(parity.binary(Equal, Expr::int(0)));
        }
        all
    }

    fn of_truth(&self, output: &Expr) -> Vec<Vec<Expr>> {
        let tests = self.tests().into_iter().flat_map(|it| [negation(&it), it]);
        let agreements = tests.map(|test| output.clone().binary(Operator::Iff, test));
        [output.clone(), output.clone().negated()]
            .into_iter()
            .chain(agreements)
            .map(|it| vec![it])
            .collect()
    }

    fn of_list(&self, output: &Expr) -> Vec<Vec<Expr>> {
        let index = self.scope.fresh("j");
        let equal = |other: Expr| vec![output.clone().binary(Operator::Equal, other)];
        let mut all = Vec::new();
        for list in &self.lists {
            all.push(equal(list.clone()));
            let pushed = |it: &Term| equal(list.clone().method("push", vec![it.value.clone()]));
            all.extend(self.numbers.iter().take(1).map(pushed));
        }
        all.push(vec![is_sorted(output, &index)]);
        for list in &self.lists {
            let item = list.clone().method("index", vec![Expr::variable(&index)]);
            let [after, before] =
                [output, list].map(|it| it.clone().method("count", vec![item.clone()]));
            all.push(vec![for_each_index(list, &index, 0, after.binary(Operator::Equal, before))]);
        }
        all
    }
}

pub fn postconditions(function: &Function) -> Vec<(Clause, Topic)> {
    let (scope, inputs, mut outputs) = (&function.scope, Inputs::of(function), Vec::new());
    gather(scope.result(), &scope.output, &Expr::Bool(true), &mut outputs);
    for changed in scope.parameters.iter().filter(|each| each.passing == Passing::Mutable) {
        gather(Expr::variable(&changed.name), &changed.sort, &Expr::Bool(true), &mut outputs);
    }
    outputs.truncate(MOST_OUTPUTS);
    let mut all = Vec::new();
    for (done, output) in outputs.iter().enumerate() {
        let mut families = match output.sort {
            Sort::Bool => inputs.of_truth(&output.value),
            Sort::Sequence(_) => inputs.of_list(&output.value),
            _ => inputs.of_number(output),
        };
        let share = MOST_TEMPLATES.saturating_sub(all.len()) / (outputs.len() - done);
        // The most elaborate give way first.
        while families.iter().map(Vec::len).sum::<usize>() > share {
            let size = |at: &usize| families[*at].first().map_or(0, |it| it.descendants().len());
            families.remove((0..families.len()).max_by_key(size).expect("some are left"));
        }
        for (family, claims) in families.into_iter().enumerate() {
            let claims = claims.into_iter().map(|claim| implication(output.guard.clone(), claim));
            let clauses = claims.filter_map(|claim| scope.clause(Role::Ensures, &claim).ok());
            all.extend(clauses.map(|it| (it, Topic { term: output.value.clone(), family })));
        }
    }
    all
}

/// What keeps a function from the usual failures: an index, a divisor, an overflow or a shift.
pub fn preconditions(function: &Function) -> Vec<Clause> {
    use Operator::*;
    let (inputs, mut all) = (Inputs::of(function), Vec::new());
    let fits = |value: Expr, sort: &Sort| {
        let &Sort::Integer { bits, is_signed } = sort else { return Expr::Bool(true) };
        let (least, most) = notation::limits(bits, is_signed);
        let low = is_signed.then(|| Expr::Int(least).binary(AtMost, value.clone()));
        Expr::all(low.into_iter().chain([value.binary(AtMost, Expr::Int(most))]))
    };
    for (at, a) in inputs.numbers.iter().enumerate() {
        let to = |operator, other: &Expr| a.value.clone().binary(operator, other.clone());
        all.push(to(Greater, &Expr::int(0)));
        if let Sort::Integer { bits, is_signed } = a.sort {
            let (least, most) = notation::limits(bits, is_signed);
            if is_signed {
                all.extend([AtLeast, NotEqual].map(|operator| to(operator, &Expr::int(0))));
                all.push(to(Greater, &Expr::Int(least)));
            }
            all.push(to(Less, &Expr::Int(most)));
        }
        let others = inputs.numbers.iter().enumerate().filter(|(other, _)| *other != at);
        for limit in others.map(|(_, it)| &it.value).chain(&inputs.constants) {
            all.extend([Less, AtMost].map(|operator| to(operator, limit)));
        }
    }
    for (a, b) in inputs.pairs() {
        let (with, sort) = (|operator| a.value.clone().binary(operator, b.value.clone()), &a.sort);
        let operators = [Add, Multiply].into_iter().chain(sort.is_signed().then_some(Subtract));
        all.extend(operators.map(|operator| fits(with(operator), sort)));
        if let Sort::Integer { bits, is_signed } = *sort {
            all.push(b.value.clone().binary(Less, Expr::int(bits)));
            let least = Expr::Int(notation::limits(bits, is_signed).0);
            let divides = [(a, least), (b, Expr::int(-1))]
                .map(|(it, bad)| it.value.clone().binary(NotEqual, bad));
            all.extend(is_signed.then(|| Expr::any(divides)));
        }
    }
    if let [only] = &inputs.numbers[..] {
        let factors = inputs.constants.iter().chain([&only.value]);
        all.extend(
            factors.map(|it| fits(only.value.clone().binary(Multiply, it.clone()), &only.sort)),
        );
    }
    all.truncate(MOST_TEMPLATES);
    all.iter().filter_map(|claim| function.scope.clause(Role::Requires, claim).ok()).collect()
}
