//! From a pointer to bytes of an object, with every check that the access needs.

use std::rc::Rc;

use super::{Executor, Occurrence, Step, Stop};

use crate::memory::{Contents, Object};
use crate::shims::Start;
use crate::state::{Span, Stage, State};
use crate::term::{Node, ObjectId, Region, Term, Width};
use crate::value::Value;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// A reference, which must be valid whether or not it is used.
    Refer,
}

impl Access {
    fn noun(self) -> &'static str {
        match self {
            Self::Read => "a read",
            Self::Write => "a write",
            Self::Refer => "a reference",
        }
    }
}

/// Whether `len` bytes from `offset` lie within `size`.
#[inline]
pub(super) fn fits(offset: Term, len: Term, size: Term) -> Term {
    if let (Some(offset), Some(len), Some(size)) =
        (offset.as_constant(), len.as_constant(), size.as_constant())
    {
        return Term::truth(offset + len <= size);
    }
    let (fixed, other) = if len.is_constant() { (len, offset) } else { (offset, len) };
    fixed.ule(size).and(other.ule(size.sub(fixed)))
}

/// An access at a known place that passes every check, as most do. It must be in the stack or the
/// heap, and no contract may be watching.
#[inline]
fn plain_access(
    state: &State,
    pointer: Value,
    len: u64,
    align: u64,
) -> Option<(ObjectId, u64, &Object)> {
    let (id, offset) = pointer.bits.as_fixed_pointer().filter(|_| pointer.is_defined())?;
    let (offset, object) = (u64::try_from(offset).ok()?, state.memory.get(id)?);
    let (region, object_align) = id.region_and_align();
    let is_plain = len <= object.size.as_u64()?.checked_sub(offset)?
        && align <= object_align
        && offset & (align - 1) == 0
        && matches!(region, Region::Stack | Region::Heap)
        && state.setup.write_frames.is_empty();
    is_plain.then_some((id, offset, object))
}

impl Executor<'_> {
    /// The term, no longer a choice between pointers. The state is split until that is so.
    #[inline]
    pub fn settled(&self, state: &State, mut term: Term) -> Step<Term> {
        while term.chooses_pointer()
            && let Node::Ite(test, yes, no) = term.node()
        {
            term = if state.facts.decide(test).ok_or(Stop::Split(test))? { yes } else { no };
        }
        Ok(term)
    }

    /// The object that a pointer was made from, and its offset. None for a bare integer.
    #[inline]
    pub fn provenance(
        &mut self,
        state: &mut State,
        pointer: Value,
    ) -> Step<Option<(ObjectId, Term)>> {
        let bits = self.defined(state, pointer)?;
        let bits = self.settled(state, bits)?;
        if let Some((id, offset)) = bits.as_pointer() {
            return Ok(Some((id, state.facts.refine(offset))));
        } else if !bits.support().has_address() {
            return Ok(None);
        }
        let addresses = Term::unknowns(&[bits]).into_iter().filter_map(Term::as_fixed_pointer);
        match addresses.collect::<Vec<_>>()[..] {
            [(id, _)] => Ok(Some((id, bits.sub(Term::address(id))))),
            _ => self.guess_provenance(state, bits).map(Some),
        }
    }

    /// An address that was computed from those of several objects leads to whichever it lies in.
    /// Only the one that is left when the others cancel is tried.
    fn guess_provenance(&mut self, state: &mut State, address: Term) -> Step<(ObjectId, Term)> {
        const MIXED: &str = "a pointer computed from the addresses of several objects";
        let guess = address.as_sum_with_address();
        let Some(((id, offset), size)) = guess.and_then(|(id, _)| guess.zip(self.size(state, id)))
        else {
            return Err(self.unsupported(state, MIXED));
        };
        self.note_where(state, size.ult(offset), Occurrence::Unsupported(MIXED.into()));
        self.assume(state, offset.ule(size))?;
        Ok((id, offset))
    }

    /// None if the object is no longer live.
    #[inline]
    pub fn object(&mut self, state: &State, id: ObjectId) -> Step<Option<Rc<Object>>> {
        match state.memory.get(id) {
            Some(object) => Ok(Some(object.clone())),
            None => {
                if id.region() == Region::Static
                    && let Start::Choice(why) = self.image.start(id)
                {
                    self.note(state, Occurrence::Choice(why.into()));
                }
                self.image.initial(id).transpose().map_err(|what| self.unsupported(state, &what))
            }
        }
    }

    pub fn size(&self, state: &State, id: ObjectId) -> Option<Term> {
        state
            .memory
            .get(id)
            .map(|object| object.size)
            .or_else(|| Some(self.image.initial(id)?.ok()?.size))
    }

    /// The bytes that an access touches. None if it touches none and its pointer leads nowhere.
    #[inline]
    pub fn locate(
        &mut self,
        state: &mut State,
        pointer: Value,
        len: Term,
        align: u64,
        access: Access,
    ) -> Step<Option<Span>> {
        if let Some((object, offset, _)) =
            len.as_u64().and_then(|len| plain_access(state, pointer, len, align))
        {
            return Ok(Some(Span { object, offset: Term::word(offset), len }));
        }
        let target = self.provenance(state, pointer)?;
        let object = match target {
            Some((id, _)) => self.object(state, id)?,
            None => None,
        };
        let (Some((id, offset)), Some(size)) = (target, object.map(|object| object.size)) else {
            let what = match target.map(|(id, _)| id.region()) {
                Some(Region::Heap) => "to freed memory",
                Some(_) => "to a variable whose scope has ended",
                None if pointer.bits.is_zero() => "that is null",
                None => "that is dangling",
            };
            self.require(
                state,
                len.nonzero().not(),
                &format!("{} through a pointer {what}", access.noun()),
            )?;
            return Ok(None);
        };
        let in_bounds = fits(offset, len, size);
        if in_bounds != Term::TRUE {
            self.require(
                state,
                in_bounds.or(len.nonzero().not()),
                &format!("{} out of bounds", access.noun()),
            )?;
        }
        if align > 1 {
            let is_aligned = Term::pointer(id, offset).and(Term::word(align - 1)).nonzero().not();
            self.require(state, is_aligned, "a misaligned access")?;
        }
        let span = Span { object: id, offset, len };
        match access {
            Access::Write => self.prepare_write(state, span)?,
            Access::Read
                if state.setup.stage == Stage::Prepared || !state.setup.write_frames.is_empty() =>
            {
                self.check_static_read(state, span)
            }
            _ => {}
        }
        Ok(Some(span))
    }

    #[inline]
    fn prepare_write(&mut self, state: &mut State, span: Span) -> Step {
        if !state.setup.write_frames.is_empty() {
            self.check_write_frames(state, span)?;
        }
        if state.memory.get(span.object).is_none() {
            if span.object.region() == Region::Constant {
                self.require(state, span.len.nonzero().not(), "a write to read-only memory")?;
            }
            let object = self.object(state, span.object)?.expect("the object was located");
            state.memory.insert_lasting(span.object, object);
        }
        Ok(())
    }

    #[inline]
    fn write<T>(
        state: &mut State,
        span: Span,
        change: impl FnOnce(&mut Contents, &crate::facts::Facts) -> T,
    ) -> T {
        change(
            state.memory.contents_mut(span.object).expect("the object was located"),
            &state.facts,
        )
    }

    /// `len` bytes at some distance into a span that has been located.
    #[inline]
    pub fn read(&mut self, state: &State, span: Span, distance: u64, len: u64) -> Step<Value> {
        let object = self.object(state, span.object)?.expect("the object was located");
        let Value { bits, undefined } =
            object.contents.read(span.offset.add(Term::word(distance)), len, &state.facts);
        Ok(Value { bits: state.facts.prune(bits), undefined: state.facts.prune(undefined) })
    }

    #[inline]
    pub fn load(
        &mut self,
        state: &mut State,
        pointer: Value,
        width: Width,
        align: u64,
    ) -> Step<Value> {
        let len = u64::from(width / 8);
        if let Some((_, offset, object)) = plain_access(state, pointer, len, align) {
            let Value { bits, undefined } = object.contents.read_at(offset, len);
            return Ok(Value {
                bits: state.facts.prune(bits),
                undefined: state.facts.prune(undefined),
            });
        }
        let span = self
            .locate(state, pointer, Term::word(len), align, Access::Read)?
            .ok_or(Stop::Ended)?;
        self.read(state, span, 0, len)
    }

    #[inline]
    pub fn store(&mut self, state: &mut State, pointer: Value, value: Value, align: u64) -> Step {
        let len = Term::word((value.width() / 8).into());
        let span = self.locate(state, pointer, len, align, Access::Write)?.ok_or(Stop::Ended)?;
        Self::write(state, span, |contents, facts| contents.write(span.offset, value, facts));
        Ok(())
    }

    pub fn length(&mut self, state: &mut State, len: Value) -> Step<Term> {
        let len = self.defined(state, len)?;
        Ok(state.facts.refine(len))
    }

    pub fn fill(
        &mut self,
        state: &mut State,
        target: Value,
        align: u64,
        byte: Value,
        len: Value,
    ) -> Step {
        let len = self.length(state, len)?;
        if !len.is_zero()
            && let Some(span) = self.locate(state, target, len, align, Access::Write)?
        {
            Self::write(state, span, |contents, _| contents.fill(span.offset, byte, len));
        }
        Ok(())
    }

    pub fn copy(
        &mut self,
        state: &mut State,
        [target, source]: [Value; 2],
        aligns: [u64; 2],
        len: Value,
        may_overlap: bool,
    ) -> Step {
        let len = self.length(state, len)?;
        if len.is_zero() {
            return Ok(());
        }
        let from = self.locate(state, source, len, aligns[1], Access::Read)?;
        let (Some(from), Some(to)) =
            (from, self.locate(state, target, len, aligns[0], Access::Write)?)
        else {
            return Ok(());
        };
        if from.object == to.object && !may_overlap {
            // An assignment of a value to itself is lowered to such a copy.
            let allowed = from.is_disjoint(to).or(from.offset.equals(to.offset));
            self.require(state, allowed, "a copy between ranges that overlap")?;
        }
        let object = self.object(state, from.object)?.expect("the object was located");
        let excerpt = object.contents.excerpt(from.offset, to.offset, len, &state.facts);
        drop(object);
        Self::write(state, to, |contents, facts| contents.paste(excerpt, facts));
        Ok(())
    }

    pub(super) fn require_same_object(&mut self, state: &mut State, a: Value, b: Value) -> Step {
        if a == b {
            return Ok(());
        }
        let broken = match (self.provenance(state, a)?, self.provenance(state, b)?) {
            (Some((id, _)), Some((same, _))) if id == same => match self.object(state, id)? {
                Some(_) => return Ok(()),
                None => "the distance between dangling pointers",
            },
            _ => "the distance between pointers that are not into one object",
        };
        self.require(state, a.bits.equals(b.bits), broken)
    }

    pub(super) fn require_in_bounds(
        &mut self,
        state: &mut State,
        pointer: Value,
        step: Value,
    ) -> Step {
        let step = self.defined(state, step)?;
        if step.is_zero()
            || step.as_u64().is_some_and(|step| plain_access(state, pointer, step, 1).is_some())
        {
            return Ok(());
        }
        let (size, offset) = match self.provenance(state, pointer)? {
            Some((id, offset)) => (self.object(state, id)?.map(|object| object.size), offset),
            None => (None, step),
        };
        let (stays, broken) = match size {
            Some(size) => (
                offset.ule(size).and(offset.add(step).ule(size)),
                "pointer arithmetic that leaves its object",
            ),
            None => (Term::FALSE, "pointer arithmetic on a dangling pointer"),
        };
        // A step of zero is always allowed. Where the pointer is known to be inside, the stronger
        // condition is the same one, and tells more about the result.
        let is_inside = size.is_some_and(|size| state.facts.decide(offset.ule(size)) == Some(true));
        self.require(state, if is_inside { stays } else { stays.or(step.nonzero().not()) }, broken)
    }
}

impl Span {
    /// Of two spans of one length in one object.
    pub fn is_disjoint(self, other: Self) -> Term {
        self.len.ule(self.offset.sub(other.offset)).and(self.len.ule(other.offset.sub(self.offset)))
    }
}
