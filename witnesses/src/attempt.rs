//! The lines with which the fuzzer and a probe are asked to run an input, and answer.
//!
//! A request is `try` and the draws, such as `try usize:1 u8:ff`. An answer is how the run ended, a
//! number for the place, and the draws that it took: `panic 4711 usize:1:size u8:ff`.

use std::fmt::Write;

use refute_engine::{Draw, Scalar};

use crate::stored::{scalar_name, scalar_named};

/// Equal symptoms from one process mean a failure in the same place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symptom {
    Harmless,
    Panic(u64),
    Crash(u64),
    /// It can never end.
    Stuck,
    /// It was cut short.
    Slow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Value,
    Choice,
    /// The number of items whose draws follow.
    Size,
}

/// How a run on some input ended, and what it really drew.
#[derive(Clone, Debug)]
pub struct Attempt {
    pub symptom: Symptom,
    pub draws: Vec<Draw>,
    pub roles: Vec<Role>,
}

impl Attempt {
    pub fn request(draws: &[Draw]) -> String {
        let mut line = "try".to_owned();
        for draw in draws {
            let _ = write!(line, " {}:{:x}", scalar_name(draw.scalar), draw.bits);
        }
        line + "\n"
    }

    pub fn parse(answer: &str) -> Option<Self> {
        let mut words = answer.split_ascii_whitespace();
        let symptom = match (words.next()?, words.next()?.parse().ok()?) {
            ("harmless", _) => Symptom::Harmless,
            ("panic", place) => Symptom::Panic(place),
            ("crash", place) => Symptom::Crash(place),
            ("stuck", _) => Symptom::Stuck,
            ("slow", _) => Symptom::Slow,
            _ => return None,
        };
        let draw = |word: &str| {
            let (scalar, rest) = word.split_once(':')?;
            let (bits, role) = match rest.split_once(':') {
                Some((bits, "size")) => (bits, Role::Size),
                Some((bits, _)) => (bits, Role::Choice),
                None => (rest, Role::Value),
            };
            let bits = u128::from_str_radix(bits, 16).ok()?;
            Some((Draw { scalar: scalar_named(scalar)?, bits }, role))
        };
        let (draws, roles) = words.map(draw).collect::<Option<_>>()?;
        Some(Self { symptom, draws, roles })
    }

    pub(crate) fn kind(&self, index: usize) -> Option<(Scalar, Role)> {
        Some((self.draws.get(index)?.scalar, self.roles[index]))
    }
}
