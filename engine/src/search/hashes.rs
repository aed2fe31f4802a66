//! What follows from a search in which the standard hasher's results were made up.

use std::time::Duration;

use super::{Search, run_on};
use crate::exec::{Event, Occurrence};
use crate::image::Image;
use crate::shims::Hashes;
use crate::{Bound, Conclusion, CoverStatus, Credulous, Report, Request};

/// With more keys than this, the ways in which they can collide are too many.
const MOST_KEYS: usize = 5;
/// The search over every hash can only turn `bounded` into `proved`.
const LONGEST_SEARCH: Duration = Duration::from_secs(10);

/// Searches again with any hashes, if the fixed ones of so many keys are all that bounds a report.
pub fn try_every(mut report: Report, keys: usize, image: &Image<'_>, request: Request) -> Report {
    let is_only_bound = matches!(report.bounds[..], [Bound::Hashes { .. }]);
    if report.conclusion() != Conclusion::Bounded
        || !is_only_bound
        || !(1..=MOST_KEYS).contains(&keys)
    {
        return report;
    }
    let request = Request {
        time_limit: request.time_limit.min(LONGEST_SEARCH),
        keep_going: false,
        ..request
    };
    // A failure that needs other hashes would not replay reliably, so none is offered.
    let Some((mut every, _)) = run_on(image, &request, Hashes::Any, &mut Credulous) else {
        return report;
    };
    report.spots.append(&mut every.spots);
    match every.conclusion() {
        Conclusion::Holds => Report { spots: report.spots, ..every },
        conclusion => Report {
            bounds: vec![Bound::Hashes { may_fail_under_others: conclusion == Conclusion::Fails }],
            ..report
        },
    }
}

impl Search<'_> {
    /// For a cover or the end. A run on known draws computes real hashes, for one seed.
    pub(super) fn occurs_under_real_hashes(&mut self, event: &Event) -> bool {
        if self.executor.environment.hasher.hashes() == 0 {
            return true;
        }
        let draws = self.draws(event, false);
        let report = self.run_concretely(draws);
        match &event.occurrence {
            Occurrence::Cover(label) => report
                .covers
                .iter()
                .any(|cover| *cover.label == **label && cover.status == CoverStatus::Met),
            _ => report.passing.is_some(),
        }
    }
}
