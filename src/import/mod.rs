//! `cargo refute import`: tells what kind of file it has been given.

mod failures;
mod file;
mod goals;
mod verus;

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use crate::cli::{CargoArguments, DisplayArguments, VerdictFormat};
use crate::console;
use crate::exit::Exit;
use crate::settings::Options;
use file::File;

#[derive(Args)]
pub struct Arguments {
    /// Output of Verus, PVS or tlapm; an SMT-LIB query; a Kani playback test; or a fuzzer's crash file. `-` is standard input
    file: PathBuf,
    #[command(flatten)]
    goals: goals::Arguments,
    #[command(flatten)]
    failures: failures::Arguments,
    #[command(flatten)]
    options: Options,
    #[command(flatten)]
    cargo: CargoArguments,
    #[command(flatten)]
    display: DisplayArguments<VerdictFormat>,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    console::configure(arguments.display.general());
    let file = File::read(&arguments.file)?;
    if failures::recognises(arguments, &file) {
        failures::import(arguments, &file)
    } else if verus::recognises(&file) {
        verus::import(arguments, &file)
    } else {
        goals::import(arguments, &file)
    }
}
