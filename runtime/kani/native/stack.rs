//! Logs where a run was when it panicked, died or was interrupted. `witnesses/src/stack.rs` turns
//! the addresses into lines.

use std::ffi::{c_int, c_void};
use std::io::Write;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::{_exit, LOG, harnesses};

const MOST_FRAMES: usize = 128;
/// `ILL`, `TRAP`, `ABRT`, `BUS`, `FPE` and `SEGV`.
const FATAL_SIGNALS: [c_int; 6] = [4, 5, 6, 7, 8, 11];
/// The command sends `QUIT` to a run that is out of time.
const INTERRUPT: c_int = 3;
const SIGNAL_STACK_BYTES: usize = 1 << 17;

static HARNESS_THREAD: AtomicUsize = AtomicUsize::new(0);

#[repr(C)]
struct SignalAction(extern "C" fn(c_int), [u64; 16], c_int, usize);

#[repr(C)]
struct SignalStack(*mut u8, c_int, usize);

type Visitor = extern "C" fn(*mut c_void, &mut Addresses) -> c_int;

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: Visitor, found: &mut Addresses) -> c_int;
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_exact: &mut c_int) -> usize;
    fn sigaction(signal: c_int, new: &SignalAction, old: *mut SignalAction) -> c_int;
    fn sigaltstack(new: &SignalStack, old: *mut SignalStack) -> c_int;
    pub(super) fn pthread_kill(thread: usize, signal: c_int) -> c_int;
    pub(super) safe fn pthread_self() -> usize;
    safe fn raise(signal: c_int) -> c_int;
    pub(super) safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// Text on the stack, since a signal handler must not allocate.
#[repr(C)]
pub(super) struct Addresses {
    text: [u8; MOST_FRAMES * 17],
    frames: usize,
}

impl Addresses {
    /// Innermost first, and counted from the table of harnesses.
    pub(super) fn here() -> Self {
        extern "C" fn visit(frame: *mut c_void, found: &mut Addresses) -> c_int {
            let mut is_exact = 0;
            // SAFETY: the unwinder passes a live frame.
            let address = unsafe { _Unwind_GetIPInfo(frame, &mut is_exact) };
            // A return address is just past its call.
            let base = harnesses().as_ptr().addr() + usize::from(is_exact == 0);
            let _ = write!(
                &mut found.text[found.frames * 17..],
                "{:016x} ",
                address.wrapping_sub(base)
            );
            found.frames += 1;
            c_int::from(found.frames == MOST_FRAMES)
        }
        let mut found = Self { text: [0; _], frames: 0 };
        // SAFETY: `visit` has the signature that the unwinder expects.
        unsafe { _Unwind_Backtrace(visit, &mut found) };
        found
    }

    pub(super) fn as_str(&self) -> &str {
        str::from_utf8(&self.text[..self.frames * 17]).unwrap_or_default()
    }
}

extern "C" fn log_halt() {
    if let Some(mut file) = LOG.get() {
        let state = if std::thread::panicking() { "\tpanicking\n" } else { "\tcalm\n" };
        for part in ["halted\t", Addresses::here().as_str(), state] {
            let _ = file.write_all(part.as_bytes());
        }
    }
}

extern "C" fn on_fatal_signal(signal: c_int) {
    log_halt();
    // The default action is back, and ends the process.
    raise(signal);
}

extern "C" fn on_interrupt(signal: c_int) {
    let thread = HARNESS_THREAD.load(Relaxed);
    if thread == pthread_self() {
        log_halt();
        _exit(0);
    }
    // SAFETY: that thread lasts as long as the process.
    unsafe { pthread_kill(thread, signal) };
}

/// To be called on the harness's thread.
pub(super) fn log_on_halt() {
    const ON_OWN_STACK: c_int = 0x0800_0000;
    const ONCE: c_int = c_int::MIN;
    HARNESS_THREAD.store(pthread_self(), Relaxed);
    let stack = vec![0; SIGNAL_STACK_BYTES].leak();
    let fatal = SignalAction(on_fatal_signal, [0; _], ON_OWN_STACK | ONCE, 0);
    let interrupt = SignalAction(on_interrupt, [0; _], ON_OWN_STACK, 0);
    // SAFETY: the stack is never freed, and the handlers neither lock nor allocate.
    unsafe {
        sigaltstack(&SignalStack(stack.as_mut_ptr(), 0, stack.len()), std::ptr::null_mut());
        sigaction(INTERRUPT, &interrupt, std::ptr::null_mut());
        for signal in FATAL_SIGNALS {
            sigaction(signal, &fatal, std::ptr::null_mut());
        }
    }
    atexit(log_halt);
}
