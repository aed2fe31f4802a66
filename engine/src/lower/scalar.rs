//! Arithmetic, comparisons and casts, one lane at a time.

use super::{Lanes, Lowered, Lowering, Unsupported, leaves};
use crate::ir::{Operand, Operation, Pure};
use crate::llvm::{self, Flag, Opcode, ValueKind};
use crate::term::{Binary, Compare, FloatOp, Overflow, Rounding, Term, Width, from_f64};

pub(super) const WRAPPED: &str = "overflow in unchecked arithmetic";
const INVALID: &str = "a value that is invalid for its type";

/// `nsz` on a minimum or maximum allows nothing that our model of them does not.
const NO_SIGNED_ZEROS: u32 = 1 << 3;

pub(super) fn float_width(width: Width) -> Lowered<Width> {
    match width {
        32 | 64 => Ok(width),
        _ => Err(Unsupported(format!("arithmetic on f{width}"))),
    }
}

impl Lowering<'_> {
    pub(super) fn lanewise(&mut self, source: llvm::Value) -> Lowered<Lanes> {
        let operands: Vec<_> = (0..source.operand_count()).map(|at| source.operand(at)).collect();
        self.refuse_fast_math(source, false)?;
        self.each_lane(source, &operands, |this, lane| this.scalar_instruction(source, lane))
    }

    pub(super) fn refuse_fast_math(&self, source: llvm::Value, is_extreme: bool) -> Lowered<()> {
        let harmless = if is_extreme { NO_SIGNED_ZEROS } else { 0 };
        match source.fast_math_flags() & !harmless {
            0 => Ok(()),
            _ => Err(Unsupported("fast or algebraic float arithmetic".to_owned())),
        }
    }

    /// A scalar operand of a vector operation stands for all lanes.
    pub(super) fn each_lane(
        &mut self,
        result: llvm::Value,
        operands: &[llvm::Value],
        mut lower: impl FnMut(&mut Self, &[Operand]) -> Lowered<Operand>,
    ) -> Lowered<Lanes> {
        let operands: Vec<Lanes> =
            operands.iter().map(|&each| self.lanes(each)).collect::<Lowered<_>>()?;
        (0..leaves(self.unit, result.ty())?.len())
            .map(|lane| {
                let lane: Vec<Operand> = operands.iter().map(|all| all[lane % all.len()]).collect();
                lower(self, &lane)
            })
            .collect()
    }

    fn scalar_instruction(
        &mut self,
        source: llvm::Value,
        operands: &[Operand],
    ) -> Lowered<Operand> {
        use Opcode::*;
        let (from, to) = (self.width(source.operand(0))?, self.width(source)?);
        let float = |op: FloatOp| float_width(to).map(|width| Pure::Float(op, width));
        let operation = match source.opcode() {
            Add | Sub | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr | And | Or | Xor => {
                return Ok(self.integer_operation(source, to, operands[0], operands[1]));
            }
            ICmp => return self.integer_comparison(source, operands[0], operands[1]),
            FCmp => {
                float_width(from)?;
                return Ok(self.float_comparison(source.predicate(), operands[0], operands[1]));
            }
            Trunc | ZExt | SExt | PtrToInt | IntToPtr => {
                return Ok(self.integer_cast(source, operands[0], from, to));
            }
            FPToUI | FPToSI => {
                let is_signed = source.opcode() == FPToSI;
                return Ok(self.unchecked_float_cast(
                    operands[0],
                    float_width(from)?,
                    to,
                    is_signed,
                ));
            }
            Select => Pure::Select,
            Freeze => Pure::Freeze,
            FNeg => Pure::FloatNeg,
            FAdd => float(FloatOp::Add)?,
            FSub => float(FloatOp::Sub)?,
            FMul => float(FloatOp::Mul)?,
            FDiv => float(FloatOp::Div)?,
            FRem => float(FloatOp::Rem)?,
            UIToFP if source.has_flag(Flag::NonNegative) => {
                let result = self.pure(float(FloatOp::FromUnsigned)?, operands);
                let holds = self.compare(Compare::Slt, Term::ones(from).into(), operands[0]);
                return Ok(self.promise(result, holds, INVALID));
            }
            UIToFP => float(FloatOp::FromUnsigned)?,
            SIToFP => float(FloatOp::FromSigned)?,
            FPTrunc | FPExt => float_width(from).and(float(FloatOp::Convert))?,
            other => return Err(Unsupported(format!("the instruction {other:?}"))),
        };
        Ok(self.pure(operation, operands))
    }

    fn integer_operation(
        &mut self,
        source: llvm::Value,
        width: Width,
        a: Operand,
        b: Operand,
    ) -> Operand {
        let (op, wraps) = match source.opcode() {
            Opcode::Add => (Binary::Add, Some([Overflow::UAdd, Overflow::SAdd])),
            Opcode::Sub => (Binary::Sub, Some([Overflow::USub, Overflow::SSub])),
            Opcode::Mul => (Binary::Mul, Some([Overflow::UMul, Overflow::SMul])),
            Opcode::UDiv => (Binary::UDiv, None),
            Opcode::SDiv => (Binary::SDiv, None),
            Opcode::URem => (Binary::URem, None),
            Opcode::SRem => (Binary::SRem, None),
            Opcode::Shl => (Binary::Shl, None),
            Opcode::LShr => (Binary::LShr, None),
            Opcode::AShr => (Binary::AShr, None),
            Opcode::And => (Binary::And, None),
            Opcode::Or => (Binary::Or, None),
            _ => (Binary::Xor, None),
        };
        let mut result = self.binary(op, a, b);
        let flags = [Flag::NoUnsignedWrap, Flag::NoSignedWrap];
        for (overflow, flag) in wraps.into_iter().flatten().zip(flags) {
            if source.has_flag(flag) {
                let overflows = self.pure(Pure::Overflows(overflow), &[a, b]);
                let fits = self.not(overflows);
                result = self.promise(result, fits, WRAPPED);
            }
        }
        match op {
            Binary::UDiv | Binary::SDiv | Binary::URem | Binary::SRem => {
                self.check_division(source, op, width, [a, b, result])
            }
            Binary::Shl | Binary::LShr | Binary::AShr => {
                self.check_shift(source, op, width, [a, b, result])
            }
            Binary::Or if source.has_flag(Flag::Disjoint) => {
                let shared = self.binary(Binary::And, a, b);
                let is_disjoint = self.compare(Compare::Eq, shared, Term::zero(width));
                self.promise(result, is_disjoint, "overlapping bits in a disjoint or")
            }
            _ => result,
        }
    }

    fn check_division(
        &mut self,
        source: llvm::Value,
        op: Binary,
        width: Width,
        [a, b, result]: [Operand; 3],
    ) -> Operand {
        self.effect(Operation::RequireDefined, &[b]);
        let by_zero = self.compare(Compare::Eq, b, Term::zero(width));
        let allowed = self.not(by_zero);
        self.effect(Operation::Require("unchecked division by zero"), &[allowed]);
        if matches!(op, Binary::SDiv | Binary::SRem) {
            let is_min = self.compare(Compare::Eq, a, Term::constant(width, 1 << (width - 1)));
            let by_minus_one = self.compare(Compare::Eq, b, Term::ones(width));
            let overflows = self.binary(Binary::And, is_min, by_minus_one);
            let fits = self.not(overflows);
            self.effect(Operation::RequireDefined, &[fits]);
            self.effect(Operation::Require(WRAPPED), &[fits]);
        }
        if matches!(op, Binary::URem | Binary::SRem) || !source.has_flag(Flag::Exact) {
            return result;
        }
        if let Some(pointers) = self.subtracted_pointers(source.operand(0)) {
            self.effect(Operation::RequireSameObject, &pointers);
        }
        let remainder =
            self.binary(if op == Binary::UDiv { Binary::URem } else { Binary::SRem }, a, b);
        let is_exact = self.compare(Compare::Eq, remainder, Term::zero(width));
        self.promise(result, is_exact, "a remainder in an exact division")
    }

    /// `offset_from` arrives as an exact division of the difference between two addresses.
    fn subtracted_pointers(&self, difference: llvm::Value) -> Option<[Operand; 2]> {
        let is = |value: llvm::Value, opcode| {
            value.kind() == ValueKind::Local && value.opcode() == opcode
        };
        if self.unit.is_optimised || !is(difference, Opcode::Sub) {
            return None;
        }
        let [a, b] = [0, 1].map(|index| {
            let address = Some(difference.operand(index)).filter(|&it| is(it, Opcode::PtrToInt))?;
            self.scalar(address).ok()
        });
        Some([a?, b?])
    }

    fn check_shift(
        &mut self,
        source: llvm::Value,
        op: Binary,
        width: Width,
        [a, b, shifted]: [Operand; 3],
    ) -> Operand {
        let mut result = shifted;
        if source.operand(1).bits().is_none_or(|amount| amount >= width.into()) {
            let fits = self.compare(Compare::Ult, b, Term::constant(width, width.into()));
            result = self.promise(result, fits, "an unchecked shift by the width or more");
        }
        let inverses: &[(Flag, Binary)] = match op {
            Binary::Shl => {
                &[(Flag::NoUnsignedWrap, Binary::LShr), (Flag::NoSignedWrap, Binary::AShr)]
            }
            _ => &[(Flag::Exact, Binary::Shl)],
        };
        for &(_, inverse) in inverses.iter().filter(|(flag, _)| source.has_flag(*flag)) {
            let restored = self.binary(inverse, shifted, b);
            let lossless = self.compare(Compare::Eq, restored, a);
            result = self.promise(result, lossless, "bits lost in an exact shift");
        }
        result
    }

    fn integer_comparison(
        &mut self,
        source: llvm::Value,
        a: Operand,
        b: Operand,
    ) -> Lowered<Operand> {
        let (op, swapped, negated) = match source.predicate() {
            32 => (Compare::Eq, false, false),
            33 => (Compare::Eq, false, true),
            34 => (Compare::Ult, true, false),
            35 => (Compare::Ult, false, true),
            36 => (Compare::Ult, false, false),
            37 => (Compare::Ult, true, true),
            38 => (Compare::Slt, true, false),
            39 => (Compare::Slt, false, true),
            40 => (Compare::Slt, false, false),
            41 => (Compare::Slt, true, true),
            other => return Err(Unsupported(format!("comparison number {other}"))),
        };
        let result = match carry_test(source).filter(|_| (op, swapped) == (Compare::Ult, false)) {
            Some(addend) => {
                let addend = self.scalar(addend)?;
                self.pure(Pure::Overflows(Overflow::UAdd), &[b, addend])
            }
            None if swapped => self.compare(op, b, a),
            None => self.compare(op, a, b),
        };
        let result = if negated { self.not(result) } else { result };
        // The optimiser adds this flag wherever it can prove it, which would be costly to do again.
        if self.unit.is_optimised || !source.has_flag(Flag::SameSign) {
            return Ok(result);
        }
        let (ones, differences) =
            (Term::ones(self.width(source.operand(0))?), self.binary(Binary::Xor, a, b));
        let holds = self.compare(Compare::Slt, ones.into(), differences);
        Ok(self.promise(result, holds, INVALID))
    }

    /// The predicate's four bits allow equal, greater, less and unordered.
    fn float_comparison(&mut self, predicate: u32, a: Operand, b: Operand) -> Operand {
        let cases = [
            (Pure::FloatEq, a, b),
            (Pure::FloatLt, b, a),
            (Pure::FloatLt, a, b),
            (Pure::Unordered, a, b),
        ];
        let negated = predicate.count_ones() > 2;
        let mut result = Term::FALSE.into();
        for ((test, left, right), bit) in cases.into_iter().zip(0..) {
            if (predicate >> bit & 1 == 1) != negated {
                let holds = self.pure(test, &[left, right]);
                result = self.binary(Binary::Or, holds, result);
            }
        }
        if negated { self.not(result) } else { result }
    }

    fn integer_cast(
        &mut self,
        source: llvm::Value,
        value: Operand,
        from: Width,
        to: Width,
    ) -> Operand {
        let opcode = source.opcode();
        let cast = self.resize(
            value,
            from,
            to,
            if opcode == Opcode::SExt { Pure::SExt } else { Pure::ZExt },
        );
        let mut conditions = Vec::new();
        if opcode == Opcode::Trunc && source.has_flag(Flag::NoUnsignedWrap) {
            conditions.push(self.compare(Compare::Ult, value, Term::constant(from, 1 << to)));
        }
        if opcode == Opcode::Trunc && source.has_flag(Flag::NoSignedWrap) {
            let restored = self.pure(Pure::SExt(from), &[cast]);
            conditions.push(self.compare(Compare::Eq, restored, value));
        }
        if opcode == Opcode::ZExt && source.has_flag(Flag::NonNegative) {
            conditions.push(self.compare(Compare::Slt, Term::ones(from).into(), value));
        }
        conditions.into_iter().fold(cast, |result, holds| self.promise(result, holds, INVALID))
    }

    fn unchecked_float_cast(
        &mut self,
        value: Operand,
        from: Width,
        to: Width,
        is_signed: bool,
    ) -> Operand {
        let op = if is_signed { FloatOp::ToSigned } else { FloatOp::ToUnsigned };
        let result = self.pure(Pure::Float(op, to), &[value]);
        let end = 2f64.powi((to - u32::from(is_signed)) as i32);
        let limit = |number: f64| Operand::from(Term::constant(from, from_f64(from, number)));
        let whole = self.pure(Pure::Float(FloatOp::Round(Rounding::TowardZero), from), &[value]);
        let below_end = self.pure(Pure::FloatLt, &[whole, limit(end)]);
        let too_low = self.pure(Pure::FloatLt, &[whole, limit(if is_signed { -end } else { 0.0 })]);
        let fits = self.select(too_low, Term::FALSE, below_end);
        self.promise(result, fits, "an unchecked cast of a float that does not fit")
    }
}

/// For `a + b < a`, which is how rustc tests an unsigned sum for overflow, gives `b`.
fn carry_test(comparison: llvm::Value) -> Option<llvm::Value> {
    let sum = comparison.operand(0);
    let is_sum = sum.kind() == ValueKind::Local
        && matches!(sum.ty().kind(), llvm::TypeKind::Integer(_))
        && sum.opcode() == Opcode::Add
        && !sum.has_flag(Flag::NoUnsignedWrap)
        && !sum.has_flag(Flag::NoSignedWrap);
    (is_sum && sum.operand(0) == comparison.operand(1)).then(|| sum.operand(1))
}
