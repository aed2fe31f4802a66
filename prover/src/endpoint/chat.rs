//! One question to a language model, and its answer.

use std::time::Instant;

use serde_json::{Value, json};

use super::connection::Connection;
use super::{Address, Settings, Spent, Trouble};

const REPLY_BYTES: u64 = 1 << 20;

type Watcher = Box<dyn Fn(&str, &str) + Send + Sync>;

pub struct Chat {
    connection: Connection,
    watcher: Option<Watcher>,
}

impl Chat {
    pub fn new(settings: Settings) -> Self {
        let connection = Connection::new(settings, "chat/completions", REPLY_BYTES);
        Self { connection, watcher: None }
    }

    /// `watcher` gets the system and user parts of each prompt before it is sent.
    pub fn before_sending(self, watcher: impl Fn(&str, &str) + Send + Sync + 'static) -> Self {
        Self { watcher: Some(Box::new(watcher)), ..self }
    }

    pub fn address(&self) -> &Address {
        self.connection.address()
    }

    pub fn spent(&self) -> Spent {
        self.connection.spent()
    }

    pub fn ask(&self, system: &str, user: &str, deadline: Instant) -> Result<String, Trouble> {
        let [system, user] = [system, user].map(|text| self.connection.without_key(text));
        // Servers disagree on every other field, such as the one that limits a reply's length.
        let body = json!({
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": user}],
            "stream": false,
        });
        let announce = || self.watcher.iter().for_each(|watcher| watcher(&system, &user));
        let reply = self.connection.post(body, deadline, announce)?;
        let text = match &reply["choices"][0]["message"]["content"] {
            Value::String(text) => text.clone(),
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            _ => return Err(Trouble::Malformed("it has no `choices[0].message.content`")),
        };
        Ok(self.connection.without_key(&text))
    }
}
