//! From a statement to a typed goal.
//!
//! What a term means may depend on a type that is only learnt later, as for `f[x]`. So the whole
//! statement is lowered again and again, while the types of its parts are kept and refined. Only
//! the pass that learns nothing new counts.

mod binding;
mod bits;
mod calls;
mod data;
mod instances;
mod logic;
mod marks;
mod membership;
mod numbers;
mod reals;
mod scope;
mod sequences;
mod sequent;
mod sets;
mod sorts;
mod terms;
mod types;
mod undefined;
mod unfolding;
mod untyped;

use std::collections::{BTreeMap, HashMap};

use super::code::{Code, Shape};
use super::problem::{Result, quoted};
use super::term::{DEEPEST, Term, too_deep};
use super::{Goal, Place, Problem, Prover, Statement};
use crate::{Builtin, Expr, Operator};
use instances::Instances;
use reals::{Reals, Signs};
use scope::{Position, Variables};
use types::{Kind, Ty, Types};

const MOST_PASSES: usize = 100;
const MOST_STEPS: usize = 300_000;
/// Definitions add their depth to that of the terms that use them.
const MOST_FRAMES: usize = 8 * DEEPEST;

impl Statement {
    /// A Rust function that merely shares a definition's name is not used if it does not fit.
    fn lower_with(&self, code: &Code, reals: &Reals) -> Result<(Goal, Signs)> {
        let mut retreats = Retreats::default();
        loop {
            let mut lowering = Lowering::new(self, code, &retreats, reals);
            match (lowering.run(), lowering.retreat) {
                (Err(problem), Some((name, retreat))) if !problem.is_excess => {
                    if retreats.insert(name, (retreat, problem.clone())).is_some() {
                        return Err(problem);
                    }
                }
                (goal, _) => return goal.map(|goal| (goal, lowering.pass.signs)),
            }
        }
    }
}

/// What to do without, for a function that has both a definition and Rust code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Retreat {
    Code,
    Definition,
}

type Retreats = BTreeMap<String, (Retreat, Problem)>;

#[derive(Clone)]
struct Value {
    expr: Expr,
    ty: Ty,
}

/// What to take a type for if nothing says.
enum Guess {
    /// What a bound function gives. These come first.
    Rust(Shape),
    /// A Rust type that only a name suggests.
    Namesake(Shape),
    Kind(Kind),
}

/// A term, as it is used in one place.
type Site = (scope::Frame, usize, usize);

struct Lowering<'a> {
    statement: &'a Statement,
    code: &'a Code,
    retreats: &'a Retreats,
    reals: &'a Reals,
    /// What might get past the problem that has come up.
    retreat: Option<(String, Retreat)>,
    types: Types,
    slots: HashMap<Site, Ty>,
    variables: Variables,
    instances: Instances,
    position: Position,
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    steps: usize,
    depth: usize,
    guesses: Vec<(Ty, Guess, Place)>,
    /// The names that mean nothing so far, with their numbers of arguments.
    missing: BTreeMap<String, (Place, usize)>,
    /// The outermost function with Rust code whose definition has one of those.
    incomplete: Option<String>,
    unclear: Option<Problem>,
    datatypes: sorts::Datatypes,
    signs: Signs,
    /// The last set that was taken for a larger or smaller one, which only an input can bear.
    approximated: Option<Problem>,
    limits: Vec<String>,
    notes: Vec<String>,
}

impl<'a> Lowering<'a> {
    fn new(
        statement: &'a Statement,
        code: &'a Code,
        retreats: &'a Retreats,
        reals: &'a Reals,
    ) -> Self {
        Self {
            statement,
            code,
            retreats,
            reals,
            retreat: None,
            types: Types::default(),
            slots: HashMap::new(),
            variables: Variables::default(),
            instances: Instances::default(),
            position: Position::default(),
            pass: Pass::default(),
        }
    }

    fn run(&mut self) -> Result<Goal> {
        for _ in 0..MOST_PASSES {
            self.pass = Pass::default();
            self.types.begin_pass();
            self.instances.begin_pass();
            let sequent = self.sequent()?;
            if !self.types.has_changed {
                self.guess()?;
            }
            if !self.types.has_changed {
                self.complain()?;
                self.types.ground();
            }
            if !self.types.has_changed {
                return self.goal(sequent);
            }
        }
        Err(self.statement.place.problem("the types in this goal cannot be worked out"))
    }

    fn guess(&mut self) -> Result<()> {
        let mut guesses = std::mem::take(&mut self.pass.guesses);
        if guesses.iter().any(|(_, guess, _)| matches!(guess, Guess::Rust(_))) {
            guesses.retain(|(_, guess, _)| matches!(guess, Guess::Rust(_)));
        }
        for (ty, guess, place) in guesses {
            if self.types.kind(ty) == Kind::Unknown {
                let guessed = match guess {
                    Guess::Rust(shape) | Guess::Namesake(shape) => self.type_of(&shape),
                    Guess::Kind(kind) => self.types.make(kind),
                };
                self.unify(ty, guessed, place)?;
            }
        }
        Ok(())
    }

    fn complain(&mut self) -> Result<()> {
        let Some(&(place, _)) = self.pass.missing.values().min() else {
            return self.pass.unclear.take().map_or(Ok(()), Err);
        };
        self.retreat = self.pass.incomplete.take().map(|name| (name, Retreat::Definition));
        let each = self.pass.missing.iter().map(|(name, &(_, arity))| self.lack(name, arity));
        Err(place.problem(Vec::from_iter(each).join("; ")))
    }

    fn prover(&self) -> Prover {
        self.statement.prover
    }

    fn spend(&mut self, place: Place) -> Result<()> {
        self.pass.steps += 1;
        match self.pass.steps {
            ..MOST_STEPS => Ok(()),
            _ => Err(place.excess("the goal is too large, once its definitions are expanded")),
        }
    }

    fn deeper<T>(&mut self, place: Place, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.spend(place)?;
        if self.pass.depth > MOST_FRAMES {
            return Err(too_deep(place));
        }
        self.pass.depth += 1;
        let result = work(self);
        self.pass.depth -= 1;
        result
    }

    fn limit(&mut self, words: &str) {
        if !self.pass.limits.iter().any(|known| known == words) {
            self.pass.limits.push(words.to_owned());
        }
    }

    /// A type that every pass has for this term. The number tells several apart.
    fn slot(&mut self, term: &Term, number: usize) -> Ty {
        let site = (self.position.frame, term.id(), number);
        *self.slots.entry(site).or_insert_with(|| self.types.make(Kind::Unknown))
    }

    /// Stands for a term whose meaning this pass cannot tell.
    fn pending(&mut self, term: &Term, unknown: Ty, guess: Option<Guess>) -> Value {
        self.pass.guesses.extend(guess.map(|guess| (unknown, guess, term.place())));
        self.pass.unclear.get_or_insert(term.place().problem("the type here cannot be worked out"));
        Value { expr: Expr::Bool(true), ty: self.slot(term, 0) }
    }

    fn value(&mut self, expr: Expr, kind: Kind) -> Value {
        Value { expr, ty: self.types.make(kind) }
    }

    fn unify(&mut self, found: Ty, wanted: Ty, place: Place) -> Result<()> {
        self.types.unify(found, wanted).map_err(|clash| place.problem(clash))
    }

    fn require(&mut self, ty: Ty, kind: Kind, place: Place) -> Result<()> {
        let wanted = self.types.make(kind);
        self.unify(ty, wanted, place)
    }

    fn mismatch(&self, wanted: &str, found: Ty, place: Place) -> Problem {
        place.problem(format!("expected {wanted}, but found {}", self.types.describe(found)))
    }

    /// An integer is also a fraction, and a fraction may be an integer.
    fn coerce(&mut self, Value { expr, ty }: Value, wanted: Ty, place: Place) -> Result<Expr> {
        match (self.types.kind(ty), self.types.kind(wanted)) {
            (Kind::Int | Kind::Unknown, Kind::Ratio) => {
                self.require(ty, Kind::Int, place)?;
                Ok(builtin(Builtin::ToRatio, [expr]))
            }
            (Kind::Ratio, Kind::Int) => self.share([expr], |this, [fraction]| {
                this.pass.signs.misuses += 1;
                let why = Expr::Unspecified("a fraction is used as an integer".to_owned());
                Ok(numbers::is_whole(&fraction).choice(builtin(Builtin::Floor, [fraction]), why))
            }),
            _ => self.unify(ty, wanted, place).map(|()| expr),
        }
    }

    /// Values of one type.
    fn join(&mut self, values: Vec<Value>, term: &Term) -> Result<(Vec<Expr>, Ty)> {
        let ratio = values.iter().find(|value| self.types.kind(value.ty) == Kind::Ratio);
        let ty =
            ratio.or(values.first()).map(|value| value.ty).unwrap_or_else(|| self.slot(term, 1));
        let all = values.into_iter().map(|value| self.coerce(value, ty, term.place()));
        Ok((all.collect::<Result<_>>()?, ty))
    }

    fn lower_as(&mut self, term: &Term, kind: Kind) -> Result<Expr> {
        let wanted = self.types.make(kind);
        self.lower_to(term, wanted)
    }

    fn lower_to(&mut self, term: &Term, wanted: Ty) -> Result<Expr> {
        let value = self.lower(term)?;
        self.coerce(value, wanted, term.place())
    }

    fn lower_all(&mut self, terms: &[Term]) -> Result<Vec<Value>> {
        terms.iter().map(|term| self.lower(term)).collect()
    }
}

fn builtin<const N: usize>(builtin: Builtin, operands: [Expr; N]) -> Expr {
    Expr::Builtin(builtin, operands.into())
}

/// Without the parts that are plainly true.
fn all(parts: impl IntoIterator<Item = Expr>) -> Expr {
    Expr::all(parts.into_iter().filter(|part| *part != Expr::Bool(true)))
}

fn implies(premise: Expr, conclusion: Expr) -> Expr {
    match premise {
        Expr::Bool(true) => conclusion,
        _ => premise.binary(Operator::Implies, conclusion),
    }
}

fn operands<'t, const N: usize>(term: &Term, parts: &'t [Term]) -> Result<&'t [Term; N]> {
    parts.try_into().map_err(|_| wrong_count(term, N, parts.len()))
}

fn wrong_count(term: &Term, wanted: usize, found: usize) -> Problem {
    let what = match term.form() {
        super::term::Form::Call(name, _) => quoted(name),
        _ => "this".to_owned(),
    };
    let plural = if wanted == 1 { "" } else { "s" };
    term.place().problem(format!("{what} takes {wanted} argument{plural}, not {found}"))
}
