//! Loads, stores, address arithmetic and atomics. With one thread, an atomic is a plain access.

use smallvec::smallvec;

use super::{Lanes, Leaf, Lowered, Lowering, Unsupported, leaves};
use crate::ir::{Operand, Operation, Pure};
use crate::llvm::{self, Flag, Opcode, TypeKind};
use crate::term::{Binary, Compare, Overflow, Term, WORD};
use crate::value::Value;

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
                let leaves = self.stored_leaves(value)?;
                if self.has_padding(value.ty(), &leaves) {
                    let size = Term::word(self.unit.module.size_of(value.ty()));
                    let garbage = Operand::Constant(Value::undefined(8));
                    let operands = [self.scalar(source.operand(1))?, garbage, size.into()];
                    self.effect(Operation::Fill { align: 1 }, &operands);
                }
                for (leaf, lane) in leaves.into_iter().zip(self.lanes(value)?) {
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
        let is_vector = matches!(value.ty().kind(), TypeKind::Vector(_));
        let is_packed = |leaf: &Leaf| {
            !leaf.width.is_multiple_of(8) || is_vector && !leaf.width.is_power_of_two()
        };
        if leaves.len() > 1 && leaves.iter().any(is_packed) {
            return Err(Unsupported("a vector of bits in memory".to_owned()));
        }
        Ok(leaves.into_vec())
    }

    /// Whether a store of this type leaves some bytes uninitialised.
    pub(super) fn has_padding(&self, ty: llvm::Type, leaves: &[Leaf]) -> bool {
        let bytes = leaves.iter().map(|leaf| u64::from(leaf.width.div_ceil(8)));
        matches!(ty.kind(), TypeKind::Struct(_) | TypeKind::Array(_))
            && bytes.sum::<u64>() < self.unit.module.size_of(ty)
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
        if width == leaf.width {
            return Ok(loaded);
        }
        let fits = self.compare(Compare::Ult, loaded, Term::constant(width, 1 << leaf.width));
        let narrowed = self.resize(loaded, width, leaf.width, Pure::ZExt);
        Ok(self.pure(Pure::PoisonUnless, &[narrowed, fits]))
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
        let promises = |flag: Flag| source.has_flag(flag) && !self.unit.is_optimised;
        let (checked, rises) = (promises(Flag::InBounds), promises(Flag::UnsignedOffsetFits));
        if !checked && (rises || promises(Flag::SignedOffsetFits)) {
            return Err(Unsupported("a pointer that may leave its object but not wrap".to_owned()));
        }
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
                    let stride = self.unit.module.size_of(ty);
                    let (count, width) = (self.scalar(index)?, self.width(index)?);
                    if checked && width > WORD {
                        return Err(Unsupported("an index wider than a pointer".to_owned()));
                    }
                    let count = self.resize(count, width, WORD, Pure::SExt);
                    if checked {
                        self.check_count(count, stride, rises);
                    }
                    self.scaled(count, stride)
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

    /// The offset in bytes must fit an `isize`. For `add`, unlike `offset`, it must not be negative.
    fn check_count(&mut self, count: Operand, stride: u64, rises: bool) {
        let Some(most) = (i64::MAX as u64).checked_div(stride) else { return };
        let fits = match count {
            Operand::Constant(known) if known.bits.as_u64().is_some_and(|it| it <= most) => return,
            _ if rises => self.compare(Compare::Ult, count, Term::word(most + 1)),
            _ if stride == 1 => return,
            _ => {
                let operands = [count, Term::word(stride).into()];
                let overflows = self.pure(Pure::Overflows(Overflow::SMul), &operands);
                self.not(overflows)
            }
        };
        self.effect(Operation::Require("pointer arithmetic that overflows"), &[fits]);
    }

    fn scaled(&mut self, count: Operand, stride: u64) -> Operand {
        if stride == 1 || count == Term::zero(WORD).into() {
            return count;
        }
        self.binary(Binary::Mul, count, Term::word(stride))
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
