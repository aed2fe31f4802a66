//! In Rust, a number with an uninitialised bit is undefined behaviour already, even if `& 0` would
//! hide it. So where rustc itself wrote an operation on numbers, its operands are checked.

use super::{Lowered, Lowering};
use crate::ir::Operation;
use crate::llvm::{self, Opcode, Slot, TypeKind, ValueKind};

impl Lowering<'_> {
    pub(super) fn check_initialised(&mut self, source: llvm::Value) -> Lowered<()> {
        use Opcode::*;
        if self.unit.is_optimised {
            return Ok(());
        }
        let operands = || (0..source.operand_count()).map(|index| source.operand(index));
        let is_initialised = match source.opcode() {
            _ if computes_on_numbers(source) => {
                for operand in operands() {
                    if !self.is_initialised(operand) {
                        self.effect(Operation::RequireDefined, &[self.scalar(operand)?]);
                    }
                }
                true
            }
            Alloca => true,
            Load => source.metadata("noundef").is_some(),
            Call if source.callee().name().starts_with("llvm.") => {
                source.arguments().into_iter().all(|argument| self.is_initialised(argument))
            }
            Call | Invoke => source.has_attribute(Slot::Result, "noundef"),
            Trunc | ZExt | PtrToInt | IntToPtr | BitCast | GetElementPtr | ExtractValue
            | Select => operands().all(|operand| self.is_initialised(operand)),
            _ => false,
        };
        if is_initialised {
            self.initialised.insert(source);
        }
        Ok(())
    }

    fn is_initialised(&self, value: llvm::Value) -> bool {
        match value.kind() {
            ValueKind::Local => self.initialised.contains(&value),
            ValueKind::Undefined | ValueKind::Aggregate => false,
            _ => true,
        }
    }
}

/// A vector may have unused lanes, and a cast from or to `i1` may only be moving a `bool`.
fn computes_on_numbers(source: llvm::Value) -> bool {
    use Opcode::*;
    let is_bit = |value: llvm::Value| value.ty().kind() == TypeKind::Integer(1);
    let computes = match source.opcode() {
        Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor | ICmp
        | FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp | FPToUI | FPToSI | UIToFP | SIToFP
        | FPTrunc | FPExt => true,
        Trunc | ZExt | SExt => !is_bit(source) && !is_bit(source.operand(0)),
        _ => false,
    };
    computes && !matches!(source.ty().kind(), TypeKind::Vector(_))
}
