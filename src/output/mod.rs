//! Results as text.

pub mod conclusion;
mod diagnostic;
pub mod escape;
pub mod human;
pub mod json;
pub mod junit;
pub mod reported;
pub mod sarif;
pub mod source_line;
mod stats;
pub mod summary;
pub mod wording;

use std::path::Path;

/// A path that the user can pass to a command from where they are.
pub fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
