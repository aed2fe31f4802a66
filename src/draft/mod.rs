//! `cargo refute draft`: a contract from a function's comments, its code, its runs and a model.

mod adviser;
mod candidates;
mod file;
mod prompt;
mod report;
mod round;
mod samples;
mod strength;
mod subject;
mod text;
mod wording;
mod workshop;

use std::num::NonZeroU32;

use anyhow::{Result, ensure};
use clap::Args;
use refute_harnessgen::mutate::Mutation;

use crate::check::{Failure, Outcome};
use crate::cli::{CargoArguments, DisplayArguments, Format};
use crate::console;
use crate::exit::Exit;
use crate::model::ModelArguments;
use crate::output::json;
use crate::project::Project;
use crate::settings::Options;
use crate::solvers::{self, z3};
use adviser::Adviser;
use candidates::Candidates;
use report::Draft;
use round::Round;
use workshop::Workshop;

#[derive(Args)]
#[command(mut_arg("embeddings_url", |it| it.hide(true)))]
#[command(mut_arg("embeddings_model", |it| it.hide(true)))]
pub struct Arguments {
    /// Its name or the end of its path, such as `Stack::push`, or FILE:LINE
    function: String,
    /// The most rounds of proposing and repairing
    #[arg(long, value_name = "N", default_value = "3")]
    rounds: NonZeroU32,
    /// The most mutants by which to measure strength; 0 leaves that out
    #[arg(long, value_name = "N", default_value_t = 24)]
    mutants: usize,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    model: ModelArguments,
    #[command(flatten)]
    cargo: CargoArguments,
    #[command(flatten)]
    display: DisplayArguments,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { options, model, cargo, display, .. } = arguments;
    console::configure(*display);
    ensure!(
        model.embedder()?.is_none(),
        "`draft` retrieves no lemmas, so --embeddings-url has no use"
    );
    let (chat, project) = (model.chat()?, Project::find(cargo, options)?);
    let (package, function) = subject::find(&project, &arguments.function)?;
    let file = project.own_file(&function.file).unwrap_or_else(|| function.file.clone());
    let solvers = solvers::find(z3::chosen()?, cargo.offline);
    let mut workshop = Workshop { project, solvers, cargo, display: *display, function: &function };

    let mut adviser = chat.map(|chat| Adviser::new(chat, &function, &file));
    let mut candidates = Candidates::from_source(&function);
    let rounds = search(&mut workshop, &mut candidates, adviser.as_mut(), arguments.rounds)?;
    let (outcome, mutations) = confirm(&mut workshop, &candidates, arguments.mutants)?;
    let mutants = strength::measure(&mut workshop, &mut candidates, &outcome, &mutations)?;

    let mut draft = Draft::new(&function, &file, &candidates, &outcome, mutants);
    (draft.rounds, draft.model) = (rounds, adviser.map(Adviser::into_account));
    draft.path =
        file::write(&package, &draft).inspect_err(|why| console::warning(&format!("{why:#}"))).ok();
    match display.format {
        Format::Human => console::print(&text::of(&draft, *display)),
        Format::Json => console::print_data(&json::document([&draft].into_iter())?),
    }
    Ok(if draft.path.is_some() { draft.exit() } else { Exit::Error })
}

/// Gives the number of rounds that it took.
fn search(
    workshop: &mut Workshop,
    candidates: &mut Candidates,
    mut adviser: Option<&mut Adviser>,
    most_rounds: NonZeroU32,
) -> Result<u32> {
    let function = workshop.function;
    let mut failure: Option<Failure> = None;
    for round in 1..=most_rounds.get() {
        if round > 1 {
            candidates.repair(function, failure.is_some());
        }
        if round == 2 {
            candidates.split_into_cases(function);
        }
        // Nothing is sent before a first build has shown that the function can be checked.
        if round == 1 && adviser.is_some() {
            workshop.build(function.frame(), &[], |_, _| Ok(()))?;
        }
        let has_asked = adviser.as_mut().is_some_and(|it| it.advise(candidates, failure.as_ref()));
        if round == 1 || candidates.has_untried() {
            failure = Round::run(workshop, candidates, round)?;
        } else if !has_asked {
            return Ok(round - 1);
        }
    }
    Ok(most_rounds.get())
}

/// Checks the contract as `check` would once it is pasted, with no switch and no failure excused.
fn confirm(
    workshop: &mut Workshop,
    candidates: &Candidates,
    most_mutants: usize,
) -> Result<(Outcome, Vec<Mutation>)> {
    let clauses =
        Vec::from_iter(candidates.contract().into_iter().map(|it| &candidates[it].clause));
    let function = workshop.function;
    console::status("Confirming", "the contract as it is written");
    workshop.build(function.pasted(&clauses), &[], |pool, obligation| {
        let all = std::slice::from_ref(obligation);
        let outcome = pool.map(all, |decider, it| decider.decide(it, &|_| ())).remove(0);
        Ok((outcome, strength::choose(pool.project, obligation, function, most_mutants)?))
    })
}
