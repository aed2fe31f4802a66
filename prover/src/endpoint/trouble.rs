//! Why a call gave no answer.

use std::time::Duration;

/// No text here holds the key. It may hold a server's words, so make it printable.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Trouble {
    #[error("the budget of calls is spent (--model-calls {0})")]
    Budget(u32),
    #[error("no time is left to ask the endpoint")]
    Deadline,
    #[error("the endpoint did not answer within {} s (--model-timeout)", .0.as_secs_f64())]
    TimedOut(Duration),
    #[error("cannot reach the endpoint: {0}")]
    Unreachable(String),
    /// The body is left out, as services quote parts of a wrong key.
    #[error("the endpoint refused access (HTTP {0}); check {variable}", variable = super::Key::VARIABLE)]
    Denied(u16),
    #[error("the endpoint redirects (HTTP {0}), and no redirect is followed; give the final URL")]
    Redirected(u16),
    #[error("the endpoint answered HTTP {status}: {message}")]
    Status { status: u16, message: String },
    #[error("the reply is longer than {0} bytes")]
    TooLong(u64),
    #[error("the reply is malformed: {0}")]
    Malformed(&'static str),
}

impl Trouble {
    /// Whether further calls are pointless. If not, another prompt may fare better.
    pub fn is_final(&self) -> bool {
        match self {
            Self::TimedOut(_) | Self::TooLong(_) | Self::Malformed(_) => false,
            // These are how servers refuse one prompt, such as one that is too long.
            Self::Status { status, .. } => !matches!(status, 400 | 408 | 413 | 422 | 500),
            Self::Budget(_)
            | Self::Deadline
            | Self::Unreachable(_)
            | Self::Denied(_)
            | Self::Redirected(_) => true,
        }
    }
}
