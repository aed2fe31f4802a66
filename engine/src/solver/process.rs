//! An SMT solver as a child process, so that it can be timed out, capped and killed.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Sender};
use std::thread;

use rustix::process::{Pid, Signal, kill_process, set_parent_process_death_signal};

use crate::Solvers;

/// Z3 refuses a limit that does not fit its own integers.
const MOST_MEGABYTES: u64 = 1 << 24;
const END_OF_REPLY: &str = "end of reply";

/// What a process printed for one query, or nothing if it died first.
pub struct Reply {
    pub process: u32,
    pub text: Option<String>,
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
            let mut text = String::new();
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                if line == END_OF_REPLY {
                    let _ = replies.send(Reply { process, text: Some(std::mem::take(&mut text)) });
                } else {
                    text.extend([&line, "\n"]);
                }
            }
            let _ = replies.send(Reply { process, text: None });
        });
        Ok(Self { brand, child, queries })
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// Each query meets a fresh solver: Z3's incremental mode is much slower on hard arithmetic.
    pub fn ask(&self, query: &str) {
        let _ = self.queries.send(match self.brand {
            Brand::Z3 => format!("{query}(echo \"{END_OF_REPLY}\")\n(reset)\n"),
            Brand::Bitwuzla => format!("{query}{END_OF_REPLY}\n"),
        });
    }

    pub fn pause(&self) {
        let _ = kill_process(Pid::from_child(&self.child), Signal::STOP);
    }

    pub fn resume(&self) {
        let _ = kill_process(Pid::from_child(&self.child), Signal::CONT);
    }

    /// Whether the process, having died, says that it ran out of memory.
    pub fn ran_out_of_memory(&mut self) -> bool {
        const MEMORY_OUT: i32 = 101;
        let _ = self.child.kill();
        self.child.wait().is_ok_and(|status| status.code() == Some(MEMORY_OUT))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[allow(unsafe_code)]
fn die_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one system call, so it may run between fork and exec.
    unsafe { command.pre_exec(|| Ok(set_parent_process_death_signal(Some(Signal::KILL))?)) };
}
