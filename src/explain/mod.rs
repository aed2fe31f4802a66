//! `cargo refute explain`: from one failing input to the shape of the failure.

mod anatomy;
mod clues;
mod condition;
mod explanation;
mod expression;
mod freedom;
mod leaves;
mod nearest;
mod oracle;
mod precondition;
mod samples;
mod study;
mod text;
mod types;
mod wording;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Args;
use refute_harnessgen::{Patch, Subject};
use refute_witnesses::Witness;

use crate::build::Build;
use crate::check::{Failure, Pool, Reproduced};
use crate::cli::{CargoArguments, DisplayArguments, Format};
use crate::commands::saved::Saved;
use crate::console;
use crate::exit::Exit;
use crate::obligation::Obligation;
use crate::output::escape::printable_line;
use crate::output::{from_here, json};
use crate::own_code::{self, Index};
use crate::settings::{Options, Seconds};
use crate::solvers::{self, z3};
use explanation::{Explanation, Sufficient};
use precondition::Draft;

#[derive(Args)]
pub struct Arguments {
    /// A witness file, or the name of an obligation
    #[arg(value_name = "WITNESS")]
    witness: PathBuf,
    /// The time limit for the search, and again for checking the precondition [default: 30]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<Seconds>,
    #[command(flatten)]
    cargo: CargoArguments,
    #[command(flatten)]
    display: DisplayArguments,
}

struct Case<'w> {
    witness: &'w Witness,
    explanation: Explanation,
    drafts: Vec<Draft>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    console::configure(arguments.display);
    let options = Options::with_timeout(arguments.timeout);
    let Saved { project, cargo, witnesses } =
        Saved::find(std::slice::from_ref(&arguments.witness), &arguments.cargo, &options)?;
    let solvers = solvers::find(z3::chosen()?, cargo.offline);
    let pool = Pool { project: &project, solvers: &solvers, jobs: cargo.jobs() };
    let mut patches = Vec::new();
    let mut cases = study_each(
        &witnesses,
        pool,
        &Build::run(&project, &cargo, arguments.display)?,
        &mut patches,
    )?;
    if !patches.is_empty() {
        check_drafts(
            &mut cases,
            pool,
            &Build::patched(&project, &cargo, arguments.display.quietly(), &patches)?,
        )?;
    }
    let explanations: Vec<_> = cases.into_iter().map(|case| case.explanation).collect();
    match arguments.display.format {
        Format::Human => {
            console::print(&Vec::from_iter(explanations.iter().map(text::of)).join("\n\n"))
        }
        Format::Json => console::print_data(&json::document(explanations.iter())?),
    }
    Ok(if explanations.iter().all(|each| each.condition.is_some()) {
        Exit::Success
    } else {
        Exit::Unknown
    })
}

fn owner<'a, 'b>(witness: &Witness, all: &'a [Obligation<'b>]) -> Result<&'a Obligation<'b>> {
    let found = all.iter().find(|obligation| obligation.id == witness.obligation);
    found.with_context(|| {
        format!("the obligation `{}` is gone, or needs --tests or a feature", witness.name())
    })
}

/// Witnesses that no longer fail are left out, unless all are such.
fn study_each<'w>(
    witnesses: &'w [(PathBuf, Witness)],
    pool: Pool,
    build: &Build,
    patches: &mut Vec<Patch>,
) -> Result<Vec<Case<'w>>> {
    let all = Obligation::all(pool.project, build)?;
    let jobs: Vec<_> = witnesses
        .iter()
        .map(|(path, witness)| Ok((path, witness, owner(witness, &all)?)))
        .collect::<Result<_>>()?;
    let studied = pool.map(&jobs, |decider, &(path, witness, obligation)| {
        let mut explanation = Explanation {
            id: obligation.id.clone(),
            name: obligation.name.clone(),
            path: from_here(path),
            failure: Failure::of(witness),
            reason: None,
            free: None,
            condition: None,
            nearest_passing: None,
            precondition: None,
            notes: Vec::new(),
        };
        let (stack, wordings) = match decider.reproduce(obligation, witness)? {
            Reproduced::Gone(why) => bail!("{}: {why}", explanation.path),
            Reproduced::OnlyNatively(why) => (Vec::new(), Err(why)),
            Reproduced::Fails(now, candidate) => {
                explanation.failure = Failure::of(&now);
                console::status("Explaining", &printable_line(&explanation.path));
                (
                    candidate.stack,
                    study::study(obligation, witness, decider, &mut explanation)
                        .map_err(|error| format!("{error:#}")),
                )
            }
        };
        let wordings = wordings.map_err(|why| explanation.reason = Some(why)).unwrap_or_default();
        Ok((explanation, stack, wordings))
    });
    let (mut cases, mut errors) = (Vec::new(), Vec::new());
    for (((_, witness), (.., obligation)), studied) in witnesses.iter().zip(&jobs).zip(studied) {
        let Ok((mut explanation, stack, wordings)) =
            studied.map_err(|error| errors.push(format!("{error:#}")))
        else {
            continue;
        };
        let trees = own_code::trees(pool.project, obligation.target)?;
        let index = Index::new(
            pool.project,
            own_code::call_graph(pool.project, obligation.target)?,
            &trees,
        );
        let drafts = precondition::draft(&wordings, obligation, &stack, &index, patches);
        let lack =
            wordings.first().filter(|_| drafts.is_empty()).map(|wording| match wording.is_rust {
                _ if wording.conjuncts.is_empty() => "it would exclude every input",
                true => "a macro writes the function",
                false => "Rust has no name there for what the condition is about",
            });
        explanation
            .notes
            .extend(lack.map(|why| format!("there is no precondition to paste, as {why}")));
        cases.push(Case { witness, explanation, drafts });
    }
    if cases.is_empty() {
        bail!("there is no failure to explain: {}", errors.join("; "));
    }
    errors.iter().for_each(|error| console::warning(error));
    Ok(cases)
}

/// The first draft of each case that is right becomes its precondition.
fn check_drafts(cases: &mut [Case], pool: Pool, build: &Build) -> Result<()> {
    let all = Obligation::all(pool.project, build)?;
    let variants = |case: &Case| {
        let obligation = owner(case.witness, &all)?;
        anyhow::Ok(Vec::from_iter(case.drafts.iter().map(|draft| draft.variants(obligation))))
    };
    let jobs: Vec<_> =
        cases.iter().map(|case| Ok((case, variants(case)?))).collect::<Result<_>>()?;
    let checked = pool.map(&jobs, |decider, (case, variants)| {
        let mut first_error = None;
        for (draft, variants) in case.drafts.iter().zip(variants) {
            match draft.check(variants, case.witness, decider) {
                Ok(precondition) => return Some(Ok((draft.wording.clone(), precondition))),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        first_error.map(Err)
    });
    for (Case { explanation, witness, .. }, checked) in cases.iter_mut().zip(checked) {
        match checked {
            Some(Ok((wording, precondition))) => {
                let obligation = owner(witness, &all)?;
                if obligation.recipe.is_some_and(|recipe| recipe.subject == Subject::Function)
                    && !obligation.package.settings.is_auto()
                {
                    explanation.notes.push("once a crate has a contract, its other public functions are checked only with --auto".to_owned());
                }
                explanation.condition = explanation
                    .condition
                    .take()
                    .map(|known| Sufficient::new(&wording, known.limits));
                explanation.precondition = Some(precondition);
            }
            Some(Err(why)) => {
                explanation.notes.push(format!("there is no precondition to paste, as {why}"))
            }
            None => {}
        }
    }
    Ok(())
}
