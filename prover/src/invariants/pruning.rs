//! Drops candidates until those that are left are inductive together, and then those that no goal needs.

use refute_specs::Expr;
use refute_specs::program::Program;

use crate::goals::{Goal, Plan, arrivals};
use crate::parallel;
use crate::search::{GLANCE, Search, Stuck};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// The source, as the loop's invariant with this index.
    Stated(usize),
    Model,
    Template,
}

#[derive(Clone)]
pub struct Candidate {
    pub claim: Expr,
    pub origin: Origin,
}

/// A candidate that someone has put forward, and that is not inductive.
pub struct Dropped {
    pub at: usize,
    pub candidate: Candidate,
    pub is_on_entry: bool,
    pub stuck: Stuck,
}

pub fn claims(candidates: &[Vec<Candidate>]) -> Vec<Vec<Expr>> {
    candidates.iter().map(|own| own.iter().map(|each| each.claim.clone()).collect()).collect()
}

/// The candidates of one loop that one way to its head does not keep, with the reasons.
fn broken(search: &Search<'_>, plan: Plan<'_>, (at, way): (usize, usize), candidates: &[Candidate]) -> Vec<(usize, Stuck)> {
    let (kernel, arrival) = (search.kernel, arrivals(&plan.program.loops[at]).nth(way).expect("it is one of the loop's"));
    let after = Vec::from_iter(candidates.iter().map(|each| plan.after(at, arrival, &each.claim)));
    let all = plan.on(&arrival.path, &arrival.path.facts, Expr::all(after.iter().cloned()));
    // One state usually breaks many guesses, and costs one question.
    if let Some(values) = kernel.suspect(&all).filter(|values| kernel.breaks(values, &all)) {
        let is_broken = |&index: &usize| candidates[index].origin == Origin::Template && values.truth(&after[index], &kernel.definitions) == Some(false);
        if let some @ [_, ..] = &Vec::from_iter((0..after.len()).filter(is_broken))[..] {
            return some.iter().map(|&index| (index, Stuck::Open)).collect();
        }
    } else if kernel.directly(&all, GLANCE / 2).is_some() {
        return Vec::new();
    }
    let fails = |index: &usize| {
        let sequent = plan.sequent(Goal::Arrival { at, way, invariant: *index });
        match candidates[*index].origin {
            Origin::Template => search.at_once(&sequent, GLANCE).is_none().then_some(Stuck::Open),
            _ => search.prove(&sequent).err(),
        }
        .map(|stuck| (*index, stuck))
    };
    // A guess that is false must not be why one of the others holds, or be blamed on them.
    let (guessed, given): (Vec<usize>, _) = (0..after.len()).partition(|&index| candidates[index].origin == Origin::Template);
    let failing = |indices: &[usize]| Vec::from_iter(parallel::map(search.limits.jobs, indices, fails).into_iter().flatten());
    Some(failing(&guessed)).filter(|some| !some.is_empty()).unwrap_or_else(|| failing(&given))
}

/// Gives those that were dropped and are no mere guesses, in that order.
pub fn make_inductive(search: &Search<'_>, program: &Program, candidates: &mut [Vec<Candidate>]) -> Vec<Dropped> {
    let entries = (0..program.loops.len()).map(|at| (at, 0));
    let ways = Vec::from_iter(entries.chain(program.loops.iter().enumerate().flat_map(|(at, each)| (1..=each.rounds.len()).map(move |way| (at, way)))));
    let (mut dropped, mut next, mut unbroken) = (Vec::new(), 0, 0);
    while unbroken < ways.len() {
        let ((at, way), invariants) = (ways[next], claims(candidates));
        let plan = Plan { program, definitions: &search.kernel.definitions, invariants: &invariants, measures: &[] };
        let failing = broken(search, plan, (at, way), &candidates[at]);
        (next, unbroken) = if failing.is_empty() { ((next + 1) % ways.len(), unbroken + 1) } else { (next, 0) };
        let first = dropped.len();
        for (index, stuck) in failing.into_iter().rev() {
            let candidate = candidates[at].remove(index);
            if candidate.origin != Origin::Template {
                dropped.insert(first, Dropped { at, candidate, is_on_entry: way == 0, stuck });
            }
        }
    }
    dropped
}

/// The stated ones, and the earliest others that the goals rest on. All of them, if a goal takes a search.
pub fn needed(search: &Search<'_>, whole: Plan<'_>, candidates: &[Vec<Candidate>]) -> Vec<Vec<Expr>> {
    let every = candidates.iter().enumerate().flat_map(|(at, own)| own.iter().map(move |each| (at, each)));
    let (stated, mut spare): (Vec<_>, Vec<_>) = every.partition(|(_, each)| matches!(each.origin, Origin::Stated(_)));
    let with = |base: &[Vec<Expr>], more: &[(usize, &Candidate)]| {
        let mut all = base.to_vec();
        more.iter().for_each(|(at, each)| all[*at].push(each.claim.clone()));
        all
    };
    let mut kept = with(&vec![Vec::new(); candidates.len()], &stated);
    let mut pending = Plan { invariants: &kept, ..whole }.goals();
    while let Some(goal) = pending.pop() {
        let holds = |invariants: &[Vec<Expr>]| search.at_once(&Plan { invariants, ..whole }.sequent(goal), GLANCE).is_some();
        let mut end = spare.len();
        while end > 0 && !holds(&kept) {
            // The last of the shortest run that is enough is needed.
            let counts = Vec::from_iter(1..=end);
            let last = counts.partition_point(|&count| !holds(&with(&kept, &spare[..count])));
            if last == end {
                return claims(candidates);
            }
            let (at, candidate) = spare.remove(last);
            pending.extend(whole.upkeep(at, kept[at].len()));
            kept[at].push(candidate.claim.clone());
            end = last;
        }
    }
    kept
}
