//! `debug`, with real debuggers.
