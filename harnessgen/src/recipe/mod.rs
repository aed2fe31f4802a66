//! How a generated harness makes its inputs and what it calls with them.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Code;

/// The generated harnesses of one crate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub recipes: Vec<Recipe>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recipe {
    /// The obligation's name.
    pub name: String,
    pub subject: Subject,
    /// Where the function is written. The line is that of its signature.
    pub file: PathBuf,
    pub line: u32,
    /// The user's module from which all that the harness names is visible, without the crate.
    /// For a function in `refute/*.rs`, the module in which that file is placed.
    pub module: Vec<String>,
    pub parameters: Vec<Parameter>,
    /// The call, with a hole for each parameter.
    pub call: Code,
    /// The name of an inherent method, whose first parameter is its receiver.
    pub method: Option<String>,
    pub has_result: bool,
    /// Its documentation has a `# Panics` section.
    pub documents_panics: bool,
    /// Why it has no harness.
    pub skipped: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    /// A function with `#[refute::obligation]`.
    Obligation,
    /// A function with a contract. Each clause is the text in its attribute.
    Contract { requires: Vec<String>, ensures: Vec<String> },
    /// A public function, which should never panic.
    Function,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    pub ty: Code,
}

/// What a parameter was in one run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Argument {
    pub name: String,
    pub ty: Code,
    /// An expression of that type, such as `&mut [1, 2]` or
    /// `{ let mut stack = Stack::new(); stack.push(0); stack }`. It is `None` if a part of it came
    /// from a generator that the user wrote.
    pub value: Option<Code>,
}
