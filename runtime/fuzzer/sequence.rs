//! Mutations that insert and delete items, and keep the length that goes with them right.

use std::ops::Range;

use crate::draw::{Class, Draw, Role, Scalar, Shape};
use crate::random::Random;
use crate::values;

/// The most draws that one item of a list is taken to have.
const WIDEST_ITEM: usize = 24;

/// Neighbouring draws of one type.
pub struct Sequence {
    pub shape: Shape,
    /// The items that are in use.
    pub items: Range<usize>,
    length: Length,
}

enum Length {
    Fixed,
    /// This draw says how many items are drawn.
    Drawn(usize),
    /// This draw may say how much of an array, which ends here, is used.
    Prefix {
        draw: usize,
        end: usize,
    },
}

impl Sequence {
    pub fn around(draws: &[Draw], at: usize, random: &mut Random) -> Self {
        let shape = draws[at].shape;
        let is_alike = |draw: &&Draw| draw.shape == shape;
        let start = at - draws[..at].iter().rev().take_while(is_alike).count();
        let end = at + draws[at..].iter().take_while(is_alike).count();
        let count = |index: usize, most: usize| {
            let draw = draws.get(index).filter(|draw| draw.shape.role != Role::Choice)?;
            let is_count = draw.shape.scalar.class() == Class::Unsigned;
            (is_count && draw.bits <= most as u128).then_some(draw.bits as usize)
        };
        let before = start.wrapping_sub(1);
        if let Some(count) = count(before, end - start)
            && draws[before].shape.scalar == Scalar::Usize
            && at < start + count
        {
            return Self { shape, items: start..start + count, length: Length::Drawn(before) };
        }
        let mut guesses = [(end, start..end), (end - 1, start..end - 1), (before, start..end)];
        guesses.rotate_left(random.below(3));
        let prefix = guesses.into_iter().find_map(|(draw, room)| {
            let items = start..start + count(draw, room.len())?;
            Some(Self { shape, items, length: Length::Prefix { draw, end: room.end } })
        });
        let whole = Self { shape, items: start..end, length: Length::Fixed };
        prefix.filter(|_| !random.one_in(4)).unwrap_or(whole)
    }

    /// Puts `new` in the place of some items, which are counted from the first.
    pub fn replace(&self, draws: &mut Vec<Draw>, old: Range<usize>, new: &[u128]) {
        let (start, shape) = (self.items.start, self.shape);
        let count = self.items.len() - old.len() + new.len();
        let room = match self.length {
            Length::Fixed => self.items.len(),
            Length::Prefix { end, .. } => end - start,
            Length::Drawn(draw) if draws[draw].shape.role == Role::Size => {
                count.min(draws[draw].shape.most as usize)
            }
            Length::Drawn(_) => count,
        };
        let had = if let Length::Drawn(_) = self.length { self.items.len() } else { room };
        let end = start + had - old.len() + new.len();
        let new = new.iter().map(|&bits| Draw { bits, shape });
        draws.splice(start + old.start..start + old.end, new);
        let padding = (end..start + room).map(|_| Draw { bits: 0, shape });
        draws.splice(end.min(start + room)..end, padding);
        if let Length::Drawn(draw) | Length::Prefix { draw, .. } = self.length {
            draws[draw].bits = count.min(room) as u128;
        }
    }

    /// Inserts the items somewhere, or writes them over others.
    pub fn plant(&self, draws: &mut Vec<Draw>, new: &[u128], random: &mut Random) {
        let len = self.items.len();
        let at = if random.one_in(4) { random.pick(&[0, len]) } else { random.below(len + 1) };
        let covered = random.pick(&[0, 0, 1, new.len()]);
        self.replace(draws, at..len.min(at + covered), new);
    }

    pub fn mutate(&self, draws: &mut Vec<Draw>, other: &[Draw], random: &mut Random) {
        let (len, shape) = (self.items.len(), self.shape);
        let at = random.below(len);
        let part = at..len.min(at + random.few(len));
        let bits = |draws: &[Draw]| draws.iter().map(|draw| draw.bits).collect::<Vec<_>>();
        let new = match random.below(if shape.scalar == Scalar::U8 { 9 } else { 6 }) {
            0 | 1 => return self.replace(draws, part, &[]),
            2 => (0..random.few(4)).map(|_| values::fresh(shape, random)).collect(),
            3 if len > 0 && random.one_in(2) => {
                vec![draws[self.items.start + at].bits; random.few(32)]
            }
            3 => vec![values::fresh(shape, random); random.few(32)],
            4 => bits(&draws[self.items.clone()][part]),
            5 => {
                let from = random.find(other.len(), |index| other[index].shape == shape);
                let rest = other[from.unwrap_or(other.len())..].iter().take(random.few(64));
                rest.take_while(|draw| draw.shape == shape).map(|draw| draw.bits).collect()
            }
            6 => bytes(values::character(random).encode_utf8(&mut [0; 4])),
            _ => return self.change_number(draws, random),
        };
        self.plant(draws, &new, random);
    }

    /// Some run of decimal digits, and its value.
    pub fn number(&self, draws: &[Draw], random: &mut Random) -> Option<(Range<usize>, u128)> {
        let items = &draws[self.items.clone()];
        let is_digit = |draw: &&Draw| (draw.bits as u8).is_ascii_digit();
        let at = random.find(items.len(), |index| is_digit(&&items[index]))?;
        let start = at - items[..at].iter().rev().take_while(is_digit).count();
        let digits = start..at + items[at..].iter().take_while(is_digit).count();
        let append = |sum: u128, digit: &Draw| sum.wrapping_mul(10).wrapping_add(digit.bits & 15);
        Some((digits.clone(), items[digits].iter().fold(0, append)))
    }

    fn change_number(&self, draws: &mut Vec<Draw>, random: &mut Random) {
        let width = random.pick(&[8, 16, 32, 64, 64, 64, 128]);
        let fresh = values::integer(width, false, random);
        match self.number(draws, random) {
            Some((digits, value)) => {
                let near = values::nudged_integer(value, width, random) as i128;
                let text = if random.one_in(3) { near.to_string() } else { fresh.to_string() };
                self.replace(draws, digits, &bytes(&text));
            }
            None => self.plant(draws, &bytes(&fresh.to_string()), random),
        }
    }
}

/// The first `u8` draw that starts no character.
pub fn invalid_utf8(draws: &[Draw]) -> Option<usize> {
    let is_byte = |draw: &&Draw| draw.shape.scalar == Scalar::U8;
    let mut at = 0;
    loop {
        at += draws[at..].iter().position(|draw| draw.bits >= 0x80 && is_byte(&draw))?;
        let (mut bytes, width) = ([0; 4], (draws[at].bits as u8).leading_ones().min(4) as usize);
        for (byte, draw) in bytes.iter_mut().zip(draws[at..].iter().take_while(is_byte)) {
            *byte = draw.bits as u8;
        }
        if str::from_utf8(&bytes[..width]).is_err() {
            return Some(at);
        }
        at += width;
    }
}

pub fn bytes(text: &str) -> Vec<u128> {
    text.bytes().map(u128::from).collect()
}

/// Deletes, repeats or moves an item of the list whose size is drawn at `size`. Where items end is
/// not known, but each starts with the same kind of draw as the first.
pub fn rearrange_list(draws: &mut Vec<Draw>, size: usize, random: &mut Random) {
    let (count, most) = (draws[size].bits, draws[size].shape.most);
    let Some(first) = draws.get(size + 1).filter(|_| count > 0).map(|draw| draw.shape) else {
        draws[size].bits += 1;
        return;
    };
    let starts = (size + 1..draws.len()).filter(|&index| draws[index].shape == first);
    let stride = random.pick(&[1, 1, 1, 2, 3]);
    let starts: Vec<_> = starts.step_by(stride).take(count as usize + 1).collect();
    let index = random.below(starts.len().min(count as usize));
    let end = starts.get(index + 1).copied().unwrap_or(draws.len());
    let item = starts[index]..end.min(starts[index] + WIDEST_ITEM);
    match random.below(4) {
        0 => {
            draws.drain(item);
            draws[size].bits -= 1;
        }
        1 => draws[random.pick(&starts[..=index])..item.end].rotate_right(item.len()),
        _ => {
            let copies = (random.few(8) as u128).min(u128::from(most).saturating_sub(count));
            let (at, copy) = (random.pick(&starts), draws[item].repeat(copies as usize));
            draws.splice(at..at, copy);
            draws[size].bits += copies;
        }
    }
}
