//! Finds the definition of a symbol among the user's crates and the standard library's rlibs.

use std::cell::OnceCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use memmap2::Mmap;
use object::read::archive::{ArchiveFile, ArchiveOffset};
use object::{Object, ObjectSection, ObjectSymbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::LoadError;
use crate::llvm::{Module, Value};

pub fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}

/// A module, and how its promises are to be read.
#[derive(Clone, Copy)]
pub struct Unit {
    pub module: Module,
    /// Optimised code may compute poison that it never uses. Unoptimised code never does.
    pub is_optimised: bool,
}

impl Unit {
    /// Whether it is the crate that defines the hooks.
    pub fn is_runtime(self) -> bool {
        self.module.global("__refute_print").is_some_and(Value::is_exported)
    }
}

/// One object file of an rlib, whose bitcode is read on first use.
struct Member {
    archive: Rc<Mmap>,
    offset: ArchiveOffset,
    module: OnceCell<Option<Module>>,
}

impl Member {
    fn object(&self) -> Option<object::File<'_>> {
        let data = &self.archive[..];
        let member = ArchiveFile::parse(data).ok()?.member(self.offset).ok()?;
        object::File::parse(member.data(data).ok()?).ok()
    }

    fn module(&self) -> Option<Module> {
        *self.module.get_or_init(|| {
            Module::parse(self.object()?.section_by_name(".llvmbc")?.data().ok()?, false)
        })
    }
}

/// How the names of the rlibs start that are worth reading ahead, in that order.
const MOST_USED: [&str; 3] = ["libcore-", "liballoc-", "libstd-"];

pub fn unreadable(path: &Path, why: &dyn std::fmt::Display) -> LoadError {
    LoadError(format!("cannot read {}: {why}", path.display()))
}

#[derive(Default)]
pub struct Library {
    homes: FxHashMap<Box<[u8]>, Rc<Member>>,
    most_used: [Vec<Rc<Member>>; MOST_USED.len()],
}

impl Library {
    pub fn open(folder: &Path) -> Result<Self, LoadError> {
        let entries = folder.read_dir().map_err(|error| unreadable(folder, &error))?;
        let mut rlibs: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
        rlibs.retain(|path| path.extension().is_some_and(|extension| extension == "rlib"));
        rlibs.sort();
        let mut library = Self::default();
        for path in &rlibs {
            library.index(path).map_err(|error| unreadable(path, &error))?;
        }
        Ok(library)
    }

    #[allow(unsafe_code)]
    fn index(&mut self, rlib: &Path) -> Result<(), Box<dyn std::error::Error>> {
        // SAFETY: nothing writes to an installed toolchain's files while it is in use.
        let archive = Rc::new(unsafe { Mmap::map(&File::open(rlib)?)? });
        let mut members: FxHashMap<u64, Rc<Member>> = FxHashMap::default();
        for symbol in ArchiveFile::parse(&archive[..])?.symbols()?.into_iter().flatten() {
            let symbol = symbol?;
            // The rest are C functions such as `memcpy`, which the engine models or refuses.
            if symbol.name().starts_with(b"_R")
                || symbol.name().starts_with(b"_ZN")
                || symbol.name().starts_with(b"anon.")
                || symbol.name().starts_with(b"__rust")
            {
                let offset = symbol.offset();
                let member = members.entry(offset.0).or_insert_with(|| {
                    Rc::new(Member { archive: archive.clone(), offset, module: OnceCell::new() })
                });
                self.homes.entry(symbol.name().into()).or_insert_with(|| member.clone());
            }
        }
        let name = rlib.file_name().unwrap_or_default().to_string_lossy();
        if let Some(rank) = MOST_USED.iter().position(|start| name.starts_with(start)) {
            self.most_used[rank].extend(members.into_values());
        }
        Ok(())
    }

    /// The symbols that one of its object files needs from elsewhere.
    fn imports(&self) -> FxHashSet<String> {
        let members = FxHashMap::from_iter(self.homes.values().map(|it| (Rc::as_ptr(it), it)));
        let mut imports = FxHashSet::default();
        for object in members.values().filter_map(|member| member.object()) {
            let undefined = object.symbols().filter(|symbol| symbol.is_undefined());
            imports.extend(undefined.filter_map(|symbol| Some(symbol.name().ok()?.to_owned())));
        }
        imports
    }

    pub fn read_ahead(&self) -> bool {
        let unread = self.most_used.iter().flatten().find(|member| member.module.get().is_none());
        unread.map(|member| member.module()).is_some()
    }
}

pub struct Symbols {
    crates: Vec<Unit>,
    paths: Vec<PathBuf>,
    library: Rc<Library>,
}

impl Symbols {
    pub fn open(library: Rc<Library>, crates: &[PathBuf]) -> Result<Self, LoadError> {
        Self::read(library, crates, false)
    }

    /// The same, with the names of local values, which are slow to read and seldom needed.
    pub fn with_names(&self) -> Result<Self, LoadError> {
        Self::read(self.library.clone(), &self.paths, true)
    }

    fn read(
        library: Rc<Library>,
        crates: &[PathBuf],
        keeps_names: bool,
    ) -> Result<Self, LoadError> {
        let read = |path: &PathBuf| {
            let bitcode = std::fs::read(path).map_err(|error| unreadable(path, &error))?;
            let module = Module::parse(&bitcode, keeps_names)
                .ok_or_else(|| unreadable(path, &"it is not bitcode of this toolchain"))?;
            Ok(Unit { module, is_optimised: false })
        };
        Ok(Self {
            crates: crates.iter().map(read).collect::<Result<_, _>>()?,
            paths: crates.to_vec(),
            library,
        })
    }

    /// A program without a standard library.
    #[cfg(test)]
    pub fn of(unit: Unit) -> Self {
        Self { crates: vec![unit], paths: Vec::new(), library: Rc::default() }
    }

    pub fn crates(&self) -> impl Iterator<Item = Unit> {
        self.crates.iter().copied()
    }

    pub fn in_crates(&self, symbol: &str) -> Option<(Unit, Value)> {
        self.crates().find_map(|unit| exported(unit, symbol))
    }

    /// What the user's crates define that the standard library refers to.
    pub fn overrides(&self) -> Vec<(Unit, Value)> {
        let imports = std::cell::LazyCell::new(|| self.library.imports());
        let is_override = |global: &Value| {
            // Any other symbol holds the hash of a crate that the library cannot know.
            let (symbol, is_path) = (global.name(), global.name().starts_with("_R"));
            (!is_path && !symbol.starts_with("refute_harness.") || symbol.contains("7___rustc"))
                && global.is_exported()
                && imports.contains(symbol)
        };
        let mut found = Vec::new();
        for unit @ Unit { module, .. } in self.crates().filter(|unit| !unit.is_runtime()) {
            let globals = module.functions().chain(module.variables()).chain(module.aliases());
            found.extend(globals.filter(is_override).map(|global| (unit, global)));
        }
        found.sort_by_key(|(_, global)| global.name());
        found
    }

    pub fn is_in_library(&self, symbol: &str) -> bool {
        self.library.homes.contains_key(symbol.as_bytes())
    }

    /// A function of the standard library, by its demangled path.
    pub fn library_function(&self, path: &str) -> Option<(Unit, Value)> {
        let last = path.rsplit("::").next()?;
        let mut symbols =
            self.library.homes.keys().filter_map(|symbol| str::from_utf8(symbol).ok());
        self.definition(symbols.find(|symbol| symbol.contains(last) && demangle(symbol) == path)?)
    }

    pub fn definition(&self, symbol: &str) -> Option<(Unit, Value)> {
        self.in_crates(symbol).or_else(|| {
            let module = self.library.homes.get(symbol.as_bytes())?.module()?;
            exported(Unit { module, is_optimised: true }, symbol)
        })
    }
}

fn exported(unit: Unit, symbol: &str) -> Option<(Unit, Value)> {
    unit.module.global(symbol).filter(|global| global.is_exported()).map(|global| (unit, global))
}
