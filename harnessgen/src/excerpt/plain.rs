//! Turns the facade's calls in one item into plain Rust.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprCall, Item, Pat, PathArguments, Signature, Stmt};

use super::conditions::{self, Inputs};
use super::facade::{self, Implication, Names, Quantifier};
use super::text::Edited;
use super::{Assume, Draw, Obstacle, Replacement, Rewrite, Site, Source, items};
use crate::compact;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Lifted { returns_unit: bool },
    Helper { repeats: bool },
}

pub(super) struct Plain<'a> {
    names: Names<'a>,
    file: &'a Path,
    edited: Edited<'a>,
    rewrite: &'a mut dyn Rewrite,
    role: Role,
    /// The helper has become a predicate, which returns whether its assumptions hold.
    is_guard: bool,
    loops: usize,
    /// How many closures and inner functions are open. A `return` in one ends only that.
    closures: usize,
    in_assumption: bool,
    follows_inputs: bool,
    inputs: Inputs,
    /// The expressions that are a whole argument, element or value.
    delimited: BTreeSet<(usize, usize)>,
    /// The names that are mentioned where they may be reached more than once.
    repeated: BTreeSet<String>,
    obstacle: Option<Obstacle>,
}

fn range(node: &impl Spanned) -> Range<usize> {
    node.span().byte_range()
}

fn extent(expr: &Expr) -> (usize, usize) {
    let Range { start, end } = range(expr);
    (start, end)
}

impl<'a> Plain<'a> {
    pub fn new(
        source: &'a Source,
        module: &'a [String],
        file: &'a Path,
        text: &'a str,
        rewrite: &'a mut dyn Rewrite,
        role: Role,
    ) -> Self {
        Self {
            names: Names { source, module },
            file,
            edited: Edited::new(text),
            rewrite,
            role,
            is_guard: false,
            loops: 0,
            closures: 0,
            in_assumption: false,
            follows_inputs: matches!(role, Role::Lifted { .. }),
            inputs: Inputs::default(),
            delimited: BTreeSet::new(),
            repeated: BTreeSet::new(),
            obstacle: None,
        }
    }

    pub fn function(&mut self, signature: &Signature, body: &Block) {
        self.inputs = Inputs::of_parameters(signature);
        self.block(body, true);
    }

    pub fn helper(&mut self, item: &Item) {
        items::strip(item, &mut self.edited);
        let Item::Fn(function) = item else { return visit::visit_item(self, item) };
        self.is_guard = self.names.is_guard(function);
        self.block(&function.block, true);
        if self.is_guard {
            let close = function.block.brace_token.span.close().byte_range();
            let has_tail = matches!(function.block.stmts.last(), Some(Stmt::Expr(_, None)));
            let before = self.edited.get(range(&function.block).start..close.start);
            let separator = if has_tail && !before.trim_end().ends_with('}') { ";\n" } else { "" };
            self.edited.replace(close, format!("{separator}true\n}}"));
            let parentheses = function.sig.paren_token.span.close().byte_range();
            self.edited.replace(parentheses, ") -> bool");
        }
    }

    /// The new text of a range, and the names in it that may be reached more than once.
    pub fn finish(self, range: Range<usize>) -> Result<(String, BTreeSet<String>), Obstacle> {
        self.obstacle.map_or_else(|| Ok((self.edited.get(range), self.repeated)), Err)
    }

    fn refuse(&mut self, obstacle: Obstacle) {
        self.obstacle.get_or_insert(obstacle);
    }

    fn repeats(&self) -> bool {
        self.loops + self.closures > 0 || self.role == Role::Helper { repeats: true }
    }

    fn site(&self, node: &impl Spanned) -> Site<'a> {
        let start = node.span().start();
        Site {
            file: self.file,
            start: (start.line as u32, self.edited.column(range(node).start)),
            in_helper: matches!(self.role, Role::Helper { .. }),
            repeats: self.repeats(),
            is_outermost: matches!(self.role, Role::Lifted { .. }) && self.closures == 0,
            can_return: self.role == Role::Lifted { returns_unit: true } && self.closures == 0,
        }
    }

    /// The new text of an expression that stands on its own.
    fn text(&mut self, expr: &Expr) -> String {
        self.delimited.insert(extent(expr));
        self.visit_expr(expr);
        self.edited.get(range(expr))
    }

    /// The new text of an expression that goes beside an operator of low precedence.
    fn operand(&mut self, expr: &Expr) -> String {
        self.visit_expr(expr);
        self.edited.get(range(expr))
    }

    fn block(&mut self, block: &Block, is_body: bool) {
        for statement in &block.stmts {
            let is_conditional = compact(statement).starts_with("#[cfg");
            match self.statement(statement) {
                Some(_) if is_conditional => {
                    self.refuse(Obstacle("it assumes or draws under a `cfg`".to_owned()))
                }
                Some(Replacement::Text(text)) if text.is_empty() => {
                    self.edited.remove_statement(range(statement));
                }
                Some(Replacement::Text(text)) => self.edited.replace(range(statement), text),
                Some(Replacement::Stop) => {
                    let end = block.stmts.last().map_or(0, |last| range(last).end);
                    let rest = range(statement).start..end;
                    return match is_body {
                        true => self.edited.remove_statement(rest),
                        false => self.edited.replace(rest, "return;"),
                    };
                }
                None if matches!(statement, Stmt::Item(_)) => self.visit_stmt(statement),
                None => {
                    self.follows_inputs = false;
                    self.visit_stmt(statement);
                    self.follows_inputs = false;
                }
            }
        }
    }

    /// What takes the place of a statement that is the facade's as a whole.
    fn statement(&mut self, statement: &Stmt) -> Option<Replacement> {
        let Stmt::Local(local) = statement else {
            return self.effect(&*facade::expression(statement)?).map(Replacement::Text);
        };
        let value = &local.init.as_ref().filter(|init| init.diverge.is_none())?.expr;
        let (name, call) = self.names.callee(value).filter(|(name, _)| facade::is_draw(name))?;
        let (pattern, ty) = match &local.pat {
            Pat::Type(typed) => (&*typed.pat, Some(self.edited.get(range(&typed.ty)))),
            pattern => (pattern, None),
        };
        let replacement =
            self.draw(&name, call, Some((&self.edited.get(range(pattern)), ty.as_deref())), true);
        let implied = if name.ends_with("vec") || name.contains("slice") { "[_]" } else { "" };
        self.inputs.add(pattern, ty.as_deref().unwrap_or(implied));
        self.follows_inputs =
            name != "any_where" || call.args.iter().all(|it| self.inputs.settle(it));
        Some(replacement)
    }

    /// The statement, if any, that takes the place of an assumption or a cover.
    fn effect(&mut self, expr: &Expr) -> Option<String> {
        let name = match expr {
            Expr::Macro(call) => self.names.facade_name(&call.mac.path),
            _ => self.names.callee(expr).map(|(name, _)| name),
        };
        if name.is_some_and(|name| name == "cover") {
            return Some(String::new());
        }
        let assumed = self.names.assumed(expr);
        let (condition, is_settled) = match &assumed {
            Some(assumed) => (&assumed.condition, self.inputs.settle(&assumed.condition)),
            None => {
                self.names.guard(expr)?;
                (expr, self.inputs.settle_guard(self.names, expr, &[]))
            }
        };
        self.in_assumption = is_settled;
        match assumed {
            Some(_) => self.visit_expr(condition),
            None => self.visit_operands(condition),
        }
        self.in_assumption = false;
        let negation = conditions::negation(condition, &self.edited);
        if self.is_guard && self.closures == 0 {
            return Some(format!("if {negation} {{\nreturn false;\n}}"));
        }
        let assume = Assume {
            site: self.site(expr),
            condition: &self.edited.get(range(condition)),
            negation: &negation,
            reason: assumed.as_ref().and_then(|assumed| assumed.reason.as_deref()),
            is_settled,
            follows_inputs: self.follows_inputs,
        };
        self.follows_inputs &= is_settled;
        let statement = self.rewrite.assume(&assume).map_err(|obstacle| self.refuse(obstacle));
        Some(statement.ok().flatten().unwrap_or_default())
    }

    fn draw(
        &mut self,
        function: &str,
        call: &ExprCall,
        binding: Option<(&str, Option<&str>)>,
        is_delimited: bool,
    ) -> Replacement {
        let mut generics = Vec::new();
        if let Expr::Path(callee) = &*call.func
            && let Some(last) = callee.path.segments.last()
            && let PathArguments::AngleBracketed(turbofish) = &last.arguments
        {
            generics.extend(turbofish.args.iter().map(|argument| self.edited.get(range(argument))));
        }
        let is_settled =
            function != "any_where" || call.args.iter().all(|it| self.inputs.settle(it));
        let argument = call.args.first().map(|argument| self.text(argument));
        let draw = Draw {
            site: self.site(call),
            function,
            generics: &generics,
            argument: argument.as_deref(),
            is_settled,
            binding,
            is_delimited,
        };
        self.rewrite.draw(&draw).unwrap_or_else(|obstacle| {
            self.refuse(obstacle);
            Replacement::Text(String::new())
        })
    }

    /// What takes the place of an expression of the facade's.
    fn expression(&mut self, expr: &Expr) -> Option<String> {
        let is_delimited = self.delimited.contains(&extent(expr));
        if let Some(statement) = self.effect(expr) {
            return Some(format!("{{ {statement} }}"));
        }
        if let Expr::Macro(call) = expr {
            return self.formula(&call.mac, is_delimited);
        }
        let (name, call) = self.names.callee(expr)?;
        match (name.as_str(), &Vec::from_iter(&call.args)[..]) {
            ("assert", [condition, message]) => {
                let (condition, text) = (self.text(condition), self.text(message));
                let is_format = matches!(message, Expr::Lit(_)) && !text.contains(['{', '}']);
                let format = if is_format { "" } else { "\"{}\", " };
                Some(format!("assert!({condition}, {format}{text})"))
            }
            _ if facade::is_draw(&name) => Some(match self.draw(&name, call, None, is_delimited) {
                Replacement::Text(text) => text,
                Replacement::Stop if is_delimited => "return".to_owned(),
                Replacement::Stop => "(return)".to_owned(),
            }),
            _ => None,
        }
    }

    fn formula(&mut self, call: &syn::Macro, is_delimited: bool) -> Option<String> {
        let name = self.names.facade_name(&call.path)?;
        if name == "implies" {
            let Implication(premise, conclusion) = call.parse_body().ok()?;
            self.visit_expr(&premise);
            let premise = conditions::negation(&premise, &self.edited);
            let either = format!("{premise} || {}", self.operand(&conclusion));
            return Some(if is_delimited { either } else { format!("({either})") });
        }
        let method = match name.as_str() {
            "forall" => "all",
            "exists" => "any",
            _ => return None,
        };
        let Quantifier { index, ty, low, high, condition } = call.parse_body().ok()?;
        let ty = ty.map_or("usize".to_owned(), |ty| compact(&ty));
        let (low, high) = (self.operand(&low), self.operand(&high));
        self.closures += 1;
        let condition = self.text(&condition);
        self.closures -= 1;
        Some(format!("({low}..{high}).{method}(|{index}: {ty}| {condition})"))
    }

    fn visit_operands(&mut self, expr: &Expr) {
        let whole: Vec<&Expr> = match expr {
            Expr::Call(call) => call.args.iter().collect(),
            Expr::MethodCall(call) => call.args.iter().collect(),
            Expr::Array(list) => list.elems.iter().collect(),
            Expr::Tuple(list) => list.elems.iter().collect(),
            Expr::Struct(value) => value.fields.iter().map(|field| &field.expr).collect(),
            Expr::Assign(assign) => vec![&assign.right],
            Expr::Index(index) => vec![&index.index],
            Expr::Paren(inner) => vec![&inner.expr],
            _ => Vec::new(),
        };
        self.delimited.extend(whole.into_iter().map(extent));
        let is_loop =
            usize::from(matches!(expr, Expr::ForLoop(_) | Expr::While(_) | Expr::Loop(_)));
        let is_closure = usize::from(matches!(expr, Expr::Closure(_) | Expr::Async(_)));
        if is_loop > 0 {
            self.inputs.forget_mutable();
        }
        (self.loops, self.closures) = (self.loops + is_loop, self.closures + is_closure);
        visit::visit_expr(self, expr);
        (self.loops, self.closures) = (self.loops - is_loop, self.closures - is_closure);
    }
}

impl Visit<'_> for Plain<'_> {
    fn visit_block(&mut self, block: &Block) {
        let outer = self.inputs.clone();
        self.block(block, false);
        self.inputs.keep_only(&outer);
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Macro(_) => {
                facade::expression(statement).iter().for_each(|it| self.visit_expr(it))
            }
            Stmt::Expr(expr, _) => _ = self.text(expr),
            Stmt::Local(local) => {
                self.delimited.extend(local.init.iter().map(|init| extent(&init.expr)));
                self.visit_local(local);
            }
            Stmt::Item(item) => {
                self.closures += 1;
                self.visit_item(item);
                self.closures -= 1;
            }
        }
    }

    fn visit_expr(&mut self, expr: &Expr) {
        let is_bare_return = matches!(expr, Expr::Return(exit) if exit.expr.is_none());
        if is_bare_return && self.is_guard && self.closures == 0 {
            return self.edited.replace(range(expr), "return true");
        }
        match self.expression(expr) {
            Some(text) => self.edited.replace(range(expr), text),
            None => self.visit_operands(expr),
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in facade::leading_expressions(call) {
            self.text(&argument);
        }
    }

    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.inputs.forget(&pattern.ident.to_string());
        visit::visit_pat_ident(self, pattern);
    }

    fn visit_path_segment(&mut self, segment: &syn::PathSegment) {
        let name = segment.ident.to_string();
        if !self.in_assumption {
            self.inputs.note_use(&name);
        }
        if self.repeats() {
            self.repeated.insert(name);
        }
        visit::visit_path_segment(self, segment);
    }
}
