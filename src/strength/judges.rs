//! The obligations that judge mutants. Only one that holds on the real code can.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use refute_harnessgen::{BindingKind, mutate};

use crate::check::{Outcome, Pool, Verdict};
use crate::console::{self, Progress};
use crate::obligation::Obligation;
use crate::own_code;
use crate::project::Package;
use crate::settings::Engine;

pub struct Judge<'a> {
    pub obligation: &'a Obligation<'a>,
    /// The numbers of the mutants in the code that it can call.
    pub reaches: BTreeSet<u32>,
    /// On the real code.
    pub outcome: Outcome,
}

impl Judge<'_> {
    pub fn holds(&self) -> bool {
        self.outcome.verdict.holds()
    }

    /// It might well reject a mutant, but must not be asked.
    pub fn is_barred(&self) -> bool {
        self.obligation.effect.is_some() && self.outcome.verdict != Verdict::Skipped
    }
}

/// The chosen obligations and those that prove the contracts that they rely on, in order. A caller
/// that is given a contract never runs the body, which is then for the contract's proof to judge.
pub fn with_provers<'a>(all: &'a [Obligation<'a>], chosen: &[usize]) -> Vec<&'a Obligation<'a>> {
    let named = |index: usize, kind: BindingKind| {
        let bindings = all[index].harness.bindings.iter().filter(move |each| each.kind == kind);
        bindings.map(|binding| binding.function_name())
    };
    let (mut needed, mut pending) = (BTreeSet::new(), chosen.to_vec());
    while let Some(user) = pending.pop() {
        if needed.insert(user) {
            for contract in named(user, BindingKind::StubVerified) {
                let proves = |&index: &usize| {
                    named(index, BindingKind::ProofForContract).any(|name| name == contract)
                };
                pending.extend((0..all.len()).filter(proves));
            }
        }
    }
    needed.into_iter().map(|index| &all[index]).collect()
}

/// Decides each with no mutant on. Those that reach no mutant are left out.
pub fn appoint<'a>(pool: Pool<'a>, obligations: &'a [Obligation<'a>]) -> Result<Vec<Judge<'a>>> {
    let mut candidates = Vec::new();
    for of_target in obligations.chunk_by(|a, b| std::ptr::eq(a.target, b.target)) {
        let graph = own_code::call_graph(pool.project, of_target[0].target)?;
        for obligation in of_target {
            let routines = graph.reachable(obligation.routine(&graph)).into_iter();
            let reaches: BTreeSet<u32> = routines
                .filter_map(|index| mutate::number_of_switch(&graph.routines[index].name))
                .collect();
            if !reaches.is_empty() {
                candidates.push((obligation, reaches));
            }
        }
    }

    console::status("Checking", "the real code");
    let packages: Vec<_> = (candidates.iter())
        .map(|(real, _)| hurried(real.package, Duration::MAX, real.package.settings.engine()))
        .collect();
    let trials: Vec<_> = (candidates.iter().zip(&packages).enumerate())
        .map(|(job, (&(real, _), package))| (job, Obligation { package, ..real.clone() }))
        .collect();
    let progress = Progress::new(trials.len());
    let outcomes = pool.map(&trials, |decider, (job, obligation)| {
        progress.running(*job, obligation.name.clone());
        let outcome = match &obligation.effect {
            Some(effect) if obligation.skipped().is_none() => {
                Outcome::unknown(format!("{effect}; `--allow-effects` would run it on mutants"))
            }
            _ => decider.decide(obligation, &|_| ()),
        };
        progress.finished(*job, None);
        outcome
    });
    let judge = |((obligation, reaches), outcome)| Judge { obligation, reaches, outcome };
    Ok(candidates.into_iter().zip(outcomes).map(judge).collect())
}

/// The same package, whose obligations stop at their first failure or after this time.
pub fn hurried(package: &Package, time: Duration, engine: Engine) -> Package {
    package.with(package.settings.hurried(time, engine))
}
