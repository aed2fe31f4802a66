//! `prove`, and the stored proofs that `check` goes by.

use serde_json::Value;

use crate::support::{Crate, Run, assert_contains, text};

const WINS: &str = "refute/proofs/a_majority_wins.proof";
/// A short search, so that the proof does the work.
const BRIEFLY: &str = "--engine symbolic --max-len 2 --unwind 4 --timeout 120";

fn assert_proved(run: &Run, count: usize) {
    let others =
        Vec::from_iter(run.results().into_iter().filter(|result| {
            result["verdict"] != "proved" || result["proof"]["terminates"] != true
        }));
    assert_eq!(others, [] as [Value; 0]);
    assert_eq!(run.results().len(), count);
}

fn rejection(run: &Run, name: &str) -> String {
    let result = run.result(name);
    assert_ne!(result["verdict"], "proved", "{result:#}");
    text(&result["proof"]["rejected"]).to_owned()
}

#[test]
fn the_majority_example_is_rechecked_and_proved_afresh() {
    let example = Crate::copy_of("examples/majority");
    assert_eq!(example.json("--timeout 120").exits(0).column("verdict"), ["proved"; 3]);
    std::fs::remove_dir_all(example.path("refute/proofs")).unwrap();
    assert_eq!(example.json(BRIEFLY).exits(0).column("verdict"), ["proved", "bounded", "bounded"]);
    assert_eq!(
        example.json(&format!("prove {BRIEFLY} --lemmas 0")).exits(0).column("verdict"),
        ["proved"; 3]
    );
    assert_contains(
        &example.read(WINS),
        "invariant tally_count <= votes[..i].count(tally_candidate)",
    );

    example.edit("src/lib.rs", "pub fn majority", "// Lines may move.\n\npub fn majority");
    let run = example.run("wins --timeout 120").exits(0);
    assert_contains(&run.stdout, "by refute/proofs/a_majority_wins.proof; termination is shown");
}

#[test]
fn a_broken_vote_is_refuted_whatever_its_old_proof_says() {
    let example = Crate::copy_of("examples/majority");
    example.edit("src/lib.rs", "self.count -= 1", "self.count += 1");
    for command in ["check", "prove"] {
        let run = example.json(&format!("{command} wins")).exits(1);
        assert_contains(&rejection(&run, "wins"), "does not follow");
        assert_eq!(run.witness("wins")["message"], "the invariant does not hold");
    }
}

#[test]
fn a_tampered_proof_is_rejected() {
    let example = Crate::copy_of("examples/majority");
    let proof = example.read(WINS);
    let with = |from: &str, to: &str| {
        assert_contains(&proof, from);
        proof.replacen(from, to, 1)
    };
    for (tampered, complaint) in [
        (with("   invariant ", "   invariant false\n   invariant "), "loop 1 starts with: false"),
        (with("   invariant position == i\n", ""), "does not follow"),
        (with("s.count(v) >= 0", "s.count(v) >= 1"), "step 1: "),
        (with("   measure ", "   measure 0 * "), "does not follow"),
        (
            with("   induct on s.len(): holds(s.drop_last(), v)", "   use count_is_natural(s, v)"),
            "in a circle",
        ),
        (
            with("   invariant ", "   invariant later == 1\n   invariant "),
            "there is no variable `later`",
        ),
        (with("the assertion holds: ", "the assertion holds: 1 + "), "step"),
        (
            with("of majority/lib/a_", "of majority/lib/no_"),
            "it is a proof of majority/lib/no_majority_wins",
        ),
        (proof[..proof.len() / 2].to_owned(), "line"),
        (with("format 1", "format 2"), "it is in format 2"),
    ] {
        example.write(WINS, &tampered);
        assert_contains(
            &rejection(&example.json(&format!("wins {BRIEFLY}")).exits(0), "wins"),
            complaint,
        );
    }
    assert_contains(
        &example.run(&format!("prove wins {BRIEFLY}")).exits(0).stderr,
        "cannot save the proof",
    );
    assert_eq!(example.read(WINS), with("format 1", "format 2"));
    example.write(WINS, "half written");
    example.run(&format!("prove wins {BRIEFLY}")).exits(0);
    assert_eq!(example.read("refute/proofs/a_majority_wins.unreadable-1"), "half written");
}

#[test]
fn verus_functions_go_from_bounded_to_proved() {
    let files = Crate::fixture("prove");
    assert!(
        !files
            .json(&format!("verus.rs {BRIEFLY}"))
            .column("verdict")
            .contains(&"proved".to_owned())
    );
    assert_proved(&files.json(&format!("prove verus.rs {BRIEFLY}")), 10);
    let run = files.json(&format!("verus.rs {BRIEFLY}")).exits(0);
    assert_proved(&run, 10);
    assert_eq!(run.result("whole_total")["proof"]["contracts"][0], "recursive_total");
    assert_contains(
        &run.result("whole_total")["assumptions"].to_string(),
        "the stack does not overflow",
    );

    // A verdict is no stronger than the contract that it rests on, and no contract may rest on itself.
    let (callee, caller) =
        ("refute/proofs/verus/recursive_total.proof", "refute/proofs/verus/whole_total.proof");
    files.write(
        callee,
        &files
            .read(caller)
            .replace("of verus/lib/whole_total", "of verus/lib/recursive_total")
            .replace("contract of verus/lib/recursive_total", "contract of verus/lib/whole_total"),
    );
    assert_contains(
        &rejection(&files.json(&format!("verus.rs whole_total {BRIEFLY}")), "whole_total"),
        "in a circle",
    );
    std::fs::remove_file(files.path(callee)).unwrap();
    assert_contains(
        &rejection(&files.json(&format!("verus.rs whole_total {BRIEFLY}")), "whole_total"),
        "it needs a proof of recursive_total",
    );
}

#[test]
fn plain_loops_are_proved_with_guessed_and_stated_invariants() {
    assert_proved(&Crate::fixture("prove").json(&format!("prove loops.rs {BRIEFLY}")), 16);
}

#[test]
fn nothing_that_is_false_beyond_a_search_is_proved() {
    let files = Crate::fixture("prove");
    files.json(&format!("prove traps.rs true_ {BRIEFLY}"));
    let run =
        files.json("prove traps.rs --engine symbolic --max-len 2 --unwind 4 --timeout 5 --depth 0");
    assert_eq!(run.results().len(), 37);
    let proved = run.results().into_iter().filter(|result| result["verdict"] == "proved");
    assert_eq!(
        Vec::from_iter(proved.map(|result| result["name"].clone())),
        ["true_leak", "true_zero"]
    );
    assert_contains(
        text(&run.result("of_a_true_claim")["proof"]["obstacle"]["message"]),
        "is not inductive",
    );
}

#[test]
fn an_invariant_that_is_true_but_not_inductive_is_shown_with_a_state() {
    let sample = Crate::with_source(
        "#[refute::obligation]
        fn steps(n: u32) {
            let mut x = 0u64;
            for _ in 0..n {
                refute::invariant!(x != 5);
                x = (x + 3) % 9;
            }
        }",
    );
    let run = sample.run(&format!("prove {BRIEFLY}")).exits(0);
    assert_contains(&run.stdout, "bounded  steps");
    assert_contains(
        &run.stdout,
        "no proof at src/lib.rs:5: the invariant `x != 5` is not inductive",
    );
    assert_contains(&run.stdout, "in this state, which is perhaps unreachable: ");
    sample.edit("src/lib.rs", "x != 5", "x != 5 && x % 3 == 0 && x < 9");
    assert_proved(&sample.json(&format!("prove {BRIEFLY}")), 1);
    sample.edit("src/lib.rs", "x != 5", "x != 6");
    sample.json(&format!("prove {BRIEFLY}")).exits(1);
}

#[test]
fn termination_is_not_claimed_without_a_measure() {
    let sample = Crate::with_source(
        "#[refute::obligation]
        fn wanders(mut x: u64) {
            while x > 1 {
                x = if x % 2 == 0 { x / 2 } else { x.wrapping_mul(3).wrapping_add(1) };
            }
            assert!(x <= 1);
        }",
    );
    assert_contains(
        &sample.run(&format!("prove {BRIEFLY}")).exits(0).stdout,
        "termination is not shown",
    );
}

#[test]
fn retrieval_brings_the_lemma_that_a_goal_needs() {
    let files = Crate::fixture("prove");
    let prove = |lemmas: usize| {
        files
            .json(&format!("prove arithmetic.rs two_values {BRIEFLY} --depth 0 --lemmas {lemmas}"))
            .column("verdict")
    };
    assert_eq!([prove(0), prove(12)], [["bounded"], ["proved"]]);
    assert_contains(
        &files.read("refute/proofs/arithmetic/two_values_share_the_votes.proof"),
        "1. lemma counts_of_two_values",
    );
}

#[test]
fn a_mistake_in_a_specification_is_named() {
    let sample = Crate::with_source(
        "#[refute::obligation] fn f(items: &[u8]) { assert!(refute::spec!(items.iter().len() > 0)); }",
    );
    sample.run("").complains("a specification has no method `iter`");
}
