//! The tester must not pass a tool that gives every harness the same verdict.

use std::fs;
use std::process::Command;

/// The exit status, and the programs that were saved.
fn test_liar(verdict: &str, options: &[&str]) -> (Option<i32>, Vec<String>) {
    let faults = tempfile::tempdir().unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_refute-differential"))
        .args(["--tool", "tests/liar.sh", "--theme=integers", "--faults"])
        .arg(faults.path())
        .args(options)
        .env("VERDICT", verdict)
        .output()
        .unwrap();
    let files = fs::read_dir(&faults).unwrap();
    let saved = files.map(|file| fs::read_to_string(file.unwrap().path()).unwrap());
    (output.status.code(), saved.collect())
}

#[test]
fn wrong_verdicts_are_faults() {
    for (verdict, complaint) in [
        ("proved", "the truth is Fails, and the verdict is Proved"),
        ("refuted", "the truth is Holds, and the verdict is Refuted"),
    ] {
        let (status, saved) = test_liar(verdict, &["--batch-size=4", "--reduce=0"]);
        assert_eq!(status, Some(1));
        assert!(saved.iter().any(|text| text.contains(complaint) && text.contains("kani::proof")));
    }
}

#[test]
fn deciding_nothing_is_an_error() {
    assert_eq!(test_liar("unknown", &["--batch-size=4"]), (Some(2), Vec::new()));
}

#[test]
fn a_faulty_program_is_reduced() {
    let length = |limit| test_liar("proved", &["--batch-size=1", limit]).1[0].len();
    assert!(length("--reduce=3600") < length("--reduce=0"));
}
