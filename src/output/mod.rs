//! Results as text.

pub mod human;
pub mod json;
mod stats;

use std::path::Path;

/// A path that the user can pass to a command from where they are.
pub fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
