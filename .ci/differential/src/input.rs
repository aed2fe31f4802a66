//! A program's inputs, and the values on which it is run natively.

use fastrand::Rng;

use crate::integer::Integer;

/// Sets of bytes that combine into something: numbers, padding, and good and bad UTF-8.
const ALPHABETS: &[&[u8]] = &[
    b"0123456789+- /:",
    b"01259-+ \t\nafFgx,",
    b"  \t\r\x0b\x1f07a\xc2\x85\xa0",
    b"a1 \x7f\x80\xbf\xc1\xc2\xdf\xe0\x9f\xa0\xed\xef\xf0\x90\x8f\xf4\xf5",
    b"1 \xe2\x80\x83\xa8\xc3\xa9",
];

pub fn alphabet(rng: &mut Rng) -> &'static [u8] {
    ALPHABETS[rng.usize(..ALPHABETS.len())]
}

/// How a harness confines an input to its values.
#[derive(Clone, Copy)]
enum Domain {
    /// Consecutive values, which may wrap around.
    Window,
    /// Only some adjacent bits vary, from this one up.
    Field(u32),
    Listed,
    /// Not at all: the values are a sample.
    Free,
}

#[derive(Clone)]
pub struct Input {
    pub integer: Integer,
    pub values: Vec<u128>,
    domain: Domain,
}

impl Input {
    /// An input with at most `bits` bits of freedom.
    pub fn confined(rng: &mut Rng, integer: Integer, bits: u32) -> Self {
        let bits = bits.min(integer.bits);
        let (count, base) = (1u128 << bits, integer.interesting(rng));
        match rng.u8(..4) {
            0 if bits <= 4 => Self::scattered(rng, integer, bits, Domain::Listed),
            1 => {
                let highest = integer.bits - bits;
                let shift = if rng.bool() { highest } else { rng.u32(..=highest) };
                let values = (0..count).map(|n| base & !((count - 1) << shift) | n << shift);
                Self { integer, values: values.collect(), domain: Domain::Field(shift) }
            }
            _ => {
                let start = if rng.u8(..4) == 0 { 0 } else { base.wrapping_sub(rng.u128(..count)) };
                let values = (0..count).map(|n| integer.wrap(start.wrapping_add(n)));
                Self { integer, values: values.collect(), domain: Domain::Window }
            }
        }
    }

    pub fn free(rng: &mut Rng, integer: Integer, bits: u32) -> Self {
        Self::scattered(rng, integer, bits, Domain::Free)
    }

    pub fn letter(rng: &mut Rng, alphabet: &[u8], bits: u32, is_free: bool) -> Self {
        let mut letters = Vec::from_iter(alphabet.iter().map(|&byte| u128::from(byte)));
        rng.shuffle(&mut letters);
        letters.truncate(1 << bits);
        Self::of(Integer::BYTE, letters, if is_free { Domain::Free } else { Domain::Listed })
    }

    fn scattered(rng: &mut Rng, integer: Integer, bits: u32, domain: Domain) -> Self {
        Self::of(integer, (0..1 << bits).map(|_| integer.interesting(rng)).collect(), domain)
    }

    fn of(integer: Integer, mut values: Vec<u128>, domain: Domain) -> Self {
        values.sort_unstable();
        values.dedup();
        Self { integer, values, domain }
    }

    pub fn is_free(&self) -> bool {
        matches!(self.domain, Domain::Free)
    }

    /// The condition that `name` has one of the values, unless it may have any.
    pub fn confinement(&self, name: &str) -> Option<String> {
        let Self { integer, values, .. } = self;
        let (first, last) = (values[0], values[values.len() - 1]);
        if self.is_free() || values.len() as u128 - 1 == integer.wrap(u128::MAX) {
            return None;
        }
        let (low, high) = (integer.literal(first), integer.literal(last));
        Some(match self.domain {
            Domain::Window if integer.ordinal(first) <= integer.ordinal(last) => {
                format!("({low} <= {name}) & ({name} <= {high})")
            }
            Domain::Window => format!("({low} <= {name}) | ({name} <= {high})"),
            Domain::Field(_) => format!("{name} & !{} == {low}", integer.literal(first ^ last)),
            Domain::Listed | Domain::Free => {
                let is = |&value: &u128| format!("({name} == {})", integer.literal(value));
                Vec::from_iter(values.iter().map(is)).join(" | ")
            }
        })
    }

    /// An expression for the position of `name` among the values.
    pub fn position(&self, name: &str) -> String {
        let Self { integer, values, .. } = self;
        let (last, unsigned) = (values.len() - 1, integer.with_sign(false));
        match self.domain {
            Domain::Window => {
                format!(
                    "({name}.wrapping_sub({}) as {unsigned} as usize)",
                    integer.literal(values[0])
                )
            }
            Domain::Field(shift) => format!("(({name} >> {shift}) as usize & {last})"),
            Domain::Listed | Domain::Free => {
                let exceeds = |&value: &u128| format!("({name} as {unsigned} > {value}) as usize");
                format!("({})", Vec::from_iter(values.iter().map(exceeds)).join(" + "))
            }
        }
    }
}
