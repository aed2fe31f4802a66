//! Sums of multiples of unknowns, in a normal form. Digits that are taken apart by division and put
//! together again cancel here, where a solver for integers would search.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_bigint::BigInt;
use num_traits::Zero;

use super::script::Name;

/// A longer sum is kept as one unknown.
const MOST_ADDENDS: usize = 64;

/// The factor of each unknown, and under `None` the constant. Zeros are left out.
#[derive(Clone, Debug, Default)]
pub struct Linear(Rc<BTreeMap<Option<Name>, BigInt>>);

impl Linear {
    pub fn unknown(name: Name) -> Self {
        Self(Rc::new([(Some(name), 1.into())].into()))
    }

    pub fn constant(value: BigInt) -> Self {
        Self(Rc::new((!value.is_zero()).then_some((None, value)).into_iter().collect()))
    }

    pub fn as_constant(&self) -> Option<BigInt> {
        self.0.keys().all(Option::is_none).then(|| self.0.get(&None).cloned().unwrap_or_default())
    }

    /// `self + factor * other`, if that is short enough.
    pub fn plus(&self, factor: &BigInt, other: &Self) -> Option<Self> {
        let mut sum = (*self.0).clone();
        for (&name, theirs) in other.0.iter() {
            *sum.entry(name).or_default() += factor * theirs;
        }
        sum.retain(|_, factor| !factor.is_zero());
        (sum.len() <= MOST_ADDENDS).then(|| Self(Rc::new(sum)))
    }

    /// The quotient, rounded down, if the positive divisor goes into every unknown's factor.
    pub fn divided(&self, divisor: &BigInt) -> Option<Self> {
        let part = |(&name, factor): (&Option<Name>, &BigInt)| {
            let (quotient, rest) = num_integer::Integer::div_mod_floor(factor, divisor);
            (name.is_none() || rest.is_zero()).then_some((name, quotient))
        };
        let mut parts: BTreeMap<_, _> = self.0.iter().map(part).collect::<Option<_>>()?;
        parts.retain(|_, factor| !factor.is_zero());
        Some(Self(Rc::new(parts)))
    }
}
