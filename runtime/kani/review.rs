//! What the switches of `audit` and `explain` do to assumptions. `harnessgen/src/switch.rs` has
//! their numbers too.

#![doc(hidden)]

use std::panic::Location;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::callers;
use crate::native::hooks::{__refute_draw_bool, __refute_excuse};
use crate::switches::{are_any_on, is_on};

const WAIVE: u64 = 1 << 60;
const DEMAND: u64 = 2 << 60;
const WAIVE_INVARIANT: u64 = 3 << 60;
pub(crate) const WIDEN_LENGTHS: u64 = 4 << 60;
pub(crate) const WATCH_CALLS: u64 = 5 << 60;
pub(crate) const REHEARSE: u64 = 6 << 60;
pub(crate) const ONLY_HIDDEN: u64 = 7 << 60;
const OPTIONAL_CONTRACTS: u64 = 8 << 60;

static HAS_INPUTS: AtomicBool = AtomicBool::new(false);
static HAS_BROKEN_WAIVED: AtomicBool = AtomicBool::new(false);

/// Every harness starts with this.
pub fn begin() {
    if is_on(ONLY_HIDDEN) {
        __refute_excuse(true);
    }
}

/// A generated harness has made its inputs.
pub(crate) fn go_on() {
    if are_any_on() {
        HAS_INPUTS.store(true, Relaxed);
        if is_on(WATCH_CALLS) || is_on(ONLY_HIDDEN) && !HAS_BROKEN_WAIVED.load(Relaxed) {
            __refute_excuse(true);
        }
    }
}

pub(crate) fn has_inputs() -> bool {
    HAS_INPUTS.load(Relaxed)
}

/// What is assumed of a condition that the switch with this key may waive.
fn unless_waived(holds: bool, key: u64) -> bool {
    if is_on(key) && is_on(ONLY_HIDDEN) && !holds {
        HAS_BROKEN_WAIVED.store(true, Relaxed);
        __refute_excuse(false);
    }
    holds | is_on(key)
}

/// Tells calls apart without reading the name of a file, which the engine would be slow at.
fn site(location: &Location) -> u64 {
    (location.file().len() as u64 & 0xfff) << 48
        | (location.line() as u64) << 16
        | location.column() as u64 & 0xffff
}

/// What is really assumed, where the caller asks to assume this.
#[track_caller]
pub fn assumed(holds: bool) -> bool {
    if !are_any_on() {
        return holds;
    }
    let site = site(Location::caller());
    if is_on(DEMAND | site) && callers::is_probing() {
        if !holds {
            callers::object();
        }
        // A failure up to here has kept the assumption from being judged. A later one is no matter.
        __refute_excuse(true);
    }
    // An entry point's inputs may come from a generator that the obligation uses too.
    if is_on(WATCH_CALLS) && !callers::is_probing() {
        return holds;
    }
    unless_waived(holds, WAIVE | site)
}

/// Whether this run goes on past a broken contract, as a real build does. Another run does not.
pub(crate) fn overlooks_contract() -> bool {
    is_on(OPTIONAL_CONTRACTS) && __refute_draw_bool()
}

#[track_caller]
pub(crate) fn is_demanded() -> bool {
    is_on(DEMAND | site(Location::caller()))
}

pub(crate) fn invariant(holds: bool, definition: u64) -> bool {
    unless_waived(holds, WAIVE_INVARIANT | definition)
}

/// Assumes something on entry to a function, but not again when that calls itself.
pub fn assume_once(condition: impl FnOnce() -> bool) {
    static IS_DONE: AtomicBool = AtomicBool::new(false);
    if has_inputs() && !IS_DONE.swap(true, Relaxed) {
        crate::assume(condition());
    }
}
