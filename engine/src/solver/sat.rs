//! An incremental SAT solver for many small questions about one growing circuit.
//!
//! General solvers assign every variable on every call. This one is told which gates a question
//! depends on, and which values they had in a nearby solution, and leaves the rest alone. That is
//! sound because the clauses only define gates: any values of the inputs extend to all of them.

use std::ops::Not;

use super::activity::Activity;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Literal(u32);

impl Literal {
    pub const TRUE: Self = Self(0);
    pub const FALSE: Self = Self(1);

    pub fn new(variable: usize, is_positive: bool) -> Self {
        Self((variable as u32) << 1 | u32::from(!is_positive))
    }

    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }

    fn index(self) -> usize {
        self.0 as usize
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Clone, Copy)]
struct Clause {
    start: u32,
    len: u32,
    /// For a learnt clause, how many decision levels it joined. Zero for a gate's clause.
    glue: u32,
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    blocker: Literal,
    /// The blocker is then all the rest of the clause.
    is_binary: bool,
    /// The clause's newest variable: for a gate's clause, its output.
    owner: u32,
}

/// What one question depends on.
#[derive(Default)]
pub struct Scope {
    /// The assumptions' variables and, for each gate among these, the gate's operands.
    pub gates: Vec<usize>,
    /// Those of them that are not defined by others.
    pub inputs: Vec<usize>,
}

const NO_REASON: u32 = u32::MAX;
const RESTART_UNIT: u64 = 64;

#[derive(Default)]
pub struct Sat {
    literals: Vec<Literal>,
    clauses: Vec<Clause>,
    watches: Vec<Vec<Watch>>,
    /// By literal.
    values: Vec<Option<bool>>,
    levels: Vec<u32>,
    reasons: Vec<u32>,
    phases: Vec<bool>,
    in_scope: Vec<bool>,
    seen: Vec<bool>,
    activity: Activity,
    trail: Vec<Literal>,
    level_starts: Vec<usize>,
    propagated: usize,
    learnt: usize,
    /// Clauses visited: a measure of work that does not depend on the clock.
    steps: u64,
    /// Clauses passed over because they belong to other questions.
    pub wasted: u64,
    /// The assumptions that the last contradiction came from.
    pub core: Vec<Literal>,
}

impl Sat {
    pub fn new() -> Self {
        let mut sat = Self::default();
        let truth = sat.new_variable();
        sat.assign(truth, NO_REASON);
        sat
    }

    pub fn new_variable(&mut self) -> Literal {
        self.watches.extend([Vec::new(), Vec::new()]);
        self.values.extend([None, None]);
        self.levels.push(0);
        self.reasons.push(NO_REASON);
        self.phases.push(false);
        self.in_scope.push(false);
        self.seen.push(false);
        self.activity.grow();
        Literal::new(self.levels.len() - 1, true)
    }

    /// Adds a clause of distinct variables that defines a gate.
    pub fn define(&mut self, clause: &[Literal]) {
        self.add(clause, 0);
    }

    fn add(&mut self, clause: &[Literal], glue: u32) {
        if clause.iter().any(|&literal| self.value(literal) == Some(true)) {
            return;
        }
        let open: smallvec::SmallVec<[Literal; 8]> =
            clause.iter().copied().filter(|&literal| self.value(literal).is_none()).collect();
        match open[..] {
            [only] => self.assign(only, NO_REASON),
            _ => drop(self.attach(&open, glue)),
        }
    }

    fn attach(&mut self, clause: &[Literal], glue: u32) -> u32 {
        let id = self.clauses.len() as u32;
        self.clauses.push(Clause {
            start: self.literals.len() as u32,
            len: clause.len() as u32,
            glue,
        });
        self.literals.extend_from_slice(clause);
        let owner = clause.iter().map(|literal| literal.variable() as u32).max().unwrap_or(0);
        let is_binary = clause.len() == 2;
        self.watches[clause[0].index()].push(Watch {
            clause: id,
            blocker: clause[1],
            is_binary,
            owner,
        });
        self.watches[clause[1].index()].push(Watch {
            clause: id,
            blocker: clause[0],
            is_binary,
            owner,
        });
        self.learnt += usize::from(glue > 0);
        id
    }

    #[inline]
    fn value(&self, literal: Literal) -> Option<bool> {
        self.values[literal.index()]
    }

    /// The literal's value in the last solution, or in the last guess at one.
    pub fn phase(&self, literal: Literal) -> bool {
        self.phases[literal.variable()] == literal.is_positive()
    }

    pub fn suggest(&mut self, variable: usize, value: bool) {
        self.phases[variable] = self.value(Literal::new(variable, true)).unwrap_or(value);
    }

    #[inline]
    fn assign(&mut self, literal: Literal, reason: u32) {
        self.values[literal.index()] = Some(true);
        self.values[(!literal).index()] = Some(false);
        self.levels[literal.variable()] = self.level_starts.len() as u32;
        self.reasons[literal.variable()] = reason;
        self.phases[literal.variable()] = literal.is_positive();
        self.trail.push(literal);
    }

    /// Whether the assumptions can all hold, or none if that takes more than `budget` steps.
    pub fn solve(&mut self, assumptions: &[Literal], scope: &Scope, budget: u64) -> Option<bool> {
        scope.gates.iter().for_each(|&variable| self.in_scope[variable] = true);

        let answer = self.search(assumptions, scope, self.steps.saturating_add(budget));

        scope.gates.iter().for_each(|&variable| self.in_scope[variable] = false);
        self.backtrack(0);
        self.activity.clear();
        self.propagate();
        answer
    }

    /// Decides the variables of this question's conflicts first, then the inputs, which settle
    /// every other gate.
    fn search(&mut self, assumptions: &[Literal], scope: &Scope, last_step: u64) -> Option<bool> {
        let mut inputs = scope.inputs.iter().copied();
        let (mut restarts, mut conflicts) = (1u64, 0);
        loop {
            if let Some(conflict) = self.propagate() {
                assert!(!self.level_starts.is_empty(), "gate definitions cannot conflict");
                self.learn(conflict);
                (conflicts, inputs) = (conflicts + 1, scope.inputs.iter().copied());
            } else if self.steps > last_step {
                return None;
            } else if conflicts >= RESTART_UNIT << restarts.trailing_zeros() {
                (restarts, conflicts, inputs) = (restarts + 1, 0, scope.inputs.iter().copied());
                let is_crowded = self.learnt > 4000 + self.clauses.len() / 4;
                self.backtrack(if is_crowded { 0 } else { assumptions.len() });
                if is_crowded {
                    self.forget();
                }
            } else if let Some(&assumed) = assumptions.get(self.level_starts.len()) {
                self.level_starts.push(self.trail.len());
                match self.value(assumed) {
                    Some(false) => {
                        self.core = self.assumptions_against(assumed);
                        return Some(false);
                    }
                    Some(true) => {}
                    None => self.assign(assumed, NO_REASON),
                }
            } else {
                let is_open = |variable: &usize| self.values[2 * variable].is_none();
                let Some(variable) =
                    std::iter::from_fn(|| self.activity.pop()).chain(&mut inputs).find(is_open)
                else {
                    return Some(true);
                };
                self.level_starts.push(self.trail.len());
                self.assign(Literal::new(variable, self.phases[variable]), NO_REASON);
            }
        }
    }

    /// An assumption that is false, and those that make it so. Every decision is an assumption.
    fn assumptions_against(&mut self, assumed: Literal) -> Vec<Literal> {
        let (mut core, mut pending, mut marked) =
            (vec![assumed], vec![assumed.variable()], Vec::new());
        while let Some(variable) = pending.pop() {
            if self.levels[variable] > 0 && !std::mem::replace(&mut self.seen[variable], true) {
                marked.push(variable);
                match self.reasons[variable] {
                    NO_REASON => core.push(Literal::new(variable, self.phases[variable])),
                    reason => pending.extend(
                        self.literals[self.span(reason)].iter().map(|cause| cause.variable()),
                    ),
                }
            }
        }
        marked.into_iter().for_each(|variable| self.seen[variable] = false);
        core
    }

    fn propagate(&mut self) -> Option<u32> {
        let is_root = self.level_starts.is_empty();
        while let Some(&assigned) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let falsified = !assigned;
            let mut watches = std::mem::take(&mut self.watches[falsified.index()]);
            self.steps += 1;
            let (mut at, mut conflict) = (0, None);
            while let Some(&Watch { clause, blocker, is_binary, owner }) = watches.get(at) {
                at += 1;
                if !is_root && !self.in_scope[owner as usize] {
                    self.wasted += 1;
                    continue;
                }
                self.steps += 1;
                match self.value(blocker) {
                    Some(true) => continue,
                    Some(false) if is_binary => {
                        conflict = Some(clause);
                        break;
                    }
                    None if is_binary => {
                        if is_root || self.in_scope[blocker.variable()] {
                            self.assign(blocker, clause);
                        }
                        continue;
                    }
                    _ => {}
                }
                let Clause { start, len, .. } = self.clauses[clause as usize];
                let literals = &mut self.literals[start as usize..(start + len) as usize];
                if literals[0] == falsified {
                    literals.swap(0, 1);
                }
                let (first, values) = (literals[0], &self.values);
                watches[at - 1].blocker = first;
                if values[first.index()] == Some(true) {
                    continue;
                }
                if let Some(free) =
                    (2..literals.len()).find(|&k| values[literals[k].index()] != Some(false))
                {
                    literals.swap(1, free);
                    self.watches[literals[1].index()].push(Watch {
                        clause,
                        blocker: first,
                        is_binary,
                        owner,
                    });
                    at -= 1;
                    watches.swap_remove(at);
                } else if values[first.index()] == Some(false) {
                    conflict = Some(clause);
                    break;
                } else if is_root || self.in_scope[first.variable()] {
                    self.assign(first, clause);
                }
            }
            self.watches[falsified.index()] = watches;
            if conflict.is_some() {
                return conflict;
            }
        }
        None
    }

    fn span(&self, clause: u32) -> std::ops::Range<usize> {
        let Clause { start, len, .. } = self.clauses[clause as usize];
        start as usize..(start + len) as usize
    }

    /// Learns the clause of the first unique implication point, and jumps back to where it applies.
    fn learn(&mut self, mut clause: u32) {
        let level = self.level_starts.len() as u32;
        let (mut learnt, mut open, mut at) = (vec![Literal::TRUE], 0, self.trail.len());
        let mut marked = Vec::new();
        loop {
            for position in self.span(clause) {
                let literal = self.literals[position];
                let variable = literal.variable();
                if !self.seen[variable] && self.levels[variable] > 0 {
                    self.seen[variable] = true;
                    marked.push(variable);
                    self.activity.bump(variable);
                    if self.levels[variable] == level { open += 1 } else { learnt.push(literal) }
                }
            }
            at = (self.trail[..at].iter().rposition(|literal| self.seen[literal.variable()]))
                .expect("a conflict involves the current level");
            open -= 1;
            if open == 0 {
                break;
            }
            clause = self.reasons[self.trail[at].variable()];
        }
        learnt[0] = !self.trail[at];
        let mut kept = vec![learnt[0]];
        for &literal in &learnt[1..] {
            if !self.is_implied(literal.variable(), 8, &mut marked) {
                kept.push(literal);
            }
        }
        marked.into_iter().for_each(|variable| self.seen[variable] = false);
        self.activity.decay();

        kept[1..]
            .sort_unstable_by_key(|literal| std::cmp::Reverse(self.levels[literal.variable()]));
        let level_of = |literal: &Literal| self.levels[literal.variable()];
        let glue = kept.chunk_by(|a, b| level_of(a) == level_of(b)).count() as u32;
        self.backtrack(kept.get(1).map_or(0, level_of) as usize);
        let reason = if kept.len() > 1 { self.attach(&kept, glue) } else { NO_REASON };
        self.assign(kept[0], reason);
    }

    /// Whether a variable's value follows from others that the learnt clause already has.
    fn is_implied(&mut self, variable: usize, depth: u32, marked: &mut Vec<usize>) -> bool {
        let reason = self.reasons[variable];
        reason != NO_REASON
            && self.span(reason).all(|position| {
                let cause = self.literals[position].variable();
                if cause == variable || self.seen[cause] || self.levels[cause] == 0 {
                    return true;
                }
                let is_implied = depth > 0 && self.is_implied(cause, depth - 1, marked);
                if is_implied {
                    self.seen[cause] = true;
                    marked.push(cause);
                }
                is_implied
            })
    }

    fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.level_starts.get(level) else { return };
        for literal in self.trail.drain(start..) {
            (self.values[literal.index()], self.values[(!literal).index()]) = (None, None);
            if self.in_scope[literal.variable()] {
                self.activity.restore(literal.variable());
            }
        }
        self.level_starts.truncate(level);
        self.propagated = start;
    }

    /// Drops the less useful half of the learnt clauses. No decision may be in force.
    fn forget(&mut self) {
        self.propagate();
        let (literals, mut clauses) =
            (std::mem::take(&mut self.literals), std::mem::take(&mut self.clauses));
        self.steps += clauses.len() as u64;
        clauses.sort_by_key(|clause| (clause.glue, std::cmp::Reverse(clause.start)));
        clauses.truncate(clauses.len() - self.learnt / 2);
        self.watches.iter_mut().for_each(Vec::clear);
        self.learnt = 0;
        for Clause { start, len, glue } in clauses {
            self.add(&literals[start as usize..(start + len) as usize], glue);
        }
    }
}
