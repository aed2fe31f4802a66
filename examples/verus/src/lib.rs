//! Two functions with Verus contracts. One of them is wrong.

use vstd::prelude::*;

verus! {

pub open spec fn is_peak(readings: Seq<u32>, at: int) -> bool {
    &&& 0 <= at < readings.len()
    &&& forall|other: int| 0 <= other < readings.len() ==> readings[other] <= readings[at]
}

pub open spec fn total(readings: Seq<u32>) -> int
    decreases readings.len(),
{
    if readings.len() == 0 { 0 } else { total(readings.drop_last()) + readings.last() }
}

/// Where the highest reading is.
pub fn peak(readings: &[u32]) -> (at: usize)
    requires
        readings.len() > 0,
    ensures
        is_peak(readings@, at as int),
{
    let mut best = 0;
    let mut next = 1;
    while next < readings.len() - 1
        invariant
            1 <= next <= readings.len(),
            is_peak(readings@.take(next as int), best as int),
        decreases readings.len() - next,
    {
        if readings[next] > readings[best] {
            best = next;
        }
        next += 1;
    }
    best
}

#[allow(clippy::needless_range_loop, reason = "the invariant speaks of the index")]
pub fn sum(readings: &[u32]) -> (sum: u64)
    requires
        readings.len() <= 1000,
    ensures
        sum == total(readings@),
{
    let mut sum: u64 = 0;
    for at in 0..readings.len()
        invariant
            readings.len() <= 1000,
            sum == total(readings@.take(at as int)),
            sum <= at * u32::MAX,
    {
        assert(readings@.take(at + 1).drop_last() =~= readings@.take(at as int));
        sum += readings[at] as u64;
    }
    assert(readings@.take(readings.len() as int) =~= readings@);
    sum
}

} // verus!
