//! Guesses of what a loop keeps and of what it lessens, the likelier first.

use refute_specs::program::{Fact, Loop, Path, Program, Variable};
use refute_specs::{Expr, Name, Names, Operator, Quantifier, Type};

use crate::definitions::{application, call};
use crate::goals::{arrivals, avoidance, is_told};
use crate::simplify::opposite;
use crate::terms::{conjuncts, distinct, ground_parts, is_quantified, length, rewrite, substitute, within};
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
}

fn since(path: &Path, at: usize) -> Option<&[Fact]> {
    Some(&path.facts[path.facts.iter().position(|fact| *fact == Fact::Within(at))? + 1..])
}

fn tested(facts: &[Fact]) -> Vec<&Expr> {
    facts.iter().flat_map(|fact| if let Fact::Holds(fact) = fact { conjuncts(fact) } else { Vec::new() }).collect()
}

/// `value - variable`, if the variable is one of its terms.
fn increase(variable: &Expr, value: &Expr) -> Option<Expr> {
    match value {
        _ if value == variable => Some(Expr::int(0)),
        Expr::Binary(Subtract, rest, step) if **rest == *variable && let Expr::Int(size) = &**step => Some(Expr::Int(-size)),
        Expr::Binary(Add, a, b) if **a == *variable || **b == *variable => Some(if **a == *variable { (**b).clone() } else { (**a).clone() }),
        Expr::Binary(operator @ (Add | Subtract), a, b) => Some(increase(variable, a)?.binary(*operator, (**b).clone())),
        _ => None,
    }
}

fn comparison(claim: &Expr) -> Option<(&Expr, &Expr)> {
    if let Expr::Binary(Less | AtMost | Greater | AtLeast | Equal | NotEqual, a, b) = claim { Some((a, b)) } else { None }
}

impl<'a> Templates<'a> {
    pub fn new(program: &'a Program, at: usize) -> Self {
        let own = &program.loops[at];
        let guards = Vec::from_iter(own.rounds.iter().map(|round| tested(since(&round.path, at).unwrap_or_default())));
        let hazards = Vec::from_iter(program.hazards.iter().filter(|hazard| since(&hazard.path, at).is_some()));
        let needs = distinct(hazards.iter().flat_map(|hazard| Vec::from_iter(conjuncts(&avoidance(&hazard.path).1).into_iter().map(|part| (part.clone(), is_told(hazard))))));
        let later = program.loops.iter().flat_map(|each| arrivals(each).map(move |arrival| (each, arrival))).filter(|(_, arrival)| since(&arrival.path, at).is_some());
        let mut uses = Vec::from_iter(hazards.iter().map(|hazard| &hazard.path).chain(later.clone().map(|(_, arrival)| &arrival.path)).flat_map(|path| tested(since(path, at).unwrap_or_default())));
        let values = Vec::from_iter(later.flat_map(|(each, arrival)| each.variables.iter().zip(&arrival.values)));
        uses.extend(own.stated.iter().flat_map(|each| &each.claim));
        let matters = |name: &Name| uses.iter().any(|claim| claim.mentions(name)) || values.iter().any(|(target, value)| *target != name && value.mentions(name));
        let of_type = |ty: Type| own.scope.iter().filter(move |each| each.ty == ty).filter(|each| matters(&each.name)).map(|each| &each.name);

        let first = own.variables.iter().zip(&own.entry.values).filter(|(name, _)| of_type(Type::Int).any(|each| each == *name));
        let mut numbers = Vec::from_iter(first.map(|(name, start)| (Expr::variable(name), start.clone())));
        let sequences = Vec::from_iter(own.scope.iter().filter(|each| matches!(each.ty, Type::Seq(_))).map(|each| Expr::variable(&each.name)));
        let changed = own.variables.iter().zip(&own.entry.values).filter(|(name, _)| sequences.contains(&Expr::variable(name)));
        numbers.extend(changed.map(|(name, start)| (length(Expr::variable(name)), length(start.clone()))));
        let sides = guards.iter().flatten().filter_map(|guard| comparison(guard)).flat_map(|(a, b)| [a.clone(), b.clone()]);
        let fixed = (sequences.iter().cloned().map(length)).chain(of_type(Type::Int).map(Expr::variable)).chain(numbers.iter().map(|(_, start)| start.clone())).chain(sides);
        let fixed = distinct(fixed.filter(|term| own.variables.iter().all(|name| !term.mentions(name)))).into_iter().take(MOST_TERMS).collect();
        let mut taken = Names::default();
        own.scope.iter().for_each(|each| taken.take(&each.name));
        Self { own, numbers, fixed, sequences, guards, needs, index: taken.fresh("j") }
    }

    /// What each path round the loop adds to it.
    fn steps(&self, variable: &Expr) -> Option<Vec<Expr>> {
        let at = self.own.variables.iter().position(|name| Expr::variable(name) == *variable)?;
        Some(distinct(self.own.rounds.iter().map(|round| increase(variable, &round.values[at])).collect::<Option<Vec<_>>>()?))
    }

    /// Those that each round moves by one, with their first values and whether they rise.
    fn counters(&self) -> impl Iterator<Item = (&Expr, &Expr, bool)> {
        self.numbers.iter().filter_map(|(variable, start)| {
            let step = [1, -1].into_iter().find(|&step| self.steps(variable) == Some(vec![Expr::int(step)]))?;
            Some((variable, start, step > 0))
        })
    }

    fn others(&self, variable: &Expr) -> Vec<Expr> {
        self.numbers.iter().map(|(other, _)| other).filter(|other| *other != variable).chain(&self.fixed).cloned().collect()
    }

    /// Without quantifiers or calls.
    pub fn plain(&self) -> Vec<Expr> {
        let mut all = Vec::new();
        for operator in [Equal, AtMost, AtLeast, Less, Greater] {
            for (at, (variable, _)) in self.numbers.iter().enumerate() {
                all.extend(self.numbers[at + 1..].iter().map(|(other, _)| other).chain(&self.fixed).map(|other| variable.clone().binary(operator, other.clone())));
            }
        }
        for (counter, start, rises) in self.counters() {
            let rounds = if rises { counter.clone().binary(Subtract, start.clone()) } else { start.clone().binary(Subtract, counter.clone()) };
            for (variable, first) in self.numbers.iter().filter(|(variable, _)| variable != counter) {
                let after = |step: &Expr| first.clone().binary(Add, step.clone().binary(Multiply, rounds.clone()));
                let limits = self.own.scope.iter().filter(|each| matches!(each.ty, Type::Seq(_))).flat_map(|each| each.limits.clone()).flat_map(|(low, high)| [low, high].map(Expr::Int));
                let steps = self.steps(variable).unwrap_or_default().into_iter().chain([Expr::int(1)]).chain(limits);
                for step in distinct(steps).iter().filter(|step| self.own.variables.iter().all(|name| !step.mentions(name))) {
                    all.extend([Equal, AtMost, AtLeast].map(|operator| variable.clone().binary(operator, after(step))));
                }
                // A sum of the counter's values.
                let triangle = |operator| counter.clone().binary(Multiply, counter.clone().binary(operator, Expr::int(1)));
                let doubled = Expr::int(2).binary(Multiply, variable.clone());
                let is_added = self.steps(variable).is_some_and(|steps| steps.iter().any(|step| step.descendants().contains(&counter)));
                all.extend([doubled.clone().binary(Equal, triangle(Subtract)), doubled.binary(Equal, triangle(Add))].into_iter().filter(|_| is_added));
                all.extend(is_added.then(|| variable.clone().binary(Equal, counter.clone().binary(Multiply, counter.clone()))));
            }
            // A range may be empty from the start.
            all.extend(self.fixed.iter().map(|end| counter.clone().binary(if rises { AtMost } else { AtLeast }, end.clone()).binary(Or, counter.clone().binary(Equal, start.clone()))));
        }
        let flags = self.own.scope.iter().filter(|each| each.ty == Type::Bool && self.own.variables.contains(&each.name));
        for flag in flags.flat_map(|flag| [Expr::variable(&flag.name), Expr::variable(&flag.name).negated()]) {
            // An `Option` of the best so far is empty only at first.
            let at_first = self.counters().map(|(counter, start, _)| flag.clone().binary(Or, counter.clone().binary(Equal, start.clone())));
            all.extend([flag.clone()].into_iter().chain(at_first));
        }
        let is_plain = |claim: &Expr| !is_quantified(claim) && claim.descendants().into_iter().all(|part| application(part).is_none());
        all.extend(self.generalisations().into_iter().filter(is_plain));
        all
    }

    /// What is needed in the end, as it is and of only the part that the loop has done.
    fn generalisations(&self) -> Vec<Expr> {
        let mut all = Vec::from_iter(self.needs.iter().map(|(need, _)| need.clone()));
        for (need, _) in self.needs.iter().filter(|(_, is_told)| *is_told) {
            for (variable, _) in &self.numbers {
                for end in self.fixed.iter().filter(|end| !matches!(end, Expr::Int(_))) {
                    let mut claim = rewrite(need, end, variable);
                    if let Some(items) = self.sequences.iter().find(|items| length((*items).clone()) == *end) {
                        let (done, whole) = (items.clone().method("take", vec![variable.clone()]), claim.clone());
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
        within(low.clone(), Expr::variable(&self.index), high.clone()).binary(Implies, claim).quantified(Quantifier::ForAll, std::slice::from_ref(&self.index))
    }

    /// About the items of sequences.
    pub fn rich(&self) -> Vec<Expr> {
        let (mut all, j, zero) = (self.generalisations(), Expr::variable(&self.index), Expr::int(0));
        for (counter, start, rises) in self.counters() {
            let Expr::Variable(name) = counter else { continue };
            let next = |value: &Expr| value.clone().binary(Add, Expr::int(1));
            let (low, high) = if rises { (start.clone(), counter.clone()) } else { (next(counter), next(start)) };
            // What every round has tested held in each earlier one.
            let is_common = |guard: &&&Expr| self.guards.iter().all(|path| path.contains(guard)) && self.own.variables.iter().all(|other| guard.mentions(other) == (other == name));
            let tests = self.guards.iter().take(1).flatten().filter(is_common).filter(|guard| self.sequences.iter().any(|items| reads(guard, items)));
            all.extend(tests.map(|guard| self.for_all(&low, &high, substitute(guard, &[(name.clone(), j.clone())]))));
        }
        let mut values = Vec::from_iter(self.own.scope.iter().filter(|each| each.ty == Type::Int).map(|Variable { name, .. }| Expr::variable(name)));
        values.retain(|value| self.fixed.contains(value) || self.numbers.iter().any(|(number, _)| number == value));
        let chosen = ground_parts(self.guards.iter().flatten().copied(), |part| matches!(part, Expr::Method(_, name, index) if name.as_str() == "index" && matches!(index[..], [Expr::Variable(_)])));
        values.extend(chosen.into_iter().cloned());
        for items in &self.sequences {
            let item = items.clone().method("index", vec![j.clone()]);
            for (edge, _) in &self.numbers {
                let done = items.clone().method("take", vec![edge.clone()]);
                for value in values.iter().filter(|value| *value != edge) {
                    for (low, high) in [(&zero, edge), (edge, &length(items.clone()))] {
                        all.extend([Equal, Less, Greater, AtMost, AtLeast, NotEqual].map(|operator| self.for_all(low, high, item.clone().binary(operator, value.clone()))));
                    }
                    all.push(opposite(self.for_all(&zero, &length(items.clone()), item.clone().binary(NotEqual, value.clone()))));
                }
                for (total, _) in self.numbers.iter().filter(|(total, _)| total != edge) {
                    all.push(total.clone().binary(Equal, call(".sum", vec![done.clone()])));
                    all.extend(self.others(total).into_iter().map(|value| total.clone().binary(Equal, call(".count", vec![done.clone(), value]))));
                }
                for other in self.sequences.iter().filter(|other| *other != items && self.own.variables.iter().any(|name| items.mentions(name))) {
                    let is_same = item.clone().binary(Equal, other.clone().method("index", vec![j.clone()]));
                    all.extend([self.for_all(edge, &length(items.clone()), is_same.clone()), self.for_all(&zero, edge, is_same)]);
                }
            }
        }
        all
    }

    pub fn measures(&self) -> Vec<Expr> {
        let gaps = self.guards.iter().flatten().filter_map(|guard| comparison(guard)).flat_map(|(a, b)| [(b, a), (a, b)]).map(|(a, b)| a.clone().binary(Subtract, b.clone()));
        let left = self.numbers.iter().flat_map(|(variable, _)| self.fixed.iter().map(|end| end.clone().binary(Subtract, variable.clone())).chain([variable.clone()]));
        let is_telling = |gap: &Expr| self.own.variables.iter().any(|name| gap.mentions(name)) && self.sequences.iter().all(|items| !reads(gap, items));
        distinct(gaps.chain(left).filter(is_telling))
    }
}

fn reads(claim: &Expr, items: &Expr) -> bool {
    claim.descendants().into_iter().any(|part| matches!(part, Expr::Method(owner, name, _) if **owner == *items && name.as_str() == "index"))
}
