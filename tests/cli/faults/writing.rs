//! The disk is full, or the command is killed while it writes. A limit on the size of files does both.

use std::process::Command;

use super::{FAILS_AND_HOLDS, assert_nothing_is_left, in_background, names_in, only, process_in};
use crate::support::{Crate, Run, assert_contains};

#[derive(Clone, Copy)]
enum AtTheLimit {
    WritesFail,
    ItIsKilled,
}

/// No file can grow beyond 512 bytes.
fn cramped(sample: &Crate, arguments: &str, outcome: AtTheLimit) -> Run {
    let trap = match outcome {
        AtTheLimit::WritesFail => "trap '' XFSZ;",
        AtTheLimit::ItIsKilled => "ulimit -c 0;",
    };
    let (tool, mut shell) = (sample.command(arguments), Command::new("sh"));
    shell.args(["-c", &format!("{trap} ulimit -f 1; exec \"$@\""), "sh"]);
    shell.arg(tool.get_program()).args(tool.get_args()).current_dir(sample.path(""));
    for (name, value) in tool.get_envs() {
        match value {
            Some(value) => shell.env(name, value),
            None => shell.env_remove(name),
        };
    }
    Run::of(&mut shell)
}

/// Its witness and the log of its run are both longer than the limit.
const LONG: &str = "#[kani::proof] fn long() { assert!(kani::any::<[u64; 40]>()[39] != 77); }";

#[test]
fn a_witness_is_never_lost_or_half_written() {
    let (sample, check) = (Crate::with_source(LONG), "--engine symbolic");
    let folder = sample.path("refute/witnesses");
    sample.run(check).exits(1);
    let path = only(&folder, "long", ".json");
    let whole = std::fs::read_to_string(&path).unwrap();

    std::fs::remove_file(&path).unwrap();
    let run = cramped(&sample, check, AtTheLimit::WritesFail).exits(1);
    assert_contains(&run.stderr, "cannot save a witness in refute/witnesses/long");
    assert_contains(&run.stderr, &whole);
    assert_eq!(names_in(&folder), [""; 0]);

    // The next run brings its place up to date.
    let old = whole.replace("src/lib.rs:1:", "src/lib.rs:9:");
    std::fs::write(&path, &old).unwrap();
    for _ in 0..2 {
        assert_eq!(cramped(&sample, check, AtTheLimit::ItIsKilled).status, None);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), old);
        assert_eq!(names_in(&folder).len(), 2, "there is one leftover");
    }
    sample.run(check).exits(1);
    assert_eq!(std::fs::read_to_string(&path).unwrap(), whole);
    assert_eq!(names_in(&folder).len(), 1);

    sample.edit("src/lib.rs", "!= 77", "!= 78");
    sample.run("replay").exits(0);
    cramped(&sample, "replay", AtTheLimit::WritesFail).exits(0);
}

#[test]
fn a_users_file_is_never_half_written() {
    let source = format!("{}pub fn next(x: u8) -> u8 {{ x + 1 }}\n", "// Padding.\n".repeat(60));
    let (sample, generate) = (Crate::with_source(&source), "gen --target kani");
    sample.run(generate).exits(0);
    let (declared, files) = (sample.read("src/lib.rs"), names_in(&sample.path("src")));
    sample.write("src/lib.rs", &source);
    sample.run(&format!("{generate} --check")).exits(1);

    let run = cramped(&sample, generate, AtTheLimit::WritesFail).exits(2);
    assert_contains(&run.stderr, "cannot write");
    assert_eq!(cramped(&sample, generate, AtTheLimit::ItIsKilled).status, None);
    assert_eq!(sample.read("src/lib.rs"), source);
    sample.run(generate).exits(0);
    assert_eq!((sample.read("src/lib.rs"), names_in(&sample.path("src"))), (declared, files));
}

#[test]
fn a_build_that_is_cut_short_does_no_harm() {
    let sample = Crate::with_source(FAILS_AND_HOLDS);
    let mut check = in_background(&mut sample.command("--engine symbolic"));
    process_in(&sample, "--crate-name sample");
    check.kill().unwrap();
    check.wait().unwrap();
    assert_nothing_is_left(&sample);
    sample.json("--engine symbolic").exits(1).assert_named_verdicts(2);

    sample.edit("src/lib.rs", "+ 1", "+ 0");
    cramped(&sample, "--engine symbolic", AtTheLimit::WritesFail).complains("the build failed");
    assert_eq!(sample.json("--engine symbolic").exits(0).column("verdict"), ["proved"; 2]);

    let full = std::fs::File::create("/dev/full").unwrap();
    Run::of(sample.command("--format json").stdout(full)).complains("cannot print the results");
}
