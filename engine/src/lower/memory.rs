//! Loads, stores, address arithmetic and atomics. With one thread, an atomic is a plain access.

use smallvec::smallvec;

use super::{Lanes, Leaf, Lowered, Lowering, Unsupported, leaves};
use crate::ir::{Operand, Operation, Pure};
use crate::llvm::{self, Flag, Opcode, TypeKind};
use crate::term::{Binary, Compare, Overflow, Term, WORD};

impl Lowering<'_> {
    pub(super) fn access(&mut self, source: llvm::Value) -> Lowered<Lanes> {
        match source.opcode() {
            Opcode::Load => (self.stored_leaves(source)?.into_iter())
                .map(|leaf| {
                    let loaded = self.load(source, source.operand(0), leaf)?;
                    self.check_loaded(source, loaded)
                })
                .collect(),
            Opcode::Store => {
                let value = source.operand(0);
                for (leaf, lane) in self.stored_leaves(value)?.into_iter().zip(self.lanes(value)?) {
                    self.store(source, source.operand(1), leaf, lane)?;
                }
                Ok(smallvec![])
            }
            Opcode::GetElementPtr => Ok(smallvec![self.element_pointer(source)?]),
            Opcode::Fence => Ok(smallvec![]),
            _ => self.read_modify_write(source),
        }
    }

    fn stored_leaves(&self, value: llvm::Value) -> Lowered<Vec<Leaf>> {
        let leaves = leaves(self.unit, value.ty())?;
        if leaves.len() > 1 && leaves.iter().any(|leaf| leaf.width % 8 != 0) {
            return Err(Unsupported("a vector of bits in memory".to_owned()));
        }
        Ok(leaves.into_vec())
    }

    /// The address of one leaf of an access, and the alignment that it must have.
    fn leaf_address(
        &mut self,
        access: llvm::Value,
        pointer: llvm::Value,
        leaf: Leaf,
    ) -> Lowered<(Operand, u64)> {
        let start = self.scalar(pointer)?;
        Ok(match leaf.offset {
            0 => (start, access.alignment()),
            offset => (self.pure(Pure::Offset, &[start, Term::word(offset).into()]), 1),
        })
    }

    fn load(&mut self, access: llvm::Value, pointer: llvm::Value, leaf: Leaf) -> Lowered<Operand> {
        if let Some(field) = self.locals.field(pointer, leaf) {
            return Ok(self.pure(Pure::Copy, &[field.into()]));
        }
        let (address, align) = self.leaf_address(access, pointer, leaf)?;
        let width = leaf.width.next_multiple_of(8);
        let loaded = self.produce(Operation::Load { width, align }, &[address]);
        Ok(self.resize(loaded, width, leaf.width, Pure::ZExt))
    }

    fn store(
        &mut self,
        access: llvm::Value,
        pointer: llvm::Value,
        leaf: Leaf,
        value: Operand,
    ) -> Lowered<()> {
        if let Some(field) = self.locals.field(pointer, leaf) {
            self.assign(field, value);
            return Ok(());
        }
        let (address, align) = self.leaf_address(access, pointer, leaf)?;
        let value = self.resize(value, leaf.width, leaf.width.next_multiple_of(8), Pure::ZExt);
        self.effect(Operation::Store { align }, &[address, value]);
        Ok(())
    }

    fn element_pointer(&mut self, source: llvm::Value) -> Lowered<Operand> {
        // The optimiser computes addresses ahead of the tests that guard them. Its accesses are
        // still checked.
        let checked = source.has_flag(Flag::InBounds) && !self.unit.is_optimised;
        let mut pointer = self.scalar(source.operand(0))?;
        let mut ty = source.indexed_type();
        for position in 1..source.operand_count() {
            let index = source.operand(position);
            let step = match (ty.kind(), index.bits()) {
                (TypeKind::Struct(_), Some(field)) if position > 1 => {
                    let (member, offset) = self.unit.module.member(ty, field as u64);
                    ty = member;
                    Term::word(offset).into()
                }
                _ => {
                    ty = if position > 1 { ty.member(0) } else { ty };
                    self.scaled(index, self.unit.module.size_of(ty), checked)?
                }
            };
            if step != Term::zero(WORD).into() {
                if checked {
                    self.effect(Operation::RequireInBounds, &[pointer, step]);
                }
                pointer = self.pure(Pure::Offset, &[pointer, step]);
            }
        }
        Ok(pointer)
    }

    fn scaled(&mut self, index: llvm::Value, stride: u64, checked: bool) -> Lowered<Operand> {
        let count = self.resize(self.scalar(index)?, self.width(index)?, WORD, Pure::SExt);
        if stride == 1 || count == Term::zero(WORD).into() {
            return Ok(count);
        }
        if checked {
            let overflows =
                self.pure(Pure::Overflows(Overflow::SMul), &[count, Term::word(stride).into()]);
            let fits = self.not(overflows);
            self.effect(Operation::Require("pointer arithmetic that overflows"), &[fits]);
        }
        Ok(self.binary(Binary::Mul, count, Term::word(stride)))
    }

    fn read_modify_write(&mut self, source: llvm::Value) -> Lowered<Lanes> {
        let (pointer, given) = (source.operand(0), self.scalar(source.operand(1))?);
        let leaf = Leaf { offset: 0, width: self.width(source.operand(1))? };
        let old = self.load(source, pointer, leaf)?;
        if source.opcode() == Opcode::CmpXchg {
            let matches = self.compare(Compare::Eq, old, given);
            let new = self.select(matches, self.scalar(source.operand(2))?, old);
            self.store(source, pointer, leaf, new)?;
            return Ok(smallvec![old, matches]);
        }
        let new = match source.predicate() {
            0 => given,
            1 => self.binary(Binary::Add, old, given),
            2 => self.binary(Binary::Sub, old, given),
            3 => self.binary(Binary::And, old, given),
            4 => {
                let both = self.binary(Binary::And, old, given);
                self.binary(Binary::Xor, both, Term::ones(leaf.width))
            }
            5 => self.binary(Binary::Or, old, given),
            6 => self.binary(Binary::Xor, old, given),
            7 => self.extreme(Compare::Slt, true, old, given),
            8 => self.extreme(Compare::Slt, false, old, given),
            9 => self.extreme(Compare::Ult, true, old, given),
            10 => self.extreme(Compare::Ult, false, old, given),
            other => return Err(Unsupported(format!("atomic operation number {other}"))),
        };
        self.store(source, pointer, leaf, new)?;
        Ok(smallvec![old])
    }
}
