use crate::support::{Crate, Run, assert_contains};

#[test]
fn only_the_chosen_packages_harnesses_run() {
    let workspace = Crate::fixture("workspace");
    let run = workspace.json("check").exits(1);
    run.assert_named_verdicts(3);
    assert_eq!(
        run.column("id"),
        [
            "app/bin:app/refuted_in_a_binary",
            "app/lib/proofs::proved_generated_code",
            "app/lib/proofs::refuted_overflow_in_a_dependency",
        ]
    );
    assert_eq!(run.witness("in_a_dependency")["location"], "old/src/lib.rs:5:5");
    assert_eq!(workspace.json("-p old").exits(0).column("package"), ["old"; 2]);
    assert_eq!(workspace.json("list --manifest-path bare/Cargo.toml").column("package"), ["bare"]);
}

#[test]
fn every_kind_of_crate_is_checked_and_replayed() {
    let workspace = Crate::fixture("workspace");
    workspace.json("--workspace").exits(1).assert_named_verdicts(7);
    assert_eq!(workspace.json("replay --workspace").exits(1).column("status"), ["fails"; 4]);
    assert!(!workspace.run("list --workspace").exits(0).stderr.contains("Compiling"));
}

#[test]
fn features_and_rustflags_decide_which_harnesses_exist() {
    let workspace = Crate::fixture("workspace");
    let run = workspace.json("behind --features extra").exits(0);
    assert_eq!(run.column("name"), ["proofs::proved_behind_a_feature"]);
    let mut flagged = workspace.command("behind --format json");
    let run = Run::of(flagged.env("RUSTFLAGS", "--cfg from_rustflags -C opt-level=3 -D warnings"))
        .exits(0);
    assert_eq!(run.column("name"), ["proofs::proved_behind_rustflags"]);
    workspace.run("behind").complains("no obligation matches `behind`");
}

#[test]
fn tests_adds_unit_and_integration_tests() {
    let run = Crate::fixture("workspace").json("--tests").exits(1);
    run.assert_named_verdicts(5);
    assert_eq!(run.result("refuted_integration_test")["target"], "test:outside");
}

#[test]
fn a_change_in_a_dependency_reaches_the_engine_and_the_replay() {
    let workspace = Crate::fixture("workspace");
    assert_eq!(workspace.json("overflow").inputs("dependency"), ["input: Count = Count(255)"]);
    workspace.edit("old/src/lib.rs", "count.0 + 1", "count.0 - 1");
    assert_eq!(workspace.json("overflow").inputs("dependency"), ["input: Count = Count(0)"]);
}

#[test]
fn the_target_folder_can_be_moved() {
    let sample = Crate::with_source("#[kani::proof] fn holds() {}");
    assert_contains(&sample.run("--target-dir elsewhere").exits(0).stdout, "1 proved");
    assert!(sample.path("elsewhere/refute").is_dir() && !sample.path("target").exists());
}
