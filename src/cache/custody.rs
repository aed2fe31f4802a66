//! A folder that runs change, and that must be as the last one left it.

use std::io;
use std::path::{Path, PathBuf};

use super::seal::{Inspection, Seal};
use super::{clear, warn_of_damage};

/// The folder is unsealed for as long as this lasts. So a run that is killed costs no rebuild:
/// cargo knows what it had not finished.
pub struct Custody {
    folder: PathBuf,
    seal: Seal,
}

impl Custody {
    /// Removes the folder if it is damaged. The caller keeps other runs out of it.
    pub fn take(folder: &Path) -> io::Result<Self> {
        let seal = match Seal::inspect(folder) {
            Inspection::Intact(seal) => Seal::remove(folder).map(|()| seal)?,
            Inspection::Unsealed => Seal::default(),
            Inspection::Damaged(file) => {
                warn_of_damage(folder, &file);
                clear(folder).map(|()| Seal::default())?
            }
        };
        Ok(Self { folder: folder.to_owned(), seal })
    }
}

impl Drop for Custody {
    fn drop(&mut self) {
        let _ = self.seal.renew(&self.folder);
    }
}
