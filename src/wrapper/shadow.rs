//! A view of the file system in which some source files are edited.
//!
//! Each folder above a module is real, and all else in it is a link to the original, so that
//! relative paths in `include!` and `#[path]` still work.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

pub struct Shadow(TempDir);

impl Shadow {
    /// All paths are absolute.
    pub fn new(scratch: &Path, files: &[&Path], edited: &[(&Path, String)]) -> Result<Self> {
        let shadow = Self::empty(scratch)?;
        shadow.fill(files, edited).map(|()| shadow)
    }

    pub fn empty(scratch: &Path) -> Result<Self> {
        Ok(Self(tempfile::tempdir_in(scratch)?))
    }

    pub fn fill(&self, files: &[&Path], edited: &[(&Path, String)]) -> Result<()> {
        let files: Vec<_> = files.iter().map(|file| normalise(file)).collect();
        let folders: BTreeSet<_> = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        for folder in &folders {
            std::fs::create_dir_all(self.path_of(folder))?;
        }
        for (file, text) in edited {
            std::fs::write(self.path_of(&normalise(file)), text)?;
        }
        // A folder that cannot be listed gets no links. The files in it that matter are modules.
        let entries =
            folders.iter().filter_map(|folder| folder.read_dir().ok()).flatten().flatten();
        for original in entries.map(|entry| entry.path()).chain(files.iter().cloned()) {
            let link = self.path_of(&original);
            if link.symlink_metadata().is_err() {
                std::os::unix::fs::symlink(original, link)?;
            }
        }
        Ok(())
    }

    pub fn path_of(&self, original: &Path) -> PathBuf {
        self.0.path().join(original.strip_prefix("/").unwrap_or(original))
    }

    /// Has rustc read the shadow, but name the originals in all that it writes.
    pub fn arguments(&self, root_file: &Path) -> Result<[String; 3]> {
        let (base, shown) = self.base(root_file)?;
        Ok([
            self.path_of(&normalise(&std::path::absolute(root_file)?)).display().to_string(),
            format!("--remap-path-prefix={}=/", self.0.path().display()),
            format!("--remap-path-prefix={}={shown}", base.display()),
        ])
    }

    /// Rustdoc's JSON names the files that it read, whatever it is told to show.
    pub fn json_with_original_paths(&self, root_file: &Path, json: Vec<u8>) -> Result<Vec<u8>> {
        let opening = |folder: &Path| {
            anyhow::Ok(serde_json::to_string(&folder.join(""))?.trim_end_matches('"').to_owned())
        };
        let (base, shown) = self.base(root_file)?;
        let json = String::from_utf8(json)?.replace(&opening(&base)?, &format!("\"{shown}"));
        Ok(json.replace(&opening(self.0.path())?, "\"/").into())
    }

    /// The folder from which the crate's files are named, and what stands for it. Cargo names
    /// those of a package outside the workspace in full.
    fn base(&self, root_file: &Path) -> Result<(PathBuf, &'static str)> {
        Ok(match root_file.is_absolute() {
            true => (self.0.path().to_owned(), "/"),
            false => (self.path_of(&std::env::current_dir()?), ""),
        })
    }

    /// Cargo must watch the originals, since the shadow is about to be removed.
    pub fn with_original_paths(&self, dep_info: &str) -> String {
        dep_info.replace(&self.0.path().display().to_string().replace(' ', "\\ "), "")
    }
}

/// Resolves `..` as the shadow does, where no folder above a module is a link.
fn normalise(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = normal.pop(),
            other => normal.push(other),
        }
    }
    normal
}
