//! Drops one assumption, and looks for a failure among just the inputs that it left out.

use refute_harnessgen::Switch;

use super::handles::Handle;
use super::review::{Labelled, Need};
use crate::check::{Decider, Failure, Outcome, Reproduced, Verdict};
use crate::obligation::Obligation;

/// An error says why there is none.
pub fn variant<'a>(
    obligation: &Obligation<'a>,
    handle: &Handle,
    verdict: Verdict,
) -> Result<Obligation<'a>, &'static str> {
    match verdict {
        _ if handle.waivers.is_empty() => Err("it is made where no switch can drop it"),
        _ if obligation.harness.should_panic => Err("the harness should panic"),
        Verdict::Skipped => Err("the obligation is skipped"),
        _ => Ok(obligation.with(handle.waivers.iter().copied().chain([Switch::OnlyHidden]))),
    }
}

/// `own` is the outcome with the assumption. Also gives the witness as the engine sees it.
pub fn decide<'a>(
    variant: &'a Obligation<'a>,
    handle: &Handle,
    own: &Outcome,
    decider: &mut Decider<'a, '_>,
) -> (Need, Option<Reproduced>) {
    let mut hidden = decider.decide(variant, &|_| ());
    if variant.switches.contains(&Switch::WidenLengths) {
        hidden
            .weaken(Verdict::Bounded, "lengths go only a little past the assumed ones".to_owned());
    }
    let need = match (hidden.findings.first(), hidden.verdict) {
        (Some(_), _) if handle.is_shared => Need::Unknown {
            reason: "it can be dropped only together with another, and then there is a failure"
                .to_owned(),
        },
        (Some(finding), _) => {
            let witness = Labelled::unknown(None, Failure::of(&finding.witness), None);
            let reproduced = decider
                .reproduce(variant, &finding.witness)
                .unwrap_or_else(|error| Reproduced::OnlyNatively(format!("{error:#}")));
            return (Need::Needed { witness: witness.into() }, Some(reproduced));
        }
        // No input gets to the end, with it or without.
        (None, Verdict::Vacuous) => Need::Unneeded { verdict: own.verdict, limits: None },
        (None, verdict) if verdict.holds() => {
            let limits =
                hidden.reason.or(own.reason.clone().filter(|_| own.verdict == Verdict::Bounded));
            Need::Unneeded {
                verdict: if own.verdict == Verdict::Vacuous {
                    verdict
                } else {
                    verdict.max(own.verdict)
                },
                limits,
            }
        }
        (None, _) => Need::Unknown { reason: hidden.reason.unwrap_or_default() },
    };
    (need, None)
}
