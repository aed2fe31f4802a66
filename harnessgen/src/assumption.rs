//! What a verdict takes for granted.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assumption {
    pub name: String,
    /// What is assumed: Rust if the user wrote it, otherwise words.
    pub statement: String,
    /// `file:line`
    pub location: String,
    pub reason: String,
    pub origin: AssumptionOrigin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum AssumptionOrigin {
    TypeInvariant,
    Precondition,
    /// A claim about what callers pass.
    Callers,
    Stub,
    /// A choice of the tool's. It leaves inputs out, so the verdict is at most `bounded`.
    ToolLimit,
    Environment,
}

impl Assumption {
    pub(crate) const BY_MAX_LEN: &str = "`--max-len` sets this";
    pub(crate) const BY_MAX_CALLS: &str = "`--max-calls` sets this";

    /// Whether an option sets it.
    pub fn is_size_limit(&self) -> bool {
        [Self::BY_MAX_LEN, Self::BY_MAX_CALLS].contains(&&*self.reason)
    }

    /// Whether it limits the length of a list or a text, which a proof by induction does not.
    pub fn is_length_limit(&self) -> bool {
        self.reason == Self::BY_MAX_LEN
    }

    /// Reads back a limit from the head of a generated harness, so that it still bounds the verdict.
    pub(crate) fn limit_in(line: &str) -> Option<Self> {
        let (name, rest) = line.trim_start().strip_prefix("- ")?.split_once(": ")?;
        let (text, _place) = rest.rsplit_once(&format!(") [{}, ", AssumptionOrigin::ToolLimit))?;
        let (statement, reason) = text.rsplit_once(" (")?;
        Some(Self::limit(name, statement.to_owned(), reason))
    }

    pub(crate) fn limit(name: &str, statement: String, reason: &str) -> Self {
        let (name, reason) = (name.to_owned(), reason.to_owned());
        Self {
            name,
            statement,
            location: String::new(),
            reason,
            origin: AssumptionOrigin::ToolLimit,
        }
    }
}

impl fmt::Display for AssumptionOrigin {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::TypeInvariant => "type invariant",
            Self::Precondition => "precondition",
            Self::Callers => "claim about callers",
            Self::Stub => "stub",
            Self::ToolLimit => "tool limit",
            Self::Environment => "environment",
        })
    }
}

/// On one line, whatever the user wrote.
impl fmt::Display for Assumption {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { name, statement, location, reason, origin } = self;
        let text = format!("{name}: {statement} ({reason}) [{origin}, {location}]");
        let words = text.split(|c: char| c.is_whitespace() || c.is_control());
        out.write_str(&words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" "))
    }
}
