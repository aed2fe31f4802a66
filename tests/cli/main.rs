//! The command as a user runs it, on copies of small crates.

mod audit;
mod auto;
mod bad_input;
mod contracts;
mod debug;
mod edits;
mod exchange;
mod explain;
mod facade;
mod faults;
mod fuzz;
mod generate;
mod int;
mod obligations;
mod regress;
mod replay;
mod report;
mod settings;
mod stats;
mod strength;
mod stubs;
mod support;
mod trace;
mod verdicts;
mod walkthrough;
mod workspaces;
