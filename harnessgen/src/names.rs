//! Names an input after what the source does with it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use proc_macro2::LineColumn;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Pat, Token};

use crate::compact;
use crate::excerpt::text::Edited;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    Name(String),
    /// The value is taken apart at once. `None` is a part without a name.
    Tuple(Vec<Option<Pattern>>),
}

/// What takes the value of an expression.
#[derive(Clone)]
enum Receiver {
    Pattern(Pattern),
    /// The parameter is counted from the end, so that `self` makes no difference.
    Parameter {
        function: String,
        from_end: usize,
    },
}

/// Reads each file once. It holds no syntax trees, which could not be shared between threads.
#[derive(Default)]
pub struct Namer {
    files: HashMap<PathBuf, FileIndex>,
}

#[derive(Default)]
struct FileIndex {
    /// By where a call starts, counted in characters.
    calls: HashMap<LineColumn, Receiver>,
    parameters: HashMap<String, Vec<Option<Pattern>>>,
    /// The last argument of each call that may assume something, by where the call starts.
    last_arguments: HashMap<LineColumn, String>,
}

impl Namer {
    /// The name for the result of the call at this place. A callee that is not in the same file is
    /// looked for in `other_files`.
    pub fn name(
        &mut self,
        file: &Path,
        (line, column): (u32, u32),
        other_files: impl FnOnce() -> Vec<PathBuf>,
    ) -> Option<Pattern> {
        let start = LineColumn { line: line as usize, column: (column as usize).checked_sub(1)? };
        match self.index(file).calls.get(&start)?.clone() {
            Receiver::Pattern(pattern) => Some(pattern),
            Receiver::Parameter { function, from_end } => {
                let others = std::iter::once_with(other_files).flatten();
                let mut files = [file.to_owned()].into_iter().chain(others);
                let parameters = files.find_map(|file| {
                    // Searching is far cheaper than parsing.
                    let text = std::fs::read_to_string(&file).ok()?;
                    text.contains(&format!("fn {function}")).then_some(())?;
                    self.index(&file).parameters.get(&function).cloned()
                })?;
                parameters.into_iter().nth_back(from_end)?
            }
        }
    }

    /// The place as debug information gives it, from the one that `Location::caller` does.
    pub fn in_characters(file: &Path, (line, column): (u32, u32)) -> (u32, u32) {
        let text = std::fs::read_to_string(file).unwrap_or_default();
        let written = text.lines().nth((line as usize).saturating_sub(1)).unwrap_or_default();
        let mut columns = written.char_indices().map(|(at, _)| Edited::new(written).column(at));
        (line, columns.position(|start| start == column).map_or(column, |index| index as u32 + 1))
    }

    /// The condition of the `assume` or `any_where` at this place, as it is written.
    pub fn condition(&mut self, file: &Path, (line, column): (u32, u32)) -> Option<String> {
        let start = LineColumn { line: line as usize, column: (column as usize).checked_sub(1)? };
        self.index(file).last_arguments.get(&start).cloned()
    }

    fn index(&mut self, file: &Path) -> &FileIndex {
        self.files.entry(file.to_owned()).or_insert_with(|| {
            let mut index = FileIndex::default();
            let text = std::fs::read_to_string(file).unwrap_or_default();
            if let Ok(syntax) = syn::parse_file(&text) {
                index.visit_file(&syntax);
            }
            index
        })
    }
}

fn pattern(pat: &Pat) -> Option<Pattern> {
    match pat {
        Pat::Ident(name) => Some(Pattern::Name(name.ident.to_string())),
        Pat::Type(typed) => pattern(&typed.pat),
        Pat::Reference(reference) => pattern(&reference.pat),
        Pat::Tuple(tuple) => Some(Pattern::Tuple(tuple.elems.iter().map(pattern).collect())),
        _ => None,
    }
}

impl FileIndex {
    /// Outer expressions are visited first, so a nearer name replaces a further one.
    fn give(&mut self, value: &Expr, receiver: Option<Receiver>) {
        let Some(receiver) = receiver else { return };
        match (value, receiver) {
            (Expr::Call(call), receiver) => {
                self.calls.insert(call.span().start(), receiver);
            }
            (Expr::Tuple(tuple), Receiver::Pattern(Pattern::Tuple(parts))) => {
                for (value, part) in tuple.elems.iter().zip(parts) {
                    self.give(value, part.map(Receiver::Pattern));
                }
            }
            (Expr::Reference(inner), receiver) => self.give(&inner.expr, Some(receiver)),
            (Expr::Paren(inner), receiver) => self.give(&inner.expr, Some(receiver)),
            (Expr::Cast(inner), receiver) => self.give(&inner.expr, Some(receiver)),
            _ => {}
        }
    }

    fn give_arguments(&mut self, function: &syn::Ident, arguments: &Punctuated<Expr, Token![,]>) {
        for (from_end, argument) in arguments.iter().rev().enumerate() {
            let function = function.to_string();
            self.give(argument, Some(Receiver::Parameter { function, from_end }));
        }
    }
}

fn named(name: String) -> Option<Receiver> {
    Some(Receiver::Pattern(Pattern::Name(name)))
}

impl Visit<'_> for FileIndex {
    fn visit_signature(&mut self, signature: &syn::Signature) {
        let parameters = signature.inputs.iter().map(|input| match input {
            FnArg::Typed(typed) => pattern(&typed.pat),
            FnArg::Receiver(_) => Some(Pattern::Name("self".to_owned())),
        });
        self.parameters.entry(signature.ident.to_string()).or_insert_with(|| parameters.collect());
    }

    /// A draw that a function returns at once, as a stub does, is named after the function.
    fn visit_item_fn(&mut self, function: &syn::ItemFn) {
        if let Some(syn::Stmt::Expr(result, None)) = function.block.stmts.last() {
            self.give(result, named(format!("{}()", function.sig.ident)));
        }
        visit::visit_item_fn(self, function);
    }

    fn visit_local(&mut self, local: &syn::Local) {
        if let Some(init) = &local.init {
            self.give(&init.expr, pattern(&local.pat).map(Receiver::Pattern));
        }
        visit::visit_local(self, local);
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        self.give(&field.expr, named(compact(&field.member)));
        visit::visit_field_value(self, field);
    }

    fn visit_expr(&mut self, expr: &Expr) {
        match expr {
            Expr::Assign(assign) => self.give(&assign.right, named(compact(&assign.left))),
            Expr::If(branch) => self.give(&branch.cond, named("condition".to_owned())),
            Expr::MethodCall(call) => {
                let (function, from_end) = (call.method.to_string(), call.args.len());
                self.give(&call.receiver, Some(Receiver::Parameter { function, from_end }));
                self.give_arguments(&call.method, &call.args);
            }
            Expr::Call(call) => {
                if let Expr::Path(callee) = &*call.func
                    && let Some(last) = callee.path.segments.last()
                {
                    self.give_arguments(&last.ident, &call.args);
                    if last.ident == "assume" || last.ident == "any_where" {
                        let text = call.args.last().and_then(|last| last.span().source_text());
                        self.last_arguments.extend(text.map(|text| (call.span().start(), text)));
                    }
                }
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    /// Most macros that hold a draw, such as `assert!`, take expressions.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }
}
