//! Whether a condition depends on anything but the inputs, and how to say its opposite.

use std::collections::BTreeMap;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, FnArg, ItemFn, Lit, Pat, Signature, UnOp};

use super::facade::{self, Names};
use super::text::Edited;
use crate::compact;

pub(crate) const NUMBERS: [&str; 14] = [
    "u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "i128", "isize", "f32",
    "f64",
];

/// The variables that still hold just what was drawn for them.
#[derive(Clone, Default)]
pub(super) struct Inputs(BTreeMap<String, Input>);

#[derive(Clone, Copy)]
struct Input {
    is_mutable: bool,
    /// Its `len` is the standard library's.
    is_sequence: bool,
}

/// The variables that a piece of syntax binds, and whether each is `mut`.
#[derive(Default)]
pub(super) struct Bound(pub Vec<(String, bool)>);

impl Visit<'_> for Bound {
    fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
        self.0.push((pattern.ident.to_string(), pattern.mutability.is_some()));
        visit::visit_pat_ident(self, pattern);
    }
}

impl Inputs {
    pub fn of_parameters(signature: &Signature) -> Self {
        let mut inputs = Self::default();
        for input in &signature.inputs {
            if let FnArg::Typed(typed) = input {
                inputs.add(&typed.pat, &compact(&typed.ty));
            }
        }
        inputs
    }

    pub fn add(&mut self, pattern: &Pat, ty: &str) {
        let owned = ty.trim_start_matches('&').trim_start_matches("mut").trim_start();
        let is_sequence = ["str", "String"].contains(&owned)
            || owned.starts_with("Vec<")
            || owned.starts_with('[');
        let mut bound = Bound::default();
        bound.visit_pat(pattern);
        for (name, is_mutable) in bound.0 {
            self.0.insert(
                name,
                Input { is_mutable: is_mutable || ty.starts_with("&mut"), is_sequence },
            );
        }
    }

    pub fn forget(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Code that mentions a mutable variable may change it.
    pub fn note_use(&mut self, name: &str) {
        self.0.retain(|known, input| known != name || !input.is_mutable);
    }

    /// Forgets the variables of a block that has ended.
    pub fn keep_only(&mut self, outer: &Self) {
        self.0.retain(|name, _| outer.0.contains_key(name));
    }

    pub fn forget_mutable(&mut self) {
        self.0.retain(|_, input| !input.is_mutable);
    }

    pub fn settle(&self, condition: &Expr) -> bool {
        match condition {
            Expr::Lit(_) => true,
            Expr::Path(path) => match &Vec::from_iter(path.path.segments.iter().map(compact))[..] {
                [name] => self.0.contains_key(name) || name == "None",
                // A variant is a value, but the user's constant may be part of a fix.
                [.., owner, name] => NUMBERS.contains(&owner.as_str()) || is_variant(name),
                [] => false,
            },
            Expr::Binary(both) => {
                let may_panic = match both.op {
                    BinOp::Add(_) | BinOp::Sub(_) | BinOp::Mul(_) => {
                        !matches!(*both.left, Expr::Lit(_)) || !matches!(*both.right, Expr::Lit(_))
                    }
                    BinOp::Div(_) | BinOp::Rem(_) | BinOp::Shl(_) | BinOp::Shr(_) => {
                        !matches!(*both.right, Expr::Lit(_))
                    }
                    _ => false,
                };
                !may_panic && self.settle(&both.left) && self.settle(&both.right)
            }
            Expr::Unary(minus) if matches!(minus.op, UnOp::Neg(_)) => {
                matches!(*minus.expr, Expr::Lit(_))
            }
            Expr::Cast(syn::ExprCast { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. })
            | Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. }) => self.settle(expr),
            Expr::Range(range) => range.start.iter().chain(&range.end).all(|end| self.settle(end)),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().all(|part| self.settle(part))
            }
            Expr::MethodCall(call) => {
                let is_standard = match call.method.to_string().as_str() {
                    "contains" => {
                        matches!(&*call.receiver, Expr::Paren(inner) if matches!(*inner.expr, Expr::Range(_)))
                    }
                    "len" | "is_empty" | "is_ascii" => {
                        self.0.get(&compact(&call.receiver)).is_some_and(|input| input.is_sequence)
                    }
                    _ => false,
                };
                is_standard
                    && self.settle(&call.receiver)
                    && call.args.iter().all(|it| self.settle(it))
            }
            Expr::Call(call) => {
                let is_constructor =
                    compact(&call.func).rsplit("::").next().is_some_and(is_variant);
                is_constructor && call.args.iter().all(|field| self.settle(field))
            }
            Expr::Closure(filter) => {
                let mut within = self.clone();
                filter.inputs.iter().for_each(|parameter| within.add(parameter, ""));
                within.settle(&filter.body)
            }
            _ => false,
        }
    }

    /// Whether `call` passes inputs to a helper that only makes settled assumptions about them.
    pub fn settle_guard(&self, names: Names, call: &Expr, callers: &[&ItemFn]) -> bool {
        let (Some((names, helper)), Expr::Call(call)) = (names.guard(call), call) else {
            return false;
        };
        let within = Self::of_parameters(&helper.sig);
        let is_settled = |statement| {
            facade::expression(statement).is_some_and(|expr| match names.assumed(&expr) {
                Some(assumed) => within.settle(&assumed.condition),
                None => within.settle_guard(names, &expr, &[callers, &[helper]].concat()),
            })
        };
        !callers.iter().any(|caller| std::ptr::eq(*caller, helper))
            && call.args.iter().all(|argument| self.settle(argument))
            && helper.block.stmts.iter().all(is_settled)
    }
}

fn is_variant(name: &str) -> bool {
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}

/// It needs no parentheses beside any operator.
pub(crate) fn is_atom(expr: &Expr) -> bool {
    use Expr::*;
    matches!(
        expr,
        Array(_)
            | Call(_)
            | Field(_)
            | Index(_)
            | Lit(_)
            | Macro(_)
            | MethodCall(_)
            | Paren(_)
            | Path(_)
            | Tuple(_)
    )
}

/// The opposite of `condition`, whose text is in `edited`.
pub(super) fn negation(condition: &Expr, edited: &Edited) -> String {
    let text = |expr: &Expr| edited.get(expr.span().byte_range());
    let is_integer = |expr: &Expr| match expr {
        Expr::Lit(literal) => matches!(literal.lit, Lit::Int(_)),
        Expr::MethodCall(call) => call.method == "len",
        _ => false,
    };
    if let Expr::Binary(both) = condition {
        // Floats and other partial orders may be neither less nor greater.
        let is_total = is_integer(&both.left) || is_integer(&both.right);
        let opposite = match both.op {
            BinOp::Eq(_) => Some("!="),
            BinOp::Ne(_) => Some("=="),
            BinOp::Lt(_) if is_total => Some(">="),
            BinOp::Le(_) if is_total => Some(">"),
            BinOp::Gt(_) if is_total => Some("<="),
            BinOp::Ge(_) if is_total => Some("<"),
            _ => None,
        };
        if let Some(opposite) = opposite {
            let left = text(&both.left);
            // `x as u8 < y` would start generic arguments.
            let left = if matches!(*both.left, Expr::Cast(_)) { format!("({left})") } else { left };
            return format!("{left} {opposite} {}", text(&both.right));
        }
    }
    match condition {
        Expr::Unary(not) if matches!(not.op, UnOp::Not(_)) => match &*not.expr {
            Expr::Paren(inner) => text(&inner.expr),
            inner => text(inner),
        },
        _ if is_atom(condition) || matches!(condition, Expr::Unary(_)) => {
            format!("!{}", text(condition))
        }
        _ => format!("!({})", text(condition)),
    }
}
