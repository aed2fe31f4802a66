//! Writes out all that the accessors can read of a value, but for its operands, its name and its
//! debug information. Printing would be simpler, but takes time in proportion to the whole module.

use rustc_hash::FxHashMap;

use super::api::Ref;
use super::instruction::METADATA;
use super::{Block, Flag, Opcode, Slot, Type, TypeKind, Value, ValueKind, call, taken};

/// Remembers types and attributes, of which a module has few.
#[derive(Default)]
pub struct Speller {
    types: FxHashMap<Type, blake3::Hash>,
    attributes: FxHashMap<Ref, blake3::Hash>,
    /// What has been spelt since it was last cleared.
    pub bytes: Vec<u8>,
}

impl Speller {
    pub fn number(&mut self, number: impl Into<u64>) {
        self.bytes.extend(number.into().to_le_bytes());
    }

    pub fn text(&mut self, text: impl AsRef<[u8]>) {
        self.number(text.as_ref().len() as u64);
        self.bytes.extend(text.as_ref());
    }

    /// What `spell` writes, as a hash, with nothing added to the bytes.
    fn apart(&mut self, spell: impl FnOnce(&mut Self)) -> blake3::Hash {
        let start = self.bytes.len();
        spell(self);
        blake3::hash(self.bytes.drain(start..).as_slice())
    }

    fn ty(&mut self, ty: Type) {
        let hash = self.types.get(&ty).copied().unwrap_or_else(|| {
            // By structure, since the names of types can hold the places of closures.
            let hash = self.apart(|speller| {
                speller.text(format!("{:?}", ty.kind()));
                match ty.kind() {
                    TypeKind::Struct(count) => {
                        speller.number(call!(IsPackedStruct(ty.0)) != 0);
                        (0..count).for_each(|index| speller.ty(ty.member(index)));
                    }
                    TypeKind::Array(_) | TypeKind::Vector(_) => speller.ty(ty.member(0)),
                    _ => speller.text(taken(call!(PrintTypeToString(ty.0)))),
                }
            });
            *self.types.entry(ty).or_insert(hash)
        });
        self.bytes.extend(&hash.as_bytes()[..16]);
    }

    /// Of a function or a call.
    fn attributes(&mut self, value: Value, parameter_count: usize) {
        self.number(value.calling_convention());
        let parameters = (0..parameter_count as u32).map(Slot::Parameter);
        for slot in [Slot::Function, Slot::Result].into_iter().chain(parameters) {
            let all = value.attributes(slot);
            self.number(all.len() as u64);
            for attribute in all {
                let hash = self.attributes.get(&attribute).copied().unwrap_or_else(|| {
                    let hash = self.apart(|speller| {
                        speller.text(value.attribute_text(attribute));
                        if call!(IsTypeAttribute(attribute)) != 0 {
                            speller.ty(Type(call!(GetTypeAttributeValue(attribute))));
                        }
                    });
                    *self.attributes.entry(attribute).or_insert(hash)
                });
                self.bytes.extend(&hash.as_bytes()[..16]);
            }
        }
    }

    fn flags(&mut self, value: Value, flags: &[Flag]) {
        flags.iter().for_each(|&flag| self.number(value.has_flag(flag)));
    }

    fn address(&mut self, value: Value) {
        self.ty(value.indexed_type());
        self.flags(value, &[Flag::InBounds, Flag::SignedOffsetFits, Flag::UnsignedOffsetFits]);
    }

    /// A function, a variable or an alias.
    pub fn global(&mut self, value: Value) {
        self.number(call!(GetValueKind(value.0)));
        self.ty(value.variable_type());
        self.number(value.is_declaration());
        match value.kind() {
            ValueKind::Function => self.attributes(value, value.parameters().count()),
            ValueKind::Variable => {
                self.number(value.is_read_only());
                self.number(value.alignment());
                self.text(value.section());
            }
            _ => {}
        }
    }

    /// Any operand that is neither global nor local. True if it is made of its own operands.
    pub fn constant(&mut self, value: Value) -> bool {
        self.number(call!(GetValueKind(value.0)));
        self.ty(value.ty());
        let is_compound = matches!(value.kind(), ValueKind::Aggregate | ValueKind::Expression)
            && value.operand_count() > 0;
        match (value.kind(), value.bytes(), value.bits()) {
            (ValueKind::Undefined | ValueKind::Zero, ..) => {}
            (ValueKind::Expression, ..) => {
                self.number(call!(GetConstOpcode(value.0)));
                if value.expression_opcode() == Opcode::GetElementPtr {
                    self.address(value);
                }
            }
            (_, Some(bytes), _) => self.text(bytes),
            (_, _, Some(bits)) => self.text(bits.to_le_bytes()),
            _ if is_compound => {}
            _ => self.text(value.text()),
        }
        is_compound
    }

    /// Gives the values that it refers to in other ways than as operands.
    pub fn instruction(&mut self, value: Value) -> Vec<Value> {
        use Opcode::*;
        self.number(call!(GetInstructionOpcode(value.0)));
        self.ty(value.ty());
        self.number(value.fast_math_flags());
        let mut others = Vec::new();
        match value.opcode() {
            Add | Sub | Mul | Shl | Trunc => {
                self.flags(value, &[Flag::NoUnsignedWrap, Flag::NoSignedWrap])
            }
            UDiv | SDiv | LShr | AShr => self.flags(value, &[Flag::Exact]),
            ZExt | UIToFP => self.flags(value, &[Flag::NonNegative]),
            Or => self.flags(value, &[Flag::Disjoint]),
            ICmp => {
                self.number(value.predicate());
                self.flags(value, &[Flag::SameSign]);
            }
            FCmp => self.number(value.predicate()),
            GetElementPtr => self.address(value),
            Alloca => {
                self.ty(value.allocated_type());
                self.number(value.alignment());
            }
            Store | CmpXchg => self.number(value.alignment()),
            AtomicRmw => {
                self.number(value.predicate());
                self.number(value.alignment());
            }
            Load => {
                self.number(value.alignment());
                self.metadata(value);
            }
            Call | Invoke => {
                let count = call!(GetNumArgOperands(value.0));
                self.ty(Type(call!(GetCalledFunctionType(value.0))));
                self.attributes(value, count as usize);
                self.metadata(value);
                for bundle in value.bundles() {
                    self.text(bundle.tag);
                    self.number(bundle.values.len() as u64);
                }
            }
            ExtractValue | InsertValue => self.text(format!("{:?}", value.indices())),
            ShuffleVector => self.text(format!("{:?}", value.shuffle_mask())),
            Phi => others.extend(
                (0..call!(CountIncoming(value.0)))
                    .map(|at| Block(call!(GetIncomingBlock(value.0, at))).as_value()),
            ),
            Switch => {
                others.extend((1..call!(GetNumSuccessors(value.0))).map(|at| value.case_value(at)))
            }
            _ => {}
        }
        others
    }

    fn metadata(&mut self, value: Value) {
        for name in METADATA {
            let numbers = value.metadata(name);
            self.number(numbers.as_ref().map_or(0, |all| all.len() as u64 + 1));
            numbers.into_iter().flatten().for_each(|number| self.text(number.to_le_bytes()));
        }
    }
}
