//! The switches by which each assumption of an obligation can be dropped, or asserted.

use std::collections::{BTreeMap, BTreeSet};

use refute_engine::Frame;
use refute_harnessgen::{Assumption, AssumptionOrigin, BindingKind, CallSite, Subject, Switch};

use crate::assumptions::of_binding;
use crate::obligation::Obligation;
use crate::own_code::{Index, Script, is_assumption};

#[derive(Clone, Default)]
pub struct Handle {
    /// The assumption has its clause's line already, and the call does not.
    is_placed: bool,
    /// Empty if it cannot be dropped.
    pub waivers: Vec<Switch>,
    /// Of its calls in the code, by line and column.
    places: BTreeSet<(String, u32)>,
    /// The routine whose precondition it is.
    pub contract: Option<usize>,
    /// Dropping it drops another too, as when one macro makes both.
    pub is_shared: bool,
}

impl Handle {
    fn of(sites: impl IntoIterator<Item = CallSite>) -> Self {
        Self { waivers: sites.into_iter().map(Switch::Waive).collect(), ..Self::default() }
    }

    /// The indices of those that make the assumption.
    pub fn statements(&self, script: &Script, index: &Index) -> Vec<usize> {
        let is_own = |place: &&Frame| self.places.contains(&(index.location(place), place.column));
        (0..script.statements.len())
            .filter(|&at| script.statements[at].assumptions.iter().any(is_own))
            .collect()
    }

    /// It stands for the precondition of a contract that has none.
    pub fn is_empty_contract(&self) -> bool {
        self.contract.is_some() && self.waivers.is_empty()
    }

    /// That of a lone `requires` clause.
    pub fn clause_line(&self) -> Option<u32> {
        match self.waivers[..] {
            [Switch::Waive(site)] | [Switch::Waive(site), Switch::WidenLengths] => {
                self.contract.filter(|_| !self.is_placed).map(|_| (site >> 16) as u32)
            }
            _ => None,
        }
    }

    pub fn demands(&self) -> impl Iterator<Item = Switch> {
        self.waivers.iter().filter_map(|waiver| {
            if let Switch::Waive(site) = waiver { Some(Switch::Demand(*site)) } else { None }
        })
    }
}

/// Whether it is the user's claim about the inputs.
pub fn is_reviewed(assumption: &Assumption) -> bool {
    use AssumptionOrigin::{Environment, Stub, ToolLimit};
    let is_models = assumption.origin == Environment && crate::assumptions::is_premise(assumption);
    !matches!(assumption.origin, ToolLimit | Stub) && !is_models
}

/// The sites of a function's `requires` clauses, in order.
fn preconditions(routine: usize, index: &Index) -> Vec<CallSite> {
    let routines = &index.graph.routines;
    let own = index.graph.reachable([routine]).into_iter().filter(|&each| {
        routines[each].name.starts_with(&routines[routine].name)
            && index.key(each) == index.key(routine)
    });
    let calls = own.flat_map(|each| &routines[each].references).filter(|call| {
        ["<kani::contracts::Call>::requires", "<kani::spec::clause::Clause>::require"]
            .iter()
            .any(|name| routines[call.to].name.starts_with(name))
    });
    BTreeSet::from_iter(calls.filter_map(|call| call.site)).into_iter().collect()
}

fn of_contract(obligation: &Obligation, assumption: &Assumption, index: &Index) -> Option<Handle> {
    if let Some(Subject::Contract { requires, .. }) =
        obligation.recipe.map(|recipe| &recipe.subject)
    {
        let routine = *index
            .routines_of(obligation)
            .first()
            .filter(|_| assumption.name.starts_with("requires"))?;
        let clauses = requires
            .iter()
            .zip(preconditions(routine, index))
            .filter(|(clause, _)| **clause == assumption.statement);
        return Some(Handle {
            contract: Some(routine),
            is_placed: obligation.recipe?.verus.is_some(),
            ..Handle::of(clauses.map(|(_, site)| site))
        });
    }
    let mut proofs = obligation
        .harness
        .bindings
        .iter()
        .filter(|binding| binding.kind == BindingKind::ProofForContract);
    let name = proofs
        .find(|proof| of_binding(proof, &obligation.location).statement == assumption.statement)?
        .function_name();
    let is_named = |&routine: &usize| {
        !index.is_closure(routine)
            && index.function(routine).is_some_and(|function| function.name() == name)
    };
    let named =
        index.graph.reachable(obligation.routine(&index.graph)).into_iter().filter(is_named);
    named
        .map(|routine| Handle {
            contract: Some(routine),
            ..Handle::of(preconditions(routine, index))
        })
        .max_by_key(|handle| handle.waivers.len())
}

/// One for each of the assumptions, which may be those of the obligation in an unpatched build.
pub fn all(obligation: &Obligation, assumptions: &[Assumption], index: &Index) -> Vec<Handle> {
    let routines = &index.graph.routines;
    let mut calls: BTreeMap<String, BTreeMap<u32, BTreeSet<CallSite>>> = BTreeMap::new();
    for routine in index.graph.reachable(obligation.routine(&index.graph)) {
        for call in
            routines[routine].references.iter().filter(|call| is_assumption(&routines[call.to]))
        {
            if let Some(place) = &call.place {
                calls
                    .entry(index.location(place))
                    .or_default()
                    .entry(place.column)
                    .or_default()
                    .extend(call.site);
            }
        }
    }
    let invariant = |assumption| {
        Some(Handle {
            waivers: vec![obligation.target.catalog.invariant_waiver(assumption)?],
            ..Handle::default()
        })
    };
    let mut handles: Vec<Option<Handle>> = assumptions
        .iter()
        .map(|each| match is_reviewed(each) {
            true => of_contract(obligation, each, index).or_else(|| invariant(each)),
            false => Some(Handle::default()),
        })
        .collect();
    // The calls on one line are in the order of their assumptions.
    for (location, columns) in calls {
        let on_line = Vec::from_iter(
            (0..assumptions.len())
                .filter(|&at| handles[at].is_none() && assumptions[at].location == location),
        );
        for (nth, &at) in on_line.iter().enumerate() {
            let own = || {
                columns
                    .iter()
                    .enumerate()
                    .filter(|(index, _)| *index == nth || columns.len() != on_line.len())
                    .map(|(_, call)| call)
            };
            let places = own().map(|(column, _)| (location.clone(), *column)).collect();
            handles[at] =
                Some(Handle { places, ..Handle::of(own().flat_map(|(_, sites)| sites.clone())) });
        }
    }
    let mut handles: Vec<Handle> = handles.into_iter().map(Option::unwrap_or_default).collect();
    for at in 0..handles.len() {
        let shares = |other: &Handle| {
            other.waivers.iter().any(|waiver| handles[at].waivers.contains(waiver))
        };
        handles[at].is_shared = handles.iter().filter(|other| shares(other)).count() > 1;
    }
    let has_assumed_lengths = obligation
        .recipe
        .is_some_and(|recipe| obligation.target.catalog.has_assumed_lengths(recipe));
    for (handle, _) in handles.iter_mut().zip(assumptions).filter(|(handle, each)| {
        has_assumed_lengths && !handle.waivers.is_empty() && each.statement.contains("len")
    }) {
        handle.waivers.push(Switch::WidenLengths);
    }
    handles
}
