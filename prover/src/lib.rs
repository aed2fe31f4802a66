//! Proofs by checked decomposition.

pub mod endpoint;
