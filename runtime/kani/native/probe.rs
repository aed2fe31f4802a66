//! Runs a harness on one input after another for the shrinker, each in a forked copy of this
//! process. `witnesses/src/attempt.rs` describes the lines that come and go.

use std::ffi::c_int;
use std::fmt::Write as _;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::panic;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::{_exit, DRAWS, dup2, lock, take_over_stdout};

const MOST_DRAWS: usize = 1 << 16;
/// An attempt that takes longer is cut short.
const SECONDS: u32 = 1;
/// So is one that computes for this many times as long as the first, which is the failing run.
const SLOWDOWN: u32 = 8;
const LEAST_PATIENCE: Duration = Duration::from_millis(4);
/// `ALRM` and `PROF`.
const TIMER_SIGNALS: [c_int; 2] = [14, 27];

/// Shared with the copy, so that it survives a crash.
struct Record {
    has_ended: bool,
    has_panicked: bool,
    is_preparing: bool,
    panic: u64,
    count: usize,
    /// The type, bits and role of each draw.
    taken: [(&'static str, u128, &'static str); MOST_DRAWS],
}

static RECORD: AtomicPtr<Record> = AtomicPtr::new(std::ptr::null_mut());

unsafe extern "C" {
    fn mmap(at: usize, len: usize, access: c_int, flags: c_int, file: c_int, from: i64) -> isize;
    fn fork() -> c_int;
    fn waitpid(process: c_int, status: &mut c_int, options: c_int) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn setitimer(clock: c_int, timer: &[[i64; 2]; 2], old: usize) -> c_int;
    safe fn alarm(seconds: u32) -> u32;
}

/// Does nothing unless this process is a probe.
fn record<T>(change: impl FnOnce(&mut Record) -> T) -> Option<T> {
    // SAFETY: the pointer is null or the mapping, which the parent leaves alone while a copy runs.
    unsafe { RECORD.load(Relaxed).as_mut() }.map(change)
}

/// In a probe, a draw that is missing or of another type is zero.
pub(super) fn next_draw(scalar: &'static str) -> Option<u128> {
    record(|record| {
        let given = lock(&DRAWS).pop_front().filter(|(given, _)| given == scalar);
        let bits = given.map_or(0, |(_, bits)| bits);
        match record.taken.get_mut(record.count) {
            Some(slot) => (*slot, record.count) = ((scalar, bits, ""), record.count + 1),
            None => super::end(&[]),
        }
        bits
    })
}

/// Says what the latest draw was for.
pub(super) fn note_role(role: &'static str) {
    record(|record| record.taken[record.count - 1].2 = role);
}

pub(super) fn note_preparing(is_preparing: bool) {
    record(|record| record.is_preparing = is_preparing);
}

pub(super) fn note_end() {
    record(|record| record.has_ended = true);
}

pub(super) fn serve(entry: fn()) -> io::Result<()> {
    const READ_WRITE: c_int = 3;
    const SHARED_ANONYMOUS: c_int = 0x21;
    // SAFETY: a new mapping changes no existing memory.
    match unsafe { mmap(0, size_of::<Record>(), READ_WRITE, SHARED_ANONYMOUS, -1, 0) } {
        -1 => return Err(io::Error::last_os_error()),
        start => RECORD.store(start as *mut Record, Relaxed),
    }
    panic::set_hook(Box::new(|panic| {
        let mut hasher = DefaultHasher::new();
        (panic.location(), panic.payload().downcast_ref::<&str>()).hash(&mut hasher);
        record(|record| record.panic = hasher.finish());
    }));
    let mut answers = take_over_stdout()?;
    let nothing = File::open("/dev/null")?;
    let draw = |word: &str| {
        let (scalar, bits) = word.split_once(':')?;
        Some((scalar.to_owned(), u128::from_str_radix(bits, 16).ok()?))
    };
    let (mut line, mut patience) = (String::new(), None);
    while io::stdin().read_line(&mut line)? > 0 {
        *lock(&DRAWS) = std::mem::take(&mut line).split_whitespace().filter_map(draw).collect();
        let start = Instant::now();
        let status = attempt(entry, &nothing, patience.unwrap_or(Duration::ZERO))?;
        patience.get_or_insert(LEAST_PATIENCE.max(start.elapsed() * SLOWDOWN));
        answers
            .write_all(record(|record| answer(record, status)).unwrap_or_default().as_bytes())?;
    }
    Ok(())
}

/// Returns the copy's wait status. `patience` is in processor time, which a busy machine does not
/// use up. Zero sets no limit on that.
fn attempt(entry: fn(), nothing: &File, patience: Duration) -> io::Result<c_int> {
    const PROCESSOR_TIME: c_int = 2;
    const DIE_WITH_PARENT: (c_int, usize) = (1, 9);
    let once = [[0, 0], [patience.as_secs() as i64, patience.subsec_micros().into()]];
    let mut status = 0;
    // SAFETY: the only other thread waits for this one and holds no lock. The standard streams stay
    // open, and nothing owns them.
    unsafe {
        match fork() {
            -1 => return Err(io::Error::last_os_error()),
            0 => {
                prctl(DIE_WITH_PARENT.0, DIE_WITH_PARENT.1);
                alarm(SECONDS);
                setitimer(PROCESSOR_TIME, &once, 0);
                dup2(nothing.as_raw_fd(), 0);
                let has_panicked = panic::catch_unwind(entry).map_err(std::mem::forget).is_err();
                record(|record| (record.has_ended, record.has_panicked) = (true, has_panicked));
                _exit(0)
            }
            copy => waitpid(copy, &mut status, 0),
        };
    }
    Ok(status)
}

/// Describes the attempt, and clears the record for the next.
fn answer(record: &mut Record, status: c_int) -> String {
    let signal = status & 0x7f;
    let mut text = match (record.has_ended, record.has_panicked) {
        _ if TIMER_SIGNALS.contains(&signal) => "slow 0".to_owned(),
        _ if record.is_preparing => "harmless 0".to_owned(),
        (true, false) => "harmless 0".to_owned(),
        (true, true) => format!("panic {}", record.panic),
        (false, _) => format!("crash {}", record.panic ^ signal as u64),
    };
    for (scalar, bits, role) in &record.taken[..record.count] {
        let _ = write!(text, " {scalar}:{bits:x}{role}");
    }
    (record.has_ended, record.has_panicked, record.is_preparing) = (false, false, false);
    (record.panic, record.count) = (0, 0);
    text + "\n"
}
