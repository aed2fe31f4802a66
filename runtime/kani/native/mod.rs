//! A native run: one harness, on draws that are given. The engine enters none of this.
//!
//! Standard input holds the harness's symbol, then one `scalar bits` line for each draw, or one
//! `kani bytes` line for each value of a playback test. What happens is written at once to standard
//! output, so that it survives a crash, and `witnesses/src/log.rs` reads it. A run under a debugger
//! gets its draws as the same text, from a file.

mod debugged;
mod frame;
pub(crate) mod hooks;
mod patch;
pub(crate) mod playback;
mod probe;
mod stack;
pub(crate) mod switches;

use std::any::Any;
use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
use std::os::fd::{AsFd, AsRawFd};
use std::panic::{self, Location};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

/// Unoptimised code needs far more stack than the user's own builds do.
const STACK_BYTES: usize = 256 << 20;

static LOG: OnceLock<File> = OnceLock::new();
static DRAWS: Mutex<VecDeque<(String, u128)>> = Mutex::new(VecDeque::new());

/// One entry in the table that the linker gathers from every crate.
#[repr(C)]
pub struct Harness {
    pub symbol: &'static str,
    pub entry: fn(),
}

/// Makes the table exist even when no crate adds to it.
#[used]
#[unsafe(link_section = "refute_harnesses")]
static NO_HARNESS: Harness = Harness { symbol: "", entry: || {} };

/// Runs before `main`, which may be the user's own or the test runner's.
#[used]
#[unsafe(link_section = ".init_array")]
static START: extern "C" fn() = start;

unsafe extern "C" {
    static __start_refute_harnesses: u8;
    static __stop_refute_harnesses: u8;
    safe fn _exit(status: i32) -> !;
    fn dup2(from: i32, to: i32) -> i32;
}

fn harnesses() -> &'static [Harness] {
    let (start, stop) = (&raw const __start_refute_harnesses, &raw const __stop_refute_harnesses);
    let count = (stop.addr() - start.addr()) / size_of::<Harness>();
    // SAFETY: the linker puts these symbols around the section, which holds only `Harness` values.
    unsafe { std::slice::from_raw_parts(start.cast(), count) }
}

fn entry(symbol: &str) -> fn() {
    match harnesses().iter().find(|harness| harness.symbol == symbol && !symbol.is_empty()) {
        Some(harness) => harness.entry,
        None => end(&["unsupported", "the harness is not in this binary"]),
    }
}

extern "C" fn start() {
    if let Ok(symbol) = std::env::var("REFUTE_PROBE") {
        on_own_thread(move || _exit(probe::serve(entry(&symbol)).is_err().into()));
    }
    let Some(Ok(file)) = std::env::var_os("REFUTE_REPLAY").map(|_| take_over_stdout()) else {
        if let Some(script) = std::env::var_os("REFUTE_DEBUG_SCRIPT") {
            debugged::run(script.as_ref());
        }
        return;
    };
    LOG.get_or_init(|| file);
    // Another constructor may have printed part of a line.
    log(&[]);
    let entry = load(&std::io::read_to_string(std::io::stdin()).unwrap_or_default());

    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(place).unwrap_or_default();
        log(&["panic", &place, message(panic.payload()), stack::Addresses::here().as_str()]);
    }));
    on_own_thread(move || {
        stack::log_on_halt();
        log(&["start"]);
        match panic::catch_unwind(entry) {
            Ok(()) => end(&["passed"]),
            Err(payload) => end(&["panicked", message(&*payload)]),
        }
    })
}

/// Leaves the harness nowhere to print.
fn take_over_stdout() -> std::io::Result<File> {
    let own = std::io::stdout().as_fd().try_clone_to_owned()?;
    let nothing = File::options().write(true).open("/dev/null")?;
    // SAFETY: standard output stays open, and nothing owns it.
    unsafe { dup2(nothing.as_raw_fd(), 1) };
    Ok(own.into())
}

/// Takes the draws from a script, and gives the harness that it names.
fn load(script: &str) -> fn() {
    let mut lines = script.lines();
    let entry = entry(lines.next().unwrap_or_default());
    for line in lines.filter_map(|line| line.split_once(' ')) {
        match line {
            ("kani", bytes) => playback::add_value(bytes),
            (scalar, bits) => lock(&DRAWS).extend(bits.parse().map(|bits| (scalar.into(), bits))),
        }
    }
    entry
}

fn message(payload: &(dyn Any + Send)) -> &str {
    let text = payload.downcast_ref().copied().or(payload.downcast_ref().map(String::as_str));
    text.unwrap_or("a panic without a message")
}

/// `body` ends the process.
fn on_own_thread(body: impl FnOnce() + Send + 'static) -> ! {
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(body);
    let _ = thread.map(|thread| thread.join());
    end(&["unsupported", "the harness's thread did not run"]);
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn next_draw(scalar: &'static str) -> u128 {
    if let Some(bits) = probe::next_draw(scalar).or_else(|| playback::next_draw(scalar)) {
        return bits;
    }
    match lock(&DRAWS).pop_front() {
        Some((given, bits)) if given == scalar => bits,
        Some((given, _)) => end(&["mismatch", scalar, &given]),
        None => end(&["exhausted"]),
    }
}

fn place(location: &Location) -> String {
    format!("{}:{}:{}", location.file(), location.line(), location.column())
}

fn is_logging() -> bool {
    LOG.get().is_some() && !playback::is_rehearsing()
}

fn log(fields: &[&str]) {
    let Some(mut file) = LOG.get() else { return };
    let escape = |text: &&str| text.replace('\\', "\\b").replace('\t', "\\t").replace('\n', "\\n");
    let line = fields.iter().map(escape).collect::<Vec<_>>().join("\t") + "\n";
    let _ = file.write_all(line.as_bytes());
}

/// Stops without unwinding, which the harness could catch.
fn end(fields: &[&str]) -> ! {
    log(fields);
    probe::note_end();
    _exit(0)
}
