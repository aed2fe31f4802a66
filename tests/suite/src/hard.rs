//! Cases that plain path enumeration or plain bit-blasting does not finish.
use std::collections::HashMap;

#[kani::proof]
fn proved_sixty_four_independent_branches() {
    let bytes: [u8; 64] = kani::any();
    let (mut high, mut low) = (0u32, 0u32);
    for byte in bytes {
        if byte > 100 {
            high += 1
        } else {
            low += 1
        }
    }
    assert!(high <= 64 && low <= 64);
}

#[kani::proof]
fn refuted_one_path_in_two_to_the_forty_eight() {
    let bytes: [u8; 48] = kani::any();
    let mut score = 0;
    for (i, byte) in bytes.into_iter().enumerate() {
        if byte == (i as u8).wrapping_mul(37) {
            score += 1;
        }
    }
    assert!(score < 48);
}

#[kani::proof]
fn proved_maximum_of_sixty_four() {
    let items: [u32; 64] = kani::any();
    let mut best = 0;
    for &item in &items {
        if item > best {
            best = item;
        }
    }
    let at: usize = kani::any();
    assert!(items.get(at).is_none_or(|&item| item <= best));
}

#[kani::proof]
fn proved_division_identity_at_64_bits() {
    let (a, b): (u64, u64) = kani::any();
    kani::assume(b != 0);
    assert_eq!(a / b * b + a % b, a);
}

#[kani::proof]
fn proved_fee_never_exceeds_the_amount() {
    let (amount, rate, scale): (u64, u64, u64) = kani::any();
    kani::assume(0 < scale && rate <= scale);
    let fee = (u128::from(amount) * u128::from(rate)).div_ceil(u128::from(scale));
    assert!(fee <= u128::from(amount));
}

#[kani::proof]
fn proved_swap_keeps_the_product() {
    let (x, y, paid): (u64, u64, u64) = kani::any();
    kani::assume(x > 0 && x.checked_add(paid).is_some());
    let (x, y, paid) = (u128::from(x), u128::from(y), u128::from(paid));
    let received = y * paid / (x + paid);
    assert!((x + paid) * (y - received) >= x * y);
}

#[kani::proof]
fn proved_shares_never_gain_by_rounding() {
    let (assets, shares, deposit): (u64, u64, u64) = kani::any();
    kani::assume(assets > 0 && shares > 0);
    let (assets, shares, deposit) = (u128::from(assets), u128::from(shares), u128::from(deposit));
    let minted = deposit * shares / assets;
    assert!(minted * assets / shares <= deposit);
}

#[kani::proof]
fn proved_format_then_parse_at_64_bits() {
    let x: u64 = kani::any();
    assert_eq!(x.to_string().parse(), Ok(x));
}

#[kani::proof]
fn proved_hash_map_with_symbolic_keys() {
    let (a, b): (u32, u32) = kani::any();
    let mut map = HashMap::new();
    map.insert(a, 1);
    map.insert(b, 2);
    assert_eq!(map[&a], if a == b { 2 } else { 1 });
}

#[kani::proof]
fn proved_parser_never_panics_on_sixteen_bytes() {
    let bytes: [u8; 16] = kani::any();
    if let Ok(text) = std::str::from_utf8(&bytes) {
        let _ = text.parse::<i64>();
    }
}

#[kani::proof]
fn proved_hash_map_with_symbolic_values() {
    let (a, b): (u32, u32) = kani::any();
    let mut map = HashMap::from([("a", a), ("b", b)]);
    *map.entry("a").or_default() ^= b;
    assert_eq!(map["a"] ^ map["b"], a);
}
