//! Asks a model for steps and invariants. A reply is only ever parsed as the notation, and what it
//! proposes is attacked and checked like anything else.

use std::fmt::Write;
use std::sync::Mutex;
use std::time::Instant;

use refute_specs::{Expr, notation};
use serde_json::Value;

use super::Proposal;
use crate::definitions::{application, call};
use crate::endpoint::json_in;
use crate::kernel::{Kernel, locked};
use crate::library::Entry;
use crate::sequent::Sequent;
use crate::terms::distinct;

const MOST_CANDIDATES: usize = 4;
const MOST_CLAIMS: usize = 12;
const LONGEST_FEEDBACK: usize = 8;
const NOTATION: &str = "Write each claim as a Rust expression of type bool over the given variables. Integers do not overflow, \
    and / and % are Euclidean. You may use ==>, forall|j| .., exists|j| .., if and else, s[j], s[a..b], s.len(), s.count(v), \
    s.sum(), a.min(b), a.max(b), a.abs() and the functions that are defined. Reply with one JSON object and nothing else.";
const DECOMPOSING: &str = "You help a theorem prover. It cannot show the goal in one step. Propose simpler claims that are each \
    true under the hypotheses and that together imply the goal. Never restate the goal. Give up to three candidates, as \
    {\"candidates\": [{\"have\": [\"claim\", \"claim\"]}, {\"cases\": \"condition\"}]}.";
const INVENTING: &str = "You help a program verifier. Propose invariants of the loop: claims that hold when it starts, that each \
    round keeps, and that imply the goal. Give them as {\"invariants\": [\"claim\", \"claim\"]}.";

/// Takes the instructions, the prompt and a deadline. None if no answer is to be had.
pub type Ask<'a> = &'a (dyn Fn(&str, &str, Instant) -> Option<String> + Sync);

pub struct Advisor<'a> {
    ask: Ask<'a>,
    rejections: Mutex<Vec<String>>,
}

fn claims(list: &Value) -> Result<Vec<Expr>, String> {
    let claim = |text: &Value| {
        let text = text.as_str().ok_or("a claim is not a string")?;
        notation::parse(text).map_err(|why| format!("`{}` does not parse: {why}", &text[..text.floor_char_boundary(200)]))
    };
    list.as_array().filter(|list| !list.is_empty()).ok_or("the reply has no list of claims")?.iter().take(MOST_CLAIMS).map(claim).collect()
}

fn proposal(candidate: &Value) -> Result<Proposal, String> {
    match candidate.get("cases") {
        Some(test) => Ok(Proposal::Cases(claims(&Value::Array(vec![test.clone()]))?.remove(0))),
        None => claims(candidate.get("have").unwrap_or(candidate)).map(Proposal::Cut),
    }
}

impl<'a> Advisor<'a> {
    pub fn new(ask: Ask<'a>) -> Self {
        Self { ask, rejections: Mutex::default() }
    }

    /// Why each of its proposals was turned down, since this was last asked.
    pub fn take_rejections(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.rejections))
    }

    pub(crate) fn note(&self, faults: &[String]) {
        locked(&self.rejections).extend(faults.iter().filter(|fault| !fault.is_empty()).cloned());
    }

    fn consult(&self, task: &str, mut prompt: String, goal: &Sequent, feedback: &[String], kernel: &Kernel<'_>) -> Option<Result<Value, String>> {
        for name in distinct(goal.formulas().flat_map(Expr::descendants).filter_map(application).map(|(name, _)| name)) {
            if let Some((function, body)) = kernel.definitions.simple_body(&name) {
                let _ = writeln!(prompt, "define {} as {body}", call(&name, function.parameters.iter().map(|(name, _)| Expr::variable(name)).collect()));
            }
        }
        let _ = writeln!(prompt, "## Goal\n{goal}");
        if !feedback.is_empty() {
            prompt += "## What was wrong with your earlier answers; mend it\n";
            prompt.extend(feedback[feedback.len().saturating_sub(LONGEST_FEEDBACK)..].iter().map(|fault| format!("- {fault}\n")));
        }
        let reply = (self.ask)(&format!("{task} {NOTATION}"), &prompt, kernel.deadline)?;
        Some(json_in(&reply).ok_or("the reply holds no JSON object".to_owned()))
    }

    /// None if the model cannot be asked, and an error if its reply makes no sense.
    pub(crate) fn decompose(&self, goal: &Sequent, examples: &[&Entry], feedback: &[String], kernel: &Kernel<'_>) -> Option<Result<Vec<Proposal>, String>> {
        let mut prompt = String::from_iter(examples.iter().map(|entry| entry.text.clone()));
        prompt.insert_str(0, if prompt.is_empty() { "" } else { "## Similar claims, and how they were proved\n" });
        Some(self.consult(DECOMPOSING, prompt, goal, feedback, kernel)?.and_then(|reply| {
            let candidates = reply.get("candidates").and_then(Value::as_array).cloned().unwrap_or(vec![reply]);
            let (good, bad): (Vec<_>, Vec<_>) = candidates.iter().take(MOST_CANDIDATES).map(proposal).partition(Result::is_ok);
            match good.is_empty() {
                true => Err(bad.into_iter().find_map(Result::err).unwrap_or("the reply has no candidate".to_owned())),
                false => Ok(good.into_iter().flatten().collect()),
            }
        }))
    }

    pub(crate) fn invariants(&self, description: String, goal: &Sequent, feedback: &[String], kernel: &Kernel<'_>) -> Option<Result<Vec<Expr>, String>> {
        Some(self.consult(INVENTING, description, goal, feedback, kernel)?.and_then(|reply| claims(&reply["invariants"])))
    }
}
