//! What a function that is checked on its own may write, and what it may take as given.

use super::access::fits;
use super::{Executor, Occurrence, Step};
use crate::FailureKind;
use crate::state::{Span, Stage, State};
use crate::symbols::demangle;
use crate::term::{ObjectId, Region, Term};

impl Executor<'_> {
    /// The name of a static, unless it is the runtime's or the standard library's.
    pub fn programs_static(&self, object: ObjectId) -> Option<String> {
        let is_ours = |name: &String| {
            ["__refute_", "kani::", "std::", "<std::"].iter().any(|prefix| name.starts_with(prefix))
        };
        self.image.symbol(object).map(demangle).filter(|name| !is_ours(name))
    }

    /// A function may be called at any time, so a proof of it must not lean on what a static starts
    /// as. A harness that someone wrote can make the static arbitrary instead.
    pub(super) fn check_static_read(&mut self, state: &State, read: Span) {
        if read.object.region() != Region::Static {
            return;
        }
        let Some(name) = self.programs_static(read.object) else { return };
        let is_assigned = state.setup.stage == Stage::Written
            && state.setup.write_frames[0].older.contains(&read.object);
        if !is_assigned {
            let choice = format!("the mutable static `{name}` starts at its first value");
            return self.note(state, Occurrence::Choice(choice.into()));
        }
        let overlaps = |part: &Span| {
            part.offset
                .ult(read.offset.add(read.len))
                .and(read.offset.ult(part.offset.add(part.len)))
        };
        let fixed =
            state.setup.write_frames[0].fixed.iter().filter(|part| part.object == read.object);
        let choice = format!("the harness leaves part of the mutable static `{name}` at one value");
        self.note_where(state, Term::any(fixed.map(overlaps)), Occurrence::Choice(choice.into()));
    }

    /// The parts of the statics that have been written which hold nothing arbitrary.
    pub fn fixed_parts_of_statics(&self, state: &State) -> Vec<Span> {
        // An arbitrary enum has a path for each variant, with a constant tag on each.
        let constants_vary = state.path.has_forked();
        let mut parts = Vec::new();
        for object in state.memory.ids().filter(|id| id.region() == Region::Static) {
            let (Some(now), Some(Ok(first))) =
                (state.memory.get(object), self.image.initial(object))
            else {
                continue;
            };
            let size = first.size.as_u64().expect("a static has a known size");
            for part in now.contents.fixed_parts(&first.contents, size, constants_vary) {
                let (offset, len) = (Term::word(part.start), Term::word(part.end - part.start));
                parts.push(Span { object, offset, len });
            }
        }
        parts
    }

    pub fn check_write_frames(&mut self, state: &mut State, span: Span) -> Step {
        let symbol = self.image.symbol(span.object);
        if symbol.is_some_and(|symbol| symbol.starts_with("__refute_")) {
            return Ok(());
        }
        for frame in &state.setup.clone().write_frames {
            if symbol.is_some() || frame.older.contains(&span.object) {
                let covers =
                    |allowed: &Span| fits(span.offset.sub(allowed.offset), span.len, allowed.len);
                let allowed = Term::any(
                    frame.allowed.iter().filter(|each| each.object == span.object).map(covers),
                );
                let message = "a write to memory that the contract's `modifies` does not list";
                self.check(
                    state,
                    allowed.or(span.len.nonzero().not()),
                    FailureKind::Frame,
                    message,
                )?;
            }
        }
        Ok(())
    }
}
