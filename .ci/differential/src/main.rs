//! Compares the verdicts of `cargo refute` on random programs with what the programs do natively.

mod batch;
mod claim;
mod expand;
mod grammar;
mod harness;
mod input;
mod integer;
mod judge;
mod native;
mod plant;
mod program;
mod reduce;
mod summary;
mod tool;
mod tree;

use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use clap::{Parser, ValueEnum};

use crate::batch::Comparison;
use crate::judge::Fault;
use crate::program::{Program, Theme};
use crate::summary::Summary;
use crate::tool::{Strategy, Tool};

#[derive(Parser)]
#[command(about)]
struct Options {
    /// The `cargo-refute` to test
    #[arg(long, value_name = "PATH")]
    tool: PathBuf,
    /// The seed of the first program, from which the others follow
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// How many batches to run
    #[arg(long, default_value_t = 1, conflicts_with = "minutes")]
    batches: usize,
    /// Start batches for this long instead
    #[arg(long)]
    minutes: Option<u64>,
    /// How many programs share a compilation
    #[arg(long, default_value = "40")]
    batch_size: NonZero<usize>,
    /// How many batches run at once
    #[arg(short, long, default_value = "1")]
    jobs: NonZero<usize>,
    /// The time limit for each harness
    #[arg(long, value_name = "SECONDS", default_value_t = 0.5)]
    timeout: f64,
    /// Only these strategies
    #[arg(long, value_delimiter = ',')]
    strategy: Vec<Strategy>,
    /// Only programs of these themes
    #[arg(long, value_delimiter = ',')]
    theme: Vec<Theme>,
    /// The time for making each faulty program smaller
    #[arg(long, value_name = "SECONDS", default_value_t = 30)]
    reduce: u64,
    /// Where faulty programs are saved
    #[arg(long, value_name = "FOLDER", default_value = "target/differential")]
    faults: PathBuf,
}

fn main() -> ExitCode {
    run(Options::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}

fn run(mut options: Options) -> Result<ExitCode> {
    if options.strategy.is_empty() {
        options.strategy = Strategy::value_variants().to_vec();
    }
    let executable = options.tool.canonicalize().context("cannot find the tool")?;
    let tool = Tool { executable, timeout: options.timeout };
    let start = Instant::now();
    let (batches, summary) = (Mutex::new(batches(&options, start)), Mutex::default());
    let next = || batches.lock().expect("no job panics").next();
    let job = || {
        std::iter::from_fn(next).try_for_each(|programs| {
            test(&tool, &options, &programs, &summary)
                .with_context(|| format!("in the batch that starts with seed {}", programs[0].seed))
        })
    };
    let ending = std::thread::scope(|scope| {
        let jobs = Vec::from_iter((0..options.jobs.get()).map(|_| scope.spawn(job)));
        jobs.into_iter().try_for_each(|job| job.join().expect("no job panics"))
    });

    let summary: Summary = summary.into_inner().expect("no job panics");
    println!("{summary}\n{} programs in {} s", summary.programs(), start.elapsed().as_secs());
    ending?;
    if summary.faults() > 0 {
        return Ok(ExitCode::FAILURE);
    }
    ensure!(
        summary.is_meaningful(),
        "too little was compared: a strategy lacks a proof or a refutation"
    );
    Ok(ExitCode::SUCCESS)
}

fn batches(options: &Options, start: Instant) -> impl Iterator<Item = Vec<Program>> {
    // Each seed gives the next, so a run can start again from any program.
    let next = |&seed: &u64| Some(fastrand::Rng::with_seed(seed ^ 0x5eed).u64(..));
    let mut programs = std::iter::successors(Some(options.seed), next)
        .map(Program::generate)
        .filter(|program| options.theme.is_empty() || options.theme.contains(&program.theme));
    let goes_on = move |&index: &usize| match options.minutes {
        Some(minutes) => start.elapsed().as_secs() / 60 < minutes,
        None => index < options.batches,
    };
    (0..)
        .take_while(goes_on)
        .map(move |_| programs.by_ref().take(options.batch_size.get()).collect())
}

fn test(
    tool: &Tool,
    options: &Options,
    programs: &[Program],
    summary: &Mutex<Summary>,
) -> Result<()> {
    let comparisons = batch::compare(tool, programs, &options.strategy)?;
    {
        let mut summary = summary.lock().expect("no job panics");
        comparisons.iter().for_each(|comparison| summary.add(comparison));
        eprintln!("{} programs, {} faults", summary.programs(), summary.faults());
    }
    for program in programs {
        let is_faulty = |c: &&Comparison| c.program.seed == program.seed && c.fault().is_some();
        let faults = Vec::from_iter(comparisons.iter().filter(is_faulty));
        faults.iter().for_each(|faulty| println!("FAULT: {}", reduce::describe(faulty)));
        if let Some(&worst) = faults.iter().min_by_key(|c| c.fault() != Some(Fault::WrongVerdict)) {
            // Saved first as it is, in case the run is stopped.
            println!("saved as {}", reduce::save(worst, &options.faults)?.display());
            let reduced = reduce::reduce(tool, worst.clone(), Duration::from_secs(options.reduce))?;
            reduce::save(&reduced, &options.faults)?;
        }
    }
    Ok(())
}
