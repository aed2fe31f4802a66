//! Makes a new input from one in the corpus.

use crate::coverage::Comparison;
use crate::draw::{Class, Draw, Role, Scalar, mask};
use crate::random::Random;
use crate::sequence::{self, Sequence};
use crate::values;

/// How many comparisons are tried for one whose operand is in the input.
const TRIES: usize = 4;

pub struct Mutator<'a> {
    pub draws: &'a mut Vec<Draw>,
    /// Another input, to take parts from.
    pub other: &'a [Draw],
    /// What the harness compared when it ran on the parent.
    pub comparisons: &'a [Comparison],
    /// Whether the parent's bytes are UTF-8, which the harness may well insist on.
    pub is_text: bool,
    pub random: &'a mut Random,
}

impl Mutator<'_> {
    pub fn mutate(&mut self) {
        for _ in 0..self.random.pick(&[1, 1, 1, 1, 2, 2, 2, 3, 4, 6]) {
            if !self.draws.is_empty() {
                self.mutate_once();
            }
        }
        if self.is_text && !self.random.one_in(4) {
            let mut from = 0;
            while let Some(at) = sequence::invalid_utf8(&self.draws[from..]) {
                from += at;
                self.draws[from].bits &= 0x7f;
            }
        }
    }

    fn mutate_once(&mut self) {
        let at = self.random.below(self.draws.len());
        let draw = self.draws[at];
        match self.random.below(20) {
            0..4 if self.follow_comparison() => {}
            4..9 if self.has_neighbour(at) => {
                Sequence::around(self.draws, at, self.random).mutate(
                    self.draws,
                    self.other,
                    self.random,
                );
            }
            9 | 10 if let Some(size) = self.find(|draw| draw.shape.role == Role::Size) => {
                sequence::rearrange_list(self.draws, size, self.random);
            }
            11 if self.has_neighbour(at) => self.change_words(at),
            12 => self.copy_to(at),
            13 if self.random.one_in(2) => self.cross_over(at),
            choice if choice % 2 == 0 => self.set(at, |random| values::nudged(draw, random)),
            _ => self.set(at, |random| values::fresh(draw.shape, random)),
        }
    }

    fn set(&mut self, at: usize, value: impl FnOnce(&mut Random) -> u128) {
        self.draws[at].bits = self.draws[at].shape.fit(value(self.random));
    }

    fn find(&mut self, fits: impl Fn(Draw) -> bool) -> Option<usize> {
        self.random.find(self.draws.len(), |index| fits(self.draws[index]))
    }

    fn has_neighbour(&self, at: usize) -> bool {
        let shape = self.draws[at].shape;
        let is_related = |index| {
            let neighbour: Option<&Draw> = self.draws.get(index);
            neighbour.is_some_and(|draw| draw.shape == shape || draw.shape.role == Role::Size)
        };
        shape.role == Role::Value && (is_related(at.wrapping_sub(1)) || is_related(at + 1))
    }

    /// Bugs like inputs that are equal, or nearly so.
    fn copy_to(&mut self, at: usize) {
        let source = self.draws[self.random.below(self.draws.len())].extended();
        let shape = self.draws[at].shape;
        let source = self.find(|draw| draw.shape == shape).map_or(source, |i| self.draws[i].bits);
        self.set(at, |random| source.wrapping_add_signed(random.pick(&[0, 0, 0, 1, -1])));
    }

    fn cross_over(&mut self, at: usize) {
        let theirs = self.other.get(at..).unwrap_or_default();
        if self.random.one_in(2) {
            // Whatever is missing at the end is drawn afresh.
            self.draws.truncate(at);
            self.draws.extend(theirs.iter().take(self.random.pick(&[0, usize::MAX, usize::MAX])));
        } else {
            let pairs = self.draws[at..].iter_mut().zip(theirs).take(self.random.few(16));
            pairs.filter(|(own, new)| own.shape == new.shape).for_each(|(own, new)| *own = *new);
        }
    }

    /// Takes a few neighbours for the parts of one wider number.
    fn change_words(&mut self, at: usize) {
        let shape = self.draws[at].shape;
        let width = shape.scalar.width();
        let alike = self.draws[at..].iter().take_while(|draw| draw.shape == shape);
        let count = alike.take((128 / width as usize).min(2 + self.random.below(7))).count();
        let (words, is_big_endian) = (&mut self.draws[at..at + count], self.random.one_in(3));
        let shift = |index| width * if is_big_endian { count - 1 - index } else { index } as u32;
        let old = words.iter().enumerate().fold(0, |sum, (i, word)| sum | word.bits << shift(i));
        let new = match self.random.one_in(2) {
            true => values::integer(width * count as u32, false, self.random),
            false => values::nudged_integer(old, width * count as u32, self.random),
        };
        for (index, word) in words.iter_mut().enumerate() {
            word.bits = shape.fit(new >> shift(index));
        }
    }

    /// Where one operand of a comparison is in the input, puts the other.
    fn follow_comparison(&mut self) -> bool {
        if self.comparisons.is_empty() {
            return false;
        }
        (1..=TRIES).any(|attempt| {
            let (side, may_guess) =
                (self.random.below(2), attempt == TRIES || self.random.one_in(4));
            match self.random.pick(self.comparisons) {
                Comparison::Numbers { operands, width, has_constant } => {
                    let side = if has_constant { 0 } else { side };
                    let offset = self.random.pick(&[0, 0, 0, 0, 1, -1]);
                    let wanted = operands[side].wrapping_add_signed(offset) & mask(width);
                    let found = operands[1 - side];
                    found != wanted && self.replace_number(found, wanted, width, may_guess)
                }
                Comparison::Floats(operands) => {
                    self.replace_float(operands[1 - side], operands[side])
                }
                Comparison::Texts { operands, len } => {
                    let [found, wanted] = [1 - side, side].map(|side| &operands[side][..len]);
                    self.replace_bytes(found, wanted) || self.plant(wanted)
                }
            }
        })
    }

    fn replace_number(&mut self, found: u128, wanted: u128, width: u32, may_guess: bool) -> bool {
        let signed = |bits: u128| ((bits << (128 - width)) as i128 >> (128 - width)) as u128;
        let is_guessing = may_guess && self.random.one_in(2);
        if !is_guessing && let Some(at) = self.find(|draw| draw.extended() & mask(width) == found) {
            self.set(at, |_| signed(wanted));
            return true;
        }
        let significant = (u128::BITS - (found | wanted).leading_zeros()).div_ceil(8) as usize;
        let [low, new_low] = [found, wanted].map(u128::to_le_bytes);
        let [high, new_high] = [found, wanted].map(u128::to_be_bytes);
        if significant > 1
            && (self.replace_bytes(&low[..significant], &new_low[..significant])
                || self.replace_bytes(&high[16 - significant..], &new_high[16 - significant..]))
        {
            return true;
        }
        if let Some(text) = self.text()
            && let Some((digits, value)) = text.number(self.draws, self.random)
            && value == found
        {
            text.replace(self.draws, digits, &sequence::bytes(&wanted.to_string()));
            return true;
        }
        if may_guess && !(self.random.one_in(3) && self.plant(&new_low[..significant.max(1)])) {
            // The operand may be a draw plus, minus or xor something, or be made from its digits.
            let gap = signed(wanted.wrapping_sub(found));
            let distance =
                |&index: &usize| (self.draws[index].extended() & mask(width)).abs_diff(found);
            let nearest = self.random.one_in(2).then(|| (0..self.draws.len()).min_by_key(distance));
            let at = nearest.flatten().unwrap_or_else(|| self.random.below(self.draws.len()));
            let old = self.draws[at].bits;
            let guesses = [
                old.wrapping_add(gap),
                old.wrapping_sub(gap),
                old ^ found ^ wanted,
                signed(wanted),
            ];
            self.set(at, |random| random.pick(&guesses));
        }
        may_guess
    }

    fn replace_float(&mut self, found: f64, wanted: f64) -> bool {
        let is_float = |draw: Draw| draw.shape.scalar.class() == Class::Float;
        let exact = self.find(|draw| is_float(draw) && values::as_float(draw) == found);
        let Some(at) = exact.or_else(|| self.find(is_float)) else {
            return self.replace_number(found as i128 as u128, wanted as i128 as u128, 128, false);
        };
        let (old, scalar) = (values::as_float(self.draws[at]), self.draws[at].shape.scalar);
        let new = self.random.pick(&[wanted, old + (wanted - found), old * (wanted / found)]);
        let bits = values::float(scalar, new);
        self.set(at, |random| bits.wrapping_add_signed(random.pick(&[0, 0, 1, -1])));
        true
    }

    fn replace_bytes(&mut self, found: &[u8], wanted: &[u8]) -> bool {
        let is_at = |start: usize| {
            let is_byte = |(draw, &byte): (&Draw, &u8)| {
                draw.bits == byte.into() && draw.shape.scalar.width() == 8
            };
            self.draws[start..].iter().zip(found).all(is_byte)
        };
        let starts = (self.draws.len() + 1).saturating_sub(found.len());
        let Some(start) = self.random.find(starts, is_at) else { return false };
        for (draw, &byte) in self.draws[start..].iter_mut().zip(wanted) {
            draw.bits = byte.into();
        }
        true
    }

    fn text(&mut self) -> Option<Sequence> {
        let at = self.find(|draw| draw.shape.scalar == Scalar::U8)?;
        self.has_neighbour(at).then(|| Sequence::around(self.draws, at, self.random))
    }

    fn plant(&mut self, word: &[u8]) -> bool {
        let Some(text) = self.text() else { return false };
        text.plant(self.draws, &Vec::from_iter(word.iter().map(|&byte| byte.into())), self.random);
        true
    }
}
