//! Regression tests, as text.
