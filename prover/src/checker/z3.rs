//! Z3 as child processes, which are kept between questions.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::ops::DerefMut;
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use refute_specs::BigInt;

use super::smt::{Encoded, Encoder};
use super::{Checker, Question};
use crate::evaluate::{Assignment, Value};

/// The question's number follows, so that no reply is taken for another question's.
const END_OF_REPLY: &str = "end of reply ";
/// Far more than the values of any question.
const LONGEST_REPLY: u64 = 1 << 20;
/// How many characters of a senseless answer are shown.
const QUOTED: usize = 200;
const STOPPED: &str = "Z3 stopped without an answer";
/// Z3 keeps its own time limit, though not always.
const GRACE: Duration = Duration::from_millis(400);
const LONGEST_SEQUENCE: usize = 4;

/// A child, with whatever must end when it does.
type Started = Box<dyn DerefMut<Target = Child> + Send>;

struct Process {
    child: Started,
    scripts: Sender<String>,
    replies: Receiver<Result<String, &'static str>>,
    asked: u64,
}

pub struct Z3 {
    /// A child dies with the thread that starts it, so one thread starts them all.
    starter: Sender<Sender<io::Result<Started>>>,
    idle: Mutex<Vec<Process>>,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Z3 {
    /// The command runs Z3, with any limit on its memory. `spawn` starts each process of it.
    pub fn new<C: DerefMut<Target = Child> + Send + 'static>(
        mut command: Command,
        spawn: fn(&mut Command) -> io::Result<C>,
    ) -> Self {
        command
            .args(["-in", "-smt2"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let (starter, requests) = mpsc::channel::<Sender<_>>();
        std::thread::spawn(move || {
            for request in requests {
                let _ = request.send(spawn(&mut command).map(|child| Box::new(child) as Started));
            }
        });
        Self { starter, idle: Mutex::default() }
    }

    fn start(&self) -> io::Result<Process> {
        let (request, started) = mpsc::channel();
        self.starter.send(request).map_err(io::Error::other)?;
        let mut child = started.recv().map_err(io::Error::other)??;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((scripts, unsent), (answer, replies)) = (mpsc::channel::<String>(), mpsc::channel());
        std::thread::spawn(move || {
            unsent.iter().try_for_each(|script| input.write_all(script.as_bytes()))
        });
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            for number in 1.. {
                let reply = read_reply(&mut output, number);
                let is_last = reply.is_err();
                if answer.send(reply).is_err() || is_last {
                    break;
                }
            }
        });
        Ok(Process { child, scripts, replies, asked: 0 })
    }

    /// The answer to `check-sat`, and what follows it.
    fn ask(
        &self,
        script: &str,
        after: &str,
        patience: Duration,
    ) -> Result<(String, String), String> {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let mut process = idle
            .map_or_else(|| self.start(), Ok)
            .map_err(|why| format!("Z3 cannot be started: {why}"))?;
        let limit = patience.as_millis().clamp(1, u32::MAX.into());
        process.asked += 1;
        let end = format!("{END_OF_REPLY}{}", process.asked);
        let _ = process.scripts.send(format!(
            "(set-option :timeout {limit})\n{script}(check-sat)\n{after}(echo \"{end}\")\n(reset)\n"
        ));
        let reply = match process.replies.recv_timeout(patience + GRACE) {
            Ok(reply) => reply?,
            Err(RecvTimeoutError::Timeout) => return Ok(Default::default()),
            Err(RecvTimeoutError::Disconnected) => return Err(STOPPED.to_owned()),
        };
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(process);
        }
        match reply.split_once('\n') {
            Some((answer @ ("sat" | "unsat" | "unknown"), rest))
                if answer != "unsat" || rest.is_empty() || rest.starts_with("(error") =>
            {
                Ok((answer.to_owned(), rest.to_owned()))
            }
            // Its timer may go off before it has read the whole script.
            _ if reply.contains("canceled") || reply.contains("memory") => Ok(Default::default()),
            _ => {
                let start = String::from_iter(reply.trim_end().chars().take(QUOTED));
                Err(format!("Z3 answered {start:?}"))
            }
        }
    }
}

fn read_reply(output: &mut impl BufRead, number: u64) -> Result<String, &'static str> {
    let (mut output, mut reply) = (output.take(LONGEST_REPLY), String::new());
    loop {
        let mut line = Vec::new();
        if output.read_until(b'\n', &mut line).unwrap_or(0) == 0 {
            return Err(if output.limit() == 0 { "Z3 printed without end" } else { STOPPED });
        }
        let line = String::from_utf8_lossy(&line);
        match line.strip_prefix(END_OF_REPLY) {
            Some(own) if own.trim_end().parse() == Ok(number) => return Ok(reply),
            Some(_) => return Err("Z3 answered out of turn"),
            None => reply += &line,
        }
    }
}

fn value(line: &str) -> Option<Value> {
    match line.strip_prefix("(- ").and_then(|rest| rest.strip_suffix(')')) {
        Some(size) => Some(Value::Int(-size.parse::<BigInt>().ok()?)),
        None => line.parse().map(Value::Bool).ok().or(line.parse().map(Value::Int).ok()),
    }
}

impl Checker for Z3 {
    fn holds(&self, question: Question<'_>) -> Result<bool, String> {
        Ok(self.ask(&Encoder::new(question).script, "", question.patience)?.0 == "unsat")
    }

    fn suspect(&self, question: Question<'_>) -> Result<Option<Assignment>, String> {
        let (mut encoder, mut terms) = (Encoder::new(question), Vec::new());
        for (_, encoded) in encoder.scope.clone() {
            match encoded {
                Encoded::Scalar(_, symbol) => terms.push(symbol),
                Encoded::Seq(window) => {
                    encoder.assert(&format!("(<= {} {LONGEST_SEQUENCE})", window.length));
                    terms.extend(
                        (0..LONGEST_SEQUENCE)
                            .map(|at| window.at(&at.to_string()))
                            .chain([window.length.clone()]),
                    );
                }
            }
        }
        let requests =
            String::from_iter(terms.iter().map(|term| format!("(eval {term} :completion true)\n")));
        let (answer, values) = self.ask(&encoder.script, &requests, question.patience)?;
        let mut values = values.lines().map(value);
        let read = |(name, encoded): &(_, Encoded)| {
            let Encoded::Seq(_) = encoded else {
                return Some((refute_specs::Name::clone(name), values.next()??));
            };
            let items: Vec<Value> =
                values.by_ref().take(LONGEST_SEQUENCE).collect::<Option<_>>()?;
            let Value::Int(length) = values.next()?? else { return None };
            Some((name.clone(), Value::Seq(items.get(..length.try_into().ok()?)?.to_vec())))
        };
        Ok(encoder
            .scope
            .iter()
            .map(read)
            .collect::<Option<_>>()
            .filter(|_| answer != "unsat")
            .map(Assignment))
    }
}
