//! The code under test misbehaves. `fuzz.rs` has what the fuzzer makes of loops, recursion and exits.

use rustix::process::{Signal, kill_process};

use super::{assert_nothing_is_left, in_background, names_in, process_in};
use crate::support::{Crate, Run, text};

const UNRULY: &str = r#"
use std::hint::black_box;
fn is_picked() -> bool { kani::any::<u8>() == 7 }
fn descend(depth: u64) -> u64 { let _frame = [0u8; 4096]; descend(black_box(depth + 1)) + 1 }
#[kani::proof] fn spins() { if is_picked() { while black_box(true) {} } }
#[kani::proof] fn recurses() { if is_picked() { descend(0); } }
#[kani::proof] fn exits() { if is_picked() { std::process::exit(0) } }
#[kani::proof] fn allocates() { if is_picked() { black_box(Vec::<u8>::with_capacity(1 << 42)); panic!() } }
#[kani::proof] fn floods() { if is_picked() { loop { println!("passed"); eprintln!("passed") } } }
"#;

#[test]
fn each_engine_outlasts_unruly_code() {
    let sample = Crate::with_source(UNRULY);
    let run = sample.json("--engine symbolic --unwind 8 --timeout 120").exits(1);
    assert_eq!(run.column("name"), ["allocates", "exits", "floods", "recurses", "spins"]);
    assert_eq!(run.column("verdict"), ["unknown", "refuted", "bounded", "refuted", "bounded"]);
    run.assert_reason("allocates", "the native run ran out of memory");

    std::fs::remove_dir_all(sample.path("refute")).unwrap();
    let run = sample.json("spins recurses exits allocates --unwind 8 --timeout 4").exits(1);
    assert_eq!(run.result("allocates")["verdict"], "unknown");
    for (name, kind) in [("spins", "hang"), ("recurses", "abort"), ("exits", "abort")] {
        assert_eq!(run.witness(name)["kind"], kind);
    }
    let run = sample.json("replay recurses exits").exits(1);
    run.assert_reason("exits", "exited with status 0");
    run.assert_reason("recurses", "overflowed its stack");
    assert_nothing_is_left(&sample);
}

/// With a saved witness of a harness whose body is `panic!()`.
fn refuted() -> Crate {
    let sample = Crate::with_source("#[kani::proof] fn unruly() { panic!() }");
    sample.run("--engine symbolic").exits(1);
    sample
}

fn set_body(sample: &Crate, body: &str) {
    sample.write("src/lib.rs", &format!("#[kani::proof] fn unruly() {{ {body} }}"));
}

#[test]
fn a_replay_outlasts_unruly_code_and_keeps_the_witness() {
    let sample = refuted();
    for (body, timeout, reason) in [
        (r#"loop { println!("passed"); eprintln!("passed") }"#, 1, "ran out of time"),
        ("std::hint::black_box(vec![1u8; 1 << 42]);", 120, "ran out of memory"),
        (
            r#"let long = "\u{a0}".repeat(1 << 19);
               loop { let _ = std::panic::catch_unwind(|| panic!("{long}")); }"#,
            120,
            "filled a log",
        ),
    ] {
        set_body(&sample, body);
        let run = sample.json(&format!("replay --prune --timeout {timeout}")).exits(3);
        run.assert_reason("unruly", reason);
        assert!(!run.stderr.contains("passed") && !run.stdout.contains("passed"));
    }
    set_body(&sample, r#"panic!("{}", "x".repeat(1 << 20))"#);
    let reason = sample.json("replay").exits(1).result("unruly")["reason"].clone();
    assert!(text(&reason).starts_with("xxx") && text(&reason).len() < 10_000);
    assert_eq!(names_in(&sample.path("refute/witnesses")).len(), 1);
}

const FORKS: &str = r#"std::process::Command::new("sleep").arg("600").spawn().unwrap();"#;

#[test]
fn what_the_code_starts_ends_with_it_and_a_killed_run_is_no_failure() {
    let sample = refuted();
    set_body(&sample, &format!("{FORKS} panic!()"));
    sample.run("replay").exits(1);
    assert_nothing_is_left(&sample);

    set_body(&sample, &format!("{FORKS} loop {{ std::thread::park() }}"));
    let start = || {
        let replay = in_background(&mut sample.command("replay --timeout 3600 --format json"));
        process_in(&sample, "sleep 600");
        replay
    };
    let replay = start();
    kill_process(process_in(&sample, ".replay"), Signal::KILL).unwrap();
    let run = Run::from(replay.wait_with_output().unwrap()).exits(3);
    run.assert_reason("unruly", "killed from outside");
    assert_nothing_is_left(&sample);

    let mut replay = start();
    replay.kill().unwrap();
    replay.wait().unwrap();
    assert_nothing_is_left(&sample);
}
