//! A function's own clauses, and those that it has from its trait.

use verus_syn::visit::Visit;
use verus_syn::{FnArgKind, Pat, ReturnType, Signature};

use super::signature::{RESULT, declare_parameters, postcondition, postconditions, preconditions};
use super::{CLAUSES, Check, Checks, ClaimKind, assumption};
use crate::Change;
use crate::expand::{Contract, Verus};
use crate::verus::index::{Function, Home};
use crate::verus::lower::Moment;
use crate::verus::{Part, extent, is_marked, mentions};

fn makes_claims(body: &verus_syn::Block) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr(&mut self, inner: &verus_syn::Expr) {
            use verus_syn::{Expr::*, ExprUnary, UnOp};
            self.0 |= matches!(
                inner,
                Assert(_) | AssertForall(_) | Unary(ExprUnary { op: UnOp::Proof(_), .. })
            );
            verus_syn::visit::visit_expr(self, inner);
        }

        fn visit_specification(&mut self, _: &verus_syn::Specification) {
            self.0 = true;
        }
    }
    let mut finder = Finder(false);
    finder.visit_block(body);
    finder.0
}

impl<'a> Checks<'a, '_> {
    pub(super) fn contract(mut self) {
        let (function, first_claim) = (*self.function, self.out.claims.len());
        let Function { signature, body: Some(body), home, .. } = function else { return };
        let (name, whole) = (&signature.ident, self.part(extent(&signature.ident).start, 0));
        let sources = Vec::from_iter(
            self.lowering.index.declaration(&function).into_iter().chain([function]),
        );
        let texts = |clauses: &dyn Fn(&'a Signature) -> Vec<&'a verus_syn::Expr>| {
            Vec::from_iter(sources.iter().flat_map(|source| {
                clauses(source.signature)
                    .into_iter()
                    .map(|clause| source.home.blocks.quote(extent(clause)))
            }))
        };
        let (requires, ensures) = (
            texts(&preconditions),
            texts(&|signature| {
                postconditions(signature).into_iter().map(|(clause, _)| clause).collect()
            }),
        );
        let lines = sources.iter().flat_map(|source| {
            preconditions(source.signature).into_iter().map(|clause| {
                (source.home.file == home.file)
                    .then(|| home.blocks.position(extent(clause).start).0)
            })
        });
        let lines = lines.collect();
        let has_contract = !requires.is_empty() || !ensures.is_empty();
        self.out.claims.push(self.describe(
            ClaimKind::Function,
            home,
            function.start..extent(body).end,
        ));

        let refusal = signature
            .asyncness
            .map(|_| "it is `async`".to_owned())
            .or(self.refusals.get(&whole).cloned());
        let is_plain_constant =
            signature.constness.is_some() && !has_contract && !makes_claims(body);
        let mut is_bare = !(has_contract || refusal.is_some() && makes_claims(body));
        if refusal.is_some() || is_plain_constant {
            self.out.unchecked += 1;
        } else {
            if let Some(keyword) = &signature.constness {
                self.change(Change::replace(extent(keyword), "     "), None);
                self.out.constant_functions.push((name.to_string(), whole));
            }
            self.wrap_body(&sources, body, whole);
            is_bare &= self.out.claims.len() == first_claim + 1;
        }
        if !is_plain_constant {
            let contract = Contract {
                requires,
                ensures,
                has_frame: false,
                verus: Some(Verus { is_bare, refusal, lines }),
            };
            let json = serde_json::to_string(&contract).expect("a contract is plain data");
            self.change(
                Change {
                    rank: i64::MAX,
                    ..Change::insert(function.start, format!("#[::kani::__verus({json:?})] "))
                },
                None,
            );
        }
    }

    fn wrap_body(&mut self, sources: &[Function<'a>], body: &'a verus_syn::Block, whole: Part) {
        let Function { signature, attributes, .. } = *self.function;
        let (name, braces) = (&signature.ident, body.brace_token.span);
        let (start, end) = (braces.open().byte_range().end, braces.close().byte_range().start);
        let place = |input: &verus_syn::FnArg| match &input.kind {
            FnArgKind::Receiver(_) => "self".to_owned(),
            FnArgKind::Typed(typed) if let Pat::Ident(name) = &*typed.pat => name.ident.to_string(),
            FnArgKind::Typed(_) => "__refute_unnamed".to_owned(),
        };
        self.parameters = signature.inputs.iter().map(|input| (place(input), false)).collect();

        self.assume_type_invariants(start);
        if let Some(name) = self.lowering.index.foreign_trait(self.function) {
            let claim = self.describe(
                ClaimKind::Precondition,
                self.function.home,
                extent(&signature.ident),
            );
            let unseen = format!(
                " if {CLAUSES}::is_harnessed(&__refute_call) {{ {}.given({}); }} ",
                claim.clause(""),
                self.closure(&Err(format!(
                    "`{name}` may have preconditions that are declared elsewhere"
                )))
            );
            self.insert(start, unseen, None);
        }
        for source in sources {
            for clause in preconditions(source.signature) {
                self.enter(source, Moment::Entry);
                let part = self.inherited_part(source, clause);
                let lowered = self.lower(part, |lowering| lowering.expression(clause));
                let claim = self.describe(ClaimKind::Precondition, source.home, extent(clause));
                self.check(
                    start,
                    claim,
                    Check::OfCaller(&format!("the precondition of `{name}` does not hold")),
                    &lowered,
                    part,
                );
            }
        }
        if is_marked(attributes, "external_body") {
            let statement = format!("Verus takes the contract of `{name}` on trust");
            self.insert(
                start,
                assumption(
                    &format!("external_body_{name}"),
                    "stub",
                    &statement,
                    "it is `external_body`; its body is run and checked all the same",
                    "true",
                ),
                None,
            );
            if let [only] = &body.stmts[..]
                && ["unimplemented!", "todo!"]
                    .iter()
                    .any(|stub| crate::compact(only).starts_with(stub))
            {
                self.insert(
                    start,
                    format!(
                        " if true {{ ::kani::internal::unsupported({:?}); }} ",
                        format!("`{name}`, which has no real body")
                    ),
                    None,
                );
            }
        }
        // A reference that is handed back must outlive the closure.
        let capture = if matches!(&signature.output, ReturnType::Type(.., ty) if mentions(quote::quote!(#ty), "mut"))
        {
            "move"
        } else {
            ""
        };
        let output = match &signature.output {
            ReturnType::Type(.., ty)
                if !mentions(quote::quote!(#ty), "impl")
                    && !mentions(quote::quote!(#ty), "spec_fn") =>
            {
                format!("-> {}", quote::quote!(#ty))
            }
            _ => String::new(),
        };
        self.insert(
            start,
            format!(
                " let {RESULT} = __refute_call.run({:?}, {capture} || {output} {{ ",
                format!("{name}()")
            ),
            Some(whole),
        );
        self.enter(self.function, Moment::Midway);
        self.visit_block(body);
        self.close(end, " }); ".to_owned(), Some(whole));
        for source in sources {
            for each in postconditions(source.signature) {
                self.enter(source, Moment::Exit);
                let part = self.inherited_part(source, each.0);
                let lowered = self.lower(part, |lowering| {
                    postcondition(lowering, source.signature, each, RESULT)
                });
                let claim = self.describe(ClaimKind::Postcondition, source.home, extent(each.0));
                self.check(
                    end,
                    claim,
                    Check::OfResult(&format!("the postcondition of `{name}` does not hold")),
                    &lowered,
                    part,
                );
            }
        }
        self.check_type_invariants(end);
        self.insert(end, format!(" {CLAUSES}::finish(&__refute_call); {RESULT} "), Some(whole));
        let kept = self.parameters.iter().enumerate().filter(|(_, (_, is_needed))| *is_needed);
        let kept = String::from_iter(kept.map(|(index, (place, _))| {
            format!(
                " let __refute_entry_{index} = {CLAUSES}::Ghost::new(|| ::kani::logic::describe(&{place}), || ::kani::spec::lift!({place})); "
            )
        }));
        self.change(Change { rank: i64::MIN, ..Change::insert(start, kept) }, Some(whole));
    }

    /// Starts on the clauses of this signature.
    pub(super) fn enter(&mut self, source: &Function<'a>, moment: Moment) {
        self.lowering.scope.clear();
        (self.lowering.home, self.lowering.moment) =
            (Home { within: self.function.home.within, ..source.home }, moment);
        declare_parameters(&mut self.lowering, source.signature);
    }

    /// A trait's clause may compile for one type and not for another.
    fn inherited_part(&self, source: &Function, clause: &verus_syn::Expr) -> Part {
        match std::ptr::eq(source.signature, self.function.signature) {
            true => self.part(extent(clause).start, 0),
            false => self.part(self.function.start, extent(clause).start),
        }
    }
}
