#[refute::obligation]
fn a_double_is_even(x: u64) {
    assert_eq!(double(x) % 2, 0);
}

#[refute::obligation]
fn the_count_starts_low_enough(votes: &[u32]) {
    let tally = Tally::start();
    assert!(refute::spec!(tally.count <= votes[..0].count(tally.candidate)));
    assert!(refute::spec!(tally.count <= votes.count(tally.candidate)));
}

#[refute::obligation]
fn a_majority_wins(votes: &[u32], value: u32) {
    refute::assume!(
        refute::spec!(2 * votes.count(value) > votes.len()),
        "it has a strict majority"
    );
    assert_eq!(majority(votes), value);
}
