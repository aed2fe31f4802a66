//! `cargo refute report`

#[derive(clap::Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> anyhow::Result<crate::exit::Exit> {
    anyhow::bail!("`report` is not written yet")
}
