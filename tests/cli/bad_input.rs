use crate::support::{Crate, Run};

const HOLDS: &str = "#[kani::proof] fn addition_commutes() {}";

#[test]
fn a_package_that_does_not_compile_shows_rustcs_errors() {
    let sample = Crate::with_source("#[kani::proof]\nfn broken() { let _: u8 = \"text\"; }");
    sample.json("check").complains("error[E0308]: mismatched types\n --> src/lib.rs:2:27");
}

#[test]
fn a_misused_attribute_is_a_compile_error() {
    let sample = Crate::with_source("");
    for (source, complaint) in [
        ("#[kani::proof] fn takes(x: u8) {}", "a harness takes no parameters"),
        ("#[kani::proof] #[kani::unwind(many)] fn f() {}", "expected integer literal"),
        (
            "#[kani::proof] #[kani::stub(f)] fn f() {}",
            "`stub` takes a function and its replacement",
        ),
        ("use kani::should_panic as p; #[kani::proof] #[p] fn f() {}", "without renaming it"),
        ("#[kani::proof] struct NoFunction;", "expected `fn`"),
    ] {
        sample.write("src/lib.rs", source);
        sample.run("check").complains(complaint);
    }
}

#[test]
fn a_folder_without_a_package() {
    Crate::empty().run("check").complains("could not find `Cargo.toml`");
}

#[test]
fn a_package_without_harnesses() {
    Crate::with_source("fn private() {}").run("check").complains("nothing to check");
}

#[test]
fn a_name_that_matches_nothing_suggests_the_nearest() {
    let sample = Crate::with_source(&format!("{HOLDS} #[kani::proof] fn other() {{}}"));
    sample.run("other adition_commutes").complains("the nearest is `addition_commutes`");
    sample.run("-p simple").complains("no package `simple`; the nearest is `sample`");
}

#[test]
fn options_that_make_no_sense() {
    let sample = Crate::with_source(HOLDS);
    sample.run("--timeout 0").complains("positive number of seconds");
    sample.run("--memory 512").complains("give it a unit");
    sample.run("--engine guess").complains("possible values: auto, symbolic, fuzz");
    sample.set_manifest_tail("[package.metadata.refute]\ntime-out = 3");
    sample
        .run("check")
        .complains("cannot read `[package.metadata.refute]`: unknown field `time-out`");
    sample
        .set_manifest_tail("[package.metadata.refute]\nallow = [{ name = \"x\", reason = \"\" }]");
    sample.run("check").complains("needs a reason");
    sample.set_manifest_tail("[package.metadata.kani.flags]\ndefault-unwind = \"many\"");
    sample.run("check").complains("cannot read `default-unwind`");
}

#[test]
fn a_solver_that_is_not_z3() {
    let sample = Crate::with_source(HOLDS);
    Run::of(sample.command("check").env("REFUTE_Z3", sample.path("missing")))
        .complains("which is not Z3");
}
