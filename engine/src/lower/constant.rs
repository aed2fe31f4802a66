//! Constants, and the first contents of statics.

use smallvec::{SmallVec, smallvec};

use super::{Lowered, Unsupported, leaves};
use crate::image::Image;
use crate::llvm::{self, Opcode, TypeKind, ValueKind};
use crate::memory::Contents;
use crate::symbols::Unit;
use crate::term::{Term, signed};
use crate::value::Value;

/// The byte offset of a `getelementptr` whose indices are all constant.
pub(super) fn element_offset(unit: Unit, source: llvm::Value) -> Option<u64> {
    let (mut ty, mut total) = (source.indexed_type(), 0u64);
    for position in 1..source.operand_count() {
        let index = source.operand(position);
        let TypeKind::Integer(width) = index.ty().kind() else { return None };
        let index = signed(index.bits()?, width) as u64;
        let offset;
        (ty, offset) = match ty.kind() {
            TypeKind::Struct(_) if position > 1 => unit.module.member(ty, index),
            _ => {
                let element = if position > 1 { ty.member(0) } else { ty };
                (element, unit.module.size_of(element).wrapping_mul(index))
            }
        };
        total = total.wrapping_add(offset);
    }
    Some(total)
}

pub(super) fn values(
    image: &Image<'_>,
    unit: Unit,
    constant: llvm::Value,
) -> Lowered<SmallVec<[Value; 2]>> {
    let unusual = || Unsupported("an unusual kind of constant".to_owned());
    let leaves = leaves(unit, constant.ty())?;
    let operand = |index: u32| match values(image, unit, constant.operand(index))?[..] {
        [only] if only.is_defined() && leaves.len() == 1 => Ok(only.bits),
        _ => Err(unusual()),
    };
    let term = match (constant.kind(), constant.ty().kind()) {
        (ValueKind::Undefined, _) => {
            return Ok(leaves.iter().map(|leaf| Value::undefined(leaf.width)).collect());
        }
        (ValueKind::Zero, _) => {
            return Ok(leaves.iter().map(|leaf| Term::zero(leaf.width).into()).collect());
        }
        (_, TypeKind::Struct(count) | TypeKind::Array(count) | TypeKind::Vector(count)) => {
            let mut all = SmallVec::new();
            for index in 0..count {
                all.extend(values(image, unit, constant.element(index).ok_or_else(unusual)?)?);
            }
            return Ok(all);
        }
        (ValueKind::Integer | ValueKind::Float, _) => {
            Term::constant(leaves[0].width, constant.bits().ok_or_else(unusual)?)
        }
        (ValueKind::Function | ValueKind::Variable | ValueKind::Alias, _) => {
            Term::address(image.object(unit, constant))
        }
        (ValueKind::Expression, _) => match constant.expression_opcode() {
            Opcode::GetElementPtr => operand(0)?
                .offset_by(Term::word(element_offset(unit, constant).ok_or_else(unusual)?)),
            Opcode::PtrToInt | Opcode::IntToPtr | Opcode::Trunc | Opcode::BitCast => {
                operand(0)?.resize(leaves[0].width)
            }
            Opcode::Add => operand(0)?.add(operand(1)?),
            Opcode::Sub => operand(0)?.sub(operand(1)?),
            Opcode::Xor => operand(0)?.xor(operand(1)?),
            _ => return Err(unusual()),
        },
        _ => return Err(unusual()),
    };
    Ok(smallvec![term.into()])
}

pub fn initial_contents(
    image: &Image<'_>,
    unit: Unit,
    initializer: llvm::Value,
) -> Lowered<Contents> {
    let mut contents = Contents::uninitialised();
    write(image, unit, initializer, 0, &mut contents)?;
    Ok(contents)
}

fn write(
    image: &Image<'_>,
    unit: Unit,
    constant: llvm::Value,
    offset: u64,
    into: &mut Contents,
) -> Lowered<()> {
    let ty = constant.ty();
    match (constant.kind(), ty.kind()) {
        (ValueKind::Undefined, _) => {}
        (ValueKind::Zero, _) => {
            into.fill(
                Term::word(offset),
                Term::zero(8).into(),
                Term::word(unit.module.size_of(ty)),
            );
        }
        _ if let Some(bytes) = constant.bytes() => into.write_bytes(offset, bytes),
        (ValueKind::Aggregate, TypeKind::Struct(count) | TypeKind::Array(count)) => {
            for index in 0..count {
                let element = constant.element(index).expect("an aggregate has all its members");
                write(image, unit, element, offset + unit.module.member(ty, index).1, into)?;
            }
        }
        _ => {
            for (leaf, value) in leaves(unit, ty)?.into_iter().zip(values(image, unit, constant)?) {
                let whole_bytes =
                    value.rearranged(|term| term.zext(leaf.width.next_multiple_of(8)));
                into.write_at(offset + leaf.offset, whole_bytes);
            }
        }
    }
    Ok(())
}
