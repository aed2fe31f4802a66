//! New values for one draw, with a liking for boundaries.

use crate::draw::{Class, Draw, Role, Scalar, Shape, mask};
use crate::random::Random;

/// The first inputs have one of these in every draw.
#[derive(Clone, Copy)]
pub enum Extreme {
    Zero,
    One,
    Greatest,
    Least,
    AllBits,
}

impl Extreme {
    pub const ALL: [Self; 5] = [Self::Zero, Self::One, Self::Greatest, Self::Least, Self::AllBits];

    pub fn of(self, shape: Shape) -> u128 {
        let all = mask(shape.scalar.width());
        match (self, shape.role, shape.scalar.class()) {
            (Self::Zero, ..) => 0,
            (_, Role::Size, _) => 1,
            (Self::One, _, Class::Float) => float(shape.scalar, 1.0),
            (Self::Greatest, _, Class::Float) => float(shape.scalar, f64::INFINITY),
            (Self::Least, _, Class::Float) => float(shape.scalar, f64::NEG_INFINITY),
            (Self::One, ..) => 1,
            (Self::Greatest, _, Class::Signed) => all >> 1,
            (Self::Least, _, Class::Signed) => all ^ all >> 1,
            (Self::Least, ..) => 0,
            (_, _, Class::Char) => char::MAX.into(),
            _ => all,
        }
    }
}

pub fn float(scalar: Scalar, value: f64) -> u128 {
    match scalar {
        Scalar::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits().into(),
    }
}

pub fn as_float(draw: Draw) -> f64 {
    match draw.shape.scalar {
        Scalar::F32 => f32::from_bits(draw.bits as u32).into(),
        _ => f64::from_bits(draw.bits as u64),
    }
}

/// Any value. It may still have to be fitted to its shape.
pub fn fresh(shape: Shape, random: &mut Random) -> u128 {
    match (shape.role, shape.scalar.class()) {
        (Role::Size, _) if random.one_in(32) => shape.most.into(),
        (Role::Size, _) => random.few(shape.most as usize + 1) as u128 - 1,
        (Role::Choice, _) | (_, Class::Bool) => random.word().into(),
        (_, Class::Char) => character(random).into(),
        (_, Class::Float) => fresh_float(shape.scalar, random),
        _ if shape.scalar == Scalar::U8 && random.one_in(2) => ascii(random).into(),
        (_, class) => integer(shape.scalar.width(), class == Class::Signed, random),
    }
}

pub fn integer(width: u32, is_signed: bool, random: &mut Random) -> u128 {
    let bit = random.below(width as usize) as u32;
    let near = |value: u128, random: &mut Random| {
        value.wrapping_add_signed(random.pick(&[0, 0, 0, -1, -1, 1, -2, 2]))
    };
    let value = match random.below(9) {
        0 => near(0, random),
        1 => near(1 << (width - 1), random),
        2 => near(1 << bit, random),
        3 => near(10_u128.pow(bit * 3 / 10).wrapping_mul(random.few(9) as u128), random),
        4 => random.few(64) as u128,
        5 | 6 => random.wide() & mask(bit + 1),
        // Where a change of units starts to overflow a word, be it this one or a wider one.
        7 => {
            let limit = mask((8 << random.below(5)) - random.below(2) as u32);
            near(limit / 10_u128.pow(random.below(limit.ilog10() as usize + 1) as u32), random)
        }
        _ => random.wide(),
    };
    let is_negated = random.one_in(if is_signed { 2 } else { 10 });
    (if is_negated { value.wrapping_neg() } else { value }) & mask(width)
}

fn fresh_float(scalar: Scalar, random: &mut Random) -> u128 {
    let infinity = float(scalar, f64::INFINITY);
    let least_normal = infinity & infinity.wrapping_neg();
    let magnitude = match random.below(6) {
        0 => random.pick(&[0, 1, least_normal, infinity - 1, infinity, float(scalar, f64::NAN)]),
        1 => float(scalar, random.few(64) as f64 / random.pick(&[1.0, 2.0, 10.0, 100.0])),
        2 => float(scalar, integer(64, false, random) as f64),
        3 => float(scalar, 2_f64.powi(random.below(260) as i32 - 130)),
        4 => float(scalar, random.word() as f64 / u64::MAX as f64),
        _ => random.wide(),
    };
    magnitude ^ u128::from(random.one_in(3)) << (scalar.width() - 1)
}

pub fn ascii(random: &mut Random) -> u8 {
    match random.below(4) {
        0 => b'0' + random.below(10) as u8,
        1 => b'a' + random.below(26) as u8,
        2 => random.pick(b" \t\n\0+-.,:;/\\\"'()[]{}<>=_%#*"),
        _ => b' ' + random.below(95) as u8,
    }
}

pub fn character(random: &mut Random) -> char {
    // The ends of each width, and those whose case, digit value or spacing is a surprise.
    const ODD: [char; 14] = [
        '\u{7f}',
        '\u{80}',
        '\u{7ff}',
        '\u{800}',
        '\u{d7ff}',
        '\u{e000}',
        '\u{ffff}',
        '\u{10000}',
        char::MAX,
        'ß',
        'İ',
        '٣',
        '\u{a0}',
        '\u{2003}',
    ];
    match random.below(4) {
        0 => random.pick(&ODD),
        1 => {
            let end = random.pick(&[0x800, 0x1_0000, 0x11_0000]);
            char::from_u32(random.below(end) as u32).unwrap_or(char::REPLACEMENT_CHARACTER)
        }
        _ => ascii(random).into(),
    }
}

/// A value that has something in common with this one.
pub fn nudged(draw: Draw, random: &mut Random) -> u128 {
    let scalar = draw.shape.scalar;
    match (draw.shape.role, scalar.class()) {
        (Role::Size | Role::Choice, _) if random.one_in(2) => draw.bits + random.few(4) as u128,
        (Role::Size | Role::Choice, _) => draw.bits.saturating_sub(random.few(4) as u128),
        (_, Class::Bool) => draw.bits ^ 1,
        (_, Class::Float) if random.one_in(2) => {
            let value = as_float(draw);
            let near = [-value, value + 1.0, value - 1.0, value * 2.0, value / 2.0, value.round()];
            float(scalar, random.pick(&near))
        }
        _ => nudged_integer(draw.extended(), scalar.width(), random),
    }
}

pub fn nudged_integer(value: u128, width: u32, random: &mut Random) -> u128 {
    let bit = random.below(width as usize) as u32;
    let step =
        if random.one_in(3) { random.wide() & mask(bit + 1) } else { random.few(32) as u128 };
    match random.below(10) {
        0 | 1 => value ^ 1 << bit,
        2 | 3 => value.wrapping_add(step),
        4 | 5 => value.wrapping_sub(step),
        6 => value ^ u128::from(random.word() as u8) << (bit & !7),
        7 => value.wrapping_mul(random.pick(&[2, 10, u128::MAX])),
        8 => (value as i128 / random.pick(&[2, 10])) as u128,
        _ if random.one_in(2) => value | mask(bit + 1),
        _ => value & !mask(bit + 1),
    }
}
