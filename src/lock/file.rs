//! The file format, which `docs/ci.md` describes. Later releases must go on reading it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use serde::{Deserialize, Serialize};

use super::entry::Entry;
use crate::output::from_here;

const FORMAT: u64 = 1;
const HEAD: &str = "# `cargo refute check` writes this file. Review and commit it: `check --ci` fails if results are weaker.\n";

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Stored {
    format: u64,
    #[serde(default, rename = "obligation", skip_serializing_if = "Vec::is_empty")]
    entries: Vec<Entry>,
}

/// None if there is no such file.
pub fn read(path: &Path) -> Result<Option<Vec<Entry>>> {
    #[derive(Deserialize)]
    struct Header {
        format: u64,
    }
    let name = from_here(path);
    let text = match std::fs::read_to_string(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        read => read.with_context(|| format!("cannot read {name}"))?,
    };
    let damaged =
        || format!("{name} is damaged; restore it, or delete it and run `cargo refute check`");
    if let Some(line) = text.lines().position(|line| line.starts_with("<<<<<<<")) {
        bail!(
            "{name} has a merge conflict at line {}; take either side, and run `cargo refute check`",
            line + 1
        );
    }
    let Header { format } = toml::from_str(&text).with_context(damaged)?;
    ensure!(format <= FORMAT, "{name} has format {format}, which needs a newer cargo-refute");
    Ok(Some(toml::from_str::<Stored>(&text).with_context(damaged)?.entries))
}

/// Leaves the file alone if its entries stay the same.
pub fn update(path: &Path, is_gone: impl Fn(&Entry) -> bool, new: Vec<Entry>) -> Result<()> {
    let folder = path.parent().unwrap_or(path);
    if new.is_empty() && !path.exists() {
        return Ok(());
    }
    std::fs::create_dir_all(folder)?;
    // Runs with target folders of their own do not wait for each other until here.
    let turn = File::open(folder)?;
    let _ = turn.lock();
    let old = read(path)?;
    let kept = old.iter().flatten().filter(|entry| !is_gone(entry)).cloned();
    let sorted =
        BTreeMap::from_iter(kept.chain(new).map(|it| ((it.id.clone(), it.build.clone()), it)));
    let entries = Vec::from_iter(sorted.into_values());
    if old.as_ref() != Some(&entries) {
        let text = toml::to_string_pretty(&Stored { format: FORMAT, entries })?;
        refute_witnesses::write_whole(path, format!("{HEAD}{text}").as_bytes())?;
    }
    Ok(())
}
