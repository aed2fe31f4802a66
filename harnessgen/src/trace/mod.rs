//! Makes the user's code say what it does as it runs, by calls into `runtime/kani/trace`.

mod body;
mod code;
mod fields;
mod items;
mod shapes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use syn::visit::Visit;

use crate::{Patch, SourceTree};

/// A place at which a run can take a step.
#[derive(Clone, Debug)]
pub struct Site {
    pub file: PathBuf,
    pub line: u32,
    pub event: Event,
    /// What the step's values are called.
    pub names: Vec<String>,
}

/// Ties the operands of a condition to the branches that it leads to.
pub type Decision = usize;

#[derive(Clone, Debug)]
pub enum Event {
    /// If a macro chooses the name, the first value is that, and is called by a `$` variable.
    Call {
        function: String,
        is_abridged: bool,
    },
    /// Its one value is the result. `how` is the `return` or `?`, if there is one.
    Return {
        how: Option<String>,
        is_unit: bool,
    },
    /// Variables have got new values, from this code if it is worth showing.
    Values {
        source: Option<String>,
    },
    Operand(Decision),
    Branch {
        text: String,
        decision: Option<Decision>,
    },
    /// A guard that holds, which its arm will say.
    Silent,
}

/// How much of a function is shown. Showing borrows values, which only rustc can approve.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    Nothing,
    /// Its calls, with their arguments.
    Calls,
    /// Also its result, branches and variables.
    Variables,
    /// Also the operands of its conditions, and the places that it changes.
    Places,
}

/// A function or type, by its file and the offset of its name.
type ItemKey = (PathBuf, usize);

#[derive(Default)]
pub struct Instrumented {
    pub patches: Vec<Patch>,
    /// The runtime knows them by their indices.
    pub sites: Vec<Site>,
    /// The functions that have no patch, with their files and lines.
    pub hidden: Vec<(String, PathBuf, u32)>,
    /// For each patch, its item and what to show of that if it does not compile.
    fallbacks: Vec<(ItemKey, Detail)>,
    reduced: BTreeMap<ItemKey, Detail>,
}

impl Instrumented {
    pub fn new(trees: &[SourceTree]) -> Self {
        Self::default().filled(trees)
    }

    /// Shows less of the items whose patches did not compile.
    pub fn without(mut self, dropped: impl Iterator<Item = usize>, trees: &[SourceTree]) -> Self {
        self.reduced.extend(dropped.filter_map(|patch| self.fallbacks.get(patch).cloned()));
        Self { reduced: self.reduced, ..Self::default() }.filled(trees)
    }

    fn filled(mut self, trees: &[SourceTree]) -> Self {
        let mut seen = BTreeSet::new();
        for file in trees.iter().flat_map(|tree| &tree.files) {
            if let (true, Ok(syntax)) = (seen.insert(&file.path), syn::parse_file(&file.text)) {
                items::Items::new(file, &mut self).visit_file(&syntax);
            }
        }
        self
    }
}
