//! The switches that `REFUTE_SWITCHES` lists. They are kept off the heap, which the fuzzer resets.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

const MOST: usize = 1024;
const UNREAD: usize = usize::MAX;

static KEYS: [AtomicU64; MOST] = [const { AtomicU64::new(0) }; MOST];
static COUNT: AtomicUsize = AtomicUsize::new(UNREAD);

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
}

fn keys() -> &'static [AtomicU64] {
    if COUNT.load(Relaxed) == UNREAD {
        // SAFETY: the name ends in a zero, and the result is null or such a text.
        let list = unsafe {
            getenv(c"REFUTE_SWITCHES".as_ptr()).as_ref().map(|list| CStr::from_ptr(list))
        };
        let list = list.and_then(|list| list.to_str().ok()).unwrap_or_default();
        let given = list.split(',').filter_map(|key| key.parse().ok());
        let stored = KEYS.iter().zip(given).map(|(slot, key)| slot.store(key, Relaxed));
        COUNT.store(stored.count(), Relaxed);
    }
    &KEYS[..COUNT.load(Relaxed)]
}

#[unsafe(no_mangle)]
pub fn __refute_has_switches() -> bool {
    !keys().is_empty()
}

#[unsafe(no_mangle)]
pub fn __refute_is_on(key: u64) -> bool {
    keys().iter().any(|known| known.load(Relaxed) == key)
}
