//! Ghost code: assertions, assumptions, ghost variables and proof blocks.
//!
//! A proof's branches are not taken. Each step is instead guarded by the conditions above it, so one
//! that has no definite value only puts those steps in doubt.

use std::ops::Range;

use refute_specs::{Expr, Name, Operator, Quantifier};
use verus_syn::{BinOp, Expr as Written, Local, Pat, Stmt, UnOp};

use super::unfollowed::lemma_call;
use super::{Check, Checks, ClaimKind, assumption};
use crate::verus::index::Function;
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
        let (number, ghost) = (self.number(), self.ghost(&lowered));
        self.insert(at, format!(" let mut __refute_ghost_{number} = {ghost}; "), Some(part));
        Ok(number)
    }

    pub(super) fn ghost_local(&mut self, local: &'a Local, guards: &[Guard]) {
        // A value may come of a proof, which makes claims of its own.
        let value = local.init.as_ref().map(|init| &*init.expr);
        if let Some(proof) =
            value.filter(|value| self.lowering.whole(|inner| inner.expression(value)).is_err())
        {
            self.ghost_step(proof, extent(local).start, guards);
        }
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
            Written::Call(call)
                if crate::compact(&call.func).ends_with("admit") && call.args.is_empty() =>
            {
                self.admit("admit()", at)
            }
            _ if let Some((name, lemma, arguments)) = lemma_call(&self.lowering, step) => {
                self.call_lemma(step, (name, lemma), &arguments, at, guards)
            }
            Written::Macro(call) => self.proof_macro(&call.mac, at, guards),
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
            Written::Assign(verus_syn::ExprAssign { left, right, .. })
                if let Some(number) = self.ghost_number(left) =>
            {
                self.assign(number, step, at, guards, |lowering| lowering.expression(right));
            }
            Written::Binary(verus_syn::ExprBinary {
                left,
                op: op @ (BinOp::AddAssign(_) | BinOp::SubAssign(_)),
                right,
                ..
            }) if let Some(number) = self.ghost_number(left) => {
                let operator = if matches!(op, BinOp::AddAssign(_)) {
                    Operator::Add
                } else {
                    Operator::Subtract
                };
                self.assign(number, step, at, guards, |lowering| {
                    Ok(lowering.read_ghost(number).binary(operator, lowering.expression(right)?))
                });
            }
            Written::RevealHide(_) => {}
            _ => self.skip(step, at),
        }
    }

    fn ghost_number(&self, place: &Written) -> Option<usize> {
        match self.lowering.variable(&crate::compact(place))?.meaning {
            Meaning::Ghost { number, .. } => Some(number),
            _ => None,
        }
    }

    fn assign(
        &mut self,
        number: usize,
        step: &Written,
        at: usize,
        guards: &[Guard],
        value: impl FnOnce(&mut Lowering) -> Result<Expr, Why>,
    ) {
        let part = self.part(extent(step).start, 0);
        let lowered = self.lower(part, |lowering| {
            let value = value(lowering)?;
            Ok(guarded(lowering, guards)?
                .map_or(value.clone(), |test| test.choice(value, lowering.read_ghost(number))))
        });
        if lowered.is_err() {
            self.skip(step, at);
        }
        let ghost = self.ghost(&lowered);
        self.insert(
            at,
            format!(" __refute_ghost_{number} = {ghost}; "),
            lowered.is_ok().then_some(part),
        );
    }

    fn call_lemma(
        &mut self,
        call: &Written,
        (name, lemma): (&Name, &Function),
        arguments: &[&Written],
        at: usize,
        guards: &[Guard],
    ) {
        let message = format!("the precondition of `{}` does not hold", lemma.signature.ident);
        self.out.proofs.push(self.describe(ClaimKind::LemmaCall, self.function.home, extent(call)));
        for (number, clause) in super::preconditions(lemma.signature).into_iter().enumerate() {
            let part = self.part(extent(call).start, number);
            let holds = |inner: &mut Lowering| {
                Ok(Expr::Call(
                    theory::precondition(name, number),
                    inner.expressions(arguments.iter().copied())?,
                ))
            };
            let lowered = self.lower(part, |lowering| given(lowering, guards, holds));
            let claim = self.describe(ClaimKind::Precondition, lemma.home, extent(clause));
            self.check(at, claim, Check::Always(&message), &lowered, part);
        }
    }

    /// Those of `vstd` assert their first argument, or that the first two are equal.
    fn proof_macro(&mut self, call: &verus_syn::Macro, at: usize, guards: &[Guard]) {
        let name = segments(&call.path).pop().unwrap_or_default();
        let read = |input: verus_syn::parse::ParseStream| {
            let first: Written = input.parse()?;
            let is_pair = name.ends_with("_equal")
                && !matches!(
                    first,
                    Written::Binary(verus_syn::ExprBinary { op: BinOp::Eq(_), .. })
                );
            let second = is_pair
                .then(|| {
                    input.parse::<verus_syn::Token![,]>().and_then(|_| input.parse::<Written>())
                })
                .transpose()?;
            input.parse::<proc_macro2::TokenStream>().map(|_| (first, second))
        };
        let is_known = [
            "assert_seqs_equal",
            "assert_sets_equal",
            "assert_maps_equal",
            "assert_multisets_equal",
            "assert_by_contradiction",
        ]
        .contains(&&*name);
        let parsed = call.parse_body_with(read).ok().filter(|_| is_known);
        self.assert(extent(call), at, guards, |lowering| {
            match parsed.ok_or(format!("`{name}!` is not translated"))? {
                (claim, None) => lowering.expression(&claim),
                (a, Some(b)) => {
                    Ok(lowering.expression(&a)?.binary(Operator::Equal, lowering.expression(&b)?))
                }
            }
        });
    }

    fn ghost_block(&mut self, block: &'a verus_syn::Block, guards: &[Guard]) {
        self.scoped(|checks| {
            checks.hide_items(block);
            for statement in &block.stmts {
                match statement {
                    Stmt::Local(local) => checks.ghost_local(local, guards),
                    Stmt::Expr(step, _) => checks.ghost_step(step, extent(step).start, guards),
                    Stmt::Macro(call) => checks.proof_macro(&call.mac, extent(call).start, guards),
                    Stmt::Item(_) => {}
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

    pub(super) fn take_for_granted(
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
}
