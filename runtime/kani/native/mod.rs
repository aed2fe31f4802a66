//! A native run: one harness, on draws that are given. The engine enters none of this.
//!
//! Standard input holds the harness's symbol, then one `scalar bits` line for each draw. What
//! happens is written at once to the file that `REFUTE_REPLAY_LOG` names, so that it survives a
//! crash. `witnesses/src/log.rs` reads it.

mod frame;
pub(crate) mod hooks;
mod patch;
mod probe;
mod stack;
pub(crate) mod switches;

use std::collections::VecDeque;
use std::fs::File;
use std::io::Write;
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
    let Some(Ok(file)) = std::env::var_os("REFUTE_REPLAY_LOG").map(File::create) else { return };
    LOG.get_or_init(|| file);
    let script = std::io::read_to_string(std::io::stdin()).unwrap_or_default();
    let mut lines = script.lines();
    let entry = entry(lines.next().unwrap_or_default());
    let draw = |line: &str| {
        let (scalar, bits) = line.split_once(' ')?;
        Some((scalar.to_owned(), bits.parse().ok()?))
    };
    *lock(&DRAWS) = lines.filter_map(draw).collect();

    panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(place).unwrap_or_default();
        let message = panic.payload_as_str().unwrap_or("a panic without a message");
        log(&["panic", &place, message, stack::Addresses::here().as_str()]);
    }));
    on_own_thread(move || {
        stack::log_on_halt();
        log(&["start"]);
        end(&[if panic::catch_unwind(entry).is_ok() { "passed" } else { "panicked" }])
    })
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
    if let Some(bits) = probe::next_draw(scalar) {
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
    LOG.get().is_some()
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
