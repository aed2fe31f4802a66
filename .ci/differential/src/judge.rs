//! Compares an answer with the truth.

use crate::harness::Truth;
use crate::tool::{Answer, Verdict};

/// The reasons for `unknown` that are a matter of effort. Any other is a fault.
const LIMITS: [&str; 4] =
    ["the time limit", "the memory limit", "the solver gave up", "the solver only approximates"];
/// These are faults even where a limit was reached as well.
const DEFECTS: [&str; 3] = ["was not confirmed", "not supported", "crashed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    WrongVerdict,
    /// The programs are safe Rust, so they can fail only by panicking.
    WrongFailure,
    /// A crash, a candidate that passes natively, or an unsupported operation.
    Undecided,
}

pub fn fault(truth: Truth, answer: &Answer) -> Option<Fault> {
    match (answer.verdict, truth) {
        (Verdict::Refuted, Truth::Fails) => {
            let is_panic = matches!(&answer.witnesses[..], [witness] if witness.kind == "panic");
            (!is_panic).then_some(Fault::WrongFailure)
        }
        // No loop of a program comes near the bound, so `bounded` cannot excuse a missed failure.
        (Verdict::Proved, Truth::Holds)
        | (Verdict::Vacuous, Truth::Vacuous)
        | (Verdict::Bounded, Truth::Holds | Truth::Vacuous) => None,
        (Verdict::Unknown, _) => {
            let reason = answer.reason.as_deref().unwrap_or_default();
            let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| reason.contains(phrase));
            (mentions(&DEFECTS) || !mentions(&LIMITS)).then_some(Fault::Undecided)
        }
        _ => Some(Fault::WrongVerdict),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tool::Witness;

    fn answer(verdict: Verdict, reason: &str, kind: &str) -> Answer {
        let witnesses = vec![Witness { kind: kind.to_owned(), message: None }];
        Answer {
            name: String::new(),
            verdict,
            reason: Some(reason.into()),
            seconds: 0.0,
            witnesses,
        }
    }

    #[test]
    fn each_truth_allows_only_its_own_verdicts() {
        use Verdict::{Bounded, Proved, Refuted, Vacuous};
        let allowed = |truth| {
            let verdicts = [Proved, Refuted, Vacuous, Bounded].into_iter();
            Vec::from_iter(verdicts.filter(|&v| fault(truth, &answer(v, "", "panic")).is_none()))
        };
        assert_eq!(allowed(Truth::Holds), [Proved, Bounded]);
        assert_eq!(allowed(Truth::Fails), [Refuted]);
        assert_eq!(allowed(Truth::Vacuous), [Vacuous, Bounded]);
    }

    #[test]
    fn safe_code_has_no_undefined_behaviour() {
        let answer = answer(Verdict::Refuted, "", "undefined-behavior");
        assert_eq!(fault(Truth::Fails, &answer), Some(Fault::WrongFailure));
    }

    #[test]
    fn only_a_limit_excuses_unknown() {
        let judge = |reason| fault(Truth::Holds, &answer(Verdict::Unknown, reason, ""));
        assert_eq!(judge("the time limit of 1 s was reached"), None);
        for reason in [
            "a possible failure (a panic) was not confirmed; the time limit of 1 s was reached",
            "not supported: the foreign function `open64`",
            "a query needs Z3, which is missing",
        ] {
            assert_eq!(judge(reason), Some(Fault::Undecided), "{reason}");
        }
    }
}
