//! What the compiler promised LLVM about a value, turned into checks.

use super::{Lowered, Lowering, Unsupported};
use crate::ir::{Operand, Operation, Pure};
use crate::llvm::{self, Opcode, Slot, ValueKind};
use crate::term::{Binary, Compare, Term, WORD};

const CHAR_END: u128 = char::MAX as u128 + 1;

/// What an attribute list or a load's metadata says of one value.
struct Validity {
    is_defined: bool,
    is_nonnull: bool,
    align: u64,
    /// Half-open intervals, which may wrap.
    ranges: Vec<(u128, u128)>,
}

impl Lowering<'_> {
    /// A result that is poison unless `holds`. Where rustc itself wrote the promise, breaking it is
    /// already undefined behaviour in Rust.
    pub(super) fn promise(
        &mut self,
        result: Operand,
        holds: Operand,
        broken: &'static str,
    ) -> Operand {
        if self.unit.is_optimised {
            return self.pure(Pure::PoisonUnless, &[result, holds]);
        }
        self.effect(Operation::Require(broken), &[holds]);
        result
    }

    /// A function checks its own parameters and result, so calls need no checks.
    pub(super) fn check_attributes(&mut self, slot: Slot, value: llvm::Value) -> Lowered<()> {
        let function = self.source;
        if function.has_attribute(slot, "byval") {
            return Err(Unsupported("a large struct passed by value to a C function".to_owned()));
        }
        let validity = Validity {
            is_defined: function.has_attribute(slot, "noundef"),
            is_nonnull: function.has_attribute(slot, "nonnull"),
            align: function.integer_attribute(slot, "align").unwrap_or(1),
            ranges: function.range_attribute(slot).into_iter().collect(),
        };
        for lane in self.lanes(value)? {
            self.check_validity(lane, value, &validity)?;
            if let Some(size) = function.integer_attribute(slot, "dereferenceable") {
                self.effect(Operation::RequireDereferenceable { size }, &[lane]);
            }
        }
        Ok(())
    }

    pub(super) fn check_loaded(&mut self, load: llvm::Value, lane: Operand) -> Lowered<Operand> {
        let limits = load.metadata("range").unwrap_or_default();
        let validity = Validity {
            is_defined: load.metadata("noundef").is_some(),
            is_nonnull: load.metadata("nonnull").is_some(),
            align: load.metadata("align").and_then(|all| all.first().copied()).unwrap_or(1) as u64,
            ranges: limits.chunks_exact(2).map(|pair| (pair[0], pair[1])).collect(),
        };
        if validity.is_defined
            && validity.ranges == [(0, CHAR_END)]
            && !self.locals.is_promoted(load.operand(0))
        {
            self.check_char(load, lane)?;
        }
        self.check_validity(lane, load, &validity)
    }

    /// What rustc assumes of a `char` that it gets from a `transmute` or gives to a cast.
    pub(super) fn check_assumed_char(&mut self, condition: llvm::Value) -> Lowered<()> {
        const AT_MOST: u32 = 37;
        if condition.kind() == ValueKind::Local
            && condition.opcode() == Opcode::ICmp
            && condition.predicate() == AT_MOST
            && condition.operand(1).bits() == Some(CHAR_END - 1)
        {
            self.check_char(condition.operand(0), self.scalar(condition.operand(0))?)?;
        }
        Ok(())
    }

    /// LLVM is told only the range of a `char`, which no other type has, and not of the gap in it.
    fn check_char(&mut self, value: llvm::Value, lane: Operand) -> Lowered<()> {
        if !self.unit.is_optimised && self.width(value)? == 32 {
            let block = self.pure(Pure::Extract { low: 11, width: 21 }, &[lane]);
            let is_surrogate = self.compare(Compare::Eq, block, Term::constant(21, 0xD800 >> 11));
            let is_valid = self.not(is_surrogate);
            self.effect(Operation::Require("a surrogate as a `char`"), &[is_valid]);
        }
        Ok(())
    }

    fn check_validity(
        &mut self,
        lane: Operand,
        of: llvm::Value,
        validity: &Validity,
    ) -> Lowered<Operand> {
        let mut conditions = Vec::new();
        if validity.is_nonnull {
            let is_null = self.compare(Compare::Eq, lane, Term::zero(WORD));
            conditions.push((self.not(is_null), "a null pointer in a type that excludes it"));
        }
        if validity.align > 1 {
            let low_bits = self.binary(Binary::And, lane, Term::word(validity.align - 1));
            let is_aligned = self.compare(Compare::Eq, low_bits, Term::zero(WORD));
            conditions.push((is_aligned, "a misaligned reference"));
        }
        let mut in_range = None;
        for &(start, end) in &validity.ranges {
            let width = self.width(of)?;
            let distance = self.binary(Binary::Sub, lane, Term::constant(width, start));
            let inside = self.compare(
                Compare::Ult,
                distance,
                Term::constant(width, end.wrapping_sub(start)),
            );
            in_range =
                Some(in_range.map_or(inside, |before| self.binary(Binary::Or, before, inside)));
        }
        conditions.extend(in_range.map(|inside| (inside, "a value that is invalid for its type")));

        if validity.is_defined {
            self.effect(Operation::RequireDefined, &[lane]);
        }
        let mut result = lane;
        for (holds, broken) in conditions {
            if validity.is_defined {
                self.effect(Operation::Require(broken), &[holds]);
            } else {
                result = self.pure(Pure::PoisonUnless, &[result, holds]);
            }
        }
        Ok(result)
    }
}
