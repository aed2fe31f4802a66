//! Everything that reads or writes Rust syntax: the expansions of the facade's macros, the edits
//! that put a stub into its target, and the names of inputs.

mod assumption;
mod binding;
mod code;
pub mod excerpt;
mod expand;
mod names;
mod recipe;
mod record;
pub mod regress;
mod source;
mod wire;

pub use assumption::{Assumption, AssumptionOrigin};
pub use binding::{Approach, Binding, BindingKey, BindingKind, Located, Plan};
pub use code::{Code, Imports};
pub use expand::{Compilation, serve};
pub use names::{Namer, Pattern};
pub use recipe::{Argument, Catalog, Parameter, Recipe, Subject};
pub use record::{Harness, RECORD_SECTION};
pub use source::{Edits, SourceTree};

/// A hash that is the same in every process.
fn stable_hash(value: impl std::hash::Hash) -> u64 {
    use std::hash::Hasher;
    let mut hasher = fnv::FnvHasher::default();
    value.hash(&mut hasher);
    hasher.finish()
}

/// A path, type or place as people write it, without the spaces that printing tokens adds.
fn compact(tokens: &impl quote::ToTokens) -> String {
    let spaced = tokens.to_token_stream().to_string();
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let mut text = String::new();
    for word in spaced.split(' ') {
        let between_words = text.ends_with(is_word) && word.starts_with(is_word);
        if between_words || word == "as" || text.ends_with([',', ';']) || text.ends_with(" as") {
            text.push(' ');
        }
        text.push_str(word);
    }
    text
}
