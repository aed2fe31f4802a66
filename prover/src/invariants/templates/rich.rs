//! Guesses with quantifiers and calls.

use super::{Templates, reads};
use refute_specs::program::Variable;
use refute_specs::{Expr, Operator, Quantifier, Type};

use crate::definitions::{application, call};
use crate::simplify::opposite;
use crate::terms::{ground_parts, length, rewrite, substitute, within};
use Operator::*;

impl Templates<'_> {
    /// What is needed in the end, as it is and of only the part that the loop has done.
    pub(super) fn generalisations(&self) -> Vec<Expr> {
        let mut all = Vec::from_iter(self.needs.iter().map(|(need, _)| need.clone()));
        for (need, _) in self.needs.iter().filter(|(_, is_told)| *is_told) {
            for (variable, _) in &self.numbers {
                for end in self.fixed.iter().filter(|end| !matches!(end, Expr::Int(_))) {
                    let mut claim = rewrite(need, end, variable);
                    if let Some(items) =
                        self.sequences.iter().find(|items| length((*items).clone()) == *end)
                    {
                        let (done, whole) =
                            (items.clone().method("take", vec![variable.clone()]), claim.clone());
                        for part in whole.descendants().into_iter().filter(|part| application(part).is_some() || matches!(part, Expr::Method(_, name, _) if name.as_str() == "contains")) {
                            let mut shorter = part.clone();
                            shorter.parts_mut().into_iter().filter(|argument| **argument == *items).for_each(|argument| *argument = done.clone());
                            claim = rewrite(&claim, part, &shorter);
                        }
                    }
                    all.push(claim);
                }
            }
        }
        all
    }

    fn for_all(&self, low: &Expr, high: &Expr, claim: Expr) -> Expr {
        within(low.clone(), Expr::variable(&self.index), high.clone())
            .binary(Implies, claim)
            .quantified(Quantifier::ForAll, std::slice::from_ref(&self.index))
    }

    /// About the items of sequences.
    pub fn rich(&self) -> Vec<Expr> {
        let (mut all, j, zero) =
            (self.generalisations(), Expr::variable(&self.index), Expr::int(0));
        for (counter, start, rises) in self.counters() {
            let Expr::Variable(name) = counter else { continue };
            let next = |value: &Expr| value.clone().binary(Add, Expr::int(1));
            let (low, high) =
                if rises { (start.clone(), counter.clone()) } else { (next(counter), next(start)) };
            // What every round has tested held in each earlier one.
            let is_common = |guard: &&&Expr| {
                self.guards.iter().all(|path| path.contains(guard))
                    && self
                        .own
                        .variables
                        .iter()
                        .all(|other| guard.mentions(other) == (other == name))
            };
            let tests = self
                .guards
                .iter()
                .take(1)
                .flatten()
                .filter(is_common)
                .filter(|guard| self.sequences.iter().any(|items| reads(guard, items)));
            all.extend(tests.map(|guard| {
                self.for_all(&low, &high, substitute(guard, &[(name.clone(), j.clone())]))
            }));
        }
        let mut values = Vec::from_iter(
            self.own
                .scope
                .iter()
                .filter(|each| each.ty == Type::Int)
                .map(|Variable { name, .. }| Expr::variable(name)),
        );
        values.retain(|value| {
            self.fixed.contains(value) || self.numbers.iter().any(|(number, _)| number == value)
        });
        let chosen = ground_parts(
            self.guards.iter().flatten().copied(),
            |part| matches!(part, Expr::Method(_, name, index) if name.as_str() == "index" && matches!(index[..], [Expr::Variable(_)])),
        );
        values.extend(chosen.into_iter().cloned());
        for items in &self.sequences {
            let item = items.clone().method("index", vec![j.clone()]);
            for (edge, _) in &self.numbers {
                let done = items.clone().method("take", vec![edge.clone()]);
                for value in values.iter().filter(|value| *value != edge) {
                    for (low, high) in [(&zero, edge), (edge, &length(items.clone()))] {
                        all.extend([Equal, Less, Greater, AtMost, AtLeast, NotEqual].map(
                            |operator| {
                                self.for_all(
                                    low,
                                    high,
                                    item.clone().binary(operator, value.clone()),
                                )
                            },
                        ));
                    }
                    all.push(opposite(self.for_all(
                        &zero,
                        &length(items.clone()),
                        item.clone().binary(NotEqual, value.clone()),
                    )));
                }
                for (total, _) in self.numbers.iter().filter(|(total, _)| total != edge) {
                    all.push(total.clone().binary(Equal, call(".sum", vec![done.clone()])));
                    all.extend(self.others(total).into_iter().map(|value| {
                        total.clone().binary(Equal, call(".count", vec![done.clone(), value]))
                    }));
                }
                for other in self.sequences.iter().filter(|other| {
                    *other != items && self.own.variables.iter().any(|name| items.mentions(name))
                }) {
                    let is_same =
                        item.clone().binary(Equal, other.clone().method("index", vec![j.clone()]));
                    all.extend([
                        self.for_all(edge, &length(items.clone()), is_same.clone()),
                        self.for_all(&zero, edge, is_same),
                    ]);
                }
            }
        }
        all.iter().map(|claim| self.adapt(claim)).collect()
    }
}
