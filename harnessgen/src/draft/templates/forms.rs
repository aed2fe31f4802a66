//! What an output may be, in terms of the inputs.

use refute_specs::{BigInt, Builtin, Expr, Operator};

use super::terms::{Inputs, MOST_PAIRED, Term};
use crate::draft::logic::{ask, for_each_index, implication, inside_old, is_sorted, negation, old};
use crate::draft::scope::{measured, truncated};
use crate::draft::sort::Sort;

impl Inputs<'_> {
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
            if measured(output).is_some() {
                all.extend([Add, Subtract].map(|sign| ask(list, "len").binary(sign, Expr::int(1))));
            }
            all.push(ask(list, "sum"));
            let items = self.items();
            all.extend(items.map(|it| list.clone().method("count", vec![it.value.clone()])));
        }
        for (a, b) in self.pairs() {
            let (a, b) = (&a.value, &b.value);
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
        }
        if let [Term { value, sort, .. }] = &self.numbers[..] {
            all.extend([Add, Subtract].map(|sign| value.clone().binary(sign, Expr::int(1))));
            all.extend([Expr::int(2), value.clone()].map(|it| it.binary(Multiply, value.clone())));
            for constant in &self.constants {
                all.extend(
                    [Add, Subtract, Multiply].map(|it| value.clone().binary(it, constant.clone())),
                );
                let with = |builtin| Expr::Builtin(builtin, vec![value.clone(), constant.clone()]);
                all.extend(
                    [Builtin::Quotient, Builtin::Remainder, Builtin::Min, Builtin::Max].map(with),
                );
            }
            if sort.is_signed() {
                all.push(Expr::Negate(value.clone().into()));
                all.push(Expr::Builtin(Builtin::Abs, vec![value.clone()]));
            }
        }
        all
    }

    /// Each gives the output its value, and is a family by itself.
    pub fn definitions(&self, output: &Term) -> Vec<Expr> {
        let equal = |other| output.value.clone().binary(Operator::Equal, other);
        let mut all = Vec::from_iter(
            self.formulas(&output.value).into_iter().chain(self.constants.clone()).map(equal),
        );
        for (a, b) in self.pairs() {
            let divided = |operation| match a.sort.is_signed() {
                true => truncated(operation, &a.value, &b.value),
                false => Expr::Builtin(operation, vec![a.value.clone(), b.value.clone()]),
            };
            let can_divide = b.value.clone().binary(Operator::NotEqual, Expr::int(0));
            all.extend(
                [Builtin::Quotient, Builtin::Remainder]
                    .map(|it| implication(can_divide.clone(), equal(divided(it)))),
            );
        }
        all
    }

    /// In families, the strongest first.
    pub fn of_number(&self, output: &Term) -> Vec<Vec<Expr>> {
        use Operator::*;
        let (value, index) = (&output.value, self.scope.fresh("j"));
        let to = |operator, other: &Expr| value.clone().binary(operator, other.clone());
        let mut all = Vec::from_iter(self.definitions(output).into_iter().map(|it| vec![it]));
        let zero = Expr::int(0);
        let sign = output.sort.is_signed().then(|| to(AtLeast, &zero));
        let mut bounds = vec![[to(Greater, &zero)].into_iter().chain(sign).collect()];
        for other in self.numbers.iter().map(|it| &it.value) {
            let mut below = self.finds(output, other);
            below.extend([to(Less, other), to(AtMost, other)]);
            bounds.push(below);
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
        }
        all.extend(bounds);
        all
    }

    /// That the output is the place of an argument in the list of this length.
    fn finds(&self, output: &Term, length: &Expr) -> Vec<Expr> {
        let is_its_own =
            |list: &&Expr| inside_old(list).map(|it| old(ask(it, "len"))).as_ref() == Some(length);
        let Some(list) = self.lists.iter().find(is_its_own).filter(|_| output.sort == Sort::LENGTH)
        else {
            return Vec::new();
        };
        let item = list.clone().method("index", vec![output.value.clone()]);
        let is_within = output.value.clone().binary(Operator::Less, length.clone());
        let found = |wanted: &Term| {
            Expr::all([
                is_within.clone(),
                item.clone().binary(Operator::Equal, wanted.value.clone()),
            ])
        };
        self.items().map(found).collect()
    }

    fn tests(&self) -> Vec<Expr> {
        use Operator::*;
        let mut all = self.truths.clone();
        for Term { value, sort, .. } in &self.numbers {
            all.push(value.clone().binary(Equal, Expr::int(0)));
            all.extend(sort.is_signed().then(|| value.clone().binary(Less, Expr::int(0))));
        }
        for list in &self.lists {
            let items = self.items();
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

    pub fn of_truth(&self, output: &Expr) -> Vec<Vec<Expr>> {
        let tests = self.tests().into_iter().flat_map(|it| [negation(&it), it]);
        let agreements = tests.map(|test| output.clone().binary(Operator::Iff, test));
        [output.clone(), output.clone().negated()]
            .into_iter()
            .chain(agreements)
            .map(|it| vec![it])
            .collect()
    }

    pub fn of_list(&self, output: &Expr) -> Vec<Vec<Expr>> {
        let index = self.scope.fresh("j");
        let equal = |other: Expr| vec![output.clone().binary(Operator::Equal, other)];
        let mut all = Vec::new();
        for list in &self.lists {
            all.push(equal(list.clone()));
            let pushed = |it: &Term| equal(list.clone().method("push", vec![it.value.clone()]));
            all.extend(self.items().map(pushed));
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
