//! The first half of an audit: all that the ordinary build can tell, and the questions for the second.

use anyhow::Result;
use refute_harnessgen::{Assumption, Patch, SourceTree, Subject as Source};

use super::consistency::Inquiry;
use super::handles::{self, Handle};
use super::prospect::Prospect;
use super::question::Asker;
use super::review::{Consistency, Entrance, Label, Labelled, Need, Review, Reviewed};
use super::sites::Workspace;
use super::subject::Subject;
use super::{Pending, Slot, need, time_for_one_question};
use crate::build::Build;
use crate::check::{Failure, Outcome, Pool, Reproduced, SavedWitnesses, Schedule, Verdict};
use crate::console::Progress;
use crate::obligation::Obligation;
use crate::output::from_here;
use crate::own_code::{self, Index};
use crate::worker::Worker;

pub struct Findings {
    pub reviews: Vec<Review>,
    pub pending: Vec<Pending>,
    pub patches: Vec<Patch>,
}

/// A witness that needs a label, and what is waived for it.
type Unlabelled = (usize, Slot, Reproduced, Vec<usize>);

pub fn review(pool: Pool, build: &Build, all: &[Obligation], chosen: &[usize]) -> Result<Findings> {
    let project = pool.project;
    let trees: Vec<_> = build
        .targets
        .iter()
        .map(|target| own_code::trees(project, target))
        .collect::<Result<_>>()?;
    let graphs: Vec<_> = build
        .targets
        .iter()
        .map(|target| own_code::call_graph(project, target))
        .collect::<Result<_>>()?;
    let indices: Vec<_> = graphs
        .into_iter()
        .zip(&trees)
        .map(|(graph, trees)| Index::new(project, graph, trees))
        .collect();
    let home = |obligation: &Obligation| {
        build
            .targets
            .iter()
            .position(|target| std::ptr::eq(target, obligation.target))
            .unwrap_or_default()
    };

    let schedule = Schedule {
        pool,
        all,
        chosen,
        saved: &SavedWitnesses::load(project),
        aside: None,
        proofs: None,
        cache: None,
        announce: &|_, _| None,
    };
    let decided = schedule.run(Worker::default());
    let handles: Vec<_> = decided
        .iter()
        .map(|(each, _)| handles::all(each, &each.assumptions, &indices[home(each)]))
        .collect();
    let prospect = |((each, _), handles): (&(&Obligation, Outcome), &Vec<Handle>)| {
        Prospect::of(each, handles, &indices[home(each)])
    };
    let prospects: Vec<_> = decided.iter().zip(&handles).map(prospect).collect();
    let mut reviews = first_look(pool, &decided, &handles, &prospects);
    let mut unlabelled = drop_each(pool, &decided, &handles, &mut reviews);
    unlabelled.append(&mut saved_witnesses(pool, &decided, &mut reviews));

    // Binaries, and members without a harness, may call what is checked too.
    let roots = project.packages.iter().flat_map(|package| &package.product_roots);
    let others: Vec<_> = roots
        .filter(|root| build.targets.iter().all(|target| target.root_file != **root))
        .map(|root| SourceTree::load(root, "2021"))
        .collect();
    let workspace = &Workspace::new(
        project,
        &indices,
        all,
        home,
        trees.iter().flatten().chain(&others).collect(),
    );
    let (mut pending, mut patches) = (Vec::new(), Vec::new());
    for (at, ((obligation, _), handles)) in decided.iter().zip(&handles).enumerate() {
        let (index, review, known) =
            (&indices[home(obligation)], &mut reviews[at], (pending.len(), patches.len()));
        let subjects = &Subject::all(obligation, handles, index, &mut patches);
        let asker = Asker { obligation, handles, subjects, index, workspace };
        let is_contradictory = matches!(review.consistency, Consistency::Contradictory { .. });
        for (number, reviewed) in
            review.assumptions.iter_mut().enumerate().filter(|_| !is_contradictory)
        {
            for question in asker.about_assumption(number) {
                match question {
                    Ok(question) => {
                        pending.push(Pending { review: at, slot: Slot::Callers(number), question })
                    }
                    Err(answer) => reviewed.callers.push(answer),
                }
            }
        }
        for (_, slot, reproduced, waived) in unlabelled.extract_if(.., |(of, ..)| *of == at) {
            let question = match reproduced {
                Reproduced::Fails(_, failure) => asker.about_failure(&failure, waived),
                Reproduced::OnlyNatively(why) | Reproduced::Gone(why) => {
                    Err((Label::Unknown, Some(why)))
                }
            };
            match (question, slot.witness(review)) {
                (Ok(question), _) => pending.push(Pending { review: at, slot, question }),
                (Err(answer), Some(witness)) => (witness.label, witness.reason) = answer,
                (Err(_), None) => {}
            }
        }
        if !pending[known.0..]
            .iter()
            .any(|each| each.question.probe.is_some() && !each.question.entries().is_empty())
        {
            patches.truncate(known.1);
        }
    }
    Ok(Findings { reviews, pending, patches })
}

fn first_look(
    pool: Pool,
    decided: &[(&Obligation, Outcome)],
    handles: &[Vec<Handle>],
    prospects: &[Prospect],
) -> Vec<Review> {
    let (jobs, progress) = (Vec::from_iter(0..decided.len()), Progress::new(decided.len()));
    pool.map(&jobs, |decider, &at| {
        let (obligation, outcome) = &decided[at];
        progress.running(at, format!("what {} reaches", obligation.name));
        let mut inquiry = Inquiry {
            obligation,
            handles: &handles[at],
            prospect: &prospects[at],
            decider,
            time_limit: time_for_one_question(obligation),
        };
        let found = match obligation.skipped().or_else(|| obligation.refusal()) {
            Some(reason) => Err(reason),
            None => inquiry
                .run(outcome.verdict == Verdict::Proved)
                .map_err(|error| format!("{error:#}")),
        };
        let (consistency, unreachable) =
            found.unwrap_or_else(|reason| (Consistency::Unknown { reason }, Vec::new()));
        progress.finished(at, None);
        Review {
            id: obligation.id.clone(),
            name: obligation.name.clone(),
            location: obligation.location.clone(),
            verdict: outcome.verdict,
            allowed_because: obligation.allowance(false).map(str::to_owned),
            consistency,
            unreachable,
            assumptions: obligation.assumptions.iter().zip(&handles[at]).map(unreviewed).collect(),
            witnesses: Vec::new(),
        }
    })
}

fn unreviewed((assumption, handle): (&Assumption, &Handle)) -> Reviewed {
    let mut assumption = assumption.clone();
    if let Some(((file, _), line)) =
        assumption.location.rsplit_once(':').zip(handle.clause_line()).filter(|_| {
            assumption.name.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()) == "requires"
        })
    {
        assumption.location = format!("{file}:{line}");
    }
    Reviewed { assumption, need: None, callers: Vec::new() }
}

fn drop_each(
    pool: Pool,
    decided: &[(&Obligation, Outcome)],
    handles: &[Vec<Handle>],
    reviews: &mut [Review],
) -> Vec<Unlabelled> {
    let mut jobs = Vec::new();
    for (at, (obligation, outcome)) in decided.iter().enumerate() {
        // Until a conflict is mended, it is all that there is to say.
        let is_sound = !matches!(reviews[at].consistency, Consistency::Contradictory { .. });
        for (number, each) in
            reviews[at].assumptions.iter_mut().enumerate().filter(|(number, each)| {
                is_sound
                    && handles::is_reviewed(&each.assumption)
                    && !handles[at][*number].is_empty_contract()
            })
        {
            match need::variant(obligation, &handles[at][number], outcome.verdict) {
                Ok(variant) => jobs.push((jobs.len(), at, number, variant)),
                Err(reason) => each.need = Some(Need::Unknown { reason: reason.to_owned() }),
            }
        }
    }
    let progress = Progress::new(jobs.len());
    let needs = pool.map(&jobs, |decider, &(job, at, number, ref variant)| {
        progress
            .running(job, format!("{} without {}", variant.name, variant.assumptions[number].name));
        let need = need::decide(variant, &handles[at][number], &decided[at].1, decider);
        progress.finished(job, None);
        need
    });
    let mut unlabelled = Vec::new();
    for (&(_, at, number, _), (need, reproduced)) in jobs.iter().zip(needs) {
        reviews[at].assumptions[number].need = Some(need);
        unlabelled.extend(
            reproduced.map(|reproduced| (at, Slot::Hidden(number), reproduced, vec![number])),
        );
    }
    unlabelled
}

/// Those that still fail, with the ones that deciding the obligations has just added.
fn saved_witnesses(
    pool: Pool,
    decided: &[(&Obligation, Outcome)],
    reviews: &mut [Review],
) -> Vec<Unlabelled> {
    let saved = SavedWitnesses::load(pool.project);
    let refuted =
        decided.iter().enumerate().filter(|(_, (_, outcome))| outcome.verdict == Verdict::Refuted);
    let jobs: Vec<_> = refuted
        .flat_map(|(at, (obligation, _))| {
            saved.of(obligation).map(move |(path, witness)| (at, path, witness))
        })
        .collect();
    let reproduced = pool.map(&jobs, |decider, &(at, _, witness)| match &decided[at].0.effect {
        Some(effect) => Reproduced::OnlyNatively(effect.to_string()),
        None => decider
            .reproduce(decided[at].0, witness)
            .unwrap_or_else(|error| Reproduced::OnlyNatively(format!("{error:#}"))),
    });
    let mut unlabelled = Vec::new();
    for (&(at, path, witness), reproduced) in jobs.iter().zip(reproduced) {
        let failure = match &reproduced {
            Reproduced::Gone(_) => continue,
            Reproduced::Fails(now, _) => Failure::of(now),
            Reproduced::OnlyNatively(_) => Failure::of(witness),
        };
        let (obligation, mut labelled) =
            (decided[at].0, Labelled::unknown(Some(from_here(path)), failure, None));
        if obligation.recipe.is_some_and(|recipe| recipe.subject == Source::Function) {
            let entrance =
                Entrance { entry_point: obligation.name.clone(), inputs: witness.inputs.clone() };
            (labelled.label, labelled.reached_by) = (Label::PublicApi, vec![entrance]);
        } else {
            unlabelled.push((at, Slot::Saved(reviews[at].witnesses.len()), reproduced, Vec::new()));
        }
        reviews[at].witnesses.push(labelled);
    }
    unlabelled
}
