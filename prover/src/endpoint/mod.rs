//! A client for the OpenAI-compatible HTTP API. Nothing that comes back is to be trusted.

mod address;
mod chat;
mod connection;
mod embedder;
mod key;
mod reply;
mod trouble;

pub use address::{Address, BadAddress};
pub use chat::Chat;
pub use connection::{Settings, Spent};
pub use embedder::Embedder;
pub use key::{BadKey, Key};
pub use reply::json_in;
pub use trouble::Trouble;
