//! `cargo refute report`: `check`, and then its results as one HTML page.

mod gather;
mod html;
mod page;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::cli::{CheckArguments, VerdictFormat};
use crate::commands::Checked;
use crate::console;
use crate::exit::Exit;
use crate::output::{escape::printable_line, from_here};

#[derive(clap::Args)]
#[group(id = "report")]
pub struct Arguments {
    /// Where to write the page [default: target/refute/report.html]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    #[command(flatten)]
    check: CheckArguments,
}

pub fn run(Arguments { output, check }: &Arguments) -> Result<Exit> {
    let unwritable = |path: &Path| format!("cannot write the report to {}", path.display());
    if let Some(path) = output {
        prepare(path).with_context(|| unwritable(path))?;
    }
    let Checked { project, exit, gathered: page } = gather::page(check)?;
    let path = output.clone().unwrap_or_else(|| project.work.join("report.html"));
    std::fs::write(&path, html::document(&page)).with_context(|| unwritable(&path))?;
    match check.display.format {
        VerdictFormat::Human => {
            console::print(&format!("report: {}", printable_line(&from_here(&path))))
        }
        _ => console::status("Written", &from_here(&path)),
    }
    Ok(exit)
}

/// A bad path should not come to light only after a long run.
fn prepare(path: &Path) -> Result<()> {
    let is_folder = path.is_dir() || path.as_os_str().as_encoded_bytes().ends_with(b"/");
    ensure!(!is_folder, "it is a folder");
    Ok(path.parent().map_or(Ok(()), std::fs::create_dir_all)?)
}
