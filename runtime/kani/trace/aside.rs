//! Shows a value in a copy of the process, so that nothing that its `Debug` does can change the
//! run: it may write, draw, panic, crash or never end.

use std::ffi::{c_int, c_ulong};
use std::fmt::{self, Write};
use std::fs::File;
use std::io::{Error, ErrorKind};
use std::os::fd::AsRawFd;

use super::show::{Means, Show, Shown, placeholder};

const LONGEST: usize = 160;
const PROCESSOR_MICROSECONDS: i64 = 200_000;
/// For a `Debug` that waits, as for a lock that the run holds.
const WAITING_SECONDS: u32 = 2;
/// After this many have run out of time, places and the `Debug` of their types are left alone.
const MOST_TIME_OUTS: usize = 3;
/// The log of the run is among these.
const FILES_TO_CLOSE: c_int = 32;
const PRIMITIVES: [&str; 17] = [
    "()", "bool", "char", "f32", "f64", "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16",
    "u32", "u64", "u128", "usize",
];

unsafe extern "C" {
    fn mmap(at: usize, len: usize, access: c_int, flags: c_int, file: c_int, from: i64) -> isize;
    fn fork() -> c_int;
    fn waitpid(child: c_int, status: &mut c_int, options: c_int) -> c_int;
    fn close(file: c_int) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn setitimer(clock: c_int, timer: &[[i64; 2]; 2], old: usize) -> c_int;
    safe fn alarm(seconds: u32) -> u32;
    safe fn _exit(status: c_int) -> !;
}

/// Memory that outlives the process if there is a file, and that its copies share.
///
/// # Safety
///
/// Zeros must make a `T`, and the file must hold just that many.
pub(super) unsafe fn shared<T>(file: Option<&File>) -> Option<&'static mut T> {
    const READ_AND_WRITE: c_int = 3;
    const SHARED: c_int = 1;
    const ANONYMOUS: c_int = 0x20;
    let (flags, file) = file.map_or((SHARED | ANONYMOUS, -1), |file| (SHARED, file.as_raw_fd()));
    // SAFETY: the mapping is new, aligned to a page and never removed.
    unsafe {
        let start = mmap(0, size_of::<T>(), READ_AND_WRITE, flags, file, 0);
        (start != -1).then(|| &mut *(start as *mut T))
    }
}

/// Where the copy leaves its text.
struct Page {
    text: [u8; LONGEST],
    len: usize,
    is_cut: bool,
    is_done: bool,
}

impl Write for Page {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let fits = text.floor_char_boundary(LONGEST - self.len);
        self.text[self.len..][..fits].copy_from_slice(&text.as_bytes()[..fits]);
        self.len += fits;
        if fits < text.len() {
            (self.is_cut, self.is_done) = (true, true);
            _exit(0);
        }
        Ok(())
    }
}

pub(super) struct Aside {
    page: *mut Page,
    /// The types that ran out of time. A place's is not known.
    slow: Vec<(Option<&'static str>, Means)>,
    pub is_copy: bool,
}

pub(super) enum Side {
    Copy,
    /// With what the copy wrote, if it got to the end.
    Original(Option<String>),
}

impl Aside {
    pub fn new() -> Option<Self> {
        // SAFETY: zeros make an empty page.
        let page = unsafe { shared::<Page>(None)? };
        Some(Self { page, slow: Vec::new(), is_copy: false })
    }

    pub fn describe(&mut self, value: &dyn Show) -> String {
        let name = value.type_name().strip_prefix('&').unwrap_or_default();
        if PRIMITIVES.contains(&name) {
            return format!("{:?}", Shown(value, Means::Debug));
        }
        for means in [Means::Debug, Means::Fields] {
            match self.fork(Some(name), means) {
                Side::Copy => self.answer(value, means),
                Side::Original(Some(text)) => return text,
                Side::Original(None) => {}
            }
        }
        placeholder(name)
    }

    pub fn fork_for_place(&mut self) -> Side {
        self.fork(None, Means::Debug)
    }

    fn fork(&mut self, type_name: Option<&'static str>, means: Means) -> Side {
        const OUT_OF_TIME: [c_int; 2] = [14, 27];
        let time_outs = self.slow.iter().filter(|slow| **slow == (type_name, means)).count();
        if time_outs >= MOST_TIME_OUTS {
            return Side::Original(None);
        }
        // SAFETY: no copy is running, so the page is this thread's. A copy ends in `answer`.
        let child = unsafe {
            self.page.write_bytes(0, 1);
            fork()
        };
        if child == 0 {
            self.is_copy = true;
            isolate();
            return Side::Copy;
        }
        let mut status = 0;
        // SAFETY: it only waits.
        while child > 0 && unsafe { waitpid(child, &mut status, 0) } < 0 {
            if Error::last_os_error().kind() != ErrorKind::Interrupted {
                break;
            }
        }
        if OUT_OF_TIME.contains(&(status & 0x7f)) {
            self.slow.push((type_name, means));
        }
        // SAFETY: the copy has ended.
        let Page { text, len, is_cut, is_done } = unsafe { self.page.read_volatile() };
        let text = String::from_utf8_lossy(&text[..len]) + if is_cut { "…" } else { "" };
        Side::Original(is_done.then(|| text.into_owned()))
    }

    /// Ends the copy.
    pub fn answer(&mut self, value: &dyn Show, means: Means) -> ! {
        // SAFETY: the original is waiting.
        let page = unsafe { &mut *self.page };
        page.is_done = write!(page, "{:?}", Shown(value, means)).is_ok();
        _exit(0)
    }
}

fn isolate() {
    const SIGNAL_ON_PARENTS_DEATH: c_int = 1;
    const KILL: c_ulong = 9;
    const PROCESSOR_TIME: c_int = 2;
    alarm(WAITING_SECONDS);
    // SAFETY: none of these touches memory, and this process opens no file whose number could clash.
    unsafe {
        prctl(SIGNAL_ON_PARENTS_DEATH, KILL);
        setitimer(PROCESSOR_TIME, &[[0, 0], [0, PROCESSOR_MICROSECONDS]], 0);
        (0..FILES_TO_CLOSE).for_each(|file| _ = close(file));
    }
    // Unwinding would go on with the run.
    std::panic::set_hook(Box::new(|_| _exit(0)));
}
