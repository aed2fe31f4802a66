//! The Boyer-Moore majority vote, in one pass and constant space.

/// The state of the vote after some ballots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally {
    pub candidate: u32,
    /// The candidate's ballots that no other has cancelled.
    pub count: usize,
}

impl Tally {
    pub fn start() -> Self {
        Self { candidate: 0, count: 0 }
    }

    pub fn add(&mut self, vote: u32) {
        if self.count == 0 {
            *self = Self { candidate: vote, count: 1 };
        } else if self.candidate == vote {
            self.count += 1;
        } else {
            self.count -= 1;
        }
    }
}

/// The value that more than half of the votes have, if there is one. Otherwise it means nothing.
#[cfg_attr(not(refute), allow(unused_variables, reason = "only the invariant reads `i`"))]
pub fn majority(votes: &[u32]) -> u32 {
    let mut tally = Tally::start();
    for (i, &vote) in votes.iter().enumerate() {
        #[cfg(refute)]
        refute::invariant!(
            tally.count <= votes[..i].count(tally.candidate)
                && 2 * (votes[..i].count(tally.candidate) - tally.count) <= i - tally.count
                && forall|v| v != tally.candidate ==> 2 * votes[..i].count(v) <= i - tally.count
        );
        tally.add(vote);
    }
    tally.candidate
}

pub fn double(x: u64) -> u128 {
    u128::from(x) + u128::from(x)
}
