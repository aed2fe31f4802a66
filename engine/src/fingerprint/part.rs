//! The hash of one function or variable, apart from what it refers to.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::locations::{self, Callees};
use crate::Frame;
use crate::llvm::{Opcode, Scope, Speller, Value, ValueKind};
use crate::symbols::{Symbols, Unit, demangle};

/// Their second and third arguments are a label, on which no verdict depends.
const COVER_HOOK: &str = "__refute_cover";
const ASSUME_HOOK: &str = "__refute_assume_labelled";
/// Only messages depend on a static whose name starts so. `harnessgen/src/verus/checks` writes them.
const LABEL_STATIC: &str = "__REFUTE_LABEL";

pub struct Part {
    pub hash: blake3::Hash,
    /// The globals that it names, in order.
    pub references: Vec<(Unit, Value)>,
    /// The contents of the `Location`s that the hash leaves out.
    pub locations: Vec<u8>,
    pub reads_location: bool,
    pub marks: Arc<Marks>,
}

/// What says where the code is written.
#[derive(Default)]
pub struct Marks {
    /// Files, lines and columns, outside the standard library and the runtime.
    pub places: Vec<(Arc<str>, u32, u32)>,
    pub labels: Vec<String>,
}

#[derive(Clone, Copy)]
enum Operand {
    Local,
    Global,
    Constant,
    LeftOut,
}

pub struct Reader<'a> {
    symbols: &'a Symbols,
    speller: Speller,
    callees: Callees,
    /// None for a file that is not the user's.
    files: FxHashMap<Scope, Option<Arc<str>>>,
}

/// One part, while it is being read.
struct Reading<'r, 'a> {
    reader: &'r mut Reader<'a>,
    unit: Unit,
    /// The numbers of its parameters, blocks and instructions.
    locals: FxHashMap<Value, u32>,
    references: Vec<(Unit, Value)>,
    locations: Vec<u8>,
    marks: Marks,
}

impl<'a> Reader<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        let (speller, callees, files) = Default::default();
        Self { symbols, speller, callees, files }
    }

    pub fn read(&mut self, unit: Unit, value: Value) -> Part {
        self.speller.bytes.clear();
        let (locals, references, locations, marks) = Default::default();
        let mut reading = Reading { reader: self, unit, locals, references, locations, marks };
        reading.global(value);
        let Reading { references, locations, marks, .. } = reading;
        let reads_location = !marks.places.is_empty()
            && references.iter().any(|&(_, each)| locations::is_about_them(each));
        let hash = blake3::hash(&self.speller.bytes);
        Part { hash, references, locations, reads_location, marks: marks.into() }
    }
}

impl Reading<'_, '_> {
    fn global(&mut self, value: Value) {
        let Reader { symbols, speller, .. } = self.reader;
        let symbol = value.name();
        speller.global(value);
        let is_linked = value.is_declaration() || value.is_exported();
        let definition = is_linked.then(|| symbols.in_crates(symbol)).flatten();
        // The toolchain and the tool's own build settle what these are.
        if is_linked && definition.is_none_or(|(unit, _)| unit.is_runtime()) {
            return speller.text(symbol);
        }
        // A symbol holds a hash of its crate's version, and the compiler numbers its constants.
        let is_numbered = symbol.starts_with("refute_harness.")
            || !is_linked && value.kind() == ValueKind::Variable && !is_mangled(symbol);
        let name = if is_numbered { String::new() } else { demangle(symbol) };
        speller.text(&name);
        let elsewhere = definition.filter(|&(_, found)| found != value);
        speller.number(elsewhere.is_some());
        self.references.extend(elsewhere);
        match value.kind() {
            _ if value.is_declaration() => {}
            ValueKind::Function => self.body(value),
            _ if name.rsplit("::").next().is_some_and(|own| own.starts_with(LABEL_STATIC)) => {
                let fields = value.initializer().into_iter().flat_map(operands);
                self.marks.labels.extend(fields.filter_map(text));
                self.reader.speller.number(self.marks.labels.len() as u64);
            }
            _ => operands(value).for_each(|contents| self.operand(contents)),
        }
    }

    fn body(&mut self, function: Value) {
        self.unit.module.read_body(function);
        let blocks = Vec::from_iter(function.blocks());
        let within =
            blocks.iter().flat_map(|it| [it.as_value()].into_iter().chain(it.instructions()));
        let locals = Vec::from_iter(function.parameters().chain(within));
        // They have names only where a proof needs them.
        locals.iter().for_each(|local| self.reader.speller.text(local.name()));
        self.locals = locals.into_iter().zip(0..).collect();
        self.note_places(function);
        for block in blocks {
            self.reader.speller.number(block.instructions().count() as u64);
            block.instructions().for_each(|instruction| self.instruction(instruction));
        }
    }

    fn instruction(&mut self, instruction: Value) {
        self.note_places(instruction);
        let others = self.reader.speller.instruction(instruction);
        let is_call = matches!(instruction.opcode(), Opcode::Call | Opcode::Invoke);
        let left_out = if is_call { self.idle_arguments(instruction) } else { 0..0 };
        self.reader.speller.number(instruction.operand_count());
        for (at, operand) in operands(instruction).chain(others).enumerate() {
            match left_out.contains(&at) {
                true => self.reader.speller.number(Operand::LeftOut as u8),
                false => self.operand(operand),
            }
        }
    }

    /// Those that only say where the call is written.
    fn idle_arguments(&mut self, call: Value) -> std::ops::Range<usize> {
        let (callee, arguments) = (call.callee(), call.arguments());
        if [COVER_HOOK, ASSUME_HOOK].contains(&callee.name()) {
            // The runtime's own covers name no place.
            let label = arguments.get(1).copied().and_then(text).filter(|it| it.contains('\0'));
            let Some(label) = label else { return 0..0 };
            self.marks.labels.extend((callee.name() == COVER_HOOK).then_some(label));
            return 1..3;
        }
        let Reader { symbols, callees, .. } = self.reader;
        match arguments.last().copied().and_then(locations::read) {
            Some(location) if callees.only_hand_on(symbols, self.unit, callee) => {
                self.locations.extend(location.concat());
                arguments.len() - 1..arguments.len()
            }
            _ => 0..0,
        }
    }

    fn operand(&mut self, value: Value) {
        let speller = &mut self.reader.speller;
        if let Some(&number) = self.locals.get(&value) {
            speller.number(Operand::Local as u8);
            speller.number(number);
        } else if let ValueKind::Function | ValueKind::Variable | ValueKind::Alias = value.kind() {
            speller.number(Operand::Global as u8);
            self.references.push((self.unit, value));
        } else {
            speller.number(Operand::Constant as u8);
            if speller.constant(value) {
                speller.number(value.operand_count());
                operands(value).for_each(|member| self.operand(member));
            }
        }
    }

    fn note_places(&mut self, value: Value) {
        for (scope, line, column) in value.source_places() {
            let file = self.reader.files.entry(scope).or_insert_with(|| {
                let frame = Frame { function: String::new(), file: scope.file(), line, column };
                frame.is_users().then(|| frame.file.into())
            });
            self.marks.places.extend(file.clone().map(|file| (file, line, column)));
        }
    }
}

fn operands(user: Value) -> impl Iterator<Item = Value> {
    (0..user.operand_count()).map(move |at| user.operand(at))
}

fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with("_R") || symbol.starts_with("_ZN")
}

fn text(variable: Value) -> Option<String> {
    let contents = (variable.kind() == ValueKind::Variable).then(|| variable.initializer())??;
    Some(String::from_utf8_lossy(contents.bytes()?).into_owned())
}
