//! What the syntax alone says of patterns and expressions.

use syn::visit::{self, Visit};
use syn::{Attribute, BinOp, Expr, FnArg, Ident, Pat, ReceiverKind, Type, UnOp};

use super::code::{Shown, range};

/// Stands for a variable of a macro, which may be any piece of syntax.
pub const METAVARIABLE: &str = "__refute_metavariable";

/// Methods of the standard collections that change their receiver, and keep no borrow of it.
const MUTATORS: &str = "append clear copy_from_slice copy_within dedup extend extend_from_slice \
    fill insert pop pop_back pop_front push push_back push_front push_str remove resize retain \
    reverse rotate_left rotate_right set_len sort sort_by sort_by_key sort_unstable \
    sort_unstable_by sort_unstable_by_key swap swap_remove truncate";

/// By convention, a constant or a variant starts with a capital.
fn is_variable(name: &Ident) -> bool {
    name != METAVARIABLE && !name.to_string().starts_with(char::is_uppercase)
}

pub fn is_conditional(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg")
}

/// The variables that a pattern binds.
pub fn bindings(pattern: &Pat) -> Vec<Shown> {
    struct Bindings(Vec<Shown>);
    impl Visit<'_> for Bindings {
        fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
            let name = &pattern.ident;
            self.0.extend(is_variable(name).then(|| Shown::Variable(range(name))));
            visit::visit_pat_ident(self, pattern);
        }

        fn visit_pat_or(&mut self, pattern: &syn::PatOr) {
            pattern.cases.iter().take(1).for_each(|case| self.visit_pat(case));
        }

        fn visit_field_pat(&mut self, field: &syn::FieldPat) {
            if !field.attrs.iter().any(is_conditional) {
                self.visit_pat(&field.pat);
            }
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }
    let mut found = Bindings(Vec::new());
    found.visit_pat(pattern);
    found.0
}

pub fn parameter(input: &FnArg) -> Vec<Shown> {
    match input {
        FnArg::Receiver(receiver) if let ReceiverKind::Reference(..) = receiver.kind => {
            vec![Shown::Referent(range(&receiver.self_token))]
        }
        FnArg::Receiver(receiver) => vec![Shown::Variable(range(&receiver.self_token))],
        FnArg::Typed(typed) if typed.attrs.iter().any(is_conditional) => Vec::new(),
        FnArg::Typed(typed) => match (&*typed.pat, &*typed.ty) {
            (Pat::Ident(name), Type::Reference(_)) => vec![Shown::Referent(range(&name.ident))],
            (pattern, _) => bindings(pattern),
        },
    }
}

/// The `let`s of a condition.
pub fn lets(condition: &Expr) -> Vec<&syn::ExprLet> {
    match condition {
        Expr::Let(test) => vec![test],
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            [lets(&both.left), lets(&both.right)].concat()
        }
        _ => Vec::new(),
    }
}

pub enum Category {
    Place,
    Value,
    /// A literal, whose value is plain to see, or something that could be either.
    Other,
}

pub fn category(expression: &Expr) -> Category {
    match expression {
        Expr::Paren(inner) => category(&inner.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Category::Place,
        Expr::Unary(syn::ExprUnary { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. })
        | Expr::Cast(syn::ExprCast { expr, .. })
            if matches!(**expr, Expr::Lit(_)) =>
        {
            Category::Other
        }
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) => Category::Place,
        Expr::Await(_)
        | Expr::Binary(_)
        | Expr::Call(_)
        | Expr::Cast(_)
        | Expr::MethodCall(_)
        | Expr::Try(_)
        | Expr::Tuple(_)
        | Expr::Unary(_)
        | Expr::Unsafe(_) => Category::Value,
        _ => Category::Other,
    }
}

/// A variable, or a place that can be written a second time and be the same.
pub fn repeatable(place: &Expr) -> Option<Shown> {
    fn is_index(index: &Expr) -> bool {
        match index {
            Expr::Lit(_) | Expr::Path(_) => true,
            Expr::Binary(both) => is_index(&both.left) && is_index(&both.right),
            Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. }) => is_index(expr),
            _ => false,
        }
    }
    let within = |base: &Expr| repeatable(base).map(|_| Shown::Place(range(place)));
    match place {
        Expr::Path(path) if path.path.get_ident().is_some_and(is_variable) => {
            Some(Shown::Variable(range(place)))
        }
        Expr::Path(path) if !path.path.is_ident(METAVARIABLE) => Some(Shown::Place(range(place))),
        Expr::Field(field) => within(&field.base),
        Expr::Index(index) if is_index(&index.index) => within(&index.expr),
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { op: UnOp::Deref(_), expr, .. }) => within(expr),
        _ => None,
    }
}

/// What the left side of a destructuring assignment writes to. `None` if it is not one.
pub fn destructured(left: &Expr) -> Option<Vec<Shown>> {
    let parts: Vec<&Expr> = match left {
        Expr::Infer(_) => Vec::new(),
        Expr::Array(syn::ExprArray { elems, .. })
        | Expr::Tuple(syn::ExprTuple { elems, .. })
        | Expr::Call(syn::ExprCall { args: elems, .. }) => elems.iter().collect(),
        Expr::Struct(record) => record.fields.iter().map(|field| &field.expr).collect(),
        _ => return None,
    };
    let written = |part| destructured(part).unwrap_or_else(|| Vec::from_iter(repeatable(part)));
    Some(parts.into_iter().flat_map(written).collect())
}

/// What a call that is a whole statement is likely to have changed.
pub fn lent(statement: &Expr) -> Vec<Shown> {
    let borrowed = |argument: &Expr| match argument {
        Expr::Reference(borrow) if borrow.mutability.is_some() => repeatable(&borrow.expr),
        _ => None,
    };
    match statement {
        Expr::Try(attempt) => lent(&attempt.expr),
        Expr::MethodCall(call) if MUTATORS.split(' ').any(|name| call.method == name) => {
            Vec::from_iter(repeatable(&call.receiver))
        }
        Expr::Call(syn::ExprCall { args, .. })
        | Expr::MethodCall(syn::ExprMethodCall { args, .. }) => {
            args.iter().filter_map(borrowed).collect()
        }
        _ => Vec::new(),
    }
}

pub fn is_comparison(operator: BinOp) -> bool {
    use BinOp::*;
    matches!(operator, Eq(_) | Ne(_) | Lt(_) | Le(_) | Gt(_) | Ge(_))
}

pub fn is_assignment(operator: BinOp) -> bool {
    !is_comparison(operator) && crate::compact(&operator).ends_with('=')
}
