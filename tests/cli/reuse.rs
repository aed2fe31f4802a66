//! A change reruns the obligations that it reaches, and no others.

use serde_json::Value;

use crate::support::{Crate, Run, assert_contains};

const NONE: [&str; 0] = [];

/// One of each way in which a line can get into the compiled code or into a result.
const KINDS: &str = r#"
pub fn half(x: u32) -> u32 { x.checked_div(2).unwrap() }

#[kani::requires(x < 100)]
#[kani::ensures(|result| *result > x)]
fn next(x: u8) -> u8 { x + 1 }

fn clock() -> u8 { 1 }
fn stopped() -> u8 { 0 }

#[kani::proof]
fn asserts() {
    let x: u32 = kani::any();
    kani::assume(x<10);
    assert!(half(x)<5);
    assert_eq!([0u8; 10][x as usize], 0, "at {x}");
    kani::cover!(x==3);
}

#[kani::proof]
#[kani::unwind(3)]
fn loops() {
    let mut left: u8 = kani::any();
    while left > 0 { left -= 1; }
}

#[kani::proof]
fn fails() { let x: u8 = kani::any(); let _ = x + 1; }

#[kani::proof]
fn is_unsupported() { unsafe { std::arch::asm!("nop") } }

#[kani::proof_for_contract(next)]
fn keeps_contract() { next(kani::any()); }

#[kani::proof]
#[kani::stub_verified(next)]
#[kani::stub(clock, stopped)]
fn uses_stubs() { assert!(next(clock()) > 0); }

#[refute::obligation]
fn is_generated(text: &str, x: u8) {
    refute::assume!(x>0, "nobody passes zero");
    assert!(text.len() / x as usize <= 8);
}
"#;

/// Without what says how a result was come by.
fn substance(run: &Run) -> Vec<Value> {
    let mut results = run.results();
    for result in &mut results {
        (result["cached"], result["seconds"]) = (Value::Null, Value::Null);
    }
    results
}

#[test]
fn comments_formatting_and_moved_lines_rerun_nothing() {
    let sample = Crate::with_source(KINDS);
    let check =
        |options: &str| sample.json(&format!("--auto --engine symbolic {options}")).exits(1);
    assert_eq!(check("").rerun().len(), 8);
    assert_eq!(check("").rerun(), NONE);
    let lock = sample.read("refute/refute.lock");

    let (before, last) = KINDS.split_once("#[refute::obligation]").unwrap();
    let moved = format!("//! A comment.\n\n#[refute::obligation]{last}\n// Another.\n{before}");
    sample.write("src/lib.rs", &moved.replace("x<10", "x /* small */ <\n10"));
    assert!(
        std::process::Command::new("rustfmt")
            .arg(sample.path("src/lib.rs"))
            .status()
            .unwrap()
            .success()
    );
    let (cached, fresh) = (check(""), check("--fresh"));
    assert_eq!((cached.rerun().len(), fresh.rerun().len()), (0, 8), "{:?}", cached.rerun());
    assert_eq!(substance(&cached), substance(&fresh));
    assert_eq!(sample.read("refute/refute.lock"), lock);

    sample.edit(
        "src/lib.rs",
        "pub fn half",
        "pub fn added(_: &[u8]) {}\n#[kani::proof] fn another() {}\npub fn half",
    );
    assert_eq!(check("").rerun(), ["added", "another"]);
    assert_contains(&sample.run("asserts --engine symbolic").stdout, "asserts  cached");
}

#[test]
fn verus_clauses_and_stored_proofs_move_too() {
    let sample = Crate::with_source(
        "verus! {
            fn next(x: u8) -> (y: u8) requires x < 100, ensures y == x + 1 { assert(x < 200); x + 1 }
            fn open(x: u8) ensures forall|i: int| i * i >= 0 {}
        }",
    );
    assert_eq!(sample.json("--engine symbolic").column("verdict"), ["proved", "unknown"]);
    sample.edit("src/lib.rs", "verus! {", &format!("{}verus! {{", "\n".repeat(10)));
    let cached = sample.json("--engine symbolic");
    assert_eq!(cached.rerun(), NONE);
    assert_eq!(substance(&cached), substance(&sample.json("--engine symbolic --fresh")));

    let (example, name) = (Crate::copy_of("examples/majority"), "the_count_starts_low_enough");
    assert_eq!(example.json(name).column("verdict"), ["proved"]);
    example.edit("src/lib.rs", "pub fn", "// A comment.\npub fn");
    assert_eq!(example.json(name).rerun(), NONE);
    example.edit(&format!("refute/proofs/{name}.proof"), "<=", ">");
    assert_ne!(example.json(&format!("{name} --timeout 2")).column("verdict"), ["proved"]);
}

/// Each holds at first.
const REACHES: &str = r#"
const LIMIT: u8 = 200;
static TABLE: [u16; 3] = [1, 2, 3];
trait Shape { fn sides(&self) -> u8; }
struct Square;
impl Shape for Square { fn sides(&self) -> u8 { 4 } }
#[repr(u8)]
enum Code { Stop = 7 }
#[track_caller]
fn line() -> u32 { std::panic::Location::caller().line() }
#[track_caller]
fn hands_on() -> u32 { line() }
fn halved(x: f64) -> f64 { x * 0.5 }

#[kani::proof] fn constant() { let x: u8 = kani::any(); if x < LIMIT { let _ = x + 50; } }
#[kani::proof] fn dependency() { assert!(helper::wide() < u128::MAX); }
#[kani::proof] fn discriminant() { assert!(Code::Stop as u8 == 7); }
#[kani::proof] fn feature() { assert!(!cfg!(feature = "more")); }
#[kani::proof] fn flag() { assert!(!cfg!(other)); }
#[kani::proof] fn float() { assert!(halved(2.0) == 1.0); }
#[kani::proof] fn included() { assert!(include_str!("word.txt").starts_with('a')); }
#[kani::proof] fn method() { assert!((&Square as &dyn Shape).sides() == 4); }
#[kani::proof] fn place() { assert!(hands_on() == 23); }
#[kani::proof] fn table() { assert!(TABLE[kani::any::<usize>() % 3] < 4); }
"#;

#[test]
fn a_change_reruns_just_what_it_reaches() {
    let sample = Crate::with_source(REACHES);
    sample.set_manifest_tail("[features]\nmore = []\n[dependencies]\nhelper.path = \"helper\"\n");
    sample.write("helper/Cargo.toml", "[package]\nname = \"helper\"\nversion = \"1.0.0\"\n");
    sample.write("helper/src/lib.rs", "pub fn wide() -> u128 { u128::MAX - 1 }");
    sample.write("src/word.txt", "apple");
    sample.json("").exits(0);
    sample.edit("helper/Cargo.toml", "1.0.0", "1.0.1");
    assert_eq!(sample.json("").rerun(), NONE);

    let assert_breaks = |run: Run, names: &[&str]| {
        assert_eq!(run.rerun(), names);
        names.iter().for_each(|name| _ = run.witness(name));
    };
    let mut flagged = sample.command("--format json --features more");
    assert_breaks(Run::of(flagged.env("RUSTFLAGS", "--cfg other")), &["feature", "flag"]);
    sample.edit("src/lib.rs", "= 200", "= 220");
    sample.edit("src/lib.rs", "2, 3]", "2, 4]");
    sample.edit("src/lib.rs", "* 0.5", "* 0.25");
    sample.write("src/word.txt", "pear");
    std::fs::remove_dir_all(sample.path("refute")).unwrap();
    assert_breaks(sample.json(""), &["constant", "float", "included", "table"]);
    sample.edit("src/lib.rs", "{ 4 }", "{\n5 }");
    sample.edit("src/lib.rs", "Stop = 7", "Stop = 8");
    sample.edit("helper/src/lib.rs", " - 1", "");
    assert_breaks(sample.json(""), &["dependency", "discriminant", "method", "place"]);
}

#[test]
fn what_the_standard_library_calls_by_name_counts() {
    let sample = Crate::with_source(
        "use std::alloc::*;
        struct Heap;
        unsafe impl GlobalAlloc for Heap {
            unsafe fn alloc(&self, layout: Layout) -> *mut u8 { System.alloc(layout) }
            unsafe fn dealloc(&self, at: *mut u8, layout: Layout) { System.dealloc(at, layout) }
        }
        #[global_allocator] static HEAP: Heap = Heap;
        #[no_mangle] pub extern \"C\" fn exported() -> u8 { 1 }
        #[kani::proof] fn lowers() { let _ = \"A\".to_lowercase(); }",
    );
    sample.json("--engine symbolic");
    sample.edit("src/lib.rs", "{ 1 }", "{ 2 }");
    assert_eq!(sample.json("--engine symbolic").rerun(), NONE);
    sample.edit("src/lib.rs", "{ System.alloc(", "{ System.alloc_zeroed(");
    assert_eq!(sample.json("--engine symbolic").rerun(), ["lowers"]);
}

const LONG: &str = "#[refute::obligation] fn is_short(text: &str) { assert!(text.len() < 4); }";

#[test]
fn settings_solvers_and_new_witnesses_count() {
    let sample = Crate::with_source(LONG);
    let check = |options: &str| sample.json(&format!("--engine symbolic {options}"));
    assert_eq!(check("--max-len 2").column("verdict"), ["bounded"]);
    assert_eq!(check("--max-len 2 --deny bounded").exits(1).rerun(), NONE);
    for options in ["--max-len 3", "--max-len 2 --unwind 9", "--max-len 2 --stats"] {
        assert_eq!(check(options).rerun(), ["is_short"], "{options}");
    }
    let mut command = sample.command("--format json --engine symbolic --max-len 2");
    assert_eq!(
        Run::of(command.env("REFUTE_Z3", sample.script("z3", "echo 'Z3 version 5.9.0'"))).rerun(),
        ["is_short"]
    );

    assert_eq!(check("--max-len 2").rerun(), NONE);
    check("--max-len 4").exits(1);
    assert_eq!(check("--max-len 2").column("verdict"), ["refuted"]);
    // Under another name, the witness is stale.
    sample.edit("src/lib.rs", "text", "word");
    assert_eq!(check("--max-len 2").column("verdict"), ["bounded"]);
    sample.edit("src/lib.rs", "word", "text");
    assert_eq!(check("--max-len 2").column("verdict"), ["refuted"]);
}

#[test]
fn a_time_out_is_kept_only_for_as_long_a_run() {
    let sample = Crate::with_source(
        "#[kani::proof] fn counts() { let mut n = 0u64; while std::hint::black_box(n) != u64::MAX { n += 1; } }",
    );
    let rerun = |options: &str| sample.json(&format!("--engine symbolic {options}")).rerun().len();
    assert_eq!(
        ["--timeout 0.2", "--timeout 0.1", "--timeout 0.3", "--timeout 0.3 --ci"].map(rerun),
        [1, 0, 1, 0]
    );
    sample.edit("refute/refute.lock", "\"unknown\"", "\"proved\"");
    assert_eq!(rerun("--timeout 0.3 --ci"), 1);
}

#[test]
fn what_only_the_fuzzer_can_run_gets_its_time_and_sees_the_world() {
    let sample = Crate::with_source(
        r#"#[kani::proof] fn reads() { assert!(std::fs::read("note").is_err()); }
        #[kani::proof] fn times() { std::time::Instant::now(); }"#,
    );
    let check = |seconds: &str| sample.json(&format!("--allow-effects --timeout {seconds}"));
    check("0.2");
    assert_eq!(check("0.2").rerun(), ["reads"]);
    assert_eq!(check("0.3").rerun(), ["reads", "times"]);
}

#[test]
fn a_damaged_cache_gives_no_verdict() {
    let sample = Crate::with_source(LONG);
    let check = || sample.json("--engine symbolic --max-len 2");
    check();
    let folder = sample.path("target/refute/verdicts");
    let file = folder.read_dir().unwrap().next().unwrap().unwrap().path();
    let whole = std::fs::read_to_string(&file).unwrap();
    assert_contains(&whole, "\"bounded\"");
    let forged = whole.replace("\"bounded\"", "\"proved\"");
    for damaged in [forged.as_bytes(), &whole.as_bytes()[..whole.len() / 2], b"", b"\xff\xfe\n\0"] {
        std::fs::write(&file, damaged).unwrap();
        let run = check().exits(0);
        assert_eq!((run.column("verdict"), run.rerun().len()), (vec!["bounded".to_owned()], 1));
        assert_contains(&run.stderr, "are damaged");
    }
    assert_eq!(check().rerun(), NONE);
    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::write(&folder, "not a folder").unwrap();
    assert_contains(&check().exits(0).stderr, "cannot be cached");
}
