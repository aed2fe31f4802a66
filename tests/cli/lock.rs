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
