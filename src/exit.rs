//! The exit statuses, on which scripts depend.

use std::process::ExitCode;

/// In order of precedence: the status of a run is the greatest of its results'.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success,
    /// Something is undecided.
    Unknown,
    /// Something is refuted, vacuous or denied, or a witness still fails.
    Failure,
    /// A usage, build or set-up error, or nothing to check.
    Error,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(match exit {
            Exit::Success => 0,
            Exit::Failure => 1,
            Exit::Error => 2,
            Exit::Unknown => 3,
        })
    }
}
