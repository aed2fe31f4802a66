//! The standard hasher, under every seed.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, DefaultHasher, Hasher, RandomState};

#[kani::proof]
fn proved_hash_set_three() {
    let (a, b, c): (u64, u64, u64) = kani::any();
    let mut s = HashSet::new();
    s.insert(a);
    s.insert(b);
    s.remove(&c);
    assert_eq!(s.contains(&a), a != c);
}

#[kani::proof]
fn proved_hash_count() {
    let a: [u8; 3] = kani::any();
    let mut m = HashMap::new();
    for x in a {
        *m.entry(x).or_insert(0u32) += 1;
    }
    assert_eq!(m.values().sum::<u32>(), 3);
}

#[kani::proof]
fn proved_hash_four_fixed() {
    let v: u8 = kani::any();
    let mut m = HashMap::new();
    for k in 0..4u32 {
        m.insert(k, v);
    }
    assert_eq!(m[&2], v);
    assert_eq!(m.len(), 4);
}

#[kani::proof]
fn proved_long_equal_keys_hash_alike() {
    let (a, b): ([u64; 3], [u64; 3]) = kani::any();
    let state = RandomState::new();
    assert!(a != b || state.hash_one(a) == state.hash_one(b));
}

#[kani::proof]
fn refuted_second_insert_overwrites() {
    let (a, b): (u64, u64) = kani::any();
    let map = HashMap::from([(a, 1), (b ^ 0x5eed, 2)]);
    assert_eq!(map[&a], 1);
}

#[kani::proof]
fn partial_different_keys_never_collide() {
    let state = RandomState::new();
    assert!(state.hash_one(1) != state.hash_one(2));
}

#[kani::proof]
fn partial_two_states_hash_alike() {
    assert!(RandomState::new().hash_one(1) == RandomState::new().hash_one(1));
}

#[kani::proof]
fn bounded_too_many_keys_for_every_seed() {
    let set: HashSet<u32> = (0..40).collect();
    assert!(set.contains(&7));
}

#[kani::proof]
fn proved_a_hasher_without_a_seed_runs_as_written() {
    let _seeded = RandomState::new();
    let mut hasher = DefaultHasher::new();
    hasher.write_u64(7);
    assert!(hasher.finish() != DefaultHasher::new().finish());
}

#[kani::proof]
#[allow(deprecated)]
fn unproved_two_kinds_of_siphash_agree() {
    let seeded = RandomState::new().hash_one(1u8) as u8;
    let (mut old, mut new) = (std::hash::SipHasher::new(), DefaultHasher::new());
    old.write_u8(seeded);
    new.write_u8(seeded);
    assert_eq!(old.finish(), new.finish());
}

#[kani::proof]
fn bounded_assumption_that_only_a_made_up_hash_meets() {
    let mut hasher = DefaultHasher::new();
    hasher.write_u8(RandomState::new().hash_one(1u8) as u8);
    kani::assume(hasher.finish() == 0);
}
