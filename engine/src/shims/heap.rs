//! Rust's allocator and C's. Sizes may be unknown.

use std::rc::Rc;

use super::{Model, Outcome, Shim, give, nothing};
use crate::exec::{Executor, Step, Stop};
use crate::memory::{Contents, Object};
use crate::state::{Span, State};
use crate::term::{ObjectId, Overflow, Region, Term, WORD};
use crate::value::Value;

const MALLOC_ALIGN: u64 = 16;

/// A chain of calls, how many allocations it has made on this path, and the alignment.
pub(super) type Site = (u64, u32, u64);

pub fn named(name: &str) -> Option<Shim> {
    let (arity, run): (usize, Model) = match name.trim_start_matches("__rustc::") {
        "__rust_no_alloc_shim_is_unstable_v2" => return Some(Shim::Skip),
        "__rust_alloc" => (2, |executor, state, given| {
            executor.check_size(state, given[0])?;
            let align = executor.alignment(state, given[1])?;
            give(executor.allocate(state, given[0], align, Contents::uninitialised())?)
        }),
        "__rust_alloc_zeroed" => (2, |executor, state, given| {
            executor.check_size(state, given[0])?;
            let align = executor.alignment(state, given[1])?;
            give(executor.allocate(state, given[0], align, Contents::zeroed())?)
        }),
        "__rust_dealloc" => (3, |executor, state, given| {
            executor.release(state, given[0], Some([given[1], given[2]]))?;
            nothing()
        }),
        "__rust_realloc" => (4, |executor, state, given| {
            executor.check_size(state, given[3])?;
            give(executor.reallocate(state, given[0], Some([given[1], given[2]]), given[3])?)
        }),
        "malloc" => (1, |executor, state, given| {
            malloc(executor, state, given[0], Contents::uninitialised())
        }),
        "calloc" => (2, calloc),
        "posix_memalign" => (3, posix_memalign),
        "free" => (1, |executor, state, given| {
            if !executor.is_null(state, given[0])? {
                executor.release(state, given[0], None)?;
            }
            nothing()
        }),
        "realloc" => (2, |executor, state, given| match executor.is_null(state, given[0])? {
            true => malloc(executor, state, given[1], Contents::uninitialised()),
            false if executor.is_too_large(state, given[1])? => give(Term::zero(WORD)),
            false => give(or_null_if_empty(
                executor.reallocate(state, given[0], None, given[1])?,
                given[1],
                state,
            )),
        }),
        _ => return None,
    };
    Some(Shim::Model { arity, run })
}

/// C lets a request for no bytes give null.
fn or_null_if_empty(pointer: Term, size: Value, state: &State) -> Term {
    match state.facts.refine(size.bits.nonzero()) {
        Term::TRUE => pointer,
        has_bytes => has_bytes.or(Term::variable(1, false)).ite(pointer, Term::zero(WORD)),
    }
}

fn malloc(
    executor: &mut Executor<'_>,
    state: &mut State,
    size: Value,
    contents: Contents,
) -> Step<Outcome> {
    if executor.is_too_large(state, size)? {
        return give(Term::zero(WORD));
    }
    give(or_null_if_empty(executor.allocate(state, size, MALLOC_ALIGN, contents)?, size, state))
}

fn posix_memalign(
    executor: &mut Executor<'_>,
    state: &mut State,
    given: &[Value],
) -> Step<Outcome> {
    let status = |code: i32| give(Term::constant(32, code as u128));
    executor.provenance(state, given[0])?;
    let align = executor.alignment(state, given[1])?;
    if align < u64::from(WORD / 8) {
        return status(libc::EINVAL);
    } else if executor.is_too_large(state, given[2])? {
        return status(libc::ENOMEM);
    }
    let pointer = executor.allocate(state, given[2], align, Contents::uninitialised())?;
    executor.store(state, given[0], or_null_if_empty(pointer, given[2], state).into(), 8)?;
    status(0)
}

fn calloc(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let (count, each) = (executor.length(state, given[0])?, executor.length(state, given[1])?);
    let overflows = count.overflows(Overflow::UMul, each);
    match state.facts.decide(overflows).ok_or(Stop::Split(overflows))? {
        true => give(Term::zero(WORD)),
        false => malloc(executor, state, count.mul(each).into(), Contents::zeroed()),
    }
}

impl Executor<'_> {
    fn is_null(&mut self, state: &mut State, pointer: Value) -> Step<bool> {
        let bits = self.defined(state, pointer)?;
        Ok(self.settled(state, bits)?.is_zero())
    }

    /// No object is larger than `isize::MAX`, so C's allocator refuses such a size.
    fn is_too_large(&mut self, state: &mut State, size: Value) -> Step<bool> {
        let is_too_large = self.length(state, size)?.is_negative();
        state.facts.decide(is_too_large).ok_or(Stop::Split(is_too_large))
    }

    /// Rust's allocator must not be asked for such a size, nor for none.
    fn check_size(&mut self, state: &mut State, size: Value) -> Step {
        let size = self.length(state, size)?;
        self.require(state, size.nonzero(), "an allocation of no bytes")?;
        self.require(state, size.is_negative().not(), "an allocation of over `isize::MAX` bytes")
    }

    /// An unknown alignment is split into its few possible values.
    fn alignment(&mut self, state: &mut State, align: Value) -> Step<u64> {
        let align = self.length(state, align)?;
        for candidate in (0..32).map(|exponent| 1 << exponent) {
            let is_it = align.equals(Term::word(candidate));
            if state.facts.decide(is_it).ok_or(Stop::Split(is_it))? {
                return Ok(candidate);
            }
        }
        Err(self.unsupported(state, "an allocation with an unusual alignment"))
    }

    fn allocate(
        &mut self,
        state: &mut State,
        size: Value,
        align: u64,
        contents: Contents,
    ) -> Step<Term> {
        let size = self.length(state, size)?;
        self.has_allocated = true;
        let count = Rc::make_mut(&mut state.allocations).entry(self.call_chain).or_default();
        *count += 1;
        let site = (self.call_chain, *count, align);
        let id = *self
            .environment
            .heap
            .entry(site)
            .or_insert_with(|| ObjectId::new(Region::Heap, align));
        state.memory.insert_lasting(id, Rc::new(Object::new(size, contents)));
        Ok(Term::address(id))
    }

    /// Rust's allocator is told the size and alignment. C's is not.
    fn release(
        &mut self,
        state: &mut State,
        pointer: Value,
        layout: Option<[Value; 2]>,
    ) -> Step<(ObjectId, Rc<Object>)> {
        let foreign = "freeing a pointer that the allocator did not return";
        let Some((id, offset)) =
            self.provenance(state, pointer)?.filter(|(id, _)| id.region() == Region::Heap)
        else {
            return Err(self.undefined_behavior(state, foreign));
        };
        let Some(object) = self.object(state, id)? else {
            return Err(self.undefined_behavior(state, "a double free"));
        };
        self.require(state, offset.nonzero().not(), foreign)?;
        if let Some([size, align]) = layout {
            let (size, align) = (self.length(state, size)?, self.length(state, align)?);
            let matches = size.equals(object.size).and(align.equals(Term::word(id.align())));
            self.require(
                state,
                matches,
                "freeing memory with another layout than it was allocated with",
            )?;
        }
        self.check_write_frames(state, Span { object: id, offset, len: object.size })?;
        state.memory.remove(id);
        Ok((id, object))
    }

    fn reallocate(
        &mut self,
        state: &mut State,
        pointer: Value,
        layout: Option<[Value; 2]>,
        size: Value,
    ) -> Step<Term> {
        let size = self.length(state, size)?;
        let (id, old) = self.release(state, pointer, layout)?;
        let kept = state.facts.refine(size.ult(old.size).ite(size, old.size));
        let (mut contents, start) = (Contents::uninitialised(), Term::zero(WORD));
        contents.paste(old.contents.excerpt(start, start, kept, &state.facts), &state.facts);
        self.allocate(state, size.into(), id.align(), contents)
    }
}
