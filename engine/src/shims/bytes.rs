//! The C library's functions on bytes.

use super::{Model, Outcome, Shim, give, nothing};
use crate::exec::{Access, Executor, Step};
use crate::state::{Span, State};
use crate::term::{Overflow, Term, WORD};
use crate::value::Value;

/// Longer scans are split, so that inputs that need no more are still decided.
const LONGEST_SCAN: u64 = 4096;

pub fn named(name: &str) -> Option<Shim> {
    let (arity, run): (usize, Model) = match name {
        "memcmp" | "bcmp" => (3, memcmp),
        "memchr" => (3, |executor, state, given| search(executor, state, given, false)),
        "memrchr" => (3, |executor, state, given| search(executor, state, given, true)),
        "strlen" => (1, strlen),
        "memcpy" => (3, |executor, state, given| {
            executor
                .copy(state, [given[0], given[1]], [1; 2], given[2], false)
                .and_then(|()| give(given[0]))
        }),
        "memmove" => (3, |executor, state, given| {
            executor
                .copy(state, [given[0], given[1]], [1; 2], given[2], true)
                .and_then(|()| give(given[0]))
        }),
        "memset" => (3, |executor, state, given| {
            executor
                .fill(state, given[0], 1, given[1].extract(0, 8), given[2])
                .and_then(|()| give(given[0]))
        }),
        _ => return None,
    };
    Some(Shim::Model { arity, run })
}

impl Executor<'_> {
    /// The standard library's comparisons do, and they are much cheaper without another unknown.
    fn tests_only_the_sign(&mut self) -> bool {
        const FILES: [&str; 2] =
            ["/library/core/src/slice/cmp.rs", "/library/core/src/array/equality.rs"];
        *self.environment.sign_tests.entry(self.origin).or_insert_with_key(|origin| {
            let frames = origin.0.source_frames();
            frames.first().is_some_and(|frame| FILES.iter().any(|file| frame.file.ends_with(file)))
        })
    }

    /// Each byte that may be in the spans, which have one length, and the condition that it is.
    pub(super) fn scan<const N: usize>(
        &mut self,
        state: &mut State,
        spans: [Span; N],
    ) -> Step<Vec<(Term, [Value; N])>> {
        let len = spans[0].len;
        let mut most = state.facts.range(len).umax as u64;
        for span in spans {
            let size = self
                .object(state, span.object)?
                .map_or(0, |object| state.facts.range(object.size).umax);
            most = most.min(size.saturating_sub(state.facts.range(span.offset).umin) as u64);
        }
        if most > LONGEST_SCAN && !len.is_constant() {
            let is_short = len.ule(Term::word(LONGEST_SCAN));
            match state.facts.decide(is_short).ok_or(crate::exec::Stop::Split(is_short))? {
                true => most = LONGEST_SCAN,
                false => {
                    return Err(
                        self.unsupported(state, "a scan of an unknown number of bytes, over 4096")
                    );
                }
            }
        }
        (0..most)
            .map(|distance| {
                let mut bytes = [Value::undefined(8); N];
                for (byte, span) in bytes.iter_mut().zip(spans) {
                    *byte = self.read(state, span, distance, 1)?;
                }
                Ok((state.facts.refine(Term::word(distance).ult(len)), bytes))
            })
            .collect()
    }
}

/// C promises only the sign of the result.
fn memcmp(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let len = executor.length(state, given[2])?;
    let left = executor.locate(state, given[0], len, 1, Access::Read)?;
    let (Some(left), Some(right)) = (left, executor.locate(state, given[1], len, 1, Access::Read)?)
    else {
        return give(Term::zero(32));
    };
    let (mut is_equal, mut is_less, mut is_undefined) = (Term::TRUE, Term::FALSE, Term::FALSE);
    for (counts, [a, b]) in executor.scan(state, [left, right])?.into_iter().rev() {
        let differs = counts.and(a.bits.equals(b.bits).not());
        is_equal = differs.not().and(is_equal);
        is_less = differs.ite(a.bits.ult(b.bits), is_less);
        is_undefined = counts.and(a.undefined.or(b.undefined).nonzero()).or(is_undefined);
    }
    executor.require(state, is_undefined.not(), "a comparison of uninitialised bytes")?;
    let (mut negative, mut positive) = (Term::ones(32), Term::constant(32, 1));
    if !executor.tests_only_the_sign() {
        let any = Term::variable(31, false);
        (negative, positive) = (any.zext(32).not(), any.nonzero().ite(any.zext(32), positive));
    }
    give(is_equal.ite(Term::zero(32), is_less.ite(negative, positive)))
}

fn search(
    executor: &mut Executor<'_>,
    state: &mut State,
    given: &[Value],
    from_end: bool,
) -> Step<Outcome> {
    let (len, wanted) =
        (executor.length(state, given[2])?, executor.defined(state, given[1].extract(0, 8))?);
    // `memchr` stops at the first match, so its length may run past the object.
    let room = match executor.provenance(state, given[0])? {
        Some((id, offset)) if !from_end && let Some(size) = executor.size(state, id) => {
            offset.ule(size).ite(size.sub(offset), len)
        }
        _ => len,
    };
    let is_cut = state.facts.refine(room.ult(len));
    let Some(span) = executor.locate(state, given[0], is_cut.ite(room, len), 1, Access::Read)?
    else {
        return give(Term::zero(WORD));
    };
    let mut bytes: Vec<_> = executor.scan(state, [span])?.into_iter().zip(0..).collect();
    if !from_end {
        bytes.reverse();
    }
    let (mut is_found, mut position, mut is_undefined) =
        (Term::FALSE, Term::zero(WORD), Term::FALSE);
    for ((counts, [byte]), distance) in bytes {
        let is_here = counts.and(byte.bits.equals(wanted));
        (is_found, position) = (is_here.or(is_found), is_here.ite(Term::word(distance), position));
        is_undefined = counts.and(byte.undefined.nonzero()).or(is_here.not().and(is_undefined));
    }
    executor.require(state, is_undefined.not(), "a search in uninitialised bytes")?;
    executor.require(state, is_cut.implies(is_found), "a read out of bounds")?;
    give(is_found.ite(Term::pointer(span.object, span.offset.add(position)), Term::zero(WORD)))
}

fn strlen(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let start = executor.settled(state, given[0].bits)?;
    for len in 0..LONGEST_SCAN {
        let at = Value { bits: start.offset_by(Term::word(len)), ..given[0] };
        let byte = executor.load(state, at, 8, 1)?;
        let goes_on = executor.defined(state, byte)?.nonzero();
        if !state.facts.decide(goes_on).ok_or(crate::exec::Stop::Split(goes_on))? {
            return give(Term::word(len));
        }
    }
    Err(executor.unsupported(state, "a C string of over 4096 bytes"))
}

/// The debug check of `copy_nonoverlapping` and its like. The copy itself checks the bounds, and
/// ranges within two different objects never overlap.
pub fn is_nonoverlapping(
    executor: &mut Executor<'_>,
    state: &mut State,
    given: &[Value],
) -> Step<Outcome> {
    let (source, target) =
        (executor.provenance(state, given[0])?, executor.provenance(state, given[1])?);
    let (size, count) = (executor.length(state, given[2])?, executor.length(state, given[3])?);
    executor.require(
        state,
        count.overflows(Overflow::UMul, size).not(),
        "a copy whose size overflows",
    )?;
    give(match (source, target) {
        (Some((object, from)), Some((same, to))) if object == same => {
            let span = |offset: Term| Span { object, offset, len: count.mul(size) };
            span(from).is_disjoint(span(to))
        }
        _ => Term::TRUE,
    })
}

/// The debug check of `slice::from_raw_parts`, given a pointer, a size, an alignment and a length.
pub fn check_slice(
    executor: &mut Executor<'_>,
    state: &mut State,
    given: &[Value],
) -> Step<Outcome> {
    let start = executor.defined(state, given[0])?;
    let start = executor.settled(state, start)?;
    let (size, align) = (executor.length(state, given[1])?, executor.length(state, given[2])?);
    let count = executor.length(state, given[3])?;
    let is_aligned = start.and(align.sub(Term::word(1))).nonzero().not();
    executor.require(
        state,
        start.nonzero().and(is_aligned),
        "a slice whose pointer is null or misaligned",
    )?;
    executor.require(
        state,
        count.overflows(Overflow::UMul, size).not(),
        "a slice whose size overflows",
    )?;
    let len = count.mul(size);
    if !len.is_zero() {
        executor.locate(state, start.into(), len, 1, Access::Refer)?;
    }
    nothing()
}
