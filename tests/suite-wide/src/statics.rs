//! A contract holds whatever the statics are, so its harness must make those that it reads arbitrary.

use kani::any;

static mut LIMITS: (u8, u8) = (0, 0);
static mut TABLE: [u8; 64] = [0; 64];
static mut CACHED: Option<u8> = None;

#[kani::ensures(|&limit| limit == 0)]
fn second_limit() -> u8 {
    unsafe { LIMITS.1 }
}

#[kani::proof_for_contract(second_limit)]
fn bounded_only_another_field_is_arbitrary() {
    unsafe { LIMITS.0 = any() };
    second_limit();
}

#[kani::proof_for_contract(second_limit)]
fn bounded_field_is_set_to_a_constant() {
    unsafe { LIMITS.1 = 0 };
    second_limit();
}

#[kani::proof_for_contract(second_limit)]
fn refuted_field_is_arbitrary() {
    unsafe { LIMITS.1 = any() };
    second_limit();
}

#[kani::requires(index < 64)]
#[kani::ensures(|&half| half < 128)]
fn half_of_entry(index: usize) -> u8 {
    unsafe { TABLE[index] / 2 }
}

#[kani::proof_for_contract(half_of_entry)]
fn proved_whole_table_is_arbitrary() {
    unsafe { TABLE = any() };
    half_of_entry(any());
}

#[kani::proof_for_contract(half_of_entry)]
fn bounded_one_entry_is_arbitrary() {
    unsafe { TABLE[any::<usize>() % 64] = any() };
    half_of_entry(any());
}

#[kani::ensures(|&value| value > 0)]
fn cached_or_one() -> u8 {
    unsafe { CACHED }.map_or(1, |value| value | 1)
}

#[kani::proof_for_contract(cached_or_one)]
fn proved_enum_is_arbitrary() {
    unsafe { CACHED = any() };
    cached_or_one();
}
