//! `cargo refute check`, which `prove` and `report` also run.

use std::fs::File;
use std::path::PathBuf;

use anyhow::Result;

use crate::build::{Build, Toolchain};
use crate::check::{Outcome, Pool, SavedWitnesses, Schedule, with_provers};
use crate::cli::{CargoArguments, CheckArguments, Format};
use crate::console;
use crate::exit::Exit;
use crate::lock::{Difference, Locks, Run};
use crate::obligation::{self, Obligation};
use crate::output::conclusion::{Conclusion, Shard};
use crate::output::human::Human;
use crate::project::Project;
use crate::prove::{Proofs, Seeker};
use crate::reuse::{Appetite, Verdicts};
use crate::solvers::{self, z3};
use crate::worker::Worker;

pub fn check(arguments: &CheckArguments) -> Result<Exit> {
    Ok(check_then(arguments, None, |_, _| ())?.exit)
}

pub struct Checked<T> {
    pub project: Project,
    pub exit: Exit,
    /// From the lock files, under `--ci`.
    pub differences: Vec<Difference>,
    pub gathered: T,
}

/// Decides and prints the verdicts, with new proofs if there is a seeker. `gather` then sees them,
/// while their build still exists.
pub fn check_then<T>(
    arguments: &CheckArguments,
    seeker: Option<&Seeker>,
    gather: impl FnOnce(Pool, &[(&Obligation, Outcome)]) -> T,
) -> Result<Checked<T>> {
    let CheckArguments { filters, options, cargo, ci, .. } = arguments;
    let (format, display) = (arguments.display.format, arguments.display.general());
    console::configure(display);
    // Each of these waits for other programs, so they run side by side.
    let (project, toolchain) = std::thread::scope(|scope| {
        let project = scope.spawn(|| Project::find(cargo, options));
        let toolchain = Toolchain::find();
        (project.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), toolchain)
    });
    let (mut project, chosen_z3, toolchain) = (project?, z3::chosen()?, toolchain?);
    let locks = Locks::read(&project, cargo)?;
    if *ci {
        locks.impose(&mut project);
    }
    // It gets ready to read bitcode while cargo makes it.
    let mut worker = Worker::early(&toolchain);
    let (for_build, tidy) = arguments.for_build(&project);
    let build = Build::run_with(toolchain.clone(), &project, &for_build, display, &[])?;
    drop(tidy);
    if let [target] = &build.targets[..] {
        worker.expect(&target.sources);
    }
    let all = Obligation::all(&project, &build)?;
    // In CI, obligations that have all gone are a difference like any other.
    let is_emptied = *ci && all.is_empty() && !locks.decided().is_empty();
    let chosen = if is_emptied { Vec::new() } else { obligation::select(&all, filters)? };
    if *ci {
        locks.require(&project, &all)?;
    }
    let solvers = solvers::find(chosen_z3, cargo.offline);

    let saved = SavedWitnesses::load(&project);
    let cache = seeker.is_none().then(|| {
        let retried = if *ci { locks.decided() } else { Default::default() };
        let (appetite, wanted) =
            (Appetite { is_fresh: arguments.fresh, retried }, with_provers(&all, &chosen));
        Verdicts::open(&project, (&toolchain, &solvers), (&all, &wanted), &saved, appetite)
    });
    let is_human = display.format == Format::Human;
    let human = Human::new(&project, display, chosen.iter().map(|&index| &all[index]));
    let pool = Pool { project: &project, solvers: &solvers, jobs: cargo.jobs() };
    let hurried = Proofs::hurried_packages(&all, seeker.is_some());
    let proofs = Proofs::new(&project, &all, &hurried, &solvers, seeker);
    let aside = project.work.join("witnesses");
    let schedule = Schedule {
        pool,
        all: &all,
        chosen: &chosen,
        saved: &saved,
        aside: ci.then_some(&aside),
        proofs: Some(&proofs),
        cache: cache.as_ref(),
        announce: &|obligation, outcome| {
            is_human.then(|| human.verdict(obligation, outcome)).flatten()
        },
    };
    let results = schedule.run(worker);

    let run = Run { project: &project, all: &all, filters, results: &results };
    let differences = ci.then(|| locks.differences(&run));
    // Without LLVM, nothing is proved and not every assumption is known.
    if !*ci && toolchain.has_llvm {
        locks.update(&run);
    }
    let shard = filters.partition.map(|partition| {
        let whole = obligation::matching(&all, filters).unwrap_or_default();
        Shard::new(
            partition,
            &project,
            &Vec::from_iter(whole.iter().map(|&index| &all[index])),
            cargo,
        )
    });
    let conclusion = Conclusion { differences, shard, ..Conclusion::of(&results, cargo)? };
    let exit = conclusion.print(&human, format)?;
    if let unchecked @ 1.. = saved.count_unclaimed(&all) {
        console::warning(&format!(
            "{unchecked} of the saved witnesses belong to no obligation of this run: they need --auto, --tests or a feature, or are stale"
        ));
    }
    let gathered = gather(pool, &results);
    Ok(Checked { project, exit, differences: conclusion.differences.unwrap_or_default(), gathered })
}

/// Removes a `Cargo.lock` that cargo could not be kept from writing, and until then keeps other runs
/// from taking it for the user's.
pub struct Tidy {
    file: PathBuf,
    _turn: Option<File>,
}

impl Drop for Tidy {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.file);
    }
}

impl CheckArguments {
    /// Under `--ci`, a build must leave `Cargo.lock` as it finds it.
    pub fn for_build(&self, project: &Project) -> (CargoArguments, Option<Tidy>) {
        if !self.ci {
            return (self.cargo.clone(), None);
        }
        let turn = File::open(&project.root).ok().filter(|folder| folder.lock().is_ok());
        match project.root.join("Cargo.lock") {
            file if file.exists() => (CargoArguments { locked: true, ..self.cargo.clone() }, None),
            file => (self.cargo.clone(), Some(Tidy { file, _turn: turn })),
        }
    }
}
