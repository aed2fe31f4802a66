//! Harnesses whose names give their verdicts.

use crate::support::Crate;

/// The time limit is only a guard against hanging: speed is for the benchmarks.
const CHECK: &str = "check --engine symbolic --timeout 300";

fn count_harnesses(suite: &Crate, left_out: &[&str]) -> usize {
    let files = suite.path("src").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let words =
        ["proved", "bounded", "refuted", "vacuous", "ub", "unproved", "partial", "unrefuted"];
    let count = |file: std::path::PathBuf| {
        let source = std::fs::read_to_string(file).unwrap();
        words.iter().map(|word| source.matches(&format!("fn {word}_")).count()).sum::<usize>()
    };
    files.filter(|file| !left_out.iter().any(|name| file.ends_with(name))).map(count).sum()
}

#[test]
fn the_suite_gets_its_verdicts() {
    let suite = Crate::copy_of("tests/suite");
    suite.edit("src/lib.rs", "mod hard;", "");
    suite.json(CHECK).assert_named_verdicts(count_harnesses(&suite, &["hard.rs"]));
}

#[test]
fn the_wide_suite_gets_its_verdicts() {
    let suite = Crate::copy_of("tests/suite-wide");
    suite.json(CHECK).assert_named_verdicts(count_harnesses(&suite, &[]));
}
