//! Tells the engine the mathematical value that `spec::Mirror` would compute.

use std::rc::Rc;
use std::sync::Arc;

use super::hooks::{__refute_logic_integer, __refute_logic_items, __refute_logic_truth};
use super::{Handle, Unknown, apply, opaque};
use crate::spec::Primitive;

pub trait Describe {
    fn describe(&self) -> Handle;
}

pub fn describe<T: ?Sized>(value: &T) -> Handle {
    trait Anything {
        fn handle(&self) -> Handle;
    }
    impl<T: ?Sized> Anything for T {
        default fn handle(&self) -> Handle {
            opaque()
        }
    }
    impl<T: ?Sized + Describe> Anything for T {
        fn handle(&self) -> Handle {
            self.describe()
        }
    }
    value.handle()
}

/// `[generics] types => |value| how;`
macro_rules! descriptions {
    (@ [$($generics:tt)*] $type:ty, $value:pat_param, $how:expr) => {
        impl<$($generics)*> Describe for $type {
            fn describe(&self) -> Handle {
                let $value = self;
                $how
            }
        }
    };
    ($($generics:tt $($type:ty),+ => |$value:pat_param| $how:expr;)*) => {
        $($(descriptions!(@ $generics $type, $value, $how);)+)*
    };
}

descriptions! {
    [] u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, char => |value| __refute_logic_integer(value.to_int());
    [] crate::Int => |value| __refute_logic_integer(*value);
    [] bool => |value| __refute_logic_truth(*value);
    [] () => |_| apply("()", &[]);
    [T: ?Sized] &T, &mut T, Box<T>, Rc<T>, Arc<T> => |value| describe::<T>(value);
    [T] Vec<T> => |items| items.as_slice().describe();
    [T, const N: usize] [T; N] => |items| items.as_slice().describe();
    [T] [T] => |items| match T::KIND {
        Some(kind) => __refute_logic_items(items.as_ptr().cast(), items.len(), size_of::<T>(), kind),
        None => apply("_0 _1\nSeq::new(_0, |j| _1)", &[items.len().describe(), opaque()]),
    };
    [T] Option<T> => |value| match value {
        Some(inside) => apply("_0\nSome(_0)", &[describe(inside)]),
        None => apply("None", &[]),
    };
    [T, E] Result<T, E> => |value| match value {
        Ok(inside) => apply("_0\nOk(_0)", &[describe(inside)]),
        Err(inside) => apply("_0\nErr(_0)", &[describe(inside)]),
    };
    [A, B] (A, B) => |(a, b)| apply("_0 _1\n(_0, _1)", &[describe(a), describe(b)]);
    [A, B, C] (A, B, C) => |(a, b, c)| apply("_0 _1 _2\n(_0, _1, _2)", &[describe(a), describe(b), describe(c)]);
}
