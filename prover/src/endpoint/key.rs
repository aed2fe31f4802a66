//! The secret that a service asks for.

use std::ffi::OsStr;
use std::fmt;

/// It has no `Display` or `Serialize`, and its `Debug` shows nothing.
#[derive(Clone)]
pub struct Key(String);

#[derive(Debug, thiserror::Error)]
#[error("{} has a character that no key has: only visible ASCII is allowed", Key::VARIABLE)]
pub struct BadKey;

impl Key {
    pub const VARIABLE: &str = "REFUTE_API_KEY";

    /// From the value of [`Self::VARIABLE`]. An empty one is no key.
    pub fn new(value: &OsStr) -> Result<Option<Self>, BadKey> {
        let text = value.to_str().ok_or(BadKey)?.trim();
        match text.bytes().all(|byte| byte.is_ascii_graphic()) {
            true => Ok((!text.is_empty()).then(|| Self(text.to_owned()))),
            false => Err(BadKey),
        }
    }

    pub(super) fn authorization(&self) -> String {
        format!("Bearer {}", self.0)
    }

    /// Local servers are given stand-ins such as `x` or `none`, which honest text also holds.
    pub(super) fn is_stand_in(&self) -> bool {
        self.0.len() < 8
    }

    /// Also as JSON may spell it, since a reply's text is often read as JSON in its turn.
    pub(super) fn struck_from(&self, text: &str) -> String {
        let escaped = self.0.replace('\\', "\\\\").replace('"', "\\\"");
        let spellings = [&escaped.replace('/', "\\/"), &escaped, &self.0];
        spellings.iter().fold(text.to_owned(), |text, key| text.replace(*key, "[key]"))
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("Key(..)")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_is_never_shown() {
        let key = Key::new("made/up\n".as_ref()).unwrap().unwrap();
        assert_eq!(format!("{key:?}"), "Key(..)");
        assert_eq!(key.struck_from(r"made/up or made\/up"), "[key] or [key]");
        assert!(Key::new("two\nlines".as_ref()).is_err());
        assert!(Key::new("".as_ref()).unwrap().is_none());
    }
}
