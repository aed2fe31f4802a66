//! A harness for a program, and the verdict that the native runs demand of it.

use std::ops::RangeInclusive;

use crate::claim::Claim;
use crate::native::Outcome;
use crate::program::{self, Program};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Truth {
    Holds,
    Fails,
    Vacuous,
}

#[derive(Clone, Default)]
pub struct Harness {
    /// The ranks that are assumed before the call, if not all.
    pub admitted: Option<Vec<RangeInclusive<usize>>>,
    /// Assumed false after the call.
    pub denied: Option<Claim>,
    pub asserted: Vec<Claim>,
}

impl Harness {
    pub fn admits(&self, rank: usize) -> bool {
        self.admitted.as_ref().is_none_or(|ranges| ranges.iter().any(|range| range.contains(&rank)))
    }

    pub fn truth(&self, program: &Program, outcomes: &[Outcome]) -> Truth {
        let mut truth = Truth::Vacuous;
        for (rank, outcome) in outcomes.iter().enumerate().filter(|(rank, _)| self.admits(*rank)) {
            let results = match *outcome {
                Outcome::Returned(results) => results,
                Outcome::Panicked => return Truth::Fails,
                Outcome::Rejected => continue,
            };
            let holds = |claim: &Claim| claim.holds(program.results, rank, results);
            if self.denied.as_ref().is_some_and(holds) {
                continue;
            }
            if !self.asserted.iter().all(holds) {
                return Truth::Fails;
            }
            truth = Truth::Holds;
        }
        truth
    }

    /// It has no branches of its own, which would cost questions and hand the program its inputs one by one.
    pub fn source(&self, program: &Program, name: &str) -> String {
        let mut lines = vec![format!("#[kani::proof]\nfn {name}() {{")];
        let assume = |condition: String| format!("kani::assume({condition});");
        let (mut terms, mut stride) = (Vec::new(), 1);
        for (n, input) in program.inputs.iter().enumerate() {
            let name = format!("x{n}");
            lines.push(format!("let {name}: {} = kani::any();", input.integer));
            lines.extend(input.confinement(&name).map(assume));
            terms.push(format!("{}.wrapping_mul({stride})", input.position(&name)));
            stride *= input.values.len();
        }
        let rank = format!("let rank = 0usize.wrapping_add({});", terms.join(").wrapping_add("));
        if let Some(ranges) = &self.admitted {
            let within = |range: &RangeInclusive<usize>| {
                format!("({} <= rank) & (rank <= {})", range.start(), range.end())
            };
            let ranges = Vec::from_iter(ranges.iter().map(within));
            lines.extend([rank.clone(), assume(ranges.join(" | "))]);
        }
        lines.push(format!("let r = run({});", program::arguments(&program.inputs)));
        if self.admitted.is_none() && self.asserted.iter().chain(&self.denied).any(Claim::uses_rank)
        {
            lines.push(rank);
        }
        let source = |claim: &Claim| claim.source(program.results);
        lines.extend(self.denied.iter().map(|claim| assume(format!("!({})", source(claim)))));
        let claims = Vec::from_iter(self.asserted.iter().map(source));
        if !claims.is_empty() {
            lines.push(format!("assert!({}, \"the claim is false\");", claims.join("\n& ")));
        }
        lines.join("\n") + "\n}\n"
    }
}
