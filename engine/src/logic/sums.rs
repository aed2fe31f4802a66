//! Integers as sums of multiples of atoms, with what is known of their bounds. That shows where
//! machine arithmetic does not wrap, and gives each comparison one readable form.

use std::collections::BTreeMap;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use refute_specs::{Expr, Operator};
use rustc_hash::FxHashMap;

/// Both ends count.
pub(super) type Bounds = (BigInt, BigInt);
/// Factors, by the numbers of their atoms. None is zero.
type Multiples = BTreeMap<usize, BigInt>;

#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Sum {
    multiples: Multiples,
    pub constant: BigInt,
}

impl<T: Into<BigInt>> From<T> for Sum {
    fn from(constant: T) -> Self {
        Self { multiples: Multiples::new(), constant: constant.into() }
    }
}

impl Sum {
    pub fn as_constant(&self) -> Option<&BigInt> {
        self.multiples.is_empty().then_some(&self.constant)
    }

    pub fn plus(mut self, other: Self) -> Self {
        for (atom, factor) in other.multiples {
            *self.multiples.entry(atom).or_default() += factor;
        }
        self.multiples.retain(|_, factor| !factor.is_zero());
        Self { constant: self.constant + other.constant, ..self }
    }

    pub fn times(self, by: &BigInt) -> Self {
        let multiples = self.multiples.into_iter().map(|(atom, factor)| (atom, factor * by));
        Self {
            multiples: multiples.filter(|_| !by.is_zero()).collect(),
            constant: self.constant * by,
        }
    }

    pub fn minus(self, other: Self) -> Self {
        self.plus(other.times(&(-1).into()))
    }

    /// Rounded down, if the divisor is positive and divides each factor.
    pub fn divided(&self, by: &BigInt) -> Option<Self> {
        (by.is_positive() && self.multiples.values().all(|factor| factor.is_multiple_of(by))).then(
            || Self {
                multiples: self
                    .multiples
                    .iter()
                    .map(|(atom, factor)| (*atom, factor / by))
                    .collect(),
                constant: self.constant.div_floor(by),
            },
        )
    }

    /// Of its factors. One if there are none.
    fn divisor(&self) -> BigInt {
        self.multiples
            .values()
            .fold(BigInt::zero(), |common, factor| common.gcd(factor))
            .max(BigInt::one())
    }

    /// It is negative just where this is.
    fn reduced(&self) -> Self {
        self.divided(&self.divisor()).expect("it divides each factor")
    }
}

#[derive(Clone, Default)]
pub(super) struct Sums {
    atoms: Vec<(Expr, Bounds)>,
    numbers: FxHashMap<Expr, usize>,
    /// Those of several atoms that are known not to be negative.
    naturals: Vec<Sum>,}

impl Sums {
    pub fn atom(&mut self, value: Expr, bounds: Bounds) -> Sum {
        let number = *self.numbers.entry(value.clone()).or_insert(self.atoms.len());
        if number == self.atoms.len() {
            self.atoms.push((value, bounds));
        }
        Sum { multiples: [(number, BigInt::one())].into(), constant: BigInt::zero() }
    }

    /// By the bounds of its atoms alone.
    fn plain_floor(&self, sum: &Sum) -> BigInt {
        let least = |(&atom, factor): (&usize, &BigInt)| {
            let (low, high) = &self.atoms[atom].1;
            factor * if factor.is_positive() { low } else { high }
        };
        sum.multiples.iter().map(least).sum::<BigInt>() + &sum.constant
    }

    /// It may take away a multiple of one natural sum, to cancel an atom.
    fn floor(&self, sum: &Sum) -> BigInt {
        let without = |natural: &Sum| {
            let cancelling = natural.multiples.iter().filter_map(|(atom, factor)| Some(sum.multiples.get(atom)? / factor));
            let floors = cancelling.filter(BigInt::is_positive).map(|times| self.plain_floor(&sum.clone().minus(natural.clone().times(&times))));
            floors.max()
        };
        self.naturals.iter().filter_map(without).fold(self.plain_floor(sum), BigInt::max)
    }

    pub fn bounds(&self, sum: &Sum) -> Bounds {
        (self.floor(sum), -self.floor(&Sum::default().minus(sum.clone())))
    }

    /// Learns that the sum is not negative.
    pub fn learn(&mut self, sum: &Sum) {
        let sum = sum.reduced();
        if sum.multiples.len() > 1 && !self.naturals.contains(&sum) {
 self.naturals.push(sum.clone());
}
for (&atom, factor) in &sum.multiples {
            let mut rest = sum.clone();
            rest.multiples.remove(&atom);
            let (least, (low, high)) = (-self.bounds(&rest).1, &mut self.atoms[atom].1);
            match factor.is_positive() {
                true => *low = low.clone().max(least.div_ceil(factor)),
                false => *high = high.clone().min(least.div_floor(factor)),
            }
        }
    }

    /// Its positive terms, and its negative ones without their signs.
    fn sides(&self, sum: &Sum) -> [Vec<Expr>; 2] {
        [true, false].map(|is_positive| {
            let term = |(&atom, factor): (&usize, &BigInt)| match (
                self.atoms[atom].0.clone(),
                factor.abs(),
            ) {
                (atom, factor) if factor.is_one() => atom,
                (atom, factor) => Expr::Int(factor).binary(Operator::Multiply, atom),
            };
            let constant = (!sum.constant.is_zero() && sum.constant.is_positive() == is_positive)
                .then(|| Expr::Int(sum.constant.abs()));
            sum.multiples
                .iter()
                .filter(|(_, factor)| factor.is_positive() == is_positive)
                .map(term)
                .chain(constant)
                .collect()
        })
    }

    pub fn expression(&self, sum: &Sum) -> Expr {
        if let Some(constant) = sum.as_constant() {
            return Expr::Int(constant.clone());
        }
        let [added, taken] = self.sides(sum);
        taken.into_iter().fold(total(added), |rest, term| rest.binary(Operator::Subtract, term))
    }

    /// That `-sum` and zero stand in this relation, with the terms on the sides where they are positive.
    fn relation(&self, operator: Operator, sum: &Sum) -> Expr {
        let constant = Expr::Int(sum.constant.clone());
        let [right, left] = self.sides(&Sum { constant: BigInt::zero(), ..sum.clone() });
        match (left.is_empty(), right.is_empty()) {
            (_, true) => total(left).binary(operator, constant),
            (true, _) if operator == Operator::AtMost => {
                total(right).binary(Operator::AtLeast, Expr::Int(-&sum.constant))
            }
            (true, _) => total(right).binary(operator, Expr::Int(-&sum.constant)),
            _ if operator == Operator::AtMost && sum.constant == (-1).into() => {
                total(left).binary(Operator::Less, total(right))
            }
            _ => {
                let [right, left] = self.sides(sum);
                total(left).binary(operator, total(right))
            }
        }
    }

    pub fn is_natural(&self, sum: &Sum) -> Expr {
        match self.bounds(sum) {
            (low, _) if !low.is_negative() => Expr::Bool(true),
            (_, high) if high.is_negative() => Expr::Bool(false),
            _ => self.relation(Operator::AtMost, &sum.reduced()),
        }
    }

    pub fn is_zero(&self, sum: &Sum, is_so: bool) -> Expr {
        match sum.as_constant() {
            _ if !sum.constant.is_multiple_of(&sum.divisor()) => Expr::Bool(!is_so),
            Some(constant) => Expr::Bool(constant.is_zero() == is_so),
            None => self
                .relation(if is_so { Operator::Equal } else { Operator::NotEqual }, &sum.reduced()),
        }
    }
}

fn total(terms: Vec<Expr>) -> Expr {
    terms.into_iter().reduce(|a, b| a.binary(Operator::Add, b)).unwrap_or(Expr::int(0))
}
