//! Ranges that hold on one path. They answer most branch questions without a solver.

use rustc_hash::FxBuildHasher;

use crate::history::History;
use crate::term::{Binary, ByteSet, Compare, Node, Range, Term, mask};

/// How many terms one question may look at.
const LOOKUPS: u32 = 48;
/// How deep one new fact is pushed into its operands.
const DEPTH: u32 = 24;

/// The facts contradict each other: no input takes this path.
#[derive(Debug)]
pub struct Contradiction;

type ByTerm<T> = imbl::GenericHashMap<Term, T, FxBuildHasher, imbl::shared_ptr::RcK>;

#[derive(Clone, Default)]
pub struct Facts {
    ranges: ByTerm<Range>,
    /// The values that small variables may still have.
    bytes: ByTerm<ByteSet>,
    /// The terms whose entries were changed, so that a join need look at no others.
    changes: History<Term>,
}

impl Facts {
    pub fn range(&self, term: Term) -> Range {
        self.range_within(term, &mut { LOOKUPS })
    }

    fn range_within(&self, term: Term, lookups: &mut u32) -> Range {
        if term.is_constant() || self.ranges.is_empty() {
            return term.range();
        }
        let known = self.ranges.get(&term).copied().unwrap_or_else(|| term.range());
        if *lookups == 0 || known.as_constant().is_some() {
            return known;
        }
        if let Some((variable, set)) = term.as_byte_set()
            && let Some(&possible) = self.bytes.get(&variable)
        {
            match possible & set {
                ByteSet::EMPTY => return Range::constant(1, 0),
                both if both == possible => return Range::constant(1, 1),
                _ => {}
            }
        }
        *lookups -= 1;
        let node = term.node();
        if matches!(node, Node::Variable { .. } | Node::Address(_) | Node::Integer(..)) {
            return known;
        }
        // Each operand gets its share, so that a deep one cannot starve the next.
        let mut left = node.operands().iter().filter(|operand| !operand.is_constant()).count();
        let derived = Range::of(node, term.width(), |operand| {
            if operand.is_constant() {
                return operand.range();
            }
            let share = *lookups / left.max(1) as u32;
            let mut unspent = share;
            let range = self.range_within(operand, &mut unspent);
            *lookups -= share - unspent;
            left = left.saturating_sub(1);
            range
        });
        derived.meet(&known).unwrap_or(known)
    }

    #[inline]
    pub fn decide(&self, condition: Term) -> Option<bool> {
        match condition {
            Term::TRUE => Some(true),
            Term::FALSE => Some(false),
            _ => self.range(condition).as_constant().map(|value| value == 1),
        }
    }

    /// An equal term, simpler if the facts fix its value or its outermost choices.
    #[inline]
    pub fn refine(&self, term: Term) -> Term {
        if term.index().is_none() || self.ranges.is_empty() { term } else { self.simplify(term) }
    }

    /// An equal term, without outermost choices that the path has already made.
    #[inline]
    pub fn prune(&self, mut term: Term) -> Term {
        while term.index().is_some()
            && let Node::Ite(test, yes, no) = term.node()
            && let Some(holds) = self.decide(test)
        {
            term = if holds { yes } else { no };
        }
        term
    }

    fn simplify(&self, term: Term) -> Term {
        match term.node() {
            Node::Offset(object, offset) => Term::pointer(object, self.refine(offset)),
            Node::Ite(test, yes, no) if let Some(holds) = self.decide(test) => {
                self.refine(if holds { yes } else { no })
            }
            _ => self.range(term).as_constant().map_or(term, |value| term.like(value)),
        }
    }

    pub fn assume(&mut self, condition: Term) -> Result<(), Contradiction> {
        self.settle(condition, true, DEPTH)
    }

    fn settle(&mut self, condition: Term, holds: bool, depth: u32) -> Result<(), Contradiction> {
        self.narrow(condition, Range::constant(1, holds.into()), depth)
    }

    /// Of a small variable.
    pub fn values_of(&self, variable: Term) -> ByteSet {
        self.bytes.get(&variable).copied().unwrap_or(ByteSet::FULL)
    }

    /// Records a range without drawing conclusions from it.
    pub fn record(&mut self, term: Term, range: Range) {
        let known = self.ranges.get(&term).copied().unwrap_or_else(|| term.range());
        if let Some(tighter) = known.meet(&range).filter(|tighter| *tighter != known) {
            self.ranges.insert(term, tighter);
            self.changes.push(term);
        }
    }

    fn narrow(&mut self, term: Term, range: Range, depth: u32) -> Result<(), Contradiction> {
        let known = self.ranges.get(&term).copied().unwrap_or_else(|| term.range());
        let range = known.meet(&range).ok_or(Contradiction)?;
        if range == known {
            return Ok(());
        }
        let node = term.node();
        if !matches!(node, Node::Not(_)) {
            self.ranges.insert(term, range);
            self.changes.push(term);
            if let Some((variable, set)) = term.as_byte_set() {
                let possible = self.values_of(variable) & if range.umin == 1 { set } else { !set };
                self.bytes.insert(variable, possible);
                self.changes.push(variable);
                self.narrow(variable, possible.range(variable.width()).ok_or(Contradiction)?, 0)?;
            }
        }
        let Some(depth) = depth.checked_sub(1) else { return Ok(()) };
        let (holds, width) = (range.umin == 1, term.width());
        let within = |loose: Range| loose.tightened().ok_or(Contradiction);
        match node {
            Node::Not(inner) => {
                let complement = Range::of(node, width, |_| range);
                self.narrow(inner, complement, depth)
            }
            Node::Binary(Binary::And, a, b) if width == 1 && holds => {
                // Long conjunctions are flat in meaning, so they cost no depth.
                self.settle(a, true, depth + 1)?;
                self.settle(b, true, depth + 1)
            }
            Node::Binary(Binary::And, a, b) if width == 1 => match (self.decide(a), self.decide(b))
            {
                (Some(true), _) => self.settle(b, false, depth),
                (_, Some(true)) => self.settle(a, false, depth),
                _ => Ok(()),
            },
            Node::Compare(op, a, b) => self.settle_comparison(op, a, b, holds, depth),
            Node::Overflows(op, a, b) if !holds => {
                let exact = self.range(a).without_overflow(op, &self.range(b));
                self.narrow(a.binary(op.operation(), b), within(exact)?, depth)
            }
            Node::Binary(Binary::Add, x, addend) if addend.is_constant() => {
                self.narrow(x, within(range.sub(&addend.range()))?, depth)
            }
            Node::ZExt(x) | Node::SExt(x) => {
                let narrower = Range::of(Node::Extract(term, 0), x.width(), |_| range);
                self.narrow(x, narrower, depth)
            }
            Node::Extract(x, low) => {
                let mut whole = Range::bits(x.width(), range.zeros << low, range.ones << low);
                if self.range(x).umax <= mask(low + width) {
                    (whole.umin, whole.umax) = (range.umin << low, (range.umax << low) | mask(low));
                } else if low + width + 1 == x.width() {
                    // All but the sign, as for the size of a float.
                    let most = (range.umax << low) | mask(low);
                    (whole.smax, whole.umax) = (most as i128, most | 1 << (x.width() - 1));
                }
                self.narrow(x, whole, depth)
            }
            Node::Concat(high, low) => {
                let part =
                    |at: u32, of: Term| Range::of(Node::Extract(term, at), of.width(), |_| range);
                self.narrow(high, part(low.width(), high), depth)?;
                self.narrow(low, part(0, low), depth)
            }
            Node::Ite(test, yes, no) => {
                let possible = |side: Term| self.range(side).meet(&range).is_some();
                let chosen = match (self.decide(test), possible(yes), possible(no)) {
                    (Some(chosen), ..) => chosen,
                    (None, true, true) => return Ok(()),
                    (None, chosen, _) => chosen,
                };
                self.settle(test, chosen, depth)?;
                self.narrow(if chosen { yes } else { no }, range, depth)
            }
            _ => Ok(()),
        }
    }

    fn settle_comparison(
        &mut self,
        op: Compare,
        a: Term,
        b: Term,
        holds: bool,
        depth: u32,
    ) -> Result<(), Contradiction> {
        let (left, right) =
            self.range(a).constrained(op, &self.range(b), holds).ok_or(Contradiction)?;
        self.narrow(a, left, depth)?;
        self.narrow(b, right, depth)?;
        if op == Compare::Eq || b.is_constant() {
            return Ok(());
        }
        // Ranges cannot hold an order between two unknowns, so its consequences are recorded.
        if holds {
            self.record(b.compare(op, a), Range::constant(1, 0));
            self.record(a.equals(b), Range::constant(1, 0));
        }
        if op == Compare::Ult {
            let (small, large, gap) = if holds { (left, right, 1) } else { (right, left, 0) };
            let difference = if holds { b.sub(a) } else { a.sub(b) };
            let least = large.umin.saturating_sub(small.umax).max(gap);
            let most = large.umax.saturating_sub(small.umin);
            self.record(difference, Range::unsigned(a.width(), least, most));
        }
        Ok(())
    }

    /// What holds on both of two paths.
    pub fn join(&self, other: &Self) -> Self {
        let common = self.changes.common(&other.changes);
        // What only the other has changed is here as it was when they parted.
        let mut changed: Vec<Term> = self.changes.since(common).copied().collect();
        changed.sort_unstable();
        changed.dedup();
        let mut both = Self { changes: common.clone(), ..self.clone() };
        for term in changed {
            let has_range = join(&mut both.ranges, &other.ranges, term, |a, b| {
                (a.width > 1).then(|| a.join(b))
            });
            if join(&mut both.bytes, &other.bytes, term, |&a, &b| Some(a | b)) || has_range {
                both.changes.push(term);
            }
        }
        both
    }
}

/// Whether something is still known of the term. `widen` is given entries that differ.
fn join<T: Clone + PartialEq>(
    ours: &mut ByTerm<T>,
    theirs: &ByTerm<T>,
    term: Term,
    widen: impl Fn(&T, &T) -> Option<T>,
) -> bool {
    let wider = match (ours.get(&term), theirs.get(&term)) {
        (None, _) => return false,
        (Some(a), Some(b)) if a == b => return true,
        (Some(a), b) => b.and_then(|b| widen(a, b)),
    };
    match wider {
        Some(wider) => {
            ours.insert(term, wider);
            true
        }
        None => {
            ours.remove(&term);
            false
        }
    }
}
