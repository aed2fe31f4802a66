//! `cargo refute audit`

mod answer;
mod consistency;
mod handles;
mod local;
mod need;
mod prospect;
mod question;
mod review;
mod sites;
mod subject;
mod text;
mod upstream;
mod watch;

use std::time::Duration;

use anyhow::Result;
use clap::Args;
use refute_harnessgen::Subject;

use crate::build::Build;
use crate::check::Pool;
use crate::cli::{CargoArguments, DisplayArguments, Filters, Format};
use crate::console;
use crate::exit::Exit;
use crate::obligation::{self, Obligation};
use crate::output::json;
use crate::project::Project;
use crate::settings::Options;
use crate::solvers::{self, z3};
use crate::strength;
use local::Findings;
use question::Question;
use review::{Labelled, Need, Review};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    filters: Filters,
    /// Also change the code under test, and list the changes that every obligation accepts
    #[arg(long)]
    strength: bool,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    cargo: CargoArguments,
    #[command(flatten)]
    display: DisplayArguments,
}

/// A question about callers, and where its answer goes.
struct Pending {
    review: usize,
    slot: Slot,
    question: Question,
}

/// With the index of an assumption or of a saved witness.
#[derive(Clone, Copy)]
enum Slot {
    Callers(usize),
    Hidden(usize),
    Saved(usize),
}

impl Slot {
    fn witness(self, review: &mut Review) -> Option<&mut Labelled> {
        match self {
            Self::Hidden(index)
                if let Some(Need::Needed { witness }) = &mut review.assumptions[index].need =>
            {
                Some(witness)
            }
            Self::Saved(index) => review.witnesses.get_mut(index),
            _ => None,
        }
    }
}

/// An audit asks many, and should not take many times as long as a check.
fn time_for_one_question(obligation: &Obligation) -> Duration {
    obligation.package.settings.timeout() / 3
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let Arguments { filters, options, cargo, display, .. } = arguments;
    console::configure(*display);
    let project = Project::find(cargo, options)?;
    let solvers = solvers::find(z3::chosen()?, cargo.offline);
    let pool = Pool { project: &project, solvers: &solvers, jobs: cargo.jobs() };
    let reviews = review(arguments, pool)?;
    if display.format == Format::Human {
        console::print(&text::of(&reviews, display.quiet));
    }
    let strength = arguments
        .strength
        .then(|| strength::measure(pool, filters, cargo, *display))
        .transpose()?;
    match display.format {
        Format::Human => {
            strength.iter().for_each(|strength| console::print(&format!("\n{}", strength.text())))
        }
        Format::Json => {
            let more = serde_json::Map::from_iter(
                strength
                    .map(serde_json::to_value)
                    .transpose()?
                    .map(|value| ("strength".to_owned(), value)),
            );
            console::print_data(&json::document_with(reviews.iter(), more)?);
        }
    }
    Ok(if reviews.iter().any(Review::fails) { Exit::Failure } else { Exit::Success })
}

fn review(
    Arguments { filters, options, cargo, display, .. }: &Arguments,
    chosen: Pool,
) -> Result<Vec<Review>> {
    let project = chosen.project.with_dependents(cargo, options)?;
    let (pool, build) =
        (Pool { project: &project, ..chosen }, Build::run(&project, cargo, *display)?);
    let mut all = Obligation::all(&project, &build)?;
    // Every public function has a harness here, but is reviewed only if `check` would check it.
    let is_chosen = |each: &Obligation| {
        chosen.project.packages.iter().any(|package| package.id == each.package.id)
    };
    let is_declared =
        |each: &Obligation| each.recipe.is_none_or(|recipe| recipe.subject != Subject::Function);
    let has_declared = all.iter().any(|each| is_chosen(each) && is_declared(each));
    let is_offered = |each: &Obligation| {
        is_chosen(each) && (is_declared(each) || !has_declared || each.package.settings.is_auto())
    };
    all.sort_by_key(|each| !is_offered(each));
    let selected = obligation::select(&all[..all.partition_point(is_offered)], filters)?;

    let Findings { mut reviews, pending, patches } = local::review(pool, &build, &all, &selected)?;
    drop(all);
    let build = if patches.is_empty() {
        build
    } else {
        drop(build);
        Build::patched(&project, cargo, display.quietly(), &patches)?
    };
    upstream::answer(pool, &build, &pending, &mut reviews)?;
    Ok(reviews)
}
