//! Runs a harness's native code on given draws.

use std::fmt::Write as _;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use refute_engine::Draw;
use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};

use crate::attempt::Attempt;
use crate::family::Family;
use crate::log::{Ending, Run};
use crate::stored::scalar_name;

#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub time: Duration,
    pub memory: u64,
}

/// The harness's stack, which is reserved but hardly used, and the runtime's own needs.
const MEMORY_ALLOWANCE: u64 = 1 << 30;
/// How long a run that is out of time gets to log where it is.
const LAST_WORDS: Duration = Duration::from_secs(2);
/// A run that catches panics or draws in an endless loop would otherwise fill the memory.
const LONGEST_LOG: u64 = 64 << 20;
/// These come from the user, the kernel's want of memory or a limit, and say nothing of the code.
const OUTSIDE_SIGNALS: [Signal; 6] =
    [Signal::HUP, Signal::INT, Signal::KILL, Signal::TERM, Signal::XCPU, Signal::XFSZ];

/// Where a run's draws come from.
#[derive(Clone, Copy)]
pub enum Feed<'a> {
    Draws(&'a [Draw]),
    /// The values of a Kani playback test.
    Playback(&'a [Vec<u8>]),
}

/// `binary` starts the replay binary.
pub fn run_natively(
    mut binary: Command,
    entry: &str,
    feed: Feed,
    limits: Limits,
) -> io::Result<Run> {
    // In a file, a full disk would cut the log short, and a run that passed would seem to have exited.
    let (log, childs_end) = UnixStream::pair()?;
    binary.env("REFUTE_REPLAY", "1").stdout(OwnedFd::from(childs_end));
    let mut child = Family::spawn(binary.stdin(Stdio::piped()).stderr(Stdio::null()))?;

    // The child waits for its input, so the limits are in place before the harness starts.
    limit_process(&child, limits.memory);
    let (status, text) = std::thread::scope(|scope| {
        let reader = scope.spawn(|| {
            let mut text = Vec::new();
            let read = (&log).take(LONGEST_LOG).read_to_end(&mut text);
            log.shutdown(Shutdown::Read).and(read).map(|_| text)
        });
        let script = script(entry, feed);
        // If the child does not read it, its log says that the harness never started.
        let _ = child.stdin.take().map(|mut input| input.write_all(script.as_bytes()));
        let status = wait(&mut child, limits.time);
        drop(child);
        // What is written is still read. A process that has escaped cannot hold up the end.
        let _ = log.shutdown(Shutdown::Read);
        (status, reader.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
    });
    let text = text?;
    if text.len() as u64 == LONGEST_LOG {
        let why = format!("its draws and caught panics filled a log of {} MiB", LONGEST_LOG >> 20);
        return Ok(Run::from_log("start", Ending::Unsupported(why)));
    }
    Ok(Run::from_log(&String::from_utf8_lossy(&text), status?.map_or(Ending::TimedOut, ending)))
}

/// Of a process that ended within its harness.
fn ending(status: ExitStatus) -> Ending {
    Ending::Died(match (status.signal(), status.code()) {
        (Some(signal), _) if OUTSIDE_SIGNALS.map(Signal::as_raw).contains(&signal) => {
            return Ending::Unsupported(format!("it was killed from outside, by signal {signal}"));
        }
        (Some(6), _) => "the process aborted".to_owned(),
        (Some(11), _) => "the process had a segmentation fault or overflowed its stack".to_owned(),
        (Some(signal), _) => format!("the process was ended by signal {signal}"),
        (None, code) => format!("the process exited with status {}", code.unwrap_or_default()),
    })
}

/// What the runtime reads to learn which harness to run, and on what.
pub(crate) fn script(entry: &str, feed: Feed) -> String {
    let mut script = format!("{entry}\n");
    let _ = match feed {
        Feed::Draws(draws) => draws
            .iter()
            .try_for_each(|draw| writeln!(script, "{} {}", scalar_name(draw.scalar), draw.bits)),
        Feed::Playback(values) => values.iter().try_for_each(|bytes| {
            writeln!(script, "kani {}", Vec::from_iter(bytes.iter().map(u8::to_string)).join(" "))
        }),
    };
    script
}

/// Caps the memory of a process that runs a harness, and keeps it from dumping core.
pub fn limit_process(child: &Child, memory: u64) {
    for (resource, limit) in
        [(Resource::Data, memory.saturating_add(MEMORY_ALLOWANCE)), (Resource::Core, 0)]
    {
        let limit = Rlimit { current: Some(limit), maximum: Some(limit) };
        // This fails only if the user's own limit is tighter, or the child has already gone.
        let _ = prlimit(Some(Pid::from_child(child)), resource, limit);
    }
}

/// Ends the child once `limit` has passed, after asking it where it is.
fn wait(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let status = wait_for(child, limit)?;
    if status.is_none() {
        kill_process(Pid::from_child(child), Signal::QUIT)?;
        wait_for(child, LAST_WORDS)?;
        child.kill()?;
        child.wait()?;
    }
    Ok(status)
}

/// Nearly every run is over in a millisecond or two.
fn wait_for(child: &mut Child, limit: Duration) -> io::Result<Option<ExitStatus>> {
    let start = Instant::now();
    while start.elapsed() < limit {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        std::thread::sleep(
            (start.elapsed() / 4).clamp(Duration::from_micros(200), Duration::from_millis(20)),
        );
    }
    Ok(None)
}

/// The replay binary, kept running to try many inputs quickly. It logs nothing.
pub struct Probe {
    _family: Family,
    requests: ChildStdin,
    answers: BufReader<ChildStdout>,
}

impl Probe {
    pub fn start(mut binary: Command, entry: &str, memory: u64) -> io::Result<Self> {
        binary.env("REFUTE_PROBE", entry).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child = Family::spawn(binary.stderr(Stdio::null()))?;
        limit_process(&child, memory);
        let pipes = child.stdin.take().zip(child.stdout.take());
        let (requests, answers) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Self { _family: child, requests, answers: BufReader::new(answers) })
    }

    /// `None` if the probe has broken down. It limits the time of each attempt itself.
    pub fn attempt(&mut self, draws: &[Draw]) -> Option<Attempt> {
        self.requests.write_all(Attempt::request(draws).as_bytes()).ok()?;
        let mut answer = String::new();
        self.answers.read_line(&mut answer).ok()?;
        Attempt::parse(&answer)
    }
}
