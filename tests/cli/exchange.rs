//! The example in `examples/exchange`.

use crate::support::{Crate, assert_contains, text};

#[test]
fn four_properties_are_proved_and_both_errors_are_found() {
    let example = Crate::copy_of("examples/exchange");
    let run = example.json("check --keep-going --timeout 300").exits(1);
    for name in [
        "rounding_favours_the_survivor",
        "normal_trade_within_one_percent",
        "only_path_payments_exceed_one_percent",
        "adjusted_offer_never_fails",
    ] {
        assert_eq!(run.result(name)["verdict"], "proved", "{name}");
    }
    let lock = include_str!("../../examples/exchange/refute/refute.lock");
    assert_eq!(example.read("refute/refute.lock"), lock);
    let witnesses = run.result("exchange_never_fails")["witnesses"].as_array().unwrap().clone();
    let mut messages: Vec<_> = witnesses.iter().map(|witness| text(&witness["message"])).collect();
    messages.sort();
    assert_eq!(
        messages,
        ["the exchange returned Err(NoSheepSent)", "the exchange returned Err(PriceError)"]
    );
}

#[test]
fn rounding_the_other_way_is_refuted() {
    let example = Crate::copy_of("examples/exchange");
    example.edit("src/lib.rs", "(wheat * n).div_ceil(d)", "wheat * n / d");
    let witness = example.json("check rounding --timeout 300").exits(1).witness("survivor");
    assert_eq!(witness["message"], "the offer stays and is underpaid");
}

#[test]
fn the_papers_input_replays() {
    let example = Crate::copy_of("examples/exchange");
    let output = example.run("replay paper.json").exits(1).stdout;
    assert_contains(&output, "Price { n: 2, d: 4 }");
    assert_contains(&output, "Err(NoSheepSent)");
}
