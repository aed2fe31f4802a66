//! `cargo refute debug`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> anyhow::Result<crate::exit::Exit> {
    anyhow::bail!("`debug` is not written yet")
}
