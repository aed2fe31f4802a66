//! `cargo refute explain`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> anyhow::Result<crate::exit::Exit> {
    anyhow::bail!("`explain` is not written yet")
}
