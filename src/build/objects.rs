//! Reads what the compiler wrote: an rlib or an executable.

use std::path::Path;

use anyhow::{Context, Result};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use refute_harnessgen::{Harness, RECORD_SECTION, read_records};

fn each_object(path: &Path, mut visit: impl FnMut(&object::File) -> Result<()>) -> Result<()> {
    let mut read = || {
        let bytes = std::fs::read(path)?;
        let Ok(archive) = ArchiveFile::parse(&*bytes) else {
            return visit(&object::File::parse(&*bytes)?);
        };
        for member in archive.members() {
            let member = member?;
            if member.name().ends_with(b".rcgu.o") {
                visit(&object::File::parse(member.data(&*bytes)?)?)?;
            }
        }
        Ok(())
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// An executable also has those of the crates that it links.
pub fn harnesses(path: &Path) -> Result<Vec<Harness>> {
    let mut harnesses = Vec::new();
    each_object(path, |object| {
        for section in object.sections().filter(|section| section.name() == Ok(RECORD_SECTION)) {
            harnesses.extend(read_records(section.data()?)?);
        }
        Ok(())
    })?;
    Ok(harnesses)
}

/// The mangled names of the functions that are defined.
pub fn functions(path: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    each_object(path, |object| {
        let defined =
            object.symbols().filter(|s| s.kind() == SymbolKind::Text && s.is_definition());
        names.extend(defined.filter_map(|symbol| symbol.name().ok().map(str::to_owned)));
        Ok(())
    })?;
    Ok(names)
}
