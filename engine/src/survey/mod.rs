//! What can be learnt of a harness without running it.

mod effects;
mod graph;
mod text;

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use effects::Effect;
pub use graph::{CallGraph, Reference, Routine};

use crate::llvm::{self, Opcode, ValueKind};
use crate::lower::math_function;
use crate::symbols::{Symbols, Unit, demangle};
use crate::{Frame, LoadError, Premise, Program, Sources};

const HOOK_PREFIX: &str = "__refute_";
const COVER_HOOK: &str = "__refute_cover";
const LABELLED_ASSUME_HOOK: &str = "__refute_assume_labelled";

/// What the code that an entry refers to may do, whether or not any input gets there.
#[derive(Clone, Debug, Default)]
pub struct Survey {
    pub cover_labels: Vec<String>,
    pub assume_calls: Vec<AssumeCall>,
    pub draw_calls: Vec<DrawCall>,
    /// The file and first line of each function, outside the standard library and the runtime.
    pub functions: Vec<Arc<(String, u32)>>,
    pub premises: BTreeSet<Premise>,
    pub effect: Option<Effect>,
    /// A function whose result changes from run to run, such as the clock.
    pub unrepeatable: Option<String>,
}

impl Survey {
    /// A function whose body is not among the crates.
    fn note_external(&mut self, symbol: &str) {
        let name = demangle(symbol);
        self.premises.extend(premise(&name));
        self.effect = self.effect.take().or_else(|| Effect::of_call(&name, name != symbol));
        if effects::is_unrepeatable(&name) {
            self.unrepeatable.get_or_insert(name);
        }
    }
}

/// What the code that each of these symbols refers to may do. Without LLVM, the crates must have
/// been compiled to text too, and a survey lists no calls or covers.
pub fn survey<'a>(
    sources: &Sources,
    entries: impl IntoIterator<Item = &'a str>,
) -> Result<Vec<Survey>, LoadError> {
    match llvm::load(&sources.sysroot) {
        Ok(()) => Ok(Program::open(sources)?.survey(entries)),
        Err(_) => text::surveys(sources, entries),
    }
}

/// A call, from outside the runtime, of something that drops inputs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AssumeCall {
    pub place: Frame,
    pub label: Option<String>,
}

/// A call, from outside the runtime and outside any generator, of `kani::any` or the like.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DrawCall {
    pub place: Frame,
    pub type_name: String,
    /// The most items that it may have.
    pub limit: Option<u32>,
}

/// One function or constant.
#[derive(Default)]
struct Summary {
    own: Survey,
    references: Vec<(Unit, llvm::Value)>,
}

/// Walks the crates outside the standard library, whose functions it knows by name.
pub struct Surveyor<'a> {
    symbols: &'a Symbols,
    summaries: FxHashMap<llvm::Value, Rc<Summary>>,
}

impl<'a> Surveyor<'a> {
    pub fn new(symbols: &'a Symbols) -> Self {
        Self { symbols, summaries: FxHashMap::default() }
    }

    pub fn survey(&mut self, entry: &str) -> Survey {
        let (symbols, mut survey, mut seen) =
            (self.symbols, Survey::default(), FxHashSet::default());
        let mut pending = Vec::from_iter(symbols.in_crates(entry));
        while let Some((unit, value)) = pending.pop() {
            if !seen.insert(value) {
                continue;
            }
            let summary = self.summaries.entry(value);
            let Summary { own, references } =
                &**summary.or_insert_with(|| summarise(symbols, unit, value).into());
            survey.cover_labels.extend_from_slice(&own.cover_labels);
            for call in &own.assume_calls {
                if !survey.assume_calls.contains(call) {
                    survey.assume_calls.push(call.clone());
                }
            }
            survey.draw_calls.extend_from_slice(&own.draw_calls);
            survey.functions.extend_from_slice(&own.functions);
            survey.premises.extend(&own.premises);
            survey.unrepeatable = survey.unrepeatable.or_else(|| own.unrepeatable.clone());
            survey.effect = survey.effect.or_else(|| own.effect.clone());
            pending.extend(references.iter().rev());
        }
        survey
    }
}

/// The engine does not enter a hook, and what it does natively is the tool's own business.
fn is_hook(function: llvm::Value) -> bool {
    function.name().starts_with(HOOK_PREFIX)
}

fn summarise(symbols: &Symbols, unit: Unit, value: llvm::Value) -> Summary {
    let Summary { mut own, mut references } = Summary::default();
    let operands = |user: llvm::Value| {
        let all = (0..user.operand_count()).map(move |at| (unit, user.operand(at)));
        all.filter(|(_, operand)| operand.kind() != ValueKind::Local)
    };
    match value.kind() {
        ValueKind::Function if is_hook(value) => {}
        ValueKind::Function | ValueKind::Variable if value.is_declaration() => {
            references.extend(symbols.in_crates(value.name()));
            if references.is_empty() && value.kind() == ValueKind::Function {
                own.note_external(value.name());
            }
        }
        ValueKind::Function => {
            unit.module.read_body(value);
            let name = demangle(value.name());
            // Where `assume` is passed as a value, the compiler's shim makes the call for the user.
            let is_shim =
                name.starts_with("<kani::assume as ") || name.starts_with("kani::assume::{shim");
            let is_runtimes = name.trim_start_matches('<').starts_with("kani::") && !is_shim;
            let start = value.source_places().map(|(scope, line, column)| Frame {
                function: String::new(),
                file: scope.file(),
                line,
                column,
            });
            own.functions
                .extend(start.filter(Frame::is_users).map(|it| Arc::new((it.file, it.line))));
            let blocks =
                value.entry_block().map(llvm::Block::reverse_postorder).unwrap_or_default();
            for instruction in blocks.into_iter().flat_map(llvm::Block::instructions) {
                if matches!(instruction.opcode(), Opcode::Call | Opcode::Invoke) {
                    note_call(instruction, is_runtimes, &mut own);
                }
                references.extend(operands(instruction));
            }
        }
        ValueKind::Variable | ValueKind::Alias | ValueKind::Aggregate | ValueKind::Expression => {
            references.extend(operands(value));
        }
        ValueKind::Assembly => own.effect = Effect::of_assembly(&value.assembly_text()),
        _ => {}
    }
    Summary { own, references }
}

fn note_call(call: llvm::Value, is_from_runtime: bool, survey: &mut Survey) {
    let symbol = call.callee().name();
    let label = || {
        let label = Some(call.operand(1)).filter(|label| label.kind() == ValueKind::Variable)?;
        Some(String::from_utf8_lossy(label.initializer()?.bytes()?).into_owned())
    };
    let place = || call.source_frames().pop();
    match symbol {
        COVER_HOOK => survey.cover_labels.extend(label()),
        LABELLED_ASSUME_HOOK => {
            survey.assume_calls.extend(place().map(|place| AssumeCall { place, label: label() }))
        }
        _ if !is_from_runtime && symbol.contains("kani") => {
            let name = demangle(symbol);
            if name == "kani::assume" || name.starts_with("kani::any_where::<") {
                survey.assume_calls.extend(place().map(|place| AssumeCall { place, label: None }));
            }
            let outside_generators =
                || place().filter(|place| !place.function.contains("Arbitrary>::"));
            survey.draw_calls.extend(drawn(&name).and_then(|(type_name, limit)| {
                Some(DrawCall { place: outside_generators()?, type_name, limit })
            }));
        }
        _ => {}
    }
}

/// The type that one of the facade's functions draws, and the most items that it may have.
fn drawn(function: &str) -> Option<(String, Option<u32>)> {
    let (name, arguments) =
        function.strip_prefix("kani::")?.strip_suffix('>')?.split_once("::<")?;
    let (first, last) = arguments.rsplit_once(", ").unwrap_or((arguments, ""));
    match name {
        "any" => Some((arguments.to_owned(), None)),
        "any_where" => Some((first.to_owned(), None)),
        "bounded_any" => Some((first.to_owned(), last.parse().ok())),
        "vec::any_vec" | "vec::exact_vec" => Some((format!("Vec<{first}>"), last.parse().ok())),
        _ => None,
    }
}

fn premise(name: &str) -> Option<Premise> {
    let maths = name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()).unwrap_or(name);
    if name.ends_with("__rust_alloc") || name.starts_with("alloc::raw_vec") || name == "malloc" {
        Some(Premise::AllocationSucceeds)
    } else if matches!(name, "std::io::stdio::_print" | "std::io::stdio::_eprint") {
        Some(Premise::PrintingSucceeds)
    } else {
        math_function(maths.strip_suffix('f').unwrap_or(maths)).map(|_| Premise::LocalMaths)
    }
}

/// The labels of all the entry's covers, so that one that no input gets to is still reported.
pub fn cover_labels(symbols: &Symbols, entry: &str) -> Vec<String> {
    let calls_hook =
        |unit: Unit| unit.module.global(COVER_HOOK).is_some_and(llvm::Value::is_declaration);
    match symbols.crates().any(calls_hook) {
        true => Surveyor::new(symbols).survey(entry).cover_labels,
        false => Vec::new(),
    }
}

/// A function that the user's crates have run before `main`. The engine does not run it, so it
/// would see statics as they were before.
pub fn constructor(symbols: &Symbols) -> Option<String> {
    let runs_early = |variable: &llvm::Value| {
        [".init_array", ".ctors", ".preinit_array"]
            .iter()
            .any(|name| variable.section().starts_with(name))
    };
    let variables = symbols.crates().flat_map(|unit| unit.module.variables()).filter(runs_early);
    variables
        .map(|variable| demangle(variable.name()))
        .find(|name| !name.starts_with("kani::") && !name.contains("__refute_"))
}
