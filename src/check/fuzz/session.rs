//! One process of the fuzzer. `runtime/fuzzer/channel.rs` is the other end of its pipes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{ChildStdin, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::{Context, Result};
use refute_engine::{Draw, Sizes};
use refute_witnesses::{Attempt, Family, limit_process};

use crate::cache;
use crate::obligation::Obligation;
use crate::project::Project;

/// The fuzzer ends each run itself, so one that is silent for this long has broken down.
const ANSWER_TIME: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub runs: u64,
    pub rejected: u64,
    /// They took too long, or met something unsupported.
    pub unfinished: u64,
    pub edges: u64,
}

pub enum Notice {
    Progress(Coverage),
    /// The fuzzer now waits for attempts, and then to be told to go on.
    Found(Attempt),
    Done,
    /// The process has gone without a word.
    Lost,
}

impl Notice {
    fn parse(line: &str) -> Option<Self> {
        if let Some(numbers) = line.strip_prefix("progress ") {
            let mut numbers = numbers.split(' ').map_while(|number| number.parse().ok());
            let [runs, rejected, unfinished, edges] = [(); 4].map(|()| numbers.next());
            let (runs, rejected, unfinished, edges) = (runs?, rejected?, unfinished?, edges?);
            return Some(Self::Progress(Coverage { runs, rejected, unfinished, edges }));
        }
        if line == "done" { Some(Self::Done) } else { Attempt::parse(line).map(Self::Found) }
    }
}

pub struct Session {
    child: Family,
    orders: ChildStdin,
    notices: Receiver<Notice>,
}

impl Session {
    pub fn start(
        project: &Project,
        obligation: &Obligation,
        program: &Path,
        seed: u64,
        most_runs: u64,
    ) -> Result<Self> {
        let (settings, corpus) = (&obligation.package.settings, project.work.join("corpus"));
        std::fs::create_dir_all(&corpus)?;
        let (Sizes { scalars, items, calls }, memory) =
            (settings.fuzzing_sizes(), settings.memory().as_u64());
        let numbers = [seed, scalars.into(), items.into(), calls.into(), memory, most_runs];
        let mut command = obligation.command(program);
        command.arg(obligation.harness.entry());
        command.arg(corpus.join(cache::key(&obligation.id))).args(numbers.map(|n| n.to_string()));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = Family::spawn(&mut command)?;
        limit_process(&child, memory);
        let (orders, output) =
            child.stdin.take().zip(child.stdout.take()).context("the fuzzer has no pipes")?;
        let (sender, notices) = mpsc::channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(output).lines().map_while(Result::ok);
            lines.map_while(|line| Notice::parse(&line)).try_for_each(|each| sender.send(each).ok())
        });
        Ok(Self { child, orders, notices })
    }

    pub fn notice(&mut self, patience: Duration) -> Option<Notice> {
        match self.notices.recv_timeout(patience) {
            Ok(notice) => Some(notice),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Notice::Lost),
        }
    }

    pub fn attempt(&mut self, draws: &[Draw]) -> Option<Attempt> {
        self.orders.write_all(Attempt::request(draws).as_bytes()).ok()?;
        match self.notice(ANSWER_TIME) {
            Some(Notice::Found(attempt)) => Some(attempt),
            _ => {
                let _ = self.child.kill();
                None
            }
        }
    }

    /// If the process has gone, the next notice says so.
    pub fn go_on(&mut self, is_settled: bool) {
        let _ = self.orders.write_all(if is_settled { b"mute\n" } else { b"resume\n" });
    }
}
