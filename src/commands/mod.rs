//! What each subcommand does.

mod check;
mod replay;
pub mod saved;

use anyhow::Result;

pub use check::{Checked, check, check_then};
pub use replay::{Judge, Judgement, Replayed, Status, replay};

use crate::build::{Build, Toolchain};
use crate::cli::{Format, ListArguments, SetupArguments};
use crate::console;
use crate::exit::Exit;
use crate::obligation::{self, Obligation};
use crate::output::{human::Human, json};
use crate::project::Project;
use crate::solvers::{bitwuzla, z3};

pub fn list(ListArguments { filters, options, cargo, display }: &ListArguments) -> Result<Exit> {
    console::configure(*display);
    let project = Project::find(cargo, options)?;
    let build = Build::run(&project, cargo, *display)?;
    let all = Obligation::all(&project, &build)?;
    let chosen: Vec<_> =
        obligation::select(&all, filters)?.into_iter().map(|index| &all[index]).collect();
    match display.format {
        Format::Human => {
            console::print(&Human::new(&project, *display, chosen.iter().copied()).list(&chosen))
        }
        Format::Json => console::print_data(&json::list(&chosen)?),
    }
    Ok(Exit::Success)
}

pub fn setup(arguments: &SetupArguments) -> Result<Exit> {
    let toolchain = Toolchain::find()?;
    let runtime = toolchain.runtime()?;
    console::print(&format!("Rust {}: {}", toolchain.release, runtime.display()));
    let z3 = z3::chosen()?.map_or_else(|| z3::find_or_fetch(arguments.offline), Ok)?;
    let (major, minor) = z3::version(&z3)?;
    console::print(&format!("Z3 {major}.{minor}: {}", z3.display()));
    match bitwuzla::set_up(arguments.offline) {
        Ok(found) => {
            console::print(&format!("Bitwuzla {}: {}", bitwuzla::PINNED, found.folder.display()))
        }
        Err(error) => console::warning(&format!(
            "there is no Bitwuzla, so some proofs will be slower: {error:#}"
        )),
    }
    Ok(Exit::Success)
}
