//! Names that are safe to write into Rust, whatever they were made from.

use std::collections::BTreeSet;
use std::fmt;

use serde::{Deserialize, Serialize};

const KEYWORDS: &str = "_ Self abstract as async await become box break const continue crate do dyn \
    else enum extern false final fn for gen if impl in let loop macro match mod move mut override \
    priv pub ref return self static struct super trait true try type typeof unsafe unsized use \
    virtual where while yield";
/// What the translation itself relies on.
const TAKEN: &str =
    "Err Fn Function Int Map Multiset None Ok Option Ratio Result Seq Set Some bool spec";

/// An ASCII identifier that is no keyword.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(from = "String")]
pub struct Name(String);

impl From<String> for Name {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl Name {
    /// Different texts may give one name. [`Names`] keeps them apart.
    pub fn new(text: &str) -> Self {
        let spell = |letter: char| match letter {
            _ if letter.is_ascii_alphanumeric() => letter.to_string(),
            _ if letter.is_ascii() => "_".to_owned(),
            _ => format!("u{:x}", u32::from(letter)),
        };
        let mut name = String::from_iter(text.chars().map(spell));
        if !name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
            name.insert(0, '_');
        }
        if [KEYWORDS, TAKEN].iter().flat_map(|list| list.split(' ')).any(|word| word == name) {
            name.push('_');
        }
        Self(name)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Gives out each name once.
#[derive(Clone, Debug, Default)]
pub struct Names(BTreeSet<Name>);

impl Names {
    pub fn take(&mut self, name: &Name) {
        self.0.insert(name.clone());
    }

    pub fn fresh(&mut self, text: &str) -> Name {
        let (mut name, mut number) = (Name::new(text), self.0.len().min(1));
        while !self.0.insert(name.clone()) {
            number += 1;
            name = Name::new(&format!("{text}_{number}"));
        }
        name
    }
}
