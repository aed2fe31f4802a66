//! Reads a file to import, and takes out what terminals, editors and CI servers have added.

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

const MOST_BYTES: u64 = 64 << 20;

pub struct File {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// With the same lines. It has no byte-order mark, carriage returns, colour codes or time stamps.
    pub text: String,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        let (unreadable, mut bytes) = (|| format!("cannot read {}", path.display()), Vec::new());
        let too_large = || format!("{} is larger than 64 MiB", path.display());
        let source: Box<dyn Read> = if path == Path::new("-") {
            Box::new(std::io::stdin())
        } else {
            ensure!(!path.is_dir(), "{} is a folder: name one file in it", path.display());
            let file = std::fs::File::open(path).with_context(unreadable)?;
            ensure!(file.metadata().with_context(unreadable)?.len() <= MOST_BYTES, too_large());
            Box::new(file)
        };
        source.take(MOST_BYTES + 1).read_to_end(&mut bytes).with_context(unreadable)?;
        ensure!(bytes.len() as u64 <= MOST_BYTES, too_large());
        Ok(Self { path: path.to_owned(), text: refute_specs::clean(&bytes), bytes })
    }
}
