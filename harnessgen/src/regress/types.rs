//! The types that a run's values name, as the compiler spells them.

use std::collections::BTreeMap;

use super::last_segment;

const PRELUDE: [&str; 5] = ["Box", "Option", "Result", "String", "Vec"];

/// A value that the runtime wrote has only the last segment of each type's path.
#[derive(Clone, Debug, Default)]
pub struct Types(BTreeMap<String, String>);

impl Types {
    /// `names` are as `std::any::type_name` gives them in the crate `crate_name`.
    pub fn new<'a>(names: impl Iterator<Item = &'a str>, crate_name: &str) -> Self {
        let paths =
            names.flat_map(|ty| ty.split(|c| !crate::is_in_path(c))).filter(|it| it.contains("::"));
        let paths = paths.filter_map(|path| importable(path, crate_name));
        Self(paths.map(|path| (last_segment(&path).to_owned(), path)).collect())
    }

    /// It starts with `crate` or another crate's name.
    pub(super) fn path_of(&self, name: &str) -> Option<String> {
        self.0.get(name).cloned()
    }
}

/// The compiler names a type by where it is defined, which in `std` is often a private module.
fn importable(path: &str, crate_name: &str) -> Option<String> {
    match Vec::from_iter(path.split("::"))[..] {
        ["core" | "alloc" | "std", .., name] if PRELUDE.contains(&name) => None,
        ["core" | "alloc" | "std", module, .., name] => Some(format!("std::{module}::{name}")),
        [first, ..] if first == crate_name => Some(path.replacen(first, "crate", 1)),
        _ => Some(path.to_owned()),
    }
}
