//! Makes harnesses of the tests that use `bolero::check!`. Under `cfg(kani)`, bolero draws their
//! inputs from the facade.

use std::collections::BTreeSet;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, Item, ItemFn};

use super::placement::words;
use super::{FileId, SourceTree};
use crate::expand::PARTIAL;

/// For these, and tuples and arrays of them, bolero's generators make every value.
const WHOLE_TYPES: &[&str] = &[
    "bool", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
];

#[derive(Default)]
struct Checks {
    count: usize,
    /// Those that are given a type which bolero covers, and then only what to do with it.
    whole: usize,
}

fn is_check(call: &syn::Macro) -> bool {
    call.path.segments.last().is_some_and(|last| last.ident == "check")
}

/// `check!().with_type::<Whole>()`, perhaps `.cloned()`
fn is_whole(expression: &Expr) -> bool {
    let Expr::MethodCall(ExprMethodCall { receiver, method, turbofish, .. }) = expression else {
        return false;
    };
    let mut names = BTreeSet::new();
    words(turbofish.to_token_stream(), &mut names);
    let is_plain =
        !names.is_empty() && names.iter().all(|name| WHOLE_TYPES.contains(&name.as_str()));
    match &**receiver {
        Expr::Macro(call) => is_check(&call.mac) && method == "with_type" && is_plain,
        earlier => method == "cloned" && is_whole(earlier),
    }
}

impl Visit<'_> for Checks {
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.count += usize::from(is_check(call));
    }

    fn visit_expr_method_call(&mut self, call: &ExprMethodCall) {
        self.whole += usize::from(call.method == "for_each" && is_whole(&call.receiver));
        visit::visit_expr_method_call(self, call);
    }
}

fn attribute(function: &ItemFn) -> Option<String> {
    let has = |word: &str| {
        function
            .attrs
            .iter()
            .any(|each| !each.path().is_ident("doc") && crate::compact(each).contains(word))
    };
    let mut checks = Checks::default();
    checks.visit_block(&function.block);
    let is_test = function.attrs.iter().any(|each| each.path().is_ident("test"));
    (is_test && checks.count > 0 && !has("proof") && !has("should_panic") && !has("#[ignore"))
        .then_some(())?;
    Some(if checks.whole == checks.count {
        "#[kani::proof] ".to_owned()
    } else {
        format!("#[kani::proof({PARTIAL})] ")
    })
}

impl SourceTree {
    /// For each such test, where to insert which attribute.
    pub(super) fn bolero_tests(&self) -> impl Iterator<Item = (FileId, usize, String)> {
        // What `gen` wrote would only repeat other obligations.
        let is_users =
            |text: &str| text.contains("bolero") && !text.starts_with(crate::write::MARK);
        let modules =
            self.modules.iter().filter(move |module| is_users(&self.files[module.file].text));
        modules.flat_map(|module| {
            module.items.iter().filter_map(|item| {
                let Item::Fn(function) = item else { return None };
                Some((module.file, function.span().byte_range().start, attribute(function)?))
            })
        })
    }
}
