//! Runs the encodings of one query against each other, each in a solver of its own.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use super::process::{Brand, Breakdown, Process, Reply};
use super::script::Script;
use super::{Answer, Assignment, bitvectors, integers};
use crate::limits::Limits;
use crate::strategy::Encoding;
use crate::term::{Term, Theories};
use crate::{Gap, Solvers};

/// Most queries are over by then, and never pay for the second encoding.
const HEAD_START: Duration = Duration::from_millis(250);
/// An encoding that keeps winning gets up to this many head starts.
const LONGEST_LEAD: u32 = 8;
const MOST_PAUSED: usize = 6;
const POLL: Duration = Duration::from_millis(50);
/// How many characters of a senseless answer are shown.
const QUOTED: usize = 200;

impl Encoding {
    /// The likelier winner first.
    pub(super) fn suited_to(conditions: &[Term]) -> &'static [Self] {
        match Theories::of_all(conditions) {
            Theories { scaling: false, .. } => &[Self::BitVectors],
            Theories { floats: false, .. } => &[Self::Integers, Self::BitVectors],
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
    process: Process,
    encoding: Encoding,
    script: Script,
    /// It may come while another query is being waited for.
    reply: Option<Reply>,
}

/// The race for one query.
struct Heat {
    conditions: Vec<Term>,
    running: Vec<Runner>,
    /// The next to start is last.
    waiting: Vec<Encoding>,
}

impl Heat {
    fn processes(&self) -> impl Iterator<Item = &Process> {
        self.running.iter().map(|runner| &runner.process)
    }
}

pub struct Race {
    solvers: Solvers,
    idle: Vec<Process>,
    /// Queries that ran out of patience, oldest first. They go on if they are asked again.
    paused: Vec<Heat>,
    /// The latest winner, and how many races in a row it has won.
    streak: Option<(Encoding, u32)>,
    sender: Sender<Reply>,
    replies: Receiver<Reply>,
}

impl Race {
    pub fn new(solvers: Solvers) -> Self {
        let (sender, replies) = mpsc::channel();
        Self { solvers, idle: Vec::new(), paused: Vec::new(), streak: None, sender, replies }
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
        let mut trouble = Gap::Solver("the solver gave up".to_owned());
        loop {
            while let Some(mut runner) =
                heat.running.extract_if(.., |runner| runner.reply.is_some()).next()
            {
                match runner.answer(&mut accept) {
                    Ok(Answer::Open) => {}
                    Ok(answer) => {
                        self.streak = Some((runner.encoding, self.wins(runner.encoding) + 1));
                        self.idle.push(runner.process);
                        return Ok(answer);
                    }
                    Err(gap) => trouble = gap,
                }
                // If it is broken, Z3 does its work from now on.
                if runner.process.brand == Brand::Bitwuzla
                    && runner.reply.is_some_and(|reply| reply.text.is_err())
                {
                    self.solvers.bitwuzla = None;
                    heat.waiting.push(runner.encoding);
                }
            }
            if Instant::now() >= until {
                self.pause(heat);
                return Ok(Answer::Open);
            } else if heat.running.is_empty() || Instant::now() >= next_start {
                match heat.waiting.pop() {
                    Some(encoding) => {
                        next_start = Instant::now()
                            + HEAD_START * self.wins(encoding).clamp(1, LONGEST_LEAD);
                        match self.start(encoding, conditions, limits) {
                            Ok(runner) => heat.running.push(runner),
                            Err(gap) => trouble = gap,
                        }
                        continue;
                    }
                    None if heat.running.is_empty() => return Err(trouble),
                    None => {}
                }
            }
            self.listen(&mut heat, limits)?;
        }
    }

    /// Waits a little for a reply, and leaves it with its runner.
    fn listen(&mut self, heat: &mut Heat, limits: &Limits) -> Result<(), Gap> {
        let Ok(reply) = self.replies.recv_timeout(POLL) else {
            let processes = self.paused.iter().chain([&*heat]).flat_map(Heat::processes);
            return limits.check(processes.chain(&self.idle).flat_map(Process::ids));
        };
        self.idle.retain(|process| process.id() != reply.process);
        let mut runners = self.paused.iter_mut().chain([heat]).flat_map(|heat| &mut heat.running);
        if let Some(runner) = runners.find(|runner| runner.process.id() == reply.process) {
            runner.reply = Some(reply);
        }
        Ok(())
    }

    fn wins(&self, encoding: Encoding) -> u32 {
        self.streak.filter(|(winner, _)| *winner == encoding).map_or(0, |(_, wins)| wins)
    }

    fn heat(&mut self, conditions: &[Term], encodings: &[Encoding]) -> Heat {
        if let Some(at) = self.paused.iter().position(|heat| heat.conditions == conditions) {
            let heat = self.paused.remove(at);
            heat.processes().for_each(Process::resume);
            return heat;
        }
        let mut waiting: Vec<Encoding> = encodings.iter().rev().copied().collect();
        waiting.sort_by_key(|&encoding| self.wins(encoding) > 1);
        Heat { conditions: conditions.to_vec(), running: Vec::new(), waiting }
    }

    /// The first solver of the latest query goes on working meanwhile, on another core.
    fn pause(&mut self, heat: Heat) {
        self.paused.last().into_iter().flat_map(Heat::processes).for_each(Process::pause);
        heat.processes().skip(1).for_each(Process::pause);
        if self.paused.len() == MOST_PAUSED {
            self.paused.remove(0);
        }
        self.paused.push(heat);
    }

    fn start(
        &mut self,
        encoding: Encoding,
        conditions: &[Term],
        limits: &Limits,
    ) -> Result<Runner, Gap> {
        let script = encoding.encode(conditions);
        let suits_bitwuzla =
            encoding == Encoding::BitVectors && !Theories::of_all(conditions).integers;
        let mut process = |brand: Brand| {
            let idle = self.idle.extract_if(.., |process| process.brand == brand).next();
            idle.map_or_else(
                || Process::start(brand, &self.solvers, limits.memory, self.sender.clone()),
                Ok,
            )
        };
        let mut process = match suits_bitwuzla.then(|| process(Brand::Bitwuzla)) {
            Some(Ok(process)) => process,
            _ => process(Brand::Z3).map_err(|why| {
                Gap::Solver(format!("a query needs Z3, which cannot be started: {why}"))
            })?,
        };
        process.ask(&script.text());
        Ok(Runner { process, encoding, script, reply: None })
    }
}

impl Runner {
    /// Open if the solver gave up.
    fn answer<T>(
        &mut self,
        accept: impl FnOnce(Assignment) -> Option<T>,
    ) -> Result<Answer<T>, Gap> {
        const APPROXIMATE: &str =
            "a possible failure rests on an operation that the solver only approximates";
        let brand = self.process.brand;
        let fault = |what: &str| Gap::Solver(format!("{brand:?} {what}"));
        let text = match self.reply.as_ref().map(|reply| &reply.text) {
            None => return Ok(Answer::Open),
            Some(Ok(text)) => text,
            Some(Err(Breakdown::Flooded)) => return Err(fault("printed without end")),
            Some(Err(Breakdown::OutOfTurn)) => return Err(fault("answered out of turn")),
            Some(Err(_)) if self.process.ran_out_of_memory() => return Err(Gap::Memory),
            Some(Err(Breakdown::Stopped)) => return Err(fault("stopped without an answer")),
        };
        match text.split_once('\n').unwrap_or_default() {
            // Z3 goes on to complain that it has no values.
            ("unsat", rest) if rest.is_empty() || rest.starts_with("(error") => {
                Ok(Answer::Unsatisfiable)
            }
            ("sat", values) if let Some(values) = self.script.read_values(values) => {
                accept(values).map(Answer::Satisfiable).ok_or(Gap::Solver(APPROXIMATE.to_owned()))
            }
            ("unknown", _) => Ok(Answer::Open),
            (line, _) if line.contains("memory") => Err(Gap::Memory),
            _ => {
                let start = String::from_iter(text.trim_end().chars().take(QUOTED));
                Err(fault(&format!("answered {start:?}")))
            }
        }
    }
}
