//! The few operations on `i256` by which `u128::carrying_mul`, and the formatting of a `u128`, get
//! the high half of a product. Such a value is two halves, and any other use of it is refused.

use smallvec::smallvec;

use super::{Lowered, Lowering, Unsupported};
use crate::ir::{Operand, Pure};
use crate::llvm::{self, Flag, Opcode, TypeKind};
use crate::term::{Binary, MAX_WIDTH, Overflow, Term, Width};

const HALF: Width = MAX_WIDTH;
const QUARTER: Width = HALF / 2;

/// The low half, then the high one.
pub(super) type Halves = [Operand; 2];

fn is_wide(value: llvm::Value) -> bool {
    value.ty().kind() == TypeKind::Integer(2 * HALF)
}

pub(super) fn handles(source: llvm::Value) -> bool {
    match source.opcode() {
        Opcode::ZExt | Opcode::Add | Opcode::Mul | Opcode::LShr => is_wide(source),
        Opcode::Trunc => is_wide(source.operand(0)),
        _ => false,
    }
}

fn refusal() -> Unsupported {
    Unsupported(format!("an integer of {} bits", 2 * HALF))
}

impl Lowering<'_> {
    pub(super) fn wide_instruction(&mut self, source: llvm::Value) -> Lowered<()> {
        // Only an optimiser makes these promises of such values, having proved them.
        let unchecked: &[Flag] = match source.opcode() {
            Opcode::ZExt => &[Flag::NonNegative],
            Opcode::LShr => &[Flag::Exact],
            Opcode::Trunc => &[Flag::NoUnsignedWrap, Flag::NoSignedWrap],
            _ => &[Flag::NoSignedWrap],
        };
        if !self.unit.is_optimised && unchecked.iter().any(|&flag| source.has_flag(flag)) {
            return Err(refusal());
        }
        let (first, zero) = (source.operand(0), Operand::from(Term::zero(HALF)));
        let result = match source.opcode() {
            Opcode::ZExt => {
                [self.resize(self.scalar(first)?, self.width(first)?, HALF, Pure::ZExt), zero]
            }
            Opcode::Trunc => {
                let low =
                    self.resize(self.halves(first)?[0], HALF, self.width(source)?, Pure::ZExt);
                self.values.insert(source, smallvec![low]);
                return Ok(());
            }
            Opcode::LShr => {
                let amount =
                    source.operand(1).bits().and_then(|bits| bits.checked_sub(HALF.into()));
                let amount = amount.filter(|&amount| amount < HALF.into()).ok_or_else(refusal)?;
                let high = self.halves(first)?[1];
                [self.binary(Binary::LShr, high, Term::constant(HALF, amount)), zero]
            }
            Opcode::Add => {
                self.wide_sum(source, self.halves(first)?, self.halves(source.operand(1))?)
            }
            _ => match [self.halves(first)?, self.halves(source.operand(1))?] {
                [[a, above], [b, also]] if [above, also] == [zero; 2] => self.full_product(a, b),
                _ => return Err(refusal()),
            },
        };
        self.wide.insert(source, result);
        Ok(())
    }

    fn halves(&self, value: llvm::Value) -> Lowered<Halves> {
        match value.bits() {
            Some(low) => Ok([Term::constant(HALF, low).into(), Term::zero(HALF).into()]),
            None => self.wide.get(&value).copied().ok_or_else(refusal),
        }
    }

    fn add_with_carry(&mut self, a: Operand, b: Operand) -> (Operand, Operand) {
        (self.binary(Binary::Add, a, b), self.pure(Pure::Overflows(Overflow::UAdd), &[a, b]))
    }

    fn wide_sum(&mut self, source: llvm::Value, a: Halves, b: Halves) -> Halves {
        let (low, carry) = self.add_with_carry(a[0], b[0]);
        let carry = self.pure(Pure::ZExt(HALF), &[carry]);
        let (partial, first) = self.add_with_carry(a[1], b[1]);
        let (high, second) = self.add_with_carry(partial, carry);
        if !source.has_flag(Flag::NoUnsignedWrap) {
            return [low, high];
        }
        let overflows = self.binary(Binary::Or, first, second);
        let fits = self.not(overflows);
        [low, high].map(|half| self.promise(half, fits, super::scalar::WRAPPED))
    }

    /// Long multiplication, in which no partial sum overflows.
    fn full_product(&mut self, a: Operand, b: Operand) -> Halves {
        let quarter = |this: &mut Self, of: Operand, low: Width| {
            let part = this.pure(Pure::Extract { low, width: QUARTER }, &[of]);
            this.pure(Pure::ZExt(HALF), &[part])
        };
        let [[a0, a1], [b0, b1]] = [a, b].map(|of| [0, QUARTER].map(|low| quarter(self, of, low)));
        let step = |this: &mut Self, x: Operand, y: Operand, (carried, low): (Operand, Width)| {
            let (product, carry) = (this.binary(Binary::Mul, x, y), quarter(this, carried, low));
            this.binary(Binary::Add, product, carry)
        };
        let lowest = self.binary(Binary::Mul, a0, b0);
        let first = step(self, a1, b0, (lowest, QUARTER));
        let second = step(self, a0, b1, (first, 0));
        let highest = step(self, a1, b1, (first, QUARTER));
        let carry = quarter(self, second, QUARTER);
        [self.binary(Binary::Mul, a, b), self.binary(Binary::Add, highest, carry)]
    }
}
