//! Ghost code: assertions, assumptions, ghost variables and proof blocks.
//!
//! A proof's branches are not taken. Each step is instead guarded by the conditions above it, so one
//! that has no definite value only puts those steps in doubt.

use std::ops::Range;

use refute_specs::{Expr, Name, Operator, Quantifier};
use verus_syn::visit::{self, Visit};
use verus_syn::{Expr as Written, Local, Pat, Stmt, UnOp};

use super::{CLAUSES, Check, Checks, ClaimKind, assumption};
use crate::verus::index::{Entry, Function};
use crate::verus::lower::{Lowered, Lowering, Meaning};
use crate::verus::{Part, Why, extent, mentions, segments, theory};

/// A ghost variable that holds a condition, and the value that it must have. An error says why the
/// condition is not known.
type Guard = Result<(usize, bool), Why>;

fn guarded(lowering: &mut Lowering, guards: &[Guard]) -> Result<Option<Expr>, Why> {
    let mut conditions = Vec::new();
    for guard in guards {
        let (number, wanted) = guard.clone()?;
        conditions.push(if wanted {
            lowering.read_ghost(number)
        } else {
            lowering.read_ghost(number).negated()
        });
    }
    Ok((!conditions.is_empty()).then(|| Expr::all(conditions)))
}

fn given(
    lowering: &mut Lowering,
    guards: &[Guard],
    claim: impl FnOnce(&mut Lowering) -> Result<Expr, Why>,
) -> Result<Expr, Why> {
    let (premise, claim) = (guarded(lowering, guards)?, claim(lowering)?);
    Ok(premise.map_or(claim.clone(), |premise| premise.binary(Operator::Implies, claim)))
}

impl<'a> Checks<'a, '_> {
    /// Says at `at` that a claim is not checked.
    pub(super) fn pass_over(&mut self, kind: ClaimKind, range: Range<usize>, at: usize, why: &str) {
        let claim = self.describe(kind, self.function.home, range);
        self.check(at, claim, Check::Always(""), &Err(why.to_owned()), self.part(at, 0));
    }

    /// Gives the number of a new ghost variable with this value.
    fn keep(
        &mut self,
        at: usize,
        layer: usize,
        lower: impl FnOnce(&mut Lowering<'a>) -> Result<Expr, Why>,
    ) -> Result<usize, Why> {
        let part = self.part(at, layer);
        let lowered = Ok(self.lower(part, lower)?);
        let (number, closure) = (self.number(), self.closure(&lowered));
        self.insert(
            at,
            format!(" let mut __refute_ghost_{number} = {CLAUSES}::Ghost::new({closure}); "),
            Some(part),
        );
        Ok(number)
    }

    pub(super) fn ghost_local(&mut self, local: &'a Local) {
        let mut named = self.lowering.clone();
        named.scope.clear();
        named.declare_all(&local.pat, &Meaning::Bound);
        let is_mutable = mentions(quote::ToTokens::to_token_stream(&local.pat), "mut");
        for (layer, variable) in named.scope.iter_mut().enumerate() {
            let kept = self.keep(extent(local).start, layer, |lowering| {
                let value = local
                    .init
                    .as_ref()
                    .filter(|_| local.tracked.is_none())
                    .ok_or("it is `tracked` or has no first value")?;
                let value = lowering.initial(&local.pat, &value.expr)?;
                Ok(Expr::Let(
                    lowering.irrefutable(&local.pat)?,
                    value.into(),
                    Expr::Variable(Name::new(&variable.written)).into(),
                ))
            });
            let unknown = |why| {
                Meaning::Unknown(format!(
                    "the ghost variable `{}` is not followed: {why}",
                    variable.written
                ))
            };
            variable.meaning = kept.map_or_else(unknown, |number| Meaning::Ghost {
                number,
                is_mutable,
                is_wrapped: false,
            });
        }
        self.lowering.scope.extend(named.scope);
    }

    /// `let name = Ghost(value);`
    pub(super) fn wrapped_local(
        &mut self,
        local: &Local,
        name: &verus_syn::PatIdent,
        value: &Written,
    ) {
        let kept = self.keep(extent(local).start, 0, |lowering| lowering.expression(value));
        let meaning = kept.map_or_else(Meaning::Unknown, |number| Meaning::Ghost {
            number,
            is_mutable: false,
            is_wrapped: true,
        });
        self.lowering.declare(&name.ident, meaning, None);
    }

    /// Its checks go at `at`, which is in erased text.
    pub(super) fn ghost_step(&mut self, step: &'a Written, at: usize, guards: &[Guard]) {
        match step {
            Written::Assert(assertion) => {
                for claim in assertion
                    .requires
                    .iter()
                    .flat_map(|all| &all.exprs.exprs)
                    .chain([&*assertion.expr])
                {
                    self.assert(extent(claim), at, guards, |lowering| lowering.expression(claim));
                }
            }
            Written::AssertForall(all) => {
                let (variables, conclusion): (Vec<&Pat>, _) =
                    (all.inputs.iter().collect(), all.implies.as_ref().map(|(_, last)| &**last));
                let range =
                    extent(&all.forall_token).start..extent(conclusion.unwrap_or(&all.expr)).end;
                self.assert(range, at, guards, |lowering| {
                    lowering.quantified(Quantifier::ForAll, &variables, step, |inner| {
                        inner.implication(&all.expr, conclusion)
                    })
                });
            }
            Written::Assume(assumed) if crate::compact(&assumed.expr) == "false" => {
                self.admit("assume(false)", at)
            }
            Written::Assume(assumed) => self.assume(&assumed.expr, at, guards),
            Written::Call(call) if let Written::Path(callee) = &*call.func => {
                match self.lowering.index.find(self.lowering.home, &segments(&callee.path)) {
                    Some(Entry::Lemma(name, lemma)) => {
                        self.call_lemma(call, name, lemma, at, guards)
                    }
                    None if segments(&callee.path).last().is_some_and(|name| name == "admit") => {
                        self.admit("admit()", at)
                    }
                    _ => {}
                }
            }
            Written::Block(inner) => self.ghost_block(&inner.block, guards),
            Written::Unary(inner) if matches!(inner.op, UnOp::Proof(_)) => {
                self.ghost_step(&inner.expr, at, guards)
            }
            Written::If(choice) if !matches!(*choice.cond, Written::Let(_)) => {
                let kept = self.keep(extent(&choice.cond).start, 0, |lowering| {
                    lowering.expression(&choice.cond)
                });
                let under = |wanted: bool| {
                    [guards, &[kept.clone().map(|number| (number, wanted))]].concat()
                };
                self.ghost_block(&choice.then_branch, &under(true));
                choice.else_branch.iter().for_each(|(_, other)| {
                    self.ghost_step(other, extent(other).start, &under(false))
                });
            }
            Written::Assign(assignment)
                if let Some(&Meaning::Ghost { number, .. }) = self
                    .lowering
                    .variable(&crate::compact(&assignment.left))
                    .map(|variable| &variable.meaning) =>
            {
                let part = self.part(extent(step).start, 0);
                let lowered = self.lower(part, |lowering| {
                    let value = lowering.expression(&assignment.right)?;
                    Ok(guarded(lowering, guards)?.map_or(value.clone(), |test| {
                        test.choice(value, lowering.read_ghost(number))
                    }))
                });
                let closure = self.closure(&lowered);
                self.insert(
                    at,
                    format!(" __refute_ghost_{number} = {CLAUSES}::Ghost::new({closure}); "),
                    lowered.is_ok().then_some(part),
                );
            }
            Written::RevealHide(_) => {}
            _ => self.skip(step, at),
        }
    }

    fn call_lemma(
        &mut self,
        call: &verus_syn::ExprCall,
        name: &Name,
        lemma: &Function,
        at: usize,
        guards: &[Guard],
    ) {
        let message = format!("the precondition of `{}` does not hold", lemma.signature.ident);
        for (number, clause) in super::preconditions(lemma.signature).into_iter().enumerate() {
            let part = self.part(extent(call).start, number);
            let holds = |inner: &mut Lowering| {
                Ok(Expr::Call(theory::precondition(name, number), inner.expressions(&call.args)?))
            };
            let lowered = self.lower(part, |lowering| given(lowering, guards, holds));
            let claim = self.describe(ClaimKind::Precondition, lemma.home, extent(clause));
            self.check(at, claim, Check::Always(&message), &lowered, part);
        }
    }

    fn ghost_block(&mut self, block: &'a verus_syn::Block, guards: &[Guard]) {
        self.scoped(|checks| {
            for statement in &block.stmts {
                match statement {
                    Stmt::Local(local) => checks.ghost_local(local),
                    Stmt::Expr(step, _) => checks.ghost_step(step, extent(step).start, guards),
                    // Those of `vstd` only help the proof.
                    Stmt::Macro(_) | Stmt::Item(_) => {}
                }
            }
        });
    }

    fn assert(
        &mut self,
        range: Range<usize>,
        at: usize,
        guards: &[Guard],
        claim: impl FnOnce(&mut Lowering) -> Result<Expr, Why>,
    ) {
        let part = self.part(range.start, 0);
        let lowered = self.lower(part, |lowering| given(lowering, guards, claim));
        let claim = self.describe(ClaimKind::Assertion, self.function.home, range);
        let message = format!("assertion failed: {}", claim.text);
        self.check(at, claim, Check::Always(&message), &lowered, part);
    }

    fn assume(&mut self, condition: &Written, at: usize, guards: &[Guard]) {
        let (range, part) = (extent(condition), self.part(extent(condition).start, 0));
        let lowered = self
            .lower(part, |lowering| given(lowering, guards, |inner| inner.expression(condition)));
        self.take_for_granted(range, at, &lowered, lowered.is_ok().then_some(part));
    }

    fn take_for_granted(
        &mut self,
        range: Range<usize>,
        at: usize,
        lowered: &Result<Lowered, Why>,
        part: Option<Part>,
    ) {
        let statement = self.function.home.blocks.quote(range.clone());
        let condition = self.given(range, lowered);
        self.insert(
            at,
            assumption(
                "",
                "precondition",
                &statement,
                "Verus's `assume` takes it for granted",
                &condition,
            ),
            part,
        );
    }

    /// To drop these inputs, as Verus does, would hide just the failures that are being looked for.
    fn admit(&mut self, written: &str, at: usize) {
        let statement = format!("Verus takes all that follows `{written}` on trust");
        self.insert(
            at,
            assumption("admit", "stub", &statement, "it is run and checked all the same", "true"),
            None,
        );
    }

    /// For a step that is not followed. Nothing that it might do may be relied on.
    fn skip(&mut self, step: &Written, at: usize) {
        #[derive(Default)]
        struct Contents {
            assertions: Vec<Range<usize>>,
            assumptions: Vec<Range<usize>>,
            assigned: proc_macro2::TokenStream,
        }
        impl Visit<'_> for Contents {
            fn visit_expr(&mut self, inner: &Written) {
                match inner {
                    Written::Assert(assertion) => {
                        return self.assertions.push(extent(&assertion.expr));
                    }
                    Written::AssertForall(all) => {
                        return self
                            .assertions
                            .push(extent(&all.forall_token).start..extent(&all.by_token).start);
                    }
                    Written::Assume(assumed) => self.assumptions.push(extent(&assumed.expr)),
                    Written::Assign(verus_syn::ExprAssign { left, .. }) => {
                        self.assigned.extend(quote::quote!(#left))
                    }
                    Written::Binary(verus_syn::ExprBinary { left, op, .. }) if assigns(op) => {
                        self.assigned.extend(quote::quote!(#left))
                    }
                    _ => {}
                }
                visit::visit_expr(self, inner);
            }
        }
        let why = format!(
            "the proof step on line {} is not followed",
            self.function.home.blocks.position(extent(step).start).0
        );
        let mut contents = Contents::default();
        contents.visit_expr(step);
        contents
            .assertions
            .into_iter()
            .for_each(|range| self.pass_over(ClaimKind::Assertion, range, at, &why));
        contents
            .assumptions
            .into_iter()
            .for_each(|range| self.take_for_granted(range, at, &Err(why.clone()), None));
        for variable in self.lowering.scope.clone() {
            if let Meaning::Ghost { number, is_mutable: true, .. } = variable.meaning
                && mentions(contents.assigned.clone(), &variable.written)
            {
                self.insert(at, format!(" __refute_ghost_{number}.forget(&{why:?}); "), None);
            }
        }
    }
}

fn assigns(operator: &verus_syn::BinOp) -> bool {
    ["+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="]
        .contains(&&*crate::compact(operator))
}
