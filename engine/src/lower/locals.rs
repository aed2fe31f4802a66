//! Stack variables. One whose address is only ever used to load and store whole fields becomes
//! registers. Unlike LLVM's own promotion this keeps every read, and uninitialised stays so.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use smallvec::smallvec;

use super::{Leaf, Lowered, Lowering, Unsupported, constant, leaves};
use crate::ir::{Operand, Operation, Register};
use crate::llvm::{self, Opcode, ValueKind};
use crate::term::{Term, WORD};
use crate::value::Value;

#[derive(Default)]
pub(super) struct Locals {
    /// For each pointer into a promoted variable, its alloca and offset.
    pointers: FxHashMap<llvm::Value, (llvm::Value, u64)>,
    fields: FxHashMap<llvm::Value, Vec<(Leaf, Register)>>,
    /// For each variable in memory, the register that points to it, and its size.
    objects: FxHashMap<llvm::Value, (Register, u64)>,
}

impl Locals {
    pub fn is_promoted(&self, pointer: llvm::Value) -> bool {
        self.pointers.contains_key(&pointer)
    }

    pub fn field(&self, pointer: llvm::Value, leaf: Leaf) -> Option<Register> {
        let (alloca, start) = self.pointers.get(&pointer)?;
        let wanted = Leaf { offset: start + leaf.offset, ..leaf };
        self.fields[alloca]
            .iter()
            .find(|(field, _)| *field == wanted)
            .map(|(_, register)| *register)
    }
}

fn calls(user: llvm::Value, prefix: &str) -> bool {
    user.opcode() == Opcode::Call
        && user.callee().kind() == ValueKind::Function
        && user.callee().name().starts_with(prefix)
}

impl Lowering<'_> {
    pub(super) fn alloca(&mut self, alloca: llvm::Value) -> Lowered<()> {
        let count = (alloca.operand(0).bits())
            .ok_or_else(|| Unsupported("a stack allocation of varying size".to_owned()))?;
        let size = self.unit.module.size_of(alloca.allocated_type()) * count as u64;
        if self.promote(alloca, size).is_some() {
            self.clear_fields(alloca);
            return Ok(());
        }
        let register = self.register();
        self.locals.objects.insert(alloca, (register, size));
        self.values.insert(alloca, smallvec![register.into()]);
        let has_scope = alloca.users().any(|user| calls(user, "llvm.lifetime.start"));
        if has_scope && !self.unit.is_optimised {
            self.assign(register, Term::zero(WORD).into());
            return Ok(());
        }
        self.emit(Operation::Reserve { align: alloca.alignment() }, &[], Some(register));
        if !has_scope {
            self.effect(Operation::Activate { size }, &[register.into()]);
        }
        Ok(())
    }

    /// A callee's own copy of an argument that C passes on the stack.
    pub(super) fn local_copy(&mut self, original: Operand, ty: llvm::Type, align: u64) -> Operand {
        let size = self.unit.module.size_of(ty);
        let copy = self.produce(Operation::Reserve { align }, &[]);
        self.effect(Operation::Activate { size }, &[copy]);
        let operands = [copy, original, Term::word(size).into()];
        self.effect(Operation::Copy { may_overlap: false, aligns: [1; 2] }, &operands);
        copy
    }

    /// In unoptimised code each entry to a scope makes a new object, so a pointer left over from
    /// the last iteration dangles. Optimised code may take the address before the scope starts.
    pub(super) fn scope_marker(&mut self, alloca: llvm::Value, starts: bool) {
        self.clear_fields(alloca);
        let Some(&(register, size)) = self.locals.objects.get(&alloca) else { return };
        self.effect(Operation::Release, &[register.into()]);
        match (self.unit.is_optimised, starts) {
            (false, true) => {
                self.emit(Operation::Reserve { align: alloca.alignment() }, &[], Some(register))
            }
            (false, false) => self.assign(register, Term::zero(WORD).into()),
            (true, _) => {}
        }
        if starts {
            self.effect(Operation::Activate { size }, &[register.into()]);
        }
    }

    fn clear_fields(&mut self, alloca: llvm::Value) {
        for (leaf, register) in self.locals.fields.get(&alloca).cloned().unwrap_or_default() {
            self.assign(register, Operand::Constant(Value::undefined(leaf.width)));
        }
    }

    fn promote(&mut self, alloca: llvm::Value, size: u64) -> Option<()> {
        let (mut pointers, mut fields) = (vec![(alloca, 0u64)], BTreeSet::new());
        let mut next = 0;
        while let Some(&(pointer, start)) = pointers.get(next) {
            next += 1;
            for user in pointer.users() {
                let accessed = match user.opcode() {
                    Opcode::Load => user.ty(),
                    Opcode::Store if user.operand(0) != pointer => user.operand(0).ty(),
                    Opcode::GetElementPtr => {
                        let offset =
                            start.checked_add(constant::element_offset(self.unit, user)?)?;
                        pointers.push((user, Some(offset).filter(|&offset| offset <= size)?));
                        continue;
                    }
                    _ if calls(user, "llvm.lifetime.") && pointer == alloca => continue,
                    _ => return None,
                };
                if user.alignment() > alloca.alignment() || start % user.alignment() != 0 {
                    return None;
                }
                let leaves = leaves(self.unit, accessed).ok()?;
                if user.opcode() == Opcode::Store && self.has_padding(accessed, &leaves) {
                    return None;
                }
                fields.extend(
                    leaves.iter().map(|&leaf| Leaf { offset: start + leaf.offset, ..leaf }),
                );
            }
        }
        let mut end = 0;
        for field in &fields {
            if field.offset < end || field.width % 8 != 0 {
                return None;
            }
            end = field.offset + u64::from(field.width / 8);
        }
        if end > size {
            return None;
        }
        let fields = fields.into_iter().map(|leaf| (leaf, self.register())).collect();
        self.locals.fields.insert(alloca, fields);
        self.locals
            .pointers
            .extend(pointers.into_iter().map(|(pointer, at)| (pointer, (alloca, at))));
        Some(())
    }
}
