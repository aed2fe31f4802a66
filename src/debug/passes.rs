//! Finds in the machine code the pass through a place that the engine's run made last.

use refute_engine::{Frame, Visit};
use refute_witnesses::debugger::{Code, Stage};

pub struct LastPass {
    pub stage: Stage,
    /// Otherwise the stage may be done in an earlier pass.
    pub is_certain: bool,
}

impl LastPass {
    /// An operation such as `transmute` has no machine code. The nearest in its function that has
    /// stands in for it, best one that follows it on its line. Also gives the line of that.
    pub fn near(place: &Frame, visits: &[Visit], code: &Code) -> Option<(Self, u32)> {
        let at = visits.iter().rposition(|visit| visit.place == *place).unwrap_or(visits.len());
        let around = visits[at..].iter().chain(visits[..at].iter().rev()).map(|visit| &visit.place);
        let mut around = Vec::from_iter(around.filter(|other| other.function == place.function));
        around.sort_by_key(|other| other.line != place.line);
        let found = |other: &Frame| Some((Self::through(other, visits, code)?, other.line));
        [place].into_iter().chain(around).find_map(found)
    }

    /// None if the place has no machine code.
    pub fn through(place: &Frame, visits: &[Visit], code: &Code) -> Option<Self> {
        let copies = || code.functions().filter(|function| function.name == place.function);
        let addresses =
            copies().flat_map(|copy| copy.addresses(place.line, place.column)).collect();
        let last = visits.iter().rposition(|visit| visit.place == *place);
        let stage = Stage { addresses, pass: last.map_or(1, |last| visits[last].count) };
        // All the uses of a macro have the places of its definition.
        let is_in_macro =
            copies().any(|copy| place.line < copy.line() || !copy.file().ends_with(&place.file));
        let is_certain =
            !is_in_macro && last.is_some_and(|last| !has_rival(&visits[last], &visits[..last]));
        (!stage.addresses.is_empty()).then_some(Self { stage, is_certain })
    }
}

/// Machine code tells instructions apart only by their places. So another one in the same place
/// ends the stage if it is the first to have made as many passes.
fn has_rival(wanted: &Visit, earlier: &[Visit]) -> bool {
    let mut is_same_pass = true;
    earlier.iter().rev().filter(|visit| visit.place.function == wanted.place.function).any(
        |visit| {
            let is_there = visit.place == wanted.place;
            is_same_pass &= is_there;
            let is_twin =
                !is_same_pass && visit.count == wanted.count && visit.callee == wanted.callee;
            is_there && (is_twin || visit.count > wanted.count)
        },
    )
}
