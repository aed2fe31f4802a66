use std::sync::LazyLock;

use crate::support::{Crate, Run, assert_contains};

static CHECKED: LazyLock<Run> = LazyLock::new(|| Crate::fixture("stubs").json("check").exits(1));

#[test]
fn stubs_apply_in_the_engine_and_natively() {
    CHECKED.assert_named_verdicts(20);
}

#[test]
fn a_stub_is_listed_as_an_assumption() {
    let result = CHECKED.result("proved_function_of_a_dependency");
    assert_eq!(result["assumptions"][0]["statement"], "`any_small` stands in for `device::serial`");
}

#[test]
fn a_stub_that_cannot_be_applied_says_why() {
    CHECKED.assert_reason("unknown_missing_target", "cannot find value `no_such_function`");
    CHECKED.assert_reason("unknown_private_function_made_by_a_macro", "is not compiled");
    CHECKED.assert_reason("unknown_signatures_differ", "takes 0 arguments");
    CHECKED.assert_reason("unknown_inline_function_with_two_copies", "#[inline]");
    CHECKED.assert_reason("unknown_track_caller_of_a_dependency", "#[track_caller]");
}

#[test]
fn edits_to_a_stubbed_file_are_seen_and_the_file_is_left_alone() {
    let stubs = Crate::fixture("stubs");
    let before = stubs.read("src/store.rs");
    stubs.run("proved_other_harnesses").exits(0);
    assert_eq!(stubs.read("src/store.rs"), before);
    assert!(!stubs.run("list").exits(0).stderr.contains("Compiling"));

    stubs.edit("src/store.rs", "secret((x, 1), true)", "secret((x, 1), true) + 255 + 1");
    let witness = stubs.json("proved_other_harnesses").witness("the_real_one");
    assert_eq!(witness["location"], "src/store.rs:14:5");

    stubs.edit("src/store.rs", "255 + 1", "misspelt");
    let run = stubs.run("list").exits(2);
    assert_contains(&run.stderr, "cannot find value `misspelt`");
    assert!(!run.stderr.contains("__refute"), "{}", run.stderr);
}

#[test]
fn stubs_apply_in_a_test_binary_too() {
    Crate::fixture("stubs").json("--tests").exits(1).assert_named_verdicts(20);
}

#[test]
fn stub_sets_nest_and_mix_with_other_attributes() {
    let source = r#"
        mod device {
            fn secret() -> u8 { 0 }
            pub fn reveal() -> u8 { secret() }
            pub fn level() -> u8 { 0 }
            pub fn mode() -> u8 { 0 }
        }
        fn one() -> u8 { 1 }
        mod sets {
            kani::stub_set!(pub private, stub(device::secret, one));
        }
        kani::stub_set!(both, use_stub_set(sets::private), stub(device::level, one),);

        #[kani::use_stub_set(both)]
        #[kani::proof]
        #[kani::stub(device::mode, one)]
        fn refuted_all_three_apply() {
            assert_ne!(device::reveal() + device::level() + device::mode(), 3);
        }

        #[kani::proof]
        #[kani::should_panic]
        #[kani::use_stub_set(sets::private)]
        fn proved_only_its_own_set_applies() {
            assert_ne!((device::reveal(), device::level()), (1, 0));
        }
    "#;
    Crate::with_source(source).json("check").exits(1).assert_named_verdicts(2);
}
