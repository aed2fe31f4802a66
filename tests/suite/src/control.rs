use std::cell::{Cell, RefCell};
use std::num::NonZeroU8;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

#[kani::proof]
fn refuted_after_five_thousand_rounds() {
    let key: u32 = kani::any();
    let mut state = 1u32;
    for _ in 0..5000 {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
    }
    assert_ne!(key ^ 0x5555_5555, state);
}

#[kani::proof]
#[kani::unwind(6)]
fn bounded_halving_is_cut_short() {
    let mut n: u64 = kani::any();
    let mut steps = 0u32;
    while n > 0 {
        n /= 2;
        steps += 1;
    }
    assert!(steps <= 64);
}

#[kani::proof]
fn proved_halving_needs_no_bound() {
    let mut n: u64 = kani::any();
    let mut steps = 0u32;
    while n > 0 {
        n /= 2;
        steps += 1;
    }
    assert!(steps <= 64);
}

#[kani::proof]
fn refuted_only_in_round_two_hundred() {
    let n: u64 = kani::any();
    let mut count = 0u64;
    while count < n {
        count += 1;
        assert!(count != 200 || n != 0x00c0_ffee_0000_00c8);
    }
}

#[kani::proof]
fn proved_recursive_sum() {
    fn sum(n: u32) -> u32 {
        if n == 0 {
            0
        } else {
            n + sum(n - 1)
        }
    }
    let n: u32 = kani::any();
    kani::assume(n <= 20);
    assert_eq!(2 * sum(n), n * (n + 1));
}

trait Shape {
    fn area(&self) -> u16;
}
struct Square(u8);
struct Strip(u8, u16);
impl Shape for Square {
    fn area(&self) -> u16 {
        u16::from(self.0) * u16::from(self.0)
    }
}
impl Shape for Strip {
    fn area(&self) -> u16 {
        u16::from(self.0) * self.1
    }
}

#[kani::proof]
fn refuted_through_a_trait_object() {
    let shape: Box<dyn Shape> =
        if kani::any() { Box::new(Square(kani::any())) } else { Box::new(Strip(kani::any(), 258)) };
    let _ = shape.area();
}

#[kani::proof]
fn proved_table_of_function_pointers() {
    let table: [fn(u8) -> u8; 3] = [|x| x / 2, |x| x & 0x7f, |x| x.saturating_sub(128)];
    let (which, x): (usize, u8) = kani::any();
    assert!(table[which % 3](x) < 128);
}

#[kani::proof]
fn proved_each_guard_drops_once() {
    struct Guard<'a>(&'a Cell<u8>);
    impl Drop for Guard<'_> {
        fn drop(&mut self) {
            self.0.set(self.0.get() + 1);
        }
    }
    let drops = Cell::new(0);
    {
        let (first, _second) = (Guard(&drops), Guard(&drops));
        if kani::any() {
            drop(first);
        }
    }
    assert_eq!(drops.get(), 2);
}

#[kani::proof]
fn proved_only_valid_values_are_generated() {
    let (n, c, b): (Option<NonZeroU8>, char, bool) = kani::any();
    assert!(n.is_none_or(|n| n.get() > 0));
    assert!(char::from_u32(c as u32).is_some());
    assert!(b as u8 <= 1);
}

#[kani::proof]
fn refuted_second_borrow() {
    let cell = Rc::new(RefCell::new(0u32));
    let alias = Rc::clone(&cell);
    let reader = (kani::any::<u64>() == 0xfeed_face_0bad_f00d).then(|| alias.borrow());
    *cell.borrow_mut() += 1;
    drop(reader);
}

#[kani::proof]
fn proved_statics_locks_and_atomics() {
    static SEEN: AtomicU32 = AtomicU32::new(0);
    static LIMIT: OnceLock<u32> = OnceLock::new();
    thread_local!(static LAST: Cell<u32> = const { Cell::new(0) });
    let x: u32 = kani::any();
    let shared = Arc::new(Mutex::new(x));
    *shared.lock().unwrap() %= *LIMIT.get_or_init(|| 10);
    LAST.set(*shared.lock().unwrap());
    SEEN.fetch_max(LAST.get(), Ordering::SeqCst);
    assert!(SEEN.load(Ordering::SeqCst) < 10);
}

#[kani::proof]
fn proved_boxed_errors_and_printing() {
    fn narrow(x: u32) -> Result<u8, Box<dyn std::error::Error>> {
        Ok(u8::try_from(x)?)
    }
    let x: u32 = kani::any();
    println!("narrowing {x}");
    assert_eq!(narrow(x).is_ok(), x < 256);
}
