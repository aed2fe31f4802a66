//! Runs the encodings of one query against each other, each in a Z3 of its own.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::script::Script;
use super::z3::{Reply, Z3};
use super::{Answer, Assignment, bitvectors, integers};
use crate::Gap;
use crate::limits::Limits;
use crate::term::{Term, Theories};

/// Most queries are over by then, and never pay for the second encoding.
const HEAD_START: Duration = Duration::from_millis(250);
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    BitVectors,
    Integers,
}

impl Encoding {
    /// The likelier winner first.
    pub fn suited_to(conditions: &[Term]) -> &'static [Self] {
        match conditions
            .iter()
            .map(|term| term.theories())
            .fold(Theories::default(), Theories::union)
        {
            Theories { floats: true, scaling: false, .. } => &[Self::BitVectors],
            Theories { floats: false, scaling: true, .. } => &[Self::Integers, Self::BitVectors],
            _ => &[Self::BitVectors, Self::Integers],
        }
    }

    fn query(self, conditions: &[Term]) -> (Script, String) {
        let script = match self {
            Self::BitVectors => bitvectors::encode(conditions),
            Self::Integers => integers::encode(conditions),
        };
        let text = script.text("(check-sat)");
        (script, text)
    }
}

pub struct Race {
    program: Option<PathBuf>,
    idle: Vec<Z3>,
    sender: Sender<Reply>,
    replies: Receiver<Reply>,
}

impl Race {
    pub fn new(program: Option<PathBuf>) -> Self {
        let (sender, replies) = mpsc::channel();
        Self { program, idle: Vec::new(), sender, replies }
    }

    /// Open means that `until` came first. A model counts only if `accept` does.
    pub fn run<T>(
        &mut self,
        conditions: &[Term],
        encodings: &[Encoding],
        until: Instant,
        limits: &Limits,
        mut accept: impl FnMut(Assignment) -> Option<T>,
    ) -> Result<Answer<T>, Gap> {
        let (mut waiting, mut next_start) = (encodings.iter(), Instant::now());
        let mut running: Vec<(Z3, Script)> = Vec::new();
        let mut trouble = Gap::Solver("Z3 gave up".to_owned());
        while Instant::now() < until {
            if running.is_empty() || Instant::now() >= next_start {
                if let Some(encoding) = waiting.next() {
                    let (z3, (script, text)) = (self.solver(limits)?, encoding.query(conditions));
                    z3.ask(&text);
                    running.push((z3, script));
                    next_start = Instant::now() + HEAD_START;
                } else if running.is_empty() {
                    return Err(trouble);
                }
            }
            let Ok(reply) = self.replies.recv_timeout(POLL) else {
                limits.check(running.iter().map(|(z3, _)| z3).chain(&self.idle).map(Z3::id))?;
                continue;
            };
            self.idle.retain(|z3| z3.id() != reply.process);
            let Some(at) = running.iter().position(|(z3, _)| z3.id() == reply.process) else {
                continue;
            };
            let (mut z3, script) = running.swap_remove(at);
            match reply.text.as_deref().map(|text| text.split_once('\n').unwrap_or_default()) {
                Some(("unsat", _)) => {
                    self.idle.push(z3);
                    return Ok(Answer::Unsatisfiable);
                }
                Some(("sat", values)) => {
                    self.idle.push(z3);
                    match script.read_values(values).and_then(&mut accept) {
                        Some(model) => return Ok(Answer::Satisfiable(model)),
                        None => {
                            trouble = Gap::Solver("Z3's model does not fit the query".to_owned())
                        }
                    }
                }
                Some(("unknown", _)) => {}
                Some((line, _)) if line.contains("memory") => trouble = Gap::Memory,
                Some((line, _)) => trouble = Gap::Solver(format!("Z3 answered {line:?}")),
                None if z3.ran_out_of_memory() => trouble = Gap::Memory,
                None => trouble = Gap::Solver("Z3 stopped without an answer".to_owned()),
            }
        }
        Ok(Answer::Open)
    }

    fn solver(&mut self, limits: &Limits) -> Result<Z3, Gap> {
        if let Some(z3) = self.idle.pop() {
            return Ok(z3);
        }
        let program = self
            .program
            .as_ref()
            .ok_or_else(|| Gap::Solver("a query needs Z3, which is missing".to_owned()))?;
        Z3::start(program, limits.memory, self.sender.clone())
            .map_err(|error| Gap::Solver(format!("cannot start {}: {error}", program.display())))
    }
}
