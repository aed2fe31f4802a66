//! Tries a precondition out where the user would paste it.

use super::{FACADE, Function};
use crate::{Change, Patch, Switch};

impl Function<'_> {
    /// Assumes the condition before one of the statements, while the switch is on.
    pub fn assuming(&self, statement: usize, switch: Switch, condition: &str) -> Patch {
        self.switched(statement, switch, &format!("assume({condition})"))
    }

    /// As [`Self::assuming`], for the call that a generated harness makes and no other.
    pub fn requiring(&self, switch: Switch, condition: &str) -> Patch {
        self.switched(0, switch, &format!("review::assume_once(|| {condition})"))
    }

    fn switched(&self, statement: usize, switch: Switch, call: &str) -> Patch {
        let code = format!("if {} {{ {FACADE} __refute_kani::{call}; }}", switch.test());
        Patch {
            file: self.file.to_owned(),
            changes: vec![Change::insert(self.offset_before(statement), self.at_run_time(&code))],
        }
    }

    /// A statement that runs the code even in a `const fn`.
    pub(super) fn at_run_time(&self, code: &str) -> String {
        match self.signature.constness {
            None => format!("{{ {code} }}; "),
            Some(_) => format!(
                "{{ {FACADE} if __refute_kani::contracts::at_run_time() {{ __refute_kani::contracts::call_at_run_time(|| {{ {code} }}) }} }}; "
            ),
        }
    }
}
