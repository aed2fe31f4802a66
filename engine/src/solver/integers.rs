//! The encoding for arithmetic: unbounded integers.
//!
//! A term becomes any integer congruent to it, and is brought into its signed or unsigned range
//! only where an operation needs that. Intervals show when that costs nothing. Floats and wide
//! bitwise operations are left free, so a model is only a guess until it has been evaluated.

use num_bigint::BigInt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{Algebra, Integer, power_of_two};
use super::script::{Name, Script};
use super::unbounded::{Numbers, Unbounded};
use crate::facts::Facts;
use crate::term::{Binary, Compare, IntegerOp, Node, Overflow, Term, mask, signed};

/// Bitwise operations on two unknowns are spelt out up to this many open bits.
const MOST_BITS: u32 = 16;
/// How many earlier divisions each one is compared with.
const MOST_RELATED: usize = 4;

pub fn encode(conditions: &[Term]) -> Script {
    let Some(mut encoder) = Encoder::assuming(conditions) else {
        let mut script = Script::default();
        script.assert("false");
        return script;
    };
    for &condition in conditions {
        let name = encoder.condition(condition);
        encoder.algebra.script.assert(name);
    }
    encoder.algebra.script
}

/// Whether one of `new`, which follow from the conditions, says that two equal sums differ.
pub fn refutes(conditions: &[Term], new: &[Term]) -> bool {
    let differing = |condition: &Term| match condition.node() {
        Node::Not(equal) if let Node::Compare(Compare::Eq, a, b) = equal.node() => {
            Some([a, b]).filter(|_| !b.is_constant() && equal.theories().scaling)
        }
        _ => None,
    };
    let pairs: Vec<[Term; 2]> = new.iter().filter_map(differing).collect();
    !pairs.is_empty()
        && Encoder::assuming(conditions).is_none_or(|mut encoder| {
            pairs.into_iter().any(|pair| {
                let [a, b] = pair.map(|side| encoder.read(side, Reading::Congruent));
                a.fixed_distance(&b)
                    .is_some_and(|distance| distance % power_of_two(pair[0].width()) == 0.into())
            })
        })
}

/// An operation and its overflow test should be about the same exact result.
fn checked_operations(conditions: &[Term]) -> FxHashMap<Term, (Overflow, Term, Term)> {
    let (mut checked, mut seen, mut pending) =
        (FxHashMap::default(), FxHashSet::default(), conditions.to_vec());
    while let Some(term) = pending.pop() {
        if seen.insert(term) {
            if let Node::Overflows(op, a, b) = term.node() {
                let result = a.binary(op.operation(), b);
                // A simplified result may be older than the operands, and part of one of them.
                if result.index() > a.index().max(b.index()) {
                    checked.insert(result, (op, a, b));
                }
            }
            pending.extend(term.node().operands());
        }
    }
    checked
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Reading {
    Congruent,
    Unsigned,
    Signed,
}

impl Reading {
    fn of(is_signed: bool) -> Self {
        if is_signed { Self::Signed } else { Self::Unsigned }
    }

    /// The least and greatest values of the type.
    fn window(self, term: Term) -> (BigInt, BigInt) {
        let start = if self == Self::Signed { -power_of_two(term.width() - 1) } else { 0.into() };
        (start.clone(), start + mask(term.width()))
    }
}

#[derive(Default)]
struct Encoder {
    algebra: Algebra,
    /// What the conditions imply, so what holds in every model.
    facts: Facts,
    checked: FxHashMap<Term, (Overflow, Term, Term)>,
    integers: FxHashMap<(Term, Reading), Integer>,
    conditions: FxHashMap<Term, Name>,
    numbers: Numbers,
    /// The operands of each division by an unknown, and the sizes of those and of its results.
    divisions: Vec<([Term; 2], [String; 4])>,
}

impl Unbounded for Encoder {
    fn algebra(&mut self) -> &mut Algebra {
        &mut self.algebra
    }

    fn numbers(&mut self) -> &mut Numbers {
        &mut self.numbers
    }

    fn truth(&mut self, condition: Term) -> Name {
        self.condition(condition)
    }

    fn widened(&mut self, bits: Term, is_signed: bool) -> Integer {
        self.read(bits, Reading::of(is_signed))
    }
}

impl Encoder {
    /// None if the conditions plainly contradict each other.
    fn assuming(conditions: &[Term]) -> Option<Self> {
        let mut encoder = Self { checked: checked_operations(conditions), ..Self::default() };
        conditions.iter().try_for_each(|&condition| encoder.facts.assume(condition)).ok()?;
        Some(encoder)
    }

    fn condition(&mut self, term: Term) -> Name {
        if let Some(&name) = self.conditions.get(&term) {
            return name;
        }
        let name = match term.node() {
            Node::Variable { .. } => self.algebra.script.declare_unknown(term, "Bool"),
            _ => {
                let text = self.formula(term);
                self.algebra.script.bind(text)
            }
        };
        self.conditions.insert(term, name);
        name
    }

    fn formula(&mut self, term: Term) -> String {
        match term.node() {
            Node::Constant(value) => (value == 1).to_string(),
            Node::Not(a) => format!("(not {})", self.condition(a)),
            Node::Binary(Binary::And, a, b) => {
                format!("(and {} {})", self.condition(a), self.condition(b))
            }
            Node::Binary(Binary::Xor, a, b) => {
                format!("(xor {} {})", self.condition(a), self.condition(b))
            }
            Node::Ite(test, yes, no) => {
                format!(
                    "(ite {} {} {})",
                    self.condition(test),
                    self.condition(yes),
                    self.condition(no)
                )
            }
            Node::Compare(op, a, b) => {
                let is_signed = match op {
                    Compare::Eq => [a, b].iter().any(|&x| !x.is_constant() && self.leans_signed(x)),
                    _ => op == Compare::Slt,
                };
                let [a, b] = [a, b].map(|x| self.read(x, Reading::of(is_signed)));
                format!("({} {a} {b})", if op == Compare::Eq { "=" } else { "<" })
            }
            Node::Overflows(op, a, b) => {
                let (exact, (low, high)) =
                    (self.exact(op, a, b), Reading::of(op.is_signed()).window(a));
                format!(
                    "(or (< {exact} {}) (> {exact} {}))",
                    Integer::from(low),
                    Integer::from(high)
                )
            }
            Node::Integer(op @ (IntegerOp::Less | IntegerOp::Equal), operands) => {
                self.relation(op, operands)
            }
            Node::Extract(a, low) if low + 1 == a.width() => {
                format!("(< {} 0)", self.read(a, Reading::Signed))
            }
            _ => {
                let value = self.operation(term);
                format!("(= {} 1)", self.algebra.wrap(&value, &0.into(), 1))
            }
        }
    }

    fn leans_signed(&mut self, term: Term) -> bool {
        let value = self.read(term, Reading::Congruent);
        value.low < 0.into() && value.high < power_of_two(term.width()) - 1
    }

    fn read(&mut self, term: Term, reading: Reading) -> Integer {
        if let Some(known) = self.integers.get(&(term, reading)) {
            return known.clone();
        }
        let integer = match (term.as_constant(), reading) {
            (Some(value), Reading::Unsigned) => value.into(),
            (Some(value), _) => signed(value, term.width()).into(),
            (None, Reading::Congruent) => self.congruent(term),
            (None, _) => self.normalised(term, reading),
        };
        self.integers.insert((term, reading), integer.clone());
        integer
    }

    fn congruent(&mut self, term: Term) -> Integer {
        let value = if term.width() == 1 {
            let holds = self.condition(term);
            self.algebra.choose(holds, &1.into(), &0.into())
        } else {
            self.operation(term)
        };
        let fits = |reading: &Reading| {
            let (low, high) = reading.window(term);
            value.is_within(&low, &high)
        };
        match [Reading::Unsigned, Reading::Signed].into_iter().find(fits) {
            Some(reading) => self.confined(term, value, reading),
            None => value,
        }
    }

    fn confined(&mut self, term: Term, value: Integer, reading: Reading) -> Integer {
        let range = self.facts.range(term);
        match reading {
            Reading::Signed => self.algebra.confine(value, &range.smin.into(), &range.smax.into()),
            _ => self.algebra.confine(value, &range.umin.into(), &range.umax.into()),
        }
    }

    fn normalised(&mut self, term: Term, reading: Reading) -> Integer {
        let (value, (low, high)) = (self.read(term, Reading::Congruent), reading.window(term));
        let value = match term.node() {
            _ if value.is_within(&low, &high) => value,
            Node::Ite(test, yes, no) if term.width() > 1 => self.choice(test, yes, no, reading),
            // Both readings agree, so they may as well be the same expression.
            _ if reading == Reading::Signed && self.facts.range(term).smin >= 0 => {
                self.read(term, Reading::Unsigned)
            }
            _ => self.algebra.wrap(&value, &low, term.width()),
        };
        self.confined(term, value, reading)
    }

    fn choice(&mut self, test: Term, yes: Term, no: Term, reading: Reading) -> Integer {
        let (test, yes, no) =
            (self.condition(test), self.read(yes, reading), self.read(no, reading));
        self.algebra.choose(test, &yes, &no)
    }

    fn arithmetic(&mut self, op: Binary, a: Term, b: Term, reading: Reading) -> Integer {
        let (a, b) = (self.read(a, reading), self.read(b, reading));
        match op {
            Binary::Add => self.algebra.add(&a, &b),
            Binary::Sub => self.algebra.sub(&a, &b),
            _ => self.algebra.mul(&a, &b),
        }
    }

    fn exact(&mut self, op: Overflow, a: Term, b: Term) -> Integer {
        self.arithmetic(op.operation(), a, b, Reading::of(op.is_signed()))
    }

    fn operation(&mut self, term: Term) -> Integer {
        let ordered = match term.node() {
            Node::Binary(Binary::Sub, a, b) if self.facts.decide(a.ult(b)) == Some(false) => {
                Some((Overflow::USub, a, b))
            }
            _ => None,
        };
        if let Some((op, a, b)) = self.checked.get(&term).copied().or(ordered) {
            let (exact, (low, high)) =
                (self.exact(op, a, b), Reading::of(op.is_signed()).window(term));
            let fits = self.facts.decide(a.overflows(op, b)) == Some(false);
            return if fits { self.algebra.confine(exact, &low, &high) } else { exact };
        }
        match term.node() {
            Node::Variable { is_signed, .. } => self.unknown(term, is_signed),
            Node::Address(object) => {
                let address = self.unknown(term, false);
                let (_, misalignment) = self.algebra.divide(&address, &object.align().into());
                self.algebra.script.assert(format_args!("(= {misalignment} 0)"));
                address
            }
            Node::Offset(object, offset) => {
                self.arithmetic(Binary::Add, Term::address(object), offset, Reading::Congruent)
            }
            Node::Not(a) => {
                self.arithmetic(Binary::Sub, Term::ones(a.width()), a, Reading::Congruent)
            }
            Node::Binary(op, a, b) => self.binary(term, op, a, b),
            Node::Ite(test, yes, no) => self.choice(test, yes, no, Reading::Congruent),
            Node::Extract(a, low) => {
                let whole = self.read(a, Reading::Congruent);
                self.shifted_down(&whole, low)
            }
            Node::Concat(high, low) => {
                let (top, rest) =
                    (self.read(high, Reading::Congruent), self.read(low, Reading::Unsigned));
                let raised = self.algebra.mul(&top, &power_of_two(low.width()).into());
                self.algebra.add(&raised, &rest)
            }
            Node::ZExt(a) => self.read(a, Reading::Unsigned),
            Node::SExt(a) => self.read(a, Reading::Signed),
            Node::Integer(IntegerOp::Narrow { is_signed }, [integer, _]) => {
                self.narrowed(term, integer, is_signed)
            }
            _ => self.free(term),
        }
    }

    fn unknown(&mut self, term: Term, is_signed: bool) -> Integer {
        let (name, range) =
            (self.algebra.script.declare_unknown(term, "Int"), self.facts.range(term));
        match is_signed {
            true => self.algebra.bounded(name, range.smin.into(), range.smax.into()),
            false => self.algebra.bounded(name, range.umin.into(), range.umax.into()),
        }
    }

    fn free(&mut self, term: Term) -> Integer {
        let range = self.facts.range(term);
        self.algebra.fresh(range.umin.into(), range.umax.into())
    }

    fn shifted_down(&mut self, value: &Integer, amount: u32) -> Integer {
        if amount == 0 {
            value.clone()
        } else {
            self.algebra.divide(value, &power_of_two(amount).into()).0
        }
    }

    fn binary(&mut self, term: Term, op: Binary, a: Term, b: Term) -> Integer {
        use Binary::*;
        match op {
            Add | Sub | Mul => self.arithmetic(op, a, b, Reading::Congruent),
            UDiv | URem | SDiv | SRem => self.division(op, a, b),
            Shl | LShr | AShr => self.shift(op, a, b),
            And | Or | Xor => {
                let Some(shared) = self.shared_bits(a, b) else { return self.free(term) };
                if op == And {
                    return shared;
                }
                let sum = self.arithmetic(Add, a, b, Reading::Unsigned);
                let counted_twice =
                    self.algebra.mul(&shared, &(if op == Or { 1 } else { 2 }).into());
                let result = self.algebra.sub(&sum, &counted_twice);
                self.confined(term, result, Reading::Unsigned)
            }
        }
    }

    fn division(&mut self, op: Binary, top: Term, bottom: Term) -> Integer {
        let is_signed = matches!(op, Binary::SDiv | Binary::SRem);
        let [a, b] = [top, bottom].map(|x| self.read(x, Reading::of(is_signed)));
        let (quotient, remainder) = self.algebra.divide_signed(&a, &b);
        if !bottom.is_constant() {
            self.relate_divisions([top, bottom], [&a, &b, &quotient, &remainder]);
        }
        let (result, by_zero) = match op {
            Binary::UDiv => (quotient, mask(top.width()).into()),
            Binary::SDiv => {
                (quotient, self.algebra.choose(format_args!("(< {a} 0)"), &1.into(), &(-1).into()))
            }
            _ => (remainder, a),
        };
        if !self.facts.range(bottom).contains(0) {
            self.algebra.script.assert(format_args!("(not (= {b} 0))"));
            return result;
        }
        self.algebra.choose(format_args!("(= {b} 0)"), &by_zero, &result)
    }

    /// Code and its specification often divide the same numbers at other widths or with other signs.
    /// That the results then agree is hard for a solver to find, and all that it needs to know.
    fn relate_divisions(&mut self, operands: [Term; 2], numbers: [&Integer; 4]) {
        let sizes = numbers.map(|number| format!("(abs {number})"));
        if self.divisions.iter().any(|(_, known)| *known == sizes) {
            return;
        }
        let [a, b, quotient, remainder] = &sizes;
        let is_alike = |other: &[Term; 2]| other.map(Term::support) == operands.map(Term::support);
        for (_, [x, y, its_quotient, its_remainder]) in
            self.divisions.iter().filter(|(other, _)| is_alike(other)).take(MOST_RELATED)
        {
            self.algebra.script.assert(format_args!(
                "(=> (and (= {a} {x}) (= {b} {y}) (> {b} 0)) \
                 (and (= {quotient} {its_quotient}) (= {remainder} {its_remainder})))"
            ));
        }
        self.divisions.push((operands, sizes));
    }

    fn shift(&mut self, op: Binary, a: Term, amount: Term) -> Integer {
        let reading = match op {
            Binary::Shl => Reading::Congruent,
            _ => Reading::of(op == Binary::AShr),
        };
        let (value, steps) = (self.read(a, reading), self.read(amount, Reading::Unsigned));
        let range = self.facts.range(amount);
        let [least, most] = [range.umin, range.umax].map(|end| end.min(a.width().into()) as u32);
        let by = |this: &mut Self, count: u32| match op {
            Binary::Shl => this.algebra.mul(&value, &power_of_two(count).into()),
            _ => this.shifted_down(&value, count),
        };
        let mut result = by(self, most);
        for count in (least..most).filter(|&count| range.contains(count.into())) {
            let shifted = by(self, count);
            result = self.algebra.choose(format_args!("(= {steps} {count})"), &shifted, &result);
        }
        result
    }

    /// `a & b`, as a sum of the fields that a constant `b` selects, or else of single bits.
    fn shared_bits(&mut self, a: Term, b: Term) -> Option<Integer> {
        let mut open = !(a.range().zeros | b.range().zeros) & mask(a.width());
        if !b.is_constant() && open.count_ones() > MOST_BITS {
            return None;
        }
        let mut sum = Integer::from(0);
        while open != 0 {
            let low = open.trailing_zeros();
            let len = if b.is_constant() { (open >> low).trailing_ones() } else { 1 };
            open &= !(mask(len) << low);
            let field = |this: &mut Self, of: Term| {
                let whole = this.read(of, Reading::Congruent);
                let lowered = this.shifted_down(&whole, low);
                this.algebra.wrap(&lowered, &0.into(), len)
            };
            let mut shared = field(self, a);
            if !b.is_constant() {
                let bit = field(self, b);
                shared = self.algebra.choose(format_args!("(= {bit} 1)"), &shared, &0.into());
            }
            let raised = self.algebra.mul(&shared, &power_of_two(low).into());
            sum = self.algebra.add(&sum, &raised);
        }
        Some(sum)
    }
}
