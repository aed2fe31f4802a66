//! The fuzz engine, its race with the symbolic engine, and shrinking.

use crate::support::{Crate, Run, assert_contains, text};

/// No test waits for this: each search ends by itself.
const AMPLE: &str = "--timeout 120";

fn fuzz(sample: &Crate, arguments: &str) -> Run {
    sample.json(&format!("{arguments} --engine fuzz {AMPLE}"))
}

fn values(run: &Run, name: &str) -> Vec<String> {
    run.inputs(name).iter().map(|input| input.split_once(" = ").unwrap().1.to_owned()).collect()
}

fn has_fuzzer(sample: &Crate) -> bool {
    sample.path("target/refute/corpus").exists()
}

#[test]
fn comparisons_lead_to_failures_which_are_then_shrunk() {
    let run = fuzz(&Crate::fixture("fuzz"), "guided").exits(1);
    assert_eq!(run.column("engine"), ["fuzz"; 5]);
    assert_eq!(values(&run, "magic_numbers")[2], "2.625");
    assert_eq!(values(&run, "keyword"), [r#"String::from("Content-Length: 48879")"#]);
    assert_eq!(values(&run, "assumptions"), ["3141592653", "3141592576"]);
    assert_eq!(values(&run, "threshold"), ["vec![1001, 1001]"]);
    // One item would do, but its constructor refuses that.
    assert_eq!(values(&run, "generated")[0], "2");
}

#[test]
fn aborts_overflows_and_hangs_are_findings() {
    let sample = Crate::fixture("fuzz");
    let run = sample.json("faults --engine fuzz --timeout 5").exits(1);
    let source = sample.read("src/faults.rs");
    for (name, kind, value, code) in [
        ("aborts", "abort", "70001", "abort()"),
        ("exits", "abort", "12345", "exit(0)"),
        ("overflows_its_stack", "abort", "999", "descend(black_box"),
        ("spins", "hang", "1", "left"),
        ("deadlocks", "hang", "4000", "drop(lock.lock())"),
    ] {
        let witness = run.witness(name);
        assert_eq!((text(&witness["kind"]), &*values(&run, name)[0]), (kind, value));
        let line: usize = text(&witness["location"]).split(':').nth(1).unwrap().parse().unwrap();
        assert_contains(source.lines().nth(line - 1).unwrap(), code);
    }
    sample.json("replay spins --timeout 3").exits(1).assert_reason("spins", "did not end");
    sample.edit("src/faults.rs", "wrapping_sub(2)", "wrapping_sub(1)");
    sample.run("replay spins").exits(0);
}

#[test]
fn fuzzing_without_a_finding_is_unknown() {
    let run = fuzz(&Crate::fixture("fuzz"), "harmless").exits(3);
    assert_eq!(run.column("verdict"), ["unknown"; 6]);
    run.column("reason").iter().for_each(|reason| assert_contains(reason, "found no failure"));
    run.assert_reason("assumes", "ruled out by assumptions");
    run.assert_reason("should_panic", "it panics, as it should");
    assert!(!run.stderr.contains("noise"));
}

#[test]
fn stubs_and_contracts_apply() {
    let run = fuzz(&Crate::fixture("fuzz"), "replaced").exits(1);
    run.assert_named_verdicts(3);
    assert_eq!(run.witness("refuted_contract")["kind"], "contract");
}

#[test]
fn binaries_and_tests_are_fuzzed_whatever_their_allocator() {
    let harness =
        "#[kani::proof] fn fails() { assert!(vec![kani::any::<u64>()] != [987_654_321]); }";
    let allocator = "#[global_allocator] static HEAP: std::alloc::System = std::alloc::System;";
    let sample = Crate::with_source("");
    sample.write("src/main.rs", &format!("{harness} {allocator} fn main() {{}}"));
    sample.write("tests/outside.rs", harness);
    assert_eq!(fuzz(&sample, "check").column("verdict"), ["refuted"]);
    assert_eq!(fuzz(&sample, "sample/test:outside/fails --tests").column("verdict"), ["refuted"]);
}

#[test]
fn a_seed_decides_the_search_and_the_corpus_is_kept() {
    let sample = Crate::with_source(
        "#[kani::proof] fn sorts() { let mut bits: [bool; 5] = kani::any(); bits.sort(); }",
    );
    let corpus = |seed: u32| {
        fuzz(&sample, &format!("--seed {seed}")).exits(3);
        let file = sample.path("target/refute/corpus").read_dir().unwrap().next().unwrap().unwrap();
        (file.path(), std::fs::read_to_string(file.path()).unwrap())
    };
    let (file, first) = corpus(1);
    assert_eq!(corpus(2).1, first);
    std::fs::remove_file(&file).unwrap();
    assert_ne!(corpus(2).1, first);
    std::fs::remove_file(&file).unwrap();
    assert_eq!(corpus(1).1, first);
}

#[test]
fn keep_going_finds_each_failure_once() {
    let sample = Crate::with_source(
        "#[kani::proof] fn twice() {
            let byte: u8 = kani::any();
            assert!(byte < 200);
            assert!(byte % 16 != 7);
        }",
    );
    for engine in ["fuzz", "symbolic", "fuzz"] {
        let run = sample.json(&format!("--keep-going --engine {engine} {AMPLE}")).exits(1);
        let witnesses = run.result("twice")["witnesses"].as_array().unwrap().clone();
        let mut bytes: Vec<_> = witnesses.iter().map(|w| text(&w["inputs"][0]["value"])).collect();
        bytes.sort();
        assert_eq!(bytes, ["200", "7"]);
        assert_eq!(sample.path("refute/witnesses").read_dir().unwrap().count(), 2);
    }
}

#[test]
fn the_fuzzer_goes_where_the_symbolic_engine_does_not() {
    let sample = Crate::with_source(
        "fn count(limit: u8) -> u32 { (0..limit).map(u32::from).sum() }
        #[kani::proof] #[kani::unwind(4)] fn refuted_beyond_the_bound() {
            assert!(count(kani::any()) < 5000);
        }
        #[kani::proof] #[kani::unwind(4)] fn bounded_all_the_same() { count(kani::any()); }
        #[kani::proof] #[kani::unwind(4)] fn bounded_though_slow() {
            (0..kani::any::<u64>()).for_each(|round| _ = std::hint::black_box(round));
        }
        #[kani::proof] fn refuted_past_assembly() {
            unsafe { std::arch::asm!(\"nop\", \"nop\") };
            assert!(kani::any::<u32>() != 77_777);
        }",
    );
    let run = sample.json(AMPLE).exits(1);
    run.assert_named_verdicts(4);
    assert_eq!(values(&run, "beyond_the_bound"), ["101"]);
    assert_eq!(run.result("beyond_the_bound")["engine"], "fuzz");
}

#[test]
fn a_crash_beyond_the_bound_is_named_as_undefined_behaviour() {
    let sample = Crate::with_source(
        "#[kani::proof] #[kani::unwind(2)] fn ub_late() {
            for index in 0..kani::any::<u8>() { unsafe { [0_u8; 9].get_unchecked(index as usize) }; }
        }",
    );
    sample.json(AMPLE).assert_named_verdicts(1);
}

#[test]
fn code_with_effects_is_fuzzed_only_if_allowed() {
    let sample = Crate::with_source(
        "#[kani::proof] fn writes() {
            std::fs::write(\"written\", \"\").unwrap();
            assert!(kani::any::<u8>() != 1);
        }",
    );
    sample.json("check").exits(3).assert_reason("writes", "not fuzzed: it can reach the file");
    assert!(!sample.path("written").exists() && !has_fuzzer(&sample));
    sample.run(&format!("--allow-effects {AMPLE}")).exits(1);
}

#[test]
fn a_documented_panic_hides_no_other_failure() {
    let sample = Crate::with_source(
        "/// # Panics\n/// If it is zero.
        pub fn share(count: u32) -> u32 { 100 / count }
        /// # Panics\n/// If it is zero.
        pub fn fragile(count: u32) -> u32 {
            if count == 4242 { std::process::abort() }
            100 / count
        }",
    );
    assert_eq!(fuzz(&sample, "share").exits(0).witness("share")["kind"], "panic");
    sample.run("replay").exits(0);
    assert_eq!(fuzz(&sample, "fragile").exits(1).witness("fragile")["kind"], "abort");
}

#[test]
fn a_symbolic_witness_is_shrunk_without_the_fuzzer() {
    let sample = Crate::with_source(
        "#[kani::proof] fn finds() {
            let items: Vec<u8> = kani::vec::any_vec::<_, 8>();
            if items.len() < 6 { assert_has_no_star(&items) } else { assert_has_no_star(&items[5..]) }
        }
        fn assert_has_no_star(items: &[u8]) { assert!(!items.iter().any(|&item| item == 42)) }",
    );
    assert_eq!(values(&sample.json("--engine symbolic").exits(1), "finds"), ["vec![42]"]);
    assert!(!has_fuzzer(&sample));
}

#[test]
fn a_run_that_is_only_long_is_a_hang_as_a_last_resort() {
    let sample = Crate::with_source(
        "#[kani::proof] fn counts() {
            let mut left = u64::from(kani::any::<bool>());
            while std::hint::black_box(left) != 0 { left = left.wrapping_sub(2) }
        }",
    );
    assert_eq!(sample.json("--engine fuzz --timeout 3").witness("counts")["kind"], "hang");
}

#[test]
fn a_program_without_a_branch_is_fuzzed() {
    let sample = Crate::with_source("#[kani::proof] fn fails() { std::process::abort() }");
    assert_eq!(fuzz(&sample, "check").witness("fails")["kind"], "abort");
}
