//! The solver dies, hangs or prints nonsense. Each is a script that also leaves a child behind.

use std::process::Command;

use super::{assert_nothing_is_left, in_background, process_in, write_script};
use crate::support::{Crate, Run, assert_contains, text};

/// It is false, so to believe any `unsat` is to give a wrong verdict.
const NEEDLE: &str = "#[kani::proof] fn needle() {
    let x: u32 = kani::any();
    assert!(x ^ (x >> 7) != 0x1234_5678);
}";

/// `answer` prints the same for each query, and then the line that it is asked to echo.
const PRELUDE: &str = r#"
[ "$1" = --version ] && exec echo 'Z3 version 5.0.0 - 64 bit'
sleep 600 > /dev/null &
answer() {
    while read -r line; do
        case $line in *'(echo "'*) line=${line#*\"}; printf "$1"; echo "${line%\"*}" ;; esac
    done
}"#;

/// What the script does, and what the command then says.
const NONSENSE: [(&str, &str); 8] = [
    ("kill -KILL $$", "Z3 stopped without an answer"),
    (r"answer 'forty-two\n'", r#"Z3 answered "forty-two""#),
    (r"answer '\377\376\n'", "Z3 answered \"\u{fffd}\u{fffd}\""),
    (r#"answer '(error "unknown sort")\nunsat\n'"#, "unknown sort"),
    (r"answer 'unsat\nsat\n'", r#"Z3 answered "unsat\nsat""#),
    (r"answer 'unsat\nend of reply 0\n'", "Z3 answered out of turn"),
    ("cat /dev/zero", "Z3 printed without end"),
    ("yes \"$(printf '%999s' unsat)\"", "Z3 printed without end"),
];
const HANGS: &str = "sleep 601";

fn with_solver(sample: &Crate, script: &str, arguments: &str) -> Command {
    let z3 = write_script(sample, "z3", &format!("{PRELUDE}\n{script}"));
    let mut command = sample.command(&format!("{arguments} --engine symbolic --format json"));
    command.env("REFUTE_Z3", z3);
    command
}

#[test]
fn a_search_believes_no_nonsense() {
    let sample = Crate::with_source(NEEDLE);
    let others = [
        (r"answer 'sat\n((true true) (n1\n'", r#"Z3 answered "sat\n((true true) (n1""#),
        (r"answer 'sat\n((true true) (n1 #x00000001))\n'", "only approximates"),
        (HANGS, "time limit"),
    ];
    for (script, reason) in NONSENSE.into_iter().chain(others) {
        let timeout = if script == HANGS { 1 } else { 120 };
        let mut command = with_solver(&sample, script, &format!("--timeout {timeout}"));
        Run::of(command.env("REFUTE_STRATEGY", "plain")).exits(3).assert_reason("needle", reason);
        assert_nothing_is_left(&sample);
    }
    sample.json("--engine symbolic").exits(1);
}

#[test]
fn a_proof_rests_on_no_nonsense() {
    let sample = Crate::copy_of("tests/formats/format-1");
    let briefly = "sum --max-len 1 --unwind 2";
    let proof = sample.read("refute/proofs/sum.proof");
    let assert_unproved = |arguments: &str, script: &str, field: &str, reason: &str| {
        let timeout = if script == HANGS { 1 } else { 120 };
        let arguments = format!("{arguments} {briefly} --timeout {timeout}");
        let result = Run::of(&mut with_solver(&sample, script, &arguments)).result("sum");
        assert!(["bounded", "unknown"].contains(&text(&result["verdict"])), "{result:#}");
        assert_contains(text(result.pointer(field).unwrap()), reason);
        assert_nothing_is_left(&sample);
        assert_eq!(sample.read("refute/proofs/sum.proof"), proof);
    };
    for (script, reason) in NONSENSE {
        assert_unproved("check", script, "/proof/rejected", reason);
    }
    assert_unproved("check", HANGS, "/proof/rejected", "time");
    assert_unproved("prove", NONSENSE[3].0, "/proof/obstacle/message", NONSENSE[3].1);
}

#[test]
fn a_killed_command_leaves_nothing_of_its_solver() {
    let sample = Crate::with_source(NEEDLE);
    let mut command = with_solver(&sample, HANGS, "--timeout 3600");
    let mut check = in_background(command.env("REFUTE_STRATEGY", "plain"));
    process_in(&sample, HANGS);
    check.kill().unwrap();
    check.wait().unwrap();
    assert_nothing_is_left(&sample);
}

#[test]
fn a_solver_that_does_not_give_its_version_is_refused() {
    let sample = Crate::with_source(NEEDLE);
    for (script, complaint) in [(HANGS, "did not answer within"), ("yes", "not print a version")] {
        let z3 = write_script(&sample, "z3", script);
        Run::of(sample.command("").env("REFUTE_Z3", z3)).complains(complaint);
        assert_nothing_is_left(&sample);
    }
}
