//! The kinds of thing that a loop may change, and how each is made unknown and read back.

mod lists;

use std::rc::Rc;

pub use lists::{Count, List, Vector};

use super::{Described, Meaning};
use crate::exec::Executor;
use crate::ir::Register;
use crate::state::State;
use crate::term::{MAX_WIDTH, Node, ObjectId, Region, Term, WORD};
use crate::value::Value;

/// A number that stays below this is taken for a tag.
const MOST_VARIANTS: u128 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    Register(Register),
    Cell { object: ObjectId, start: u64, len: u64 },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Form {
    /// Any bits. A pointer that is made from them leads nowhere, so it fails wherever it is used.
    Number,
    Tag {
        most: u128,
    },
    /// A `refute::Int`.
    Integer,
    /// `base` bytes into the object, and any number of strides further.
    Pointer {
        object: ObjectId,
        base: Term,
        stride: i64,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Scalar {
    pub place: Place,
    pub form: Form,
    pub may_be_undefined: bool,
    /// Only for a pointer.
    pub may_be_null: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Scalar(Scalar),
    List(List),
    Vector(Vector),
}

/// One part in one state.
pub struct Slot {
    /// The number, or the pointer's count of strides.
    pub number: Term,
    /// Whether it has no such number, being undefined or null.
    pub is_absent: Term,
    /// The object that a vector owns.
    pub owned: Option<ObjectId>,
    /// What must be shown for the part to be as it is read here.
    pub requirement: Term,
    /// In the general state, and then in the same order what another state has for them.
    pub variables: Vec<Term>,
    pub values: Vec<Rc<Described>>,
}

impl Default for Slot {
    fn default() -> Self {
        Self {
            number: Term::word(0),
            is_absent: Term::FALSE,
            owned: None,
            requirement: Term::TRUE,
            variables: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl Place {
    pub fn read(self, state: &State) -> Option<Value> {
        match self {
            Self::Register(register) => Some(state.read(register.into())),
            Self::Cell { object, start, len } => {
                Some(state.memory.get(object)?.contents.read_at(start, len))
            }
        }
    }

    fn write(self, state: &mut State, value: Value) {
        match self {
            Self::Register(register) => state.frame.registers[register.0 as usize] = value,
            Self::Cell { object, start, .. } => {
                state.memory.contents_mut(object).expect("it is live").write_at(start, value)
            }
        }
    }
}

/// The condition that a pointer is this constant, and otherwise its object and offset.
fn split(state: &State, pointer: Term, constant: u64) -> Option<(Term, Option<(ObjectId, Term)>)> {
    let pointer = state.facts.prune(pointer);
    match pointer.node() {
        _ if pointer == Term::word(constant) => Some((Term::TRUE, None)),
        _ if let Some(target) = pointer.as_pointer() => Some((Term::FALSE, Some(target))),
        Node::Ite(test, yes, no) => {
            let ((a, yes), (b, no)) = (split(state, yes, constant)?, split(state, no, constant)?);
            let target = match (yes, no) {
                (Some((id, yes)), Some((same, no))) => {
                    Some(Some((id, test.ite(yes, no))).filter(|_| id == same)?)
                }
                _ => yes.or(no),
            };
            Some((test.ite(a, b), target))
        }
        _ => None,
    }
}

impl Form {
    /// The narrowest that may fit a value.
    fn of(state: &State, value: Term) -> Self {
        match split(state, value, 0) {
            Some((_, Some((object, base)))) => Self::Pointer { object, base, stride: 0 },
            _ if value.width() == WORD
                && value.recover_integer().1 == Term::TRUE
                && !value.is_constant() =>
            {
                Self::Integer
            }
            _ => Self::Tag { most: 1 },
        }
    }
}

impl Scalar {
    /// `start` is its value when the loop is entered.
    pub fn new(place: Place, entry: &State, start: Value, state: &State, value: Value) -> Self {
        let has_no_form = start.is_garbage() || start.bits.is_constant();
        let form = match Form::of(state, value.bits) {
            // Its offset may be one of the round's unknowns.
            Form::Pointer { object, .. } if has_no_form => {
                Form::Pointer { object, base: Term::word(0), stride: 0 }
            }
            form if has_no_form => form,
            _ => Form::of(entry, start.bits),
        };
        // The next round makes its own object under the same name, and must not find this one there.
        let is_passing = |id: ObjectId| {
            matches!(id.region(), Region::Heap | Region::Stack) && entry.memory.get(id).is_none()
        };
        let form = if matches!(form, Form::Pointer { object, .. } if is_passing(object)) {
            Form::Number
        } else {
            form
        };
        Self { place, form, may_be_undefined: false, may_be_null: false }
    }

    /// The next wider one, given a state that it does not fit.
    pub fn widened(self, general: Option<&Slot>, state: &State) -> Self {
        let value = self.place.read(state).expect("it is live");
        if !value.is_defined() && !self.may_be_undefined {
            return Self { may_be_undefined: true, ..self };
        }
        let form = match (self.form, split(state, value.bits, 0)) {
            (Form::Tag { .. }, _)
                if let Some(most @ ..MOST_VARIANTS) = value.bits.as_constant() =>
            {
                Form::Tag { most }
            }
            (Form::Pointer { .. }, Some((is_null, _)))
                if is_null != Term::FALSE && !self.may_be_null =>
            {
                return Self { may_be_null: true, ..self };
            }
            (Form::Pointer { object, base, stride }, Some((_, Some((same, offset)))))
                if object == same =>
            {
                let step =
                    offset.sub(self.offset(general.map_or(Term::word(0), |slot| slot.number)));
                let zeros =
                    offset.sub(base).range().zeros.trailing_ones().min(object.align().ilog2());
                let stride = match step.as_u64() {
                    Some(step) if stride == 0 && step != 0 => step as i64,
                    _ => 1 << zeros.min(stride.trailing_zeros()),
                };
                Form::Pointer { object, base, stride }
            }
            _ => Form::Number,
        };
        let form = if form == self.form { Form::Number } else { form };
        Self { form, may_be_null: self.may_be_null && form != Form::Number, ..self }
    }

    pub fn offset(self, strides: Term) -> Term {
        let Form::Pointer { base, stride, .. } = self.form else { return strides };
        base.add(strides.mul(Term::word(stride as u64)))
    }

    fn generalise(self, executor: &mut Executor<'_>, state: &mut State) -> Slot {
        let (width, mut slot) =
            (self.place.read(state).expect("it is live").width(), Slot::default());
        let holder = match self.place {
            Place::Cell { object, .. } => executor.logic().object_names.get(&object).copied(),
            Place::Register(_) => None,
        };
        let mut unknown = |width, is_signed, noun: &str| {
            let name = holder.map_or(noun.to_owned(), |holder| {
                format!("{holder}_{noun}").replace("_number", "")
            });
            let variable = executor.logic().introduce(state, width, Meaning::Number { is_signed });
            executor.logic().spare_names.insert(variable, name);
            slot.variables.push(variable);
            variable
        };
        let number = match self.form {
            Form::Tag { most } => {
                unknown((most.ilog2() + 1).min(width), Some(false), "tag").zext(width)
            }
            Form::Number => unknown(width, None, "number"),
            Form::Integer => Term::unknown_integer(unknown(MAX_WIDTH, Some(true), "number")),
            Form::Pointer { .. } => unknown(WORD, Some(false), "position"),
        };
        let [is_null, is_undefined] =
            [(self.may_be_null, "is_null"), (self.may_be_undefined, "is_unset")]
                .map(|(may_be, name)| if may_be { unknown(1, None, name) } else { Term::FALSE });
        let bits = match self.form {
            Form::Pointer { object, .. } => {
                is_null.ite(Term::word(0), Term::pointer(object, self.offset(number)))
            }
            _ => number,
        };
        self.place.write(state, Value::from(bits).poisoned_if(is_undefined));
        let requirement = if let Form::Tag { most } = self.form {
            number.ule(number.like(most))
        } else {
            Term::TRUE
        };
        Slot { number, is_absent: is_null.or(is_undefined), requirement, ..slot }
    }

    fn read(self, general: Option<&Slot>, state: &State) -> Option<Slot> {
        let value =
            self.place.read(state).filter(|value| self.may_be_undefined || value.is_defined())?;
        let (is_undefined, mut is_null) = (value.undefined.nonzero(), Term::FALSE);
        let bits = if value.is_garbage() { value.bits.like(0) } else { value.bits };
        let (number, described) = match self.form {
            Form::Number => (bits, Described::Bits(bits)),
            Form::Tag { most } if state.facts.range(bits).umax <= most => {
                (bits, Described::Bits(bits.resize((most.ilog2() + 1).min(bits.width()))))
            }
            Form::Integer
                if let (integer, Term::TRUE) = state.facts.prune(bits).recover_integer() =>
            {
                (integer, Described::Integer(integer))
            }
            Form::Pointer { object, base, stride } => {
                let target;
                (is_null, target) =
                    if value.is_garbage() { (Term::FALSE, None) } else { split(state, bits, 0)? };
                let before = general.map_or(Term::word(0), |slot| slot.number);
                let strides = match target {
                    _ if is_null != Term::FALSE && !self.may_be_null => return None,
                    None => Term::word(0),
                    Some((other, _)) if other != object => return None,
                    Some((_, offset)) => {
                        match offset.sub(self.offset(before)).as_u64().map(|step| step as i64) {
                            Some(0) => before,
                            Some(step) if step.checked_rem(stride) == Some(0) => {
                                before.add(Term::word((step / stride) as u64))
                            }
                            _ if stride.count_ones() == 1
                                && offset.sub(base).range().zeros.trailing_ones()
                                    >= stride.trailing_zeros() =>
                            {
                                offset.sub(base).lshr(stride.trailing_zeros())
                            }
                            _ => return None,
                        }
                    }
                };
                (strides, Described::Bits(strides))
            }
            _ => return None,
        };
        let flags = [(self.may_be_null, is_null), (self.may_be_undefined, is_undefined)];
        let flags =
            flags.into_iter().filter(|(may_be, _)| *may_be).map(|(_, flag)| Described::Bits(flag));
        let values = [described].into_iter().chain(flags).map(Rc::new).collect();
        Some(Slot { number, is_absent: is_null.or(is_undefined), values, ..Slot::default() })
    }
}

impl Part {
    /// Makes it unknown in a state, of which the slot's requirement is then to be assumed.
    pub fn generalise(self, executor: &mut Executor<'_>, entry: &State, state: &mut State) -> Slot {
        match self {
            Self::Scalar(scalar) => scalar.generalise(executor, state),
            Self::List(list) => list.generalise(executor, state),
            Self::Vector(vector) => {
                let before = vector
                    .target(entry)
                    .and_then(|(_, id)| executor.logic().sequences.get(&id?).copied());
                vector.generalise(executor, state, before)
            }
        }
    }

    /// None if the state does not fit. `general` is where the state's round started, if it has had one.
    pub fn read(self, general: Option<&Slot>, state: &State) -> Option<Slot> {
        match self {
            Self::Scalar(scalar) => scalar.read(general, state),
            Self::Vector(vector) => vector.read(state),
            Self::List(list) => list.read(state),
        }
    }

    /// The object that it is in, and the bytes of it.
    pub fn extent(self) -> Option<(ObjectId, std::ops::Range<u64>)> {
        match self {
            Self::Scalar(Scalar { place: Place::Cell { object, start, len }, .. }) => {
                Some((object, start..start + len))
            }
            Self::Scalar(_) => None,
            Self::List(List { object, .. }) => Some((object, 0..u64::MAX)),
            Self::Vector(Vector { header, start, .. }) => Some((header, start..start + 24)),
        }
    }
}
