//! The part that is stable Rust of any edition since 2018, and needs no engine.

mod arithmetic;
mod collections;
mod mirror;
mod quantifiers;
mod ratio;
mod seq;
mod text;
mod value;

pub use std::ops::Deref;
pub use std::rc::Rc as Shared;

pub use self::{
    arithmetic::*, collections::*, mirror::*, quantifiers::*, ratio::*, seq::*, text::*, value::*,
};
use super::{Int, Lift, count, doubt, note_choice, step, take_doubt};

pub mod prelude {
    pub use super::super::Int;
    pub use super::{
        DeepView as _, Function, Map, Multiset, Payload as _, Ratio, Seq, Set, View as _,
    };
}
