//! What each subcommand does.

mod replay;
pub mod saved;

use anyhow::Result;

pub use replay::{Judge, Judgement, Replayed, Status, replay};

use crate::build::{Build, Toolchain};
use crate::check::{Outcome, Pool, SavedWitnesses, Schedule};
use crate::cli::{
    CargoArguments, CheckArguments, Format, ListArguments, SetupArguments, VerdictFormat,
};
use crate::console;
use crate::exit::Exit;
use crate::obligation::{self, Obligation};
use crate::output::{human::Human, json, junit, sarif, summary::Summary};
use crate::project::Project;
use crate::prove::{Proofs, Seeker};
use crate::solvers::{self, bitwuzla, z3};
use crate::worker::Worker;

pub fn check(arguments: &CheckArguments) -> Result<Exit> {
    Ok(check_then(arguments, None, |_, _| ())?.exit)
}

pub struct Checked<T> {
    pub project: Project,
    pub exit: Exit,
    pub gathered: T,
}

/// Decides and prints the verdicts, with new proofs if there is a seeker. `gather` then sees them,
/// while their build still exists.
pub fn check_then<T>(
    arguments: &CheckArguments,
    seeker: Option<&Seeker>,
    gather: impl FnOnce(Pool, &[(&Obligation, Outcome)]) -> T,
) -> Result<Checked<T>> {
    let CheckArguments { filters, options, cargo, .. } = arguments;
    let (format, display) = (arguments.display.format, arguments.display.general());
    console::configure(display);
    // Each of these waits for other programs, so they run side by side.
    let (project, toolchain) = std::thread::scope(|scope| {
        let project = scope.spawn(|| Project::find(cargo, options));
        let toolchain = Toolchain::find();
        (project.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), toolchain)
    });
    let (project, chosen_z3, toolchain) = (project?, z3::chosen()?, toolchain?);
    // Both processes get ready to read bitcode while cargo makes it.
    let (mut worker, sysroot) = (Worker::early(&toolchain), toolchain.sysroot.clone());
    let build = std::thread::scope(|scope| {
        scope.spawn(|| refute_engine::load_llvm(&sysroot));
        Build::run_with(toolchain, &project, cargo, display, &[])
    })?;
    if let [target] = &build.targets[..] {
        worker.expect(&target.sources);
    }
    let all = Obligation::all(&project, &build)?;
    let chosen = obligation::select(&all, filters)?;
    let solvers = solvers::find(chosen_z3, cargo.offline);

    let is_human = display.format == Format::Human;
    let human = Human::new(&project, display, chosen.iter().map(|&index| &all[index]));
    let saved = SavedWitnesses::load(&project);
    let pool = Pool { project: &project, solvers: &solvers, jobs: cargo.jobs() };
    let hurried = Proofs::hurried_packages(&all, seeker.is_some());
    let proofs = Proofs::new(&project, &all, &hurried, &solvers, seeker);
    let schedule = Schedule {
        pool,
        all: &all,
        chosen: &chosen,
        saved: &saved,
        proofs: Some(&proofs),
        announce: &|obligation, outcome| {
            is_human.then(|| human.verdict(obligation, outcome)).flatten()
        },
    };
    let results = schedule.run(worker);
    let exit = print_conclusion(&project, &human, &results, cargo, format)?;
    if let unchecked @ 1.. = saved.count_unclaimed(&all) {
        console::warning(&format!(
            "{unchecked} of the saved witnesses belong to no obligation of this run: they need --auto, --tests or a feature, or are stale"
        ));
    }
    let gathered = gather(pool, &results);
    Ok(Checked { project, exit, gathered })
}

/// All that follows the line of each verdict. It gives the exit status.
pub fn print_conclusion(
    project: &Project,
    human: &Human,
    results: &[(&Obligation, Outcome)],
    cargo: &CargoArguments,
    format: VerdictFormat,
) -> Result<Exit> {
    match format {
        VerdictFormat::Human => console::print(&human.conclusion(results, cargo)),
        VerdictFormat::Json => console::print_data(&json::check(results)?),
        VerdictFormat::Junit => {
            console::print_data(&junit::document(&Summary::all(results, cargo))?)
        }
        VerdictFormat::Sarif => {
            console::print_data(&sarif::document(&project.root, &Summary::all(results, cargo))?)
        }
    }
    let exits = results.iter().map(|(obligation, outcome)| outcome.exit(obligation));
    Ok(exits.max().unwrap_or(Exit::Success))
}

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
