//! A list of the files in a folder, by which a later run can tell that none is lost or damaged.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use refute_witnesses::write_whole;
use serde::{Deserialize, Serialize};

/// The number is its format. To a release with another, the folder is just not sealed.
const FILE: &str = "seal-1.json";

/// By each file's path in the folder. Files that are added later are no damage.
#[derive(Default, PartialEq, Serialize, Deserialize)]
pub struct Seal(BTreeMap<String, Contents>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Contents {
    look: Look,
    hash: String,
}

/// A file that looks as it did is not read again.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Look {
    length: u64,
    mode: u32,
    modified: (i64, i64),
}

impl Look {
    fn of(file: &Metadata) -> Self {
        Self { length: file.len(), mode: file.mode(), modified: (file.mtime(), file.mtime_nsec()) }
    }
}

impl Contents {
    fn of(path: &Path, known: Option<&Self>) -> io::Result<Self> {
        let look = Look::of(&path.metadata()?);
        if let Some(known) = known.filter(|known| known.look == look) {
            return Ok(known.clone());
        }
        let (mut file, mut hasher) = (File::open(path)?, blake3::Hasher::new());
        let mut buffer = [0; 1 << 16];
        while let length @ 1.. = file.read(&mut buffer)? {
            hasher.update(&buffer[..length]);
        }
        Ok(Self { look, hash: hasher.finalize().to_string() })
    }

    /// A copy or a restored backup has other times, and maybe other permissions for other users.
    fn is_same(&self, other: &Self) -> bool {
        const OWNER_RUNS: u32 = 0o100;
        self.hash == other.hash && self.look.mode & OWNER_RUNS == other.look.mode & OWNER_RUNS
    }
}

pub enum Inspection {
    Intact(Seal),
    Unsealed,
    /// With the first file that is not as it was.
    Damaged(String),
}

impl Seal {
    pub fn inspect(folder: &Path) -> Inspection {
        let bytes = std::fs::read(folder.join(FILE)).unwrap_or_default();
        let Ok(sealed) = serde_json::from_slice::<Self>(&bytes) else {
            return Inspection::Unsealed;
        };
        let mut found = Self::default();
        for (name, old) in &sealed.0 {
            match Contents::of(&folder.join(name), Some(old)) {
                Ok(now) if now.is_same(old) => found.0.insert(name.clone(), now),
                _ => return Inspection::Damaged(name.clone()),
            };
        }
        if found != sealed {
            // This only spares the next run some reading. Another may be reading the seal now.
            let _ = write_whole(&folder.join(FILE), &found.bytes());
        }
        Inspection::Intact(found)
    }

    /// Seals a folder that no other run is using. Only the files that this seal does not know are read.
    pub fn renew(&self, folder: &Path) -> io::Result<()> {
        let (mut new, mut pending) = (Self::default(), vec![String::new()]);
        while let Some(inner) = pending.pop() {
            for entry in folder.join(&inner).read_dir()? {
                let entry = entry?;
                let Ok(name) = entry.file_name().into_string() else { continue };
                let (kind, path) = (entry.file_type()?, format!("{inner}{name}"));
                if kind.is_dir() {
                    pending.push(path + "/");
                } else if kind.is_file() && path != FILE && !name.ends_with(".partial") {
                    let contents = Contents::of(&entry.path(), self.0.get(&path))?;
                    new.0.insert(path, contents);
                }
            }
        }
        std::fs::write(folder.join(FILE), new.bytes())
    }

    pub fn remove(folder: &Path) -> io::Result<()> {
        std::fs::remove_file(folder.join(FILE))
    }

    fn bytes(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("it holds only texts and numbers")
    }
}
