//! Follows one input with its draws unknown, to learn what its run depends on.
//!
//! Within a call of the standard library all paths run and merge, so that `a.min(b)` stays a
//! minimum and does not become whichever of the two it was for this input.

use std::time::Instant;

use super::Search;
use super::world::{Offspring, Rules};
use crate::exec::Occurrence;
use crate::formula::Exporter;
use crate::state::Path;
use crate::strategy::Merging;
use crate::term::{Binary, Evaluator, Node, Term};
use crate::{Draw, Formula, Trail};

/// After this many blocks of one such call, only the input's own path goes on.
const LONGEST_DETOUR: u32 = 400;
const MOST_VALUES: usize = 200;
const MOST_CONDITIONS: usize = 1000;

fn conjuncts(condition: Term, found: &mut Vec<Term>) {
    match (condition.node(), condition.not().node()) {
        (Node::Binary(Binary::And, a, b), _) => {
            [a, b].into_iter().for_each(|each| conjuncts(each, found))
        }
        (_, Node::Binary(Binary::Or, a, b)) => {
            [a, b].into_iter().for_each(|each| conjuncts(each.not(), found))
        }
        _ => found.push(condition),
    }
}

impl Search<'_> {
    /// The input is the example of the first state. A run that is cut short gives what it has.
    pub(super) fn follow_example(&mut self, values: &[Term], witness: &[Draw]) -> Trail {
        let (model, mut evaluator) = (self.start.example.model.clone(), Evaluator::default());
        let mut is_followed = |path: &Path| evaluator.all_hold(&model, &path.conditions());
        let (mut exporter, mut named, mut path) =
            (Exporter::default(), Vec::new(), Path::default());
        let (mut worlds, mut detour) = (vec![self.first_world()], 0);
        let rules = Rules { unwind: u32::MAX, merging: Merging::Careful };
        while let Some(world) = worlds.last_mut().filter(|_| Instant::now() < self.limits.deadline)
        {
            let next =
                world.next_states().map(|(function, states)| (function.is_named, states.count()));
            detour = if next.is_some_and(|(is_users, _)| is_users) { 0 } else { detour + 1 };
            if next.is_some_and(|(_, count)| count > 1) && (detour == 0 || detour > LONGEST_DETOUR)
            {
                world.retain(|state| is_followed(&state.path));
            }
            if let Some(state) = world
                .next_states()
                .and_then(|(_, mut states)| states.next())
                .filter(|_| detour == 0)
            {
                path = state.path.clone();
            }
            let mut offspring = Offspring::default();
            if !world.step(&mut self.executor, rules, &mut offspring) {
                worlds.pop();
            }
            for (term, name) in self.executor.names.drain(..) {
                exporter.names.entry(term).or_insert_with(|| {
                    named.push(term);
                    name.to_owned()
                });
            }
            for mut other in offspring.postponed.into_iter().chain(offspring.doomed) {
                other.retain(|state| is_followed(&state.path));
                worlds.push(other);
            }
            let mut failures = self
                .executor
                .events
                .drain(..)
                .filter(|event| matches!(event.occurrence, Occurrence::Failure(..)));
            if let Some(failure) = failures.find(|event| is_followed(&event.path)) {
                path = failure.path;
                break;
            }
        }
        let integers =
            values.iter().zip(witness).enumerate().filter(|(_, (_, draw))| !draw.scalar.is_float());
        exporter.draws = integers
            .map(|(position, (&term, draw))| (term, Formula::Draw(position, draw.scalar)))
            .collect();
        let mut conditions = Vec::new();
        path.conditions().into_iter().for_each(|condition| conjuncts(condition, &mut conditions));
        // The latest are the nearest to the failure.
        let export = |terms: Vec<Term>, most| {
            terms.into_iter().rev().filter_map(|term| exporter.export(term)).take(most).collect()
        };
        Trail {
            conditions: export(conditions, MOST_CONDITIONS),
            values: export(named, MOST_VALUES),
        }
    }
}
