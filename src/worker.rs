//! The engine in a process of its own, so that a crash, a hang or a memory blow-up costs one
//! obligation and no more. Both ends of the pipe are here.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{ChildStdin, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, TryRecvError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};
use refute_engine::{
    Candidate, Gap, Library, LoadError, Observer, Program, Report, Request, Sources,
};
use refute_witnesses::Family;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::build::Toolchain;
use crate::process;

/// The engine recurses over terms, which can be very deep.
const STACK_BYTES: usize = 1 << 30;
const READER_STACK_BYTES: usize = 64 << 20;
/// The engine keeps its own limits. These say how far past them it may go before it is killed.
const TIME_GRACE: Duration = Duration::from_secs(3);
const MEMORY_GRACE: u64 = 256 << 20;
/// The watch slows from the first to the second as a check goes on.
const FIRST_WATCH_INTERVAL: Duration = Duration::from_micros(500);
const WATCH_INTERVAL: Duration = Duration::from_millis(10);

#[derive(Serialize, Deserialize)]
enum Order {
    /// These two have no answer. If they fail, so does the check that follows.
    OpenLibrary {
        sysroot: PathBuf,
        target_libdir: PathBuf,
    },
    Open(Sources),
    Check(Sources, Box<Request>),
    Confirmed(bool),
    /// The only order of its process.
    Instrument {
        sources: Sources,
        entries: Vec<String>,
        object: PathBuf,
    },
}

#[derive(Serialize, Deserialize)]
enum Notice {
    Confirm(Candidate),
    Deepening(u32),
    Done(Box<Report>),
    CannotLoad(String),
}

fn send(pipe: &mut impl Write, message: &impl Serialize) -> Result<()> {
    pipe.write_all((serde_json::to_string(message)? + "\n").as_bytes())?;
    Ok(pipe.flush()?)
}

fn receive<T: DeserializeOwned + Send + 'static>(pipe: impl Read + Send + 'static) -> Receiver<T> {
    let (sender, messages) = mpsc::channel();
    let reader = std::thread::Builder::new().stack_size(READER_STACK_BYTES).spawn(move || {
        let lines = BufReader::new(pipe).lines().map_while(Result::ok);
        let read = |line: String| {
            // The expressions of a proof nest deeply.
            let mut reader = serde_json::Deserializer::from_str(&line);
            reader.disable_recursion_limit();
            T::deserialize(&mut reader).ok()
        };
        lines.map_while(read).try_for_each(|message| sender.send(message).ok())
    });
    reader.expect("a thread can be started");
    messages
}

/// An observer with other work to do while the engine runs.
pub trait Rival: Observer {
    /// Called every few milliseconds. True stops the engine.
    fn has_won(&mut self) -> bool;
}

struct Bystander<'a>(&'a mut dyn Observer);

impl Observer for Bystander<'_> {
    fn confirm(&mut self, candidate: &Candidate) -> bool {
        self.0.confirm(candidate)
    }

    fn deepening(&mut self, bound: u32) {
        self.0.deepening(bound);
    }
}

impl Rival for Bystander<'_> {
    fn has_won(&mut self) -> bool {
        false
    }
}

/// Compiles the fuzzer's object file, in a process of its own.
pub fn instrument(
    sources: &Sources,
    entries: Vec<String>,
    object: &Path,
    is_cancelled: &AtomicBool,
) -> Result<()> {
    let (sources, object) = (sources.clone(), object.to_owned());
    let mut order = tempfile::tempfile()?;
    send(&mut order, &Order::Instrument { sources, entries, object })?;
    order.rewind()?;
    let mut command = process::command(std::env::current_exe()?);
    process::run_unless(command.arg("worker").stdin(order), is_cancelled)
}

/// The scheduler's end. The process starts when it is first needed, and again after it is lost.
/// It dies with the thread that started it.
#[derive(Default)]
pub struct Worker {
    running: Option<Running>,
    /// Killed, but not yet waited for, which would hold up a verdict.
    dying: Option<Running>,
}

struct Running {
    /// Its solvers end with it.
    child: Family,
    orders: ChildStdin,
    notices: Receiver<Notice>,
    stderr: std::fs::File,
}

impl Worker {
    /// Starts one now, which reads the standard library while the caller does something else.
    pub fn early(Toolchain { sysroot, target_libdir, .. }: &Toolchain) -> Self {
        let mut worker = Self { running: Running::start().ok(), dying: None };
        let (sysroot, target_libdir) = (sysroot.clone(), target_libdir.clone());
        worker.hint(&Order::OpenLibrary { sysroot, target_libdir });
        worker
    }

    /// Has an early one read the code that it will most likely be asked to check.
    pub fn expect(&mut self, sources: &Sources) {
        self.hint(&Order::Open(sources.clone()));
    }

    fn hint(&mut self, order: &Order) {
        self.running.take_if(|running| send(&mut running.orders, order).is_err());
    }

    /// An error means that the engine broke down.
    pub fn check(
        &mut self,
        sources: &Sources,
        request: &Request,
        observer: &mut dyn Observer,
    ) -> Result<Report> {
        self.race(sources, request, &mut Bystander(observer))
    }

    /// If the rival wins, the report says only that time ran out.
    pub fn race(
        &mut self,
        sources: &Sources,
        request: &Request,
        rival: &mut dyn Rival,
    ) -> Result<Report> {
        let mut running = self.running.take().map_or_else(Running::start, Ok)?;
        let report = running.check(sources, request, rival)?;
        // One that reached a limit may still be busy, or hold memory that the next would be charged for.
        let is_bloated =
            process::resident_bytes(running.child.id()) > Some(request.memory_limit / 2);
        if !is_bloated && !report.gaps.iter().any(|gap| matches!(gap, Gap::Time | Gap::Memory)) {
            self.running = Some(running);
        } else {
            let _ = running.child.kill();
            self.dying = Some(running);
        }
        Ok(report)
    }
}

impl Running {
    fn start() -> Result<Self> {
        let stderr = tempfile::tempfile()?;
        let mut command = process::command(std::env::current_exe()?);
        command.arg("worker").env("RUST_BACKTRACE", "0").stderr(stderr.try_clone()?);
        let mut child = Family::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()))
            .context("cannot start a worker")?;
        let (orders, output) =
            child.stdin.take().zip(child.stdout.take()).context("the worker has no pipes")?;
        Ok(Self { child, orders, notices: receive(output), stderr })
    }

    fn check(
        &mut self,
        sources: &Sources,
        request: &Request,
        observer: &mut dyn Rival,
    ) -> Result<Report> {
        // If the worker has died, that shows below.
        let _ = send(&mut self.orders, &Order::Check(sources.clone(), request.clone().into()));
        let began = Instant::now();
        let mut deadline = began + request.time_limit + TIME_GRACE;
        let memory_limit = request.memory_limit.saturating_add(MEMORY_GRACE);
        let gave_up = |gap| Ok(Report { gaps: vec![gap], ..Report::default() });
        loop {
            let interval = (began.elapsed() / 16).clamp(FIRST_WATCH_INTERVAL, WATCH_INTERVAL);
            match self.notices.recv_timeout(interval) {
                Ok(Notice::Done(report)) => return Ok(*report),
                Ok(Notice::CannotLoad(reason)) => {
                    bail!("the engine cannot read the compiled code: {reason}")
                }
                Ok(Notice::Deepening(bound)) => observer.deepening(bound),
                Ok(Notice::Confirm(candidate)) => {
                    let start = Instant::now();
                    let _ = send(&mut self.orders, &Order::Confirmed(observer.confirm(&candidate)));
                    deadline += start.elapsed();
                }
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.last_words()),
            }
            let start = Instant::now();
            if start > deadline || observer.has_won() {
                return gave_up(Gap::Time);
            }
            if start.elapsed() > WATCH_INTERVAL {
                deadline += start.elapsed();
            }
            if process::resident_bytes(self.child.id()) > Some(memory_limit) {
                return gave_up(Gap::Memory);
            }
        }
    }

    fn last_words(&mut self) -> anyhow::Error {
        let _ = self.child.kill();
        let status = self.child.wait().map(|status| status.to_string()).unwrap_or_default();
        let mut text = String::new();
        let _ = self.stderr.rewind().and_then(|()| self.stderr.read_to_string(&mut text));
        let lines = text.lines().filter(|line| !line.is_empty() && !line.starts_with("note:"));
        let lines: Vec<_> = lines.collect();
        let words = lines[lines.len().saturating_sub(3)..].join(" ");
        anyhow!(
            "the engine crashed, which is no fault of your code: {}",
            if words.is_empty() { status } else { words }
        )
    }
}

/// The worker's end: runs checks until the scheduler closes the pipe.
pub fn serve() -> Result<()> {
    let thread = std::thread::Builder::new().name("engine".to_owned()).stack_size(STACK_BYTES);
    thread.spawn(take_orders)?.join().unwrap_or_else(|_| std::process::exit(101))
}

fn take_orders() -> Result<()> {
    let (mut scheduler, mut loaded) = (Scheduler::listen(), Loaded::default());
    let mut has_checked = false;
    // Between checks, the next order is about to come.
    while let Some(order) = scheduler.next_order(loaded.library.as_ref().filter(|_| !has_checked)) {
        has_checked |= matches!(order, Order::Check(..));
        match order {
            Order::OpenLibrary { sysroot, target_libdir } => {
                loaded.library = Library::open(&sysroot, &target_libdir).ok();
            }
            Order::Open(sources) => _ = loaded.program(sources),
            Order::Check(sources, request) => {
                let notice = match loaded.program(sources) {
                    Ok(program) => Notice::Done(program.check(&request, &mut scheduler).into()),
                    Err(error) => Notice::CannotLoad(error.to_string()),
                };
                send(&mut std::io::stdout(), &notice)?;
            }
            Order::Instrument { sources, entries, object } => {
                return Ok(refute_engine::instrument(&sources, &entries, &object)?);
            }
            Order::Confirmed(_) => bail!("the worker was answered before it asked"),
        }
    }
    Ok(())
}

/// All the orders to one worker are about the same toolchain.
#[derive(Default)]
struct Loaded {
    library: Option<Library>,
    program: Option<(Sources, Program)>,
}

impl Loaded {
    fn program(&mut self, sources: Sources) -> Result<&Program, LoadError> {
        let library = match self.library.take() {
            Some(library) => library,
            None => Library::open(&sources.sysroot, &sources.target_libdir)?,
        };
        let library = self.library.insert(library);
        let program = match self.program.take().filter(|(known, _)| *known == sources) {
            Some((_, program)) => program,
            None => Program::with(library, &sources)?,
        };
        Ok(&self.program.insert((sources, program)).1)
    }
}

struct Scheduler(Receiver<Order>);

impl Scheduler {
    fn listen() -> Self {
        Self(receive(std::io::stdin()))
    }

    /// Reads ahead in the library while there is nothing else to do.
    fn next_order(&self, library: Option<&Library>) -> Option<Order> {
        loop {
            match self.0.try_recv() {
                Err(TryRecvError::Empty) if library.is_some_and(Library::read_ahead) => {}
                Err(_) => return self.0.recv().ok(),
                Ok(order) => return Some(order),
            }
        }
    }
}

impl Observer for Scheduler {
    fn confirm(&mut self, candidate: &Candidate) -> bool {
        send(&mut std::io::stdout(), &Notice::Confirm(candidate.clone())).is_ok()
            && matches!(self.0.recv(), Ok(Order::Confirmed(true)))
    }

    fn deepening(&mut self, bound: u32) {
        let _ = send(&mut std::io::stdout(), &Notice::Deepening(bound));
    }
}
