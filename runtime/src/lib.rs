//! The source of the crates that a harness links.
//!
//! They must be compiled by the user's own rustc, so they travel as text and depend on nothing.

// Never compiled from here. Declaring them lets `cargo fmt` find them; `tests/lints.rs` runs clippy.
#[cfg(false)]
#[path = "../fuzzer/lib.rs"]
mod fuzzer;
#[cfg(false)]
#[path = "../idle/lib.rs"]
mod idle;
#[cfg(false)]
#[path = "../kani/lib.rs"]
mod kani;
#[cfg(false)]
#[path = "../macros/lib.rs"]
mod macros;

pub struct SourceFile {
    pub path: &'static str,
    pub text: &'static str,
}

impl SourceFile {
    pub fn is_fuzzers(&self) -> bool {
        self.path.starts_with("fuzzer/")
    }
}

/// The root of the proc-macro crate `kani_macros`.
pub const MACROS_ROOT: &str = "macros/lib.rs";
/// The root of the crate `kani`.
pub const FACADE_ROOT: &str = "kani/lib.rs";
/// The root of the crate `refute_fuzzer`, which only an instrumented build links.
pub const FUZZER_ROOT: &str = "fuzzer/lib.rs";
/// The root of the crate `refute_idle`, which only a build without LLVM links.
pub const IDLE_ROOT: &str = "idle/lib.rs";

macro_rules! embed {
    ($($path:literal,)*) => {
        &[$(SourceFile { path: $path, text: include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $path)) }),*]
    };
}

pub const SOURCES: &[SourceFile] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
