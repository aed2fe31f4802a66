//! Types, constants, globals and functions.

use std::ffi::CStr;

use super::api::Ref;
use super::{Block, Opcode, borrowed, call, taken};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(pub(super) Ref);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TypeKind {
    Void,
    Integer(u32),
    Float(u32),
    Pointer,
    /// These three hold their number of members.
    Struct(u64),
    Array(u64),
    Vector(u64),
    Other,
}

impl Type {
    pub fn kind(self) -> TypeKind {
        match call!(GetTypeKind(self.0)) {
            0 => TypeKind::Void,
            1 => TypeKind::Float(16),
            2 => TypeKind::Float(32),
            3 => TypeKind::Float(64),
            5 => TypeKind::Float(128),
            8 => TypeKind::Integer(call!(GetIntTypeWidth(self.0))),
            10 => TypeKind::Struct(call!(CountStructElementTypes(self.0)).into()),
            11 => TypeKind::Array(call!(GetArrayLength2(self.0))),
            12 => TypeKind::Pointer,
            13 => TypeKind::Vector(call!(GetVectorSize(self.0)).into()),
            _ => TypeKind::Other,
        }
    }

    pub fn member(self, index: u64) -> Self {
        match self.kind() {
            TypeKind::Struct(_) => Self(call!(StructGetTypeAtIndex(self.0, index as u32))),
            _ => Self(call!(GetElementType(self.0))),
        }
    }

    pub(super) fn context(self) -> Ref {
        call!(GetTypeContext(self.0))
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub(super) Ref);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueKind {
    Function,
    Alias,
    Variable,
    Expression,
    Aggregate,
    Undefined,
    Zero,
    Integer,
    Float,
    Assembly,
    /// An argument or an instruction.
    Local,
    Other,
}

impl Value {
    pub(super) fn new(raw: Ref) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub fn kind(self) -> ValueKind {
        match call!(GetValueKind(self.0)) {
            0 | 24 => ValueKind::Local,
            5 => ValueKind::Function,
            6 => ValueKind::Alias,
            8 => ValueKind::Variable,
            10 => ValueKind::Expression,
            11..=13 | 16 | 17 => ValueKind::Aggregate,
            14 | 25 => ValueKind::Undefined,
            15 | 20 => ValueKind::Zero,
            18 => ValueKind::Integer,
            19 => ValueKind::Float,
            23 => ValueKind::Assembly,
            _ => ValueKind::Other,
        }
    }

    pub fn ty(self) -> Type {
        Type(call!(TypeOf(self.0)))
    }

    pub fn name(self) -> &'static str {
        let mut len = 0;
        let start = call!(GetValueName2(self.0, &mut len));
        str::from_utf8(borrowed(start, len)).unwrap_or_default()
    }

    pub(super) fn text(self) -> String {
        taken(call!(PrintValueToString(self.0)))
    }

    pub fn operand_count(self) -> u32 {
        call!(GetNumOperands(self.0)) as u32
    }

    pub fn operand(self, index: u32) -> Self {
        Self(call!(GetOperand(self.0, index)))
    }

    pub fn users(self) -> impl Iterator<Item = Self> {
        let first = Self::new(call!(GetFirstUse(self.0)));
        std::iter::successors(first, |used| Self::new(call!(GetNextUse(used.0))))
            .map(|used| Self(call!(GetUser(used.0))))
    }

    /// The bits of a scalar integer or float constant, extended to 128 in some way. A wider
    /// constant has some only if it fits a `u128`.
    pub fn bits(self) -> Option<u128> {
        match (self.kind(), self.ty().kind()) {
            (ValueKind::Integer, TypeKind::Integer(..=64)) => {
                Some(call!(ConstIntGetZExtValue(self.0)).into())
            }
            // The C API reads wider integers only as text.
            (ValueKind::Integer, TypeKind::Integer(..=128)) => {
                self.text().rsplit(' ').next()?.parse::<i128>().ok().map(|value| value as u128)
            }
            (ValueKind::Integer, TypeKind::Integer(_)) => {
                self.text().rsplit(' ').next()?.parse().ok()
            }
            (ValueKind::Float, TypeKind::Float(width)) => {
                let integer = call!(IntTypeInContext(self.ty().context(), width));
                Self(call!(ConstBitCast(self.0, integer))).bits()
            }
            _ => None,
        }
    }

    /// A member of any constant of aggregate or vector type.
    pub fn element(self, index: u64) -> Option<Self> {
        Self::new(call!(GetAggregateElement(self.0, index as u32)))
    }

    /// The contents of a constant array of bytes.
    pub fn bytes(self) -> Option<&'static [u8]> {
        const DATA_ARRAY: u32 = 16;
        let mut len = 0;
        (call!(GetValueKind(self.0)) == DATA_ARRAY && call!(IsConstantString(self.0)) != 0)
            .then(|| call!(GetAsString(self.0, &mut len)))
            .map(|start| borrowed(start, len))
    }

    pub fn expression_opcode(self) -> Opcode {
        Opcode::from_code(call!(GetConstOpcode(self.0)))
    }

    pub fn assembly_text(self) -> String {
        let mut len = 0;
        let start = call!(GetInlineAsmAsmString(self.0, &mut len));
        String::from_utf8_lossy(borrowed(start, len)).into_owned()
    }

    pub fn is_declaration(self) -> bool {
        call!(IsDeclaration(self.0)) != 0
    }

    /// Whether other modules can link to this global.
    pub fn is_exported(self) -> bool {
        const AVAILABLE_EXTERNALLY: u32 = 1;
        const INTERNAL: u32 = 8;
        const PRIVATE: u32 = 9;
        let linkage = call!(GetLinkage(self.0));
        !self.is_declaration() && !matches!(linkage, AVAILABLE_EXTERNALLY | INTERNAL | PRIVATE)
    }

    pub fn section(self) -> String {
        let raw = call!(GetSection(self.0));
        if raw.is_null() {
            return String::new();
        }
        // SAFETY: a section name is a terminated string that the context owns.
        unsafe { CStr::from_ptr(raw) }.to_string_lossy().into_owned()
    }

    /// Of a variable, an alloca or a memory access.
    pub fn alignment(self) -> u64 {
        u64::from(call!(GetAlignment(self.0))).max(1)
    }

    pub fn initializer(self) -> Option<Self> {
        Self::new(call!(GetInitializer(self.0)))
    }

    pub fn is_read_only(self) -> bool {
        call!(IsGlobalConstant(self.0)) != 0
    }

    pub fn variable_type(self) -> Type {
        Type(call!(GlobalGetValueType(self.0)))
    }

    pub fn aliasee(self) -> Self {
        Self(call!(AliasGetAliasee(self.0)))
    }

    pub fn parameters(self) -> impl Iterator<Item = Self> {
        (0..call!(CountParams(self.0))).map(move |index| Self(call!(GetParam(self.0, index))))
    }

    /// LLVM's number for it, on a function or a call.
    pub fn calling_convention(self) -> u32 {
        match self.kind() {
            ValueKind::Local => call!(GetInstructionCallConv(self.0)),
            _ => call!(GetFunctionCallConv(self.0)),
        }
    }

    /// Of a function.
    pub fn result_type(self) -> Type {
        Type(call!(GetReturnType(self.variable_type().0)))
    }

    /// All of a function's, whether or not they can be reached.
    pub fn blocks(self) -> impl Iterator<Item = Block> {
        let next = |block: &Block| Self::new(call!(GetNextBasicBlock(block.0)));
        std::iter::successors(self.entry_block(), move |block| Some(Block(next(block)?.0)))
    }

    pub fn entry_block(self) -> Option<Block> {
        Self::new(call!(GetFirstBasicBlock(self.0))).map(|block| Block(block.0))
    }
}
