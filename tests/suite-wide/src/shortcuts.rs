//! Cases that one of the engine's shortcuts decides, and near twins that it must not.

use std::collections::{BTreeSet, BinaryHeap};

#[kani::proof]
fn proved_sort_six() {
    let mut a: [u32; 6] = kani::any();
    a.sort();
    assert!(a.windows(2).all(|w| w[0] <= w[1]));
}

#[kani::proof]
fn proved_bubble_seven() {
    let mut a: [i64; 7] = kani::any();
    for _ in 0..7 {
        for j in 0..6 {
            if a[j] > a[j + 1] {
                a.swap(j, j + 1)
            }
        }
    }
    assert!(a.is_sorted());
}

#[kani::proof]
fn proved_btree_five() {
    let a: [u64; 5] = kani::any();
    let s: BTreeSet<_> = {
        let mut s = BTreeSet::new();
        for x in a {
            s.insert(x);
        }
        s
    };
    assert!(a.iter().all(|x| s.contains(x)));
}

#[kani::proof]
fn proved_heap_six() {
    let a: [u32; 6] = kani::any();
    let mut h = BinaryHeap::from(a.to_vec());
    let mut l = u32::MAX;
    while let Some(x) = h.pop() {
        assert!(x <= l);
        l = x;
    }
}

#[kani::proof]
fn proved_min_fold() {
    let a: [i32; 64] = kani::any();
    let m = a.iter().fold(i32::MAX, |m, &x| m.min(x));
    assert!(a.iter().all(|&x| m <= x));
}

#[kani::proof]
fn proved_i64_format() {
    let x: i64 = kani::any();
    assert_eq!(x.to_string().parse(), Ok(x));
}

#[kani::proof]
fn proved_hex_format() {
    let x: u32 = kani::any();
    assert_eq!(u32::from_str_radix(&format!("{x:x}"), 16), Ok(x));
}

#[kani::proof]
fn proved_padded_format() {
    let x: u16 = kani::any();
    assert_eq!(format!("{x:05}").len(), 5);
}

#[kani::proof]
fn proved_count_words() {
    let b: [u8; 12] = kani::any();
    if let Ok(t) = std::str::from_utf8(&b) {
        assert!(t.split(' ').count() <= 13);
    }
}

#[kani::proof]
fn proved_gcd_u8() {
    let (mut a, mut b): (u8, u8) = kani::any();
    let (x, y) = (a, b);
    while b != 0 {
        (a, b) = (b, a % b);
    }
    assert!(a == 0 || (x % a == 0 && y % a == 0));
}

#[kani::proof]
fn proved_ipv4_roundtrip() {
    let x: u32 = kani::any();
    let a = std::net::Ipv4Addr::from(x);
    assert_eq!(a.to_string().parse(), Ok(a));
}

#[kani::proof]
fn refuted_bubble_sort_one_pass_short() {
    let mut a: [i64; 6] = kani::any();
    for _ in 0..4 {
        for j in 0..5 {
            if a[j] > a[j + 1] {
                a.swap(j, j + 1)
            }
        }
    }
    assert!(a.is_sorted());
}

#[kani::proof]
fn refuted_maximum_that_skips_the_last() {
    let a: [u32; 64] = kani::any();
    let best = a[..63].iter().fold(0, |best, &x| best.max(x));
    let at: usize = kani::any();
    assert!(a.get(at).is_none_or(|&x| x <= best));
}

#[kani::proof]
fn refuted_maximum_in_the_other_order() {
    let a: [u32; 8] = kani::any();
    let best = a.iter().fold(i32::MIN, |best, &x| best.max(x as i32));
    assert!(a.iter().all(|&x| x <= best as u32));
}

#[kani::proof]
fn refuted_digits_parsed_into_a_narrower_type() {
    let x: u64 = kani::any();
    assert_eq!(x.to_string().parse::<i64>().map(|y| y as u64), Ok(x));
}

#[kani::proof]
fn proved_a_long_array_is_not_a_bound() {
    let a: [u8; 600] = kani::any();
    let mut odd = 0;
    for x in a {
        if x % 2 == 1 {
            odd += 1
        }
    }
    assert!(odd <= 600);
}

#[kani::proof]
fn proved_scaled_counts_stay_finite() {
    let (a, b): (u32, i16) = kani::any();
    let x = f64::from(a) * 1e-9 + f64::from(b) * 3.0e9;
    assert!(x.is_finite() && x.abs() < 1e14);
}

#[kani::proof]
fn refuted_scaled_counts_reach_the_limit() {
    let (a, b): (u32, i16) = kani::any();
    let x = f64::from(a) + f64::from(b) * 2.0;
    assert!(x < 4_295_032_829.0);
}

#[kani::proof]
fn proved_remainders_agree_across_widths() {
    let (a, b): (i32, i32) = kani::any();
    kani::assume(b != 0);
    assert_eq!(i64::from(a.wrapping_rem(b)), i64::from(a) % i64::from(b).abs());
}

#[kani::proof]
fn proved_reference_to_the_maximum() {
    let a: [u64; 64] = kani::any();
    let best = a.iter().max().unwrap();
    assert!(a.iter().all(|x| x <= best));
}

#[kani::proof]
fn refuted_reference_to_a_strict_maximum() {
    let a: [u64; 64] = kani::any();
    let best = a.iter().max().unwrap();
    assert!(a.iter().all(|x| x < best || std::ptr::eq(x, best)));
}
