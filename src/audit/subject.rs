//! The functions that an obligation is about, and the probes that hold their callers to the obligation.

use refute_harnessgen::review::{Probe, Relation};
use refute_harnessgen::{Patch, Switch};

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

/// The patch that turns an obligation into its probes, and the one that leads to this probe. The
/// second's place in the list is also the number of its switch.
#[derive(Clone, Copy)]
pub struct ProbePatches(pub [usize; 2]);

impl ProbePatches {
    pub fn switch(self) -> Switch {
        Switch::Variant(self.0[1] as u32)
    }
}

/// A function of the product that an obligation passes its inputs to.
pub struct Subject {
    pub callee: Callee,
    pub patches: ProbePatches,
    /// Of the statement with the call.
    pub first_line: u32,
    pub can_rehearse: bool,
    /// For each assumption. `None` unless a statement before the call's makes it.
    pub relations: Vec<Option<Relation>>,
}

impl Subject {
    /// The first call of each such function, unless an assumption needs it. Adds the patches.
    pub fn all(
        obligation: &Obligation,
        handles: &[Handle],
        index: &Index,
        patches: &mut Vec<Patch>,
    ) -> Vec<Self> {
        let Some(script) = Script::of(obligation, index) else { return Vec::new() };
        let (conduct, own_patch) = (script.conduct(), patches.len());
        let mut found: Vec<(Self, Probe, Patch)> = Vec::new();
        let statements = script.statements.iter().enumerate().filter(|(at, each)| {
            !each.calls.is_empty() && !script.function.serves_assumption(*at, &conduct)
        });
        for (at, statement, call) in
            statements.flat_map(|(at, each)| each.calls.iter().map(move |call| (at, each, call)))
        {
            let number = own_patch + 1 + found.len();
            let subject = || {
                let (place, function) = (
                    call.place.as_ref()?,
                    index.function(call.to).filter(|_| !index.is_closure(call.to))?,
                );
                let callee = Callee::of(call.to, index).filter(|callee| {
                    found.iter().all(|(known, ..)| known.callee.key != callee.key)
                })?;
                let probe = script.function.probe(
                    at,
                    (place.line, place.column),
                    &conduct,
                    number as u32,
                )?;
                // A helper may be called for an argument and for something else, and then both would be asserted.
                let relation = |handle: &Handle| {
                    let making = handle
                        .statements(&script, index)
                        .into_iter()
                        .filter_map(|at| probe.relations.get(at).copied());
                    making.reduce(|a, b| if a == b { a } else { Relation::Behind })
                };
                let (relations, patches) =
                    (handles.iter().map(relation).collect(), ProbePatches([own_patch, number]));
                let subject = Self {
                    callee,
                    patches,
                    first_line: statement.extent.start.0,
                    can_rehearse: probe.can_rehearse,
                    relations,
                };
                Some((subject, probe, function.diverting(number as u32)))
            };
            found.extend(subject());
        }
        if !found.is_empty() {
            patches.push(
                script.function.probing(&Vec::from_iter(found.iter().map(|(_, probe, _)| probe))),
            );
        }
        let (subjects, diversions): (Vec<_>, Vec<_>) =
            found.into_iter().map(|(subject, _, diversion)| (subject, diversion)).unzip();
        patches.extend(diversions);
        subjects
    }
}
