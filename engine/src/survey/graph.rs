//! What refers to what, in the crates outside the standard library.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{self, Opcode, ValueKind};
use crate::symbols::{Symbols, Unit, demangle};
use crate::{Frame, landmarks};

pub struct CallGraph {
    pub routines: Vec<Routine>,
    /// The routine of each entry that exists.
    pub entries: Vec<Option<usize>>,
}

/// One instance of a function, or a constant such as a table of methods.
#[derive(Default)]
pub struct Routine {
    /// The demangled path.
    pub name: String,
    /// Where a function is written.
    pub definition: Option<Frame>,
    pub references: Vec<Reference>,
    /// The distinct places that a function's code comes from, outside the standard library.
    pub places: Vec<Frame>,
}

pub struct Reference {
    /// An index into the graph's routines.
    pub to: usize,
    pub place: Option<Frame>,
    /// Otherwise only its address is taken.
    pub is_call: bool,
    /// What a callee with `#[track_caller]` is told of the call.
    pub site: Option<u64>,
}

impl CallGraph {
    pub(crate) fn of(symbols: &Symbols, entries: &[String], whole_crates: &[usize]) -> Self {
        let mut walk = Walk { symbols, found: Vec::new(), indices: FxHashMap::default() };
        let entry = |symbol: &String| {
            symbols.in_crates(symbol).and_then(|(unit, value)| walk.index(unit, value))
        };
        let entries = entries.iter().map(entry).collect();
        for unit in whole_crates.iter().filter_map(|&index| symbols.crates().nth(index)) {
            unit.module
                .functions()
                .filter(|each| !each.is_declaration())
                .for_each(|each| _ = walk.index(unit, each));
        }
        let mut routines = Vec::new();
        while let Some(&(unit, value)) = walk.found.get(routines.len()) {
            routines.push(walk.read(unit, value));
        }
        Self { routines, entries }
    }

    /// Those that the given ones refer to, directly or not, and the given ones.
    pub fn reachable(&self, from: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending = Vec::from_iter(from);
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                found.push(index);
                pending
                    .extend(self.routines[index].references.iter().map(|reference| reference.to));
            }
        }
        found
    }
}

struct Walk<'a> {
    symbols: &'a Symbols,
    found: Vec<(Unit, llvm::Value)>,
    indices: FxHashMap<llvm::Value, usize>,
}

impl Walk<'_> {
    fn index(&mut self, unit: Unit, value: llvm::Value) -> Option<usize> {
        use ValueKind::{Aggregate, Alias, Expression, Function, Variable};
        let (unit, value) = match value.kind() {
            Function | Variable if value.is_declaration() => {
                self.symbols.in_crates(value.name())?
            }
            Function | Variable | Alias | Aggregate | Expression => (unit, value),
            _ => return None,
        };
        Some(*self.indices.entry(value).or_insert_with(|| {
            self.found.push((unit, value));
            self.found.len() - 1
        }))
    }

    fn references(
        &mut self,
        unit: Unit,
        user: llvm::Value,
        is_instruction: bool,
    ) -> Vec<Reference> {
        let is_call = is_instruction && matches!(user.opcode(), Opcode::Call | Opcode::Invoke);
        let reference = |operand: llvm::Value| {
            let is_call = is_call && user.callee() == operand;
            Some(Reference {
                to: self.index(unit, operand)?,
                place: is_instruction.then(|| user.source_frames().pop()).flatten(),
                is_call,
                site: is_call.then(|| site(user)).flatten(),
            })
        };
        (0..user.operand_count()).map(|at| user.operand(at)).filter_map(reference).collect()
    }

    fn read(&mut self, unit: Unit, value: llvm::Value) -> Routine {
        let mut routine = Routine { name: demangle(value.name()), ..Routine::default() };
        if value.kind() != ValueKind::Function {
            routine.references = self.references(unit, value, false);
        } else if !super::is_hook(value) {
            unit.module.read_body(value);
            routine.definition = value.source_frames().pop();
            let blocks = |by_unwinding| {
                value.entry_block().map(|entry| entry.reachable(by_unwinding)).unwrap_or_default()
            };
            for instruction in blocks(true).into_iter().flat_map(llvm::Block::instructions) {
                routine.references.append(&mut self.references(unit, instruction, true));
            }
            let instructions = blocks(false).into_iter().flat_map(llvm::Block::instructions);
            let mut seen = FxHashSet::default();
            routine.places = instructions
                .flat_map(landmarks::places)
                .filter(|place| seen.insert(place.clone()))
                .collect();
        }
        routine
    }
}

/// A `Location` that is passed last holds a pointer to its file's name, and then these numbers. The
/// result is what `site` in `runtime/kani/review.rs` gives.
fn site(call: llvm::Value) -> Option<u64> {
    let location = call.arguments().pop().filter(|last| last.kind() == ValueKind::Variable)?;
    let fields = location.initializer().filter(|fields| fields.kind() == ValueKind::Aggregate)?;
    let numbers = (fields.operand_count() == 2).then(|| fields.operand(1).bytes())??;
    let numbers = u128::from_le_bytes(numbers.try_into().ok()?);
    let (file_length, line, column) =
        (numbers as u64, (numbers >> 64) as u32, (numbers >> 96) as u64);
    Some((file_length & 0xfff) << 48 | u64::from(line) << 16 | column & 0xffff)
}
