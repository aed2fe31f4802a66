//! Other toolchains, editions and folders than the usual ones, and machines that lack something.

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;

use crate::support::{Crate, Run, assert_contains, is_installed, text};

/// One obligation of each source, in code that every edition takes.
const LIBRARY: &str = "pub struct Even(u8);
impl Even {
    pub fn new(half: u8) -> Even { Even((half & 127) * 2) }
    pub fn refuted_method(&self) -> u8 { self.0 + 2 }
}
pub fn proved_function(pair: (u8, bool)) -> u8 { pair.0 / 2 + pair.1 as u8 }

#[cfg_attr(refute, refute::requires(count > 0))]
#[cfg_attr(refute, refute::ensures(|share| *share > 0))]
pub fn refuted_contract(count: u8) -> u8 { 100 / count }

fn next(count: u8) -> u8 { count + 1 }

#[cfg(kani)]
#[kani::proof]
fn refuted_harness() { next(kani::any()); }
";
const OBLIGATIONS: &str = "#[refute::obligation]
fn proved_obligation(count: u8) {
    refute::assume!(count < 255, \"there is room\");
    assert!(next(count) > count);
}
#[refute::obligation]
fn refuted_obligation(count: u8) { assert!(next(count / 2) != 100); }
";
/// All but `Even::new`.
const NAMED: &str = "--auto proved_ refuted_";

fn add_library(sample: &Crate, folder: &str) {
    sample.write(&format!("{folder}/src/lib.rs"), LIBRARY);
    sample.write(&format!("{folder}/refute/claims.rs"), OBLIGATIONS);
}

fn library() -> Crate {
    let sample = Crate::with_source("");
    add_library(&sample, ".");
    sample
}

fn write_script(folder: &Crate, name: &str, body: &str) -> PathBuf {
    folder.write(name, &format!("#!/bin/sh\n{body}\n"));
    std::fs::set_permissions(folder.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    folder.path(name)
}

/// The usual toolchain, seen through a sysroot that holds only its libraries of Rust.
struct Bare {
    folder: Crate,
    real: PathBuf,
}

impl Bare {
    fn new() -> Self {
        let printed = Run::of(Command::new("rustc").arg("--print=sysroot")).exits(0).stdout;
        let (folder, real) = (Crate::empty(), PathBuf::from(printed.trim()));
        let (rustc, sysroot) = (real.join("bin/rustc"), folder.path(""));
        let script = format!("exec '{}' --sysroot '{}' \"$@\"", rustc.display(), sysroot.display());
        write_script(&folder, "rustc", &script);
        std::fs::create_dir(folder.path("lib")).unwrap();
        symlink(real.join("lib/rustlib"), folder.path("lib/rustlib")).unwrap();
        Self { folder, real }
    }

    fn run(&self, sample: &Crate, arguments: &str) -> Run {
        Run::of(sample.command(arguments).env("RUSTC", self.folder.path("rustc")))
    }

    #[track_caller]
    fn run_and_warn(&self, sample: &Crate, arguments: &str) -> Run {
        let run = self.run(sample, arguments);
        let warnings = run.stderr.matches("no shared LLVM library; nothing can be proved");
        assert_eq!(warnings.count(), 1, "{}", run.stderr);
        run
    }
}

#[test]
fn without_llvm_failures_are_still_found_replayed_and_kept() {
    let (bare, sample) = (Bare::new(), library());
    let run = |arguments: &str| bare.run_and_warn(&sample, arguments);
    assert_contains(&run("list").exits(0).stdout, "refuted_harness");
    let checked = run(&format!("{NAMED} --timeout 120 --format json")).exits(1);
    assert_eq!(checked.results().len(), 6);
    for result in checked.results() {
        if text(&result["name"]).contains("refuted_") {
            assert_eq!(
                (&result["verdict"], &result["engine"]),
                (&"refuted".into(), &"fuzz".into())
            );
        } else {
            assert_eq!(result["verdict"], "unknown");
            assert_contains(text(&result["reason"]), "fuzzing found no failure");
        }
    }
    assert_eq!(checked.inputs("refuted_obligation"), ["count: u8 = 198"]);
    assert_eq!(run("replay --format json").exits(1).column("status"), ["fails"; 4]);
    if is_installed("gdb") {
        let debugged = run("debug refuted_contract --debugger gdb -- -batch").exits(0);
        assert_contains(&debugged.stdout, "count = 101");
    }
    run("regress").exits(0);
    assert_contains(&sample.read("tests/refute_regressions.rs"), "refuted_contract(");
}

#[test]
fn without_llvm_the_fuzzer_is_guided_and_kept_from_effects() {
    let (bare, sample) = (Bare::new(), Crate::with_source(""));
    sample.set_manifest_tail("[dependencies]\ndisk.path = \"disk\"\n");
    sample.write("disk/Cargo.toml", "[package]\nname = \"disk\"\nedition = \"2021\"\n");
    sample.write(
        "disk/src/lib.rs",
        "pub static WRITE: fn() = || std::fs::write(\"written\", \"\").unwrap();
        pub fn reading() -> u32 { 0 }",
    );
    sample.write(
        "src/main.rs",
        "#[global_allocator] static HEAP: std::alloc::System = std::alloc::System;
        fn main() {}
        #[kani::proof] fn refuted_magic_numbers() {
            let keys: Vec<u64> = vec![kani::any(), kani::any()];
            kani::assume(keys[0] == 0x1bad_c0de_feed_f00d);
            kani::assume(keys[1] == 987_654_321);
            panic!(\"reached\");
        }
        fn any_reading() -> u32 { kani::any() }
        #[kani::proof] #[kani::stub(disk::reading, any_reading)] fn refuted_with_a_stub() {
            assert!(disk::reading() != 0xabcd_1234);
        }
        #[kani::proof] fn unknown_writes() { (disk::WRITE)(); assert!(kani::any::<u8>() != 1) }",
    );
    let run = bare.run_and_warn(&sample, "--timeout 120 --format json").exits(1);
    run.assert_named_verdicts(3);
    run.assert_reason("writes", "not fuzzed: it can reach the file system");
    assert!(!sample.path("written").exists());
    bare.run(&sample, "writes --allow-effects --timeout 120").exits(1);
    assert!(sample.path("written").exists());
}

#[test]
fn a_broken_llvm_is_named_and_one_outside_the_sysroot_is_found() {
    let (bare, sample) = (Bare::new(), Crate::with_source("#[kani::proof] fn holds() {}"));
    bare.folder.write("lib/libLLVM-22-rust-broken.so", "");
    let run = bare.run(&sample, "--format json").exits(3);
    assert_contains(&run.stderr, "warning: cannot load ");
    run.assert_reason("holds", "libLLVM-22-rust-broken.so");

    // As in a distribution, the sysroot holds an LLVM that rustc does not use.
    let lib = bare.folder.path("lib");
    std::fs::rename(lib.join("libLLVM-22-rust-broken.so"), lib.join("libLLVM-14.so")).unwrap();
    symlink(bare.real.join("bin"), bare.folder.path("bin")).unwrap();
    assert_contains(&bare.run(&sample, "check").exits(0).stdout, "1 proved");
}

#[test]
fn without_z3_failures_are_still_found_and_replayed() {
    let (machine, sample) = (Crate::empty(), library());
    write_script(&machine, "bin/z3", "exit 1");
    write_script(&machine, "bin/python3", "echo 'No module named pip' >&2; exit 1");
    let path = format!("{}:{}", machine.path("bin").display(), std::env::var("PATH").unwrap());
    // The binary and its cache are in a folder with an odd name, as the crate is.
    let tool = machine.path("cargo-refute");
    Run::of(Command::new("cp").arg(env!("CARGO_BIN_EXE_cargo-refute")).arg(&tool)).exits(0);
    let run = |arguments: &str| {
        let mut command = Command::new(&tool);
        command.arg("refute").args(arguments.split(' '));
        command.current_dir(sample.path("")).env("REFUTE_CACHE", machine.path("cache"));
        Run::of(command.env("PATH", &path).env_remove("REFUTE_Z3").env_remove("CARGO_TARGET_DIR"))
    };
    let fuzzed = run("refuted_ --engine fuzz --timeout 120 --format json").exits(1);
    fuzzed.assert_named_verdicts(3);
    assert_eq!(fuzzed.stderr.matches("warning: no Z3 4.13 or later").count(), 1);
    assert_contains(&fuzzed.stderr, "No module named pip");
    assert_eq!(run("replay --format json").exits(1).column("status"), ["fails"; 3]);
}

#[test]
fn every_edition_is_checked_and_gets_its_tests() {
    let workspace = Crate::empty();
    workspace.write("Cargo.toml", "[workspace]\nresolver = \"2\"\nmembers = [\"of-*\"]\n");
    for edition in [2015, 2018, 2021, 2024] {
        let manifest = format!("[package]\nname = \"of-{edition}\"\nedition = \"{edition}\"\n");
        workspace.write(&format!("of-{edition}/Cargo.toml"), &manifest);
        add_library(&workspace, &format!("of-{edition}"));
    }
    workspace.json(&format!("{NAMED} --engine symbolic")).exits(1).assert_named_verdicts(24);
    workspace.run("regress").exits(0);
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--tests", "--no-fail-fast"]).env_remove("CARGO_TARGET_DIR");
    let Run { stdout, stderr, .. } = Run::of(cargo.current_dir(workspace.path("")));
    assert_eq!(stdout.matches("... FAILED").count(), 16, "{stdout}{stderr}");
}

#[test]
fn cargos_settings_move_the_target_folder() {
    let sample = Crate::with_source("#[kani::proof] fn fails() { assert!(kani::any::<bool>()) }");
    let check = |command: &mut Command, folder: &str| {
        assert_contains(&Run::of(command).exits(1).stdout, "1 refuted");
        assert!(sample.path(folder).join("refute").is_dir(), "nothing is in {folder}");
    };
    // Harnesses are run, so they are built for the host whatever the crate's own target is.
    sample.write(
        ".cargo/config.toml",
        "[build]\ntarget-dir = \"é config\"\nbuild-dir = \"é build\"\ntarget = \"thumbv7m-none-eabi\"\n",
    );
    check(&mut sample.command("check"), "é config");
    check(sample.command("check").env("CARGO_TARGET_DIR", "é variable"), "é variable");
    check(sample.command("check --target-dir").arg("é flag"), "é flag");
    assert!(!sample.path("target").exists());
}

/// Says so if there is none. Cargo captures what `eprintln!` prints, but not this.
fn has_nightly() -> bool {
    let listed = Command::new("rustup").args(["toolchain", "list"]).output().map(Run::from);
    let is_found = listed.is_ok_and(|run| run.stdout.contains("nightly-"));
    if !is_found {
        let notice = b"SKIPPED: a test needs rustup's nightly toolchain\n";
        let _ = std::io::Write::write_all(&mut std::io::stderr(), notice);
    }
    is_found
}

fn on_nightly(command: &mut Command) -> Run {
    Run::of(command.env("RUSTUP_TOOLCHAIN", "nightly").env_remove("CARGO"))
}

#[test]
fn a_toolchain_file_chooses_nightly_as_it_does_for_cargo() {
    if !has_nightly() {
        return;
    }
    let (sample, elsewhere) = (library(), Crate::empty());
    sample.write("rust-toolchain.toml", "[toolchain]\nchannel = \"nightly\"\n");
    let run = |command: &mut Command| {
        // The cargo that runs this test has made its own choice.
        let command = command.env_remove("RUSTUP_TOOLCHAIN").env_remove("CARGO");
        Run::of(command.env_remove("LD_LIBRARY_PATH")).exits(1).assert_named_verdicts(6);
        sample.read("rustc")
    };
    sample.write(
        "build.rs",
        "fn main() { std::fs::write(\"rustc\", std::env::var(\"RUSTC\").unwrap()).unwrap() }",
    );
    let check = format!("{NAMED} --format json");
    assert_contains(&run(&mut sample.command(&check)), "nightly");

    // The working folder decides, not the manifest's.
    let mut own = Command::new("rustup");
    own.args(["which", "rustc"]).current_dir(elsewhere.path("")).env_remove("RUSTUP_TOOLCHAIN");
    let mut command = elsewhere.command(&format!("{check} --manifest-path"));
    assert_eq!(run(command.arg(sample.path("Cargo.toml"))), Run::of(&mut own).stdout.trim());
}

#[test]
fn nightly_lays_out_an_optional_char_in_its_own_way() {
    if !has_nightly() {
        return;
    }
    let sample = Crate::with_source(
        "fn optional(code: u32) -> Option<char> { unsafe { std::mem::transmute(code) } }
        #[kani::proof] fn proved_before_the_surrogates() { optional(0xd7ff); }
        #[kani::proof] fn ub_last_surrogate() { optional(0xdfff); }",
    );
    on_nightly(&mut sample.command("--format json")).exits(1).assert_named_verdicts(2);
}

#[test]
fn cargo_may_give_each_crate_a_folder_of_its_own() {
    if !has_nightly() {
        return;
    }
    let workspace = Crate::fixture("workspace");
    let mut command = workspace.command("--auto ::proved_ refuted_ --format json");
    command.env("CARGO_UNSTABLE_BUILD_DIR_NEW_LAYOUT", "true");
    on_nightly(&mut command).exits(1).assert_named_verdicts(3);
}
