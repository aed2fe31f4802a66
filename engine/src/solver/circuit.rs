//! Logic gates, shared by structure, and arithmetic on words of them. Bit 0 comes first.

use rustc_hash::FxHashMap;

use super::sat::{Literal, Sat, Scope};
use crate::term::{Model, Term};

const FALSE: Literal = Literal::FALSE;
const TRUE: Literal = Literal::TRUE;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Gate {
    Truth,
    /// One bit of an unknown, or of a term that is too costly to spell out.
    Input(Term, u32),
    And(Literal, Literal),
    Xor(Literal, Literal),
    Mux(Literal, Literal, Literal),
    Majority(Literal, Literal, Literal),
}

pub struct Circuit {
    pub sat: Sat,
    gates: Vec<Gate>,
    outputs: FxHashMap<Gate, Literal>,
    visits: Vec<u32>,
    visit: u32,
}

impl Default for Circuit {
    fn default() -> Self {
        let outputs = FxHashMap::default();
        Self { sat: Sat::new(), gates: vec![Gate::Truth], outputs, visits: vec![0], visit: 0 }
    }
}

impl Circuit {
    pub fn size(&self) -> usize {
        self.gates.len()
    }

    fn gate(&mut self, gate: Gate) -> Literal {
        if let Some(&known) = self.outputs.get(&gate) {
            return known;
        }
        let out = self.sat.new_variable();
        self.gates.push(gate);
        self.visits.push(0);
        self.outputs.insert(gate, out);
        let clauses: &[&[Literal]] = match gate {
            Gate::Truth | Gate::Input(..) => &[],
            Gate::And(a, b) => &[&[!out, a], &[!out, b], &[out, !a, !b]],
            Gate::Xor(a, b) => &[&[!out, a, b], &[!out, !a, !b], &[out, !a, b], &[out, a, !b]],
            Gate::Mux(test, a, b) => &[
                &[!out, !test, a],
                &[out, !test, !a],
                &[!out, test, b],
                &[out, test, !b],
                &[!out, a, b],
                &[out, !a, !b],
            ],
            Gate::Majority(a, b, c) => &[
                &[out, !a, !b],
                &[out, !a, !c],
                &[out, !b, !c],
                &[!out, a, b],
                &[!out, a, c],
                &[!out, b, c],
            ],
        };
        clauses.iter().for_each(|clause| self.sat.define(clause));
        out
    }

    pub fn inputs(&mut self, term: Term) -> Vec<Literal> {
        (0..term.width()).map(|bit| self.gate(Gate::Input(term, bit))).collect()
    }

    pub fn and(&mut self, a: Literal, b: Literal) -> Literal {
        match (a.min(b), a.max(b)) {
            (TRUE, other) => other,
            (FALSE, _) => FALSE,
            (a, b) if a == b => a,
            (a, b) if a == !b => FALSE,
            (a, b) => self.gate(Gate::And(a, b)),
        }
    }

    pub fn or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        let plain = |literal: Literal| Literal::new(literal.variable(), true);
        let result = match (plain(a.min(b)), plain(a.max(b))) {
            (a, b) if a == b => FALSE,
            (TRUE, other) => !other,
            (a, b) => self.gate(Gate::Xor(a, b)),
        };
        if a.is_positive() == b.is_positive() { result } else { !result }
    }

    pub fn mux(&mut self, test: Literal, yes: Literal, no: Literal) -> Literal {
        match () {
            _ if test == TRUE || yes == no => yes,
            _ if !test.is_positive() => self.mux(!test, no, yes),
            _ if yes == TRUE || yes == test => self.or(test, no),
            _ if yes == FALSE || yes == !test => self.and(!test, no),
            _ if no == TRUE || no == !test => self.or(!test, yes),
            _ if no == FALSE || no == test => self.and(test, yes),
            _ if yes == !no => self.xor(test, no),
            _ => self.gate(Gate::Mux(test, yes, no)),
        }
    }

    fn majority(&mut self, mut inputs: [Literal; 3]) -> Literal {
        inputs.sort_unstable();
        match inputs {
            [a, b, c] if a == b || b == !c => a,
            [a, b, c] if b == c || a == !b => c,
            [TRUE, b, c] => self.or(b, c),
            [FALSE, b, c] => self.and(b, c),
            [a, b, c] => self.gate(Gate::Majority(a, b, c)),
        }
    }

    pub fn any(&mut self, bits: &[Literal]) -> Literal {
        bits.iter().rev().fold(FALSE, |so_far, &bit| self.or(so_far, bit))
    }

    pub fn choose(&mut self, test: Literal, yes: &[Literal], no: &[Literal]) -> Vec<Literal> {
        yes.iter().zip(no).map(|(&a, &b)| self.mux(test, a, b)).collect()
    }

    pub fn equal(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let differences: Vec<Literal> = a.iter().zip(b).map(|(&x, &y)| self.xor(x, y)).collect();
        !self.any(&differences)
    }

    pub fn less(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        // Comparisons with small constants share the gates that test the high bits.
        let significant = b.iter().rposition(|&bit| bit != FALSE).map_or(0, |top| top + 1);
        let is_large = self.any(&a[significant..]);
        let pairs = a.iter().zip(&b[..significant]);
        let low_is_less = pairs.fold(FALSE, |below, (&x, &y)| self.majority([!x, y, below]));
        self.and(!is_large, low_is_less)
    }

    pub fn signed_less(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let [a, b] =
            [a, b].map(|word| [&word[..word.len() - 1], &[!word[word.len() - 1]]].concat());
        self.less(&a, &b)
    }

    /// The sum and the carry out of it.
    pub fn add(
        &mut self,
        a: &[Literal],
        b: &[Literal],
        mut carry: Literal,
    ) -> (Vec<Literal>, Literal) {
        let mut sum = Vec::with_capacity(a.len());
        for (&x, &y) in a.iter().zip(b) {
            let half = self.xor(x, y);
            sum.push(self.xor(half, carry));
            carry = self.majority([x, y, carry]);
        }
        (sum, carry)
    }

    /// The difference, and whether it needed no borrow.
    pub fn subtract(&mut self, a: &[Literal], b: &[Literal]) -> (Vec<Literal>, Literal) {
        let complement: Vec<Literal> = b.iter().map(|&bit| !bit).collect();
        self.add(a, &complement, TRUE)
    }

    pub fn negate_if(&mut self, test: Literal, a: &[Literal]) -> Vec<Literal> {
        let flipped: Vec<Literal> = a.iter().map(|&bit| self.xor(bit, test)).collect();
        self.add(&flipped, &vec![FALSE; a.len()], test).0
    }

    pub fn multiply(&mut self, a: &[Literal], b: &[Literal]) -> Vec<Literal> {
        let mut product = vec![FALSE; a.len()];
        for (shift, &bit) in b.iter().enumerate().filter(|(_, bit)| **bit != FALSE) {
            let row: Vec<Literal> =
                a[..a.len() - shift].iter().map(|&x| self.and(x, bit)).collect();
            let (sum, _) = self.add(&product[shift..], &row, FALSE);
            product[shift..].copy_from_slice(&sum);
        }
        product
    }

    /// The quotient and remainder, by long division.
    pub fn divide(&mut self, a: &[Literal], b: &[Literal]) -> (Vec<Literal>, Vec<Literal>) {
        let is_fixed_nonzero = b.contains(&TRUE);
        let top = b.iter().rposition(|&bit| bit != FALSE).filter(|_| is_fixed_nonzero);
        let len = top.map_or(b.len(), |top| top + 1);
        let divisor = [&b[..len], &[FALSE]].concat();
        let (mut quotient, mut remainder) = (vec![FALSE; a.len()], vec![FALSE; len]);
        for position in (0..a.len()).rev() {
            remainder.insert(0, a[position]);
            let (reduced, fits) = self.subtract(&remainder, &divisor);
            quotient[position] = fits;
            remainder = self.choose(fits, &reduced[..len], &remainder[..len]);
        }
        remainder.resize(a.len(), FALSE);
        (quotient, remainder)
    }

    /// Towards bit 0, with `fill` coming in.
    pub fn shift_down(&mut self, a: &[Literal], amount: &[Literal], fill: Literal) -> Vec<Literal> {
        let stages = (a.len().next_power_of_two().ilog2() as usize).min(amount.len());
        let mut result = a.to_vec();
        for (stage, &bit) in amount[..stages].iter().enumerate() {
            let mut moved = result[1 << stage..].to_vec();
            moved.resize(a.len(), fill);
            result = self.choose(bit, &moved, &result);
        }
        let is_too_far = self.any(&amount[stages..]);
        self.choose(is_too_far, &vec![fill; a.len()], &result)
    }

    /// The gates that the roots depend on, and the terms among their inputs. The SAT solver is told
    /// each gate's value under `hint`.
    pub fn scope(&mut self, roots: &[Literal], hint: &Model) -> (Scope, Vec<Term>) {
        self.visit += 1;
        let (mut scope, mut inputs) = (Scope::default(), Vec::new());
        let mut pending: Vec<(usize, bool)> =
            roots.iter().map(|root| (root.variable(), false)).collect();
        while let Some((variable, is_ready)) = pending.pop() {
            let gate = self.gates[variable];
            if !is_ready {
                if std::mem::replace(&mut self.visits[variable], self.visit) != self.visit {
                    pending.push((variable, true));
                    let operands: &[Literal] = match gate {
                        Gate::Truth | Gate::Input(..) => &[],
                        Gate::And(a, b) | Gate::Xor(a, b) => &[a, b],
                        Gate::Mux(a, b, c) | Gate::Majority(a, b, c) => &[a, b, c],
                    };
                    pending.extend(operands.iter().map(|operand| (operand.variable(), false)));
                }
                continue;
            }
            let value = |literal: Literal| self.sat.phase(literal);
            let expected = match gate {
                Gate::Truth => true,
                Gate::Input(term, bit) => {
                    inputs.push(term);
                    scope.inputs.push(variable);
                    hint.get(term) >> bit & 1 == 1
                }
                Gate::And(a, b) => value(a) && value(b),
                Gate::Xor(a, b) => value(a) != value(b),
                Gate::Mux(test, yes, no) => value(if value(test) { yes } else { no }),
                Gate::Majority(a, b, c) => value(if value(a) == value(b) { a } else { c }),
            };
            self.sat.suggest(variable, expected);
            scope.gates.push(variable);
        }
        inputs.sort_unstable();
        inputs.dedup();
        (scope, inputs)
    }

    /// An input's bit in the last solution, if the last scope had it.
    pub fn solved_input(&self, term: Term, bit: u32) -> Option<bool> {
        let literal = *self.outputs.get(&Gate::Input(term, bit))?;
        (self.visits[literal.variable()] == self.visit).then(|| self.sat.phase(literal))
    }
}
