//! Reads what the compiler wrote: an rlib or an executable.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use object::read::archive::ArchiveFile;
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use refute_harnessgen::{Harness, RECORD_SECTION};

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
        let sections = object.sections().filter(|section| section.name() == Ok(RECORD_SECTION));
        let sections: HashMap<_, _> = sections.map(|section| (section.index(), section)).collect();
        for symbol in object.symbols().filter(|symbol| symbol.kind() == SymbolKind::Data) {
            let Some(section) = symbol.section_index().and_then(|index| sections.get(&index))
            else {
                continue;
            };
            let record = section
                .data_range(symbol.address(), symbol.size())?
                .context("a record is cut short")?;
            harnesses.push(Harness::read(&demangle(symbol.name()?), record)?);
        }
        // A linker that strips symbols would otherwise make harnesses vanish.
        ensure!(sections.is_empty() || !harnesses.is_empty(), "its symbols have been stripped");
        Ok(())
    })?;
    Ok(harnesses)
}

/// The paths of the functions that are defined, once for each copy. The private copies that an
/// executable gets from the standard library and the runtime are left out.
pub fn functions(path: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    each_object(path, |object| {
        let mut is_precompiled = false;
        for symbol in object.symbols() {
            match symbol.kind() {
                // Local symbols follow the name of their object, which starts with its crate's.
                SymbolKind::File => {
                    is_precompiled = matches!(
                        symbol.name()?.split_once('.'),
                        Some(("core" | "alloc" | "std" | "test" | "kani", _))
                    );
                }
                SymbolKind::Text
                    if symbol.is_definition() && !(is_precompiled && symbol.is_local()) =>
                {
                    names.push(demangle(symbol.name()?));
                }
                _ => {}
            }
        }
        Ok(())
    })?;
    Ok(names)
}

fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}
