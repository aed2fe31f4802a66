//! What can be learnt of a harness without running it.

use rustc_hash::FxHashSet;

use crate::llvm::{self, Opcode, ValueKind};
use crate::symbols::{Symbols, demangle};

const COVER_HOOK: &str = "__refute_cover";

/// The labels of all covers in code that the entry refers to, so that one that no input gets to is
/// still reported.
pub fn cover_labels(symbols: &Symbols, entry: &str) -> Vec<String> {
    let calls_hook = |unit: crate::symbols::Unit| {
        unit.module.global(COVER_HOOK).is_some_and(llvm::Value::is_declaration)
    };
    let mut pending =
        Vec::from_iter(symbols.in_crates(entry).filter(|_| symbols.crates().any(calls_hook)));
    let (mut seen, mut labels) = (FxHashSet::default(), Vec::new());
    while let Some((unit, value)) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        let operands =
            |user: llvm::Value| (0..user.operand_count()).map(move |at| (unit, user.operand(at)));
        match value.kind() {
            ValueKind::Function | ValueKind::Variable if value.is_declaration() => {
                pending.extend(symbols.in_crates(value.name()));
            }
            ValueKind::Function => {
                unit.module.read_body(value);
                let blocks =
                    value.entry_block().map(llvm::Block::reverse_postorder).unwrap_or_default();
                for instruction in blocks.into_iter().flat_map(llvm::Block::instructions) {
                    labels.extend(cover_label(instruction));
                    pending.extend(operands(instruction));
                }
            }
            ValueKind::Variable
            | ValueKind::Alias
            | ValueKind::Aggregate
            | ValueKind::Expression => {
                pending.extend(operands(value));
            }
            _ => {}
        }
    }
    labels
}

fn cover_label(instruction: llvm::Value) -> Option<String> {
    if !matches!(instruction.opcode(), Opcode::Call | Opcode::Invoke)
        || instruction.callee().name() != COVER_HOOK
    {
        return None;
    }
    let label = Some(instruction.operand(1)).filter(|label| label.kind() == ValueKind::Variable)?;
    Some(String::from_utf8_lossy(label.initializer()?.bytes()?).into_owned())
}

/// A function that the user's crates have run before `main`. The engine does not run it, so it
/// would see statics as they were before.
pub fn constructor(symbols: &Symbols) -> Option<String> {
    let runs_early = |variable: &llvm::Value| {
        [".init_array", ".ctors", ".preinit_array"]
            .iter()
            .any(|name| variable.section().starts_with(name))
    };
    let variables = symbols.crates().flat_map(|unit| unit.module.variables()).filter(runs_early);
    variables
        .map(|variable| demangle(variable.name()))
        .find(|name| !name.starts_with("kani::") && !name.contains("__refute_"))
}
