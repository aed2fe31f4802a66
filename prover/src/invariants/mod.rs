//! Finds an invariant for each loop, and with them a proof of the program.

mod pruning;
mod runs;
mod templates;

use std::fmt::Write;

use refute_specs::program::{Fact, HazardKind, Loop, Program, Site, Variable};
use refute_specs::{BigInt, Builtin, Expr, Operator, Type, notation};

use crate::evaluate::Assignment;
use crate::goals::{self, Goal, Plan, arrivals, is_told};
use crate::parallel;
use crate::proof::{Induction, Proof, Step, lemmas_behind};
use crate::search::{GLANCE, PATIENCE, Search, Stuck};
use crate::terms::{conjuncts, distinct};
use pruning::{Candidate, Dropped, Origin, claims};
use templates::Templates;

const MOST_GUESSES: usize = 120;
const MOST_MEASURES: usize = 12;

/// Why there is no proof.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    pub site: Site,
    pub what: String,
    /// Values that break it. No run need come to them.
    pub state: Option<String>,
}

struct Attempt<'a> {
    search: &'a Search<'a>,
    program: &'a Program,
    states: Vec<Vec<Assignment>>,
    /// All that have been put forward, for each loop.
    offered: Vec<Vec<Candidate>>,
    /// Those that are inductive together.
    kept: Vec<Vec<Candidate>>,
    dropped: Vec<Dropped>,
}

fn state(stuck: &Stuck) -> Option<String> {
    if let Stuck::False(values) = stuck { Some(values.to_string()).filter(|text| !text.is_empty()) } else { None }
}

/// Leaves out those that plainly change nothing.
fn without_casts(mut whole: Expr, scope: &[Variable]) -> Expr {
    whole.parts_mut().into_iter().for_each(|part| *part = without_casts(part.clone(), scope));
    let Expr::Builtin(cast @ (Builtin::ToInt | Builtin::ToNatural), parts) = &whole else { return whole };
    let is_fitting = |each: &Variable| each.limits.as_ref().is_some_and(|(low, _)| *cast == Builtin::ToInt || *low >= BigInt::ZERO);
    let is_idle = match &parts[0] {
        Expr::Variable(name) => scope.iter().any(|each| each.name == *name && each.ty == Type::Int && is_fitting(each)),
        Expr::Method(_, name, _) => name.as_str() == "len",
        _ => false,
    };
    if is_idle { parts[0].clone() } else { whole }
}

impl Dropped {
    fn complaint(&self) -> String {
        let fault = match (&self.stuck, self.is_on_entry) {
            (Stuck::False(_), true) => "does not follow from what is known when the loop starts",
            (Stuck::False(_), false) => "is not inductive: a round breaks it",
            (Stuck::Open, true) => "could not be shown to hold when the loop starts",
            (Stuck::Open, false) => "could not be shown to be kept by a round",
        };
        format!("the invariant `{}` {fault}", self.candidate.claim)
    }
}

/// The program must be simplified. `earlier` is a proof of it that no longer holds, and offers its invariants.
pub fn prove(search: &Search<'_>, program: &Program, earlier: Option<&Proof>) -> Result<Proof, Obstacle> {
    let (none, states) = (vec![Vec::new(); program.loops.len()], runs::states(search.kernel, program));
    let mut attempt = Attempt { search, program, states, offered: none.clone(), kept: none, dropped: Vec::new() };
    let templates = Vec::from_iter((0..program.loops.len()).map(|at| Templates::new(program, at)));
    for (at, each) in program.loops.iter().enumerate() {
        for (index, claim) in each.stated.iter().enumerate().filter_map(|(index, stated)| Some((index, stated.claim.as_ref()?))) {
            conjuncts(claim).into_iter().for_each(|part| _ = attempt.offer(at, part, Origin::Stated(index)));
        }
        let old = earlier.into_iter().flat_map(|proof| &proof.loops).filter(|old| old.function == each.site.function);
        attempt.guess(at, old.flat_map(|old| old.invariants.clone()).chain(templates[at].plain()).collect());
    }
    attempt.prune();
    if !program.loops.is_empty() && !attempt.suffices() {
        let plain = (attempt.kept.clone(), std::mem::take(&mut attempt.dropped));
        templates.iter().enumerate().for_each(|(at, own)| attempt.guess(at, own.rich()));
        attempt.prune();
        // Out of time, everything is dropped, and that would be blamed on the invariants.
        if search.kernel.is_spent() {
            (attempt.kept, attempt.dropped) = plain;
        }
    }
    let mut feedback = Vec::new();
    for round in 0.. {
        let Err((goal, stuck)) = attempt.steps(&claims(&attempt.kept), &vec![None; program.loops.len() + 1], |goal| matches!(goal, Goal::Hazard(_))) else { break };
        if round == search.limits.attempts || attempt.consult(goal, &mut feedback).is_none() {
            return Err(attempt.obstacle(goal, &stuck));
        }
    }
    // Kani takes such an invariant for a claim, so a wrong one must not go unnoticed.
    let is_unchecked = |dropped: &&Dropped| matches!(dropped.candidate.origin, Origin::Stated(index) if !program.loops[dropped.at].stated[index].is_checked);
    match attempt.dropped.iter().find(is_unchecked) {
        Some(dropped) => Err(attempt.blame(dropped)),
        None => attempt.finish(&templates).map_err(|(goal, stuck)| attempt.obstacle(goal, &stuck)),
    }
}

impl Attempt<'_> {
    fn plan<'p>(&'p self, invariants: &'p [Vec<Expr>], measures: &'p [Option<Expr>]) -> Plan<'p> {
        Plan { program: self.program, definitions: &self.search.kernel.definitions, invariants, measures }
    }

    /// As it will be when it is read back from a proof.
    fn admit(&self, value: &Expr, ty: &Type, at: usize) -> Result<Expr, String> {
        let (kernel, scope) = (self.search.kernel, &self.program.loops[at].scope);
        let read = notation::parse(&without_casts(kernel.admit(value, ty, scope)?, scope).to_string()).map_err(|why| why.message)?;
        kernel.admit(&read, ty, scope)
    }

    fn offer(&mut self, at: usize, claim: &Expr, origin: Origin) -> Result<(), String> {
        let claim = self.admit(claim, &Type::Bool, at)?;
        let is_false = |state: &&Assignment| state.truth(&claim, &self.search.kernel.definitions) == Some(false);
        if let Some(state) = self.states[at].iter().find(is_false).filter(|_| !matches!(origin, Origin::Stated(_))) {
            return Err(format!("`{claim}` is false in a run that comes to {state}"));
        }
        let is_known = matches!(claim, Expr::Bool(true)) || self.offered[at].iter().any(|known| known.claim == claim);
        self.offered[at].extend((!is_known).then_some(Candidate { claim, origin }));
        Ok(())
    }

    fn guess(&mut self, at: usize, guesses: Vec<Expr>) {
        let (own, most) = (&self.program.loops[at].variables, self.offered[at].len() + MOST_GUESSES);
        for guess in distinct(guesses).iter().filter(|guess| own.iter().any(|name| guess.mentions(name))) {
            // One that no run has given a value is about items that are not there.
            let has_value = |state: &Assignment| state.truth(guess, &self.search.kernel.definitions).is_some();
            if self.offered[at].len() < most && self.states[at].iter().all(has_value) {
                let _ = self.offer(at, guess, Origin::Template);
            }
        }
    }

    fn prune(&mut self) {
        self.kept = self.offered.clone();
        self.dropped = pruning::make_inductive(self.search, self.program, &mut self.kept);
    }

    fn suffices(&self) -> bool {
        let (invariants, measures) = (claims(&self.kept), vec![None; self.program.loops.len() + 1]);
        let plan = self.plan(&invariants, &measures);
        let mut hazards = plan.goals().into_iter().filter(|goal| matches!(goal, Goal::Hazard(_)));
        self.dropped.is_empty() && hazards.all(|goal| self.search.at_once(&plan.sequent(goal), PATIENCE).is_some())
    }

    /// The error has the first of the chosen goals that resists.
    fn steps(&self, invariants: &[Vec<Expr>], measures: &[Option<Expr>], is_chosen: impl Fn(&Goal) -> bool) -> Result<Vec<(Goal, Step)>, (Goal, Stuck)> {
        let plan = self.plan(invariants, measures);
        let goals = Vec::from_iter(plan.goals().into_iter().filter(is_chosen));
        let easy = parallel::map(self.search.limits.jobs, &goals, |&goal| self.search.easily(&plan.sequent(goal)));
        // A goal that is false makes a search for the others pointless.
        if let Some((&goal, Err(stuck))) = goals.iter().zip(&easy).find(|(_, outcome)| matches!(outcome, Err(Stuck::False(_)))) {
            return Err((goal, stuck.clone()));
        }
        let step = |(goal, easy): (Goal, Result<Step, Stuck>)| easy.or_else(|_| self.search.prove(&plan.sequent(goal))).map(|step| (goal, step)).map_err(|stuck| (goal, stuck));
        goals.into_iter().zip(easy).map(step).collect()
    }

    /// Asks the model for invariants of the last loop before a goal. None if that cannot be done.
    fn consult(&mut self, goal: Goal, feedback: &mut Vec<String>) -> Option<()> {
        let (advisor, Goal::Hazard(hazard)) = (self.search.advisor?, goal) else { return None };
        let within = self.program.hazards[hazard].path.facts.iter().filter_map(|fact| if let Fact::Within(at) = fact { Some(*at) } else { None });
        let (at, invariants) = (within.clone().next_back()?, claims(&self.kept));
        let (own, mut text) = (&self.program.loops[at], "## Loop\n".to_owned());
        for (way, arrival) in arrivals(own).enumerate() {
            let facts = arrival.path.facts.iter().rev().take_while(|fact| **fact != Fact::Within(at)).filter_map(|fact| if let Fact::Holds(fact) = fact { Some(fact.clone()) } else { None });
            let values = Vec::from_iter(own.variables.iter().zip(&arrival.values).map(|(name, value)| format!("{name} = {value}")));
            let _ = writeln!(text, "{} where {}: {}", if way == 0 { "it starts" } else { "a round" }, Expr::all(facts), values.join(", "));
        }
        let reply = advisor.invariants(text, &self.plan(&invariants, &[]).sequent(goal), feedback, self.search.kernel)?;
        let mut faults = match reply {
            Ok(claims) => Vec::from_iter(claims.iter().flat_map(conjuncts).filter_map(|claim| self.offer(at, claim, Origin::Model).err())),
            Err(fault) => vec![fault],
        };
        self.prune();
        let models = self.dropped.iter().filter(|each| each.candidate.origin == Origin::Model);
        faults.extend(models.map(|each| each.complaint() + &state(&each.stuck).map(|state| format!(", from {state}")).unwrap_or_default()));
        faults.retain(|fault| !feedback.contains(fault));
        advisor.note(&faults);
        feedback.extend(Some(faults).filter(|faults| !faults.is_empty()).unwrap_or(vec!["they hold, but do not imply the goal".to_owned()]));
        Some(())
    }

    fn blame(&self, dropped: &Dropped) -> Obstacle {
        let own = &self.program.loops[dropped.at];
        let site = if let Origin::Stated(index) = dropped.candidate.origin { &own.stated[index].site } else { &own.site };
        Obstacle { site: site.clone(), what: dropped.complaint(), state: state(&dropped.stuck) }
    }

    fn obstacle(&self, goal: Goal, stuck: &Stuck) -> Obstacle {
        let (invariants, measures) = (claims(&self.kept), Vec::new());
        let plan = self.plan(&invariants, &measures);
        let stated = self.dropped.iter().find(|each| matches!(each.candidate.origin, Origin::Stated(_)));
        let what = match (goal, stated) {
            (Goal::Hazard(at), _) if let HazardKind::Unfollowed(what) = &self.program.hazards[at].kind => {
                return Obstacle { site: plan.site(goal).clone(), what: format!("not supported in a proof: {what}"), state: None };
            }
            (_, Some(dropped)) => return self.blame(dropped),
            (Goal::Hazard(_), _) => format!("it is not shown that, {}", plan.statement(goal)),
            _ => "a step that held with more invariants no longer does".to_owned(),
        };
        Obstacle { site: plan.site(goal).clone(), what, state: state(stuck) }
    }

    /// For each loop, and last for the recursion.
    fn measures(&self, templates: &[Templates<'_>]) -> Vec<Option<Expr>> {
        let (invariants, count) = (claims(&self.kept), self.program.loops.len());
        let arguments = self.program.recursions.iter().map(goals::arguments).min_by_key(Vec::len).unwrap_or_default();
        let arguments = Vec::from_iter(arguments.iter().map(|each| Expr::variable(&each.name)));
        let gaps = arguments.iter().flat_map(|a| arguments.iter().filter(move |b| a != *b).map(move |b| a.clone().binary(Operator::Subtract, b.clone())));
        let of_loops = templates.iter().enumerate().map(|(at, own)| Vec::from_iter(own.measures().iter().filter_map(|value| self.admit(value, &Type::Int, at).ok())));
        let all = Vec::from_iter(of_loops.chain([arguments.iter().cloned().chain(gaps).collect()]).enumerate());
        parallel::map(self.search.limits.jobs, &all, |(at, guesses)| {
            let lessens = |guess: &&Expr| {
                let measures = Vec::from_iter((0..=count).map(|index| (index == *at).then(|| (*guess).clone())));
                let plan = self.plan(&invariants, &measures);
                let mut goals = plan.goals().into_iter().filter(|goal| matches!(goal, Goal::Progress { .. } | Goal::Descent(_)));
                goals.all(|goal| self.search.at_once(&plan.sequent(goal), GLANCE).is_some())
            };
            guesses.iter().take(MOST_MEASURES).find(lessens).cloned()
        })
    }

    fn finish(&self, templates: &[Templates<'_>]) -> Result<Proof, (Goal, Stuck)> {
        let (all, mut measures) = (claims(&self.kept), self.measures(templates));
        let few = pruning::needed(self.search, self.plan(&all, &measures), &self.kept);
        let attempt = |invariants: Vec<Vec<Expr>>| self.steps(&invariants, &measures, |_| true).map(|steps| (invariants, steps));
        let (invariants, steps) = attempt(few).or_else(|_| attempt(all.clone()))?;
        let plan = self.plan(&invariants, &measures);
        let is_shown = |(goal, step): &(Goal, Step)| !matches!(goal, Goal::Hazard(at) if step.is_direct() && !is_told(&self.program.hazards[*at]));
        let steps = distinct(steps.into_iter().filter(is_shown).map(|(goal, step)| (plan.statement(goal), step)));
        let established = self.search.kernel.lemmas();
        let lemmas = lemmas_behind(steps.iter().map(|(_, step)| step), &Vec::from_iter(established.iter().map(|lemma| &**lemma))).into_iter().cloned().collect();
        let recursion = measures.pop().flatten();
        let induction = |((each, invariants), measure): ((&Loop, _), _)| Induction { function: each.site.function.clone(), invariants, measure };
        let loops = self.program.loops.iter().zip(invariants).zip(measures).map(induction).collect();
        Ok(Proof { lemmas, loops, recursion, steps, ..Proof::default() })
    }
}
