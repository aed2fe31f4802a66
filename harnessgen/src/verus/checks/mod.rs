//! Writes the checks into one executable function. `runtime/kani/spec/clause.rs` runs them.

mod body;
mod contract;
mod ghost;
mod loops;
mod signature;
mod types;
mod unfollowed;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use refute_specs::{Expr, Name, Theory};

pub(super) use signature::{declare_parameters, postcondition, postconditions, preconditions};

use super::index::{Function, Home, Index};
use super::lower::{Lowered, Lowering, Source};
use super::translation::HOME;
use super::{Part, Refusals, Translation, Why};
use crate::Change;
use crate::formula::{self, Read};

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
    /// Ghost code, within which only some claims are checked.
    Proof,
    /// A call of a lemma whose preconditions are checked.
    LemmaCall,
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
    closed: BTreeSet<usize>,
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
        let parameters = Vec::new();
        Self {
            function,
            theory,
            refusals,
            paths,
            lowering,
            out,
            reached,
            parameters,
            variables: 0,
            closed: BTreeSet::new(),
        }
        .contract();
    }

    fn part(&self, offset: usize, layer: usize) -> Part {
        Part::at(self.function.home.file, offset, layer)
    }

    fn number(&mut self) -> usize {
        self.variables += 1;
        self.variables
    }

    fn change(&mut self, change: Change, part: Option<Part>) {
        self.out.add(self.function.home.file, change, part);
    }

    /// Insertions at one offset come in the order in which they are made. They lie around those of
    /// any patch: before them, until [`Self::close`] has been called there, and then after them.
    fn insert(&mut self, offset: usize, text: String, part: Option<Part>) {
        let outermost =
            if self.closed.contains(&offset) { i64::MAX / 4 * 3 } else { i64::MIN / 4 * 3 };
        let rank = outermost + self.out.changes.len() as i64;
        self.change(Change { rank, ..Change::insert(offset, text) }, part);
    }

    fn close(&mut self, offset: usize, text: String, part: Option<Part>) {
        self.closed.insert(offset);
        self.insert(offset, text, part);
    }

    /// An error if rustc has refused the part.
    fn lower(
        &mut self,
        part: Part,
        lower: impl FnOnce(&mut Lowering<'a>) -> Result<Expr, Why>,
    ) -> Result<Lowered, Why> {
        self.refusals.get(&part).map_or_else(|| self.lowering.whole(lower), |why| Err(why.clone()))
    }

    /// The arguments that tell the engine of the value in a proof, and an expression that computes it.
    /// For an error the value is unspecified.
    fn evaluations(&mut self, lowered: &Result<Lowered, Why>) -> (String, String) {
        let Lowered { value, reads } = match lowered {
            Ok(lowered) => lowered,
            Err(why) => {
                return ("\"\", &[]".to_owned(), format!("::kani::spec::unspecified(&{why:?})"));
            }
        };
        self.reached.extend(self.theory.reached_from(value));
        let read = |(name, source): &(Name, Source)| match source {
            Source::Place(place) => Read::of_place(name, place),
            Source::Parameter(index) => Read::of_place(name, &self.parameters[*index].0),
            Source::Ghost(number) => Read {
                name: name.clone(),
                value: format!("__refute_ghost_{number}.clone()"),
                handle: format!("__refute_ghost_{number}.handle()"),
            },
            Source::Entry(index) => {
                self.parameters[*index].1 = true;
                Read {
                    name: name.clone(),
                    value: format!("__refute_entry_{index}.ghost_value()"),
                    handle: format!("__refute_entry_{index}.handle()"),
                }
            }
        };
        let reads = Vec::from_iter(reads.iter().map(read));
        (
            formula::described(value, self.theory, &reads),
            formula::computed(value, self.theory, HOME, &reads),
        )
    }

    /// A closure that says whether a claim holds.
    fn closure(&mut self, lowered: &Result<Lowered, Why>) -> String {
        let (described, computed) = self.evaluations(lowered);
        match lowered {
            Ok(_) => format!("|| {}", formula::holds(&described, &computed)),
            Err(_) => format!("|| {computed}"),
        }
    }

    fn ghost(&mut self, lowered: &Result<Lowered, Why>) -> String {
        let (described, computed) = self.evaluations(lowered);
        format!("{CLAUSES}::Ghost::new(|| ::kani::logic::apply({described}), || {computed})")
    }

    fn describe(&self, kind: ClaimKind, home: Home, range: Range<usize>) -> Claim {
        let (file, name) = (self.paths[home.file].to_owned(), &self.function.signature.ident);
        let extent = home.blocks.position(range.start)..home.blocks.position(range.end);
        let text =
            if kind == ClaimKind::Function { name.to_string() } else { home.blocks.quote(range) };
        Claim {
            kind,
            key: crate::stable_hash((&file, extent.start)) >> 8,
            file,
            extent,
            text,
            function_line: name.span().start().line as u32,
        }
    }

    /// Checks a claim at `at`. If rustc refuses that, `part` is blamed.
    fn check(
        &mut self,
        at: usize,
        claim: Claim,
        how: Check,
        lowered: &Result<Lowered, Why>,
        part: Part,
    ) {
        let (message, call) = match how {
            Check::Always(message) => (message, "check(::core::option::Option::None".to_owned()),
            Check::InLoop(message, rounds) => {
                (message, format!("check(::core::option::Option::Some({rounds})"))
            }
            Check::BeforeRound(message, rounds) => (message, format!("keep({rounds}")),
            Check::OfResult(message) => (message, "ensure(&__refute_call".to_owned()),
            Check::OfCaller(message) => (message, "require(&__refute_call".to_owned()),
        };
        let text = format!(" {}.{call}, {}); ", claim.clause(message), self.closure(lowered));
        self.insert(at, text, lowered.is_ok().then_some(part));
        self.out.changes.last_mut().expect("it has just been added").stands_for =
            Some((claim.file.clone(), claim.extent.start));
        self.out.claims.push(claim);
    }

    /// An expression for the value of something that is assumed.
    fn given(&mut self, range: Range<usize>, lowered: &Result<Lowered, Why>) -> String {
        format!(
            "{}.given({})",
            self.describe(ClaimKind::Precondition, self.function.home, range).clause(""),
            self.closure(lowered)
        )
    }
}

/// Each has what to say if the claim is false.
enum Check<'t> {
    Always(&'t str),
    /// With the variable that counts the rounds.
    InLoop(&'t str, &'t str),
    /// The same, where `prove` is to take it for the loop's invariant.
    BeforeRound(&'t str, &'t str),
    /// A proof may assume it in place of a call.
    OfResult(&'t str),
    /// The harness assumes it, and any other caller must meet it.
    OfCaller(&'t str),
}

impl Claim {
    /// As the runtime's `Clause`.
    fn clause(&self, message: &str) -> String {
        let (place, is_hint) = (
            format!("{}:{}:{}", self.file.display(), self.extent.start.0, self.extent.start.1),
            self.kind.is_hint(),
        );
        // A fingerprint has only the name of such a static, so that moving the clause reruns nothing.
        let name = if is_hint { "__REFUTE_LABEL_OF_HINT" } else { "__REFUTE_LABEL_OF_CLAUSE" };
        format!(
            "({{ static {name}: {CLAUSES}::Clause = {CLAUSES}::Clause {{ place: {place:?}, message: {message:?}, key: {}, is_hint: {is_hint} }}; &{name} }})",
            self.key
        )
    }
}

/// Lists an assumption. `src/assumptions.rs` reads the label.
fn assumption(name: &str, origin: &str, statement: &str, reason: &str, condition: &str) -> String {
    let label = [name, origin, statement, reason].join("\0");
    format!(
        " {{ const LABEL: &str = {label:?}; ::kani::internal::__refute_assume_labelled(::kani::review::assumed({condition}), const {{ LABEL.as_ptr() }}, const {{ LABEL.len() }}); }} "
    )
}
