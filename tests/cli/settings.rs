use crate::support::{Crate, assert_contains};

const SOURCE: &str = "
#[kani::proof]
fn halves() {
    let mut x: u8 = kani::any();
    while x > 0 {
        x /= 2;
    }
}

#[kani::proof]
fn halves_wrongly() {
    let x: u8 = kani::any();
    assert!(x != 1);
    assert!(x != 2);
}
";

#[test]
fn filters_match_parts_of_names_unless_exact() {
    let sample = Crate::with_source(SOURCE);
    assert_eq!(sample.json("list halves").column("name"), ["halves", "halves_wrongly"]);
    assert_eq!(sample.json("list --harness halves --exact").column("name"), ["halves"]);
    sample.set_manifest_tail("[package.metadata.kani.flags]\nharness = [\"wrongly\"]");
    assert_eq!(sample.json("list").column("name"), ["halves_wrongly"]);
}

#[test]
fn the_nearest_loop_bound_wins() {
    let sample = Crate::with_source(SOURCE);
    let verdict =
        |flags: &str| sample.json(&format!("halves --exact {flags}")).exits(0).column("verdict");
    assert_eq!(verdict(""), ["proved"]);
    sample.set_manifest_tail("[package.metadata.kani.flags]\ndefault-unwind = \"2\"");
    assert_eq!(verdict(""), ["bounded"]);
    assert_eq!(verdict("--default-unwind 20"), ["proved"]);
    sample.edit("src/lib.rs", "fn halves()", "#[kani::unwind(2)] fn halves()");
    assert_eq!(verdict("--default-unwind 20"), ["bounded"]);
    assert_eq!(verdict("--unwind 20"), ["proved"]);
    assert_contains(&sample.run("halves --exact --deny bounded").exits(1).stdout, "BOUNDED");
}

#[test]
fn keep_going_finds_each_failure() {
    let sample = Crate::with_source(SOURCE);
    let count =
        |flags: &str| sample.json(flags).result("wrongly")["witnesses"].as_array().unwrap().len();
    assert_eq!((count("wrongly"), count("wrongly --keep-going")), (1, 2));
}

#[test]
fn an_allowed_finding_is_shown_but_does_not_fail_the_run() {
    let sample = Crate::with_source(SOURCE);
    sample.set_manifest_tail(
        "[package.metadata.refute]\nallow = [{ name = \"*wrongly\", reason = \"known\" }]",
    );
    let run = sample.json("check").exits(0);
    assert_eq!(run.column("verdict"), ["proved", "refuted"]);
    assert_eq!(
        (&run.result("halves")["allowed"], &run.result("wrongly")["allowed"]),
        (&false.into(), &true.into())
    );
    assert_contains(&sample.run("check").exits(0).stdout, "allowed: known");
}

#[test]
fn an_excluded_obligation_runs_only_when_named() {
    let sample = Crate::with_source(SOURCE);
    sample.set_manifest_tail("[package.metadata.refute]\nexclude = [\"*_wrongly\"]");
    assert_eq!(sample.json("list").column("name"), ["halves"]);
    assert_eq!(sample.json("list halves_wrongly").column("name"), ["halves_wrongly"]);
}

#[test]
fn keep_going_tells_apart_failures_behind_one_line() {
    let sample = Crate::with_source(
        "#[kani::proof] fn rounds() { kani::any::<u8>().next_multiple_of(kani::any()); }",
    );
    sample.run("--keep-going").exits(1);
    assert_eq!(sample.json("replay").exits(1).column("status"), ["fails", "fails"]);
}
