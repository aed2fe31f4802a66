//! From recipes to the text of harnesses.

mod draws;
pub(crate) mod module;
