//! One build can hold many variants of the code. The switches of a run choose among them.

#![doc(hidden)]

pub mod mutants;

pub use crate::native::switches::{__refute_has_switches as are_any_on, __refute_is_on as is_on};
