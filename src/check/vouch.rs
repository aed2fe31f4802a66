//! The outcome of an obligation that a proof shows not to fail. A search is still needed, for an input
//! that gets to the end and for those that meet its covers.

use refute_engine::{CoverStatus, Credulous, Goal, Premise, Request};
use refute_harnessgen::{Assumption, Switch};

use super::conclude::{contracts_and_covers, require_contract};
use super::decide::{Decider, request};
use super::{Footing, Outcome, Verdict};
use crate::assumptions::of_premise;
use crate::obligation::Obligation;

impl Decider<'_, '_> {
    pub fn vouch(&mut self, obligation: &Obligation, premises: &[Premise]) -> Outcome {
        // The proof has seen to Verus's clauses, and some of them may be beyond a run.
        let is_verus = obligation.recipe.is_some_and(|recipe| recipe.verus.is_some());
        let (base, settings) = (
            request(&obligation.with(is_verus.then_some(Switch::OnlyChosenClauses))),
            &obligation.package.settings,
        );
        let search = |sizes| {
            let (solvers, time_limit) = (self.solvers.clone(), base.time_limit / 2);
            let request = Request {
                solvers,
                goal: Goal::Reach(Vec::new()),
                sizes,
                time_limit,
                ..base.clone()
            };
            self.worker
                .check(&obligation.target.sources, &request, &mut Credulous)
                .ok()
                .filter(|report| report.passing.is_some())
        };
        let Some(mut report) =
            [settings.sizes(), settings.fuzzing_sizes()].into_iter().find_map(search)
        else {
            return Outcome::unknown(
                "no input fails, but none was found that meets the assumptions either".to_owned(),
            );
        };
        if !report.bounds.is_empty()
            || obligation.assumptions.iter().any(Assumption::is_length_limit)
        {
            let unmet = report.covers.iter_mut().filter(|cover| cover.status == CoverStatus::Unmet);
            unmet.for_each(|cover| cover.status = CoverStatus::Undecided);
        }
        let (contracts, covers) = contracts_and_covers(report.covers);
        let assumptions =
            premises.iter().map(|&premise| of_premise(premise, &obligation.location)).collect();
        let mut outcome = Outcome {
            verdict: Verdict::Proved,
            reason: None,
            footing: Footing::Code,
            assumptions,
            contracts,
            covers,
            ..Outcome::unknown(String::new())
        };
        let mut unlimited = obligation.clone();
        if obligation.recipe.is_some_and(|recipe| obligation.target.catalog.has_plain_lists(recipe))
        {
            unlimited.assumptions.retain(|each| !each.is_length_limit());
        }
        require_contract(obligation, &mut outcome);
        outcome.qualify(&unlimited);
        outcome
    }
}
