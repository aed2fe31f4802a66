//! The second half of an audit: runs the public functions, to answer the questions about callers.

use anyhow::{Context, Result};

use super::answer::Runs;
use super::review::Review;
use super::watch::watch;
use super::{Pending, Slot, handles, time_for_one_question};
use crate::build::Build;
use crate::check::Pool;
use crate::console::Progress;
use crate::obligation::Obligation;
use crate::own_code::{self, Index};

/// The build has the patches that the questions need.
pub fn answer(
    pool: Pool,
    build: &Build,
    pending: &[Pending],
    reviews: &mut [Review],
) -> Result<()> {
    let all = Obligation::all(pool.project, build)?;
    let find = |id: &str| {
        all.iter()
            .find(|each| each.id == id)
            .with_context(|| format!("`{id}` has gone while cargo refute ran"))
    };
    // For each question, why it cannot be asked, if it cannot.
    let (mut jobs, mut problems) = (Vec::new(), vec![None; pending.len()]);
    for target in &build.targets {
        let (trees, dropped) = (own_code::trees(pool.project, target)?, target.dropped_patches()?);
        let index = Index::new(pool.project, own_code::call_graph(pool.project, target)?, &trees);
        for (at, Pending { review, question, .. }) in
            pending.iter().enumerate().filter(|(_, each)| !each.question.entries().is_empty())
        {
            let obligation = find(&reviews[*review].id)?;
            if !std::ptr::eq(obligation.target, target) {
                continue;
            }
            let patches = question.probe.into_iter().flat_map(|patches| patches.0);
            if let Some(error) = patches.filter_map(|number| dropped.get(&number)).next() {
                problems[at] = Some(format!(
                    "the obligation does not compile with a real call's arguments for its inputs: {error}"
                ));
                continue;
            }
            let assumptions: Vec<_> =
                reviews[*review].assumptions.iter().map(|each| each.assumption.clone()).collect();
            let handles = handles::all(obligation, &assumptions, &index);
            if question
                .demanded
                .is_some_and(|demanded| handles[demanded].demands().next().is_none())
            {
                problems[at] = Some("it is made where no switch can assert it".to_owned());
                continue;
            }
            for id in question.entries() {
                jobs.push((jobs.len(), at, id, find(id)?.with(question.switches(&handles))));
            }
        }
    }
    let mut runs: Vec<Runs> = pending.iter().map(|_| Runs::new()).collect();
    let progress = Progress::new(jobs.len());
    for fallbacks in [false, true] {
        let is_due = |(_, at, id, _): &&(usize, usize, &String, Obligation)| {
            pending[*at].question.is_fallback(id) == fallbacks
                && runs[*at].values().all(|run| run.sightings.is_empty())
        };
        let due = Vec::from_iter(jobs.iter().filter(is_due));
        let watched = pool.map(&due, |decider, &&(job, at, _, ref entry)| {
            let question = &pending[at].question;
            progress.running(job, format!("calls of {} from {}", question.callee.name, entry.name));
            let watched = watch(entry, question, time_for_one_question(entry), decider);
            progress.finished(job, None);
            watched
        });
        due.iter()
            .zip(watched)
            .for_each(|(&&(_, at, id, _), watched)| _ = runs[at].insert(id, watched));
    }
    for ((Pending { review, slot, question }, runs), problem) in
        pending.iter().zip(runs).zip(problems)
    {
        let review = &mut reviews[*review];
        match (*slot, problem) {
            (Slot::Callers(number), Some(problem)) => {
                review.assumptions[number].callers.push(question.unanswered(&problem))
            }
            (Slot::Callers(number), None) => {
                review.assumptions[number].callers.push(question.keeping(&runs))
            }
            (_, Some(problem)) => slot
                .witness(review)
                .into_iter()
                .for_each(|witness| witness.reason = Some(problem.clone())),
            (_, None) => {
                slot.witness(review).into_iter().for_each(|witness| question.label(&runs, witness))
            }
        }
    }
    Ok(())
}
