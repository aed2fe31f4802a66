//! `import` on Kani's playback tests, and on the crash files of real runs of libFuzzer.

use crate::generate::{COVERAGE_FLAGS, add_tool, cargo};
use crate::support::{Crate, Run, assert_contains, is_installed, text};

fn playback(harness: &str, values: &[&[u8]]) -> String {
    let values: String = values.iter().map(|bytes| format!("        vec!{bytes:?},\n")).collect();
    format!(
        "#[test]\nfn kani_concrete_playback() {{\n    let concrete_vals: Vec<Vec<u8>> = vec![\n{values}    ];\n    \
         kani::concrete_playback_run(concrete_vals, {harness});\n}}\n"
    )
}

fn witness_count(package: &Crate, folder: &str) -> usize {
    package.path(folder).join("refute/witnesses").read_dir().map_or(0, Iterator::count)
}

#[test]
fn kanis_output_gives_named_shrunk_witnesses() {
    let held = Crate::fixture("held");
    let run = held.json("import kani.log").exits(1);
    assert_eq!(run.inputs("totals"), ["price: u32 = 4299267", "count: u16 = 999"]);
    assert_eq!(run.witness("totals")["location"], "src/lib.rs:7:5");
    assert_eq!(
        run.inputs("layouts")[0],
        "shapes: Vec<Shape> = vec![Shape::Text('é'), Shape::Line(-2)]"
    );

    let stamp = |line: &str| format!("2026-01-02T03:04:05.1234567Z \x1b[1m{line}\x1b[0m\r\n");
    let stamped: String = held.read("kani.log").lines().map(stamp).collect();
    held.write("ci.txt", &format!("\u{feff}{stamped}"));
    assert_contains(&held.run("import ci.txt").exits(1).stdout, "2 refuted");
    assert_eq!(witness_count(&held, ""), 2);
    assert_eq!(held.json("import kani.log --harness totals").column("name"), ["proofs::totals"]);

    assert_eq!(held.json("replay").exits(1).column("status"), ["fails", "fails"]);
    held.run("regress totals").exits(0);
    assert_contains(&held.read("tests/refute_regressions.rs"), "4299267");
}

#[test]
fn a_playback_in_the_source_may_be_of_undefined_behaviour() {
    let held = Crate::fixture("held");
    held.write("src/proofs.rs", &(held.read("src/proofs.rs") + &playback("reads", &[&[200]])));
    let run = held.json("import src/proofs.rs").exits(1);
    assert_eq!(run.witness("reads")["kind"], "undefined-behavior");
    assert_eq!(run.inputs("reads"), ["index: u8 = 5"]);
    held.run("replay reads").exits(1);
}

#[test]
fn an_input_that_is_no_witness_saves_nothing() {
    let held = Crate::fixture("held");
    let cases: [(&[&[u8]], &str); 4] = [
        (&[&[1, 0, 0, 0], &[1, 0]], "test.rs:3:5 gives no witness: it does not fail"),
        (&[&[255; 4], &[255; 2]], "an assumption rules this input out"),
        (&[&[255; 4], &[2]], "does not fit the harness, which drew a `u16` where a `[u8; 1]`"),
        (&[&[255; 4]], "does not fit the harness, which drew more inputs"),
    ];
    for (values, reason) in cases {
        held.write("test.rs", &playback("totals", values));
        held.json("import test.rs").exits(3).assert_reason("totals", reason);
    }
    held.write("test.rs", &playback("total", &[]));
    held.run("import test.rs").complains("the nearest is `proofs::totals`");
    held.write("test.rs", &playback("totals", &[&[7]]).replace('7', "std::process::exit(0)"));
    held.run("import test.rs").complains("test.rs:4:14: expected a byte");
    assert_eq!(witness_count(&held, ""), 0);
}

#[test]
fn a_playback_of_a_generated_harness_goes_to_its_obligation() {
    let sample = Crate::with_source(
        "pub struct Log(Vec<u8>);
        impl Log {
            pub fn new() -> Self { Self(Vec::new()) }
            /// # Panics
            pub fn drop_last(&mut self) { self.0.pop().unwrap(); }
            pub fn push(&mut self, byte: u8) { self.0.push(byte) }
            pub fn find(&self, name: &str) { assert!(self.0 != [7] || name != \"a\") }
        }",
    );
    sample.run("gen --target kani --max-len 2 Log::find").exits(0);
    // Kani's harness has no choice of method, as it leaves out the one that may panic.
    let one = &1_usize.to_le_bytes();
    sample.write("test.rs", &playback("log_find_never_panics", &[one, &[7], one, b"a", b"z"]));
    let run = sample.json("import test.rs").exits(1);
    assert_eq!(run.column("name"), ["Log::find"]);
    assert_contains(&run.inputs("Log::find")[0], "log.push(7)");
}

/// The only file in the folder.
fn crash_in(package: &Crate, folder: &str) -> String {
    let file = package.path(folder).read_dir().unwrap().next().expect("the fuzzer finds a crash");
    format!("{folder}/{}", file.unwrap().file_name().display())
}

/// Runs a target as cargo-fuzz does.
fn libfuzzer_crash(package: &Crate, target: &str) -> String {
    let folder = format!("fuzz/artifacts/{target}");
    std::fs::create_dir_all(package.path(&folder)).unwrap();
    let arguments = format!(
        "run --target host-tuple --bin {target} -- -runs=1000000 -seed=1 -len_control=0 -max_len=64 -artifact_prefix=artifacts/{target}/"
    );
    let run = Run::of(cargo(package, "fuzz", &arguments).env("RUSTFLAGS", COVERAGE_FLAGS));
    assert_contains(&run.stderr, "deadly signal");
    crash_in(package, &folder)
}

/// Runs a test as cargo-bolero does.
fn bolero_crash(package: &Crate, target: &str, test: &str, folder: &str) -> String {
    let folder = format!("{folder}/crashes");
    std::fs::create_dir_all(package.path(&folder)).unwrap();
    let mut fuzz = cargo(
        package,
        "",
        &format!("test --target host-tuple {target} -- {test} --exact --nocapture"),
    );
    fuzz.env("RUSTFLAGS", format!("{COVERAGE_FLAGS} --cfg fuzzing --cfg fuzzing_libfuzzer"));
    let options =
        format!("-runs=1000000 -seed=1 -len_control=0 -max_len=64 -artifact_prefix={folder}/");
    let run = Run::of(fuzz.env("BOLERO_LIBFUZZER_ARGS", options));
    assert_contains(&run.stderr, "deadly signal");
    crash_in(package, &folder)
}

#[test]
fn a_fuzz_targets_crash_is_a_witness_in_the_fuzz_package() {
    if !is_installed("c++") {
        return;
    }
    let held = Crate::fixture("held");
    let crashes = ["value", "order-total"].map(|target| libfuzzer_crash(&held, target));
    // This has the library compiled from a shadow copy, whose places must still be its own.
    held.write(
        "refute/own.rs",
        "#[refute::obligation] fn is_free(count: u16) { total(0, count); }",
    );
    // Nothing below needs libFuzzer itself, which is slow to compile.
    held.edit("fuzz/Cargo.toml", "\"0.4\"", "{ version = \"0.4\", default-features = false }");
    let run = held.json(&format!("import {}", crashes[0])).exits(1);
    assert_eq!(run.inputs("value"), ["data: &[u8] = b\"=\""]);
    assert_eq!(run.witness("value")["location"], "../src/lib.rs:13:10");

    std::fs::copy(held.path(&crashes[1]), held.path("moved")).unwrap();
    held.run("import moved").complains("`order-total`");
    let run = held.run("import moved --harness order-total").exits(1);
    assert_contains(&run.stdout, "order = (");
    assert_contains(&run.stdout, "--manifest-path fuzz/Cargo.toml");
    assert_eq!(witness_count(&held, "fuzz"), 2);

    held.write("long", &"=\0".repeat(60));
    let run = held.json("import long --harness value").exits(1);
    assert_eq!(run.witness("value")["location"], "fuzz_targets/lines.rs:6:28");
    std::fs::remove_file(held.path(text(&run.witness("value")["path"]))).unwrap();

    let in_fuzz = |command: &str| held.json(&format!("{command} --manifest-path fuzz/Cargo.toml"));
    assert_eq!(in_fuzz("replay").exits(1).column("status"), ["fails", "fails"]);
    let trace = &in_fuzz("replay value --trace").exits(1).result("value")["trace"];
    assert_contains(&trace["steps"].to_string(), "at = 0");
    assert_eq!(trace["notes"].to_string(), "[]");
    held.edit("src/lib.rs", "Some(line[at + 1])", "line.get(at + 1).copied()");
    held.json(&format!("import {}", crashes[0])).exits(3).assert_reason("value", "does not fail");
    assert_eq!(in_fuzz("check value --engine symbolic").column("verdict"), ["bounded"]);
}

/// Each fails only on values of several kinds at once, so all must be decoded as the fuzzer did.
const OBLIGATIONS: &str = "
    #[refute::obligation]
    fn shapes(level: i16, name: &str, tips: Vec<Tip>, mark: char, ratio: f32, last: u8) {
        refute::assume!(level >= -300 && level < 0);
        let has_tip = matches!(tips[..], [.., Tip::Percent(100..)]);
        assert!(!(level % 7 == -3 && !name.is_empty() && has_tip && mark > 'z' && ratio < 0.0 && last % 8 == 5));
    }

    #[refute::obligation]
    fn nested(tree: Tree, last: u8) {
        assert!(!(tree.height() == 3 && last % 8 == 5));
    }

    #[kani::proof]
    fn optional() {
        let first: Option<u8> = kani::any();
        let second: u8 = kani::any();
        assert!(!(first.is_some_and(|first| first % 16 == 9) && second % 16 == 3));
    }";

const TREE: &str = "
    pub enum Tree { Leaf(u8), Pair(Box<Tree>, i8), Many(Vec<Tree>) }
    impl Tree {
        pub fn height(&self) -> usize {
            1 + match self {
                Self::Leaf(_) => 0,
                Self::Pair(inner, _) => inner.height(),
                Self::Many(all) => all.iter().map(Self::height).max().unwrap_or(0),
            }
        }
    }";

fn assert_generated_crashes_import(depot: &Crate, crash: impl Fn(&str) -> String) {
    for name in ["shapes", "nested", "optional", "shelf_has_room"] {
        let run = depot.json(&format!("import {}", crash(name))).exits(1);
        assert_contains(text(&run.result(name)["id"]), "depot/lib/");
    }
    assert_eq!(witness_count(depot, ""), 4);
    assert_eq!(depot.json("replay").exits(1).column("status"), ["fails"; 4]);
}

fn depot() -> Crate {
    let depot = Crate::fixture("generated");
    depot.write("refute/depot.rs", &(depot.read("refute/depot.rs") + OBLIGATIONS));
    depot.write("src/lib.rs", &(depot.read("src/lib.rs") + TREE));
    depot
}

#[test]
fn a_generated_fuzz_targets_crash_goes_to_its_obligation() {
    if is_installed("c++") {
        let depot = depot();
        depot.run("gen --target libfuzzer").exits(0);
        assert_generated_crashes_import(&depot, |name| libfuzzer_crash(&depot, name));
    }
}

#[test]
fn a_generated_bolero_tests_crash_goes_to_its_obligation() {
    if is_installed("c++") {
        let depot = depot();
        depot.run("gen --target bolero").exits(0);
        add_tool(&depot, "bolero");
        assert_generated_crashes_import(&depot, |name| {
            bolero_crash(
                &depot,
                "--test refute_bolero_depot",
                name,
                &format!("tests/__fuzz__/{name}"),
            )
        });
    }
}

#[test]
fn a_bolero_tests_crash_is_decoded_by_bolero() {
    if !is_installed("c++") {
        return;
    }
    let sample = Crate::with_source(
        "#[cfg(test)] mod tests {
            #[derive(Debug, bolero::TypeGenerator)] enum Step { Stay, Move(i16, bool) }
            #[test] fn fuzz_steps() {
                bolero::check!().with_generator((10..50u32, bolero::produce::<Step>())).for_each(|(size, step)| {
                    assert!(!(*size == 33 && matches!(step, Step::Move(..-100, true))));
                });
            }
            #[test] fn bytes() { bolero::check!().for_each(|bytes: &[u8]| assert!(!bytes.contains(&7))); }
            #[test] fn scoped() { bolero::check!().run(|| assert!(bolero::any::<u8>() < 9)); }
        }",
    );
    add_tool(&sample, "bolero");
    let crash = bolero_crash(&sample, "--lib", "tests::fuzz_steps", "src/__fuzz__/tests__steps");
    let inputs = sample.json(&format!("import {crash}")).exits(1).inputs("fuzz_steps").join(", ");
    assert_contains(&inputs, "u32 = 33");
    assert_contains(&inputs, "i16 = -101");

    // Only shrinking brings the byte that matters within the slice that the harness can have.
    sample.write("long", &format!("{}\x07", "a".repeat(400)));
    assert_contains(&sample.json("import long --harness bytes").exits(1).inputs("bytes")[1], "= 1");
    sample.run("import long --harness scoped").complains("ends in `for_each`");
    assert_eq!(sample.json("replay").exits(1).column("status"), ["fails", "fails"]);
}
