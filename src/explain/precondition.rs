//! Compiles a precondition where the user would paste it, and checks what is said of it.

use std::path::PathBuf;

use anyhow::Result;
use refute_engine::{Fate, Formula, Frame, Question};
use refute_harnessgen::review::{Conduct, Function};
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

/// Where a precondition can go.
struct Spot<'a> {
    function: Function<'a>,
    /// The one that it goes before. `None` for an attribute.
    statement: Option<usize>,
    file: PathBuf,
}

impl<'a> Spot<'a> {
    /// The best first. `inputs` are the names that it must see, and `stack` is that of the failure.
    fn all(
        inputs: &[String],
        obligation: &Obligation,
        stack: &[Frame],
        index: &'a Index<'a>,
    ) -> Vec<Self> {
        let spot = |routine: usize, statement| {
            Some(Self {
                function: index.function(routine)?,
                statement,
                file: index.key(routine)?.0,
            })
        };
        let sees_all = |spot: &Self| inputs.iter().all(|name| spot.function.binds(name));
        let Some(&routine) = index.routines_of(obligation).first() else { return Vec::new() };
        let Some(script) = Script::of(obligation, index) else {
            return Vec::from_iter(spot(routine, None));
        };
        let own =
            stack.iter().rev().filter(|frame| frame.function.contains(&script.function.name()));
        let mut failing = own.filter_map(|frame| {
            script
                .statements
                .iter()
                .position(|each| each.extent.contains(&(frame.line, frame.column)))
        });
        let before = &script.statements
            [..failing.next().unwrap_or(script.statements.len().saturating_sub(1))];
        // After the assumptions it reads best. Before them, no input has yet been changed or has returned.
        let after = |does: fn(&Conduct) -> bool| {
            before.iter().rposition(|each| does(&each.conduct)).map_or(0, |last| last + 1)
        };
        let mut statements =
            vec![after(|each| each.assumes || each.draws), after(|each| each.draws)];
        statements.dedup();
        // A draw that is passed on at once is named after the parameter.
        let callees = stack.iter().rev().filter_map(|frame| {
            index.graph.routines.iter().position(|each| each.name == frame.function)
        });
        let callees = callees.filter(|&callee| callee != routine && !index.is_closure(callee));
        let own = Vec::from_iter(statements.into_iter().filter_map(|at| spot(routine, Some(at))));
        match callees.filter_map(|callee| spot(callee, Some(0))).find(sees_all) {
            Some(callee) if !own.iter().any(sees_all) => vec![callee],
            _ => own,
        }
    }

    fn pasted(&self, condition: String, obligation: &Obligation) -> Pasted {
        let statement =
            self.statement.and_then(|at| Some(self.function.statements().get(at)?.start.0));
        let rust = match (self.statement, obligation.recipe) {
            (None, _) => format!("#[cfg_attr(refute, refute::requires({condition}))]"),
            _ if !self.function.is_for_checking => {
                format!("#[cfg(kani)]\nkani::assume({condition});")
            }
            (_, None) => format!("kani::assume({condition});"),
            (_, Some(_)) => format!("refute::assume!({condition});"),
        };
        Pasted {
            rust,
            expression: condition,
            before: format!(
                "{}:{}",
                self.file.display(),
                statement.unwrap_or(self.function.line())
            ),
        }
    }
}

/// Adds the patches of each wording. `stack` is that of the failure.
pub fn draft(
    wordings: &[Wording],
    obligation: &Obligation,
    stack: &[Frame],
    index: &Index,
    patches: &mut Vec<Patch>,
) -> Vec<Draft> {
    let mut drafts = Vec::new();
    let usable =
        || wordings.iter().filter(|wording| wording.is_rust && !wording.conjuncts.is_empty());
    let inputs = Vec::from_iter(usable().flat_map(|wording| wording.inputs.clone()));
    for spot in Spot::all(&inputs, obligation, stack, index) {
        for wording in usable() {
            drafts.push(Draft {
                wording: wording.clone(),
                pasted: spot.pasted(wording.negation(), obligation),
                first_patch: patches.len(),
            });
            for condition in [wording.condition(), wording.negation()] {
                let (switch, function) = (Switch::Variant(patches.len() as u32), spot.function);
                patches.push(spot.statement.map_or_else(
                    || function.requiring(switch, &condition),
                    |at| function.assuming(at, switch, &condition),
                ));
            }
        }
    }
    drafts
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
