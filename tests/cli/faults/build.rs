//! What the build and the fuzzer leave behind is damaged, or still running.

use super::{FAILS_AND_HOLDS, assert_nothing_is_left, cut_in_half, names_in, only};
use crate::support::{Crate, assert_contains};

#[test]
fn a_damaged_build_is_made_again() {
    let sample = Crate::with_source(FAILS_AND_HOLDS);
    let check = || {
        let run = sample.json("--engine symbolic").exits(1);
        run.assert_named_verdicts(2);
        run.stderr
    };
    check();
    let build = sample.path("target/refute/build");
    let host = names_in(&build).into_iter().find(|name| name.contains("-linux-")).unwrap();
    let file = |end| {
        only(&build.join(&host).join(if end == ".unit.json" { "" } else { "debug/deps" }), "", end)
    };
    for end in [".bc", ".unit.json", ".replay"] {
        cut_in_half(&file(end));
        assert_contains(&check(), &format!("{end} in {} is lost or damaged", build.display()));
    }
    std::fs::remove_file(file(".catalog.json")).unwrap();
    assert_contains(&check(), "is lost or damaged");
    assert!(!check().contains("Compiling"));
}

#[test]
fn the_fuzzer_leaves_no_process_and_does_without_its_corpus() {
    let sample = Crate::with_source(
        r#"#[kani::proof] fn forks() {
            if kani::any::<u8>() == 7 {
                std::process::Command::new("sleep").arg("600").spawn().unwrap();
                panic!();
            }
        }"#,
    );
    let fuzz = || sample.json("--engine fuzz --allow-effects --timeout 120").exits(1);
    fuzz();
    assert_nothing_is_left(&sample);
    std::fs::remove_dir_all(sample.path("refute")).unwrap();
    let corpus = only(&sample.path("target/refute/corpus"), "", "");
    std::fs::write(corpus, "u8:zz é:\n:::\nu8:ffffffffffff u9:1\nu8").unwrap();
    assert_eq!(fuzz().inputs("forks"), ["input: u8 = 7"]);
}

#[test]
fn an_obligation_in_a_newer_format_is_not_compiled() {
    let sample = Crate::with_source(FAILS_AND_HOLDS);
    sample.write("refute/goal.rs", "// Written by `cargo refute import`, format 99.\n");
    sample.run("check").complains("refute/goal.rs has format 99");
}
