//! What the unknowns stand for.

use std::rc::Rc;

use refute_specs::program::Function;
use rustc_hash::FxHashMap;

use crate::memory::{Array, Contents, Memory};
use crate::state::{Draws, Path, State};
use crate::term::{IntegerOp, Node, ObjectId, Term, WORD, Width};
use crate::{Replacement, Scalar};

/// In bytes. See [`crate::Premise::ListsFit`].
pub const LARGEST_LIST: u64 = 1 << 56;

pub enum Meaning {
    /// Its sign is guessed from its uses if it is not known. Either reading is right.
    Number {
        is_signed: Option<bool>,
    },
    /// Of the one sequence that it is made for, and whose name it goes by.
    Length,
    /// It is in no term, and only marks where the sequence comes among the variables.
    Sequence {
        array: Rc<Array>,
        length: Term,
        is_signed: Option<bool>,
    },
    Claim(Rc<Described>),
    /// Some values of the variables of some case meet all its conditions.
    Condition {
        fork: Term,
        cases: Vec<(Vec<Term>, Vec<Term>)>,
    },
    /// Whether the path serves only to define a condition.
    Fork,
    /// The invariant of the loop with this index.
    Within(usize),
}

/// A mathematical value.
pub enum Described {
    /// A truth, or a number as its variable is read.
    Bits(Term),
    Integer(Term),
    Items(Items),
    /// The formula with this index.
    Applied(usize, Vec<Rc<Described>>),
    Opaque,
}

#[derive(Clone, Copy)]
pub struct Items {
    pub count: Term,
    /// A variable, of which `item` is a function.
    pub index: Term,
    pub item: Term,
    pub is_signed: Option<bool>,
}

impl Items {
    pub fn none(size: u64) -> Self {
        Self {
            count: Term::word(0),
            index: Term::variable(WORD, false),
            item: Term::zero(size as u32 * 8),
            is_signed: None,
        }
    }

    /// Also gives the condition that the index is that of an uninitialised item.
    pub fn read(
        state: &State,
        contents: &Contents,
        start: Term,
        count: Term,
        size: u64,
    ) -> (Self, Term) {
        let (none, mut facts) = (Self::none(size), state.facts.clone());
        let is_within = none.index.ult(count);
        if facts.assume(is_within).is_err() {
            return (none, Term::FALSE);
        }
        let item = contents.read(start.add(none.index.mul(Term::word(size))), size, &facts);
        (
            Self { count, item: facts.prune(item.bits), ..none },
            is_within.and(facts.prune(item.undefined).nonzero()),
        )
    }
}

/// A path, and the variables that have come into being on it.
#[derive(Clone)]
pub struct Way {
    pub path: Path,
    pub draws: Draws,
}

impl Way {
    pub fn of(state: &State) -> Self {
        Self { path: state.path.clone(), draws: state.draws.clone() }
    }

    pub fn variables(&self) -> Vec<Term> {
        self.draws.values().into_iter().map(|(_, variable)| variable).collect()
    }
}

/// What a hook leaves to the walk, which knows the stack.
pub enum Notice {
    Invariant(Term),
    Recursion,
}

#[derive(Default)]
pub struct Meanings {
    pub replacement: Replacement,
    pub meanings: FxHashMap<Term, Meaning>,
    pub names: FxHashMap<Term, String>,
    /// Of the variables that live in memory.
    pub object_names: FxHashMap<ObjectId, &'static str>,
    /// For those that the source does not name.
    pub spare_names: FxHashMap<Term, String>,
    /// The sequence that each object holds.
    pub sequences: FxHashMap<ObjectId, Term>,
    pub formulas: Vec<String>,
    handles: Vec<Rc<Described>>,
    pub notices: Vec<(Notice, Way)>,
    pub callees: Vec<Function>,
    pub subject: Option<Function>,
    pub inputs: Vec<Memory>,
    pub has_effects: bool,
}

impl Meanings {
    pub fn new(replacement: Replacement) -> Self {
        Self { replacement, ..Self::default() }
    }

    pub fn unknown(&mut self, width: Width, meaning: Meaning) -> Term {
        let variable =
            Term::variable(width, matches!(meaning, Meaning::Number { is_signed: Some(true) }));
        self.meanings.insert(variable, meaning);
        variable
    }

    /// An unknown that is one of the path's variables.
    pub fn introduce(&mut self, state: &mut State, width: Width, meaning: Meaning) -> Term {
        let variable = self.unknown(width, meaning);
        state.draws.push(Scalar::Usize, variable);
        variable
    }

    pub fn introduce_array(
        &mut self,
        state: &mut State,
        array: Rc<Array>,
        length: Term,
        is_signed: Option<bool>,
    ) -> Term {
        self.introduce(state, 1, Meaning::Sequence { array, length, is_signed })
    }

    /// That each sequence of a path is within [`LARGEST_LIST`].
    pub fn lists_fit(&self, way: &Way) -> Vec<Term> {
        let fits = |variable: Term| match self.meanings.get(&variable)? {
            Meaning::Sequence { array, length, .. } => {
                Some(length.ule(Term::word(LARGEST_LIST / array.item_size)))
            }
            _ => None,
        };
        way.variables().into_iter().filter_map(fits).collect()
    }

    /// An empty list keeps its name, if its length is that of one of the path's sequences.
    pub fn no_items(&self, state: &State, count: Term, size: u64) -> Items {
        let named = state.draws.values().into_iter().find_map(|(_, variable)| {
            match self.meanings.get(&variable)? {
                Meaning::Sequence { array, length, .. }
                    if *length == count && array.item_size == size =>
                {
                    Some(array.clone())
                }
                _ => None,
            }
        });
        let none = Items::none(size);
        named.map_or(none, |array| Items {
            count,
            item: array.item(none.index.mul(Term::word(size))),
            ..none
        })
    }

    /// Notes that an object now holds a sequence, which goes by the name of the one that it held.
    pub fn inherit(&mut self, object: ObjectId, sequence: Term, before: Option<Term>) {
        self.sequences.insert(object, sequence);
        if let Some(name) = before.and_then(|before| self.names.get(&before)).cloned() {
            self.names.insert(sequence, name);
        }
    }

    /// Handles start at one. Any other, such as one that a loop has changed, stands for nothing known.
    pub fn handle(&mut self, described: Described) -> Term {
        self.handles.push(described.into());
        Term::word(self.handles.len() as u64)
    }

    pub fn described(&self, handle: Term) -> Rc<Described> {
        let known =
            handle.as_u64().and_then(|number| self.handles.get(number.checked_sub(1)? as usize));
        known.cloned().unwrap_or_else(|| Described::Opaque.into())
    }

    pub fn formula(&mut self, text: &str) -> usize {
        self.formulas.iter().position(|known| known == text).unwrap_or_else(|| {
            self.formulas.push(text.to_owned());
            self.formulas.len() - 1
        })
    }

    /// Adds a case to a condition. False if the case rests on a new unknown that it does not bind.
    pub fn define(&mut self, condition: Term, bound: Vec<Term>, conditions: Vec<Term>) -> bool {
        let is_determined = |unknown: Term| {
            unknown.index().is_some_and(|index| Some(index) < condition.index())
                || self.meanings.contains_key(&unknown)
                || self.sequence_of(unknown).is_some()
        };
        let is_defined = bound.iter().all(|variable| self.meanings.contains_key(variable))
            && Term::unknowns(&conditions).into_iter().all(is_determined);
        if let (Some(Meaning::Condition { cases, .. }), true) =
            (self.meanings.get_mut(&condition), is_defined)
        {
            cases.push((bound, conditions));
        }
        is_defined
    }

    /// A value keeps the first name that the source gives it. A pointer names the sequence behind it.
    pub fn name(&mut self, state: &State, value: Term, name: &'static str) {
        let sequence = |pointer: Term| {
            self.sequences
                .get(&pointer.as_fixed_pointer().filter(|(_, offset)| *offset == 0)?.0)
                .copied()
        };
        let Some((id, 0)) = value.as_fixed_pointer() else {
            return self.name_variable(value, name);
        };
        let header =
            state.memory.get(id).filter(|object| matches!(object.size.as_u64(), Some(16 | 24)));
        if let Some(sequence) = sequence(value)
            .or_else(|| header?.contents.scalars().find_map(|part| sequence(part.bits)))
        {
            self.name_variable(sequence, name);
        }
        self.object_names.entry(id).or_insert(name);
    }

    /// Nothing comes of it unless the value is a variable.
    pub fn name_variable(&mut self, value: Term, name: &str) {
        match value.node() {
            Node::ZExt(inner) | Node::Integer(IntegerOp::Widen { .. }, [inner, _]) => {
                self.name_variable(inner, name)
            }
            Node::Variable { .. } if !name.starts_with('_') => {
                _ = self.names.entry(value).or_insert_with(|| name.replace("__", "_"))
            }
            _ => {}
        }
    }

    /// Of an argument of a formula.
    pub fn name_described(&mut self, value: &Described, name: &str) {
        match *value {
            Described::Bits(value) | Described::Integer(value) => self.name_variable(value, name),
            Described::Items(items) => self
                .sequence_of(items.item)
                .into_iter()
                .for_each(|sequence| self.name_variable(sequence, name)),
            _ => {}
        }
    }

    /// The one that this unknown is an item of.
    fn sequence_of(&self, item: Term) -> Option<Term> {
        let has_it = |meaning: &Meaning| matches!(meaning, Meaning::Sequence { array, .. } if array.items.borrow().values().any(|own| *own == item));
        self.meanings.iter().find(|(_, meaning)| has_it(meaning)).map(|(sequence, _)| *sequence)
    }
}
