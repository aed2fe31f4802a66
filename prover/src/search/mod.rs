//! The loop: try the cheapest tier, attack the goal, propose steps, check that they suffice, recurse.

mod advisor;
mod facts;
mod instances;
mod rules;

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use refute_specs::{Expr, Type};

pub use advisor::Advisor;

use crate::evaluate::Assignment;
use crate::kernel::{self, Kernel, Setting, locked};
use crate::library::Library;
use crate::parallel;
use crate::proof::{End, Lemma, Move, Step, lemmas_behind};
use crate::sequent::Sequent;
use crate::terms::conjuncts;

/// For a question about a guess, for any other, and for a goal that nothing else has settled.
pub const GLANCE: Duration = Duration::from_millis(400);
pub const PATIENCE: Duration = Duration::from_millis(1000);
const LAST_RESORT: Duration = Duration::from_secs(4);
/// How often calls are unfolded and lemmas added: at first, and for a goal that has resisted that.
const FEW_ROUNDS: usize = 2;
const MANY_ROUNDS: usize = 6;

#[derive(Clone, Copy)]
pub struct Limits {
    /// How deeply proposed steps may nest.
    pub depth: usize,
    /// How often the model is asked about one goal.
    pub attempts: usize,
    /// How many entries of the library each goal gets.
    pub retrieved: usize,
    pub jobs: usize,
}

/// Why a goal was not proved.
#[derive(Clone)]
pub enum Stuck {
    False(Assignment),
    Open,
}

/// A way to take a goal apart.
#[derive(Clone, PartialEq)]
pub enum Proposal {
    Cases(Expr),
    Cut(Vec<Expr>),
}

type Lemmas = Vec<Arc<Lemma>>;

pub struct Search<'a> {
    pub kernel: &'a Kernel<'a>,
    pub library: &'a Library<'a>,
    pub advisor: Option<&'a Advisor<'a>>,
    pub limits: Limits,
    /// What has come of each goal that was not easy.
    hard: Mutex<Vec<(Sequent, Option<Step>)>>,
    /// What has been shown of each recursive function.
    facts: Mutex<HashMap<String, Arc<OnceLock<Lemmas>>>>,
}

/// Where in the tree a goal is.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// The conclusions of the goals above it.
    above: &'a [Expr],
    /// It is under no guess of the built-in rules, on which no call of a model is spent.
    may_ask: bool,
    /// Another candidate has won.
    is_moot: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Search<'a> {
    pub fn new(
        kernel: &'a Kernel<'a>,
        library: &'a Library<'a>,
        advisor: Option<&'a Advisor<'a>>,
        limits: Limits,
    ) -> Self {
        Self { kernel, library, advisor, limits, hard: Mutex::default(), facts: Mutex::default() }
    }

    /// Without taking it apart. The step may have moves that it does not need.
    pub fn at_once(&self, sequent: &Sequent, patience: Duration) -> Option<Step> {
        if self.kernel.is_spent() {
            return None;
        }
        let is_recursive = !self.kernel.functions_in(sequent).is_empty();
        // A solver that looks in vain for values of a recursive function takes all its time.
        let direct =
            self.kernel.directly(sequent, if is_recursive { patience / 8 } else { patience });
        direct
            .map(Step::from)
            .or_else(|| self.with_moves(sequent, &self.lemmas_for(sequent), FEW_ROUNDS, patience))
    }

    /// Proves it at once, or else attacks it.
    pub fn easily(&self, sequent: &Sequent) -> Result<Step, Stuck> {
        match self.at_once(sequent, PATIENCE) {
            Some(step) => Ok(self.trimmed(sequent, step, None)),
            None => Err(self.kernel.attack(sequent).map_or(Stuck::Open, Stuck::False)),
        }
    }

    pub fn prove(&self, sequent: &Sequent) -> Result<Step, Stuck> {
        // A goal comes up again with other invariants, and on other paths.
        let alike = Vec::from_iter(
            locked(&self.hard)
                .iter()
                .filter(|(other, _)| other.conclusion == sequent.conclusion)
                .cloned(),
        );
        let still_holds = |step: &&Step| {
            self.kernel
                .check(sequent, step, "", Setting { lemma: None, patience: PATIENCE })
                .is_ok()
        };
        if let Some(step) = alike.iter().filter_map(|(_, step)| step.as_ref()).find(still_holds) {
            return Ok(step.clone());
        } else if alike.iter().any(|(other, _)| other == sequent) {
            return Err(Stuck::Open);
        }
        let outcome =
            self.attempt(sequent, Place { above: &[], may_ask: true, is_moot: &|| false });
        if !matches!(&outcome, Ok(step) if step.is_direct())
            && !matches!(outcome, Err(Stuck::False(_)))
        {
            locked(&self.hard).push((sequent.clone(), outcome.clone().ok()));
        }
        outcome
    }

    fn attempt(&self, sequent: &Sequent, place: Place<'_>) -> Result<Step, Stuck> {
        if self.kernel.is_spent() || (place.is_moot)() {
            return Err(Stuck::Open);
        } else if let settled @ (Ok(_) | Err(Stuck::False(_))) = self.easily(sequent) {
            return settled;
        }
        if let parts @ [_, _, ..] = &conjuncts(&sequent.conclusion)[..] {
            let prove = |&part: &&Expr| {
                Ok((part.clone(), self.attempt(&sequent.concluding(part.clone()), place)?))
            };
            return Ok(End::Split(parts.iter().map(prove).collect::<Result<_, _>>()?).into());
        }
        if place.above.len() >= self.limits.depth {
            return Err(Stuck::Open);
        }
        let above = [place.above, std::slice::from_ref(&sequent.conclusion)].concat();
        let (inner, is_top) = (Place { above: &above, ..place }, place.above.is_empty());
        let step = (self.like_an_example(sequent))
            .or_else(|| {
                Some(self.trimmed(
                    sequent,
                    self.with_moves(sequent, &[], MANY_ROUNDS, GLANCE)?,
                    None,
                ))
            })
            .or_else(|| {
                self.first_of(
                    sequent,
                    &rules::proposals(sequent),
                    Place { may_ask: false, ..inner },
                )
                .ok()
            })
            .or_else(|| is_top.then(|| self.kernel.directly(sequent, LAST_RESORT))?.map(Step::from))
            .or_else(|| self.as_advised(sequent, inner));
        step.ok_or(Stuck::Open)
    }

    /// What is known of its functions, and the nearest lemmas of the library.
    fn lemmas_for(&self, sequent: &Sequent) -> Vec<Arc<Lemma>> {
        let mut lemmas = Vec::from_iter(
            self.kernel
                .functions_in(sequent)
                .iter()
                .flat_map(|function| self.facts_about(function)),
        );
        if instances::has_subjects(sequent) {
            for entry in self.library.nearest(sequent, self.limits.retrieved, self.kernel.deadline)
            {
                let fitting = entry.lemma().filter(|lemma| instances::may_fit(lemma, sequent));
                lemmas.extend(fitting.and_then(|lemma| self.adopt(lemma, &entry.proof.lemmas)));
            }
        }
        lemmas.dedup_by(|a, b| Arc::ptr_eq(a, b));
        lemmas
    }

    /// Checks a lemma of the library, after those that it rests on.
    fn adopt(&self, lemma: &Lemma, neighbours: &[Lemma]) -> Option<Arc<Lemma>> {
        let establish = |lemma: &Lemma| match self.kernel.lemma(&lemma.name) {
            Some(known) => (known.claim == lemma.claim).then_some(known),
            None => self.kernel.establish(lemma, "", LAST_RESORT).ok(),
        };
        lemmas_behind([&lemma.proof], &Vec::from_iter(neighbours))
            .into_iter()
            .try_for_each(|earlier| establish(earlier).map(drop))?;
        establish(lemma)
    }

    /// Unfolds more and more, and adds every instance of the lemmas that fits.
    fn with_moves(
        &self,
        sequent: &Sequent,
        lemmas: &[Arc<Lemma>],
        rounds: usize,
        patience: Duration,
    ) -> Option<Step> {
        let unfoldings =
            Vec::from_iter(self.kernel.functions_in(sequent).into_iter().map(Move::Unfold));
        let apply = |sequent: Sequent, moves: &[Move]| {
            moves.iter().fold(sequent, |sequent, each| {
                self.kernel.apply(&sequent, each, None).unwrap_or(sequent)
            })
        };
        let (mut moves, mut sequent) = (Vec::new(), sequent.clone());
        for _ in 0..rounds {
            let unfolded = apply(sequent.clone(), &unfoldings);
            let uses = instances::of(lemmas, &unfolded, &moves, self.kernel);
            let next = apply(unfolded, &uses);
            if next == sequent {
                break;
            }
            moves.extend(unfoldings.iter().cloned().chain(uses));
            sequent = next;
            if let Some(end) = self.kernel.directly(&sequent, patience) {
                return Some(Step { moves, end });
            }
        }
        None
    }

    /// Without the moves that it can do without.
    fn trimmed(&self, sequent: &Sequent, mut step: Step, lemma: Option<&Lemma>) -> Step {
        let mut size = step.moves.len().div_ceil(2);
        while size > 0 {
            for start in (0..step.moves.len()).step_by(size).rev() {
                let mut fewer = step.clone();
                fewer.moves.drain(start..(start + size).min(step.moves.len()));
                if self
                    .kernel
                    .check(sequent, &fewer, "", Setting { lemma, patience: GLANCE / 4 })
                    .is_ok()
                {
                    step = fewer;
                }
            }
            size = if size == 1 { 0 } else { size.div_ceil(2).min(step.moves.len()) };
        }
        step
    }

    /// Tries the steps that proved the nearest goals, with this goal's variables for theirs.
    fn like_an_example(&self, sequent: &Sequent) -> Option<Step> {
        self.library
            .nearest(sequent, self.limits.retrieved, self.kernel.deadline)
            .into_iter()
            .find_map(|entry| {
                let step = entry.example()?;
                let behind = lemmas_behind([step], &Vec::from_iter(&entry.proof.lemmas));
                behind
                    .into_iter()
                    .try_for_each(|lemma| self.adopt(lemma, &entry.proof.lemmas).map(drop))?;
                let step = instances::renamed(step, &entry.claim, &sequent.conclusion);
                self.kernel
                    .check(sequent, &step, "", Setting { lemma: None, patience: PATIENCE })
                    .ok()
                    .map(|()| step)
            })
    }

    /// Tries several at once. The error says what went wrong with each.
    fn first_of(
        &self,
        sequent: &Sequent,
        proposals: &[Proposal],
        place: Place<'_>,
    ) -> Result<Step, Vec<String>> {
        let (has_winner, jobs) =
            (AtomicBool::new(false), if place.above.len() == 1 { self.limits.jobs } else { 1 });
        let is_moot = || has_winner.load(Relaxed) || (place.is_moot)();
        let outcomes = parallel::map(jobs, proposals, |proposal| {
            self.follow(sequent, proposal, Place { is_moot: &is_moot, ..place })
                .inspect(|_| has_winner.store(true, Relaxed))
        });
        let (steps, faults): (Vec<_>, Vec<_>) = outcomes.into_iter().partition(Result::is_ok);
        steps
            .into_iter()
            .flatten()
            .next()
            .ok_or_else(|| faults.into_iter().filter_map(Result::err).collect())
    }

    /// The error is feedback for whoever proposed it.
    fn follow(
        &self,
        sequent: &Sequent,
        proposal: &Proposal,
        place: Place<'_>,
    ) -> Result<Step, String> {
        let admit = |claim: &Expr| self.kernel.admit(claim, &Type::Bool, &sequent.variables);
        let prove = |goal: &Sequent| {
            self.attempt(goal, place).map_err(|stuck| match stuck {
                Stuck::False(values) => format!("`{}` is false for {values}", goal.conclusion),
                Stuck::Open => {
                    format!("`{}` could not be proved; it needs smaller steps", goal.conclusion)
                }
            })
        };
        if (place.is_moot)() {
            return Err(String::new());
        }
        let claims = match proposal {
            Proposal::Cases(test) => {
                let [yes, no] = kernel::cases(sequent, admit(test)?);
                return Ok(End::Cases(test.clone(), [prove(&yes)?, prove(&no)?].into()).into());
            }
            Proposal::Cut(claims) => claims,
        };
        let mut goals = kernel::cut(sequent, claims.iter().map(admit).collect::<Result<_, _>>()?);
        let rest = goals.pop().expect("the goal itself is last");
        for (goal, claim) in goals.iter().zip(claims) {
            if place.above.contains(&goal.conclusion) {
                return Err(format!("`{claim}` is the goal itself, which is circular"));
            } else if let Some(values) = self.kernel.attack(goal) {
                return Err(format!("`{claim}` is false for {values}"));
            }
        }
        let last =
            self.at_once(&rest, PATIENCE).ok_or("together the steps do not imply the goal")?;
        let steps = goals
            .iter()
            .zip(claims)
            .map(|(goal, claim)| Ok((claim.clone(), prove(goal)?)))
            .collect::<Result<_, String>>()?;
        Ok(End::Cut(steps, self.trimmed(&rest, last, None).into()).into())
    }

    fn as_advised(&self, sequent: &Sequent, place: Place<'_>) -> Option<Step> {
        let (advisor, mut feedback) = (self.advisor.filter(|_| place.may_ask)?, Vec::new());
        let examples = self.library.nearest(sequent, self.limits.retrieved, self.kernel.deadline);
        for _ in
            (0..self.limits.attempts).take_while(|_| !self.kernel.is_spent() && !(place.is_moot)())
        {
            let faults = match advisor.decompose(sequent, &examples, &feedback, self.kernel)? {
                Ok(proposals) => match self.first_of(sequent, &proposals, place) {
                    Ok(step) => return Some(step),
                    Err(faults) => faults,
                },
                Err(fault) => vec![fault],
            };
            advisor.note(&faults);
            feedback.extend(faults);
        }
        None
    }
}
