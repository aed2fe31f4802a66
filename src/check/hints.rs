//! A false invariant or assertion of Verus's comes before the failure that matters more. So once one
//! is found, there is a short search for an input on which the code also breaks its contract.

use std::time::Duration;

use refute_harnessgen::Switch;
use refute_witnesses::{Kind, Witness};

use super::{Decider, Outcome};
use crate::obligation::Obligation;
use crate::project::Package;

const SEARCH_TIME: Duration = Duration::from_secs(2);

fn is_about_hint(witness: &Witness) -> bool {
    let is_of_contract = ["the precondition", "the postcondition", "the invariant of a type"]
        .iter()
        .any(|start| witness.message.starts_with(start));
    witness.kind == Kind::Contract && !is_of_contract
}

/// What the search runs under, unless the obligation has no use for one.
pub(super) fn package(obligation: &Obligation) -> Option<Package> {
    let settings = &obligation.package.settings;
    obligation.recipe?.verus.as_ref().filter(|_| !settings.keep_going())?;
    Some(obligation.package.with(settings.hurried(SEARCH_TIME, settings.engine())))
}

pub(super) fn variant<'a>(obligation: &Obligation<'a>, package: &'a Package) -> Obligation<'a> {
    Obligation { package, ..obligation.with([Switch::PastHints]) }
}

pub(super) fn look_past<'a>(
    decider: &mut Decider<'a, '_>,
    variant: &'a Obligation<'a>,
    outcome: &mut Outcome,
) {
    if outcome.findings.first().is_some_and(|finding| is_about_hint(&finding.witness)) {
        let deeper = decider.decide(variant, &|_| ());
        outcome.time += deeper.time;
        // So short a time cannot tell a hang from a slow run.
        if deeper.findings.first().is_some_and(|finding| finding.witness.kind != Kind::Hang) {
            (outcome.findings, outcome.engine) = (deeper.findings, deeper.engine);
        }
    }
}
