//! What a function with a contract does when it is called. Only macro expansions use this module.

#![doc(hidden)]

use std::any::type_name;
use std::mem::{ManuallyDrop, MaybeUninit};
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering::Relaxed};

use crate::internal::{part, unsupported};
use crate::logic::hooks::{__refute_logic_replaces, __refute_logic_returned};
use crate::logic::{self, Unknown};
use crate::native::hooks::*;
use crate::{Arbitrary, callers, mem, review};

/// The part that a contract plays in one call.
#[derive(Clone, Copy)]
pub enum Role {
    /// Run the body, and assert both conditions.
    Assert,
    /// Assume the precondition, run the body within `modifies`, and assert the postcondition.
    Check,
    /// The same, for a function that says nothing of what it modifies and is relied on by nothing.
    CheckConditions,
    /// Assert the precondition, and let anything happen that the postcondition allows.
    Replace,
    /// The same in a proof, for a function that changes nothing.
    Trust,
    /// Just run the body. Calls within a clause do, so that a contract may mention its own function.
    Ignore,
}

/// A function that a harness's attribute names.
#[derive(Clone, Copy)]
pub enum Target {
    /// One instance, by the name of its type.
    Instance(&'static str),
    /// Every instance, by a hash of where the function is written.
    Site(u64),
}

struct Selection {
    target: Target,
    role: Role,
    next: *const Selection,
}

static SELECTIONS: AtomicPtr<Selection> = AtomicPtr::new(std::ptr::null_mut());
/// The instance whose body is being checked, if any.
static CHECKING: AtomicPtr<&'static str> = AtomicPtr::new(std::ptr::null_mut());

/// The engine lets a static with such a name be written within a frame.
#[unsafe(no_mangle)]
static __refute_in_clause: AtomicBool = AtomicBool::new(false);

/// A later selection of the same function wins.
pub fn select(target: Target, role: Role) {
    let selection = Selection { target, role, next: SELECTIONS.load(Relaxed) };
    SELECTIONS.store(Box::leak(Box::new(selection)), Relaxed);
}

/// For a harness that the tool has written.
pub fn check_unaided(site: u64, has_frame: bool) {
    select(Target::Site(site), if has_frame { Role::Check } else { Role::CheckConditions });
}

/// Whether the function that the harness is for is running.
pub(crate) fn is_checking() -> bool {
    !CHECKING.load(Relaxed).is_null()
}

fn selected_role(instance: &str, site: u64) -> Role {
    let mut next = SELECTIONS.load(Relaxed).cast_const();
    // SAFETY: the list holds only leaked boxes, which never change.
    while let Some(selection) = unsafe { next.as_ref() } {
        match selection.target {
            Target::Instance(name) if name == instance => return selection.role,
            Target::Site(selected) if selected == site => return selection.role,
            _ => next = selection.next,
        }
    }
    Role::Assert
}

/// Tells the tool which contracts a harness really checks and relies on, by way of covers whose
/// labels it knows by their first character.
fn announce(mark: &str, instance: &str) {
    let label = [mark, instance].concat().leak();
    __refute_cover(true, label.as_ptr(), label.len());
}

/// One call of a function with a contract.
pub struct Call {
    instance: &'static str,
    site: u64,
    role: Role,
}

impl Call {
    /// `Marker` is a closure in the function, so its name includes the generic arguments.
    pub fn begin<Marker>(_: Marker, site: u64, inductive: bool) -> Self {
        if __refute_in_clause.load(Relaxed) {
            return Self { instance: "", site, role: Role::Ignore };
        }
        let marker = type_name::<Marker>();
        let instance = marker.split_at(marker.len() - "::{{closure}}".len()).0;
        // SAFETY: the pointer is null or a leaked box.
        let checking = unsafe { CHECKING.load(Relaxed).as_ref() };
        let role = match (selected_role(instance, site), checking) {
            (Role::Check, Some(outer)) if inductive && *outer == instance => Role::Replace,
            // Only the harness may assume the precondition. A recursive call must establish it.
            (Role::Check | Role::CheckConditions, Some(_)) => Role::Assert,
            (Role::Replace, _) => {
                announce("\u{2}", instance);
                Role::Replace
            }
            (role, _) => role,
        };
        let is_trusted = logic::is_on()
            && matches!(role, Role::Assert)
            && __refute_logic_replaces(
                instance.as_ptr(),
                instance.len(),
                site,
                checking == Some(&instance),
            );
        let role = if is_trusted { Role::Trust } else { role };
        Self { instance, site, role }
    }

    /// Evaluates a clause, unless the contract is ignored.
    pub fn clause<T>(&self, clause: impl FnOnce() -> T) -> Option<T> {
        if let Role::Ignore = self.role {
            return None;
        }
        __refute_in_clause.store(true, Relaxed);
        mem::hooks::forget_refusals();
        let value = clause();
        __refute_in_clause.store(false, Relaxed);
        Some(value)
    }

    /// Whether this is the call that the harness makes.
    pub(crate) fn is_checked(&self) -> bool {
        matches!(self.role, Role::Check | Role::CheckConditions)
    }

    pub(crate) fn is_trusted(&self) -> bool {
        matches!(self.role, Role::Trust)
    }

    /// Whether the `modifies` clauses matter to this call.
    pub fn has_frame(&self) -> bool {
        matches!(self.role, Role::Check | Role::Replace)
    }

    #[track_caller]
    pub fn requires(&self, holds: Option<bool>, message: &'static str) {
        let Some(holds) = holds else { return };
        match self.role {
            Role::Check | Role::CheckConditions => __refute_assume(review::assumed(holds)),
            // As in a real build, a run goes on past a broken contract.
            _ if callers::is_watching() => {
                if review::is_demanded() && !holds && callers::turns_aside() {
                    callers::object();
                }
            }
            _ => {
                if !holds {
                    mem::hooks::blame_any_refusal();
                }
                enforce(holds, message);
            }
        }
    }

    #[track_caller]
    pub fn ensures(&self, holds: Option<bool>, message: &'static str) {
        let Some(holds) = holds else { return };
        match self.role {
            Role::Replace | Role::Trust => __refute_assume(holds),
            _ if callers::is_watching() => {}
            _ => enforce(holds, message),
        }
    }

    /// # Safety
    ///
    /// The place must be valid for writes, as a `modifies` clause claims.
    pub unsafe fn modifies<T: ?Sized>(&self, place: *const T, label: &'static str) {
        match self.role {
            Role::Assert | Role::CheckConditions | Role::Trust | Role::Ignore => {}
            // SAFETY: the caller's promise.
            Role::Check => self.owns(unsafe { &*place }),
            // SAFETY: the caller's promise.
            Role::Replace => unsafe { T::havoc(place.cast_mut(), label) },
        }
    }

    /// Lets the body write to a place, such as its own `mut self`.
    pub fn owns<T: ?Sized>(&self, place: &T) {
        if let Role::Check = self.role {
            __refute_frame_allow(place as *const T as *const u8, size_of_val(place));
        }
    }

    /// Has a native run compare the bytes behind a mutable argument before and after the body.
    pub fn watch<P: Pointer>(&self, argument: &P, name: &'static str) {
        if let Role::Check = self.role {
            let place = argument.address();
            // SAFETY: only the pointer's metadata is read.
            let size = unsafe { std::intrinsics::size_of_val(place) };
            __refute_native_watch(place as *const u8, size, name);
        }
    }

    #[track_caller]
    pub fn run<R, Body: FnOnce() -> R>(&self, label: &'static str, body: Body) -> R {
        match self.role {
            Role::Assert | Role::Ignore => body(),
            Role::Replace => R::make(label),
            Role::Trust => R::unknown(),
            Role::Check | Role::CheckConditions => {
                announce("\u{1}", self.instance);
                CHECKING.store(Box::leak(Box::new(self.instance)), Relaxed);
                let result = if self.has_frame() { run_in_frame(body) } else { body() };
                CHECKING.store(std::ptr::null_mut(), Relaxed);
                if logic::is_on() {
                    __refute_logic_returned(self.instance.as_ptr(), self.instance.len(), self.site);
                }
                result
            }
        }
    }
}

#[track_caller]
fn enforce(holds: bool, message: &'static str) {
    if !holds && !review::overlooks_contract() {
        __refute_native_contract();
        panic!("{}", message);
    }
}

#[track_caller]
fn run_in_frame<R, Body: FnOnce() -> R>(body: Body) -> R {
    /// The closure and its result are moved here, so that both live in memory newer than the frame.
    unsafe fn call<R, Body: FnOnce() -> R>(body: *const Body, result: *mut R) {
        // SAFETY: the caller gives up the closure, and provides room for the result.
        unsafe { result.write(body.read()()) }
    }
    let body = ManuallyDrop::new(body);
    let mut result = MaybeUninit::<R>::uninit();
    let (body, slot) = (&raw const *body, result.as_mut_ptr());
    __refute_frame_allow(slot as *const u8, size_of::<R>());
    __refute_frame_enter();
    // SAFETY: the closure is not used or dropped again.
    unsafe { call(body, slot) };
    __refute_frame_exit();
    __refute_native_compare(std::panic::Location::caller());
    // SAFETY: `call` wrote it.
    unsafe { result.assume_init() }
}

/// Gives a postcondition's closure the type of its parameter.
pub fn holds_for<R>(result: &R, condition: impl FnOnce(&R) -> bool) -> bool {
    condition(result)
}

/// What a `modifies` clause may name.
pub trait Pointer {
    type Pointee: ?Sized;

    fn address(&self) -> *const Self::Pointee;
}

macro_rules! pointers {
    ($($type:ty, |$pointer:ident| $address:expr;)*) => {$(
        impl<T: ?Sized> Pointer for $type {
            type Pointee = T;

            fn address(&self) -> *const T {
                let $pointer = self;
                $address
            }
        }
    )*};
}

pointers! {
    &T, |pointer| *pointer;
    &mut T, |pointer| &**pointer;
    *const T, |pointer| *pointer;
    *mut T, |pointer| *pointer;
    std::ptr::NonNull<T>, |pointer| pointer.as_ptr();
}

/// Any function may have a contract, but only one that is replaced needs `Arbitrary` types.
pub(crate) trait Make: Sized {
    fn make(label: &'static str) -> Self;
}

impl<T> Make for T {
    default fn make(_: &'static str) -> Self {
        lacks_arbitrary(type_name::<T>())
    }
}

impl<T: Arbitrary> Make for T {
    fn make(label: &'static str) -> Self {
        part(label)
    }
}

fn lacks_arbitrary(name: &str) -> ! {
    unsupported(&["making a value up, as `", name, "` is not `Arbitrary`"].concat())
}

trait Havoc {
    /// Overwrites a place, which must be valid for writes, with every value.
    unsafe fn havoc(place: *mut Self, label: &'static str);
}

impl<T: ?Sized> Havoc for T {
    default unsafe fn havoc(_: *mut Self, _: &'static str) {
        lacks_arbitrary(type_name::<T>())
    }
}

impl<T: Arbitrary> Havoc for T {
    unsafe fn havoc(place: *mut Self, label: &'static str) {
        // SAFETY: the caller's promise.
        unsafe { place.write(part(label)) }
    }
}

impl<T: Arbitrary> Havoc for [T] {
    unsafe fn havoc(place: *mut Self, label: &'static str) {
        for index in 0..place.len() {
            // SAFETY: the caller's promise, and the index is within the slice.
            unsafe { T::havoc(place.cast::<T>().add(index), label) }
        }
    }
}

/// False while the compiler evaluates a constant, where a `const fn` runs without its contract.
pub const fn at_run_time() -> bool {
    const fn no() -> bool {
        false
    }
    fn yes() -> bool {
        true
    }
    std::intrinsics::const_eval_select((), no, yes)
}

/// Lets a `const fn` call a closure, once [`at_run_time`] has said so.
pub const fn call_at_run_time<R, Body: FnOnce() -> R>(body: Body) -> R {
    const fn refuse<R, Body>(_: ManuallyDrop<Body>) -> R {
        panic!("a closure was called in a constant")
    }
    fn call<R, Body: FnOnce() -> R>(body: ManuallyDrop<Body>) -> R {
        ManuallyDrop::into_inner(body)()
    }
    std::intrinsics::const_eval_select((ManuallyDrop::new(body),), refuse, call)
}
