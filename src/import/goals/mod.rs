#[derive(clap::Args)]
#[group(id = "goals")]
pub struct Arguments {}

pub fn import(_: &super::Arguments, _: &super::File) -> anyhow::Result<crate::exit::Exit> {
    anyhow::bail!("not supported")
}
