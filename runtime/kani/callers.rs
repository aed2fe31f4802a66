//! Holds the arguments of a real call against an obligation.
//!
//! A public entry point runs, and its own failures are excused. At any call of the function under
//! test, the run may turn aside into a probe: the obligation, with the call's arguments for its
//! inputs. A probe never returns, so it may take those arguments as its own.

#![doc(hidden)]

use std::any::type_name;
use std::marker::PhantomData;
use std::mem::{ManuallyDrop, discriminant};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

use crate::internal::unsupported;
use crate::native::hooks::{__refute_assume, __refute_draw_bool, __refute_excuse};
use crate::review::{ONLY_HIDDEN, REHEARSE, WATCH_CALLS, has_inputs};
use crate::switches::is_on;

static IS_PROBING: AtomicBool = AtomicBool::new(false);
static ARGUMENTS: AtomicPtr<&[Option<Argument>]> = AtomicPtr::new(std::ptr::null_mut());

#[derive(Clone, Copy)]
pub struct Argument {
    address: *const u8,
    type_name: &'static str,
}

/// For a parameter that has no name of its own.
pub const WITHHELD: Option<Argument> = None;

pub fn offer<T>(value: &T) -> Option<Argument> {
    Some(Argument { address: value as *const T as *const u8, type_name: type_name::<T>() })
}

pub(crate) fn is_probing() -> bool {
    IS_PROBING.load(Relaxed)
}

/// Whether the entry point's own code is running.
pub(crate) fn is_watching() -> bool {
    is_on(WATCH_CALLS) && has_inputs() && !is_probing()
}

/// Whether this call is the one to look at. Every call is, in some run.
pub fn turns_aside() -> bool {
    is_watching() && __refute_draw_bool()
}

/// The one failure that is not excused. It cannot unwind, so the caller cannot catch it.
pub(crate) extern "C" fn object() -> ! {
    __refute_excuse(false);
    panic!("a caller breaks the assumption")
}

fn leave() -> ! {
    __refute_assume(false);
    unreachable!("no run goes past an assumption that is false")
}

pub fn probe(arguments: &[Option<Argument>], obligation: fn()) -> ! {
    #[expect(improper_ctypes_definitions, reason = "the ABI only stops a panic")]
    extern "C" fn without_unwinding(obligation: fn()) {
        obligation();
    }
    ARGUMENTS.store((&raw const arguments).cast_mut().cast(), Relaxed);
    IS_PROBING.store(true, Relaxed);
    if !is_on(ONLY_HIDDEN) {
        __refute_excuse(false);
    }
    without_unwinding(obligation);
    leave()
}

/// The obligation is about to make the call of the probe with this number. Only a rehearsal goes on.
pub fn arrive(probe: u64) {
    if is_on(probe) && !is_on(REHEARSE) {
        leave();
    }
}

/// As [`take`], for a variable that the obligation has already given a value.
pub fn instead_of<T>(probe: u64, index: usize, value: T) -> T {
    if !is_on(probe) {
        return value;
    }
    std::mem::forget(value);
    take(index)
}

/// As [`take`], if one of these probes is running. Each comes with its index.
pub fn any_or_given<T: crate::Arbitrary>(probes: &[(u64, usize)]) -> T {
    probes.iter().find(|(probe, _)| is_on(*probe)).map_or_else(T::any, |(_, index)| take(*index))
}

/// With [`typed`], this gives a constant the type that it has as an argument elsewhere.
pub fn type_marker<T>() -> PhantomData<T> {
    PhantomData
}

pub fn typed<T>(_: PhantomData<T>, constant: T) -> T {
    constant
}

/// The call's argument at this index, as the obligation's variable that is passed or lent for it.
pub fn take<T>(index: usize) -> T {
    // SAFETY: only a probe calls this, and the frame of `probe` outlives it.
    let arguments = unsafe { *ARGUMENTS.load(Relaxed) };
    let Some(&Some(Argument { address, type_name: given })) = arguments.get(index) else {
        unsupported("an argument that the function takes apart")
    };
    let (wanted, lent) = (type_name::<T>(), referent(given));
    // SAFETY: the names say what is there, and its owner never runs again.
    unsafe {
        if given == wanted || lent.is_some() && lent == referent(wanted) {
            address.cast::<T>().read()
        } else if lent == Some(wanted) {
            address.cast::<*const T>().read().read()
        } else if let Some(owner) = lent.and_then(|slice| T::from_slice(address, slice)) {
            owner
        } else {
            unsupported(
                &["an argument of type `", given, "` for an input of type `", wanted, "`"].concat(),
            )
        }
    }
}

fn referent(name: &str) -> Option<&str> {
    name.strip_prefix("&mut ").or_else(|| name.strip_prefix("&"))
}

/// What is lent as a slice.
trait Owner: Sized {
    /// `reference` must be the address of a reference to the type of this name.
    unsafe fn from_slice(reference: *const u8, name: &str) -> Option<Self>;
}

impl<T> Owner for T {
    default unsafe fn from_slice(_: *const u8, _: &str) -> Option<Self> {
        None
    }
}

impl<T> Owner for Vec<T> {
    unsafe fn from_slice(reference: *const u8, name: &str) -> Option<Self> {
        // SAFETY: the caller's promise. The items' owner never runs again.
        let items =
            (name == type_name::<[T]>()).then(|| unsafe { reference.cast::<&[T]>().read() })?;
        let mut next = items.iter();
        // SAFETY: as above.
        Some(crate::draw::list(items.len(), || unsafe {
            std::ptr::read(next.next().unwrap_unchecked())
        }))
    }
}

impl<T, const N: usize> Owner for [T; N] {
    unsafe fn from_slice(reference: *const u8, name: &str) -> Option<Self> {
        // SAFETY: the caller's promise.
        unsafe { Vec::from_slice(reference, name) }?.try_into().ok()
    }
}

impl Owner for String {
    unsafe fn from_slice(reference: *const u8, name: &str) -> Option<Self> {
        // SAFETY: the caller's promise.
        (name == "str").then(|| unsafe { reference.cast::<&str>().read() }.to_owned())
    }
}

/// For an input of the obligation that is not among the call's arguments.
pub fn draw<T>() -> T {
    crate::contracts::Make::make("input")
}

/// Stands in for `any_where`.
#[track_caller]
pub fn such_that<T, F: FnOnce(&T) -> bool>(value: T, filter: F) -> T {
    __refute_assume(crate::review::assumed(filter(&value)));
    value
}

/// Leaves out the calls whose argument at this index is not what the obligation passes.
pub fn expect<T>(probe: u64, index: usize, passed: T) -> T {
    trait Comparable {
        fn equals(&self, other: &Self) -> bool;
    }
    impl<T> Comparable for T {
        default fn equals(&self, other: &Self) -> bool {
            // Within a byte, a value that no `PartialEq` compares is nearly always a plain enum.
            if size_of::<T>() > 1 {
                unsupported(
                    &[
                        "comparing arguments of type `",
                        type_name::<T>(),
                        "`, which is not `PartialEq`",
                    ]
                    .concat(),
                )
            }
            discriminant(self) == discriminant(other)
        }
    }
    impl<T: PartialEq> Comparable for T {
        fn equals(&self, other: &Self) -> bool {
            self == other
        }
    }
    if is_on(probe) {
        __refute_assume(passed.equals(&ManuallyDrop::new(take(index))));
    }
    passed
}
