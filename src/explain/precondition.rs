//! Compiles a precondition where the user would paste it, and checks what is said of it.

use anyhow::Result;
use refute_engine::{Fate, Formula, Frame, Question};
use refute_harnessgen::{Patch, Switch};
use refute_witnesses::Witness;

use super::explanation::{Pasted, Precondition};
use super::oracle::{Oracle, Search};
use super::wording::Wording;
use crate::check::{Decider, Failure};
use crate::obligation::Obligation;
use crate::own_code::{Index, Script};

/// One way to write the condition, not yet compiled.
pub struct Draft {
    pub wording: Wording,
    pasted: Pasted,
    /// The patch with this number assumes the condition, and the next its negation.
    first_patch: usize,
}

/// Adds the patches of each wording. `stack` is that of the failure.
pub fn draft(
    wordings: &[Wording],
    obligation: &Obligation,
    stack: &[Frame],
    index: &Index,
    patches: &mut Vec<Patch>,
) -> Vec<Draft> {
    let Some(function) =
        index.routines_of(obligation).first().and_then(|&routine| index.function(routine))
    else {
        return Vec::new();
    };
    let script = Script::of(obligation, index);
    let statement = script.as_ref().map(|script| {
        let own = stack.iter().rev().filter(|frame| frame.function.contains(&function.name()));
        let failing = own
            .filter_map(|frame| {
                script
                    .statements
                    .iter()
                    .position(|each| each.extent.contains(&(frame.line, frame.column)))
            })
            .next();
        script.first_after_set_up(failing.unwrap_or(script.statements.len().saturating_sub(1)))
    });
    let line = script
        .zip(statement)
        .and_then(|(script, at)| Some(script.statements.get(at)?.extent.start.0));
    let file = obligation.location.rsplit_once(':').map_or("", |(file, _)| file);
    let before = format!("{file}:{}", line.unwrap_or(function.line()));
    let draft = |wording: &Wording| {
        let (negation, first_patch) = (wording.negation(), patches.len());
        for condition in [wording.condition(), negation.clone()] {
            let switch = Switch::Variant(patches.len() as u32);
            patches.push(statement.map_or_else(
                || function.requiring(switch, &condition),
                |at| function.assuming(at, switch, &condition),
            ));
        }
        let rust = match (statement, obligation.recipe) {
            (None, _) => format!("#[cfg_attr(refute, refute::requires({negation}))]"),
            (_, None) => format!("kani::assume({negation});"),
            (_, Some(_)) => format!("refute::assume!({negation});"),
        };
        Draft {
            wording: wording.clone(),
            pasted: Pasted { rust, expression: negation, before: before.clone() },
            first_patch,
        }
    };
    wordings
        .iter()
        .filter(|wording| wording.is_rust && !wording.conjuncts.is_empty())
        .map(draft)
        .collect()
}

impl Draft {
    /// An error says why it is no precondition.
    pub fn check<'a>(
        &self,
        variants: &'a [Obligation<'a>; 2],
        witness: &Witness,
        decider: &mut Decider<'a, '_>,
    ) -> Result<Precondition, String> {
        let [with_condition, with_negation] = variants;
        let dropped =
            with_condition.target.dropped_patches().map_err(|error| format!("{error:#}"))?;
        if let Some(error) = [0, 1].iter().find_map(|next| dropped.get(&(self.first_patch + next)))
        {
            return Err(format!("the condition does not compile there: {error}"));
        }
        let (project, solvers, worker) = (decider.project, decider.solvers, &mut decider.worker);
        let mut oracle = Oracle {
            project,
            obligation: with_condition,
            witness: &witness.draws,
            solvers,
            worker,
            deadline: std::time::Instant::now(),
        };
        let question = Question::Find {
            condition: Formula::TRUE,
            fates: vec![Fate::Passes, Fate::FailsOtherwise],
        };
        let report = oracle
            .ask_within(question, with_condition.package.settings.timeout())
            .map_err(|error| format!("{error:#}"))?;
        if !matches!(oracle.read(report), Search::Absent(_)) {
            return Err("the engine could not confirm the condition as it would be compiled there"
                .to_owned());
        }
        let outcome = decider.decide(with_negation, &|_| ());
        let next = outcome.findings.first().map(|finding| Failure::of(&finding.witness));
        Ok(Precondition {
            pasted: self.pasted.clone(),
            verdict: outcome.verdict,
            reason: outcome.reason,
            next,
        })
    }

    /// The obligation with the condition assumed, and with its negation.
    pub fn variants<'a>(&self, obligation: &Obligation<'a>) -> [Obligation<'a>; 2] {
        [0, 1].map(|next| obligation.with([Switch::Variant((self.first_patch + next) as u32)]))
    }
}
