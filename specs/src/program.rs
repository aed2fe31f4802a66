//! Compiled code as logic: what must be shown of it, for inputs of any size. The engine writes this,
//! and the prover reads it.
//!
//! Each loop is cut at its head. Whatever a round may change has become a variable, of which nothing
//! is known until the prover supplies an invariant.

use serde::{Deserialize, Serialize};

use crate::{BigInt, Expr, Name, Theory, Type};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Program {
    /// One for each path that gets to a loop. A loop comes after those that its paths are within.
    pub loops: Vec<Loop>,
    pub hazards: Vec<Hazard>,
    /// A call of [`formula_name`] applies one of these. Each has a line with the names of its
    /// parameters, and then a [`Formula`] as JSON or an expression in the notation.
    pub formulas: Vec<String>,
    pub recursions: Vec<Recursion>,
    /// The function under contract, if some path returns from it.
    pub subject: Option<Function>,
    /// That function may change its arguments' memory, or a static.
    pub has_effects: bool,
}

pub fn formula_name(index: usize) -> Name {
    Name::new(&format!("__formula_{index}"))
}

/// The names of its parameters, and the rest of its text.
pub fn split_formula(text: &str) -> (impl Iterator<Item = &str>, &str) {
    let (names, rest) = text.split_once('\n').unwrap_or(("", text));
    (names.split_whitespace(), rest)
}

/// A specification, as it travels within the compiled code.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Formula {
    pub value: Expr,
    pub theory: Theory,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Variable {
    pub name: Name,
    pub ty: Type,
    /// Of a machine integer, or of each item of a sequence.
    pub limits: Option<(BigInt, BigInt)>,
}

/// One way through the code, from the harness's start. Paths agree on names as far as they agree.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Path {
    pub variables: Vec<Variable>,
    pub facts: Vec<Fact>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Fact {
    Holds(Expr),
    /// A name for a long value.
    Defines(Name, Expr),
    /// The variables of the loop with this index are as some round finds them.
    Within(usize),
}

/// A place in the user's source.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Site {
    /// Without its module, or the closures within it.
    pub function: String,
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Loop {
    pub site: Site,
    /// Those of its own, and all others that its invariant may mention.
    pub scope: Vec<Variable>,
    pub variables: Vec<Name>,
    pub entry: Arrival,
    pub rounds: Vec<Arrival>,
    /// The invariants that the source states. They are no more trusted than any other.
    pub stated: Vec<Stated>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stated {
    pub site: Site,
    /// None if it is too large.
    pub claim: Option<Expr>,
    /// The code asserts it too, so a hazard stands for it.
    pub is_checked: bool,
}

/// A way to the head of a loop, and the value that it brings for each variable.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Arrival {
    pub path: Path,
    pub values: Vec<Expr>,
}

/// A path that no input may take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hazard {
    pub kind: HazardKind,
    pub site: Site,
    pub path: Path,
    /// The engine has shown that of its bits, which the path only approximates.
    pub is_excluded: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum HazardKind {
    /// With what goes wrong, as in "a sum overflows".
    Failure(String),
    /// With what the engine cannot follow, or would have to fix to one choice.
    Unfollowed(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Function {
    /// Its full path.
    pub instance: String,
    /// A hash of where it is written.
    pub site: u64,
}

/// A call of the function under contract from within itself, which its contract stands in for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Recursion {
    pub site: Site,
    pub path: Path,
    /// For each integer among the arguments, its value in the outer call and in the inner one.
    pub arguments: Vec<[Expr; 2]>,
}
