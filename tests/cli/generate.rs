//! Harnesses for other tools, built against the real crates and run.

use std::io::Write;
use std::process::Command;

use crate::support::{Crate, Run, assert_contains};

/// As cargo-fuzz sets them. Naming the target keeps them from build scripts.
pub const COVERAGE_FLAGS: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table";

/// The other tools are compiled once for all tests and runs.
pub fn cargo(depot: &Crate, folder: &str, arguments: &str) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(arguments.split(' ')).current_dir(depot.path(folder));
    cargo.env("CARGO_TARGET_DIR", concat!(env!("CARGO_TARGET_TMPDIR"), "/other-tools"));
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("RUST_BACKTRACE", "0");
    cargo
}

pub fn add_tool(package: &Crate, tool: &str) {
    let version = if tool == "bolero" { "0.13" } else { "1" };
    package.write(
        "Cargo.toml",
        &format!(
            "{}[dev-dependencies.{tool}]\nversion = \"{version}\"\n",
            package.read("Cargo.toml")
        ),
    );
}

fn assert_tests_find_the_bugs(tool: &str) {
    let depot = Crate::fixture("generated");
    assert_contains(&depot.run(&format!("gen --target {tool}")).exits(0).stderr, "cargo add --dev");
    add_tool(&depot, tool);
    assert_contains(&depot.read(&format!("tests/refute_{tool}_depot.rs")), "1_u16..=12");
    Run::of(&mut cargo(&depot, "", "fmt --check")).exits(0);
    let run = Run::of(&mut cargo(&depot, "", "test --no-fail-fast")).exits(101);
    for name in ["bill_is_split", "shelf_has_room", "written_by_hand", "halve_holds"] {
        assert_contains(&(run.stdout.clone() + &run.stderr), &format!("{name} ... FAILED"));
    }
    assert_contains(&run.stdout, "small_tips_are_fine ... ok");
}

#[test]
fn proptest_finds_the_planted_bugs() {
    assert_tests_find_the_bugs("proptest");
}

#[test]
fn bolero_finds_the_planted_bugs() {
    assert_tests_find_the_bugs("bolero");
}

#[test]
fn libfuzzer_finds_the_planted_bugs() {
    if Command::new("c++").arg("--version").output().is_err() {
        // Past the test runner's capture, so that it is seen.
        return writeln!(std::io::stderr(), "skipped: libFuzzer needs a C++ compiler").unwrap();
    }
    let depot = Crate::fixture("generated");
    assert_contains(
        &depot.run("gen --target libfuzzer").exits(0).stdout,
        "halve: it uses private items",
    );
    let fuzz = |name: &str| {
        let arguments = format!("run --target host-tuple --bin {name} -- -runs=100000 -seed=1");
        Run::of(cargo(&depot, "fuzz", &arguments).env("RUSTFLAGS", COVERAGE_FLAGS))
    };
    assert_contains(&fuzz("bill_is_split").stderr, "attempt to add with overflow");
    assert_contains(&fuzz("shelf_has_room").stderr, "index out of bounds");
    fuzz("small_tips_are_fine").exits(0);
}

#[test]
fn the_kani_output_gets_the_same_verdicts_here() {
    let depot = Crate::fixture("generated");
    depot.run("gen --target kani").exits(0);
    let run = depot.json("check refute_kani --engine symbolic").exits(1);
    assert_eq!(
        run.column("verdict"),
        ["refuted", "refuted", "refuted", "proved"],
        "{:?}",
        run.column("name")
    );
}

#[test]
fn a_changed_obligation_outdates_its_harness_but_a_moved_one_does_not() {
    let depot = Crate::fixture("generated");
    assert_contains(&depot.run("gen --target kani --check").exits(1).stdout, "it is missing");
    assert!(!depot.path("src/refute_kani.rs").exists());
    depot.run("gen --target kani").exits(0);
    depot.edit("refute/depot.rs", "const MOST", "\n\nconst MOST");
    depot.run("gen --target kani --check").exits(0);

    // The old harness no longer compiles.
    depot.edit("src/lib.rs", "next_slot", "free_slot");
    depot.edit("refute/depot.rs", "next_slot", "free_slot");
    assert_contains(&depot.run("gen --target kani --check").exits(1).stdout, "have changed");
    depot.run("gen --target kani").exits(0);
    depot.run("gen --target kani --check").exits(0);
    assert_eq!(depot.read("src/lib.rs").matches("mod refute_kani_depot;").count(), 1);
}

#[test]
fn an_edited_file_is_overwritten_only_by_force() {
    let (depot, file) = (Crate::fixture("generated"), "tests/refute_proptest_depot.rs");
    depot.run("gen --target proptest").exits(0);
    let generated = depot.read(file);
    depot.write(file, &format!("{generated}// My note.\n"));
    assert_contains(&depot.run("gen --target proptest").exits(2).stdout, "--force");
    assert_contains(&depot.read(file), "My note");
    depot.run("gen --target proptest --force").exits(0);
    assert_eq!(depot.read(file), generated);

    depot.write(file, "// All mine.\n");
    depot.run("gen --target proptest").exits(2);
    assert_eq!(depot.read(file), "// All mine.\n");
}

#[test]
fn every_shape_compiles_for_every_tool() {
    let shop = Crate::fixture("auto");
    shop.run("gen --target kani").exits(0);
    assert!(
        shop.json("list").column("source").iter().filter(|source| *source == "harness").count()
            > 40
    );
    for tool in ["proptest", "bolero", "libfuzzer"] {
        shop.run(&format!("gen --target {tool}")).exits(0);
    }
    ["bolero", "proptest"].iter().for_each(|tool| add_tool(&shop, tool));
    shop.edit("fuzz/Cargo.toml", "\"0.4\"", "{ version = \"0.4\", default-features = false }");
    for folder in ["", "fuzz"] {
        let run = Run::of(&mut cargo(&shop, folder, "check --all-targets --message-format short"))
            .exits(0);
        assert!(
            !run.stderr.contains("refute_") && !run.stderr.contains("fuzz_targets"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn bolero_tests_are_obligations() {
    let sample = Crate::with_source(
        "#[cfg(test)] mod tests {
            #[test] fn proved_numbers() { bolero::check!().with_type::<(u8, u8)>().cloned().for_each(|(a, b)| assert!(a & b <= a)); }
            #[test] fn refuted_rare() { bolero::check!().with_type::<u64>().for_each(|x| assert!(x ^ 0xfeed != 1 << 50)); }
            #[test] fn bounded_generator() { bolero::check!().with_generator(1..9u8).for_each(|x| assert!(*x > 0)); }
            #[test] fn plain() {}
        }",
    );
    add_tool(&sample, "bolero");
    sample.json("check --engine symbolic").assert_named_verdicts(3);
}

#[test]
fn the_kani_output_keeps_its_limits_and_leaves_public_functions_checked() {
    let sample = Crate::with_source("pub fn short(bytes: &[u8]) { assert!(bytes.len() < 9) }");
    sample.run("gen --target kani").exits(0);
    let run = sample.json("check --engine symbolic");
    assert_eq!(run.column("name"), ["refute_kani::short_never_panics", "short"]);
    assert_eq!(run.column("verdict"), ["bounded", "bounded"]);
}
