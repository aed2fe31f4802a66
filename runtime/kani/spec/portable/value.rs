//! What all mathematical values share, and the doubt that an unspecified one casts.

use super::{Deref, Int, Shared, count, doubt};

/// Why a value is unspecified. It is one word wide, and cheap to keep.
#[doc(hidden)]
pub type Doubt = &'static &'static str;

/// A value that the logic leaves open. Whatever is computed from it is in doubt.
pub fn unspecified<T: Value>(why: &'static &'static str) -> T {
    doubt(why);
    T::placeholder()
}

pub fn typed<T>(value: T) -> T {
    value
}

pub trait Value: Clone + PartialEq + 'static {
    /// Any value of the type.
    fn placeholder() -> Self;

    /// Which of two `choose` prefers, so that its choice does not depend on how a set was made.
    fn precedes(&self, _: &Self) -> bool {
        false
    }
}

impl Value for bool {
    fn placeholder() -> Self {
        false
    }
}

impl Value for Int {
    fn placeholder() -> Self {
        count(0)
    }

    fn precedes(&self, other: &Self) -> bool {
        self < other
    }
}

impl<T: Value> Value for Option<T> {
    fn placeholder() -> Self {
        None
    }
}

impl<T: Value, E: Value> Value for Result<T, E> {
    fn placeholder() -> Self {
        Ok(T::placeholder())
    }
}

/// A value of a type that has no mathematical counterpart.
#[derive(Clone, Copy)]
pub struct Opaque;

impl PartialEq for Opaque {
    fn eq(&self, _: &Self) -> bool {
        unspecified(&"it compares values whose type is not translated")
    }
}

impl Value for Opaque {
    fn placeholder() -> Self {
        Self
    }
}

/// A function as a value.
pub struct Function<F: ?Sized>(pub Shared<F>);

impl<F: ?Sized> Clone for Function<F> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<F: ?Sized> Deref for Function<F> {
    type Target = F;

    fn deref(&self) -> &F {
        &self.0
    }
}

impl<F: ?Sized> PartialEq for Function<F> {
    fn eq(&self, _: &Self) -> bool {
        unspecified(&"it compares functions")
    }
}

macro_rules! products {
    ($(($($part:ident)*))*) => {$(
        impl<$($part: Value),*> Value for ($($part,)*) {
            #[allow(clippy::unused_unit)]
            fn placeholder() -> Self {
                ($($part::placeholder(),)*)
            }
        }

        impl<$($part: Value,)* R: Value> Value for Function<dyn Fn($($part),*) -> R> {
            fn placeholder() -> Self {
                Self(Shared::new(|$(_: $part),*| R::placeholder()))
            }
        }
    )*};
}

products!(() (A) (A B) (A B C) (A B C D) (A B C D E) (A B C D E F));

/// What is in a `Some` or an `Ok`.
pub trait Payload {
    type Inside;

    fn arrow_0(&self) -> Self::Inside;
}

impl<T: Value> Payload for Option<T> {
    type Inside = T;

    fn arrow_0(&self) -> T {
        self.clone().unwrap_or_else(|| unspecified(&"it unwraps `None`"))
    }
}

pub trait Unwrap<T> {
    fn into_option(self) -> Option<T>;
}

impl<T> Unwrap<T> for Option<T> {
    fn into_option(self) -> Self {
        self
    }
}

impl<T, E> Unwrap<T> for Result<T, E> {
    fn into_option(self) -> Option<T> {
        self.ok()
    }
}

pub fn unwrap<T: Value>(value: impl Unwrap<T>) -> T {
    value.into_option().unwrap_or_else(|| unspecified(&"it unwraps `None` or an error"))
}
