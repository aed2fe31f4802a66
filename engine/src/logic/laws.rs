//! Invariants of what the source has no names for, such as the pointers within an iterator and the
//! payloads of enums. They are guessed, and dropped until each round keeps all that are left.

use super::parts::{Form, Part, Scalar, Slot};
use super::shape::Shape;
use crate::state::State;
use crate::term::Term;

/// An offset into an object.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Offset {
    /// Of the part with this index.
    Moving(usize),
    Fixed(Term),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Law {
    /// The strides of this part are too few to wrap round.
    Near(usize, i64),
    Ordered(Offset, Offset),
    /// This part always has a value, though its bits do not show that.
    Always(usize),
    /// This part has a value wherever that tag has this one.
    Present {
        part: usize,
        tag: usize,
        variant: u128,
    },
}

impl Law {
    pub fn guesses(shape: &Shape, entry: &State) -> Vec<Self> {
        let scalars =
            Vec::from_iter(shape.parts.iter().enumerate().filter_map(|(at, part)| match part {
                Part::Scalar(scalar) => Some((at, *scalar)),
                _ => None,
            }));
        let registers = shape.live.iter().map(|&register| entry.read(register.into()));
        let cells = entry
            .memory
            .ids()
            .filter_map(|id| entry.memory.get(id))
            .flat_map(|object| object.contents.scalars());
        let pointers =
            Vec::from_iter(registers.chain(cells).filter_map(|value| value.bits.as_pointer()));
        let (mut near, mut rest) = (Vec::new(), Vec::new());
        for &(at, scalar) in &scalars {
            for &(other, Scalar { form, .. }) in scalars.iter().filter(|(other, _)| *other != at) {
                match (scalar.form, form) {
                    (Form::Pointer { object, .. }, Form::Pointer { object: same, .. })
                        if object == same =>
                    {
                        rest.push(Self::Ordered(Offset::Moving(at), Offset::Moving(other)))
                    }
                    (_, Form::Tag { most }) if scalar.may_be_undefined || scalar.may_be_null => {
                        rest.extend((0..=most).map(|variant| Self::Present {
                            part: at,
                            tag: other,
                            variant,
                        }))
                    }
                    _ => {}
                }
            }
            near.extend((scalar.may_be_undefined || scalar.may_be_null).then_some(Self::Always(at)));
            let Form::Pointer { object, base, stride } = scalar.form else { continue };
            near.push(Self::Near(at, stride));
            let ends = pointers
                .iter()
                .filter(|(id, offset)| *id == object && *offset != base)
                .map(|(_, offset)| *offset);
            for end in
                ends.chain(entry.memory.get(object).map(|object| object.size)).map(Offset::Fixed)
            {
                let law = if stride < 0 {
                    Self::Ordered(end, Offset::Moving(at))
                } else {
                    Self::Ordered(Offset::Moving(at), end)
                };
                rest.extend((!rest.contains(&law)).then_some(law));
            }
            rest.extend(
                (stride < 0).then_some(Self::Ordered(Offset::Moving(at), Offset::Fixed(base))),
            );
        }
        [near, rest].concat()
    }

    pub fn of(self, shape: &Shape, slots: &[Slot]) -> Term {
        let offset = |offset: Offset| match offset {
            Offset::Moving(at) if let Part::Scalar(scalar) = shape.parts[at] => {
                (scalar.offset(slots[at].number), slots[at].is_absent)
            }
            Offset::Moving(_) => unreachable!("only a scalar points"),
            Offset::Fixed(offset) => (offset, Term::FALSE),
        };
        match self {
            Self::Near(at, stride) => {
                slots[at].number.ule(Term::word(i64::MAX as u64 / stride.unsigned_abs().max(1)))
            }
            Self::Always(at) => slots[at].is_absent.not(),
            Self::Ordered(a, b) => {
                let ((a, lacks_a), (b, lacks_b)) = (offset(a), offset(b));
                Term::any([lacks_a, lacks_b, a.ule(b)])
            }
            Self::Present { part, tag, variant } => {
                let is_variant = slots[tag]
                    .number
                    .equals(slots[tag].number.like(variant))
                    .and(slots[tag].is_absent.not());
                is_variant.implies(slots[part].is_absent.not())
            }
        }
    }
}
