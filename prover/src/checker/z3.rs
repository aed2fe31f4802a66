//! Z3 as child processes, which are kept between questions.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::Mutex;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use refute_specs::BigInt;

use super::smt::{Encoded, Encoder};
use super::{Checker, Question};
use crate::evaluate::{Assignment, Value};

const END_OF_REPLY: &str = "end of reply";
/// Z3 keeps its own time limit, though not always.
const GRACE: Duration = Duration::from_millis(400);
const LONGEST_SEQUENCE: usize = 4;

struct Process {
    child: Child,
    scripts: Sender<String>,
    replies: Receiver<String>,
}

pub struct Z3 {
    /// A child dies with the thread that starts it, so one thread starts them all.
    starter: Sender<Sender<io::Result<Child>>>,
    idle: Mutex<Vec<Process>>,
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Z3 {
    /// The command runs Z3, with any limit on its memory.
    pub fn new(mut command: Command) -> Self {
        command.args(["-in", "-smt2"]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let (starter, requests) = mpsc::channel::<Sender<_>>();
        std::thread::spawn(move || requests.iter().for_each(|request| _ = request.send(command.spawn())));
        Self { starter, idle: Mutex::default() }
    }

    fn start(&self) -> io::Result<Process> {
        let (request, started) = mpsc::channel();
        self.starter.send(request).map_err(io::Error::other)?;
        let mut child = started.recv().map_err(io::Error::other)??;
        let (mut input, output) = child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((scripts, unsent), (answer, replies)) = (mpsc::channel::<String>(), mpsc::channel());
        std::thread::spawn(move || unsent.iter().try_for_each(|script| input.write_all(script.as_bytes())));
        std::thread::spawn(move || {
            let mut reply = String::new();
            for line in BufReader::new(output).lines().map_while(Result::ok) {
                match &*line {
                    END_OF_REPLY => _ = answer.send(std::mem::take(&mut reply)),
                    _ => reply.extend([&line, "\n"]),
                }
            }
        });
        Ok(Process { child, scripts, replies })
    }

    /// The answer to `check-sat`, and what follows it.
    fn ask(&self, script: &str, after: &str, patience: Duration) -> Result<(String, String), String> {
        let idle = self.idle.lock().ok().and_then(|mut idle| idle.pop());
        let process = idle.map_or_else(|| self.start(), Ok).map_err(|why| format!("Z3 cannot be started: {why}"))?;
        let limit = patience.as_millis().clamp(1, u32::MAX.into());
        let _ = process.scripts.send(format!("(set-option :timeout {limit})\n{script}(check-sat)\n{after}(echo \"{END_OF_REPLY}\")\n(reset)\n"));
        let reply = match process.replies.recv_timeout(patience + GRACE) {
            Ok(reply) => reply,
            Err(RecvTimeoutError::Timeout) => return Ok(Default::default()),
            Err(RecvTimeoutError::Disconnected) => return Err("Z3 stopped without an answer".to_owned()),
        };
        if let Ok(mut idle) = self.idle.lock() {
            idle.push(process);
        }
        match reply.split_once('\n') {
            Some((answer @ ("sat" | "unsat" | "unknown"), rest)) => Ok((answer.to_owned(), rest.to_owned())),
            // Its timer may go off before it has read the whole script.
            _ if reply.contains("canceled") || reply.contains("memory") => Ok(Default::default()),
            _ => Err(format!("Z3 answered {:?}", reply.lines().next().unwrap_or_default())),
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
                    terms.extend((0..LONGEST_SEQUENCE).map(|at| window.at(&at.to_string())).chain([window.length.clone()]));
                }
            }
        }
        let requests = String::from_iter(terms.iter().map(|term| format!("(eval {term} :completion true)\n")));
        let (answer, values) = self.ask(&encoder.script, &requests, question.patience)?;
        let mut values = values.lines().map(value);
        let read = |(name, encoded): &(_, Encoded)| {
            let Encoded::Seq(_) = encoded else { return Some((refute_specs::Name::clone(name), values.next()??)) };
            let items: Vec<Value> = values.by_ref().take(LONGEST_SEQUENCE).collect::<Option<_>>()?;
            let Value::Int(length) = values.next()?? else { return None };
            Some((name.clone(), Value::Seq(items.get(..length.try_into().ok()?)?.to_vec())))
        };
        Ok(encoder.scope.iter().map(read).collect::<Option<_>>().filter(|_| answer != "unsat").map(Assignment))
    }
}
