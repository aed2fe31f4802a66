//! A verdict that uses a contract is no stronger than that contract's own.

use std::collections::BTreeMap;

use refute_harnessgen::{Binding, BindingKind};

use super::outcome::{Outcome, Verdict};
use crate::obligation::Obligation;

fn bindings<'a>(
    obligation: &Obligation<'a>,
    kind: BindingKind,
) -> impl Iterator<Item = &'a Binding> {
    obligation.harness.bindings.iter().filter(move |binding| binding.kind == kind)
}

pub fn relies_on_contracts(obligation: &Obligation) -> bool {
    bindings(obligation, BindingKind::StubVerified).next().is_some()
}

/// The harnesses that may prove a contract. The name narrows them down, and their runs tell which
/// function each really checks. One that passes by panicking proves nothing.
///
/// A written harness may pass only some arguments, so the generated one gets a say too. That does
/// not check what the function modifies, so it can only object.
fn provers(all: &[Obligation], contract: &Binding) -> Vec<usize> {
    let name = contract.function_name();
    let proves = |obligation: &Obligation| {
        let mut proofs = bindings(obligation, BindingKind::ProofForContract);
        !obligation.harness.should_panic && proofs.any(|proof| proof.function_name() == name)
            || obligation.contract_function() == Some(&name)
    };
    (0..all.len()).filter(|&index| proves(&all[index])).collect()
}

fn all_provers(all: &[Obligation], user: usize) -> Vec<usize> {
    bindings(&all[user], BindingKind::StubVerified)
        .flat_map(|contract| provers(all, contract))
        .collect()
}

/// The chosen obligations, followed by the others on which their verdicts depend.
pub fn with_provers(all: &[Obligation], chosen: &[usize]) -> Vec<usize> {
    let mut needed = chosen.to_vec();
    let mut next = 0;
    while let Some(&user) = needed.get(next) {
        for prover in all_provers(all, user) {
            if !needed.contains(&prover) {
                needed.push(prover);
            }
        }
        next += 1;
    }
    needed
}

/// Weakens each outcome to those of its contracts. An obligation is settled once all the provers of
/// its contracts are, so whatever is left at the end rests on a circle.
pub fn settle(all: &[Obligation], outcomes: &mut BTreeMap<usize, Outcome>) {
    let uses_one = |index: &usize| {
        relies_on_contracts(&all[*index]) || !outcomes[index].contracts.replaced.is_empty()
    };
    let mut pending = Vec::from_iter(outcomes.keys().copied().filter(uses_one));
    loop {
        let is_ready = |&user: &usize| {
            let mut instances = outcomes[&user].contracts.replaced.iter();
            instances.all(|instance| {
                provers_of(all, outcomes, user, instance).all(|p| !pending.contains(&p))
            })
        };
        let Some(position) = pending.iter().position(is_ready) else { break };
        let user = pending.remove(position);
        let settled = weakened(all, outcomes, user);
        outcomes.insert(user, settled);
    }
    for (_, outcome) in outcomes.iter_mut().filter(|(index, _)| pending.contains(index)) {
        outcome.weaken(
            Verdict::Unknown,
            "it relies on contracts whose proofs rely on each other".to_owned(),
        );
    }
}

/// Those that checked the instance, and those that failed before they could say what they check.
fn provers_of<'a>(
    all: &'a [Obligation],
    outcomes: &'a BTreeMap<usize, Outcome>,
    user: usize,
    instance: &'a String,
) -> impl Iterator<Item = usize> {
    let contracts = bindings(&all[user], BindingKind::StubVerified);
    let mentioned = contracts.filter(|contract| instance.contains(&contract.function_name()));
    mentioned.flat_map(|contract| provers(all, contract)).filter(move |prover| {
        let checked = &outcomes[prover].contracts.checked;
        checked.contains(instance) || checked.is_empty() && !outcomes[prover].verdict.holds()
    })
}

fn weakened(all: &[Obligation], outcomes: &BTreeMap<usize, Outcome>, user: usize) -> Outcome {
    let mut outcome = outcomes[&user].clone();
    let unproved = |function: &str| {
        format!(
            "no `proof_for_contract` harness checks the contract of `{function}` in the chosen packages"
        )
    };
    let is_written = |prover: &usize| all[*prover].recipe.is_none();
    for contract in bindings(&all[user], BindingKind::StubVerified) {
        if !provers(all, contract).iter().any(is_written) {
            outcome.weaken(Verdict::Unknown, unproved(&contract.target));
        }
    }
    for instance in &outcomes[&user].contracts.replaced {
        if !provers_of(all, outcomes, user, instance).any(|prover| is_written(&prover)) {
            outcome.weaken(Verdict::Unknown, unproved(instance));
        }
        for prover in provers_of(all, outcomes, user, instance) {
            let (name, proof) = (&all[prover].name, &outcomes[&prover]);
            if !is_written(&prover) {
                if let Some(finding) =
                    proof.findings.first().filter(|_| proof.contracts.checked.contains(instance))
                {
                    let inputs = finding
                        .witness
                        .inputs
                        .iter()
                        .map(|input| format!("{} = {}", input.name, input.value));
                    let inputs = inputs.collect::<Vec<_>>().join(", ");
                    outcome.weaken(
                        Verdict::Unknown,
                        format!(
                            "it relies on the contract of `{instance}`, which is false for {inputs}"
                        ),
                    );
                }
                continue;
            }
            if proof.verdict != Verdict::Proved {
                let reason = format!(
                    "it relies on the contract of `{instance}`, and {name} is {}",
                    proof.verdict.word()
                );
                outcome.weaken(proof.verdict.min(Verdict::Unknown), reason);
            }
            // The precondition is asserted here, so it is no assumption of this obligation's.
            let preconditions = bindings(&all[prover], BindingKind::ProofForContract)
                .map(|binding| crate::assumptions::of_binding(binding, &all[prover].location));
            let preconditions: Vec<_> = preconditions.collect();
            for inherited in proof.assumptions.iter().filter(|own| !preconditions.contains(own)) {
                if outcome.assumptions.iter().all(|own| own.statement != inherited.statement) {
                    outcome.assumptions.push(inherited.clone());
                }
            }
        }
    }
    outcome
}
