//! What a result says of its proof.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ProofStatus {
    /// Of its file, if it has one.
    pub path: Option<String>,
    pub holds: bool,
    /// Whether it also shows that every loop and recursion ends.
    pub terminates: bool,
    /// The obligations whose contracts it rests on.
    pub contracts: Vec<String>,
    /// Why the stored proof was rejected.
    pub rejected: Option<String>,
    /// Why no new one was found.
    pub obstacle: Option<Obstacle>,
    /// Why each proposal of a model was turned down.
    pub turned_down: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Obstacle {
    pub message: String,
    /// `file:line`
    pub location: Option<String>,
    /// Values that break a step. They are no witness, as perhaps no run comes to them.
    pub state: Option<String>,
}

impl From<String> for Obstacle {
    fn from(message: String) -> Self {
        Self { message, location: None, state: None }
    }
}

impl ProofStatus {
    /// `is_relied_on`: the verdict is one that holds.
    pub fn lines(&self, is_relied_on: bool, is_verbose: bool) -> Vec<String> {
        let (path, mut lines) =
            (self.path.as_deref().unwrap_or("a proof that could not be saved"), Vec::new());
        if self.holds && is_relied_on {
            lines.push(format!(
                "by {path}; termination is {}",
                if self.terminates { "shown" } else { "not shown" }
            ));
            lines.extend(self.contracts.iter().map(|name| format!("with the contract of {name}")));
        } else if let Some(why) = &self.rejected {
            lines.push(format!("the proof in {path} is rejected: {why}"));
        }
        if let Some(Obstacle { message, location, state }) = &self.obstacle {
            lines.push(format!(
                "no proof{}: {message}",
                location.as_ref().map(|place| format!(" at {place}")).unwrap_or_default()
            ));
            lines.extend(
                state
                    .iter()
                    .map(|state| format!("in this state, which is perhaps unreachable: {state}")),
            );
        }
        let shown = self.turned_down.iter().filter(|_| is_verbose || !self.holds);
        lines.extend(shown.map(|why| {
            format!("the model's proposal was turned down: {}", why.replace('\n', " "))
        }));
        lines
    }
}
