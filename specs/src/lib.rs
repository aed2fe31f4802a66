//! The one language to which specifications and other provers' goals are lowered, and its one
//! translation to Rust. `runtime/kani/spec` is what that Rust calls.

mod clean;
pub mod goals;
mod name;
pub mod notation;
pub mod program;
mod ranges;
pub mod rust;
mod tree;
mod walk;

pub use clean::clean;
pub use name::{Name, Names};
pub use num_bigint::BigInt;
pub use ranges::has_range;
pub use tree::*;
