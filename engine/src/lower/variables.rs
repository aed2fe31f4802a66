//! Rustc names a value after the variable that holds it, even without debug information.

use super::Lowering;
use crate::ir::{Operand, Register};

/// What `?`, `for` and `assert_eq!` expand to.
const HIDDEN: [&str; 6] = ["val", "residual", "iter", "left_val", "right_val", "self"];

impl Lowering<'_> {
    pub(super) fn variables(&self) -> Vec<(Register, &'static str)> {
        let single = self.values.iter().filter_map(|(value, lanes)| match lanes[..] {
            [Operand::Register(register)] => Some((*value, register)),
            _ => None,
        });
        let mut named: Vec<_> = single
            .chain(self.locals.scalars())
            .map(|(value, register)| (register, value.name()))
            .collect();
        named.retain(|(_, name)| {
            name.starts_with(char::is_lowercase)
                && name.chars().all(|c| c.is_alphanumeric() || c == '_')
        });
        let names: Vec<&str> = named.iter().map(|(_, name)| *name).collect();
        for (_, name) in &mut named {
            // LLVM numbers the second use of a name.
            let bare = name.trim_end_matches(|c: char| c.is_ascii_digit());
            if names.contains(&bare) || HIDDEN.contains(&bare) {
                *name = bare;
            }
        }
        named.retain(|(_, name)| !HIDDEN.contains(name));
        named.sort_by_key(|(register, _)| register.0);
        named
    }
}
