//! `cargo refute report`: `check`, and then its results as one HTML page.

mod gather;
mod html;
mod merge;
mod page;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::{CheckArguments, VerdictFormat};
use crate::console;
use crate::exit::Exit;
use crate::output::{escape::printable_line, from_here};

#[derive(clap::Args)]
#[group(id = "report")]
pub struct Arguments {
    /// Where to write the page [default: target/refute/report.html]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Check nothing, but join the JSON that each shard of `check --partition` printed
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with_all = ["names", "harness", "partition", "fresh"])]
    merge: Vec<PathBuf>,
    #[command(flatten)]
    check: CheckArguments,
}

pub fn run(Arguments { output, merge, check }: &Arguments) -> Result<Exit> {
    let unwritable = |path: &Path| format!("cannot write the report to {}", path.display());
    if let Some(path) = output {
        prepare(path).with_context(|| unwritable(path))?;
    }
    let (page, work) =
        if merge.is_empty() { gather::page(check)? } else { merge::page(merge, check)? };
    let path = output.clone().unwrap_or_else(|| work.join("report.html"));
    prepare(&path).with_context(|| unwritable(&path))?;
    refute_witnesses::write_whole(&path, html::document(&page).as_bytes())
        .with_context(|| unwritable(&path))?;
    match check.display.format {
        VerdictFormat::Human => {
            console::print(&format!("report: {}", printable_line(&from_here(&path))))
        }
        _ => console::status("Written", &from_here(&path)),
    }
    Ok(page.exit())
}

/// A bad path should not come to light only after a long run.
fn prepare(path: &Path) -> Result<()> {
    let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    ensure!(!is_folder, "it is a folder");
    Ok(path.parent().map_or(Ok(()), std::fs::create_dir_all)?)
}
