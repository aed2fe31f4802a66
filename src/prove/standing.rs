//! Whether a proof holds of the code as it is now, with the proofs of the contracts that it rests on.

use std::time::Instant;

use refute_engine::{Credulous, Goal, Premise, Replacement, Report, Request};
use refute_harnessgen::BindingKind;
use refute_prover::{Proof, Z3};
use refute_specs::program::Function;
use refute_witnesses::Family;

use super::{Proofs, files};
use crate::check::{Decider, describe_gaps, relies_on_contracts, request};
use crate::obligation::Obligation;

/// What a proof that holds comes with.
#[derive(Clone)]
pub struct Standing {
    pub premises: Vec<Premise>,
    pub terminates: bool,
    /// The names of the obligations whose contracts it rests on.
    pub contracts: Vec<String>,
    /// The function whose calls its contract may now stand in for.
    pub replaceable: Option<Function>,
}

/// One obligation's turn, with those whose proofs wait for it.
#[derive(Clone, Copy)]
pub struct Turn<'a> {
    pub index: usize,
    pub waiting: &'a [usize],
    pub deadline: Instant,
}

/// Whether its contract has been put to every call that could be made, and not just to some.
pub fn is_general(obligation: &Obligation) -> bool {
    obligation.contract_function().is_some()
        && obligation
            .recipe
            .is_some_and(|recipe| obligation.target.catalog.makes_every_input(recipe))
}

/// A contract was proved of the code without any stub.
pub fn can_use_contracts(obligation: &Obligation) -> bool {
    obligation.harness.bindings.iter().all(|binding| binding.kind == BindingKind::ProofForContract)
}

impl Proofs<'_> {
    pub(super) fn checker(&self, obligation: &Obligation) -> Result<Z3, String> {
        let z3 = self.solvers.z3.as_ref().ok_or("a proof needs Z3, which is missing")?;
        let mut command = crate::process::command(z3);
        command.arg(format!(
            "-memory:{}",
            (obligation.package.settings.memory().as_u64() >> 20).clamp(1, 1 << 24)
        ));
        Ok(Z3::new(command, Family::spawn))
    }

    /// The report has a program unless it has a gap.
    pub(super) fn describe(
        &self,
        decider: &mut Decider,
        turn: Turn,
        functions: Vec<Function>,
    ) -> Result<Report, String> {
        let obligation = &self.all[turn.index];
        if relies_on_contracts(obligation) {
            return Err("a harness with `stub_verified` cannot have a proof; without it, `prove` uses contracts by itself".to_owned());
        }
        if !functions.is_empty() && !can_use_contracts(obligation) {
            return Err("a harness with stubs can use no contract".to_owned());
        }
        let (goal, time_limit) = (
            Goal::Logic(Replacement { functions, recursion: is_general(obligation) }),
            turn.deadline.saturating_duration_since(Instant::now()),
        );
        // A documented panic is a failure like any other here.
        let request = Request {
            solvers: self.solvers.clone(),
            goal,
            time_limit,
            expects_panic: obligation.harness.should_panic,
            ..request(obligation)
        };
        let report = decider
            .worker
            .check(&obligation.target.sources, &request, &mut Credulous)
            .map_err(|error| format!("{error:#}"))?;
        if report
            .program
            .as_ref()
            .is_some_and(|program| program.has_effects && !program.recursions.is_empty())
        {
            return Err("a contract cannot stand in for the recursive calls of a function that changes its arguments or a static".to_owned());
        }
        Ok(report)
    }

    pub(super) fn gaps(&self, index: usize, report: &Report) -> String {
        describe_gaps(report, self.project, &self.all[index], None)
    }

    /// Of its stored proof. None if it has none.
    pub(super) fn standing(
        &self,
        decider: &mut Decider,
        turn: Turn,
    ) -> Option<Result<Standing, String>> {
        if let Some(known) = self.recall(turn.index) {
            return Some(Ok(known));
        }
        Some(
            files::load(&self.all[turn.index])?
                .and_then(|proof| self.recheck(decider, turn, &proof)),
        )
    }

    pub(super) fn recheck(
        &self,
        decider: &mut Decider,
        turn: Turn,
        proof: &Proof,
    ) -> Result<Standing, String> {
        let (obligation, waiting) = (&self.all[turn.index], [turn.waiting, &[turn.index]].concat());
        let mut callees = Vec::new();
        for id in &proof.contracts {
            let index = self.all.iter().position(|each| each.id == *id).ok_or_else(|| {
                format!("it uses the contract of {id}, which is no obligation of this run")
            })?;
            let name = &self.all[index].name;
            if waiting.contains(&index) {
                return Err(format!(
                    "it uses the contract of {name}, whose proof rests on it in a circle"
                ));
            }
            let standing = self
                .standing(decider, Turn { index, waiting: &waiting, ..turn })
                .unwrap_or(Err("it has none".to_owned()));
            callees.push((
                name,
                standing.map_err(|why| format!("it needs a proof of {name}: {why}"))?,
            ));
        }
        let function = |(name, standing): &(_, Standing)| {
            standing
                .replaceable
                .clone()
                .ok_or_else(|| format!("the contract of {name} cannot stand in for its calls"))
        };
        let report =
            self.describe(decider, turn, callees.iter().map(function).collect::<Result<_, _>>()?)?;
        let program = report.program.as_ref().ok_or_else(|| self.gaps(turn.index, &report))?;
        refute_prover::recheck(program, proof, &self.checker(obligation)?, turn.deadline)?;

        let mut premises = Vec::from_iter(
            callees
                .iter()
                .flat_map(|(_, standing)| &standing.premises)
                .chain(&report.premises)
                .copied(),
        );
        premises.sort();
        premises.dedup();
        let is_measured = proof.loops.iter().all(|each| each.measure.is_some())
            && (program.recursions.is_empty() || proof.recursion.is_some());
        let standing = Standing {
            premises,
            terminates: is_measured && callees.iter().all(|(_, standing)| standing.terminates),
            contracts: callees.iter().map(|(name, _)| (*name).clone()).collect(),
            replaceable: program
                .subject
                .clone()
                .filter(|_| is_general(obligation) && !program.has_effects),
        };
        self.remember(turn.index, standing.clone());
        Ok(standing)
    }
}
