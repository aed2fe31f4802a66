//! Tells a native run where each input comes from, and how to write it as Rust.

use std::fmt::{Debug, Write};
use std::panic::Location;

use crate::Arbitrary;
use crate::native::hooks;

/// What an input gets its name from.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    /// The source around this call.
    Call(&'static Location<'static>),
    Label(&'static str),
}

impl Origin {
    #[track_caller]
    pub(crate) fn caller() -> Self {
        Self::Call(Location::caller())
    }
}

/// Groups the draws that `make` takes into one input.
pub(crate) fn record<T>(origin: Origin, make: fn() -> T, show: fn(&T, &mut Printer)) -> T {
    hooks::__refute_native_open(&origin, std::any::type_name::<T>);
    let value = make();
    hooks::__refute_native_close(&|out| show(&value, out));
    value
}

/// One labelled part of a larger input.
pub fn part<T: Arbitrary>(label: &'static str) -> T {
    record(Origin::Label(label), T::any, T::__show)
}

/// Builds a Rust expression.
#[derive(Default)]
pub struct Printer {
    text: String,
    opaque: bool,
}

impl Printer {
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    pub fn value<T: Arbitrary>(&mut self, value: &T) -> &mut Self {
        value.__show(self);
        self
    }

    /// No expression is known for this value, so the witness lists its parts instead.
    pub fn opaque(&mut self) {
        self.opaque = true;
    }

    pub(crate) fn debug(&mut self, value: &dyn Debug) -> &mut Self {
        let _ = write!(self.text, "{value:?}");
        self
    }

    pub(crate) fn list<'a, T: Arbitrary + 'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a T>,
    ) -> &mut Self {
        let mut separator = "";
        self.text("[");
        for item in items {
            self.text(separator).value(item);
            separator = ", ";
        }
        self.text("]")
    }

    pub(crate) fn finish(self) -> Option<String> {
        (!self.opaque).then_some(self.text)
    }
}
