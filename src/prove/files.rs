//! The files in `refute/proofs/`.

use std::hash::Hasher;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use refute_prover::{Proof, Unreadable};
use refute_witnesses::write_whole;

use crate::console;
use crate::obligation::Obligation;
use crate::output::from_here;

const EXTENSION: &str = "proof";
const LARGEST: u64 = 16 << 20;
const LONGEST_NAME: usize = 120;

/// A plain path of the library names its file alone. Any other gets a hash too, to keep it apart.
pub fn path(obligation: &Obligation) -> PathBuf {
    let words =
        obligation.name.split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_');
    let mut name = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
    name.truncate(LONGEST_NAME);
    if name.replace('-', "::") != obligation.name || obligation.target.label != "lib" {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(obligation.id.as_bytes());
        name += &format!("-{:08x}", hasher.finish() as u32);
    }
    obligation.package.proofs.join(name).with_extension(EXTENSION)
}

/// None if there is no such file.
fn read(path: &Path) -> Option<Result<Proof, Unreadable>> {
    let whole = |why: String| Some(Err(Unreadable::Malformed(1, why)));
    match path
        .metadata()
        .and_then(|file| (file.len() <= LARGEST).then(|| std::fs::read_to_string(path)).transpose())
    {
        Ok(Some(text)) => Some(Proof::parse(&text)),
        Ok(None) => whole(format!("it is larger than {} MiB", LARGEST >> 20)),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            None
        }
        Err(error) => whole(error.to_string()),
    }
}

pub fn load(obligation: &Obligation) -> Option<Result<Proof, String>> {
    Some(match read(&path(obligation))? {
        Ok(proof) if proof.obligation != obligation.id => {
            Err(format!("it is a proof of {}", proof.obligation))
        }
        read => read.map_err(|why| why.to_string()),
    })
}

/// Those that can be read, in the order of their names.
pub fn all_in(folder: &Path) -> Vec<Proof> {
    let mut paths =
        Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    paths.sort();
    paths
        .iter()
        .filter(|path| path.extension().is_some_and(|own| own == EXTENSION))
        .filter_map(|path| read(path)?.ok())
        .collect()
}

/// Whole or not at all. A file that cannot be read may be someone's unfinished work, so it is kept.
pub fn save(obligation: &Obligation, proof: &Proof) -> Result<()> {
    let path = path(obligation);
    match read(&path) {
        Some(Err(newer @ Unreadable::Newer(_))) => bail!("{newer}"),
        Some(Err(_)) => {
            let aside = (1..)
                .map(|number: u32| path.with_extension(format!("unreadable-{number}")))
                .find(|aside| !aside.exists())
                .unwrap_or_default();
            std::fs::rename(&path, &aside)?;
            console::warning(&format!(
                "the proof that could not be read is now {}",
                from_here(&aside)
            ));
        }
        _ => {}
    }
    Ok(write_whole(&path, proof.to_string().as_bytes())?)
}
