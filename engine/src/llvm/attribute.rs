//! The attributes of functions and calls.

use std::ptr;

use super::api::Ref;
use super::{Type, Value, ValueKind, call};

/// Where on a function or a call an attribute sits.
#[derive(Clone, Copy)]
pub enum Slot {
    Function,
    Result,
    Parameter(u32),
}

impl Slot {
    fn index(self) -> u32 {
        match self {
            Self::Function => u32::MAX,
            Self::Result => 0,
            Self::Parameter(index) => index + 1,
        }
    }
}

impl Value {
    fn attribute(self, slot: Slot, name: &str) -> Option<Ref> {
        let index = slot.index();
        let kind = call!(GetEnumAttributeKindForName(name.as_ptr(), name.len()));
        let raw = match self.kind() {
            ValueKind::Local => call!(GetCallSiteEnumAttribute(self.0, index, kind)),
            _ => call!(GetEnumAttributeAtIndex(self.0, index, kind)),
        };
        Some(raw).filter(|raw| !raw.is_null())
    }

    pub fn has_attribute(self, slot: Slot, name: &str) -> bool {
        self.attribute(slot, name).is_some()
    }

    pub fn integer_attribute(self, slot: Slot, name: &str) -> Option<u64> {
        self.attribute(slot, name).map(|attribute| call!(GetEnumAttributeValue(attribute)))
    }

    pub fn type_attribute(self, slot: Slot, name: &str) -> Option<Type> {
        self.attribute(slot, name).map(|attribute| Type(call!(GetTypeAttributeValue(attribute))))
    }

    pub(super) fn attributes(self, slot: Slot) -> Vec<Ref> {
        let (index, is_call) = (slot.index(), self.kind() == ValueKind::Local);
        let count = match is_call {
            true => call!(GetCallSiteAttributeCount(self.0, index)),
            false => call!(GetAttributeCountAtIndex(self.0, index)),
        };
        let mut all = vec![ptr::null_mut(); count as usize];
        match is_call {
            true => call!(GetCallSiteAttributes(self.0, index, all.as_mut_ptr())),
            false => call!(GetAttributesAtIndex(self.0, index, all.as_mut_ptr())),
        }
        all
    }

    /// Whether this call says nothing of a value that the function does not say too.
    pub fn repeats_attributes(self, function: Self, slot: Slot) -> bool {
        let theirs = function.attributes(slot);
        self.attributes(slot).iter().all(|attribute| theirs.contains(attribute))
    }

    /// The C API cannot read every attribute, so it is printed on a function of its own.
    pub(super) fn attribute_text(self, attribute: Ref) -> String {
        let module = call!(ModuleCreateWithNameInContext(c"".as_ptr(), self.ty().context()));
        let result = call!(IntTypeInContext(self.ty().context(), 8));
        let ty = call!(FunctionType(result, ptr::null_mut(), 0, 0));
        let carrier = Self(call!(AddFunction(module, c"f".as_ptr(), ty)));
        call!(AddAttributeAtIndex(carrier.0, 0, attribute));
        let text = carrier.text();
        call!(DisposeModule(module));
        text
    }

    /// The start and the end, which is excluded, of a `range` attribute. It may wrap.
    pub fn range_attribute(self, slot: Slot) -> Option<(u128, u128)> {
        let text = self.attribute_text(self.attribute(slot, "range")?);
        let (_, limits) = text.split_once("range(")?.1.split_once(')')?.0.split_once(' ')?;
        let (start, end) = limits.split_once(", ")?;
        Some((start.parse::<i128>().ok()? as u128, end.parse::<i128>().ok()? as u128))
    }
}
