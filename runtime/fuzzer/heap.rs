//! A run allocates from an arena that is emptied afterwards, so it can be left at any point.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;

use crate::kept::kept;
use crate::run::{self, Ending};
use crate::system;

/// An input that needs more is dropped, as allocation is assumed to succeed.
const MOST_BYTES: usize = 256 << 20;
/// From this size on, asking the kernel for zeroed pages is quicker than writing zeros.
const LARGE: usize = 1 << 18;
/// A multiple of every page size.
const PAGE: usize = 1 << 16;
const DISCARD: i32 = 4;

pub struct Arena {
    space: Range<usize>,
    top: usize,
    /// For each power of two, a list of the freed blocks of that size.
    free: [usize; MOST_BYTES.ilog2() as usize + 1],
}

kept! {
    pub static ARENA: Arena = Arena { space: 0..0, top: 0, free: [0; _] };
}

fn block_size(layout: Layout) -> usize {
    layout.size().max(layout.align()).max(16).next_power_of_two()
}

impl Arena {
    pub fn prepare(&mut self, limit: u64) {
        let size = MOST_BYTES.min(limit as usize);
        self.top = system::reserve(size);
        self.space = self.top..self.top + size;
    }

    pub fn used(&self) -> Range<usize> {
        self.space.start..self.top
    }

    pub fn clear(&mut self) {
        if self.top != self.space.start {
            (self.top, self.free) = (self.space.start, [0; _]);
        }
    }

    fn take(&mut self, layout: Layout) -> *mut u8 {
        let size = block_size(layout);
        let Some(free) = self.free.get_mut(size.ilog2() as usize) else {
            run::leave(Ending::Rejected)
        };
        if *free != 0 && free.is_multiple_of(layout.align()) {
            // SAFETY: a freed block starts with the address of the next.
            return std::mem::replace(free, unsafe { *(*free as *const usize) }) as *mut u8;
        }
        let alignment = layout.align().max(if size >= LARGE { PAGE } else { 16 });
        let start = self.top.next_multiple_of(alignment);
        if start + size > self.space.end {
            run::leave(Ending::Rejected);
        }
        self.top = start + size;
        start as *mut u8
    }
}

struct Heap;

#[global_allocator]
static HEAP: Heap = Heap;

// SAFETY: blocks are aligned and disjoint, and whatever refers to one is put back when it goes.
unsafe impl GlobalAlloc for Heap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise.
        if run::is_inside() { ARENA.get().take(layout) } else { unsafe { System.alloc(layout) } }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's promise. A large block of the arena is made of whole pages.
        unsafe {
            if !run::is_inside() {
                return System.alloc_zeroed(layout);
            }
            let block = ARENA.get().take(layout);
            if layout.size() < LARGE || system::madvise(block.addr(), layout.size(), DISCARD) != 0 {
                block.write_bytes(0, layout.size());
            }
            block
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let arena = ARENA.get();
        match (run::is_inside(), arena.space.contains(&block.addr())) {
            (true, true) => {
                let free = &mut arena.free[block_size(layout).ilog2() as usize];
                // SAFETY: the block is no longer in use, and has room for an address.
                unsafe { block.cast::<usize>().write(std::mem::replace(free, block.addr())) };
            }
            // SAFETY: the caller's promise.
            (false, false) => unsafe { System.dealloc(block, layout) },
            // What is older than the run will be needed again.
            _ => {}
        }
    }
}
