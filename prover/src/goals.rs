//! What must be shown of a program, given an invariant for each loop. Together these imply that no
//! hazard is met: each invariant holds when its loop starts, each round keeps it, and it is all that
//! is known of a loop's variables.

use refute_specs::program::{Arrival, Fact, Hazard, HazardKind, Loop, Path, Program, Recursion, Site, Variable};
use refute_specs::{Expr, Name, Operator, Type};

use crate::definitions::Definitions;
use crate::sequent::Sequent;
use crate::simplify::{opposite, simplify};
use crate::terms::substitute;

/// For each loop. They must be simplified, and within its scope.
pub type Invariants = [Vec<Expr>];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Hazard(usize),
    /// Of a loop, a way to its head of which the entry is the first, and one of its invariants.
    Arrival { at: usize, way: usize, invariant: usize },
    /// Of a loop, and a way round it.
    Progress { at: usize, round: usize },
    Descent(usize),
}

/// What the source's author would want to see proved. The other hazards are routine.
const TOLD: [&str; 4] = ["the postcondition", "the assertion", "nothing panics", "the obligation"];

pub fn simplified(program: &Program, definitions: &Definitions) -> Program {
    let mut program = program.clone();
    let (mut values, mut paths): (Vec<&mut Expr>, Vec<&mut Path>) = Default::default();
    for Loop { entry, rounds, stated, .. } in &mut program.loops {
        values.extend(stated.iter_mut().filter_map(|each| each.claim.as_mut()));
        for Arrival { path, values: own } in rounds.iter_mut().chain([entry]) {
            values.extend(own);
            paths.push(path);
        }
    }
    paths.extend(program.hazards.iter_mut().map(|hazard| &mut hazard.path));
    paths.extend(program.recursions.iter_mut().map(|each| &mut each.path));
    values.extend(paths.into_iter().flat_map(|path| &mut path.facts).filter_map(|fact| match fact {
        Fact::Holds(value) | Fact::Defines(_, value) => Some(value),
        Fact::Within(_) => None,
    }));
    values.into_iter().for_each(|value| *value = simplify(value, definitions));
    program
}

pub fn arrivals(each: &Loop) -> impl Iterator<Item = &Arrival> + Clone {
    [&each.entry].into_iter().chain(&each.rounds)
}

/// The facts of a path but the last, and that the last is false.
pub fn avoidance(path: &Path) -> (&[Fact], Expr) {
    match path.facts.split_last() {
        Some((Fact::Holds(last), rest)) => (rest, opposite(last.clone())),
        _ => (&path.facts, Expr::Bool(false)),
    }
}

pub fn is_told(hazard: &Hazard) -> bool {
    matches!(&hazard.kind, HazardKind::Failure(claim) if TOLD.iter().any(|start| claim.starts_with(start)))
}

/// The variables of a measure of recursion: the integers among the function's arguments.
pub fn arguments(recursion: &Recursion) -> Vec<Variable> {
    let variable = |at: usize| Variable { name: Name::new(&format!("argument_{}", at + 1)), ty: Type::Int, limits: None };
    (0..recursion.arguments.len()).map(variable).collect()
}

#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// Simplified.
    pub program: &'a Program,
    pub definitions: &'a Definitions,
    pub invariants: &'a Invariants,
    /// For each loop, and last for the recursion.
    pub measures: &'a [Option<Expr>],
}

impl Plan<'_> {
    pub fn goals(&self) -> Vec<Goal> {
        let mut goals = Vec::new();
        for (at, each) in self.program.loops.iter().enumerate() {
            goals.extend((0..self.invariants[at].len()).flat_map(|invariant| self.upkeep(at, invariant)));
            goals.extend((0..each.rounds.len()).filter(|_| self.measures[at].is_some()).map(|round| Goal::Progress { at, round }));
        }
        goals.extend((0..self.program.recursions.len()).filter(|_| self.measures[self.program.loops.len()].is_some()).map(Goal::Descent));
        goals.extend((0..self.program.hazards.len()).filter(|&at| !self.program.hazards[at].is_excluded).map(Goal::Hazard));
        goals
    }

    pub fn upkeep(&self, at: usize, invariant: usize) -> impl Iterator<Item = Goal> + use<> {
        (0..=self.program.loops[at].rounds.len()).map(move |way| Goal::Arrival { at, way, invariant })
    }

    pub fn on(&self, path: &Path, facts: &[Fact], conclusion: Expr) -> Sequent {
        let hypotheses = facts.iter().flat_map(|fact| match fact {
            Fact::Holds(fact) => vec![fact.clone()],
            Fact::Defines(name, value) => vec![Expr::variable(name).binary(Operator::Equal, value.clone())],
            Fact::Within(at) => self.invariants[*at].clone(),
        });
        Sequent::new(path.variables.clone(), hypotheses, conclusion)
    }

    /// A claim about a loop's variables, for the values that an arrival brings.
    pub fn after(&self, at: usize, arrival: &Arrival, claim: &Expr) -> Expr {
        let values = Vec::from_iter(self.program.loops[at].variables.iter().cloned().zip(arrival.values.iter().cloned()));
        simplify(&substitute(claim, &values), self.definitions)
    }

    pub fn sequent(&self, goal: Goal) -> Sequent {
        let measure = |at: usize| self.measures[at].clone().expect("only a measure has such a goal");
        let lessens = |before: Expr, after: Expr| Expr::all([before.clone().binary(Operator::AtLeast, Expr::int(0)), after.binary(Operator::Less, before)]);
        let (path, conclusion) = match goal {
            Goal::Hazard(at) => {
                let path = &self.program.hazards[at].path;
                let (facts, conclusion) = avoidance(path);
                return self.on(path, facts, conclusion);
            }
            Goal::Arrival { at, way, invariant } => {
                let arrival = arrivals(&self.program.loops[at]).nth(way).expect("it is one of the loop's");
                (&arrival.path, self.after(at, arrival, &self.invariants[at][invariant]))
            }
            Goal::Progress { at, round } => {
                let arrival = &self.program.loops[at].rounds[round];
                (&arrival.path, lessens(measure(at), self.after(at, arrival, &measure(at))))
            }
            Goal::Descent(at) => {
                let recursion = &self.program.recursions[at];
                let [outer, inner] = [0, 1].map(|side| {
                    let values = arguments(recursion).into_iter().zip(&recursion.arguments).map(|(variable, pair)| (variable.name, pair[side].clone()));
                    substitute(&measure(self.program.loops.len()), &Vec::from_iter(values))
                });
                (&recursion.path, simplify(&lessens(outer, inner), self.definitions))
            }
        };
        self.on(path, &path.facts, conclusion)
    }

    /// It has no line in it, so that it stays the same when code moves.
    pub fn statement(&self, goal: Goal) -> String {
        let way = |at: usize, round: usize| match self.program.loops[at].rounds.len() {
            1 => format!("loop {}", at + 1),
            _ => format!("path {} of loop {}", round + 1, at + 1),
        };
        match goal {
            Goal::Hazard(at) => {
                let Hazard { kind, site, path, .. } = &self.program.hazards[at];
                let claim = match kind {
                    HazardKind::Failure(claim) => claim,
                    HazardKind::Unfollowed(_) => "all can be followed",
                };
                format!("in `{}`, {claim}: {}", site.function, avoidance(path).1)
            }
            Goal::Arrival { at, way: 0, invariant } => format!("loop {} starts with: {}", at + 1, self.invariants[at][invariant]),
            Goal::Arrival { at, way: later, invariant } => format!("{} keeps: {}", way(at, later - 1), self.invariants[at][invariant]),
            Goal::Progress { at, round } => format!("{} lessens its measure", way(at, round)),
            Goal::Descent(at) => format!("recursive call {} lessens its measure", at + 1),
        }
    }

    pub fn site(&self, goal: Goal) -> &Site {
        match goal {
            Goal::Hazard(at) => &self.program.hazards[at].site,
            Goal::Arrival { at, .. } | Goal::Progress { at, .. } => &self.program.loops[at].site,
            Goal::Descent(at) => &self.program.recursions[at].site,
        }
    }
}
