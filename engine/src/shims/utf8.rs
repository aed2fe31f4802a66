//! UTF-8 validation as one formula. Whether a position is in error depends on just the three bytes
//! before it, so no state is carried along, and later questions about a character stay local.

use super::{Outcome, give};
use crate::exec::{Access, Executor, Step};
use crate::state::State;
use crate::term::{Term, WORD};
use crate::value::Value;

struct Validation {
    is_valid: Term,
    valid_up_to: Term,
    /// Zero if the text ends within a character.
    error_len: Term,
}

/// `bytes` may run past `len`.
fn validate(bytes: &[Term], len: Term) -> Validation {
    let number = |value: usize| Term::word(value as u64);
    let mut result =
        Validation { is_valid: Term::TRUE, valid_up_to: number(0), error_len: number(0) };
    for at in (0..=bytes.len()).rev() {
        let byte = |back: usize| {
            at.checked_sub(back)
                .and_then(|index| bytes.get(index))
                .copied()
                .unwrap_or(Term::zero(8))
        };
        let from = |back: usize, least: u8| byte(back).ult(Term::constant(8, least.into())).not();
        let follows = |lead: u8| byte(1).equals(Term::constant(8, lead.into()));

        let must_continue = from(1, 0xC0).or(from(2, 0xE0)).or(from(3, 0xF0));
        let started = from(1, 0xC0).ite(number(1), from(2, 0xE0).ite(number(2), number(3)));
        // Overlong forms, surrogates and values beyond U+10FFFF all show in the second byte.
        let is_out_of_range = Term::any([
            follows(0xE0).and(from(0, 0xA0).not()),
            follows(0xED).and(from(0, 0xA0)),
            follows(0xF0).and(from(0, 0x90).not()),
            follows(0xF4).and(from(0, 0x90)),
        ]);
        let bad_continuation = from(0, 0x80).not().or(from(0, 0xC0)).or(is_out_of_range);
        let bad_start = from(0, 0x80).and(from(0, 0xC2).not()).or(from(0, 0xF5));
        let is_cut = len.equals(number(at)).and(must_continue);
        let is_error =
            number(at).ult(len).and(must_continue.ite(bad_continuation, bad_start)).or(is_cut);

        let (start, error_len) = (
            must_continue.ite(number(at).sub(started), number(at)),
            must_continue.ite(started, number(1)),
        );
        result = Validation {
            is_valid: is_error.not().and(result.is_valid),
            valid_up_to: is_error.ite(start, result.valid_up_to),
            error_len: is_error.ite(is_cut.ite(number(0), error_len), result.error_len),
        };
    }
    result
}

pub fn is_utf8(executor: &mut Executor<'_>, state: &mut State, given: &[Value]) -> Step<Outcome> {
    let len = executor.length(state, given[1])?;
    let Some(span) = executor.locate(state, given[0], len, 1, Access::Read)? else {
        return give(Term::TRUE);
    };
    let scanned = executor.scan(state, [span])?;
    let is_undefined =
        Term::any(scanned.iter().map(|(counts, [byte])| counts.and(byte.undefined.nonzero())));
    executor.require(state, is_undefined.not(), "text made of uninitialised bytes")?;
    let found = validate(&scanned.iter().map(|(_, [byte])| byte.bits).collect::<Vec<_>>(), len);
    executor.store(state, given[2], found.valid_up_to.into(), 8)?;
    let second = given[2].bits.offset_by(Term::word((WORD / 8).into()));
    executor.store(state, second.into(), found.error_len.into(), 8)?;
    give(found.is_valid)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::term::{Evaluator, Model};

    /// Both sides of every boundary between classes of bytes.
    const EDGES: [u8; 22] = [
        0, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xC1, 0xC2, 0xDF, 0xE0, 0xE1, 0xEC,
        0xED, 0xEE, 0xF0, 0xF1, 0xF4, 0xF5, 0xFF,
    ];

    #[test]
    fn agrees_with_the_standard_library() {
        let (bytes, len) =
            ([(); 6].map(|()| Term::variable(8, false)), Term::variable(WORD, false));
        let found = validate(&bytes, len);
        let (mut evaluator, mut random) = (Evaluator::default(), fastrand::Rng::with_seed(1));
        for code in 0..EDGES.len().pow(4) {
            let mut text = [0; 6].map(|_| EDGES[random.usize(..EDGES.len())]);
            let start = random.usize(..3);
            text[..start].copy_from_slice(["", "a", "é"][start].as_bytes());
            for digit in 0..4 {
                text[start + digit] = EDGES[code / EDGES.len().pow(digit as u32) % EDGES.len()];
            }
            let used = if random.bool() { start + 4 } else { random.usize(..=6) };
            let values = bytes.into_iter().zip(text.map(u128::from)).chain([(len, used as u128)]);
            let model = Model::default().with(values);
            let error = (!evaluator.holds(&model, found.is_valid)).then(|| {
                [found.valid_up_to, found.error_len]
                    .map(|term| evaluator.value(&model, term) as usize)
            });
            let expected = str::from_utf8(&text[..used])
                .err()
                .map(|why| [why.valid_up_to(), why.error_len().unwrap_or(0)]);
            assert_eq!(error, expected, "{:x?}", &text[..used]);
        }
    }
}
