//! Which calls can change the world outside the process.

use std::fmt;

use crate::shims::Shim;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Effect {
    reaches: &'static str,
    through: String,
}

const FILES: &str = "the file system";
const NETWORK: &str = "the network";
const PROCESSES: &str = "other processes";
const ANYTHING: &str = "code outside Rust";

/// Every way from the standard library's public functions to a resource passes one of these.
const GATEWAYS: &[(&str, &str)] = &[
    ("std::fs::", FILES),
    ("std::sys::fs::", FILES),
    ("std::sys::fd::", FILES),
    ("std::os::unix::fs::", FILES),
    ("std::env::set_current_dir", FILES),
    ("::chdir", FILES),
    ("std::net::", NETWORK),
    ("std::sys::net::", NETWORK),
    ("std::os::unix::net::", NETWORK),
    ("std::process::Command", PROCESSES),
    ("std::process::Child", PROCESSES),
    ("std::sys::process::", PROCESSES),
];

/// The methods of `Path` that are not about its text.
const PATH_QUERIES: &[&str] = &[
    "metadata",
    "symlink_metadata",
    "canonicalize",
    "read_link",
    "read_dir",
    "exists",
    "try_exists",
    "is_file",
    "is_dir",
    "is_symlink",
];

/// C functions that std's generic code or common crates call, and that touch only the process.
const HARMLESS: &[&str] = &[
    "__errno_location",
    "clock_gettime",
    // Dropping a file, which only something on the list above can have opened.
    "close",
    "fcntl",
    "getauxval",
    "getpid",
    "getrandom",
    "gettimeofday",
    "rust_eh_personality",
    "sched_yield",
    "sysconf",
    "time",
];

pub(super) fn is_unrepeatable(name: &str) -> bool {
    let is_c = ["clock_gettime", "getpid", "getrandom", "gettimeofday", "time"].contains(&name);
    is_c || ["<std::time::SystemTime>::now", "<std::time::Instant>::now", "std::process::id"]
        .contains(&name)
}

impl Effect {
    /// For a function whose body is not among the crates.
    pub(super) fn of_call(name: &str, is_rust: bool) -> Option<Self> {
        let reaches = if is_rust {
            // Naming, printing or freeing a handle does nothing with the resource.
            let is_passive =
                [" as core::fmt::", " as core::ops::drop::Drop>", "core::ptr::drop_in_place"];
            let is_query = name
                .strip_prefix("<std::path::Path>::")
                .is_some_and(|method| PATH_QUERIES.contains(&method));
            let gateway = GATEWAYS.iter().find(|(path, _)| name.contains(path));
            let gateway = gateway.filter(|_| !is_passive.iter().any(|mark| name.contains(mark)));
            gateway.map(|(_, reaches)| *reaches).or(is_query.then_some(FILES))?
        } else {
            let is_modelled =
                Shim::external(name).is_some() && !["write", "syscall"].contains(&name);
            let is_harmless = is_modelled || name.starts_with("llvm.") || HARMLESS.contains(&name);
            (!is_harmless).then_some(ANYTHING)?
        };
        Some(Self { reaches, through: format!("`{name}`") })
    }

    pub(super) fn of_assembly(text: &str) -> Option<Self> {
        let mut words = text.split(|c: char| !c.is_ascii_alphanumeric());
        let leaves = words.any(|word| {
            ["syscall", "sysenter", "int", "svc", "ecall", "call", "bl"].contains(&word)
        });
        leaves.then(|| Self { reaches: ANYTHING, through: "inline assembly".to_owned() })
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "it can reach {} through {}", self.reaches, self.through)
    }
}
