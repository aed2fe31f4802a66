//! The package that holds libFuzzer's targets, laid out as cargo-fuzz expects.

use std::path::Path;

use anyhow::Result;

use super::plan::{File, fuzz_targets};
use super::stamp::{self, State};
use crate::project::Package;
use crate::source_files;

fn entry(name: &str) -> String {
    format!(
        "\n[[bin]]\nname = \"{name}\"\npath = \"fuzz_targets/{name}.rs\"\ntest = false\ndoc = false\nbench = false\n"
    )
}

/// The manifest for the targets that are planned and those that are there. One that the user owns
/// is not planned: the second result has the entries that it lacks.
pub fn manifest(package: &Package, planned: &[File]) -> Result<(Option<File>, String)> {
    let (folder, path) = (fuzz_targets(&package.folder), package.folder.join("fuzz/Cargo.toml"));
    let stem = |file: &Path| {
        Some(
            file.file_stem()
                .filter(|_| file.starts_with(&folder) && file.extension() == Some("rs".as_ref()))?
                .to_str()?
                .to_owned(),
        )
    };
    let mut names: Vec<String> = planned.iter().filter_map(|file| stem(&file.path)).collect();
    if names.is_empty() {
        return Ok((None, String::new()));
    }
    let existing = source_files::read(&path)?;
    if matches!(stamp::state(&existing, ""), State::Edited { .. }) {
        let missing =
            names.iter().filter(|name| !existing.contains(&format!("fuzz_targets/{name}.rs")));
        return Ok((None, missing.map(|name| entry(name)).collect()));
    }
    let is_plain =
        |name: &String| name.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-');
    names.extend(
        folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter_map(|file| stem(&file.path()))
            .filter(is_plain),
    );
    names.sort();
    names.dedup();
    let name = &package.name;
    let text = format!(
        "[package]\nname = \"{name}-fuzz\"\nversion = \"0.0.0\"\nedition = \"2021\"\npublish = false\n\n\
         [package.metadata]\ncargo-fuzz = true\n\n\
         [dependencies]\nlibfuzzer-sys = \"0.4\"\n{name} = {{ path = \"..\" }}\n\n[workspace]\n{}",
        names.iter().map(|name| entry(name)).collect::<String>()
    );
    Ok((
        Some(File {
            path,
            text: stamp::stamped(&text, "libfuzzer", "#"),
            module: None,
            obligations: Vec::new(),
        }),
        String::new(),
    ))
}
