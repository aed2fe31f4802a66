//! What the compiler promised LLVM about a value, turned into checks.

use super::{Lanes, Lowered, Lowering, Unsupported};
use crate::ir::{Operand, Operation, Pure};
use crate::llvm::{self, Bundle, Opcode, Slot, ValueKind};
use crate::term::{Binary, Compare, Term, WORD};

const CHAR_END: u128 = char::MAX as u128 + 1;

/// What an attribute list or a load's metadata says of one value.
#[derive(Default)]
struct Validity {
    is_defined: bool,
    is_nonnull: bool,
    align: Option<u64>,
    /// How many bytes are behind a pointer.
    size: Option<u64>,
    size_unless_null: Option<u64>,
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

    /// A value, after the checks of what a function or a call says of it.
    pub(super) fn check_attributes(
        &mut self,
        holder: llvm::Value,
        slot: Slot,
        value: llvm::Value,
    ) -> Lowered<Lanes> {
        if !self.unit.is_optimised && holder.has_attribute(slot, "nofpclass") {
            return Err(Unsupported("a promise about the class of a float".to_owned()));
        }
        let validity = Validity {
            is_defined: holder.has_attribute(slot, "noundef"),
            is_nonnull: holder.has_attribute(slot, "nonnull"),
            align: holder.integer_attribute(slot, "align"),
            size: holder.integer_attribute(slot, "dereferenceable"),
            size_unless_null: holder.integer_attribute(slot, "dereferenceable_or_null"),
            ranges: holder.range_attribute(slot).into_iter().collect(),
        };
        let lanes = self.lanes(value)?;
        lanes.into_iter().map(|lane| self.check_validity(lane, value, &validity)).collect()
    }

    /// A function checks its own parameters and result. But a call may promise more: through a
    /// transmuted pointer, or by a declaration that someone wrote.
    pub(super) fn check_call_site(
        &mut self,
        call: llvm::Value,
        slot: Slot,
        value: llvm::Value,
    ) -> Lowered<Lanes> {
        let callee = call.callee();
        let is_repeated = || {
            callee.kind() == ValueKind::Function
                && ["_R", "_ZN", "__refute_"].iter().any(|start| callee.name().starts_with(start))
                && call.repeats_attributes(callee, slot)
        };
        if self.unit.is_optimised || is_repeated() {
            return self.lanes(value);
        }
        self.check_attributes(call, slot, value)
    }

    /// An attribute that `llvm.assume` gives to a value.
    pub(super) fn check_bundle(&mut self, Bundle { tag, values }: &Bundle) -> Lowered<()> {
        let mut validity = Validity { is_defined: true, ..Validity::default() };
        let number = || values[1].bits().and_then(|bits| u64::try_from(bits).ok());
        match (tag.as_str(), values.len()) {
            ("noundef", 1) => {}
            ("nonnull", 1) => validity.is_nonnull = true,
            ("align", 2) if number().is_some_and(u64::is_power_of_two) => validity.align = number(),
            ("dereferenceable", 2) if number().is_some() => validity.size = number(),
            ("ignore" | "cold", _) => return Ok(()),
            _ if self.unit.is_optimised => return Ok(()),
            _ => return Err(Unsupported(format!("an assumption of the kind `{tag}`"))),
        }
        let lanes = self.lanes(values[0])?;
        lanes
            .into_iter()
            .try_for_each(|lane| self.check_validity(lane, values[0], &validity).map(drop))
    }

    pub(super) fn check_loaded(&mut self, load: llvm::Value, lane: Operand) -> Lowered<Operand> {
        let number = |name: &str| Some(*load.metadata(name)?.first()? as u64);
        let limits = load.metadata("range").unwrap_or_default();
        let validity = Validity {
            is_defined: load.metadata("noundef").is_some(),
            is_nonnull: load.metadata("nonnull").is_some(),
            align: number("align"),
            size: number("dereferenceable"),
            size_unless_null: number("dereferenceable_or_null"),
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

    /// What rustc assumes of a `char`, or an `Option` of one, that it gets from a `transmute` or
    /// gives to a cast.
    pub(super) fn check_assumed_char(&mut self, condition: llvm::Value) -> Lowered<()> {
        const AT_MOST: u32 = 37;
        if condition.kind() == ValueKind::Local
            && condition.opcode() == Opcode::ICmp
            && condition.predicate() == AT_MOST
            && condition
                .operand(1)
                .bits()
                .is_some_and(|most| [CHAR_END - 1, CHAR_END].contains(&most))
        {
            // From Rust 1.97, `None` is -1, and the range is moved up to start at zero.
            let compared = condition.operand(0);
            let is_moved = compared.kind() == ValueKind::Local
                && compared.opcode() == Opcode::Sub
                && compared.operand(1).bits() == Some(u32::MAX.into());
            let code = if is_moved { compared.operand(0) } else { compared };
            self.check_char(code, self.scalar(code)?)?;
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
        if let Some(align @ 2..) = validity.align {
            let low_bits = self.binary(Binary::And, lane, Term::word(align - 1));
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
        if let Some(size) = validity.size {
            self.effect(Operation::RequireDereferenceable, &[lane, Term::word(size).into()]);
        }
        if let Some(size) = validity.size_unless_null {
            let is_null = self.compare(Compare::Eq, lane, Term::zero(WORD));
            let size = self.select(is_null, Term::zero(WORD), Term::word(size));
            self.effect(Operation::RequireDereferenceable, &[lane, size]);
        }
        Ok(result)
    }
}
