//! Proofs by checked decomposition.
