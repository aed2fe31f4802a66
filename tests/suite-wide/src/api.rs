//! Kani's interface: generators, derives, quantifiers, stubs and contracts.
use kani::Invariant;

#[derive(kani::Arbitrary)]
struct Tagged<T> {
    tag: Result<u8, bool>,
    values: [T; 2],
}

#[kani::proof]
fn refuted_generic_derive_reaches_every_field() {
    let tagged: Tagged<Option<i16>> = kani::any();
    assert!(tagged.tag != Err(true) || tagged.values != [None, Some(-12_345)]);
}

struct Even(u32);

impl kani::Arbitrary for Even {
    fn any() -> Self {
        Self(kani::any::<u32>() & !1)
    }
}

#[kani::proof]
fn proved_own_generator_is_used_inside_an_array() {
    let items: [Even; 3] = kani::any();
    assert!(items.iter().all(|item| item.0 % 2 == 0));
}

#[kani::proof]
fn refuted_each_draw_in_a_loop_is_fresh() {
    let mut draws = [0u32; 3];
    for draw in &mut draws {
        *draw = kani::any();
    }
    assert_ne!(draws, [7, 700, 70_000]);
}

#[derive(kani::Arbitrary, kani::Invariant)]
struct Percent {
    #[safety_constraint(*value <= 100)]
    value: u8,
}

#[derive(kani::Arbitrary, kani::Invariant)]
#[safety_constraint(*start <= *end)]
struct Span {
    start: u32,
    end: u32,
}

#[kani::proof]
fn proved_constraint_on_a_field_limits_the_draw() {
    let percent: Percent = kani::any();
    assert!(percent.value <= 100 && percent.is_safe());
}

#[kani::proof]
fn proved_constraint_on_a_struct_limits_the_draw() {
    let span: Span = kani::any();
    assert!(span.end - span.start <= span.end);
}

#[kani::proof]
fn refuted_increment_keeps_the_invariant() {
    let mut percent: Percent = kani::any();
    percent.value += 1;
    assert!(percent.is_safe());
}

#[derive(kani::BoundedArbitrary)]
struct Message {
    #[bounded]
    body: Vec<u8>,
    urgent: bool,
}

#[kani::proof]
fn proved_derived_bound_limits_the_field() {
    assert!(kani::bounded_any::<Message, 3>().body.len() <= 3);
}

#[kani::proof]
fn refuted_derived_bound_is_reached() {
    let message = kani::bounded_any::<Message, 3>();
    assert!(!message.urgent || message.body != b"SOS");
}

#[kani::proof]
fn refuted_short_strings_are_ascii() {
    assert!(kani::bounded_any::<String, 2>().is_ascii());
}

#[kani::proof]
fn proved_exact_vec_has_its_length() {
    assert_eq!(kani::vec::exact_vec::<u32, 4>().len(), 4);
}

#[kani::proof]
fn refuted_any_vec_reaches_its_limit() {
    assert_ne!(kani::vec::any_vec::<u8, 3>(), [9, 8, 7]);
}

#[kani::proof]
fn refuted_mutable_slice_reaches_the_last_element() {
    let mut items = [0u8; 4];
    kani::slice::any_slice_of_array_mut(&mut items).fill(1);
    assert_ne!(items, [0, 0, 0, 1]);
}

#[kani::proof]
fn proved_implication_guards_its_conclusion() {
    let x: u32 = kani::any();
    assert!(kani::implies!(x > 0 => 100 / x <= 100));
}

#[kani::proof]
fn proved_forall_as_an_assumption() {
    let items: [u8; 4] = kani::any();
    kani::assume(kani::forall!(|i in (0, 4)| items[i] < 64));
    let _: u8 = items.iter().sum();
}

#[kani::proof]
fn refuted_forall_leaves_out_its_upper_end() {
    let items: [u8; 4] = kani::any();
    kani::assume(kani::forall!(|i in (0, 3)| items[i] < 64));
    let _: u8 = items.iter().sum();
}

#[kani::proof]
fn proved_exists_finds_what_was_stored() {
    let mut items: [u8; 4] = kani::any();
    items[kani::any::<usize>() % 4] = 42;
    assert!(kani::exists!(|i in (0, 4)| items[i] == 42));
}

#[kani::proof]
#[kani::solver(kissat)]
fn proved_unmet_cover_is_no_failure() {
    let x: u8 = kani::any();
    kani::cover!();
    kani::cover!(x / 2 > 127);
}

#[kani::proof]
fn refuted_cover_assumes_nothing() {
    let x: u32 = kani::any();
    kani::cover!(x < 10, "small");
    kani::assert(x != 99_999, "not the rare one");
}

#[kani::proof]
#[kani::should_panic]
fn proved_one_input_panics_as_expected() {
    assert_ne!(kani::any::<u64>(), 0x00dd_ba11_f00d);
}

#[kani::proof]
#[kani::should_panic]
fn refuted_expected_panic_never_comes() {
    let _ = kani::any::<u8>().checked_add(1);
}

mod device {
    pub struct Port(pub u8);

    impl Port {
        pub fn read(&self) -> u8 {
            unimplemented!("port {} needs hardware", self.0)
        }
    }

    pub fn channels() -> usize {
        4
    }

    pub fn last_channel() -> usize {
        channels() - 1
    }
}

fn read_nibble(_: &device::Port) -> u8 {
    kani::any::<u8>() % 16
}

fn any_channels() -> usize {
    kani::any()
}

#[kani::proof]
#[kani::stub(device::Port::read, read_nibble)]
fn proved_method_is_stubbed() {
    assert!(device::Port(1).read() < 16);
}

#[kani::proof]
#[kani::stub(device::channels, any_channels)]
fn refuted_stub_applies_to_indirect_calls() {
    device::last_channel();
}

#[kani::proof]
fn proved_stub_stays_in_its_own_harness() {
    assert_eq!(device::last_channel(), 3);
}

#[kani::requires(low <= high)]
#[kani::ensures(|result| low <= *result && *result <= high)]
fn midpoint(low: u32, high: u32) -> u32 {
    low + (high - low) / 2
}

#[kani::proof_for_contract(midpoint)]
fn proved_contract_of_midpoint() {
    midpoint(kani::any(), kani::any());
}

#[kani::proof]
#[kani::stub_verified(midpoint)]
fn proved_caller_relies_on_the_postcondition() {
    let table = [0u8; 10];
    let _ = table[midpoint(kani::any_where(|&low| low <= 9), 9) as usize];
}

#[kani::proof]
#[kani::stub_verified(midpoint)]
fn refuted_caller_wraps_the_upper_end() {
    let x: u32 = kani::any();
    midpoint(x, x.wrapping_add(1));
}

#[kani::modifies(counter)]
#[kani::ensures(|_| *counter > old(*counter))]
fn bump(counter: &mut u32) {
    *counter = counter.saturating_add(1);
}

#[kani::proof_for_contract(bump)]
fn refuted_contract_compares_with_the_old_value() {
    bump(&mut kani::any());
}

#[kani::proof]
#[kani::stub_verified(bump)]
fn unproved_caller_relies_on_a_false_postcondition() {
    let mut counter: u32 = kani::any();
    let before = counter;
    bump(&mut counter);
    assert!(counter > before);
}

#[kani::modifies(flag)]
#[kani::ensures(|_| *flag <= 1)]
fn toggle(flag: &mut u8) {
    *flag = u8::from(*flag == 0);
}

#[kani::proof_for_contract(toggle)]
fn proved_contract_of_toggle() {
    toggle(&mut kani::any());
}

#[kani::proof]
#[kani::stub_verified(toggle)]
fn unproved_modified_value_is_unchanged() {
    let mut flag = 0;
    toggle(&mut flag);
    assert_eq!(flag, 0);
}

#[kani::ensures(|result| *result < 100)]
fn last_two_digits(x: u32) -> u32 {
    if x == 123_456 {
        100
    } else {
        x % 100
    }
}

#[kani::proof_for_contract(last_two_digits)]
fn refuted_contract_fails_on_one_input() {
    last_two_digits(kani::any());
}

#[kani::ensures(|result| *result != 0)]
fn next_id(id: u16) -> u16 {
    if id == u16::MAX {
        return 0;
    }
    id + 1
}

#[kani::proof_for_contract(next_id)]
fn refuted_contract_covers_an_early_return() {
    next_id(kani::any());
}

#[kani::requires(x > 10)]
#[kani::requires(x < 5)]
fn impossible(x: u8) -> u8 {
    x
}

#[kani::proof_for_contract(impossible)]
fn vacuous_contract_with_clashing_preconditions() {
    impossible(kani::any());
}
