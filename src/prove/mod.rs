//! `cargo refute prove`, and the stored proofs that `check` goes by.

mod decide;
pub mod files;
mod seek;
mod seeker;
mod standing;
mod status;

use anyhow::{Result, ensure};
use refute_prover::Limits;

pub use decide::Proofs;
pub use seeker::Seeker;
pub use standing::is_general;
pub use status::ProofStatus;

use crate::cli::CheckArguments;
use crate::commands::check_then;
use crate::console;
use crate::exit::Exit;
use crate::model::ModelArguments;

#[derive(clap::Args)]
#[group(id = "prove")]
pub struct Arguments {
    /// How many of the library's lemmas and steps each goal gets; 0 turns retrieval off
    #[arg(long, value_name = "K", default_value_t = 12)]
    lemmas: usize,
    /// How deeply proposed steps may nest
    #[arg(long, value_name = "N", default_value_t = 2)]
    depth: usize,
    /// How often the model is asked about one goal
    #[arg(long, value_name = "N", default_value_t = 3)]
    attempts: usize,
    #[command(flatten)]
    check: CheckArguments,
    #[command(flatten)]
    model: ModelArguments,
}

pub fn run(Arguments { lemmas, depth, attempts, check, model }: &Arguments) -> Result<Exit> {
    ensure!(!check.ci, "`prove` writes proofs, so it cannot take --ci; `check --ci` rechecks them");
    console::configure(check.display.general());
    let limits =
        Limits { depth: *depth, attempts: *attempts, retrieved: *lemmas, jobs: check.cargo.jobs() };
    let seeker = Seeker::new(limits, model)?;
    let exit = check_then(check, Some(&seeker), |_, _| ())?.exit;
    seeker.report_spending();
    Ok(exit)
}
