//! Branches, phis and calls.

use smallvec::{SmallVec, smallvec};

use super::{Lanes, Lowered, Lowering, Unsupported, leaves};
use crate::ir::{Block, BlockId, Convention, Exit, Operand, Operation, Pure, Register};
use crate::llvm::{self, Opcode, Slot, Type, TypeKind, ValueKind};
use crate::shims::NO_FEATURES;
use crate::term::{Binary, Compare, Term};

impl Lowering<'_> {
    pub(super) fn terminator(&mut self, block: llvm::Block, source: llvm::Value) -> Lowered<()> {
        let successors = block.successors();
        let targets: SmallVec<[BlockId; 2]> = successors.iter().map(|to| self.starts[to]).collect();
        if source.opcode() == Opcode::Switch && targets.iter().all(|&to| to == targets[0]) {
            self.effect(Operation::RequireDefined, &[self.scalar(source.operand(0))?]);
        }
        let exit = match source.opcode() {
            Opcode::Invoke => {
                let pad = block.landing_pad().filter(|_| self.image.unwinds);
                pad.into_iter().for_each(|pad| self.feed_phis(pad, block));
                self.attempt(|this| {
                    let result = this.call(source, pad.map(|pad| this.starts[&pad]))?;
                    this.values.insert(source, result);
                    Ok(())
                });
                (Exit::Jump(targets[0]), Vec::new())
            }
            Opcode::Ret if source.operand_count() == 0 => (Exit::Return, Vec::new()),
            Opcode::Ret => {
                let lanes = self.check_attributes(self.source, Slot::Result, source.operand(0))?;
                (Exit::Return, lanes.into_vec())
            }
            Opcode::Resume => (Exit::Unwind, Vec::new()),
            Opcode::Unreachable => (Exit::Unreachable, Vec::new()),
            _ if targets.len() == 1 => (Exit::Jump(targets[0]), Vec::new()),
            _ => {
                let mut exit = (Exit::Branch(targets.clone()), Vec::new());
                self.attempt(|this| this.branch(source, &targets).map(|lowered| exit = lowered));
                exit
            }
        };
        successors.into_iter().for_each(|successor| self.feed_phis(successor, block));
        self.finish_block(exit.0, exit.1);
        Ok(())
    }

    fn branch(
        &mut self,
        source: llvm::Value,
        targets: &[BlockId],
    ) -> Lowered<(Exit, Vec<Operand>)> {
        let tested = self.scalar(source.operand(0))?;
        if source.opcode() == Opcode::Br {
            return Ok((Exit::Branch(targets.into()), vec![tested]));
        }
        let mut arms: Vec<(BlockId, Operand)> = Vec::new();
        for (&target, index) in targets.iter().zip(0..).filter(|(to, _)| **to != targets[0]) {
            let case = self.scalar(source.case_value(index))?;
            let matches = self.compare(Compare::Eq, tested, case);
            match arms.iter().position(|(known, _)| *known == target) {
                Some(arm) => arms[arm].1 = self.binary(Binary::Or, arms[arm].1, matches),
                None => arms.push((target, matches)),
            }
        }
        let all = arms.iter().map(|(target, _)| *target).chain([targets[0]]).collect();
        Ok((Exit::Branch(all), arms.into_iter().map(|(_, condition)| condition).collect()))
    }

    fn phi_registers(&mut self, phi: llvm::Value) -> Lowered<SmallVec<[Register; 2]>> {
        if !self.incoming.contains_key(&phi) {
            let registers = leaves(self.unit, phi.ty())?.iter().map(|_| self.register()).collect();
            self.incoming.insert(phi, registers);
        }
        Ok(self.incoming[&phi].clone())
    }

    fn feed_phis(&mut self, successor: llvm::Block, from: llvm::Block) {
        let is_phi = |instruction: &llvm::Value| instruction.opcode() == Opcode::Phi;
        for phi in successor.instructions().take_while(is_phi) {
            self.attempt(|this| this.feed_phi(phi, from));
        }
    }

    fn feed_phi(&mut self, phi: llvm::Value, from: llvm::Block) -> Lowered<()> {
        let value = phi.incoming(from).expect("a phi has a value for each predecessor");
        for (register, lane) in self.phi_registers(phi)?.into_iter().zip(self.lanes(value)?) {
            self.assign(register, lane);
        }
        Ok(())
    }

    /// A copy, since a predecessor may write the next value while this one is still in use.
    pub(super) fn phi(&mut self, phi: llvm::Value) -> Lowered<Lanes> {
        let registers = self.phi_registers(phi)?;
        Ok(registers.into_iter().map(|each| self.pure(Pure::Copy, &[each.into()])).collect())
    }

    pub(super) fn call(&mut self, source: llvm::Value, pad: Option<BlockId>) -> Lowered<Lanes> {
        let callee = source.callee();
        let result = leaves(self.unit, source.ty())?;
        match callee.kind() {
            // As in `black_box`.
            ValueKind::Assembly if callee.assembly_text().is_empty() && result.is_empty() => {
                return Ok(smallvec![]);
            }
            ValueKind::Assembly if asks_for_features(&callee.assembly_text()) => {
                self.effect(Operation::Choice(NO_FEATURES), &[]);
                return Ok(result.iter().map(|leaf| Term::zero(leaf.width).into()).collect());
            }
            ValueKind::Assembly => return Err(Unsupported("inline assembly".to_owned())),
            ValueKind::Function if let Some(name) = callee.name().strip_prefix("llvm.") => {
                return self.intrinsic(name, source);
            }
            _ => {}
        }
        let mut operands = vec![self.scalar(callee)?];
        for (argument, index) in source.arguments().into_iter().zip(0..) {
            operands.extend(self.check_call_site(source, Slot::Parameter(index), argument)?);
        }
        let results: SmallVec<[_; 2]> =
            result.iter().map(|leaf| (self.register(), leaf.width)).collect();
        let lanes = results.iter().map(|&(register, _)| register.into()).collect();
        let next = self.blocks.len();
        self.blocks.push(Block::new(self.origin));
        let convention = convention(source, source.ty(), source.arguments());
        let targets = [next].into_iter().chain(pad.or_else(|| self.way_out(source))).collect();
        self.finish_block(Exit::Call { results, next: targets, convention }, operands);
        self.current = next;
        self.values.insert(source, lanes);
        self.check_call_site(source, Slot::Result, source)
    }

    /// Where a panic goes from a call without a landing pad.
    fn way_out(&mut self, call: llvm::Value) -> Option<BlockId> {
        if !self.image.unwinds {
            return None;
        }
        // Only the type of a pointer can be wrong about this.
        if call.callee().kind() == ValueKind::Local
            && call.has_attribute(Slot::Function, "nounwind")
        {
            self.blocks.push(Block::new(self.origin));
            return Some(self.blocks.len() - 1);
        }
        if self.way_out.is_none() {
            self.way_out = Some(self.blocks.len());
            self.blocks.push(Block { exit: Exit::Unwind, ..Block::new(self.origin) });
        }
        self.way_out
    }
}

/// The text of `core::arch`'s `__cpuid`.
fn asks_for_features(assembly: &str) -> bool {
    assembly.lines().eq(["mov ${0:q}, rbx", "cpuid", "xchg ${0:q}, rbx"])
}

/// Of a function or a call.
pub(super) fn convention(
    of: llvm::Value,
    result: Type,
    values: impl IntoIterator<Item = llvm::Value>,
) -> Convention {
    fn has_float(ty: Type) -> bool {
        match ty.kind() {
            TypeKind::Float(_) | TypeKind::Vector(_) => true,
            TypeKind::Struct(count) => (0..count).any(|index| has_float(ty.member(index))),
            _ => false,
        }
    }
    let is_apart = |(value, index): (llvm::Value, u32)| match value.ty().kind() {
        TypeKind::Pointer => of.has_attribute(Slot::Parameter(index), "byval"),
        _ => has_float(value.ty()),
    };
    let places = values.into_iter().zip(0..).map(is_apart).chain([has_float(result)]);
    let floats = places.fold(0, |bits: u128, is_apart| bits.rotate_left(1) ^ u128::from(is_apart));
    Convention { code: of.calling_convention(), floats }
}
