//! The type, its methods and its conversions. The engine executes all of this but the hooks.

use std::fmt;

use super::hooks::*;

/// An integer of any size. It never overflows, and the solver sees it as an integer.
///
/// Whatever converts into an `Int` may stand on the right of an operator, or be given to a method.
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Int(pub(super) i64);

impl Int {
    pub const ZERO: Self = Self::new(0);
    pub const ONE: Self = Self::new(1);

    /// For constants. `Int::from` takes any integer type.
    pub const fn new(value: i32) -> Self {
        Self(value as i64)
    }

    pub fn abs(self) -> Self {
        if self < Self::ZERO { -self } else { self }
    }

    pub fn signum(self) -> Self {
        Self::from(self > Self::ZERO) - (self < Self::ZERO)
    }

    pub fn min(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if other < self { other } else { self }
    }

    pub fn max(self, other: impl Into<Self>) -> Self {
        let other = other.into();
        if other < self { self } else { other }
    }

    /// The solver does best with a constant exponent.
    pub fn pow(self, mut exponent: u32) -> Self {
        let (mut power, mut square) = (Self::ONE, self);
        while exponent > 1 {
            if exponent & 1 == 1 {
                power *= square;
            }
            square *= square;
            exponent >>= 1;
        }
        if exponent == 1 { power * square } else { power }
    }

    /// The quotient that goes with [`Self::rem_euclid`]. Panics if the divisor is zero.
    #[track_caller]
    pub fn div_euclid(self, divisor: impl Into<Self>) -> Self {
        __refute_int_div_euclid(self, divisor.into().divisor())
    }

    /// The least remainder that is not negative. Panics if the divisor is zero.
    #[track_caller]
    pub fn rem_euclid(self, divisor: impl Into<Self>) -> Self {
        __refute_int_rem_euclid(self, divisor.into().divisor())
    }

    #[track_caller]
    pub(super) fn divisor(self) -> Self {
        assert!(self != Self::ZERO, "attempt to divide by zero");
        self
    }

    /// The value as a primitive integer, if it fits.
    pub fn to<T: TryFrom<Self>>(self) -> Option<T> {
        T::try_from(self).ok()
    }
}

/// An [`Int`] does not fit the type that it was to become.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TryFromIntError(());

impl fmt::Display for TryFromIntError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the integer is out of the type's range")
    }
}

impl std::error::Error for TryFromIntError {}

macro_rules! conversions {
    ($hook:ident, $wide:ty, $is_signed:literal: $($type:ty)*) => {$(
        impl From<$type> for Int {
            fn from(value: $type) -> Self {
                $hook(value as $wide)
            }
        }

        impl TryFrom<Int> for $type {
            type Error = TryFromIntError;

            fn try_from(value: Int) -> Result<Self, TryFromIntError> {
                #[allow(clippy::manual_range_contains, reason = "`contains` branches twice")]
                match (value < Self::MIN) | (value > Self::MAX) {
                    false => Ok(__refute_int_narrow(value, Self::BITS, $is_signed) as Self),
                    true => Err(TryFromIntError(())),
                }
            }
        }
    )*};
}

conversions!(__refute_int_from_signed, i128, true: i8 i16 i32 i64 i128 isize);
conversions!(__refute_int_from_unsigned, u128, false: u8 u16 u32 u64 u128 usize);

impl From<bool> for Int {
    fn from(value: bool) -> Self {
        __refute_int_from_unsigned(value as u128)
    }
}

macro_rules! references {
    ($($type:ty)*) => {$(
        impl From<&$type> for Int {
            fn from(value: &$type) -> Self {
                Self::from(*value)
            }
        }
    )*};
}

references!(Int bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);

impl fmt::Display for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        const GROUP: u64 = 10u64.pow(19);
        if let Some(value) = self.to::<i128>() {
            return fmt::Display::fmt(&value, out);
        }
        let (mut rest, mut digits) = (self.abs(), String::new());
        while rest > Self::ZERO {
            let group = __refute_int_narrow(rest % GROUP, u64::BITS, false) as u64;
            digits.insert_str(0, &format!("{group:019}"));
            rest /= GROUP;
        }
        out.pad_integral(*self > Self::ZERO, "", digits.trim_start_matches('0'))
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
