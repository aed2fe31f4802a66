//! What the compiled code of each harness may do, whether or not any input gets there.

use anyhow::Result;
use refute_engine::Survey;
use refute_harnessgen::Harness;

use crate::build::Target;

/// One for each of its harnesses.
pub fn surveys(target: &Target) -> Result<Vec<Survey>> {
    let entries = Vec::from_iter(target.harnesses.iter().map(Harness::entry));
    Ok(refute_engine::survey(&target.sources, entries.iter().map(String::as_str))?)
}
