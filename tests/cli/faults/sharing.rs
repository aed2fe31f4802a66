//! Two runs share a package.

use std::io::{BufRead, BufReader};
use std::process::Child;

use super::{FAILS_AND_HOLDS, in_background, names_in};
use crate::support::{Crate, Run};

/// Both have started before either builds.
fn together(sample: &Crate, arguments: &str) -> [Run; 2] {
    sample.write("target/refute/lock", "");
    let lock = std::fs::File::open(sample.path("target/refute/lock")).unwrap();
    lock.lock().unwrap();
    let mut runs = [(); 2].map(|()| in_background(&mut sample.command(arguments)));
    for run in &mut runs {
        let mut lines = BufReader::new(run.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().contains("waiting for another run")));
    }
    lock.unlock().unwrap();
    runs.map(finish)
}

fn finish(run: Child) -> Run {
    run.wait_with_output().unwrap().into()
}

#[test]
fn runs_take_turns_and_leave_one_witness() {
    let (sample, check) = (Crate::with_source(FAILS_AND_HOLDS), "--engine symbolic --format json");
    let witnesses = || names_in(&sample.path("refute/witnesses")).len();
    // This one has a target folder of its own, so it waits for nobody.
    let mut apart = sample.command(check);
    let apart = in_background(apart.env("CARGO_TARGET_DIR", sample.path("elsewhere")));
    for run in together(&sample, check).into_iter().chain([finish(apart)]) {
        assert!(!run.stderr.contains("cannot"), "{}", run.stderr);
        run.exits(1).assert_named_verdicts(2);
    }
    assert_eq!(witnesses(), 1);

    sample.edit("src/lib.rs", "+ 1", "+ 0");
    for run in together(&sample, "replay --prune") {
        run.exits(0);
    }
    assert_eq!(witnesses(), 0);
}
