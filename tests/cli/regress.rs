//! `cargo refute regress`, judged by what plain cargo makes of the tests that it writes.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use crate::support::{Crate, Run, assert_contains, text};

const TESTS: &str = "tests/refute_regressions.rs";
const KNOWS_KANI: &str =
    "[lints.rust]\nunexpected_cfgs = { level = \"warn\", check-cfg = [\"cfg(kani)\"] }\n";

/// A public function that overflows, and its harness.
const INCREMENTS: &str = "pub fn increment(x: u8) -> u8 {
    x + 1
}

#[cfg(kani)]
#[kani::proof]
fn increments() {
    increment(kani::any());
}
";

fn library(source: &str) -> Crate {
    let sample = Crate::with_source(source);
    sample.set_manifest_tail(KNOWS_KANI);
    sample
}

/// Cargo as the user runs it, with this build of the tool installed.
fn cargo(sample: &Crate, arguments: &str) -> Run {
    let tool = Path::new(env!("CARGO_BIN_EXE_cargo-refute")).parent().unwrap().to_owned();
    let inherited = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([tool].into_iter().chain(std::env::split_paths(&inherited)));
    let mut cargo = Command::new(env!("CARGO"));
    cargo
        .args(arguments.split_whitespace())
        .current_dir(sample.path(""))
        .env("PATH", path.unwrap());
    for inherited in ["CARGO_TARGET_DIR", "RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS"] {
        cargo.env_remove(inherited);
    }
    Run::of(&mut cargo)
}

/// Finds the bugs and writes their tests.
#[track_caller]
fn regress(sample: &Crate, options: &str) -> Run {
    sample.run(&format!("check --engine symbolic {options}")).exits(1);
    sample.json(&format!("regress {options}")).exits(0)
}

/// The tests that `regress` has just written all fail, or all pass, and no other fails.
#[track_caller]
fn assert_tests(sample: &Crate, written: &Run, outcome: &str, options: &str) {
    let run = cargo(sample, &format!("test --all-targets --no-fail-fast {options}"));
    let lines =
        run.stdout.lines().filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "));
    let mut outcomes: BTreeMap<_, _> = lines
        .map(|(path, outcome)| {
            (path.trim_end_matches(" - should panic").rsplit("::").next().unwrap(), outcome)
        })
        .collect();
    for name in written.column("test") {
        assert_eq!(outcomes.remove(&*name), Some(outcome), "{name}\n{}{}", run.stderr, run.stdout);
    }
    assert!(outcomes.values().all(|outcome| *outcome == "ok"), "{outcomes:?}");
}

#[track_caller]
fn assert_tidy(sample: &Crate, options: &str) {
    cargo(sample, "fmt --all --check").exits(0);
    cargo(sample, &format!("clippy --all-targets {options} -- -D warnings")).exits(0);
}

/// The tests are fit to merge, fail now, and pass after one edit.
#[track_caller]
fn assert_fixed_by(sample: &Crate, written: &Run, [file, bug, fix]: [&str; 3]) {
    assert_tidy(sample, "");
    assert_tests(sample, written, "FAILED", "");
    sample.edit(file, bug, fix);
    assert_tests(sample, written, "ok", "");
}

#[track_caller]
fn assert_all_plain(written: &Run, count: usize) {
    assert_eq!(written.column("status"), vec!["written"; count], "{}", written.stdout);
    assert!(written.results().iter().all(|test| test["replays"] == false), "{}", written.stdout);
}

const FIX: [&str; 3] = ["src/lib.rs", "FIXED: bool = false", "FIXED: bool = true"];
const SATURATE: [&str; 3] = ["src/lib.rs", "x + 1", "x.saturating_add(1)"];

#[test]
fn a_harness_becomes_its_body_with_the_values_in_place() {
    let sample = Crate::fixture("regress/harnesses");
    let written = regress(&sample, "");
    assert_all_plain(&written, 14);
    let tests = sample.read(TESTS);
    for words in [
        "let tip = Tip::Percent(101);",
        "// A share is never more than the whole.",
        "if !assume_valid(people) {",
        "let items: [u8; 8] = [0; 8];",
        "label('\"');",
        r#""a \"quote\"\nends */ it""#,
        "#[allow(arithmetic_overflow)]",
    ] {
        assert_contains(&tests, words);
    }
    for needless in ["fn unused", "assume_small", "cover!", "::*"] {
        assert!(!tests.contains(needless), "{needless} is in:\n{tests}");
    }
    let private = written.result("negation_is_total");
    assert_eq!(private["file"], "src/ledger/refute_regressions.rs");
    assert_eq!(private["declared_in"], "src/ledger.rs");
    assert_fixed_by(&sample, &written, FIX);
}

#[test]
fn what_no_plain_test_can_show_is_replayed() {
    let sample = Crate::fixture("regress/replayed");
    let written = regress(&sample, "");
    for (name, reason) in [
        ("stubbed", "stubs"),
        ("loops", "in a loop"),
        ("aborts", "end the other tests"),
        ("generated", "no literal form"),
        ("reads_past_the_end", "undefined behaviour"),
        ("keeps_its_contract", "does not check that contract"),
        ("counts_exactly", "refute::Int"),
    ] {
        assert_eq!(written.result(name)["replays"], true);
        written.assert_reason(name, reason);
    }
    assert_contains(&sample.read(TESTS), "because its stubs");
    assert_fixed_by(&sample, &written, FIX);
}

#[test]
fn the_users_edits_are_kept_and_nothing_is_added_twice() {
    let sample = library(INCREMENTS);
    regress(&sample, "");
    sample.edit(TESTS, "fn increments()", "fn   decrements()");
    let edited = sample.read(TESTS) + "// the last line, with no end";
    sample.write(TESTS, &edited);
    assert_eq!(sample.json("regress").exits(0).column("status"), ["present"]);
    assert_eq!(sample.read(TESTS), edited);

    let more = INCREMENTS.replace("increment", "decrement").replace('+', "-");
    sample.write("src/lib.rs", &format!("{INCREMENTS}{more}"));
    let written = regress(&sample, "");
    assert_eq!(written.column("status"), ["written", "present"]);
    assert_eq!(written.result("decrements")["test"], "decrements_2");
    assert!(sample.read(TESTS).starts_with(&(edited + "\n\n///")));

    std::fs::rename(sample.path(TESTS), sample.path("tests/moved.rs")).unwrap();
    assert_eq!(sample.json("regress").exits(0).column("file"), ["tests/moved.rs"; 2]);
}

#[test]
fn a_file_of_tests_that_does_not_parse_is_left_alone() {
    let sample = library(INCREMENTS);
    sample.run("check --engine symbolic").exits(1);
    sample.write(TESTS, "/* half a thought");
    sample.run("regress").complains("refute_regressions.rs does not parse");
    assert_eq!(sample.read(TESTS), "/* half a thought");
}

#[test]
fn stale_and_allowed_witnesses_get_no_test_but_a_fixed_one_does() {
    let sample = library(INCREMENTS);
    sample.run("regress").complains("no witness is saved");
    sample.run("check --engine symbolic").exits(1);
    sample.write("src/lib.rs", &INCREMENTS.replace("u8", "u16"));
    assert_eq!(sample.json("regress").exits(3).column("status"), ["stale"]);

    sample.write("src/lib.rs", &INCREMENTS.replace("x + 1", "x | 1"));
    let allow = "allow = [{ name = \"increments\", reason = \"callers check\" }]";
    sample.set_manifest_tail(&format!("{KNOWS_KANI}[package.metadata.refute]\n{allow}"));
    sample.json("regress").exits(0).assert_reason("increments", "allowed: callers check");
    assert!(!sample.path("tests").exists());

    assert_tests(&sample, &sample.json("regress increments").exits(0), "ok", "");
}

#[test]
fn a_workspace_of_every_kind_of_crate() {
    let sample = Crate::fixture("regress/workspace");
    let written = regress(&sample, "--workspace");
    assert_all_plain(&written, 8);
    for (name, file) in [
        ("old_public", "old/tests/refute_regressions.rs"),
        ("old_private", "old/src/refute_regressions.rs"),
        ("bare_public", "bare/tests/refute_regressions.rs"),
        ("bare_private", "bare/src/inner/refute_regressions.rs"),
        ("published_public", "published/src/refute_regressions.rs"),
        ("tool_library", "tool/tests/refute_regressions.rs"),
        ("tool_main", "tool/src/main/refute_regressions.rs"),
        ("tool_extra", "tool/src/bin/extra/refute_regressions.rs"),
    ] {
        assert_eq!(written.result(name)["file"], file);
    }
    assert_eq!(sample.json("regress --workspace").exits(0).column("status"), ["present"; 8]);
    assert_fixed_by(&sample, &written, ["old/src/lib.rs", "STEP: u8 = 1", "STEP: u8 = 0"]);
}

#[test]
fn a_test_needs_the_features_that_its_code_needs() {
    let sample = library(&format!("#[cfg(feature = \"count\")]\n{INCREMENTS}"));
    let features = "[features]\ndefault = [\"base\"]\nbase = []\ncount = [\"base\"]\nother = []";
    sample.set_manifest_tail(&format!("{KNOWS_KANI}{features}"));
    let written = regress(&sample, "--all-features");
    assert_contains(&sample.read(TESTS), "#[cfg(feature = \"count\")]");
    assert_tidy(&sample, "--no-default-features");
    assert_tests(&sample, &written, "FAILED", "--features count");
}

#[test]
fn a_harness_among_the_tests_is_lifted_too() {
    let (function, harness) = INCREMENTS.split_once("\n\n").unwrap();
    let sample = library(&format!("{function}\n"));
    sample.write("tests/proofs.rs", &format!("#![cfg(kani)]\n\nuse sample::*;\n\n{harness}"));
    let written = regress(&sample, "--tests");
    assert_all_plain(&written, 1);
    assert_fixed_by(&sample, &written, SATURATE);
}

#[test]
fn the_users_line_ends_and_formatting_are_followed() {
    let private = INCREMENTS.replace("pub fn", "#[allow(dead_code)]\nfn").replace("    ", "\t");
    let sample = library(&format!("\u{feff}{}", private.replace('\n', "\r\n")));
    sample.write("rustfmt.toml", "hard_tabs = true\n");
    let written = regress(&sample, "");
    assert!(
        sample.read("src/lib.rs").ends_with("}\r\n\r\n#[cfg(test)]\r\nmod refute_regressions;\r\n")
    );
    assert_contains(&sample.read(text(&written.result("")["file"])), "\n\tincrement(255_u8);");
    assert_fixed_by(&sample, &written, SATURATE);
}

#[test]
fn functions_contracts_and_obligations_become_plain_tests() {
    let sample = Crate::fixture("regress/generated");
    sample.run("check --engine symbolic").exits(1);
    sample.json("regress").exits(0).assert_reason("invert", "documented under `# Panics`");
    let tests = sample.read(TESTS) + &sample.read("src/account/refute_regressions.rs");
    for words in [
        "fn split_bill_does_not_divide_by_zero() {",
        "let _ = split_bill(0, Tip::Percent(101));",
        r#"let _ = unquote("\"\n");"#,
        "let mut stack = Stack::<i32>::default();\n    stack.push(0);\n    let _ = stack.second();",
        "assert!(*rounded >= x);",
        "let old_balance = account.balance;\n    account.withdraw(amount);",
        "if !is_small(amount) {",
        "// The bank insists.",
        "let _ = Cents(1) - 2_u8;",
        "let mut cents = Cents(1);\n    cents -= Cents(2);",
    ] {
        assert_contains(&tests, words);
    }
    assert!(!tests.contains("invert") && !tests.contains("#[allow"), "{tests}");

    // The module is declared already, so only its file comes back.
    let source = sample.read("src/account.rs");
    for file in [TESTS, "src/account/refute_regressions.rs"] {
        std::fs::remove_file(sample.path(file)).unwrap();
    }
    let names = "Stack::second Account::withdraw first round_up split_bill tip_of unquote \
        peeking_is_harmless there_is_always_a_fee withdrawing_costs sub sub_assign";
    let written = sample.json(&format!("regress {names}")).exits(0);
    assert_all_plain(&written, 12);
    assert_eq!(sample.read("src/account.rs"), source);
    assert_fixed_by(&sample, &written, FIX);
}

/// The steps of an example's README. Returns the test.
#[track_caller]
fn follow_example(folder: &str, function: &str, [bug, fix]: [&str; 2]) -> String {
    let example = Crate::copy_of(folder);
    for words in [bug, fix] {
        assert_contains(&example.read("README.md"), words);
    }
    assert_eq!(example.json("").exits(1).witness(function)["kind"], "panic");
    let written = example.json("regress").exits(0);
    assert_all_plain(&written, 1);
    assert_fixed_by(&example, &written, ["src/lib.rs", bug, fix]);
    assert_eq!(example.json("--timeout 300").exits(0).result(function)["verdict"], "bounded");
    example.read(TESTS)
}

#[test]
fn the_parser_example_is_refuted_tested_and_fixed() {
    let edit = ["at + 2 > encoded.len()", "at + 2 >= encoded.len()"];
    assert_contains(&follow_example("examples/parser", "parse", edit), "let _ = parse(\"");
}

#[test]
fn the_ring_buffer_example_is_refuted_tested_and_fixed() {
    let edit = ["self.head + last", "(self.head + last) % self.slots.len()"];
    let test = follow_example("examples/ring-buffer", "newest", edit);
    assert_contains(&test, "let mut ring_buffer = RingBuffer::new(");
    assert_contains(&test, ");\n    let _ = ring_buffer.newest();");
}

#[test]
fn the_packages_own_lints_are_obeyed() {
    let source = INCREMENTS.replace("x + 1", "assert!(x != 7, \"BadLuck\");\n    x");
    let sample = Crate::with_source(&format!("/// # Panics\n#[must_use]\n{source}"));
    sample.set_manifest_tail(&format!("{KNOWS_KANI}[lints.clippy]\npedantic = \"deny\""));
    let written = regress(&sample, "");
    assert_contains(&sample.read(TESTS), "#[allow(clippy::doc_markdown, unused_must_use)]");
    assert_fixed_by(&sample, &written, ["src/lib.rs", "x != 7", "x != 8"]);
}

#[test]
fn a_module_that_an_ordinary_build_lacks_gets_no_test() {
    let private = INCREMENTS.replace("pub fn", "fn");
    let sample = library(&format!("#[cfg(any(kani, windows))]\nmod counter {{\n{private}}}\n"));
    let written = regress(&sample, "");
    written.assert_reason("increments", "leaves its module out");
    assert_eq!(written.column("file"), [TESTS]);
}

#[test]
fn a_witness_that_a_test_runs_is_not_pruned() {
    let sample =
        Crate::with_source("pub fn stops(code: u8) { if code == 7 { std::process::abort() } }");
    sample.run("check --engine symbolic").exits(1);
    sample.run("regress").exits(0);
    sample.edit("src/lib.rs", "std::process::abort()", "");
    assert_contains(
        &sample.run("replay --prune").exits(0).stdout,
        "kept, because a test in tests/refute_regressions.rs",
    );
    assert_eq!(sample.path("refute/witnesses").read_dir().unwrap().count(), 1);
}
