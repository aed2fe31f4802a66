//! Public functions as obligations, with nothing declared.

use std::sync::LazyLock;

use crate::support::{Crate, Run, assert_contains, text};

static CHECKED: LazyLock<Run> = LazyLock::new(|| {
    let shop = Crate::fixture("auto");
    shop.edit(
        "Cargo.toml",
        "[workspace]",
        "[package.metadata.refute]\nexclude = [\"*::sides\"]\n[workspace]",
    );
    let run = shop.json("check --timeout 300").exits(1);
    assert!(
        shop.path("").read_dir().unwrap().all(|file| !file
            .unwrap()
            .file_name()
            .to_string_lossy()
            .contains("made-up"))
    );
    run
});

#[test]
fn each_public_function_gets_its_verdict() {
    CHECKED.assert_named_verdicts(58);
}

#[test]
fn a_witness_is_what_a_caller_would_write() {
    assert_eq!(CHECKED.inputs("split_bill"), ["people: u8 = 0", "tip: Tip = Tip::Percent(101)"]);
    assert_eq!(CHECKED.inputs("quoted"), [r#"text: String = String::from("\"\\\n")"#]);
    assert_eq!(CHECKED.inputs("nested"), ["rows: Vec<Vec<u8>> = vec![vec![]]"]);
    assert_eq!(
        CHECKED.inputs("push")[0],
        "self: &mut Stack = &mut { let mut stack = Stack::proved_new(); stack.refuted_push(0); stack.refuted_push(0); stack }"
    );
}

#[test]
fn each_limit_and_each_skip_has_its_reason() {
    CHECKED.assert_reason("bounded_unsigned", "`T` is `u8`");
    CHECKED.assert_reason("bounded_top", "at most 3 methods");
    CHECKED.assert_reason("bounded_static", "TICKETS");
    CHECKED.assert_reason("bounded_generator", "its `kani::Arbitrary`");
    CHECKED.assert_reason("skipped_unsafe", "no contract");
    CHECKED.assert_reason("skipped_create", "the file system");
    CHECKED.assert_reason("skipped_network", "the network");
    CHECKED.assert_reason("skipped_process", "other processes");
    CHECKED.assert_reason("skipped_no_constructor", "no public constructor");
}

#[test]
fn documented_and_accepted_panics_do_not_fail_the_run() {
    let sample = Crate::with_source(
        "/// # Panics\n pub fn inverse(x: u8) -> u8 { 1 / x } pub fn next(x: u8) -> u8 { x + 1 } pub unsafe fn raw() {}",
    );
    assert_contains(&sample.run("check inverse").exits(0).stdout, "as their documentation says");
    sample.run("check").exits(1);
    sample.set_manifest_tail(
        "[package.metadata.refute]\nallow = [{ name = \"next\", reason = \"known\" }]",
    );
    sample.run("check").exits(0);
    sample.run("check --deny skipped").exits(1);
}

#[test]
fn effects_need_leave() {
    let sample = Crate::with_source(
        "pub fn exists(x: u8) -> bool { std::path::Path::new(&(x + 1).to_string()).exists() }",
    );
    assert_eq!(sample.json("check").exits(0).column("verdict"), ["skipped"]);
    assert_eq!(sample.json("check --allow-effects").exits(1).column("verdict"), ["refuted"]);
}

#[test]
fn a_limit_on_lengths_can_be_raised() {
    let sample = Crate::with_source("pub fn short(bytes: &[u8]) { assert!(bytes.len() < 10) }");
    assert_eq!(sample.json("check --engine symbolic").exits(0).column("verdict"), ["bounded"]);
    assert_eq!(
        sample.json("check --engine symbolic --max-len 10").inputs("short"),
        ["bytes: &[u8] = &[0, 0, 0, 0, 0, 0, 0, 0, 0, 0]"]
    );
    sample.run("replay").exits(1);
}

#[test]
fn a_witness_is_stale_once_the_signature_changes() {
    let sample = Crate::with_source("pub fn sum(a: u8, b: u8) -> u8 { a + b }");
    sample.run("check").exits(1);
    for signature in [
        "a: u16, b: u16) -> u16 { a + b }",
        "a: u8) -> u8 { a }",
        "a: u8, b: u8, c: u8) -> u8 { a + b }",
    ] {
        sample.write("src/lib.rs", &format!("pub fn sum({signature}"));
        assert_eq!(sample.json("replay").exits(3).column("status"), ["stale"], "{signature}");
    }
}

#[test]
fn an_existing_arbitrary_is_used() {
    let sample = Crate::with_source(
        "pub struct Odd(pub u8);
         impl<'a> arbitrary::Arbitrary<'a> for Odd {
             fn arbitrary(from: &mut arbitrary::Unstructured<'a>) -> arbitrary::Result<Self> { Ok(Self(from.arbitrary::<u8>()? | 1)) }
         }
         pub fn bounded_inverse(odd: Odd) -> u8 { 1 / odd.0 }
         pub fn refuted_next(odd: Odd) -> u8 { odd.0 + 1 }",
    );
    sample.set_manifest_tail("[dependencies]\narbitrary = \"1\"");
    let run = sample.json("check");
    run.assert_named_verdicts(2);
    assert_contains(text(&run.witness("next")["inputs"][0]["value"]), "Unstructured::new(&[254])");
}

#[test]
fn an_old_crate_without_std_is_harnessed_too() {
    let sample = Crate::with_source(
        "#![no_std] #![forbid(unsafe_code)] pub struct Vec(pub u8); pub type Result = u8;
         pub mod std { pub fn refuted_first(items: &[::Vec]) -> ::Result { items[0].0 } }",
    );
    sample.edit("Cargo.toml", "2021", "2015");
    sample.json("check").assert_named_verdicts(1);
}
