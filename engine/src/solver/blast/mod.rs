//! Decides conditions in this process, by turning terms into gates.
//!
//! Floats, integers and wide products are left as free inputs. So "unsatisfiable" is always right,
//! while a model is only a guess until it has been evaluated.

mod keys;

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::circuit::Circuit;
use super::ranking::Ranking;
use super::sat::Literal;
use super::{Answer, Assignment};
use crate::term::{Binary, Compare, Model, Node, Overflow, Range, Term, Theories, signed};

/// The most pairs of unknown bits that a product or quotient may combine.
const LARGEST_PRODUCT: usize = 17 * 17;
/// The same, for unknown bits and the bits of a constant.
const LARGEST_SCALING: usize = 32 * 16;
const STEPS_TO_BUILD_A_GATE: u64 = 1000;
/// A circuit of this size is dropped, to bound memory.
const MOST_GATES: usize = 1_500_000;

type Word = Rc<[Literal]>;

#[derive(Default)]
pub struct Blaster {
    /// Wide products and quotients with a constant are left free too.
    is_rough: bool,
    circuit: Circuit,
    words: FxHashMap<Term, Word>,
    ranking: Ranking,
    alternatives: FxHashMap<keys::Field, Option<keys::Alternatives>>,
    /// Gates of old questions slow down new ones. Once they have cost this much, they are dropped.
    rebuilding_cost: u64,
}

impl Blaster {
    pub fn rough() -> Self {
        Self { is_rough: true, ..Self::default() }
    }

    pub fn solve(&mut self, conditions: &[Term], hint: &Model, budget: u64) -> Answer<Assignment> {
        if self.circuit.size() > MOST_GATES || self.circuit.sat.wasted > self.rebuilding_cost {
            *self = Self { is_rough: self.is_rough, ..Self::default() };
        }
        let roots: Vec<Literal> =
            conditions.iter().map(|&condition| self.word(condition)[0]).collect();
        let (mut scope, inputs) = self.circuit.scope(&roots, hint);
        let shortcuts = self.ranking.among(&inputs);
        if !shortcuts.is_empty() {
            (scope, _) = self.circuit.scope(&[&roots[..], &shortcuts].concat(), hint);
        }

        self.rebuilding_cost =
            self.rebuilding_cost.max(STEPS_TO_BUILD_A_GATE * (scope.gates.len() as u64 + 1000));

        match self.circuit.sat.solve(
            &roots,
            &scope,
            budget.saturating_add(8 * scope.gates.len() as u64),
        ) {
            None => Answer::Open,
            Some(false) => Answer::Unsatisfiable,
            Some(true) => {
                let is_unknown =
                    |term: &Term| matches!(term.node(), Node::Variable { .. } | Node::Address(_));
                let unknowns = inputs.into_iter().filter(is_unknown);
                Answer::Satisfiable(unknowns.map(|term| (term, self.solved(term, hint))).collect())
            }
        }
    }

    /// Those of the conditions that the last "unsatisfiable" needed.
    pub fn core(&self, conditions: &[Term]) -> Vec<Term> {
        let is_needed =
            |condition: &Term| self.circuit.sat.core.contains(&self.words[condition][0]);
        conditions.iter().copied().filter(is_needed).collect()
    }

    fn solved(&self, unknown: Term, hint: &Model) -> u128 {
        let mut value = hint.get(unknown);
        for bit in 0..unknown.width() {
            if let Some(is_set) = self.circuit.solved_input(unknown, bit) {
                value = value & !(1 << bit) | u128::from(is_set) << bit;
            }
        }
        // As in `address`.
        let least = unknown.range().umin;
        if value < least { value | least } else { value }
    }

    fn word(&mut self, term: Term) -> Word {
        if let Some(word) = self.words.get(&term) {
            return word.clone();
        }
        let range = term.range();
        let mut bits = self.spell_out(term).unwrap_or_else(|| self.any_within(term, &range));
        for (position, bit) in bits.iter_mut().enumerate() {
            match (range.zeros >> position & 1, range.ones >> position & 1) {
                (1, _) => *bit = Literal::FALSE,
                (_, 1) => *bit = Literal::TRUE,
                _ => {}
            }
        }
        let word: Word = bits.into();
        self.words.insert(term, word.clone());
        word
    }

    /// Inputs that stand for a term. Those outside its range are replaced by a value within it.
    fn any_within(&mut self, term: Term, range: &Range) -> Vec<Literal> {
        let bits = self.circuit.inputs(term);
        if matches!(term.node(), Node::Variable { .. }) {
            return bits;
        }
        let [umin, umax, smin, smax] =
            [range.umin, range.umax, range.smin as u128, range.smax as u128]
                .map(|end| self.word(term.like(end)));
        let mut outside = vec![self.circuit.less(&bits, &umin), self.circuit.less(&umax, &bits)];
        outside.extend([
            self.circuit.signed_less(&bits, &smin),
            self.circuit.signed_less(&smax, &bits),
        ]);
        let is_outside = self.circuit.any(&outside);
        self.circuit.choose(is_outside, &umin, &bits)
    }

    /// An address below the lowest one is moved up, so that every input means a valid address.
    fn address(&mut self, term: Term, range: &Range) -> Vec<Literal> {
        let mut bits = self.circuit.inputs(term);
        let (lowest, highest) = (range.umin.ilog2() as usize, range.umax.ilog2() as usize);
        let is_high = self.circuit.any(&bits[lowest + 1..=highest]);
        bits[lowest] = self.circuit.or(bits[lowest], !is_high);
        bits
    }

    fn spell_out(&mut self, term: Term) -> Option<Vec<Literal>> {
        let width = term.width() as usize;
        Some(match term.node() {
            Node::Variable { .. } | Node::Float(..) | Node::Integer(..) => return None,
            Node::Constant(_) => vec![Literal::FALSE; width],
            Node::Address(_) => self.address(term, &term.range()),
            Node::Offset(object, offset) => {
                self.binary(Binary::Add, Term::address(object), offset)?
            }
            Node::Not(a) => self.word(a).iter().map(|&bit| !bit).collect(),
            Node::Binary(op, a, b) => self.binary(op, a, b)?,
            Node::Compare(op, a, b) => vec![self.compare(op, a, b)],
            Node::Overflows(op, a, b) => vec![self.overflows(op, a, b)?],
            Node::Ite(test, yes, no) => {
                let (test, yes, no) = (self.word(test)[0], self.word(yes), self.word(no));
                self.circuit.choose(test, &yes, &no)
            }
            Node::Extract(a, low) => self.word(a)[low as usize..][..width].to_vec(),
            Node::Concat(high, low) => [self.word(low), self.word(high)].concat(),
            Node::ZExt(a) => extended(&self.word(a), width, false),
            Node::SExt(a) => extended(&self.word(a), width, true),
        })
    }

    fn compare(&mut self, op: Compare, a: Term, b: Term) -> Literal {
        if a.width() > 2
            && let Some(outcome) = self.compare_keys(op, a, b)
        {
            return outcome;
        }
        let (a, b) = (self.word(a), self.word(b));
        match op {
            Compare::Eq => self.circuit.equal(&a, &b),
            Compare::Ult => self.circuit.less(&a, &b),
            Compare::Slt => self.circuit.signed_less(&a, &b),
        }
    }

    fn binary(&mut self, op: Binary, left: Term, right: Term) -> Option<Vec<Literal>> {
        use Binary::*;
        if matches!(op, Mul | UDiv | URem | SDiv | SRem) && self.leaves_free(op, left, right) {
            return None;
        }
        let (a, b) = (self.word(left), self.word(right));
        let (circuit, top) = (&mut self.circuit, a.len() - 1);
        let pairs = a.iter().copied().zip(b.iter().copied());
        Some(match op {
            Add => circuit.add(&a, &b, Literal::FALSE).0,
            Sub => circuit.subtract(&a, &b).0,
            Mul => circuit.multiply(&a, &b),
            UDiv => circuit.divide(&a, &b).0,
            URem => circuit.divide(&a, &b).1,
            SDiv | SRem => {
                let (x, y) = (circuit.negate_if(a[top], &a), circuit.negate_if(b[top], &b));
                let (quotient, remainder) = circuit.divide(&x, &y);
                let signs_differ = circuit.xor(a[top], b[top]);
                match op {
                    SDiv => circuit.negate_if(signs_differ, &quotient),
                    _ => circuit.negate_if(a[top], &remainder),
                }
            }
            And => pairs.map(|(x, y)| circuit.and(x, y)).collect(),
            Or => pairs.map(|(x, y)| circuit.or(x, y)).collect(),
            Xor => pairs.map(|(x, y)| circuit.xor(x, y)).collect(),
            LShr => circuit.shift_down(&a, &b, Literal::FALSE),
            AShr => circuit.shift_down(&a, &b, a[top]),
            Shl => {
                let mirrored: Vec<Literal> = a.iter().rev().copied().collect();
                circuit.shift_down(&mirrored, &b, Literal::FALSE).into_iter().rev().collect()
            }
        })
    }

    fn leaves_free(&self, op: Binary, left: Term, right: Term) -> bool {
        (self.is_rough || !right.is_constant()) && is_costly(op, left, right)
    }

    fn overflows(&mut self, op: Overflow, left: Term, right: Term) -> Option<Literal> {
        let multiplies = op.operation() == Binary::Mul;
        if multiplies && self.leaves_free(Binary::Mul, left, right) {
            return None;
        }
        let width = left.width() as usize;
        let wide = if multiplies { 2 * width } else { width + 1 };
        let [a, b] = [left, right].map(|term| extended(&self.word(term), wide, op.is_signed()));
        let exact = match op.operation() {
            Binary::Add => self.circuit.add(&a, &b, Literal::FALSE).0,
            Binary::Sub => self.circuit.subtract(&a, &b).0,
            _ => self.circuit.multiply(&a, &b),
        };
        Some(!self.circuit.equal(&exact, &extended(&exact[..width], wide, op.is_signed())))
    }
}

/// Whether a rough circuit would leave something free that another would not.
pub fn has_wide_scaling(conditions: &[Term]) -> bool {
    let is_wide = |node: Node| match node {
        Node::Binary(
            op @ (Binary::Mul | Binary::UDiv | Binary::URem | Binary::SDiv | Binary::SRem),
            a,
            b,
        ) => b.is_constant() && is_costly(op, a, b),
        _ => false,
    };
    Theories::of_all(conditions).scaling && !Term::find(conditions, is_wide).is_empty()
}

fn is_costly(op: Binary, a: Term, b: Term) -> bool {
    let open_bits = |term: Term| {
        let range = term.range();
        let span = (range.umax - range.umin).min(range.smax.abs_diff(range.smin));
        (u128::BITS - span.leading_zeros()) as usize
    };
    let size = b.as_constant().map(|constant| signed(constant, b.width()).unsigned_abs());
    match size {
        None => open_bits(a) * open_bits(b) > LARGEST_PRODUCT,
        Some(size) if op == Binary::Mul => {
            open_bits(a) * size.count_ones() as usize > LARGEST_SCALING
        }
        Some(size) => open_bits(a) * (u128::BITS - size.leading_zeros()) as usize > LARGEST_SCALING,
    }
}

fn extended(bits: &[Literal], width: usize, is_signed: bool) -> Vec<Literal> {
    let mut wide = bits.to_vec();
    wide.resize(width, if is_signed { bits[bits.len() - 1] } else { Literal::FALSE });
    wide
}
