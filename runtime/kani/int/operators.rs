//! Arithmetic and comparisons.
//!
//! No primitive may stand on the left of a comparison. A second `PartialEq` for `u8` would break
//! inference in code that never mentions `Int`, such as `byte == kani::any()`.

use std::cmp::Ordering;
use std::iter::{Product, Sum};
use std::ops::{
    Add, AddAssign, Div, DivAssign, Mul, MulAssign, Neg, Rem, RemAssign, Sub, SubAssign,
};

use super::hooks::*;
use super::value::Int;

macro_rules! operators {
    ($($trait:ident $method:ident, $assign_trait:ident $assign:ident = |$a:ident, $b:ident| $result:expr;)*) => {$(
        impl<T: Into<Int>> $trait<T> for Int {
            type Output = Int;

            #[track_caller]
            fn $method(self, other: T) -> Int {
                let ($a, $b): (Int, Int) = (self, other.into());
                $result
            }
        }

        impl<T: Into<Int>> $trait<T> for &Int {
            type Output = Int;

            #[track_caller]
            fn $method(self, other: T) -> Int {
                (*self).$method(other)
            }
        }

        impl<T: Into<Int>> $assign_trait<T> for Int {
            #[track_caller]
            fn $assign(&mut self, other: T) {
                *self = (*self).$method(other);
            }
        }

        primitives_on_the_left!($trait $method: i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize);
    )*};
}

macro_rules! primitives_on_the_left {
    ($trait:ident $method:ident: $($type:ty)*) => {$(
        impl $trait<Int> for $type {
            type Output = Int;

            #[track_caller]
            fn $method(self, other: Int) -> Int {
                Int::from(self).$method(other)
            }
        }
    )*};
}

operators! {
    Add add, AddAssign add_assign = |a, b| __refute_int_add(a, b);
    Sub sub, SubAssign sub_assign = |a, b| __refute_int_sub(a, b);
    Mul mul, MulAssign mul_assign = |a, b| __refute_int_mul(a, b);
    Div div, DivAssign div_assign = |a, b| __refute_int_div(a, b.divisor());
    Rem rem, RemAssign rem_assign = |a, b| __refute_int_rem(a, b.divisor());
}

impl Neg for Int {
    type Output = Self;

    fn neg(self) -> Self {
        __refute_int_sub(Self::ZERO, self)
    }
}

impl<T: Into<Int> + Copy> PartialEq<T> for Int {
    fn eq(&self, other: &T) -> bool {
        __refute_int_equal(*self, (*other).into())
    }
}

impl Eq for Int {}

impl<T: Into<Int> + Copy> PartialOrd<T> for Int {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        Some(self.cmp(&(*other).into()))
    }

    fn lt(&self, other: &T) -> bool {
        __refute_int_less(*self, (*other).into())
    }

    fn le(&self, other: &T) -> bool {
        !__refute_int_less((*other).into(), *self)
    }

    fn gt(&self, other: &T) -> bool {
        __refute_int_less((*other).into(), *self)
    }

    fn ge(&self, other: &T) -> bool {
        !__refute_int_less(*self, (*other).into())
    }
}

impl Ord for Int {
    fn cmp(&self, other: &Self) -> Ordering {
        __refute_int_less(*other, *self).cmp(&__refute_int_less(*self, *other))
    }
}

impl<T: Into<Int>> Sum<T> for Int {
    fn sum<I: Iterator<Item = T>>(terms: I) -> Self {
        terms.fold(Self::ZERO, Add::add)
    }
}

impl<T: Into<Int>> Product<T> for Int {
    fn product<I: Iterator<Item = T>>(factors: I) -> Self {
        factors.fold(Self::ONE, Mul::mul)
    }
}
