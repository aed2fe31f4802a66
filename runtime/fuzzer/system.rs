//! The parts of the C library that the fuzzer calls, and those that it replaces. Linux only.

use std::ffi::{c_char, c_int, c_void};

use crate::random::Random;
use crate::run::{self, Ending};

/// More than any architecture's `jmp_buf`.
pub type Registers = [u64; 64];

#[repr(C)]
pub struct SignalAction {
    pub handler: extern "C" fn(c_int),
    pub mask: [u64; 16],
    pub flags: c_int,
    pub restorer: usize,
}

#[repr(C)]
pub struct SignalStack {
    pub start: *mut u8,
    pub flags: c_int,
    pub size: usize,
}

#[repr(C)]
pub struct ProgramHeader {
    pub kind: u32,
    _flags: u32,
    _places: [u64; 4],
    pub memory_size: usize,
    _alignment: u64,
}

#[repr(C)]
pub struct LoadedObject {
    _base: usize,
    _name: *const c_char,
    pub headers: *const ProgramHeader,
    pub header_count: u16,
    _loads: [u64; 2],
    _module: usize,
    pub thread_locals: *mut u8,
}

type Visitor = extern "C" fn(&LoadedObject, usize, *mut c_void) -> c_int;

unsafe extern "C" {
    pub safe fn _exit(status: c_int) -> !;
    pub safe fn usleep(microseconds: u32) -> c_int;
    pub safe fn pthread_self() -> usize;
    pub fn pthread_kill(thread: usize, signal: c_int) -> c_int;
    pub fn dup2(from: c_int, to: c_int) -> c_int;
    pub fn _setjmp(registers: *mut Registers) -> c_int;
    pub fn _longjmp(registers: *const Registers, value: c_int) -> !;
    pub fn sigaction(signal: c_int, new: &SignalAction, old: *mut SignalAction) -> c_int;
    pub fn sigaltstack(new: &SignalStack, old: *mut SignalStack) -> c_int;
    pub fn madvise(start: usize, len: usize, advice: c_int) -> c_int;
    pub fn dl_iterate_phdr(visit: Visitor, data: *mut c_void) -> c_int;
    fn mmap(at: usize, len: usize, access: c_int, flags: c_int, file: c_int, from: i64) -> isize;
}

/// The address of zeroed pages, which take no memory until they are touched.
pub fn reserve(len: usize) -> usize {
    const READ_WRITE: c_int = 3;
    const PRIVATE_ANONYMOUS_UNRESERVED: c_int = 0x4022;
    // SAFETY: a new mapping changes no existing memory.
    match unsafe { mmap(0, len, READ_WRITE, PRIVATE_ANONYMOUS_UNRESERVED, -1, 0) } {
        -1 => _exit(2),
        start => start as usize,
    }
}

#[unsafe(no_mangle)]
extern "C" fn exit(_status: c_int) -> ! {
    run::leave(Ending::Crashed(0))
}

/// Hash seeds are the same in every run, so that a seed of ours decides the whole search.
#[unsafe(no_mangle)]
unsafe extern "C" fn getrandom(start: *mut u8, len: usize, _flags: u32) -> isize {
    #[thread_local]
    static mut RANDOM: Random = Random::new(0);
    for index in 0..len {
        // SAFETY: the caller passes a buffer, and the generator is this thread's own.
        unsafe { start.add(index).write((&raw mut RANDOM).as_mut().map_or(0, Random::word) as u8) };
    }
    len as isize
}

/// Each run would register the destructors of its thread-locals again, and none is ever due.
#[unsafe(no_mangle)]
extern "C" fn __cxa_thread_atexit_impl(_destructor: usize, _value: usize, _owner: usize) -> c_int {
    0
}
