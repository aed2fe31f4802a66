//! Code in `verus! {}`, and Verus's diagnostics.

use serde_json::{Value, json};

use crate::support::{Crate, Run, assert_contains, text};

const COUNT: &str = "\
use vstd::prelude::*;
verus! {
fn step(n: u8) -> (r: u8)
    requires n < 200,
    ensures r == n + 1,
{ n + 1 }

fn count(n: u8) -> (r: u8)
    requires n < 9,
    ensures
        r <= n,
        r < 8,
{
    let mut i = 0;
    while i < n
        invariant
            i <= n,
            i < 3,
    {
        i = step(i);
    }
    assert(i == n);
    i
}

fn average(a: u8, b: u8, c: u8) -> u8 {
    let sum = a + b;
    step(sum / c)
}

proof fn lemma(n: int) ensures n * n >= 0 {}
}
fn main() {}
";

#[test]
fn each_construct_gets_its_verdict() {
    let package = Crate::fixture("verus");
    let files = package.path("src").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let source: String = files.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let count = ["proved", "bounded", "refuted", "unknown"]
        .map(|word| source.matches(&format!("fn {word}_")).count());
    let run = package.json("check --engine symbolic --timeout 300").exits(1);
    // Two are traits' declarations.
    run.assert_named_verdicts(count.iter().sum::<usize>() - 2);

    let said = |name| text(&run.witness(name)["message"]).to_owned();
    assert_eq!(said("invariant_before_the_loop"), "the invariant does not hold before the loop");
    assert_eq!(said("after_the_last_round"), "the invariant does not hold after iteration 3");
    assert_contains(&said("contract_behind_an_invariant"), "the postcondition of");
    assert_eq!(run.inputs("invariant_before_the_loop"), ["n: u8 = 0"]);
    assert_eq!(said("refuted_ghost_variable"), "assertion failed: before == n");
    let place = |file: &str, words: &str| {
        let source = package.read(file);
        let (line, written) =
            source.lines().enumerate().find(|(_, line)| line.contains(words)).unwrap();
        format!("{file}:{}:{}", line + 1, written.find(words).unwrap() + 1)
    };
    assert_eq!(run.witness("overflow_in_code")["location"], place("src/arithmetic.rs", "a + 1 }"));
    assert_eq!(run.witness("after_the_last_round")["location"], place("src/loops.rs", "i < n,"));
    for clause in ["mystery(n as int) == 0,", "n.no_such_method(),"] {
        run.assert_reason(
            "beside_a_true_clause",
            &format!("the clause at {} was not checked", place("src/trust.rs", clause)),
        );
    }
    run.assert_reason("unknown_no_finite_range", "no finite range was found");
    for (name, words) in [
        ("by_an_assumption", "n < 255"),
        ("though_admitted", "admit()"),
        ("though_trusted", "on trust"),
    ] {
        assert_contains(&run.result(name)["assumptions"].to_string(), words);
    }
    assert!(
        package.json("replay").exits(1).column("status").iter().all(|status| status == "fails")
    );
    assert_eq!(
        package.json("check --auto without_any_claim").exits(1).column("verdict"),
        ["refuted"]
    );
}

/// A specification that is costly on large numbers must not look like a hang or a stack overflow.
#[test]
fn the_fuzzer_blames_no_specification_on_the_code() {
    let package = Crate::fixture("verus");
    package.write("src/lib.rs", "mod arithmetic;\nmod shared;");
    package.json("check however_deep --engine fuzz --timeout 3").exits(3);
}

#[test]
fn a_single_file_is_checked_as_it_is_saved() {
    let folder = Crate::with_source("");
    let source = format!("\u{feff}// é\nmod other;\n{COUNT}").replace('\n', "\r\n");
    folder.write("my proofs/count-up.rs", &source);
    folder.write(
        "my proofs/other.rs",
        "use vstd::prelude::*; verus! { fn one() -> (r: u8) ensures r == 1, r.odd() { 1 } }",
    );
    let run =
        |arguments: &str| Run::of(folder.command(arguments).current_dir(folder.path("my proofs")));
    let checked = run("count-up.rs --format json").exits(1);
    assert_eq!(checked.column("name"), ["count", "other::one", "step"]);
    assert_eq!(checked.column("verdict"), ["refuted", "unknown", "proved"]);
    assert_eq!(checked.witness("count")["location"], "count-up.rs:14:9");
    assert_contains(text(&checked.witness("count")["path"]), "refute/witnesses/count_up/");
    assert_contains(
        &run("replay count-up.rs count").exits(1).stdout,
        "the postcondition of `count`",
    );
    run("regress count-up.rs").complains("cannot run a single file");
    run("check missing.rs").complains("cannot read missing.rs");
    assert_eq!(folder.read("my proofs/count-up.rs"), source);

    folder.write(
        "my proofs/count-up.rs",
        &COUNT.replace("ensures r == n + 1,", "ensures r == == 1,"),
    );
    assert_contains(&run("count-up.rs").exits(2).stderr, "count-up.rs:5:18: expected");
}

fn diagnostic(message: &str, places: &[&str]) -> String {
    let span = |(at, words): (usize, &&str)| {
        let (line, written) =
            COUNT.lines().enumerate().find(|(_, line)| line.contains(*words)).unwrap();
        let column = written.find(words).unwrap() + 1;
        json!({"file_name": "/ci/work/src/lib.rs", "line_start": line + 1, "column_start": column, "line_end": line + 1, "column_end": column + words.len(), "is_primary": at == 0, "text": [{"text": written}]})
    };
    let spans = Vec::from_iter(places.iter().enumerate().rev().map(span));
    json!({"$message_type": "diagnostic", "message": message, "level": "error", "spans": spans})
        .to_string()
}

#[test]
fn each_diagnostic_is_told_apart() {
    let package = Crate::with_source(COUNT);
    let cases = [
        ("postcondition not satisfied", &["r < 8", "assert(i"][..], "broken-contract", "n = 8"),
        ("postcondition not satisfied", &["r <= n", "assert(i"], "needs-help", ""),
        ("invariant not satisfied at end of loop body", &["i < 3"], "false-on-a-run", "n = 3"),
        ("invariant not satisfied before loop", &["i <= n"], "needs-help", ""),
        ("assertion failed", &["i == n"], "needs-help", ""),
        ("precondition not satisfied", &["step(i)", "n < 200"], "needs-help", ""),
        ("precondition not satisfied", &["step(sum", "n < 200"], "broken-contract", "c = 1"),
        ("possible arithmetic underflow/overflow", &["a + b"], "broken-contract", "c = 0"),
        ("possible division by zero", &["sum / c"], "broken-contract", "a = 0"),
    ];
    let lines = cases.iter().map(|(message, places, ..)| diagnostic(message, places));
    let lines = lines.chain([
        diagnostic("postcondition not satisfied", &["n * n"]),
        "verification results:: 1 verified".to_owned(),
    ]);
    package.write(
        "log",
        &String::from_iter(lines.map(|line| format!("2026-01-02T03:04:05.1Z \x1b[0m{line}\r\n"))),
    );
    let run = package.json("import log").exits(1);
    assert_eq!(run.results().len(), cases.len());
    for (result, (message, _, case, input)) in run.results().iter().zip(cases) {
        assert_eq!(
            (text(&result["verus"]["message"]), text(&result["verus"]["case"])),
            (message, case),
            "{result:#}"
        );
        let inputs = result["witnesses"][0]["inputs"].as_array().cloned().unwrap_or_default();
        assert_contains(
            &String::from_iter(
                inputs
                    .iter()
                    .map(|each| format!("{} = {},", text(&each["name"]), text(&each["value"]))),
            ),
            input,
        );
    }
    assert_eq!(
        run.results()[2]["witnesses"][0]["message"],
        "the invariant does not hold after iteration 3"
    );
    assert_eq!(run.results()[8]["witnesses"][0]["message"], "attempt to divide by zero");
    let document: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_contains(text(&document["unchecked"][0]["reason"]), "no executable function");
    package.run("replay").exits(1);

    package.write("one", &diagnostic("assertion failed", &["i == n"]));
    assert_contains(&package.run("import one").exits(0).stdout, "the proof needs help");
    package.edit("src/lib.rs", "assert(i == n)", "assert(i >= n)");
    package.run("import one").complains("line 22 has changed since Verus read it");
    package.write("cut", &format!("\n{}", &package.read("one")[..60]));
    package.run("import cut").complains("cut:3:1: this JSON is not valid");
}

fn cargo_test(package: &Crate) -> Run {
    let mut cargo = std::process::Command::new(env!("CARGO"));
    Run::of(
        cargo
            .args(["test", "--quiet", "--no-fail-fast"])
            .current_dir(package.path(""))
            .env_remove("CARGO_TARGET_DIR"),
    )
}

#[test]
fn the_example_goes_from_a_wrong_function_to_a_plain_test_and_its_fix() {
    let example = Crate::copy_of("examples/verus");
    let types = "pub struct Pair { low: u8, high: u8 }
        impl View for Pair { type V = Seq<u8>; closed spec fn view(&self) -> Seq<u8> { seq![self.low, self.high] } }
        impl Pair {
            pub fn wide(a: u128) -> (r: bool) ensures r == (a * a * a > 0) { a > 1 << 100 && a < u128::MAX || a > 0 && a <= 1 << 100 }
            pub fn new(low: u8, high: u8) -> Pair { Pair { low, high } }
            pub fn flip(&mut self, Ghost(why): Ghost<int>) ensures self@ == old(self)@.reverse() { self.low = self.high; }
        }
        } // verus!";
    example.edit("src/lib.rs", "} // verus!", types);
    assert_eq!(
        example.json("check peak flip wide").exits(1).inputs("peak"),
        ["readings: &[u32] = &[0, 1]"]
    );
    let written = example.json("regress").exits(0);
    assert!(written.results().iter().all(|each| each["replays"] == false), "{}", written.stdout);
    assert_contains(&cargo_test(&example).exits(101).stdout, "self@ == old(self)@.reverse()");
    example.edit(
        "src/lib.rs",
        "self.low = self.high;",
        "std::mem::swap(&mut self.low, &mut self.high);",
    );
    assert_contains(&cargo_test(&example).exits(101).stdout, "is_peak(readings@, at as int)");
    example.edit("src/lib.rs", "readings.len() - 1", "readings.len()");
    example.edit("src/lib.rs", " && a < u128::MAX", "");
    cargo_test(&example).exits(0);
    assert_eq!(
        example.json("check peak sum flip --max-len 3 --timeout 300").exits(0).column("verdict"),
        ["bounded"; 3]
    );
}

#[test]
fn a_failure_is_traced_explained_and_audited() {
    let package = Crate::with_source(COUNT);
    package.run("check count").exits(1);
    let trace = package.run("replay --trace").exits(1).stdout;
    assert_contains(&trace, "step(n = 7)");
    assert!(!trace.contains("ended in another way"), "{trace}");
    let explained = package.run("explain count").exits(0).stdout;
    assert_contains(&explained, "src/lib.rs:12:9: the postcondition");
    let audited = package.json("audit step").exits(0).result("step");
    let requires = &audited["assumptions"][0];
    assert_eq!(
        (text(&requires["location"]), text(&requires["need"]["status"])),
        ("src/lib.rs:4", "needed")
    );
}
