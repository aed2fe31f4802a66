//! Handles to LLVM's modules, types and values. No other module touches its API, and only
//! [`instrument`] changes anything.
//!
//! Modules are never freed, so a handle is always valid. As in LLVM itself, each accessor must be
//! given the kind of value that it names.
//!
//! Whatever an accessor can read must be in [`spelling`] too, or a verdict could outlive a change.
#![allow(unsafe_code)]

mod api;
mod attribute;
mod debug_info;
mod instruction;
mod instrument;
mod spelling;
mod value;

use std::ffi::CString;
use std::ptr;

use api::Ref;
pub use api::load;
pub use attribute::Slot;
pub use debug_info::Scope;
pub use instruction::{Block, Bundle, Flag, Opcode};
pub use instrument::instrument;
pub use spelling::Speller;
pub use value::{Type, TypeKind, Value, ValueKind};

macro_rules! call {
    ($name:ident($($argument:expr),*)) => {
        // SAFETY: handles are never freed, and the caller passes the kind that the function takes.
        unsafe { ($crate::llvm::api::api().$name)($($argument),*) }
    };
}
use call;

/// Bytes that LLVM owns.
fn borrowed(start: *const u8, len: usize) -> &'static [u8] {
    // SAFETY: LLVM returned this pointer with this length, and its owner is never freed.
    if start.is_null() { &[] } else { unsafe { std::slice::from_raw_parts(start, len) } }
}

/// Text that LLVM has made for the caller.
fn taken(raw: *mut std::ffi::c_char) -> String {
    // SAFETY: LLVM returns a terminated string, which is copied before it is freed.
    let text = unsafe { std::ffi::CStr::from_ptr(raw) }.to_string_lossy().into_owned();
    call!(DisposeMessage(raw));
    text
}

#[derive(Clone, Copy)]
pub struct Module {
    raw: Ref,
    layout: Ref,
    /// An empty pass manager: running it is the C API's only way to read one function's body.
    reader: Ref,
}

/// Without a handler, LLVM exits the process on damaged bitcode.
extern "C" fn ignore_diagnostic(_info: Ref, _context: Ref) {}

impl Module {
    /// Reads the declarations. Function bodies wait for [`Self::read_body`].
    pub fn parse(bitcode: &[u8], keeps_names: bool) -> Option<Self> {
        let context = call!(ContextCreate());
        call!(ContextSetDiagnosticHandler(context, ignore_diagnostic, ptr::null_mut()));
        call!(ContextSetDiscardValueNames(context, (!keeps_names).into()));
        let (start, len) = (bitcode.as_ptr(), bitcode.len());
        let buffer = call!(CreateMemoryBufferWithMemoryRangeCopy(start, len, c"".as_ptr()));
        let mut raw = ptr::null_mut();
        (call!(GetBitcodeModuleInContext2(context, buffer, &mut raw)) == 0).then(|| Self::new(raw))
    }

    /// Reads LLVM's assembly language.
    #[cfg(test)]
    pub fn parse_text(text: &str) -> Result<Self, String> {
        let (start, len) = (text.as_ptr(), text.len());
        let buffer = call!(CreateMemoryBufferWithMemoryRangeCopy(start, len, c"".as_ptr()));
        let (context, mut raw, mut error) =
            (call!(ContextCreate()), ptr::null_mut(), ptr::null_mut());
        match call!(ParseIRInContext(context, buffer, &mut raw, &mut error)) {
            0 => Ok(Self::new(raw)),
            // SAFETY: LLVM has set it to a terminated string.
            _ => Err(unsafe { std::ffi::CStr::from_ptr(error) }.to_string_lossy().into_owned()),
        }
    }

    fn new(raw: Ref) -> Self {
        let layout = call!(GetModuleDataLayout(raw));
        Self { raw, layout, reader: call!(CreateFunctionPassManagerForModule(raw)) }
    }

    pub fn read_body(self, function: Value) {
        call!(RunFunctionPassManager(self.reader, function.0));
    }

    /// The function, variable or alias with this symbol.
    pub fn global(self, symbol: &str) -> Option<Value> {
        let name = CString::new(symbol).ok()?;
        Value::new(call!(GetNamedFunction(self.raw, name.as_ptr())))
            .or_else(|| Value::new(call!(GetNamedGlobal(self.raw, name.as_ptr()))))
            .or_else(|| {
                Value::new(call!(GetNamedGlobalAlias(self.raw, name.as_ptr(), symbol.len())))
            })
    }

    pub fn functions(self) -> impl Iterator<Item = Value> {
        let first = Value::new(call!(GetFirstFunction(self.raw)));
        std::iter::successors(first, |function| Value::new(call!(GetNextFunction(function.0))))
    }

    pub fn variables(self) -> impl Iterator<Item = Value> {
        let first = Value::new(call!(GetFirstGlobal(self.raw)));
        std::iter::successors(first, |variable| Value::new(call!(GetNextGlobal(variable.0))))
    }

    pub fn aliases(self) -> impl Iterator<Item = Value> {
        let first = Value::new(call!(GetFirstGlobalAlias(self.raw)));
        std::iter::successors(first, |alias| Value::new(call!(GetNextGlobalAlias(alias.0))))
    }

    pub fn size_of(self, ty: Type) -> u64 {
        call!(ABISizeOfType(self.layout, ty.0))
    }

    /// The type and byte offset of a struct's field, or an array's or vector's element.
    pub fn member(self, ty: Type, index: u64) -> (Type, u64) {
        let member = ty.member(index);
        match ty.kind() {
            TypeKind::Struct(_) => {
                (member, call!(OffsetOfElement(self.layout, ty.0, index as u32)))
            }
            _ => (member, index * self.size_of(member)),
        }
    }
}
