//! Regression tests, written by `regress` and run by plain `cargo test`.
