//! Without LLVM, the fuzzer is linked with the machine code that rustc instrumented.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use object::elf::{STB_GLOBAL, STB_WEAK, Sym64};
use object::read::elf::{ElfFile64, Sym};
use object::{Endianness, Object, ObjectSection};
use refute_engine::Sources;

/// Copies of the crates' object files, whose every definition yields to one of the fuzzer's: the
/// hooks, the allocator and `main`.
pub fn objects(sources: &Sources, folder: &Path) -> Result<Vec<PathBuf>> {
    let copy = |(index, bitcode): (usize, &PathBuf)| {
        let (original, copy) = (bitcode.with_extension("o"), folder.join(format!("{index}.o")));
        let write = || anyhow::Ok(std::fs::write(&copy, weakened(std::fs::read(&original)?)?)?);
        write().with_context(|| format!("cannot copy {}", original.display()))?;
        Ok(copy)
    };
    sources.crates.iter().enumerate().map(copy).collect()
}

fn weakened(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    let file = ElfFile64::<Endianness>::parse(&*bytes)?;
    let table = file.section_by_name(".symtab").and_then(|table| table.file_range());
    let (endianness, (start, len)) = (file.endianness(), table.unwrap_or_default());
    let table = bytes.get_mut(start as usize..(start + len) as usize).context("it is cut short")?;
    let symbols = object::pod::slice_from_all_bytes_mut::<Sym64<Endianness>>(table)
        .map_err(|()| anyhow!("its symbols cannot be read"))?;
    for symbol in symbols {
        if symbol.st_bind() == STB_GLOBAL && !symbol.is_undefined(endianness) {
            symbol.set_st_info(STB_WEAK, symbol.st_type());
        }
    }
    Ok(bytes)
}
