//! How a generated harness makes its inputs and what it calls with them.

mod anatomy;
pub(crate) mod narrow;
mod outline;
pub(crate) mod shape;
mod value;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use anatomy::{Anatomy, Build, Expression};
pub use outline::Outline;
pub use shape::Part as Parameter;

use crate::{Assumption, Code};

/// The limits of a run: bytes or numbers, other items, and calls of methods.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    pub scalars: u32,
    pub items: u32,
    pub calls: u32,
}

/// The generated harnesses of one crate.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub recipes: Vec<Recipe>,
    pub(crate) definitions: Vec<shape::Definition>,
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
    /// Another crate could call the function, unless it is an obligation, and name its parameters' types.
    pub(crate) is_public: bool,
    /// Its documentation has a `# Panics` section.
    pub documents_panics: bool,
    /// Those that are not part of a parameter's shape.
    pub(crate) assumptions: Vec<Assumption>,
    /// Why it has no harness.
    pub skipped: Option<String>,
    /// It is in `verus!`, and the clauses of its contract are in that language.
    pub verus: Option<crate::expand::Verus>,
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

impl Recipe {
    /// Whether it is checked without `--auto`.
    pub fn is_declared(&self) -> bool {
        self.subject != Subject::Function && !self.verus.as_ref().is_some_and(|verus| verus.is_bare)
    }
}

impl Catalog {
    /// Whether another crate could make the call.
    pub fn is_entry_point(&self, recipe: &Recipe) -> bool {
        recipe.subject != Subject::Obligation && recipe.is_public
    }

    /// Whether another crate could make the inputs in the same ways.
    pub fn has_public_inputs(&self, recipe: &Recipe) -> bool {
        let (_, needed) = shape::reachable(&recipe.parameters, &self.definitions);
        recipe.subject == Subject::Function
            || needed.iter().all(|&index| self.definitions[index].is_public)
    }

    /// Whether the obligation's own assumptions have set the range of some length.
    pub fn has_assumed_lengths(&self, recipe: &Recipe) -> bool {
        use shape::{Length::Between, Shape};
        let (parts, _) = shape::reachable(&recipe.parameters, &self.definitions);
        parts.iter().any(|part| {
            matches!(part.shape, Shape::Text(Between(..)) | Shape::List(_, Between(..)))
        })
    }

    /// The switch that waives an assumption, if it is that of a type's `kani::Invariant`.
    pub fn invariant_waiver(&self, assumption: &Assumption) -> Option<crate::Switch> {
        let is_it = |own: &Assumption| {
            own.origin == crate::AssumptionOrigin::TypeInvariant
                && (&own.statement, &own.location) == (&assumption.statement, &assumption.location)
        };
        let index = self
            .definitions
            .iter()
            .position(|each| each.has_invariant && each.assumptions.iter().any(is_it));
        index.map(crate::Switch::WaiveInvariant)
    }
}
