//! Compiles the crates' bitcode into one optimised object that reports to the fuzzer.

mod library;

use std::collections::{HashMap, HashSet};
use std::ffi::{CStr, CString, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;

use super::api::{Ref, api};
use super::{Block, Opcode, Type, TypeKind, Value, ValueKind, call, ignore_diagnostic};
use crate::symbols::demangle;
use crate::{LoadError, Sources};

/// Every edge and comparison is reported. Pruning would hide the tests that end loops.
const OPTIONS: [&CStr; 6] = [
    c"cargo-refute",
    c"-bonus-inst-threshold=0",
    c"-sanitizer-coverage-level=3",
    c"-sanitizer-coverage-trace-pc-guard",
    c"-sanitizer-coverage-trace-compares",
    c"-sanitizer-coverage-prune-blocks=0",
];

/// What the fuzzer defines besides the draws, by the part of the name after `__refute_`.
const FUZZERS_HOOKS: [&str; 6] =
    ["reject", "preparing", "prepared", "unsupported", "redirect", "undefined"];
/// These only serve a replay's log.
const IDLE_HOOKS: [&str; 7] = [
    "native_open",
    "native_close",
    "native_contract",
    "native_in_kani",
    "native_watch",
    "native_compare",
    "frame_allow",
];
/// The fuzzer's allocator takes the place of a `#[global_allocator]`.
const ALLOCATOR: [&str; 4] =
    ["___rust_alloc", "___rust_alloc_zeroed", "___rust_realloc", "___rust_dealloc"];

const INTERNAL: u32 = 8;
const UNNAMED: *const c_char = c"".as_ptr();

/// Writes an object file that exports just `entries`. It sets options of LLVM's that last as long
/// as the process, so a process may call it once.
pub fn instrument(sources: &Sources, entries: &[String], object: &Path) -> Result<(), LoadError> {
    super::load(&sources.sysroot)?;
    let options = OPTIONS.map(CStr::as_ptr);
    call!(ParseCommandLineOptions(options.len() as i32, options.as_ptr(), UNNAMED));
    let program = Program::link(sources)?;
    program.replace_hooks();
    program.hide_all_but(entries);
    program.run_passes(c"globaldce,function(sroa)")?;
    program.import_library(&sources.target_libdir);
    program.hide_all_but(entries);
    program.compile_stubs();
    program.keep_branches();
    program.run_passes(c"default<O2>")?;
    program.trace_other_comparisons();
    program.run_passes(c"sancov-module")?;
    program.emit(object)
}

struct Program {
    context: Ref,
    module: Ref,
    builder: Ref,
    machine: Ref,
}

fn complaint(what: &str, message: *const c_char) -> LoadError {
    // SAFETY: LLVM returns a terminated string with each failure.
    LoadError(format!("{what}: {}", unsafe { CStr::from_ptr(message) }.to_string_lossy()))
}

fn chain(first: Ref, next: impl Fn(Ref) -> Ref) -> Vec<Value> {
    std::iter::successors(Value::new(first), |each| Value::new(next(each.0))).collect()
}

fn hand_over(old: Value, new: Value) {
    let name = old.name().to_owned();
    call!(SetValueName2(old.0, ptr::null(), 0));
    call!(SetValueName2(new.0, name.as_ptr(), name.len()));
    call!(ReplaceAllUsesWith(old.0, new.0));
}

fn read(context: Ref, path: &Path) -> Result<Ref, LoadError> {
    let unreadable = |why: &str| LoadError(format!("cannot read {}: {why}", path.display()));
    let bytes = std::fs::read(path).map_err(|error| unreadable(&error.to_string()))?;
    let buffer = call!(CreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr(), bytes.len(), UNNAMED));
    let mut module = ptr::null_mut();
    if call!(ParseBitcodeInContext2(context, buffer, &mut module)) != 0 {
        return Err(unreadable("it is not bitcode of this toolchain"));
    }
    call!(StripModuleDebugInfo(module));
    Ok(module)
}

fn machine(triple: *const c_char) -> Result<Ref, LoadError> {
    const SOME_OPTIMISATION: u32 = 1;
    const POSITION_INDEPENDENT: u32 = 2;
    let back_end = match std::env::consts::ARCH {
        "x86_64" => "X86",
        "aarch64" => "AArch64",
        other => return Err(LoadError(format!("the fuzzer does not run on {other}"))),
    };
    api().initialize_back_end(back_end).map_err(|error| LoadError(error.to_string()))?;
    let (mut target, mut message) = (ptr::null_mut(), ptr::null_mut());
    if call!(GetTargetFromTriple(triple, &mut target, &mut message)) != 0 {
        return Err(complaint("LLVM has no such target", message));
    }
    // Each function names its processor and features.
    let (level, relocation) = (SOME_OPTIMISATION, POSITION_INDEPENDENT);
    Ok(call!(CreateTargetMachine(target, triple, UNNAMED, UNNAMED, level, relocation, 0)))
}

impl Program {
    fn link(sources: &Sources) -> Result<Self, LoadError> {
        let context = call!(ContextCreate());
        call!(ContextSetDiagnosticHandler(context, ignore_diagnostic, ptr::null_mut()));
        call!(ContextSetDiscardValueNames(context, 1));
        let module = call!(ModuleCreateWithNameInContext(UNNAMED, context));
        for path in &sources.crates {
            let other = read(context, path)?;
            if call!(LinkModules2(module, other)) != 0 {
                return Err(LoadError(format!("{} clashes with another crate", path.display())));
            }
        }
        let machine = machine(call!(GetTarget(module)))?;
        Ok(Self { context, module, builder: call!(CreateBuilderInContext(context)), machine })
    }

    fn functions(&self) -> Vec<Value> {
        chain(call!(GetFirstFunction(self.module)), |each| call!(GetNextFunction(each)))
    }

    fn variables(&self) -> Vec<Value> {
        chain(call!(GetFirstGlobal(self.module)), |each| call!(GetNextGlobal(each)))
    }

    fn aliases(&self) -> Vec<Value> {
        chain(call!(GetFirstGlobalAlias(self.module)), |each| call!(GetNextGlobalAlias(each)))
    }

    fn function(&self, name: &CStr) -> Option<Value> {
        Value::new(call!(GetNamedFunction(self.module, name.as_ptr())))
    }

    fn declare(&self, name: &CStr, ty: Type) -> Value {
        self.function(name)
            .unwrap_or_else(|| Value(call!(AddFunction(self.module, name.as_ptr(), ty.0))))
    }

    /// A function without a body, which takes over the name and all uses of the old one.
    fn supplant(&self, old: Value) -> Value {
        let new = self.twin(old);
        hand_over(old, new);
        new
    }

    fn twin(&self, function: Value) -> Value {
        let twin = call!(AddFunction(self.module, UNNAMED, function.variable_type().0));
        let convention = call!(GetFunctionCallConv(function.0));
        call!(SetFunctionCallConv(twin, convention));
        for (index, attribute) in calling_attributes(function) {
            call!(AddAttributeAtIndex(twin, index, attribute));
        }
        Value(twin)
    }

    fn begin_body(&self, function: Value) {
        call!(SetLinkage(function.0, INTERNAL));
        let block = call!(AppendBasicBlockInContext(self.context, function.0, UNNAMED));
        call!(PositionBuilderAtEnd(self.builder, block));
    }

    fn do_nothing(&self, function: Value) {
        self.begin_body(function);
        call!(BuildRetVoid(self.builder));
    }

    fn build_call(&self, ty: Type, callee: Ref, arguments: &[Ref]) -> Ref {
        let count = arguments.len() as u32;
        call!(BuildCall2(self.builder, ty.0, callee, arguments.as_ptr(), count, UNNAMED))
    }

    fn replace_hooks(&self) {
        for function in self.functions().into_iter().filter(|each| !each.is_declaration()) {
            let hook = function.name().strip_prefix("__refute_").unwrap_or_default();
            if IDLE_HOOKS.contains(&hook) {
                self.do_nothing(self.supplant(function));
            } else if hook.starts_with("draw_")
                || FUZZERS_HOOKS.contains(&hook)
                || ALLOCATOR.iter().any(|name| function.name().ends_with(name))
            {
                self.supplant(function);
            }
        }
    }

    /// What no entry reaches then goes, the program's `main` and the replay's start among it.
    fn hide_all_but(&self, entries: &[String]) {
        let entries: HashSet<_> = entries.iter().map(String::as_str).collect();
        for global in self.functions().into_iter().chain(self.variables()) {
            if global.kind() == ValueKind::Variable && global.name().starts_with("llvm.") {
                call!(DeleteGlobal(global.0));
            } else if global.is_exported() && !entries.contains(global.name()) {
                call!(SetLinkage(global.0, INTERNAL));
                call!(SetComdat(global.0, ptr::null_mut()));
            }
        }
        for alias in self.aliases() {
            call!(SetLinkage(alias.0, INTERNAL));
        }
    }

    /// Patching machine code would miss inlined calls. Instead, calls of a stub's target go through
    /// a variable, which a harness sets, and which is put back after each run like any other.
    fn compile_stubs(&self) {
        let Some(redirect) = self.function(c"__refute_redirect") else { return };
        let is_call = |user: &Value| {
            user.kind() == ValueKind::Local
                && matches!(user.opcode(), Opcode::Call | Opcode::Invoke)
                && user.callee() == redirect
                && user.operand(0).kind() == ValueKind::Function
        };
        let calls: Vec<_> = redirect.users().filter(is_call).collect();
        let (idle, mut variables) = (self.twin(redirect), HashMap::new());
        self.do_nothing(idle);
        for site in calls {
            let known = variables.get(&site.operand(0)).copied();
            let variable = known.unwrap_or_else(|| self.call_through_variable(site.operand(0)));
            // The operand is now the thunk, as it is at every other site with this target.
            variables.insert(site.operand(0), variable);
            if site.operand(0) != site.operand(1) {
                call!(PositionBuilderBefore(self.builder, site.0));
                call!(BuildStore(self.builder, site.operand(1).0, variable));
            }
            // The callee is the last operand.
            call!(SetOperand(site.0, site.operand_count() - 1, idle.0));
        }
    }

    fn call_through_variable(&self, target: Value) -> Ref {
        let (thunk, ty, pointer) = (self.twin(target), target.variable_type(), target.ty().0);
        call!(ReplaceAllUsesWith(target.0, thunk.0));
        let variable = call!(AddGlobal(self.module, pointer, UNNAMED));
        call!(SetInitializer(variable, target.0));
        call!(SetLinkage(variable, INTERNAL));
        self.begin_body(thunk);
        let callee = call!(BuildLoad2(self.builder, pointer, variable, UNNAMED));
        let result = self.build_call(ty, callee, &Vec::from_iter(thunk.parameters().map(|p| p.0)));
        let convention = call!(GetFunctionCallConv(target.0));
        call!(SetInstructionCallConv(result, convention));
        for (index, attribute) in calling_attributes(target) {
            call!(AddCallSiteAttribute(result, index, attribute));
        }
        match Type(call!(GetReturnType(ty.0))).kind() {
            TypeKind::Void => call!(BuildRetVoid(self.builder)),
            _ => call!(BuildRet(self.builder, result)),
        };
        variable
    }

    /// Stops LLVM from folding branches together, which would leave coverage nothing to see.
    fn keep_branches(&self) {
        let mark = |function: Value, name: &str| {
            let kind = call!(GetEnumAttributeKindForName(name.as_ptr(), name.len()));
            let attribute = call!(CreateEnumAttribute(self.context, kind, 0));
            call!(AddAttributeAtIndex(function.0, u32::MAX, attribute));
        };
        for function in self.functions().into_iter().filter(|each| !each.is_declaration()) {
            mark(function, "optforfuzzing");
            // Each assumption gets a branch of its own.
            let path = demangle(function.name());
            if path == "kani::assume" || path.starts_with("__refute_assume") {
                mark(function, "alwaysinline");
            }
        }
        if let Some(reject) = self.function(c"__refute_reject") {
            mark(reject, "nomerge");
        }
    }

    /// LLVM's own pass reports integers of up to 64 bits. This adds bytes, wider ones and floats.
    fn trace_other_comparisons(&self) {
        for old in [c"memcmp", c"bcmp"].into_iter().filter_map(|name| self.function(name)) {
            let new = self.declare(c"__refute_compare_bytes", old.variable_type());
            call!(ReplaceAllUsesWith(old.0, new.0));
        }
        let reporter = |name, operand: Ref| {
            let (nothing, mut operands) = (call!(VoidTypeInContext(self.context)), [operand; 2]);
            self.declare(name, Type(call!(FunctionType(nothing, operands.as_mut_ptr(), 2, 0))))
        };
        let double = call!(DoubleTypeInContext(self.context));
        let wide = reporter(c"__refute_compare_wide", call!(IntTypeInContext(self.context, 128)));
        let floats = reporter(c"__refute_compare_floats", double);
        let blocks = self.functions().into_iter().flat_map(|function| {
            chain(call!(GetFirstBasicBlock(function.0)), |each| call!(GetNextBasicBlock(each)))
        });
        let comparisons = (blocks.flat_map(|block| Block(block.0).instructions()))
            .filter(|each| matches!(each.opcode(), Opcode::ICmp | Opcode::FCmp));
        for comparison in comparisons {
            call!(PositionBuilderBefore(self.builder, comparison.0));
            let operands = [0, 1].map(|index| comparison.operand(index).0);
            let widen = |operand| call!(BuildFPCast(self.builder, operand, double, UNNAMED));
            let (reporter, operands) = match comparison.operand(0).ty().kind() {
                TypeKind::Integer(128) => (wide, operands),
                TypeKind::Float(32 | 64) => (floats, operands.map(widen)),
                _ => continue,
            };
            self.build_call(reporter.variable_type(), reporter.0, &operands);
        }
    }

    fn run_passes(&self, passes: &CStr) -> Result<(), LoadError> {
        // Copies of a loop's body take long to compile, and blur its coverage.
        let options = call!(CreatePassBuilderOptions());
        call!(PassBuilderOptionsSetLoopUnrolling(options, 0));
        call!(PassBuilderOptionsSetLoopVectorization(options, 0));
        call!(PassBuilderOptionsSetSLPVectorization(options, 0));
        match call!(RunPasses(self.module, passes.as_ptr(), self.machine, options)) {
            error if error.is_null() => Ok(()),
            error => Err(complaint("LLVM cannot run a pass", call!(GetErrorMessage(error)))),
        }
    }

    fn emit(&self, object: &Path) -> Result<(), LoadError> {
        const OBJECT_FILE: u32 = 1;
        let path = CString::new(object.as_os_str().as_bytes()).unwrap_or_default();
        let (path, mut message) = (path.as_ptr(), ptr::null_mut());
        let Self { machine, module, .. } = *self;
        match call!(TargetMachineEmitToFile(machine, module, path, OBJECT_FILE, &mut message)) {
            0 => Ok(()),
            _ => Err(complaint("LLVM cannot write an object file", message)),
        }
    }
}

/// The attributes of the result and the parameters that say how they are passed.
fn calling_attributes(function: Value) -> Vec<(u32, Ref)> {
    let slots = 0..=call!(CountParams(function.0));
    let of_slot = |index| {
        ["sret", "byval", "align", "zeroext", "signext", "inreg"].into_iter().filter_map(
            move |name| {
                let kind = call!(GetEnumAttributeKindForName(name.as_ptr(), name.len()));
                let attribute = call!(GetEnumAttributeAtIndex(function.0, index, kind));
                (!attribute.is_null()).then_some((index, attribute))
            },
        )
    };
    slots.flat_map(of_slot).collect()
}
