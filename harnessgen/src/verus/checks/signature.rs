//! What a signature says: its parameters, and its clauses.

use refute_specs::{Expr, Operator, Pattern};
use verus_syn::{FnArgKind, Pat, ReturnType, Signature};

use crate::verus::lower::{self, Lowering, Meaning};
use crate::verus::{Why, mentions};

/// The variable that the checks keep a function's result in.
pub(super) const RESULT: &str = "__refute_result";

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

pub(super) fn result(place: &str) -> lower::Variable {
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
