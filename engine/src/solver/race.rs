//! Runs the encodings of one query against each other, each in a Z3 of its own.

use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::script::Script;
use super::z3::{Reply, Z3};
use super::{Answer, Assignment, bitvectors, integers};
use crate::Gap;
use crate::limits::Limits;
use crate::strategy::Encoding;
use crate::term::{Term, Theories};

/// Most queries are over by then, and never pay for the second encoding.
const HEAD_START: Duration = Duration::from_millis(250);
/// An encoding that keeps winning gets up to this many head starts.
const LONGEST_LEAD: u32 = 8;
const MOST_PAUSED: usize = 4;
const POLL: Duration = Duration::from_millis(50);

impl Encoding {
    /// The likelier winner first.
    pub(super) fn suited_to(conditions: &[Term]) -> &'static [Self] {
        match Theories::of_all(conditions) {
            Theories { floats: true, scaling: false, .. } => &[Self::BitVectors],
            Theories { floats: false, scaling: true, .. } => &[Self::Integers, Self::BitVectors],
            _ => &[Self::BitVectors, Self::Integers],
        }
    }

    fn encode(self, conditions: &[Term]) -> Script {
        match self {
            Self::BitVectors => bitvectors::encode(conditions),
            Self::Integers => integers::encode(conditions),
        }
    }
}

struct Runner {
    z3: Z3,
    encoding: Encoding,
    script: Script,
}

/// The race for one query.
struct Heat {
    conditions: Vec<Term>,
    running: Vec<Runner>,
    /// The next to start is last.
    waiting: Vec<Encoding>,
}

pub struct Race {
    program: Option<PathBuf>,
    idle: Vec<Z3>,
    /// Queries that ran out of patience, oldest first. They go on if they are asked again.
    paused: Vec<Heat>,
    /// The latest winner, and how many races in a row it has won.
    streak: Option<(Encoding, u32)>,
    sender: Sender<Reply>,
    replies: Receiver<Reply>,
}

impl Race {
    pub fn new(program: Option<PathBuf>) -> Self {
        let (sender, replies) = mpsc::channel();
        Self { program, idle: Vec::new(), paused: Vec::new(), streak: None, sender, replies }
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
        let mut heat = self.heat(conditions, encodings);
        let mut next_start = Instant::now();
        let mut trouble = Gap::Solver("Z3 gave up".to_owned());
        while Instant::now() < until {
            if heat.running.is_empty() || Instant::now() >= next_start {
                if let Some(encoding) = heat.waiting.pop() {
                    let (z3, script) = (self.solver(limits)?, encoding.encode(conditions));
                    z3.ask(&script.text());
                    heat.running.push(Runner { z3, encoding, script });
                    next_start =
                        Instant::now() + HEAD_START * self.wins(encoding).clamp(1, LONGEST_LEAD);
                } else if heat.running.is_empty() {
                    return Err(trouble);
                }
            }
            let Ok(reply) = self.replies.recv_timeout(POLL) else {
                let runners = self.paused.iter().chain([&heat]).flat_map(|heat| &heat.running);
                limits.check(runners.map(|runner| &runner.z3).chain(&self.idle).map(Z3::id))?;
                continue;
            };
            let is_from = |runner: &Runner| runner.z3.id() == reply.process;
            self.idle.retain(|z3| z3.id() != reply.process);
            // It answered just as it was paused, and is simply asked again.
            self.paused.retain(|heat| !heat.running.iter().any(is_from));
            let Some(at) = heat.running.iter().position(is_from) else { continue };
            let Runner { mut z3, encoding, script } = heat.running.swap_remove(at);
            let answer =
                match reply.text.as_deref().map(|text| text.split_once('\n').unwrap_or_default()) {
                    Some(("unsat", _)) => Ok(Answer::Unsatisfiable),
                    Some(("sat", values)) => (script.read_values(values).and_then(&mut accept))
                        .map(Answer::Satisfiable)
                        .ok_or_else(|| Gap::Solver("a possible failure rests on an operation that the solver only approximates".to_owned())),
                    Some(("unknown", _)) => continue,
                    Some((line, _)) if line.contains("memory") => Err(Gap::Memory),
                    Some((line, _)) => Err(Gap::Solver(format!("Z3 answered {line:?}"))),
                    None if z3.ran_out_of_memory() => Err(Gap::Memory),
                    None => Err(Gap::Solver("Z3 stopped without an answer".to_owned())),
                };
            match answer {
                Ok(answer) => {
                    self.idle.push(z3);
                    self.streak = Some((encoding, self.wins(encoding) + 1));
                    return Ok(answer);
                }
                Err(gap) => trouble = gap,
            }
        }
        self.pause(heat);
        Ok(Answer::Open)
    }

    fn wins(&self, encoding: Encoding) -> u32 {
        self.streak.filter(|(winner, _)| *winner == encoding).map_or(0, |(_, wins)| wins)
    }

    fn heat(&mut self, conditions: &[Term], encodings: &[Encoding]) -> Heat {
        if let Some(at) = self.paused.iter().position(|heat| heat.conditions == conditions) {
            let heat = self.paused.remove(at);
            heat.running.iter().for_each(|runner| runner.z3.resume());
            return heat;
        }
        let mut waiting: Vec<Encoding> = encodings.iter().rev().copied().collect();
        waiting.sort_by_key(|&encoding| self.wins(encoding) > 1);
        Heat { conditions: conditions.to_vec(), running: Vec::new(), waiting }
    }

    fn pause(&mut self, heat: Heat) {
        heat.running.iter().for_each(|runner| runner.z3.pause());
        if self.paused.len() == MOST_PAUSED {
            self.paused.remove(0);
        }
        self.paused.push(heat);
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
