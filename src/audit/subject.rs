//! The function that an obligation is about, and the probe that holds its callers to the obligation.

use refute_harnessgen::Patch;
use refute_harnessgen::review::Relation;

use super::handles::Handle;
use super::sites;
use crate::obligation::Obligation;
use crate::own_code::{FunctionKey, Index, Script};

#[derive(Clone)]
pub struct Callee {
    pub key: FunctionKey,
    pub name: String,
}

impl Callee {
    pub fn of(routine: usize, index: &Index) -> Option<Self> {
        Some(Self {
            key: index.key(routine)?,
            name: sites::name(&index.graph.routines[routine].name),
        })
    }
}

/// The first function of the product that an obligation passes its inputs to, after its assumptions.
pub struct Subject {
    pub callee: Callee,
    /// That of the probe's switch and of its patch. The next patch is the callee's.
    pub number: u32,
    pub can_rehearse: bool,
    /// For each assumption.
    pub relations: Vec<Relation>,
}

impl Subject {
    /// Adds the patches.
    pub fn of(
        obligation: &Obligation,
        handles: &[Handle],
        index: &Index,
        patches: &mut Vec<Patch>,
    ) -> Option<Self> {
        let (script, number) = (Script::of(obligation, index)?, patches.len() as u32);
        let statements = &script.statements;
        let first =
            statements.iter().rposition(|each| each.conduct.assumes).map_or(0, |last| last + 1);
        let mut calls = (first..statements.len())
            .flat_map(|at| statements[at].calls.iter().map(move |call| (at, call)));
        let (callee, function, probe) = calls.find_map(|(at, call)| {
            let (place, conduct) = (
                call.place.as_ref()?,
                Vec::from_iter(statements[..at].iter().map(|each| each.conduct)),
            );
            let function = index.function(call.to).filter(|_| !index.is_closure(call.to))?;
            Some((
                Callee::of(call.to, index)?,
                function,
                script.function.probe((place.line, place.column), &conduct, number)?,
            ))
        })?;
        let relation = |handle: &Handle| {
            let makes = |place: &&refute_engine::Frame| {
                handle.places.contains(&(index.location(place), place.column))
            };
            let making = statements
                .iter()
                .zip(&probe.relations)
                .filter(|(each, _)| each.assumptions.iter().any(makes));
            // A helper may be called for an argument and for something else, and then both would be asserted.
            making
                .map(|(_, relation)| *relation)
                .reduce(|a, b| if a == b { a } else { Relation::Behind })
                .unwrap_or(Relation::Unrelated)
        };
        let relations = handles.iter().map(relation).collect();
        patches.extend([probe.patch, function.diverting(number)]);
        Some(Self { callee, number, can_rehearse: probe.can_rehearse, relations })
    }
}
