//! From one LLVM function to the engine's IR. What cannot be lowered becomes an instruction that
//! leaves a gap if it is ever reached.

mod aggregate;
mod constant;
mod control;
mod initialised;
mod intrinsic;
mod locals;
mod memory;
mod promise;
mod scalar;
mod unwinding;
mod variables;
mod wide;

#[cfg(test)]
mod tests;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

pub use constant::initial_contents;
pub use intrinsic::math_function;
pub use unwinding::{catch, raise};

use crate::image::Image;
use crate::ir::{
    Block, BlockId, Exit, Function, Instruction, Operand, Operation, Origin, Pure, Register,
};
use crate::llvm::{self, Opcode, Type, TypeKind, ValueKind};
use crate::symbols::Unit;
use crate::term::{Binary, Compare, MAX_WIDTH, Term, WORD, Width};

/// What the engine does not model, in words for the user.
#[derive(Debug)]
pub struct Unsupported(pub String);

type Lowered<T> = Result<T, Unsupported>;

/// The scalars of one LLVM value.
type Lanes = SmallVec<[Operand; 2]>;

/// Larger aggregates are passed through memory by rustc.
const MOST_LANES: usize = 4096;

/// One scalar of a type.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Leaf {
    offset: u64,
    width: Width,
}

fn leaves(unit: Unit, ty: Type) -> Lowered<SmallVec<[Leaf; 2]>> {
    let scalar = |width: Width| Ok(smallvec![Leaf { offset: 0, width }]);
    match ty.kind() {
        TypeKind::Void => Ok(smallvec![]),
        TypeKind::Pointer => scalar(WORD),
        TypeKind::Integer(width @ ..=MAX_WIDTH) | TypeKind::Float(width) => scalar(width),
        TypeKind::Struct(count) | TypeKind::Array(count) | TypeKind::Vector(count) => {
            let mut all = SmallVec::new();
            for index in 0..count {
                let (member, start) = unit.module.member(ty, index);
                let moved = |leaf: Leaf| Leaf { offset: start + leaf.offset, ..leaf };
                all.extend(leaves(unit, member)?.into_iter().map(moved));
                if all.len() > MOST_LANES {
                    return Err(Unsupported("a very large value in registers".to_owned()));
                }
            }
            Ok(all)
        }
        TypeKind::Integer(width) => Err(Unsupported(format!("an integer of {width} bits"))),
        TypeKind::Other => Err(Unsupported("a type that is special to the processor".to_owned())),
    }
}

pub fn function(image: &Image<'_>, unit: Unit, source: llvm::Value, name: Rc<str>) -> Function {
    unit.module.read_body(source);
    let order =
        source.entry_block().map(|entry| entry.reachable(image.unwinds)).unwrap_or_default();
    let mut lowering = Lowering {
        image,
        unit,
        source,
        origin: Origin(source),
        blocks: vec![Block::new(Origin(source)); order.len() + 1],
        current: 0,
        starts: order.iter().zip(1..).map(|(&block, id)| (block, id)).collect(),
        values: FxHashMap::default(),
        wide: FxHashMap::default(),
        incoming: FxHashMap::default(),
        initialised: FxHashSet::default(),
        locals: locals::Locals::default(),
        registers: 0,
        way_out: None,
    };
    let is_named =
        image.keeps_names && source.source_frames().first().is_some_and(crate::Frame::is_users);
    let mut parameters = Vec::new();
    lowering.attempt(|this| this.enter(&mut parameters));
    lowering.attempt(|this| match order.first() {
        Some(_) => {
            this.finish_block(Exit::Jump(1), Vec::new());
            Ok(())
        }
        None => Err(Unsupported("a function whose bitcode cannot be read".to_owned())),
    });
    for (&block, id) in order.iter().zip(1..) {
        lowering.current = id;
        let mut visited = Vec::new();
        for instruction in block.instructions() {
            lowering.origin = Origin(instruction);
            for label in
                if unit.is_optimised { Vec::new() } else { image.landmarks.around(instruction) }
            {
                if !visited.contains(&label) {
                    visited.push(label.clone());
                    lowering.effect(Operation::Visit(label), &[]);
                }
            }
            if is_named {
                lowering.name_operands(instruction);
            }
            lowering.attempt(|this| this.instruction(block, instruction));
            if is_named && image.names_all {
                lowering.name_the_rest(instruction);
            }
        }
    }
    let convention = control::convention(source, source.result_type(), source.parameters());
    Function {
        is_named,
        ..Function::new(name, parameters, convention, lowering.registers as usize, lowering.blocks)
    }
}

struct Lowering<'a> {
    image: &'a Image<'a>,
    unit: Unit,
    source: llvm::Value,
    origin: Origin,
    blocks: Vec<Block>,
    current: BlockId,
    starts: FxHashMap<llvm::Block, BlockId>,
    values: FxHashMap<llvm::Value, Lanes>,
    wide: FxHashMap<llvm::Value, wide::Halves>,
    /// For each phi, the registers that its predecessors write.
    incoming: FxHashMap<llvm::Value, SmallVec<[Register; 2]>>,
    /// Values that need no check for undefined bits.
    initialised: FxHashSet<llvm::Value>,
    locals: locals::Locals,
    registers: u32,
    /// The block by which a panic leaves from a call without a landing pad.
    way_out: Option<BlockId>,
}

impl Lowering<'_> {
    fn attempt(&mut self, step: impl FnOnce(&mut Self) -> Lowered<()>) {
        if let Err(Unsupported(what)) = step(self) {
            self.effect(Operation::Unsupported(what.into()), &[]);
        }
    }

    fn enter(&mut self, widths: &mut Vec<Width>) -> Lowered<()> {
        for parameter in self.source.parameters() {
            let leaves = leaves(self.unit, parameter.ty())?;
            widths.extend(leaves.iter().map(|leaf| leaf.width));
            let lanes = leaves.iter().map(|_| self.register().into()).collect();
            self.values.insert(parameter, lanes);
        }
        for (parameter, index) in self.source.parameters().zip(0..) {
            let slot = llvm::Slot::Parameter(index);
            let mut lanes = self.check_attributes(self.source, slot, parameter)?;
            if let Some(ty) = self.source.type_attribute(slot, "byval") {
                let align = self.source.integer_attribute(slot, "align").unwrap_or(1);
                lanes[0] = self.local_copy(lanes[0], ty, align);
            }
            self.values.insert(parameter, lanes);
            if self.source.has_attribute(slot, "noundef") {
                self.initialised.insert(parameter);
            }
        }
        Ok(())
    }

    fn instruction(&mut self, block: llvm::Block, source: llvm::Value) -> Lowered<()> {
        use Opcode::*;
        self.check_initialised(source)?;
        let result = match source.opcode() {
            Ret | Br | Switch | Unreachable | Invoke | Resume => {
                return self.terminator(block, source);
            }
            Call => self.call(source, None)?,
            // Only the panic runtime, which is modelled, looks into an exception.
            LandingPad => smallvec![Term::word(1).into(), Term::zero(32).into()],
            Phi => self.phi(source)?,
            Alloca => return self.alloca(source),
            GetElementPtr if self.locals.is_promoted(source) => return Ok(()),
            Load | Store | GetElementPtr | CmpXchg | AtomicRmw | Fence => self.access(source)?,
            ExtractElement | InsertElement | ShuffleVector | ExtractValue | InsertValue
            | BitCast => self.rearrangement(source)?,
            _ if wide::handles(source) => return self.wide_instruction(source),
            Other(code) => return Err(Unsupported(format!("LLVM instruction number {code}"))),
            _ => self.lanewise(source)?,
        };
        self.values.insert(source, result);
        Ok(())
    }

    fn register(&mut self) -> Register {
        self.registers += 1;
        Register(self.registers - 1)
    }

    fn lanes(&self, value: llvm::Value) -> Lowered<Lanes> {
        if value.kind() != ValueKind::Local {
            let values = constant::values(self.image, self.unit, value)?;
            return Ok(values.into_iter().map(Operand::Constant).collect());
        }
        let missing = || Unsupported("the result of an unsupported operation".to_owned());
        self.values.get(&value).cloned().ok_or_else(missing)
    }

    fn scalar(&self, value: llvm::Value) -> Lowered<Operand> {
        match self.lanes(value)?[..] {
            [only] => Ok(only),
            _ => Err(Unsupported("a vector where a scalar is usual".to_owned())),
        }
    }

    /// Of a scalar, or of each lane of a vector.
    fn width(&self, value: llvm::Value) -> Lowered<Width> {
        let first = leaves(self.unit, value.ty())?.first().map(|leaf| leaf.width);
        first.ok_or_else(|| Unsupported("an operation on an empty value".to_owned()))
    }

    fn emit(&mut self, operation: Operation, operands: &[Operand], result: Option<Register>) {
        let (operands, origin) = (operands.into(), self.origin);
        self.blocks[self.current].instructions.push(Instruction {
            operation,
            operands,
            result,
            origin,
        });
    }

    fn effect(&mut self, operation: Operation, operands: &[Operand]) {
        self.emit(operation, operands, None);
    }

    fn produce(&mut self, operation: Operation, operands: &[Operand]) -> Operand {
        let result = self.register();
        self.emit(operation, operands, Some(result));
        result.into()
    }

    fn assign(&mut self, register: Register, value: Operand) {
        self.emit(Operation::Pure(Pure::Copy), &[value], Some(register));
    }

    fn pure(&mut self, operation: Pure, operands: &[Operand]) -> Operand {
        self.produce(Operation::Pure(operation), operands)
    }

    fn binary(&mut self, op: Binary, a: Operand, b: impl Into<Operand>) -> Operand {
        self.pure(Pure::Binary(op), &[a, b.into()])
    }

    fn compare(&mut self, op: Compare, a: Operand, b: impl Into<Operand>) -> Operand {
        self.pure(Pure::Compare(op), &[a, b.into()])
    }

    fn not(&mut self, condition: Operand) -> Operand {
        self.binary(Binary::Xor, condition, Term::TRUE)
    }

    fn select(
        &mut self,
        test: Operand,
        yes: impl Into<Operand>,
        no: impl Into<Operand>,
    ) -> Operand {
        self.pure(Pure::Select, &[test, yes.into(), no.into()])
    }

    fn resize(
        &mut self,
        value: Operand,
        from: Width,
        to: Width,
        extend: fn(Width) -> Pure,
    ) -> Operand {
        match from.cmp(&to) {
            std::cmp::Ordering::Less => self.pure(extend(to), &[value]),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.pure(Pure::Extract { low: 0, width: to }, &[value]),
        }
    }

    fn finish_block(&mut self, exit: Exit, operands: Vec<Operand>) {
        let block = &mut self.blocks[self.current];
        (block.exit, block.exit_operands, block.exit_origin) = (exit, operands, self.origin);
    }
}
