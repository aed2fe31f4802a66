//! `replay --trace`.
