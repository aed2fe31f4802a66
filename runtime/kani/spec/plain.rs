// What the specifications in `cargo refute`'s regression tests call. Tests name this file, so keep it.

pub use self::portable::*;

pub use self::int::Int;

pub trait Lift {
    type Spec: Value;

    fn lift(&self) -> Self::Spec;
}

impl<T: ?Sized + Mirror> Lift for T {
    type Spec = T::Spec;

    fn lift(&self) -> Self::Spec {
        self.mirror()
    }
}

pub fn lift<T: ?Sized + Lift>(value: &T) -> T::Spec {
    T::lift(value)
}

thread_local!(static DOUBT: std::cell::Cell<Option<Doubt>> = const { std::cell::Cell::new(None) });

fn doubt(why: Doubt) {
    DOUBT.with(|doubt| doubt.set(Some(why)));
}

fn take_doubt() -> Option<Doubt> {
    DOUBT.with(std::cell::Cell::take)
}

/// Whether a condition is true, whatever the values that are unspecified.
pub fn holds(condition: bool) -> bool {
    take_doubt().is_none() && condition
}

/// Whether it is false, likewise.
pub fn fails(condition: bool) -> bool {
    holds(!condition)
}

pub fn step() {}

fn note_choice() {}

fn count(size: usize) -> Int {
    size.into()
}
