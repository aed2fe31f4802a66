//! Requests, within limits on time, size and number.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::Value;
use ureq::tls::TlsConfig;
use ureq::{Agent, Error, Proxy};

use super::{Address, Key, Trouble};

/// The waits before each further try, unless the server names a longer one.
const BACK_OFF: [Duration; 3] =
    [Duration::from_millis(250), Duration::from_secs(1), Duration::from_secs(4)];
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const QUOTED_CHARACTERS: usize = 300;

#[derive(Clone, Debug)]
pub struct Settings {
    pub address: Address,
    /// A server with one model needs no name.
    pub model: Option<String>,
    pub key: Option<Key>,
    /// For each request.
    pub timeout: Duration,
    /// The most requests to send, further tries included.
    pub calls: u32,
}

/// The tokens are as the server counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Spent {
    pub calls: u32,
    pub prompt_tokens: u64,
    pub completion_tokens: u64,
}

pub(super) struct Connection {
    settings: Settings,
    url: String,
    reply_bytes: u64,
    agent: Agent,
    spent: Mutex<Spent>,
    /// What made further calls pointless, so that no caller waits for it again.
    ended: OnceLock<Trouble>,
}

enum Failure {
    Passing { trouble: Trouble, wait: Duration },
    Lasting(Trouble),
}

impl Connection {
    pub fn new(settings: Settings, route: &str, reply_bytes: u64) -> Self {
        // Ring lacks post-quantum key exchange, but spares each install the C build of AWS-LC.
        #[allow(deprecated)]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = Agent::config_builder()
            .tls_config(TlsConfig::builder().unversioned_rustls_crypto_provider(provider).build())
            .proxy(Proxy::try_from_env().filter(|_| !settings.address.is_this_machine()))
            .user_agent(concat!("cargo-refute/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0);
        Self {
            url: settings.address.route(route),
            agent: config.build().new_agent(),
            settings,
            reply_bytes,
            spent: Mutex::default(),
            ended: OnceLock::new(),
        }
    }

    pub fn address(&self) -> &Address {
        &self.settings.address
    }

    pub fn spent(&self) -> Spent {
        *self.account()
    }

    /// For prompts and replies, which are shown and stored.
    pub fn without_key(&self, text: &str) -> String {
        let key = self.settings.key.as_ref().filter(|key| !key.is_stand_in());
        key.map_or_else(|| text.to_owned(), |key| key.struck_from(text))
    }

    /// `announce` is called once, just before the first request, and only if there is one.
    pub fn post(
        &self,
        mut body: Value,
        deadline: Instant,
        announce: impl FnOnce(),
    ) -> Result<Value, Trouble> {
        if let Some(model) = &self.settings.model {
            body["model"] = model.as_str().into();
        }
        self.admit(deadline)?;
        announce();
        let reply = self.persist(&body.to_string(), deadline).inspect_err(|trouble| {
            // A later call may come with a later deadline.
            if trouble.is_final() && *trouble != Trouble::Deadline {
                self.ended.get_or_init(|| trouble.clone());
            }
        })?;
        let count = |field: &str| reply["usage"][field].as_u64().unwrap_or(0);
        let mut spent = self.account();
        spent.prompt_tokens = spent.prompt_tokens.saturating_add(count("prompt_tokens"));
        spent.completion_tokens =
            spent.completion_tokens.saturating_add(count("completion_tokens"));
        Ok(reply)
    }

    fn account(&self) -> MutexGuard<'_, Spent> {
        self.spent.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes one request from the budget.
    fn admit(&self, deadline: Instant) -> Result<(), Trouble> {
        let mut spent = self.account();
        match self.ended.get() {
            Some(trouble) => Err(trouble.clone()),
            None if spent.calls >= self.settings.calls => Err(Trouble::Budget(self.settings.calls)),
            None if Instant::now() >= deadline => Err(Trouble::Deadline),
            None => {
                spent.calls += 1;
                Ok(())
            }
        }
    }

    fn persist(&self, body: &str, deadline: Instant) -> Result<Value, Trouble> {
        let mut pauses = BACK_OFF.into_iter();
        loop {
            let (trouble, asked) = match self.request(body, deadline) {
                Ok(reply) => return Ok(reply),
                Err(Failure::Lasting(trouble)) => return Err(trouble),
                Err(Failure::Passing { trouble, wait }) => (trouble, wait),
            };
            // The jitter keeps parallel callers from coming back together.
            let pause = pauses.next().map(|pause| pause.mul_f32(1.0 + fastrand::f32() / 4.0));
            let wait = pause
                .map(|pause| pause.max(asked))
                .filter(|&wait| wait <= LONGEST_WAIT && Instant::now() + wait < deadline);
            match wait {
                Some(wait) if self.admit(deadline).is_ok() => std::thread::sleep(wait),
                _ => return Err(trouble),
            }
        }
    }

    fn request(&self, body: &str, deadline: Instant) -> Result<Value, Failure> {
        let patience =
            self.settings.timeout.min(deadline.saturating_duration_since(Instant::now()));
        let failure = |error| self.failure(error, patience);
        let request = self.agent.post(&self.url).config().timeout_global(Some(patience)).build();
        let mut request = request.content_type("application/json");
        if let Some(key) = &self.settings.key {
            request = request.header("authorization", key.authorization());
        }
        let mut response = request.send(body).map_err(failure)?;
        let status = response.status().as_u16();
        let retry_after = response.headers().get("retry-after");
        let wait = retry_after.and_then(|seconds| seconds.to_str().ok()?.parse().ok());
        let bytes = response.body_mut().with_config().limit(self.reply_bytes).read_to_vec();
        let trouble = match status {
            200..=299 => match serde_json::from_slice(&bytes.map_err(failure)?) {
                Ok(reply) => return Ok(reply),
                Err(_) => Trouble::Malformed("it is not JSON"),
            },
            300..=399 => Trouble::Redirected(status),
            401 | 403 => Trouble::Denied(status),
            _ => {
                let message = self.quote(&complaint(&bytes.unwrap_or_default()));
                Trouble::Status { status, message }
            }
        };
        Err(match status {
            429 | 500.. => {
                Failure::Passing { trouble, wait: Duration::from_secs(wait.unwrap_or(0)) }
            }
            _ => Failure::Lasting(trouble),
        })
    }

    fn failure(&self, error: Error, patience: Duration) -> Failure {
        let unreachable = Trouble::Unreachable(self.quote(&error.to_string()));
        Failure::Lasting(match error {
            Error::Timeout(_) if patience < self.settings.timeout => Trouble::Deadline,
            // The same prompt would be as slow again.
            Error::Timeout(_) => Trouble::TimedOut(patience),
            Error::BodyExceedsLimit(_) => Trouble::TooLong(self.reply_bytes),
            Error::Io(_) | Error::ConnectionFailed | Error::Protocol(_) => {
                return Failure::Passing { trouble: unreachable, wait: Duration::ZERO };
            }
            _ => unreachable,
        })
    }

    /// The key goes before the text is cut, or a part of it could remain.
    fn quote(&self, text: &str) -> String {
        let key = self.settings.key.as_ref();
        let text = key.map_or_else(|| text.to_owned(), |key| key.struck_from(text));
        let words: Vec<_> = text.split_whitespace().collect();
        words.join(" ").chars().take(QUOTED_CHARACTERS).collect()
    }
}

/// The message in the body of an error.
fn complaint(body: &[u8]) -> String {
    let Ok(document) = serde_json::from_slice::<Value>(body) else {
        return String::from_utf8_lossy(body).into_owned();
    };
    let places = [&document["error"]["message"], &document["error"], &document["message"]];
    places.into_iter().find_map(Value::as_str).map_or_else(|| document.to_string(), str::to_owned)
}
