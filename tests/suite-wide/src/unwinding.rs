//! Destructors that run during a panic, and panics that are caught.

use std::cell::Cell;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::Mutex;

use kani::any;

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)()
    }
}

fn abort_if(condition: bool) {
    if condition {
        std::process::abort()
    }
}

#[kani::proof]
#[kani::should_panic]
fn refuted_destructor_aborts() {
    let x: u8 = any();
    let _guard = OnDrop(|| abort_if(x == 77));
    panic!("expected")
}

#[kani::proof]
#[kani::should_panic]
fn refuted_destructor_aborts_only_while_panicking() {
    let x: u8 = any();
    let _guard = OnDrop(|| abort_if(x == 77 && std::thread::panicking()));
    assert!(x < 3);
}

#[kani::proof]
#[kani::should_panic]
fn refuted_destructor_panics_again() {
    let x: u8 = any();
    let _guard = OnDrop(|| assert!(x != 77));
    assert!(x < 3);
}

#[kani::proof]
#[kani::should_panic]
fn refuted_panic_reaches_a_c_function() {
    extern "C" fn check(x: u8) {
        assert!(x != 77);
    }
    let x: u8 = any();
    assert!(x != 0);
    check(x);
}

#[kani::proof]
#[kani::should_panic]
fn ub_destructor_frees_twice() {
    let (x, shared): (u8, _) = (any(), Box::new(1u8));
    let raw = &raw const *shared;
    let _guard = OnDrop(|| {
        if x == 77 {
            drop(unsafe { Box::from_raw(raw.cast_mut()) })
        }
    });
    panic!("expected")
}

#[kani::proof]
#[kani::should_panic]
fn proved_collections_are_dropped_cleanly() {
    let items = vec![String::from("a"), String::from("b")];
    let lengths: Vec<_> =
        items.into_iter().map(|item| item.repeat(1 / usize::from(any::<bool>()))).collect();
    assert_eq!(lengths.len(), 2);
}

#[kani::proof]
#[kani::should_panic]
fn refuted_abort_after_a_caught_panic() {
    let x: u8 = any();
    assert!(x != 0);
    abort_if(catch_unwind(|| assert!(x != 77)).is_err());
}

#[kani::proof]
fn proved_panic_is_caught_after_destructors_ran() {
    let (x, drops): (u8, _) = (any(), Cell::new(0));
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let _guard = OnDrop(|| drops.set(drops.get() + 1));
        100 / x
    }));
    assert_eq!((outcome.is_err(), drops.get()), (x == 0, 1));
    assert!(!std::thread::panicking());
}

#[kani::proof]
fn refuted_lock_is_never_poisoned() {
    let (x, lock): (u32, _) = (any(), Mutex::new(()));
    let _ = catch_unwind(|| {
        let _held = lock.lock();
        assert!(x != 123_456);
    });
    assert!(!lock.is_poisoned());
}

#[kani::proof]
fn unproved_payload_is_not_text() {
    let payload = catch_unwind(|| panic!("text")).unwrap_err();
    assert!(!payload.is::<&str>());
}

#[kani::proof]
fn unproved_payload_has_a_destructor() {
    let _ = catch_unwind(|| std::panic::resume_unwind(Box::new(OnDrop(|| abort_if(true)))));
}
