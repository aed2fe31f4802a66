//! Attacks a sequent before any time is spent on proving it.

use std::time::Duration;

use fastrand::Rng;
use refute_specs::program::Variable;
use refute_specs::{BigInt, Expr, Operator, Type};

use crate::checker::Arithmetic;
use crate::evaluate::{Assignment, Value};
use crate::kernel::Kernel;
use crate::proof::Move;
use crate::sequent::Sequent;

const TRIES: usize = 1500;
/// A hypothesis with such a constant may need a sequence of that length.
const LONG: std::ops::RangeInclusive<usize> = 6..=128;
const PATIENCE: Duration = Duration::from_millis(500);
/// As many as the checker's sequences have items, and one for their end.
const UNFOLDINGS: usize = 5;

/// Small, and now and then at an end of its type.
pub fn random(variable: &Variable, random: &mut Rng) -> Value {
    let (reach, has_extremes) = (random.i64(1..=6), random.u8(..8) == 0);
    let mut scalar = |ty: &Type| match (ty, &variable.limits) {
        (Type::Bool, _) => Value::Bool(random.bool()),
        (_, Some((low, high))) if has_extremes && random.bool() => {
            Value::Int(if random.bool() { low.clone() } else { high.clone() })
        }
        (_, limits) => {
            let value = BigInt::from(if random.u8(..5) == 0 {
                random.i64(-reach..=0)
            } else {
                random.i64(0..=reach)
            });
            Value::Int(limits.clone().map_or(value.clone(), |(low, high)| value.clamp(low, high)))
        }
    };
    let Type::Seq(item) = &variable.ty else { return scalar(&variable.ty) };
    let mut items = Vec::from_iter((0..5).map(|_| scalar(item)));
    items.truncate(random.usize(..=5));
    if random.u8(..3) == 0 {
        items.sort();
    }
    Value::Seq(items)
}

/// If a fact says that a variable equals something, makes that so.
pub fn oblige(kernel: &Kernel<'_>, fact: &Expr, variables: &[&Variable], values: &mut Assignment) {
    let Expr::Binary(Operator::Equal, a, b) = fact else { return };
    for (side, other) in [(a, b), (b, a)] {
        if let Some(variable) = variables.iter().find(|each| **side == Expr::variable(&each.name))
            && let Some(Value::Int(value)) = values.value(other, &kernel.definitions)
            && variable.limits.as_ref().is_none_or(|(low, high)| *low <= value && value <= *high)
        {
            values.0.insert(variable.name.clone(), Value::Int(value));
            return;
        }
    }
}

impl Kernel<'_> {
    pub fn breaks(&self, values: &Assignment, sequent: &Sequent) -> bool {
        sequent.hypotheses.iter().all(|fact| values.truth(fact, &self.definitions) == Some(true))
            && values.truth(&sequent.conclusion, &self.definitions) == Some(false)
    }

    /// Values from the checker, with each call worked out as far as short sequences need.
    pub fn suspect(&self, sequent: &Sequent) -> Option<Assignment> {
        let moves = Vec::from_iter(self.functions_in(sequent).into_iter().map(Move::Unfold));
        let unfolded = moves
            .iter()
            .cycle()
            .take(moves.len() * UNFOLDINGS)
            .try_fold(sequent.clone(), |sequent, each| self.apply(&sequent, each, None))
            .ok()?;
        let answer = (!self.is_spent()).then(|| {
            self.checker.suspect(self.question(&unfolded, Arithmetic::Nonlinear, PATIENCE))
        })?;
        answer.map_err(|trouble| self.trouble.set(trouble)).ok()?
    }

    /// Values that meet the hypotheses and not the conclusion.
    pub fn attack(&self, sequent: &Sequent) -> Option<Assignment> {
        let used = Vec::from_iter(
            sequent
                .variables
                .iter()
                .filter(|each| sequent.formulas().any(|formula| formula.mentions(&each.name))),
        );
        let mut source = Rng::with_seed(0);
        let constants = sequent.hypotheses.iter().flat_map(Expr::descendants);
        let lengths = Vec::from_iter(constants.filter_map(|part| match part {
            Expr::Int(value) => usize::try_from(value).ok().filter(|length| LONG.contains(length)),
            _ => None,
        }));
        let tried = (0..TRIES).take_while(|_| !self.is_spent()).map(|_| {
            let mut values = Assignment(
                used.iter().map(|each| (each.name.clone(), random(each, &mut source))).collect(),
            );
            if let Some(length) = source.choice(&lengths).filter(|_| source.u8(..16) == 0) {
                for value in values.0.values_mut() {
                    if let Value::Seq(items) = value {
                        *items = items.iter().cloned().cycle().take(length + 1).collect();
                    }
                }
            }
            sequent.hypotheses.iter().for_each(|fact| oblige(self, fact, &used, &mut values));
            values
        });
        // The shortest of the first few reads best.
        let found = tried
            .filter(|values| self.breaks(values, sequent))
            .take(20)
            .min_by_key(|values| values.to_string().len());
        found.or_else(|| self.suspect(sequent).filter(|values| self.breaks(values, sequent)))
    }
}
