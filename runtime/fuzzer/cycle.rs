//! Tells a run that can never end from one that is only long.
//!
//! Once a run has used up its steps, it goes on for a while under watch. If it comes to an edge with
//! the very registers and memory that it had there before, it will do so for ever. The mark moves
//! at doubling intervals, as in Brent's algorithm.

use std::hint::black_box;
use std::ops::Range;

use crate::heap::ARENA;
use crate::kept::kept;
use crate::run::{self, Ending};
use crate::snapshot::{self, bytes_in};
use crate::system::{self, Registers};

/// A run with more state than this is not watched.
const MOST_BYTES: usize = 1 << 20;
/// The watch lasts for this share of the run's steps.
const SHARE: u64 = 8;

struct Watch {
    stack_base: usize,
    statics: Vec<Range<usize>>,
    steps: u64,
    most_steps: u64,
    registers: Registers,
    mark: Mark,
}

struct Mark {
    edge: usize,
    registers: Registers,
    memory: Vec<u8>,
}

kept! {
    static WATCH: Watch = Watch {
        stack_base: 0,
        statics: Vec::new(),
        steps: 0,
        most_steps: 0,
        registers: [0; _],
        mark: Mark { edge: 0, registers: [0; _], memory: Vec::new() },
    };
}

pub fn prepare() {
    let watch = WATCH.get();
    watch.statics = snapshot::statics();
    watch.mark.memory.reserve_exact(MOST_BYTES);
}

pub fn begin(stack_base: usize, steps: u64) {
    let watch = WATCH.get();
    (watch.stack_base, watch.steps, watch.most_steps) = (stack_base, 0, steps / SHARE);
}

pub fn steps() -> u64 {
    WATCH.get().steps
}

/// The harness's live values are in memory or in the registers that a call preserves. This frame is
/// compared along with them, so all that varies from step to step is kept out of it.
#[cold]
#[inline(never)]
pub extern "C" fn step(edge: usize) {
    if is_of_interest(edge) {
        let top = 0_usize;
        // SAFETY: this only reads the registers, and nothing jumps back to it.
        unsafe { system::_setjmp(&mut WATCH.get().registers) };
        compare(std::ptr::from_ref(black_box(&top)).addr());
    }
}

#[inline(never)]
fn is_of_interest(edge: usize) -> bool {
    if !run::is_inside() {
        return false;
    }
    let watch = WATCH.get();
    watch.steps += 1;
    if watch.steps > watch.most_steps {
        run::leave(Ending::Slow);
    } else if watch.steps.is_power_of_two() {
        watch.mark.edge = edge;
    }
    watch.mark.edge == edge
}

#[inline(never)]
fn compare(stack_top: usize) {
    let Watch { stack_base, statics, steps, registers, mark, .. } = WATCH.get();
    let own = [stack_top..*stack_base, ARENA.get().used()];
    // SAFETY: these are the stack in use, the arena and the program's segments.
    let mut parts = own.iter().chain(&*statics).map(|range| unsafe { bytes_in(range) });
    if steps.is_power_of_two() {
        if parts.clone().map(<[u8]>::len).sum::<usize>() > MOST_BYTES {
            run::leave(Ending::Slow);
        }
        mark.registers = *registers;
        mark.memory.clear();
        parts.for_each(|part| mark.memory.extend_from_slice(part));
    } else if mark.registers == *registers
        && parts.try_fold(&*mark.memory, <[u8]>::strip_prefix).is_some_and(<[u8]>::is_empty)
    {
        run::leave(Ending::Stuck);
    }
}
