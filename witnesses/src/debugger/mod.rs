//! Runs a witness under gdb or lldb.
//!
//! A [`Plan`] says where to stop, by addresses in the program's [`Code`]. A [`Session`] is a folder
//! that holds the program, the plan, and the Python scripts that follow it in each debugger. Paths
//! and messages reach the scripts as JSON, so no debugger ever takes them for commands.

mod code;
mod debug_info;
mod launch;
mod plan;
mod session;
mod vscode;

pub use code::{Code, Function};
pub use launch::{Debugger, Launch};
pub use plan::{Moment, Plan, Stage, Stop};
pub use session::{Replay, Session};
pub use vscode::add_configuration;
