//! The command as a user runs it, on copies of small crates.

mod auto;
mod bad_input;
mod contracts;
mod edits;
mod exchange;
mod facade;
mod faults;
mod fuzz;
mod generate;
mod int;
mod obligations;
mod regress;
mod replay;
mod settings;
mod stats;
mod stubs;
mod support;
mod verdicts;
mod workspaces;
