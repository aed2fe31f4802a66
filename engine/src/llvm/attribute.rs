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

    /// Whether this call says nothing of a value that the function does not say too.
    pub fn repeats_attributes(self, function: Self, slot: Slot) -> bool {
        let index = slot.index();
        let room = |count: u32| vec![ptr::null_mut(); count as usize];
        let mut ours = room(call!(GetCallSiteAttributeCount(self.0, index)));
        call!(GetCallSiteAttributes(self.0, index, ours.as_mut_ptr()));
        let mut theirs = room(call!(GetAttributeCountAtIndex(function.0, index)));
        call!(GetAttributesAtIndex(function.0, index, theirs.as_mut_ptr()));
        ours.iter().all(|attribute| theirs.contains(attribute))
    }

    /// The start and the end, which is excluded, of a `range` attribute. It may wrap.
    pub fn range_attribute(self, slot: Slot) -> Option<(u128, u128)> {
        // The C API has no getter, so the attribute is printed on a function of its own.
        let attribute = self.attribute(slot, "range")?;
        let context = self.ty().context();
        let module = call!(ModuleCreateWithNameInContext(c"".as_ptr(), context));
        let ty = call!(FunctionType(self.ty().0, ptr::null_mut(), 0, 0));
        let carrier = Self(call!(AddFunction(module, c"f".as_ptr(), ty)));
        call!(AddAttributeAtIndex(carrier.0, 0, attribute));
        let text = carrier.text();
        call!(DisposeModule(module));
        let (_, limits) = text.split_once("range(")?.1.split_once(')')?.0.split_once(' ')?;
        let (start, end) = limits.split_once(", ")?;
        Some((start.parse::<i128>().ok()? as u128, end.parse::<i128>().ok()? as u128))
    }
}
