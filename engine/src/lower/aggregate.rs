//! Instructions that move scalars between vectors, structs and wider integers.

use smallvec::smallvec;

use super::{Lanes, Lowered, Lowering, leaves};
use crate::ir::{Operand, Pure};
use crate::llvm::{self, Opcode};
use crate::term::{Compare, MAX_WIDTH, Term, Width};
use crate::value::Value;

impl Lowering<'_> {
    pub(super) fn rearrangement(&mut self, source: llvm::Value) -> Lowered<Lanes> {
        let mut lanes = self.lanes(source.operand(0))?;
        match source.opcode() {
            Opcode::ExtractValue => Ok(lanes[self.member_lanes(source)?].into()),
            Opcode::InsertValue => {
                lanes[self.member_lanes(source)?].copy_from_slice(&self.lanes(source.operand(1))?);
                Ok(lanes)
            }
            Opcode::ShuffleVector => {
                lanes.extend(self.lanes(source.operand(1))?);
                let poison = Operand::Constant(Value::undefined(self.width(source)?));
                let pick = |from: Option<usize>| from.map_or(poison, |lane| lanes[lane]);
                Ok(source.shuffle_mask().into_iter().map(pick).collect())
            }
            Opcode::ExtractElement => {
                let mut result = Operand::Constant(Value::undefined(self.width(source)?));
                for (position, &lane) in lanes.iter().enumerate() {
                    result = self.if_index(source.operand(1), position, lane, result)?;
                }
                Ok(smallvec![result])
            }
            Opcode::InsertElement => {
                let (inserted, index) = (self.scalar(source.operand(1))?, source.operand(2));
                let count = Term::constant(MAX_WIDTH, lanes.len() as u128);
                for (position, lane) in lanes.iter_mut().enumerate() {
                    *lane = self.if_index(index, position, inserted, *lane)?;
                }
                if index.bits().is_none_or(|constant| constant >= lanes.len() as u128) {
                    let index = self.lane_index(index)?;
                    let exists = self.compare(Compare::Ult, index, count);
                    for lane in &mut lanes {
                        *lane = self.pure(Pure::PoisonUnless, &[*lane, exists]);
                    }
                }
                Ok(lanes)
            }
            _ => Ok(self.regroup(&lanes, self.width(source.operand(0))?, self.width(source)?)),
        }
    }

    fn member_lanes(&self, source: llvm::Value) -> Lowered<std::ops::Range<usize>> {
        let (mut ty, mut start) = (source.operand(0).ty(), 0);
        for &index in source.indices() {
            for earlier in 0..index {
                start += leaves(self.unit, ty.member(earlier.into()))?.len();
            }
            ty = ty.member(index.into());
        }
        Ok(start..start + leaves(self.unit, ty)?.len())
    }

    fn if_index(
        &mut self,
        index: llvm::Value,
        position: usize,
        yes: Operand,
        no: Operand,
    ) -> Lowered<Operand> {
        if let Some(constant) = index.bits() {
            return Ok(if constant == position as u128 { yes } else { no });
        }
        let index = self.lane_index(index)?;
        let is_here = self.compare(Compare::Eq, index, Term::constant(MAX_WIDTH, position as u128));
        Ok(self.select(is_here, yes, no))
    }

    /// Its own type may be too narrow to number every lane.
    fn lane_index(&mut self, index: llvm::Value) -> Lowered<Operand> {
        Ok(self.resize(self.scalar(index)?, self.width(index)?, MAX_WIDTH, Pure::ZExt))
    }

    /// The same bits as lanes of another width, the first lane lowest.
    pub(super) fn regroup(&mut self, lanes: &[Operand], from: Width, to: Width) -> Lanes {
        let part = num_integer::gcd(from, to);
        let mut parts = Vec::new();
        for &lane in lanes {
            for low in (0..from).step_by(part as usize) {
                let whole = part == from;
                parts.push(if whole {
                    lane
                } else {
                    self.pure(Pure::Extract { low, width: part }, &[lane])
                });
            }
        }
        (parts.chunks((to / part) as usize))
            .map(|group| {
                group[1..].iter().fold(group[0], |low, &high| self.pure(Pure::Concat, &[high, low]))
            })
            .collect()
    }
}
