//! Which addresses of an unoptimised program belong to which functions and lines.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use gimli::{ColumnType, EndianSlice, LittleEndian};
use object::{Object, ObjectSymbol, SymbolKind};

use crate::stack::{demangle, dwarf};

/// The standard library's line tables are large, and nothing stops there.
const LIBRARY_FOLDERS: [&str; 2] = ["/rustc/", "/rust/deps"];
const LOAD_AND_STORE_BYTES: u64 = 24;

pub struct Code {
    /// Those that were compiled here, by their addresses.
    functions: BTreeMap<u64, Function>,
    /// The runtime's functions that have plain names.
    hooks: HashMap<String, u64>,
}

pub struct Function {
    /// The demangled path, without a hash.
    pub name: String,
    end: u64,
    /// Never empty.
    rows: Vec<Row>,
}

struct Row {
    address: u64,
    file: Rc<Path>,
    line: u32,
    column: u32,
    ends_prologue: bool,
}

impl Function {
    pub fn file(&self) -> &Path {
        &self.rows[0].file
    }

    /// That of its signature.
    pub fn line(&self) -> u32 {
        self.rows[0].line
    }

    /// The first address at which its arguments are in their places.
    pub fn entry(&self) -> u64 {
        self.rows.iter().find(|row| row.ends_prologue).unwrap_or(&self.rows[0]).address
    }

    /// Where each stretch of its code from this line of its file, or a later one, starts.
    pub fn addresses_from(&self, line: u32) -> impl Iterator<Item = u64> {
        let entry = self.entry();
        let is_there =
            move |row: &&Row| row.address >= entry && row.line >= line && *row.file == *self.file();
        self.rows.iter().filter(is_there).map(|row| row.address)
    }

    /// LLVM may load a line's operand before it stores the variable of the line above. That
    /// variable is still wrong at such an address, and the same place goes on just after it.
    pub fn is_premature(&self, address: u64) -> bool {
        self.rows.array_windows().any(|[load, store, rest]| {
            load.address == address
                && store.line < load.line
                && (rest.line, rest.column) == (load.line, load.column)
                && rest.address - load.address <= LOAD_AND_STORE_BYTES
        })
    }

    /// Where each stretch of its code from that place starts.
    pub fn addresses(&self, line: u32, column: u32) -> impl Iterator<Item = u64> {
        let is_there = move |row: &&Row| (row.line, row.column) == (line, column);
        self.rows.iter().filter(is_there).map(|row| row.address)
    }
}

impl Code {
    pub fn read(program: &Path) -> io::Result<Self> {
        let bytes = std::fs::read(program)?;
        let file = object::File::parse(&*bytes).map_err(io::Error::other)?;
        let mut code = Self { functions: BTreeMap::new(), hooks: HashMap::new() };
        for symbol in file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text) {
            let (name, start) = (symbol.name().unwrap_or_default(), symbol.address());
            if name.starts_with("__refute_") {
                code.hooks.insert(name.to_owned(), start);
            }
            let end = start + symbol.size();
            code.functions.insert(start, Function { name: name.to_owned(), end, rows: Vec::new() });
        }
        code.read_lines(&dwarf(&file)).map_err(io::Error::other)?;
        code.functions.retain(|_, function| !function.rows.is_empty());
        code.functions.values_mut().for_each(|function| function.name = demangle(&function.name));
        Ok(code)
    }

    fn read_lines(&mut self, dwarf: &gimli::Dwarf<EndianSlice<LittleEndian>>) -> gimli::Result<()> {
        let mut headers = dwarf.units();
        while let Some(header) = headers.next()? {
            let unit = dwarf.unit(header)?;
            let folder = unit.comp_dir.map(|folder| folder.to_string_lossy()).unwrap_or_default();
            let is_library = LIBRARY_FOLDERS.iter().any(|root| folder.starts_with(root));
            let Some(lines) = unit.line_program.clone().filter(|_| !is_library) else { continue };
            let (mut rows, mut files) = (lines.rows(), HashMap::<u64, Rc<Path>>::new());
            let mut is_linked = None;
            while let Some((header, row)) = rows.next_row()? {
                let address = row.address();
                // The lines of a function that the linker dropped count from zero.
                let is_kept = *is_linked.get_or_insert(address != 0);
                if row.end_sequence() {
                    is_linked = None;
                    continue;
                }
                let function = self.functions.range_mut(..=address).next_back();
                let function = function.filter(|(_, function)| is_kept && address < function.end);
                let (Some((_, function)), Some(entry)) = (function, row.file(header)) else {
                    continue;
                };
                let file = files.entry(row.file_index()).or_insert_with(|| {
                    let parts = entry.directory(header).into_iter().chain([entry.path_name()]);
                    let parts = parts.filter_map(|part| dwarf.attr_string(&unit, part).ok());
                    let mut path = PathBuf::from(&*folder);
                    parts.for_each(|part| path.push(&*part.to_string_lossy()));
                    path.into()
                });
                function.rows.push(Row {
                    address,
                    file: file.clone(),
                    line: row.line().map_or(0, |line| line.get() as u32),
                    column: match row.column() {
                        ColumnType::LeftEdge => 0,
                        ColumnType::Column(column) => column.get() as u32,
                    },
                    ends_prologue: row.prologue_end(),
                });
            }
        }
        Ok(())
    }

    pub fn functions(&self) -> impl Iterator<Item = &Function> {
        self.functions.values()
    }

    /// Every file that code comes from, some more than once.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let stretches = self.functions().flat_map(|function| {
            function.rows.chunk_by(|first, second| Rc::ptr_eq(&first.file, &second.file))
        });
        stretches.map(|rows| &*rows[0].file)
    }

    pub(super) fn hook(&self, name: &str) -> Option<u64> {
        self.hooks.get(name).copied()
    }
}
