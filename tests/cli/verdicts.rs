//! Harnesses whose names give their verdicts.

use crate::support::Crate;

fn assert_verdicts(suite: &Crate, words: &[&str], timeout: u32) {
    let files = suite.path("src").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let source: String = files.map(|file| std::fs::read_to_string(file).unwrap()).collect();
    let count = |word: &&str| source.matches(&format!("fn {word}_")).count();
    let used = words.iter().filter(|word| count(word) > 0);
    let filters: String = used.map(|word| format!(" ::{word}_")).collect();
    let run = suite.json(&format!("check --engine symbolic --timeout {timeout}{filters}"));
    run.assert_named_verdicts(words.iter().map(count).sum());
}

fn assert_all_verdicts(suite: &Crate) {
    // This limit only guards against hanging. Speed is for the benchmarks.
    assert_verdicts(suite, &["proved", "bounded", "refuted", "vacuous", "ub"], 300);
    // These may be unknown, and some run for as long as they are allowed.
    assert_verdicts(suite, &["unproved", "partial", "unrefuted"], 3);
}

#[test]
fn the_suite_gets_its_verdicts() {
    assert_all_verdicts(&Crate::copy_of("tests/suite"));
}

#[test]
fn the_wide_suite_gets_its_verdicts() {
    assert_all_verdicts(&Crate::copy_of("tests/suite-wide"));
}
