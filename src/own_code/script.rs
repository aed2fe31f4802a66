//! What each statement of an obligation's own body does.

use std::collections::HashSet;
use std::ops::Range;

use refute_engine::{Frame, Reference, Routine};
use refute_harnessgen::Subject;
use refute_harnessgen::review::{Conduct, Function, Position};

use super::Index;
use crate::obligation::Obligation;

pub struct Script<'a> {
    pub function: Function<'a>,
    pub statements: Vec<Statement<'a>>,
}

pub struct Statement<'a> {
    pub extent: Range<Position>,
    pub conduct: Conduct,
    /// Where it assumes something, itself or in a helper.
    pub assumptions: Vec<&'a Frame>,
    /// The calls of the code under test that it makes itself, in order.
    pub calls: Vec<&'a Reference>,
}

impl<'a> Script<'a> {
    /// `None` unless someone wrote it as a function, outside any macro.
    pub fn of(obligation: &Obligation, index: &'a Index<'a>) -> Option<Self> {
        obligation
            .recipe
            .is_none_or(|recipe| recipe.subject == Subject::Obligation)
            .then_some(())?;
        let routine = *index.routines_of(obligation).first()?;
        let (function, references) =
            (index.function(routine)?, &index.graph.routines[routine].references);
        let statement = |extent: Range<Position>| {
            let is_within = |reference: &&Reference| {
                reference
                    .place
                    .as_ref()
                    .is_some_and(|place| extent.contains(&(place.line, place.column)))
            };
            Statement::of(references.iter().filter(is_within).collect(), extent.clone(), index)
        };
        Some(Self {
            function,
            statements: function.statements().into_iter().map(statement).collect(),
        })
    }

    pub fn conduct(&self) -> Vec<Conduct> {
        self.statements.iter().map(|each| each.conduct).collect()
    }
}

impl<'a> Statement<'a> {
    fn of(own: Vec<&'a Reference>, extent: Range<Position>, index: &'a Index<'a>) -> Self {
        let calls = own
            .iter()
            .copied()
            .filter(|reference| reference.is_call && index.is_product(reference.to))
            .collect();
        let (mut draws, mut assumptions) = (false, Vec::new());
        let (mut pending, mut seen) = (own, HashSet::new());
        while let Some(reference) = pending.pop() {
            let routine = &index.graph.routines[reference.to];
            if let Some(name) = routine.name.strip_prefix("kani::") {
                draws |=
                    ["any", "bounded_any", "vec::"].iter().any(|start| name.starts_with(start));
                assumptions.extend(reference.place.as_ref().filter(|_| is_assumption(routine)));
            } else if routine.name.contains("Arbitrary>::") {
                draws = true;
            } else if !index.is_product(reference.to) && seen.insert(reference.to) {
                pending.extend(&routine.references);
            }
        }
        Self {
            extent,
            conduct: Conduct { assumes: !assumptions.is_empty(), draws },
            assumptions,
            calls,
        }
    }
}

/// Whether a call of it is an assumption.
pub fn is_assumption(Routine { name, .. }: &Routine) -> bool {
    ["kani::assume", "kani::review::assumed"].contains(&name.as_str())
        || ["kani::any_where::<", "kani::callers::such_that::<"]
            .iter()
            .any(|start| name.starts_with(start))
}
