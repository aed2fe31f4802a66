//! Obligations that are declared: in `refute/*.rs`, and as contracts.

use serde_json::json;

use crate::support::{Crate, assert_contains};

#[test]
fn files_and_contracts_get_their_verdicts() {
    let ledger = Crate::fixture("obligations");
    let run = ledger.json("check --timeout 300 --engine symbolic").exits(1);
    run.assert_named_verdicts(23);
    assert_eq!(run.witness("refuted_any_byte")["location"], "src/text.rs:3:9");
    assert_eq!(run.witness("refuted_next")["kind"], "contract");
    assert_eq!(run.result("refuted_any_byte")["name"], "refuted_any_byte");
    assert_eq!(ledger.json("check undeclared --auto").exits(1).column("source"), ["auto"]);
    assert_eq!(ledger.json("replay refuted_undeclared").exits(1).column("status"), ["fails"]);
    assert_eq!(ledger.json("list").results().len(), 23);
}

#[test]
fn list_shows_shapes_and_every_assumption() {
    let ledger = Crate::fixture("obligations");
    let run = ledger.json("list").exits(0);
    assert_eq!(
        run.result("proved_digit_value")["assumptions"],
        json!([{
            "name": "is_digit", "statement": "digit.is_ascii_digit()", "location": "refute/other-name.rs:5",
            "reason": "the lexer has checked it", "origin": "callers",
        }])
    );
    let unchecked = run.result("bounded_unchecked");
    let origins: Vec<_> =
        unchecked["assumptions"].as_array().unwrap().iter().map(|each| &each["origin"]).collect();
    assert_eq!(origins, ["precondition", "tool-limit", "environment"]);
    assert_eq!(
        unchecked["inputs"][0],
        json!({"name": "items", "type": "&[u8]", "constraint": "at most 8 items", "parts": []})
    );
    assert_contains(
        &ledger.run("list capped").exits(0).stdout,
        "    account: Account, made by\n        Account::new()\n        then at most 3 of\n            account.bounded_deposit(amount)",
    );
}

#[test]
fn a_written_harness_lists_its_draws_and_its_helpers_assumptions() {
    let sample = Crate::with_source(
        "fn small(x: u8) { kani::assume(x < 9) }
         #[kani::proof] fn holds() { let x: u8 = kani::any_where(|x| *x > 1); small(x); }",
    );
    let listed = sample.run("list").exits(0).stdout;
    for words in ["x: u8", "x < 9", "|x| *x > 1", "[precondition, src/lib.rs:1]"] {
        assert_contains(&listed, words);
    }
}

#[test]
fn adding_editing_and_removing_a_file_are_all_noticed() {
    let sample = Crate::with_source("fn secret() -> u8 { 7 } pub fn open() {}");
    assert_eq!(sample.json("check").column("name"), ["open"]);
    sample.write(
        "refute/a.rs",
        "#[refute::obligation] fn seven(x: u8) { assert!(x != secret() || x == 7) }",
    );
    assert_eq!(sample.json("check").exits(0).column("name"), ["seven"]);
    assert!(!sample.run("check").stderr.contains("Compiling"));
    sample.edit("refute/a.rs", "== 7", "== 8");
    assert_eq!(sample.json("check").exits(1).inputs("seven"), ["x: u8 = 7"]);
    std::fs::remove_file(sample.path("refute/a.rs")).unwrap();
    assert_eq!(sample.json("check").column("name"), ["open"]);
}

#[test]
fn a_mistake_in_a_file_is_reported_at_its_line() {
    let sample = Crate::with_source("mod a { fn one() {} } mod b { fn two() {} }");
    for (text, words) in [
        ("#[refute::obligation]\nfn broken( {", "refute/a.rs:2"),
        ("#[refute::obligation]\nfn typed(x: Missing) {}", "refute/a.rs:2"),
        (
            "#[refute::obligation]\nfn both() { one(); crate::b::two() }",
            "sees the private items of `crate::a`",
        ),
        (
            "fn outer() { #[refute::obligation] fn inner() {} }",
            "`inner` must be an item of a module",
        ),
    ] {
        sample.write("refute/a.rs", text);
        sample.run("check").complains(words);
    }
}

#[test]
fn a_contract_that_is_false_beyond_its_harness_is_not_relied_on() {
    let sample = Crate::with_source(
        "#[kani::ensures(|result| *result < 10)] fn same(x: u8) -> u8 { x }
         #[kani::proof_for_contract(same)] fn proved_for_three() { same(3); }
         #[kani::proof] #[kani::stub_verified(same)] fn unknown_user() { assert!(same(200) < 10); }",
    );
    let run = sample.json("check");
    run.assert_named_verdicts(2);
    run.assert_reason("user", "false for x = 10");
}

#[test]
fn a_harness_for_one_contract_does_not_hide_its_namesake() {
    let run = Crate::with_source(
        "pub mod a { #[cfg_attr(kani, kani::ensures(|r| *r <= x))] pub fn half(x: u8) -> u8 { x / 2 } }
         pub mod b { #[cfg_attr(kani, kani::ensures(|r| *r <= x))] pub fn half(x: u8) -> u8 { x / 2 + 1 } }
         #[cfg(kani)] #[kani::proof_for_contract(a::half)] fn written() { a::half(kani::any()); }",
    )
    .json("check")
    .exits(1);
    assert_eq!(run.result("written")["verdict"], "proved");
    assert_eq!(run.result("b::half")["verdict"], "refuted");
}
