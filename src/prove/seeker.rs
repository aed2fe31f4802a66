//! The limits of a search for proofs, and the endpoints that it may ask.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

use anyhow::Result;
use refute_prover::Limits;
use refute_prover::endpoint::{Chat, Embedder, Trouble};

use crate::console;
use crate::model::{ModelArguments, disclose};

const SENT_TO_MODEL: &str = "goals that resist, as formulas made from your code and its specifications, with your names for variables, and similar steps of your proofs";
const SENT_TO_EMBEDDER: &str = "the statements of goals, as formulas made from your code, and of your proofs' lemmas and steps";

struct Endpoint<T> {
    client: T,
    disclosure: Once,
    has_failed: AtomicBool,
}

impl<T> Endpoint<T> {
    fn new(client: T) -> Self {
        Self { client, disclosure: Once::new(), has_failed: AtomicBool::new(false) }
    }

    /// The search goes on without an answer.
    fn call<R>(
        &self,
        disclose: impl FnOnce(),
        call: impl FnOnce(&T) -> Result<R, Trouble>,
    ) -> Option<R> {
        (!self.has_failed.load(Relaxed)).then(|| self.disclosure.call_once(disclose))?;
        let warn = |trouble: &Trouble| {
            if !self.has_failed.fetch_or(trouble.is_final(), Relaxed) {
                console::warning(&trouble.to_string());
            }
        };
        call(&self.client).inspect_err(warn).ok()
    }
}

/// What `prove` has that `check` lacks.
pub struct Seeker {
    pub(super) limits: Limits,
    chat: Option<Endpoint<Chat>>,
    embedder: Option<Endpoint<Embedder>>,
}

impl Seeker {
    pub fn new(limits: Limits, model: &ModelArguments) -> Result<Self> {
        Ok(Self {
            limits,
            chat: model.chat()?.map(Endpoint::new),
            embedder: model.embedder()?.map(Endpoint::new),
        })
    }

    pub fn report_spending(&self) {
        if let Some(spent) = self.chat.as_ref().map(|chat| chat.client.spent()) {
            console::status(
                "Spent",
                &format!(
                    "{} calls of the model, {} tokens in and {} out",
                    spent.calls, spent.prompt_tokens, spent.completion_tokens
                ),
            );
        }
    }

    pub(super) fn has_model(&self) -> bool {
        self.chat.is_some()
    }

    pub(super) fn ask(&self, system: &str, user: &str, deadline: Instant) -> Option<String> {
        let chat = self.chat.as_ref()?;
        chat.call(
            || disclose(chat.client.address(), SENT_TO_MODEL),
            |client| client.ask(system, user, deadline),
        )
    }

    pub(super) fn embed(&self, texts: &[String], deadline: Instant) -> Option<Vec<Vec<f32>>> {
        let embedder = self.embedder.as_ref()?;
        embedder.call(
            || disclose(embedder.client.address(), SENT_TO_EMBEDDER),
            |client| client.embed(texts, deadline),
        )
    }
}
