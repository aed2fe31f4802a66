//! `cargo refute regress`

use anyhow::{Result, bail};
use clap::Args;

use crate::exit::Exit;

#[derive(Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<Exit> {
    bail!("this release cannot write regression tests")
}
