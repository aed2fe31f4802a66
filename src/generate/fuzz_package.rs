//! The package that holds libFuzzer's targets, laid out as cargo-fuzz expects.

use std::path::Path;

use anyhow::Result;
use cargo_metadata::Dependency;

use super::plan::{File, fuzz_targets};
use super::stamp::{self, State};
use crate::project::Package;
use crate::source_files;

fn entry(name: &str) -> String {
    format!(
        "\n[[bin]]\nname = \"{name}\"\npath = \"fuzz_targets/{name}.rs\"\ntest = false\ndoc = false\nbench = false\n"
    )
}

/// The line for one of the package's own dependencies, if a target names it.
fn dependency(dependency: &Dependency, package: &Package, planned: &[File]) -> Option<String> {
    let Dependency { name, rename, req, path, .. } = dependency;
    let known_as = rename.as_ref().unwrap_or(name);
    let is_named = planned
        .iter()
        .any(|file| file.text.contains(&format!("use {}::", known_as.replace('-', "_"))));
    // The fuzzer's crate brings its own.
    (is_named && name != "arbitrary" && name != "libfuzzer-sys").then_some(())?;
    let source = match path {
        Some(path) => {
            let shared = package.folder.ancestors().position(|folder| path.starts_with(folder))?;
            let rest = path.strip_prefix(package.folder.ancestors().nth(shared)?).ok()?;
            format!("path = {:?}", format!("{}{rest}", "../".repeat(shared + 1)))
        }
        None => format!("version = \"{req}\""),
    };
    let renamed = rename.as_ref().map(|_| format!(", package = \"{name}\"")).unwrap_or_default();
    Some(format!("{known_as} = {{ {source}{renamed} }}\n"))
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
    stamp::refuse_newer(&path, &existing)?;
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
    let needed = package.dependencies.iter().filter_map(|each| dependency(each, package, planned));
    let needed: String = needed.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    let text = format!(
        "[package]\nname = \"{name}-fuzz\"\nversion = \"0.0.0\"\nedition = \"2021\"\npublish = false\n\n\
         [package.metadata]\ncargo-fuzz = true\n\n\
         [dependencies]\nlibfuzzer-sys = \"0.4\"\n{name} = {{ path = \"..\" }}\n{needed}\n[workspace]\n{}",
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
