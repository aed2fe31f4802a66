//! Tells one build of the tool, the compiler and the solvers from another, also on another machine.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use object::{Object, ReadCache};
use refute_engine::Solvers;

use crate::build::Toolchain;

/// None if one of them cannot be read.
pub fn of_tools(toolchain: &Toolchain, solvers: &Solvers) -> Option<String> {
    let z3 = solvers.z3.as_deref().map(|z3| of_program(&which::which(z3).ok()?));
    // It is pinned, and its folder is named for its version.
    let bitwuzla = solvers.bitwuzla.as_ref().map(|found| found.folder.file_name());
    let z3 = if let Some(found) = z3 { Some(found?) } else { None };
    let tool = of_program(Path::new("/proc/self/exe"))?;
    // Functions such as `sin` are taken to give this machine's results.
    let maths = mapped("/libm.so").and_then(|library| of_program(&library));
    Some(format!(
        "{tool} {z3:?} {bitwuzla:?} {maths:?} {} {:?}",
        toolchain.identity,
        libraries(toolchain)?
    ))
}

pub fn is_script(program: &Path) -> bool {
    let mut start = [0; 2];
    let file = which::which(program).ok().and_then(|path| File::open(path).ok());
    file.is_some_and(|mut file| file.read_exact(&mut start).is_ok()) && start == *b"#!"
}

/// The linker's hash of it, which is quick to read, or else our own.
fn of_program(path: &Path) -> Option<String> {
    let file = ReadCache::new(File::open(path).ok()?);
    let build_id = object::File::parse(&file).ok().and_then(|elf| elf.build_id().ok()?);
    let hash =
        build_id.map(blake3::hash).or_else(|| Some(blake3::hash(&std::fs::read(path).ok()?)));
    Some(hash?.to_string())
}

/// A library that this process has loaded.
fn mapped(name: &str) -> Option<PathBuf> {
    let maps = std::fs::read_to_string("/proc/self/maps").ok()?;
    let line = maps.lines().find(|line| line.contains(name))?;
    Some(line[line.find('/')?..].into())
}

/// A compiler that someone has built may have another standard library under the same version.
fn libraries(toolchain: &Toolchain) -> Option<Vec<(std::ffi::OsString, u64)>> {
    let files = toolchain.target_libdir.read_dir().ok()?.flatten();
    let mut sizes = Vec::from_iter(
        files.filter_map(|file| Some((file.file_name(), file.metadata().ok()?.len()))),
    );
    sizes.sort();
    Some(sizes)
}
