//! The kinds of result. Their ids are part of the interface.

use refute_witnesses::Kind;
use serde_json::{Value, json};

use crate::check::Verdict;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Rule {
    pub id: &'static str,
    level: &'static str,
    title: &'static str,
    description: &'static str,
    help: &'static str,
}

impl Rule {
    pub const WEAKENED: Self = Self {
        id: "weakened",
        level: "error",
        title: "Weaker than the lock file",
        description: "An obligation has gone, or holds for less than `refute.lock` says.",
        help: "Restore it, or run `cargo refute check` and commit the lock file for review.",
    };

    pub fn of_failure(kind: Kind) -> Self {
        let (id, title, description) = match kind {
            Kind::Panic => {
                ("panic", "Panic", "An input makes the code panic or fail an assertion.")
            }
            Kind::Contract => ("contract", "Broken contract", "An input breaks a contract."),
            Kind::UndefinedBehavior => {
                ("undefined-behavior", "Undefined behaviour", "An input has undefined behaviour.")
            }
            Kind::Abort => ("abort", "Abort", "An input makes the process abort."),
            Kind::Hang => ("hang", "Hang", "An input keeps the code running past its time limit."),
            Kind::Model => {
                ("model", "False model", "An imported goal is false without any Rust code.")
            }
            Kind::MissingPanic => (
                "missing-panic",
                "Missing panic",
                "A harness is marked `should_panic`, but no input makes it panic.",
            ),
        };
        let help = "Run `cargo refute` to get the witness, and then `cargo refute explain` or \
                    `cargo refute debug` on it. Fix the code, or assume what its callers guarantee.";
        Self { id, level: "error", title, description, help }
    }

    /// For the verdicts that have no witness and can affect the exit status.
    pub fn of_verdict(verdict: Verdict) -> Option<Self> {
        let (level, title, description, help) = match verdict {
            Verdict::Proved | Verdict::Refuted => return None,
            Verdict::Vacuous => (
                "error",
                "Vacuous obligation",
                "No input satisfies the assumptions, so nothing was checked.",
                "`cargo refute audit` names the assumptions that conflict.",
            ),
            Verdict::Unknown => (
                "warning",
                "Undecided obligation",
                "The obligation was neither proved nor refuted.",
                "`cargo refute --stats` shows where the time went.",
            ),
            Verdict::Bounded => (
                "error",
                "Bounded proof",
                "The obligation holds only within limits, and `deny` forbids that.",
                "Raise the limit that is named, or assume a bound on the input.",
            ),
            Verdict::Skipped => (
                "error",
                "Skipped function",
                "No harness could be made, and `deny` forbids that.",
                "Write an obligation for the function, or exclude it in the manifest.",
            ),
        };
        Some(Self { id: verdict.word(), level, title, description, help })
    }

    pub fn descriptor(&self) -> Value {
        json!({
            "id": self.id,
            "shortDescription": { "text": self.title },
            "fullDescription": { "text": self.description },
            "help": { "text": self.help },
            "defaultConfiguration": { "level": self.level },
            "properties": { "tags": ["correctness"] },
        })
    }
}
