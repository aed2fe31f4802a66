//! From instructions back to the source.

use std::path::Path;

use super::api::Ref;
use super::{Value, ValueKind, borrowed, call};
use crate::Frame;

impl Value {
    /// Where an instruction or function comes from, then each call that it was inlined into.
    pub fn source_frames(self) -> Vec<Frame> {
        let context = self.ty().context();
        if self.kind() == ValueKind::Function {
            let scope = Self::new(call!(GetSubprogram(self.0)));
            let start =
                |scope: Self| frame(context, scope.0, call!(DISubprogramGetLine(scope.0)), 1);
            return scope.map(start).into_iter().collect();
        }
        let innermost = Self::new(call!(InstructionGetDebugLoc(self.0)));
        std::iter::successors(innermost, |at| Self::new(call!(DILocationGetInlinedAt(at.0))))
            .map(|Self(at)| {
                let (line, column) = (call!(DILocationGetLine(at)), call!(DILocationGetColumn(at)));
                frame(context, call!(DILocationGetScope(at)), line, column)
            })
            .collect()
    }
}

fn text(get: impl FnOnce(&mut u32) -> *const u8) -> String {
    let mut len = 0;
    let start = get(&mut len);
    String::from_utf8_lossy(borrowed(start, len as usize)).into_owned()
}

fn frame(context: Ref, scope: Ref, line: u32, column: u32) -> Frame {
    let file = Value::new(call!(DIScopeGetFile(scope))).map_or_else(String::new, |Value(file)| {
        let folder = text(|len| call!(DIFileGetDirectory(file, len)));
        Path::new(&folder)
            .join(text(|len| call!(DIFileGetFilename(file, len))))
            .display()
            .to_string()
    });
    Frame {
        function: function_name(Value(call!(MetadataAsValue(context, scope)))),
        file,
        line,
        column,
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
