//! One run of the harness, which may end in any way without harm to this process.

use std::cell::Cell;
use std::ffi::c_int;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::{panic, ptr};

use crate::coverage::TRACE;
use crate::cycle;
use crate::heap::ARENA;
use crate::hooks::{Filler, TAPE};
use crate::kept::kept;
use crate::snapshot::Snapshot;
use crate::system::{self, Registers, SignalAction, SignalStack};

/// `ILL`, `TRAP`, `ABRT`, `BUS`, `FPE` and `SEGV`.
const FATAL_SIGNALS: [c_int; 6] = [4, 5, 6, 7, 8, 11];
/// `ALRM`
const WAKE_UP: c_int = 14;
const SIGNAL_STACK_BYTES: usize = 1 << 18;
const TICK_MICROSECONDS: u32 = 100_000;
/// A run that takes no step for this long is waiting for something.
const BLOCKED_TICKS: u32 = 10;
/// The status of this process when it cannot go on.
const BROKEN: c_int = 70;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ending {
    Passed,
    Rejected,
    Unsupported,
    /// With a hash of the place.
    Panicked(u64),
    /// With the signal, or zero for a call of `exit`.
    Crashed(u64),
    /// It came back to a state that it had been in, or it is blocked.
    Stuck,
    /// It used up its steps.
    Slow,
}

struct Current {
    way_out: Registers,
    ending: Ending,
    panic: u64,
}

kept! {
    static CURRENT: Current = Current { way_out: [0; _], ending: Ending::Passed, panic: 0 };
}

/// What the thread that runs the harness shares with the one that watches it.
struct Pulse {
    thread: AtomicUsize,
    /// Odd during a run.
    count: AtomicU64,
    has_ticked: AtomicBool,
}

#[unsafe(link_section = "refute_kept")]
static PULSE: Pulse = Pulse {
    thread: AtomicUsize::new(0),
    count: AtomicU64::new(0),
    has_ticked: AtomicBool::new(false),
};

#[thread_local]
static IS_INSIDE: Cell<bool> = Cell::new(false);

/// Whether this is the harness's own thread, during a run.
#[inline(always)]
pub fn is_inside() -> bool {
    IS_INSIDE.get()
}

/// Ends the run at once. Nothing is dropped, since all that the run has changed is put back.
pub fn leave(ending: Ending) -> ! {
    if !IS_INSIDE.replace(false) {
        system::_exit(BROKEN);
    }
    let current = CURRENT.get();
    current.ending = ending;
    // SAFETY: `enter` is still on the stack.
    unsafe { system::_longjmp(&current.way_out, 1) }
}

/// Rust cannot say that a function returns twice, so this one keeps nothing across that call.
#[inline(never)]
fn enter(body: &dyn Fn()) {
    // SAFETY: after a second return, nothing of this frame is read.
    if unsafe { system::_setjmp(&mut CURRENT.get().way_out) } == 0 {
        black_box(body)();
    }
    // A tail call would give up the frame.
    black_box(());
}

extern "C" fn on_signal(signal: c_int) {
    match signal {
        WAKE_UP if !is_inside() => {}
        WAKE_UP => leave(Ending::Stuck),
        _ => leave(Ending::Crashed(signal as u64)),
    }
}

fn on_panic(panic: &panic::PanicHookInfo) {
    if is_inside() && TAPE.get().is_preparing {
        leave(Ending::Rejected);
    }
    let mut hasher = DefaultHasher::new();
    (panic.location(), panic.payload().downcast_ref::<&str>()).hash(&mut hasher);
    CURRENT.get().panic = hasher.finish();
}

pub struct Runner {
    entry: unsafe fn(),
    statics: Snapshot,
}

impl Runner {
    pub fn new(entry: unsafe fn()) -> Self {
        const ON_OWN_STACK_UNMASKED_RESTARTING: c_int = 0x5800_0000;
        let start = system::reserve(SIGNAL_STACK_BYTES) as *mut u8;
        let stack = SignalStack { start, flags: 0, size: SIGNAL_STACK_BYTES };
        let flags = ON_OWN_STACK_UNMASKED_RESTARTING;
        let action = SignalAction { handler: on_signal, mask: [0; _], flags, restorer: 0 };
        // SAFETY: the stack is never freed, and the handler only jumps or exits.
        unsafe {
            system::sigaltstack(&stack, ptr::null_mut());
            for signal in FATAL_SIGNALS.into_iter().chain([WAKE_UP]) {
                system::sigaction(signal, &action, ptr::null_mut());
            }
        }
        panic::set_hook(Box::new(on_panic));
        cycle::prepare();
        PULSE.thread.store(system::pthread_self(), Relaxed);
        Self { entry, statics: Snapshot::of_statics() }
    }

    /// Runs the harness on the tape's input, for about `steps` edges at most.
    pub fn run(&self, filler: Filler, steps: u64) -> Ending {
        let beat = || PULSE.count.store(PULSE.count.load(Relaxed) + 1, Relaxed);
        TAPE.get().rewind(filler);
        TRACE.get().begin(steps);
        beat();
        enter(&|| {
            let base = 0_u8;
            cycle::begin(ptr::from_ref(black_box(&base)).addr(), steps);
            IS_INSIDE.set(true);
            // SAFETY: an entry takes no arguments and asks nothing of its caller.
            let result = panic::catch_unwind(|| unsafe { (self.entry)() });
            let has_passed = result.map_err(std::mem::forget).is_ok();
            IS_INSIDE.set(false);
            let current = CURRENT.get();
            current.ending =
                if has_passed { Ending::Passed } else { Ending::Panicked(current.panic) };
        });
        beat();
        self.statics.restore();
        ARENA.get().clear();
        match CURRENT.get().ending {
            Ending::Panicked(_) | Ending::Crashed(_) | Ending::Stuck if TAPE.get().is_preparing => {
                Ending::Rejected
            }
            ending => ending,
        }
    }
}

/// True about ten times a second.
pub fn has_ticked() -> bool {
    PULSE.has_ticked.load(Relaxed) && PULSE.has_ticked.swap(false, Relaxed)
}

/// Keeps time, and interrupts a run that is blocked. It uses no static that a run puts back.
pub fn watch() -> ! {
    let (mut last, mut still) = ((0, 0), 0);
    loop {
        system::usleep(TICK_MICROSECONDS);
        PULSE.has_ticked.store(true, Relaxed);
        let now = (PULSE.count.load(Relaxed), TRACE.get().heartbeat());
        still = if std::mem::replace(&mut last, now) == now { still + 1 } else { 0 };
        if still >= BLOCKED_TICKS && now.0 % 2 == 1 {
            // SAFETY: that thread lasts as long as the process.
            unsafe { system::pthread_kill(PULSE.thread.load(Relaxed), WAKE_UP) };
            still = 0;
        }
    }
}
