//! The options that name a language model. No manifest can set them: a cloned repository must not
//! be able to send code or keys anywhere.

use std::ffi::OsString;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};
use clap::Args;
use refute_prover::endpoint::{Address, Chat, Embedder, Key, Settings};

use crate::console;
use crate::settings::Seconds;

const DEFAULT_CALLS: u32 = 20;
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);

static KEY: OnceLock<OsString> = OnceLock::new();

/// Moves the key out of the environment, so that no child inherits it, however it is started.
///
/// # Safety
///
/// No other thread may be running.
#[allow(unsafe_code)]
pub unsafe fn withdraw_key() {
    if let Some(key) = std::env::var_os(Key::VARIABLE) {
        KEY.get_or_init(|| key);
        // SAFETY: the caller says that nothing else can be reading the environment.
        unsafe { std::env::remove_var(Key::VARIABLE) };
    }
}

// The URLs are parsed later, since clap would print one that holds a password.
#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Language model (off by default; a key goes in REFUTE_API_KEY)")]
pub struct ModelArguments {
    /// An OpenAI-compatible API to send code to, such as http://127.0.0.1:8080/v1
    #[arg(long, value_name = "URL")]
    model_url: Option<String>,
    /// The model to ask there, if the server has several
    #[arg(long, value_name = "NAME", requires = "model_url")]
    model: Option<String>,
    /// The most requests to send to each endpoint [default: 20]
    #[arg(long, value_name = "N")]
    model_calls: Option<u32>,
    /// The time limit for each request [default: 60]
    #[arg(long, value_name = "SECONDS")]
    model_timeout: Option<Seconds>,
    /// An OpenAI-compatible API for embeddings, by which lemmas are retrieved
    #[arg(long, value_name = "URL")]
    embeddings_url: Option<String>,
    /// The model to ask there, if the server has several
    #[arg(long, value_name = "NAME", requires = "embeddings_url")]
    embeddings_model: Option<String>,
}

impl ModelArguments {
    /// Under `-v`, it shows each prompt before sending it.
    pub fn chat(&self) -> Result<Option<Chat>> {
        let settings = self.settings("--model-url", &self.model_url, &self.model)?;
        let show =
            |system: &str, user: &str| console::detail("Prompt", &format!("{system}\n\n{user}"));
        Ok(settings.map(|settings| Chat::new(settings).before_sending(show)))
    }

    pub fn embedder(&self) -> Result<Option<Embedder>> {
        let url = &self.embeddings_url;
        Ok(self.settings("--embeddings-url", url, &self.embeddings_model)?.map(Embedder::new))
    }

    fn settings(
        &self,
        flag: &str,
        url: &Option<String>,
        model: &Option<String>,
    ) -> Result<Option<Settings>> {
        let Some(url) = url else { return Ok(None) };
        let address: Address = url.parse().with_context(|| format!("cannot use {flag}"))?;
        let key = KEY.get().map(|value| Key::new(value)).transpose()?.flatten();
        if key.is_some() && !address.is_encrypted() && !address.is_this_machine() {
            console::warning(&format!("{} will go to {address} unencrypted", Key::VARIABLE));
        }
        Ok(Some(Settings {
            address,
            model: model.clone(),
            key,
            timeout: self.model_timeout.map_or(DEFAULT_TIMEOUT, Duration::from),
            calls: self.model_calls.unwrap_or(DEFAULT_CALLS),
        }))
    }
}

/// Says what is about to leave this process, also under `-q`.
pub fn disclose(url: &Address, what: &str) {
    console::notice("Sending", &format!("to {url}: {what}"));
}
