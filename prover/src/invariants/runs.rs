//! States that loops come to, from running the program's paths on small random inputs.

use fastrand::Rng;
use refute_specs::program::{Arrival, Fact, Program};

use crate::evaluate::Assignment;
use crate::goals::arrivals;
use crate::kernel::Kernel;
use crate::refuter::{oblige, random};
use crate::terms::conjuncts;

const RUNS: usize = 400;
const LONGEST_RUN: usize = 24;
const MOST_STATES: usize = 120;

/// The state that the path brings its loop, if these values take it. It makes up those that are missing.
fn follow(kernel: &Kernel<'_>, arrival: &Arrival, mut values: Assignment, source: &mut Rng) -> Option<Assignment> {
    let missing = Vec::from_iter(arrival.path.variables.iter().filter(|each| !values.0.contains_key(&each.name)));
    values.0.extend(missing.iter().map(|each| (each.name.clone(), random(each, source))));
    for fact in &arrival.path.facts {
        match fact {
            Fact::Defines(name, value) => _ = values.0.insert(name.clone(), values.value(value, &kernel.definitions)?),
            Fact::Holds(fact) => conjuncts(fact).into_iter().for_each(|part| oblige(kernel, part, &missing, &mut values)),
            Fact::Within(_) => {}
        }
    }
    let holds = |fact: &Fact| !matches!(fact, Fact::Holds(fact) if values.truth(fact, &kernel.definitions) != Some(true));
    arrival.path.facts.iter().rev().all(holds).then_some(values)
}

/// For each loop.
pub fn states(kernel: &Kernel<'_>, program: &Program) -> Vec<Vec<Assignment>> {
    let (mut states, mut source) = (vec![Vec::new(); program.loops.len()], Rng::with_seed(0));
    let last_loop = |arrival: &Arrival| arrival.path.facts.iter().rev().find_map(|fact| if let Fact::Within(at) = fact { Some(*at) } else { None });
    let mut ways = Vec::from_iter(program.loops.iter().enumerate().flat_map(|(at, each)| arrivals(each).map(move |arrival| (last_loop(arrival), at, arrival))));
    for _ in 0..RUNS {
        if kernel.is_spent() || states.iter().all(|own| own.len() >= MOST_STATES) {
            break;
        }
        let (mut here, mut values) = (None, Assignment::default());
        source.shuffle(&mut ways);
        for _ in 0..LONGEST_RUN {
            let step = |&(_, at, arrival): &(_, usize, &Arrival)| {
                let (own, before) = (&program.loops[at], follow(kernel, arrival, values.clone(), &mut source)?);
                let mut after = before.clone();
                // What a round has made up is made up anew in the next.
                after.0.retain(|name, _| own.scope.iter().any(|each| each.name == *name));
                for (name, value) in own.variables.iter().zip(&arrival.values) {
                    after.0.insert(name.clone(), before.value(value, &kernel.definitions)?);
                }
                Some((at, after))
            };
            let Some((at, after)) = ways.iter().filter(|(from, ..)| *from == here).find_map(step) else { break };
            if states[at].len() < MOST_STATES && !states[at].contains(&after) {
                states[at].push(after.clone());
            }
            (here, values) = (Some(at), after);
        }
    }
    states
}
