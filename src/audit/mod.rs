//! `cargo refute audit`

use anyhow::Result;
use clap::Args;

use crate::check::Pool;
use crate::cli::{CargoArguments, DisplayArguments, Filters, Format};
use crate::exit::Exit;
use crate::project::Project;
use crate::settings::Options;
use crate::solvers::{self, z3};
use crate::{console, strength};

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

pub fn run(Arguments { filters, strength, options, cargo, display }: &Arguments) -> Result<Exit> {
    console::configure(*display);
    anyhow::ensure!(*strength, "`audit` is not written yet");
    let project = Project::find(cargo, options)?;
    let solvers = solvers::find(z3::chosen()?, cargo.offline);
    let pool = Pool { project: &project, solvers: &solvers, jobs: cargo.jobs() };
    let strength = strength::measure(pool, filters, cargo, *display)?;
    match display.format == Format::Json {
        true => console::print_data(&serde_json::to_string_pretty(
            &serde_json::json!({ "format": 1, "results": [], "strength": strength }),
        )?),
        false => console::print(&strength.text()),
    }
    Ok(Exit::Success)
}
