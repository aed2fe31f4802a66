//! What `explain` and `audit` need to know of the source, and to put into it.

mod assertions;
mod flow;
mod functions;
mod mentions;
mod precondition;
mod probe;

use proc_macro2::{LineColumn, Span};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Token};

pub use assertions::Assertion;
pub use flow::Conduct;
pub use functions::Function;
pub use mentions::{Mention, Usage};
pub use probe::{Probe, Relation};

/// A line and a column, as debug information counts them.
pub type Position = (u32, u32);

/// In every edition, without `std`, and beside a module named `kani`.
const FACADE: &str = "extern crate kani as __refute_kani;";

fn position(at: LineColumn) -> Position {
    (at.line as u32, at.column as u32 + 1)
}

fn positions(span: Span) -> std::ops::Range<Position> {
    position(span.start())..position(span.end())
}

/// The expressions that a macro's arguments start with.
fn arguments(call: &syn::Macro) -> Vec<Expr> {
    let leading = |input: ParseStream| {
        let mut found = Vec::new();
        while let Ok(argument) = input.fork().parse::<Expr>() {
            input.parse::<Expr>()?;
            found.push(argument);
            if input.parse::<Token![,]>().is_err() {
                break;
            }
        }
        input.parse::<proc_macro2::TokenStream>().map(|_| found)
    };
    leading.parse2(call.tokens.clone()).unwrap_or_default()
}

/// The names that some syntax binds, with whether each is `mut`.
#[derive(Default)]
struct Bindings(Vec<(String, bool)>);

impl syn::visit::Visit<'_> for Bindings {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.0.push((pattern.ident.to_string(), pattern.mutability.is_some()));
    }
}
