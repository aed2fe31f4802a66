//! Counts the steps of the harness's thread, and writes down those that the command asks for.
//! `src/trace/run.rs` is the other end.
//!
//! `REFUTE_TRACE` names a folder. Its file `plan` holds numbers: the patience in milliseconds, the
//! steps to keep once that has run out, the step to stop at, and then the ends of each range of
//! steps to keep. These go to `steps`, with their values. `tally` is a [`Tally`].

use std::ffi::c_int;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::aside::{self, Aside, Side};
use super::show::Show;

const OPEN_CALLS: usize = 16;
const LATEST_STEPS: usize = 32;
const STEPS_BETWEEN_CLOCKS: u64 = 1024;

/// It is mapped from its file, so it costs little and survives any end of the process.
#[repr(C)]
struct Tally {
    steps: u64,
    depth: u64,
    was_stopped: u64,
    /// The first step of each of the outermost open calls.
    calls: [u64; OPEN_CALLS],
    /// Sites and depths, in a ring.
    latest: [[u64; 2]; LATEST_STEPS],
}

struct Recorder {
    tally: &'static mut Tally,
    log: File,
    /// The earliest comes last.
    wanted: Vec<Range<u64>>,
    /// No step before this one needs more than counting.
    next_of_note: u64,
    stop: u64,
    deadline: Option<Instant>,
    last_steps: u64,
    aside: Aside,
}

#[repr(u8)]
pub(super) enum Answer {
    /// What the engine takes the answer to be.
    #[expect(dead_code)]
    Skipped = 0,
    Counted,
    Kept,
}

unsafe extern "C" {
    safe fn pthread_self() -> usize;
    safe fn gettid() -> c_int;
    safe fn getpid() -> c_int;
    safe fn _exit(status: c_int) -> !;
}

/// Set by the first step off the main thread, which is before the harness can start another.
static mut OWNER: usize = 0;
static mut RECORDER: Option<Recorder> = None;
/// The recorder allocates and shows values, and either may run traced code.
static mut IS_BUSY: bool = false;

/// A macro, since this is on the path of every step and nothing is inlined.
macro_rules! with_recorder {
    (|$recorder:ident| $work:expr, $otherwise:expr) => {{
        // SAFETY: other threads only read `OWNER`, after its one write. The owner never holds two
        // references to the recorder, because of `IS_BUSY`.
        let recorder = unsafe {
            if OWNER == 0 && gettid() != getpid() {
                (OWNER, IS_BUSY) = (pthread_self(), true);
                (RECORDER, IS_BUSY) = (Recorder::start(), false);
            }
            let all = &raw mut RECORDER;
            if OWNER == pthread_self()
                && !IS_BUSY
                && let Some(recorder) = &mut *all
            {
                IS_BUSY = true;
                Some(recorder)
            } else {
                None
            }
        };
        match recorder {
            Some($recorder) => {
                // What unwinding runs comes after the failure.
                let result = if std::thread::panicking() { $otherwise } else { $work };
                // SAFETY: this is the owner.
                unsafe { IS_BUSY = $recorder.aside.is_copy };
                result
            }
            None => $otherwise,
        }
    }};
}

impl Recorder {
    fn start() -> Option<Self> {
        let folder = PathBuf::from(std::env::var_os("REFUTE_TRACE")?);
        let plan = std::fs::read_to_string(folder.join("plan")).ok()?;
        let numbers: Vec<u64> = plan.split(' ').map_while(|number| number.parse().ok()).collect();
        let &[patience, last_steps, stop, ref ends @ ..] = &numbers[..] else { return None };
        let tally = File::create_new(folder.join("tally")).ok()?;
        tally.set_len(size_of::<Tally>() as u64).ok()?;
        Some(Self {
            // SAFETY: zeros make a `Tally`, and the file is as long as one.
            tally: unsafe { aside::shared(Some(&tally))? },
            log: File::create_new(folder.join("steps")).ok()?,
            wanted: ends.as_chunks().0.iter().rev().map(|&[start, end]| start..end).collect(),
            next_of_note: 0,
            stop,
            deadline: Instant::now().checked_add(Duration::from_millis(patience)),
            last_steps,
            aside: Aside::new()?,
        })
    }

    fn enter(&mut self) -> u32 {
        let depth = self.tally.depth as usize;
        if depth < OPEN_CALLS {
            self.tally.calls[depth] = self.tally.steps;
        }
        self.tally.depth += 1;
        self.tally.depth as u32
    }

    fn step(&mut self, depth: u32, site: u32) -> Answer {
        let number = self.tally.steps;
        let is_kept = number >= self.next_of_note && self.consult_plan(number);
        self.tally.latest[number as usize % LATEST_STEPS] = [site as u64, depth as u64];
        (self.tally.steps, self.tally.depth) = (number + 1, depth as u64);
        if !is_kept {
            return Answer::Counted;
        }
        self.write(format!("{number} {site} {depth}"));
        Answer::Kept
    }

    /// Whether to keep this step.
    fn consult_plan(&mut self, number: u64) -> bool {
        if number >= self.stop {
            self.tally.was_stopped = 1;
            _exit(0);
        }
        while self.wanted.pop_if(|range| range.end <= number).is_some() {}
        let next_wanted = self.wanted.last().map_or(u64::MAX, |range| range.start);
        if next_wanted > number && self.deadline.take_if(|end| *end < Instant::now()).is_some() {
            self.stop = self.stop.min(number + self.last_steps);
            self.wanted.push(number..self.stop);
            return true;
        }
        self.next_of_note = next_wanted.min(self.stop).min(number + STEPS_BETWEEN_CLOCKS);
        next_wanted <= number
    }

    fn write_value(&mut self, text: &str) {
        self.write(format!("={}", text.replace('\n', "\\n")));
    }

    fn write(&mut self, line: String) {
        let _ = self.log.write_all((line + "\n").as_bytes());
    }

    fn value(&mut self, value: &dyn Show) {
        let text = self.aside.describe(value);
        self.write_value(&text);
    }

    fn fork(&mut self) -> bool {
        match self.aside.fork_for_place() {
            Side::Copy => return true,
            Side::Original(text) => self.write_value(text.as_deref().unwrap_or("?")),
        }
        false
    }
}

#[unsafe(no_mangle)]
pub(super) fn __refute_native_trace_enter() -> u32 {
    with_recorder!(|recorder| recorder.enter(), 0)
}

#[unsafe(no_mangle)]
pub(super) fn __refute_native_trace_close(depth: u32) {
    with_recorder!(|recorder| recorder.tally.depth = depth.saturating_sub(1) as u64, ())
}

#[unsafe(no_mangle)]
pub(super) fn __refute_native_trace_step(depth: u32, site: u32) -> Answer {
    with_recorder!(|recorder| recorder.step(depth, site), Answer::Counted)
}

#[unsafe(no_mangle)]
pub(super) fn __refute_native_trace_value(value: &dyn Show) {
    with_recorder!(|recorder| recorder.value(value), ())
}

#[unsafe(no_mangle)]
pub(super) fn __refute_native_trace_aside() -> bool {
    with_recorder!(|recorder| recorder.fork(), false)
}

#[unsafe(no_mangle)]
pub(super) fn __refute_native_trace_place(value: &dyn Show) {
    let recorder = &raw mut RECORDER;
    // SAFETY: only a copy of the process gets here. It has one thread, and stays busy.
    if let Some(recorder) = unsafe { &mut *recorder } {
        recorder.aside.answer(value, super::show::Means::Debug);
    }
}
