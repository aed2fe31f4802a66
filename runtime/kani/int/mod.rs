//! Unbounded integers, for specifications.
