//! A single-threaded executor for `async` harnesses. It polls without waiting to be woken.

use std::cell::{Cell, RefCell};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

type Task = Pin<Box<dyn Future<Output = ()>>>;

thread_local! {
    /// Tasks that the executor has yet to pick up. `None` while there is no executor.
    static SPAWNED: RefCell<Option<Vec<Task>>> = const { RefCell::new(None) };
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(value) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return value;
        }
    }
}

/// Whether a schedule that picks a finished task may be left out.
pub enum SchedulingAssumption {
    CanAssumeRunning,
    CannotAssumeRunning,
}

pub trait SchedulingStrategy {
    /// The index of the task to poll next.
    fn pick_task(&mut self, num_tasks: usize) -> (usize, SchedulingAssumption);
}

#[derive(Default)]
pub struct RoundRobin {
    last: usize,
}

impl SchedulingStrategy for RoundRobin {
    fn pick_task(&mut self, num_tasks: usize) -> (usize, SchedulingAssumption) {
        self.last = (self.last + 1) % num_tasks;
        (self.last, SchedulingAssumption::CannotAssumeRunning)
    }
}

/// Runs `future` and every task that it spawns to their ends.
pub fn block_on_with_spawn<F: Future<Output = ()> + 'static>(
    future: F,
    mut strategy: impl SchedulingStrategy,
) {
    assert!(SPAWNED.replace(Some(Vec::new())).is_none(), "an executor is already running");
    let mut tasks: Vec<Option<Task>> = vec![Some(Box::pin(future))];
    while tasks.iter().any(Option::is_some) {
        let (index, assumption) = strategy.pick_task(tasks.len());
        match &mut tasks[index] {
            Some(task) => {
                if task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_ready() {
                    tasks[index] = None;
                }
            }
            None => crate::assume(matches!(assumption, SchedulingAssumption::CannotAssumeRunning)),
        }
        tasks.extend(SPAWNED.replace(Some(Vec::new())).into_iter().flatten().map(Some));
    }
    SPAWNED.set(None);
}

/// Ready once its task has finished.
pub struct JoinHandle(Rc<Cell<bool>>);

impl Future for JoinHandle {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if self.0.get() { Poll::Ready(()) } else { Poll::Pending }
    }
}

pub fn spawn<F: Future<Output = ()> + 'static>(future: F) -> JoinHandle {
    let finished = Rc::new(Cell::new(false));
    let handle = JoinHandle(Rc::clone(&finished));
    let task = Box::pin(async move {
        future.await;
        finished.set(true);
    });
    SPAWNED.with_borrow_mut(|spawned| {
        spawned.as_mut().expect("`spawn` needs `block_on_with_spawn`").push(task);
    });
    handle
}

/// Lets the other tasks run once.
pub fn yield_now() -> impl Future<Output = ()> {
    let mut yielded = false;
    std::future::poll_fn(move |_| match std::mem::replace(&mut yielded, true) {
        true => Poll::Ready(()),
        false => Poll::Pending,
    })
}
