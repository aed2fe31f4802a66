//! Finds the places in a body that can be mutated: those that are evaluated at run time.

use std::ops::Range;

use syn::parse::ParseStream;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, RangeLimits, Token, UnOp};

use super::constants::{self, is_constant};
use super::rules::{self, Alternative};
use super::text::{Source, on_one_line, unbroken};
use super::{Mutation, gates};
use crate::source::SourceFile;

/// A longer array of constants is a table, whose mutants would drown the others.
const LONGEST_LIST: usize = 16;

pub fn mutations(file: &SourceFile, function: &str, body: &Block) -> Vec<Mutation> {
    let source = Source(&file.text);
    let mut walk =
        Walk { file, source, function, site: None, is_generator: false, found: Vec::new() };
    walk.visit_block(body);
    if walk.is_generator { Vec::new() } else { walk.found }
}

struct Walk<'a> {
    file: &'a SourceFile,
    source: Source<'a>,
    function: &'a str,
    /// An expression around the current one that must be copied whole. Within a branch, a constant
    /// would lose the type that a cast gives it, and the lasting place that a borrow does.
    site: Option<Range<usize>>,
    /// The function draws inputs or makes assumptions.
    is_generator: bool,
    found: Vec<Mutation>,
}

impl Walk<'_> {
    fn add(&mut self, expression: &Expr, Alternative { focus, shown, code }: Alternative) {
        let (text, own) = (self.source.0, expression.span().byte_range());
        let site = self.site.clone().unwrap_or(own.clone());
        let code = format!("{}({code}){}", &text[site.start..own.start], &text[own.end..site.end]);
        let Some(code) = unbroken(&code) else { return };
        let (start, at) = (focus.start(), focus.byte_range().start);
        let line_start = text[..at].rfind('\n').map_or(0, |end| end + 1);
        self.found.push(Mutation {
            file: self.file.path.clone(),
            function: self.function.to_owned(),
            line: start.line as u32,
            column: start.column as u32 + 1,
            source_line: text[line_start..].lines().next().unwrap_or_default().to_owned(),
            original: on_one_line(&text[own]),
            replacement: on_one_line(&shown),
            switch_line: (start.line - text[site.start..at].matches('\n').count()) as u32,
            site,
            code,
        });
    }

    fn as_part_of(&mut self, whole: &Expr, visit: impl FnOnce(&mut Self)) {
        let outer = self.site.clone();
        self.site.get_or_insert(whole.span().byte_range());
        visit(self);
        self.site = outer;
    }

    fn step(&mut self, value: &Expr, operator: &str) {
        self.add(value, Alternative::new(value, self.source.left_of(operator, value) + " 1"));
    }

    /// A name is changed only where it is surely read, since it may be that of a static.
    fn operand(&mut self, value: &Expr) {
        constants::steps_from(value).iter().for_each(|operator| self.step(value, operator));
        self.visit_expr(value);
    }

    fn literal(&mut self, expression: &Expr, literal: &syn::Lit, is_negated: bool) {
        for other in constants::of_literal(literal, is_negated) {
            self.add(expression, Alternative::new(literal, other));
        }
    }

    fn condition(&mut self, condition: &Expr) {
        if let Some(negation) = rules::of_condition(self.source, condition) {
            self.add(condition, negation);
        }
    }

    fn parts(&mut self, expression: &Expr) {
        match expression {
            Expr::Lit(literal) => self.literal(expression, &literal.lit, false),
            Expr::Unary(syn::ExprUnary { op: UnOp::Neg(_), expr, .. })
                if let Expr::Lit(literal) = &**expr =>
            {
                self.literal(expr, &literal.lit, true);
            }
            Expr::Binary(binary) => {
                [&binary.left, &binary.right].into_iter().for_each(|each| self.operand(each))
            }
            Expr::Cast(cast) => self.operand(&cast.expr),
            Expr::Call(call) => {
                self.visit_expr(&call.func);
                call.args.iter().for_each(|argument| self.operand(argument));
            }
            Expr::MethodCall(call) => {
                match is_constant(&call.receiver) {
                    true => self.as_part_of(expression, |walk| walk.visit_expr(&call.receiver)),
                    false => self.visit_expr(&call.receiver),
                }
                call.args.iter().for_each(|argument| self.operand(argument));
            }
            Expr::Range(range) => {
                range.start.iter().for_each(|start| self.operand(start));
                let Some(end) = range.end.as_deref() else { return };
                // The other kind of range is another type, so its end moves instead.
                if !is_constant(end) {
                    let is_closed = matches!(range.limits, RangeLimits::Closed(_));
                    self.step(end, if is_closed { "-" } else { "+" });
                }
                self.operand(end);
            }
            Expr::If(syn::ExprIf { cond, .. }) | Expr::While(syn::ExprWhile { cond, .. }) => {
                self.condition(cond);
                visit::visit_expr(self, expression);
            }
            Expr::Array(array) if array.elems.len() > LONGEST_LIST && is_constant(expression) => {}
            Expr::Repeat(repeat) => self.visit_expr(&repeat.expr),
            Expr::Const(_) => {}
            _ => visit::visit_expr(self, expression),
        }
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        for alternative in rules::alternatives(self.source, expression) {
            self.add(expression, alternative);
        }
        match expression {
            Expr::Cast(_) | Expr::Unary(_) | Expr::Reference(_) if is_constant(expression) => {
                self.as_part_of(expression, |walk| walk.parts(expression));
            }
            _ => self.parts(expression),
        }
    }

    fn visit_stmt(&mut self, statement: &syn::Stmt) {
        if !gates::starts_gated(statement) {
            visit::visit_stmt(self, statement);
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        if !gates::is_for_checking(&arm.attrs) {
            visit::visit_arm(self, arm);
        }
    }

    fn visit_field_value(&mut self, field: &syn::FieldValue) {
        if !gates::is_for_checking(&field.attrs) && field.colon_token.is_some() {
            self.operand(&field.expr);
        }
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        if let syn::Pat::Guard(guarded) = pattern {
            self.condition(&guarded.guard);
            self.visit_expr(&guarded.guard);
        }
    }

    /// Other macros may take anything, and assertions are properties themselves.
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        let items = |input: ParseStream| {
            let mut items: Vec<Expr> = Vec::new();
            while !input.is_empty() {
                items.push(input.parse()?);
                input.parse::<Option<Token![,]>>()?;
                input.parse::<Option<Token![;]>>()?;
            }
            Ok(items)
        };
        if call.path.segments.last().is_some_and(|name| name.ident == "vec")
            && let Ok(items) = call.parse_body_with(items)
            && items.len() <= LONGEST_LIST
        {
            items.iter().for_each(|item| self.operand(item));
        }
    }

    fn visit_path(&mut self, path: &syn::Path) {
        let names: Vec<_> = path.segments.iter().map(|each| each.ident.to_string()).collect();
        self.is_generator |= matches!(&names[..], [tool, .., name]
            if (tool == "kani" || tool == "refute") && (name.contains("any") || name == "assume"));
    }

    // These hold only what the compiler evaluates, or are functions of their own.
    fn visit_item(&mut self, _: &syn::Item) {}
    fn visit_type(&mut self, _: &syn::Type) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
}
