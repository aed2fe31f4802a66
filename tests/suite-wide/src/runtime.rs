//! Statics, thread-locals, locks, channels, futures and printing, all on one thread.
use std::cell::RefCell;
use std::fmt;
use std::future::{poll_fn, Future};
use std::io::{Cursor, Read, Write};
use std::pin::pin;
use std::sync::atomic::{AtomicI8, AtomicU16, Ordering::SeqCst};
use std::sync::{mpsc, LazyLock, Mutex, RwLock};
use std::task::{Context, Poll, Waker};

#[kani::proof]
fn proved_mutable_static_starts_fresh_on_each_path() {
    static mut CALLS: u32 = 40;
    fn count() -> u32 {
        unsafe {
            CALLS += 1;
            CALLS
        }
    }
    let twice: bool = kani::any();
    if twice {
        count();
    }
    assert_eq!(count(), 41 + u32::from(twice));
}

#[kani::proof]
fn refuted_statics_that_point_at_each_other() {
    struct Node(u8, &'static Node);
    static A: Node = Node(1, &B);
    static B: Node = Node(2, &C);
    static C: Node = Node(0, &A);
    let hops: u8 = kani::any_where(|&hops| hops < 3);
    let _ = 100 / (0..hops).fold(&A, |node, _| node.1).0;
}

thread_local!(static NAMES: RefCell<Vec<u32>> = RefCell::new(vec![0]));

#[kani::proof]
fn proved_thread_local_with_a_destructor() {
    let id: u32 = kani::any();
    NAMES.with_borrow_mut(|names| names.push(id));
    assert_eq!(NAMES.take(), [0, id]);
}

#[kani::proof]
fn refuted_thread_local_entered_twice() {
    let id: u32 = kani::any();
    NAMES.with_borrow(|names| {
        if id == names[0] + 31_337 {
            NAMES.with_borrow_mut(|names| names.push(id));
        }
    });
}

#[kani::proof]
fn proved_lazy_lock_runs_once() {
    static RUNS: AtomicU16 = AtomicU16::new(0);
    static SQUARES: LazyLock<Vec<usize>> = LazyLock::new(|| {
        RUNS.fetch_add(1, SeqCst);
        (0..8).map(|i| i * i).collect()
    });
    let at: usize = kani::any();
    if at < 8 {
        assert_eq!(SQUARES[at], at * at);
    }
    assert_eq!(SQUARES.len(), 8);
    assert_eq!(RUNS.load(SeqCst), 1);
}

#[kani::proof]
fn proved_rw_lock_admits_readers_or_a_writer() {
    let lock = RwLock::new(0u32);
    let value: u32 = kani::any();
    *lock.write().unwrap() = value;
    let reader = kani::any::<bool>().then(|| lock.read().unwrap());
    assert_eq!(lock.try_write().is_err(), reader.is_some());
    drop(reader);
    assert_eq!(*lock.read().unwrap(), value);
}

#[kani::proof]
fn refuted_mutex_is_always_free() {
    let lock = Mutex::new(());
    let _held = (kani::any::<u32>() == 0x10c4_10c4).then(|| lock.lock().unwrap());
    assert!(lock.try_lock().is_ok());
}

/// The failing input deadlocks.
#[kani::proof]
fn partial_mutex_locked_twice() {
    let lock = Mutex::new(());
    let _held = (kani::any::<u32>() == 0x10c4_10c4).then(|| lock.lock().unwrap());
    drop(lock.lock());
}

#[kani::proof]
fn proved_atomics_wrap_and_compare_with_sign() {
    let (a, b): (i8, i8) = kani::any();
    let cell = AtomicI8::new(a);
    assert_eq!(cell.fetch_min(b, SeqCst), a);
    assert_eq!(cell.fetch_sub(1, SeqCst), a.min(b));
    assert_eq!(cell.fetch_nand(b, SeqCst), a.min(b).wrapping_sub(1));
    assert_eq!(cell.into_inner(), !(a.min(b).wrapping_sub(1) & b));
}

#[kani::proof]
fn refuted_compare_exchange_always_misses() {
    let cell = AtomicU16::new(kani::any());
    assert!(cell.compare_exchange(0xbeef, 0, SeqCst, SeqCst).is_err());
}

#[kani::proof]
fn proved_channel_keeps_its_order() {
    let (first, second): (u32, u32) = kani::any();
    let (sender, receiver) = mpsc::channel();
    sender.send(first).unwrap();
    sender.send(second).unwrap();
    drop(sender);
    assert!(receiver.try_iter().eq([first, second]));
    assert_eq!(receiver.try_recv(), Err(mpsc::TryRecvError::Disconnected));
}

#[kani::proof]
fn refuted_channel_of_one_has_room_for_a_retry() {
    let (sender, _receiver) = mpsc::sync_channel(1);
    let message: u32 = kani::any();
    sender.try_send(message).unwrap();
    if message == 503_503 {
        sender.try_send(message).unwrap();
    }
}

/// The future's output, and how many polls it took.
fn block_on<T>(future: impl Future<Output = T>) -> (T, u32) {
    let mut future = pin!(future);
    let mut polls = 0;
    loop {
        polls += 1;
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return (output, polls);
        }
    }
}

async fn later(value: u16) -> u16 {
    let mut ready = false;
    poll_fn(
        |_| if std::mem::replace(&mut ready, true) { Poll::Ready(value) } else { Poll::Pending },
    )
    .await
}

#[kani::proof]
fn proved_locals_survive_an_await() {
    let (a, b): (u16, u16) = kani::any();
    let sum = async { u32::from(later(a).await) + u32::from(later(b).await) };
    assert_eq!(block_on(sum), (u32::from(a) + u32::from(b), 3));
}

#[kani::proof]
fn refuted_overflow_after_an_await() {
    let (a, b): (u16, u16) = kani::any();
    kani::assume(a <= 0x8000 && b <= 0x8000);
    block_on(async { later(a).await + later(b).await });
}

struct Weekday(u8);

impl fmt::Display for Weekday {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"][usize::from(self.0)])
    }
}

#[kani::proof]
fn proved_display_runs_under_println() {
    println!("{}", Weekday(kani::any::<u8>() % 7));
}

#[kani::proof]
fn refuted_display_panics_under_println() {
    println!("{}", Weekday(kani::any::<u8>() % 8));
}

#[kani::proof]
fn refuted_display_panics_under_eprintln() {
    eprintln!("{} is {}", "today", Weekday(kani::any::<u8>() % 8));
}

#[kani::proof]
fn refuted_display_error_panics_in_to_string() {
    struct Checked(u32);
    impl fmt::Display for Checked {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            if self.0 == 404_404 {
                Err(fmt::Error)
            } else {
                f.write_str("fine")
            }
        }
    }
    let _ = Checked(kani::any()).to_string();
}

#[kani::proof]
fn proved_cursor_reads_what_was_written() {
    let (word, len): (u32, usize) = kani::any();
    kani::assume(len <= 4);
    let mut buffer = Vec::new();
    buffer.write_all(&word.to_be_bytes()[..len]).unwrap();
    let mut back = [0; 4];
    match Cursor::new(buffer).read_exact(&mut back) {
        Ok(()) => assert_eq!(u32::from_be_bytes(back), word),
        Err(error) => assert!(len < 4 && error.kind() == std::io::ErrorKind::UnexpectedEof),
    }
}
