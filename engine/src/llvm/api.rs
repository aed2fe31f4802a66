//! The part of LLVM's C API that we call, loaded from the toolchain that wrote the bitcode.

use std::ffi::{c_char, c_int, c_uint, c_void};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use libloading::Library;

use crate::LoadError;

pub type Ref = *mut c_void;
pub type DiagnosticHandler = extern "C" fn(Ref, Ref);

macro_rules! api {
    ($($(#[$when:meta])? $name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Api {
            $($(#[$when])? pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
            /// Before LLVM 22, case values are operands.
            pub GetSwitchCaseValue: Option<unsafe extern "C" fn(Ref, c_uint) -> Ref>,
            _library: Library,
        }

        impl Api {
            fn load(path: &Path) -> Result<Self, libloading::Error> {
                // SAFETY: this is the toolchain's own LLVM, and each signature below is the one in
                // its C headers. The pointers live as long as `_library`.
                unsafe {
                    let library = Library::new(path)?;
                    Ok(Self {
                        $($(#[$when])? $name: *library.get(concat!("LLVM", stringify!($name)).as_bytes())?,)*
                        GetSwitchCaseValue: library.get(b"LLVMGetSwitchCaseValue").ok().map(|f| *f),
                        _library: library,
                    })
                }
            }
        }
    };
}

api! {
    ContextCreate() -> Ref;
    ContextSetDiagnosticHandler(Ref, DiagnosticHandler, Ref);
    ContextSetDiscardValueNames(Ref, c_int);
    CreateMemoryBufferWithMemoryRangeCopy(*const u8, usize, *const c_char) -> Ref;
    GetBitcodeModuleInContext2(Ref, Ref, *mut Ref) -> c_int;
    ModuleCreateWithNameInContext(*const c_char, Ref) -> Ref;
    DisposeModule(Ref);
    DisposeMessage(*mut c_char);
    GetModuleDataLayout(Ref) -> Ref;
    CreateFunctionPassManagerForModule(Ref) -> Ref;
    RunFunctionPassManager(Ref, Ref) -> c_int;
    GetNamedFunction(Ref, *const c_char) -> Ref;
    GetNamedGlobal(Ref, *const c_char) -> Ref;
    GetNamedGlobalAlias(Ref, *const c_char, usize) -> Ref;
    GetFirstGlobal(Ref) -> Ref;
    GetNextGlobal(Ref) -> Ref;
    AddFunction(Ref, *const c_char, Ref) -> Ref;
    FunctionType(Ref, *mut Ref, c_uint, c_int) -> Ref;

    GetTypeKind(Ref) -> c_uint;
    GetTypeContext(Ref) -> Ref;
    GetIntTypeWidth(Ref) -> c_uint;
    IntTypeInContext(Ref, c_uint) -> Ref;
    CountStructElementTypes(Ref) -> c_uint;
    StructGetTypeAtIndex(Ref, c_uint) -> Ref;
    GetElementType(Ref) -> Ref;
    GetArrayLength2(Ref) -> u64;
    GetVectorSize(Ref) -> c_uint;
    GetReturnType(Ref) -> Ref;
    ABISizeOfType(Ref, Ref) -> u64;
    OffsetOfElement(Ref, Ref, c_uint) -> u64;

    TypeOf(Ref) -> Ref;
    GetValueKind(Ref) -> c_uint;
    GetValueName2(Ref, *mut usize) -> *const u8;
    PrintValueToString(Ref) -> *mut c_char;
    GetNumOperands(Ref) -> c_int;
    GetOperand(Ref, c_uint) -> Ref;
    GetFirstUse(Ref) -> Ref;
    GetNextUse(Ref) -> Ref;
    GetUser(Ref) -> Ref;

    ConstIntGetZExtValue(Ref) -> u64;
    ConstBitCast(Ref, Ref) -> Ref;
    GetAggregateElement(Ref, c_uint) -> Ref;
    GetConstOpcode(Ref) -> c_uint;
    IsConstantString(Ref) -> c_int;
    GetAsString(Ref, *mut usize) -> *const u8;
    GetInlineAsmAsmString(Ref, *mut usize) -> *const u8;

    IsDeclaration(Ref) -> c_int;
    GetLinkage(Ref) -> c_uint;
    GetSection(Ref) -> *const c_char;
    GetAlignment(Ref) -> c_uint;
    GetInitializer(Ref) -> Ref;
    IsGlobalConstant(Ref) -> c_int;
    GlobalGetValueType(Ref) -> Ref;
    AliasGetAliasee(Ref) -> Ref;
    CountParams(Ref) -> c_uint;
    GetParam(Ref, c_uint) -> Ref;
    GetFirstBasicBlock(Ref) -> Ref;

    GetEnumAttributeKindForName(*const u8, usize) -> c_uint;
    GetEnumAttributeAtIndex(Ref, c_uint, c_uint) -> Ref;
    GetEnumAttributeValue(Ref) -> u64;
    GetCallSiteEnumAttribute(Ref, c_uint, c_uint) -> Ref;
    GetTypeAttributeValue(Ref) -> Ref;
    GetAttributeCountAtIndex(Ref, c_uint) -> c_uint;
    GetAttributesAtIndex(Ref, c_uint, *mut Ref);
    GetCallSiteAttributeCount(Ref, c_uint) -> c_uint;
    GetCallSiteAttributes(Ref, c_uint, *mut Ref);
    GetInstructionCallConv(Ref) -> c_uint;
    GetFunctionCallConv(Ref) -> c_uint;
    AddAttributeAtIndex(Ref, c_uint, Ref);

    GetFirstInstruction(Ref) -> Ref;
    GetNextInstruction(Ref) -> Ref;
    GetBasicBlockTerminator(Ref) -> Ref;
    GetInstructionOpcode(Ref) -> c_uint;
    GetNumSuccessors(Ref) -> c_uint;
    GetSuccessor(Ref, c_uint) -> Ref;
    GetICmpPredicate(Ref) -> c_uint;
    GetFCmpPredicate(Ref) -> c_uint;
    GetNUW(Ref) -> c_int;
    GetNSW(Ref) -> c_int;
    GetExact(Ref) -> c_int;
    GetNNeg(Ref) -> c_int;
    GetIsDisjoint(Ref) -> c_int;
    GetFastMathFlags(Ref) -> c_uint;
    CanValueUseFastMathFlags(Ref) -> c_int;
    GetICmpSameSign(Ref) -> c_int;
    GEPGetNoWrapFlags(Ref) -> c_uint;
    GetGEPSourceElementType(Ref) -> Ref;
    GetAllocatedType(Ref) -> Ref;
    GetAtomicRMWBinOp(Ref) -> c_uint;
    CountIncoming(Ref) -> c_uint;
    GetIncomingValue(Ref, c_uint) -> Ref;
    GetIncomingBlock(Ref, c_uint) -> Ref;
    GetCalledValue(Ref) -> Ref;
    GetNumArgOperands(Ref) -> c_uint;
    GetNumOperandBundles(Ref) -> c_uint;
    GetOperandBundleAtIndex(Ref, c_uint) -> Ref;
    GetOperandBundleTag(Ref, *mut usize) -> *const u8;
    GetNumOperandBundleArgs(Ref) -> c_uint;
    GetOperandBundleArgAtIndex(Ref, c_uint) -> Ref;
    DisposeOperandBundle(Ref);
    GetNumIndices(Ref) -> c_uint;
    GetIndices(Ref) -> *const c_uint;
    GetNumMaskElements(Ref) -> c_uint;
    GetMaskValue(Ref, c_uint) -> c_int;

    IsTypeAttribute(Ref) -> c_int;
    IsPackedStruct(Ref) -> c_int;
    PrintTypeToString(Ref) -> *mut c_char;
    GetCalledFunctionType(Ref) -> Ref;
    BasicBlockAsValue(Ref) -> Ref;

    GetMDKindIDInContext(Ref, *const u8, c_uint) -> c_uint;
    GetMetadata(Ref, c_uint) -> Ref;
    MetadataAsValue(Ref, Ref) -> Ref;
    GetMDString(Ref, *mut c_uint) -> *const u8;
    InstructionGetDebugLoc(Ref) -> Ref;
    GetSubprogram(Ref) -> Ref;
    DISubprogramGetLine(Ref) -> c_uint;
    DILocationGetLine(Ref) -> c_uint;
    DILocationGetColumn(Ref) -> c_uint;
    DILocationGetScope(Ref) -> Ref;
    DILocationGetInlinedAt(Ref) -> Ref;
    DIScopeGetFile(Ref) -> Ref;
    DIFileGetFilename(Ref, *mut c_uint) -> *const u8;
    DIFileGetDirectory(Ref, *mut c_uint) -> *const u8;

    #[cfg(test)]
    ParseIRInContext(Ref, Ref, *mut Ref, *mut *mut c_char) -> c_int;

    // Only the fuzzer's build changes a module.
    ParseCommandLineOptions(c_int, *const *const c_char, *const c_char);
    ParseBitcodeInContext2(Ref, Ref, *mut Ref) -> c_int;
    StripModuleDebugInfo(Ref) -> c_int;
    SetModuleInlineAsm2(Ref, *const c_char, usize);
    LinkModules2(Ref, Ref) -> c_int;
    GetFirstFunction(Ref) -> Ref;
    GetNextFunction(Ref) -> Ref;
    GetFirstGlobalAlias(Ref) -> Ref;
    GetNextGlobalAlias(Ref) -> Ref;
    GetNextBasicBlock(Ref) -> Ref;
    AddGlobal(Ref, Ref, *const c_char) -> Ref;
    DeleteGlobal(Ref);
    SetInitializer(Ref, Ref);
    SetLinkage(Ref, c_uint);
    SetComdat(Ref, Ref);
    SetValueName2(Ref, *const u8, usize);
    ReplaceAllUsesWith(Ref, Ref);
    VoidTypeInContext(Ref) -> Ref;
    DoubleTypeInContext(Ref) -> Ref;
    SetFunctionCallConv(Ref, c_uint);
    SetInstructionCallConv(Ref, c_uint);
    CreateEnumAttribute(Ref, c_uint, u64) -> Ref;
    AddCallSiteAttribute(Ref, c_uint, Ref);
    CreateBuilderInContext(Ref) -> Ref;
    AppendBasicBlockInContext(Ref, Ref, *const c_char) -> Ref;
    PositionBuilderAtEnd(Ref, Ref);
    PositionBuilderBefore(Ref, Ref);
    BuildCall2(Ref, Ref, Ref, *const Ref, c_uint, *const c_char) -> Ref;
    BuildLoad2(Ref, Ref, Ref, *const c_char) -> Ref;
    BuildStore(Ref, Ref, Ref) -> Ref;
    BuildFPCast(Ref, Ref, Ref, *const c_char) -> Ref;
    BuildRet(Ref, Ref) -> Ref;
    BuildRetVoid(Ref) -> Ref;
    SetOperand(Ref, c_uint, Ref);
    CreatePassBuilderOptions() -> Ref;
    PassBuilderOptionsSetLoopUnrolling(Ref, c_int);
    PassBuilderOptionsSetLoopVectorization(Ref, c_int);
    PassBuilderOptionsSetSLPVectorization(Ref, c_int);
    RunPasses(Ref, *const c_char, Ref, Ref) -> Ref;
    GetErrorMessage(Ref) -> *mut c_char;
    GetTarget(Ref) -> *const c_char;
    GetTargetFromTriple(*const c_char, *mut Ref, *mut *mut c_char) -> c_int;
    CreateTargetMachine(Ref, *const c_char, *const c_char, *const c_char, c_uint, c_uint, c_uint) -> Ref;
    TargetMachineEmitToFile(Ref, Ref, *const c_char, c_uint, *mut *mut c_char) -> c_int;
}

impl Api {
    /// Makes LLVM able to generate code for one of its back ends, such as `X86`.
    pub fn initialize_back_end(&self, name: &str) -> Result<(), libloading::Error> {
        for part in ["TargetInfo", "Target", "TargetMC", "AsmPrinter", "AsmParser"] {
            let symbol = format!("LLVMInitialize{name}{part}");
            // SAFETY: each of these takes and returns nothing.
            unsafe { self._library.get::<unsafe extern "C" fn()>(symbol.as_bytes())?() };
        }
        Ok(())
    }
}

static API: OnceLock<Api> = OnceLock::new();

/// Loads LLVM. A process holds one, so later calls change nothing.
pub fn load(sysroot: &Path) -> Result<(), LoadError> {
    if API.get().is_none() {
        let path = find_library(sysroot).ok_or_else(|| {
            LoadError(format!("the toolchain in {} has no shared LLVM library", sysroot.display()))
        })?;
        let api = Api::load(&path)
            .map_err(|error| LoadError(format!("cannot load {}: {error}", path.display())))?;
        API.get_or_init(|| api);
    }
    Ok(())
}

pub fn api() -> &'static Api {
    API.get().expect("LLVM is loaded before any handle exists")
}

fn find_library(sysroot: &Path) -> Option<PathBuf> {
    bundled_library(sysroot).or_else(|| linked_library(sysroot))
}

/// The Rust project's own build, unlike any other LLVM that shares a prefix such as `/usr` with
/// the toolchain. It is the largest candidate: the other one is a linker script.
fn bundled_library(sysroot: &Path) -> Option<PathBuf> {
    let is_bundled = |name: &str| name.starts_with("libLLVM") && name.contains("-rust-");
    (sysroot.join("lib").read_dir().ok()?.flatten())
        .filter(|entry| entry.file_name().to_str().is_some_and(is_bundled))
        .map(|entry| entry.path())
        .max_by_key(|path| path.metadata().map_or(0, |file| file.len()))
}

/// The one that a distribution's rustc runs with. The loader is asked as `ldd` asks it.
fn linked_library(sysroot: &Path) -> Option<PathBuf> {
    let mut rustc = std::process::Command::new(sysroot.join("bin/rustc"));
    let listing = rustc.arg("--version").env("LD_TRACE_LOADED_OBJECTS", "1").output().ok()?.stdout;
    str::from_utf8(&listing).ok()?.lines().find_map(|line| {
        let (_, place) = line.trim_start().strip_prefix("libLLVM")?.split_once(" => ")?;
        Some(place.rsplit_once(" (0x")?.0.into())
    })
}
