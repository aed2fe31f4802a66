//! The assertions in a function.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};

use super::{Function, Position, arguments, positions};
use crate::compact;

pub struct Assertion {
    pub extent: Range<Position>,
    /// As it is written, on one line.
    pub text: String,
}

struct Finder<'a> {
    text: &'a str,
    found: Vec<Assertion>,
}

impl Finder<'_> {
    fn add(&mut self, span: proc_macro2::Span) {
        let words = self.text.get(span.byte_range()).unwrap_or_default().split_whitespace();
        self.found
            .push(Assertion { extent: positions(span), text: Vec::from_iter(words).join(" ") });
    }
}

impl Visit<'_> for Finder<'_> {
    fn visit_item(&mut self, _: &syn::Item) {}

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        if name.trim_start_matches("debug_").starts_with("assert") {
            self.add(call.span());
        }
        arguments(call).iter().for_each(|argument| self.visit_expr(argument));
    }

    fn visit_expr_call(&mut self, call: &syn::ExprCall) {
        if matches!(compact(&call.func).trim_start_matches("::"), "kani::assert" | "refute::assert")
        {
            self.add(call.span());
        }
        visit::visit_expr_call(self, call);
    }
}

impl Function<'_> {
    pub fn assertions(&self) -> Vec<Assertion> {
        let mut finder = Finder { text: self.file_text, found: Vec::new() };
        finder.visit_block(self.block);
        finder.found
    }
}
