//! Other provers' goals as obligations, and the user's functions that they may call.

mod bridge;
mod inputs;
mod obligation;
mod signatures;

pub use obligation::{obligation, untranslated};
pub use signatures::Signatures;
