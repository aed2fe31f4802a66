//! A run under a debugger. It leaves signals alone, and calls a function at each moment at which
//! the debugger may want to stop. `witnesses/src/debugger/plan.rs` names them.

use std::ffi::c_int;
use std::fs::File;
use std::os::fd::AsRawFd;
use std::panic;
use std::path::Path;
use std::time::Duration;

use super::stack::{atexit, pthread_kill, pthread_self};
use super::{_exit, load, message, on_own_thread, place};

/// Debuggers stop on `INT`, and do not pass it on.
const INTERRUPT: c_int = 2;
/// The status with which any Rust program ends after a panic.
const PANICKED: c_int = 101;

unsafe extern "C" {
    fn dup2(from: c_int, to: c_int) -> c_int;
}

#[unsafe(no_mangle)]
extern "C" fn __refute_debug_start() {}

#[unsafe(no_mangle)]
extern "C" fn __refute_debug_panic() {}

#[unsafe(no_mangle)]
extern "C" fn __refute_debug_exit() {}

pub(super) fn run(script: &Path) -> ! {
    let entry = match std::fs::read_to_string(script) {
        Ok(script) => load(&script),
        Err(error) => {
            eprintln!("cannot read {script:?}: {error}");
            _exit(2)
        }
    };
    // As in any replay there is no input, though here the debugger has a terminal.
    if let Ok(nothing) = File::open("/dev/null") {
        // SAFETY: standard input stays open, and nothing has read from it.
        unsafe { dup2(nothing.as_raw_fd(), 0) };
    }
    // A debugger would have to be given this in its own language, with its own rules for quoting.
    if let Some(folder) = std::env::var_os("REFUTE_DEBUG_FOLDER") {
        let _ = std::env::set_current_dir(folder);
    }
    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(place).unwrap_or_default();
        eprintln!("panicked at {}: {:?}", place.escape_debug(), message(panic.payload()));
        __refute_debug_panic();
    }));
    atexit(__refute_debug_exit);
    on_own_thread(move || {
        let seconds = std::env::var("REFUTE_DEBUG_INTERRUPT").ok();
        if let Some(seconds) = seconds.and_then(|seconds| seconds.parse().ok()) {
            interrupt_after(Duration::from_secs(seconds));
        }
        __refute_debug_start();
        _exit(if panic::catch_unwind(entry).is_ok() { 0 } else { PANICKED })
    })
}

/// To be called on the harness's thread.
fn interrupt_after(time: Duration) {
    let thread = pthread_self();
    std::thread::spawn(move || {
        std::thread::sleep(time);
        // SAFETY: that thread lasts as long as the process.
        unsafe { pthread_kill(thread, INTERRUPT) }
    });
}
