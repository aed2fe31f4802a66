use super::File;

#[derive(clap::Args)]
#[group(id = "failures")]
pub struct Arguments {}

pub fn recognises(_: &super::Arguments, _: &File) -> bool {
    false
}

pub fn import(_: &super::Arguments, _: &File) -> anyhow::Result<crate::exit::Exit> {
    anyhow::bail!("not supported")
}
