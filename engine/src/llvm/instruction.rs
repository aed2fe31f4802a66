//! Basic blocks and instructions.

use super::api::{Ref, api};
use super::{Type, Value, borrowed, call};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(pub(super) Ref);

impl Block {
    pub fn instructions(self) -> impl Iterator<Item = Value> {
        let first = Value::new(call!(GetFirstInstruction(self.0)));
        std::iter::successors(first, |each| Value::new(call!(GetNextInstruction(each.0))))
    }

    /// As an operand names it.
    pub fn as_value(self) -> Value {
        Value(call!(BasicBlockAsValue(self.0)))
    }

    /// The blocks that this one leads to, unwinding aside.
    pub fn reverse_postorder(self) -> Vec<Self> {
        self.reachable(false)
    }

    /// The blocks that this one leads to, in reverse postorder.
    pub fn reachable(self, by_unwinding: bool) -> Vec<Self> {
        let onward = |block: Self| {
            let mut blocks = block.successors();
            blocks.extend(block.landing_pad().filter(|_| by_unwinding));
            blocks
        };
        let mut seen = rustc_hash::FxHashSet::from_iter([self]);
        let (mut order, mut stack) = (Vec::new(), vec![(self, onward(self))]);
        while let Some((block, successors)) = stack.last_mut() {
            match successors.pop() {
                Some(next) if seen.insert(next) => stack.push((next, onward(next))),
                Some(_) => {}
                None => {
                    order.push(*block);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    /// Where control goes if the call that ends this block unwinds.
    pub fn landing_pad(self) -> Option<Self> {
        let last = Value(call!(GetBasicBlockTerminator(self.0)));
        (last.opcode() == Opcode::Invoke).then(|| Self(call!(GetSuccessor(last.0, 1))))
    }

    /// Where control goes next, unwinding aside.
    pub fn successors(self) -> Vec<Self> {
        let last = Value(call!(GetBasicBlockTerminator(self.0)));
        let count = match last.opcode() {
            Opcode::Invoke => 1,
            Opcode::Br | Opcode::Switch => call!(GetNumSuccessors(last.0)),
            _ => 0,
        };
        (0..count).map(|index| Self(call!(GetSuccessor(last.0, index)))).collect()
    }
}

macro_rules! opcodes {
    ($($name:ident = $code:pat,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Opcode {
            $($name,)*
            Other(u32),
        }

        impl Opcode {
            pub(super) fn from_code(code: u32) -> Self {
                match code {
                    $($code => Self::$name,)*
                    _ => Self::Other(code),
                }
            }
        }
    };
}

opcodes! {
    Ret = 1, Br = 2 | 70 | 71, Switch = 3, Invoke = 5, Unreachable = 7,
    Add = 8, FAdd = 9, Sub = 10, FSub = 11, Mul = 12, FMul = 13, UDiv = 14, SDiv = 15, FDiv = 16,
    URem = 17, SRem = 18, FRem = 19, Shl = 20, LShr = 21, AShr = 22, And = 23, Or = 24, Xor = 25,
    Alloca = 26, Load = 27, Store = 28, GetElementPtr = 29,
    Trunc = 30, ZExt = 31, SExt = 32, FPToUI = 33, FPToSI = 34, UIToFP = 35, SIToFP = 36,
    FPTrunc = 37, FPExt = 38, PtrToInt = 39 | 69, IntToPtr = 40, BitCast = 41,
    ICmp = 42, FCmp = 43, Phi = 44, Call = 45, Select = 46,
    ExtractElement = 50, InsertElement = 51, ShuffleVector = 52, ExtractValue = 53,
    InsertValue = 54, Fence = 55, CmpXchg = 56, AtomicRmw = 57, Resume = 58, LandingPad = 59, FNeg = 66, Freeze = 68,
}

/// A promise on an instruction, whose result is poison if it is broken.
#[derive(Clone, Copy)]
pub enum Flag {
    NoUnsignedWrap,
    NoSignedWrap,
    Exact,
    NonNegative,
    Disjoint,
    SameSign,
    InBounds,
    /// A `getelementptr` does not wrap if its offsets are signed. `InBounds` implies it.
    SignedOffsetFits,
    /// The same, if they are unsigned.
    UnsignedOffsetFits,
}

/// The kinds that may be read.
pub(super) const METADATA: [&str; 6] =
    ["noundef", "range", "nonnull", "align", "dereferenceable", "dereferenceable_or_null"];

/// Values that are attached to a call, beside its arguments.
pub struct Bundle {
    pub tag: String,
    pub values: Vec<Value>,
}

impl Value {
    pub fn opcode(self) -> Opcode {
        Opcode::from_code(call!(GetInstructionOpcode(self.0)))
    }

    /// The opcode must be one that can carry the flag.
    pub fn has_flag(self, flag: Flag) -> bool {
        0 != match flag {
            Flag::NoUnsignedWrap => call!(GetNUW(self.0)),
            Flag::NoSignedWrap => call!(GetNSW(self.0)),
            Flag::Exact => call!(GetExact(self.0)),
            Flag::NonNegative => call!(GetNNeg(self.0)),
            Flag::Disjoint => call!(GetIsDisjoint(self.0)),
            Flag::SameSign => call!(GetICmpSameSign(self.0)),
            Flag::InBounds => call!(GEPGetNoWrapFlags(self.0)) as i32 & 1,
            Flag::SignedOffsetFits => call!(GEPGetNoWrapFlags(self.0)) as i32 & 2,
            Flag::UnsignedOffsetFits => call!(GEPGetNoWrapFlags(self.0)) as i32 & 4,
        }
    }

    /// LLVM's bit set of fast-math flags.
    pub fn fast_math_flags(self) -> u32 {
        if call!(CanValueUseFastMathFlags(self.0)) == 0 {
            0
        } else {
            call!(GetFastMathFlags(self.0))
        }
    }

    /// LLVM's number for the predicate of an `icmp` or `fcmp`, or the operation of an `atomicrmw`.
    pub fn predicate(self) -> u32 {
        match self.opcode() {
            Opcode::ICmp => call!(GetICmpPredicate(self.0)),
            Opcode::FCmp => call!(GetFCmpPredicate(self.0)),
            _ => call!(GetAtomicRMWBinOp(self.0)),
        }
    }

    /// What a `getelementptr`, instruction or constant, steps over.
    pub fn indexed_type(self) -> Type {
        Type(call!(GetGEPSourceElementType(self.0)))
    }

    pub fn allocated_type(self) -> Type {
        Type(call!(GetAllocatedType(self.0)))
    }

    pub fn incoming(self, from: Block) -> Option<Self> {
        (0..call!(CountIncoming(self.0)))
            .find(|&index| call!(GetIncomingBlock(self.0, index)) == from.0)
            .map(|index| Self(call!(GetIncomingValue(self.0, index))))
    }

    /// The value that leads a `switch` to its successor with this index, from 1.
    pub fn case_value(self, successor: u32) -> Self {
        match api().GetSwitchCaseValue {
            // SAFETY: as for `call!`.
            Some(get) => Self(unsafe { get(self.0, successor) }),
            None => self.operand(2 * successor),
        }
    }

    pub fn callee(self) -> Self {
        Self(call!(GetCalledValue(self.0)))
    }

    pub fn arguments(self) -> Vec<Self> {
        (0..call!(GetNumArgOperands(self.0))).map(|index| self.operand(index)).collect()
    }

    pub fn bundles(self) -> Vec<Bundle> {
        let read = |index: u32| {
            let (raw, mut len) = (call!(GetOperandBundleAtIndex(self.0, index)), 0);
            let start = call!(GetOperandBundleTag(raw, &mut len));
            let tag = String::from_utf8_lossy(borrowed(start, len)).into_owned();
            let values = (0..call!(GetNumOperandBundleArgs(raw)))
                .map(|at| Self(call!(GetOperandBundleArgAtIndex(raw, at))))
                .collect();
            call!(DisposeOperandBundle(raw));
            Bundle { tag, values }
        };
        (0..call!(GetNumOperandBundles(self.0))).map(read).collect()
    }

    /// Of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> &'static [u32] {
        let (start, len) = (call!(GetIndices(self.0)), call!(GetNumIndices(self.0)));
        // SAFETY: the instruction owns this many indices, at least one, and is never freed.
        unsafe { std::slice::from_raw_parts(start, len as usize) }
    }

    /// For each lane of a `shufflevector`, the lane that it takes, or none for poison.
    pub fn shuffle_mask(self) -> Vec<Option<usize>> {
        (0..call!(GetNumMaskElements(self.0)))
            .map(|lane| usize::try_from(call!(GetMaskValue(self.0, lane))).ok())
            .collect()
    }

    /// The integers in an instruction's metadata of this kind, if it has any.
    pub fn metadata(self, name: &str) -> Option<Vec<u128>> {
        assert!(METADATA.contains(&name), "`{name}` would be left out of fingerprints");
        let kind =
            call!(GetMDKindIDInContext(self.ty().context(), name.as_ptr(), name.len() as u32));
        let node = Self::new(call!(GetMetadata(self.0, kind)))?;
        (0..node.operand_count()).map(|index| node.operand(index).bits()).collect()
    }
}
