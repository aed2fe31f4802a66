//! The invariants of types, which hold of all that goes into a function and comes out of it.

use refute_specs::Expr;
use verus_syn::{FnArgKind, ReturnType};

use super::signature::{RESULT, result};
use super::{CLAUSES, Check, Checks, ClaimKind, assumption};
use crate::verus::invariants::Invariants;
use crate::verus::lower::{self, Lowered, Meaning, Moment};
use crate::verus::{Part, Why, extent};

impl<'a> Checks<'a, '_> {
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
    pub(super) fn assume_type_invariants(&mut self, at: usize) {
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
    pub(super) fn check_type_invariants(&mut self, at: usize) {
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
