//! Integer terms, which both encodings write as SMT-LIB's own integers.

use std::fmt;

use num_bigint::BigInt;
use num_traits::Signed;
use rustc_hash::FxHashMap;

use super::algebra::{Algebra, Integer};
use super::script::Name;
use crate::term::{Division, IntegerOp, Node, Term, limits};

#[derive(Clone)]
pub enum Number {
    /// It shares its products and quotients with the machine arithmetic that it specifies.
    Limited(Integer),
    Unlimited(Name),
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Limited(integer) => integer.fmt(out),
            Self::Unlimited(name) => name.fmt(out),
        }
    }
}

#[derive(Default)]
pub struct Numbers {
    terms: FxHashMap<Term, Number>,
    divisions: FxHashMap<(Division, Term, Term), [Number; 2]>,
}

/// An encoding of bit-vector terms, which thereby has one of integer terms.
pub trait Unbounded {
    fn algebra(&mut self) -> &mut Algebra;
    fn numbers(&mut self) -> &mut Numbers;
    fn truth(&mut self, condition: Term) -> Name;
    fn widened(&mut self, bits: Term, is_signed: bool) -> Integer;

    fn relation(&mut self, op: IntegerOp, [a, b]: [Term; 2]) -> String {
        let relation = if op == IntegerOp::Less { "<" } else { "=" };
        format!("({relation} {} {})", self.number(a), self.number(b))
    }

    /// The value of `bits`, which narrows `integer`.
    fn narrowed(&mut self, bits: Term, integer: Term, is_signed: bool) -> Integer {
        let (value, (low, high)) = (self.number(integer), limits(bits.width(), is_signed));
        let [least, most] = [&low, &high].map(|limit| Integer::from(limit.clone()));
        match value {
            Number::Limited(value) if value.is_within(&low, &high) => value,
            _ => {
                let text = format!("(ite (<= {least} {value} {most}) {value} 0)");
                self.algebra().bind(text, low, high)
            }
        }
    }

    fn number(&mut self, term: Term) -> Number {
        if let Some(known) = self.numbers().terms.get(&term) {
            return known.clone();
        }
        let number = match term.node() {
            Node::Ite(test, yes, no) => match (self.truth(test), self.number(yes), self.number(no))
            {
                (test, Number::Limited(yes), Number::Limited(no)) => {
                    Number::Limited(self.algebra().choose(test, &yes, &no))
                }
                (test, yes, no) => self.unlimited(format!("(ite {test} {yes} {no})")),
            },
            Node::Integer(IntegerOp::Unknown, [variable, _]) => {
                Number::Unlimited(self.algebra().script.declare_unknown(variable, "Int"))
            }
            Node::Integer(IntegerOp::Widen { is_signed }, [bits, _]) => {
                Number::Limited(self.widened(bits, is_signed))
            }
            Node::Integer(IntegerOp::Quotient(kind), [a, b]) => self.divided(kind, a, b)[0].clone(),
            Node::Integer(IntegerOp::Remainder(kind), [a, b]) => {
                self.divided(kind, a, b)[1].clone()
            }
            Node::Integer(op, [a, b]) => self.combined(op, a, b),
            _ => Number::Limited(term.as_integer().expect("the rest are constants").into()),
        };
        self.numbers().terms.insert(term, number.clone());
        number
    }

    fn unlimited(&mut self, text: String) -> Number {
        Number::Unlimited(self.algebra().script.bind(text))
    }

    fn combined(&mut self, op: IntegerOp, a: Term, b: Term) -> Number {
        let (symbol, limited): (_, fn(&mut Algebra, &Integer, &Integer) -> Integer) = match op {
            IntegerOp::Add => ('+', Algebra::add),
            IntegerOp::Sub => ('-', Algebra::sub),
            IntegerOp::Mul => ('*', Algebra::mul),
            _ => unreachable!("{op:?} is not a sum or a product"),
        };
        match (self.number(a), self.number(b)) {
            (Number::Limited(a), Number::Limited(b)) => {
                Number::Limited(limited(self.algebra(), &a, &b))
            }
            (a, b) => self.unlimited(format!("({symbol} {a} {b})")),
        }
    }

    /// The quotient and the remainder.
    fn divided(&mut self, kind: Division, top: Term, bottom: Term) -> [Number; 2] {
        if let Some(known) = self.numbers().divisions.get(&(kind, top, bottom)) {
            return known.clone();
        }
        let (a, b) = (self.number(top), self.number(bottom));
        let (algebra, is_truncating) = (self.algebra(), kind == Division::Truncating);
        let results = match (&a, &b) {
            (Number::Limited(a), Number::Limited(b))
                if is_truncating || !(a.low.is_negative() || b.low.is_negative()) =>
            {
                let may_be_zero = b.low <= BigInt::ZERO && BigInt::ZERO <= b.high;
                <[Integer; 2]>::from(algebra.divide_signed(a, b))
                    .map(|result| match may_be_zero {
                        true => algebra.choose(format_args!("(= {b} 0)"), &0.into(), &result),
                        false => result,
                    })
                    .map(Number::Limited)
            }
            _ => {
                let [quotient, rest] = [(); 2].map(|()| algebra.script.declare("Int"));
                let size = match is_truncating {
                    true => format!("(ite (< {a} 0) (- {rest}) {rest})"),
                    false => rest.to_string(),
                };
                algebra.script.assert(format_args!(
                    "(ite (= {b} 0) (= 0 {quotient} {rest}) \
                     (and (= {a} (+ (* {quotient} {b}) {rest})) (<= 0 {size}) (< {size} (abs {b}))))"
                ));
                [quotient, rest].map(Number::Unlimited)
            }
        };
        self.numbers().divisions.insert((kind, top, bottom), results.clone());
        results
    }
}
