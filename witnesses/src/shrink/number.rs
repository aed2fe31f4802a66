//! What makes one value simpler than another.

use refute_engine::{Draw, Scalar};

/// Floats with a fraction, or beyond this, come after all whole numbers up to it.
const WHOLE_FLOATS: f64 = (1_u128 << 100) as f64;

/// A value as a sign and a distance from zero. A float is one only if it is whole.
#[derive(Clone, Copy)]
pub struct Number {
    scalar: Scalar,
    pub is_negative: bool,
    pub magnitude: u128,
}

fn signed_width(scalar: Scalar) -> Option<u32> {
    Some(match scalar {
        Scalar::I8 => 8,
        Scalar::I16 => 16,
        Scalar::I32 => 32,
        Scalar::I64 | Scalar::Isize => 64,
        Scalar::I128 => 128,
        _ => return None,
    })
}

pub fn is_unsigned(scalar: Scalar) -> bool {
    use Scalar::{U8, U16, U32, U64, U128, Usize};
    matches!(scalar, U8 | U16 | U32 | U64 | U128 | Usize)
}

fn as_float(draw: Draw) -> Option<f64> {
    match draw.scalar {
        Scalar::F32 => Some(f32::from_bits(draw.bits as u32).into()),
        Scalar::F64 => Some(f64::from_bits(draw.bits as u64)),
        _ => None,
    }
}

fn float_bits(scalar: Scalar, value: f64) -> u128 {
    if scalar == Scalar::F32 { (value as f32).to_bits().into() } else { value.to_bits().into() }
}

impl Number {
    pub fn of(draw @ Draw { scalar, bits }: Draw) -> Option<Self> {
        if let Some(value) = as_float(draw) {
            let (is_negative, magnitude) = (value.is_sign_negative(), value.abs() as u128);
            let is_whole = value.fract() == 0.0 && value.abs() <= WHOLE_FLOATS;
            return is_whole.then_some(Self { scalar, is_negative, magnitude });
        }
        Some(match signed_width(scalar) {
            Some(width) => {
                let value = (bits << (128 - width)) as i128 >> (128 - width);
                Self { scalar, is_negative: value < 0, magnitude: value.unsigned_abs() }
            }
            None => Self { scalar, is_negative: false, magnitude: bits },
        })
    }

    /// The bits of the number with this sign and another magnitude.
    pub fn with(self, magnitude: u128) -> u128 {
        let sign = if self.is_negative { -1.0 } else { 1.0 };
        match (self.scalar, signed_width(self.scalar)) {
            (Scalar::F32 | Scalar::F64, _) => float_bits(self.scalar, sign * magnitude as f64),
            (_, Some(width)) if self.is_negative => {
                magnitude.wrapping_neg() & u128::MAX >> (128 - width)
            }
            _ => magnitude,
        }
    }

    pub fn positive(self) -> Self {
        Self { is_negative: false, ..self }
    }
}

/// Lower is simpler: 0, 1, -1, 2 and so on, then other floats by how long they are to write.
pub fn rank(draw: Draw) -> (u128, bool) {
    match (Number::of(draw), as_float(draw)) {
        (Some(number), _) => (number.magnitude, number.is_negative),
        (None, value) => {
            let value = value.unwrap_or_default();
            let text = match draw.scalar {
                Scalar::F32 => format!("{:?}", value.abs() as f32),
                _ => format!("{:?}", value.abs()),
            };
            let is_odd_nan = value.is_nan() && draw.bits != float_bits(draw.scalar, f64::NAN);
            let length = text.len() as u128 + u128::from(is_odd_nan);
            (2 * WHOLE_FLOATS as u128 + length, value.is_sign_negative())
        }
    }
}

/// Floats near one that is no [`Number`], simplest first.
pub fn rounder_floats(draw: Draw) -> Vec<u128> {
    let value = as_float(draw).unwrap_or_default();
    let whole = [1.0, -1.0, value.floor(), value.ceil(), WHOLE_FLOATS.copysign(value)];
    let rounded = (0..16).filter_map(|digits| format!("{value:.digits$e}").parse().ok());
    let floats = whole.into_iter().chain([0.5, value.abs()]).chain(rounded);
    floats.map(|float| float_bits(draw.scalar, float)).collect()
}
