//! Gives every Rust value a mathematical one, even where its type is generic or not yet inferred.

use super::{Int, Mirror, Opaque, Primitive, Value};

/// [`Mirror`], for any type.
pub trait Lift {
    type Spec: Value;

    fn lift(&self) -> Self::Spec;
}

impl<T: ?Sized> Lift for T {
    default type Spec = Opaque;

    default fn lift(&self) -> Self::Spec {
        Value::placeholder()
    }
}

impl<T: ?Sized + Mirror> Lift for T {
    type Spec = T::Spec;

    fn lift(&self) -> Self::Spec {
        self.mirror()
    }
}

/// The mathematical value of a place, which is only read.
#[doc(hidden)]
#[macro_export]
macro_rules! __lift {
    ($place:expr) => {{
        use $crate::spec::{LiftAnything as _, LiftInteger as _, LiftMirrored as _};
        (&&&$crate::spec::Lifted(&$place)).value()
    }};
}

/// Method lookup tries the three traits in turn. The earlier ones tell inference more.
#[doc(hidden)]
pub struct Lifted<'a, T: ?Sized>(pub &'a T);

macro_rules! ways {
    ($($trait:ident, $receiver:ty, $bound:path, $output:ty, $method:ident;)*) => {$(
        #[doc(hidden)]
        pub trait $trait {
            type Output;

            fn value(&self) -> Self::Output;
        }

        impl<T: ?Sized + $bound> $trait for $receiver {
            type Output = $output;

            fn value(&self) -> $output {
                T::$method(self.0)
            }
        }
    )*};
}

ways! {
    LiftInteger, &&Lifted<'_, T>, Primitive, Int, to_int;
    LiftMirrored, &Lifted<'_, T>, Mirror, T::Spec, mirror;
    LiftAnything, Lifted<'_, T>, Lift, T::Spec, lift;
}
