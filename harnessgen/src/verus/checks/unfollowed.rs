//! Ghost code that is not run. What it claims is unchecked, and what it changes is unknown.

use std::ops::Range;

use proc_macro2::TokenStream;
use refute_specs::Name;
use verus_syn::Expr;
use verus_syn::visit::{self, Visit};

use super::{Checks, ClaimKind, preconditions};
use crate::verus::index::{Entry, Function};
use crate::verus::lower::{Lowering, Meaning};
use crate::verus::{extent, mentions, segments};

const ASSIGNING: [&str; 10] = ["+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="];

/// The crate's lemmas that it may be a call of, and the arguments.
fn candidates<'a, 'e>(
    lowering: &Lowering<'a>,
    step: &'e Expr,
) -> (Vec<(&'a Name, &'a Function<'a>)>, Vec<&'e Expr>) {
    let (entries, arguments) = match step {
        Expr::Call(call) if let Expr::Path(callee) = &*call.func => (
            Vec::from_iter(lowering.index.find(lowering.home, &segments(&callee.path))),
            call.args.iter().collect(),
        ),
        Expr::MethodCall(call) => (
            lowering.index.methods(&call.method),
            [&*call.receiver].into_iter().chain(&call.args).collect(),
        ),
        _ => Default::default(),
    };
    let lemma = |entry: &'a Entry<'a>| {
        if let Entry::Lemma(name, lemma) = entry { Some((name, lemma)) } else { None }
    };
    (entries.into_iter().filter_map(lemma).collect(), arguments)
}

/// If it can be a call of just one.
pub(super) fn lemma_call<'a, 'e>(
    lowering: &Lowering<'a>,
    step: &'e Expr,
) -> Option<(&'a Name, &'a Function<'a>, Vec<&'e Expr>)> {
    let (lemmas, arguments) = candidates(lowering, step);
    if let [(name, lemma)] = lemmas[..] { Some((name, lemma, arguments)) } else { None }
}

struct Contents<'l, 'a> {
    lowering: &'l Lowering<'a>,
    claims: Vec<Range<usize>>,
    assumptions: Vec<Range<usize>>,
    assigned: TokenStream,
}

impl Visit<'_> for Contents<'_, '_> {
    fn visit_expr(&mut self, inner: &Expr) {
        match inner {
            Expr::Assert(assertion) => return self.claims.push(extent(&assertion.expr)),
            Expr::AssertForall(all) => {
                return self
                    .claims
                    .push(extent(&all.forall_token).start..extent(&all.by_token).start);
            }
            Expr::Assume(assumed) => self.assumptions.push(extent(&assumed.expr)),
            Expr::Assign(verus_syn::ExprAssign { left, .. }) => {
                self.assigned.extend(quote::quote!(#left))
            }
            Expr::Binary(verus_syn::ExprBinary { left, op, .. })
                if ASSIGNING.contains(&&*crate::compact(op)) =>
            {
                self.assigned.extend(quote::quote!(#left))
            }
            _ if candidates(self.lowering, inner)
                .0
                .iter()
                .any(|(_, lemma)| !preconditions(lemma.signature).is_empty()) =>
            {
                self.claims.push(extent(inner))
            }
            _ => {}
        }
        visit::visit_expr(self, inner);
    }

    fn visit_stmt_macro(&mut self, call: &verus_syn::StmtMacro) {
        self.claims.push(extent(call));
    }
}

impl Checks<'_, '_> {
    pub(super) fn skip(&mut self, step: &Expr, at: usize) {
        let why = format!(
            "the proof step on line {} is not followed",
            self.function.home.blocks.position(extent(step).start).0
        );
        let mut contents = Contents {
            lowering: &self.lowering,
            claims: Vec::new(),
            assumptions: Vec::new(),
            assigned: TokenStream::new(),
        };
        contents.visit_expr(step);
        let Contents { claims, assumptions, assigned, .. } = contents;
        claims.into_iter().for_each(|range| self.pass_over(ClaimKind::Assertion, range, at, &why));
        assumptions
            .into_iter()
            .for_each(|range| self.take_for_granted(range, at, &Err(why.clone()), None));
        for variable in self.lowering.scope.clone() {
            if let Meaning::Ghost { number, is_mutable: true, .. } = variable.meaning
                && mentions(assigned.clone(), &variable.written)
            {
                self.insert(at, format!(" __refute_ghost_{number}.forget(&{why:?}); "), None);
            }
        }
    }
}
