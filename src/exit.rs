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

impl Exit {
    pub fn status(self) -> u8 {
        match self {
            Self::Success => 0,
            Self::Failure => 1,
            Self::Error => 2,
            Self::Unknown => 3,
        }
    }

    pub fn with_status(status: u8) -> Self {
        let mut all = [Self::Success, Self::Failure, Self::Unknown].into_iter();
        all.find(|exit| exit.status() == status).unwrap_or(Self::Error)
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.status().into()
    }
}
