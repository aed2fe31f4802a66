//! From instructions back to the source.

use std::path::Path;

use super::api::Ref;
use super::{Value, ValueKind, borrowed, call};
use crate::Frame;

impl Value {
    /// Where an instruction or function comes from, then each call that it was inlined into.
    pub fn source_frames(self) -> Vec<Frame> {
        let frame = |(scope, line, column): (Scope, u32, u32)| Frame {
            function: function_name(Self(call!(MetadataAsValue(self.ty().context(), scope.0)))),
            file: scope.file(),
            line,
            column,
        };
        self.source_places().map(frame).collect()
    }

    /// The same as scopes, lines and columns, which are much cheaper to read.
    pub fn source_places(self) -> impl Iterator<Item = (Scope, u32, u32)> {
        let is_function = self.kind() == ValueKind::Function;
        let start = is_function.then(|| Self::new(call!(GetSubprogram(self.0)))).flatten();
        let start = start.map(|Self(scope)| (Scope(scope), call!(DISubprogramGetLine(scope)), 1));
        let innermost =
            (!is_function).then(|| Self::new(call!(InstructionGetDebugLoc(self.0)))).flatten();
        let calls =
            std::iter::successors(innermost, |at| Self::new(call!(DILocationGetInlinedAt(at.0))));
        start.into_iter().chain(calls.map(|Self(at)| {
            let scope = Scope(call!(DILocationGetScope(at)));
            (scope, call!(DILocationGetLine(at)), call!(DILocationGetColumn(at)))
        }))
    }
}

fn text(get: impl FnOnce(&mut u32) -> *const u8) -> String {
    let mut len = 0;
    let start = get(&mut len);
    String::from_utf8_lossy(borrowed(start, len as usize)).into_owned()
}

/// A function or a block in one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Scope(Ref);

impl Scope {
    pub fn file(self) -> String {
        Value::new(call!(DIScopeGetFile(self.0))).map_or_else(String::new, |Value(file)| {
            let folder = text(|len| call!(DIFileGetDirectory(file, len)));
            Path::new(&folder)
                .join(text(|len| call!(DIFileGetFilename(file, len))))
                .display()
                .to_string()
        })
    }
}

/// A lexical block's operands are its file and parent. A function's go on with its name and symbol.
fn function_name(mut scope: Value) -> String {
    while scope.operand_count() == 2 {
        scope = scope.operand(1);
    }
    let name = [3, 2].into_iter().filter(|&index| index < scope.operand_count());
    (name.filter_map(|index| Value::new(scope.operand(index).0)).next())
        .map(|Value(string)| crate::symbols::demangle(&text(|len| call!(GetMDString(string, len)))))
        .unwrap_or_default()
}
