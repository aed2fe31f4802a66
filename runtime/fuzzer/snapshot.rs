//! Puts the program's statics and thread-locals back after each run, the standard library's included.

use std::ffi::{c_int, c_void};
use std::ops::Range;

use crate::coverage::TRACE;
use crate::system::{self, LoadedObject};

unsafe extern "C" {
    static __data_start: u8;
    static _end: u8;
    static __start_refute_kept: u8;
    static __stop_refute_kept: u8;
}

/// A copy of some memory.
pub struct Snapshot {
    ranges: Vec<Range<usize>>,
    bytes: Vec<u8>,
}

/// The program's writable data and this thread's thread-locals, without the fuzzer's own.
pub fn statics() -> Vec<Range<usize>> {
    let (mut start, end) = ((&raw const __data_start).addr(), (&raw const _end).addr());
    let kept = (&raw const __start_refute_kept).addr()..(&raw const __stop_refute_kept).addr();
    let mut holes = [kept, TRACE.get().counters()];
    holes.sort_by_key(|hole| hole.start);
    let mut ranges = vec![thread_locals()];
    for hole in holes {
        if (start..end).contains(&hole.start) {
            ranges.push(std::mem::replace(&mut start, hole.end)..hole.start);
        }
    }
    ranges.push(start..end);
    ranges
}

fn thread_locals() -> Range<usize> {
    /// The first object is the program itself.
    extern "C" fn visit(object: &LoadedObject, _size: usize, found: *mut c_void) -> c_int {
        const THREAD_LOCALS: u32 = 7;
        // SAFETY: the loader passes its table of headers, and `found` is the range below.
        unsafe {
            let headers = std::slice::from_raw_parts(object.headers, object.header_count.into());
            if let Some(header) = headers.iter().find(|header| header.kind == THREAD_LOCALS) {
                let start = object.thread_locals.addr();
                *found.cast() = start..start + header.memory_size;
            }
        }
        1
    }
    let mut found = 0..0_usize;
    // SAFETY: `visit` takes the pointer for what it is.
    unsafe { system::dl_iterate_phdr(visit, (&raw mut found).cast()) };
    found
}

/// # Safety
///
/// The range must be mapped.
pub unsafe fn bytes_in<'a>(range: &Range<usize>) -> &'a [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(range.start as *const u8, range.len()) }
}

impl Snapshot {
    pub fn of_statics() -> Self {
        let ranges = statics();
        // SAFETY: these are the program's own segments.
        let bytes = ranges.iter().flat_map(|range| unsafe { bytes_in(range) }).copied().collect();
        Self { ranges, bytes }
    }

    pub fn restore(&self) {
        let mut saved = self.bytes.as_ptr();
        for range in &self.ranges {
            // SAFETY: the bytes came from this range, and no run is using it.
            unsafe {
                saved.copy_to_nonoverlapping(range.start as *mut u8, range.len());
                saved = saved.add(range.len());
            }
        }
    }
}
