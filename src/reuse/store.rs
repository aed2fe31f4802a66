//! The cache's files: one for each obligation, with a checksum on its first line.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::entry::Entry;

/// Enough to go back and forth between a few branches or sets of options.
const ENTRIES: usize = 4;

pub struct Store(PathBuf);

pub struct Damaged;

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    pub fn folder(&self) -> &Path {
        &self.0
    }

    fn path(&self, id: &str) -> PathBuf {
        self.0.join(&blake3::hash(id.as_bytes()).to_hex()[..32])
    }

    /// The latest first. A damaged file is removed, so that it is complained of once.
    pub fn read(&self, id: &str) -> Result<Vec<Entry>, Damaged> {
        let text = match std::fs::read_to_string(self.path(id)) {
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Vec::new());
            }
            read => read.unwrap_or_default(),
        };
        let whole = text.split_once('\n').filter(|(sum, json)| *sum == &*checksum(json));
        let Some((_, json)) = whole else {
            let _ = std::fs::remove_file(self.path(id));
            return Err(Damaged);
        };
        // Another release may have written it, and none of its keys would match.
        Ok(serde_json::from_str(json).unwrap_or_default())
    }

    /// It is not synced, as the checksum shows a file that a crash has cut short.
    pub fn write(&self, id: &str, mut entries: Vec<Entry>) -> io::Result<()> {
        entries.truncate(ENTRIES);
        let (json, partial) =
            (serde_json::to_string(&entries)?, self.path(id).with_extension("partial"));
        std::fs::create_dir_all(&self.0)?;
        write!(std::fs::File::create(&partial)?, "{}\n{json}", checksum(&json))?;
        std::fs::rename(partial, self.path(id))
    }
}

fn checksum(json: &str) -> String {
    blake3::hash(json.as_bytes()).to_string()
}
