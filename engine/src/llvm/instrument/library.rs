//! Copies in what the program uses of `core` and `alloc`, so that it is instrumented too. A crate
//! borrows generic code as basic as `starts_with` from whichever of the toolchain's rlibs has it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;
use std::ptr;

use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::{Object, ObjectSection};

use super::{INTERNAL, Program, UNNAMED};
use crate::llvm::{Slot, Value, call};
use crate::symbols::demangle;

const AVAILABLE_EXTERNALLY: u32 = 1;
const ONLY_IF_USED: u32 = 3;

/// What is in `std` may have statics, of which there must be one copy. The paths of the others lead
/// to no bug of the user's.
const LEFT_OUT: [&str; 6] =
    ["std::", "__rustc::", "panic", "::fmt::", "::converts::from_utf8", "handle_alloc_error"];

fn is_wanted(function: Value) -> bool {
    let path = demangle(function.name());
    path != function.name()
        && !function.has_attribute(Slot::Function, "noreturn")
        && !LEFT_OUT.iter().any(|mark| path.contains(mark))
}

fn archives(folder: &Path) -> Vec<Vec<u8>> {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let rlibs: BTreeSet<_> =
        paths.filter(|path| path.extension() == Some("rlib".as_ref())).collect();
    rlibs.into_iter().filter_map(|path| std::fs::read(path).ok()).collect()
}

fn bitcode(archive: &[u8], offset: u64) -> Option<&[u8]> {
    let member = ArchiveFile::parse(archive).ok()?.member(ArchiveOffset(offset)).ok()?;
    let file = object::File::parse(member.data(archive).ok()?).ok()?;
    file.section_by_name(".llvmbc")?.data().ok()
}

impl Program {
    /// Whatever cannot be copied is linked as it is.
    pub(super) fn import_library(&self, folder: &Path) {
        let archives = archives(folder);
        let mut homes = HashMap::new();
        for (index, archive) in archives.iter().enumerate() {
            let symbols = ArchiveFile::parse(&**archive).and_then(|archive| archive.symbols());
            let symbols = symbols.into_iter().flatten().flatten().flatten();
            homes.extend(symbols.map(|symbol| (symbol.name(), (index, symbol.offset().0))));
        }
        let mut asked = HashSet::new();
        loop {
            let missing = self.functions().into_iter().filter(|&function| {
                function.is_declaration()
                    && function.users().next().is_some()
                    && is_wanted(function)
                    && asked.insert(function.name().to_owned())
            });
            let members: BTreeSet<_> =
                missing.filter_map(|function| homes.get(function.name().as_bytes())).collect();
            if members.is_empty() {
                return;
            }
            for &(index, offset) in members {
                bitcode(&archives[index], offset).into_iter().for_each(|code| self.import(code));
            }
        }
    }

    fn import(&self, bitcode: &[u8]) {
        let (start, len, mut module) = (bitcode.as_ptr(), bitcode.len(), ptr::null_mut());
        let buffer = call!(CreateMemoryBufferWithMemoryRangeCopy(start, len, UNNAMED));
        if call!(GetBitcodeModuleInContext2(self.context, buffer, &mut module)) != 0 {
            return;
        }
        call!(StripModuleDebugInfo(module));
        call!(SetModuleInlineAsm2(module, UNNAMED, 0));
        let library = Self { module, ..*self };
        for variable in library.variables() {
            if variable.name().starts_with("llvm.") {
                call!(DeleteGlobal(variable.0));
            } else if variable.is_exported() {
                call!(SetLinkage(variable.0, AVAILABLE_EXTERNALLY));
                call!(SetComdat(variable.0, ptr::null_mut()));
            }
        }
        for alias in library.aliases().into_iter().filter(|alias| alias.is_exported()) {
            let declaration = call!(AddFunction(module, UNNAMED, alias.variable_type().0));
            super::hand_over(alias, Value(declaration));
            call!(SetLinkage(alias.0, INTERNAL));
        }
        for function in library.functions().into_iter().filter(|each| each.is_exported()) {
            if is_wanted(function) {
                call!(SetLinkage(function.0, ONLY_IF_USED));
            } else {
                library.supplant(function);
                call!(SetLinkage(function.0, INTERNAL));
            }
        }
        call!(LinkModules2(self.module, module));
    }
}
