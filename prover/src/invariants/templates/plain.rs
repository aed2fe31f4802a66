//! Guesses about the integers of a loop.

use super::Templates;
use refute_specs::{Expr, Operator, Type};

use crate::definitions::application;
use crate::terms::{distinct, is_quantified};
use Operator::*;

impl Templates<'_> {
    /// Without quantifiers or calls.
    pub fn plain(&self) -> Vec<Expr> {
        let mut all = Vec::new();
        for operator in [Equal, AtMost, AtLeast, Less, Greater] {
            for (at, (variable, _)) in self.numbers.iter().enumerate() {
                all.extend(
                    self.numbers[at + 1..]
                        .iter()
                        .map(|(other, _)| other)
                        .chain(&self.fixed)
                        .map(|other| variable.clone().binary(operator, other.clone())),
                );
            }
        }
        for (counter, start, rises) in self.counters() {
            let rounds = if rises {
                counter.clone().binary(Subtract, start.clone())
            } else {
                start.clone().binary(Subtract, counter.clone())
            };
            for (variable, first) in self.numbers.iter().filter(|(variable, _)| variable != counter)
            {
                let after = |step: &Expr| {
                    first.clone().binary(Add, step.clone().binary(Multiply, rounds.clone()))
                };
                let limits = self
                    .own
                    .scope
                    .iter()
                    .filter(|each| matches!(each.ty, Type::Seq(_)))
                    .flat_map(|each| each.limits.clone())
                    .flat_map(|(low, high)| [low, high].map(Expr::Int));
                let steps = self
                    .steps(variable)
                    .unwrap_or_default()
                    .into_iter()
                    .chain([Expr::int(1)])
                    .chain(limits);
                for step in distinct(steps)
                    .iter()
                    .filter(|step| self.own.variables.iter().all(|name| !step.mentions(name)))
                {
                    all.extend(
                        [Equal, AtMost, AtLeast]
                            .map(|operator| variable.clone().binary(operator, after(step))),
                    );
                }
                // A sum of the counter's values.
                let triangle = |operator| {
                    counter.clone().binary(Multiply, counter.clone().binary(operator, Expr::int(1)))
                };
                let doubled = Expr::int(2).binary(Multiply, variable.clone());
                let is_added = self.steps(variable).is_some_and(|steps| {
                    steps.iter().any(|step| step.descendants().contains(&counter))
                });
                all.extend(
                    [
                        doubled.clone().binary(Equal, triangle(Subtract)),
                        doubled.binary(Equal, triangle(Add)),
                    ]
                    .into_iter()
                    .filter(|_| is_added),
                );
                all.extend(is_added.then(|| {
                    variable
                        .clone()
                        .binary(Equal, counter.clone().binary(Multiply, counter.clone()))
                }));
            }
            // A range may be empty from the start.
            all.extend(self.fixed.iter().map(|end| {
                counter
                    .clone()
                    .binary(if rises { AtMost } else { AtLeast }, end.clone())
                    .binary(Or, counter.clone().binary(Equal, start.clone()))
            }));
        }
        let flags = self
            .own
            .scope
            .iter()
            .filter(|each| each.ty == Type::Bool && self.own.variables.contains(&each.name));
        for flag in flags
            .flat_map(|flag| [Expr::variable(&flag.name), Expr::variable(&flag.name).negated()])
        {
            // An `Option` of the best so far is empty only at first.
            let at_first = self.counters().map(|(counter, start, _)| {
                flag.clone().binary(Or, counter.clone().binary(Equal, start.clone()))
            });
            all.extend([flag.clone()].into_iter().chain(at_first));
        }
        let is_plain = |claim: &Expr| {
            !is_quantified(claim)
                && claim.descendants().into_iter().all(|part| application(part).is_none())
        };
        all.extend(self.generalisations().into_iter().filter(is_plain));
        let ends = self.inclusive.iter().flat_map(|(name, is_spent, _)| {
            self.fixed.iter().flat_map(|end| {
                let counter = Expr::variable(name);
                [is_spent.clone().binary(Implies, counter.clone().binary(Equal, end.clone()))]
                    .into_iter()
                    .chain(
                        [AtMost, AtLeast]
                            .map(|operator| counter.clone().binary(operator, end.clone())),
                    )
            })
        });
        let at_first = self.inclusive.iter().flat_map(|(name, _, rises)| {
            let start = self
                .numbers
                .iter()
                .find(|(counter, _)| *counter == Expr::variable(name))
                .map(|(_, start)| start);
            let is_within = move |end: &Expr| {
                Expr::variable(name).binary(if *rises { AtMost } else { AtLeast }, end.clone())
            };
            start.into_iter().flat_map(move |start| {
                self.fixed.iter().map(move |end| {
                    is_within(end).binary(Or, Expr::variable(name).binary(Equal, start.clone()))
                })
            })
        });
        ends.chain(at_first).chain(all.iter().map(|claim| self.adapt(claim))).collect()
    }
}
