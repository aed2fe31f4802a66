//! One call of a function, made by all the states within it, and the order in which they run.

use std::rc::Rc;

use crate::exec::Executor;
use crate::ir::{BlockId, Exit, Function, Register};
use crate::state::{Group, LiveRegisters, State};
use crate::term::Width;

pub struct Waiting {
    pub block: BlockId,
    pub states: Group,
    /// States came by more than one way, so some may merge.
    pub is_join: bool,
    /// The run of a block from which the latest state came.
    turn: u64,
}

pub struct Activation {
    pub function: Rc<Function>,
    /// The earliest block is last.
    pub waiting: Vec<Waiting>,
    /// The block that ran last, which for a caller ends in the call.
    pub at: BlockId,
    /// States that have entered a callee at that call, by callee.
    pub calls: Vec<(Rc<Function>, Group)>,
    pub call_chain: u64,
    /// A bit for each loop that some state has left in its current round. Loops may share a bit.
    left: u64,
    /// The end of a loop, and the progress of the states that last went round from there.
    front: Option<(BlockId, i64)>,
}

impl Activation {
    pub fn new(function: Rc<Function>, call_chain: u64) -> Self {
        Self {
            function,
            waiting: Vec::new(),
            at: 0,
            calls: Vec::new(),
            call_chain,
            left: 0,
            front: None,
        }
    }

    pub fn without_states(&self) -> Self {
        Self { function: self.function.clone(), waiting: Vec::new(), calls: Vec::new(), ..*self }
    }

    pub fn place(&mut self, block: BlockId, state: Box<State>, turn: u64) {
        match self.waiting.binary_search_by(|waiting| block.cmp(&waiting.block)) {
            Ok(at) => {
                let waiting = &mut self.waiting[at];
                waiting.is_join |= std::mem::replace(&mut waiting.turn, turn) != turn;
                waiting.states.push(state);
            }
            Err(at) => self.waiting.insert(
                at,
                Waiting { block, states: Group::from_iter([state]), is_join: false, turn },
            ),
        }
    }

    /// Moves a state on from the block that ran last.
    pub fn advance(&mut self, block: BlockId, mut state: Box<State>, turn: u64) {
        let target = &self.function.blocks[block];
        for (number, blocks) in self.function.loops.iter().enumerate() {
            if blocks.contains(&self.at) && !blocks.contains(&block) && !target.is_doomed {
                self.left |= loop_bit(number);
            }
        }
        Executor::enter_block(target, &mut state);
        self.place(block, state, turn);
    }

    /// Whether some state left the loop in the round that this ends.
    pub fn end_round(&mut self, number: usize) -> bool {
        let was_left = self.left & loop_bit(number) != 0;
        self.left &= !loop_bit(number);
        was_left
    }

    /// At the end of a round, keeps back the states that have got further through their data than
    /// others. Those catch up, and then merge with them: a scan of characters of any width costs a
    /// round for each position, not one for each position and count.
    pub fn hold_back_leaders(&mut self, states: &mut Group, live: &LiveRegisters) {
        let progress: Vec<i64> = states.iter().map(|state| state.progress(live)).collect();
        let (least, most) = progress
            .iter()
            .fold((i64::MAX, i64::MIN), |(least, most), &each| (least.min(each), most.max(each)));
        let runs_backwards =
            self.front.is_some_and(|(latch, front)| latch == self.at && most < front);
        let front = if runs_backwards { most } else { least };
        self.front = Some((self.at, front));
        for (state, progress) in std::mem::take(states).into_iter().zip(progress) {
            if progress == front { states.push(state) } else { self.place(self.at, state, 0) }
        }
    }

    /// The registers that will be read once the call is over, other than its results.
    pub fn live_across_call(&self) -> Vec<Register> {
        let (results, next) = self.pending_call();
        let mut live: Vec<Register> =
            next.iter().flat_map(|&block| &self.function.blocks[block].live).copied().collect();
        live.retain(|register| results.iter().all(|(result, _)| result != register));
        if next.len() > 1 {
            live.sort_unstable_by_key(|register| register.0);
            live.dedup();
        }
        live
    }

    /// The results of the call that a caller waits at, and the blocks that may follow it.
    pub fn pending_call(&self) -> (&[(Register, Width)], &[BlockId]) {
        match &self.function.blocks[self.at].exit {
            Exit::Call { results, next, .. } => (results, next),
            _ => unreachable!("a caller waits at a call"),
        }
    }
}

fn loop_bit(number: usize) -> u64 {
    1 << (number % u64::BITS as usize)
}
