//! `audit --strength`.
