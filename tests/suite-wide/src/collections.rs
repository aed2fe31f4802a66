//! Collections and smart pointers.
use std::any::Any;
use std::borrow::Cow;
use std::collections::{BTreeMap, BinaryHeap, LinkedList, VecDeque};
use std::rc::Rc;

#[kani::proof]
fn proved_retain_keeps_what_matches() {
    let original: [u8; 5] = kani::any();
    let mut items = original.to_vec();
    items.retain(|x| x % 2 == 0);
    assert!(items.iter().eq(original.iter().filter(|&x| x % 2 == 0)));
}

#[kani::proof]
fn proved_drain_closes_the_gap() {
    let original: [u32; 5] = kani::any();
    let (start, end): (usize, usize) = kani::any();
    kani::assume(start <= end && end <= 5);
    let mut items = original.to_vec();
    assert_eq!(items.drain(start..end).count(), end - start);
    assert_eq!(items[start..], original[end..]);
}

#[kani::proof]
fn refuted_swap_remove_keeps_the_order() {
    let mut items = vec![10, 20, 30, 40];
    let at: usize = kani::any();
    kani::assume((1..4).contains(&at));
    items.swap_remove(at);
    assert!(items.is_sorted());
}

#[kani::proof]
fn proved_growth_keeps_the_contents() {
    let first: u64 = kani::any();
    let extra: usize = kani::any();
    kani::assume(extra <= 12);
    let mut items = vec![first];
    items.resize(1 + extra, 0);
    items.shrink_to_fit();
    assert_eq!(items[0], first);
}

#[kani::proof]
fn refuted_capacity_from_a_length_field() {
    let count: usize = kani::any();
    kani::assume(count <= 4 || count == usize::MAX / 8);
    let _ = Vec::<u64>::with_capacity(count);
}

#[kani::proof]
fn proved_vector_of_units_has_any_length() {
    let len: usize = kani::any();
    let units = vec![(); len];
    assert_eq!(units.last().is_some(), len > 0);
}

#[kani::proof]
fn proved_deque_becomes_contiguous_in_order() {
    let mut deque = VecDeque::with_capacity(4);
    for item in 0..4u8 {
        if kani::any() {
            deque.push_front(item)
        } else {
            deque.push_back(item)
        }
    }
    let order: Vec<u8> = deque.iter().copied().collect();
    assert_eq!(deque.make_contiguous(), order);
}

#[kani::proof]
fn refuted_deque_is_one_slice() {
    let mut deque = VecDeque::from(vec![1u8, 2, 3]);
    if kani::any::<u32>() == 0x00ab_cdef {
        deque.pop_front();
        deque.push_back(4);
    }
    assert_eq!(deque.as_slices().0.len(), deque.len());
}

#[kani::proof]
fn proved_btree_entry_counts_every_key() {
    let mut counts = BTreeMap::new();
    for key in kani::any::<[u8; 3]>() {
        *counts.entry(key).or_insert(0u32) += 1;
    }
    assert_eq!(counts.values().sum::<u32>(), 3);
}

#[kani::proof]
fn proved_btree_range_finds_the_floor_across_nodes() {
    let map: BTreeMap<u32, u32> = (0..20).map(|i| (i * 10, i)).collect();
    let key: u32 = kani::any();
    assert_eq!(map.range(..=key).next_back().map(|(_, &i)| i), Some((key / 10).min(19)));
}

#[kani::proof]
fn refuted_btree_range_that_runs_backwards() {
    let map = BTreeMap::from([(1u32, 'a'), (9, 'b')]);
    let start: u32 = kani::any();
    let _ = map.range(start..start.wrapping_add(1)).count();
}

#[kani::proof]
fn proved_heap_sorts_three() {
    let heap = BinaryHeap::from(kani::any::<[i64; 3]>());
    assert!(heap.into_sorted_vec().is_sorted());
}

#[kani::proof]
fn proved_linked_list_splits_and_joins() {
    let items: [u8; 4] = kani::any();
    let mut list = LinkedList::from(items);
    let mut tail = list.split_off(kani::any::<usize>() % 5);
    list.append(&mut tail);
    assert!(list.into_iter().eq(items));
}

#[kani::proof]
fn proved_cow_copies_only_to_change() {
    let original: [i8; 3] = kani::any();
    let mut items = Cow::Borrowed(&original[..]);
    for at in 0..3 {
        if items[at] < 0 {
            items.to_mut()[at] = 0;
        }
    }
    assert_eq!(matches!(items, Cow::Owned(_)), original.iter().any(|&x| x < 0));
}

#[kani::proof]
fn proved_weak_upgrades_while_an_owner_lives() {
    let value: u32 = kani::any();
    let owner = Rc::new(value);
    let weak = Rc::downgrade(&owner);
    let spare = kani::any::<bool>().then(|| Rc::clone(&owner));
    drop(owner);
    assert_eq!(weak.upgrade().map(|rc| *rc), spare.is_some().then_some(value));
}

#[kani::proof]
fn refuted_rc_is_always_unique() {
    let mut owner = Rc::new(0u8);
    let _observer = (kani::any::<u64>() == 1 << 41).then(|| Rc::downgrade(&owner));
    *Rc::get_mut(&mut owner).unwrap() = 1;
}

#[kani::proof]
fn proved_make_mut_leaves_the_other_owner_alone() {
    let (before, after): (u16, u16) = kani::any();
    let mut mine = Rc::new(before);
    let theirs = Rc::clone(&mine);
    *Rc::make_mut(&mut mine) = after;
    assert_eq!((*mine, *theirs), (after, before));
}

fn boxed_number(x: u32) -> Box<dyn Any> {
    if x == 0x8000_0001 {
        Box::new(x as i32)
    } else {
        Box::new(x)
    }
}

#[kani::proof]
fn proved_downcast_matches_the_type() {
    let boxed = boxed_number(kani::any());
    assert_ne!(boxed.is::<u32>(), boxed.is::<i32>());
    assert!(boxed.downcast::<String>().is_err());
}

#[kani::proof]
fn refuted_downcast_to_a_type_of_the_same_size() {
    boxed_number(kani::any()).downcast::<u32>().unwrap();
}
