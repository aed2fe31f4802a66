//! Guesses of what a loop keeps and of what it lessens, the likelier first.

mod plain;
mod rich;

use refute_specs::program::{Fact, Loop, Path, Program};
use refute_specs::{Expr, Name, Names, Operator, Type};

use crate::goals::{arrivals, avoidance, is_told};
use crate::terms::{conjuncts, distinct, length, substitute};
use Operator::*;

const MOST_TERMS: usize = 12;

pub struct Templates<'a> {
    own: &'a Loop,
    /// Its integers that matter, each with its first value.
    numbers: Vec<(Expr, Expr)>,
    /// Integers that it does not change.
    fixed: Vec<Expr>,
    sequences: Vec<Expr>,
    /// What the paths round it test.
    guards: Vec<Vec<&'a Expr>>,
    /// What must hold within it or after it, and whether the source's author says so.
    needs: Vec<(Expr, bool)>,
    index: Name,
    /// The counter of a range with its end included, which stays put in the last round and sets a flag
    /// instead: its name, the flag, and whether it rises.
    inclusive: Option<(Name, Expr, bool)>,
}

fn inclusive_counter(own: &Loop) -> Option<(Name, Expr, bool)> {
    let places = || own.variables.iter().enumerate();
    let pairs = places().flat_map(|counter| places().map(move |flag| (counter, flag)));
    pairs.filter(|(_, (flag, _))| own.entry.values[*flag] == Expr::Bool(false)).find_map(
        |((at, counter), (flag, name))| {
            let steps = own.rounds.iter().map(|round| {
                Some((
                    round.values[flag] == Expr::Bool(true),
                    increase(&Expr::variable(counter), &round.values[at])?,
                ))
            });
            let mut steps = distinct(steps.collect::<Option<Vec<_>>>()?);
            steps.sort_by_key(|(is_last, _)| *is_last);
            let step = [1, -1]
                .into_iter()
                .find(|&step| steps == [(false, Expr::int(step)), (true, Expr::int(0))])?;
            Some((counter.clone(), Expr::variable(name), step > 0))
        },
    )
}

fn since(path: &Path, at: usize) -> Option<&[Fact]> {
    Some(&path.facts[path.facts.iter().position(|fact| *fact == Fact::Within(at))? + 1..])
}

fn tested(facts: &[Fact]) -> Vec<&Expr> {
    facts
        .iter()
        .flat_map(|fact| if let Fact::Holds(fact) = fact { conjuncts(fact) } else { Vec::new() })
        .collect()
}

/// `value - variable`, if the variable is one of its terms.
fn increase(variable: &Expr, value: &Expr) -> Option<Expr> {
    match value {
        _ if value == variable => Some(Expr::int(0)),
        Expr::Binary(Subtract, rest, step)
            if **rest == *variable
                && let Expr::Int(size) = &**step =>
        {
            Some(Expr::Int(-size))
        }
        Expr::Binary(Add, a, b) if **a == *variable || **b == *variable => {
            Some(if **a == *variable { (**b).clone() } else { (**a).clone() })
        }
        Expr::Binary(operator @ (Add | Subtract), a, b) => {
            Some(increase(variable, a)?.binary(*operator, (**b).clone()))
        }
        _ => None,
    }
}

fn comparison(claim: &Expr) -> Option<(&Expr, &Expr)> {
    if let Expr::Binary(Less | AtMost | Greater | AtLeast | Equal | NotEqual, a, b) = claim {
        Some((a, b))
    } else {
        None
    }
}

impl<'a> Templates<'a> {
    pub fn new(program: &'a Program, at: usize) -> Self {
        let own = &program.loops[at];
        let guards = Vec::from_iter(
            own.rounds.iter().map(|round| tested(since(&round.path, at).unwrap_or_default())),
        );
        let hazards = Vec::from_iter(
            program.hazards.iter().filter(|hazard| since(&hazard.path, at).is_some()),
        );
        let needs = distinct(hazards.iter().flat_map(|hazard| {
            Vec::from_iter(
                conjuncts(&avoidance(&hazard.path).1)
                    .into_iter()
                    .map(|part| (part.clone(), is_told(hazard))),
            )
        }));
        let later = program
            .loops
            .iter()
            .flat_map(|each| arrivals(each).map(move |arrival| (each, arrival)))
            .filter(|(_, arrival)| since(&arrival.path, at).is_some());
        let mut uses = Vec::from_iter(
            hazards
                .iter()
                .map(|hazard| &hazard.path)
                .chain(later.clone().map(|(_, arrival)| &arrival.path))
                .flat_map(|path| tested(since(path, at).unwrap_or_default())),
        );
        let values = Vec::from_iter(
            later.flat_map(|(each, arrival)| each.variables.iter().zip(&arrival.values)),
        );
        uses.extend(own.stated.iter().flat_map(|each| &each.claim));
        let matters = |name: &Name| {
            uses.iter().any(|claim| claim.mentions(name))
                || values.iter().any(|(target, value)| *target != name && value.mentions(name))
        };
        let of_type = |ty: Type| {
            own.scope
                .iter()
                .filter(move |each| each.ty == ty)
                .filter(|each| matters(&each.name))
                .map(|each| &each.name)
        };

        let first = own
            .variables
            .iter()
            .zip(&own.entry.values)
            .filter(|(name, _)| of_type(Type::Int).any(|each| each == *name));
        let mut numbers =
            Vec::from_iter(first.map(|(name, start)| (Expr::variable(name), start.clone())));
        let sequences = Vec::from_iter(
            own.scope
                .iter()
                .filter(|each| matches!(each.ty, Type::Seq(_)))
                .map(|each| Expr::variable(&each.name)),
        );
        let changed = own
            .variables
            .iter()
            .zip(&own.entry.values)
            .filter(|(name, _)| sequences.contains(&Expr::variable(name)));
        numbers.extend(
            changed.map(|(name, start)| (length(Expr::variable(name)), length(start.clone()))),
        );
        let sides = guards
            .iter()
            .flatten()
            .filter_map(|guard| comparison(guard))
            .flat_map(|(a, b)| [a.clone(), b.clone()]);
        let fixed = (sequences.iter().cloned().map(length))
            .chain(of_type(Type::Int).map(Expr::variable))
            .chain(numbers.iter().map(|(_, start)| start.clone()))
            .chain(sides);
        let fixed =
            distinct(fixed.filter(|term| own.variables.iter().all(|name| !term.mentions(name))))
                .into_iter()
                .take(MOST_TERMS)
                .collect();
        let mut taken = Names::default();
        own.scope.iter().for_each(|each| taken.take(&each.name));
        Self {
            own,
            numbers,
            fixed,
            sequences,
            guards,
            needs,
            index: taken.fresh("j"),
            inclusive: inclusive_counter(own),
        }
    }

    /// A claim in which the counter of a range such as `1..=n` goes past its end, as any other does.
    pub fn adapt(&self, claim: &Expr) -> Expr {
        let Some((name, is_spent, rises)) = &self.inclusive else { return claim.clone() };
        let past = is_spent.clone().choice(Expr::int(1), Expr::int(0));
        substitute(
            claim,
            &[(
                name.clone(),
                Expr::variable(name).binary(if *rises { Add } else { Subtract }, past),
            )],
        )
    }

    /// What each path round the loop adds to it.
    fn steps(&self, variable: &Expr) -> Option<Vec<Expr>> {
        if let Some((_, _, rises)) =
            self.inclusive.as_ref().filter(|(name, ..)| Expr::variable(name) == *variable)
        {
            return Some(vec![Expr::int(if *rises { 1 } else { -1 })]);
        }
        let at = self.own.variables.iter().position(|name| Expr::variable(name) == *variable)?;
        Some(distinct(
            self.own
                .rounds
                .iter()
                .map(|round| increase(variable, &round.values[at]))
                .collect::<Option<Vec<_>>>()?,
        ))
    }

    /// Those that each round moves by one, with their first values and whether they rise.
    fn counters(&self) -> impl Iterator<Item = (&Expr, &Expr, bool)> {
        self.numbers.iter().filter_map(|(variable, start)| {
            let step = [1, -1]
                .into_iter()
                .find(|&step| self.steps(variable) == Some(vec![Expr::int(step)]))?;
            Some((variable, start, step > 0))
        })
    }

    fn others(&self, variable: &Expr) -> Vec<Expr> {
        self.numbers
            .iter()
            .map(|(other, _)| other)
            .filter(|other| *other != variable)
            .chain(&self.fixed)
            .cloned()
            .collect()
    }

    pub fn measures(&self) -> Vec<Expr> {
        let gaps = self
            .guards
            .iter()
            .flatten()
            .filter_map(|guard| comparison(guard))
            .flat_map(|(a, b)| [(b, a), (a, b)])
            .map(|(a, b)| a.clone().binary(Subtract, b.clone()));
        let left = self.numbers.iter().flat_map(|(variable, _)| {
            self.fixed
                .iter()
                .map(|end| end.clone().binary(Subtract, variable.clone()))
                .chain([variable.clone()])
        });
        let is_telling = |gap: &Expr| {
            self.own.variables.iter().any(|name| gap.mentions(name))
                && self.sequences.iter().all(|items| !reads(gap, items))
        };
        distinct(gaps.chain(left).filter(is_telling).map(|gap| self.adapt(&gap)))
    }
}

fn reads(claim: &Expr, items: &Expr) -> bool {
    claim.descendants().into_iter().any(|part| matches!(part, Expr::Method(owner, name, _) if **owner == *items && name.as_str() == "index"))
}
