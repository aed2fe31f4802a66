//! Rustc names a value after the variable that holds it, even without debug information.

use super::Lowering;
use crate::ir::Operation;
use crate::llvm::{self, Opcode, TypeKind, ValueKind};

/// What `?`, `for` and `assert_eq!` expand to.
const HIDDEN: [&str; 6] = ["val", "residual", "iter", "left_val", "right_val", "self"];

/// LLVM numbers the second use of a name, so digits at the end count only after an underscore or a
/// single letter.
fn variable(value: llvm::Value) -> Option<&'static str> {
    let (name, is_local) = (value.name(), value.kind() == ValueKind::Local);
    let bare = name.trim_end_matches(|c: char| c.is_ascii_digit());
    let name = if bare.len() > 1 && !bare.ends_with('_') { bare } else { name };
    let is_word = name.starts_with(char::is_lowercase)
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    (is_local && is_word && !HIDDEN.contains(&name)).then_some(name)
}

impl Lowering<'_> {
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
