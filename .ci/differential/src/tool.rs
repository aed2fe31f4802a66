//! Runs the tool under test on a crate of harnesses.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use clap::ValueEnum;
use serde::Deserialize;

const MANIFEST: &str =
    "[package]\nname = \"programs\"\nversion = \"0.0.0\"\nedition = \"2024\"\n\n[workspace]\n";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Strategy {
    Default,
    EagerMerging,
    NoMerging,
    BitVectors,
    Integers,
    #[value(name = "bit-vectors+no-merging")]
    BitVectorsNoMerging,
    #[value(name = "integers+no-merging")]
    IntegersNoMerging,
}

impl Strategy {
    pub fn name(self) -> String {
        self.to_possible_value().expect("no strategy is hidden").get_name().to_owned()
    }

    /// The value of `REFUTE_STRATEGY`.
    pub fn setting(self) -> String {
        if self == Self::Default { String::new() } else { self.name().replace('+', ",") }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Proved,
    Refuted,
    Vacuous,
    Bounded,
    Unknown,
}

/// What the tool says about one harness.
#[derive(Clone, Debug, Deserialize)]
pub struct Answer {
    pub name: String,
    pub verdict: Verdict,
    pub reason: Option<String>,
    pub seconds: f64,
    pub witnesses: Vec<Witness>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Witness {
    pub kind: String,
    pub message: Option<String>,
}

#[derive(Deserialize)]
struct Report {
    results: Vec<Answer>,
}

pub struct Tool {
    pub executable: PathBuf,
    /// Seconds for each harness.
    pub timeout: f64,
}

pub fn write_crate(folder: &Path, source: &str) -> Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), MANIFEST)?;
    Ok(fs::write(folder.join("src/lib.rs"), source)?)
}

impl Tool {
    /// The answers by the names of their harnesses.
    pub fn check(&self, folder: &Path, strategy: Strategy) -> Result<HashMap<String, Answer>> {
        // Saved witnesses are replayed first, and would spare this strategy the search.
        let witnesses = folder.join("refute");
        if witnesses.exists() {
            fs::remove_dir_all(witnesses)?;
        }
        let output = Command::new(&self.executable)
            .args([
                "check",
                "--fresh",
                "--engine=symbolic",
                "--format=json",
                "--jobs=1",
                "--target-dir=target",
            ])
            .arg(format!("--timeout={}", self.timeout))
            .env("REFUTE_STRATEGY", strategy.setting())
            .current_dir(folder)
            .output()
            .with_context(|| format!("cannot run {}", self.executable.display()))?;
        let report: Report = serde_json::from_slice(&output.stdout).with_context(|| {
            let errors = String::from_utf8_lossy(&output.stderr);
            format!("the tool ended with {} and no report:\n{errors}", output.status)
        })?;
        Ok(report.results.into_iter().map(|answer| (answer.name.clone(), answer)).collect())
    }
}
