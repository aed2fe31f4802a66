//! A goal as its prover states it.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::term::{Definition, Op, Term};
use super::{Place, Problem, pvs, smt, tla};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Prover {
    Pvs,
    Tlaps,
    Smt,
}

/// One goal of a file, which may not have been understood.
pub struct Entry {
    /// What its prover calls it, if anything.
    pub label: Option<String>,
    pub place: Place,
    /// As it is written.
    pub text: String,
    pub statement: Result<Statement, Problem>,
}

/// If all the hypotheses hold, so does one of the claims.
#[derive(Clone)]
pub struct Statement {
    pub(super) prover: Prover,
    pub(super) place: Place,
    pub(super) context: Rc<Context>,
    /// Definitions that the goal does not show, though the rest of its source does.
    pub(super) hidden: Rc<Definitions>,
    pub(super) hypotheses: Vec<Hypothesis>,
    pub(super) claims: Vec<Term>,
}

pub(super) type Definitions = BTreeMap<String, Rc<Definition>>;

/// What the names of a statement mean.
#[derive(Clone, Default)]
pub(super) struct Context {
    pub declarations: BTreeMap<String, Declaration>,
    pub definitions: Definitions,
    pub datatypes: BTreeMap<String, Rc<Datatype>>,
    pub variables: Rc<Domains>,
    /// The types that are defined as a larger one, since only that is known of them.
    pub subtypes: BTreeSet<String>,
    /// The names whose declarations are not understood.
    pub unread: BTreeMap<String, Problem>,
}

/// What variables range over, where they are bound without a domain.
pub(super) type Domains = BTreeMap<String, Result<Term, Problem>>;

/// A constant or function of which only the type is known, if that.
#[derive(Clone, Default)]
pub(super) struct Declaration {
    pub parameters: Vec<Option<Term>>,
    pub domain: Option<Term>,
    /// It has another value in the next state.
    pub is_variable: bool,
}

pub(super) struct Datatype {
    pub name: String,
    pub parameters: Vec<String>,
    /// Each constructor, with its selectors and their sorts.
    pub constructors: Vec<(String, Vec<(String, Term)>)>,
}

#[derive(Clone)]
pub(super) struct Hypothesis {
    pub label: String,
    /// Where the prover has it, in words.
    pub origin: String,
    pub term: Term,
}

impl Prover {
    /// What a name means if the goal does not define it.
    pub(super) fn standard(self, name: &str, arity: usize) -> Option<Op> {
        match self {
            Self::Pvs => pvs::standard(name, arity),
            Self::Tlaps => tla::standard(name, arity),
            Self::Smt => smt::standard(name),
        }
    }
}
