use std::sync::LazyLock;

use crate::support::{Crate, Run};

static CHECKED: LazyLock<Run> =
    LazyLock::new(|| Crate::fixture("contracts").json("check").exits(1));

#[test]
fn contracts_are_checked_asserted_and_relied_on() {
    CHECKED.assert_named_verdicts(30);
}

#[test]
fn a_broken_clause_is_a_contract_failure() {
    let witness = CHECKED.witness("refuted_plain_call_asserts_the_precondition");
    assert_eq!(witness["kind"], "contract");
    assert_eq!(witness["message"], "the precondition of `divide` does not hold");
    assert_eq!(witness["location"], "src/lib.rs:7:18");
}

#[test]
fn a_write_outside_the_frame_is_confirmed_natively() {
    let witness = CHECKED.witness("refuted_write_outside_the_frame");
    assert_eq!(witness["kind"], "contract");
    assert_eq!(witness["location"], "src/frames.rs:18:9");
    assert_eq!(witness["calls"][0]["function"], "<contracts::frames::Account>::close");
}

#[test]
fn a_weakened_verdict_names_its_cause() {
    CHECKED.assert_reason("unknown_relies_on_a_refuted_contract", "refuted_contract is refuted");
    CHECKED.assert_reason(
        "unknown_relies_on_an_unchecked_contract",
        "no `proof_for_contract` harness",
    );
    CHECKED.assert_reason("unknown_relies_on_another_instance", "width<u32>");
    CHECKED.assert_reason("unknown_circle_from_ping", "rely on each other");
    CHECKED.assert_reason("unknown_function_is_never_called", "no contract was checked");
}

#[test]
fn a_filter_does_not_hide_a_contracts_own_verdict() {
    Crate::fixture("contracts").json("relies_on").exits(3).assert_named_verdicts(5);
}

#[test]
fn a_harness_within_a_function_is_named_after_it() {
    assert_eq!(
        CHECKED.result("proved_within_the_function")["name"],
        "divide::proved_within_the_function"
    );
}
