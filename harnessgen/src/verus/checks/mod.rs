//! Writes the checks into one executable function. `runtime/kani/spec/clause.rs` runs them.

mod body;
mod contract;
mod ghost;
mod loops;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use refute_specs::rust::{IMPORTS, Writer};
use refute_specs::{Expr, Theory};

use super::index::{Function, Home, Index};
use super::lower::{Lowered, Lowering, Source};
use super::translation::HOME;
use super::{Part, Refusals, Translation, Why};
use crate::Change;

const CLAUSES: &str = "::kani::spec::clause";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimKind {
    /// All of a function, which claims at least not to panic.
    Function,
    Precondition,
    Postcondition,
    Invariant,
    /// The `ensures` of a loop.
    LoopExit,
    Assertion,
}

impl ClaimKind {
    /// Whether it only serves the proof of the contract.
    pub fn is_hint(self) -> bool {
        matches!(self, Self::Invariant | Self::LoopExit | Self::Assertion)
    }
}

/// Something that a function claims, and that Verus may fail to prove.
#[derive(Clone, Debug)]
pub struct Claim {
    pub kind: ClaimKind,
    /// From the root, as places are shown.
    pub file: PathBuf,
    /// Lines and columns, from 1.
    pub extent: Range<(u32, u32)>,
    pub text: String,
    /// For [`crate::Switch::Clause`].
    pub key: u64,
    /// The line of the name of the function that it is checked in.
    pub function_line: u32,
}

pub(super) use contract::{declare_parameters, postcondition, postconditions, preconditions};

pub(super) struct Checks<'a, 'o> {
    function: &'a Function<'a>,
    theory: &'a Theory,
    refusals: &'a Refusals,
    paths: &'a [&'a Path],
    lowering: Lowering<'a>,
    out: &'o mut Translation,
    /// The definitions that the checks need.
    reached: &'o mut BTreeSet<usize>,
    /// Each parameter as a place, and whether its value on entry is needed.
    parameters: Vec<(String, bool)>,
    /// How many variables have been made up.
    variables: usize,
}

impl<'a, 'o> Checks<'a, 'o> {
    pub fn add(
        function: &'a Function<'a>,
        index: &'a Index<'a>,
        theory: &'a Theory,
        refusals: &'a Refusals,
        paths: &'a [&'a Path],
        out: &'o mut Translation,
        reached: &'o mut BTreeSet<usize>,
    ) {
        let lowering = Lowering::new(index, function.home, Some(&function.signature.generics));
        Self {
            function,
            theory,
            refusals,
            paths,
            lowering,
            out,
            reached,
            parameters: Vec::new(),
            variables: 0,
        }
        .contract();
    }

    fn part(&self, offset: usize, layer: u8) -> Part {
        Part::at(self.function.home.file, offset, layer)
    }

    fn number(&mut self) -> usize {
        self.variables += 1;
        self.variables
    }

    fn change(&mut self, change: Change, part: Option<Part>) {
        self.out.changes.push((self.function.home.file, change, part));
    }

    /// Insertions at one offset come in the order in which they are made.
    fn insert(&mut self, offset: usize, text: String, part: Option<Part>) {
        self.change(
            Change { rank: self.out.changes.len() as i64, ..Change::insert(offset, text) },
            part,
        );
    }

    /// An error if rustc has refused the part.
    fn lower(
        &mut self,
        part: Part,
        lower: impl FnOnce(&mut Lowering<'a>) -> Result<Expr, Why>,
    ) -> Result<Lowered, Why> {
        self.refusals.get(&part).map_or_else(|| self.lowering.whole(lower), |why| Err(why.clone()))
    }

    /// A closure that gives the value, or for an error an unspecified one.
    fn closure(&mut self, lowered: &Result<Lowered, Why>) -> String {
        let Lowered { value, reads } = match lowered {
            Ok(lowered) => lowered,
            Err(why) => return format!("|| ::kani::spec::unspecified(&{why:?})"),
        };
        self.reached.extend(self.theory.reached_from(value));
        let (mut writer, mut names, mut values) =
            (Writer::new(self.theory, HOME), String::new(), String::new());
        for (name, source) in reads {
            writer.declare(name, None);
            names += &format!("{name}, ");
            values += &match source {
                Source::Place(place) => format!("::kani::spec::lift!({place}), "),
                Source::Parameter(index) => {
                    format!("::kani::spec::lift!({}), ", self.parameters[*index].0)
                }
                Source::Ghost(number) => format!("__refute_ghost_{number}.clone(), "),
                Source::Entry(index) => {
                    self.parameters[*index].1 = true;
                    format!("::core::clone::Clone::clone(&__refute_entry_{index}), ")
                }
            };
        }
        // The user's own names are read before any of ours can hide them.
        format!(
            "|| {{ let ({names}) = ({values}); {{ use ::kani::spec; {IMPORTS} {} }} }}",
            writer.expression(value)
        )
    }

    /// Notes a claim, and gives its `Clause` as Rust.
    fn clause(
        &mut self,
        kind: ClaimKind,
        home: Home,
        range: Range<usize>,
        message: &str,
    ) -> String {
        let (file, extent) = (
            self.paths[home.file].to_owned(),
            home.blocks.position(range.start)..home.blocks.position(range.end),
        );
        let place = format!("{}:{}:{}", file.display(), extent.start.0, extent.start.1);
        let (key, function_line) = (
            crate::stable_hash(&place) >> 8,
            self.function.signature.ident.span().start().line as u32,
        );
        let text = if kind == ClaimKind::Function {
            self.function.signature.ident.to_string()
        } else {
            home.blocks.quote(range)
        };
        self.out.claims.push(Claim { kind, file, extent, text, key, function_line });
        format!(
            "(const {{ &{CLAUSES}::Clause {{ place: {place:?}, message: {message:?}, key: {key}, is_hint: {} }} }})",
            kind.is_hint()
        )
    }

    /// `rounds` is the variable that counts those of its loop.
    fn check(
        &mut self,
        clause: &str,
        rounds: Option<&str>,
        lowered: &Result<Lowered, Why>,
    ) -> String {
        let rounds = rounds.map_or("None".to_owned(), |rounds| format!("Some({rounds})"));
        format!(" {clause}.check(::core::option::Option::{rounds}, {}); ", self.closure(lowered))
    }
}

/// Lists an assumption. `src/assumptions.rs` reads the label.
fn assumption(name: &str, origin: &str, statement: &str, reason: &str, condition: &str) -> String {
    let label = [name, origin, statement, reason].join("\0");
    format!(
        " {{ const LABEL: &str = {label:?}; ::kani::internal::__refute_assume_labelled(::kani::review::assumed({condition}), const {{ LABEL.as_ptr() }}, const {{ LABEL.len() }}); }} "
    )
}
