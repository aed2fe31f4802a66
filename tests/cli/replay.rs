use crate::support::{Crate, assert_contains, text};

const SUBTRACTS: &str = "
#[kani::proof]
fn subtracts() {
    let a: u8 = kani::any();
    let b: u8 = kani::any();
    kani::assume(a == 1 && b <= 2);
    let _ = a - b;
}
";

/// A refuted crate, and the path of its witness.
fn refuted(source: &str) -> (Crate, String) {
    let sample = Crate::with_source(source);
    let path = text(&sample.json("check").witness("")["path"]).to_owned();
    (sample, path)
}

#[test]
fn a_witness_fails_until_the_bug_is_fixed() {
    let (sample, path) = refuted(SUBTRACTS);
    for witness in ["", "subtracts", &path] {
        assert_contains(&sample.run(&format!("replay {witness}")).exits(1).stdout, "a = 1, b = 2");
    }
    sample.edit("src/lib.rs", "a - b", "a.saturating_sub(b)");
    assert_eq!(sample.json("replay").exits(0).column("status"), ["passes"]);
}

#[test]
fn a_second_run_adds_no_duplicate() {
    let (sample, _) = refuted(SUBTRACTS);
    sample.run("check").exits(1);
    sample.write("src/lib.rs", &format!("\n{SUBTRACTS}"));
    for arguments in ["check", "check --keep-going"] {
        assert_eq!(sample.json(arguments).witness("")["location"], "src/lib.rs:8:13");
    }
    assert_eq!(saved_count(&sample), 1);
}

fn saved_count(sample: &Crate) -> usize {
    sample.path("refute/witnesses").read_dir().unwrap().count()
}

#[test]
fn check_tries_a_fixed_witness_first_and_only_prune_deletes_it() {
    let (sample, path) = refuted(SUBTRACTS);
    // Another input now fails in the same place.
    sample.edit("src/lib.rs", "a == 1 && b <= 2", "a == 5 && b <= 6");
    assert_eq!(sample.json("check").exits(1).inputs(""), ["a: u8 = 5", "b: u8 = 6"]);
    assert_eq!(saved_count(&sample), 2);

    sample.write("src/lib.rs", SUBTRACTS);
    let run = sample.json("check").exits(1);
    assert_eq!(run.column("engine"), ["replay"]);
    assert_eq!(run.witness("")["path"], *path);

    assert_contains(&sample.run("replay --prune").exits(1).stdout, "deleted");
    assert_eq!((saved_count(&sample), sample.path(&path).is_file()), (1, true));
    sample.edit("src/lib.rs", "u8", "i8");
    assert_eq!(sample.json("replay --prune").exits(0).column("status"), ["stale"]);
    assert_eq!(saved_count(&sample), 0);
}

#[test]
fn an_allowed_witness_does_not_fail_a_replay() {
    let (sample, _) = refuted(SUBTRACTS);
    sample.set_manifest_tail(
        "[package.metadata.refute]\nallow = [{ name = \"sub*\", reason = \"it is known\" }]",
    );
    let run = sample.json("replay").exits(0);
    assert_eq!(run.column("status"), ["fails"]);
    run.assert_reason("subtracts", "allowed: it is known");
}

#[test]
fn a_witness_of_other_inputs_is_stale_and_kept() {
    let (sample, path) = refuted(SUBTRACTS);
    let swapped =
        SUBTRACTS.replace("let a", "let t").replace("let b", "let a").replace("let t", "let b");
    let longer = SUBTRACTS.replace("kani::assume", "let _c: u8 = kani::any(); kani::assume");
    for changed in
        [SUBTRACTS.replace("u8", "i8"), swapped, longer, SUBTRACTS.replace("subtracts", "gone")]
    {
        sample.write("src/lib.rs", &changed);
        assert_eq!(sample.json("replay").exits(3).column("status"), ["stale"], "{changed}");
    }
    assert!(sample.path(&path).is_file());
}

#[test]
fn reordering_an_enum_does_not_change_a_witness_silently() {
    let (sample, _) = refuted(
        "#[derive(kani::Arbitrary)] enum Side { Buy, Sell }
         #[kani::proof] fn buys() { assert!(matches!(kani::any(), Side::Buy)); }",
    );
    sample.edit("src/lib.rs", "Buy, Sell", "Sell, Buy");
    sample.json("replay").exits(3).assert_reason("buys", "Side::Sell");
}

#[test]
fn undefined_behaviour_is_replayed_in_the_engine() {
    let sample = Crate::with_source(
        "#[kani::proof] fn reads() {
            let (items, at): ([u8; 4], usize) = ([0; 4], kani::any());
            kani::assume(at <= 4);
            let _item = unsafe { *items.as_ptr().add(at) };
        }",
    );
    let run = sample.json("check").exits(1);
    assert_eq!(run.witness("reads")["kind"], "undefined-behavior");
    assert_eq!(run.witness("reads")["confirmed_by"], "engine");
    assert_eq!(run.inputs("reads"), ["at: usize = 4"]);
    assert_contains(&sample.run("replay").exits(1).stdout, "confirmed by the engine");
    sample.edit("src/lib.rs", "add(at)", "add(at % 4)");
    sample.run("replay").exits(0);
}

#[test]
fn a_witness_of_format_1_is_still_read() {
    let sample = Crate::with_source(SUBTRACTS);
    sample.write("kept.json", include_str!("../fixtures/witness-format-1.json"));
    assert_eq!(sample.json("replay kept.json").exits(1).column("status"), ["fails"]);
}

#[test]
fn a_damaged_or_newer_witness_is_refused_and_left_alone() {
    let (sample, path) = refuted(SUBTRACTS);
    let whole = sample.read(&path);
    for damaged in [
        &whole[..whole.len() / 2],
        &whole.replace("u8:0x", "u9:0x"),
        &whole.replace("\"a\"", "\"z\""),
    ] {
        sample.write(&path, damaged);
        sample.run("replay").complains(&format!("{path} is damaged"));
    }
    let newer = whole.replace("\"format\": 1", "\"format\": 99");
    sample.write(&path, &newer);
    sample.run("replay").complains("has format 99");
    assert_contains(&sample.run("check").exits(1).stderr, "cannot save a witness");
    assert_eq!(sample.read(&path), newer);
}

#[test]
fn a_witness_that_does_not_exist_is_an_error() {
    Crate::with_source(SUBTRACTS).run("replay").complains("no witness is saved");
    let (sample, _) = refuted(SUBTRACTS);
    sample.run("replay missing.json").complains("cannot read the witness missing.json");
    sample.run("replay subtract").complains("the nearest is `subtracts`");
}
