//! Results as text.

pub mod human;
pub mod json;

use std::path::Path;

use crate::obligation::Obligation;
use crate::project::Project;

/// A path that the user can pass to a command from where they are.
fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

/// `file:line` of a harness.
fn declared_at(project: &Project, Obligation { harness, .. }: &Obligation) -> String {
    let file = project.own_file(&harness.file).unwrap_or_else(|| harness.file.clone());
    format!("{}:{}", file.display(), harness.line)
}
