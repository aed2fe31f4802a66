//! Texts as vectors.

use std::time::Instant;

use serde::Deserialize;
use serde_json::{Value, json};

use super::connection::Connection;
use super::{Address, Settings, Spent, Trouble};

const TEXTS_PER_CALL: usize = 64;
const REPLY_BYTES: u64 = 16 << 20;

pub struct Embedder(Connection);

#[derive(Deserialize)]
struct Embedding {
    index: Option<usize>,
    embedding: Vec<f32>,
}

impl Embedder {
    pub fn new(settings: Settings) -> Self {
        Self(Connection::new(settings, "embeddings", REPLY_BYTES))
    }

    pub fn address(&self) -> &Address {
        self.0.address()
    }

    pub fn spent(&self) -> Spent {
        self.0.spent()
    }

    /// A vector for each text, in order. All are finite, and of one length that is not zero.
    pub fn embed(&self, texts: &[String], deadline: Instant) -> Result<Vec<Vec<f32>>, Trouble> {
        let mut vectors = Vec::with_capacity(texts.len());
        for batch in texts.chunks(TEXTS_PER_CALL) {
            let input: Vec<_> = batch.iter().map(|text| self.0.without_key(text)).collect();
            let reply = self.0.post(json!({"input": input}), deadline, || ())?;
            vectors.extend(vectors_in(&reply, batch.len())?);
        }
        let is_usable = |vector: &Vec<f32>| {
            !vector.is_empty()
                && vector.len() == vectors[0].len()
                && vector.iter().all(|number| number.is_finite())
        };
        match vectors.iter().all(is_usable) {
            true => Ok(vectors),
            false => Err(Trouble::Malformed("its vectors are empty, infinite or unequal in size")),
        }
    }
}

fn vectors_in(reply: &Value, count: usize) -> Result<Vec<Vec<f32>>, Trouble> {
    let mut items = Vec::<Embedding>::deserialize(&reply["data"])
        .map_err(|_| Trouble::Malformed("it has no `data` with embeddings"))?;
    items.sort_by_key(|item| item.index);
    let places = items.iter().enumerate().map(|(place, item)| item.index.unwrap_or(place));
    match places.eq(0..count) {
        true => Ok(items.into_iter().map(|item| item.embedding).collect()),
        false => Err(Trouble::Malformed("it does not have one vector for each text")),
    }
}
