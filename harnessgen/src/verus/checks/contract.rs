//! A function's own clauses, and those that it has from its trait.

use refute_specs::{Expr, Operator, Pattern};
use verus_syn::visit::Visit;
use verus_syn::{FnArgKind, Pat, ReturnType, Signature};

use super::{CLAUSES, Check, Checks, ClaimKind, assumption};
use crate::Change;
use crate::expand::{Contract, Verus};
use crate::verus::index::{Function, Home};
use crate::verus::invariants::Invariants;
use crate::verus::lower::{self, Lowered, Lowering, Meaning, Moment};
use crate::verus::{Part, Why, extent, is_marked, mentions};

const RESULT: &str = "__refute_result";

/// Declares the parameters as this signature names them.
pub(in crate::verus) fn declare_parameters(lowering: &mut Lowering, signature: &Signature) {
    for (index, input) in signature.inputs.iter().enumerate() {
        let (ty, is_mutable) = match &input.kind {
            FnArgKind::Receiver(own) => (&own.ty, own.mutability.is_some()),
            FnArgKind::Typed(typed) => {
                (&typed.ty, matches!(&*typed.pat, Pat::Ident(name) if name.mutability.is_some()))
            }
        };
        let change = match (mentions(quote::quote!(#ty), "mut"), is_mutable) {
            (true, _) => lower::Change::ThroughReference,
            (false, true) => lower::Change::Locally,
            (false, false) => lower::Change::Never,
        };
        match &input.kind {
            FnArgKind::Receiver(_) => {
                lowering.declare(&"self", Meaning::Parameter { index, change }, None)
            }
            FnArgKind::Typed(typed) => match &*typed.pat {
                Pat::Ident(name) => {
                    lowering.declare(&name.ident, Meaning::Parameter { index, change }, Some(ty))
                }
                pattern if mentions(quote::quote!(#typed), "mut") => lowering.declare_all(
                    pattern,
                    &Meaning::Unknown("a parameter that changes is a pattern".to_owned()),
                ),
                pattern => lowering.declare_all(pattern, &Meaning::Live),
            },
        }
    }
}

/// Each `ensures`, and `returns` as one more, which is marked true.
pub(in crate::verus) fn postconditions(signature: &Signature) -> Vec<(&verus_syn::Expr, bool)> {
    let ensures = signature
        .spec
        .ensures
        .iter()
        .flat_map(|all| &all.exprs.exprs)
        .map(|clause| (clause, false));
    ensures
        .chain(
            signature
                .spec
                .returns
                .iter()
                .flat_map(|all| &all.exprs.exprs)
                .map(|clause| (clause, true)),
        )
        .collect()
}

pub(in crate::verus) fn preconditions(signature: &Signature) -> Vec<&verus_syn::Expr> {
    signature.spec.requires.iter().flat_map(|all| &all.exprs.exprs).collect()
}

fn result(place: &str) -> lower::Variable {
    lower::Variable {
        written: RESULT.to_owned(),
        meaning: Meaning::Kept(place.to_owned()),
        declared: lower::Declared::Other,
    }
}

/// `place` has the result in the running code.
pub(in crate::verus) fn postcondition(
    lowering: &mut Lowering,
    signature: &Signature,
    (clause, is_value): (&verus_syn::Expr, bool),
    place: &str,
) -> Result<Expr, Why> {
    let result = |lowering: &mut Lowering| lowering.value_of(&result(place), false);
    match &signature.output {
        _ if is_value => {
            Ok(result(lowering)?.binary(Operator::Equal, lowering.expression(clause)?))
        }
        ReturnType::Type(_, _, Some(named), ty) => match &named.1 {
            Pat::Ident(name) => {
                lowering.declare(&name.ident, Meaning::Kept(place.to_owned()), Some(ty));
                lowering.expression(clause)
            }
            pattern => {
                let (result, pattern): (Expr, Pattern) =
                    (result(lowering)?, lowering.irrefutable(pattern)?);
                Ok(Expr::Let(pattern, result.into(), lowering.expression(clause)?.into()))
            }
        },
        _ => lowering.expression(clause),
    }
}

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
        let mut is_bare = !has_contract && !(refusal.is_some() && makes_claims(body));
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
                    Check::Always(&format!("the postcondition of `{name}` does not hold")),
                    &lowered,
                    part,
                );
            }
        }
        self.check_type_invariants(end);
        self.insert(end, format!(" {CLAUSES}::finish(&__refute_call); {RESULT} "), Some(whole));
        let kept = self.parameters.iter().enumerate().filter(|(_, (_, is_needed))| *is_needed);
        let kept = String::from_iter(kept.map(|(index, (place, _))| {
            format!(" let __refute_entry_{index} = ::kani::spec::lift!({place}); ")
        }));
        self.change(Change { rank: i64::MIN, ..Change::insert(start, kept) }, Some(whole));
    }

    /// Starts on the clauses of this signature.
    fn enter(&mut self, source: &Function<'a>, moment: Moment) {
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

    /// That a variable keeps the invariants of its type. `None` if there are none.
    fn type_invariants(
        &mut self,
        variable: &lower::Variable,
        ty: &verus_syn::Type,
        part: Part,
    ) -> Option<Result<Lowered, Why>> {
        let (invariants, ty) = (
            Invariants { theory: self.theory, own: &self.lowering.index.invariants },
            self.lowering.ty(ty),
        );
        invariants.of(Expr::Bool(true), &ty)?;
        Some(self.lower(part, |lowering| {
            Ok(invariants.of(lowering.value_of(variable, false)?, &ty).unwrap_or(Expr::Bool(true)))
        }))
    }

    /// Each parameter, with its type.
    fn inputs(&self) -> Vec<(lower::Variable, &'a verus_syn::Type)> {
        let types = self.function.signature.inputs.iter().map(|input| match &input.kind {
            FnArgKind::Receiver(own) => &*own.ty,
            FnArgKind::Typed(typed) => &*typed.ty,
        });
        let unnamed = lower::Variable {
            written: "_".to_owned(),
            meaning: Meaning::Unknown("a parameter is a pattern".to_owned()),
            declared: lower::Declared::Other,
        };
        self.parameters
            .iter()
            .map(|(place, _)| self.lowering.variable(place).unwrap_or(&unnamed).clone())
            .zip(types)
            .collect()
    }

    /// Verus has shown these of every value, so the harness must make no other.
    fn assume_type_invariants(&mut self, at: usize) {
        self.enter(self.function, Moment::Entry);
        for (number, (variable, ty)) in self.inputs().into_iter().enumerate() {
            let part = self.part(at, 2 + number);
            let Some(lowered) = self.type_invariants(&variable, ty, part) else { continue };
            let range = extent(&self.function.signature.inputs[number]);
            let condition = format!(
                "!{CLAUSES}::is_harnessed(&__refute_call) || {}",
                self.given(range, &lowered)
            );
            let statement = format!("`{}` keeps the invariants of its type", variable.written);
            self.insert(
                at,
                assumption(
                    "",
                    "type_invariant",
                    &statement,
                    "`type_invariant` states them",
                    &condition,
                ),
                lowered.is_ok().then_some(part),
            );
        }
    }

    /// Of all that the caller gets back.
    fn check_type_invariants(&mut self, at: usize) {
        self.enter(self.function, Moment::Exit);
        let signature = self.function.signature;
        let mut values =
            Vec::from_iter(self.inputs().into_iter().zip(signature.inputs.iter().map(extent)));
        values.retain(|((variable, _), _)| {
            matches!(
                variable.meaning,
                Meaning::Parameter { change: lower::Change::ThroughReference, .. }
            )
        });
        if let ReturnType::Type(.., ty) = &signature.output {
            values.push(((result(RESULT), ty), extent(ty)));
        }
        for ((variable, ty), range) in values {
            let part = self.part(range.start, 1);
            let Some(lowered) = self.type_invariants(&variable, ty, part) else { continue };
            let claim = self.describe(ClaimKind::Postcondition, self.function.home, range);
            self.check(
                at,
                claim,
                Check::Always("the invariant of a type does not hold on return"),
                &lowered,
                part,
            );
        }
    }
}
