//! Conditions on floats.

/// A float that can be converted to `Int`.
pub trait FloatToInt<Int>: Copy {
    #[doc(hidden)]
    fn fits(self) -> bool;
}

/// Whether `value` is finite and, without its fraction, in the range of `Int`.
pub fn float_to_int_in_range<Float: FloatToInt<Int>, Int>(value: Float) -> bool {
    value.fits()
}

macro_rules! conversions {
    ($($int:ident)*) => {$(
        conversions!(f32 => $int);
        conversions!(f64 => $int);
    )*};
    ($float:ident => $int:ident) => {
        impl FloatToInt<$int> for $float {
            fn fits(self) -> bool {
                // Both limits are zero or a power of two, so they are exact, unlike `MAX` itself.
                const LOWEST: $float = $int::MIN as $float;
                const BEYOND: $float = ($int::MAX / 2 + 1) as $float * 2.0;
                ((self >= LOWEST) | (self > LOWEST - 1.0)) & (self < BEYOND)
            }
        }
    };
}

conversions!(u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);
