//! Replaces one function by another for the rest of a harness.

use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

pub use crate::native::hooks::__refute_redirect;

/// The switches that are on, for stubs that were written into their targets' source.
static SWITCHES: AtomicPtr<Switch> = AtomicPtr::new(std::ptr::null_mut());

struct Switch {
    module: &'static str,
    key: u64,
    next: *const Switch,
}

/// Harnesses that one macro makes share a key, so their module is part of a switch's name.
pub fn switch_on(module: &'static str, key: u64) {
    let switch = Switch { module, key, next: SWITCHES.load(Relaxed) };
    SWITCHES.store(Box::leak(Box::new(switch)), Relaxed);
}

pub fn is_switched_on(module: &'static str, key: u64) -> bool {
    let mut next = SWITCHES.load(Relaxed).cast_const();
    // SAFETY: the list holds only leaked boxes, which never change.
    while let Some(switch) = unsafe { next.as_ref() } {
        if switch.key == key && switch.module == module {
            return true;
        }
        next = switch.next;
    }
    false
}

/// Does nothing. The symbol of each instance tells the tool that a stub is in place, and on what.
pub fn redirected<const KEY: u64, Target>(_: &Target) {}

/// A Rust function that can stand in for a C function.
pub trait ForeignStub<Arguments> {
    type Pointer;

    fn with_c_abi(self) -> Self::Pointer;
}

macro_rules! foreign_stubs {
    ($($type:ident $value:ident)*) => {
        impl<Stub: Fn($($type),*) -> R + Copy, R, $($type),*> ForeignStub<($($type,)*)> for Stub {
            type Pointer = unsafe extern "C" fn($($type),*) -> R;

            fn with_c_abi(self) -> Self::Pointer {
                extern "C" fn call<Stub: Fn($($type),*) -> R, R, $($type),*>($($value: $type),*) -> R {
                    const { assert!(size_of::<Stub>() == 0) };
                    // SAFETY: the type has no bytes and is `Copy`, and `with_c_abi` was given one.
                    let stub: Stub = unsafe { std::mem::zeroed() };
                    stub($($value),*)
                }
                call::<Stub, R, $($type),*>
            }
        }
        foreign_stubs!(@fewer $($type $value)*);
    };
    (@fewer) => {};
    (@fewer $type:ident $value:ident $($rest:tt)*) => { foreign_stubs!($($rest)*); };
}

foreign_stubs!(A a B b C c D d E e F f G g H h);
