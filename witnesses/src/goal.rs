//! What the failure of an imported goal shows. A witness keeps it in the words of its message.

use serde::Serialize;

use crate::{Failure, Kind};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    /// The claim is false in the model, and no Rust code breaks it on this input.
    Model,
    /// The code breaks the claim, and so does the model, if there is one.
    Code,
    /// The model keeps the claim, but the code does something else.
    Disagreement,
}

/// What the runtime logs, and how the message then starts.
const LEADS: [(&str, Fault, &str); 4] = [
    ("model", Fault::Model, "the model alone is false: "),
    ("code", Fault::Code, "the real code fails: "),
    ("both", Fault::Code, "the real code fails too: "),
    ("disagreement", Fault::Disagreement, "the model and the code disagree: "),
];
const ASSIGNMENTS: [&str; 3] = ["in PVS: ", "in TLA+: ", "in SMT-LIB: "];

#[derive(Serialize)]
pub struct GoalFailure<'a> {
    pub fault: Fault,
    /// A formula in the prover's syntax, unless the goal has no inputs.
    pub inputs: Option<&'a str>,
}

impl<'a> GoalFailure<'a> {
    pub fn in_message(message: &'a str) -> Option<Self> {
        let &(_, fault, _) = LEADS.iter().find(|(.., lead)| message.starts_with(lead))?;
        let last = message.lines().next_back().unwrap_or_default();
        Some(Self { fault, inputs: ASSIGNMENTS.iter().find_map(|start| last.strip_prefix(start)) })
    }
}

/// What a run has logged of its goal.
#[derive(Default)]
pub(crate) struct GoalLog {
    pub state: Option<String>,
    /// The inputs come first.
    pub asides: Vec<String>,
}

impl GoalLog {
    pub fn describe(&self, failure: &mut Failure) {
        let known = LEADS.iter().find(|(state, ..)| self.state.as_deref() == Some(state));
        let Some(&(_, fault, lead)) = known else { return };
        failure.message.insert_str(0, lead);
        let asides = self.asides.iter().rev().filter(|aside| !aside.is_empty());
        failure.message.extend(asides.flat_map(|aside| ["\n", aside]));
        if fault == Fault::Model {
            failure.kind = Kind::Model;
        }
    }
}
