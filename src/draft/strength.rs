//! Which mutants of the function the contract rejects, and each postcondition alone.

use anyhow::Result;
use refute_harnessgen::draft::{Function, Trial};
use refute_harnessgen::mutate::Mutation;

use super::candidates::Candidates;
use super::workshop::{Workshop, variant};
use crate::check::Outcome;
use crate::console;
use crate::obligation::Obligation;
use crate::project::Project;
use crate::strength::{self, Mutant};

/// The function's own come first, and then those of what it calls. Too many are thinned evenly.
pub fn choose(
    project: &Project,
    obligation: &Obligation,
    function: &Function,
    most: usize,
) -> Result<Vec<Mutation>> {
    let thinned = |all: Vec<Mutation>, most: usize| {
        let count = most.min(all.len());
        Vec::from_iter((0..count).map(|at| all[at * all.len() / count].clone()))
    };
    let is_own = |it: &Mutation| it.file == function.file && function.lines.contains(&it.line);
    let all = strength::mutations_of_function(project, obligation)?;
    let (own, called) = all.into_iter().partition(is_own);
    let own = thinned(own, most);
    let called = thinned(called, most - own.len());
    Ok([own, called].concat())
}

/// `outcome` is that of the whole contract.
pub fn measure(
    workshop: &mut Workshop,
    candidates: &mut Candidates,
    outcome: &Outcome,
    mutations: &[Mutation],
) -> Result<Vec<Mutant>> {
    let (function, contract) = (workshop.function, candidates.contract());
    if mutations.is_empty() || contract.is_empty() {
        return Ok(Vec::new());
    }
    console::status("Mutating", &format!("with {} changes to try", mutations.len()));
    let mut patches = candidates.patches(function, &contract);
    patches.extend((0..).zip(mutations).map(|(number, mutation)| mutation.patch(number)));
    let claims =
        Vec::from_iter(contract.into_iter().filter(|&it| !candidates[it].is_precondition()));
    let (mutants, tallies) = workshop.build(function.frame(), &patches, |pool, obligation| {
        let given = variant(obligation, candidates.preconditions());
        // A failure counts for the contract, unless the real code fails too, but never for a clause.
        let excuse = (!outcome.verdict.holds()).then_some(Trial::OnlyReturning);
        let whole = variant(&given, claims.iter().copied().map(Trial::Claim).chain(excuse));
        let parts =
            claims.iter().map(|&it| variant(&given, [Trial::OnlyReturning, Trial::Claim(it)]));
        strength::of_parts(pool, &Vec::from_iter([whole].into_iter().chain(parts)), mutations)
    })?;
    claims.into_iter().zip(tallies).for_each(|(number, it)| candidates[number].strength = Some(it));
    Ok(mutants)
}
