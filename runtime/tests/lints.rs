//! Cargo cannot lint the embedded crates, because they use unstable features.

use std::path::Path;
use std::process::Command;

fn clippy(name: &str, root: &str, flags: &[&str], out: &Path) {
    let output = Command::new("clippy-driver")
        .env("RUSTC_BOOTSTRAP", "1")
        .args([root, "--edition=2024", "--crate-name", name, "-Dwarnings"])
        .arg("-Dclippy::undocumented_unsafe_blocks")
        .args(flags)
        .arg("-L")
        .arg(out)
        .arg("--out-dir")
        .arg(out)
        .output()
        .expect("clippy is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn embedded_crates_pass_clippy() {
    let out = tempfile::tempdir().unwrap();
    let macros = ["--crate-type=proc-macro", "--extern=proc_macro"];
    clippy("kani_macros", refute_runtime::MACROS_ROOT, &macros, out.path());
    let facade = ["--crate-type=rlib", "--extern=kani_macros", "--emit=metadata"];
    clippy("kani", refute_runtime::FACADE_ROOT, &facade, out.path());
    let fuzzer = ["--crate-type=rlib", "--emit=metadata"];
    clippy("refute_fuzzer", refute_runtime::FUZZER_ROOT, &fuzzer, out.path());
    clippy("refute_idle", refute_runtime::IDLE_ROOT, &fuzzer, out.path());
}
