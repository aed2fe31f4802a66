//! An input is a sequence of draws.

use std::fmt::Write;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Bool,
    Char,
    Unsigned,
    Signed,
    Float,
}

macro_rules! scalars {
    ($($variant:ident $name:literal $class:ident $width:expr;)*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub enum Scalar { $($variant),* }

        const SCALARS: &[(Scalar, &str, Class, u32)] =
            &[$((Scalar::$variant, $name, Class::$class, $width)),*];
    };
}

scalars! {
    Bool "bool" Bool 1; Char "char" Char 21; F32 "f32" Float 32; F64 "f64" Float 64;
    U8 "u8" Unsigned 8; U16 "u16" Unsigned 16; U32 "u32" Unsigned 32; U64 "u64" Unsigned 64;
    I8 "i8" Signed 8; I16 "i16" Signed 16; I32 "i32" Signed 32; I64 "i64" Signed 64;
    U128 "u128" Unsigned 128; Usize "usize" Unsigned usize::BITS;
    I128 "i128" Signed 128; Isize "isize" Signed usize::BITS;
}

pub fn mask(width: u32) -> u128 {
    u128::MAX >> (128 - width)
}

impl Scalar {
    pub fn class(self) -> Class {
        SCALARS[self as usize].2
    }

    pub fn width(self) -> u32 {
        SCALARS[self as usize].3
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Value,
    /// One of a few alternatives.
    Choice,
    /// The number of items whose draws follow.
    Size,
}

/// What the harness asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape {
    pub scalar: Scalar,
    pub role: Role,
    /// The greatest choice or size.
    pub most: u64,
}

impl Shape {
    pub const fn value(scalar: Scalar) -> Self {
        Self { scalar, role: Role::Value, most: 0 }
    }

    /// Makes any bits a valid value.
    #[inline(always)]
    pub fn fit(self, bits: u128) -> u128 {
        let bits = bits & mask(self.scalar.width());
        match self.role {
            Role::Value if self.scalar == Scalar::Char => {
                char::from_u32(bits as u32).map_or(bits & 0x7ff, u128::from)
            }
            Role::Choice | Role::Size if bits > self.most.into() => {
                bits % (u128::from(self.most) + 1)
            }
            _ => bits,
        }
    }

    /// How many bits it takes to tell its values apart.
    pub fn entropy(self) -> u32 {
        match self.role {
            Role::Value => self.scalar.width(),
            _ => u64::BITS - self.most.leading_zeros(),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Draw {
    pub bits: u128,
    pub shape: Shape,
}

impl Draw {
    /// With its sign extended, if it has one.
    pub fn extended(self) -> u128 {
        let spare = 128 - self.shape.scalar.width();
        match self.shape.scalar.class() {
            Class::Signed => ((self.bits << spare) as i128 >> spare) as u128,
            _ => self.bits,
        }
    }
}

/// Words such as `u8:ff` and `usize:3:size`.
pub fn write(draws: &[Draw]) -> String {
    let mut text = String::new();
    for Draw { bits, shape } in draws {
        let role = match shape.role {
            Role::Value => "",
            Role::Choice => ":choice",
            Role::Size => ":size",
        };
        let _ = write!(text, " {}:{bits:x}{role}", SCALARS[shape.scalar as usize].1);
    }
    text
}

/// Only a run can tell the roles, and words that are no draws are passed over.
pub fn read(text: &str) -> Vec<Draw> {
    let draw = |word: &str| {
        let mut parts = word.split(':');
        let (name, bits) = (parts.next()?, u128::from_str_radix(parts.next()?, 16).ok()?);
        let scalar = SCALARS.iter().find(|known| known.1 == name)?.0;
        Some(Draw { bits, shape: Shape::value(scalar) })
    };
    text.split_whitespace().filter_map(draw).collect()
}
