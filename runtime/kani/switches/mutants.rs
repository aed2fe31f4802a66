//! What mutated code calls. `harnessgen/src/mutate` writes the calls.

pub use std::cmp::{max, min};
use std::intrinsics::const_eval_select;

/// Each mutant has an instance of its own, so a call graph shows who can get to it. A constant is
/// computed once for the whole build, and so by the real code.
pub const fn is_off<const NUMBER: u32>() -> bool {
    const fn in_constant(_: u32) -> bool {
        true
    }
    fn at_run_time(number: u32) -> bool {
        !super::is_on(number as u64)
    }
    const_eval_select((NUMBER,), in_constant, at_run_time)
}

/// The standard library has this only for unsigned types.
pub const fn div_ceil<T: Integer>(dividend: T, divisor: T) -> T {
    const fn in_constant<T: Integer>(_: T, _: T) -> T {
        panic!("no mutant is on in a constant")
    }
    const_eval_select((dividend, divisor), in_constant, T::divide_up)
}

pub trait Integer: Copy {
    fn divide_up(self, divisor: Self) -> Self;
}

macro_rules! integers {
    ($($unsigned:ty, $signed:ty;)*) => {$(
        impl Integer for $unsigned {
            fn divide_up(self, divisor: Self) -> Self {
                self.div_ceil(divisor)
            }
        }

        impl Integer for $signed {
            fn divide_up(self, divisor: Self) -> Self {
                let (quotient, remainder) = (self / divisor, self % divisor);
                quotient + (remainder != 0 && (remainder < 0) == (divisor < 0)) as Self
            }
        }
    )*};
}

integers! { u8, i8; u16, i16; u32, i32; u64, i64; u128, i128; usize, isize; }
