//! An SMT solver as a child process, so that it can be timed out, capped and killed.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;

use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal};

use super::descendants::with_descendants;
use crate::Solvers;

/// Z3 refuses a limit that does not fit its own integers.
const MOST_MEGABYTES: u64 = 1 << 24;
/// The query's number follows, so that no reply is taken for another query's.
const END_OF_REPLY: &str = "end of reply ";
/// Far more than the values of any query.
const LONGEST_REPLY: u64 = 16 << 20;

/// What a process printed for one query.
pub struct Reply {
    pub process: u32,
    pub text: Result<String, Breakdown>,
}

/// Why a process is of no more use.
#[derive(Clone, Copy)]
pub enum Breakdown {
    Stopped,
    Flooded,
    OutOfTurn,
}

fn read_reply(output: &mut impl BufRead, number: u64) -> Result<String, Breakdown> {
    let (mut output, mut text) = (output.take(LONGEST_REPLY), String::new());
    loop {
        let mut line = Vec::new();
        if output.read_until(b'\n', &mut line).unwrap_or(0) == 0 {
            return Err(if output.limit() == 0 { Breakdown::Flooded } else { Breakdown::Stopped });
        }
        let line = String::from_utf8_lossy(&line);
        match line.strip_prefix(END_OF_REPLY) {
            Some(own) if own.trim_end().parse() == Ok(number) => return Ok(text),
            Some(_) => return Err(Breakdown::OutOfTurn),
            None => text += &line,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Brand {
    Z3,
    Bitwuzla,
}

pub struct Process {
    pub brand: Brand,
    child: Child,
    queries: Sender<String>,
    asked: u64,
}

impl Brand {
    /// None if it is not installed.
    fn command(self, solvers: &Solvers, memory_limit: u64) -> Option<Command> {
        let mut command;
        match self {
            Self::Z3 => {
                command = Command::new(solvers.z3.as_ref()?);
                let megabytes = (memory_limit >> 20).clamp(1, MOST_MEGABYTES);
                command.args(["-in", "-smt2"]).arg(format!("-memory:{megabytes}"));
            }
            Self::Bitwuzla => {
                let bitwuzla = solvers.bitwuzla.as_ref()?;
                command = Command::new(&bitwuzla.python);
                // Isolated, so that no file in the user's folder is taken for a module.
                command.args(["-I", "-S", "-c", include_str!("bitwuzla.py")]);
                command.arg(&bitwuzla.folder).arg(END_OF_REPLY);
            }
        }
        Some(command)
    }
}

impl Process {
    pub fn start(
        brand: Brand,
        solvers: &Solvers,
        memory_limit: u64,
        replies: Sender<Reply>,
    ) -> io::Result<Self> {
        let mut command = brand
            .command(solvers, memory_limit)
            .ok_or_else(|| io::Error::other("it is missing"))?;
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        die_with_parent(&mut command);
        let mut child = command.spawn()?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");

        // A solver that stops reading must not block the search.
        let (queries, unsent) = mpsc::channel::<String>();
        thread::spawn(move || {
            unsent.iter().try_for_each(|query| input.write_all(query.as_bytes()))
        });
        let process = child.id();
        thread::spawn(move || {
            let mut output = BufReader::new(output);
            for number in 1.. {
                let text = read_reply(&mut output, number);
                let is_last = text.is_err();
                if replies.send(Reply { process, text }).is_err() || is_last {
                    break;
                }
            }
        });
        Ok(Self { brand, child, queries, asked: 0 })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Its own id, and those of the processes below it.
    pub fn ids(&self) -> Vec<u32> {
        with_descendants(self.id())
    }

    /// Each query meets a fresh solver: Z3's incremental mode is much slower on hard arithmetic.
    pub fn ask(&mut self, query: &str) {
        self.asked += 1;
        let end = format!("{END_OF_REPLY}{}", self.asked);
        let _ = self.queries.send(match self.brand {
            Brand::Z3 => format!("{query}(echo \"{end}\")\n(reset)\n"),
            Brand::Bitwuzla => format!("{query}{end}\n"),
        });
    }

    pub fn pause(&self) {
        self.signal(Signal::STOP);
    }

    pub fn resume(&self) {
        self.signal(Signal::CONT);
    }

    fn signal(&self, signal: Signal) {
        let ids = self.ids().into_iter().filter_map(|id| Pid::from_raw(id.try_into().ok()?));
        ids.for_each(|id| _ = kill_process(id, signal));
    }

    /// One that has left its parent dies later, with the process group of the engine.
    fn end(&mut self) -> io::Result<ExitStatus> {
        // Once it has been waited for, its id may be another's.
        if self.child.try_wait()?.is_none() {
            self.signal(Signal::KILL);
        }
        self.child.wait()
    }

    /// Whether the process, having died, says that it ran out of memory.
    pub fn ran_out_of_memory(&mut self) -> bool {
        const MEMORY_OUT: i32 = 101;
        self.end().is_ok_and(|status| status.code() == Some(MEMORY_OUT))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

#[allow(unsafe_code)]
fn die_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one system call, so it may run between fork and exec.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}
