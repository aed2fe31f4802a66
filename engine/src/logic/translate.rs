//! From terms over bits to expressions over integers.
//!
//! A term becomes any integer congruent to it, and is wrapped only where its bounds do not show that
//! it fits. Each condition of a path is translated under those before it.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use refute_specs::program::{Fact, Variable, formula_name};
use refute_specs::{Builtin, Collection, Expr, Name, Names, Operator, Quantifier, Type};
use rustc_hash::FxHashMap;

use super::export::Vocabulary;
use super::sums::{Bounds, Sum, Sums};
use super::{Described, Items, Meaning};
use crate::term::{Binary, Compare, Division, IntegerOp, Node, Overflow, Term, limits, signed};

/// A larger value gets a name, since terms share their parts and expressions do not.
const LARGEST_ATOM: usize = 48;
/// Of the terms that one path may take to translate.
const MOST_STEPS: usize = 200_000;

/// What holds only within the reach of a binder.
#[derive(Clone, Default)]
struct Scope {
    sums: Sums,
    numbers: FxHashMap<Term, Sum>,
    names: FxHashMap<Term, Name>,
    taken: Names,
    is_under_binder: bool,
}

pub(super) struct Translator<'a> {
    vocabulary: &'a Vocabulary<'a>,
    scope: Scope,
    /// The variables that are the lengths of sequences.
    lengths: FxHashMap<Term, Term>,
    pub variables: Vec<Variable>,
    pub facts: Vec<Fact>,
    /// Some operation on bits or floats has no exact counterpart that a solver knows well.
    pub is_approximate: bool,
    /// It is too large, or has a float under a binder. Nothing that it gave may be used.
    pub is_broken: bool,
    steps: usize,
}

fn power_of_two(exponent: u32) -> BigInt {
    BigInt::one() << exponent
}

fn joined(operator: Operator, a: Expr, b: Expr) -> Expr {
    match (a, b) {
        (Expr::Bool(value), other) | (other, Expr::Bool(value)) => {
            if value == (operator == Operator::And) { other } else { Expr::Bool(value) }
        }
        (a, b) => a.binary(operator, b),
    }
}

impl<'a> Translator<'a> {
    /// `introduced` are the path's own variables, in order.
    pub fn new(vocabulary: &'a Vocabulary<'a>, introduced: &[Term]) -> Self {
        let length = |&sequence: &Term| match vocabulary.logic.meanings.get(&sequence)? {
            Meaning::Sequence { length, .. } if vocabulary.logic.meanings.contains_key(length) => Some((*length, sequence)),
            _ => None,
        };
        // Of two with one length, the first has it for its own.
        let lengths: FxHashMap<Term, Term> = introduced.iter().rev().filter_map(length).collect();
        let mut this = Self { vocabulary, lengths: lengths.clone(), scope: Scope::default(),
            variables: Vec::new(),
            facts: Vec::new(),
            is_approximate: false,
            is_broken: false,
            steps: 0,
        };
        for &variable in
            introduced.iter().filter(|variable| !lengths.contains_key(variable))
        {
            let name = this.scope.taken.fresh(vocabulary.name(variable));
            this.variables.push(vocabulary.variable(variable, name.clone()));
            this.scope.names.insert(variable, name);
        }
        this
    }

    pub fn name(&mut self, unknown: Term) -> Name {
        if let Some(name) = self.scope.names.get(&unknown) {
            return name.clone();
        }
        let name = self.vocabulary.stray_name(unknown);
        if self.variables.iter().all(|known| known.name != name) {
            self.variables.push(self.vocabulary.variable(unknown, name.clone()));
        }
        name
    }

    /// Adds a condition of the path.
    pub fn assume(&mut self, condition: Term) {
        let meaning = |term: Term| self.vocabulary.logic.meanings.get(&term);
        match (meaning(condition).or(meaning(condition.not())), condition.node()) {
            (Some(Meaning::Fork), _) => {}
            (Some(&Meaning::Within(index)), _) => self.facts.push(Fact::Within(index)),
            (_, Node::Binary(Binary::And, a, b)) => {
                [a, b].into_iter().for_each(|part| self.assume(part))
            }
            _ => {
                let holds = self.learn(condition);
                self.facts.extend((holds != Expr::Bool(true)).then_some(Fact::Holds(holds)));
            }
        }
    }

    /// Says how long a sequence is, unless a variable stands for just that.
    pub fn measure(&mut self, sequence: Term) {
        if let Some(&Meaning::Sequence { length, .. }) =
            self.vocabulary.logic.meanings.get(&sequence)
            && self.lengths.get(&length) != Some(&sequence)
        {
            let (own, length) = (Expr::Variable(self.name(sequence)), self.number(length, false));
            self.facts
                .push(Fact::Holds(own.method("len", Vec::new()).binary(Operator::Equal, length)));
        }
    }

    /// Translates a condition, and takes it as known from then on.
    fn learn(&mut self, condition: Term) -> Expr {
        let (inner, is_so) = if let Node::Not(inner) = condition.node() {
            (inner, false)
        } else {
            (condition, true)
        };
        if let (Node::Binary(Binary::And, a, b), true) = (inner.node(), is_so) {
            return joined(Operator::And, self.learn(a), self.learn(b));
        }
        let holds = self.condition(condition, true);
        let naturals = match (inner.node(), is_so) {
            (Node::Compare(Compare::Eq, a, b), _) => {
                let difference = self.difference(a, b);
                let (opposite, (low, high)) =
                    (Sum::default().minus(difference.clone()), self.scope.sums.bounds(&difference));
                match is_so {
                    true => vec![difference, opposite],
                    false if low.is_zero() => vec![difference.minus(1.into())],
                    false if high.is_zero() => vec![opposite.minus(1.into())],
                    false => Vec::new(),
                }
            }
            (Node::Compare(op, a, b), _) => vec![self.order(a, b, op == Compare::Slt, is_so)],
            (Node::Overflows(op, a, b), false) => self.margins(op, a, b).into(),
            (Node::Extract(a, low), _) if low + 1 == a.width() => {
                vec![self.order(a, a.like(0), true, is_so)]
            }
            _ => Vec::new(),
        };
        naturals.iter().for_each(|sum| self.scope.sums.learn(sum));
        holds
    }

    /// A sum that is zero just where the two are equal.
    fn difference(&mut self, a: Term, b: Term) -> Sum {
        let is_signed = [a, b].into_iter().filter(|side| !side.is_constant()).any(|side| {
            let sum = self.congruent(side);
            let (low, high) = self.scope.sums.bounds(&sum);
            low.is_negative() && high < power_of_two(side.width()) - 1
        });
        self.read(b, is_signed).minus(self.read(a, is_signed))
    }

    /// A sum that is natural just where `a < b` is as wanted.
    fn order(&mut self, a: Term, b: Term, is_signed: bool, is_so: bool) -> Sum {
        let (a, b) = (self.read(a, is_signed), self.read(b, is_signed));
        if is_so { b.minus(a).minus(1.into()) } else { a.minus(b) }
    }

    /// How far the exact result is from each end of its type.
    fn margins(&mut self, op: Overflow, a: Term, b: Term) -> [Sum; 2] {
        let (low, high) = limits(a.width(), op.is_signed());
        let (a, b) = (self.read(a, op.is_signed()), self.read(b, op.is_signed()));
        let exact = self.arithmetic(op.operation(), a, b);
        [exact.clone().minus(low.into()), Sum::from(high).minus(exact)]
    }

    /// That the condition is as wanted.
    pub fn condition(&mut self, term: Term, is_so: bool) -> Expr {
        if self.is_spent() {
            return Expr::Bool(true);
        }
        let (all, wanted) = (if is_so { Operator::And } else { Operator::Or }, |plain: Expr| {
            if is_so { plain } else { plain.negated() }
        });
        match term.node() {
            Node::Constant(value) => Expr::Bool((value == 1) == is_so),
            Node::Not(a) => self.condition(a, !is_so),
            Node::Binary(Binary::And, a, b) => {
                joined(all, self.condition(a, is_so), self.condition(b, is_so))
            }
            Node::Binary(Binary::Xor, a, b) => {
                self.condition(a, true).binary(Operator::Iff, self.condition(b, !is_so))
            }
            Node::Ite(test, yes, no) => self
                .condition(test, true)
                .choice(self.condition(yes, is_so), self.condition(no, is_so)),
            Node::Compare(Compare::Eq, a, b) => {
                let difference = self.difference(a, b);
                self.scope.sums.is_zero(&difference, is_so)
            }
            Node::Compare(op, a, b) => {
                let sum = self.order(a, b, op == Compare::Slt, is_so);
                self.scope.sums.is_natural(&sum)
            }
            Node::Extract(a, low) if low + 1 == a.width() => {
                let sum = self.order(a, a.like(0), true, is_so);
                self.scope.sums.is_natural(&sum)
            }
            Node::Overflows(op, a, b) => {
                let margins = self
                    .margins(op, a, b)
                    .map(|margin| if is_so { Sum::from(-1).minus(margin) } else { margin });
                let [low, high] = margins.map(|sum| self.scope.sums.is_natural(&sum));
                joined(if is_so { Operator::Or } else { Operator::And }, low, high)
            }
            Node::Integer(op @ (IntegerOp::Less | IntegerOp::Equal), [a, b]) => {
                let operators = if op == IntegerOp::Less {
                    [Operator::AtLeast, Operator::Less]
                } else {
                    [Operator::NotEqual, Operator::Equal]
                };
                self.integer(a).binary(operators[usize::from(is_so)], self.integer(b))
            }
            Node::Variable { .. } => wanted(match self.vocabulary.logic.meanings.get(&term) {
                Some(Meaning::Claim(claim)) => self.described(claim, false),
                Some(Meaning::Condition { cases, .. }) => self.cases(cases),
                _ => self.unknown(term),
            }),
            Node::Float(..) => wanted(self.opaque(term)),
            _ => {
                let whole = self.operation(term);
                let (_, bit) = self.divide(whole, 2.into());
                self.scope.sums.is_zero(&bit, !is_so)
            }
        }
    }

    fn is_spent(&mut self) -> bool {
        self.steps += 1;
        self.is_broken |= self.steps > MOST_STEPS;
        self.is_broken
    }

    fn under_binder<T>(
        &mut self,
        bound: &[Term],
        translate: impl FnOnce(&mut Self, Vec<Name>) -> T,
    ) -> T {
        let outer = self.scope.clone();
        self.scope.is_under_binder = true;
        let names = Vec::from_iter(bound.iter().map(|_| self.scope.taken.fresh("j")));
        self.scope.names.extend(bound.iter().copied().zip(names.iter().cloned()));
        let result = translate(self, names);
        self.scope = outer;
        result
    }

    fn cases(&mut self, cases: &[(Vec<Term>, Vec<Term>)]) -> Expr {
        let case = |(bound, conditions): &(Vec<Term>, Vec<Term>)| {
            self.under_binder(bound, |this, names| {
                let mut all = Expr::Bool(true);
                for (variable, name) in bound.iter().zip(&names) {
                    let (low, high) =
                        limits(variable.width(), this.vocabulary.is_signed(*variable));
                    let within = [
                        Expr::Int(low).binary(Operator::AtMost, Expr::variable(name)),
                        Expr::variable(name).binary(Operator::AtMost, Expr::Int(high)),
                    ];
                    all = joined(Operator::And, all, Expr::all(within));
                }
                for &condition in conditions {
                    let is_fork = |term: Term| {
                        matches!(this.vocabulary.logic.meanings.get(&term), Some(Meaning::Fork))
                    };
                    if !is_fork(condition.not()) {
                        all = joined(Operator::And, all, this.learn(condition));
                    }
                }
                all.quantified(Quantifier::Exists, &names)
            })
        };
        cases.iter().map(case).fold(Expr::Bool(false), |a, b| joined(Operator::Or, a, b))
    }

    /// `is_signed` says how to read plain bits.
    pub fn described(&mut self, described: &Described, is_signed: bool) -> Expr {
        match described {
            &Described::Bits(bits) => self.number(bits, is_signed),
            &Described::Integer(integer) => self.integer(integer),
            Described::Items(items) => self.items(items, items.is_signed.unwrap_or(is_signed)),
            Described::Applied(formula, arguments) => Expr::Call(
                formula_name(*formula),
                arguments.iter().map(|each| self.described(each, false)).collect(),
            ),
            Described::Opaque => Expr::Unspecified("it has no mathematical value".to_owned()),
        }
    }

    fn items(&mut self, &Items { count, index, item, .. }: &Items, is_signed: bool) -> Expr {
        if count.is_zero() {
            return Expr::Typed(
                Expr::Collection(Collection::Seq, Vec::new()).into(),
                Type::Seq(if item.width() == 1 { Type::Bool } else { Type::Int }.into()),
            );
        }
        let length = self.read(count, false);
        let (name, item, start) = self.under_binder(&[index], |this, mut names| {
            this.learn(index.ult(count));
            let start = this.vocabulary.items.get(&item).map(|&(sequence, offset)| {
                let position = this.position(sequence, offset).minus(this.read(index, false));
                (sequence, position)
            });
            let start =
                start.map(|(sequence, position)| (sequence, this.scope.sums.expression(&position)));
            (names.remove(0), this.number(item, is_signed), start)
        });
        let length = self.scope.sums.expression(&length);
        // A stretch of a sequence is written as such, so that a definition can be unfolded on it.
        match (&item, start) {
            (Expr::Method(whole, ..), Some((sequence, start))) if !start.mentions(&name) => {
                let Some(&Meaning::Sequence { length: all, .. }) =
                    self.vocabulary.logic.meanings.get(&sequence)
                else {
                    unreachable!("it has items")
                };
                match start == Expr::int(0) {
                    true if self.number(all, false) == length => (**whole).clone(),
                    true => (**whole).clone().method("take", vec![length]),
                    false => (**whole).clone().method(
                        "subrange",
                        vec![start.clone(), start.binary(Operator::Add, length)],
                    ),
                }
            }
            _ => Expr::Builtin(
                Builtin::Tabulate,
                vec![length, Expr::Lambda(vec![(name, Some(Type::Int))], item.into())],
            ),
        }
    }

    fn position(&mut self, sequence: Term, offset: Term) -> Sum {
        let Some(Meaning::Sequence { array, .. }) = self.vocabulary.logic.meanings.get(&sequence)
        else {
            unreachable!("it has items")
        };
        let offset = self.read(offset, false);
        self.divide(offset, array.item_size.into()).0
    }

    fn unknown(&mut self, term: Term) -> Expr {
        if let Some(&sequence) = self.lengths.get(&term) {
            Expr::Variable(self.name(sequence)).method("len", Vec::new())
        } else if let Some(&(sequence, offset)) = self.vocabulary.items.get(&term) {
            let position = self.position(sequence, offset);
            Expr::Variable(self.name(sequence))
                .method("index", vec![self.scope.sums.expression(&position)])
        } else {
            Expr::Variable(self.name(term))
        }
    }

    /// A variable cannot stand for a value that depends on a bound one.
    fn opaque(&mut self, term: Term) -> Expr {
        self.is_approximate = true;
        self.is_broken |= self.scope.is_under_binder;
        Expr::Variable(self.name(term))
    }

    /// A condition if it is one bit wide.
    pub fn number(&mut self, term: Term, is_signed: bool) -> Expr {
        if term.width() == 1 {
            return self.condition(term, true);
        }
        let sum = self.read(term, is_signed);
        self.scope.sums.expression(&sum)
    }

    fn atom(&mut self, mut value: Expr, bounds: Bounds) -> Sum {
        if !self.scope.is_under_binder && value.descendants().len() > LARGEST_ATOM {
            let name = self.vocabulary.abbreviation(&value);
            if self.variables.iter().all(|known| known.name != name) {
                self.variables.push(Variable { name: name.clone(), ty: Type::Int, limits: None });
                self.facts.push(Fact::Defines(name.clone(), value));
            }
            value = Expr::Variable(name);
        }
        self.scope.sums.atom(value, bounds)
    }

    /// The value within the signed or the unsigned range.
    fn read(&mut self, term: Term, is_signed: bool) -> Sum {
        let (sum, (least, most)) = (self.congruent(term), limits(term.width(), is_signed));
        let ((low, high), modulus) = (self.scope.sums.bounds(&sum), power_of_two(term.width()));
        let shift = (&least - low).div_ceil(&modulus) * modulus;
        match term.node() {
            _ if high + &shift <= most => sum.plus(shift.into()),
            Node::Ite(test, yes, no) if term.width() > 1 => {
                let (yes, no) = (self.read(yes, is_signed), self.read(no, is_signed));
                self.choice(test, yes, no)
            }
            _ => {
                let wrapped = Expr::Builtin(
                    Builtin::Wrap { bits: term.width(), is_signed },
                    vec![self.scope.sums.expression(&sum)],
                );
                self.atom(wrapped, (least, most))
            }
        }
    }

    fn congruent(&mut self, term: Term) -> Sum {
        if let Some(known) = self.scope.numbers.get(&term) {
            return known.clone();
        }
        let sum = match term.as_constant() {
            Some(value) if term.width() == 1 => value.into(),
            Some(value) => signed(value, term.width()).into(),
            None if self.is_spent() => Sum::default(),
            None if term.width() == 1 => self.choice(term, 1.into(), 0.into()),
            None => self.operation(term),
        };
        self.scope.numbers.insert(term, sum.clone());
        sum
    }

    fn choice(&mut self, test: Term, yes: Sum, no: Sum) -> Sum {
        let test = self.condition(test, true);
        self.chosen(test, yes, no)
    }

    fn chosen(&mut self, test: Expr, yes: Sum, no: Sum) -> Sum {
        if let Expr::Bool(is_so) = test {
            return if is_so { yes } else { no };
        }
        let sums = &self.scope.sums;
        let (a, b) = (sums.bounds(&yes), sums.bounds(&no));
        self.atom(
            test.choice(sums.expression(&yes), sums.expression(&no)),
            (a.0.min(b.0), a.1.max(b.1)),
        )
    }

    fn operation(&mut self, term: Term) -> Sum {
        match term.node() {
            Node::Variable { .. } | Node::Address(_) => {
                let value = self.unknown(term);
                self.atom(value, self.vocabulary.bounds(term))
            }
            Node::Offset(object, offset) => {
                self.congruent(Term::address(object)).plus(self.congruent(offset))
            }
            Node::Not(a) => Sum::from(-1).minus(self.congruent(a)),
            Node::Binary(op, a, b) => self.binary(op, a, b),
            Node::Ite(test, yes, no) => {
                let (yes, no) = (self.congruent(yes), self.congruent(no));
                self.choice(test, yes, no)
            }
            Node::Extract(a, low) => {
                let whole = self.congruent(a);
                self.divide(whole, power_of_two(low).into()).0
            }
            Node::Concat(high, low) => {
                self.congruent(high).times(&power_of_two(low.width())).plus(self.read(low, false))
            }
            Node::ZExt(a) => self.read(a, false),
            Node::SExt(a) => self.read(a, true),
            Node::Integer(IntegerOp::Narrow { is_signed }, [integer, _]) => {
                let (value, (low, high)) = (self.integer(integer), limits(term.width(), is_signed));
                let fits = [
                    Expr::Int(low.clone()).binary(Operator::AtMost, value.clone()),
                    value.clone().binary(Operator::AtMost, Expr::Int(high.clone())),
                ];
                self.atom(Expr::all(fits).choice(value, Expr::int(0)), (low, high))
            }
            _ => {
                let value = self.opaque(term);
                self.atom(value, self.vocabulary.bounds(term))
            }
        }
    }

    fn arithmetic(&mut self, op: Binary, a: Sum, b: Sum) -> Sum {
        match (op, a.as_constant(), b.as_constant()) {
            (Binary::Add, ..) => a.plus(b),
            (Binary::Sub, ..) => a.minus(b),
            (_, Some(factor), _) => b.times(factor),
            (_, _, Some(factor)) => a.clone().times(factor),
            _ => {
                let sums = &self.scope.sums;
                let ((a_low, a_high), (b_low, b_high)) = (sums.bounds(&a), sums.bounds(&b));
                let mut corners =
                    [&a_low * &b_low, &a_low * &b_high, &a_high * b_low, a_high * b_high];
                corners.sort();
                let [low, _, _, high] = corners;
                self.atom(
                    sums.expression(&a).binary(Operator::Multiply, sums.expression(&b)),
                    (low, high),
                )
            }
        }
    }

    /// Euclidean. No path divides by zero, as that is checked first.
    fn divide(&mut self, a: Sum, b: Sum) -> (Sum, Sum) {
        if let Some(quotient) = b.as_constant().and_then(|divisor| a.divided(divisor)) {
            return (quotient.clone(), a.minus(quotient.times(&b.constant)));
        }
        let sums = &self.scope.sums;
        let ((low, high), (least, most), operands) =
            (sums.bounds(&a), sums.bounds(&b), vec![sums.expression(&a), sums.expression(&b)]);
        let size = low.abs().max(high.abs());
        let bounds = match b.as_constant() {
            Some(divisor) if divisor.is_positive() => {
                (low.div_floor(divisor), high.div_floor(divisor))
            }
            _ if !low.is_negative() && !least.is_negative() => {
                (BigInt::zero(), high.div_floor(&least.clone().max(BigInt::one())))
            }
            _ => (-&size, size),
        };
        let largest: BigInt = least.abs().max(most.abs()) - 1;
        let rest = (BigInt::zero(), if low.is_negative() { largest } else { largest.min(high) });
        let quotient = self.atom(Expr::Builtin(Builtin::Quotient, operands.clone()), bounds);
        let rest = self.atom(Expr::Builtin(Builtin::Remainder, operands), rest);
        if !low.is_negative() && least.is_positive() {
            self.scope.sums.learn(&a.minus(quotient.clone()));
            self.scope.sums.learn(&b.minus(rest.clone()).minus(1.into()));
        }
        (quotient, rest)
    }

    fn binary(&mut self, op: Binary, a: Term, b: Term) -> Sum {
        use Binary::*;
        let width = a.width();
        match op {
            Add | Sub => {
                let (a, b) = (self.congruent(a), self.congruent(b));
                self.arithmetic(op, a, b)
            }
            // A large constant factor is read as the overflow check before it does.
            Mul => {
                let first = self.congruent(a);
                let is_natural = !self.scope.sums.bounds(&first).0.is_negative();
                let second = match b.as_constant() {
                    Some(factor) if is_natural && signed(factor, width) < -(1 << (width / 2)) => {
                        factor.into()
                    }
                    _ => self.congruent(b),
                };
                self.arithmetic(op, first, second)
            }
            UDiv | URem | SDiv | SRem => {
                let (a, b) = (
                    self.read(a, matches!(op, SDiv | SRem)),
                    self.read(b, matches!(op, SDiv | SRem)),
                );
                let is_natural = self.scope.sums.is_natural(&a);
                let mut result = |a: Sum| match (self.divide(a, b.clone()), op) {
                    ((quotient, _), UDiv | SDiv) => quotient,
                    ((_, rest), _) => rest,
                };
                if is_natural == Expr::Bool(true) {
                    return result(a);
                }
                let (plain, mirrored) = (result(a.clone()), result(Sum::default().minus(a)));
                self.chosen(is_natural, plain, Sum::default().minus(mirrored))
            }
            Shl | LShr | AShr => {
                let value = if op == Shl { self.congruent(a) } else { self.read(a, op == AShr) };
                let factor = match b.as_constant() {
                    Some(amount) => power_of_two(amount.min(width.into()) as u32).into(),
                    None => {
                        self.is_approximate = true;
                        let amount = Expr::Builtin(
                            Builtin::Min,
                            vec![self.number(b, false), Expr::int(width)],
                        );
                        self.atom(
                            Expr::Builtin(Builtin::Power, vec![Expr::int(2), amount]),
                            (BigInt::one(), power_of_two(width)),
                        )
                    }
                };
                if op == Shl {
                    self.arithmetic(Mul, value, factor)
                } else {
                    self.divide(value, factor).0
                }
            }
            And if let Some(mask) = b.as_constant()
                && let field = mask >> mask.trailing_zeros()
                && field & field.wrapping_add(1) == 0 =>
            {
                let (whole, low) = (self.congruent(a), power_of_two(mask.trailing_zeros()));
                let lowered = self.divide(whole, low.clone().into()).0;
                self.divide(lowered, (BigInt::from(field) + BigInt::one()).into()).1.times(&low)
            }
            Or | Xor if a.range().zeros | b.range().zeros == crate::term::mask(width) => {
                self.read(a, false).plus(self.read(b, false))
            }
            And | Or | Xor => {
                self.is_approximate = true;
                let builtin = match op {
                    And => Builtin::BitAnd,
                    Or => Builtin::BitOr,
                    _ => Builtin::BitXor,
                };
                let value =
                    Expr::Builtin(builtin, vec![self.number(a, false), self.number(b, false)]);
                self.atom(value, limits(width, false))
            }
        }
    }

    fn integer(&mut self, term: Term) -> Expr {
        if self.is_spent() {
            return Expr::int(0);
        }
        let (op, [a, b]) = match term.node() {
            Node::Ite(test, yes, no) => {
                return self.condition(test, true).choice(self.integer(yes), self.integer(no));
            }
            Node::Integer(op, operands) if term.as_integer().is_none() => (op, operands),
            _ => return Expr::Int(term.as_integer().expect("the rest are constants")),
        };
        let (builtin, kind) = match op {
            IntegerOp::Unknown => return Expr::Variable(self.name(a)),
            IntegerOp::Widen { is_signed } => {
                let sum = self.read(a, is_signed);
                return self.scope.sums.expression(&sum);
            }
            IntegerOp::Add => return self.integer(a).binary(Operator::Add, self.integer(b)),
            IntegerOp::Sub => return self.integer(a).binary(Operator::Subtract, self.integer(b)),
            IntegerOp::Mul => return self.integer(a).binary(Operator::Multiply, self.integer(b)),
            IntegerOp::Quotient(kind) => (Builtin::Quotient, kind),
            IntegerOp::Remainder(kind) => (Builtin::Remainder, kind),
            _ => unreachable!("{op:?} gives no integer"),
        };
        let (a, b) = (self.integer(a), self.integer(b));
        let of = |a: Expr| Expr::Builtin(builtin, vec![a, b.clone()]);
        match kind {
            Division::Euclidean => of(a),
            Division::Truncating => a
                .clone()
                .binary(Operator::AtLeast, Expr::int(0))
                .choice(of(a.clone()), Expr::Negate(of(Expr::Negate(a.into())).into())),
        }
    }
}
