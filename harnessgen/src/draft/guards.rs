//! The clauses that a body's own assertions and early returns suggest.

use std::collections::BTreeMap;

use quote::ToTokens;
use refute_specs::Expr as Claim;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{BinOp, Block, Expr, Pat, Stmt, Token, UnOp, parse_quote};

use super::logic::{implication, negation, old};
use super::scope::{Passing, is_constant};
use super::{Clause, Role, Scope};
use crate::{compact, pretty};

/// Variables that are defined by each other grow quickly when they are spelt out.
const LONGEST_CONDITION: usize = 300;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckKind {
    Assertion,
    /// An `if` that panics or returns.
    Guard,
}

pub struct Check {
    pub kind: CheckKind,
    pub line: u32,
    pub clause: Clause,
}

pub(super) fn checks(block: &Block, scope: &Scope) -> Vec<Check> {
    let returned = match block.stmts.last() {
        Some(Stmt::Expr(Expr::Path(path), None)) => path.path.get_ident(),
        _ => None,
    };
    let mut reader =
        Reader { scope, returned, locals: BTreeMap::new(), exits: Vec::new(), found: Vec::new() };
    let mut is_leading = true;
    for statement in &block.stmts {
        let call = macro_in(statement);
        match statement {
            Stmt::Local(local) => reader.define(local),
            Stmt::Expr(Expr::If(test), end) => {
                let is_value = end.is_none()
                    && block.stmts.last().is_some_and(|last| std::ptr::eq(last, statement));
                is_leading &= reader.guard(test, is_value);
            }
            _ if let Some(condition) = call.and_then(asserted) => {
                reader.assertion(condition, statement.span(), is_leading);
            }
            _ => is_leading = false,
        }
    }
    reader.found
}

struct Reader<'a> {
    scope: &'a Scope,
    /// The variable that the body ends with.
    returned: Option<&'a syn::Ident>,
    /// Those that only stand for an expression over the parameters.
    locals: BTreeMap<String, Expr>,
    /// The conditions under which the body has returned by now.
    exits: Vec<Expr>,
    found: Vec<Check>,
}

impl Reader<'_> {
    fn add(&mut self, kind: CheckKind, span: proc_macro2::Span, clause: Option<Clause>) {
        let line = span.start().line as u32;
        self.found.extend(clause.map(|clause| Check { kind, line, clause }));
    }

    fn define(&mut self, local: &syn::Local) {
        let pattern = if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
        if let (Pat::Ident(name), Some(init)) = (pattern, &local.init)
            && name.mutability.is_none()
            && self.returned != Some(&name.ident)
            && let Some(value) = self.over_parameters(&init.expr)
        {
            self.locals.insert(name.ident.to_string(), value);
        }
    }

    fn spelt_out(&self, value: &Expr) -> Expr {
        let mut value = value.clone();
        Inliner(&self.locals).visit_expr_mut(&mut value);
        value
    }

    /// If it can be evaluated before the body, and changes nothing.
    fn over_parameters(&self, value: &Expr) -> Option<Expr> {
        let (value, mut purity) =
            (self.spelt_out(value), Purity { scope: self.scope, holds: true });
        purity.visit_expr(&value);
        let text = value.to_token_stream().to_string();
        (purity.holds && text.len() <= LONGEST_CONDITION && !text.contains('\n')).then_some(value)
    }

    fn precondition(&self, condition: &Expr) -> Option<Clause> {
        let condition = self.over_parameters(condition)?;
        let exits = &self.exits;
        let whole = quote::quote!(#(#exits ||)* #condition);
        Some(self.scope.precondition_in_rust(pretty(&whole)))
    }

    /// That no earlier guard has returned, and that these held on entry.
    fn path(&self, condition: Option<&Expr>) -> Option<Claim> {
        let read = |test: &Expr| self.scope.read_rust(&pretty(&test.to_token_stream())).map(old);
        let passed = self.exits.iter().map(|exit| read(exit).as_ref().map(negation));
        passed.chain(condition.map(read)).collect::<Option<Vec<_>>>().map(Claim::all)
    }

    fn assertion(&mut self, condition: Expr, span: proc_macro2::Span, is_leading: bool) {
        let afterwards = || {
            let result = syn::Ident::new(self.scope.result_name(), span);
            let renamed = self.returned.map(|name| (name.to_string(), parse_quote!(#result)));
            let mut condition = self.spelt_out(&condition);
            Inliner(&renamed.into_iter().collect()).visit_expr_mut(&mut condition);
            let claim = self.scope.read_rust(&pretty(&condition.to_token_stream()))?;
            self.scope.clause(Role::Ensures, &implication(self.path(None)?, claim)).ok()
        };
        let clause = match is_leading {
            true => self.precondition(&condition).or_else(afterwards),
            false => afterwards().or_else(|| self.precondition(&condition)),
        };
        self.add(CheckKind::Assertion, span, clause);
    }

    /// Says whether it is a guard, and so has changed nothing for the code after it.
    fn guard(&mut self, test: &syn::ExprIf, is_value: bool) -> bool {
        let Some(condition) = self.over_parameters(&test.cond) else { return false };
        match test.then_branch.stmts.last() {
            Some(last) if panics(last) => {
                self.add(CheckKind::Guard, test.span(), self.precondition(&negated(&condition)));
            }
            Some(Stmt::Expr(Expr::Return(exit), _)) => {
                exit.expr.iter().for_each(|value| self.returns(Some(&condition), value));
                self.exits.push(condition);
            }
            Some(Stmt::Expr(value, None)) if is_value => {
                self.returns(Some(&condition), value);
                self.exits.push(condition);
            }
            _ => return false,
        }
        match test.else_branch.as_ref().map(|(_, rest)| &**rest) {
            Some(Expr::If(next)) => self.guard(next, is_value),
            Some(Expr::Block(rest)) => {
                if let (Some(Stmt::Expr(value, None)), true) = (rest.block.stmts.last(), is_value) {
                    self.returns(None, value);
                }
                false
            }
            _ => true,
        }
    }

    fn returns(&mut self, condition: Option<&Expr>, value: &Expr) {
        let mut value = self.spelt_out(value);
        Conversions.visit_expr_mut(&mut value);
        let outcome = self.scope.returns_rust(&pretty(&value.to_token_stream()));
        let claim = self.path(condition).zip(outcome).map(|(path, it)| implication(path, it));
        let clause = claim.and_then(|claim| self.scope.clause(Role::Ensures, &claim).ok());
        self.add(CheckKind::Guard, value.span(), clause);
    }
}

fn macro_in(statement: &Stmt) -> Option<&syn::Macro> {
    match statement {
        Stmt::Macro(call) => Some(&call.mac),
        Stmt::Expr(Expr::Macro(call), _) => Some(&call.mac),
        _ => None,
    }
}

fn name_of(call: &syn::Macro) -> String {
    call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

pub(super) fn panics(statement: &Stmt) -> bool {
    let names = ["panic", "unreachable", "unimplemented", "todo"];
    macro_in(statement).is_some_and(|call| names.contains(&name_of(call).as_str()))
}

fn asserted(call: &syn::Macro) -> Option<Expr> {
    let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    let arguments = Vec::from_iter(arguments);
    match (name_of(call).trim_start_matches("debug_"), &arguments[..]) {
        ("assert", [condition, ..]) => Some(condition.clone()),
        ("assert_eq", [a, b, ..]) => Some(compared(a, parse_quote!(==), b)),
        ("assert_ne", [a, b, ..]) => Some(compared(a, parse_quote!(!=), b)),
        _ => None,
    }
}

/// Syn adds the brackets that are needed when it prints a tree.
fn compared(a: &Expr, op: BinOp, b: &Expr) -> Expr {
    let (left, right) = (a.clone().into(), b.clone().into());
    Expr::Binary(syn::ExprBinary { attrs: Vec::new(), left, op, right })
}

/// `<` is not turned into `>=`, which would be wrong of floats.
fn negated(condition: &Expr) -> Expr {
    match condition {
        Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => (*not.expr).clone(),
        Expr::Binary(test) if matches!(test.op, BinOp::Eq(_)) => {
            compared(&test.left, parse_quote!(!=), &test.right)
        }
        Expr::Binary(test) if matches!(test.op, BinOp::Ne(_)) => {
            compared(&test.left, parse_quote!(==), &test.right)
        }
        Expr::Binary(_) => parse_quote!(!(#condition)),
        _ => parse_quote!(!#condition),
    }
}

struct Inliner<'a>(&'a BTreeMap<String, Expr>);

impl VisitMut for Inliner<'_> {
    fn visit_expr_mut(&mut self, value: &mut Expr) {
        let name = if let Expr::Path(path) = value { path.path.get_ident() } else { None };
        match name.and_then(|name| self.0.get(&name.to_string())) {
            Some(meaning) => *value = meaning.clone(),
            None => visit_mut::visit_expr_mut(self, value),
        }
    }
}

/// Removes those that leave a number as it is.
struct Conversions;

impl VisitMut for Conversions {
    fn visit_expr_mut(&mut self, value: &mut Expr) {
        visit_mut::visit_expr_mut(self, value);
        *value = match &*value {
            Expr::MethodCall(call) if call.method == "into" => (*call.receiver).clone(),
            Expr::Call(call) if call.args.len() == 1 && compact(&call.func).ends_with("::from") => {
                call.args[0].clone()
            }
            _ => return,
        };
    }
}

struct Purity<'a> {
    scope: &'a Scope,
    holds: bool,
}

impl Purity<'_> {
    fn passing(&self, name: &str) -> Option<Passing> {
        let mut parameters = self.scope.parameters.iter();
        parameters.find(|each| each.spelling == name).map(|each| each.passing)
    }

    /// Whether a call that is given this could change it.
    fn lends(&self, value: &Expr) -> bool {
        match value {
            Expr::Field(field) => self.lends(&field.base),
            Expr::Index(item) => self.lends(&item.expr),
            Expr::Paren(inner) => self.lends(&inner.expr),
            Expr::Unary(inner) => self.lends(&inner.expr),
            Expr::Path(path) => (path.path.get_ident())
                .and_then(|name| self.passing(&name.to_string()))
                .is_some_and(|passing| passing != Passing::Kept),
            _ => false,
        }
    }
}

impl Visit<'_> for Purity<'_> {
    fn visit_expr(&mut self, value: &Expr) {
        self.holds &= match value {
            Expr::Path(path) => path.path.get_ident().map(ToString::to_string).is_none_or(|name| {
                self.passing(&name).is_some() || is_constant(&name) || name == "None"
            }),
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let only_looks = name.starts_with("is_") || ["len", "capacity"].contains(&&*name);
                (only_looks || !self.lends(&call.receiver))
                    && !call.args.iter().any(|argument| self.lends(argument))
            }
            // The name of a function is no variable.
            Expr::Call(call) if matches!(*call.func, Expr::Path(_)) => {
                self.holds &= !call.args.iter().any(|argument| self.lends(argument));
                return call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Reference(reference) => reference.mutability.is_none(),
            Expr::Binary(_) | Expr::Unary(_) | Expr::Cast(_) | Expr::Paren(_) | Expr::Lit(_) => {
                true
            }
            Expr::Field(_) | Expr::Index(_) | Expr::Range(_) | Expr::Tuple(_) => true,
            _ => false,
        };
        visit::visit_expr(self, value);
    }
}
