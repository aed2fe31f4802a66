//! What the `proof` attribute leaves in the object file about each harness that really exists.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Assumption, Binding};

/// Holds one static for each harness, whose bytes are a [`Harness`] as JSON.
pub const RECORD_SECTION: &str = "refute_records";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Harness {
    /// The compilation that made it.
    pub unit: String,
    /// Unique in that compilation, as names and lines are not.
    pub ordinal: usize,
    /// The path of the module or function around it, without the crate. Only the compiler knows
    /// this, so it comes from the record's symbol.
    #[serde(skip)]
    pub scope: Vec<String>,
    pub function: String,
    pub file: PathBuf,
    pub line: u32,
    pub unwind: Option<u32>,
    pub should_panic: bool,
    pub bindings: Vec<Binding>,
    /// For a generated harness, its place in the crate's [`crate::Catalog`].
    pub recipe: Option<usize>,
    /// Limits on its inputs that a tool chose, and that its code does not show to be limits.
    pub limits: Vec<Assumption>,
    /// `gen` wrote it from an obligation.
    pub is_copy: bool,
}

impl Harness {
    /// `symbol` is the demangled path of the static that holds `record`.
    pub fn read(symbol: &str, record: &[u8]) -> serde_json::Result<Self> {
        // `<name::Stack<_> as Trait>::push` becomes `name::Stack::push`.
        let path = match symbol.strip_prefix('<').and_then(|path| path.rsplit_once(">::")) {
            Some((owner, rest)) => {
                format!("{}::{rest}", owner.split(['<', ' ']).next().unwrap_or(owner))
            }
            None => symbol.to_owned(),
        };
        let is_named = |segment: &&str| *segment != "_" && !segment.starts_with(['{', '<']);
        let mut scope: Vec<_> =
            path.split("::").skip(1).filter(is_named).map(str::to_owned).collect();
        scope.pop();
        Ok(Self { scope, ..serde_json::from_slice(record)? })
    }

    /// The Rust path, without the crate.
    pub fn name(&self) -> String {
        crate::plan::short_name(
            &[&self.scope[..], std::slice::from_ref(&self.function)].concat().join("::"),
        )
    }

    /// The first arguments of the runtime's `__register!`.
    pub(crate) fn registration(&self) -> proc_macro2::TokenStream {
        let json = serde_json::to_vec(self).expect("a file's name comes from rustc as text");
        let (symbol, record, length) =
            (self.entry(), proc_macro2::Literal::byte_string(&json), json.len());
        quote::quote!(#symbol, #RECORD_SECTION, #record, #length)
    }

    /// The symbol of the function that sets up its stubs and runs it.
    pub fn entry(&self) -> String {
        format!("refute_harness.{}.{}.{}", self.unit, self.ordinal, self.function)
    }
}
