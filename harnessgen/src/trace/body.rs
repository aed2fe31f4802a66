//! Puts the steps into one function.
//!
//! Nothing here moves a value that was not moved, or changes when one is dropped. So an expression
//! is wrapped in a call or a tuple, which keep its temporaries alive, and in a block only where it
//! ends their scope anyway. Text is added in the order of the source, which makes it nest.

use std::ops::Range;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{BinOp, Block, Expr, Pat, ReturnType, Signature, Stmt, Token, Type, UnOp};

use super::code::{Code, FRAME, IMPORT, RUNTIME, Shown, line, range};
use super::fields::conditions;
use super::shapes::{self, Category, METAVARIABLE, bindings, category, lets, repeatable};
use super::{Decision, Detail, Event};
use crate::{Change, compact};

pub fn instrument(
    code: Code,
    detail: Detail,
    name: String,
    signature: &Signature,
    block: &Block,
) -> Vec<Change> {
    let mut body = Body { code, detail, output: Output::INFERRED };
    body.output = body.output(&signature.output, Output { ty: Some("()".to_owned()) });
    let spelling =
        (signature.ident == METAVARIABLE).then(|| Shown::Spelling(range(&signature.ident)));
    let parameters =
        spelling.into_iter().chain(signature.inputs.iter().flat_map(shapes::parameter));
    let call = Event::Call { function: name, is_abridged: detail == Detail::Calls };
    let call = body.code.step(line(&signature.ident), call, &Vec::from_iter(parameters));
    let Range { start, end } = inside(block);
    body.code.insert(start, format!("{IMPORT} {}", opening(&call, signature.constness.is_some())));
    if detail > Detail::Calls {
        let last = match block.stmts.last() {
            Some(Stmt::Expr(tail, None)) if !is_compound(tail) => line(tail),
            _ => line(&block.brace_token.span.close()),
        };
        body.result(start..end, last, None, |body| {
            body.around(start..end, "{", "}", |body| body.visit_block(block));
        });
    }
    body.code.changes
}

/// Statements that open a frame. Nothing can be dropped in a `const fn`.
fn opening(call: &str, is_const: bool) -> String {
    let guard = format!("let __refute_guard = {RUNTIME}::Guard({FRAME});");
    format!("let {FRAME} = {RUNTIME}::enter(); {} {call};", if is_const { "" } else { &guard })
}

/// From the first statement, since inner attributes must stay in front.
fn inside(block: &Block) -> Range<usize> {
    let end = block.brace_token.span.close().byte_range().start;
    block.stmts.first().map_or(end, |first| range(first).start)..end
}

/// It has steps of its own, which say more than its text.
fn is_compound(expression: &Expr) -> bool {
    use Expr::*;
    matches!(expression, Block(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | While(_))
}

/// The type of a result. Naming it keeps the coercions that a `return` makes.
#[derive(Clone)]
struct Output {
    /// `None` for `!`.
    ty: Option<String>,
}

impl Output {
    const INFERRED: Self = Self { ty: Some(String::new()) };
}

struct Body<'a> {
    code: Code<'a>,
    detail: Detail,
    /// That of the innermost function, closure or `async` block.
    output: Output,
}

impl Body<'_> {
    fn output(&self, written: &ReturnType, otherwise: Output) -> Output {
        let ReturnType::Type(_, ty) = written else { return otherwise };
        match &**ty {
            Type::Never(_) => Output { ty: None },
            _ if compact(ty).split(|c: char| !c.is_alphanumeric()).any(|word| word == "impl") => {
                Output::INFERRED
            }
            _ => Output { ty: Some(self.code.text(range(ty))) },
        }
    }

    fn around(
        &mut self,
        range: Range<usize>,
        before: impl ToString,
        after: impl ToString,
        within: impl FnOnce(&mut Self),
    ) {
        self.code.insert(range.start, format!(" {}", before.to_string()));
        within(self);
        self.code.insert(range.end, after);
    }

    fn wrap(&mut self, expression: &Expr, before: impl ToString, after: impl ToString) {
        self.around(range(expression), before, after, |body| body.visit_expr(expression));
    }

    fn result(
        &mut self,
        range: Range<usize>,
        line: u32,
        how: Option<String>,
        within: impl FnOnce(&mut Self),
    ) {
        let Some(ty) = self.output.ty.clone() else { return within(self) };
        let site = self.code.site(line, Event::Return { how, is_unit: ty == "()" }, Vec::new());
        self.around(range, format!("{RUNTIME}::leave::<{ty}>({site}, "), ")", within);
    }

    /// A closure or `async` block has a frame of its own, so that it captures nothing more.
    fn nested(
        &mut self,
        call: String,
        output: Output,
        within: impl FnOnce(&mut Self),
        at: Range<usize>,
        last: u32,
    ) {
        let outer = std::mem::replace(&mut self.output, output);
        self.around(at.clone(), format!("{{ {}", opening(&call, false)), "}", |body| {
            body.result(at, last, None, within);
        });
        self.output = outer;
    }

    fn branch(&mut self, line: u32, text: String, of: Option<Decision>, shown: &[Shown]) -> String {
        self.code.step(line, Event::Branch { text, decision: of }, shown) + ";"
    }

    fn block_after(&mut self, step: String, block: &Block) {
        self.code.insert(inside(block).start, step);
        self.visit_block(block);
    }

    /// `is_borrowed`: if it is a place, then nothing is moved out of it.
    fn operand(&mut self, operand: &Expr, decision: Decision, is_borrowed: bool) {
        let (before, after) = match category(operand) {
            _ if self.detail < Detail::Places => return self.visit_expr(operand),
            Category::Place if is_borrowed => (format!("*{RUNTIME}::seen"), ("&(", "))")),
            Category::Value => (format!("{RUNTIME}::passed"), ("", ")")),
            _ => return self.visit_expr(operand),
        };
        let name = self.code.excerpt(range(operand));
        let site = self.code.site(line(operand), Event::Operand(decision), vec![name]);
        self.wrap(operand, format!("{before}({site}, {}", after.0), after.1);
    }

    /// Shows what a condition looks at. The value of the whole is told by the branch.
    fn condition(&mut self, condition: &Expr, decision: Decision, is_whole: bool) {
        match condition {
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Unary(syn::ExprUnary { op: UnOp::Not(_), expr, .. }) => {
                self.condition(expr, decision, is_whole);
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_) | BinOp::Or(_)) => {
                self.condition(&both.left, decision, false);
                self.condition(&both.right, decision, false);
            }
            Expr::Binary(both) if shapes::is_comparison(both.op) => {
                self.operand(&both.left, decision, true);
                self.operand(&both.right, decision, true);
            }
            Expr::Let(test) => self.operand(&test.expr, decision, false),
            _ if is_whole => self.visit_expr(condition),
            _ => self.operand(condition, decision, true),
        }
    }

    /// For a condition without a `let`, where there is no block to put one of the steps in.
    fn decided(&mut self, condition: &Expr, decision: Decision, text: &str, says_true: bool) {
        let event = |outcome| Event::Branch {
            text: format!("{text} → {outcome}"),
            decision: Some(decision),
        };
        let site = self.code.site(line(condition), event(false), Vec::new());
        let if_true = if says_true { event(true) } else { Event::Silent };
        self.code.site(line(condition), if_true, Vec::new());
        // `assert!` also takes a `&bool`.
        self.around(range(condition), format!("{RUNTIME}::decided({site}, !!("), "))", |body| {
            body.condition(condition, decision, true);
        });
    }

    /// The step into the block that a condition guards.
    fn taken(&mut self, keyword: &str, condition: &Expr, block: &Block) {
        let (decision, text) = (range(condition).start, self.code.excerpt(range(condition)));
        self.condition(condition, decision, true);
        let bound = Vec::from_iter(lets(condition).iter().flat_map(|test| bindings(&test.pat)));
        let text = format!("{keyword} {text} → true");
        let step = self.branch(line(condition), text, Some(decision), &bound);
        self.block_after(step, block);
    }

    fn values(&mut self, line: u32, source: Option<Range<usize>>, shown: &[Shown]) -> String {
        let source = source.map(|range| self.code.excerpt(range));
        self.code.step(line, Event::Values { source }, shown)
    }

    fn allowed(&self, shown: impl IntoIterator<Item = Shown>) -> Vec<Shown> {
        let is_allowed =
            |each: &Shown| self.detail == Detail::Places || matches!(each, Shown::Variable(_));
        shown.into_iter().filter(is_allowed).collect()
    }

    /// Shows what an assignment has written to.
    fn assignment(&mut self, whole: &Expr, source: Option<Range<usize>>, written: Vec<Shown>) {
        let written = self.allowed(written);
        if written.is_empty() && source.is_none() {
            return visit::visit_expr(self, whole);
        }
        let step = self.values(line(whole), source, &written);
        self.around(range(whole), "(", format!(", {step}).0"), |body| {
            visit::visit_expr(body, whole)
        });
    }

    fn assign(&mut self, whole: &Expr, syn::ExprAssign { left, right, .. }: &syn::ExprAssign) {
        let source = (!is_compound(right)).then(|| range(right));
        match (shapes::destructured(left), repeatable(left)) {
            (Some(written), _) => self.assignment(whole, source, written),
            (_, Some(variable @ Shown::Variable(_))) => {
                self.assignment(whole, source, vec![variable])
            }
            // Such a place may not be readable, as in a union. So the value is shown on its way.
            _ if self.detail == Detail::Places => {
                self.visit_expr(left);
                let source = source.map(|range| self.code.excerpt(range));
                let name = self.code.excerpt(range(left));
                let site = self.code.site(line(whole), Event::Values { source }, vec![name]);
                self.wrap(right, format!("{RUNTIME}::passed({site}, "), ")");
            }
            _ => visit::visit_expr(self, whole),
        }
    }

    fn jump(&mut self, jump: &Expr) {
        let step = self.branch(line(jump), self.code.excerpt(range(jump)), None, &[]);
        self.around(range(jump), format!("{{ {step}"), "}", |body| visit::visit_expr(body, jump));
    }
}

impl<'ast> Visit<'ast> for Body<'_> {
    // These have patches of their own, or run at compile time.
    fn visit_item(&mut self, _: &syn::Item) {}
    fn visit_attribute(&mut self, _: &syn::Attribute) {}
    fn visit_type(&mut self, _: &Type) {}
    fn visit_pat(&mut self, _: &Pat) {}
    fn visit_generic_argument(&mut self, _: &syn::GenericArgument) {}
    fn visit_expr_const(&mut self, _: &syn::ExprConst) {}

    fn visit_expr_repeat(&mut self, array: &syn::ExprRepeat) {
        self.visit_expr(&array.expr);
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Assign(assign) => self.assign(expression, assign),
            Expr::Binary(update) if shapes::is_assignment(update.op) => {
                let written = Vec::from_iter(repeatable(&update.left));
                self.assignment(expression, Some(range(expression)), written);
            }
            Expr::Break(_) | Expr::Continue(_) => self.jump(expression),
            _ => visit::visit_expr(self, expression),
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        visit::visit_stmt(self, statement);
        if let Stmt::Expr(Expr::Call(_) | Expr::MethodCall(_), Some(end))
        | Stmt::Local(syn::Local { pat: Pat::Wild(_), semi_token: end, .. }) = statement
        {
            self.code.insert(range(end).end, format!(" {RUNTIME}::resume({FRAME});"));
        }
        let Stmt::Expr(call, Some(end)) = statement else { return };
        let changed = shapes::lent(call);
        let is_plain = || !self.code.text(range(call)).starts_with('#');
        if self.detail == Detail::Places && !changed.is_empty() && is_plain() {
            let step = self.values(line(call), Some(range(call)), &changed);
            self.code.insert(range(end).end, step + ";");
        }
    }

    fn visit_local(&mut self, local: &syn::Local) {
        let Some(syn::LocalInit { expr, diverge, .. }) = &local.init else { return };
        let (start, bound) = (&local.let_token, bindings(&local.pat));
        self.visit_expr(expr);
        if let Some((_, otherwise)) = diverge
            && let Expr::Block(otherwise) = &**otherwise
        {
            let text = self.code.excerpt(range(start).start..range(expr).end) + " → false";
            let step = self.branch(line(start), text, None, &[]);
            self.block_after(step, &otherwise.block);
        }
        if !bound.is_empty() {
            let step = self.values(line(start), (!is_compound(expr)).then(|| range(expr)), &bound);
            let text = format!(" {} {{ {step} }};", conditions(&local.attrs));
            self.code.insert(range(&local.semi_token).end, text);
        }
    }

    fn visit_expr_if(&mut self, choice: &syn::ExprIf) {
        let condition = &*choice.cond;
        self.taken("if", condition, &choice.then_branch);
        let text = format!("if {} → false", self.code.excerpt(range(condition)));
        let step = self.branch(line(condition), text, Some(range(condition).start), &[]);
        match choice.else_branch.as_ref().map(|(_, otherwise)| &**otherwise) {
            Some(Expr::Block(otherwise)) => self.block_after(step, &otherwise.block),
            Some(otherwise) => self.wrap(otherwise, format!("{{ {step}"), "}"),
            None => {
                self.code.insert(inside(&choice.then_branch).end + 1, format!(" else {{ {step} }}"))
            }
        }
    }

    fn visit_expr_match(&mut self, choice: &syn::ExprMatch) {
        let (decision, subject) =
            (range(&choice.expr).start, self.code.excerpt(range(&choice.expr)));
        self.operand(&choice.expr, decision, false);
        for arm in &choice.arms {
            let (mut bound, pattern) = (bindings(&arm.pat), self.code.excerpt(range(&arm.pat)));
            if let Pat::Guard(syn::PatGuard { guard, .. }) = &arm.pat {
                if lets(guard).is_empty() {
                    self.decided(guard, decision, &format!("match {subject}: {pattern}"), false);
                } else {
                    self.condition(guard, decision, true);
                    bound.extend(lets(guard).iter().flat_map(|test| bindings(&test.pat)));
                }
            }
            let text = format!("match {subject} → {pattern}");
            let step = self.branch(line(&arm.pat), text, Some(decision), &bound);
            self.wrap(&arm.body, format!("{{ {step}"), "}");
        }
    }

    fn visit_expr_while(&mut self, repeat: &syn::ExprWhile) {
        if !lets(&repeat.cond).is_empty() {
            return self.taken("while", &repeat.cond, &repeat.body);
        }
        let text = format!("while {}", self.code.excerpt(range(&repeat.cond)));
        self.decided(&repeat.cond, range(&repeat.cond).start, &text, true);
        self.visit_block(&repeat.body);
    }

    fn visit_expr_for_loop(&mut self, repeat: &syn::ExprForLoop) {
        self.visit_expr(&repeat.expr);
        let text = self.code.excerpt(range(&repeat.for_token).start..range(&repeat.expr).end);
        let step = self.branch(line(&repeat.for_token), text, None, &bindings(&repeat.pat));
        self.block_after(step, &repeat.body);
    }

    fn visit_expr_loop(&mut self, repeat: &syn::ExprLoop) {
        let step = self.branch(line(&repeat.loop_token), "loop".to_owned(), None, &[]);
        self.block_after(step, &repeat.body);
    }

    fn visit_expr_return(&mut self, exit: &syn::ExprReturn) {
        let (how, end) = (Some("return".to_owned()), range(&exit.return_token).end);
        match &exit.expr {
            Some(value) => {
                self.result(range(value), line(exit), how, |body| body.visit_expr(value))
            }
            None => self.result(end..end, line(exit), how, |body| body.code.insert(end, "()")),
        }
    }

    fn visit_expr_try(&mut self, attempt: &syn::ExprTry) {
        let how = Some(self.code.excerpt(range(attempt)));
        let event = Event::Return { how, is_unit: false };
        let site = self.code.site(line(&attempt.question_token), event, Vec::new());
        self.wrap(&attempt.expr, format!("{RUNTIME}::tried({site}, "), ")");
    }

    fn visit_expr_closure(&mut self, closure: &syn::ExprClosure) {
        let parameters = Vec::from_iter(closure.inputs.iter().flat_map(bindings));
        let call = Event::Call { function: "closure".to_owned(), is_abridged: false };
        let call = self.code.step(line(&closure.inputs_begin), call, &parameters);
        let (output, code) = (self.output(&closure.output, Output::INFERRED), &*closure.body);
        let last = syn::spanned::Spanned::span(code).end().line as u32;
        self.nested(call, output, |body| body.visit_expr(code), range(code), last);
    }

    fn visit_expr_async(&mut self, future: &syn::ExprAsync) {
        let call = Event::Call { function: "async".to_owned(), is_abridged: false };
        let call = self.code.step(line(&future.async_token), call, &[]);
        let (block, last) = (&future.block, line(&future.block.brace_token.span.close()));
        self.nested(call, Output::INFERRED, |body| body.visit_block(block), range(block), last);
    }

    /// Any other macro may make anything of its arguments.
    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = call.path.segments.last().map(|last| last.ident.to_string()).unwrap_or_default();
        let parse = || call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        let Some(kind) = name.trim_start_matches("debug_").strip_prefix("assert") else { return };
        let (Ok(arguments), decision) = (parse(), range(call).start) else { return };
        match (kind, arguments.first()) {
            ("", Some(condition)) => {
                let text = format!("{name}!({})", self.code.excerpt(range(condition)));
                self.decided(condition, decision, &text, true);
            }
            ("_eq" | "_ne", _) => {
                arguments.iter().take(2).for_each(|side| self.operand(side, decision, true));
            }
            _ => {}
        }
    }
}
