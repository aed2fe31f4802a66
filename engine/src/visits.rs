//! Counts how often a concrete run passes each instruction, so that a debugger can do the same.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::Frame;
use crate::ir::{Block, Origin};
use crate::llvm::{Opcode, Slot, ValueKind};
use crate::symbols::demangle;

/// An instruction outside the standard library that a run executed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Visit {
    pub place: Frame,
    pub count: u64,
    /// The function that it calls by name.
    pub callee: Option<String>,
    /// Whether that gets any argument that is not a constant.
    pub passes_data: bool,
}

#[derive(Default)]
pub struct Tally {
    blocks: FxHashMap<*const Block, Runs>,
    clock: u64,
    /// Even a concrete run may fork, as on an address. Its counts then mean nothing.
    pub has_forked: bool,
}

struct Runs {
    origins: Vec<Origin>,
    count: u64,
    latest: u64,
}

impl Tally {
    pub fn count(&mut self, block: &Block) {
        let runs = self.blocks.entry(block).or_insert_with(|| {
            let origins = block.instructions.iter().map(|instruction| instruction.origin);
            Runs { origins: origins.chain([block.exit_origin]).collect(), count: 0, latest: 0 }
        });
        self.clock += 1;
        (runs.count, runs.latest) = (runs.count + 1, self.clock);
    }

    pub fn into_visits(self) -> Vec<Visit> {
        // A call also starts the block that it returns to, which it may not have done yet.
        let mut all: FxHashMap<Origin, (u64, (u64, usize))> = FxHashMap::default();
        for runs in self.blocks.values().filter(|_| !self.has_forked) {
            for (index, &origin) in runs.origins.iter().enumerate() {
                let known = all.entry(origin).or_default();
                *known = (*known).max((runs.count, (runs.latest, index)));
            }
        }
        let mut all = Vec::from_iter(all);
        all.sort_by_key(|&(_, (_, latest))| latest);
        all.into_iter().filter_map(|(origin, (count, _))| visit(origin, count)).collect()
    }
}

fn visit(Origin(instruction): Origin, count: u64) -> Option<Visit> {
    if instruction.kind() != ValueKind::Local {
        return None;
    }
    let place = crate::landmarks::places(instruction).into_iter().next()?;
    let is_call = matches!(instruction.opcode(), Opcode::Call | Opcode::Invoke);
    let callee = is_call.then(|| instruction.callee());
    let callee = callee.filter(|callee| callee.kind() == ValueKind::Function);
    let arguments = if is_call { instruction.arguments() } else { Vec::new() };
    let passes_data = arguments.into_iter().zip(0..).any(|(argument, index)| {
        argument.kind() == ValueKind::Local
            && !instruction.has_attribute(Slot::Parameter(index), "sret")
    });
    Some(Visit { place, count, callee: callee.map(|callee| demangle(callee.name())), passes_data })
}
