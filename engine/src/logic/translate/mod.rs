//! From terms over bits to expressions over integers.
//!
//! A term becomes any integer congruent to it, and is wrapped only where its bounds do not show that
//! it fits. Each condition of a path is translated under those before it.

mod numbers;

use num_bigint::BigInt;
use num_traits::{One, Signed, Zero};
use refute_specs::program::{Fact, Variable, formula_name};
use refute_specs::{Builtin, Collection, Expr, Name, Names, Operator, Quantifier, Type};
use rustc_hash::FxHashMap;

use super::export::Vocabulary;
use super::sums::{Sum, Sums};
use super::{Described, Items, Meaning};
use crate::term::{Binary, Compare, IntegerOp, Node, Overflow, Term, limits};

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
        let is_length = |variable: &Term| {
            matches!(vocabulary.logic.meanings.get(variable), Some(Meaning::Length))
        };
        let length = |&sequence: &Term| match vocabulary.logic.meanings.get(&sequence)? {
            Meaning::Sequence { length, .. } if is_length(length) => Some((*length, sequence)),
            _ => None,
        };
        // Of two with one length, the first has it for its own.
        let lengths = introduced.iter().rev().filter_map(length).collect();
        let mut this = Self {
            vocabulary,
            lengths,
            scope: Scope::default(),
            variables: Vec::new(),
            facts: Vec::new(),
            is_approximate: false,
            is_broken: false,
            steps: 0,
        };
        // An invariant is applied by name, so a name must depend on nothing that comes later.
        for &variable in introduced.iter().filter(|variable| !is_length(variable)) {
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
}
