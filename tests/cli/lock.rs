//! `refute.lock`, and `check --ci`.

use crate::support::{Crate, Run, assert_contains, text};

const LOCK: &str = "refute/refute.lock";

const SOURCE: &str = r#"
const MOST: u8 = 100;
fn is_small(x: u8) -> bool { x < MOST }
pub fn double(x: u8) -> u8 { x.wrapping_mul(2) }

#[refute::obligation]
fn grows(x: u8) {
    refute::assume!(is_small(x), "ages are small");
    assert!(double(x) >= x);
}

#[refute::obligation]
fn trims(bytes: &[u8]) {
    assert!(bytes.len() < 1000);
}

#[kani::proof]
#[kani::unwind(5)]
fn counts() {
    let mut left: u8 = kani::any();
    while left > 0 { left -= 1; }
}

#[cfg(feature = "more")]
#[kani::proof]
fn extra() {}
"#;

fn locked(options: &str) -> Crate {
    let sample = Crate::with_source(SOURCE);
    sample.set_manifest_tail(
        "[features]\nmore = []\n[package.metadata.refute]\nengine = \"symbolic\"\n",
    );
    sample.run(options).exits(0);
    sample
}

/// Each as `name kind`.
fn weakenings(run: Run) -> Vec<String> {
    let document: serde_json::Value = serde_json::from_str(&run.exits(1).stdout).unwrap();
    let weaker =
        document["differences"].as_array().unwrap().iter().filter(|it| it["weakens"] == true);
    weaker
        .map(|it| {
            format!("{} {}", text(&it["id"]).trim_start_matches("sample/lib/"), text(&it["kind"]))
        })
        .collect()
}

#[test]
fn each_run_updates_only_its_own_entries() {
    let sample = locked("");
    let first = sample.read(LOCK);
    assert_eq!(first, include_str!("../formats/refute.lock"));

    sample.run("--features more extra").exits(0);
    sample.run("--auto double").exits(0);
    let whole = sample.read(LOCK);
    assert_contains(&whole, "id = \"sample/lib/extra\"\nbuild = \"--features more\"\n");
    assert_contains(&whole, "id = \"sample/lib/double\"\nauto = true\n");
    sample.run("").exits(0);
    sample.run("grows --engine fuzz --timeout 0.1").exits(3);
    assert_eq!(sample.read(LOCK), whole);

    sample.edit("src/lib.rs", "fn counts", "fn renamed");
    sample.edit("src/lib.rs", "< 1000", "< 1");
    sample.run("grows").exits(0);
    assert_eq!(sample.read(LOCK), whole);
    sample.run("").exits(1);
    let last = sample.read(LOCK);
    assert!(
        last.contains("renamed") && !last.contains("counts") && last.contains("\"refuted\""),
        "{last}"
    );
}

#[test]
fn ci_fails_on_whatever_is_weaker_and_writes_nothing() {
    let sample = locked("--auto");
    let ci = |edits: &[(&str, &str)], options: &str| {
        sample.write("src/lib.rs", SOURCE);
        edits.iter().for_each(|(from, to)| sample.edit("src/lib.rs", from, to));
        let before = sample.snapshot();
        let run = sample.run(&format!("check --ci {options}"));
        assert_eq!(sample.snapshot(), before);
        run
    };
    let json = "--format json";
    assert_eq!(ci(&[], json).exits(0).rerun().len(), 0);
    assert_eq!(weakenings(ci(&[], "--format json --max-len 2")), ["trims bound"]);

    let weaker = [
        ("pub fn double", "fn double"),
        ("unwind(5)", "unwind(4)"),
        ("is_small(x), ", "is_small(x) && x > 0, "),
        ("< 1000", "< 1"),
    ];
    assert_eq!(
        weakenings(ci(&weaker, json)),
        ["counts bound", "double obligation", "grows assumption", "trims verdict"]
    );
    let shown = ci(&weaker, "").exits(1).stdout;
    assert_contains(&shown, "  sample/lib/trims\n    - bounded\n    + refuted\n");
    assert_contains(&shown, "    + assuming: is_small(x) && x > 0 (ages are small)");
    assert_contains(&shown, "explain target/refute/witnesses/trims-");
    assert_eq!(weakenings(ci(&weaker, "--format json grows")), ["grows assumption"]);
    assert_contains(
        &ci(&weaker, "--format junit").stdout,
        "<testsuite name=\"refute.lock\" tests=\"4\"",
    );
    assert_eq!(ci(&weaker, "--format sarif").stdout.matches("\"ruleId\": \"weakened\"").count(), 4);

    // A witness that cannot be saved is not lost here either.
    std::fs::remove_dir_all(sample.path("target/refute/witnesses")).unwrap();
    sample.write("target/refute/witnesses", "not a folder");
    assert_contains(&ci(&weaker, "").exits(1).stderr, "\"draws\"");

    // What an assumption says can change while its words stay the same.
    assert_eq!(weakenings(ci(&[("= 100", "= 1")], json)), ["grows assumption"]);

    let stronger = [("unwind(5)", "unwind(6)"), ("#[cfg(feature = \"more\")]", "")];
    assert_contains(
        &ci(&stronger, "").exits(0).stdout,
        "sample/lib/extra\n    + it is new, and proved",
    );

    std::fs::remove_file(sample.path("Cargo.lock")).unwrap();
    ci(&[], "").exits(0);
}

#[test]
fn ci_runs_at_the_locked_bounds_and_believes_no_verdict() {
    let sample = locked("--max-len 12 --unwind 20");
    sample.run("--ci").exits(0);
    sample.edit("src/lib.rs", "< 1000", "< 12");
    let run = sample.json("--ci");
    run.assert_reason("counts", "after 20 rounds");
    run.witness("trims");

    sample.write(LOCK, &sample.read(LOCK).replace("\"bounded\"", "\"proved\""));
    assert_eq!(weakenings(sample.json("--ci")), ["counts verdict", "trims verdict"]);
    assert_eq!(sample.json("counts").column("verdict"), ["bounded"]);
    sample.run("counts --unwind 20");
    assert_contains(&sample.run("counts").stderr, "now has lower bounds for 1 of");
}

#[test]
fn a_constructor_or_a_precondition_changes_what_is_covered() {
    let sample = Crate::with_source(
        "pub struct Age(u8);
        impl Age {
            pub fn zero() -> Self { Self(0) }
            pub fn one() -> Self { Self(1) }
            pub fn years(&self) -> u8 { self.0 }
        }
        #[kani::requires(x < 100)] fn next(x: u8) -> u8 { x + 1 }
        #[kani::proof_for_contract(next)] fn keeps_contract() { next(kani::any()); }",
    );
    sample.run("--auto --engine symbolic").exits(0);
    sample.edit("src/lib.rs", "pub fn one", "pub fn two() -> Self { Self(2) } pub fn one");
    sample.run("--ci --engine symbolic").exits(0);
    sample.edit("src/lib.rs", "pub fn zero", "fn zero");
    sample.edit("src/lib.rs", "x < 100", "x < 10");
    assert_eq!(
        weakenings(sample.json("--ci --engine symbolic")),
        ["Age::years bound", "Age::zero obligation", "keeps_contract assumption"]
    );
}

/// Each harness assumes in another way that something is below a limit of `100`.
const INDIRECT: &str = r#"
mod limits { pub const MOST: u8 = 100; }
use limits::MOST as LIMIT;
const TOP: u8 = 100;
fn small(x: &u8) -> bool { *x < 100 }
pub fn tested(x: u8) -> u8 { x.wrapping_add(1) }
struct Age(u8);
impl Age { fn valid(&self) -> bool { self.0 < 100 } }
struct Other;
impl Other { fn valid(&self) -> bool { true } }
fn ok(age: &Age) -> bool { age.valid() }
macro_rules! harness {
    ($name:ident, $most:expr) => {
        #[kani::proof] fn $name() { let x: u8 = kani::any(); kani::assume(x < $most); tested(x); }
    };
}

harness!(by_macro, 100);
#[kani::proof] fn by_alias() { kani::assume(kani::any::<u8>() < LIMIT); }
#[kani::proof] fn by_closure() { let _: u8 = kani::any_where(|x: &u8| { *x < 100 }); }
#[kani::proof] fn by_method() { kani::assume(ok(&Age(kani::any())) && "a".len() == 1); }
#[kani::proof] fn by_name() { let _: u8 = kani::any_where(small); }
#[kani::proof] fn by_quote() { let x: u8 = kani::any(); kani::assume(x != b'`' && x < TOP); }
#[kani::proof] fn gains() { [kani::any::<bool>()].into_iter().for_each(drop); }
#[kani::proof] fn inverts() { assert!(kani::any::<u8>() / 2 < 128); }
"#;

#[test]
fn an_assumption_is_followed_to_what_it_names_and_no_further() {
    let sample = Crate::with_source(INDIRECT);
    sample.run("--engine symbolic").exits(0);
    sample.edit("src/lib.rs", "wrapping_add", "saturating_add");
    sample.edit("src/lib.rs", "{ true }", "{ false } pub fn len(&self) {}");
    sample.edit("src/lib.rs", "{ *x < 100 });", "*x < 100);");
    sample.run("--ci --engine symbolic").exits(0);

    sample.edit("src/lib.rs", "100", "1");
    sample.edit("src/lib.rs", "for_each(drop)", "for_each(kani::assume)");
    sample.edit(
        "src/lib.rs",
        "fn inverts() { assert!(",
        "#[kani::should_panic] fn inverts() { assert!(false && ",
    );
    let mut weaker = weakenings(sample.json("--ci --engine symbolic"));
    weaker.dedup();
    let names = ["by_alias", "by_closure", "by_macro", "by_method", "by_name", "by_quote", "gains"];
    assert_eq!(
        weaker,
        [&names.map(|name| format!("{name} assumption"))[..], &["inverts claim".to_owned()]]
            .concat()
    );
}

#[test]
fn verus_specifications_and_type_invariants_are_definitions_too() {
    let sample = Crate::with_source(
        "verus! {
            pub struct Age { years: u8 }
            impl Age {
                #[verifier::type_invariant] spec fn is_valid(&self) -> bool { self.years < 100 }
                pub fn new(years: u8) -> Age requires years < 1, { Age { years } }
            }
            spec fn small(x: u8) -> bool { x < 100 }
            fn next(age: &Age, x: u8) -> (y: u8) requires small(x), ensures y > 0 { age.years + 1 }
        }",
    );
    sample.run("--engine symbolic").exits(0);
    sample.edit("src/lib.rs", "< 100", "< 9");
    assert_eq!(weakenings(sample.json("--ci --engine symbolic")), ["next assumption"; 2]);
}

#[test]
fn a_lock_file_that_cannot_be_read_is_named_and_left_alone() {
    let sample = locked("");
    let whole = sample.read(LOCK);
    let bad = [
        (
            whole.replace("format = 1", "format = 2\nnews = 1"),
            "refute/refute.lock has format 2, which needs a newer",
        ),
        (whole.replace("verdict = \"proved\"", "<<<<<<< HEAD"), "has a merge conflict at line"),
        (whole.replace("\"proved\"", "\"sure\""), "unknown variant `sure`"),
        (String::new(), "refute/refute.lock is damaged"),
    ];
    for (text, complaint) in bad {
        sample.write(LOCK, &text);
        ["check", "check --ci"].iter().for_each(|command| sample.run(command).complains(complaint));
        assert_eq!(sample.read(LOCK), text);
    }
    let as_windows_saves_it = format!("\u{feff}{}", whole.replace('\n', "\r\n"));
    sample.write(LOCK, &as_windows_saves_it);
    ["check", "check --ci"].iter().for_each(|command| _ = sample.run(command).exits(0));
    assert_eq!(sample.read(LOCK), as_windows_saves_it);

    std::fs::remove_file(sample.path(LOCK)).unwrap();
    sample.run("--ci").complains("--ci needs refute/refute.lock");
    sample.run("prove --ci").complains("cannot take --ci");
}
