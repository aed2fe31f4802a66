//! `prove` with a model, which a scripted server stands in for.

use serde_json::json;

use crate::scripted::{Server, says};
use crate::support::{Crate, Run, assert_contains};

/// It takes more unfolding than the prover does at once.
const LONG_SUM: &str = "#[refute::obligation]
fn long_sum(s: &[u8]) {
    refute::assume!(s.len() < 100 || s[0] < 9);
    assert!(s.len() < 100 || refute::spec!(s[..8].sum() == s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] + s[7]));
}";
const IN_THREES: &str = "#[refute::obligation]
fn in_threes(n: u32) {
    let mut x = 0u64;
    for _ in 0..n {
        x = (x + 3) % 9;
    }
    assert!(x != 5);
}";

fn prove(sample: &Crate, options: &str) -> Run {
    sample
        .json(&format!("prove --engine symbolic --max-len 2 --unwind 4 --timeout 120 {options}"))
        .exits(0)
}

fn have(claim: &str) -> (u16, String) {
    says(&json!({"candidates": [{"have": [claim]}]}).to_string())
}

#[test]
fn false_circular_and_malformed_steps_become_feedback_until_a_good_one_comes() {
    let sample = Crate::with_source(LONG_SUM);
    assert_eq!(prove(&sample, "--depth 1").column("verdict"), ["bounded"]);
    let server = Server::in_turn(vec![
        says("I would use induction."),
        have("std::fs::remove_file(\"Cargo.toml\").is_ok()"),
        have("1 + 1 == s[0] - s[0]"),
        have("s[..8].sum() == s[0] + s[1] + s[2] + s[3] + s[4] + s[5] + s[6] + s[7]"),
        have("s[0] < 10"),
        says(&json!({"have": ["s[..2].sum() == s[0] + s[1]", "s[..4].sum() == s[0] + s[1] + s[2] + s[3]", "s[..6].sum() == s[..4].sum() + s[4] + s[5]"]}).to_string()),
    ]);
    let run = prove(&sample, &format!("--attempts 6 --model-url {}", server.url()));
    assert_eq!(run.column("verdict"), ["proved"]);
    assert_contains(&run.stderr, "formulas made from your code");
    let prompt = server.requests().last().unwrap().prompt();
    for words in [
        "no JSON object",
        "does not parse",
        "is false for",
        "circular",
        "do not imply the goal",
        "sum_of_both_parts",
        "show s[..8].sum()",
    ] {
        assert_contains(&prompt, words);
    }
    assert_contains(
        &sample.read("refute/proofs/long_sum.proof"),
        "have: s[..2].sum() == s[0] + s[1]",
    );

    // Neither `check` nor the proof of a like goal needs the model again.
    let asked = server.requests().len();
    assert_eq!(sample.json("--timeout 120").exits(0).column("verdict"), ["proved"]);
    sample.write(
        "src/lib.rs",
        &LONG_SUM.replace("long_sum(s:", "other(t:").replace("s.", "t.").replace("s[", "t["),
    );
    assert_eq!(prove(&sample, "--depth 1").column("verdict"), ["proved"]);
    assert_eq!(server.requests().len(), asked);
}

#[test]
fn a_model_may_offer_invariants_and_a_false_one_proves_nothing() {
    let sample = Crate::with_source(IN_THREES);
    let offer = |claim: &str| says(&json!({"invariants": [claim]}).to_string());
    let liar = Server::in_turn(vec![offer("false"), offer("x == 0"), offer("y > 0")]);
    let run = prove(&sample, &format!("--depth 0 --model-url {}", liar.url()));
    assert_eq!(run.column("verdict"), ["bounded"]);
    let turned_down = run.result("in_threes")["proof"]["turned_down"].to_string();
    ["`x == 0` is false in a run", "there is no variable `y`"]
        .iter()
        .for_each(|words| assert_contains(&turned_down, words));

    let server = Server::in_turn(vec![offer("x % 3 == 0 && x < 9")]);
    assert_eq!(
        prove(&sample, &format!("--depth 0 --model-url {}", server.url())).column("verdict"),
        ["proved"]
    );
}

#[test]
fn embeddings_choose_the_lemmas_when_an_endpoint_is_set() {
    let near = |word: &'static str| {
        Server::new(move |_, body| {
            let body: serde_json::Value = serde_json::from_str(body).unwrap();
            let is_near = |text: &str| text.starts_with("show") || text.contains(word);
            let vector = |(index, text): (usize, &serde_json::Value)| json!({"index": index, "embedding": if is_near(text.as_str().unwrap()) { [1, 0] } else { [0, 1] }});
            (200, json!({"data": Vec::from_iter(body["input"].as_array().unwrap().iter().enumerate().map(vector))}).to_string())
        })
    };
    let files = Crate::fixture("prove");
    for (word, verdict) in [("product_sign", "bounded"), ("counts_of_two_values", "proved")] {
        let server = near(word);
        assert_eq!(
            prove(
                &files,
                &format!("arithmetic.rs two_values --depth 0 --embeddings-url {}", server.url())
            )
            .column("verdict"),
            [verdict]
        );
    }
}
