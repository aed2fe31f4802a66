//! Makes harnesses of the tests that use `bolero::check!`. Under `cfg(kani)`, bolero draws their
//! inputs from the facade.

use std::collections::BTreeSet;
use std::path::PathBuf;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, ExprMethodCall, Item, ItemFn, Lit, Pat};

use super::placement::words;
use super::{Change, FileId, Module, Patch, SourceTree};
use crate::expand::PARTIAL;

/// For these, and tuples and arrays of them, bolero's generators make every value.
const WHOLE_TYPES: &[&str] = &[
    "bool", "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize",
];

/// A test that uses `bolero::check!`.
pub struct BoleroTest {
    /// Its Rust path, without the crate.
    pub name: String,
    pub file: PathBuf,
    /// The folder in `__fuzz__` that holds its crashes.
    pub folder: String,
    /// Makes its harness draw the bytes of a file, and transcribe the values that they stand for.
    /// There is none if it has several checks, or one that draws as it runs.
    pub transcriber: Option<Patch>,
}

#[derive(Default)]
struct Checks<'a> {
    calls: Vec<&'a syn::Macro>,
    /// One of them ends in `run`.
    is_scoped: bool,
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

fn starts_with_check(expression: &Expr) -> bool {
    match expression {
        Expr::MethodCall(call) => starts_with_check(&call.receiver),
        Expr::Macro(call) => is_check(&call.mac),
        _ => false,
    }
}

impl<'a> Visit<'a> for Checks<'a> {
    fn visit_macro(&mut self, call: &'a syn::Macro) {
        self.calls.extend(is_check(call).then_some(call));
    }

    fn visit_expr_method_call(&mut self, call: &'a ExprMethodCall) {
        self.is_scoped |= call.method == "run" && starts_with_check(&call.receiver);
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
    (is_test
        && !checks.calls.is_empty()
        && !has("proof")
        && !has("should_panic")
        && !has("#[ignore"))
    .then_some(())?;
    Some(if checks.whole == checks.calls.len() {
        "#[kani::proof] ".to_owned()
    } else {
        format!("#[kani::proof({PARTIAL})] ")
    })
}

/// What goes in the place of a `check!` with this argument.
fn transcriber(argument: Option<&Expr>) -> String {
    let is_typed =
        |input: &Pat| matches!(input, Pat::Type(typed) if crate::compact(&typed.ty) != "&[u8]");
    let rest = match argument {
        None | Some(Expr::Assign(_)) => String::new(),
        Some(test @ Expr::Closure(closure)) if closure.inputs.iter().any(is_typed) => {
            format!(".with_type().for_each({})", test.to_token_stream())
        }
        Some(test) => format!(
            ".for_each(|bytes: &[u8]| {{ let test: fn(&[u8]) -> _ = {}; test(bytes) }})",
            test.to_token_stream()
        ),
    };
    format!("kani::__bolero_transcriber!(){rest}")
}

/// Bolero leaves `test` and `fuzz` off both ends of the function's name.
fn folder(module: &[String], function: &str) -> String {
    let rest =
        function.strip_prefix("test_").or(function.strip_prefix("fuzz_")).unwrap_or(function);
    let rest = rest.strip_suffix("_test").or(rest.strip_suffix("_fuzz")).unwrap_or(rest);
    [module, &[rest.to_owned()]].concat().join("__")
}

impl SourceTree {
    /// Those that `gen` wrote are among them.
    pub fn all_bolero_tests(&self) -> Vec<BoleroTest> {
        let modules =
            self.modules.iter().filter(|module| self.files[module.file].text.contains("bolero"));
        let items = modules.flat_map(|module| module.items.iter().map(move |item| (module, item)));
        items.filter_map(|(module, item)| self.bolero_test(module, item)).collect()
    }

    fn bolero_test(&self, module: &Module, item: &Item) -> Option<BoleroTest> {
        let Item::Fn(function) = item else { return None };
        let mut checks = Checks::default();
        checks.visit_block(&function.block);
        let (call, file) = (*checks.calls.first()?, &self.files[module.file].path);
        let (own_name, argument) = (function.sig.ident.to_string(), call.parse_body().ok());
        let folder = match &argument {
            Some(Expr::Assign(option))
                if let Expr::Lit(syn::ExprLit { lit: Lit::Str(name), .. }) = &*option.right =>
            {
                name.value()
            }
            _ => folder(&module.path, &own_name),
        };
        let change = Change::replace(call.span().byte_range(), transcriber(argument.as_ref()));
        Some(BoleroTest {
            name: [&module.path[..], &[own_name]].concat().join("::"),
            file: file.clone(),
            folder,
            transcriber: (checks.calls.len() == 1 && !checks.is_scoped)
                .then(|| Patch { file: file.clone(), changes: vec![change] }),
        })
    }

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
