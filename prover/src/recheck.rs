//! Whether a proof holds of a program as it is now. It proposes nothing.

use std::time::{Duration, Instant};

use refute_specs::program::{Program, Variable};
use refute_specs::{Expr, Type};

use crate::checker::Checker;
use crate::definitions::Definitions;
use crate::goals::{self, Plan};
use crate::kernel::{Kernel, Setting};
use crate::proof::Proof;

/// For each question. It is several times what a search allows, so that a busy machine agrees.
pub const PATIENCE: Duration = Duration::from_secs(15);

/// An error says which step does not hold.
pub fn recheck(program: &Program, proof: &Proof, checker: &dyn Checker, deadline: Instant) -> Result<(), String> {
    let kernel = Kernel::new(checker, Definitions::of(program)?, deadline);
    check(&kernel, &goals::simplified(program, &kernel.definitions), proof).map_err(|fault| match kernel.trouble.get() {
        Some(trouble) => trouble.clone(),
        None if kernel.is_spent() => format!("time ran out at {}", fault.split(':').next().unwrap_or_default()),
        None => fault,
    })
}

fn check(kernel: &Kernel<'_>, program: &Program, proof: &Proof) -> Result<(), String> {
    for (at, lemma) in proof.lemmas.iter().enumerate() {
        kernel.establish(lemma, &(at + 1).to_string(), PATIENCE)?;
    }
    if !program.loops.iter().map(|each| &each.site.function).eq(proof.loops.iter().map(|each| &each.function)) {
        return Err("the code's loops are not those of the proof".to_owned());
    }
    let (mut invariants, mut measures, first) = (Vec::new(), Vec::new(), proof.lemmas.len() + proof.contracts.len() + 1);
    let admit = |at: usize, value: &Expr, ty: Type, scope: &[Variable]| kernel.admit(value, &ty, scope).map_err(|why| format!("step {}: {why}", first + at));
    for (at, (own, each)) in proof.loops.iter().zip(&program.loops).enumerate() {
        invariants.push(own.invariants.iter().map(|claim| admit(at, claim, Type::Bool, &each.scope)).collect::<Result<_, _>>()?);
        measures.push(own.measure.as_ref().map(|measure| admit(at, measure, Type::Int, &each.scope)).transpose()?);
    }
    let fewest = program.recursions.iter().map(goals::arguments).min_by_key(Vec::len).unwrap_or_default();
    measures.push(proof.recursion.as_ref().map(|measure| admit(proof.loops.len(), measure, Type::Int, &fewest)).transpose()?);

    let plan = Plan { program, definitions: &kernel.definitions, invariants: &invariants, measures: &measures };
    let (number, mut is_used) = (|at: usize| (proof.preamble() + at + 1).to_string(), vec![false; proof.steps.len()]);
    for goal in plan.goals() {
        let (statement, sequent) = (plan.statement(goal), plan.sequent(goal));
        // Goals on different paths may state the same, and each may have a step of its own.
        let mut own = Vec::from_iter((0..proof.steps.len()).filter(|&at| proof.steps[at].0 == statement));
        own.sort_by_key(|&at| is_used[at]);
        let mut fault = None;
        let holds = |&at: &usize| {
            let outcome = kernel.check(&sequent, &proof.steps[at].1, &number(at), Setting { lemma: None, patience: PATIENCE });
            outcome.map_err(|why| _ = fault.get_or_insert(why)).is_ok()
        };
        match own.into_iter().find(holds) {
            Some(at) => is_used[at] = true,
            None if kernel.directly(&sequent, PATIENCE).is_some() => {}
            None => return Err(fault.unwrap_or_else(|| format!("step {}: it is not shown that {statement}", number(proof.steps.len())))),
        }
    }
    match is_used.iter().position(|is_used| !is_used) {
        Some(at) => Err(format!("step {}: it shows nothing that the code needs", number(at))),
        None => Ok(()),
    }
}
