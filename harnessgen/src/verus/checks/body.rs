//! Walks executable code, and keeps track of the variables that specifications can see.

use verus_syn::visit::{self, Visit};
use verus_syn::{Block, Expr, Item, Local, Pat, UnOp};

use super::{Checks, ClaimKind};
use crate::verus::lower::Meaning;
use crate::verus::{erase, extent, imports};

impl<'a> Checks<'a, '_> {
    pub(super) fn scoped(&mut self, visit: impl FnOnce(&mut Self)) {
        let depth = self.lowering.scope.len();
        visit(self);
        self.lowering.scope.truncate(depth);
    }

    /// What a block declares must not be taken for something of that name outside.
    pub(super) fn hide_items(&mut self, block: &Block) {
        let (index, module) = (self.lowering.index, self.lowering.home.module);
        for statement in &block.stmts {
            let names = match statement {
                verus_syn::Stmt::Item(Item::Fn(inner)) => vec![inner.sig.ident.to_string()],
                verus_syn::Stmt::Item(Item::Use(import)) => {
                    let differs = |(name, path): &(String, Vec<String>)| {
                        index.path(module, std::slice::from_ref(name)) != index.path(module, path)
                    };
                    imports::named_by(quote::quote!(#import))
                        .into_iter()
                        .filter(differs)
                        .map(|(name, _)| name)
                        .collect()
                }
                _ => Vec::new(),
            };
            for name in names {
                self.lowering.declare(
                    &name,
                    Meaning::Unknown(format!("`{name}` is declared within a function")),
                    None,
                );
            }
        }
    }

    /// Notes that only Verus runs this.
    fn note_proof(&mut self, proof: &impl quote::ToTokens) {
        self.out.proofs.push(self.describe(ClaimKind::Proof, self.function.home, extent(proof)));
    }

    /// Declares what `if let` or `while let` binds.
    pub(super) fn condition(&mut self, test: &'a Expr) {
        match test {
            Expr::Let(binding) => {
                self.visit_expr(&binding.expr);
                self.lowering.declare_all(&binding.pat, &Meaning::Live);
            }
            Expr::Binary(both) => {
                [&both.left, &both.right].into_iter().for_each(|side| self.condition(side))
            }
            _ => self.visit_expr(test),
        }
    }
}

impl<'a> Visit<'a> for Checks<'a, '_> {
    fn visit_block(&mut self, block: &'a Block) {
        self.scoped(|checks| {
            checks.hide_items(block);
            visit::visit_block(checks, block);
        });
    }

    /// A function within another sees none of its variables, and is no obligation.
    fn visit_item(&mut self, item: &'a Item) {
        let Item::Fn(inner) = item else { return };
        let tokens = quote::quote!(#inner);
        if !erase::is_ghost(&inner.sig.mode)
            && ["requires", "ensures", "invariant", "assert"]
                .iter()
                .any(|word| crate::verus::mentions(tokens.clone(), word))
        {
            self.pass_over(
                ClaimKind::Assertion,
                extent(&inner.sig),
                extent(&inner.block).start + 1,
                "it is in a function within another",
            );
        }
    }

    fn visit_local(&mut self, local: &'a Local) {
        let value = local.init.as_ref().map(|init| &*init.expr);
        if local.ghost.is_some() || local.tracked.is_some() {
            self.note_proof(local);
            return self.ghost_local(local, &[]);
        }
        let pattern = if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat };
        match (pattern, value.and_then(erase::wrapped)) {
            (Pat::Ident(name), Some((path, inner)))
                if name.mutability.is_none() && path.segments[0].ident == "Ghost" =>
            {
                self.wrapped_local(local, name, inner)
            }
            _ => {
                local.init.iter().for_each(|init| self.visit_local_init(init));
                self.lowering.declare_all(&local.pat, &Meaning::Live);
            }
        }
    }

    fn visit_arm(&mut self, arm: &'a verus_syn::Arm) {
        self.scoped(|checks| {
            checks.lowering.declare_all(&arm.pat, &Meaning::Live);
            arm.guard.iter().for_each(|(_, guard)| checks.condition(guard));
            checks.visit_expr(&arm.body);
        });
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Assert(_)
            | Expr::AssertForall(_)
            | Expr::Assume(_)
            | Expr::Unary(verus_syn::ExprUnary { op: UnOp::Proof(_), .. }) => {
                self.note_proof(expression);
                self.ghost_step(expression, extent(expression).start + 1, &[]);
            }
            _ if erase::wrapped(expression).is_some() => {}
            Expr::While(_) | Expr::Loop(_) | Expr::ForLoop(_) => {
                self.scoped(|checks| checks.check_loop(expression))
            }
            Expr::If(choice) => {
                self.scoped(|checks| {
                    checks.condition(&choice.cond);
                    checks.visit_block(&choice.then_branch);
                });
                choice.else_branch.iter().for_each(|(_, other)| self.visit_expr(other));
            }
            Expr::Closure(closure) => self.closure_body(closure),
            _ => visit::visit_expr(self, expression),
        }
    }
}

impl<'a> Checks<'a, '_> {
    fn closure_body(&mut self, closure: &'a verus_syn::ExprClosure) {
        let outer = self.lowering.scope.clone();
        let clauses = closure
            .requires
            .iter()
            .map(|all| &all.exprs)
            .chain(closure.ensures.iter().map(|all| &all.exprs));
        for clause in
            clauses.flat_map(|all| &all.exprs).filter(|_| matches!(*closure.body, Expr::Block(_)))
        {
            self.pass_over(
                ClaimKind::Assertion,
                extent(clause),
                extent(&closure.body).start + 1,
                "it is a closure's",
            );
        }
        // It may outlive what the checks keep.
        for variable in &mut self.lowering.scope {
            variable.meaning = match variable.meaning {
                Meaning::Live | Meaning::Parameter { .. } => Meaning::Live,
                _ => Meaning::Unknown(format!(
                    "`{}` is a ghost variable that a closure uses",
                    variable.written
                )),
            };
        }
        closure
            .inputs
            .iter()
            .for_each(|input| self.lowering.declare_all(&input.pat, &Meaning::Live));
        self.visit_expr(&closure.body);
        self.lowering.scope = outer;
    }
}
