//! Rustc names a value after the variable that holds it, even without debug information.

use super::Lowering;
use crate::ir::Operation;
use crate::llvm::{self, Opcode, TypeKind, ValueKind};

/// What `?`, `for` and `assert_eq!` expand to.
const HIDDEN: [&str; 6] = ["val", "residual", "iter", "left_val", "right_val", "self"];

/// LLVM numbers the second use of a name, so digits at the end count only after an underscore or a
/// single letter.
fn variable(value: llvm::Value) -> Option<&'static str> {
    named(value.name()).filter(|_| value.kind() == ValueKind::Local)
}

fn named(name: &'static str) -> Option<&'static str> {
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let name = if bare.len() > 1 && !bare.ends_with('_') { bare } else { name };
    let is_word = name.starts_with(char::is_lowercase)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_word && !HIDDEN.contains(&name)).then_some(name)
}

impl Lowering<'_> {
    /// Names what an instruction has loaded from a variable, and the pointers that it uses.
    pub(super) fn name_the_rest(&mut self, instruction: llvm::Value) {
        let is_variable = |value: llvm::Value| value.kind() == ValueKind::Local && value.opcode() == Opcode::Alloca;
        let operands = (0..instruction.operand_count()).map(|index| instruction.operand(index));
        let pointers = operands.filter(|value| value.ty().kind() == TypeKind::Pointer && instruction.opcode() != Opcode::Phi);
        let moved = match instruction.opcode() {
            Opcode::Load => Some((instruction.operand(0), instruction)),
            Opcode::Store => Some((instruction.operand(1), instruction.operand(0))),
            _ => None,
        };
        for (holder, value) in pointers.map(|pointer| (pointer, pointer)).chain(moved.filter(|(holder, _)| is_variable(*holder))) {
            // A slice's pointer is its first part.
            if let Some(name) = named(holder.name().trim_end_matches(".0")).filter(|_| holder.kind() == ValueKind::Local)
                && let Some(&[operand]) = self.values.get(&value).map(|operands| &operands[..])
            {
                self.effect(Operation::Name(name), &[operand]);
            }
        }
    }

    /// Names the integers that an instruction uses, or stores in a variable.
    pub(super) fn name_operands(&mut self, instruction: llvm::Value) {
        let is_stored = |index: u32| {
            index == 0
                && instruction.opcode() == Opcode::Store
                && instruction.operand(1).kind() == ValueKind::Local
                && instruction.operand(1).opcode() == Opcode::Alloca
        };
        for index in
            (0..instruction.operand_count()).filter(|_| instruction.opcode() != Opcode::Phi)
        {
            let value = instruction.operand(index);
            if let Some(name) = variable(value)
                .or_else(|| is_stored(index).then(|| variable(instruction.operand(1)))?)
                && let (TypeKind::Integer(_), Ok(operand)) = (value.ty().kind(), self.scalar(value))
            {
                self.effect(Operation::Name(name), &[operand]);
            }
        }
    }
}
